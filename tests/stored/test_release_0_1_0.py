"""Files that release 0.1.0 wrote or shipped. They are never edited, and must always open whole."""

from pathlib import Path

import pytest

import boa
from boa.knowledge import read_patterns
from boa.model.findings import Severity

STORED = Path(__file__).with_name("0.1.0")
RULES = ["Cheapest", "Cover", "Random"]


def seniors():
    def cost(string):
        return 10 * sum(rule != "Cover" for rule in string[::2])

    return boa.CustomProblem(8, RULES, cost, kinds=["senior", "junior"] * 4)


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("ward", "20 staff, 28 days, 4 shift types"),
        ("exams", "37 exams, 360 students, 20 periods, 6 rooms"),
        ("mall", "100 locations, 5 areas, 30 shop types"),
        ("drivers", "128 pieces of work, 1,618 duties"),
    ],
)
def test_workbooks_open_with_no_question(name, size):
    assert boa.load(STORED / f"{name}.xlsx").describe() == size


@pytest.mark.parametrize(("name", "written"), [("ward", "roster"), ("exams", "timetable")])
def test_written_schedules_are_read_back_and_can_be_planned_again(name, written):
    problem, path = boa.load(STORED / f"{name}.xlsx"), STORED / f"{written}.xlsx"
    schedule = problem.read(path)
    score = problem.score(schedule)
    assert score.shortfall == 0
    # 0.1.0 let a night run into a day of leave.
    assert all("absence" in sentence for sentence in score.hard)
    assert not problem.replanning(path).score(schedule).of(Severity.CHANGE)


@pytest.mark.parametrize(
    ("domain", "example"), [("weekly", "week.json"), ("ward", "ward"), ("exam", "exams")]
)
def test_rule_files_still_drive_a_search(domain, example):
    problem, rules = boa.load(boa.example_path(example)), STORED / f"{domain}-rules.toml"
    result = boa.solve(problem, rules=rules, evaluations=2, runs=1)
    assert result.networks["build"].space.rules == problem.rules(rules).build.names


def test_a_knowledge_file_still_fixes_rules():
    assert len(read_patterns(STORED / "known.toml")) == 4
    advice = boa.load_advice(STORED / "known.toml")
    assert boa.solve(seniors(), advice=advice, evaluations=1, runs=1).cost == 0


def test_a_run_opens_and_is_a_prior_and_resumes():
    run = boa.load_run(STORED / "custom.run")
    assert (run.release, list(run.networks), run.feasible) == ("0.1.0", ["build", "rebuild"], True)
    advice = boa.load_advice(prior=run)
    assert boa.solve(seniors(), advice=advice, evaluations=300, runs=1).cost == 0
    resumed = boa.resume(run, seniors(), evaluations=run.evaluations + 50)
    assert (resumed.cost, resumed.evaluations) == (0, run.evaluations + 50)
