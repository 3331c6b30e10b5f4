"""A timetable in real times and names: its rows, and who sits where."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import count, groupby, islice

import numpy as np

from boa.domains.exam import words
from boa.domains.exam.model import UNPLACED, Sitting
from boa.domains.exam.sheets.dated_session import (
    SAME_DAY,
    Booking,
    DatedSession,
    Seat,
    party_name,
)
from boa.domains.exam.sheets.seat_numbers import Seats, numbered
from boa.domains.exam.timetable import Timetable
from boa.model.dated import Event
from boa.model.findings import Finding, Severity
from boa.model.words import counted

MOST_PAIRS_LISTED = 2000
"""Of exams on one day. A session of 800 exams has a few hundred such pairs."""


@dataclass(frozen=True)
class DatedTimetable:
    dated: DatedSession
    timetable: Timetable
    published_seats: Mapping[str, Mapping[str, Seat]]
    """By exam and student. Where it can, a student keeps that room and that seat."""

    @cached_property
    def bookings(self) -> list[Booking]:
        """In the order of time. Exams without a period come first, to be seen."""
        session, found = self.dated.session, []
        for number, (period, rooms) in enumerate(self.timetable.placements):
            sitting, party = session.sittings[number], party_name(session, number)
            start = None if period == UNPLACED else self.dated.starts[period]
            parts = [(session.rooms[room].name, seats) for room, seats in sorted(rooms) if start]
            if sitting.exam in session.frozen and not parts and self._has_rooms(sitting.exam):
                continue  # Someone's need of a room apart arose after this exam was sat.
            end = self.end(sitting.exam, period) if start else None
            found += [
                Booking(session.exams[sitting.exam].name, start, room, seats, party, end)
                for room, seats in parts or [("", len(sitting.students))]
            ]
        return sorted(found, key=lambda booking: booking.start or datetime.min)

    def allowances(self, run: Seats) -> tuple[int, int]:
        """The minutes of extra time, and of rest, that these students have."""
        session, minutes = self.dated.session, self.dated.session.exams[run.exam].minutes
        if not minutes or run.students[0] not in session.with_extra_time:
            return 0, 0
        student = session.students[run.students[0]]
        rest = student.rest_for(minutes)
        return student.minutes_for(minutes) - minutes - rest, rest

    @cached_property
    def seats(self) -> list[Seats]:
        """By period, room and seat."""
        found: list[Seats] = []
        for (_, room), group in groupby(self._runs(), lambda run: run[:2]):
            runs = list(group)
            found += numbered(runs, self._kept_seats(runs)) if room else runs
        return found

    def _kept_seats(self, runs: list[Seats]) -> dict[int, tuple[int, int]]:
        """A seat is kept if the room still has it, on the same day. Who has not moved is first."""
        if not self.published_seats:
            return {}
        session, start, room = self.dated.session, runs[0].start, runs[0].room
        listed = session.rooms[self.dated.room_numbers[room]].seats
        last = max(listed, sum(len(run.students) for run in runs))
        if self._are_as_told(runs):
            return {}
        claims = []
        for run in runs:
            told = self.published_seats.get(session.exams[run.exam].name, {})
            for student in run.students:
                seat = told.get(session.students[student].name)
                same_place = seat and (seat.room, seat.start.date()) == (room, start.date())
                exists = seat and (seat.number <= last or run.exam in session.frozen)
                if seat and seat.number and same_place and exists:
                    claims.append((seat.start != start, seat.number, run.exam, student))
        return {number: (exam, who) for _, number, exam, who in sorted(claims, reverse=True)}

    def _are_as_told(self, runs: list[Seats]) -> bool:
        """Whether numbering from 1 gives everyone her published seat, as in nearly every room."""
        session, numbers = self.dated.session, count(1)
        for run in runs:
            told = self.published_seats.get(session.exams[run.exam].name, {})
            seats = [told.get(session.students[student].name) for student in run.students]
            if seats != [(run.start, run.end, run.room, next(numbers)) for _ in seats]:
                return False
        return True

    def _runs(self) -> list[Seats]:
        session, found = self.dated.session, []
        for sitting, (period, rooms) in zip(
            session.sittings, self.timetable.placements, strict=True
        ):
            if period == UNPLACED:
                continue
            start = self.dated.starts[period]
            counts = {session.rooms[room].name: seats for room, seats in sorted(rooms)}
            for room, students in self._by_room(sitting, counts).items():
                slow = session.with_extra_time
                plain = [(False, students)] if students and slow.isdisjoint(students) else None
                for has_extra_time, run in plain or groupby(students, slow.__contains__):
                    found += [
                        Seats(start, room, sitting.exam, who, self.end(sitting.exam, period, who))
                        for who in (zip(run) if has_extra_time else [tuple(run)])
                    ]
        return sorted(found)

    def end(self, exam: int, period: int, students: Iterable[int] = ()) -> datetime:
        """With these students' extra time. An exam of unknown length takes its whole period."""
        session = self.dated.session
        minutes = session.minutes_for(session.exams[exam], students)
        return self.dated.starts[period] + timedelta(
            minutes=minutes or session.periods[period].minutes
        )

    def calendars(self, seats: Iterable[Seats]) -> dict[str, list[Event]]:
        # The year tells next year's exam from this one. No added earlier period can change it.
        session, year = self.dated.session, self.dated.starts[-1].year
        events: list[list[Event]] = [[] for _ in session.students]
        for start, room, exam, students, end, *_ in seats:
            name = session.exams[exam].name
            summary = f"{name} {self.dated.titles[exam]}".strip()
            event = Event(f"{year} {name}", summary, start, end, self.dated.place(room))
            for student in students:
                events[student].append(event)
        return {student.name: own for student, own in zip(session.students, events, strict=True)}

    def same_days(self) -> Iterator[Finding]:
        """The pairs of exams that someone sits on one day, from those that affect most."""
        session, at = self.dated.session, self.timetable.periods
        pairs, day = session.shared.tocoo(), np.where(at == UNPLACED, -1, session.days[at])
        a, b = pairs.coords
        to_come = np.maximum(at[a], at[b]) >= session.first_open
        crowded = np.flatnonzero((at[a] != at[b]) & (day[a] == day[b]) & to_come)
        crowded = crowded[np.lexsort((b[crowded], a[crowded], -pairs.data[crowded]))]
        for pair in crowded[:MOST_PAIRS_LISTED]:
            exams = int(a[pair]), int(b[pair])
            said = words.fill(
                "Exams {exams} are both on {day}, for {students}.",
                exams=words.exams(session, exams),
                day=session.periods[at[exams[0]]].day_name,
                students=words.students_in_common(session, *exams),
            )
            cost = float(pairs.data[pair] * session.spread[SAME_DAY][at[a[pair]], at[b[pair]]])
            yield self.timetable.finding(
                SAME_DAY, Severity.DRAWBACK, exams, *said, cost, public=True
            )
        if (more := len(crowded) - MOST_PAIRS_LISTED) > 0:
            rest = f"{counted(more, 'more pair')} of exams on one day, for as few or fewer."
            yield Finding(SAME_DAY, Severity.DRAWBACK, rest)

    def _by_room(self, sitting: Sitting, counts: dict[str, int]) -> dict[str, list[int]]:
        """Students stay in their published rooms, and the others fill up in the order of names."""
        session = self.dated.session
        rooms: dict[str, list[int]] = {room: [] for room in counts}
        others = list(sitting.students)
        if len(counts) > 1 and (told := self.published_seats.get(session.exams[sitting.exam].name)):
            others = []
            for student in sitting.students:
                seat = told.get(session.students[student].name)
                stays = seat and len(rooms.get(seat.room, ())) < counts.get(seat.room, 0)
                (rooms[seat.room] if seat and stays else others).append(student)
        queue = iter(others)
        for room, students in rooms.items():
            rooms[room] = sorted([*students, *islice(queue, counts[room] - len(students))])
        return rooms | {"": list(queue)}

    def _has_rooms(self, exam: int) -> bool:
        own = self.dated.session.sittings_of[exam]
        return any(self.timetable.placements[sitting].rooms for sitting in own)
