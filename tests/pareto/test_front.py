"""Dominance, distances and recombination, against their plain definitions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from boa.blackbox.variables import Variables, random_points
from boa.pareto import front_of
from boa.pareto.metrics import Metric, metrics_of
from boa.pareto.plot import plot_front
from boa.pareto.recombination import recombine

MIXED = Variables((2, 3, 9), 6, (None, None, tuple(range(9))))
SHAPES = st.tuples(st.integers(0, 25), st.integers(1, 4))


@settings(deadline=None)
@given(arrays(float, SHAPES, elements=st.sampled_from([0, 1, 2, 3, 4, np.nan, np.inf])))
def test_the_front_has_each_undominated_row_once(costs):
    finite = {tuple(row) for row in costs if np.isfinite(row).all()}
    best = [a for a in finite if not any(b != a and np.less_equal(b, a).all() for b in finite)]
    assert [tuple(row) for row in costs[front_of(costs)]] == sorted(best)


@pytest.mark.parametrize("metric", metrics_of(MIXED))
def test_distances_by_changes_are_the_plain_ones(metric):
    points, others = np.split(random_points(MIXED.layout(), 30, np.random.default_rng(0)), [10])
    plain = [metric.paired(point[None], others) for point in points]
    assert metric.between(points, others) == pytest.approx(np.array(plain), abs=1e-4)


def test_a_tour_is_the_same_turned_or_backwards():
    tours = np.array([[0, 1, 2, 3, 4], [2, 1, 0, 4, 3], [0, 2, 1, 3, 4]], np.int32)
    apart = Metric(Variables((), 5), False, "neighbours").between(tours[:1], tours)
    assert apart.tolist() == [[0, 0, 2]]


def test_children_are_orders_and_take_only_their_parents_choices():
    rng = np.random.default_rng(0)
    mine, theirs = np.split(random_points(MIXED.layout(), 400, rng), 2)
    children = recombine(mine, theirs, 3, rng)
    assert ((children == mine) | (children == theirs))[:, :3].all()
    assert (np.sort(children[:, 3:]) == np.arange(6)).all()
    assert (children != mine).any(axis=0).all()


def test_the_plot_has_a_panel_for_each_pair_and_leaves_out_far_points():
    front = pd.DataFrame({"$ or $": [0, 1], "days": [1, 0], "risk": [1, 1]})
    others = pd.DataFrame({"$ or $": [1.2, 90], "days": [1, 90], "risk": [4, 1]})
    figure = plot_front(front, others)
    figure.draw_without_rendering()
    assert len(figure.axes) == 3
    assert [len(dots.get_offsets()) for dots in figure.axes[0].collections] == [1, 2]
