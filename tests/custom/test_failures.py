"""Whatever ends a solve, nothing that was paid for is lost."""

import itertools
import math
import os
import signal
import threading
import time

import joblib
import numpy as np
import pytest

import boa

METHODS = ["auto", "boa", "ga"]
WEIGHTS = np.random.default_rng(0).normal(size=(30, 30))


def quadratic(string):
    return float(string @ WEIGHTS @ string)


def breaking_at(numbers, fault):
    """A problem whose cost calls `fault` at these calls, and the list of all the calls."""
    calls = []

    def cost(string):
        calls.append(string)
        return fault() if len(calls) in numbers else quadratic(string)

    return boa.CustomProblem(30, range(2), cost), calls


def raising(error):
    def fault(*_):
        raise error

    return fault


def course(result):
    return result.schedule, result.cost, result.trials().to_dict()


FAULTS = [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: math.nan, "NaN"), (lambda: None, "None")]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("fault", "words"), FAULTS)
def test_a_cost_may_fail_now_and_then(method, fault, words):
    problem, calls = breaking_at({1, 2, 50}, fault)
    with pytest.warns(RuntimeWarning, match=f"3 of 60 calls.*{words}"):
        result = boa.solve(problem, method=method, evaluations=60, learning=False)
    trials = result.trials()
    assert (result.failures, result.stopped) == (3, "evaluations")
    assert trials.iloc[:, :30].to_numpy().tolist() == calls[:60]
    assert list(trials.index[trials["error"].str.contains(words)]) == [0, 1, 49]
    assert result.cost == trials["cost"].min() == quadratic(result.schedule)
    assert "3 of 60" in result.score.notices[0]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("limit", [{"evaluations": 3}, {"evaluations": 999}, {"time": 99}])
def test_a_cost_that_always_fails_stops_at_once_with_its_own_error(method, limit):
    problem, calls = breaking_at(range(9999), raising(KeyError("speed")))
    with pytest.raises(boa.DecodeError, match=r"the string \[[01], .*KeyError: 'speed'") as caught:
        boa.solve(problem, method=method, **limit)
    assert isinstance(caught.value.__cause__, KeyError)
    assert len(calls) == min(10, limit.get("evaluations", 10))


@pytest.mark.parametrize("method", METHODS)
def test_a_cost_that_stops_working_gives_a_result_to_resume(method, tmp_path):
    problem, calls = breaking_at(range(41, 91), raising(OSError("no licence")))
    with pytest.warns(RuntimeWarning, match="in a row.*no licence"):
        result = boa.solve(problem, method=method, evaluations=150, learning=False)
    assert (result.stopped, result.failures, len(calls)) == ("failed", 50, 90)
    boa.save_run(result, tmp_path / "a.run")
    with pytest.warns(RuntimeWarning, match="50 of 150"):
        assert boa.resume(tmp_path / "a.run", problem).stopped == "evaluations"


def test_a_failed_string_leaves_the_optimum_unproved():
    problem = boa.CustomProblem(3, "ab", lambda s: 1 / 0 if s == list("bab") else s.count("a") + 1)
    for method in METHODS:
        with pytest.warns(RuntimeWarning):
            result = boa.solve(problem, method=method, evaluations=99)
        assert (result.cost, result.optimal, result.stopped) == (1, False, "exhausted")


def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)
    raise OSError("the simulator heard it too")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("fault", [ctrl_c, raising(KeyboardInterrupt()), raising(SystemExit(3))])
def test_a_run_that_is_cut_off_in_a_call_resumes_as_a_straight_one(method, fault, tmp_path):
    problem, _ = breaking_at({48}, fault)
    options, kept = {"method": method, "evaluations": 200, "learning": False}, []
    try:
        result = boa.solve(problem, checkpoint=kept.append, **options)
    except SystemExit as error:
        result = error.result
        assert kept == [result]
    assert (result.evaluations, len(result.trials()), result.failures) == (47, 47, 0)
    boa.save_run(result, tmp_path / "a.run")
    assert course(boa.resume(tmp_path / "a.run", problem)) == course(boa.solve(problem, **options))


def test_an_error_of_a_callback_has_the_result():
    problem, calls = breaking_at((), None)
    with pytest.raises(ZeroDivisionError) as caught:
        boa.solve(problem, evaluations=500, stop=lambda status: 0 / (status.evaluations - 7))
    assert len(caught.value.result.trials()) == len(calls) == 7


@pytest.mark.parametrize("method", METHODS)
def test_the_time_limit_holds_for_a_slow_cost(method, monkeypatch):
    ticks = [0]
    problem = boa.CustomProblem(30, range(2), lambda s: ticks.append(ticks[-1] + 3) or sum(s))
    boa.solve(problem, method=method, evaluations=20)  # Compile on the real clock.
    ticks[:] = [0]
    monkeypatch.setattr(time, "monotonic", lambda: ticks[-1])
    result = boa.solve(problem, method=method, time=60)
    assert (result.stopped, result.evaluations, ticks[-1]) == ("time", 20, 60)


@pytest.mark.parametrize("can_be_sent", [True, False])
def test_a_call_that_hangs_is_a_failure(can_be_sent):
    lock = None if can_be_sent else threading.Lock()

    def cost(string):
        time.sleep(60 * (string == ["b", "b"]) * (lock is None or not lock.locked()))
        return string.count("a")

    with pytest.warns(RuntimeWarning, match="1 of . calls.*timeout of 1 s"):
        assert boa.solve(boa.CustomProblem(2, "ab", cost, timeout=1), evaluations=9).cost == 1


def test_a_worker_that_dies_takes_only_its_own_call():
    def cost(string):
        return os._exit(1) if string == ["b"] * 3 else string.count("a")

    with pytest.warns(RuntimeWarning, match="its process died"):
        result = boa.solve(boa.CustomProblem(3, "ab", cost, workers=2), evaluations=20)
    assert (result.failures, result.cost) == (1, 1)


def test_one_slow_call_holds_up_no_other_worker():
    numbers, is_last = itertools.count(1), threading.Event()

    def cost(string):
        if (number := next(numbers)) == 30:
            is_last.set()
        return sum(string) if number > 1 or is_last.wait(60) else math.nan

    result = boa.solve(boa.CustomProblem(30, range(2), cost, workers=3), evaluations=30)
    assert (result.evaluations, result.failures, next(numbers)) == (30, 0, 31)


def test_calls_in_progress_are_awaited_when_the_search_stops():
    calls, lock = [], threading.Lock()

    def cost(string):
        with lock:
            calls.append(string)
        time.sleep(0.01)
        return sum(string)

    problem = boa.CustomProblem(30, range(2), cost, workers=4)
    result = boa.solve(problem, evaluations=99, stop=lambda status: status.evaluations >= 5)
    assert 5 < result.evaluations == len(result.trials()) == len(calls) < 10


@pytest.mark.parametrize("method", ["auto", "boa"])
def test_workers_may_be_those_of_dask(method):
    distributed = pytest.importorskip("distributed")

    def cost(string):
        return len(distributed.get_worker().address) * sum(string) / (string[:2] != [1, 1])

    problem = boa.CustomProblem(4, range(2), cost, workers=2)
    with (
        distributed.Client(processes=False, threads_per_worker=2, dashboard_address=None),
        joblib.parallel_config("dask"),
        pytest.warns(RuntimeWarning, match="ZeroDivisionError"),
    ):
        result = boa.solve(problem, method=method, evaluations=50, learning=False)
    assert (result.cost, result.failures, result.stopped) == (0, 4, "exhausted")
