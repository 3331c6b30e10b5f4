from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boa.blackbox import CostModel, Variables, fit_model
from boa.blackbox.model.boltzmann import eliminate
from boa.blackbox.model.sampling import Sampler
from boa.blackbox.variables import random_points
from tests.blackbox.searching import search, tables


def every_point(sizes):
    return np.array(list(product(*map(range, sizes))), np.int32)


def sample_of(variables, count, seed=0):
    return random_points(variables.layout(), count, np.random.default_rng(seed))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 3), min_size=3, max_size=6), st.integers(1, 3), st.integers(0, 99))
def test_the_network_is_the_boltzmann_distribution_of_the_tables(sizes, width, seed):
    cost, own = tables(sizes, 5, width, seed)
    network, points = eliminate(sizes, own, 0.7, np.zeros(len(sizes), int)), every_point(sizes)
    chances = np.ones(len(points))
    for stage, parents in enumerate(network.parents):
        chances *= network.tables[stage][tuple(points[:, [*parents, stage]].T)]
    weights = np.exp(-np.array(list(map(cost, points))) / 0.7)
    assert network.is_exact and np.allclose(chances, weights / weights.sum())


def test_edges_for_exact_sampling_are_told_apart_from_interactions():
    ring = {(0, 1), (1, 2), (2, 3), (0, 3)}
    network = eliminate([2] * 4, dict.fromkeys(ring, np.eye(2)), 1.0, np.zeros(4, int))
    edges = {tuple(sorted((p, stage))) for stage, own in enumerate(network.parents) for p in own}
    assert network.interactions == ring and len(edges - ring) == 1


def test_a_model_that_is_too_wide_for_a_network_is_still_minimised():
    rng, sizes = np.random.default_rng(0), (2,) * 16
    own = {pair: rng.normal(size=(2, 2)) for pair in combinations(range(16), 2)}
    model = CostModel(Variables(sizes), tables=own)
    sampler = Sampler(model, None, model.variables.layout(), np.zeros(16, np.int32))
    assert not sampler.network.is_exact
    least = model.predict(every_point(sizes)).min()
    assert model.predict(sampler.draw(4, 20_000, rng)).min() == pytest.approx(least)


def test_effects_add_up_to_the_variance_of_the_cost():
    sizes = (2, 3, 4, 2)
    model = CostModel(Variables(sizes), tables=tables(sizes, 3, 3)[1])
    total = sum(effect.size**2 for effect in model.effects())
    assert total == pytest.approx(model.predict(every_point(sizes)).var())


def test_regression_finds_planted_interactions_through_noise_and_no_others():
    variables, rng = Variables((2,) * 30), np.random.default_rng(1)
    points, pairs = sample_of(variables, 1500), [(0, 7), (3, 9), (9, 20), (11, 12)]
    signs = 2 * points - 1
    costs = sum(signs[:, a] * signs[:, b] for a, b in pairs) + 2 * signs[:, 5]
    model = fit_model(variables, points, costs + 2 * rng.normal(size=1500))
    assert model.interactions() == set(pairs)
    assert model.explained == pytest.approx(8 / 12, abs=0.08)
    assert (model.effects()[0].variables, round(model.effects()[0].size)) == ((5,), 2)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("variables", [Variables((3,) * 20), Variables((), 8)])
def test_noise_explains_nothing(variables, seed):
    costs = np.random.default_rng(seed).normal(size=400)
    model = fit_model(variables, sample_of(variables, 400, seed), costs)
    assert (model.explained, model.effects()) == (0, [])


def test_a_quadratic_in_numbers_is_fitted_exactly():
    variables = Variables((20,) * 5, numbers=(tuple(range(20)),) * 5)
    points = sample_of(variables, 200)
    model = fit_model(variables, points, (points[:, 0] - points[:, 3]) ** 2 + 5 * points[:, 1])
    assert model.explained > 0.9999 and model.interactions() == {(0, 3)}


PRICES = np.random.default_rng(0).random((8, 8))
ORDER_COSTS = {
    "neighbours": lambda order: PRICES[order[:-1], order[1:]].sum(),
    "precedence": lambda order: np.triu(PRICES[np.ix_(order, order)], 1).sum(),
    "place": lambda order: PRICES[order, np.arange(8)].sum(),
}


@pytest.mark.parametrize("kind", ORDER_COSTS)
def test_it_finds_how_a_cost_depends_on_an_order(kind):
    points = sample_of(Variables((), 8), 200)
    model = fit_model(Variables((), 8), points, list(map(ORDER_COSTS[kind], points)))
    assert model.explained > 0.999 and [effect.kind for effect in model.effects()] == [kind]


def test_a_search_s_drift_is_not_taken_for_interactions():
    cost, own = tables((2,) * 80, 400, 2)
    model = search(Variables((2,) * 80), cost, 1500).model()
    assert model.interactions() <= set(own) and model.explained < 0.9
