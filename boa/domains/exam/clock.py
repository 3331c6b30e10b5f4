"""A session by the clock: when each student's exams end, and what lies between two periods."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from boa.domains.exam.enrolments import Enrolments
from boa.domains.exam.entities import Period, Room, Sitting
from boa.domains.exam.policy import MUST, Absence, Limit, Policy, Span, Tie
from boa.model.arrays import Array, Floats

FAR = 10**9
"""More minutes than any rule asks for, and still a 32-bit integer."""
_UNTIMED_STEP = 10**8
"""Periods that have no start lie so far apart that nothing runs from one into the next."""


class Pairs(NamedTuple):
    """The pairs of exams, or of sittings, of some students who all get the same extra time."""

    students: frozenset[int]
    lengths: Array
    """Of each exam or sitting, for these students."""
    first: Array
    second: Array
    counts: Array
    """The students who sit both."""

    def where(self, chosen: Array) -> Iterator[tuple[int, int, int]]:
        """The first, the second and the count of each chosen pair."""
        columns = self.first, self.second, self.counts
        return zip(*(column[chosen].tolist() for column in columns), strict=True)


def back_to_back(periods: Sequence[Period]) -> Array:
    """Period by period: whether they are on one day, with no whole period between them."""
    starts, days = _starts(periods), np.array([period.day for period in periods])
    ends = starts + [period.minutes for period in periods]
    next_end = np.where(starts >= ends[:, None], ends, np.inf).min(axis=1)
    ahead = np.triu((days[:, None] == days) & (starts < next_end[:, None]), 1)
    return ahead | ahead.T


def _starts(periods: Sequence[Period]) -> Array:
    return np.array(
        [n * _UNTIMED_STEP if p.start is None else p.start for n, p in enumerate(periods)]
    )


class Clock:
    """An exam ends its length after its period's `origin`.

    That is the period's start. But if exams have no minutes, their lengths are 0 and the origin is
    the period's end, so that each takes its whole period.
    """

    def __init__(
        self,
        enrolled: Enrolments,
        sittings: Sequence[Sitting],
        periods: Sequence[Period],
        rooms: Sequence[Room],
        policy: Policy,
    ) -> None:
        self._enrolled, self._sittings = enrolled, sittings
        self._periods, self._rooms, self._policy = periods, rooms, policy
        self.starts = _starts(periods)
        self.ends = self.starts + [period.minutes for period in periods]
        has_lengths = any(exam.minutes for exam in enrolled.exams)
        self.origins = self.starts if has_lengths else self.ends
        self._pairs: dict[tuple[frozenset[int] | None, bool], list[Pairs]] = {}

    @cached_property
    def gaps(self) -> Array:
        """Period by period: from the earlier's origin to the later's start, or else `FAR`."""
        ahead = np.triu(self.starts - self.origins[:, None], 1).clip(max=FAR)
        return ahead + ahead.T + FAR * np.eye(len(ahead), dtype=int)

    @cached_property
    def back_to_back(self) -> Array:
        return back_to_back(self._periods)

    @cached_property
    def exam_lengths(self) -> Array:
        """For whoever of its students takes longest."""
        return np.array(self._enrolled.minutes_needed)

    @cached_property
    def sitting_lengths(self) -> Array:
        exams, minutes_for = self._enrolled.exams, self._enrolled.minutes_for
        return np.array([minutes_for(exams[own.exam], own.students) for own in self._sittings])

    def length_for(self, student: int, exam: int) -> int:
        return self._enrolled.students[student].minutes_for(self._enrolled.exams[exam].minutes)

    def spare(self, first: Any, second: Any, first_length: Any, second_length: Any) -> Any:
        """The minutes between exams in two periods, or arrays of them. Negative in an overlap."""
        return self.gaps[first, second] - np.where(first < second, first_length, second_length)

    def keeps(self, tie: Tie, first: Any, second: Any) -> Any:
        """Whether a tie about time holds with its exams in these periods, or arrays of them."""
        if tie.kind == "same":
            return first == second
        lengths = self.exam_lengths[tie.first], self.exam_lengths[tie.second]
        apart = (first != second) & (self.spare(first, second, *lengths) >= tie.minutes)
        if tie.kind == "next":
            apart &= self.back_to_back[first, second]
        return apart & (first < second) if tie.kind in ("before", "next") else apart

    def pairs(self, students: frozenset[int] | None = None, sittings: bool = False) -> list[Pairs]:
        """Of these students, or of all. With `sittings`, the pairs are of sittings."""
        if (students, sittings) not in self._pairs:
            self._pairs[students, sittings] = list(self._find_pairs(students, sittings))
        return self._pairs[students, sittings]

    def windows(self, limit: Limit) -> list[range]:
        """The periods in each stretch of the limit's length, except those within an earlier one."""
        if limit.unit == "hour":
            places, length = self.starts, 60 * limit.length
        else:
            places, length = np.array([p.day for p in self._periods]), limit.length
        ends = np.searchsorted(places, places + length).tolist()
        return [range(p, end) for p, end in enumerate(ends) if not p or end > ends[p - 1]]

    def time_until(self, spans: Iterable[Span]) -> Array:
        """By period: the greatest length that touches none of the spans. It may be negative."""
        until = np.full(len(self.starts), FAR)
        for start, end in spans:
            free = np.where(start <= self.starts, -1, start - self.origins)
            until = np.where(end > self.starts, np.minimum(until, free), until)
        return until

    @cached_property
    def room_time(self) -> Array:
        """Period by room: the greatest length that ends before the room is closed."""
        rooms = self._rooms
        until = np.full((len(self.starts), len(rooms)), FAR)
        for number, room in enumerate(rooms):
            until[:, number] = self.time_until((self.starts[p], self.ends[p]) for p in room.closed)
        for closed, spans, cost in self._policy.closures:
            if cost == MUST:
                free = self.time_until(spans)[:, None]
                until[:, list(closed)] = np.minimum(until[:, list(closed)], free)
        return until

    @cached_property
    def closure_costs(self) -> Floats:
        """Period by room: the cost of using a room that was wished closed in part of the period."""
        costs = np.zeros(self.room_time.shape)
        for closed, spans, cost in self._policy.closures:
            if cost < MUST:
                touched = self.time_until(spans) < self.ends - self.origins
                costs[:, list(closed)] += cost * touched[:, None]
        return costs

    @cached_property
    def missed(self) -> list[tuple[Absence, int, int, Array]]:
        """Each absence, student and exam, with the periods in which they would meet."""
        found = []
        for absence in self._policy.absences:
            until = self.time_until(absence.spans)
            found += [
                (absence, student, exam, until < self.length_for(student, exam))
                for student in sorted(absence.students)
                for exam in self._enrolled.exams_of(student)
            ]
        return found

    def _find_pairs(self, students: frozenset[int] | None, sittings: bool) -> Iterator[Pairs]:
        from scipy.sparse import triu

        enrolled = self._enrolled
        chosen = frozenset(range(len(enrolled.students))) if students is None else students
        alike: dict[tuple[float, ...], list[int]] = defaultdict(list)
        alike[()] = sorted(chosen - enrolled.with_extra_time)
        for number in sorted(chosen & enrolled.with_extra_time):
            alike[enrolled.students[number].allowances].append(number)
        minutes, kind_of = np.unique([e.minutes for e in enrolled.exams], return_inverse=True)
        by_student = enrolled.exams_taken
        if sittings:
            kind_of = kind_of[[sitting.exam for sitting in self._sittings]]
            by_student = enrolled.by_student([own.students for own in self._sittings]).T.tocsr()
        for members in filter(None, alike.values()):
            if len(members) == len(enrolled.students) and not sittings:
                shared = enrolled.shared.tocoo()
            else:
                taken = by_student[members]
                shared = triu(taken.T @ taken, k=1, format="coo")
            student = enrolled.students[members[0]]
            lengths = np.array([student.minutes_for(m) for m in minutes.tolist()])
            yield Pairs(frozenset(members), lengths[kind_of], shared.row, shared.col, shared.data)
