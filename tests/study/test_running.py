import os
import subprocess
import sys
from pathlib import Path

import pytest

import boa
from boa.study import ProblemFile, reliance, run_study
from boa.study.fingerprint import fingerprint
from tests.study.toy import QUICK, Toy, crash, fail, outcomes

METHODS = {"boa": QUICK, "uniform": {**QUICK, "learning": False}}


@pytest.fixture
def solves(monkeypatch):
    """The seeds of the solves that are really made."""
    seeds = []

    def solve(problem, **options):
        if "seed" in options:  # A warm-up has none.
            seeds.append(options["seed"])
        return boa.solve(problem, **options)

    monkeypatch.setattr("boa.study.trial.solve", solve)
    return seeds


@pytest.fixture
def week(tmp_path):
    from boa.domains.formats import write_example

    write_example("weekly", tmp_path / "week.json")
    return tmp_path / "week.json"


def test_each_row_is_the_solve_that_it_names():
    study = run_study({"cheap": Toy(), "dear": Toy(3)}, METHODS, [4, 7], jobs=1)
    assert len(study.runs) == 8
    for run in study.runs.itertuples():
        toy = Toy(3 if run.problem == "dear" else 1)
        assert run.cost == boa.solve(toy, seed=run.seed, jobs=1, **METHODS[run.method]).cost
    last = study.history.groupby(["problem", "seed", "method"], sort=False)["cost"].last()
    assert list(last) == list(study.runs["cost"])


def test_an_interrupted_study_resumes(tmp_path, solves):
    def interrupt(run, done, total):
        if done == 2:
            raise KeyboardInterrupt

    study = {"toy": Toy()}, {"boa": QUICK}, 5
    with pytest.raises(KeyboardInterrupt):
        run_study(*study, jobs=1, folder=tmp_path, progress=interrupt)
    resumed = run_study(*study, jobs=1, folder=tmp_path)
    assert solves == [0, 1, 2, 3, 4]
    assert outcomes(resumed) == outcomes(run_study(*study, jobs=1))


def test_a_run_that_ctrl_c_cuts_short_is_not_kept(tmp_path):
    def press(status):
        import signal

        signal.raise_signal(signal.SIGINT)

    methods = {"boa": {**QUICK, "generations": 1000, "progress": press}}
    with pytest.raises(KeyboardInterrupt):
        run_study({"toy": Toy()}, methods, 1, jobs=1, folder=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_damaged_file_is_run_again(tmp_path, solves):
    run_study({"toy": Toy()}, {"boa": QUICK}, 2, jobs=1, folder=tmp_path)
    next(tmp_path.glob("*-1.json")).write_text("{")
    run_study({"toy": Toy()}, {"boa": QUICK}, 2, jobs=1, folder=tmp_path)
    assert solves == [0, 1, 1]


@pytest.mark.parametrize(
    ("toy", "options", "again"),
    [
        (Toy(), QUICK, False),
        (Toy(), dict(reversed(QUICK.items())), False),
        (Toy(2), QUICK, True),
        (Toy(before=lambda: 1), QUICK, True),
        (Toy(), {**QUICK, "generations": 3}, True),
        (Toy(), {**QUICK, "settings": {"population": 7}}, True),
    ],
)
def test_a_kept_run_serves_only_the_same_problem_and_options(tmp_path, solves, toy, options, again):
    run_study({"toy": Toy()}, {"boa": QUICK}, 1, jobs=1, folder=tmp_path)
    run_study({"toy": toy}, {"boa": options}, 1, jobs=1, folder=tmp_path)
    assert len(solves) == 1 + again


def test_an_edited_problem_or_rule_file_is_run_again(tmp_path, week, solves):
    from boa.domains.formats import write_example
    from boa.model.rules import built_in_rules

    rules = tmp_path / "rules.toml"
    rules.write_text(built_in_rules("weekly")["default"].read_text())

    def count():
        methods = {"mine": {**QUICK, "rules": rules}}
        study = run_study({"week": week}, methods, 1, jobs=1, folder=tmp_path / "kept")
        assert study.runs["error"].eq("").all()
        return len(solves)

    assert [count(), count()] == [1, 1]
    rules.write_text(rules.read_text().replace('name = "', 'name = "My '))
    assert count() == 2
    write_example("weekly", week, seed=1)
    assert count() == 3


def test_a_run_is_made_again_once_its_data_or_a_library_has_changed(tmp_path, monkeypatch):
    data, scratch = tmp_path / "weight.txt", tmp_path / "scratch.txt"

    def cost(string):
        scratch.write_text(str(string))
        return float(data.read_text()) + string.count("a") + 0 * len(scratch.read_text())

    def studied():
        problems, methods = {"own": boa.CustomProblem(3, "ab", cost)}, {"boa": QUICK}
        study = run_study(problems, methods, 1, jobs=1, folder=tmp_path / "kept")
        return study.runs["cost"][0], study.runs["kept"][0]

    data.write_text("1")
    assert [studied(), studied()] == [(1, False), (1, True)]
    data.write_text("20")
    assert studied() == (20, False)
    scratch.write_text("left by another run")
    assert studied() == (20, True)
    installed = reliance._version
    monkeypatch.setattr(
        reliance, "_version", lambda name: installed(name) + "1" * (name == "numpy")
    )
    assert studied() == (20, False)


def test_a_users_code_counts_down_to_the_globals_that_it_reads():
    def cost(weight, body="WEIGHT * x"):
        script = {"__name__": "__main__", "WEIGHT": weight}
        exec(f"def part(x): return {body}\ndef cost(xs): return sum(part(x) for x in xs)", script)
        return fingerprint(script["cost"])

    assert cost(1) == cost(1)
    assert len({cost(1), cost(2), cost(1, "WEIGHT + x")}) == 3


def test_a_custom_problem_resumes_until_its_cost_changes(tmp_path, solves):
    for dear in ("a", "a", "b"):
        problem = boa.CustomProblem(["x", "y"], ["a", "b"], lambda rules, d=dear: rules.count(d))
        study = run_study({"mine": problem}, {"boa": QUICK}, 1, jobs=1, folder=tmp_path)
        assert study.runs["cost"][0] == 0
    assert len(solves) == 2


def test_a_fingerprint_is_the_same_in_another_process():
    code = (
        "from boa.study.fingerprint import fingerprint; from tests.study.toy import Toy;"
        "print(fingerprint([Toy(), set('abcdefgh')]))"
    )
    there = subprocess.check_output(
        [sys.executable, "-c", code],
        env={**os.environ, "PYTHONHASHSEED": "1"},
        cwd=Path(__file__).parents[2],
        text=True,
    )
    assert there.strip() == fingerprint([Toy(), set("hgfedcba")])


def test_a_failure_is_a_row_and_is_tried_again(tmp_path, solves):
    run_study({"warm": Toy()}, {"boa": QUICK}, [9], jobs=1)
    for _ in range(2):
        problems = {"bad": Toy(before=fail), "good": Toy()}
        study = run_study(problems, {"boa": QUICK}, 1, jobs=1, folder=tmp_path)
        assert list(study.runs["error"]) == ["ZeroDivisionError: no luck", ""]
        assert list(study.summary()["failed"]) == [1, 0]
    assert solves == [9, 0, 0, 0]


def test_two_jobs_give_the_same_runs_even_beside_one_that_kills_its_process():
    good = {"first": Toy(), "last": Toy(2)}
    problems = {"first": good["first"], "fatal": Toy(before=crash), "last": good["last"]}
    runs = run_study(problems, {"boa": QUICK}, 1, jobs=2).runs.set_index("problem")
    assert "died" in runs["error"]["fatal"]
    alone = run_study(good, {"boa": QUICK}, 1, jobs=1).runs
    assert list(runs["cost"].drop("fatal")) == list(alone["cost"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can restart the peak")
def test_the_peak_memory_is_the_runs_own():
    problems = {"large": Toy(before=lambda: b"x" * 100_000_000), "small": Toy()}
    run_study({"warm": Toy()}, {"boa": QUICK}, 1, jobs=1)
    large, small = run_study(problems, {"boa": QUICK}, 1, jobs=1, memory=True).runs["peak_mb"]
    assert 80 < large - small < 120


@pytest.mark.parametrize(
    ("problems", "methods", "seeds", "words"),
    [
        ({}, METHODS, 1, "at least one"),
        ({"toy": Toy()}, METHODS, [1, 1], "only once"),
        ({"toy": Toy()}, METHODS, 10**12, "at most"),
        ({"toy": Toy()}, {"boa": {"generation": 3}}, 1, "Did you mean 'generations'"),
        ({"toy": Toy(), "lost": ProblemFile("lost.json")}, METHODS, 1, "does not exist"),
    ],
)
def test_a_bad_plan_is_refused_before_any_run(solves, problems, methods, seeds, words):
    with pytest.raises(boa.InputError, match=words):
        run_study(problems, methods, seeds, jobs=1)
    assert not solves
