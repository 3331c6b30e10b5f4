"""The yardstick charges and scores every method alike."""

from importlib import import_module
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "experiments")
    return import_module


def test_only_new_points_within_the_budget_count_and_only_feasible_ones_score(module):
    family = module("yardstick.family")
    limited = family.Family("", 3, lambda x: (-x[0], max(x[0] - 5, 0)), (9,), penalty=2)
    meter = family.Meter(limited, 3, 0)
    assert [meter(np.array([x])) for x in (2, 2, 8, 4)] == [-2, -2, -2, -4]
    meter.measure(np.array([5]))
    assert (meter.charged, meter.best_after(2), meter.final()) == (3, -2, -4)
    with pytest.raises(family.Spent):
        meter(np.array([5]))


def test_a_kept_run_of_a_peer_can_be_made_again(module):
    kept = pd.read_csv(module("instances").RESULTS / "yardstick-open-peers.csv")
    cost = kept.set_index(["problem", "method", "seed"])["cost"]["placing", "annealer", 0]
    assert module("yardstick.runs").one_run("placing", "annealer", 0)["cost"] == cost


def test_the_verdict_goes_by_medians_against_the_best_peer(module):
    methods = {"a": [1, 9, 9], "b": [5, 5, 5], "annealer, half budget": [4, 4, 4]}
    rows = [("tour", method, cost) for method, costs in methods.items() for cost in costs]
    peers = pd.DataFrame(rows, columns=["problem", "method", "cost"])
    own = pd.DataFrame({"cost": [0, 5, np.inf], "50%": [6, 6, np.inf], "seconds": 0})
    row = module("yardstick.__main__").verdict("tour", own, peers)
    told = [row[name] for name in ("best peer", "boa is", "in half", "floor")]
    assert told == ["b", "level", "no", "below"]


@pytest.mark.parametrize(("kind", "size"), [("", 10), ("cyclic", 12), ("folded", 12)])
def test_traps_have_the_optimum_that_they_state(module, kind, size):
    box = module("black_boxes").traps(size, 0, kind)
    strings = np.array(list(product((0, 1), repeat=size)), np.int32)
    assert min(box.cost(string, *box.data) for string in strings) == box.optimum
