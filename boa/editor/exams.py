"""An exam timetable in the editor."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Self

from pydantic import Field

from boa.domains.exam import given
from boa.domains.exam.changes import CHANGED_PERIODS, CHANGED_ROOMS
from boa.domains.exam.day.papers import exam_day
from boa.domains.exam.model import UNPLACED
from boa.domains.exam.questions.moves import move_exam, where_else
from boa.domains.exam.questions.pins import with_pins
from boa.domains.exam.sheets.dated_session import Booking, period_name
from boa.domains.exam.sheets.matching import placements
from boa.domains.exam.sheets.problem import SheetExams
from boa.domains.exam.timetable import pack
from boa.editor.plan import Draft, Json, Plan, Step
from boa.model.arrays import Schedule
from boa.model.scored import Scored

_MOST_STUDENTS_FOUND = 8
_CHANGE_RULES = (CHANGED_PERIODS, CHANGED_ROOMS)


class ExamDraft(Draft, frozen=True):
    bookings: list[Booking] = Field(default_factory=list)
    pins: frozenset[str] = frozenset()
    """The exams that keep their periods."""


class ExamPlan(Plan[ExamDraft]):
    kind, noun, draft_type = "exams", "timetable", ExamDraft

    def __init__(self, problem: SheetExams, draft: ExamDraft, earlier: Self | None = None) -> None:
        self.problem, self.draft = problem, draft
        self.scored: Scored
        if earlier and earlier.problem is problem and earlier.draft.bookings == draft.bookings:
            self.scored = earlier.scored
        else:
            self.scored = Scored(problem, pack(placements(problem.dated, draft.bookings)))
        rows = self.scored.solution
        self._periods = [int(rows[own[0], 0]) for own in problem.session.sittings_of]

    @property
    def is_empty(self) -> bool:
        return all(period == UNPLACED for period in self._periods)

    def edits(self) -> dict[str, Callable[..., Step]]:
        return {"move": self.move, "pin": self.pin}

    def questions(self) -> dict[str, Callable[..., Json]]:
        return {"where": self.where, "students": self.students}

    def move(self, exam: str, period: str, room: str = "") -> Step:
        """A moved exam is pinned, so that no solve takes it back."""
        move = move_exam(self.problem, self.scored.solution, exam, period, room or None)
        draft = self.holding(move.solution)
        moved = draft.but(pins=draft.pins.union(move.exams), whole=self.draft.whole)
        return Step(f"Move {exam} to {move.period}", moved)

    def pin(self, exam: str, pinned: bool) -> Step:
        name = self.problem.session.exams[given.exam_number(self.problem, exam)].name
        pins = self.draft.pins | {name} if pinned else self.draft.pins - {name}
        return Step(f"{'Pin' if pinned else 'Unpin'} {name}", self.draft.but(pins=pins))

    def where(self, exam: str) -> Json:
        moves = [
            {
                "period": move.period,
                "current": move.current,
                "clashes": move.clashes,
                "backToBacks": move.back_to_backs,
                "change": self._own_cost(move.changes),
                "rooms": list(move.rooms),
                "broken": [finding.sentence for finding in move.broken],
            }
            for move in where_else(self.problem, self.scored.solution, exam)
        ]
        return {"moves": moves}

    def students(self, words: str) -> Json:
        """Those whose number or name has these words, with their exams. An exact match is first."""
        session, names = self.problem.session, self.problem.dated.student_names
        words = words.strip().casefold()
        found = sorted(
            (own.name.casefold() != words, at, f"{own.name} {names.get(own.name, '')}".strip())
            for at, own in enumerate(session.students)
            if words in f"{own.name} {names.get(own.name, '')}".casefold()
        )
        students = [
            {"name": name, "exams": [exam.name for exam in session.exams if at in exam.students]}
            for _, at, name in found[:_MOST_STUDENTS_FOUND]
        ]
        return {"students": students, "count": len(found)}

    def pinned_problem(self) -> SheetExams:
        exams = enumerate(zip(self.problem.session.exams, self._periods, strict=True))
        pins = {at: now for at, (exam, now) in exams if exam.name in self.draft.pins}
        return with_pins(self.problem, {at: now for at, now in pins.items() if now != UNPLACED})

    def holding(self, solution: Schedule) -> ExamDraft:
        session, pins = self.problem.session, set(self.draft.pins)
        for exam, own, was in zip(session.exams, session.sittings_of, self._periods, strict=True):
            if solution[own[0], 0] != was:
                pins.discard(exam.name)
        bookings = self.problem.dated_timetable(solution).bookings
        return self.draft.but(bookings=bookings, pins=frozenset(pins), whole=True)

    def as_published(self) -> ExamDraft:
        assert self.problem.published is not None
        bookings = self.problem.published.bookings
        return self.draft.but(bookings=bookings, pins=frozenset(), whole=True)

    def extra_files(self, folder: Path) -> list[Path]:
        return exam_day(self.problem, self.scored.solution).write(folder / "papers")

    def layout(self) -> Json:
        dated, session, published = self.problem.dated, self.problem.session, self.problem.published
        seats: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for row in self.problem.dated_timetable(self.scored.solution).bookings:
            seats[row.exam][row.room] += row.students or 0
        was = {row.exam: row.start for row in published.bookings} if published else {}
        exams = [
            {
                "name": exam.name,
                "title": title,
                "codes": list(dated.cross_listed.get(exam.name, ())),
                "students": len(exam.students),
                "period": period,
                "rooms": seats[exam.name],
                "pinned": exam.name in self.draft.pins,
                "was": period_name(start)
                if (start := was.get(exam.name))
                and (period == UNPLACED or start != dated.starts[period])
                else "",
            }
            for exam, title, period in zip(session.exams, dated.titles, self._periods, strict=True)
        ]
        return {
            "periods": [period.name for period in session.periods],
            "rooms": [{"name": room.name, "seats": room.seats} for room in session.rooms],
            "exams": exams,
            "notes": [],
        }

    def view(self) -> Json:
        return super().view() | {"cost": self._own_cost(self.scored.score.costs)}

    @staticmethod
    def _own_cost(costs: dict[str, float]) -> float:
        """Without that of changing a published timetable, which is billions and hides the rest."""
        return float(sum(cost for rule, cost in costs.items() if rule not in _CHANGE_RULES))
