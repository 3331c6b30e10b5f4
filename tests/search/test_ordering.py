import numpy as np
import pytest

import boa
from boa.domains.mall.generator import generate
from boa.knowledge.evidence import weigh_learning
from boa.learners.genetic import IndirectGA
from boa.learners.ordering import OrderBOA
from boa.model.settings import Settings
from boa.model.state import restore, snapshot

ITEMS, BUDGET = 30, 3000
RANGES = {"small": (-2.0, 0.0), "large": (0.0, 100.0)}
PLACES = np.random.default_rng(0).permutation(ITEMS)


def misplacement(rows):
    """0 with each item at its place, and the weights at -1.9 and 70."""
    orders, weights = np.hsplit(rows, [ITEMS])
    assert (np.sort(orders) == np.arange(ITEMS)).all()
    assert ((weights >= (-2, 0)) & (weights <= (0, 100))).all()
    return abs(orders.argsort() - PLACES).sum(axis=1) + abs(weights - (-1.9, 70)) @ (50, 1)


def driven(learner, until=BUDGET, told=0, budget=BUDGET):
    while told < until:
        learner.pace(told / budget)
        rows = learner.ask()
        learner.tell(rows, misplacement(rows))
        told += len(rows)
    return learner


def new(seed=0, **options):
    return OrderBOA(ITEMS, RANGES, np.random.default_rng(seed), **options)


@pytest.mark.parametrize("seed", range(3))
def test_it_beats_the_ga_and_itself_without_learning(seed):
    ga = IndirectGA(ITEMS, RANGES.values(), Settings(), np.random.default_rng(seed))
    best = driven(new(seed)).fitness[0]
    assert best < driven(ga).fitness[0] / 2
    assert best < driven(new(seed, learning=False)).fitness[0] / 2


def test_the_network_shows_the_places_and_the_weights():
    likeliest = driven(new()).networks()["build"].marginals().to_numpy().argmax(axis=1)
    assert abs(likeliest[:ITEMS] - PLACES * 8 // ITEMS).mean() < 0.5
    assert likeliest[ITEMS:].tolist() == [0, 5]


def test_it_narrows_without_a_budget_too():
    unlimited = driven(new(), budget=np.inf)
    assert 0.4 < unlimited.progress < 0.6
    assert unlimited.fitness[0] < misplacement(new().ask()).min() / 2


def test_a_restored_one_goes_on_alike_and_a_damaged_one_is_refused():
    half = driven(new(), BUDGET // 2)
    saved = snapshot(half)
    resumed, straight = (driven(each, told=half.told) for each in (restore(new(9), saved), half))
    assert np.array_equal(resumed.population, straight.population)
    for damage in ({"sources": np.array([999])}, {"population": 2 * saved["population"]}):
        with pytest.raises(ValueError, match="saved state"):
            restore(new(), saved | damage)


@pytest.mark.parametrize(("items", "ranges"), [(1, RANGES), (2, {})])
def test_few_items_no_weights_and_no_feasible_row(items, ranges):
    learner = OrderBOA(items, ranges, np.random.default_rng(0))
    for progress in np.linspace(0, 1, 5):
        learner.pace(progress)
        rows = learner.ask()
        learner.tell(rows, np.full(len(rows), np.inf))
        assert (np.sort(rows[:, :items]) == np.arange(items)).all()
        assert np.isfinite(rows).all()


def test_on_a_mall_it_beats_a_fixed_order_and_can_be_saved(tmp_path):
    options = {"evaluations": 1500, "runs": 1}
    ordered, fixed = (boa.solve(generate(), method=m, **options) for m in ("boa-order", "boa"))
    assert ordered.feasible
    assert ordered.cost < fixed.cost
    boa.save_run(ordered, tmp_path / "mall.run")
    assert weigh_learning(boa.load_run(tmp_path / "mall.run"))["build"].learned


def test_it_refuses_a_problem_without_a_decoder_of_orders():
    with pytest.raises(boa.InputError, match="does not work on"):
        boa.solve(boa.CustomProblem(3, "ab", len), method="boa-order", evaluations=9, runs=1)
