from datetime import date

import openpyxl
import pytest

import boa
from tests.exam_sheets.sessions import enrolled, faults, periods, rows_of, session, solved, typed

EXAMS = enrolled(A="a x", B="b x", C="c y", D="d")
ROOMS = "Hall,10\nLab,10"
PUBLISHED = """A,2027-05-10,09:00,Hall,2
B,2027-05-10,14:00,Hall,2
C,2027-05-11,09:00,Hall,2
D,2027-05-11,09:00,Lab,1"""
TUESDAY = date(2027, 5, 11)


def replanned(folder, enrolments=EXAMS, since=TUESDAY, **sheets):
    problem = session(folder, enrolments, **{"rooms": ROOMS} | sheets)
    result, rows = solved(problem.replanning(typed(folder, PUBLISHED), since), folder)
    assert result.feasible
    return [",".join(row.values()) for row in rows], result.score.notices


def test_nothing_changes_without_need_even_for_a_better_spread(tmp_path):
    assert replanned(tmp_path, since=None, periods=periods(5)) == (PUBLISHED.splitlines(), [])


def test_a_closed_room_moves_one_exam_and_spares_the_past(tmp_path):
    rows, changes = replanned(tmp_path, rules="room closed,,Mon; Tue,,Hall")
    assert rows == PUBLISHED.replace("11,09:00,Hall", "11,09:00,Lab").splitlines()
    assert changes == [
        "Changed: C, from Tue 11 May 09:00 in Hall (2) to Tue 11 May 09:00 in Lab (2)."
    ]


def test_a_new_clash_moves_one_exam(tmp_path):
    rows, _ = replanned(tmp_path, f"{EXAMS}\ny,D")
    assert rows[:2] == PUBLISHED.splitlines()[:2]
    assert [row.split(",")[1:3] for row in rows[2:]] == [
        ["2027-05-11", "09:00"],
        ["2027-05-11", "14:00"],
    ]


def test_new_and_withdrawn_exams_are_listed(tmp_path):
    rows, changes = replanned(tmp_path, enrolled(A="a x", B="b x", C="c y", E="c"))
    assert rows[3].startswith("E,2027-05-11,14:00")
    assert "E, from not listed to Tue" in changes[0]
    assert changes[1:] == ["Changed: D, from Tue 11 May 09:00 in Lab (1) to withdrawn."]


def test_a_deleted_room_or_period_moves_only_its_exams(tmp_path):
    _, (change,) = replanned(tmp_path, rooms="Hall,10")
    assert change.endswith("D, from Tue 11 May 09:00 in Lab (1) to Tue 11 May 09:00 in Hall (1).")
    rows, changes = replanned(tmp_path, periods=periods().replace("2027-05-11,09:00,120", ""))
    assert rows[:2] == PUBLISHED.splitlines()[:2]
    assert [row[:18] for row in rows[2:]] == ["C,2027-05-11,14:00", "D,2027-05-11,14:00"]
    assert len(changes) == 2


def test_a_new_need_of_a_separate_room_keeps_the_period(tmp_path):
    rows, _ = replanned(tmp_path, rooms=f"{ROOMS}\nQuiet,2,yes", students="y,,separate\nx,,own")
    assert rows[:2] == PUBLISHED.splitlines()[:2]
    assert rows[2:4] == ["C,2027-05-11,09:00,Hall,1", "C,2027-05-11,09:00,Quiet,1"]


def test_an_exam_that_was_sat_is_never_planned_again(tmp_path):
    found = faults(replanned, tmp_path, periods=periods((1, 2)))
    assert len(found) == 2
    assert "put it back in the inputs" in found[0]


def test_a_late_enrolment_changes_only_a_count(tmp_path):
    rows, (change,) = replanned(tmp_path, f"{EXAMS}\nz,D")
    assert rows == PUBLISHED.replace("Lab,1", "Lab,2").splitlines()
    assert change.endswith("in Lab (2).")


@pytest.mark.parametrize("newcomer", ["a", "z"])
@pytest.mark.parametrize(
    ("first", "second"), [("own", "own"), ("own", "separate"), ("separate", "own")]
)
def test_a_late_student_who_sits_apart_displaces_nobody(tmp_path, newcomer, first, second):
    sheets = {"periods": periods(1, ("09:00",)), "rooms": "Hall,9\nOffice,1,yes\nQuiet,3,yes"}
    problem = session(tmp_path, enrolled(A="k l m"), students=f"m,,{first}", **sheets)
    solved(problem, tmp_path)[0].write(tmp_path / "old.xlsx")
    students = f"m,,{first}\n{newcomer},,{second}"
    later = session(tmp_path, enrolled(A=f"k l m {newcomer}"), students=students, **sheets)
    result, _ = solved(later.replanning(tmp_path / "old.xlsx"), tmp_path, generations=2)
    rooms = {row.student: row.room for row in boa.exam_day(result.problem, result).students}
    assert rooms == {"k": "Hall", "l": "Hall", "m": "Office", newcomer: "Quiet"}


@pytest.mark.parametrize(("pinned", "roomless"), [("A", "A"), ("A; B", "B")])
def test_a_pinned_exam_whose_room_is_closed_keeps_its_time(tmp_path, pinned, roomless):
    exams = enrolled(A=12, B=8, C="A1 B1")
    rules = f"only in periods,{pinned},Mon,09:00\nroom closed,,Mon,,Hall"
    rooms = f"Hall,40\nLab,{9 if pinned == 'A' else 12}"
    result, rows = solved(session(tmp_path, exams, rooms=rooms, rules=rules), tmp_path)
    assert result.score.hard == [f"Exam {roomless} has no room."]
    assert result.impossibilities[0].endswith("Closed then: Hall.")
    first = {row["exam"] for row in rows if (row["date"], row["start"]) == ("2027-05-10", "09:00")}
    assert first >= set(pinned.split("; ")) and "C" not in first


def test_swapped_invigilators_are_kept_by_the_next_solve(tmp_path):
    sheets = {
        "enrolments": enrolled(A="s", B="s"),
        "rooms": "Hall,9\nLab,9",
        "invigilators": "Ann\nBo",
    }
    solved(session(tmp_path, **sheets), tmp_path)[0].write(tmp_path / "old.xlsx")
    book, other = openpyxl.load_workbook(tmp_path / "old.xlsx"), {"Ann": "Bo", "Bo": "Ann"}
    for cell in book["Duties"]["F"]:
        cell.value = other.get(cell.value, cell.value)
    book.save(tmp_path / "old.xlsx")
    swapped = [row[5] for row in rows_of(tmp_path / "old.xlsx", "Duties")]
    for rules in "", "room closed,,Mon-Tue,,Hall":
        problem = session(tmp_path, **sheets, rules=rules).replanning(tmp_path / "old.xlsx")
        solved(problem, tmp_path)[0].write(tmp_path / "new.xlsx")
        assert [row[5] for row in rows_of(tmp_path / "new.xlsx", "Duties")] == swapped
