"""The sheet Rules. `FORMS` has every kind of row: its cells, its meaning, and how it is read."""

from collections.abc import Callable, Iterable
from itertools import combinations, pairwise, product
from typing import NamedTuple, TypeVar

import numpy as np

from boa.domains.exam.model import Exam, Room
from boa.domains.exam.policy import (
    MUST,
    Absence,
    Closure,
    Limit,
    PeriodWish,
    Policy,
    RoomWish,
    Rule,
    Spacing,
    Tie,
    TieKind,
    Travel,
)
from boa.domains.exam.sheets.basics import START_HEADINGS, as_typed
from boa.domains.exam.sheets.cross_listing import ONE_PAPER
from boa.domains.exam.sheets.people import DAILY_LIMIT
from boa.domains.exam.sheets.rule_cells import RuleCells, length, limit
from boa.domains.exam.sheets.weights import Weight
from boa.model.arrays import Array
from boa.tables import cells
from boa.tables.book import Book
from boa.tables.cells import quoted
from boa.tables.table import Column, Row

MAX_RULES = 20_000
MAX_TIES = 200_000
MAX_GENERAL_RULES = 20
"""Of the rules about every student's exams, each of which costs as much work as clashes do."""

_Kind = TypeVar("_Kind")


class RulesSheet:
    """What the rows ask of the exams, students, periods and rooms that `read` knows.

    Every row must hold, unless its priority makes it a wish.
    """

    def __init__(self, rows: Iterable[Row], read: RuleCells) -> None:
        self.read = read
        self.ties: list[Tie] = []
        self.daily_limit: int | None = None
        self.overrun: float = read.costs[Weight.OVERRUN]
        exams, periods, rooms = len(read.papers), len(read.periods), len(read.rooms)
        self._may_sit = np.ones((exams, periods), bool)
        self._may_use, self._may_use_apart = np.ones((2, exams, rooms), bool)
        self._barred, self._opened = np.zeros((2, exams, rooms), bool)
        self._has_fixed_rooms, self._has_apart_rooms = np.zeros((2, exams), bool)
        self._sharing_costs = np.zeros(exams)
        self._closed = np.zeros((rooms, periods), bool)
        self._rules: list[Rule] = []
        self._travel: dict[tuple[str, str], tuple[Travel, Row]] = {}
        self._general_rules = 0
        for row in rows if exams else ():
            if row.sound:
                self.row, self.cost = row, read.cost_of(row)
                self.exams = [] if row["rule"] == ONE_PAPER else read.exams_in(row)
                FORMS[row["rule"]].read(self)

    @property
    def policy(self) -> Policy:
        def of(kind: type[_Kind]) -> tuple[_Kind, ...]:
            return tuple(rule for rule in self._rules if isinstance(rule, kind))

        travel = tuple(travel for travel, _ in self._travel.values())
        rules = of(Spacing), of(Limit), of(Absence), of(Closure), travel
        return Policy(*rules, of(PeriodWish), of(RoomWish), allows_clashes=True)

    def applied_to_exam(self, number: int, exam: Exam) -> Exam:
        periods, rooms, apart = (
            table[number] for table in (self._may_sit, self._may_use, self._may_use_apart)
        )
        sharing_cost = float(self._sharing_costs[number])
        return exam._replace(
            periods=None if periods.all() else _members(periods),
            rooms=_members(rooms) if self._has_fixed_rooms[number] else None,
            barred_rooms=_members(self._barred[number]),
            apart_rooms=_members(apart) if self._has_apart_rooms[number] else None,
            opened_rooms=_members(self._opened[number]),
            alone=sharing_cost == MUST,
            sharing_cost=0 if sharing_cost == MUST else sharing_cost,
        )

    def applied_to_room(self, number: int, room: Room) -> Room:
        return room._replace(
            closed=_members(self._closed[number]),
            opening_cost=room.opening_cost + self.read.costs[Weight.OPENED],
        )

    def tie(self, kind: TieKind, minutes: int = 0) -> None:
        row, exams = self.row, self.exams
        if len(exams) < 2 and row.sound and self.read.names_one_exam(row):
            row.fault("exams", "Name two or more exams, with commas between them.")
        # If each is like the next then all are alike. But a wish is paid for by the pair.
        chained = kind in ("same", "same room") and self.cost == MUST
        if self._has_space(len(exams) * (1 if chained else len(exams))):
            pairs = pairwise(exams) if chained else combinations(exams, 2)
            self.ties += [Tie(a, kind, b, self.cost, minutes) for a, b in pairs]

    def order(self, kind: TieKind) -> None:
        others = self.read.exams_in(self.row, "value")
        if others and others == self.exams:
            self.row.fault("value", "An exam cannot come before itself. Name other exams here.")
        if self._has_space(len(self.exams) * len(others)):
            pairs = product(self.exams, others) if kind == "before" else product(others, self.exams)
            self.ties += [Tie(a, kind, b, self.cost) for a, b in pairs if a != b]

    def join_codes(self) -> None:
        """`find_papers` has done so already."""
        if self.cost != MUST:
            said = f"'{ONE_PAPER}' is a fact, so it cannot be a wish. Empty this cell."
            self.row.fault("priority", said)

    def keep_to_periods(self, inside: bool) -> None:
        kept = self.read.periods_in(self.row) == inside
        if self.cost == MUST:
            self._narrow(self._may_sit, kept, "period")
        else:
            self._wish_for_periods(self.cost * ~kept)

    def hold_early(self) -> None:
        if (cost := self.read.cost_of(self.row, self.read.costs[Weight.LOW])) == MUST:
            self.row.fault("priority", "'early' is a wish. For a last date, use 'only in periods'.")
        else:
            days = np.unique([period.day for period in self.read.periods], return_inverse=True)[1]
            self._wish_for_periods(cost * days)

    def keep_to_rooms(self, apart: bool | None) -> None:
        """Those who sit `apart`, or the others. With None, everybody keeps out of the rooms."""
        exams, rooms = self.exams, self.read.rooms_in(self.row)
        kept = ~rooms if apart is None else rooms
        if self.cost < MUST:
            wish = RoomWish(self.row["rule"], tuple(exams), _members(~kept), self.cost, apart)
            self._rules.append(wish)
            self._opened[exams] |= rooms & (apart is False)
        elif apart:
            self._has_apart_rooms[exams] = True
            self._narrow(self._may_use_apart, kept, "room apart")
        else:
            self._has_fixed_rooms[exams] |= apart is False
            self._barred[exams] |= rooms & (apart is None)
            self._narrow(self._may_use, kept, "room")

    def keep_alone(self) -> None:
        self._sharing_costs[self.exams] += self.cost

    def close(self) -> None:
        rooms, spans = self.read.rooms_in(self.row), self.read.spans_in(self.row)
        self._rules.append(Closure(_members(rooms), spans, self.cost))
        for number, period in enumerate(self.read.periods if self.cost == MUST else ()):
            begins = period.start or 0
            if any(start <= begins and begins + period.minutes <= end for start, end in spans):
                self._closed[rooms, number] = True

    def allow_travel(self) -> None:
        """A row that names campuses replaces, for those, one that names none."""
        row, campuses = self.row, sorted({room.campus for room in self.read.rooms} - {""})
        named = row.read("rooms", cells.listing(cells.choice(campuses, "a campus")))
        if row.sound and len(named or campuses) < 2:
            said = "It takes two campuses. See 'campus' on the rooms sheet."
            row.fault("rooms" if named else "rule", said)
        minutes = row.read("value", length)
        for pair in combinations(sorted(named or campuses), 2) if row.sound else ():
            _, earlier = self._travel.get(pair, (None, None))
            if earlier and (earlier["rooms"] is None) == (named is None):
                time = f"The time between {quoted(pair[0])} and {quoted(pair[1])}"
                row.fault("rule", f"{time} is in {earlier.place} too. Keep one.")
                return
            if named or not earlier:
                self._travel[pair] = Travel(pair, minutes, self.cost), row

    def limit_days(self) -> None:
        students, most = self._students(), self.row.read("value", DAILY_LIMIT)
        if most and students is None and self.cost == MUST:
            self.daily_limit = min(most, self.daily_limit or most)
        elif most:
            self._rules.append(Limit(most, students=students, cost=self.cost))

    def limit(self) -> None:
        students = self._students()
        if typed := self.row.read("value", limit):
            self._rules.append(Limit._make((*typed, students, self.cost)))

    def space(self, minutes: int | None = None) -> None:
        students = self._students()
        if minutes != 0:
            self._rules.append(Spacing(minutes, students, self.cost))

    def leave_gap(self) -> None:
        row, minutes = self.row, self.row.read("value", length) or 0
        if row["exams"] is None:
            self.space(minutes)
        elif row["students"] is None:
            self.tie("gap", minutes)
        else:
            row.fault("students", "'least gap' takes exams or students, but not both. Empty one.")

    def excuse_students(self) -> None:
        if (students := self.read.students_in(self.row)) is None:
            self.row.fault("students", "For all students, use the rule 'not in periods'.")
        spans = self.read.spans_in(self.row)
        self._rules.append(Absence(students or frozenset(), spans, self.cost))

    def end_within_period(self) -> None:
        self.overrun += self.cost

    def _students(self) -> frozenset[int] | None:
        students = self.read.students_in(self.row)
        self._general_rules += students is None
        if students is None and self._general_rules > MAX_GENERAL_RULES:
            self.row.fault("rule", f"The limit is {MAX_GENERAL_RULES} such rules for all students.")
        return students

    def _has_space(self, pairs: int) -> bool:
        if len(self.ties) + pairs > MAX_TIES:
            self.row.fault("exams", f"The limit is {MAX_TIES:,} pairs of exams in all. Name fewer.")
        return self.row.sound

    def _wish_for_periods(self, costs: Array) -> None:
        self._rules.append(PeriodWish(self.row["rule"], tuple(self.exams), tuple(costs.tolist())))

    def _narrow(self, allowed: Array, kept: Array, what: str) -> None:
        if not self.row.sound:
            return
        before = allowed[self.exams]
        allowed[self.exams] = after = before & kept
        for place in np.flatnonzero(before.any(axis=1) & ~after.any(axis=1))[:1]:
            name = self.read.papers[self.exams[place]].name
            self.row.fault(
                "rule",
                f"With the rows above, this leaves {quoted(name)} no {what}. "
                "Every row must hold, so put alternatives in one cell, with commas between them.",
            )


class RuleForm(NamedTuple):
    needs: tuple[str, ...]
    read: Callable[[RulesSheet], None]
    about: str
    takes: tuple[str, ...] = ()
    """The cells that it may have as well. If they are `_WHEN`, it needs one of them."""


_EXAMS, _VALUE, _ROOMS, _WHO = ("exams",), ("value",), ("rooms",), ("students",)
_WHEN = ("date", "start")
# fmt: off
FORMS = {
    "same time": RuleForm(_EXAMS, lambda sheet: sheet.tie("same"),
        "The exams are all in one period."),
    "different time": RuleForm(_EXAMS, lambda sheet: sheet.tie("different"),
        "No two of the exams are at one time."),
    "before": RuleForm(_EXAMS + _VALUE, lambda sheet: sheet.order("before"),
        "The exams come before those under Value."),
    "immediately after": RuleForm(_EXAMS + _VALUE, lambda sheet: sheet.order("next"),
        "The exams are in the period after the exam under Value, on its day."),
    ONE_PAPER: RuleForm(_EXAMS, RulesSheet.join_codes,
        "The codes are cross-listed: they are one exam."),
    "only in periods": RuleForm(_EXAMS, lambda sheet: sheet.keep_to_periods(inside=True),
        "The exams are on such a date, at such a start.", _WHEN),
    "not in periods": RuleForm(_EXAMS, lambda sheet: sheet.keep_to_periods(inside=False),
        "The exams avoid such a date and start.", _WHEN),
    "early": RuleForm(_EXAMS, RulesSheet.hold_early,
        "A wish: the sooner the exams are held, the better."),
    "only in rooms": RuleForm(_EXAMS + _ROOMS, lambda sheet: sheet.keep_to_rooms(apart=False),
        "Nobody sits the exams in another room."),
    "not in rooms": RuleForm(_EXAMS + _ROOMS, lambda sheet: sheet.keep_to_rooms(apart=None),
        "The exams never use these rooms."),
    "apart in rooms": RuleForm(_EXAMS + _ROOMS, lambda sheet: sheet.keep_to_rooms(apart=True),
        "Students who sit the exams apart use these rooms, and no others."),
    "same room": RuleForm(_EXAMS, lambda sheet: sheet.tie("same room"),
        "The exams all use one room, whenever they are."),
    "room to itself": RuleForm(_EXAMS, RulesSheet.keep_alone,
        "Each of the exams shares its rooms with no other."),
    "room closed": RuleForm(_ROOMS, RulesSheet.close,
        "The rooms cannot be used on such a date and start.", _WHEN),
    "travel time": RuleForm(_VALUE, RulesSheet.allow_travel,
        "Everybody has this long to change campus. Under Rooms, you may name the campuses.",
        _ROOMS),
    "most exams a day": RuleForm(_VALUE, RulesSheet.limit_days,
        "No student has more exams in a day than the Value.", _WHO),
    "most exams": RuleForm(_VALUE, RulesSheet.limit,
        "No student has more than the Value, such as '2 in 24 hours'.", _WHO),
    "never back to back": RuleForm((), RulesSheet.space,
        "No student sits two periods running on a day.", _WHO),
    "least gap": RuleForm(_VALUE, RulesSheet.leave_gap,
        "So long lies between a student's exams or, if you name exams, between those.",
        _EXAMS + _WHO),
    "student unavailable": RuleForm(_WHO, RulesSheet.excuse_students,
        "The students sit no exam on such a date and start.", _WHEN),
    "within the period": RuleForm((), RulesSheet.end_within_period,
        "Extra time and rest breaks end within the period."),
}
# fmt: on
_KINDS = {name: name for name in FORMS} | {"cross-listed": ONE_PAPER, "cross listed": ONE_PAPER}
_CELLS = {
    "exams": ("exam",),
    "date": ("dates", "day"),
    "start": START_HEADINGS,
    "rooms": ("room",),
    "value": (),
    "students": ("student",),
}
"""With the other headings that each may have."""


def read_rule_rows(book: Book) -> list[Row]:
    """Each has the cells that its rule needs, as they were typed, and no others."""
    columns = [Column("rule", cells.choice(_KINDS, "a rule"), aliases=("constraint",))] + [
        Column(name, as_typed, aliases=aliases, required=False, private=name == "students")
        for name, aliases in (_CELLS | {"priority": ()}).items()
    ]
    table = book.table("rules", columns, aliases=("constraints",), required=False)
    if len(table.rows) > MAX_RULES:
        table.rows[MAX_RULES].fault("rule", f"The limit is {MAX_RULES:,} rules. Join some.")
        return []
    rows = list(table)
    for row in rows:
        _check_form(row)
    return rows


def is_low(row: Row) -> bool:
    return cells.key(row.typed("priority") or "low" * (row["rule"] == "early")) == "low"


def _check_form(row: Row) -> None:
    kind, form = row["rule"], FORMS[row["rule"]]
    for column in _CELLS:
        if row[column] is None and column in form.needs:
            row.fault(column, f"'{kind}' needs something under '{column}'. {form.about}")
        elif row[column] is not None and column not in form.needs + form.takes:
            row.fault(column, f"'{kind}' takes no '{column}'. Empty this cell. {form.about}")
    if form.takes == _WHEN and row["date"] is None and row["start"] is None:
        row.fault("date", f"'{kind}' needs a date, a start or both. Fill one in.")


def _members(chosen: Array) -> frozenset[int]:
    return frozenset(np.flatnonzero(chosen).tolist())
