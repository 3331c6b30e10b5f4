"""A timetable that was published before the inputs changed, and what the search makes of it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Self

from boa.domains.exam.invigilation.model import Duty
from boa.domains.exam.invigilation.reader import read_duties
from boa.domains.exam.model import Placement, Published
from boa.domains.exam.sheets.bookings import read_bookings, read_seats
from boa.domains.exam.sheets.dated_session import Booking, DatedSession, Seat
from boa.domains.exam.sheets.matching import placements
from boa.tables import times
from boa.tables.book import Book
from boa.tables.table import Row


@dataclass(frozen=True)
class PublishedTimetable:
    bookings: list[Booking]
    seats: dict[str, dict[str, Seat]] = field(default_factory=dict)
    """By exam and student. Only a workbook with its sheet Seating tells."""
    duties: tuple[Duty, ...] = ()
    duty_ends: dict[Duty, datetime] = field(default_factory=dict)
    duty_roles: dict[Duty, str] = field(default_factory=dict)

    @classmethod
    def read(cls, book: Book, dated: DatedSession, open_from: datetime | None = None) -> Self:
        """From `open_from` on, it may name exams, periods and rooms that the session has lost."""
        bookings = read_bookings(book, dated, open_from)
        seats, duties = read_seats(book, dated), read_duties(book)
        book.check()
        roles = {duty: row["role"].casefold() for duty, row in duties.items() if row["role"]}
        return cls(bookings, seats, tuple(duties), _duty_ends(duties), roles)

    def applied_to(self, dated: DatedSession, since: datetime) -> DatedSession:
        session = replace(dated.session, published=self.for_search(dated, since))
        return replace(dated, session=session)

    def for_search(self, dated: DatedSession, since: datetime) -> Published:
        """In today's periods, rooms and sittings. What starts before `since` may not change."""
        starts = retimed({row.start for row in self.bookings if row.start}, dated, since)
        bookings = [row._replace(start=starts.get(row.start, row.start)) for row in self.bookings]
        first_open = sum(start < since for start in dated.starts)
        found = list(placements(dated, bookings))
        for exam, sittings in zip(dated.session.exams, dated.session.sittings_of, strict=True):
            for sitting in sittings if exam.name in self.seats else ():
                if found[sitting].period >= first_open and exam.name not in self._edited:
                    found[sitting] = self._of_those_who_remain(dated, sitting, found[sitting])
        return Published(tuple(found), first_open)

    @cached_property
    def seat_numbers(self) -> dict[tuple[str, datetime, datetime, str, str], dict[str, int]]:
        """By exam, start, end, room and details, and then by student."""
        found: dict[tuple[str, datetime, datetime, str, str], dict[str, int]] = defaultdict(dict)
        for exam, seats in self.seats.items():
            for student, (start, end, room, number, details) in seats.items():
                found[exam, start, end, room, details][student] = number
        return dict(found)

    @cached_property
    def _edited(self) -> set[str]:
        """The exams whose rooms or counts were changed by hand, which Seating does not follow."""
        balance = Counter(
            (exam, seat.room) for exam, seats in self.seats.items() for seat in seats.values()
        )
        for row in self.bookings:
            balance[row.exam, row.room] -= row.students or 0
        return {exam for (exam, _), difference in balance.items() if difference}

    def _of_those_who_remain(self, dated: DatedSession, number: int, was: Placement) -> Placement:
        """Count each room's students who are still enrolled, so that a leaver moves nobody."""
        session = dated.session
        sitting = session.sittings[number]
        told = self.seats[session.exams[sitting.exam].name]
        names = (session.students[student].name for student in sitting.students)
        counts = Counter(told[name].room for name in names if name in told)
        # A newcomer who sits apart has no claim on the room of another who does.
        rooms = dict.fromkeys(dict(was.rooms) if sitting.kind == "shared" else (), 0) | {
            dated.room_numbers[room]: count
            for room, count in counts.items()
            if room in dated.room_numbers
        }
        return Placement(was.period, tuple(rooms.items()))


def retimed(
    was: set[datetime], dated: DatedSession, since: datetime = datetime.min
) -> dict[datetime | None, datetime]:
    """A period that has gone became the nearest one of its day in which nothing was held.

    So starting at 09:30 and not at 09:00 leaves every exam on its day.
    """
    now = set(dated.starts)
    days: dict[date, tuple[list[datetime], list[datetime]]] = defaultdict(lambda: ([], []))
    for start in sorted(was ^ now):
        if start >= since:
            days[start.date()][start in now].append(start)
    starts: dict[datetime | None, datetime] = {}
    for gone, vacant in filter(all, days.values()):
        from scipy.optimize import linear_sum_assignment

        # Squares keep the periods of a day in their order.
        shifts = [[(new - old).total_seconds() ** 2 for new in vacant] for old in gone]
        pairs = zip(*linear_sum_assignment(shifts), strict=True)
        starts |= {gone[old]: vacant[new] for old, new in pairs}
    return starts


def _duty_ends(duties: dict[Duty, Row]) -> dict[Duty, datetime]:
    return {
        duty: datetime.combine(duty.start, time()) + timedelta(minutes=times.clock(row["end"]))
        for duty, row in duties.items()
        if row["end"] and row.sheet.can_read(row["end"], times.clock)
    }
