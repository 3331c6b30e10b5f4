"""Files that release 0.3.0 wrote. They are never edited, and must always open whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import boa
from boa.knowledge import read_patterns
from boa.model.rules import load_rules
from boa.runs.archive import read_archive, write_archive
from tests.stored import contents
from tests.stored.contents import bakery, front, opened, working_copy
from tests.stored.test_release_0_1_0 import seniors

STORED = Path(__file__).resolve().with_name("0.3.0")
RESEARCH = STORED / "research"


def from_another_release(path):
    return replace(boa.load_run(path), release="another")


@pytest.mark.parametrize("part", contents.PARTS)
def test_everything_is_read_as_the_release_read_it(part):
    stored = json.loads((STORED / part / "contents.json").read_text(encoding="utf-8"))
    assert contents.of(STORED / part) == stored


@pytest.mark.parametrize(("name", "problem"), [("own", bakery), ("front", front)])
def test_a_run_goes_on_from_its_trials(name, problem):
    run = from_another_release(RESEARCH / f"{name}.run")
    before, after = run.trials(), boa.resume(run, problem(), evaluations=45).trials()
    kept = [column for column in before if column != "proposed by"]
    assert len(after) == 45
    pd.testing.assert_frame_equal(after[kept].head(40), before[kept])


def test_a_checkpoint_goes_on_to_its_own_limit():
    run = from_another_release(RESEARCH / "checkpoint.run")
    resumed = boa.resume(run, seniors())
    assert (run.stopped, resumed.cost) == ("running", 0)
    assert run.evaluations < resumed.evaluations == 300


def test_a_table_of_trials_is_not_paid_for_again():
    result = boa.solve(bakery(), start=pd.read_csv(RESEARCH / "trials.csv"), evaluations=1)
    assert len(result.trials()) == 41
    assert result.cost <= boa.load_run(RESEARCH / "own.run").cost


def test_an_optimiser_whose_method_has_changed_still_awaits_its_trials(tmp_path):
    content, same = read_archive(RESEARCH / "oven.optimiser"), RESEARCH / "oven.optimiser"
    content["state"]["seed"] += 1  # So the engine asks for other points than its journal has.
    write_archive(content, path := tmp_path / "oven.optimiser")
    optimiser = boa.Optimiser.load(path)
    pending = boa.Optimiser.load(same).pending
    assert optimiser.pending == pending
    rest = optimiser.ask(33)
    assert (len(pending), len(rest)) == (2, 33 - 8)
    optimiser.tell(pending[0], -1)
    optimiser.save(path)
    optimiser = boa.Optimiser.load(path)
    assert optimiser.best.schedule == pending[0]
    assert sorted(map(str, optimiser.pending)) == sorted(map(str, [pending[1], *rest]))


@pytest.mark.parametrize("part", ["ward", "exams"])
def test_a_domains_run_resumes_from_its_schedule(part):
    run = from_another_release(STORED / part / f"{part}.run")
    problem = boa.load(STORED / part / f"{part}.xlsx")
    assert boa.resume(run, problem, evaluations=run.evaluations + 1).score.rank <= run.score.rank


@pytest.mark.parametrize(
    ("part", "sheet", "name"), [("ward", "Staff", "Birch"), ("exams", "Rooms", "Annex")]
)
def test_a_workbook_that_was_written_to_be_edited_is_taken_in(part, sheet, name, tmp_path):
    with opened(working_copy(STORED / part, tmp_path)) as record:
        before = record.schedule.solution.tolist()
        book = openpyxl.load_workbook(copy := tmp_path / f"{part} (to edit).xlsx")
        cell = next(row[2 if part == "ward" else 1] for row in book[sheet] if row[0].value == name)
        cell.value = 29
        book.save(copy)
        assert "29" in str(record.do("table", sheet=sheet.lower(), find=name)["rows"])
        assert record.schedule.solution.tolist() == before


@pytest.mark.parametrize("part", ["ward", "exams"])
def test_publishing_again_leaves_calendars_as_they_are(part, tmp_path):
    with opened(working_copy(STORED / part, tmp_path)) as record:
        if part == "ward":
            record.do("open_month", first="2027-03-22")
        shutil.copytree(STORED / part / "calendars", tmp_path / f"{part} published" / "calendars")
        assert record.do("changes")["changes"] == []
        folder = Path(record.do("publish")["calendars"])
    for stored in (STORED / part / "calendars").iterdir():
        assert (folder / stored.name).read_bytes() == stored.read_bytes()


def test_answers_still_answer():
    folder = STORED / "learning"
    ward = boa.learn(
        folder / "past.csv", answers=folder / "learned.answers.xlsx", accept_guesses=True
    )
    assert sorted(ward.past.codes) == ["E", "L", "N", "Q"]
    assert "Pine" not in [person.name for person in ward.staff]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("known.toml", read_patterns),
        ("policy.toml", boa.load_policy),
        ("building-rules.toml", lambda path: load_rules("ward", path)),
    ],
)
def test_text_of_a_later_format_asks_for_an_upgrade(name, read, tmp_path):
    text = (RESEARCH / name).read_text(encoding="utf-8")
    (tmp_path / name).write_text(f"format = 2\nnovelty = 1\n{text}", encoding="utf-8")
    with pytest.raises(boa.InputError, match="Upgrade boa"):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "key", "read"),
    [("own.run", "format", boa.load_run), ("oven.optimiser", "optimiser", boa.Optimiser.load)],
)
def test_an_archive_of_a_later_format_asks_for_an_upgrade(name, key, read, tmp_path):
    write_archive({key: 99}, tmp_path / name)
    with pytest.raises(boa.InputError, match="Upgrade boa"):
        read(tmp_path / name)


def test_a_record_of_a_later_format_asks_for_an_upgrade(tmp_path):
    workbook = working_copy(STORED / "ward", tmp_path)
    with closing(sqlite3.connect(f"{workbook}.boa")) as file:
        file.execute("PRAGMA user_version = 99")
    with pytest.raises(boa.InputError, match="Upgrade boa"):
        boa.load(workbook)
