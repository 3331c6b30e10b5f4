"""Exports with a line for each shift: a date, a name, and a code or times."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import cache

from boa.domains.ward.learning.codes import Times, times_in
from boa.domains.ward.learning.grids.blocks import Block
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.day_rows import DayRow, Mark
from boa.domains.ward.learning.grids.duties import DUTY, split_names
from boa.domains.ward.learning.grids.side_columns import is_name_heading
from boa.domains.ward.learning.grids.staff_rows import StaffRow
from boa.model.errors import InputError
from boa.tables import times
from boa.tables.calendar_words import folded
from boa.tables.cells import Value, text

_FEWEST_LINES, _WIDEST = 10, 60
_LONGEST = 6 * 366
_NEARLY_ALL = 0.9
_LINES_A_DAY = 1.5
"""With fewer, the days run down the side of a grid."""
_CLOCK = re.compile(r"(?:^|[ T])(\d\d?:\d\d)(?::\d\d)?( ?[ap]m)?$", re.IGNORECASE)
_SHIFT = re.compile(r"shift|duty|code|dienst|schicht|turn|poste|zmiana|vardiya|смена|班|勤|근무")
_PERSON = re.compile(r"employee|staff|nurse|person|worker|who|mitarbeiter|empleado|agent")
_GRADE = re.compile(r"grade|band|role|position|skill|rank|pgy")

Column = list[str]


def list_block(canvas: Canvas) -> Block | None:
    """The sheet as a grid, if it is such a list."""
    width = max(map(len, canvas.rows), default=0)
    if len(canvas.rows) <= _FEWEST_LINES or width > _WIDEST:
        return None
    dated = {at: _dates(canvas, at) for at in range(width)}
    column = max(dated, key=lambda at: len(dated[at]), default=0)
    dates = dated.get(column, {})
    filled = sum(any(cell != "" for cell in row) for row in canvas.rows)
    if len(dates) < max(_FEWEST_LINES, filled / 2, _LINES_A_DAY * len(set(dates.values()))):
        return None
    rows, days, top = list(dates), list(dates.values()), max(0, min(dates) - 1)
    columns = {at: [canvas.text(row, at) for row in rows] for at in range(width)}
    headings = {at: folded(canvas.text(top, at)) if top not in dates else "" for at in columns}
    clocks = [at for at, cells in columns.items() if _share(cells, _CLOCK) > _NEARLY_ALL / 2]
    clocks = [at for at in clocks if {_clock(cell) for cell in columns[at]} - {"", "00:00"}][:2]
    # A weekday or a week's number only follows from the date.
    others = [at for at in columns if at not in clocks and not _follows(columns[at], days)]
    if not (naming := _name_columns(columns, others, headings, days)):
        return None
    _check_undated(canvas, dates, column, naming[0])
    names = [
        " ".join(filter(None, cells)) for cells in zip(*(columns[at] for at in naming), strict=True)
    ]
    rest = [at for at in others if at not in naming and any(columns[at])]
    grades = [at for at in rest if _GRADE.search(headings[at]) and _follows(columns[at], names)]
    coding = [at for at in rest if _SHIFT.search(headings[at])] or [
        at for at in rest if not clocks and not _follows(columns[at], names)
    ]
    codes = columns[coding[0]] if coding else [""] * len(rows)
    entries = _entries(codes, [columns[at] for at in clocks])
    first, length = min(days), (max(days) - min(days)).days + 1
    if length > _LONGEST:
        raise InputError(
            f"{canvas.source.place} runs from {first} to {max(days)}. Check the years."
        )
    people: dict[str, StaffRow] = {}
    each = split_names(names)
    for line, entry in enumerate(entries if any(entries) else [DUTY] * len(rows)):
        for name in each[names[line]]:
            if folded(name) not in people:
                people[folded(name)] = StaffRow(rows[line], name, [""] * length)
            person, day = people[folded(name)], (days[line] - first).days
            person.groups = [columns[at][line] for at in grades if columns[at][line]]
            if entry not in person.entries[day].split("+"):
                person.entries[day] = "+".join(sorted(filter(None, (person.entries[day], entry))))
    span = (first + timedelta(day) for day in range(length))
    marks = tuple(Mark(when.day, frozenset([when.month]), when.year) for when in span)
    heading = DayRow(frozenset([top]), tuple(range(length)), marks)
    return Block(canvas, heading, list(people.values()), [])


def _dates(canvas: Canvas, column: int) -> dict[int, date]:
    """By row. Day first or month first: whichever reads more cells, or else spans fewer days."""
    meanings = cache(_meanings)
    found = {
        row: own for row in range(len(canvas.rows)) if (own := meanings(canvas.value(row, column)))
    }

    def read(habit: str, other: str) -> dict[int, date]:
        each = (
            (row, own.get(habit) or (other not in own and min(own.values())))
            for row, own in found.items()
        )
        return {row: when for row, when in each if when}

    def merit(dates: dict[int, date]) -> tuple[int, int]:
        return len(dates), (min(dates.values()) - max(dates.values())).days if dates else 0

    return max(read("day first", "month first"), read("month first", "day first"), key=merit)


def _check_undated(canvas: Canvas, dates: dict[int, date], column: int, naming: int) -> None:
    names = {canvas.text(row, naming) for row in dates} - {""}
    for row in range(min(dates), len(canvas.rows)):
        if row not in dates and canvas.text(row, naming) in names:
            raise InputError(f"{canvas.place(row, column)}: This line has no date. Write one in.")


def _meanings(value: Value) -> dict[str, date]:
    if isinstance(value, date):
        when = value.date() if isinstance(value, datetime) else value
        return {"": when} if value.year > 1900 else {}
    words = text(value)
    return times.date_meanings(_CLOCK.sub("", words)) if len(words) >= 5 else {}


def _name_columns(
    columns: dict[int, Column], others: Sequence[int], headings: dict[int, str], days: list[date]
) -> list[int]:
    """Those headed as names, or else the words that best tell a day's lines apart."""
    worded = [at for at in others if sum(map(bool, columns[at])) > len(days) / 2]
    headed = [
        at for at in worded if is_name_heading(headings[at]) and not _SHIFT.search(headings[at])
    ]

    def merit(naming: list[int]) -> tuple[float, bool]:
        lines = set(zip(days, *(columns[at] for at in naming), strict=True))
        has_letters = _share(columns[naming[0]], re.compile(r"^\D+$")) > _NEARLY_ALL
        return round(len(lines) / len(days), 1) + bool(
            _PERSON.search(headings[naming[0]])
        ), has_letters

    if headed:
        is_halved = len(headed) > 1 and not any(" " in cell for cell in columns[headed[0]][:3])
        return headed[: 1 + is_halved]
    best = max(([at] for at in worded), key=merit, default=[])
    return best if best and merit(best)[0] >= _NEARLY_ALL else []


def _entries(codes: Column, clocks: list[Column]) -> list[str]:
    """A code with its times, so that both are read."""
    if len(clocks) < 2:
        return codes if any(codes) or not clocks else list(map(_clock, clocks[0]))
    pairs = [times_in(f"{_clock(a)}-{_clock(b)}") for a, b in zip(*clocks, strict=True)]
    turned = [times_in(f"{_clock(b)}-{_clock(a)}") for a, b in zip(*clocks, strict=True)]
    if _length(turned) < _NEARLY_ALL**2 * _length(pairs):  # The end may stand before the start.
        clocks = clocks[::-1]
    spans: Iterator[str] = (
        f"{_clock(start)}-{_clock(end)}" if _clock(start) and _clock(end) else ""
        for start, end in zip(*clocks, strict=True)
    )
    return [f"{code} {span}".strip() for code, span in zip(codes, spans, strict=True)]


def _length(spans: list[Times | None]) -> int:
    return sum(span[1] - span[0] if span else times.MINUTES_IN_DAY for span in spans)


def _clock(cell: str) -> str:
    """A spreadsheet gives the date alone for its midnight."""
    found = _CLOCK.search(cell)
    return found[0].strip(" T") if found else "00:00" * bool(re.fullmatch(r"\d{4}(-\d\d){2}", cell))


def _share(cells: Column, form: re.Pattern[str]) -> float:
    counts = Counter(filter(None, cells))
    return sum(n for cell, n in counts.items() if form.search(cell)) / max(1, counts.total())


def _follows(cells: Column, keys: Sequence[object]) -> bool:
    """Whether nearly every key has only one value."""
    return _NEARLY_ALL * len(set(zip(keys, cells, strict=True))) <= len(set(keys))
