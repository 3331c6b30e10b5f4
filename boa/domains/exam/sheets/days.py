"""The days that a cell names, on the sheets Rules and Invigilators."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from boa.tables import cells, times
from boa.tables.cells import CellError, Reader, T, Value, quoted
from boa.tables.oddities import LONGEST_BREAK
from boa.tables.sheet import Sheet

_WEEKDAYS = re.compile(r"([a-z]+)(?: ?(?:-|–| to ) ?([a-z]+))?", re.IGNORECASE)
_TO = re.compile(r" to | - |–")
_NO_YEAR = re.compile(r"(?=.*[a-z]{3})\D*\d{1,2}\D*", re.IGNORECASE)
_MOST_PARTS = 5
"""Commas cut "Monday, May 10, 2027 to Friday, May 14, 2027" into this many."""


def list_of_days(read: Reader[T]) -> Reader[tuple[T, ...]]:
    """Like `cells.listing`, but a date that is written out in full stays whole."""
    return cells.listing(read, most_parts=_MOST_PARTS)


def days_named(sheet: Sheet, value: Value, days: Sequence[date]) -> set[date]:
    """Those of the session's `days` that are on a weekday or a date, or in a range of either."""
    if isinstance(value, str) and (names := _WEEKDAYS.fullmatch(value)):
        first, last = times.weekday(names[1]), times.weekday(names[2] or names[1])
        return {day for day in days if (day.weekday() - first) % 7 <= (last - first) % 7}
    typed = _TO.split(value, maxsplit=1) if isinstance(value, str) else [value]
    ends = [_day(sheet, end, days) for end in typed]
    if ends[-1] < ends[0]:
        raise CellError(f"{quoted(value)} ends before it begins.")
    if ends[-1] < days[0] - LONGEST_BREAK or ends[0] > days[-1] + LONGEST_BREAK:
        raise CellError(f"{quoted(value)} is months from any period. Correct it, or delete it.")
    return {day for day in days if ends[0] <= day <= ends[-1]}


def _day(sheet: Sheet, value: Value, days: Sequence[date]) -> date:
    """The editor shows "Mon 14 Jun", so people type that. It is in the session's year."""
    for year in sorted({days[0].year, days[-1].year}, reverse=True):
        if isinstance(value, str) and _NO_YEAR.fullmatch(value):
            with suppress(CellError):
                if (day := sheet.interpret(f"{value} {year}", times.day)) <= days[
                    -1
                ] + LONGEST_BREAK:
                    return day
    return sheet.interpret(value, times.day)
