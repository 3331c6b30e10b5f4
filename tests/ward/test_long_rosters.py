import signal
from dataclasses import replace

import numpy as np

import boa
from boa.domains.ward.constraints import Run, Total, Weekends
from boa.domains.ward.model import Cover, Person, Ward
from boa.domains.ward.problem import WardProblem

WORK, DAYS = frozenset({1}), 140


def rising(people=6):
    """Two shifts a day are wanted in the first half, and four in the second."""
    rules = []
    for person in range(people):
        rules.append(Total(person, (0, 480), least=69 * 480, most=71 * 480, label="hours"))
        rules += [
            Run(person, WORK, 1, 5, label="runs"),
            Weekends(person, most=11, label="weekends"),
        ]
    needs = [people // 3 * (1 + 2 * day // DAYS) for day in range(DAYS)]
    return WardProblem(
        Ward(
            tuple(Person(f"P{person}") for person in range(people)),
            tuple(f"day {day}" for day in range(DAYS)),
            ("D",),
            tuple(rules),
            tuple(Cover(day, WORK, need, 100, need, 1) for day, need in enumerate(needs)),
            tuple(range(day, day + 2) for day in range(5, DAYS, 7)),
        )
    )


def test_the_first_roster_follows_rising_demand():
    result = boa.solve(rising(), evaluations=1, runs=1)
    early, late = (half.sum() for half in np.hsplit(result.solution, 2))
    assert result.feasible
    assert late > 1.7 * early


def test_a_run_that_stops_within_a_build_keeps_it_and_can_finish_it(tmp_path):
    def interrupt(_):
        signal.raise_signal(signal.SIGINT)

    problem, options = rising(120), {"evaluations": 1, "runs": 1}
    stopped = boa.solve(problem, stop=interrupt, **options)
    assert (stopped.stopped, stopped.evaluations, stopped.feasible) == ("interrupted", 0, False)
    assert stopped.solution[0].any() and not stopped.solution[-1].any()
    boa.save_run(stopped, tmp_path / "a.run")
    resumed = boa.resume(tmp_path / "a.run", problem)
    assert resumed.solution.tolist() == boa.solve(problem, **options).solution.tolist()


def test_a_time_limit_cuts_the_first_build_short(monkeypatch):
    monkeypatch.setattr("boa.search.solve.LEAST_SEARCH_SECONDS", -100)
    result = boa.solve(rising(120), time=1, spent=5, runs=1)
    assert (result.stopped, result.evaluations) == ("time", 0)
    assert result.cost == result.searches[0].cost


def test_a_long_proof_comes_in_steps():
    ward = rising().ward
    impossible = Total(0, (0, 1), least=DAYS - 5, label="shifts")
    problem = WardProblem(replace(ward, rules=(*ward.rules, impossible)))
    steps = list(problem.proofs(np.zeros((6, DAYS), np.int8)))
    first = next(at for at, step in enumerate(steps) if step)
    assert first >= 4
    assert steps[first].subjects == ("P0",)
