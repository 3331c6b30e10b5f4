"""Absence codes, dates of employment, contracts in shifts, wishes, habits and balances."""

import numpy as np
import openpyxl
import pytest

import boa
from boa import Employee, Requirement, ShiftType, WorkRule
from boa.domains.ward.sheets.balances import closing_balances
from tests.ward_sheets.wards import checked, solved, write_grid, write_ward

DAY, NIGHT = ShiftType("D", "08:00", "16:00"), ShiftType("N", "22:00", "06:00")
TWO = [Employee("A", hours_a_week=40), Employee("B", hours_a_week=40)]
ONE_A_DAY = (Requirement("D", 1),)
CODES = {
    "VAC": {"name": "Vacation", "private": "no"},
    "ADO": {"hours": 7.6, "private": "no"},
    "AL4": {"hours": 4, "private": "no"},
    "maternity": {},
    "study leave": {"private": "yes", "hours": 6},
    "RDO": {"counts as": "off", "private": "no"},
}


def ward(staff=TWO, shifts=(DAY,), cover=ONE_A_DAY, days=7, **more):
    sheets = {"staff": staff, "shifts": list(shifts), "cover": list(cover), **more}
    return boa.ward("2027-03-01", f"2027-03-{days:02}", **sheets)


def by_day(*entries):
    return {f"2027-03-{day:02}": entry for day, entry in enumerate(entries, 1)}


def test_own_absence_codes_have_their_hours_and_are_printed_unless_private(tmp_path):
    problem = ward(absence_codes=CODES, requests={"A": by_day(*CODES)})
    assert problem.spec.leave_minutes(0, range(7)) == 60 * (8 + 7.6 + 4 + 8 + 6)
    result = solved(problem)[0]
    assert problem.grid(result.solution).cells[0][:6] == [
        "VAC",
        "ADO",
        "AL4",
        "leave",
        "leave",
        "RDO",
    ]
    events = problem.calendars(result.solution)["A"]
    assert [event.summary for event in events[:5]] == ["Vacation", "ADO", "AL4", "Leave", "Leave"]
    result.write(tmp_path / "roster.xlsx")
    book = openpyxl.load_workbook(tmp_path / "roster.xlsx")
    written = str([list(sheet.values) for sheet in book])
    assert "RDO" in written
    assert "matern" not in written and "study" not in written
    assert (problem.read(tmp_path / "roster.xlsx") == result.solution).all()


def test_an_unknown_absence_code_says_where_it_goes():
    with pytest.raises(boa.InputError, match="sheet 'Absence codes'"):
        ward(requests={"A": by_day("VAC")})


def test_a_slip_in_an_absence_code_is_not_blamed_on_the_requests(tmp_path):
    folder = write_ward(tmp_path / "ward", "A,,40", ",D,,1", requests={"A": "VAC"})
    (folder / "absence codes.csv").write_text("code,hours\nVAC,n/a")
    with pytest.raises(boa.InputError, match="cell B2: 'n/a'") as refusal:
        boa.load(folder)
    assert "requests" not in str(refusal.value)


def test_a_code_typed_on_a_published_roster_keeps_its_hours(tmp_path):
    rows = {"A": "D,D,AL4,,,,", "B": ",,D,D,D,D,D"}
    spec = ward(absence_codes=CODES).replanning(write_grid(tmp_path / "was.csv", rows)).spec
    assert (spec.absence_entry(0, 2), spec.leave_minutes(0, spec.days)) == ("AL4", 240)


def test_someone_works_and_owes_hours_only_between_her_dates():
    staff = [Employee("A", hours_a_week=42, first_day="2027-03-03", last_day="2027-03-12"), TWO[1]]
    problem = ward(staff, [DAY, NIGHT], [Requirement("N", 2)], days=14)
    assert problem.spec.due_minutes(0, range(14)) == 60 * 60
    assert solved(problem)[1]["A"] == ".." + "N" * 9 + "..."


def test_the_wish_of_higher_priority_is_granted():
    requests = {"A": by_day("off (high)", "avoid D, low"), "B": by_day("like off", "like off")}
    result, rows = solved(ward([Employee("A"), Employee("B")], days=2, requests=requests))
    assert (rows, result.score.costs["wishes"]) == ({"A": ".D", "B": "D."}, 40 + 10)


def test_weights_can_be_edited():
    sheets = {"cover": [Requirement("D", 0, 1)], "requests": {"A": by_day("like off")}, "days": 1}
    assert solved(ward([Employee("A")], **sheets))[1] == {"A": "D"}
    assert solved(ward([Employee("A")], weights={"wish": 60}, **sheets))[1] == {"A": "."}


def test_habits_cost_their_points_and_are_no_finding(tmp_path):
    habits = [
        {"who": "A", "days": "Mon, Tue", "shift": "D", "points": 3},
        {"after": "D", "shift": "off", "points": 5, "evidence": "2 of 90"},
    ]
    problem = ward([Employee("A"), Employee("B")], days=3, habits=habits)
    score = checked(problem, tmp_path, A="DD.", B="..D")
    assert (score.costs["habits"], score.soft, score.notices) == (11, [], [])


def test_a_ward_needs_no_times_and_its_contracts_may_be_in_shifts(tmp_path):
    codes = ["n", "N", "E/L", "0800-1730", "1", "日"]
    staff = [Employee(name, shifts_a_week=n) for name, n in zip("ABC", (5, 1.75, 7), strict=True)]
    cover = [Requirement("n, E/L", 1)]
    problem = ward(
        staff, map(ShiftType, codes), cover, rules=[WorkRule("never works", None, "A", "n")]
    )
    result = solved(problem)[0]
    cells = problem.grid(result.solution).cells
    assert [7 - row.count("") for row in cells] == [5, 2, 7]
    assert set(cells[0]) == {"E/L", ""}
    result.write(tmp_path / "roster.xlsx")
    book = openpyxl.load_workbook(tmp_path / "roster.xlsx")
    assert "hours" not in str([list(sheet.values) for sheet in book.worksheets[:4]]).lower()
    assert (problem.read(tmp_path / "roster.xlsx") == result.solution).all()
    assert not hasattr(problem.calendars(result.solution)["A"][0].start, "hour")


@pytest.mark.parametrize(
    "sheets", [{"staff": TWO}, {"staff": [Employee("A")], "rules": [WorkRule("hours of rest", 11)]}]
)
def test_hours_need_times(sheets):
    with pytest.raises(boa.InputError, match="shift X"):
        ward(shifts=[DAY, ShiftType("X")], **sheets)


def test_balances_are_made_good_and_carried_on():
    staff = [Employee(name, hours_a_week=28) for name in "ABCD"]
    balances = {"A": {"hours": 8, "nights": 1.5}, "B": {"hours": "-8:00", "nights": -1.5}}
    sheets = {"rules": [WorkRule("fair nights")], "balances": balances, "days": 14}
    problem = ward(staff, [DAY, NIGHT], [Requirement("D, N", 1)], **sheets)
    result, rows = solved(problem, 60)
    assert [14 - row.count(".") for row in rows.values()] == [6, 8, 7, 7]
    assert [rows[name].count("N") for name in "AB"] == [2, 5]
    closing = closing_balances(problem.spec, result.solution.tolist())
    assert np.abs(closing).max(axis=0)[:2].tolist() == [0, 0.5]


def test_sickness_leaves_no_debt():
    long_day = ShiftType("D", "08:00", "20:00")
    spec = ward([Employee("A", hours_a_week=36)], [long_day], requests={"A": by_day("sick")}).spec
    assert closing_balances(spec, [[0, 1, 1, 0, 0, 0, 0]])[0].minutes == 0


def test_an_absence_excuses_what_should_have_followed_a_shift_already_worked():
    sheets = {"previous": {"A": {"2027-02-28": "D"}}, "requests": {"A": by_day("sick")}}
    rules = [WorkRule("always followed by", "D", shifts="D")]
    assert solved(ward(rules=rules, **sheets))[0].feasible


def test_a_minimum_is_in_proportion_for_those_who_leave():
    staff = [Employee("A", last_day="2027-02-01"), Employee("B", last_day="2027-03-04")]
    problem = ward(staff, cover=[Requirement("D", 0, 1)], rules=[WorkRule("fewest shifts", 7)])
    result, rows = solved(problem)
    assert (result.feasible, rows) == (True, {"A": ".......", "B": "DDDD..."})


def test_overtime_is_spread_over_contracts_in_hours_and_in_shifts():
    staff = [Employee("A", hours_a_week=12), Employee("B", shifts_a_week=1)]
    rows = solved(ward(staff, [ShiftType("D", "08:00", "20:00")], days=14), 60)[1]
    assert [row.count("D") for row in rows.values()] == [7, 7]
