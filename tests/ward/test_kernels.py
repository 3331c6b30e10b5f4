import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boa
from boa.domains.ward.constraints import Avoid, Run, Total, Weekends
from boa.domains.ward.model import OFF, Cover, Person, Ward
from boa.domains.ward.problem import WardProblem
from tests.proofs import impossibilities
from tests.ward.wards import least_cost, random_ward

seeds = st.integers(0, 10**6)
SMALL = {"population": 4, "table_cells": 100_000}


def assert_agrees(problem, found):
    score = problem.score(found.schedule)
    assert (found.violation == 0) == score.feasible
    assert found.shortfall == score.shortfall
    if score.feasible or not problem.ward.first_open:
        assert found.cost == score.cost


def assert_rebuilds_agree(problem, seed):
    ward, rng = problem.ward, np.random.default_rng(seed)
    rebuilder = problem.rebuilder(problem.rules().rebuild, problem.settings(SMALL))
    start = ward.published or rng.integers(3, size=(3, len(ward.days)))
    rebuilder.start(np.array(start, np.int8), rng)
    assert_agrees(problem, rebuilder.current())
    for temperature in (1e3, 1.0, 1e-3):
        rebuilder.propose(10, rng)
        strings = rng.integers(len(rebuilder.space.rules), size=(10, 3), dtype=np.int32)
        rebuilder.apply(strings, temperature, rng)
        assert_agrees(problem, rebuilder.current())
        assert_agrees(problem, rebuilder.best())


def assert_meets_enumeration(problem):
    optimum = least_cost(problem.ward)
    result = boa.solve(problem, generations=25, target=optimum, jobs=1, settings=SMALL)
    assert result.feasible == (optimum is not None)
    if result.feasible:
        assert result.bound <= optimum == result.cost
        assert impossibilities(problem) == []


@settings(max_examples=150)
@given(seeds, st.booleans())
def test_the_incremental_cost_is_the_plain_one(seed, replanned):
    assert_rebuilds_agree(WardProblem(random_ward(seed, replanned=replanned, dearest=9)), seed)


@settings(max_examples=40)
@given(seeds, st.sampled_from([(1, 6, 2), (1, 9, 1), (2, 3, 2)]), st.booleans())
def test_a_solve_meets_enumeration(seed, size, replanned):
    assert_meets_enumeration(WardProblem(random_ward(seed, *size, replanned=replanned)))


@settings(max_examples=25)
@given(seeds, st.booleans())
def test_the_bound_is_never_above_the_optimum(seed, replanned):
    problem = WardProblem(random_ward(seed, 2, 5, 1, hard=0.15, replanned=replanned))
    optimum = least_cost(problem.ward)
    result = boa.solve(problem, generations=30, jobs=1, settings={**SMALL, "dive_rounds": 40})
    assert optimum is None or result.bound <= optimum


def test_a_table_that_is_too_small_still_gives_true_costs():
    problem = WardProblem(random_ward(3, days=28, hard=0))
    result = boa.solve(problem, generations=20, jobs=1, settings={**SMALL, "table_cells": 1})
    assert result.searches[0].cost == result.cost


def contracted(days, *extra):
    work = frozenset({1})
    rules = (
        Total(0, (0, 480), least=480 * (days * 9 // 14), unit=60, label="hours"),
        Run(0, work, 2, 5, label="runs"),
        Run(0, frozenset({OFF}), 2, label="rest"),
        Weekends(0, most=days // 14, label="weekends"),
        *extra,
    )
    cover = tuple(Cover(day, work, 0, 0, 0, 1 + day % 5) for day in range(days))
    weekends = tuple(range(day, day + 2) for day in range(5, days, 7))
    return WardProblem(
        Ward((Person("A"),), tuple(map(str, range(days))), ("D",), rules, cover, weekends)
    )


@pytest.mark.parametrize("days", [28, 364])
def test_the_first_build_of_a_tight_contract_is_legal(days):
    assert boa.solve(contracted(days), evaluations=1, jobs=1).feasible


def test_a_proof_names_only_the_rules_at_fault():
    pins = [Avoid(0, day, frozenset({OFF}), label="pinned") for day in (0, 1, 2, 3, 4, 5, 20)]
    assert impossibilities(contracted(28, *pins)) == [
        "A cannot keep all of these: runs; rest; pinned (0, 1, 3, 5)."
    ]


def test_the_contract_holds():
    boa.check_contract(WardProblem(random_ward(1, people=5, days=14, hard=0.1)))
