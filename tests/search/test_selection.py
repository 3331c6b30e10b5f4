"""Which strings the BOA, the LCS and the GA learn from, keep and breed."""

import numpy as np
import pytest

import boa
from boa.learners.bayesian import WORTH_OF_ODDS
from boa.learners.classifier import ClimbingBOA
from boa.learners.genetic import IndirectGA, order_crossover
from boa.learners.selection import SELECTIONS
from boa.model.steps import INFEASIBLE
from boa.network import Guidance

SPACE = boa.Space(tuple("abcd"), ("w", "x", "y", "z"))
PURE = np.repeat(np.arange(4)[:, None], 4, axis=1)
"""For each rule, the string that always takes it."""
DRAWS = 40_000


def shares(indices, size):
    return np.bincount(np.asarray(indices, int), minlength=size) / len(indices)


def boa_told(costs, **settings):
    chosen = {"population": 4, "elite": 2, "structure": "independent", "smoothing": 0} | settings
    learner = boa.BOA(SPACE, boa.Settings(**chosen))
    learner.tell(PURE, costs)
    return learner


@pytest.mark.parametrize(
    ("name", "costs", "expected"),
    [
        ("tournament", [3, 1, 4, 2], [3 / 16, 7 / 16, 1 / 16, 5 / 16]),
        ("roulette", [7, 7, 7, 7], [0.25] * 4),
        ("roulette", [INFEASIBLE, 5, np.inf, 5], [0, 0.5, 0, 0.5]),
        ("roulette", [3 * INFEASIBLE, INFEASIBLE, np.inf, np.inf], [0.01, 0.99, 0, 0]),
        ("roulette", [np.inf] * 4, [0.25] * 4),
    ],
)
def test_the_chance_of_being_selected(name, costs, expected):
    drawn = SELECTIONS[name](np.array(costs, float), DRAWS, np.random.default_rng(0))
    assert shares(drawn, 4) == pytest.approx(expected, abs=0.007)


@pytest.mark.parametrize(("promising", "expected"), [(0, [0, 0.5, 0, 0.5]), (1, [0, 1, 0, 0])])
def test_truncation_counts_the_better_half_or_as_many_as_are_asked_for(promising, expected):
    learner = boa_told([3, 1, 4, 2], selection="truncation", promising=promising)
    assert learner.network.probabilities().tolist() == [expected] * 4


def test_the_boa_counts_its_whole_population_afresh_with_the_elite_in_it():
    learner = boa_told([3, 1, 4, 2], selection="truncation")
    learner.tell(PURE[[0, 2]], [9, 0])
    assert learner.fitness.tolist() == [1, 2, 9, 0]
    assert learner.network.probabilities().tolist() == [[0, 0.5, 0.5, 0]] * 4


def test_a_chain_keeps_together_the_rules_that_came_together():
    learner = boa_told([3, 1, 4, 2], selection="truncation", structure="chain")
    assert np.unique(learner.ask(200), axis=0).tolist() == PURE[[1, 3]].tolist()


def test_restricted_replacement_admits_no_string_that_is_worse_than_all():
    learner = boa_told([3, 1, 4, 2], replacement="restricted")
    learner.tell([[0, 1, 2, 3]], [5])
    assert learner.population.tolist() == PURE.tolist()


def test_odds_that_were_given_count_half_after_so_many_strings():
    learner = boa.BOA(SPACE, guidance=Guidance(odds=np.tile([16.0, 1, 1, 1], (4, 1))))
    learner.tell(PURE.repeat(WORTH_OF_ODDS // 4, axis=0), np.zeros(WORTH_OF_ODDS))
    assert learner.network.odds[:, 0] / learner.network.odds[:, 1] == pytest.approx([4] * 4)


def test_a_climb_that_gains_nothing_is_neither_kept_nor_rewarded():
    learner = ClimbingBOA(SPACE, boa.Settings(population=4, elite=2, redraw=4))
    learner.tell(PURE, [1, 2, 3, 4])
    learner.tell(learner.ask(), [1, 2, 9, 9])
    assert learner.population[:2].tolist() == PURE[:2].tolist()
    assert (learner.climber.network.counts == 10).all()


def test_the_lcs_draws_rules_in_proportion_to_strengths_that_add_up():
    learner = boa.LCS(SPACE, boa.Settings(strength=1, reward=2))
    for fittest in (1, 1, 3):
        learner.tell(PURE, np.arange(4) != fittest)
    assert shares(learner.ask(DRAWS)[:, 2], 4) == pytest.approx([0.1, 0.5, 0.1, 0.3], abs=0.007)


@pytest.mark.parametrize("redraw", [1, 3])
def test_the_lcs_redraws_just_so_many_stages_and_any_of_them(redraw):
    learner = boa.LCS(SPACE, boa.Settings(strength=1e-9, redraw=redraw))
    learner.tell(PURE[[1]], [0])
    redrawn = learner.redraw(PURE[[0] * 100])
    assert set(redrawn.sum(axis=1)) == {redraw}
    assert redrawn.any(axis=0).all()


def ga_told(costs, items=4, **settings):
    """Each genome has the items in order, and its own number as both of its weights."""
    chosen = boa.Settings(**{"population": DRAWS, "crossover": 0, "mutation": 0} | settings)
    learner = IndirectGA(items, [(10.0, 20.0)] * 2, chosen, np.random.default_rng(0))
    learner.tell([[*range(items), number, number] for number in range(len(costs))], costs)
    return learner


def test_the_ga_picks_parents_by_rank_whatever_the_gaps_between_costs():
    children = ga_told([300, 1, 1e9, 2]).ask()
    assert shares(children[:, -1], 4) == pytest.approx([0.2, 0.4, 0.1, 0.3], abs=0.007)


def test_the_ga_keeps_its_elite_and_replaces_the_rest_even_by_worse():
    learner = ga_told([3, 1, 4, 2], population=4, ga_elite=0.5)
    learner.tell(learner.ask(), [9, 0])
    assert learner.fitness.tolist() == [0, 1, 2, 9]
    assert learner.population[1:3, -1].tolist() == [1, 3]


@pytest.mark.parametrize("crossover", [0, 0.3, 1])
def test_the_share_of_children_that_have_two_parents(crossover):
    weights = ga_told([1, 2], crossover=crossover).ask()[:, -2:]
    two_parents, one_weight_from_each = 2 * (2 / 3) * (1 / 3), 1 / 2
    mixed = (weights[:, 0] != weights[:, 1]).mean()
    assert mixed == pytest.approx(crossover * two_parents * one_weight_from_each, abs=0.007)


def test_mutation_swaps_items_and_redraws_weights_within_their_range():
    orders, weights = np.hsplit(ga_told([1], items=50, mutation=0.01).ask(), [50])
    assert (np.sort(orders) == np.arange(50)).all()
    assert (orders != np.arange(50)).mean() == pytest.approx(2 * 0.01, rel=0.1)
    assert (weights > 0).mean() == pytest.approx(0.01, rel=0.1)
    assert 10 <= weights[weights > 0].min() < weights.max() <= 20


def test_a_child_has_a_stretch_of_its_mother_and_the_rest_in_its_fathers_order():
    mothers, fathers = np.tile([0, 1, 2, 3], (500, 1)), np.tile([3, 2, 1, 0], (500, 1))
    children = order_crossover(mothers, fathers, np.random.default_rng(0))
    expected = {"0123", "0132", "0321", "3120", "3210", "1023", "2103"}
    assert {"".join(map(str, child)) for child in children} == expected
