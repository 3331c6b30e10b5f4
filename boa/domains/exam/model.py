"""An exam session. The Toronto and ITC2007 formats and an office's workbook all become one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from boa.domains.exam.clock import FAR, Clock
from boa.domains.exam.enrolments import Enrolments
from boa.domains.exam.entities import UNPLACED as UNPLACED
from boa.domains.exam.entities import Exam as Exam
from boa.domains.exam.entities import Period as Period
from boa.domains.exam.entities import Room as Room
from boa.domains.exam.entities import Shown as Shown
from boa.domains.exam.entities import Sitting as Sitting
from boa.domains.exam.entities import Student as Student
from boa.domains.exam.kernels.tables import ALONE
from boa.domains.exam.policy import MUST, Regulations, TieKind, Travel, no_clashes, terms_of
from boa.domains.exam.policy import Tie as Tie
from boa.domains.exam.terms import HoursTerm, PairTerm, ShareTerm, Term, TravelTerm
from boa.model.arrays import Array, Floats

_Term = TypeVar("_Term", bound=Term)


class Weights(NamedTuple):
    mixed_durations: float = 0
    """For each duration after the first, in each room and period."""
    split: float = 0
    """For each room after the first that a sitting takes."""
    front_load: float = 0
    """For each of the `large_exams` largest exams that is in the `last_periods` last periods."""
    large_exams: int = 0
    last_periods: int = 0
    unplaced: float = 0
    """For each student of an exam that has no period. It decides which exam is left out."""
    overrun: float = MUST
    """For each exam in which somebody's extra time runs past the end of the period."""


class Placement(NamedTuple):
    period: int = UNPLACED
    rooms: tuple[tuple[int, int], ...] = ()
    """Each room, with the number of students in it."""

    @property
    def seats(self) -> int:
        return sum(students for _, students in self.rooms)


class Published(NamedTuple):
    """An earlier timetable, to be changed as little as possible."""

    placements: tuple[Placement, ...]
    """One for each sitting. A new one is `Placement()`, and goes anywhere for nothing."""
    first_open: int = 0
    """Earlier periods are history: what they hold stays, unchecked, and nothing is added."""
    period_change: float = 1e9
    """For each student whose exam leaves its period. By default it outweighs all else."""
    room_change: float = 1e6
    """For each student who keeps the period, and has to change room."""


@dataclass(frozen=True, eq=False)
class Session(Enrolments):
    """`ExamProblem` checks it, before any kernel sees it."""

    periods: tuple[Period, ...]
    rooms: tuple[Room, ...] = ()
    """With none, only periods are chosen."""
    ties: tuple[Tie, ...] = ()
    spread: Mapping[str, Floats] = field(default_factory=dict)
    """By constraint, what one student pays for exams in two periods: a symmetric matrix."""
    weights: Weights = Weights()  # noqa: RUF009
    daily_limit: int | None = None
    splits: bool = False
    """Whether a sitting may take several rooms."""
    divisor: int = 1
    """Every cost is divided by this."""
    published: Published | None = None
    policy: Regulations = Regulations()  # noqa: RUF009
    shown_prices: Mapping[float, Shown] = field(default_factory=dict)
    """By the price of a wish in the search."""

    @cached_property
    def sittings(self) -> tuple[Sitting, ...]:
        """In the order of the exams. Unless somebody sits apart, there is one for each exam.

        Students with needs sit apart too, if the rooms that meet them cannot hold the whole exam.
        """
        apart = {s for s, student in enumerate(self.students) if student.room != "shared"}
        special = apart | self._with_needs
        sittings = []
        for number, exam in enumerate(self.exams):
            if not self.rooms or exam.roomless or special.isdisjoint(exam.students):
                sittings.append(Sitting(number, exam.students, "shared"))
                continue
            kinds = {s: self.students[s].room for s in exam.students}
            main = Sitting(number, tuple(s for s in exam.students if s not in apart), "shared")
            needy = self._with_needs.intersection(main.students)
            if 0 < len(needy) < len(main.students) and not self._could_seat(main):
                kinds |= dict.fromkeys(needy, "separate")
            for kind in ("shared", "separate", "own"):
                group = tuple(s for s in exam.students if kinds[s] == kind)
                parties = [(s,) for s in group] if kind == "own" else [group]
                sittings += [Sitting(number, party, kind) for party in parties if party]
        return tuple(sittings)

    @cached_property
    def sittings_of(self) -> list[list[int]]:
        """The sittings of each exam. The first one's period counts as the exam's."""
        found: list[list[int]] = [[] for _ in self.exams]
        for number, sitting in enumerate(self.sittings):
            found[sitting.exam].append(number)
        return found

    def seated(self, exams: Iterable[int]) -> list[int]:
        """Those of their sittings that need rooms."""
        in_rooms = (exam for exam in exams if self.rooms and not self.exams[exam].roomless)
        return [row for exam in in_rooms for row in self.sittings_of[exam]]

    @cached_property
    def seats_needed(self) -> Array:
        """By exam."""
        return self.sizes * [not exam.roomless for exam in self.exams]

    @cached_property
    def paper_seats(self) -> Array:
        """By room: the most seats that one sitting may take."""
        musts = (term.seats for term in self.terms_like(ShareTerm) if term.cost == MUST)
        return np.array([[room.seats for room in self.rooms], *musts], int).min(axis=0)

    @cached_property
    def clock(self) -> Clock:
        return Clock(self, self.sittings, self.periods)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """What all its rules mean."""
        return tuple(terms_of(self))

    def terms_like(self, kind: type[_Term]) -> list[_Term]:
        return [term for term in self.terms if isinstance(term, kind)]

    @cached_property
    def clashes(self) -> PairTerm:
        return no_clashes(self)

    @cached_property
    def travel(self) -> TravelTerm:
        return Travel.term(self, self.policy.travel)

    def tied(self, *kinds: TieKind) -> list[list[int]]:
        """The sets of exams that hard ties of each of these kinds join, directly or in a chain."""
        from scipy.cluster.hierarchy import DisjointSet

        ties = [tie for tie in self.ties if tie.cost == MUST and tie.kind in kinds]
        exams = sorted({exam for tie in ties for exam in (tie.first, tie.second)})
        sets, joined = {kind: DisjointSet(exams) for kind in kinds}, defaultdict(list)
        for tie in ties:
            sets[tie.kind].merge(tie.first, tie.second)
        for exam in exams:
            joined[tuple(own[exam] for own in sets.values())].append(exam)
        return [own for own in joined.values() if len(own) > 1]

    @cached_property
    def daily_limits(self) -> dict[int, int]:
        """The limit of each student who has one. A student's own replaces the session's."""
        limits = (
            self.daily_limit if s.daily_limit is None else s.daily_limit for s in self.students
        )
        return {student: limit for student, limit in enumerate(limits) if limit is not None}

    @cached_property
    def has_arrangements(self) -> bool:
        """Whether anything is known of a student but a name and exams. All of it is private."""
        is_for_some = (getattr(rule, "students", None) for rule in self.policy.rules)
        usual = Student("")[1:]
        return any(is_for_some) or any(own[1:] != usual for own in self.students)

    @cached_property
    def room_time(self) -> Array:
        """Period by room: the greatest length that ends before the room is closed."""
        until = np.full((len(self.periods), len(self.rooms)), FAR)
        for term in self.terms_like(HoursTerm):
            rooms = list(term.rooms) * (term.cost == MUST)
            until[:, rooms] = np.minimum(until[:, rooms], term.time[:, None])
        return until

    @cached_property
    def zones(self) -> list[int]:
        """A number for each room, which it shares with those that go with it in a split."""
        return _numbered((room.campus, room.group) for room in self.rooms)

    @cached_property
    def areas(self) -> Array:
        """Reach by room: its zone, its campus, and the one area that holds all rooms."""
        campuses = _numbered(room.campus for room in self.rooms)
        return np.array([self.zones, campuses, [0] * len(self.rooms)], np.int32)

    def reach(self, rooms: Iterable[int]) -> int:
        """0 if these rooms go together, 1 if they are on one campus, and else 2."""
        own = self.areas[:, list(rooms)]
        return int((own != own[:, :1]).any(axis=1).sum())

    @cached_property
    def least_reaches(self) -> list[int]:
        """By sitting: how far it has to be split, even if it had all its rooms to itself."""
        if not (self.splits and any(self.zones)):
            return [0] * len(self.sittings)
        seats = self.usable_rooms * self.paper_seats.astype(np.float64)
        most = [(seats @ (own[:, None] == np.unique(own))).max(axis=1) for own in self.areas[:2]]
        return (np.array(most) < [len(own.students) for own in self.sittings]).sum(axis=0).tolist()

    @cached_property
    def sharing_classes(self) -> list[int]:
        """By sitting. Only those of one class share a room, and none of the class `ALONE`.

        Exams that must be in one room at one time have it to themselves together.
        """
        classes = [
            ALONE if self.is_alone(own) else int(own.kind != "shared") for own in self.sittings
        ]
        for number, exams in enumerate(self.tied("same", "same room"), ALONE + 1):
            rows = [self.sittings_of[exam][0] for exam in exams]
            kinds = {self.sittings[row].kind for row in rows}
            if kinds in ({"shared"}, {"separate"}) and any(classes[row] == ALONE for row in rows):
                for row in rows:
                    classes[row] = number
        return classes

    def rooms_needed(self, sittings: Iterable[int]) -> int:
        """At the least, to hold these at one time."""
        classes = [self.sharing_classes[row] for row in sittings]
        return len(set(classes) - {ALONE}) + classes.count(ALONE)

    @cached_property
    def large_exams(self) -> list[int]:
        """Those that front load concerns. Of two of equal size, the earlier is the larger."""
        by_size = sorted(range(len(self.exams)), key=lambda e: -len(self.exams[e].students))
        return by_size[: self.weights.large_exams]

    @property
    def first_open(self) -> int:
        return self.published.first_open if self.published else 0

    @cached_property
    def frozen(self) -> dict[int, int]:
        """The period of each exam that was published before the first open period."""
        if not self.published:
            return {}
        was = (self.published.placements[own[0]].period for own in self.sittings_of)
        return {exam: period for exam, period in enumerate(was) if 0 <= period < self.first_open}

    @cached_property
    def sat_on_first_open_day(self) -> list[int]:
        """The frozen exams of a day that may still change, as when re-planning from noon."""
        today = self.days[self.first_open : self.first_open + 1].tolist()
        return [exam for exam, period in self.frozen.items() if self.days[period] in today]

    def may_use(self, sitting: Sitting, room: int) -> bool:
        exam, apart = self.exams[sitting.exam], sitting.kind != "shared"
        if exam.roomless or room in exam.barred_rooms:
            return False
        if not self.needs_of(sitting) <= self.rooms[room].features:
            return False
        only = exam.apart_rooms if apart and exam.apart_rooms is not None else exam.rooms
        if only is None:
            return apart or not self.rooms[room].reserved or room in exam.opened_rooms
        return room in only

    def needs_of(self, sitting: Sitting) -> frozenset[str]:
        """The features that each of its rooms must have."""
        exam = self.exams[sitting.exam]
        exempt = sitting.kind != "shared" and exam.apart_rooms is not None
        needy = self._with_needs.intersection(sitting.students) if self._with_needs else ()
        return frozenset(() if exempt else exam.needs).union(
            *(self.students[student].needs for student in needy)
        )

    def _could_seat(self, sitting: Sitting) -> bool:
        seats = [room.seats * self.may_use(sitting, r) for r, room in enumerate(self.rooms)]
        most = np.bincount(self.zones, seats).max() if self.splits else max(seats)
        return bool(most >= len(sitting.students))

    @cached_property
    def _with_needs(self) -> set[int]:
        return {number for number, student in enumerate(self.students) if student.needs}

    @cached_property
    def usable_rooms(self) -> Array:
        """Sitting by room: `may_use`."""
        rows: dict[object, list[bool]] = {}
        usable = np.zeros((len(self.sittings), len(self.rooms)), bool)
        for row, sitting in zip(usable, self.sittings, strict=True):
            exam = self.exams[sitting.exam]
            named = exam.rooms, exam.barred_rooms, exam.apart_rooms, exam.opened_rooms
            needs = sitting.kind, exam.roomless, named, self.needs_of(sitting)
            if needs not in rows:
                rows[needs] = [self.may_use(sitting, room) for room in range(len(self.rooms))]
            row[:] = rows[needs]
        return usable

    @cached_property
    def days(self) -> Array:
        """The day of each period, numbered from 0 without gaps."""
        return np.unique([period.day for period in self.periods], return_inverse=True)[1]

    def is_alone(self, sitting: Sitting) -> bool:
        return sitting.kind == "own" or self.exams[sitting.exam].alone

    def label(self, sitting: Sitting) -> str:
        """It tells of students' arrangements, so it is not for anything that is shared."""
        name = self.exams[sitting.exam].name
        if sitting.kind == "own":
            return f"{name} (own room of {self.students[sitting.students[0]].name})"
        return f"{name} (separate room)" if sitting.kind == "separate" else name


def _numbered(keys: Iterable[object]) -> list[int]:
    numbers: dict[object, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]
