"""Small cases that searches get wrong."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest

import boa
from boa.domains.weekly.generator import generate

METHODS = ["auto", "boa", "lcs", "boa-lcs", "ga"]

TIED = """
import boa
problem = boa.CustomProblem(list("abcdef"), ["X", "Y"], lambda string: len(set(string)))
result = boa.solve(problem, method="boa", generations=12, runs=1, settings={"structure": "bic"})
print(result.networks["build"].edges, result.networks["build"].counts.tolist(), result.schedule)
"""


@pytest.mark.parametrize("method", METHODS)
def test_every_string_costs_nothing(method):
    problem = boa.CustomProblem(4, "ab", lambda string: 0)
    result = boa.solve(problem, method=method, generations=3, runs=1)
    assert (len(result.schedule), result.cost, result.feasible) == (4, 0, True)


@pytest.mark.parametrize("method", METHODS)
def test_every_string_costs_five_and_the_search_stalls(method):
    result = boa.solve(boa.CustomProblem(40, "ab", lambda s: 5), method=method, stall=3, runs=1)
    assert (result.stopped, result.generations, result.cost) == ("stall", 3, 5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("stages", "rules"), [(4, "a"), (1, "ba"), (1, "a")])
def test_one_rule_or_one_stage(method, stages, rules):
    problem = boa.CustomProblem(stages, rules, lambda string: string.count("b"))
    result = boa.solve(problem, method=method, generations=4, runs=1)
    assert result.schedule == ["a"] * stages
    assert all(pattern.takes == ("a",) for pattern in boa.find_patterns([result]))


def test_the_hash_seed_breaks_no_tie():
    one, other = (
        subprocess.check_output(
            [sys.executable, "-c", TIED], env={**os.environ, "PYTHONHASHSEED": n}
        )
        for n in "12"
    )
    assert one == other
    assert b"[('" in one


@pytest.mark.parametrize(
    "problem", [generate(), boa.CustomProblem(12, "abc", lambda s: "".join(s).count("a") % 5)]
)
def test_jobs_change_nothing_and_the_global_generator_is_untouched(problem):
    before = repr(np.random.get_state())  # noqa: NPY002
    one, two = (boa.solve(problem, generations=12, runs=3, jobs=jobs) for jobs in (1, 2))
    assert (one.solution == two.solution).all()
    for a, b in zip(one.searches, two.searches, strict=True):
        assert (a.cost, a.evaluations) == (b.cost, b.evaluations)
        assert all(
            (a.networks[step].counts == b.networks[step].counts).all() for step in a.networks
        )
    assert repr(np.random.get_state()) == before  # noqa: NPY002


def test_slow_setting_up_counts_towards_the_time(monkeypatch):
    now = [0.0]

    class Slow(boa.CustomProblem):
        def calls(self):
            now[0] += 3
            return super().calls()

    def cost(string):
        now[0] += 0.01
        return string.count("a")

    boa.solve(boa.CustomProblem(9, "ab", cost), generations=2, runs=1)  # Compile on the real clock.
    now[0] = 0.0
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    result = boa.solve(Slow(40, "ab", cost), time=5, runs=1)
    assert result.stopped == "time"
    assert result.seconds == pytest.approx(now[0]) == pytest.approx(5, abs=0.2)
