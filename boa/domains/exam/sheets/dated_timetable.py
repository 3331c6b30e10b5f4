"""A timetable in real times and names: its rows, and who sits where."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from itertools import groupby, islice

import numpy as np

from boa.domains.exam import words
from boa.domains.exam.model import UNPLACED, Sitting
from boa.domains.exam.policy import NEIGHBOURS
from boa.domains.exam.sheets.dated_session import (
    SAME_DAY,
    Booking,
    DatedSession,
    Part,
    party_name,
)
from boa.domains.exam.sheets.published import PublishedTimetable
from boa.domains.exam.sheets.seat_numbers import SeatPlan, Seats, numbered
from boa.domains.exam.timetable import Timetable
from boa.model.dated import Event
from boa.model.findings import Finding, Severity
from boa.model.words import counted

MOST_PAIRS_LISTED = 2000
"""Of exams on one day. A session of 800 exams has a few hundred such pairs."""

_span = lru_cache(maxsize=1024)(lambda minutes: timedelta(minutes=minutes))


@dataclass(frozen=True)
class DatedTimetable:
    dated: DatedSession
    timetable: Timetable
    told: PublishedTimetable
    """Where it can, a student keeps the room and the seat that this gave her."""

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

    def parts(self, run: Seats, student: int) -> list[Part]:
        return self.dated.parts(run.exam, run.start, run.end, student)

    def details(self, run: Seats) -> str:
        """What its students must be told besides the room's times. Mostly nothing."""
        if run.exam not in self.dated.programmes:
            return ""
        return ", ".join(map(str, self.parts(run, run.students[0])))

    def allowances(self, run: Seats, only: Part | None = None) -> tuple[int, int]:
        """The minutes of extra time, and of rest, that these students have in all or in a part."""
        session, exam = self.dated.session, self.dated.session.exams[run.exam]
        if not exam.minutes or run.students[0] not in session.with_extra_time:
            return 0, 0
        student, own = session.students[run.students[0]], self.parts(run, run.students[0])
        sat = {part.name for part in ([only] if only else own) if not part.is_lead_in}
        usual = self.dated.parts(run.exam, run.start, run.start + timedelta(minutes=exam.minutes))
        papers = (part for part in usual if part.name in sat and not part.is_lead_in)
        lengths = [(part.end - part.start) // timedelta(minutes=1) for part in papers]
        rest = sum(map(student.rest_for, lengths))
        return sum(map(student.minutes_for, lengths)) - sum(lengths) - rest, rest

    @cached_property
    def seats(self) -> list[Seats]:
        """By period, room and seat."""
        found: list[Seats] = []
        for (_, room), group in groupby(self.runs, lambda run: run[:2]):
            runs = list(group)
            plan = self.plan_of(room, runs[0].exam) if room else None
            found += numbered(runs, self._kept_seats(runs, plan), plan) if room else runs
        return found

    def plan_of(self, name: str, exam: int) -> SeatPlan | None:
        """None if exams are not mixed in the room. One without columns counts as one long row."""
        session, number = self.dated.session, self.dated.room_numbers[name]
        room = session.rooms[number]
        is_asked = self._must_mix(number)
        if not (room.columns or is_asked):
            return None
        columns = room.columns or max(1, room.seats)
        return SeatPlan(room.seats, columns, is_asked and exam not in session.frozen)

    def _must_mix(self, room: int) -> bool:
        return any(room in rule.rooms for rule in self.dated.session.policy.neighbours)

    def _kept_seats(self, runs: list[Seats], plan: SeatPlan | None) -> dict[int, tuple[int, int]]:
        """A seat is kept if the room still has it, on the same day. Who has not moved is first."""
        if not self.told.seats:
            return {}
        session, start, room = self.dated.session, runs[0].start, runs[0].room
        listed = session.rooms[self.dated.room_numbers[room]].seats
        last = max(listed, sum(len(run.students) for run in runs))
        if not plan and self._are_as_told(runs):
            return {}
        claims = []
        for run in runs:
            told = self.told.seats.get(session.exams[run.exam].name, {})
            for student in run.students:
                seat = told.get(session.students[student].name)
                same_place = seat and (seat.room, seat.start.date()) == (room, start.date())
                exists = seat and (seat.number <= last or run.exam in session.frozen)
                if seat and seat.number and same_place and exists:
                    claims.append((seat.start != start, seat.number, run.exam, student))
        return {number: (exam, who) for _, number, exam, who in sorted(claims, reverse=True)}

    def _are_as_told(self, runs: list[Seats]) -> bool:
        """Whether numbering from 1 gives everyone her published seat, as in nearly every room."""
        return all(self.is_among(self.told, run) for run in numbered(runs, {}))

    def is_among(self, told: PublishedTimetable, run: Seats, details: str = "") -> bool:
        """Whether each of these students was told just this."""
        exam = self.dated.session.exams[run.exam].name
        numbers = told.seat_numbers.get((exam, run.start, run.end, run.room, details), {})
        return list(map(numbers.get, self.names_in(run))) == list(run.numbers)

    def names_in(self, run: Seats) -> Iterator[str]:
        return map(self.dated.student_ids.__getitem__, run.students)

    @cached_property
    def runs(self) -> list[Seats]:
        """By period and room, before the seats are numbered."""
        session, found = self.dated.session, []
        for sitting, (period, rooms) in zip(
            session.sittings, self.timetable.placements, strict=True
        ):
            if period == UNPLACED:
                continue
            start = self.dated.starts[period]
            counts = {session.rooms[room].name: seats for room, seats in sorted(rooms)}
            for room, students in self._by_room(sitting, start, counts).items():
                if not students:
                    continue
                slow: Set[int] = session.with_extra_time
                if sitting.exam in self.dated.programmes:
                    slow = set(students)  # Each has times, or a code, of her own.
                plain = [(False, students)] if slow.isdisjoint(students) else None
                for has_extra_time, run in plain or groupby(students, slow.__contains__):
                    found += [
                        Seats(start, room, sitting.exam, who, self.end(sitting.exam, period, who))
                        for who in (zip(run) if has_extra_time else [tuple(run)])
                    ]
        return sorted(found)

    def end(self, exam: int, period: int, students: Sequence[int] = ()) -> datetime:
        """With these students' extra time. An exam of unknown length takes its whole period."""
        session, start = self.dated.session, self.dated.starts[period]
        if session.exams[exam].papers and students:
            return max(self.dated.parts(exam, start, start, own)[-1].end for own in students)
        minutes = session.minutes_for(session.exams[exam], students)
        return start + _span(minutes or session.periods[period].minutes)

    def calendars(self, seats: Iterable[Seats]) -> dict[str, list[Event]]:
        session = self.dated.session
        events: list[list[Event]] = [[] for _ in session.students]
        for run in seats:
            for part in self.parts(run, run.students[0]):
                summary, place = f"{part.name} {part.title}".strip(), self.dated.place(run.room)
                identity = self.dated.identity(part.name, part.is_lead_in)
                event = Event(identity, summary, part.start, part.end, part.venue or place)
                for student in run.students:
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

    def side_by_side(self) -> Iterator[Finding]:
        """Where a room has rows, but no rule keeps an exam to half of it."""
        session, crowded = self.dated.session, []
        for (period, number), held in self.timetable.occupants.items():
            room = session.rooms[number]
            if room.columns > 1 and not self._must_mix(number) and period >= session.first_open:
                rows = (row for row, seats in held.items() if 2 * seats > room.seats + 1)
                crowded += [session.sittings[row].exam for row in rows]
        if crowded:
            said = (
                f"Some students of {words.exams(session, sorted(set(crowded)))} sit side by side, "
                f"as they take over half of a room. To prevent that, add the rule '{NEIGHBOURS}'."
            )
            yield self.timetable.finding(NEIGHBOURS, Severity.NOTICE, crowded, said)

    def _by_room(
        self, sitting: Sitting, start: datetime, counts: dict[str, int]
    ) -> dict[str, list[int]]:
        """Students stay in their published rooms, and the others fill up in the order of names."""
        session = self.dated.session
        if list(counts.values()) == [len(sitting.students)]:
            return dict.fromkeys(counts, sorted(sitting.students))
        rooms: dict[str, list[int]] = {room: [] for room in counts}
        others = list(sitting.students)
        if len(counts) > 1 and (told := self.told.seats.get(session.exams[sitting.exam].name)):
            others, seats = [], {s: told.get(session.students[s].name) for s in sitting.students}
            # Somebody who was offered another sitting must not take the place of one who was not.
            for student, seat in sorted(
                seats.items(), key=lambda s: not s[1] or s[1].start != start
            ):
                stays = seat and len(rooms.get(seat.room, ())) < counts.get(seat.room, 0)
                (rooms[seat.room] if seat and stays else others).append(student)
        queue = iter(sorted(others))
        for room, students in rooms.items():
            rooms[room] = sorted([*students, *islice(queue, counts[room] - len(students))])
        return rooms | {"": list(queue)}

    def _has_rooms(self, exam: int) -> bool:
        own = self.dated.session.sittings_of[exam]
        return any(self.timetable.placements[sitting].rooms for sitting in own)
