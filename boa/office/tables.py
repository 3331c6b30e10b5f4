"""The workbook's tables in a record: as they stood on a date, and as the readers take them.

An edit holds from the month in which it is made. Earlier months keep the value that they had, on
a sheet such as "table staff<2027-04-01", so a new contract does not alter last year's balances.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from itertools import count
from time import time_ns

from boa.office.facts import Changes, Facts, Row, Sheet, applied, cells_of, get
from boa.office.names import HEADINGS, PLACE, TABLE, Names, Schema
from boa.tables.book import Book
from boa.tables.cells import Value, quoted, text
from boa.tables.sources import Cells, Source

UNREAD = "unread"
"""The titles of the workbook's other sheets."""
Grids = dict[str, list[list[Value]]]
"""The cells of each sheet, under a row of headings."""

_NOTHING = "\x7f"
"""The earlier value of a cell that was empty."""
_row_numbers = count(time_ns())


def new_row() -> str:
    """An ID for a row without a name. Later ones sort after earlier ones."""
    return f"{next(_row_numbers):x}"


def as_of(facts: Facts, day: date) -> Facts:
    """The facts, with each table as it stood on this day."""
    later = [sheet for sheet in facts if sheet.partition("<")[2] > str(day)]
    earlier: Changes = {}
    for (sheet, row, column), value in cells_of({s: facts[s] for s in sorted(later)[::-1]}):
        earlier[sheet.partition("<")[0], row, column] = "" if value == _NOTHING else value
    return applied(facts, earlier)


def from_day(facts: Facts, changes: Changes, day: date, schema: Schema) -> Changes:
    """The same changes, leaving the tables of earlier days as they were. A name is for all time."""
    timeless = {(TABLE + sheet, named.column) for sheet, named in schema.items()}
    before, found = as_of(facts, day - timedelta(1)), dict(changes)
    later = [sheet for sheet in facts if sheet.partition("<")[2] > str(day)]
    for (sheet, row, column), value in changes.items():
        if sheet.startswith(TABLE) and row != HEADINGS and (sheet, column) not in timeless:
            old = get(before, (sheet, row, column))
            found |= {(own, row, column): "" for own in later if own.startswith(f"{sheet}<")}
            earlier = "" if old == value else _NOTHING if old == "" else old
            found[f"{sheet}<{day}", row, column] = earlier
    return found


def live(rows: Sheet) -> dict[str, Row]:
    """Those that are not deleted, in order."""
    places = sorted((cells[PLACE], row) for row, cells in rows.items() if PLACE in cells)
    return {row: rows[row] for _, row in places}


def tables_in(facts: Facts) -> dict[str, Sheet]:
    tables = (sheet for sheet in facts if sheet.startswith(TABLE) and "<" not in sheet)
    return {sheet.removeprefix(TABLE): facts[sheet] for sheet in tables}


def written_out(tables: Mapping[str, Sheet], names: Names) -> Grids:
    grids: Grids = {}
    for sheet, rows in tables.items():
        if (headings := rows.get(HEADINGS)) and (own := live(rows).values()):
            body = ([names.written(row.get(column, "")) for column in headings] for row in own)
            grids[sheet] = [list(headings.values()), *body]
    return grids


def book_of(grids: Grids, name: str, unread: Sequence[str] = ()) -> Book:
    """For the readers, which are the only judges of what a cell may hold."""

    def load(rows: list[list[Value]]) -> Cells:
        return Cells([list(row) for row in rows], separator=",", places=_Places(rows))

    sheets = {**{title: [] for title in unread}, **grids}
    found = [Source(s, None, s.capitalize(), partial(load, rows)) for s, rows in sheets.items()]
    return Book.from_sources(found, name, "the sheet Confirmed")


def rows_in(book: Book, sheet: str) -> Iterator[dict[str, Value]]:
    """A table that was read: its headings, and then its rows, with every column that it has."""
    table = book.tables[sheet]
    if table.sheet and table.found:
        others = {text(heading): at for at, heading in table.others.items()}
        rows = ((row.index, row.positions) for row in table.rows)
        for index, positions in ((table.header, table.positions), *rows):
            cells = (
                (own, table.sheet.value(index, at)) for own, at in (others | positions).items()
            )
            found = {column: value for column, value in cells if value != ""}
            if index == table.header:
                places = others | positions
                found = {own: found.get(own, own) for own in sorted(places, key=places.__getitem__)}
            yield found


@dataclass(frozen=True)
class _Places:
    """As the page shows them."""

    rows: list[list[Value]]

    def row(self, row: int) -> str:
        first = self.rows[row][0] if 0 < row < len(self.rows) else ""
        return f"row {row}" + f" ({text(first)[:40]})" * (first != "") if row else "the headings"

    def column(self, column: int) -> str:
        is_known = self.rows and column < len(self.rows[0])
        return f"column {quoted(self.rows[0][column])}" if is_known else "a new column"

    def cell(self, row: int, column: int) -> str:
        return f"{self.row(row)}, {self.column(column)}"
