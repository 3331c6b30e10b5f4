"""A ward's months. Each is a range of dates, whose history and balances follow from the last."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.balances import closing_balances
from boa.domains.ward.sheets.days import days_column
from boa.domains.ward.sheets.names import LEAVE
from boa.domains.ward.sheets.parts import Duties
from boa.domains.ward.sheets.period import MAX_DAYS, WEEK
from boa.domains.ward.sheets.reader import read_spec
from boa.domains.ward.sheets.replanning import Cell
from boa.domains.ward.sheets.spec import WardSpec
from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.office.facts import Changes, Facts, Row
from boa.office.names import PLACE, link, links_in, owner_of
from boa.office.tables import Grids, as_of, live, tables_in, written_out
from boa.tables.book import Book
from boa.tables.cells import CellError, Value, text

if TYPE_CHECKING:
    from boa.office.plan import Plan

SHIFTS, PINS, ABSENCES, WISHES = "shifts", "pins", "absences", "requests"
"""Four separate facts about a person and a date."""
PART_DAYS = "absences for part of a day"
FROM_FILE = "from a roster"
"""The absences that came from a roster's file."""
KNOWN = "known"
"""The days that the workbook gave as its history."""
MONTHS = "months"
DAY_OFF = "-"
HISTORY_DAYS = 17 * WEEK
"""The period over which the Working Time Regulations average hours."""

_BALANCES = ("hours", "nights", "weekends")
_SHORTEST_MONTH = 28
_STILL_ACTING = timedelta(14)
"""A rule for a past date may bear on the days after it."""
Opening = dict[str, list[Value]]
"""Each person's balances."""


def months_in(facts: Facts) -> list[tuple[date, date]]:
    rows = facts.get(MONTHS, {})
    return sorted((date.fromisoformat(first), cast(date, rows[first]["last"])) for first in rows)


def with_month(facts: Facts, first: date, last: date) -> Changes:
    """Other months give up the days that this one has."""
    changes: Changes = {}
    for start, end in months_in(facts):
        if start <= last and first <= end:
            changes[MONTHS, str(start), "last"] = first - timedelta(1) if start < first else ""
            if end > last and start > first:
                changes[MONTHS, str(last + timedelta(1)), "last"] = end
    return changes | {(MONTHS, str(first), "last"): last}


def next_last_day(spec: WardSpec) -> date:
    """As many months again or, if the roster is not of whole months, as many days."""
    first, length = spec.dates[-1] + timedelta(1), len(spec.dates)
    # Four weeks from a Monday may happen to be a February. The history then tells which is meant.
    history = max(map(len, spec.previous))
    by_weeks = length % WEEK == spec.weekday(0) == 0 and history in range(WEEK, HISTORY_DAYS, WEEK)
    if spec.dates[0].day == first.day <= _SHORTEST_MONTH and not by_weeks:
        months = sum(when.day == first.day for when in spec.dates)
        years, month = divmod(first.month - 1 + months, 12)
        return first.replace(first.year + years, month + 1) - timedelta(1)
    return first + timedelta(length - 1)


class Month:
    def __init__(self, plan: "Plan", first: date, last: date) -> None:
        self.plan, self.facts, self.first, self.last = plan, plan.facts, first, last
        self.days = _days(first, last)
        self.tables = as_of(self.facts, first)
        self._tables = tables_in(self.tables)
        self.staff = list(dict.fromkeys(map(owner_of, live(self._tables.get("staff", {})))))

    def cells(self, sheet: str) -> dict[Cell, Value]:
        rows = self.facts.get(sheet, {})
        return {
            (person, day): own[when]
            for person, row in enumerate(self.staff)
            if (own := rows.get(row))
            for day, when in enumerate(self.days)
            if when in own
        }

    @cached_property
    def assigned(self) -> dict[Cell, Value]:
        return self.cells(SHIFTS)

    @cached_property
    def absent(self) -> dict[Cell, Value]:
        return self.cells(ABSENCES)

    @cached_property
    def partly_absent(self) -> dict[Cell, Value]:
        return self.cells(PART_DAYS)

    @property
    def is_planned(self) -> bool:
        """Whether it is more than a few typed cells."""
        return 2 * len(self.assigned.keys() | self.absent) > len(self.staff) * len(
            self.days
        ) and bool(self.assigned)

    def links(self, spec: WardSpec) -> dict[int, str]:
        """What a cell holds for each duty."""
        names = self.plan.names
        return {at: link(names.id("shifts", own.code) or "") for at, own in spec.duties.items()}

    def is_deleted(self, sheet: str, code: str) -> bool:
        """Cells may still have such a shift or absence code, but the page no longer offers it."""
        names, rows = self.plan.names, live(self._tables.get(sheet, {}))
        return bool(names.id(sheet, code)) and code not in map(names.name, rows)

    def reader(self, spec: WardSpec) -> Callable[[Value], Duties]:
        """From a cell, which links to each of its duties."""
        numbers = {links_in(own)[0]: at for at, own in self.links(spec).items()}
        return cache(
            lambda value: frozenset(numbers[row] for row in links_in(value) if row in numbers)
        )

    def left(self, spec: WardSpec, cells: Mapping[Cell, Value]) -> dict[Cell, Duties]:
        """No duty is worked through an absence. It comes back if the absence is withdrawn."""
        read = self.reader(spec)
        left = {cell: read(value) for cell, value in cells.items() if cell not in self.absent}
        partly = left.keys() & self.partly_absent
        return left | {cell: spec.left_to_work(*cell, left[cell]) for cell in partly}

    def solution(self, spec: WardSpec) -> Schedule:
        rows = [[OFF] * len(self.days) for _ in self.staff]
        for (person, day), duties in self.left(spec, self.assigned).items():
            rows[person][day] = spec.choice_of[duties]
        return np.array(rows, np.int8)

    def missed(self, spec: WardSpec) -> dict[Cell, int]:
        read, known = self.reader(spec), spec.sickness & self.assigned.keys()
        return {cell: spec.choice_of.get(read(self.assigned[cell]), OFF) for cell in sorted(known)}

    def completed(self, spec: WardSpec) -> WardSpec:
        """With what the roster adds: any other sets of duties, its pins, and sickness.

        That is worth the duties that it replaces. Nobody foresaw it the night before.
        """
        worked, pinned = (self.left(spec, own) for own in (self.assigned, self.cells(PINS)))
        spec = spec.with_sets((*worked.values(), *pinned.values())).sending(pinned)
        read = self.reader(spec)
        worth = spec.worth_lost(
            {cell: read(own) for cell, own in self.assigned.items() if cell in spec.sickness}
        )
        after_work = (
            (person, day)
            for person, day in spec.sickness
            if self.assigned.get((person, day - 1), DAY_OFF) != DAY_OFF
            and (person, day - 1) not in self.absent
        )
        return replace(spec, leave_worth=worth, taken_ill=frozenset(after_work))

    def read(self, past: Grids, requests: Grids) -> tuple[WardSpec, Book]:
        return self.plan.read(self.grids(past, requests), read_spec)

    def grids(self, past: Grids, requests: Grids) -> Grids:
        """A shift or an absence code that is deleted stays for as long as a cell has it."""
        tables, names = dict(self._tables), self.plan.names
        tables.pop("balances", None)
        for sheet in ("shifts", "absence codes"):
            rows = tables.get(sheet, {})
            gone = (row for row in rows if row and PLACE not in rows[row])
            kept = {row: {**rows[row], PLACE: len(rows)} for row in gone if row in self._used}
            tables[sheet] = {**rows, **kept}
        for sheet, grace in (("cover", timedelta()), ("rules", _STILL_ACTING)):
            rows = tables.get(sheet, {})
            tables[sheet] = {at: row for at, row in rows.items() if not self._is_over(row, grace)}
        grids = written_out(tables, names)
        own = live(tables.get("ward", {})).values()
        settings = [[row.get("setting", ""), row.get("value", "")] for row in own]
        dates: list[list[Value]] = [["first day", self.first], ["last day", self.last]]
        return {**grids, "ward": [["Setting", "Value"], *settings, *dates], **requests, **past}

    def requests(self, last: date | None = None) -> Grids:
        """For the readers or, with a `last` day, for people. An absence hides a wish."""
        days, rows = _days(self.first, last or self.last + timedelta(1)), []
        for row in self.staff:
            wishes, absences, read = (self._row(s, row) for s in (WISHES, ABSENCES, FROM_FILE))
            # A roster says "leave" for sickness too, which must leave no debt and break no rule.
            unsure = (day for day in read if read[day] == absences.get(day) == "leave" and not last)
            cells = {**wishes, **absences, **dict.fromkeys(unsure, "sick")}
            for day, part in self._row(PART_DAYS, row).items():
                cells[day] = f"{part}; {cells.get(day, '')}".removesuffix("; ")
            rows.append([link(row), *(cells.get(day, "") for day in days)])
        return {"requests": self._grid(days, rows)}

    def past(self, opening: Opening, length: int = HISTORY_DAYS) -> Grids:
        """The sheets Previous and Balances."""
        grids: Grids = {}
        days, rows = self._history(length), []
        for row in self.staff:
            shifts, absences = self._row(SHIFTS, row), self._row(ABSENCES, row)
            for day, part in self._row(PART_DAYS, row).items():
                shifts = {**shifts, day: f"{shifts.get(day, DAY_OFF)}; {part}"}
            cells = [_in_history(absences[d]) if d in absences else shifts.get(d, "") for d in days]
            if any(cells):
                rows.append([link(row), *("" if cell == DAY_OFF else cell for cell in cells)])
        if rows:
            grids["previous"] = self._grid(days, rows)
        if rows := [
            [self.plan.names.name(row), *opening[row]] for row in self.staff if row in opening
        ]:
            grids["balances"] = [["Name", *map(str.capitalize, _BALANCES)], *rows]
        return grids

    def opening(self) -> Opening:
        """What was worked in each earlier month, or what Balances says if it was changed since."""
        earlier = [own for own in months_in(self.facts) if own[0] < self.first]
        balances: Opening = {}
        stated: Opening = {}
        for month in (*(Month(self.plan, *own) for own in earlier), self):
            before, stated = stated, dict(month._stated())
            balances |= {row: own for row, own in stated.items() if before.get(row) != own}
            if month is not self and month.is_planned:
                balances |= month._closing(balances)
        return balances

    def _closing(self, opening: Opening) -> Opening:
        def worked_out() -> Opening:
            try:
                spec = self.completed(self.plan.read(grids, read_spec)[0])
            except InputError as error:
                said = f"Open the month from {self.first}, on which this one builds, and mend it."
                raise InputError(said, *error.faults) from None
            closing = closing_balances(spec, self.solution(spec).tolist())
            return {
                row: [round(own.minutes / 60, 2) + 0, own.nights, own.weekends]
                for row, own in zip(self.staff, closing, strict=True)
            }

        grids = self.grids(self.past(opening), self.requests())
        store, name = self.plan.home.store, f"closing {self.first}"
        digest = hashlib.sha256(repr((grids, self.assigned)).encode()).hexdigest()
        if (known := store.kept(name) or [""])[0] != digest:  # Years of months would take seconds.
            known = [digest, worked_out()]
            with suppress(InputError):
                store.take("", {}, {name: known})
        return cast(Opening, known[1])

    def _stated(self) -> Iterator[tuple[str, list[Value]]]:
        for row in live(self._tables.get("balances", {})).values():
            for person in links_in(row.get("name", "")):
                yield person, [row.get(column, "") for column in _BALANCES]

    def _history(self, length: int) -> list[str]:
        """The days up to the first, for as far back as they are known without a break."""
        known = [self._row(KNOWN, ""), *self.facts.get(SHIFTS, {}).values()]
        days = _days(self.first - timedelta(min(length, MAX_DAYS - 1)), self.first - timedelta(1))
        unknown = (at for at, day in enumerate(days, 1) if not any(day in row for row in known))
        return days[max(unknown, default=0) :]

    @cached_property
    def _used(self) -> set[str]:
        days = _days(self.first - timedelta(MAX_DAYS), self.last + timedelta(1))
        rows = (
            self._row(s, row)
            for s in (SHIFTS, PINS, ABSENCES, PART_DAYS, WISHES)
            for row in self.staff
        )
        values = {row[day] for row in rows for day in row.keys() & days}
        return {own for value in values for own in links_in(value)}

    def _is_over(self, row: Row, grace: timedelta) -> bool:
        """Whether it is only for dates of earlier months or, in looking back, of later ones."""
        if "days" not in row or not re.search(r"\d", text(row["days"])):
            return False
        try:
            when = days_column([self.first]).read(row["days"])
        except CellError:
            return False
        if self.last < self.plan.span[0] and when.dates and min(when.dates) > self.last:
            return not (when.weekdays or when.holidays)
        began = months_in(self.facts)[0][0]
        return when.ends_by(self.first - timedelta(1) - grace) and began < self.first

    def _row(self, sheet: str, row: str) -> Row:
        return self.facts.get(sheet, {}).get(row, {})

    def _grid(self, days: list[str], rows: list[list[Value]]) -> list[list[Value]]:
        names = self.plan.names
        written = {cell: names.written(cell) for cell in {cell for row in rows for cell in row}}
        return [
            ["Name", *map(date.fromisoformat, days)],
            *([written[c] for c in row] for row in rows),
        ]


def _days(first: date, last: date) -> list[str]:
    return [str(first + timedelta(day)) for day in range((last - first).days + 1)]


def _in_history(absence: Value) -> Value:
    """Requests has more ways to say an absence than a roster has."""
    words = text(absence).casefold().partition(" (")[0]
    is_code = links_in(absence) and text(absence) == link(links_in(absence)[0])
    return absence if is_code else words if words in LEAVE else "unavailable"
