from datetime import date, datetime

import openpyxl
import pytest

import boa
from boa.domains.ward.sheets.example import write_example
from boa.model.errors import InputError
from boa.model.findings import Finding, Severity
from experiments.large_ward import write_ward
from tests.ward_sheets.wards import checked, ward, write_grid

NAMES = ["=1+1", "<b>x</b>", "王芳", "Łucja", "NA", "0123", "123"]


@pytest.fixture
def planned(tmp_path):
    problem = ward(
        tmp_path,
        "\n".join(f"{name},,28" for name in NAMES),
        ",D,,1,2\n,N,,1",
        days=2,
        rules="hours of rest,,,11",
        requests={"NA": "leave"},
    )
    rows = dict.fromkeys(NAMES, ",") | {"=1+1": "N,", "王芳": "D,D"}
    return problem, problem.read(write_grid(tmp_path / "typed.csv", rows))


@pytest.mark.parametrize("name", ["roster.xlsx", "roster.csv"])
def test_a_roster_reads_back(tmp_path, planned, name):
    problem, roster = planned
    problem.write(roster, tmp_path / name)
    assert (problem.read(tmp_path / name) == roster).all()


def test_the_workbook_has_totals_and_cover_and_no_formula(tmp_path, planned):
    problem, roster = planned
    problem.write(roster, tmp_path / "roster.xlsx")
    book = openpyxl.load_workbook(tmp_path / "roster.xlsx")
    lines = {s.title: {row[0]: row[1:] for row in s.iter_rows(values_only=True)} for s in book}
    assert list(lines["Roster"])[-len(NAMES) - 2 :] == [*NAMES, "D on duty", "N on duty"]
    assert lines["Roster"]["NA"] == ("leave", None, 0, 2.4)
    assert lines["Roster"]["N on duty"][:2] == (1, 0)
    assert lines["Totals"]["王芳"][:4] == (8, 16, 0, 8)
    assert (lines["Cover"]["D: all"], lines["Cover"]["N: all"]) == ((1, 1), (1, "0/1"))
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)


def test_check_says_what_a_hand_edit_breaks(tmp_path, planned):
    problem, roster = planned
    problem.write(roster, path := tmp_path / "roster.xlsx")
    book = openpyxl.load_workbook(path)
    rows = {row[0].value: row for row in book["Roster"]}
    rows["=1+1"][2].value, rows["NA"][1].value, rows["123"][1].value = "d", "N", " "
    book.save(path)
    assert sorted(problem.score(problem.read(path)).hard) == [
        "=1+1 has N then D, ending on Tue 2 Mar (hours of rest: 11).",
        "NA works N on Mon 1 Mar (leave).",
    ]
    rows["NA"][1].value, rows["123"][0].value = "NN", None
    book.save(path)
    with pytest.raises(InputError, match=r"(?s)no row for 123.*'Roster', cell B\d+: 'NN'.*'N'\?"):
        problem.read(path)


def test_a_night_ends_next_morning_in_the_calendar(planned):
    problem, roster = planned
    calendars = problem.calendars(roster)
    assert list(calendars) == NAMES
    (night,), (leave,) = (calendars[n] for n in ("=1+1", "NA"))
    assert (night.start, night.end) == (datetime(2027, 3, 1, 22), datetime(2027, 3, 2, 6))
    assert (leave.summary, leave.start) == ("Leave", date(2027, 3, 1))


def test_the_example_solves_as_it_is(tmp_path):
    write_example(tmp_path / "ward.xlsx")
    problem = boa.load(tmp_path / "ward.xlsx")
    result = boa.solve(problem, generations=600, target=4_999, jobs=1)
    assert result.feasible
    assert result.score.notices == []


def test_the_search_agrees_with_the_scorer_on_the_example():
    boa.check_contract(boa.load(boa.example_path("ward")))


def test_the_shipped_ward_is_the_example(tmp_path):
    write_example(tmp_path / "ward")
    assert boa.load(boa.example_path("ward")).spec == boa.load(tmp_path / "ward").spec


@pytest.mark.parametrize("seed", range(3))
def test_the_large_ward_has_a_legal_planted_roster(tmp_path, seed):
    write_ward(tmp_path / "ward", tmp_path / "planted", seed, slack=0)
    problem = boa.load(tmp_path / "ward")
    score = problem.score(problem.read(tmp_path / "planted"))
    assert (len(problem.spec.staff), len(problem.spec.shifts), len(problem.spec.dates)) == (
        90,
        10,
        31,
    )
    assert (score.hard, score.notices) == ([], [])


@pytest.mark.parametrize("unfinished", [False, True])
def test_a_roster_says_first_what_it_lacks(tmp_path, planned, unfinished):
    problem, roster = planned
    score = problem.score(roster)
    if unfinished:
        score.add(Finding("search", Severity.UNFINISHED, "It is unfinished."))
    lack = "It is unfinished." if unfinished else "Minimum cover has 1 gap."
    for name in ("roster.xlsx", "roster.csv"):
        problem.write(roster, tmp_path / name, score)
        assert (problem.read(tmp_path / name) == roster).all()
    assert lack in openpyxl.load_workbook(tmp_path / "roster.xlsx")["Roster"]["A1"].value
    assert (tmp_path / "roster.csv").read_text("utf-8-sig").splitlines()[0].endswith(lack)


def test_only_a_request_is_a_wish_and_findings_hold_their_facts(tmp_path):
    sheets = {"days": 2, "rules": "fair nights", "requests": {"A": ",like off"}}
    problem = ward(tmp_path, "A,,7\nB,,56", ",D,,1,2\nMon,N,,1", **sheets)
    score = checked(problem, tmp_path, A="DD", B="..")
    (wish,), (gap,) = score.of(Severity.WISH), score.of(Severity.GAP)
    assert (wish.subjects, wish.cells, wish.cost) == (("A",), ((0, 1),), 40)
    assert (gap.rule, gap.cost) == ("gaps", score.costs["gaps"])
    assert {"overtime", "below ideal"} <= {finding.rule for finding in score.of(Severity.DRAWBACK)}
