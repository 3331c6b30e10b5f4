"""Moving one exam, and where else it could go. The plain scorer judges every move."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from boa.domains.exam import events, given, scorer, words
from boa.domains.exam.changes import set_aside
from boa.domains.exam.hard_rules import clashes
from boa.domains.exam.model import UNPLACED, Placement
from boa.domains.exam.policy import STAFF
from boa.domains.exam.questions.seatings import Seating, seatings
from boa.domains.exam.sheets.problem import SheetExams
from boa.domains.exam.timetable import Timetable, reseated
from boa.model.arrays import Array, Schedule
from boa.model.errors import InputError
from boa.model.findings import Finding, Severity
from boa.model.problem import Problem
from boa.model.words import counted

_SOUND_SEATINGS = 2
"""How many seatings that break no rule are compared for their cost."""
_NO_SEATS = "seats for all"


@dataclass(frozen=True)
class Move:
    """What it would mean to hold an exam in a period, with every other exam where it is."""

    exams: tuple[str, ...]
    """The exam, then any that must be at the same time, and so move with it."""
    period: str
    current: bool
    """Whether this is the timetable as it stands."""
    clashes: int
    """Its students who would have to be in another exam at once."""
    back_to_backs: int
    """Its students who have an exam in the period just before or after, on the same day."""
    rooms: dict[str, int]
    """Its students in each room."""
    cost: float
    """Of the whole timetable after the move."""
    change: float
    """Of that cost. Below 0, the move is an improvement."""
    high_wishes: int
    """How many more times a high wish is unmet, or fewer. That outweighs the rest of the cost."""
    changes: dict[str, float]
    """The same by rule, for the rules whose cost changes."""
    broken: tuple[Finding, ...]
    """The hard rules that the exam would break there."""
    short_of_staff: bool
    """Whether, by a count of who is free, more invigilators or examiners would be lacking."""
    solution: Schedule = field(repr=False, compare=False)
    """The timetable after the move, as the array that the problem's methods take."""

    @property
    def possible(self) -> bool:
        return not self.broken

    @property
    def rank(self) -> tuple[float, ...]:
        """Lower is better."""
        return len(self.broken), self.short_of_staff, self.high_wishes, self.cost

    @property
    def sentence(self) -> str:
        """For the office: it may name students."""
        if self.broken:
            return f"{self.period}: {' '.join(finding.sentence for finding in self.broken)}"
        rooms = words.in_full(f"{room} ({seats})" for room, seats in self.rooms.items())
        cost = f"The cost {'rises' if self.change > 0 else 'falls'} by {abs(self.change):,.10g}."
        more = f"{abs(self.high_wishes):,} {'more' if self.high_wishes > 0 else 'fewer'}"
        return (
            f"{self.period}: {'as now' if self.current else 'possible'}{rooms and f', in {rooms}'}"
            f", with {counted(self.back_to_backs, 'student')} back to back. "
            f"{cost if self.change else 'The cost is the same.'}"
            f"{f' Unmet high wishes: {more}.' * bool(self.high_wishes)}"
            f"{' Invigilators would be short.' * self.short_of_staff}"
        )


def where_else(
    problem: Problem[Any],
    timetable: given.AnyTimetable,
    exam: str,
    rooms: Iterable[str] | None = None,
) -> list[Move]:
    """A `Move` of an exam to each period, in the order of time. No other exam gives way to it.

    Args:
        problem: An exam session.
        timetable: A result, its `solution`, or a timetable's file.
        exam: The exam's code.
        rooms: The rooms to choose from, for the students who do not sit apart. By default, any.
    """
    mover = _Mover(problem, timetable, exam)
    only = mover.rooms_named(rooms)
    return [mover.to(period, only) for period in range(len(mover.session.periods))]


def move_exam(
    problem: Problem[Any],
    timetable: given.AnyTimetable,
    exam: str,
    period: str | datetime,
    rooms: Iterable[str] | None = None,
) -> Move:
    """Move an exam to a period and seat it, even if that breaks a rule. See `Move.solution`.

    Args:
        problem: An exam session.
        timetable: A result, its `solution`, or a timetable's file. It is not changed.
        exam: The exam's code.
        period: The period's start, or its name, such as "Tue 11 May 09:00".
        rooms: The rooms to choose from, for the students who do not sit apart. By default, any.
    """
    mover = _Mover(problem, timetable, exam)
    return mover.to(given.period_number(mover.problem, period), mover.rooms_named(rooms))


class _Mover:
    def __init__(self, problem: Problem[Any], timetable: given.AnyTimetable, name: str) -> None:
        problem = problem.original if isinstance(problem, SheetExams) else problem
        self.problem = given.exam_problem(problem)
        self.session = session = self.problem.session
        self.schedule = given.schedule_of(problem, timetable)
        self.now = Timetable(session, self.schedule)
        score = scorer.score(self.now)
        self.staff_cost, self.score = score.costs.get(STAFF, 0), set_aside(score)
        self.broken_now = set(self.score.of(Severity.BROKEN))
        exam = given.exam_number(self.problem, name)
        group = next((group for group in events.same_time_groups(session) if exam in group), [])
        self.exams = list(dict.fromkeys([exam, *group]))
        self.names = tuple(session.exams[own].name for own in self.exams)
        self.sittings = [sitting for own in self.exams for sitting in session.sittings_of[own]]
        self.busy = self._busy()

    def rooms_named(self, rooms: Iterable[str] | None) -> list[int] | None:
        names = [room.name for room in self.session.rooms]
        wanted = [rooms] if isinstance(rooms, str) else rooms or ()
        if wanted and self.session.exams[self.exams[0]].roomless:
            raise InputError(f"{self.names[0]} has the rule 'no room'. Choose only its period.")
        return [given.number_of(room, names, "a room") for room in wanted] or None

    def to(self, period: int, only: list[int] | None = None) -> Move:
        as_now = {sitting: self.now.placements[sitting] for sitting in self.sittings}
        is_here = all(placement.period == period for placement in as_now.values())
        if is_here and not only:
            return self._judged(period, as_now)
        moves: list[Move] = []
        for seating in seatings(self.now, self.sittings, period, only):
            moves.append(move := self._judged(period, seating))
            if len(moves) == 1 and move.broken and self._no_room_would_help(move, period):
                break
            if sum(own.possible for own in moves) == _SOUND_SEATINGS:
                break
        return min(moves, key=lambda own: own.rank)

    def _no_room_would_help(self, move: Move, period: int) -> bool:
        if move.clashes or not self.session.rooms:
            return True
        unseated = self._judged(period, dict.fromkeys(self.sittings, Placement(period)))
        return any(finding.rule != _NO_SEATS for finding in unseated.broken)

    def _judged(self, period: int, seating: Seating) -> Move:
        session, before = self.session, self.score.costs
        solution = reseated(self.schedule, seating)
        after = Timetable(session, solution)
        score = scorer.score(after)
        staff_cost, score = score.costs.get(STAFF, 0), set_aside(score)
        clashing = (who for pair, who in clashes(after).items() if {*pair} & {*self.exams})
        rooms: dict[str, int] = {}
        for room, seats in sorted(pair for own in seating.values() for pair in own.rooms):
            rooms[session.rooms[room].name] = rooms.get(session.rooms[room].name, 0) + seats
        changes = {
            rule: score.costs.get(rule, 0) - before.get(rule, 0) for rule in before | score.costs
        }
        return Move(
            exams=self.names,
            period=session.periods[period].name,
            current=all(self.now.placements[own] == seating[own] for own in seating),
            clashes=len(set().union(*clashing)),
            back_to_backs=int(self.busy[:, session.clock.back_to_back[period]].any(axis=1).sum()),
            rooms=rooms,
            cost=float(score.cost),
            change=float(score.cost - self.score.cost),
            high_wishes=round(sum(score.tiers.values()) - sum(self.score.tiers.values())),
            changes={rule: float(change) for rule, change in changes.items() if change},
            broken=tuple(
                finding
                for finding in score.of(Severity.BROKEN)
                if finding not in self.broken_now or set(finding.subjects) & set(self.names)
            ),
            short_of_staff=bool(staff_cost > self.staff_cost),
            solution=solution,
        )

    def _busy(self) -> Array:
        """The moving students by period: whether they sit another exam then."""
        session, at = self.session, self.now.periods.copy()
        at[self.exams] = UNPLACED
        students = sorted({s for exam in self.exams for s in session.exams[exam].students})
        held = at[:, None] == np.arange(len(session.periods))
        return np.asarray(session.enrolments[:, students].T @ held > 0)
