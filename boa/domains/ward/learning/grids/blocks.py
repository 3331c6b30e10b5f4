"""Finding the grids on a sheet: one, or several below or beside one another."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.day_rows import DayRow, day_rows
from boa.domains.ward.learning.grids.duties import people_in_cells
from boa.domains.ward.learning.grids.side_columns import has_names
from boa.domains.ward.learning.grids.staff_rows import Body, StaffRow, is_number
from boa.domains.ward.learning.grids.titles import Mention, mentions
from boa.tables.calendar_words import folded

_FEWEST_PEOPLE = 2
_MOST_TITLE_ROWS = 12
_MOST_JOINED_CELLS = 10


@dataclass(frozen=True)
class Block:
    canvas: Canvas
    days: DayRow
    people: list[StaffRow]
    titles: list[Mention]
    doubtful: Sequence[StaffRow] = ()
    """Rows that may be people's, though hardly anyone else has their codes."""
    passed_over: Sequence[StaffRow] = ()
    """Labelled rows that are empty, or do not look like anybody's."""
    corner: str = ""
    """The words over the names, unless they only say "Name"."""

    @property
    def place(self) -> str:
        return self.canvas.place(min(self.days.rows), self.days.columns[0])

    @property
    def short_place(self) -> str:
        """Without the folder, so that an answer about it holds wherever the file is."""
        file = self.canvas.source.file
        return self.place.replace(str(file), file.name, 1) if file else self.place

    @cached_property
    def hollow(self) -> set[int]:
        """The places of the days that are empty or crossed out, as 30 February is on a form."""
        days = zip(*(row.entries for row in self.people), strict=True)
        crossed = (not any(map(str.isalnum, "".join(day).lower().replace("x", ""))) for day in days)
        return {at for at, is_crossed in enumerate(crossed) if is_crossed}


def find_blocks(canvas: Canvas, named: Container[str]) -> list[Block]:
    """The grids of a sheet. Cells that hold one of the `named` codes are known to be entries."""
    headings = day_rows(canvas)
    if not any(days.is_certain for days in headings):
        turned = canvas.turned()
        # A column of numbers may be nothing but the staff, counted off.
        sideways = day_rows(turned)
        if any(days.is_certain for days in sideways) or not headings:
            canvas, headings = turned, sideways
    blocks, top, in_cells = list[Block](), 0, set[str]()
    for days, below in pairwise([*headings, None]):
        assert days is not None
        rows = range(max(days.rows) + 1, min(below.rows) if below else len(canvas.rows))
        above = range(max(top, min(days.rows) - _MOST_TITLE_ROWS), rows.start)
        top = rows.start
        for part, side in _side_by_side(canvas, days, rows):
            body = Body(canvas, part, rows, side, named)
            if kept := _without_totals(body):
                body = Body(canvas, kept, rows, side, named)
            people = people_in_cells(body.duties, in_cells)
            in_cells.update(folded(person.name) for person in people)
            doubtful, passed_over = ((), ()) if people else (body.doubtful, body.passed_over)
            corner = "" if people else body.corner
            people = people or body.people
            if len(people) + len(doubtful) >= (1 if blocks else _FEWEST_PEOPLE):
                titles = list(_titles(canvas, body.days, above, side))
                blocks.append(
                    Block(canvas, body.days, people, titles, doubtful, passed_over, corner)
                )
                top = max(top, *(person.row + 1 for person in (*people, *doubtful)))
    return blocks


def _side_by_side(canvas: Canvas, days: DayRow, rows: range) -> Iterator[tuple[DayRow, range]]:
    """Each stretch of days that has its own list of names, with the columns where that may be."""
    start, side, columns, width = 0, range(days.columns[0]), days.columns, days.width
    for at in range(2, len(columns) - 1):
        between = range(columns[at - 1] + width, columns[at])
        if at - start > 1 and has_names(canvas, rows, between):
            yield days.part(start, at), side
            start, side = at, between
    if not start and not has_names(canvas, rows, side):
        after = range(columns[-1] + width, max((len(canvas.rows[row]) for row in rows), default=0))
        side = after if has_names(canvas, rows, after) else side
        if _heads_names(canvas, rows, side, columns[0]):
            start, side = 1, range(columns[1])
    yield days.part(start, len(columns)), side


def _heads_names(canvas: Canvas, rows: range, side: range, first: int) -> bool:
    """Whether the first date is only a corner: nothing is beside it, or repeats under it."""
    cells = [cell for row in rows if (cell := canvas.text(row, first))]
    is_bare = not any(canvas.text(row, at) for row in rows for at in side)
    return is_bare and len(set(cells)) == len(cells) > _FEWEST_PEOPLE


def _without_totals(body: Body) -> DayRow | None:
    """The totals of shifts 1, 2 and 3 stand after day 31 as the next month's days would."""
    months = body.days.months
    if len(months) == 1 or body.days.marks[-1].months:
        return None
    last = months[-1].start
    codes = {entry for row in body.people for entry in row.entries[:last]}
    after = [entry for row in body.people for entry in row.entries[last:] if entry]
    counts = sum(is_number(entry) and entry not in codes for entry in after)
    return body.days.part(0, last) if 2 * counts > len(after) else None


def _titles(canvas: Canvas, days: DayRow, rows: range, side: range) -> Iterator[Mention]:
    first = side.start if side.start < days.columns[0] else 0
    over_days = range(days.columns[0], days.columns[-1] + days.width)
    for row in rows:
        is_heading = row in days.rows
        columns = range(first, over_days.start if is_heading else over_days.stop)
        cells = {at: value for at in columns if (value := canvas.value(row, at)) != ""}
        found = [
            said._replace(column=at)
            for at, value in cells.items()
            for said in mentions(value, at in over_days)
        ]
        if len(cells) <= _MOST_JOINED_CELLS and not any(said.months for said in found):
            # The year, the month and the words for them may each have a cell.
            found = mentions(" ".join(canvas.text(row, at) for at in cells), False)
        yield from found
