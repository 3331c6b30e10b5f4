import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import boa
from boa.cli.main import app
from boa.domains.ward import scorer
from boa.study import ProblemFile
from boa.study.parcel import pack
from tests.benchmarks import stated_costs

FILES = {
    "Sc-tiny.txt": """\
SCENARIO = tiny

WEEKS = 2

SKILLS = 2
Head
Nurse

SHIFT_TYPES = 2
Early (2,3)
Night (2,14)

FORBIDDEN_SHIFT_TYPES_SUCCESSIONS
Early 0
Night 1 Early

CONTRACTS = 2
Full (6,8) (2,4) (2,3) 1 1
Part (2,9) (1,14) (1,14) 2 0

NURSES = 3
Ann Full 2 Head Nurse
Bo Full 1 Nurse
Cy Part 1 Nurse
""",
    "H0-tiny-0.txt": """\
HISTORY
0 tiny

NURSE_HISTORY
Ann 0 0 None 0 0 2
Bo 0 0 Early 1 3 0
Cy 0 0 Night 2 2 0
""",
    "WD-tiny-3.txt": """\
WEEK_DATA
tiny

REQUIREMENTS
Early Head (1,1) (0,0) (0,0) (0,0) (0,0) (0,0) (0,0)
Early Nurse (1,1) (0,1) (0,0) (0,0) (0,0) (0,0) (0,0)
Night Head (0,0) (0,0) (0,0) (0,0) (0,0) (0,0) (0,0)
Night Nurse (0,0) (0,0) (1,2) (1,1) (0,0) (0,0) (0,0)

SHIFT_OFF_REQUESTS = 3
Ann Any Tue
Ann Early Tue
Ann Night Wed
""",
}
CHOICES = ".EeNn"  # A capital is the shift as Head.
OPTIONS = ["--history", "0", "--weeks", "3-3"]


def load(folder, old="", new="", **options):
    for name, text in FILES.items():
        (folder / name).write_text(text.replace(old, new, 1), encoding="utf-8")
    return boa.load(folder, **{"history": 0, "weeks": "3-3", **options})


def roster(*rows):
    rows = [row.ljust(14, ".") for row in (*rows, "", "")[:3]]
    return np.array([[CHOICES.index(code) for code in row] for row in rows], np.int8)


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def test_the_best_known_rosters_cost_what_they_state(data):
    with (data / "instances.csv").open() as file:
        index = {data / row["file"]: row for row in csv.DictReader(file)}
    rosters = stated_costs(data, "inrc2")
    assert len(rosters) == 14
    for folder, solution, cost in rosters:
        options = "--history", index[folder]["history"], "--weeks", index[folder]["weeks"]
        answer = run("check", folder, solution, *options, "--json")
        assert (answer.exit_code, json.loads(answer.stdout)["cost"]) == (0, cost), solution


@pytest.mark.parametrize(
    ("history", "row", "rule", "cost"),
    [
        ("0 0 Early 1 3 0", "EE..EE..EE..EE", "runs of work", 30),
        ("0 0 Early 1 6 0", "..EE..EE..EE..", "runs of work", 0),  # The excess is all past.
        ("0 0 Early 1 6 0", "E..EE..EE..EE.", "runs of work", 30),
        ("0 0 Early 1 1 0", "..EE..EE..EE..", "runs of work", 30),  # Monday cuts it short.
        ("0 0 Early 1 2 0", "..EE..EE..EE..", "runs of one shift", 15),
        ("0 0 Early 1 4 0", "NN..EE..EE...E", "runs of one shift", 15),  # The last run is spared.
        ("0 0 Night 3 3 0", "NNNNNNNNNNNNN.", "runs of one shift", 30),
        ("0 0 None 0 0 2", "EeEe", "runs of one shift", 15),  # Whatever the skill.
        ("0 0 None 0 0 1", "EE..EE..EE..EE", "runs of days off", 30),
        ("0 0 None 0 0 3", "..EE..EE..EE..", "runs of days off", 60),
        ("0 0 None 0 0 0", "E..EE..EE..EE.", "runs of work", 30),
        ("0 0 None 0 0 2", "EEE", "shifts", 60),
        ("7 0 None 0 0 2", "EEE", "shifts", 40),
        ("9 0 None 0 0 2", "", "shifts", 20),
        ("0 0 None 0 0 2", ".....EE.....E.", "weekends", 30),
        ("0 2 None 0 0 2", ".....EE", "weekends", 60),
        ("0 0 None 0 0 2", "......E.....E.", "whole weekends", 60),
        ("0 0 None 0 0 2", ".EE......N", "requests", 20),  # Two on one Tuesday count once.
    ],
)
def test_each_soft_rule_has_the_competitions_cost(tmp_path, history, row, rule, cost):
    problem, schedule = load(tmp_path, "0 0 None 0 0 2", history), roster(row)
    score = problem.score(schedule)
    assert sum(f.cost for f in score.findings if (f.rule, f.subjects) == (rule, ("Ann",))) == cost
    rebuilder = problem.rebuilder(problem.rules().rebuild, problem.settings({"table_cells": 1}))
    rebuilder.start(schedule, np.random.default_rng(0))
    assert rebuilder.current().cost == scorer.score(problem.ward, schedule).cost


def test_a_nurse_counts_for_one_skill_and_each_hard_rule_is_named(tmp_path):
    score = load(tmp_path).score(roster("E......E", ".N.....e", "e.nn.....nn"))
    assert score.hard == [
        "Bo works 1 shift, and the limit is at most 0 (in a skill that she lacks).",
        "Cy has Night as Head then Early as Nurse, ending on Mon of week 0 (barred succession).",
    ]
    assert score.costs["optimal cover"] == 4 * 30
    score = load(tmp_path).score(roster("E......E", ".......e", "..nn.....nn"))
    assert score.hard == ["Gap on Mon of week 0: Early as Nurse has 0 and needs 1."]


def test_a_solve_is_written_as_a_folder_that_loses_nothing(tmp_path):
    load(tmp_path)
    out, limits = tmp_path / "out", ["--evaluations", 600, "--jobs", 1, "--json"]
    solved = run("solve", tmp_path, *OPTIONS, *limits, "-o", out)
    checked = run("check", tmp_path, out, *OPTIONS, "--json")
    assert (solved.exit_code, checked.exit_code) == (0, 0)
    assert json.loads(solved.stdout)["cost"] == json.loads(checked.stdout)["cost"]

    (out / "notes.txt").write_text("Mine")
    edited = (out / "sol-week1.txt").read_text() + "Cost: 30\n"
    (out / "sol-week1.txt").write_text(edited)
    assert run("solve", tmp_path, *OPTIONS, *limits, "--start", out, "-o", out).exit_code == 0
    assert (out / "sol-week1 (earlier 1).txt").read_text() == edited
    assert len(list(out.iterdir())) == 4
    for refused in (tmp_path / "Sc-tiny.txt", tmp_path / "roster.csv", tmp_path / "no" / "such"):
        answer = run("solve", tmp_path, *OPTIONS, *limits, "-o", refused)
        assert isinstance(answer.exception, boa.InputError)


def test_a_study_takes_the_history_and_the_weeks_to_its_workers(tmp_path):
    problem = load(tmp_path)
    with pack(ProblemFile(tmp_path, history=0, weeks=[3, 3]))[1].opened() as (copy, _):
        assert (copy.name, copy.ward) == ("tiny_0_3-3", problem.ward)
    assert boa.load(tmp_path / "Sc-tiny.txt", history=0, weeks="3-3").ward == problem.ward


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("NURSES = 3", "NURSES = 4", r"Sc-tiny.txt, line 21: NURSES must have 4 lines"),
        ("WEEKS = 2", "WEEKS = 0", "from 1 to 1,100 days"),
        ("Bo Full 1", "Bo Ful 1", "line 23: there is no contract 'Ful'"),
        ("Bo Full 1", "Ann Full 1", "'Ann' stands twice"),
        ("Bo Full 1", "Bo Full 2", "number of skills"),
        ("Early (2,3)", "Early (3,2)", r"in \(3,2\)"),
        ("0 tiny", "0 other", "H0-tiny-0.txt, line 2: this is for scenario 'other'"),
        ("Early 1 3 0", "Early 4 3 0", "line 6: no roster ends with"),
        ("Cy 0 0 Night", "Di 0 0 Night", "no nurse 'Di'"),
        ("Night Head", "Early Head", "Early Head stands twice"),
        ("(1,2) (1,1)", "(1,2)", "WD-tiny-3.txt, line 8: there are 14 values"),
        ("Ann Night Wed\n", "", "SHIFT_OFF_REQUESTS must have 3 lines"),
        ("Ann Night Wed", "Ann Night Wen", "no day 'Wen'"),
    ],
)
def test_a_damaged_file_is_refused_with_its_place(tmp_path, old, new, message):
    with pytest.raises(boa.InputError, match=message):
        load(tmp_path, old, new)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"history": None}, "--history 0 --weeks"),
        ({"history": 1}, r"H0-\*-1.txt. It has H0-tiny-0.txt"),
        ({"weeks": "3"}, "has 2 weeks"),
        ({"weeks": "3-4"}, r"WD-\*-4.txt"),
        ({"weeks": "3,3"}, "joined by hyphens"),
        ({"periods": 3}, "for Toronto files only"),
    ],
)
def test_a_wrong_option_is_explained(tmp_path, options, message):
    with pytest.raises(boa.InputError, match=message):
        load(tmp_path, **options)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Ann Tue", "Ann Mon", "line 6: Ann already works on Mon"),
        ("= 2", "= 1", "must have 1 lines below it, and has 2"),
        ("= 2", "= 3", "must have 3 lines"),
        ("0 tiny", "1 tiny", "this is week 1"),
        ("Head", "Chief", "no skill 'Chief'"),
    ],
)
def test_a_damaged_solution_is_refused(tmp_path, old, new, message):
    problem, week = load(tmp_path), tmp_path / "sol-week0.txt"
    problem.write(roster("EE"), tmp_path)
    assert (problem.read(tmp_path) == roster("EE")).all()
    week.write_text(week.read_text().replace(old, new, 1))
    with pytest.raises(boa.InputError, match=message):
        problem.read(tmp_path)


@given(st.sampled_from(list(FILES.values())), st.data())
def test_any_damage_gives_a_problem_or_a_message(tmp_path_factory, text, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.sampled_from([start, start + 1, start + 6, len(text)]))
    damaged = text[:start] + data.draw(st.text("0 9-(\nA", max_size=3)) + text[end:]
    try:
        problem = load(tmp_path_factory.mktemp("inrc2"), text, damaged)
    except boa.InputError as error:
        assert str(error).strip()
    else:
        assert len(problem.packed.cells.penalty) == 3


def test_a_counted_run_comes_close_to_the_best_known(data):
    problem = boa.load(data / "inrc2" / "n035w4", history=0, weeks="1-7-1-8")
    result = boa.solve(problem, evaluations=8000, runs=1)
    assert result.feasible
    assert 1320 <= result.bound <= 1360 <= result.cost <= 1400
