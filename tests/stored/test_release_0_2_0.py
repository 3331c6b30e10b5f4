"""Files that release 0.2.0 wrote. They are never edited, and must always open whole."""

import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import boa
from boa.cli.main import app
from boa.knowledge import read_patterns
from boa.tables import ical
from tests.stored.test_release_0_1_0 import seniors

STORED = Path(__file__).with_name("0.2.0")


@pytest.mark.parametrize(
    ("name", "written", "cost"), [("ward", "roster", 58), ("exams", "timetable", 1238)]
)
def test_workbooks_and_their_schedules_are_read_back(name, written, cost):
    problem = boa.load(STORED / f"{name}.xlsx")
    score = problem.score(problem.read(STORED / f"{written}.xlsx"))
    assert (score.feasible, score.shortfall, score.cost) == (True, 0, cost)


@pytest.mark.parametrize(("name", "written"), [("ward", "roster"), ("exams", "timetable")])
def test_a_calendars_events_keep_their_identities(tmp_path, name, written):
    (stored,) = (STORED / f"calendars-{name}").iterdir()
    shutil.copy(stored, tmp_path)
    files = (str(STORED / f"{own}.xlsx") for own in (name, written))
    assert CliRunner().invoke(app, ["check", *files, "--calendars", str(tmp_path)]).exit_code == 0
    before, after = (ical.parse(own.read_bytes()) for own in (stored, tmp_path / stored.name))
    assert after.entries.keys() == before.entries.keys() != set()
    assert not any(entry.is_cancelled for entry in after.entries.values())


def test_a_run_opens_and_resumes():
    run = boa.load_run(STORED / "custom.run")
    assert (run.release, list(run.networks)) == ("0.2.0", ["build", "rebuild"])
    resumed = boa.resume(run, seniors(), evaluations=400)
    assert (resumed.cost, resumed.evaluations) == (0, 400)


def test_knowledge_keeps_its_effects():
    patterns = read_patterns(STORED / "known.toml")
    assert [(each.avoids, each.than) for each in patterns] == [
        (("Random",), "Cover"),
        (("Cheapest",), "Cover"),
    ]


def test_a_policy_still_decides():
    policy = boa.load_policy(STORED / "policy.toml")
    assert (policy["short",], policy["long",]) == ("Wait", "Rush")


def test_the_editors_work_is_there(tmp_path):
    shutil.copy(STORED / "ward.xlsx", tmp_path)
    shutil.copy(STORED / "editor-work", tmp_path / "ward.xlsx.boa")
    with boa.open_record(tmp_path / "ward.xlsx") as record:
        row = record.plan.view()["cells"][0]
        assert record.store.labels()["undo"] == "Request for Alder, Fri 5 Mar"
    assert (row[2]["pinned"], row[4]["absence"]) == ("N", "leave")


@pytest.mark.parametrize(("name", "changes"), [("ward", 2), ("exams", 57)])
def test_the_editors_publications_are_there(tmp_path, name, changes):
    shutil.copy(STORED / f"{name}.xlsx", tmp_path)
    shutil.copy(STORED / f"editor-published-{name}", tmp_path / f"{name}.xlsx.boa")
    with boa.open_record(tmp_path / f"{name}.xlsx") as record:
        assert len(record.do("changes")["changes"]) == changes
        record.do("undo")
        assert (record.do("changes")["changes"], len(record.plan.publications)) == ([], 2)
