"""What the cells of a rule mean: which exams, students, rooms and times, and how firmly."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import Literal

import numpy as np

from boa.domains.exam.model import Period, Room, Shown
from boa.domains.exam.policy import MUST, Span
from boa.domains.exam.sheets.basics import means_all
from boa.domains.exam.sheets.cross_listing import Paper
from boa.domains.exam.sheets.days import days_named, list_of_days
from boa.domains.exam.sheets.lookup import Names
from boa.domains.exam.sheets.weights import COST, Costs, Weight, shown_prices
from boa.model.arrays import Array
from boa.tables import cells, times
from boa.tables.cells import CellError, Value, quoted
from boa.tables.sheet import Sheet
from boa.tables.table import Row
from boa.tables.times import MINUTES_IN_DAY

_LARGEST = re.compile(r"(?:the )?(?:(\d{1,5}) largest|largest (\d{1,5}))(?: exams)?")
_OVER = re.compile(r"(?:over|more than) (\d{1,6})(?: students)?")
_LIMIT = re.compile(
    r"(\d{1,3})(?: exams?)? (?:in|per|within)(?: any)? (\d{1,4}) ?(h|d)(?:ours?|rs?|ays?)?"
)


class RuleCells:
    """Each method reads one row. A faulty cell is noted there, and is read as naming nothing."""

    def __init__(
        self,
        papers: Sequence[Paper],
        codes: Names,
        students: Names,
        periods: dict[datetime, Period],
        rooms: Sequence[Room],
        costs: Costs,
        typed_costs: Costs,
    ) -> None:
        self.papers, self.rooms, self.costs = papers, rooms, costs
        self._of_priorities = shown_prices(costs, typed_costs)
        self.shown_prices: dict[float, Shown] = {}
        """Of the prices that the rows have."""
        self.starts, self.periods = tuple(periods), tuple(periods.values())
        self._codes, self._students = codes, students
        self._exam_numbers = {paper.name: number for number, paper in enumerate(papers)}
        self._exam_numbers |= {c: n for n, paper in enumerate(papers) for c in paper.codes}
        self._exam_numbers |= {p.name: n for n, paper in enumerate(papers) for p in paper.parts}
        self._student_numbers = {name: number for number, name in enumerate(students.names)}
        numbers = {room.name: number for number, room in enumerate(rooms)}
        self._room_list = cells.listing(cells.choice(numbers, "on the rooms sheet"))

    def exams_in(self, row: Row, column: str = "exams") -> list[int]:
        named = row.read(column, cells.listing(self._exams))
        return sorted({exam for some in named or () for exam in some})

    def names_one_exam(self, row: Row) -> bool:
        """Whether the cell is one name, be that of an exam of this session or not."""
        typed = row.typed("exams").casefold()
        is_group = typed == "all" or _LARGEST.fullmatch(typed) or _OVER.fullmatch(typed)
        return not (is_group or re.search(r"[^,;|\s][,;|\s]*[,;|]\s*[^,;|\s]", typed))

    def exams_named(self, row: Row) -> set[int]:
        """Those that the cell names by their codes, and not as one of 'all' or the like."""
        return {self._folded[name] for name in _names_in(row, "exams") if name in self._folded}

    def parts_named(self, row: Row) -> Iterator[tuple[Paper, list[Paper]]]:
        """Each sitting of several papers, with those of them that the row names by their codes."""
        typed = _names_in(row, "exams") | _names_in(row, "value")
        for exam in sorted({self._folded[name] for name in typed if name in self._folded}):
            parts = self.papers[exam].parts
            named = [p for p in parts if typed & {n.casefold() for n in (p.name, *p.codes)}]
            if named:
                yield self.papers[exam], named

    @cached_property
    def _folded(self) -> dict[str, int]:
        return {name.casefold(): number for name, number in self._exam_numbers.items()}

    def students_in(self, row: Row) -> frozenset[int] | None:
        """None is everybody."""
        if row.typed("students").casefold() in ("", "all"):
            return None
        named = row.read("students", cells.listing(self._students.read_listed))
        return frozenset(self._student_numbers[name] for name in named or () if name)

    def rooms_in(self, row: Row) -> Array:
        if means_all(row.typed("rooms"), (room.name for room in self.rooms)):
            return np.ones(len(self.rooms), bool)
        return np.isin(np.arange(len(self.rooms)), row.read("rooms", self._room_list) or ())

    def cost_of(self, row: Row, default: float = MUST) -> float:
        cost = row.read("priority", self._priority)
        return default if cost is None else cost

    def sum_of(self, *prices: float) -> float:
        """Of prices that are always paid together. It is shown as the sum of theirs."""
        each = [self.shown_prices.get(price, Shown(price)) for price in prices]
        points, high = sum(own.points for own in each), sum(own.high for own in each)
        if points != sum(prices):
            self.shown_prices[float(sum(prices))] = Shown(float(points), high)
        return sum(prices)

    def periods_in(self, row: Row) -> Array:
        """Those that start on such a date, and at such a time or within such a range of times."""
        chosen = np.ones(len(self.starts), bool)
        if not self.starts:
            return chosen
        on, at = list_of_days(partial(self._on, row.sheet)), cells.listing(self._at)
        for column, read in ("date", on), ("start", at):
            if named := row.read(column, read):
                chosen &= np.isin(np.arange(len(chosen)), [p for some in named for p in some])
        if not chosen.any():
            row.fault("start", "No period has this date and this start. See the periods sheet.")
        return chosen

    def spans_in(self, row: Row) -> tuple[Span, ...]:
        """Whole days, ranges of times on them, or the periods that start at a time."""
        if not self.starts:
            return ()
        named = row.read("date", list_of_days(partial(self._days, row.sheet)))
        days = sorted({day for some in named or [self._all_days()] for day in some})
        spans: list[Span] = []
        for start, end in row.read("start", cells.listing(_times)) or [(0, MINUTES_IN_DAY)]:
            if end is not None:
                spans += [(d * MINUTES_IN_DAY + start, d * MINUTES_IN_DAY + end) for d in days]
                continue
            begins = {day * MINUTES_IN_DAY + start for day in days}
            found = [
                (p.start, p.start + p.minutes)
                for p in self.periods
                if p.start is not None and p.start in begins
            ]
            if not found:
                row.fault(
                    "start",
                    f"No period starts at {times.clock_text(start)} then. See the periods sheet, "
                    "or give an end too, as in 12:00-14:00.",
                )
            spans += found
        return tuple(spans)

    def _exams(self, value: Value) -> tuple[int, ...]:
        typed, every = cells.text(value), range(len(self.papers))
        if typed in self._exam_numbers:
            return (self._exam_numbers[typed],)
        if typed.casefold() == "all":
            return tuple(every)
        if largest := _LARGEST.fullmatch(typed.casefold()):
            by_size = sorted(every, key=lambda exam: -len(self.papers[exam].students))
            return tuple(by_size[: int(largest[1] or largest[2])])
        if over := _OVER.fullmatch(typed.casefold()):
            return tuple(exam for exam in every if len(self.papers[exam].students) > int(over[1]))
        code = self._codes.read_listed(value)
        return (self._exam_numbers[code],) if code in self._exam_numbers else ()

    def _priority(self, value: Value) -> float:
        if re.search(r"\d", cells.text(value)):
            # It is shown as it was typed, and so is a priority that happens to cost the same.
            self._of_priorities.pop(COST(value), None)
            self.shown_prices.pop(COST(value), None)
            return COST(value)
        named = {"high": Weight.HIGH, "medium": Weight.MEDIUM, "low": Weight.LOW}
        costs = {"must": MUST, "hard": MUST} | {name: self.costs[w] for name, w in named.items()}
        if (cost := cells.choice(costs, "a priority")(value)) in self._of_priorities:
            self.shown_prices[cost] = self._of_priorities[cost]
        return cost

    def _all_days(self) -> range:
        return range(self.periods[-1].day + 1)

    def _days(self, sheet: Sheet, value: Value) -> tuple[int, ...]:
        """Counted from the session's first."""
        dates = [self.starts[0].date() + timedelta(day) for day in self._all_days()]
        found = tuple(sorted((day - dates[0]).days for day in days_named(sheet, value, dates)))
        if not found:
            raise CellError(f"No period is on {quoted(value)}. See the periods sheet.")
        return found

    def _on(self, sheet: Sheet, value: Value) -> tuple[int, ...]:
        days = set(self._days(sheet, value))
        fits = [period.day in days for period in self.periods]
        return _periods(fits, f"No period is on {quoted(value)}.")

    def _at(self, value: Value) -> tuple[int, ...]:
        first, end = _times(value)
        fits = [first <= 60 * s.hour + s.minute < (end or first + 1) for s in self.starts]
        when = f"within {quoted(value)}" if end else f"at {times.clock_text(first)}"
        return _periods(fits, f"No period starts {when}.")


def limit(value: Value) -> tuple[int, int, Literal["hour", "day"]]:
    found = _LIMIT.fullmatch(cells.text(value).casefold())
    if not (found and int(found[1]) and int(found[2])):
        raise CellError(
            f"{quoted(value)} is no limit. Write it like 2 in 24 hours, or 3 in 2 days."
        )
    return int(found[1]), int(found[2]), "hour" if found[3] == "h" else "day"


def _times(value: Value) -> tuple[int, int | None]:
    start, end = times.clock_range(value)
    if end is not None and end <= start:
        raise CellError(f"{quoted(value)} does not end after it starts. Use the 24-hour clock.")
    return start, end


def _periods(fits: list[bool], otherwise: str) -> tuple[int, ...]:
    if not any(fits):
        raise CellError(f"{otherwise} See the periods sheet.")
    return tuple(np.flatnonzero(fits).tolist())


def _names_in(row: Row, column: str) -> set[str]:
    return {name.strip().casefold() for name in re.split("[,;|]", row.typed(column))}
