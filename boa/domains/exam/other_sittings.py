"""For each student who has a clash, another time and room in which to sit one of the exams."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boa.domains.exam import events, words
from boa.domains.exam.hard_rules import clashes
from boa.domains.exam.model import UNPLACED, Sitting
from boa.domains.exam.policy import MUST, Span
from boa.domains.exam.timetable import Timetable
from boa.model.findings import Finding, Severity

BREAK_MINUTES = 30
"""Before an exam that follows another at once, because the student has no free period."""


class OtherSitting(NamedTuple):
    student: int
    exam: int
    period: int
    delay: int
    """The minutes by which it starts after the period does."""
    room: int | None
    """None if no room is free, or there are no rooms."""


class _Taken(NamedTuple):
    """One of a student's exams."""

    start: int
    end: int
    period: int

    @property
    def span(self) -> Span:
        return self.start, self.end


def other_sittings(timetable: Timetable) -> list[OtherSitting]:
    """The student sits the earlier of the exams with everyone else, or else the larger.

    The other goes to the next period that the student's hard rules leave free, since fewer can
    learn the questions from a late sitting than from an early one. Failing that it goes to the
    last such period before, and failing that it follows the student's other exams of that day.
    A clash in the past keeps its offer, which may be still to come.
    """
    students = sorted(set().union(*clashes(timetable, past_too=True).values()))
    if not students:
        return []
    planner = _Planner(timetable)
    return [offer for student in students for offer in planner.offers(student)]


def offers(timetable: Timetable) -> Iterator[Finding]:
    session, alike = timetable.session, defaultdict(list)
    for offer in other_sittings(timetable):
        if offer.period >= session.first_open:
            alike[offer[1:]].append(session.students[offer.student].name)
    for (exam, period, delay, room), names in alike.items():
        when = f"in {session.periods[period].name}"
        if delay:
            when = f"{words.length(delay)} after {session.periods[period].name}, under supervision"
        where = "" if room is None else f", in room {session.rooms[room].name}"
        if room is None and session.rooms:
            where = ", though no room is free then"
        said = words.fill(
            "Offer {who} another sitting of {exam}, {when}{where}.",
            who=words.students(names),
            exam=session.exams[exam].name,
            when=when,
            where=words.Phrase(where, ""),
        )
        yield timetable.finding("other sittings", Severity.NOTICE, [exam], *said)


class _Planner:
    def __init__(self, timetable: Timetable) -> None:
        self.session = session = timetable.session
        self.clock, self.at = session.clock, timetable.periods.tolist()
        self.within = events.minutes_within_period(session)
        as_planned = replace(session, published=None) if session.first_open else session
        self.periods = np.flatnonzero(events.permitted_periods(as_planned).any(axis=0)).tolist()
        """Those that some exam may take."""
        self.busy: dict[int, list[Span]] = defaultdict(list)
        """By room: when it is closed, or in use."""
        self.offered: dict[int, list[tuple[Span, object]]] = defaultdict(list)
        """By room: the time and the `_party` of each student who was sent there."""
        for (period, room), held in timetable.occupants.items():
            end = self.clock.origins[period] + self.clock.sitting_lengths[list(held)].max()
            self.busy[room].append((self.clock.starts[period], end))
        for room, closed in enumerate(own.closed for own in session.rooms):
            self.busy[room] += [(self.clock.starts[p], self.clock.ends[p]) for p in closed]
        for rooms, spans, cost in session.policy.closures:
            for room in rooms if cost == MUST else ():
                self.busy[room] += spans

    def offers(self, student: int) -> Iterator[OtherSitting]:
        session, at = self.session, self.at
        exams = [exam for exam in session.exams_of(student) if at[exam] != UNPLACED]
        kept: list[_Taken] = []
        moving = []
        for exam in sorted(exams, key=lambda exam: (at[exam], -session.sizes[exam])):
            taken = self._taken(student, exam, at[exam])
            if not any(_meet(taken.span, k.span) for k in kept):
                kept.append(taken)
            else:
                moving.append(exam)
        for exam in moving:
            taken, room = self._choose(student, exam, kept)
            kept.append(taken)
            if room is not None:
                self.offered[room].append((taken.span, self._party(student, exam, taken)))
            delay = taken.start - int(self.clock.starts[taken.period])
            yield OtherSitting(student, exam, taken.period, delay, room)

    def _taken(self, student: int, exam: int, period: int, delay: int = 0) -> _Taken:
        end = self.clock.origins[period] + self.clock.length_for(student, exam)
        return _Taken(int(self.clock.starts[period]) + delay, int(end) + delay, period)

    def _choose(self, student: int, exam: int, kept: list[_Taken]) -> tuple[_Taken, int | None]:
        session, own = self.session, self.at[exam]
        first = session.first_open if own >= session.first_open else 0
        periods = sorted(
            (period for period in self.periods if period >= first),
            key=lambda period: (period < own, abs(period - own)),
        )
        long_enough = (p for p in periods if session.periods[p].minutes >= self.within[exam])
        times = (self._taken(student, exam, period) for period in long_enough)
        free = [taken for taken in times if self._suits(student, taken, kept)]
        last = max(taken.end for taken in kept if session.days[taken.period] <= session.days[own])
        delay = last + BREAK_MINUTES - int(self.clock.starts[own])
        choices = [*free, self._taken(student, exam, own, delay)]
        for taken in choices if session.rooms else ():
            if (room := self._room(student, exam, taken)) is not None:
                return taken, room
        return choices[0], None

    def _suits(self, student: int, new: _Taken, kept: list[_Taken]) -> bool:
        session, policy = self.session, self.session.policy

        def binds(students: frozenset[int] | None, cost: float) -> bool:
            return cost == MUST and (students is None or student in students)

        spacings = [s.minutes for s in policy.spacings if binds(s.students, s.cost)]
        gap = max((minutes for minutes in spacings if minutes), default=0)
        barred = [(taken.start - gap, taken.end + gap) for taken in kept]
        barred += [span for a in policy.absences if binds(a.students, a.cost) for span in a.spans]
        periods = [taken.period for taken in kept]
        return not (
            any(_meet(new.span, span) for span in barred)
            or (None in spacings and self.clock.back_to_back[new.period, periods].any())
            or any(
                new.period in window and sum(period in window for period in periods) >= limit.most
                for limit in session.limits
                if binds(limit.students, limit.cost)
                for window in self.clock.windows(limit)
            )
        )

    def _party(self, student: int, exam: int, taken: _Taken) -> object:
        """It is the same for students who may share a room, whatever their extra time."""
        kind = self.session.students[student].room
        return exam, taken.start, student if kind == "own" else kind

    def _room(self, student: int, exam: int, taken: _Taken) -> int | None:
        """With others who were offered the same, or else the smallest room that is empty."""
        session, party = self.session, self._party(student, exam, taken)
        sitting, free = Sitting(exam, (student,), session.students[student].room), []
        for number, room in enumerate(session.rooms):
            others = [span for span, theirs in self.offered[number] if theirs != party]
            mates = len(self.offered[number]) - len(others)
            in_use = any(_meet(taken.span, span) for span in (*self.busy[number], *others))
            if mates < room.seats and not in_use and session.may_use(sitting, number):
                free.append((not mates, room.seats, number))
        return min(free)[-1] if free else None


def _meet(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
