"""Re-planning as students feel it: nobody moves without need, and whoever does is listed."""

from datetime import date, datetime

import openpyxl
import pytest

import boa
from boa.domains.exam.words import WITHHELD
from boa.model.scored import Scored
from tests.exam_sheets.sessions import enrolled, periods, rows_of, session, solved, typed
from tests.proofs import impossibilities

ONE_PERIOD = periods(1, ("09:00",), 180)
WINGS = "East,2\nWest,2"


def replanned(folder, before, after, **sheets):
    """Publish a workbook, and re-plan from it. `after` has the sheets that change."""
    sheets = {"enrolments": before, "periods": ONE_PERIOD, **sheets}
    solved(session(folder, **sheets), folder)[0].write(folder / "old.xlsx")
    result, _ = solved(session(folder, **sheets | after).replanning(folder / "old.xlsx"), folder)
    result.write(folder / "new.xlsx")
    return result, rows_of(folder / "new.xlsx", "Student changes")


def rooms_of(result):
    return {who: own[0].location for who, own in result.problem.calendars(result.solution).items()}


@pytest.mark.parametrize("rows", [100, 1])
def test_a_newcomer_takes_the_leavers_seat(tmp_path, monkeypatch, rows):
    monkeypatch.setattr("boa.domains.exam.sheets.outputs.SEATING_ROWS", rows)
    after = {"enrolments": enrolled(A="Ada Ben Cy Dee")}
    result, changes = replanned(tmp_path, enrolled(A="Ben Cy Dee Eve"), after, rooms=WINGS)
    assert rooms_of(result) == {"Ada": "West", "Ben": "East", "Cy": "East", "Dee": "West"}
    assert changes == [
        ("Ada", "A", "not listed", "Mon 10 May 09:00–12:00 in West"),
        ("Eve", "A", "Mon 10 May 09:00–12:00 in West", "withdrawn"),
    ]
    title = openpyxl.load_workbook(tmp_path / "new.xlsx")["Changes"]["A1"].value
    assert title.startswith("Changes to the published timetable: 1 exam, for 2 students")
    assert [row[0] for row in rows_of(tmp_path / "new.xlsx", "Changes")] == ["A"]


@pytest.mark.parametrize("leaver", "abcd")
def test_a_leaver_moves_nobody(tmp_path, leaver):
    after = {"enrolments": enrolled(A="a b c d".replace(leaver, ""))}
    _, changes = replanned(tmp_path, enrolled(A="a b c d"), after, rooms=WINGS)
    assert [(row[0], row[3]) for row in changes] == [(leaver, "withdrawn")]


def test_names_with_commas_keep_their_seats_in_a_long_list(tmp_path, monkeypatch):
    monkeypatch.setattr("boa.domains.exam.sheets.outputs.SEATING_ROWS", 1)
    names = "\n".join(f'"{name}, Jo",A' for name in "BCDE")
    assert replanned(tmp_path, names, {}, rooms=WINGS)[1] == []


def test_only_the_students_of_a_lost_room_move(tmp_path):
    after = {"rooms": "East,2\nHall,9"}
    result, changes = replanned(tmp_path, enrolled(A="a b c d"), after, rooms=WINGS)
    assert rooms_of(result) == {"a": "East", "b": "East", "c": "Hall", "d": "Hall"}
    assert [row[0] for row in changes] == ["c", "d"]


def test_a_late_enrolment_in_a_full_room_moves_nobody(tmp_path):
    after = {"enrolments": enrolled(A="a b c")}
    result, _ = replanned(tmp_path, enrolled(A="b c"), after, rooms="East,2\nHall,9")
    assert rooms_of(result) == {"a": "Hall", "b": "East", "c": "East"}


def test_a_longer_exam_is_a_change(tmp_path):
    result, changes = replanned(tmp_path, enrolled(A="a b"), {"exams": "A,180"}, exams="A,120")
    was, now = "Mon 10 May 09:00–11:00", "Mon 10 May 09:00–12:00"
    assert result.score.notices == [f"Changed: A, from {was} to {now}."]
    assert changes == [("a", "A", was, now), ("b", "A", was, now)]


def test_new_extra_time_is_a_change_for_that_student_alone(tmp_path):
    result, changes = replanned(tmp_path, enrolled(A="a b"), {"students": "b,25%"}, exams="A,120")
    assert changes == [("b", "A", "Mon 10 May 09:00–11:00", "Mon 10 May 09:00–11:30")]
    assert result.score.shareable().notices == [WITHHELD]


def test_what_a_csv_file_cannot_tell_is_not_called_unchanged(tmp_path):
    problem = session(tmp_path, enrolled(A=4), rooms=WINGS, exams="A,120")
    published = typed(tmp_path, "A,2027-05-10,09:00,East,2\nA,2027-05-10,09:00,West,2")
    lengths, seats = solved(problem.replanning(published), tmp_path)[0].score.notices
    assert "gives no ends" in lengths
    assert "students of A may be in another" in seats


def test_later_starts_keep_every_exam_on_its_day(tmp_path):
    later = periods((0, 1, 4), ("09:30", "14:30"))
    problem = session(tmp_path, enrolled(A="a b", B="a c"), periods=later)
    published = typed(tmp_path, "A,2027-05-10,14:00\nB,2027-05-11,09:00")
    result, rows = solved(problem.replanning(published), tmp_path)
    starts = [(row["date"], row["start"]) for row in rows]
    assert starts == [("2027-05-10", "14:30"), ("2027-05-11", "09:30")]
    result.write(tmp_path / "new.xlsx")
    told = [row[:2] for row in rows_of(tmp_path / "new.xlsx", "Student changes")]
    assert told == [("a", "A"), ("b", "A"), ("a", "B"), ("c", "B")]


def test_two_students_move_and_not_four_hundred(tmp_path):
    enrolments = enrolled(BIG=400, TINY="Ada BIG0", MID="BIG1")
    problem = session(tmp_path, enrolments, periods=periods((0, 1, 7), ("09:00",)))
    published = "BIG,2027-05-10,09:00\nTINY,2027-05-10,09:00\nMID,2027-05-11,09:00"
    result, _ = solved(problem.replanning(typed(tmp_path, published)), tmp_path)
    assert result.score.notices == ["Changed: TINY, from Mon 10 May 09:00 to Mon 17 May 09:00."]


@pytest.mark.parametrize(
    ("since", "start"),
    [(date(2027, 5, 10), "2027-05-10 09:00"), (datetime(2027, 5, 10, 12), "2027-05-11 09:00")],
)
def test_a_flood_at_noon_moves_nothing_to_that_morning(tmp_path, since, start):
    days = "2027-05-10,09:00,120\n2027-05-10,14:00,120\n2027-05-11,09:00,120\n2027-05-12,09:00,120"
    rules = "room closed,,Mon,14:00,Hall"
    problem = session(tmp_path, enrolled(A="a", B="a"), periods=days, rooms="Hall,9", rules=rules)
    published = typed(tmp_path, "A,2027-05-10,14:00,Hall\nB,2027-05-12,09:00,Hall")
    _, (moved, _) = solved(problem.replanning(published, since), tmp_path)
    assert f"{moved['date']} {moved['start']}" == start


def test_the_mornings_exam_counts_towards_the_days_limit(tmp_path):
    problem = session(
        tmp_path, enrolled(A="a", B="a"), periods=periods(1), rules="most exams a day,,,,,1"
    )
    problem = problem.replanning(typed(tmp_path, "A,2027-05-10,09:00"), datetime(2027, 5, 10, 12))
    assert solved(problem, tmp_path)[0].score.hard == ["Exam B has no period."]
    assert "at 1 a day the periods allow only 0" in impossibilities(problem)[0]


def test_an_exam_that_moves_pushes_no_other_from_its_room(tmp_path):
    sheets = {"periods": periods(2, ("09:00",)), "rooms": "Hall,9\nLab,9"}
    problem = session(tmp_path, enrolled(A=9, B=2), **sheets, rules="not in periods,A,Mon")
    published = typed(tmp_path, "A,2027-05-10,09:00,Hall\nB,2027-05-11,09:00,Hall")
    _, rows = solved(problem.replanning(published), tmp_path)
    assert [(row["exam"], row["room"]) for row in rows] == [("A", "Lab"), ("B", "Hall")]


def test_fresh_files_of_a_checked_timetable_keep_its_seats_and_duties(tmp_path):
    sheets = {"rooms": WINGS, "invigilators": "Pat\nQuin"}
    after = {"enrolments": enrolled(A="Ada Ben Cy Dee")}
    result, _ = replanned(tmp_path, enrolled(A="Ben Cy Dee Eve"), after, **sheets)
    book = openpyxl.load_workbook(tmp_path / "new.xlsx")
    first, second = (row[5] for row in list(book["Duties"].rows)[-2:])
    first.value, second.value = second.value, first.value
    book.save(tmp_path / "new.xlsx")

    checked = Scored(*boa.load(tmp_path / "session").read_edited(tmp_path / "new.xlsx"))
    checked.write(tmp_path / "fresh.xlsx")
    assert rooms_of(checked) == rooms_of(result) and not checked.score.notices
    for sheet in "Seating", "Duties":
        assert rows_of(tmp_path / "fresh.xlsx", sheet) == rows_of(tmp_path / "new.xlsx", sheet)
