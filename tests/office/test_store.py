"""The record's file: shared, damaged, newer, or of release 0.2.0."""

import json
import sqlite3
from contextlib import closing

import pytest

import boa
from boa.editor.editor import Editor
from boa.office import store
from tests.office.offices import cell, day, fill, save, small_session, small_ward


def old_work(workbook, *drafts, files=()):
    with closing(sqlite3.connect(store.record_file(workbook))) as file, file:
        file.executescript(
            "CREATE TABLE steps (number INTEGER PRIMARY KEY, label, draft, undone DEFAULT 0);"
            "CREATE TABLE files (name, content); PRAGMA user_version = 1"
        )
        steps = [(label, json.dumps(draft)) for label, draft in drafts]
        file.executemany("INSERT INTO steps (label, draft) VALUES (?, ?)", steps)
        file.executemany("INSERT INTO files VALUES (?, ?)", files)


def test_old_work_keeps_its_steps_its_publication_and_someone_who_was_renamed(tmp_path):
    ward = small_ward(tmp_path)
    typed = {
        "shifts": {f"{day(0)} Adda": "D", f"{day(0)} Bea": ""},
        "requests": {f"{day(1)} Adda": ["leave", ""]},
    }
    out = typed | {"published": "published-1.csv"}
    moved = out | {"shifts": {f"{day(0)} Adda": "N"}, "pins": [f"{day(0)} Adda"]}
    file = ("published-1.csv", f"Name,{day(0)}\nAdda,D".encode())
    old_work(ward, ("Solve", typed), ("Publish", out), ("Edit", moved), files=[file])
    before = store.record_file(ward).read_bytes()
    with boa.open_record(ward) as record:
        assert store.record_file(ward).read_bytes() == before
        record.do("answer", choices="Adda is now Ada")
    with boa.open_record(ward) as record:
        assert cell(record, "Ada", 0) == {"text": "N", "pinned": "N", "was": "D"}
        record.do("undo")
        assert (cell(record, "Ada", 0)["text"], cell(record, "Ada", 1)["text"]) == ("D", "leave")
    assert (tmp_path / "ward.boa-0.2.0").read_bytes() == before


def test_an_old_timetable_keeps_its_pins_and_its_publication(tmp_path):
    session = small_session(tmp_path)
    draft = {
        "bookings": [["ART", f"{day(1)}T09:00:00", "Gym", 1, "", None]],
        "pins": ["ART"],
        "published": "p.csv",
    }
    old_work(
        session,
        ("Move", draft),
        files=[("p.csv", f"Exam,Date,Start,Room\nART,{day(0)},09:00,Gym".encode())],
    )
    with boa.open_record(session) as record:
        art = record.plan.view()["exams"][0]
    assert (art["period"], art["rooms"], art["pinned"], art["changed"]) == (
        1,
        {"Gym": 1},
        True,
        True,
    )


@pytest.mark.parametrize("place", [0, 4096, 8192])
def test_a_damaged_file_is_kept_and_its_last_good_copy_is_offered(tmp_path, place):
    with boa.open_record(ward := small_ward(tmp_path)) as record:
        fill(record, Ada="N")
    content = bytearray((file := store.record_file(ward)).read_bytes())
    content[place : place + 4096] = b"\xff" * 4096
    file.write_bytes(content)
    with pytest.raises(boa.InputError, match=r"is damaged.*last good copy"):
        boa.load(ward)
    with closing(Editor(tmp_path)) as editor:
        editor.open("ward")
        assert "last good copy" in editor.view()["start"]["damaged"]["offer"]
        assert file.read_bytes() == content
        editor.restore()
        assert cell(editor.record, "Ada", 0)["text"] == "N"
    assert (tmp_path / "ward (earlier 1).boa").read_bytes() == content


def test_a_newer_file_is_left_alone(tmp_path):
    with closing(sqlite3.connect(file := store.record_file(ward := small_ward(tmp_path)))) as newer:
        newer.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    with pytest.raises(boa.InputError, match="later release"):
        boa.open_record(ward)
    assert file.read_bytes() == before


def test_two_programs_share_a_record_and_none_can_remove_a_publication(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_STEPS", 2)
    with boa.open_record(ward := small_ward(tmp_path)) as one, boa.open_record(ward) as other:
        for number, record in enumerate((one, other, one)):
            record.do("type", who="Ada", days=day(number), words="D")
        for _ in range(3):
            other.do("undo")
        one.do("publish")
        assert one.schedule.solution[0].tolist() == [1, 0, 0, 0, 0, 0, 0]
    with (
        closing(sqlite3.connect(store.record_file(ward))) as file,
        pytest.raises(sqlite3.IntegrityError),
    ):
        file.execute("DELETE FROM publications")


def test_a_workbook_with_a_fault_gets_no_record_until_it_is_mended(tmp_path):
    with boa.open_record(ward := small_ward(tmp_path, cover="Shift,Minimum\nQ,1")) as record:
        with pytest.raises(boa.InputError, match=r"cover\.csv, cell A2"):
            record.do("solve")
        assert not store.record_file(ward).exists()
        save(ward, cover="Shift,Minimum\nD,1")
        assert record.problem.describe() and store.record_file(ward).exists()


@pytest.mark.parametrize(
    "harm",
    [
        "UPDATE facts SET cells = replace(cells, 'first', 'firsu')",
        "UPDATE facts SET cells = replace(cells, '24', '34')",
        "UPDATE facts SET cells = CAST(x'ff' AS TEXT)",
        "DELETE FROM facts WHERE sheet = 'settings'",
        "UPDATE steps SET changes = substr(changes, 1, 20)",
        "UPDATE steps SET label = CAST(x'ff' AS TEXT)",
        "UPDATE kept SET content = 7",
        "ALTER TABLE steps RENAME undone TO undonf",
    ],
)
def test_damage_that_sqlite_passes_is_named_and_never_reaches_the_good_copy(tmp_path, harm):
    with boa.open_record(ward := small_ward(tmp_path)) as record:
        fill(record, Ada="N")
        record.do("publish")
        good = store.spare_copy(file := store.record_file(ward)).read_bytes()
        with closing(sqlite3.connect(file)) as other, other:
            other.execute(harm)
    damaged = file.read_bytes()
    for opening in (boa.load, boa.open_record):
        with pytest.raises(store.Damaged):
            opening(ward)
    assert (file.read_bytes(), store.spare_copy(file).read_bytes()) == (damaged, good)
