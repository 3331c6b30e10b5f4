"""Sickness, and re-planning round it."""

from datetime import date, datetime
from zipfile import ZipFile

import numpy as np
import pytest

import boa
from boa.model.findings import Severity
from tests.ward_sheets.wards import LONG_SHIFTS, MONDAY, solved, ward, write_grid

WEEK = {"A": "D,D,D,,,,", "B": ",,,D,D,D,", "Bank": ",,,,,,D"}
UNDER = "most hours under contract,,,6"


def long_days(folder, **more):
    return ward(folder, "A,,34.5\nB,,34.5\nBank", ",D,,1", shifts=LONG_SHIFTS, **more)


@pytest.mark.parametrize("words", ["sick", "Off sick", "leave", "AL", "unavailable"])
@pytest.mark.parametrize("requests", [None, {"A": ",,D"}])
def test_an_absence_typed_on_the_roster_holds(tmp_path, words, requests):
    published = write_grid(tmp_path / "week.csv", WEEK | {"A": f"D,D,{words},,,,"})
    problem = long_days(tmp_path, requests=requests).replanning(published, date(2027, 3, 3))
    result, rows = solved(problem)
    assert (rows["A"], rows["Bank"], result.feasible) == ("DD.....", "..D...D", True)


@pytest.mark.parametrize("on_roster", [False, True])
def test_sickness_is_worth_the_shifts_that_it_replaces(tmp_path, on_roster):
    typed = WEEK | {"A": "sick,sick,D,,,,"} if on_roster else WEEK
    problem = long_days(tmp_path, rules=UNDER, requests=None if on_roster else {"A": "sick,sick"})
    published = write_grid(tmp_path / "week.csv", typed)
    for changes in (2 if on_roster else 4, 0):  # Re-planning the new roster changes nothing.
        replanned = problem.replanning(published, MONDAY)
        result, rows = solved(replanned)
        assert (rows["A"], rows["Bank"]) == ("..D....", "DD....D")
        assert replanned.spec.leave_minutes(0, range(7)) == 23 * 60
        assert len(result.score.of(Severity.CHANGE)) == changes
        replanned.write(result.solution, published := tmp_path / "new.csv")
    assert on_roster or problem.score(problem.read(published)).feasible


def test_sickness_on_a_day_off_costs_no_shift(tmp_path):
    sheets = {"rules": "most hours over contract,,,0", "requests": {"A": ",,,sick,sick"}}
    problem = long_days(tmp_path, **sheets).replanning(write_grid(tmp_path / "week.csv", WEEK))
    assert not solved(problem)[0].score.notices


@pytest.mark.parametrize("first_week", ["D,D,D,D,D,,,", "D,sick,sick,sick,sick,,,"])
def test_past_sickness_counts_once(tmp_path, first_week):
    sheets = {"rules": "most hours over contract,,,10", "requests": {"A": ",sick,sick,sick,sick"}}
    published = write_grid(tmp_path / "weeks.csv", {"A": f"{first_week}D,D,D,D,D,,"})
    problem = ward(tmp_path, "A,,40", "Mon-Fri,D,,1", days=14, **sheets)
    result, rows = solved(problem.replanning(published, date(2027, 3, 8)))
    assert (rows["A"][7:], result.score.shortcomings) == ("DDDDD..", "")
    assert result.cost == result.score.costs["gaps"], "Only the shifts that were missed cost."


@pytest.mark.parametrize(
    ("hour", "rows"), [(7, ["..", "DD", "N."]), (12, ["D.", ".D", "N."]), (23, ["D.", "ND", ".."])]
)
def test_a_shift_that_has_begun_stays(tmp_path, hour, rows):
    requests = {"A": "sick,sick", "B": "not N", "C": "not D,off"}
    published = write_grid(tmp_path / "days.csv", {"A": "D,", "B": "N,D", "C": ","})
    sheets = {"days": 2, "requests": requests, "rules": "no night before absence,,,no"}
    problem = ward(tmp_path, "A\nB\nC", ",D,,1\nMon,N,,1", **sheets)
    result, found = solved(problem.replanning(published, datetime(2027, 3, 1, hour)))
    assert (list(found.values()), result.score.shortcomings) == (rows, "")


def test_an_agency_row_is_kept_once_it_is_on_staff_and_pointed_out_until_then(tmp_path):
    published = write_grid(tmp_path / "days.csv", {"A": "D,", "Agency": ",D"})
    for staff, second_day in (("A", "D"), ("A\nAgency", ".")):
        result, rows = solved(ward(tmp_path, staff, ",D,,1", days=2).replanning(published))
        is_said = any(words.startswith("Agency is not on Staff") for words in result.score.notices)
        assert (rows["A"][1], is_said) == (second_day, "Agency" not in staff)


def test_a_gap_is_worth_any_number_of_changes(tmp_path):
    """Only one of two ways to alternate is left, so every cell must change."""
    published = write_grid(tmp_path / "weeks.csv", {"A": "D,," * 7, "B": ",D," * 7})
    sheets = {"days": 14, "rules": "most in a row,,,1", "requests": {"A": "sick"}}
    result, rows = solved(ward(tmp_path, "A\nB", ",D,,1", **sheets).replanning(published), 100)
    assert (rows["B"], result.score.shortcomings) == ("D." * 7, "")


def test_nothing_that_is_written_gives_the_reason_for_an_absence(tmp_path):
    requests = {"A": "sick,holiday,Sick leave", "B": "off sick"}
    published = write_grid(tmp_path / "week.csv", WEEK | {"Bank": "sick,,,,,,D"})
    problem = long_days(tmp_path, rules="fewest shifts,A,,5\nmost shifts,A,,1", requests=requests)
    replanned = problem.replanning(published)
    result, _ = solved(replanned)
    proofs = [proof for proof in replanned.proofs(result.solution) if proof]
    checked = problem.score(problem.read(published))
    assert proofs
    assert checked.hard
    result.write(tmp_path / "new.xlsx")
    result.write(tmp_path / "new.csv")
    with ZipFile(tmp_path / "new.xlsx") as book:
        cells = book.read("xl/sharedStrings.xml").decode()
    shown = (result.score, proofs, checked, replanned.calendars(result.solution))
    written = f"{cells}{(tmp_path / 'new.csv').read_text()}{shown}".lower()
    assert "leave" in written
    assert "sick" not in written
    assert "holiday" not in written


def test_a_renamed_workbook_resumes_and_keeps_its_calendar_events(tmp_path):
    problem = long_days(tmp_path)
    result, _ = solved(problem, generations=3)
    boa.save_run(result, tmp_path / "run.boa")
    renamed = boa.load((tmp_path / "ward").rename(tmp_path / "march"))
    assert boa.resume(tmp_path / "run.boa", renamed, generations=3).cost <= result.cost
    earlier = long_days(tmp_path, first=date(2027, 2, 28), days=8)
    events = [
        each.calendars(each.read(write_grid(tmp_path / "a.csv", rows, each.spec.dates[0])))["A"]
        for each, rows in ((renamed, WEEK), (earlier, {n: f",{row}" for n, row in WEEK.items()}))
    ]
    assert [e.identity for e in events[0]] == [e.identity for e in events[1]]
    assert len({e.identity for e in events[0]}) == 3


@pytest.mark.parametrize("rule", ["fewest in a row,A,,2", "whole weekends,A"])
@pytest.mark.parametrize("in_previous", [False, True])
def test_a_run_under_way_may_end_at_an_absence(tmp_path, rule, in_previous):
    sunday, saturday = date(2027, 3, 7), date(2027, 3, 6)
    if in_previous:
        sheets = {"first": sunday, "days": 8, "previous": {"A": ",D"}, "requests": {"A": "sick"}}
        problem, past = ward(tmp_path, "A", ",D,,1", rules=rule, **sheets), []
    else:
        published = write_grid(tmp_path / "week.csv", {"A": "D,sick,,,,,,,"}, saturday)
        whole = ward(tmp_path, "A", ",D,,1", rules=rule, first=saturday, days=9)
        problem, past = whole.replanning(published, sunday), [1]
    result, _ = solved(problem)
    assert result.feasible
    assert any("is away on Sun 7 Mar, so the run" in words for words in result.score.notices)
    lone_saturday = np.array([[*past, 0, 0, 0, 0, 0, 0, 1, 0]], np.int8)
    assert len(problem.score(lone_saturday).hard) == 1
