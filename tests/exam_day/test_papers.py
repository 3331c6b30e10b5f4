import csv
import re
from datetime import date, datetime

import openpyxl
import pytest
from typer.testing import CliRunner

import boa
from boa.cli.main import app
from boa.domains.exam.day.ranges import ranges
from tests.exam_sheets.sessions import enrolled, faults, rows_of, session, typed, write_session

SESSION = {
    "enrolments": enrolled(A="S101 S102 S103 S104 S105", B="S106 S107"),
    "exams": "A,80\nB,60",
    "rooms": "Hall,5\nLab,2\nOffice,1,yes",
    "students": "S101,25%\nS105,,own",
}
ROWS = "\n".join(
    f"{exam},2027-05-10,09:00,{room}"
    for exam, room in [("A", "Hall,2"), ("A", "Lab,2"), ("A", "Office,1"), ("B", "Hall,2")]
)


def seats(day):
    return {row.student: (row.room, row.seat) for row in day.students}


def published(folder):
    problem = session(folder, **SESSION)
    problem.write(problem.read(typed(folder, ROWS)), folder / "old.xlsx")
    return problem, folder / "old.xlsx"


def test_the_command_writes_every_paper(tmp_path):
    folder, out = write_session(tmp_path, **SESSION), tmp_path / "papers"
    arguments = ["exam-day", str(folder), str(typed(tmp_path, ROWS)), "-o", str(out)]
    for _ in range(2):
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    assert sorted(path.name for path in (out / "private").iterdir()) == [
        "attendance.html",
        "mail-merge.csv",
    ]
    rows = list(csv.DictReader((out / "private/mail-merge.csv").read_text().splitlines()))
    assert [(row["room"], row["seat"], row["end"]) for row in rows] == [
        *[("Hall", "1", "10:40"), ("Hall", "2", "10:20"), ("Lab", "1", "10:20")],
        *[("Lab", "2", "10:20"), ("Office", "1", "10:20")],
        *[("Hall", "3", "10:00"), ("Hall", "4", "10:00")],
    ]
    assert "10:40</b><small>with 20 min extra" in (out / "private/attendance.html").read_text(
        "utf-8"
    )
    doors = (out / "door-lists.html").read_text("utf-8")
    assert doors.count("<section") == 2 and "S101" in doors and "S105" not in doors
    assert not re.search(r"10:40|\bmin\b|own room|separate|extra", doors)
    for name in "public-timetable.html", "public-timetable.csv":
        public = (out / name).read_text("utf-8")
        assert "Monday" in public and "Numbers below 103" in public
        assert not re.search(r"S10\d|Office|10:40|own room", public)


def test_a_broken_timetable_says_so_on_every_page_and_loses_no_student(tmp_path):
    problem = session(tmp_path, **SESSION)
    day = boa.exam_day(problem, typed(tmp_path, ROWS.rpartition("\n")[0]))
    assert all(
        "NOT READY" in p for p in (day.door_lists(), day.attendance(), day.public_timetable())
    )
    assert [row.student for row in day.students if row.date is None] == ["S106", "S107"]
    assert "No exam" in faults(day.write, tmp_path / "papers", date(2027, 5, 11))[0]


@pytest.mark.parametrize("seating_rows", [100, 1])
def test_seats_stay_when_others_join_and_leave(tmp_path, monkeypatch, seating_rows):
    monkeypatch.setattr("boa.domains.exam.sheets.outputs.SEATING_ROWS", seating_rows)
    problem, old = published(tmp_path)
    before = seats(boa.exam_day(problem, old))
    changed = enrolled(A="S102 S103 S104 S105", B="S100 S106 S107 S108")
    for last in old, tmp_path / "new.xlsx":
        later = session(tmp_path, **SESSION | {"enrolments": changed, "students": "S105,,own"})
        result = boa.solve(later.replanning(last), generations=5, jobs=1)
        result.write(tmp_path / f"{'new' if last == old else 'newer'}.xlsx")
        assert seats(boa.exam_day(result.problem, result)) == {
            **{student: seat for student, seat in before.items() if student != "S101"},
            **{"S100": ("Hall", 1), "S108": ("Hall", 5)},
        }
    assert rows_of(tmp_path / "newer.xlsx", "Student changes") == []


def test_whoever_loses_a_seat_is_told(tmp_path):
    _, old = published(tmp_path)
    fewer = {
        "enrolments": enrolled(A="S102 S103 S104 S105", B="S106 S107"),
        "students": "S105,,own",
    }
    later = session(tmp_path, **SESSION | fewer | {"rooms": "Hall,3\nLab,2\nOffice,1,yes"})
    result = boa.solve(later.replanning(old), generations=5, jobs=1)
    assert any(re.search("seat 4 to .*seat 1.*S107", said) for said in result.score.notices)


def test_papers_follow_an_edit_by_hand(tmp_path):
    problem, old = published(tmp_path)
    book = openpyxl.load_workbook(old)
    for row in book["Timetable"].iter_rows():
        if row[0].value == "B":
            row[1].value, row[4].value = "2027-05-11", "Lab"
    book.save(old)
    day = boa.exam_day(problem, old)
    assert day.score.feasible
    assert [(row.day, row.room, row.seat) for row in day.students[-2:]] == [
        ("Tuesday", "Lab", 1),
        ("Tuesday", "Lab", 2),
    ]


def test_whoever_has_a_clash_is_seated_in_another_sitting_with_an_invigilator(tmp_path):
    rows = "A,2027-05-10,09:00,Hall\nB,2027-05-10,09:00,Hall"
    problem = session(tmp_path, enrolled(A="s t u", B="s v"), rooms="Hall,9", invigilators="Ann")
    day = boa.exam_day(problem, typed(tmp_path, rows))
    places = {(row.student, row.exam): (row.start.hour, row.seat) for row in day.students}
    assert (places["s", "A"], places["s", "B"], places["v", "B"]) == ((9, 1), (14, 1), (9, 5))
    assert [row.student for row in day.students if row.note] == ["s"]
    assert [(duty.start.hour, duty.students) for duty in day.duties] == [(9, 4), (14, 1)]
    assert "NOT READY" in day.door_lists() and "clash" not in day.door_lists()
    accepted = boa.exam_day(problem, typed(tmp_path, rows), accept_clashes=True)
    assert accepted.score.feasible and "NOT READY" not in accepted.door_lists()


def test_rest_breaks_and_campuses_are_shown():
    day = named(
        [{"student": "s", "exam": "A"}],
        exams=[{"exam": "A", "minutes": 40}],
        rooms=[{"room": "Hall", "seats": 5, "campus": "North"}],
        students=[{"student": "s", "extra_time": "25%", "rest_breaks": "5 min"}],
    )
    assert re.search(r"09:55.*10 min extra.*5 min rest", day.attendance())
    assert "rest" not in day.door_lists()
    assert all("Hall, North" in page for page in (day.door_lists(), day.public_timetable()))


def named(enrolments, **tables):
    problem = boa.exams(enrolments, [{"date": "2027-05-10", "start": 9, "minutes": 60}], **tables)
    return boa.exam_day(problem, boa.solve(problem, evaluations=1, jobs=1))


def test_names_are_printed_as_text_where_they_are_given():
    rows = [{"student": "s", "exam": "A", "name": "<b>Łucja</b>"}, {"student": "t", "exam": "A"}]
    day = named(rows, students=[{"student": "t", "surname": "Wang", "first_name": "Fang"}])
    assert [row.name for row in day.students] == ["<b>Łucja</b>", "Wang, Fang"]
    for page in day.door_lists(), day.attendance():
        assert "&lt;b&gt;Łucja" in page and "Wang, Fang" in page
    assert "Wang" not in day.public_timetable()


def test_a_title_is_no_name_and_two_people_with_one_number_are_asked_about():
    titled = [{"student": student, "exam": "A", "name": "Algebra"} for student in "st"]
    assert [row.name for row in named(titled).students] == ["", ""]
    rows = [{"student": "s", "exam": "A", "name": name} for name in ("Ann Lee", "Bo Ray")]
    assert "is both 'Ann Lee' and 'Bo Ray'" in faults(named, rows)[0]


@pytest.mark.parametrize(
    ("rooms", "words"),
    [
        ("S9 S95 | S118", ["Numbers below 100", "Numbers from 100"]),
        ("2703 2704 | 2701 2702", ["Last digit from 3", "Last digit below 3"]),
        ("Ada Kay | Kim", [f"In alphabetical order, {w} Ki…" for w in ("before", "from")]),
        ("S1 | S2 | S3", ["Numbers below 2", "Numbers from 2 and below 3", "Numbers from 3"]),
        ("S1 S3 | S2", None),
        ("9 | 10", None),
        ("Al | Bo | Bob", None),
    ],
)
def test_ranges_divide_the_rooms_and_name_nobody(rooms, words):
    assert ranges([room.split() for room in rooms.split("|")]) == words


def test_a_long_code_may_break_at_its_slash_and_stays_text(tmp_path):
    problem = session(tmp_path, "s,<i>/B")
    day = boa.exam_day(problem, typed(tmp_path, "<i>/B,2027-05-10,09:00"))
    assert "<td>&lt;i&gt;/<wbr>B</td>" in day.public_timetable()


@pytest.mark.parametrize(("since", "is_to_come"), [("10 12:00", True), ("11 08:00", False)])
def test_another_sitting_stays_once_its_clash_is_past(tmp_path, since, is_to_come):
    problem = session(tmp_path, enrolled(A="s t", B="s"), rooms="Hall,9")
    timetable = typed(tmp_path, "A,2027-05-10,09:00,Hall\nB,2027-05-10,09:00,Hall")
    day = boa.exam_day(problem, timetable, datetime.fromisoformat(f"2027-05-{since}"))
    assert day.students == boa.exam_day(problem, timetable).students
    assert day.score.feasible and any("Offer" in said for said in day.score.notices) == is_to_come


def test_a_move_into_the_past_is_not_ready(tmp_path):
    folder, timetable = (
        write_session(tmp_path, enrolled(A=1)),
        typed(tmp_path, "A,2027-05-11,14:00"),
    )
    move = [
        "move",
        str(folder),
        str(timetable),
        "A",
        "2027-05-10 09:00",
        "-o",
        f"{tmp_path}/new.csv",
    ]
    codes = [CliRunner().invoke(app, move + more).exit_code for more in ([], ["--from=2027-05-11"])]
    assert codes == [0, 1]
