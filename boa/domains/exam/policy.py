"""Every kind of exam rule. Each says once what it means, as `terms`, and how a breach is worded.

Each breach has a cost, and `MUST` makes it a hard rule. Times are minutes on the session's clock.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, combinations, groupby
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from boa.domains.exam import words
from boa.domains.exam.clock import FAR
from boa.domains.exam.entities import MUST as MUST
from boa.domains.exam.entities import Span as Span
from boa.domains.exam.kernels.tables import (
    EARLIER,
    JUST_EARLIER,
    JUST_LATER,
    LATER,
    NEED,
    ON_ONE_DAY,
    SAME,
)
from boa.domains.exam.terms import (
    CountTerm,
    HoursTerm,
    PairTerm,
    PeriodTerm,
    PresenceTerm,
    RoomTerm,
    SameRoomTerm,
    ShareTerm,
    StaffTerm,
    Term,
    TravelTerm,
    Window,
)
from boa.domains.exam.words import Phrase, fill
from boa.model.arrays import Array
from boa.model.findings import Severity
from boa.model.words import counted

if TYPE_CHECKING:
    from boa.domains.exam.model import Session

_Key = TypeVar("_Key")
TieKind: TypeAlias = Literal["same", "different", "before", "next", "gap", "same room", "lead-in"]

STAFF = "unfilled duties"
"""The rule of the terms that foresee a lack of staff. They steer the search, and are no part of
the cost: the duties themselves are planned, and reported, once there is a timetable."""
NEIGHBOURS = "neighbours differ"

_NOT_LATER = SAME | EARLIER | JUST_EARLIER
_TIES: dict[TieKind, tuple[str, str, int]] = {
    "same": ("same time", "at the same time as", LATER | JUST_LATER | EARLIER | JUST_EARLIER),
    "different": ("different time", "at another time than", SAME),
    "before": ("before", "before", _NOT_LATER),
    "next": ("immediately after", "immediately before", _NOT_LATER | LATER),
    "gap": ("least gap", "at least {} from", SAME),
    "same room": ("same room", "in one room, the same as", 0),
    "lead-in": ("lead-in", "at another time, as its lead-in has the same place, than", SAME),
}
"""The rule's name, what it asks of the first exam, and where the second may not be."""


class Tie(NamedTuple):
    """A rule about two exams, which goes by the clock and counts everybody's extra time.

    With "next", the second is in the period after the first, on the same day. With "gap", there
    are at least `minutes` from the end of either to the start of the other.
    """

    first: int
    kind: TieKind
    second: int
    cost: float = MUST
    minutes: int = 0

    def term(self, session: "Session", pairs: list[tuple[int, int]]) -> Term:
        """For all the pairs that are tied in this way, since there may be very many."""
        rule, asked, relations = _TIES[self.kind]

        def said(pair: Iterable[int], where: str) -> str:
            first, second = (session.exams[exam].name for exam in pair)
            return (
                f"Exam {first} {'must' if self.cost == MUST else 'should'} be "
                f"{asked.format(words.length(self.minutes))} {second}, but they are in {where}."
            )

        def in_periods(at: Array, pair: tuple[int, int], _: object) -> str:
            return said(pair, words.periods(session, at[list(pair)]))

        def in_rooms(pair: tuple[int, int], rooms: Iterable[int]) -> str:
            return said(pair, words.rooms(session, rooms))

        if self.kind != "same room":
            return PairTerm(
                *(session, rule, self.cost, in_periods),
                relations=relations,
                minutes=self.minutes,
                named=pairs,
            )
        own = session.sittings_of  # It does not bind those who sit apart.
        seated = (pair for pair in pairs if all(session.seated([exam]) for exam in pair))
        rows = [(own[a][0], own[b][0]) for a, b in seated if a != b]
        return SameRoomTerm(session, rule, self.cost, in_rooms, named=rows)


class Spacing(NamedTuple):
    """A rule about every two exams of a student. The cost is for each student and pair.

    As a must for everybody, it gives way to exams that are told to follow each other.
    """

    minutes: int | None = None
    """The least time from the end of one to the start of the next. None is "never back to back"."""
    students: frozenset[int] | None = None
    """None is everybody."""
    cost: float = MUST

    def terms(self, session: "Session") -> Iterator[Term]:
        rule, fault, relations = "never back to back", "back to back", JUST_LATER | JUST_EARLIER
        if self.minutes is not None:
            rule, fault, relations = "least gap", f"less than {words.length(self.minutes)} apart", 0

        def say(at: Array, pair: tuple[int, int], students: set[int]) -> Phrase:
            return fill(
                "Exams {exams} are {fault}, in {periods}, for {students}.",
                exams=words.exams(session, pair),
                fault=fault,
                periods=words.periods(session, at[list(pair)]),
                students=words.sitters(session, students),
            )

        is_general = self.students is None and self.cost == MUST
        linked = session.tied("next") if is_general else ()
        yield PairTerm(
            *(session, rule, self.cost, say, self.students),
            public=self.students is None and self.minutes is None,
            relations=relations,
            minutes=self.minutes,
            excused=frozenset(
                p for run in linked for c in combinations(run, 2) for p in (c, c[::-1])
            ),
        )


class Limit(NamedTuple):
    """The most exams that a student may start in any stretch of hours, or of calendar days.

    The cost is for each exam too many, in each of the `Clock.windows`.
    """

    most: int
    length: int = 1
    unit: Literal["hour", "day"] = "day"
    students: frozenset[int] | None = None
    cost: float = MUST

    def terms(self, session: "Session") -> Iterator[Term]:
        stretch = self.length, self.unit
        is_daily = stretch == (1, "day")

        def say(at: Array, student: int, exams: tuple[int, ...]) -> Phrase:
            first = session.periods[at[list(exams)].min()]
            when = f"in the {counted(*stretch)} from {first.name}"
            when = f"on {first.day_name or f'day {first.day}'}" if is_daily else when
            return Phrase(
                f"Student {session.students[student].name} has {counted(len(exams), 'exam')} "
                f"{when} ({words.exams(session, exams)}), and the limit is {self.most}.",
                f"A student has too many exams {when}.",
            )

        rule = "most exams a day" if is_daily else "most exams"
        yield CountTerm(
            session, rule, self.cost, say, self.students, most=self.most, stretch=stretch
        )


class Absence(NamedTuple):
    """When students cannot sit an exam. The cost is for each student and exam."""

    students: frozenset[int]
    spans: tuple[Span, ...]
    cost: float = MUST

    def terms(self, session: "Session") -> Iterator[Term]:
        clock = session.clock
        until = {lead: clock.time_until(self.spans, lead) for lead in np.unique(clock.lead_ins)}
        for student in sorted(self.students):
            say = _in_period(
                session, f"which does not suit student {session.students[student].name}"
            )
            for exam in session.exams_of(student):
                yield PeriodTerm(
                    *(session, "student unavailable", self.cost, say, frozenset([student])),
                    exams=[exam],
                    avoided=until[clock.lead_ins[exam]] < clock.length_for(student, exam),
                    spans=self.spans,
                )


class Closure(NamedTuple):
    """When rooms are booked for something else. The cost is for each room and period in use."""

    rooms: frozenset[int]
    spans: tuple[Span, ...]
    cost: float = MUST

    def terms(self, session: "Session") -> Iterator[Term]:
        def say(period: int, number: int, held: list[int]) -> str:
            room, exams = session.rooms[number], words.sittings(session, held)
            if self.cost < MUST:
                return f"Room {room.name} holds {exams}, against the wish 'room closed'."
            how = "but holds" if period in room.closed else "for part of the time of"
            return f"Room {room.name}, in {session.periods[period].name}, is closed {how} {exams}."

        yield HoursTerm(session, "room closed", self.cost, say, rooms=self.rooms, spans=self.spans)


class Travel(NamedTuple):
    """The time between exams on two campuses. The cost is for each student and journey."""

    campuses: tuple[str, str]
    minutes: int
    cost: float = MUST

    @staticmethod
    def term(session: "Session", journeys: Iterable["Travel"]) -> TravelTerm:
        """One for them all, so that scoring goes through the students' exams only once."""
        campus = np.array([room.campus for room in session.rooms], str)
        minutes, costs = np.zeros((len(campus),) * 2, np.int32), np.zeros((len(campus),) * 2)
        for (one, other), needed, cost in journeys:
            between = (campus[:, None] == one) & (campus == other)
            minutes[between | between.T], costs[between | between.T] = needed, cost

        def say(at: Array, rows: tuple[int, int], rooms: tuple[int, int], who: set[int]) -> Phrase:
            one, other = (session.sittings[row] for row in rows)
            return fill(
                "Exams {exams}, in {periods}, leave less than {time} between {ends}, for {who}.",
                exams=words.exams(session, (one.exam, other.exam)),
                periods=words.periods(session, at[[one.exam, other.exam]]),
                time=words.length(minutes[rooms]),
                ends=words.in_full(campus[list(rooms)]),
                who=words.sitters(session, who.intersection(one.students, other.students)),
            )

        dearest = costs.max(initial=0)
        return TravelTerm(session, "travel time", dearest, say, minutes=minutes, costs=costs)


class PeriodWish(NamedTuple):
    rule: str
    exams: tuple[int, ...]
    costs: tuple[float, ...]
    """What each of the exams pays in each period, as a multiple of the `price`."""
    price: float = 1

    def terms(self, session: "Session") -> Iterator[Term]:
        say = _in_period(session, f"against the wish '{self.rule}'")
        times = np.array(self.costs)
        yield PeriodTerm(
            session, self.rule, self.price, say, public=True, exams=self.exams, avoided=times
        )


class RoomWish(NamedTuple):
    """The cost is for each of the rooms that each sitting of the exams takes."""

    rule: str
    exams: tuple[int, ...]
    avoided: frozenset[int]
    cost: float
    apart: bool | None = None
    """Whether it concerns only those who sit apart, or only the others. None is both."""

    def terms(self, session: "Session") -> Iterator[Term]:
        def say(row: int, room: int) -> str:
            name, exam = session.rooms[room].name, words.sittings(session, [row])
            return f"Room {name} holds {exam}, against the wish '{self.rule}'."

        rows = (row for exam in self.exams for row in session.sittings_of[exam])
        meant = [r for r in rows if self.apart in (None, session.sittings[r].kind != "shared")]
        avoided = np.isin(np.arange(len(session.rooms)), list(self.avoided))
        yield RoomTerm(session, self.rule, self.cost, say, sittings=meant, avoided=avoided)


class Neighbours(NamedTuple):
    """Students who sit side by side have different exams, so none takes over half of a room.

    The cost is for each student past that half.
    """

    rooms: frozenset[int]
    cost: float = MUST

    def terms(self, session: "Session") -> Iterator[Term]:
        seats = np.array([room.seats for room in session.rooms], int)
        halves = np.where(np.isin(np.arange(len(seats)), list(self.rooms)), -(-seats // 2), FAR)

        def say(row: int, room: int, taken: int) -> str:
            return (
                f"Exam {words.sittings(session, [row])} takes {taken:,} of the {seats[room]:,} "
                f"seats in room {session.rooms[room].name}. With more than {halves[room]:,}, some "
                "of its students sit side by side."
            )

        yield ShareTerm(session, NEIGHBOURS, self.cost, say, seats=halves)


class Staffing(NamedTuple):
    """The people that rooms need, and those that there are. The cost is for each who is lacking."""

    needs: tuple[tuple[tuple[int, int], ...], ...]
    """By room and pool: one person for each so many students, or 0, and the fewest people."""
    windows: tuple[Window, ...]
    cost: float

    def terms(self, session: "Session") -> Iterator[Term]:
        needs = np.array([list(own) for own in self.needs], NEED)
        windows = [
            own._replace(periods=tuple(p for p in own.periods if p >= session.first_open))
            for own in self.windows
        ]
        yield StaffTerm(
            session, STAFF, _staff_cost(session, self.cost), str, needs=needs, windows=windows
        )


class Examiner(NamedTuple):
    """Somebody attends each of these exams. The cost is for each two that she cannot both."""

    exams: tuple[int, ...]
    once_a_day: bool
    cost: float

    def terms(self, session: "Session") -> Iterator[Term]:
        rows = [own[0] for exam in self.exams if (own := session.seated([exam]))]
        pairs, relations = list(combinations(rows, 2)), SAME | ON_ONE_DAY * self.once_a_day
        cost = _staff_cost(session, self.cost)
        yield PresenceTerm(session, STAFF, cost, str, named=pairs, relations=relations)


Rule: TypeAlias = (
    Spacing | Limit | Absence | Closure | PeriodWish | RoomWish | Neighbours | Staffing | Examiner
)


class Regulations(NamedTuple):
    spacings: tuple[Spacing, ...] = ()
    limits: tuple[Limit, ...] = ()
    absences: tuple[Absence, ...] = ()
    closures: tuple[Closure, ...] = ()
    travel: tuple[Travel, ...] = ()
    """At most one for each two campuses."""
    period_wishes: tuple[PeriodWish, ...] = ()
    room_wishes: tuple[RoomWish, ...] = ()
    allows_clashes: bool = False
    """Whether the last resorts, such as a clash, are better than an exam without a period."""
    neighbours: tuple[Neighbours, ...] = ()
    staffing: Staffing | None = None
    examiners: tuple[Examiner, ...] = ()

    @property
    def rules(self) -> Iterator[Rule]:
        """All but those of travel."""
        kinds = self.spacings, self.limits, self.absences, self.closures
        staff: list[Rule] = [*self.examiners, *filter(None, [self.staffing])]
        return chain(*kinds, self.period_wishes, self.room_wishes, self.neighbours, staff)


def terms_of(session: "Session") -> Iterator[Term]:
    """Of the rules that hold in every session, and of those that its records and policy add."""
    yield from _period_lengths(session)
    yield from _allowed_periods(session)
    yield session.clashes
    yield from _allowed_rooms(session)
    hard = dict.fromkeys(tie for tie in session.ties if tie.cost == MUST)
    ties = *hard, *(tie for tie in session.ties if tie.cost < MUST)
    for alike, own in groupby(ties, lambda tie: tie._replace(first=0, second=0)):
        yield alike.term(session, [(tie.first, tie.second) for tie in own])
    for rule in *_daily_limits(session), *_closed_periods(session), *session.policy.rules:
        yield from rule.terms(session)
    if session.travel.minutes.any():
        yield session.travel


def _staff_cost(session: "Session", cost: float) -> float:
    """In a re-plan, nobody changes room for a duty's sake, even if several windows count it."""
    return min(cost, session.published.room_change / 16) if session.published else cost


def _in_period(session: "Session", remark: str) -> Callable[[int, int], str]:
    return lambda exam, at: (
        f"Exam {session.exams[exam].name} is in {session.periods[at].name}, {remark}."
    )


def _alike(keys: Iterable[_Key]) -> dict[_Key, list[int]]:
    """The places at which each key stands."""
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return places


def _period_lengths(session: "Session") -> Iterator[Term]:
    """An exam's own minutes fit into its period. Extra time may run past the end, at a cost."""
    overrun, lengths = session.weights.overrun, np.array([p.minutes for p in session.periods])

    def too_long(number: int, at: int) -> str:
        exam, period = session.exams[number], session.periods[at]
        needed = session.minutes_needed[number] if overrun == MUST else exam.minutes
        extra = " with extra time" * (exam.minutes <= period.minutes)
        return (
            f"Exam {exam.name} takes {needed} minutes{extra}, but {period.name} has {lengths[at]}."
        )

    def runs_over(exam: int, at: int) -> str:
        over, period = words.length(session.minutes_needed[exam] - lengths[at]), session.periods[at]
        return (
            f"Extra time in {session.exams[exam].name} runs {over} past the end of {period.name}."
        )

    minutes = zip((exam.minutes for exam in session.exams), session.minutes_needed, strict=True)
    for (own, longest), exams in _alike(minutes).items():
        if (short := lengths < (longest if overrun == MUST else own)).any():
            yield PeriodTerm(session, "period length", MUST, too_long, exams=exams, avoided=short)
        if (passed := ~short & (lengths < longest)).any():
            yield PeriodTerm(
                *(session, "past the period", overrun, runs_over),
                severity=Severity.DRAWBACK,
                exams=exams,
                avoided=passed,
            )


def _allowed_periods(session: "Session") -> Iterator[Term]:
    def say(exam: int, at: int) -> str:
        return f"Exam {session.exams[exam].name} may not be in {session.periods[at].name}."

    for allowed, exams in _alike(exam.periods for exam in session.exams).items():
        if allowed is not None:
            barred = np.ones(len(session.periods), bool)
            barred[list(allowed)] = False
            yield PeriodTerm(
                session, "allowed periods", MUST, say, public=True, exams=exams, avoided=barred
            )


def no_clashes(session: "Session") -> PairTerm:
    def say(at: Array, pair: tuple[int, int], students: set[int]) -> Phrase:
        return fill(
            "Exams {exams} clash in {periods}, for {students}.",
            exams=words.exams(session, pair),
            periods=words.periods(session, sorted(at[list(pair)])),
            students=words.sitters(session, students),
        )

    return PairTerm(session, "clashes", MUST, say, relations=SAME, minutes=0)


def _allowed_rooms(session: "Session") -> Iterator[Term]:
    def say(row: int, number: int) -> str:
        room = session.rooms[number]
        lacking = sorted(session.needs_of(session.sittings[row]) - room.features)
        why = f", which lacks {words.in_full(lacking)}" if lacking else ""
        if session.exams[session.sittings[row].exam].roomless:
            why = ", since it has the rule 'no room'"
        return f"Exam {words.sittings(session, [row])} may not be in room {room.name}{why}."

    for rows in _alike(usable.tobytes() for usable in session.usable_rooms).values():
        if (barred := ~session.usable_rooms[rows[0]]).any():
            yield RoomTerm(session, "allowed rooms", MUST, say, sittings=rows, avoided=barred)


def _daily_limits(session: "Session") -> Iterator[Rule]:
    for most, students in _alike(
        map(session.daily_limits.get, range(len(session.students)))
    ).items():
        if most is not None:
            yield Limit(most, students=frozenset(students))


def _closed_periods(session: "Session") -> Iterator[Rule]:
    starts, ends = session.clock.starts, session.clock.ends
    for closed, rooms in _alike(room.closed for room in session.rooms).items():
        if closed:
            yield Closure(frozenset(rooms), tuple((starts[p], ends[p]) for p in closed))


Policy = Regulations
"""Its name in release 0.2.0, which users' programs import."""
