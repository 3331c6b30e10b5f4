"""A session by the clock: when each student's exams end, and what lies between two periods."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import Any, Literal, NamedTuple

import numpy as np

from boa.domains.exam.enrolments import Enrolments
from boa.domains.exam.entities import Period, Sitting, Span
from boa.domains.exam.kernels.tables import EARLIER, JUST_EARLIER, JUST_LATER, LATER, SAME
from boa.model.arrays import Array

FAR = 10**9
"""More minutes than any rule asks for, and still a 32-bit integer."""
_UNTIMED_STEP = 10**8
"""Periods that have no start lie so far apart that nothing runs from one into the next."""


class Pairs(NamedTuple):
    """The pairs of exams, or of sittings, of some students who all get the same extra time."""

    students: frozenset[int]
    lengths: Array
    """Of each exam or sitting, for these students."""
    lead_ins: Array
    first: Array
    second: Array
    counts: Array
    """The students who sit both."""

    @property
    def ends(self) -> tuple[Array, Array]:
        return self.ends_of(self.first, self.second)

    def ends_of(self, first: Any, second: Any) -> tuple[Any, Any]:
        """The time that must lie between their periods if the first is earlier, and if not."""
        lengths, lead_ins = self.lengths, self.lead_ins
        return lengths[first] + lead_ins[second], lengths[second] + lead_ins[first]

    def chosen(self, which: Array) -> "Pairs":
        return Pairs._make((*self[:3], *(column[which] for column in self[3:])))

    def where(self, which: Array) -> Iterator[tuple[int, int, int]]:
        """The first, the second and the count of each chosen pair."""
        return zip(*(column[which].tolist() for column in self[3:]), strict=True)

    def are_among(self, members: list[int]) -> Array:
        return np.isin(self.first, members) & np.isin(self.second, members)


class Visit(NamedTuple):
    """One student's exam. It may start later than its period does."""

    exam: int
    period: int
    start: int
    end: int
    rooms: tuple[int, ...] = ()
    """Those that it may be in."""
    lead_in: int = 0

    @property
    def span(self) -> Span:
        return self.start - self.lead_in, self.end

    def meets(self, span: Span) -> bool:
        return self.start - self.lead_in < span[1] and span[0] < self.end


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
        self, enrolled: Enrolments, sittings: Sequence[Sitting], periods: Sequence[Period]
    ) -> None:
        self._enrolled, self._sittings, self._periods = enrolled, sittings, periods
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
    def relations(self) -> Array:
        """Period by period: where the second lies, as the first sees it."""
        close = self.back_to_back
        later, earlier = np.where(close, JUST_LATER, LATER), np.where(close, JUST_EARLIER, EARLIER)
        return np.triu(later, 1) + np.tril(earlier, -1) + SAME * np.eye(len(close), dtype=int)

    def between(self, first: Visit, second: Visit) -> tuple[int, int]:
        """Their relation and their `spare` minutes, by the clock alone."""
        early, late = sorted((first, second), key=lambda visit: visit.start)
        is_delayed = early.start > self.starts[early.period]
        over = early.end if is_delayed else self.ends[early.period]
        same_day = self._periods[early.period].day == self._periods[late.period].day
        close = same_day and not ((self.starts >= over) & (self.ends <= late.start)).any()
        relation = ((EARLIER, JUST_EARLIER), (LATER, JUST_LATER))[early is first][close]
        return SAME if first.start == second.start else relation, late.span[0] - early.end

    @cached_property
    def exam_lengths(self) -> Array:
        """For whoever of its students takes longest."""
        return np.array(self._enrolled.minutes_needed)

    @cached_property
    def lead_ins(self) -> Array:
        return np.array([exam.lead_in for exam in self._enrolled.exams])

    @cached_property
    def sitting_lengths(self) -> Array:
        exams, minutes_for = self._enrolled.exams, self._enrolled.minutes_for
        return np.array([minutes_for(exams[own.exam], own.students) for own in self._sittings])

    def length_for(self, student: int, exam: int) -> int:
        return self._enrolled.students[student].length_of(self._enrolled.exams[exam])

    def spare(self, first: Any, second: Any, first_length: Any, second_length: Any) -> Any:
        """The minutes between exams in two periods, or arrays of them. Negative in an overlap."""
        return self.gaps[first, second] - np.where(first < second, first_length, second_length)

    def pairs(self, students: frozenset[int] | None = None, sittings: bool = False) -> list[Pairs]:
        """Of these students, or of all. With `sittings`, the pairs are of sittings."""
        if (students, sittings) not in self._pairs:
            self._pairs[students, sittings] = list(self._find_pairs(students, sittings))
        return self._pairs[students, sittings]

    def windows(self, length: int, unit: Literal["hour", "day"]) -> list[range]:
        """The periods in each stretch of this length, except those within an earlier one."""
        if unit == "hour":
            places, length = self.starts, 60 * length
        else:
            places = np.array([period.day for period in self._periods])
        ends = np.searchsorted(places, places + length).tolist()
        return [range(p, end) for p, end in enumerate(ends) if not p or end > ends[p - 1]]

    def time_until(self, spans: Iterable[Span], lead_in: int = 0) -> Array:
        """By period: the greatest length that touches none of the spans. It may be negative."""
        until = np.full(len(self.starts), FAR)
        for start, end in spans:
            free = np.where(start <= self.starts, -1, start - self.origins)
            until = np.where(end > self.starts - lead_in, np.minimum(until, free), until)
        return until

    def _find_pairs(self, students: frozenset[int] | None, sittings: bool) -> Iterator[Pairs]:
        from scipy.sparse import triu

        enrolled = self._enrolled
        chosen = range(len(enrolled.students)) if students is None else sorted(students)
        alike: dict[tuple[float, ...], list[int]] = defaultdict(list)
        alike[()] = list(filterfalse(enrolled.with_extra_time.__contains__, chosen))
        for number in filter(enrolled.with_extra_time.__contains__, chosen):
            alike[enrolled.students[number].allowances].append(number)
        kinds = {(exam.minutes, exam.papers): exam for exam in enrolled.exams}
        numbers = {kind: number for number, kind in enumerate(kinds)}
        kind_of = np.array([numbers[exam.minutes, exam.papers] for exam in enrolled.exams])
        by_student, lead_ins = None, self.lead_ins
        if sittings:
            exams = [sitting.exam for sitting in self._sittings]
            kind_of, lead_ins = kind_of[exams], lead_ins[exams]
            by_student = enrolled.by_student([own.students for own in self._sittings]).T.tocsr()
        for members in filter(None, alike.values()):
            if len(members) == len(enrolled.students) and not sittings:
                shared = enrolled.shared.tocoo()
            else:
                taken = (enrolled.exams_taken if by_student is None else by_student)[members]
                shared = triu(taken.T @ taken, k=1, format="coo")
            student = enrolled.students[members[0]]
            lengths = np.array([student.length_of(exam) for exam in kinds.values()])[kind_of]
            yield Pairs(frozenset(members), lengths, lead_ins, shared.row, shared.col, shared.data)
