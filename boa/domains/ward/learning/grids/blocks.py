"""Reading a table by its layout, whether boa proposed that or the user marked it."""

from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise

from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.date_parts import with_whole_dates
from boa.domains.ward.learning.grids.day_rows import (
    DayRow,
    Mark,
    day_rows,
    marked_days,
    whole_dates,
)
from boa.domains.ward.learning.grids.duties import NamesInCells
from boa.domains.ward.learning.grids.layout import Area, Layout
from boa.domains.ward.learning.grids.side_columns import beside, grades_in_list
from boa.domains.ward.learning.grids.staff_rows import Body, StaffRow, is_number
from boa.domains.ward.learning.grids.titles import Mention, mentions
from boa.domains.ward.sheets.period import WEEK
from boa.tables import times
from boa.tables.cells import CellError

_MOST_TITLE_ROWS = 12
_MOST_JOINED_CELLS = 10
_LONGEST_STRETCH = 31
"""The days that one line of a list may last."""


@dataclass(frozen=True)
class Block:
    """A table, or its part under one heading of days. The days run across its canvas."""

    canvas: Canvas
    days: DayRow
    layout: Layout
    """As the sheet has it."""
    body: Area
    seen: Collection[int]
    """The rows that were read, or knowingly left."""
    people: list[StaffRow]
    doubtful: Sequence[StaffRow] = ()
    """Rows that may be people's, though hardly anyone else has their codes."""
    passed_over: Sequence[StaffRow] = ()
    """Labelled rows that are empty, or do not look like anybody's."""
    corner: str = ""
    """The words over the names, unless they only say "Name", or else a title over the days."""
    has_names_in_cells: bool = False
    is_export: bool = False
    is_marked: bool = False
    titles: Sequence[Mention] = ()
    start: str = ""
    """Its first day or its month, if the user or its line says."""
    lacks_year: bool = False
    """Whether that of its dates was guessed."""

    @property
    def name(self) -> str:
        row = self.body.rows[0] if self.layout.periods else min(self.days.rows, default=0)
        return f"{self.canvas.name}, {self.canvas.cell(row, self.days.extent[0])}"

    @property
    def is_list(self) -> bool:
        return self.has_names_in_cells and not self.is_export

    @property
    def has_only_numbers(self) -> bool:
        return all(is_number(e) for row in self.people or self.doubtful for e in row.entries if e)

    @cached_property
    def hollow(self) -> set[int]:
        """The places of the days that are empty or crossed out, as 30 February is on a form."""
        days = zip(*(row.entries for row in self.people), strict=True)
        crossed = (not any(map(str.isalnum, "".join(day).lower().replace("x", ""))) for day in days)
        return {at for at, is_crossed in enumerate(crossed) if is_crossed}


def read_marked(sheet: Canvas, layouts: Sequence[Layout], named: Collection[str]) -> list[Block]:
    blocks, (sheet, _) = list[Block](), with_whole_dates(sheet)
    for layout in layouts:
        known = {*named, *(p.name for b in blocks if b.has_names_in_cells for p in b.people)}
        blocks += _marked_table(sheet, layout, known, blocks)
    return blocks


def _marked_table(
    sheet: Canvas, layout: Layout, named: Container[str], earlier: list[Block]
) -> list[Block]:
    """The ranges may go on over further headings of days, as in weeks below one another."""
    canvas, layout = (sheet.turned, layout.turned()) if layout.runs_down else (sheet, layout)
    areas = [area for area in (layout.names, *layout.duties) if area]
    heading = layout.days or Area(range(0), areas[-1].columns)
    if len(heading.columns) == 1 and layout.duties and heading.rows:  # The sheet is one day's.
        days = marked_days(canvas, *heading).part(0, 1)
        days = replace(days, spans=(layout.duties[0].columns,))
    else:
        stop = max(a.columns.stop for a in (heading, *areas) if a.columns[0] <= heading.columns[-1])
        days = marked_days(canvas, heading.rows, range(heading.columns[0], stop))
        days = days.part(0, sum(at in heading.columns for at in days.columns) or 1)
        days = _stretched(canvas, days, heading.rows, layout)
    rows = Area.around([r for area in areas for r in (area.rows[0], area.rows[-1])], [0]).rows
    below = range(max(rows.start, max(days.rows, default=-1) + 1), rows.stop)
    is_list = bool(days.dates) or len(below) < len(rows) - len(days.rows)
    within = canvas.within(range(heading.columns[0], max(heading.columns.stop, days.extent.stop)))
    headings = [days] if is_list or not days.rows else day_rows(within, below, days)
    blocks = list[Block]()
    for days, following in zip(headings, [*headings[1:], None], strict=True):
        start = rows.start if is_list else max(rows.start, max(days.rows, default=-1) + 1)
        own = range(start, min(following.rows) if following else rows.stop)
        top = max(
            (b.body.rows.stop for b in (*earlier, *blocks) if b.body.rows.stop <= start), default=0
        )
        blocks += read_table(canvas, days, layout, own, top, named, is_marked=True)
    if not blocks:
        raise CellError(f"Nobody has a duty in {layout.turned() if canvas.is_turned else layout}.")
    return [replace(blocks[0], start=layout.first or blocks[0].start), *blocks[1:]]


def read_table(
    canvas: Canvas,
    days: DayRow,
    layout: Layout,
    rows: range,
    top: int,
    named: Container[str],
    is_marked: bool = False,
) -> list[Block]:
    """What the layout has in `rows`, with the days across. Titles are looked for from `top`."""
    blocks = []
    for own, start, said in _periods(canvas, layout.periods, rows):
        block = _block(canvas, days, layout, own, named, is_marked) if own else None
        if block and (block.people or block.doubtful):
            first = min(days.rows, default=rows.start)
            above = range(max(top, first - _MOST_TITLE_ROWS), max(days.rows, default=first - 1) + 1)
            side = beside(canvas, days, layout.names.columns if layout.names else range(0))
            titles = list(_titles(canvas, days, above, side))
            titles = [*said, *(title for title in titles if not (said and title.months))]
            blocks.append(replace(block, titles=titles, start=start))
    return blocks


def _block(
    canvas: Canvas,
    days: DayRow,
    layout: Layout,
    rows: range,
    named: Container[str],
    is_marked: bool,
) -> Block:
    names, shown = layout.names, layout.turned() if canvas.is_turned else layout
    body = Area(rows, days.extent)
    if names and names.columns[-1] in days.extent:
        own = range(max(rows.start, names.rows.start), min(rows.stop, names.rows.stop))
        found = NamesInCells(canvas, days, Area(own or rows, names.columns), layout.duties, named)
        grades = grades_in_list(canvas, own, days.extent) if days.dates else {}
        for person in found.people:
            person.groups = grades.get(person.name, [])
        seen = {*rows, *(row for area in layout.duties for row in area.rows if is_marked)}
        seen -= set() if is_marked or days.dates else set(rows) - found.rows
        block = Block(canvas, days, shown, body, seen, found.people, (), found.passed_over)
        return replace(
            block, has_names_in_cells=True, is_export=found.is_export, is_marked=is_marked
        )
    grid = Body(canvas, days, Area(rows, names.columns if names else range(0)), named, is_marked)
    block = Block(canvas, days, shown, body, grid.seen, grid.people, grid.doubtful)
    return replace(block, passed_over=grid.passed_over, corner=grid.corner, is_marked=is_marked)


def _periods(
    canvas: Canvas, area: Area | None, rows: range
) -> Iterator[tuple[range, str, list[Mention]]]:
    """The rows of each week or month, with its first day or else what is said of it."""
    if not area:
        yield rows, "", []
        return
    column = area.columns[0]
    dates = whole_dates(canvas.turned, column)
    labels = {row: label for row in rows if (label := canvas.text(row, column))}
    starts = [row for old, row in pairwise([-1, *labels]) if labels[row] != labels.get(old)]
    for start, stop in pairwise([*starts, rows.stop]):
        said = mentions(canvas.value(start, column))
        yield range(start, stop), str(dates.get(start, "")), said


def _stretched(canvas: Canvas, days: DayRow, rows: range, layout: Layout) -> DayRow:
    """A line may last from one date to another, or for a week. Undated days share the columns."""
    if layout.first and layout.last and layout.manner != "rolling" and days.is_counted:
        count = (times.day(layout.last) - times.day(layout.first)).days + 1
        columns = range(days.extent.start, layout.days.columns.stop if layout.days else 0)
        columns = columns or days.extent
        if count < 1 or len(columns) % count:
            raise CellError(f"{len(columns)} columns cannot be shared among {count} days.")
        width = len(columns) // count
        spans = tuple(columns[at : at + width] for at in range(0, len(columns), width))
        return DayRow(days.rows, spans, (Mark(0),) * count)
    return lasting(canvas, days, rows, layout.manner == "weekly")


def lasting(canvas: Canvas, days: DayRow, rows: Sequence[int], is_weekly: bool) -> DayRow:
    ends = [own for row in rows if (own := whole_dates(canvas, row))]
    if not ends or (len(ends) < 2 and not is_weekly):
        return days
    spans: dict[date, list[int]] = {}
    for at in sorted(set(ends[0]) & set(days.extent)):
        length = WEEK if len(ends) < 2 else (ends[-1].get(at, ends[0][at]) - ends[0][at]).days + 1
        # Weeks that each end on the day of the next handover do not overlap.
        length -= length > 2 and ends[0].get(at + 1) == ends[-1].get(at) and len(ends) > 1
        for day in range(min(max(1, length), _LONGEST_STRETCH)):
            spans.setdefault(ends[0][at] + timedelta(day), []).append(at)
    return DayRow.of_dates(frozenset(rows), spans) if spans else days


def _titles(canvas: Canvas, days: DayRow, rows: range, side: range) -> Iterator[Mention]:
    first = side.start if side.start < days.extent.start else 0
    for row in rows:
        columns = range(first, days.extent.start if row in days.rows else days.extent.stop)
        cells = {at: value for at in columns if (value := canvas.value(row, at)) != ""}
        found = [
            said._replace(column=at)
            for at, value in cells.items()
            for said in mentions(value, at in days.extent)
        ]
        if len(cells) <= _MOST_JOINED_CELLS and not any(said.months for said in found):
            # The year, the month and the words for them may each have a cell.
            found = mentions(canvas.label(row, cells), False)
        yield from found
