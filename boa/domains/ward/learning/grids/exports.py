"""Proposing the layout of a sheet with a line for each shift. Its columns are a canvas's rows."""

from collections.abc import Sequence

from boa.domains.ward.learning.codes import Meaning, worded_meaning
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.day_rows import DayRow, dated, day_rows, whole_dates
from boa.domains.ward.learning.grids.duties import has_clocks, is_name
from boa.domains.ward.learning.grids.layout import Area, Layout
from boa.domains.ward.learning.grids.side_columns import (
    follows,
    heading_in_list,
    heads_duties,
    heads_people,
    is_name_heading,
)

FEWEST_LINES, WIDEST = 4, 60
_NEARLY_ALL = 0.9
_LINES_A_DAY = 1.5
"""With fewer, and no headings that say otherwise, the days run down the side of a grid."""


def dates_of_list(sheet: Canvas, across: Sequence[DayRow]) -> DayRow | None:
    """The column that dates most of the lines, unless the days that run `across` say more."""
    if sheet.width > WIDEST:
        return None
    canvas, rows = sheet.turned, range(sheet.width)
    found = [days for row in rows if (days := dated(canvas, row))] or day_rows(canvas, rows)
    best = max(found, key=lambda days: sum(map(len, days.spans)), default=None)
    sure = [days for days in across if days.is_certain]
    fewest = max(FEWEST_LINES, sum(map(bool, sheet.rows)) / 2, 3 * sum(len(d.marks) for d in sure))
    if not best or sum(map(len, best.spans)) < fewest:
        return None
    beside = (whole_dates(sheet, line) for line in whole_dates(canvas, min(best.rows)))
    if len(best.marks) == 1 and any(len(set(own.values())) >= FEWEST_LINES for own in beside):
        return None  # It is only the first in a row of dates.
    return None if any(days.is_counted or _is_titled(canvas, best) for days in sure) else best


def _is_titled(canvas: Canvas, days: DayRow) -> bool:
    """Whether each date stands over its lines, in a column that goes on with other things."""
    return bool(days.dates) and days.columns[0] not in whole_dates(canvas, min(days.rows))


def _names_shifts(cells: Sequence[str]) -> bool:
    return sum(worded_meaning(cell) is Meaning.WORK for cell in cells) > _NEARLY_ALL * len(cells)


class Export:
    def __init__(self, canvas: Canvas, days: DayRow) -> None:
        day_of = {at: day for day, span in enumerate(days.spans) for at in span}
        self._days, self._when = days, list(day_of.values())
        rows = range(len(canvas.rows))
        self._lines = lines = {row: canvas.texts(row, day_of) for row in rows}
        self._headings = {row: heading_in_list(canvas, row, days.extent) for row in rows}
        self._clocks = [row for row in rows if has_clocks(lines[row])][:2]
        used = (*self._clocks, *(() if _is_titled(canvas, days) else days.rows))
        others = [row for row in rows if row not in used and any(lines[row])]
        self._what = [row for row in others if heads_duties(self._headings[row])]
        self._who = [r for r in others if heads_people(self._headings[r]) and r not in self._what]
        self._is_dense = len(day_of) >= _LINES_A_DAY * len(days.spans)
        # A weekday or a week's number only follows from the date.
        self._others = [
            row
            for row in others
            if row in self._who
            or (row in self._what and len(set(lines[row])) == 1)
            or not (self._is_dense and follows(lines[row], self._when))
        ]

    @property
    def layout(self) -> Layout | None:
        if not (names := self._names()):
            return None
        extent = self._days.extent
        area, who = Area.around(names, extent), self._lines[names[0]]
        rest = [row for row in self._others if row not in area.rows]
        coding = [row for row in rest if row in self._what or _names_shifts(self._lines[row])]
        coding += [row for row in rest if not self._clocks and not follows(self._lines[row], who)]
        duties = [Area.around([row], extent) for row in (*coding[:1], *self._clocks)]
        if len(names) > 1 and not (self._who or duties) and extent.start:
            duties.append(Area.around(names, [extent.start - 1]))
        return Layout(area, Area.around(self._days.rows, extent), tuple(duties))

    def _names(self) -> list[int]:
        """The likeliest line of names, and then those with surnames or with further people."""
        best = max(self._others, key=self._merit, default=None)
        if best is None or self._merit(best)[0] < _NEARLY_ALL:
            return []
        own, known = self._lines[best], set(self._lines[best]) - {""}
        is_headed = self._who == [best] and (len(self._what) == 1 or len(self._clocks) == 2)
        if not self._is_dense and not (is_headed and all(map(is_name, known))):
            return []

        def goes_with(row: int) -> bool:
            cells, is_next = self._lines[row], abs(row - best) == 1 and row not in self._what
            if worded_meaning(self._headings[row]) not in (None, Meaning.WORK):
                return False  # It lists who is away.
            if is_next and is_name_heading(self._headings[row]):
                return not any(" " in cell for cell in own[:3])
            is_post = is_next and self._what and not self._who and not follows(cells, own)
            is_post = is_post and self._merit(row)[0] >= _NEARLY_ALL
            return bool(is_post) or len(known & set(cells)) > len(known) / 3

        return [best, *(row for row in self._others if row != best and goes_with(row))]

    def _merit(self, row: int) -> tuple[float, float, int]:
        """Names tell a day's lines apart."""
        cells, is_headed = self._lines[row], row in self._who
        filled = [(day, cell) for day, cell in zip(self._when, cells, strict=True) if cell]
        share = sum(is_name(cell) for _, cell in filled) / len(filled)
        is_likely = is_headed or (2 * share > 1 and 2 * len(filled) > len(cells))
        apart = round(len(set(filled)) / len(filled), 1) * is_likely
        said = is_headed * (1 + 2 * is_name_heading(self._headings[row])) - (row in self._what)
        return apart + said, round(share, 1), len(set(cells))
