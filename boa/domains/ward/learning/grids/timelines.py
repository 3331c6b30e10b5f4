"""A day may be a timeline: hours across, and in each person's row a mark for each that she works.

Such a sheet is rewritten in place as a line for each shift, so that it is read as exports are.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from boa.domains.ward.learning.codes import Meaning, times_text, worded_meaning
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.day_rows import whole_dates
from boa.domains.ward.learning.grids.duties import is_name
from boa.domains.ward.learning.grids.staff_rows import is_number, is_total
from boa.tables import times
from boa.tables.cells import CellError, Value

_FEWEST_HOURS, _LONGEST_STEP, _LONGEST_MARK = 6, 120, 2
_NEAR = 3
"""The rows above the hours that may have their date."""
_START = re.compile(r"\d\d?(:\d\d( ?[ap]m)?|h(\d\d(?![h\d]))?| ?[ap]m)", re.IGNORECASE)
"""A bare number is more often a day than an hour."""

_Slots = dict[int, range]
"""The minutes of each column."""


class _Line(NamedTuple):
    row: int
    name: str
    when: date
    marks: list[str]
    slots: _Slots


def with_timelines_as_lines(sheet: Canvas) -> Canvas:
    headings = {row: slots for row in range(len(sheet.rows)) if (slots := _slots(sheet, row))}
    days = dict(_dates(sheet, list(headings)))
    tops = [top for top, _ in days.values()]
    lines = [
        _Line(row, sheet.label(row, range(min(slots))), when, sheet.texts(row, slots), slots)
        for (heading, (_, when)), end in zip(
            days.items(), [*tops, len(sheet.rows)][1:], strict=True
        )
        for slots in [headings[heading]]
        for row in range(heading + 1, end)
    ]
    totals = {line.name for line in lines if is_total(line.name) or _are_counts(line.marks)}
    if not _are_timelines(sheet, lines, totals):
        return sheet
    rows = [cells if row < tops[0] else [] for row, cells in enumerate(sheet.rows)]
    for row, name, when, marks, slots in lines:
        if name and name not in totals:
            own: list[Value] = [when, _shift(marks, slots), *[""] * (len(slots) - 2)]
            rows[row] = [
                *sheet.texts(row, range(min(slots))),
                *own,
                *sheet.rows[row][max(slots) + 1 :],
            ]
    return replace(sheet, cells=replace(sheet.cells, rows=rows, merged=[]))


def _are_timelines(sheet: Canvas, lines: Sequence[_Line], totals: set[str]) -> bool:
    """Not if days run down the side, names stand under the hours, or many rows are figures."""
    marked = [line for line in lines if any(line.marks) and line.name]
    marks = [mark for line in marked for mark in line.marks if mark]
    return (
        3 * sum(line.name in totals for line in marked) < len(marked)
        and 2 * sum(len(mark) > _LONGEST_MARK and is_name(mark) for mark in marks) < len(marks)
        and not any(whole_dates(sheet, line.row) for line in marked)
    )


def _slots(sheet: Canvas, row: int) -> _Slots:
    """If the row has times that rise evenly. Each may stand over several columns."""
    starts = {}
    for at, cell in enumerate(sheet.texts(row, range(len(sheet.rows[row])))):
        if found := _START.match(cell):
            with suppress(CellError):
                starts[at] = times.clock(found[0])
    steps = {(b - a, (starts[b] - starts[a]) % times.MINUTES_IN_DAY) for a, b in pairwise(starts)}
    if len(starts) < _FEWEST_HOURS or len(steps) > 1 or not min(starts):
        return {}
    ((width, minutes),), first = steps, min(starts)
    if not width <= minutes <= _LONGEST_STEP:
        return {}
    edges = [starts[first] + at * minutes // width for at in range(width * len(starts) + 1)]
    return {at: range(*ends) for at, ends in enumerate(pairwise(edges), first)}


def _dates(sheet: Canvas, headings: Sequence[int]) -> Iterator[tuple[int, tuple[int, date]]]:
    """For each heading, the row and the date of its title. Nothing, unless each has one."""
    if not headings:
        return
    above = [range(max(0, row - _NEAR), row + 1) for row in headings]
    titles = [row for rows in above for row in rows]
    # They are read together, since one date alone may not show whether its day comes first.
    cells = [(row, cell) for row in titles for cell in sheet.rows[row]]
    together = replace(sheet, cells=replace(sheet.cells, rows=[[cell for _, cell in cells]]))
    found = [(cells[at][0], when) for at, when in whole_dates(together, 0).items()]
    own = [{title for title in found if title[0] in rows} for rows in above]
    if all(len(each) == 1 for each in own):
        yield from zip(headings, map(min, own), strict=True)


def _are_counts(marks: Sequence[str]) -> bool:
    """A row that counts heads has higher numbers than a person's."""
    filled = set(marks) - {""}
    return all(map(is_number, filled)) and any(m.isdecimal() and int(m) > 1 for m in filled)


def _shift(marks: Sequence[str], slots: _Slots) -> str:
    """From her first mark to her last. A word for time off, or a lone word, stands for the day."""
    worked = [slot for slot, m in zip(slots.values(), marks, strict=True) if m not in ("", "0")]
    word, count = (Counter(mark for mark in marks if len(mark) > 1).most_common(1) or [("", 0)])[0]
    is_away = 2 * count > len(worked) and worded_meaning(word) not in (None, Meaning.WORK)
    if is_away or len(worked) == count == 1:
        return word
    return times_text((worked[0].start, worked[-1].stop)) if worked else ""
