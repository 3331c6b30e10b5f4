"""What exam day's papers say, as plain rows."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import NamedTuple

from boa.domains.exam.day.ranges import ranges
from boa.domains.exam.invigilation.duties import Duties
from boa.domains.exam.model import UNPLACED
from boa.domains.exam.sheets.dated_timetable import DatedTimetable
from boa.domains.exam.sheets.offered_seats import seats_on_the_day
from boa.tables.times import WEEKDAYS

_OFFERED = "Another sitting, as this exam clashes with one of your others"
_NO_PERIOD = "This exam has no date yet"
_ASK = "See your own timetable, or the door list"
_AS_TOLD = "See your own timetable"


class Entry(NamedTuple):
    """One student's exam. If the exam has no period, the times are None."""

    student: str
    name: str
    exam: str
    title: str
    day: str
    date: date | None
    start: time | None
    end: time | None
    """With the student's extra time and rest breaks."""
    room: str
    campus: str
    seat: int | None
    extra_minutes: int
    rest_minutes: int
    note: str


class PublicRow(NamedTuple):
    """An exam in one room. It tells of no student, and of no arrangement."""

    day: str
    date: date | None
    start: time | None
    end: time | None
    exam: str
    title: str
    room: str
    who: str


class DoorRow(NamedTuple):
    """All that a door list can show of a student."""

    date: date
    start: time
    room: str
    campus: str
    seat: int | None
    student: str
    name: str
    exam: str
    title: str


class DutyRow(NamedTuple):
    invigilator: str
    day: str
    date: date
    start: time
    end: time
    """When the last student in the room finishes."""
    room: str
    students: int
    exams: str


def entries(timetable: DatedTimetable) -> list[Entry]:
    """By student, and then by time."""
    dated, session = timetable.dated, timetable.dated.session
    found: list[list[Entry]] = [[] for _ in session.students]

    def add(student: int, exam: int, *rest: object) -> None:
        who, code = session.students[student].name, dated.code_of(exam, student)
        row = who, dated.student_names.get(who, ""), code, dated.titles[exam], *rest
        found[student].append(Entry._make(row))

    for run in seats_on_the_day(timetable):
        place = *_when(run.start, run.end), run.room, dated.campus_of(run.room)
        more = *timetable.allowances(run), _OFFERED * run.offered
        for student, seat in zip(run.students, run.numbers, strict=True):
            add(student, run.exam, *place, seat or None, *more)
    for sitting, placement in zip(session.sittings, timetable.timetable.placements, strict=True):
        for student in sitting.students if placement.period == UNPLACED else ():
            add(student, sitting.exam, "", None, None, None, "", "", None, 0, 0, _NO_PERIOD)
    return [entry for own in found for entry in own]


def door_rows(timetable: DatedTimetable) -> Iterator[DoorRow]:
    """Of those who sit with everybody else. No door names who sits apart, or at another time."""
    dated, session, apart = timetable.dated, timetable.dated.session, _apart(timetable)
    for run in seats_on_the_day(timetable):
        for student, seat in zip(run.students, run.numbers, strict=True):
            if not run.offered and (run.exam, student) not in apart:
                who, code = session.students[student].name, dated.code_of(run.exam, student)
                place = run.start.date(), run.start.time(), run.room, dated.campus_of(run.room)
                name, title = dated.student_names.get(who, ""), dated.titles[run.exam]
                yield DoorRow(*place, seat or None, who, name, code, title)


def public_rows(timetable: DatedTimetable) -> Iterator[PublicRow]:
    """By time. The rooms of those who sit apart are left out."""
    dated, session = timetable.dated, timetable.dated.session
    periods = timetable.timetable.periods.tolist()
    rooms: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    apart = _apart(timetable)
    for run in timetable.seats:
        shared = [session.students[s].name for s in run.students if (run.exam, s) not in apart]
        if run.room and shared:
            rooms[run.exam][dated.place(run.room)] += shared
    for exam in sorted(range(len(periods)), key=periods.__getitem__):
        paper, period = (session.exams[exam].name, dated.titles[exam]), periods[exam]
        own = dict(sorted(rooms[exam].items(), key=lambda room: room[1][0]))
        if period == UNPLACED:
            yield PublicRow("", None, None, None, *paper, "", "")
            continue
        when = _when(dated.starts[period], timetable.end(exam, period))
        who = (ranges(list(own.values())) or [_ASK] * len(own)) if len(own) > 1 else [""]
        for room, theirs in zip(own or [_AS_TOLD * bool(session.rooms)], who, strict=True):
            yield PublicRow(*when, *paper, room, theirs)


def duty_rows(duties: Duties) -> Iterator[DutyRow]:
    """By invigilator, and then by time."""
    for name, posts in duties.by_person().items():
        for post in posts:
            when = _when(post.start, post.end)
            yield DutyRow(
                name, *when, duties.dated.place(post.room), post.students, ", ".join(post.exams)
            )


def _apart(timetable: DatedTimetable) -> set[tuple[int, int]]:
    """Each exam and student."""
    sittings = timetable.dated.session.sittings
    return {
        (own.exam, student) for own in sittings if own.kind != "shared" for student in own.students
    }


def _when(start: datetime, end: datetime) -> tuple[str, date, time, time]:
    return WEEKDAYS[start.weekday()], start.date(), start.time(), end.time()
