"""Finding the rows that head a grid with its days."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from boa.domains.ward.learning.grids.canvas import Canvas
from boa.tables import times
from boa.tables.calendar_words import months_named, weekday_readings, words_in
from boa.tables.cells import Value, text
from boa.tables.day_headings import weekdays_in

LONGEST_SKIP = 4
"""From Thursday to Monday, in a grid that leaves out the days on which nobody works."""
_FEWEST_DAYS = 5
_FEWEST_BARE_NUMBERS = 14
"""Fewer, with no weekdays beside them, could be the numbered duties of somebody's week."""
_WIDEST_GAP = 20
"""The columns of totals and names that may stand between one month and the next."""
_WIDEST_DAY = 4
"""In columns. Numbers that stand further apart are those of weeks."""
_NEAR = 2
"""Rows of one heading are at most this far apart."""
_FILLERS = re.compile(r"(?<=\d)(st|nd|rd|th|er)\b|\b(of|de)\b|[ t]00:00(:00)?$|\.0$", re.IGNORECASE)
_NOTE = re.compile(r"(?<=\d [^\W\d]{3}) +[^\W\d].*|(?<=\d\d)(?: +-)? +[^\W\d]{4}.*\d:\d\d.*")
"""What follows the date in "Wed 1 Sep Audit at 14:00"."""
_ORDERS = ("dmy", "mdy", "ymd")

Weekdays = tuple[frozenset[int], ...]


class Mark(NamedTuple):
    """What a heading says of its date."""

    day: int
    months: frozenset[int] = frozenset()
    year: int | None = None


@dataclass(frozen=True)
class DayRow:
    rows: frozenset[int]
    """Those with the days and the weekdays."""
    columns: tuple[int, ...]
    marks: tuple[Mark, ...]
    weekdays: tuple[Weekdays, ...] = ()
    """What each column's weekday could be, in each language that fits."""

    @property
    def is_counted(self) -> bool:
        """Whether the days are only counted off, as in 0, 1, 2 or 1 to 56."""
        return not all(1 <= mark.day <= 31 for mark in self.marks)

    @property
    def is_certain(self) -> bool:
        return bool(self.weekdays) or any(mark.months for mark in self.marks)

    @property
    def width(self) -> int:
        """The columns of one day, such as two for its morning and afternoon."""
        steps = [b - a for a, b in pairwise(self.columns)]
        return Counter(steps or [1]).most_common(1)[0][0]

    @property
    def months(self) -> list[range]:
        """The places of each month's days."""
        turns = [at for at, (a, b) in enumerate(pairwise(self.marks), 1) if b.day <= a.day]
        return [range(*ends) for ends in pairwise([0, *turns, len(self.marks)])]

    def part(self, start: int, stop: int) -> "DayRow":
        weekdays = tuple(reading[start:stop] for reading in self.weekdays)
        return DayRow(self.rows, self.columns[start:stop], self.marks[start:stop], weekdays)


def day_rows(canvas: Canvas) -> list[DayRow]:
    """Every heading of days, from the top down."""
    found: list[DayRow] = []
    for row in range(len(canvas.rows)):
        if not (days := _numbered(canvas, row)):
            if few := _few_days(canvas, row, found[-1] if found else None):
                found.append(few)
            continue
        if days.width > _WIDEST_DAY:
            continue
        days = _with_weekdays(canvas, days)
        if found and row - max(found[-1].rows) <= _NEAR:
            fuller = max(found[-1], days, key=_fullness)
            found[-1] = replace(fuller, rows=found[-1].rows | days.rows)
        elif days.is_certain or len(days.marks) >= _FEWEST_BARE_NUMBERS:
            found.append(days)
    return found or list(_weekdays_alone(canvas))


def _few_days(canvas: Canvas, row: int, above: DayRow | None) -> DayRow | None:
    """The short first or last block of a month: whole dates, or the days after those `above`."""
    filled = [at for at, cell in enumerate(canvas.rows[row]) if cell != ""]
    if len(filled) > _FEWEST_DAYS + 2 or (above and row - max(above.rows) <= _NEAR):
        return None
    parts = {at: part for at in filled if (part := _parts(canvas.value(row, at)))}
    for order in _ORDERS:
        marks = {at: mark for at, part in parts.items() if (mark := _mark(part, order))}
        if above:
            marks = {at: marks[at] for at in takewhile(marks.__contains__, above.columns)}
        run = list(marks.values())
        if (
            not run
            or len(filled) > len(run) + 2
            or any(not _is_next(*two) for two in pairwise(run))
        ):
            continue
        if above:
            corners = ({canvas.text(r, at) for at in range(min(marks))} for r in (row, *above.rows))
            is_alike = next(corners) in list(corners) and bool(run[0].months) == bool(
                above.marks[0].months
            )
            is_sure = (
                is_alike
                and _is_next(above.marks[-1], run[0])
                and (len(run) > 1 or bool(run[0].months))
            )
        else:
            is_sure = (
                len(run) > 1
                and all(mark.year for mark in run)
                and max(marks) - min(marks) < len(run)
            )
        if is_sure:
            named = (
                r
                for r in (row - 1, row + 1)
                if 0 <= r < len(canvas.rows)
                and all(
                    weekdays_in(canvas.value(r, at)) and len(canvas.text(r, at)) > 2 for at in marks
                )
            )
            return DayRow(frozenset([row, *named]), tuple(marks), tuple(run))
    return None


def _is_next(earlier: Mark, later: Mark) -> bool:
    return _step(earlier, later) == 1


def _fullness(days: DayRow) -> tuple[bool, bool, bool, int]:
    first = days.marks[0]
    return first.year is not None, bool(first.months), not days.is_counted, len(days.marks)


def _numbered(canvas: Canvas, row: int) -> DayRow | None:
    parts = {at: part for at, cell in enumerate(canvas.rows[row]) if (part := _parts(cell))}
    if len(set(parts.values())) < _FEWEST_DAYS:
        return None
    weekdays: list[dict[int, frozenset[int]]] = []
    worded = {at: part for at, part in parts.items() if part.words}
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        if readings := weekday_readings([part.words[end] for part in worded.values()]):
            weekdays = [dict(zip(worded, reading, strict=True)) for reading in readings]
            parts |= {at: part._replace(words=part.words[rest]) for at, part in worded.items()}
            break
    # "Wk 2" is no day, but "Day 2" is where all are written so.
    labels = {at: [w for w in part.words if not months_named(w)] for at, part in parts.items()}
    usual = Counter(map(tuple, labels.values())).most_common(1)[0][0]
    parts = {
        at: part._replace(words=part.words[:1]) if is_noted else part
        for at, part in parts.items()
        for is_noted in [tuple(labels[at]) not in (usual, ())]
        # A note may follow a date, as in "Wed 1 Sep AUDIT".
        if not is_noted
        or len(part.numbers) > 1
        or months_named(part.words[0])
        or _is_set(weekdays, at)
    }
    best: dict[int, Mark] = {}
    for order in _ORDERS:
        marks = {at: mark for at, part in parts.items() if (mark := _mark(part, order))}
        best = max(best, _longest_run(marks), key=len)
    if len(best) < _FEWEST_DAYS:
        return None
    readings_here = (tuple(each.get(at, frozenset()) for at in best) for each in weekdays)
    return DayRow(frozenset([row]), tuple(best), tuple(best.values()), tuple(readings_here))


def _is_set(weekdays: list[dict[int, frozenset[int]]], column: int) -> bool:
    return any(reading.get(column) for reading in weekdays)


class _Parts(NamedTuple):
    numbers: tuple[int, ...]
    words: tuple[str, ...] = ()


@lru_cache(4096)
def _parts(value: Value) -> _Parts | None:
    if isinstance(value, date):
        # A day's number that is formatted as a date loads as one of January 1900.
        return _Parts((value.year, value.month, value.day) if value.year > 1900 else (value.day,))
    words = _FILLERS.sub(" ", unicodedata.normalize("NFKC", text(value)))
    words = _NOTE.sub("", words)
    if len(words) > 40 or ":" in words:
        return None
    if words.isdigit() and (whole := times.date_meanings(words)):
        return _parts(min(whole.values()))
    words = re.sub(r"(\d)[年년]|(\d)[月월](?= ?\d)", r"\1\2 ", words)
    words = re.sub(r"(?<=\d)[日일](?= ?[^\s\d])", " ", words)
    numbers = tuple(map(int, re.findall(r"\d+", words)))
    return _Parts(numbers, tuple(words_in(words))) if 1 <= len(numbers) <= 3 else None


def _mark(parts: _Parts, order: str) -> Mark | None:
    numbers, months = parts.numbers, frozenset[int]().union(*map(months_named, parts.words))
    if len(numbers) == 1:
        return Mark(numbers[0], months) if numbers[0] < 1000 else None
    order = "ymd" if numbers[0] > 1900 else order
    if len(numbers) == 2:
        order = order.replace("m" if months else "y", "")
    said = dict(zip(order, numbers, strict=True))
    months = months or frozenset([said["m"]])
    year = said.get("y")
    year = year + 2000 if year is not None and year < 100 else year
    is_date = 1 <= said["d"] <= 31 and months <= set(range(1, 13)) and 1900 < (year or 2000) < 2200
    return Mark(said["d"], months, year) if is_date else None


def _step(earlier: Mark, later: Mark) -> int:
    """About how many days lie from one heading to the next, or 0 if it cannot follow."""
    turns = later.day <= earlier.day
    months = {month % 12 + 1 for month in earlier.months} if turns else earlier.months
    if months and later.months and later.months.isdisjoint(months):
        return 0
    step = later.day + max(0, 28 - earlier.day) if turns else later.day - earlier.day
    return step if step <= LONGEST_SKIP else 0


def _longest_run(marks: dict[int, Mark]) -> dict[int, Mark]:
    """The most headings that follow one another as days do, by column."""
    length: dict[int, int] = {}
    before: dict[int, int] = {}
    for at, mark in marks.items():
        length[at] = 1
        for earlier in range(at - 1, at - _WIDEST_GAP, -1):
            follows = earlier in marks and _step(marks[earlier], mark)
            if follows and length[earlier] >= length[at]:
                length[at], before[at] = length[earlier] + 1, earlier
    run = [max(length, key=length.__getitem__)] if length else []
    while run and run[-1] in before:
        run.append(before[run[-1]])
    run.reverse()
    steps = [_step(marks[a], marks[b]) for a, b in pairwise(run)]
    # A row of counts rises here and there by chance, but not all the way along.
    if 4 * steps.count(1) < 3 * len(steps) or 2 * len(run) < len(marks):
        return {}
    found = {at: marks[at] for at in run}
    for a, b in pairwise(run):
        if marks[b].day - marks[a].day == b - a:  # A heading such as "Xmas" stands for its day.
            found |= {at: marks[a]._replace(day=marks[a].day + at - a) for at in range(a, b)}
    return dict(sorted(found.items()))


def _with_weekdays(canvas: Canvas, days: DayRow) -> DayRow:
    (own,) = days.rows
    for row in sorted(range(own - _NEAR, own + _NEAR + 1), key=lambda row: abs(row - own))[1:]:
        if 0 <= row < len(canvas.rows) and (readings := _weekdays(canvas, row, days.columns)):
            return replace(days, rows=days.rows | {row}, weekdays=readings)
    return days


def _weekdays(canvas: Canvas, row: int, columns: Sequence[int]) -> tuple[Weekdays, ...]:
    return tuple(map(tuple, weekday_readings([canvas.text(row, at) for at in columns])))


def _weekdays_alone(canvas: Canvas) -> Iterator[DayRow]:
    for row, cells in enumerate(canvas.rows):
        worded = [at for at, cell in enumerate(cells) if isinstance(cell, str) and cell]
        # Leave out the first cell, which may be "Name", so that one week is enough.
        if len(worded) >= _FEWEST_DAYS and (readings := _weekdays(canvas, row, worded[1:])):
            known = [at for at, days in zip(worded[1:], readings[0], strict=True) if days]
            whole = _weekdays(canvas, row, [worded[0], *known])
            known = [worded[0], *known] if whole and whole[0][0] else known
            marks = (Mark(0),) * len(known)
            yield DayRow(frozenset([row]), tuple(known), marks, _weekdays(canvas, row, known))
