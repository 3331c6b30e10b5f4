import re
from datetime import datetime
from itertools import permutations

import openpyxl
import pytest

import boa
from boa.model.findings import Finding, Severity
from boa.model.score import Score
from boa.report import write_report
from tests.exam_sheets.sessions import checked, enrolled, faults, rows_of, session, solved, typed

APART = {
    "enrolments": enrolled(A="a b c d e", B="f g"),
    "exams": "A,90\nB,60",
    "rooms": "Hall,3\nLab,3\nSide,3\nOffice,3",
    "students": "a,20 min,separate\nb,,own\nf,,separate",
}
ROWS = [
    f"{exam},2027-05-10,09:00,{room}"
    for exam, room in [("A", "Hall,2"), ("A", "Lab,1"), ("A", "Side,1"), ("A", "Office,1")]
]
ROWS += ["B,2027-05-10,09:00,Lab,1", "B,2027-05-10,09:00,Side,1"]


def test_the_csv_has_a_row_for_each_exam_and_room(tmp_path):
    problem = session(tmp_path, **APART)
    problem.write(problem.read(typed(tmp_path, "\n".join(ROWS))), tmp_path / "out.csv")
    header, *rows = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert header == "exam,date,start,room,students"
    assert sorted(rows) == sorted(ROWS)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_what_is_written_reads_back(tmp_path, name):
    problem = session(tmp_path, **APART)
    result, _ = solved(problem, tmp_path)
    result.write(tmp_path / name)
    again = problem.read(tmp_path / name)
    assert result.feasible
    assert problem.dated_timetable(again).seats == problem.dated_timetable(result.solution).seats


def test_sorting_the_rows_breaks_nothing(tmp_path):
    problem = session(tmp_path, **APART | {"students": "a,,separate\nb,,own"})
    other = "B,2027-05-10,09:00,Lab,2"
    for rows in permutations(ROWS[:4]):
        assert checked(problem, tmp_path, "\n".join([*rows, other])).hard == []


def test_the_workbook_and_calendars_say_who_sits_where(tmp_path):
    problem = session(tmp_path, **APART)
    schedule = problem.read(typed(tmp_path, "\n".join(ROWS)))
    problem.write(schedule, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Seating"]
    seats = {row[5]: row[3] for row in sheet.iter_rows(min_row=6, values_only=True)}
    rooms = ["Side", "Office", "Hall", "Hall", "Lab", "Side", "Lab"]
    assert seats == dict(zip("abcdefg", rooms, strict=True))
    (event,) = problem.calendars(schedule)["a"]
    assert (event.location, event.end) == ("Side", datetime(2027, 5, 10, 10, 50))


def test_an_edit_of_the_workbook_is_checked(tmp_path):
    problem = session(tmp_path, enrolled(A="s t", B="s"))
    solved(problem, tmp_path)[0].write(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    for row in 4, 5:
        book["Timetable"].cell(row, 2, "11 May 2027")
        book["Timetable"].cell(row, 3, "2pm")
    book.save(tmp_path / "out.xlsx")
    hard = problem.score(problem.read(tmp_path / "out.xlsx")).hard
    assert hard == ["Exams A and B clash in Tue 11 May 14:00, for student s."]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("", "Exam A has no period."),
        ("A,2027-05-10,09:00,,", "Exam A has no room."),
        ("A,2027-05-10,09:00,Lab,", "has 3 seats for the 5 students"),
        ("A,2027-05-10,09:00,Lab,3", "has 5 students, but its rooms list 3"),
    ],
)
def test_edits_that_break_a_rule(tmp_path, rows, words):
    (fault,) = checked(session(tmp_path, enrolled(A=5), rooms="Lab,3"), tmp_path, rows).hard
    assert words in fault


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("MATH,2027-05-10,09:00,Lab", "cell A2: 'MATH' is not an exam with students. Did you"),
        ("MATHS,2027-05-10,09:00,Lba", "cell D2: 'Lba' is not on the rooms sheet. Did you"),
        ("MATHS,2027-05-10,10:00,Lab", "Nearest: 2027-05-10 09:00"),
        ("MATHS,2027-05-10,,Lab", "cell C2"),
        ("MATHS,2027-05-10,09:00,Lab\nMATHS,2027-05-11,09:00,Lab", "cell B3: Row 2 has 'MATHS'"),
    ],
)
def test_edits_that_cannot_be_read(tmp_path, rows, words):
    (fault,) = faults(checked, session(tmp_path, "s,MATHS", rooms="Lab,3"), tmp_path, rows)
    assert words in fault


def test_names_stay_plain_text(tmp_path):
    problem = session(tmp_path, "王芳,=1+1\nŁucja,<b>x</b>", rooms="Sala Żółta,5")
    result, rows = solved(problem, tmp_path)
    assert {row["exam"] for row in rows} == {"'=1+1", "<b>x</b>"}
    assert problem.score(problem.read(tmp_path / "out.csv")).feasible
    result.write(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {"王芳", "Łucja", "=1+1", "Sala Żółta"} <= {cell.value for cell in cells}
    assert all(cell.data_type != "f" for cell in cells)
    assert any(e.summary.startswith("=1+1") for e in problem.calendars(result.solution)["王芳"])
    write_report(result, tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "<b>x</b>" not in page and "Sala Żółta" in page


def test_students_share_rows_of_a_long_seating_list(tmp_path, monkeypatch):
    monkeypatch.setattr("boa.domains.exam.sheets.outputs.SEATING_ROWS", 3)
    problem = session(tmp_path, **APART)
    problem.write(problem.read(typed(tmp_path, "\n".join(ROWS))), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Seating"]
    rows = [(row[3], row[5]) for row in sheet.iter_rows(min_row=6, values_only=True)]
    assert ("Hall", "c, d") in rows
    assert sorted(name for _, names in rows for name in names.split(", ")) == list("abcdefg")


def test_no_list_of_names_is_cut_short(tmp_path):
    names = [f"student-{number}" for number in range(3000)]
    problem = session(tmp_path, enrolled(A=" ".join(names), B=" ".join(names)))
    clash = problem.read(typed(tmp_path, "A,2027-05-10,09:00\nB,2027-05-10,09:00"))
    problem.write(clash, tmp_path / "out.xlsx")
    said = " ".join(row[1] for row in rows_of(tmp_path / "out.xlsx", "Findings"))
    assert re.findall(r"student-\d+", said) == names * 2  # The clash, and the other sitting.


def test_the_workbook_says_first_what_keeps_it_from_being_ready(tmp_path):
    problem = session(tmp_path, enrolled(A="s", B="s"))
    result, _ = solved(problem, tmp_path)
    unfinished = Score(findings=[Finding("search", Severity.UNFINISHED, "It is unfinished.")])
    clash = problem.read(typed(tmp_path, "A,2027-05-10,09:00\nB,2027-05-10,09:00"))
    for schedule, score, title in [
        (result.solution, None, "Exam timetable"),
        (result.solution, unfinished, "NOT READY TO PUBLISH. It is unfinished."),
        (clash, None, "NOT READY TO PUBLISH. 1 hard rule is broken."),
    ]:
        problem.write(schedule, tmp_path / "out.xlsx", score)
        assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A1"].value.startswith(title)


def test_an_event_keeps_its_identity_within_a_session_and_no_further(tmp_path):
    def identity(*days):
        rows = "\n".join(f"{day},09:00,120" for day in days)
        problem = session(tmp_path, "s,A", periods=rows)
        return problem.calendars(solved(problem, tmp_path)[0].solution)["s"][0].identity

    first = identity("2027-01-04")
    assert identity("2026-12-21", "2027-01-04") == first
    assert identity("2027-01-04", "2027-02-01") == first
    assert identity("2028-01-04") != first


def test_a_renamed_workbook_resumes_with_the_same_calendars(tmp_path):
    problem = session(tmp_path, **APART)
    result, _ = solved(problem, tmp_path)
    boa.save_run(result, tmp_path / "saved.run")
    renamed = boa.load((tmp_path / "session").rename(tmp_path / "summer"))
    assert boa.resume(boa.load_run(tmp_path / "saved.run"), renamed, generations=14).feasible
    assert renamed.calendars(result.solution) == problem.calendars(result.solution)


def test_a_search_can_start_from_a_timetable_that_was_read(tmp_path):
    problem = session(tmp_path, enrolled(A="s", B="s"), rooms="Hall,5\nLab,5")
    start = problem.read(typed(tmp_path, "A,2027-05-10,09:00,Lab\nB,2027-05-10,14:00,Lab"))
    result = boa.solve(problem, start=start, generations=5, jobs=1)
    assert (problem.score(start).cost, result.cost) == (60, 4)
