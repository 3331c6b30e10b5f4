"""The few terms that every exam rule is made of. `policy.py` says which terms each rule means.

A term is read in four ways, so a rule that is made of terms holds on every path:

- `breaches` scores a timetable;
- `layout.py` turns it into the kernels' tables;
- `bars` says what it forbids among a few exams, so that a conflict can be proved and named;
- `refuses` judges another sitting for one student, which may start between two periods.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from boa.domains.exam.clock import Pairs, Visit
from boa.domains.exam.entities import MUST, UNPLACED, Span
from boa.domains.exam.kernels.tables import ON_ONE_DAY, SAME
from boa.domains.exam.words import Phrase
from boa.model.arrays import Array, Floats
from boa.model.findings import Severity

if TYPE_CHECKING:
    from boa.domains.exam.model import Session
    from boa.domains.exam.timetable import Timetable


class Breach(NamedTuple):
    cost: float
    exams: Sequence[int]
    say: Callable[[], str | Phrase]
    """Sentences take most of the time, and not every caller needs them."""
    price: float | None = None
    """What the cost is a multiple of, if that is not its term's cost."""


class Bar(NamedTuple):
    """One or two exams may not be in the periods `when`, with the `sittings` in the rooms `where`.

    Each mask has an axis for each exam or sitting, and None is anywhere.
    """

    exams: tuple[int, ...]
    when: Array | None
    sittings: tuple[int, ...] = ()
    where: Array | None = None
    most: int = 0
    """If not 0, there are any number of exams, and this many of them may be in `when`."""
    seats: Array | None = None
    """By room. If it is given, the one sitting may be anywhere, but take no more than these."""


@dataclass(frozen=True, eq=False)
class Term(ABC):
    session: "Session"
    rule: str
    cost: float
    """Of each breach. `MUST` makes it a hard rule."""
    say: Callable[..., str | Phrase]
    students: frozenset[int] | None = None
    """Those whom it protects. None is everybody."""
    public: bool = False
    """Whether its findings tell nothing of any student's arrangements."""
    severity: Severity = Severity.WISH
    """Of a finding, unless the rule is hard."""

    @abstractmethod
    def breaches(self, timetable: "Timetable") -> Iterator[Breach]: ...

    def bars(self, exams: set[int]) -> Iterator[Bar]:
        """Only a term that can be a must has any."""
        return iter(())

    def refuses(self, new: Visit, kept: Sequence[Visit]) -> bool:
        return False

    def concerns(self, student: int, exams: set[int]) -> bool:
        return self.students is None or student in self.students


@dataclass(frozen=True, eq=False, kw_only=True)
class PeriodTerm(Term):
    """Exams keep out of some periods. It says an exam and a period."""

    exams: Sequence[int]
    avoided: Array
    """By period: how many times an exam there breaches it."""
    spans: tuple[Span, ...] = ()
    """The times by the clock that are meant, if it is not the periods themselves."""

    @cached_property
    def costs(self) -> Floats:
        return np.where(self.avoided, self.cost, 0) * self.avoided

    def breaches(self, timetable: "Timetable") -> Iterator[Breach]:
        for exam in self.exams:
            if (at := timetable.periods[exam]) != UNPLACED and self.avoided[at]:
                yield Breach(float(self.costs[at]), [exam], partial(self.say, exam, at))

    def bars(self, exams: set[int]) -> Iterator[Bar]:
        return (Bar((exam,), self.avoided > 0) for exam in exams.intersection(self.exams))

    def refuses(self, new: Visit, kept: Sequence[Visit]) -> bool:
        met = any(map(new.meets, self.spans)) if self.spans else self.avoided[new.period]
        return bool(met) and new.exam in self.exams

    def concerns(self, student: int, exams: set[int]) -> bool:
        return super().concerns(student, exams) and not exams.isdisjoint(self.exams)


@dataclass(frozen=True, eq=False, kw_only=True)
class PairTerm(Term):
    """How two exams may lie in time. It says their periods, the two exams, and their students."""

    relations: int = 0
    """Where the second may not be, as the first sees it."""
    minutes: int | None = None
    """The least time from the end of the earlier to the start of the later."""
    named: Sequence[tuple[int, int]] | None = None
    """The pairs. With None, it is about every two exams of each of the `students`."""
    excused: frozenset[tuple[int, int]] = frozenset()

    def is_breached(self, relation: Any, spare: Any) -> Any:
        related = relation & self.relations > 0
        return related if self.minutes is None else related | (spare < self.minutes)

    def is_breached_in(self, one: Any, other: Any, *lengths: Any) -> Any:
        """With exams of these lengths in these periods, or arrays of them."""
        clock = self.session.clock
        return self.is_breached(clock.relations[one, other], clock.spare(one, other, *lengths))

    @cached_property
    def groups(self) -> list[Pairs]:
        clock, count = self.session.clock, len(self.session.exams)
        if self.named is not None:
            first, second = np.array(self.named).T
            times = clock.exam_lengths, clock.lead_ins
            return [Pairs(frozenset(), *times, first, second, np.ones_like(first))]
        excused = [first * count + second for first, second in self.excused]
        return [
            own.chosen(~np.isin(own.first * count + own.second, excused)) if excused else own
            for own in clock.pairs(self.students)
        ]

    def breached(self, at: Array) -> dict[tuple[int, int], list[Pairs]]:
        """The pairs of exams that breach it in these periods, with the groups for whom they do."""
        found = defaultdict(list)
        for pairs in self.groups:
            suspects = pairs
            if len(pairs.first) > len(self.session.periods) ** 2:
                suspects = pairs.chosen(self._near(pairs)[at[pairs.first], at[pairs.second]])
            one, other = at[suspects.first], at[suspects.second]
            placed = np.minimum(one, other) != UNPLACED
            for a, b, _ in suspects.where(placed & self.is_breached_in(one, other, *suspects.ends)):
                found[a, b].append(pairs)
        return found

    def _near(self, pairs: Pairs) -> Array:
        """Period by period: whether even the longest of these exams could breach it there."""
        periods = np.arange(len(self.session.periods))
        longest = pairs.lengths.max() + pairs.lead_ins.max()
        return np.asarray(self.is_breached_in(periods[:, None], periods, longest, longest))

    def sitters(self, pair: tuple[int, int], groups: list[Pairs]) -> set[int]:
        first, second = (self.session.exams[exam].students for exam in pair)
        both = set(first).intersection(second)
        return set().union(*(both & pairs.students for pairs in groups))

    def breaches(self, timetable: "Timetable") -> Iterator[Breach]:
        for pair, groups in sorted(self.breached(timetable.periods).items()):
            students = self.sitters(pair, groups) if self.named is None else ()
            cost = self.cost * (len(students) or len(groups))
            yield Breach(cost, pair, partial(self.say, timetable.periods, pair, students))

    def bars(self, exams: set[int]) -> Iterator[Bar]:
        periods = np.arange(len(self.session.periods))
        for pairs in self.groups:
            for a, b, _ in pairs.where(pairs.are_among(list(exams))):
                lengths = pairs.ends_of(a, b)
                yield Bar((a, b), self.is_breached_in(periods[:, None], periods, *lengths))

    def refuses(self, new: Visit, kept: Sequence[Visit]) -> bool:
        for old in kept:
            for first, second in (old, new), (new, old):
                pair = first.exam, second.exam
                meant = pair not in self.excused if self.named is None else pair in self.named
                if meant and self.is_breached(*self.session.clock.between(first, second)):
                    return True
        return False

    def concerns(self, student: int, exams: set[int]) -> bool:
        """Nobody can sit two exams at the same time, so another sitting is excused from that."""
        if self.named is None:
            return super().concerns(student, exams)
        return self.relations & SAME > 0 and any(map(exams.issuperset, self.named))


@dataclass(frozen=True, eq=False, kw_only=True)
class CountTerm(Term):
    """The most exams that a student starts in a stretch of time.

    It says the periods, a student and that student's exams.
    """

    most: int
    stretch: tuple[int, Literal["hour", "day"]]

    @cached_property
    def windows(self) -> list[range]:
        return self.session.clock.windows(*self.stretch)

    @cached_property
    def _masks(self) -> Array:
        """Window by period, with a last column for no period."""
        periods = np.arange(len(self.session.periods) + 1)
        return np.array([(own.start <= periods) & (periods < own.stop) for own in self.windows])

    def breaches(self, timetable: "Timetable") -> Iterator[Breach]:
        """Exams that are past count too, for a student who has another to come in the window."""
        session, within = self.session, self._masks[:, timetable.periods]
        everybody = self.students is None
        students = range(len(session.students)) if everybody else sorted(self.students or ())
        taken = session.exams_taken if everybody else session.exams_taken[students]
        over = taken @ within.T.astype(np.int16) - self.most
        excess: dict[tuple[int, tuple[int, ...]], int] = defaultdict(int)
        for row, window in np.argwhere(over > 0).tolist():
            exams = tuple(e for e in session.exams_of(students[row]) if within[window, e])
            excess[students[row], exams] += int(over[row, window])
        for (student, exams), count in excess.items():
            said = partial(self.say, timetable.periods, student, exams)
            yield Breach(self.cost * count, exams, said)

    def bars(self, exams: set[int]) -> Iterator[Bar]:
        session = self.session
        sitters = {student for exam in exams for student in session.exams[exam].students}
        sitters &= sitters if self.students is None else self.students
        for own in sorted({tuple(e for e in session.exams_of(s) if e in exams) for s in sitters}):
            if len(own) > self.most:
                yield from (
                    Bar(own, mask[:-1], most=self.most) for mask in self._masks if self.most
                )
                yield from (Bar((exam,), None) for exam in own if not self.most)

    def refuses(self, new: Visit, kept: Sequence[Visit]) -> bool:
        length, unit = self.stretch
        own, *others = (
            visit.start / 60 if unit == "hour" else self.session.periods[visit.period].day
            for visit in (new, *kept)
        )
        firsts = (first for first in (own, *others) if first <= own < first + length)
        return any(sum(f <= at < f + length for at in others) >= self.most for f in firsts)


@dataclass(frozen=True, eq=False, kw_only=True)
class RoomTerm(Term):
    """Sittings keep out of some rooms. It says a sitting and a room."""

    sittings: Sequence[int]
    avoided: Array
    """By room."""

    def breaches(self, timetable: "Timetable") -> Iterator[Breach]:
        for row in self.sittings:
            for room in timetable.rooms_of(row):
                if self.avoided[room]:
                    exam = self.session.sittings[row].exam
                    yield Breach(self.cost, [exam], partial(self.say, row, room))

    def bars(self, exams: set[int]) -> Iterator[Bar]:
        for row in self.sittings:
            if (exam := self.session.sittings[row].exam) in exams:
                yield Bar((exam,), None, (row,), self.avoided)

    def concerns(self, student: int, exams: set[int]) -> bool:
        """One student may have rooms that her sitting may not, so offers ask `Session.may_use`."""
        return False


@dataclass(frozen=True, eq=False, kw_only=True)
class ShareTerm(Term):
    """A sitting takes only so many of a room's seats. It says a sitting, a room and its seats."""

    seats: Array
    """By room. The cost is for each seat past these."""

    def breaches(self, timetable: "Timetable") -> Iterator[Breach]:
        for (_, room), held in timetable.occupants.items():
            for row, seats in held.items():
                if (over := seats - int(self.seats[room])) > 0:
                    exam = self.session.sittings[row].exam
                    yield Breach(self.cost * over, [exam], partial(self.say, row, room, seats))

    def bars(self, exams: set[int]) -> Iterator[Bar]:
        for row in self.session.seated(exams):
            yield Bar((self.session.sittings[row].exam,), None, (row,), seats=self.seats)


@dataclass(frozen=True, eq=False, kw_only=True)
class HoursTerm(Term):
    """Rooms are not in use at some times. It says a period, a room, and the sittings there.

    A must goes by the end of each sitting, and a wish by the end of its period.
    """

    rooms: frozenset[int]
    spans: tuple[Span, ...]

    @cached_property
    def time(self) -> Array:
        """By period: the longest sitting that ends before the rooms close."""
        return self.session.clock.time_until(self.spans)

    @cached_property
    def touched(self) -> Array:
        return self.time < self.session.clock.ends - self.session.clock.origins

    def breaches(self, timetable: "Timetable") -> Iterator[Breach]:
        session, lengths = self.session, self.session.clock.sitting_lengths
        for period, room in product(np.flatnonzero(self.time < self._longest).tolist(), self.rooms):
            held = list(timetable.occupants.get((period, room), ()))
            if held and (
                lengths[held].max() > self.time[period]
                if self.cost == MUST
                else self.touched[period]
            ):
                exams = [session.sittings[row].exam for row in held]
                yield Breach(self.cost, exams, partial(self.say, period, room, held))

    def bars(self, exams: set[int]) -> Iterator[Bar]:
        session = self.session
        closed = np.isin(np.arange(len(session.rooms)), list(self.rooms))
        for exam in exams:
            for row in session.seated([exam]):
                yield Bar((exam,), self.time < session.clock.sitting_lengths[row], (row,), closed)

    def refuses(self, new: Visit, kept: Sequence[Visit]) -> bool:
        return not self.rooms.isdisjoint(new.rooms) and any(map(new.meets, self.spans))

    @property
    def _longest(self) -> Array:
        clock = self.session.clock
        return np.maximum(clock.sitting_lengths.max(), clock.ends - clock.origins)


@dataclass(frozen=True, eq=False, kw_only=True)
class SameRoomTerm(Term):
    """Two sittings have one room, the same. It says their exams and their rooms."""

    named: Sequence[tuple[int, int]]

    def breaches(self, timetable: "Timetable") -> Iterator[Breach]:
        for rows in self.named:
            one, other = map(timetable.rooms_of, rows)
            if one and other and len(rooms := dict.fromkeys(one + other)) > 1:
                exams = self._exams(rows)
                yield Breach(self.cost, exams, partial(self.say, exams, rooms))

    def bars(self, exams: set[int]) -> Iterator[Bar]:
        for rows in self.named:
            if exams.issuperset(own := self._exams(rows)):
                yield Bar(own, None, rows, ~np.eye(len(self.session.rooms), dtype=bool))

    def _exams(self, rows: tuple[int, int]) -> tuple[int, ...]:
        return tuple(self.session.sittings[row].exam for row in rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class TravelTerm(Term):
    """Whoever changes campus has time to. It says the periods, two sittings, and their rooms.

    Of a sitting on several campuses, a student may be on any.
    """

    minutes: Array
    costs: Floats
    """Both are room by room."""

    def cost_of(self, spare: Any, one: Any, other: Any) -> Any:
        """For each person who has these spare minutes between two rooms. An overlap is a clash."""
        is_hurried = (spare >= 0) & (spare < self.minutes[one, other])
        return np.where(is_hurried, self.costs[one, other], 0)

    def breaches(self, timetable: "Timetable") -> Iterator[Breach]:
        session = self.session
        own = [
            [*{session.rooms[room].campus: room for room in timetable.rooms_of(row)}.values()]
            for row in range(len(session.sittings))
        ]
        at = np.where([*map(bool, own)], [period for period, _ in timetable.placements], UNPLACED)
        widest = max(1, *map(len, own))
        rooms = np.array([((some or [0]) * widest)[:widest] for some in own])
        for pairs in session.clock.pairs(sittings=True):
            one, other = at[pairs.first], at[pairs.second]
            spare = session.clock.spare(one, other, *pairs.ends)[:, None, None]
            costs = self.cost_of(spare, rooms[pairs.first, :, None], rooms[pairs.second, None])
            dearest = costs.max(axis=(1, 2))
            hurried = (dearest > 0) & (np.minimum(one, other) != UNPLACED)
            for (a, b, count), pair in zip(pairs.where(hurried), costs[hurried], strict=True):
                start, end = divmod(int(pair.argmax()), widest)
                journey = rooms[a, start], rooms[b, end]
                said = partial(self.say, timetable.periods, (a, b), journey, pairs.students)
                exams = session.sittings[a].exam, session.sittings[b].exam
                yield Breach((price := float(pair.max())) * count, exams, said, price)

    def bars(self, exams: set[int]) -> Iterator[Bar]:
        session, periods = self.session, np.arange(len(self.session.periods))
        rows = session.seated(exams)
        for pairs in session.clock.pairs(sittings=True):
            for a, b, _ in pairs.where(pairs.are_among(rows)):
                spare = session.clock.spare(periods[:, None], periods, *pairs.ends_of(a, b))
                own = session.sittings[a].exam, session.sittings[b].exam
                for minutes in np.unique(self.minutes[self.costs == MUST]):
                    where = (self.minutes == minutes) & (self.costs == MUST)
                    when = self.cost_of(spare, *np.argwhere(where)[0]) > 0
                    yield Bar(own, when, (a, b), where)

    def refuses(self, new: Visit, kept: Sequence[Visit]) -> bool:
        return any(
            self.cost_of(self.session.clock.between(old, new)[1], *journey) == MUST
            for old in kept
            for journey in product(old.rooms, new.rooms)
        )


class Window(NamedTuple):
    """A pool of staff can take at most `supply` duties in these periods."""

    pool: int
    periods: tuple[int, ...]
    supply: int


@dataclass(frozen=True, eq=False, kw_only=True)
class StaffTerm(Term):
    """Rooms in use need people, and there are only so many. It is never a must."""

    needs: Array
    """Room by pool, as `tables.NEED`. A session without rooms has one row."""
    windows: Sequence[Window]

    def needed(self, students: Array) -> Array:
        """From the students in each room, the people of each pool there. An axis is added."""
        students, each = students[..., None], self.needs["each"]
        by_ratio = -(-students // each.clip(1)) * (each > 0)
        return np.maximum(self.needs["least"], by_ratio) * (students > 0)

    def breaches(self, timetable: "Timetable") -> Iterator[Breach]:
        session = self.session
        students = np.zeros((len(session.periods) + 1, len(self.needs)), int)
        for (period, room), held in timetable.occupants.items():
            students[period, room] = sum(held.values())
        if not session.rooms:
            np.add.at(students[:, 0], timetable.periods, session.seats_needed)
        duties = self.needed(students).sum(axis=1)
        for pool, periods, supply in self.windows:
            if (lacking := int(duties[list(periods), pool].sum()) - supply) > 0:
                yield Breach(self.cost * lacking, (), self.say)


@dataclass(frozen=True, eq=False, kw_only=True)
class PresenceTerm(Term):
    """One person is at both of two sittings. It is never a must.

    They are in one room at one time, or else leave the time to go from one to the other.
    """

    named: Sequence[tuple[int, int]]
    relations: int
    """Where the second may not be, as the first sees it, if it is in another period."""

    def breaches(self, timetable: "Timetable") -> Iterator[Breach]:
        session, clock = self.session, self.session.clock
        for rows in self.named:
            one, other = map(timetable.rooms_of, rows)
            if not (one and other):
                continue
            a, b = (timetable.placements[row].period for row in rows)
            if a == b:
                is_breached = len({*one, *other}) > 1
            else:
                spare = clock.spare(a, b, *clock.sitting_lengths[list(rows)])
                journeys = session.travel.cost_of(spare, *np.ix_(one, other))
                is_related = self.relations & ON_ONE_DAY and session.days[a] == session.days[b]
                is_breached = is_related or spare < 0 or journeys.max() == MUST
            if is_breached:
                yield Breach(self.cost, [session.sittings[row].exam for row in rows], self.say)
