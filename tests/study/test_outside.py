"""Optimisers from outside boa, in a study."""

import math
import random
from contextlib import suppress

import numpy as np
import pytest

import boa
from boa.study import run_study
from tests.study.toy import QUICK, Toy, outcomes

SUM = boa.CustomProblem(
    {"a": [3, 1, 2], "b": [1, 2, 0]}, lambda s: 10 * s["a"] + s["b"], maximise=True
)


def guess(task):
    rng = random.Random(task.seed)
    while True:
        with suppress(Exception):
            task.cost([rng.choice(choices) for choices in task.choices.values()])


def one(problem, method, **limits):
    return run_study({"p": problem}, {"m": {"method": method, **limits}}, 1, jobs=1).runs.iloc[0]


def test_it_is_held_to_the_limits_and_compared_with_boa(tmp_path):
    methods = {"boa": {"evaluations": 9}, "guess": {"method": guess, "evaluations": 4}}
    study = run_study({"sum": SUM}, methods, 3, jobs=1, folder=tmp_path)
    runs, history = (table.query("method == 'guess'") for table in (study.runs, study.history))
    assert runs[["evaluations", "stopped"]].to_numpy().tolist() == [[4, "evaluations"]] * 3
    assert runs["value"].tolist() == (-history.groupby("seed")["cost"].min()).tolist()
    assert study.paired("boa")["wins"].tolist() == [0]
    again = run_study({"sum": SUM}, methods, 3, jobs=1, folder=tmp_path)
    assert again.runs["kept"].all()
    assert outcomes(again) == outcomes(study)
    assert one(SUM, guess, target=32, evaluations=999)[["stopped", "value"]].tolist() == [
        "target",
        32,
    ]
    assert one(SUM, guess, time=0.01)["stopped"] == "time"


def test_what_it_returns_is_scored_as_the_users_own_values():
    def answer(task):
        assert task.cost({"a": 3, "b": 2}) == -32
        return np.array([1, 2], np.int32)

    assert one(SUM, answer)[["value", "stopped", "evaluations"]].tolist() == [12, "returned", 1]


def test_orders_hard_rules_and_failed_calls():
    def cost(_, order):
        return 1 / order.index("x"), order.index("y")

    def three(task):
        assert task.items == ["x", "y", "z"]
        told = [task.cost(list(order)) for order in ("zyx", "xyz", "yxz")]
        assert told == [(0.5, 1), (math.inf, math.inf), (1, 0)]

    run = one(boa.CustomProblem(0, [], cost, order="xyz", constrained=True), three)
    assert run[["error", "feasible", "cost"]].tolist() == ["", True, 1]


def test_a_solver_of_a_built_in_problem_gives_its_schedule():
    def solver(task):
        return boa.solve(task.problem, seed=task.seed, jobs=1, **QUICK)

    assert one(Toy(), solver)["cost"] == one(Toy(), **QUICK)["cost"]


@pytest.mark.parametrize(
    ("problem", "method", "words"),
    [
        (SUM, lambda task: None, "neither returned"),
        (SUM, lambda task: 5.0, "returned something that is no schedule"),
        (SUM, lambda task: task.cost({"a": 7, "b": 0}), "'a'"),
        (boa.CustomProblem(2, "ab", lambda s: 1 / 0), guess, "division by zero"),
        (boa.CustomProblem(2, "ab", lambda s: (1, 2)), guess, "several objectives"),
        (boa.CustomProblem(2, "ab", lambda s: (1, 2)), "auto", "several objectives"),
    ],
)
def test_a_run_that_cannot_be_scored_says_why(problem, method, words):
    assert words in one(problem, method, evaluations=30)["error"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (guess, "Give a dict"),
        ({"method": guess, "generations": 5}, "not 'generations'"),
        ({"method": guess, "evaluations": 0}, "above 0"),
        ({"method": guess, "time": "5"}, "must be a number"),
    ],
)
def test_wrong_options_are_refused_before_any_run(options, words):
    with pytest.raises(boa.InputError, match=words):
        run_study({"sum": SUM}, {"guess": options}, 1)
