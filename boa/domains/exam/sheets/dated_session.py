"""A session from a workbook, with what the model leaves out: real times, titles and notices."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from boa.domains.exam.invigilation.model import Invigilation
from boa.domains.exam.model import Session
from boa.model.findings import Finding
from boa.tables.times import short_date

SAME_DAY = "same day"


@dataclass(frozen=True)
class DatedSession:
    session: Session
    starts: tuple[datetime, ...]
    """Of each period."""
    titles: tuple[str, ...]
    """Of each exam. They may be empty."""
    notices: tuple[Finding, ...]
    student_names: Mapping[str, str] = field(default_factory=dict)
    """By student, where they are given."""
    invigilation: Invigilation = field(default_factory=Invigilation)
    cross_listed: Mapping[str, Mapping[str, frozenset[str]]] = field(default_factory=dict)
    """By exam, if it has several codes, and by code: the names of those who are enrolled."""

    def code_of(self, exam: int, student: int) -> str:
        """The code by which the student knows the exam."""
        name, who = self.session.exams[exam].name, self.session.students[student].name
        codes = self.cross_listed.get(name, {})
        return next((code for code, enrolled in codes.items() if who in enrolled), name)

    def campus_of(self, room: str) -> str:
        return self.session.rooms[self.room_numbers[room]].campus if room else ""

    def place(self, room: str) -> str:
        """The room, with its campus if it has one."""
        return ", ".join(filter(None, (room, self.campus_of(room))))

    @cached_property
    def papers(self) -> dict[str, str]:
        """The name of the exam that each cross-listed code stands for."""
        return {code: name for name, codes in self.cross_listed.items() for code in codes}

    @cached_property
    def exam_numbers(self) -> dict[str, int]:
        return {exam.name: number for number, exam in enumerate(self.session.exams)}

    @cached_property
    def room_numbers(self) -> dict[str, int]:
        return {room.name: number for number, room in enumerate(self.session.rooms)}


class Booking(NamedTuple):
    """A row of a timetable. It holds names, since a published one may have outlived them."""

    exam: str
    start: datetime | None
    room: str
    students: int | None
    party: str = ""
    """Who sits apart here, in the words of `party_name`."""
    end: datetime | None = None
    """Without extra time. A CSV file does not give it."""


class Seat(NamedTuple):
    """When and where one student sits one exam."""

    start: datetime
    end: datetime
    room: str
    number: int = 0
    """Of the seat. It is 0 where there is no room, or the file does not say."""


def party_name(session: Session, sitting: int) -> str:
    """It names no student, so that it stays true when the students change."""
    kind = session.sittings[sitting].kind
    return "" if kind == "shared" else f"{kind} room"


def period_name(start: datetime) -> str:
    return f"{short_date(start)} {start:%H:%M}"
