"""Choices go in and come out as the user's own values, and every evaluation can be had."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boa
from boa.custom.declaring import declared
from boa.evaluation import journal, trials
from boa.evaluation.frames import joined_frame
from boa.evaluation.reading import Reader

GRID = {"rate": [0.1, 0.001, 0.01], "depth": [None, 3], "flag": [True, False], "way": ["a", None]}
METHODS = ["auto", "boa", "lcs", "boa-lcs", "ga"]
QUICK = {"learning": False}


def of_grid(choice):
    return choice["rate"] + (choice["depth"] or 0) + choice["flag"] + (choice["way"] == "a")


def test_a_dict_of_choices_gives_dicts():
    result = boa.solve(boa.CustomProblem(GRID, of_grid), evaluations=50)
    assert repr(result.schedule) == "{'rate': 0.001, 'depth': None, 'flag': False, 'way': None}"
    assert result.optimal


def test_a_dict_by_stage_name_gives_each_stage_its_own():
    problem = boa.CustomProblem(["b", "a"], {"a": [3, 1], "b": ["x", "y"]}, lambda s: s[1])
    assert boa.solve(problem, evaluations=9).schedule[1] == 1


def test_numbers_reach_the_engine_ascending_and_a_batch_keeps_their_declared_places():
    problem = boa.CustomProblem(2, [[30, 10, 20], [True, False]], lambda rows: rows[:, 0], batch=2)
    assert problem.choices.variables.numbers == ((10, 20, 30), None)
    assert boa.solve(problem, evaluations=9).schedule[0] == 30


@pytest.mark.parametrize(
    ("stages", "rules", "words"),
    [
        (["rate", "depth"], {"rate": [1], "dpeth": [2]}, "no stage 'dpeth'. Did you mean 'depth'"),
        (["rate", "depth"], {"rate": [1, 2]}, "none for stage 'depth'"),
        (2, {"rate": [1, 2], "depth": [3]}, "stages, or choices"),
        ({"rate": 0.1}, None, "stage 'rate' a list"),
        ({"mode": "fast"}, None, "stage 'mode' a list"),
        ({"rate": []}, None, "'rate' has no choices"),
        ({"rate": [1, "1"]}, None, "Stage 'rate': Two choices are called '1'"),
        ({"size": range(10**12)}, None, "Stage 'size'.*up to 100,000"),
        (3, None, "Give the choices"),
    ],
)
def test_a_slip_in_declaring_names_its_stage(stages, rules, words):
    with pytest.raises(boa.InputError, match=words):
        boa.CustomProblem(stages, rules, len)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_searches_from_a_start(method):
    best = np.random.default_rng(0).integers(3, size=40)
    start = [*(best[:3] + 1) % 3, *best[3:]]
    problem = boa.CustomProblem(40, range(3), lambda string: (best != string).sum())
    result = boa.solve(problem, method=method, evaluations=500, start=start)
    assert result.trials().iloc[0, :41].tolist() == [*start, 3]
    assert result.cost < 3


def test_each_form_of_a_schedule_is_a_start():
    problem = boa.CustomProblem(
        GRID, lambda choice, order: of_grid(choice) + order[0], order=[5, 7]
    )
    first = boa.solve(problem, evaluations=3, **QUICK)
    row = first.trials().loc[first.trials()["cost"].idxmin()]
    for start in (first, first.schedule, first.solution, row, row[:6].to_frame().T):
        again = boa.solve(problem, evaluations=1, start=start, seed=9)
        assert (again.schedule, again.trials()["proposed by"][0]) == (first.schedule, "start")


@pytest.mark.parametrize("method", ["auto", "boa"])
def test_past_evaluations_from_a_csv_file_are_not_paid_for_again(method):
    calls = []
    problem = boa.CustomProblem(GRID, lambda c: calls.append(c) or of_grid(c), maximise=True)
    first = boa.solve(problem, method=method, evaluations=15)
    past, earlier = pd.read_csv(io.StringIO(first.trials().to_csv())), list(calls)
    result = boa.solve(problem, method=method, evaluations=99, start=past)
    assert result.optimal
    assert sum(call in earlier for call in calls[len(earlier) :]) <= 2
    assert result.trials().iloc[:15, :5].equals(first.trials().iloc[:, :5])
    assert set(result.trials()["proposed by"][:15]) == {"given"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda past: past.drop(columns="flag"), "no column 'flag'"),
        (lambda past: past.rename(columns={"cost": "loss"}), "no column 'cost'.*'loss'"),
        (lambda past: past.assign(rate=[0.1, 0.2]), "Row 1 .* Stage 'rate' has no choice 0.2"),
        (lambda past: past.assign(cost=["1", "slow"]), "Row 1 .* 'cost' is 'slow'"),
        (lambda past: [0.1, 3], "2 choices, for 4 stages"),
    ],
)
def test_a_slip_in_a_start_names_its_column(change, words):
    problem = boa.CustomProblem(GRID, of_grid)
    past = boa.solve(problem, evaluations=2, **QUICK).trials()
    with pytest.raises(boa.InputError, match=words):
        boa.solve(problem, evaluations=1, start=change(past))


def test_rows_without_a_cost_are_evaluated_first():
    problem = boa.CustomProblem(GRID, of_grid)
    past = boa.solve(problem, evaluations=2, method="ga").trials()
    again = boa.solve(problem, evaluations=2, start=past.drop(columns="cost")).trials()
    assert again.equals(past.assign(**{"proposed by": again["proposed by"]}))


def test_a_noisy_cost_is_reported_as_expected_and_never_as_optimal(tmp_path):
    rng = np.random.default_rng(0)
    problem = boa.CustomProblem(10, range(2), lambda s: 5 + sum(s) + rng.normal(), bound=4)
    result = boa.solve(problem, evaluations=1200)
    assert (result.noise, result.cost) == pytest.approx((1, 5 + sum(result.schedule)), abs=0.4)
    assert (result.stopped, result.optimal) == ("evaluations", False)
    assert result.history[-1].cost == result.cost > result.trials()["cost"].min() + 1
    assert "noisy" in result.score.notices[0]
    assert "noisy" in boa.solve(problem, method="boa", evaluations=9).score.notices[0]
    boa.save_run(result, tmp_path / "a.run")
    assert boa.resume(tmp_path / "a.run", problem, evaluations=1210).evaluations == 1210


def rugged(string, order):
    return sum(a * b for a, b in zip(string, order, strict=False)) % 11 + string[0], order[0] // 3


@pytest.mark.parametrize("runs", [1, 2])
def test_a_saved_run_has_the_same_trials_and_resumes_as_a_straight_one(tmp_path, runs):
    problem = boa.CustomProblem(4, range(100, 0, -1), rugged, order=5, constrained=True)
    options = {"evaluations": 1200, "runs": runs, **QUICK}
    half = boa.solve(problem, stop=lambda status: status.evaluations >= 333, **options)
    boa.save_run(half, tmp_path / "a.run")
    assert boa.load_run(tmp_path / "a.run").trials().equals(half.trials())
    assert pickle.loads(pickle.dumps(half)).trials().equals(half.trials())
    resumed, straight = boa.resume(tmp_path / "a.run", problem), boa.solve(problem, **options)
    assert resumed.trials().equals(straight.trials())
    assert len(straight.trials()) == straight.evaluations == 1200 * runs


def test_a_full_record_keeps_the_best_and_can_still_be_resumed(tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "MOST_BYTES", 50_000)
    monkeypatch.setattr(journal, "MOST_NUMBERS", 5_000)
    problem = boa.CustomProblem(30, range(9), lambda string: hash(tuple(string)) % 10**6)
    result = boa.solve(problem, evaluations=3000, **QUICK)
    kept = result.trials()
    assert len(kept) < 1100
    assert (kept["cost"].min(), kept.index[-1]) == (result.cost, 2999)
    boa.save_run(result, tmp_path / "a.run")
    resumed = boa.resume(tmp_path / "a.run", problem, evaluations=3100)
    assert (resumed.trials().index[-1], resumed.cost <= result.cost) == (3099, True)


_VALUES = st.sampled_from([None, True, False, 0, 1, 2, -7, 0.5, 1e-9, 3.0, "a", "b c", (1, 2)])


@settings(max_examples=40)
@given(
    st.dictionaries(
        st.sampled_from(["x", "cost", "error", "place 1"]),
        st.lists(_VALUES, min_size=1, max_size=4, unique=True),
        min_size=1,
    ),
    st.lists(st.sampled_from(["p", 4, 0.5, (1, 2)]), unique=True),
    st.booleans(),
    st.integers(0, 99),
)
def test_points_come_back_from_strings_schedules_and_tables(grid, items, maximise, seed):
    choices, rng = declared(grid, None, items, maximise=maximise), np.random.default_rng(seed)
    rules = rng.integers(choices.variables.sizes, size=(5, len(grid)))
    points = np.hstack([rules, rng.random((5, len(items))).argsort()]).astype(np.int32)
    answers = [((cost,), abs(cost), None) for cost in rng.integers(-2, 3, 5).tolist()]
    record, reader = trials.Trials(choices), Reader(choices)
    record.add(points, answers, ["test"] * 5)
    past = reader.past_of(joined_frame([record]))
    assert (past.past.tolist(), past.answers) == (points.tolist(), answers)
    assert (choices.points_of(choices.strings_of(points)) == points).all()
    assert (reader.point_of(choices.schedule_of(points[0])) == points[0]).all()


def test_full_trials_keep_all_of_a_large_front(monkeypatch):
    monkeypatch.setattr(trials, "MOST_BYTES", 3_000)
    problem = boa.CustomProblem({"a": range(200)}, lambda choices: (choices["a"], -choices["a"]))
    assert len(boa.solve(problem, evaluations=200, learning=False).front()) == 200
