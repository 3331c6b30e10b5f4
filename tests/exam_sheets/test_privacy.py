"""The office sees every name. What is shared has no student and no arrangement."""

import re

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boa
from boa.domains.exam.problem import ExamProblem
from boa.domains.exam.words import WITHHELD
from boa.model.scored import Scored
from boa.report import write_report
from tests.exam.sessions import random_session, random_timetable
from tests.exam_sheets.sessions import enrolled, periods, session, solved, typed

PRIVATE = re.compile(r"\bS\d+\b|own room|separate|sit apart|extra time", re.IGNORECASE)


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_findings_and_proofs_are_whole_and_can_be_shared(seed):
    problem = ExamProblem(random_session(seed, most_exams=8, most_periods=5))
    schedule = random_timetable(problem.session, seed)
    score, grid = problem.score(schedule), problem.grid(schedule)
    exams = {exam.name for exam in problem.session.exams}
    assert not PRIVATE.search(str(grid))
    for finding in [*score.findings, *filter(None, problem.proofs(schedule))]:
        assert not PRIVATE.search(str(finding.shareable()))
        assert finding.subjects and exams.issuperset(finding.subjects)
    for finding in score.findings:
        assert finding.cells
        assert finding.cost <= score.costs.get(finding.rule, 0) or finding.severity == "change"
        for row, column in finding.cells:
            assert any(f"{exam} (" in grid.cells[row][column] for exam in finding.subjects)


SESSION = {
    "enrolments": enrolled(ALG="S1142 S2 S3 S4 S5", BIO="S1142 S2 S6", CHE="S3 S7"),
    "periods": periods(2, ("09:00", "11:30")),
    "exams": "ALG,120\nBIO,120\nCHE,120",
    "rooms": "Hall,9,,ramp,,North\nLab,4,,,,City\nBooth,2,yes,,,North",
    "invigilators": "Ann,Tue",
}
HELD = "ALG,2027-05-10,09:00,Hall\nBIO,2027-05-10,11:30,Lab\nCHE,2027-05-11,09:00,Hall"
FACTS = [
    {"students": "S1142,10%"},
    {"students": "S1142,27 min"},
    {"students": "S1142,,,,17 min"},
    {"students": "S1142,,,1"},
    {"students": "S1142,,,,,ramp"},
    {"students": "S1142,,own"},
    {"students": "S1142,27 min,separate", "rules": "apart in rooms,all,,,Lab,,,7"},
    {"students": "S1142,20 min", "rules": "within the period\nleast gap,,,,,20 min"},
    {"students": "S1142,20 min", "rules": "travel time,,,,,20 min\nroom closed,,,11:10-11:20,Hall"},
    {"rules": "student unavailable,,Mon,,,,S1142"},
    {"rules": "student unavailable,,Mon,,,,S1142,7"},
    {"rules": "never back to back,,,,,,S1142"},
    {"rules": "least gap,,,,,3 hours,S1142,7"},
    {"rules": "most exams,,,,,1 in 5 hours,S1142"},
]


def text_of(page):
    return re.sub(r"(?s)<(script|style|svg).*?</\1>|<[^>]*>", " ", page)


def shared_files(folder, **fact):
    """Everything for a wall or the web. The timetable stays the same, and may break rules."""
    folder.mkdir()
    problem = session(folder, **SESSION | fact)
    held = HELD
    if len(problem.session.sittings) > 3:
        held += "\nALG,2027-05-10,09:00,Booth,1\nBIO,2027-05-10,11:30,Booth,1"
    scored = Scored(problem, problem.read(typed(folder, held)))
    write_report(scored, folder / "report.html")
    boa.exam_day(problem, folder / "typed.csv").write(folder / "papers")
    paths = [folder / "report.html", *(folder / "papers").glob("*.*")]
    return scored, {path.name: text_of(path.read_text("utf-8")) for path in paths}


@pytest.fixture(scope="module")
def without_any_fact(tmp_path_factory):
    return shared_files(tmp_path_factory.mktemp("plain") / "files")


@pytest.mark.parametrize("fact", FACTS, ids=str)
def test_no_shared_file_tells_a_private_fact(tmp_path, without_any_fact, fact):
    (plain, plain_files), (scored, files) = without_any_fact, shared_files(tmp_path / "a", **fact)
    sits_apart = len(scored.problem.session.sittings) > 3
    assert len(files) == 4
    for name, text in files.items():
        assert not re.search(r"Booth|ramp|own room|separate|extra time|\bAnn\b|11:27|27 min", text)
        assert ("S1142" in text) == (name == "door-lists.html" and not sits_apart)
        if name.startswith("public") or (name == "door-lists.html" and not sits_apart):
            ready = re.sub(r"NOT READY TO PUBLISH.*?broken\.", "", text)
            assert ready.split() == plain_files[name].split()
    assert scored.problem.grid(scored.solution) == plain.problem.grid(plain.solution)
    known = {own.sentence for own in plain.score.shareable().findings}
    for finding in scored.score.shareable().findings:
        is_withheld = finding.sentence == WITHHELD and not (finding.subjects or finding.cells)
        assert is_withheld or finding.sentence in known


def test_private_files_are_kept_apart_and_marked(tmp_path):
    problem = session(tmp_path, **SESSION, students="S1142,25%,own")
    result, _ = solved(problem, tmp_path)
    result.write(tmp_path / "office.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "office.xlsx").worksheets
    assert len(sheets) == 6 and all("PRIVATE" in sheet["A1"].value for sheet in sheets)
    (papers := tmp_path / "papers").mkdir()
    (papers / "attendance.html").write_text("As release 0.2.0 left it")
    boa.exam_day(problem, result).write(papers)
    assert sorted(path.name for path in papers.iterdir()) == [
        *("door-lists.html", "private", "public-timetable.csv", "public-timetable.html")
    ]
    assert (papers / "private/earlier-1-attendance.html").read_text().endswith("left it")
    for name in "attendance.html", "duties.html":
        assert "PRIVATE" in (papers / "private" / name).read_text("utf-8")
    assert "Booth" in (papers / "private/attendance.html").read_text("utf-8")


def test_no_door_names_who_sits_an_exam_at_another_time(tmp_path):
    problem = session(tmp_path, enrolled(A="S1 S2 S3", B="S1 S4"), rooms="Hall,9\nBooth,1")
    day = boa.exam_day(problem, typed(tmp_path, "A,2027-05-10,09:00,Hall\nB,2027-05-10,09:00,Hall"))
    assert day.door_lists().count("S1<") == 1 and "Booth" not in day.door_lists()
    assert "Booth" in day.attendance() and "Booth" not in str(day.score.shareable())


def test_a_solve_that_fails_shares_no_cause_that_is_private(tmp_path):
    fact = {"students": "S1142,200%,own", "rules": "within the period"}
    result, _ = solved(session(tmp_path, **SESSION, **fact), tmp_path)
    assert "S1142" in " ".join(result.impossibilities)
    write_report(result, tmp_path / "page.html")
    boa.save_run(result, tmp_path / "saved.run")
    page, run = (
        text_of((tmp_path / "page.html").read_text("utf-8")),
        boa.load_run(tmp_path / "saved.run"),
    )
    assert "Hall" in page and not PRIVATE.search(f"{page} {run.score} {run.grid}")
    assert "Booth" not in f"{page} {run.score} {run.grid}"
