from datetime import date, timedelta

import numpy as np
import openpyxl
import pytest
import xlsxwriter

import boa
from tests.ward_daily.rosters import opened
from tests.ward_sheets.wards import ward

WOCHE = ["Mo", "Di", "Mi", "Do", "Fr", "Sa", "So"]
APRIL = [date(2027, 4, day) for day in range(1, 31)]


def idle(problem):
    problem = boa.load(problem) if not isinstance(problem, boa.Problem) else problem
    return boa.open_roster(
        problem, np.zeros((len(problem.spec.staff), len(problem.spec.dates)), np.int8)
    )


def test_a_folder_moves_on_and_keeps_all_that_is_not_past(tmp_path):
    requests = {"A": "leave,,,like D,,sick", "B": ",off"}
    cover = ",D,,1\n2027-03-02,D,,2\n2027-03-05,D,,0"
    problem = ward(
        tmp_path, "A,,14\nB", cover, days=3, requests=requests, previous={"A": "N,leave"}
    )
    before = {file.name: file.read_bytes() for file in (tmp_path / "ward").iterdir()}
    answer = opened(problem, tmp_path, A="lDs", B="D..", Jo="..D").write_next(tmp_path / "next")
    spec = boa.load(tmp_path / "next").spec
    assert (
        (answer.first_day, answer.last_day)
        == spec.dates[::2]
        == (date(2027, 3, 4), date(2027, 3, 6))
    )
    assert spec.previous == ((2, 0, 0, 1, 0), (0, 0, 1, 0, 0))
    assert spec.previous_absences.keys() == {(0, -4), (0, -3), (0, -1), (1, -2)}
    assert {cell: asked[0].words for cell, asked in spec.requests.items()} == {
        (0, 0): "like D",
        (0, 2): "leave",
    }
    assert [need.minimum for need in spec.needs] == [1, 0, 1]
    assert "2027-03-02" not in (tmp_path / "next/cover.csv").read_text("utf-8-sig")
    assert {file.name: file.read_bytes() for file in (tmp_path / "ward").iterdir()} == before
    with pytest.raises(boa.InputError, match="already exists"):
        idle(problem).write_next(tmp_path / "next")


@pytest.mark.parametrize(
    ("first", "days", "history", "last"),
    [
        (date(2027, 3, 1), 31, 0, date(2027, 4, 30)),
        (date(2027, 3, 1), 28, 0, date(2027, 4, 25)),
        (date(2027, 2, 1), 28, 31, date(2027, 3, 31)),
        (date(2027, 2, 1), 28, 28, date(2027, 3, 28)),
        (date(2027, 6, 21), 30, 0, date(2027, 8, 20)),
        (date(2027, 10, 1), 92, 0, date(2028, 3, 31)),
    ],
)
def test_months_follow_months_and_weeks_follow_weeks(tmp_path, first, days, history, last):
    previous = history and {"A": ",".join("D" * history)}
    problem = ward(tmp_path, "A", ",D,,1", first=first, days=days, previous=previous)
    assert idle(problem).write_next(tmp_path / "next").last_day == last
    assert boa.load(tmp_path / "next").spec.dates[-1] == last


def test_balances_add_up_from_month_to_month(tmp_path):
    problem = ward(tmp_path, "A,,32\nB,,32\nC,,24", ',"D, N",,1', rules="fair nights")
    (tmp_path / "ward/balances.csv").write_text("Name,Hours,Nights,Weekends,Notes\nb,-4,,,Agreed")
    rows = {"A": "NNNNN..", "B": "D.D....", "C": "sss....", "Agency": ".D.DDNN"}
    opened(tmp_path / "ward", tmp_path, **rows).write_next(tmp_path / "next")
    balances = boa.load(tmp_path / "next").spec.balances
    assert [balances[at].minutes / 60 for at in range(len(problem.spec.staff))] == [8, -20, 0]
    assert balances[0].nights > 2
    assert sum(each.nights for each in balances.values()) == pytest.approx(0, abs=0.02)


@pytest.fixture
def workbook(tmp_path):
    """April, with day numbers under German weekdays, formulas, colours and a sheet of its own."""
    with xlsxwriter.Workbook(tmp_path / "april.xlsx") as book:
        red = book.add_format({"bg_color": "#FF0000"})
        tables = {
            "Ward": [["Setting", "Value"], ["first day", "2027-04-01"], ["last day", "2027-04-30"]],
            "Staff": [["Name", "Hours a week"], ["Ada"], ["Bea", 20]],
            "Shifts": [["Code", "Start", "End"], ["D", "08:00", "16:00"]],
            "Cover": [["Shift", "Minimum"], ["D", 1]],
            "Requests": [
                ["Requests for April 2027"],
                ["", *(WOCHE[when.weekday()] for when in APRIL)],
                ["Name", *(when.day for when in APRIL), "Notes"],
                ["Ada", *[""] * 30, "Prefers earlies"],
                ["Bea"],
            ],
            "Budget": [["Rate", 21.5]],
            "Confirmed": [["colour cccccc of requests is not needed"]],
        }
        sheets = {name: book.add_worksheet(name) for name in tables}
        for name, rows in tables.items():
            for at, row in enumerate(rows):
                sheets[name].write_row(at, 0, row)
        sheets["Staff"].write_formula("B2", "=Budget!B1+8.5", red, 30)
        sheets["Requests"].write(3, 6, "leave", red)
    return tmp_path / "april.xlsx"


def test_a_workbook_keeps_the_values_of_its_formulas_and_other_sheets(workbook, tmp_path):
    idle(workbook).write_next(path := tmp_path / "may.xlsx")
    spec = boa.load(path).spec
    assert (spec.dates[0], len(spec.dates), spec.requests) == (date(2027, 5, 1), 31, {})
    assert spec.staff[0].contract == 30 * 60
    assert openpyxl.load_workbook(path)["Budget"]["B1"].value == 21.5


def test_it_goes_on_month_after_month_and_never_replaces_its_source(workbook, tmp_path):
    with pytest.raises(boa.InputError, match="is an input"):
        idle(workbook).write_next(workbook)
    for month in range(5, 10):
        answer = idle(workbook).write_next(tmp_path / f"{month}.xlsx")
        workbook = answer.path
    spec = boa.load(workbook).spec
    assert (spec.dates[0], spec.dates[-1] + timedelta(1)) == (date(2027, 9, 1), date(2027, 10, 1))
    assert len(spec.previous[0]) == 17 * 7


def test_a_past_range_is_dropped_though_only_its_second_date_shows_the_order(tmp_path):
    cover = ",D,,1\n01/03/2027 to 13/03/2027,N,,1\n01/03/2027 to 16/03/2027,D,,0"
    roster = opened(ward(tmp_path, "A", cover, days=14), tmp_path, A="." * 14)
    roster.write_next(tmp_path / "next")
    assert [need.minimum for need in boa.load(tmp_path / "next").spec.needs][:3] == [0, 0, 1]
    assert "13/03" not in (tmp_path / "next/cover.csv").read_text("utf-8-sig")
