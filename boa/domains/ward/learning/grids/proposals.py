"""Proposing the layouts of a sheet's tables, with a doubt wherever the signs are weak."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import groupby, pairwise

from boa.domains.ward.learning.grids.blocks import Block, lasting, read_table
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.date_parts import with_whole_dates
from boa.domains.ward.learning.grids.day_rows import DayRow, dated, day_rows, whole_dates
from boa.domains.ward.learning.grids.exports import FEWEST_LINES, WIDEST, Export, dates_of_list
from boa.domains.ward.learning.grids.layout import Area, Layout
from boa.domains.ward.learning.grids.side_columns import (
    follows,
    has_names,
    heads_people,
    is_name_heading,
    name_columns,
)
from boa.domains.ward.learning.grids.sides import has_people_in_cells
from boa.domains.ward.learning.grids.staff_rows import is_number, names_weekdays
from boa.domains.ward.learning.grids.time_columns import TimeColumns
from boa.domains.ward.learning.grids.titles import mentions
from boa.domains.ward.sheets.period import WEEK

_FEWEST_PEOPLE, _NEARLY_ALL, _SATURDAY = 2, 0.9, 5
_WEEK_NUMBER = re.compile(r"(week|wk|woche|semaine|semana|settimana|line) ?(\d*)", re.IGNORECASE)

SCATTERED = "Its dates do not run day by day."
SWAPPABLE = "The names and the duties could be the other way round."
ROLLING = "The lines look like the weeks of a rota, so everyone moves a line down each week."
WEEKLY = "The dates are a week apart, so each duty is taken to last its whole week."


@dataclass
class Proposal:
    blocks: list[Block] = field(default_factory=list)
    doubts: set[str] = field(default_factory=set)


def propose(sheet: Canvas, named: Collection[str], swaps: bool = False) -> Proposal:
    """`named` codes are known to be entries. With `swaps`, names and duties change places."""
    sheet, lacks_year = with_whole_dates(sheet)
    proposal, across = Proposal(), day_rows(sheet, range(len(sheet.rows)))
    if (days := dates_of_list(sheet, across)) and (layout := Export(sheet.turned, days).layout):
        if titled := _under_titles(sheet.turned, days):
            layout = replace(layout, duties=(titled,)) if len(layout.duties) == 1 else layout
        if swaps and layout.names and layout.duties:
            layout = replace(layout, names=layout.duties[0], duties=(layout.names,))
        if blocks := read_table(sheet.turned, days, layout, range(sheet.width), 0, named):
            return Proposal([replace(block, lacks_year=lacks_year) for block in blocks])
    ways = [(sheet, across), (sheet.turned, day_rows(sheet.turned, range(sheet.width)))]
    for canvas, headings in sorted(ways, key=lambda way: _weight(way[1]), reverse=True):
        _add_tables(proposal, canvas, headings, named, swaps)
        lists = [block for block in proposal.blocks if block.has_names_in_cells]
        if (
            len(lists) < len(proposal.blocks) < 2 * len(lists)
        ):  # The others may be too short to tell.
            proposal, known = Proposal(), {row.name for block in lists for row in block.people}
            _add_tables(proposal, canvas, headings, named, swaps, known)
        if proposal.blocks or _weight(headings)[0] > 2 * WEEK:
            break
    for canvas in (sheet.turned, sheet):
        if not proposal.blocks and (days := _scattered_dates(canvas)):
            proposal = Proposal(doubts={SCATTERED})
            _add_tables(proposal, canvas, [days], named, swaps)
    return proposal


def _weight(headings: Sequence[DayRow]) -> tuple[int, bool]:
    """A column of bare numbers may be nothing but the staff, counted off."""
    sure = sum(len(days.marks) for days in headings if days.is_certain and not days.is_counted)
    return sure, any(days.is_certain for days in headings)


def _add_tables(
    proposal: Proposal,
    canvas: Canvas,
    headings: list[DayRow],
    named: Collection[str],
    swaps: bool,
    people: Collection[str] = (),
) -> None:
    top, known = 0, set(people)
    for heading, below in zip(headings, [*headings[1:], None], strict=False):
        rows = range(max(heading.rows) + 1, min(below.rows) if below else len(canvas.rows))
        if len(headings) == 1 and not any(canvas.label(row, heading.extent) for row in rows):
            rows = range(min(heading.rows))  # The days stand below, or to the right.
        elif not below and sum(block.is_list for block in proposal.blocks) > 1:
            # The last week is no longer than the others. Whatever follows is asked about.
            longest = max(len(block.body.rows) for block in proposal.blocks)
            ends = (row for row in rows[longest:] if not canvas.label(row, heading.extent))
            rows = range(rows.start, next(ends, rows.stop))
        found: list[Block] = []
        for days, side in _side_by_side(canvas, heading, rows) if rows else ():
            own = _up_to_next_table(canvas, days, rows, side)
            days = _without_totals(canvas, days, own)
            layout, doubts = _layout(canvas, days, own, side, known, swaps)
            if days.dates:
                days = lasting(canvas, days, sorted(days.rows), layout.manner == "weekly")
            blocks = read_table(canvas, days, layout, own, top, {*named, *known})
            is_serial = not days.is_certain and len(days.marks) > WEEK and _weight(headings)[1]
            if is_serial and any(block.has_names_in_cells for block in blocks):
                continue  # A numbered list of the staff.
            size = sum(len(block.people) + len(block.doubtful) for block in blocks)
            if size >= (1 if proposal.blocks or found or below else _FEWEST_PEOPLE):
                found += [_trimmed(block, blocks) for block in blocks]
                proposal.doubts |= doubts
        known |= {p.name for b in found if b.has_names_in_cells for p in b.people}
        top = max([rows.start, *(block.body.rows.stop for block in found)])
        proposal.blocks += found
    # A grid of bare numbers beside grids of codes holds hours or totals.
    worded = [block for block in proposal.blocks if not block.has_only_numbers]
    proposal.blocks = worded or proposal.blocks


def _up_to_next_table(canvas: Canvas, days: DayRow, rows: range, side: range) -> range:
    """Such as one of totals, which has "Name" again over headings that are no days."""
    for row in rows[_FEWEST_PEOPLE + 1 :]:
        headings = list(filter(None, canvas.texts(row, days.extent)))
        is_apart = headings and not canvas.label(row - 1, days.extent)
        is_headed = is_apart and is_name_heading(canvas.label(row, side))
        if is_headed and len(set(headings)) == len(headings) and not names_weekdays(headings):
            return range(rows.start, row)
    return rows


def _trimmed(block: Block, table: Sequence[Block]) -> Block:
    """With its ranges cut to the lines that were read."""

    def lines(own: Block) -> list[int]:
        people = [*own.people, *own.doubtful]
        spread = (at for p in people for at in (p.row, p.row + len(p.spare) + len(p.notes)))
        return [*own.seen] if own.has_names_in_cells else list(spread)

    layout = block.layout.turned() if block.canvas.is_turned else block.layout
    rows = Area.around([row for own in table for row in lines(own)], [0]).rows
    canvas, margin = block.canvas, layout.names.columns if layout.names else ()
    while (
        rows.stop in table[-1].seen
        and canvas.rows[rows.stop]
        and not canvas.label(rows.stop, margin)
    ):
        rows = range(rows.start, rows.stop + 1)  # Such as the last person's row of ends.
    names, periods = (area and area._replace(rows=rows) for area in (layout.names, layout.periods))
    duties = tuple(area._replace(rows=rows) for area in layout.duties)
    layout = replace(layout, names=names, periods=periods, duties=duties)
    body = Area.around(lines(block), block.days.extent)
    return replace(block, body=body, layout=layout.turned() if block.canvas.is_turned else layout)


def _layout(
    canvas: Canvas, days: DayRow, rows: range, side: range, known: Container[str], swaps: bool
) -> tuple[Layout, set[str]]:
    """With the doubts about it."""
    if times := TimeColumns.under(canvas, days):
        side = range(side.start, times.starts[0] - 1)
    filled = [row for row in rows if any(canvas.value(row, at) != "" for at in days.extent)]
    dating = [at for at in side if _gives_periods(canvas, days, filled, at)][:1]
    above = range(max(0, min(days.rows) - 1), max(days.rows) + 1 + bool(times))
    columns = name_columns(canvas, filled, [at for at in side if at not in dating], above)
    margin, periods = (Area.around(rows, own) if own else None for own in (columns, dating))
    body = Area(rows, days.extent)
    layout = Layout(margin, Area.around(days.rows, days.extent), (body,), periods)
    has_people, is_sure = has_people_in_cells(canvas, days, body, margin, known)
    doubts = set() if is_sure else {SWAPPABLE}
    if has_people != swaps:
        names = Area(_without_particulars(canvas, days, rows, columns), days.extent)
        margin = margin and _with_posts(
            canvas, _with_departments(canvas, margin, side), side, filled
        )
        duties = _under_titles(canvas, days) or margin
        layout = replace(layout, names=names, duties=(duties,) if duties else ())
    elif not periods and _is_pattern(canvas, days, filled, side):
        return replace(layout, manner="rolling"), doubts | {ROLLING}
    if _are_weekly(days.dates) and len(days.rows) == 1 and days.dates[0].weekday() < _SATURDAY:
        return replace(layout, manner="weekly"), doubts | {WEEKLY}
    return layout, doubts


def _under_titles(canvas: Canvas, days: DayRow) -> Area | None:
    """Where each day only stands over its lines, the rest of that column says what they are."""
    others = [at for span in days.spans for at in span[1:]]
    for row in days.rows:
        labels = Counter(filter(None, canvas.texts(row, others)))
        if labels.total() > len(days.spans) and not labels.keys() & set(
            canvas.texts(row, days.columns)
        ):
            return Area.around([row], days.extent)
    return None


def _with_departments(canvas: Canvas, margin: Area, side: range) -> Area:
    """Two columns, if the same posts come again under each department."""
    for posts in {margin.columns[0], margin.columns[-1] + 1} & set(side[1:]):
        labels = [label for row in margin.rows if (label := canvas.text(row, posts))]
        runs = [label for label, _ in groupby(labels) if not re.search(r"\d", label)]
        if len(set(runs)) < 0.7 * len(runs) and has_names(
            canvas, margin.rows, range(posts - 1, posts)
        ):
            return Area.around(margin.rows, [posts - 1, posts, *margin.columns])
    return margin


def _with_posts(canvas: Canvas, margin: Area, side: range, rows: Sequence[int]) -> Area:
    """With the further columns that alone tell some lines of names from those above them."""
    columns = margin.columns
    for at in (at for at in side if at >= margin.columns.stop):
        labels = {row: canvas.text(row, at) for row in rows}
        # What stands beside every duty only describes it.
        if not all(labels[row] for row in rows if canvas.label(row, columns)) and any(
            "" != labels[above] != labels[row] != "" and not is_number(labels[row])
            for above, row in pairwise(rows)
            if row == above + 1 and not canvas.label(row, range(columns[0], at))
        ):
            columns = range(columns[0], at + 1)
    return margin._replace(columns=columns)


def _without_particulars(canvas: Canvas, days: DayRow, rows: range, margin: list[int]) -> range:
    """The lines after that of the names may only follow from it, as a department does."""
    named = [row for row in rows if heads_people(canvas.label(row, margin))]
    if len(named) != 1:
        return rows
    names = canvas.texts(named[0], days.extent)
    lines = {row: canvas.texts(row, days.extent) for row in rows if row > named[0]}
    own = (
        row
        for row, cells in lines.items()
        if set(cells) & set(names) - {""} or not follows(cells, names)
    )
    return range(rows.start, max(own, default=named[0]) + 1)


def _gives_periods(canvas: Canvas, days: DayRow, rows: Sequence[int], column: int) -> bool:
    """Whether each line has its week beside weekdays, or its month beside the numbers of days."""
    if any(mark.months for mark in days.marks) or (len(days.months) > 1 and not days.is_counted):
        return False
    if days.is_counted:
        dates = whole_dates(canvas.turned, column)
        return _are_weekly(sorted({dates[row] for row in rows if row in dates}))
    cells = {canvas.text(row, column) for row in rows} - {""}
    months = {said.months for cell in cells for said in mentions(cell, False) if said.months}
    return not days.weekdays and len(months) > max(1, _NEARLY_ALL * len(cells) - 1)


def _are_weekly(dates: Sequence[date]) -> bool:
    steps = [(later - earlier).days for earlier, later in pairwise(dates)]
    return 2 * steps.count(WEEK) > len(steps)


def _is_pattern(canvas: Canvas, days: DayRow, rows: Sequence[int], side: range) -> bool:
    """Whether the lines are the numbered weeks of a rota that everyone goes through."""
    for at in side if days.is_counted and len(days.marks) <= WEEK else ():
        heads = any(_WEEK_NUMBER.fullmatch(canvas.text(row, at)) for row in days.rows)
        cells = [canvas.text(row, at) for row in rows]
        numbered = (c.isdigit() if heads else _WEEK_NUMBER.fullmatch(c) for c in set(cells))
        if sum(map(bool, numbered)) > 2:
            return True
    return False


def _side_by_side(canvas: Canvas, days: DayRow, rows: range) -> Iterator[tuple[DayRow, range]]:
    """Each stretch of days that has its own list of names, with the columns where that may be."""
    start, side, columns = 0, range(days.extent.start), days.columns
    for at in range(2, len(columns) - 1) if not days.dates else ():
        between = range(days.spans[at - 1][-1] + 1, columns[at])
        # A column that repeats a day's heading adds to that day.
        is_headed = any(
            "" != canvas.value(row, columns[at - 1]) == canvas.value(row, other)
            for row in days.rows
            for other in between
        )
        says_so = any(is_name_heading(canvas.label(row, between)) for row in days.rows)
        if at - start > 1 and not is_headed and (says_so or has_names(canvas, rows, between)):
            yield days.part(start, at), side
            start, side = at, between
    has_posts = _come_again(canvas.label(row, side) for row in rows)
    if not start and not has_names(canvas, rows, side) and not has_posts:
        after = range(days.extent.stop, canvas.width)
        side = after if has_names(canvas, rows, after) else side
        if _heads_names(canvas, rows, side, columns):
            start, side = 1, range(columns[1])
    yield days.part(start, len(columns)), side


def _come_again(labels: Iterable[str]) -> bool:
    """As the posts of a calendar do, week after week."""
    counts = Counter(label for label, _ in groupby(labels) if any(map(str.isalpha, label)))
    return sum(count > 2 for count in counts.values()) > 1


def _heads_names(canvas: Canvas, rows: range, side: range, columns: Sequence[int]) -> bool:
    """Whether the first date is only a corner: nothing is beside it, or repeats under it."""
    cells = [cell for row in rows if (cell := canvas.text(row, columns[0]))]
    others = {cell for row in rows for cell in canvas.texts(row, columns[1:])}
    is_bare = not any(canvas.label(row, side) for row in rows) and len(columns) > 1
    return is_bare and len(set(cells) - others) == len(cells) > _FEWEST_PEOPLE


def _without_totals(canvas: Canvas, days: DayRow, rows: range) -> DayRow:
    """The totals of shifts 1, 2 and 3 stand after day 31 as the next month's days would."""
    if len(days.months) == 1 or days.marks[-1].months or days.is_counted:
        return days
    last = days.months[-1].start
    lines = [canvas.texts(row, days.columns) for row in rows]
    lines = [line for line in lines if any(line[last:]) and len(set(line[:last])) > 1]
    codes = {entry for line in lines for entry in line[:last]}
    after = [entry for line in lines for entry in line[last:] if entry]
    counts = sum(is_number(entry) and entry not in codes for entry in after)
    return days.part(0, last) if 2 * counts > len(after) else days


def _scattered_dates(canvas: Canvas) -> DayRow | None:
    """The line with most dates, and a line of end dates next to it."""
    rows = range(min(len(canvas.rows), WIDEST))
    each = {row: days for row in rows if (days := dated(canvas, row))}
    best = max(each.values(), key=lambda days: len(days.dates), default=None)
    if not best or len(best.dates) < FEWEST_LINES:
        return None
    (row,) = best.rows
    is_paired = row + 1 in each and len(each[row + 1].dates) >= _NEARLY_ALL * len(best.dates)
    return replace(best, rows=frozenset(range(row, row + 1 + is_paired)))
