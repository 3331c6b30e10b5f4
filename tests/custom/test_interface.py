"""Alphabets by stage, orders, violations, batches and workers."""

import itertools
import os

import numba
import numpy as np
import pytest

import boa

METHODS = ["auto", "boa", "lcs", "boa-lcs", "ga"]
HOURS = np.array([7, 3, 9, 2, 6, 4, 8])


def solved(problem, evaluations=1500, **options):
    return boa.solve(problem, evaluations=evaluations, runs=1, **options)


@pytest.mark.parametrize("method", METHODS)
def test_each_stage_may_have_its_own_rules(method):
    def cost(string):
        assert string[0] in "ab" and string[1] == "c" and string[2] in (1, 2, 3)
        return (string[0] != "b") + abs(string[2] - 2)

    problem = boa.CustomProblem(3, [["a", "b"], ["c"], {"a": 1, "x": 2, "y": 3}], cost)
    result = solved(problem, method=method)
    assert (result.schedule, result.optimal) == (["b", "c", "x"], True)
    assert result.evaluations == 6 + (method == "auto")  # It repeats one, to look for noise.


def test_lists_of_rules_that_do_not_fit_the_stages_are_refused():
    with pytest.raises(boa.InputError, match="one for each of the 3 stages"):
        boa.CustomProblem(3, [["a", "b"], ["c"]], len)


@pytest.mark.parametrize("method", METHODS)
def test_no_string_is_paid_for_twice_and_every_call_is_counted(method):
    calls = []
    problem = boa.CustomProblem(14, "ab", lambda s: calls.append("".join(s)) or s.count("a"))
    result = solved(problem, 500, method=method)
    assert len(calls) == result.evaluations + (method != "auto")
    assert len(calls) - len(set(calls)) <= (4 if method == "auto" else 1)  # To look for noise.


def test_a_search_that_finds_nothing_new_stops():
    problem = boa.CustomProblem(30, "ab", lambda string: string.count("a"), microseconds=1)
    result = solved(problem, 10**6, method="boa", settings={"smoothing": 0})
    assert (result.stopped, result.optimal) == ("exhausted", False)


def waiting(string, order):
    return sum(itertools.accumulate(order))


@numba.njit
def compiled_waiting(string, order, hours):
    return hours[order].cumsum().sum() + string.sum(), 1.0 * (order[0] != 2)


def test_an_order_of_items_is_learned():
    problem = boa.CustomProblem(0, [], waiting, order=HOURS.tolist())
    assert solved(problem).schedule == ([], sorted(HOURS))


def test_a_compiled_cost_takes_an_order_and_gives_a_violation():
    problem = boa.CustomProblem(2, "ab", compiled_waiting, order=7, constrained=True, data=[HOURS])
    assert solved(problem, 3000).schedule == (["a", "a"], [2, 3, 1, 5, 4, 0, 6])


@pytest.mark.parametrize("method", ["auto", "boa"])
def test_a_graded_violation_leads_to_feasibility_and_outranks_any_cost(method):
    def cost(string):
        return 1e12 * string.count("b"), max(0, 22 - string.count("b"))

    problem = boa.CustomProblem(24, "ab", cost, constrained=True)
    result = solved(problem, 4000, method=method)
    assert (result.feasible, result.cost) == (True, 22e12)
    assert problem.score(np.zeros(24, int)).hard == ["The violation is 22."]


def test_a_batch_cost_gets_many_strings_at_once():
    sizes = []
    problem = boa.CustomProblem(
        20, "abc", lambda rows: sizes.append(len(rows)) or rows.sum(axis=1), batch=32, bound=0
    )
    assert solved(problem, 5000).optimal
    assert np.median(sizes) > 16


def test_workers_share_the_strings_of_one_search(tmp_path):
    def cost(string):
        (tmp_path / str(os.getpid())).touch()
        return string.count("a")

    result = boa.solve(boa.CustomProblem(20, "ab", cost, workers=2), evaluations=100)
    assert len(result.searches) == 1
    assert {path.name for path in tmp_path.iterdir()} - {str(os.getpid())}


def test_a_large_problem_gets_less_smoothing_unless_it_is_set():
    small, large = (boa.CustomProblem(stages, "abcdef", len) for stages in (8, 100))
    assert [each.settings({}).smoothing for each in (small, large)] == [0.3, 0.039]
    assert large.settings({"smoothing": "0.3"}).smoothing == 0.3
