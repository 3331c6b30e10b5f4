"""Seeded, counted runs on public wards. Each limit is at or just above release 0.1.0's cost."""

import numpy as np
import pytest

import boa


def instance(data, number):
    return boa.load(data / "curtois" / f"Instance{number}.txt")


@pytest.mark.parametrize(("number", "optimum"), [(2, 828), (3, 1001)])
def test_small_wards_are_proved_optimal(data, number, optimum):
    result = boa.solve(instance(data, number), evaluations=4000, runs=1)
    assert (result.stopped, result.cost, result.bound) == ("optimal", optimum, optimum)


@pytest.mark.parametrize(
    ("number", "evaluations", "bound", "cost"), [(7, 8000, 1050, 1060), (12, 12000, 4020, 4050)]
)
def test_larger_wards_come_close_to_their_bound(data, number, evaluations, bound, cost):
    result = boa.solve(instance(data, number), evaluations=evaluations, runs=1)
    assert result.feasible
    assert bound <= result.bound <= result.cost <= cost


def test_the_root_only_bounds_and_one_dive_finds_a_good_roster(data):
    problem, rng = instance(data, 7), np.random.default_rng(0)
    settings = problem.settings({})
    builder = problem.builder(problem.rules().build, settings)
    built = builder.decode(
        np.full((1, 20), builder.space.rules.index("Balance"), np.int32), rng
    ).best()
    root, dives = problem.subsolvers(settings)
    while not root.done:
        assert root.advance(built, 0.0, rng) is None
    assert 1030 <= root.bound <= 1056
    found = next(filter(None, (dives.advance(built, 0.0, rng) for _ in range(200))))
    assert found.violation == 0
    assert found.cost <= 1170 < 1500 <= built.cost


def test_a_year_comes_close_to_its_bound_in_one_pass_of_the_mean_field(data):
    settings = {"build_share": 0, "relax_share": 1}
    result = boa.solve(
        instance(data, 23),
        evaluations=10**6,
        runs=1,
        settings=settings,
        stop=lambda now: now.cost < 30_000,
    )
    assert result.feasible
    assert 16_000 <= result.bound <= result.cost <= 18_500
