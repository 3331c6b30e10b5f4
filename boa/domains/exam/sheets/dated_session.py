"""A session from a workbook, with what the model leaves out: real times, titles and notices."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from boa.domains.exam.invigilation.model import Invigilation
from boa.domains.exam.model import Session
from boa.model.findings import Finding
from boa.tables.times import short_date

SAME_DAY = "same day"


class Programme(NamedTuple):
    """What an exam's students must be told, besides its period and their room."""

    papers: tuple[tuple[tuple[str, ...], str], ...] = ()
    """The codes and the title of each, if several follow each other."""
    venue: str = ""
    """Of an exam that takes no room."""
    lead_in_venue: str = ""


class Part(NamedTuple):
    """A paper, or the lead-in to one, as somebody sits it."""

    name: str
    code: str
    """The one by which the student knows it."""
    title: str
    start: datetime
    end: datetime
    venue: str = ""
    """Where it is, if not in the exam's rooms."""
    is_lead_in: bool = False

    def __str__(self) -> str:
        what = "lead-in" if self.is_lead_in else self.code
        return f"{what} {self.start:%H:%M}–{self.end:%H:%M}" + f" in {self.venue}" * bool(
            self.venue
        )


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
    programmes: Mapping[int, Programme] = field(default_factory=dict)
    """By exam. Most have none."""

    def parts(
        self, exam: int, start: datetime, end: datetime, student: int | None = None
    ) -> list[Part]:
        """What a student sits of an exam in these times, or else all of it, in order.

        Of several papers, each has its own end. A student waits for those that she does not sit.
        """
        own, programme = self.session.exams[exam], self.programmes.get(exam, Programme())
        enrolled = self.cross_listed.get(own.name, {})
        who = None if student is None else self.session.students[student]

        def code_among(codes: Iterable[str]) -> str:
            return next((code for code in codes if who and who.name in enrolled[code]), "")

        found, at, code = [], start, code_among(enrolled) or own.name
        pause = (own.minutes - sum(own.papers)) // max(1, len(own.papers) - 1)
        for (codes, title), minutes in zip(programme.papers, own.papers, strict=True):
            name, hers = "/".join(codes), code_among(codes)
            until = at + timedelta(minutes=who.minutes_for(minutes) if who and hers else minutes)
            if hers or not who:
                found.append(Part(name, hers or name, title, at, until, programme.venue))
            at = until + timedelta(minutes=pause)
        found = found or [Part(own.name, code, self.titles[exam], start, end, programme.venue)]
        if own.lead_in:
            begins, venue = start - timedelta(minutes=own.lead_in), programme.lead_in_venue
            title = f"{found[0].title} (lead-in)".strip()
            found.insert(0, Part(*found[0][:2], title, begins, start, venue, is_lead_in=True))
        return found

    def identity(self, paper: str, is_lead_in: bool = False) -> str:
        """Of a calendar's event. The year tells next year's exam from this one."""
        return f"{self.starts[-1].year} {paper}" + " lead-in" * is_lead_in

    def parts_told(self, exam: str, details: str) -> list[tuple[str, bool]]:
        """From a published seat's `details`: each part's paper, and whether it is a lead-in."""
        papers = exam.split("+") if details else [exam]
        sat = [own for own in papers if any(f"{code} " in details for code in own.split("/"))]
        sat = sat or [exam]
        return [(sat[0], True)] * details.startswith("lead-in ") + [(own, False) for own in sat]

    def venue(self, exam: str) -> str:
        """What a timetable has in place of a room, for an exam that takes none."""
        return self.programmes.get(self.exam_numbers.get(exam, -1), Programme()).venue

    def campus_of(self, room: str) -> str:
        number = self.room_numbers.get(room)
        return "" if number is None else self.session.rooms[number].campus

    def place(self, room: str) -> str:
        """The room, with its campus if it has one."""
        return ", ".join(filter(None, (room, self.campus_of(room))))

    @cached_property
    def papers(self) -> dict[str, str]:
        """The name of the exam that each code stands for, if it has several."""
        return {code: name for name, codes in self.cross_listed.items() for code in codes}

    @cached_property
    def exam_numbers(self) -> dict[str, int]:
        return {exam.name: number for number, exam in enumerate(self.session.exams)}

    @cached_property
    def student_ids(self) -> list[str]:
        return [student.name for student in self.session.students]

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
    details: str = ""
    """The times and places of its parts, if the exam has a `Programme`."""


def party_name(session: Session, sitting: int) -> str:
    """It names no student, so that it stays true when the students change."""
    kind = session.sittings[sitting].kind
    return "" if kind == "shared" else f"{kind} room"


def period_name(start: datetime) -> str:
    return f"{short_date(start)} {start:%H:%M}"
