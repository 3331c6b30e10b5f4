"""Finding the rows that head a grid with its days."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache
from itertools import chain, pairwise, starmap, takewhile
from statistics import mode
from typing import NamedTuple

from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.sheets.period import WEEK
from boa.tables import times
from boa.tables.calendar_words import (
    in_english,
    may_be_weekday,
    months_named,
    weekday_readings,
    words_in,
)
from boa.tables.cells import Value, text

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
_BRACKETED = re.compile(r"\d\d? ?[(（]\D+[)）]")
"""A day's number with the name of a holiday."""
CLOCK = re.compile(
    r"(?:^|[ T])(\d\d?:\d\d)(?::\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?( ?[ap]m)?$", re.IGNORECASE
)
_WEEK_OF = re.compile(r"^(w/?[cb]|week (of|commencing|beginning|starting))\W*", re.IGNORECASE)
_HALF_DAY = re.compile(r"(?<=\w{3})\W*[AaPp][Mm]$")
_REGULAR = 0.8
_MOST_CORNER_CELLS = 6
"""Before the weekdays, such as "Name" and "Week"."""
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
    spans: tuple[Sequence[int], ...]
    """The columns of each day, such as two for its morning and afternoon."""
    marks: tuple[Mark, ...]
    weekdays: tuple[Weekdays, ...] = ()
    """What each day's weekday could be, in each language that fits."""
    dates: tuple[date, ...] = ()
    """If the headings are whole dates that need not follow one another, as in a list."""

    @staticmethod
    def of_dates(rows: frozenset[int], spans: Mapping[date, Sequence[int]]) -> "DayRow":
        dates = tuple(sorted(spans))
        marks = tuple(Mark(when.day, frozenset([when.month]), when.year) for when in dates)
        return DayRow(rows, tuple(map(spans.__getitem__, dates)), marks, (), dates)

    @cached_property
    def columns(self) -> tuple[int, ...]:
        return tuple(span[0] for span in self.spans)

    @cached_property
    def extent(self) -> range:
        return range(min(map(min, self.spans)), max(map(max, self.spans)) + 1)

    @property
    def is_counted(self) -> bool:
        """Whether the days are only counted off, as in 0, 1, 2 or 1 to 56."""
        return not all(1 <= mark.day <= 31 for mark in self.marks)

    @property
    def is_certain(self) -> bool:
        return bool(self.weekdays) or 2 * sum(bool(m.months) for m in self.marks) > len(self.marks)

    @property
    def width(self) -> int:
        return mode(map(len, self.spans))

    @cached_property
    def months(self) -> list[range]:
        """The places of each month's days."""
        turns = [at for at, (a, b) in enumerate(pairwise(self.marks), 1) if b.day <= a.day]
        return [range(*ends) for ends in pairwise([0, *turns, len(self.marks)])]

    def part(self, start: int, stop: int) -> "DayRow":
        cut = slice(start, stop)
        weekdays = tuple(reading[cut] for reading in self.weekdays)
        return DayRow(self.rows, self.spans[cut], self.marks[cut], weekdays, self.dates[cut])


def day_rows(canvas: Canvas, rows: range, above: DayRow | None = None) -> list[DayRow]:
    """Every heading of days in the rows, from the top down, after the one `above` them."""
    found = [above] if above else []
    for row in rows:
        last = found[-1] if found else None
        if not (days := _numbered(canvas, row, _FEWEST_DAYS) or _few_days(canvas, row, last)):
            continue
        days = _with_weekdays(canvas, days)
        if days.width > _WIDEST_DAY and not days.is_certain:
            continue
        if last and _continues(last, days):
            found.append(days)
        elif last and row - max(last.rows) <= _NEAR:
            found[-1] = replace(max(last, days, key=_fullness), rows=last.rows | days.rows)
        elif days.is_certain or len(days.marks) >= _FEWEST_BARE_NUMBERS:
            found.append(days)
    if all(days.is_counted for days in found):
        named = (days for row in rows if (days := _weekdays_alone(canvas, row)))
        found += [days for days in named if not any(days.rows & each.rows for each in found)]
        if len(found) == 1 and found[0].weekdays and len(found[0].marks) <= WEEK and not above:
            found = _calendar(canvas, found[0], range(max(found[0].rows) + 1, rows.stop)) or found
    return sorted(found, key=lambda days: min(days.rows))


def _calendar(canvas: Canvas, week: DayRow, rows: range) -> list[DayRow]:
    """Weekdays that stand once, over rows that number the days of each week."""
    found: list[DayRow] = []
    for row in rows:
        cells = canvas.texts(row, week.columns)
        if any(cells) and all(cell.isdecimal() and 0 < int(cell) < 32 for cell in cells if cell):
            places = {int(cell): at for at, cell in enumerate(cells) if cell}
            days = week.part(min(places.values()), max(places.values()) + 1)
            marks = tuple(map(Mark, places))
            run = [*(found[-1].marks[-1:] if found else ()), *marks]
            is_next = all(starmap(_step, pairwise(run))) and all(starmap(_is_next, pairwise(marks)))
            if is_next and len(marks) == len(days.marks):
                found.append(replace(days, rows=frozenset([row]), marks=marks))
    if len(found) < 3:
        return []
    return [replace(found[0], rows=found[0].rows | week.rows), *found[1:]]


def marked_days(canvas: Canvas, rows: range, columns: range) -> DayRow:
    """The heading that the user points at. If it says nothing, each of its cells is a day."""
    canvas = canvas.within(columns)
    found = [days for row in rows if (days := _numbered(canvas, row, 1) or dated(canvas, row))]
    found += [days for row in rows if (days := dated(canvas, row))]
    if found:
        # Days that run on are read past a slip, which whole dates are not.
        fullest = max(
            found, key=lambda d: (len({*chain(*d.spans)}) * (0.95 if d.dates else 1), _fullness(d))
        )
        days = fullest if fullest.dates else _with_weekdays(canvas, fullest)
    else:
        filled = max((list(_changes(canvas, row)) for row in rows), key=len, default=[])
        spans = _spans(canvas, filled or columns)
        named = (_weekdays_alone(canvas, row) for row in rows)
        days = next(filter(None, named), DayRow(frozenset(), spans, (Mark(0),) * len(spans)))
    return replace(days, rows=days.rows | set(rows))


def whole_dates(canvas: Canvas, row: int) -> dict[int, date]:
    """By column. Day first or month first: whichever reads more cells, or else spans fewer days."""
    found = {at: own for at, cell in enumerate(canvas.rows[row]) if (own := _meanings(cell))}

    def read(habit: str, other: str) -> dict[int, date]:
        each = (
            (at, own.get(habit) or (other not in own and min(own.values())))
            for at, own in found.items()
        )
        return {at: when for at, when in each if when}

    def merit(dates: dict[int, date]) -> tuple[int, int]:
        return len(dates), (min(dates.values()) - max(dates.values())).days if dates else 0

    return max(read("day first", "month first"), read("month first", "day first"), key=merit)


def dated(canvas: Canvas, row: int) -> DayRow | None:
    """Whole dates in any order. Where they stand apart, each has the lines up to the next."""
    dates, spans = whole_dates(canvas, row), defaultdict[date, list[int]](list)
    if not dates:
        return None
    is_spaced = len(dates) < _REGULAR * (max(dates) + 1 - min(dates))
    are_titles = is_spaced and len(canvas.rows[row]) - canvas.rows[row].count("") > 3 * len(dates)
    for span in _spans(canvas, list(dates), is_list=True):
        own = takewhile(lambda at: is_spaced and canvas.value(row, at) == "", span[1:])
        spans[dates[span[0]]] += span[1:] or span if are_titles else [span[0], *own]
    return DayRow.of_dates(frozenset([row]), spans)


@lru_cache(4096)
def _meanings(value: Value) -> Mapping[str, date]:
    if isinstance(value, date):
        return {"": date(value.year, value.month, value.day)} if value.year > 1900 else {}
    words = _WEEK_OF.sub("", CLOCK.sub("", text(value)))
    if not 5 <= len(words) <= 40 or not re.search(r"\d\d", words):
        return {}
    foreign = in_english(words) if re.search(r"\b20\d\d\b", words) else []
    return next((own for each in (words, *foreign) if (own := times.date_meanings(each))), {})


def _changes(canvas: Canvas, row: int) -> dict[int, Value]:
    """The filled cells, without those that only repeat the one before."""
    pairs = enumerate(pairwise(["", *canvas.rows[row]]))
    return {at: _unabridged(cell, old) for at, (old, cell) in pairs if cell not in ("", old)}


def _unabridged(cell: Value, before: Value) -> Value:
    """Typed as a number, 2.10 is saved as 2.1."""
    return (
        f"{cell:.2f}"
        if isinstance(cell, float) and text(before).endswith("9") and cell % 1
        else cell
    )


def _spans(canvas: Canvas, starts: Sequence[int], is_list: bool = False) -> tuple[range, ...]:
    """Days of one width may have totals between them. Others each reach to the next."""
    steps = [b - a for a, b in pairwise(starts)] or [1]
    is_regular = steps.count(usual := mode(steps)) >= _REGULAR * len(steps)
    widest = canvas.width if is_list else usual if is_regular else max(steps)
    stops = [*starts[1:], max(canvas.width, starts[-1] + 1)]
    return tuple(range(a, min(b, a + widest)) for a, b in zip(starts, stops, strict=True))


def _few_days(canvas: Canvas, row: int, above: DayRow | None) -> DayRow | None:
    """The short first or last week of a month: whole dates, or the days after those `above`."""
    numbers = sum(bool(_parts(cell)) for cell in canvas.rows[row])
    if numbers < (1 if above or len(canvas.rows[row - 1]) >= _FEWEST_DAYS else 2):
        return None
    filled = _changes(canvas, row)
    if len(filled) > _FEWEST_DAYS + 2 or not (days := _numbered(canvas, row, 1)):
        return None
    run, first = days.marks, days.columns[0]
    if len(filled) > len(run) + 2 or not all(starmap(_is_next, pairwise(run))):
        return None
    if above and _continues(above, days):
        corners = (canvas.label(r, range(first)) for r in (row, *above.rows))
        is_alike = next(corners) in list(corners) or bool(run[0].months)
        is_level = first == above.columns[0] or (first < above.columns[0] and len(run) > 2)
        is_sure = is_alike and is_level and _is_next(above.marks[-1], run[0])
    elif above:
        is_sure = False
    else:
        over = _weekdays_alone(canvas, row - 1) if row else None
        is_sure = bool(over and days.columns[-1] in over.spans[-1] and len(filled) == len(run))
        is_sure |= len(run) > 1 and all(m.year for m in run) and len(days.extent) == len(run)
    spans = tuple(range(at, at + (above or days).width) for at in days.columns)
    return replace(days, spans=spans) if is_sure else None


def _continues(above: DayRow, days: DayRow) -> bool:
    """Whether they are the next week's, or the next block's."""
    last, first = above.marks[-1], days.marks[0]
    is_same = above.marks[0].day == first.day or bool(last.months) != bool(first.months)
    return not is_same and not above.is_counted and bool(_step(last, first))


def _is_next(earlier: Mark, later: Mark) -> bool:
    return _step(earlier, later) == 1


def _fullness(days: DayRow) -> tuple[bool, bool, bool, int]:
    first = days.marks[0]
    return first.year is not None, bool(first.months), not days.is_counted, len(days.marks)


def _numbered(canvas: Canvas, row: int, fewest: int) -> DayRow | None:
    if len(canvas.rows[row]) < fewest:
        return None
    parts = {at: part for at, cell in _changes(canvas, row).items() if (part := _parts(cell))}
    if len(set(parts.values())) < fewest:
        return None
    weekdays: list[dict[int, frozenset[int]]] = []
    worded = {at: part for at, part in parts.items() if part.words}
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        if readings := weekday_readings([part.words[end] for part in worded.values()]):
            weekdays = [dict(zip(worded, reading, strict=True)) for reading in readings]
            parts |= {at: part._replace(words=part.words[rest]) for at, part in worded.items()}
            break
    parts |= {
        at: part._replace(words=())
        for at, part in parts.items()
        if _BRACKETED.fullmatch(canvas.text(row, at))
    }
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
    if len(best) < fewest:
        return None
    readings_here = (tuple(each.get(at, frozenset()) for at in best) for each in weekdays)
    spans = _spans(canvas, list(best))
    return DayRow(frozenset([row]), spans, tuple(best.values()), tuple(readings_here))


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
    """Too few to tell by themselves are read with the rest of their row."""
    if len(columns) < _FEWEST_DAYS and (week := _weekdays_alone(canvas, row)):
        places = [at for at, span in enumerate(week.spans) if not set(span).isdisjoint(columns)]
        if len(places) == len(columns):
            return tuple(tuple(reading[at] for at in places) for reading in week.weekdays)
    words = [_HALF_DAY.sub("", cell) for cell in canvas.texts(row, columns)]
    return tuple(map(tuple, weekday_readings(words)))


def _weekdays_alone(canvas: Canvas, row: int) -> DayRow | None:
    words = {
        at: _HALF_DAY.sub("", c) for at, c in enumerate(canvas.rows[row]) if isinstance(c, str)
    }
    # The second of two S is a Sunday, but the second of two Mondays is its afternoon.
    worded = [at for at, w in words.items() if w and (len(w) < 3 or w != words.get(at - 1))]
    if sum(may_be_weekday(words[at]) for at in worded) < _FEWEST_DAYS:
        return None
    for skipped in range(min(_MOST_CORNER_CELLS, len(worded) - _FEWEST_DAYS) + 1):
        for own in (worded[skipped : skipped + WEEK], worded[skipped : skipped + _FEWEST_DAYS]):
            if any(map(all, weekday_readings([words[at] for at in own]))):
                week = {words[at] for at in own}
                known = [at for at in worded[skipped:] if words[at] in week]
                readings = tuple(map(tuple, weekday_readings([words[at] for at in known])))
                marks = (Mark(0),) * len(known)
                if readings:
                    return DayRow(frozenset([row]), _spans(canvas, known), marks, readings)
    return None
