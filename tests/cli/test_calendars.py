from dataclasses import replace
from datetime import UTC, date, datetime
from uuid import NAMESPACE_OID, uuid5

import icalendar
import pytest

from boa import InputError
from boa.model.dated import Event, Origin
from boa.tables import calendars
from boa.tables.calendars import time_zone
from tests.office.offices import Phone

MARCH, APRIL = (date(2027, 3, 1), date(2027, 3, 31)), (date(2027, 4, 1), date(2027, 4, 30))


def write_calendars(folder, diaries, span, title="Ward 7", **options):
    calendars.write_calendars(folder, diaries, span, Origin(title, True), **options)


def shift(day, hour=7, month=3, name="Early"):
    start = datetime(2027, month, day, hour)
    return Event(f"{month} {day}", name, start, start.replace(hour=hour + 4))


def events(path):
    return icalendar.Calendar.from_ical(path.read_bytes()).walk("VEVENT")


def states(path):
    return sorted(
        (e.decoded("dtstart").day, e["sequence"], e.get("status", "")) for e in events(path)
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_replan_moves_cancels_and_restores_in_place(tmp_path):
    first = {"Ann": [shift(1), shift(2), shift(3)], "Bo": [shift(1), shift(9)], "Cy": []}
    write_calendars(tmp_path, first, MARCH)
    uids = {event["uid"] for event in events(tmp_path / "Ann.ics")}
    write_calendars(tmp_path, {"Ann": [shift(1), shift(2, 14)]}, MARCH, since=date(2027, 3, 2))
    assert {event["uid"] for event in events(tmp_path / "Ann.ics")} == uids
    assert states(tmp_path / "Ann.ics") == [(1, 0, ""), (2, 1, ""), (3, 1, "CANCELLED")]
    assert states(tmp_path / "Bo.ics") == [(1, 0, ""), (9, 1, "CANCELLED")]
    write_calendars(tmp_path, first, MARCH)
    assert states(tmp_path / "Ann.ics") == [(1, 0, ""), (2, 2, ""), (3, 2, "")]
    before = contents(tmp_path)
    write_calendars(tmp_path, first, MARCH)
    assert contents(tmp_path) == before
    assert set(before) == {"Ann.ics", "Bo.ics"}


def test_next_month_cancels_nothing_of_this_one(tmp_path):
    write_calendars(tmp_path, {"Ann": [shift(31)]}, MARCH)
    write_calendars(tmp_path, {"Ann": [shift(1, month=4)]}, APRIL)
    assert states(tmp_path / "Ann.ics") == [(1, 0, ""), (31, 0, "")]


def test_a_replan_into_a_new_folder_outranks_what_was_published(tmp_path):
    write_calendars(
        tmp_path, {"Ann": [shift(1, 14)]}, MARCH, published={"Ann": [shift(1), shift(2)]}
    )
    moved, dropped = states(tmp_path / "Ann.ics")
    assert moved[1] > 0 and dropped[1:] == (moved[1], "CANCELLED")


def test_other_files_and_another_wards_calendars_are_left_alone(tmp_path):
    (tmp_path / "ann.ics").write_text("BEGIN:VCALENDAR\r\nPRODID:hers\r\nEND:VCALENDAR\r\n")
    write_calendars(tmp_path, {name: [shift(1)] for name in ("Di", "Ed", "Bank")}, MARCH)
    before = contents(tmp_path)
    for _ in range(2):
        write_calendars(
            tmp_path, {name: [shift(2)] for name in ("Ann", "Bo", "Bank")}, MARCH, "Ward 8"
        )
    after = contents(tmp_path)
    assert before.items() <= after.items()
    assert after.keys() - before.keys() == {"Ann (2).ics", "Bo.ics", "Bank (2).ics"}


def test_a_zone_follows_the_clocks_and_is_remembered(tmp_path):
    diary = {"Ann": [shift(27), shift(28)]}
    write_calendars(tmp_path, diary, MARCH, zone=time_zone("london"))
    write_calendars(tmp_path, diary, MARCH)
    assert [event.decoded("dtstart") for event in events(tmp_path / "Ann.ics")] == [
        datetime(2027, 3, 27, 7, tzinfo=UTC),
        datetime(2027, 3, 28, 6, tzinfo=UTC),
    ]
    with pytest.raises(InputError, match="Europe/London"):
        time_zone("Europe/Londn")


def test_text_stays_text_and_files_stay_in_their_folder_and_apart(tmp_path):
    names = [
        "../up",
        "Ann",
        "ANN",
        "a/b",
        "a:b",
        "con",
        "Aux. García",
        "Żółć, Łucja; RN",
        r"a\nb\,c",
        "王" * 70,
    ]
    summary = "a;b,\nEND:VEVENT\nSTATUS:CANCELLED " + "王芳" * 40
    for hour in (7, 8):
        write_calendars(tmp_path, {name: [shift(1, hour, name=summary)] for name in names}, MARCH)
    assert {path.stem for path in tmp_path.iterdir()} == {
        *(
            "_up",
            "Ann",
            "ANN (2)",
            "a_b",
            "a_b (2)",
            "con_",
            "Aux_ García",
            names[-3],
            "a_nb_,c",
            "王" * 60,
        )
    }
    for path in tmp_path.iterdir():
        assert [(e["summary"], e["sequence"]) for e in events(path)] == [(summary, 1)]
        assert max(map(len, path.read_bytes().split(b"\r\n"))) <= 75


def test_events_that_an_earlier_release_sent_update_in_place_and_no_draft_is_read(tmp_path):
    uid = uuid5(NAMESPACE_OID, "Ann\n3 1")
    lines = [
        *("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//boa-scheduler//EN", "X-WR-CALNAME:Ann"),
        *("BEGIN:VEVENT", f"UID:{uid}", "DTSTAMP:20270102T103824Z", "SEQUENCE:0", "SUMMARY:Early"),
        *("DTSTART:20270301T070000", "LOCATION:Ward 7", "END:VEVENT", "END:VCALENDAR", ""),
    ]
    (tmp_path / "Ann.ics").write_bytes("\r\n".join(lines).encode())
    (tmp_path / ".boa-1.ics").write_bytes("\r\n".join(lines).replace("Ann", "Bo").encode())
    phone = Phone().take(tmp_path / "Ann.ics")
    write_calendars(tmp_path, {"Ann": [shift(1, 14, name="Late")], "Bo": [shift(2)]}, MARCH)
    assert list(phone.take(tmp_path / "Ann.ics").events) == [str(uid)]
    assert phone.diary == [("2027-03-01", "Late")]
    assert Phone().take(tmp_path / "Bo.ics").diary == [("2027-03-02", "Early")]


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(
    "other", [Origin("Ward 8", True), Origin("rota"), Origin("ward", False, "elsewhere")]
)
def test_someone_on_two_wards_keeps_the_shifts_of_both(tmp_path, shared, other):
    phone = Phone()
    for at, origin in enumerate([Origin("ward"), other] * 2):
        diaries = {"Ann": [shift(1, 7 + at % 2 * 6)], f"Own {at % 2}": [shift(2)]}
        folder = tmp_path / ("both" if shared else str(at % 2))
        calendars.write_calendars(folder, diaries, MARCH, origin)
        for path in folder.glob("Ann*"):
            phone.take(path)
    assert phone.diary == [("2027-03-01", "Early")] * 2


def test_an_exam_of_a_later_session_is_another_event(tmp_path):
    phone = Phone()
    for month, span in ((3, MARCH), (4, APRIL)):
        diary = {"Ann": [replace(shift(9, month=month), identity="2027 ART")]}
        calendars.write_calendars(tmp_path, diary, span, Origin("exams", edition=str(month)))
        phone.take(tmp_path / "Ann.ics")
    assert len(phone.diary) == 2
