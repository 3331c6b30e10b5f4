"""The office sees every name. What is shared has no student and no arrangement."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boa
from boa.domains.exam.problem import ExamProblem
from boa.report import write_report
from tests.exam.sessions import random_session, random_timetable
from tests.exam_sheets.sessions import enrolled, periods, session, solved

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


@pytest.mark.parametrize("extra", ["25%", "200%"])
def test_the_report_and_the_saved_run_name_no_student(tmp_path, extra):
    problem = session(
        tmp_path,
        enrolled(A="S1142 S2 S3", B="S1142 S2", C="S3"),
        periods=periods(1),
        exams="A,60\nB,60\nC,60",
        rooms="Hall,9\nSide,2\nOffice,1",
        students=f"S1142,{extra},own\nS2,,separate",
    )
    result, _ = solved(problem, tmp_path)
    assert "S1142" in " ".join(result.score.soft + result.impossibilities)
    write_report(result, tmp_path / "page.html")
    boa.save_run(result, tmp_path / "saved.run")
    page = re.sub(
        r"(?s)<(script|style|svg).*?</\1>|<[^>]*>", " ", (tmp_path / "page.html").read_text("utf-8")
    )
    run = boa.load_run(tmp_path / "saved.run")
    assert "Hall" in page and not PRIVATE.search(page)
    assert not PRIVATE.search(f"{run.score} {run.grid}")
