"""A table with declared columns, found wherever it starts on its sheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from boa.tables.cells import Reader, Value, is_prose, key, quoted, text
from boa.tables.columns import Column, header_row, heading_key
from boa.tables.questions import Usual
from boa.tables.sheet import Sheet

__all__ = ["Column", "Row", "Table"]

_TOTALS = ("total", "totals", "grand total")
_FOOTNOTE_MARK = re.compile(r"[*†‡]+[ =]*")
_FOOTNOTE_WORD = re.compile(
    r"(notes?|nb|n\.b\.?|source|key) ?:|(last )?(updated|printed|exported|generated)\b", re.I
)
_LONGEST_NAME = 4
"""In words. A shorter phrase, such as "Bank nurse 1", is not taken for a footnote."""


@dataclass(slots=True)
class Row:
    table: "Table"
    index: int
    """Its place on the sheet, from 0."""
    positions: dict[str, int]
    values: dict[str, Any]
    sound: bool = True

    def __getitem__(self, column: str) -> Any:
        return self.values[column]

    @property
    def sheet(self) -> Sheet:
        assert self.table.sheet is not None
        return self.table.sheet

    @property
    def place(self) -> str:
        """For messages, such as "row 5"."""
        return self.sheet.places.row(self.index)

    def typed(self, column: str) -> str:
        """The cell as text, before it was read."""
        at = self.positions.get(column)
        return "" if at is None else text(self.sheet.value(self.index, at))

    def read(self, column: str, reader: Reader[Any], usual: Usual | None = None) -> Any:
        """Read a cell whose meaning depends on the rest of its row. None if empty or at fault."""
        if self.values[column] is None:
            return None
        meaning = self.sheet.read(self.index, self.positions[column], reader)
        self.sound &= meaning is not None
        if usual:
            self.ask_unless_usual(column, meaning, usual)
        return meaning

    def fault(self, column: str, message: str) -> None:
        self.sound = False
        self.sheet.fault(self.index, self.positions.get(column, 0), message)

    def ask(self, column: str, doubt: str, claim: str) -> None:
        """As `Sheet.ask`. The row stays sound, so that its other faults are found too."""
        self.sheet.ask(self.index, self.positions.get(column, 0), doubt, claim)

    def ask_unless_usual(self, column: str, meaning: Any, usual: Usual) -> None:
        if meaning is not None and meaning not in usual:
            typed = self.typed(column)
            doubt = f"Is {quoted(typed)} right for '{column}'? {usual.hint}"
            self.ask(column, doubt, f"{column} can be {typed}")


class Table:
    """Iterating gives the rows without a fault. That of a missing sheet has no rows."""

    def __init__(
        self, sheet: Sheet | None = None, columns: Sequence[Column] = (), grid: bool = False
    ) -> None:
        self.sheet = sheet
        self.columns = columns
        self.grid = grid
        """Whether the other headings are data themselves, such as dates."""
        self.header = 0
        self.end = 0
        """The row after the last that may hold data. Totals and footnotes come from here on."""
        self.positions: dict[str, int] = {}
        self.others: dict[int, Value] = {}
        """The headings that were not declared, by position: added columns, or those of a grid."""
        self.accounted: set[int] = set()
        """The columns that are read or at fault. A reader adds those that it reads by position."""
        self.vocabulary: Sequence[str] = ()
        """Names from other sheets that would be data in whichever column they stood."""
        self.rows: list[Row] = []
        self.footer: list[int] = []
        """The rows of totals and footnotes under the table, which are not data."""
        self.found = False
        """Whether the sheet and its required columns are there."""
        self._repeats: list[dict[str, int]] = []
        if sheet is not None and self._find_header(sheet):
            self.found = True
            self._find_footer(sheet)
            sheet.spread_merged(self.header + 1)
            self._read_rows(sheet)
            for column in columns:
                if column.unique:
                    self._check_unique(column.name)

    def __iter__(self) -> Iterator[Row]:
        return (row for row in self.rows if row.sound)

    def values(self, column: str) -> list[Any]:
        """A column's distinct values, even from faulty rows, so that one fault causes no more."""
        return list(dict.fromkeys(row[column] for row in self.rows if row[column] is not None))

    def _find_header(self, sheet: Sheet) -> bool:
        self.header = header_row(sheet.rows, self.columns)
        cells = sheet.rows[self.header] if sheet.rows else []
        self.others = {at: cell for at, cell in enumerate(cells) if cell != ""}
        keys = {at: heading_key(cell) for at, cell in self.others.items()}
        for column in self.columns:
            self._place(sheet, column, keys)
        for column in self.columns:
            if column.repeats:
                self._place_repeats(column)
        if self.grid and not self.positions:
            self._take_empty_corner(sheet)
        if not self.positions:
            names = ", ".join(column.name for column in self.columns if column.required)
            sheet.fault(0, 0, f"No row of headings was found. Add one, with: {names}.")
            return False
        absent = [column for column in self.columns if column.name not in self.positions]
        for column in absent:
            self._miss(sheet, column, len(cells))
        return not any(column.required for column in absent)

    def _place(self, sheet: Sheet, column: Column, keys: dict[int, str]) -> None:
        for heading in column.headings:
            if places := [at for at in self.others if keys[at] == heading]:
                self.positions[column.name] = places[0]
                for at in places[1:]:
                    first = sheet.places.cell(self.header, places[0])
                    message = f"The heading '{heading}' is also in {first}. Rename one of them."
                    sheet.fault(self.header, at, message)
                del self.others[places[0]]
                self.accounted.update(places)
                return

    def _take_empty_corner(self, sheet: Sheet) -> None:
        """A grid's column of names often has no heading."""
        filled = [[at for at, cell in enumerate(row) if cell != ""] for row in sheet.rows]
        top = next((row for row, places in enumerate(filled) if len(places) > 1), 0)
        left = min((places[0] for places in filled[top:] if places), default=0)
        if filled[top:] and filled[top] and left < filled[top][0]:
            self.header, self.others = top, {at: sheet.rows[top][at] for at in filled[top]}
            self.positions[self.columns[0].name] = left
            self.accounted.add(left)

    def _place_repeats(self, column: Column) -> None:
        for at in [at for at, cell in self.others.items() if column.is_numbered_in(cell)]:
            if self.positions.setdefault(column.name, at) != at:
                self._repeats.append(self.positions | {column.name: at})
            del self.others[at]
            self.accounted.add(at)

    def _miss(self, sheet: Sheet, column: Column, width: int) -> None:
        """A misspelt heading must not pass for an added column."""
        for at, cell in self.others.items():
            if get_close_matches(key(cell)[:60], column.headings, cutoff=0.8):
                doubt = f"{quoted(cell)} is not a heading. Did you mean '{column.name}'?"
                if column.required:
                    sheet.fault(self.header, at, doubt)
                elif not column.label:
                    sheet.ask(self.header, at, doubt, sheet.unneeded(f"column {text(cell)}"))
                    self.accounted.add(at)
                return
        if column.required:
            alike = [quoted(cell) for cell in self.others.values() if column.is_mentioned_in(cell)]
            mend = (
                f"If {alike[0]} is meant, rename it."
                if alike
                else "Add it, or correct its heading."
            )
            sheet.fault(self.header, width, f"There is no column '{column.name}'. {mend}")

    def _find_footer(self, sheet: Sheet) -> None:
        self.end = len(sheet.rows)
        for index in range(len(sheet.rows) - 1, self.header, -1):
            filled = [cell for cell in sheet.rows[index] if cell != ""]
            if filled and key(filled[0]) not in _TOTALS and not self._is_footnote(sheet, index):
                break
            self.end = index
            self.footer[:0] = [index] * bool(filled)

    def _is_footnote(self, sheet: Sheet, index: int) -> bool:
        """Words alone in their row, which are marked as a note, or are a sentence set apart."""

        def lone(row: int) -> str:
            filled = [cell for cell in sheet.rows[row] if cell != ""]
            return text(filled[0]) if len(filled) == 1 else ""

        words = lone(index)
        if mark := _FOOTNOTE_MARK.match(words):
            return is_prose(rest := words[mark.end() :]) or rest.islower()
        if _FOOTNOTE_WORD.match(words):
            return True
        required = [column for column in self.columns if column.required]
        if len(required) == 1 and required[0].read is not text:
            return False  # It may be a rule in the writer's own words.
        above = (r for r in range(index, max(self.header, index - 10), -1) if not is_prose(lone(r)))
        is_apart = set(sheet.rows[next(above, self.header)]) <= {""}
        return is_apart and is_prose(words) and len(words.split()) > _LONGEST_NAME

    def _read_rows(self, sheet: Sheet) -> None:
        present = [column for column in self.columns if column.name in self.positions]
        defaults = {column.name: column.default for column in self.columns}
        layouts = [
            (positions, [positions[column.name] for column in present])
            for positions in (self.positions, *self._repeats)
        ]
        headings = [sheet.value(self.header, at) for at in layouts[0][1]]
        repeating = next((column.name for column in present if column.repeats), "")
        width = 1 + max(max(places) for _, places in layouts)
        for index in range(self.header + 1, self.end):
            filled = layouts
            if self._repeats:
                filled = [one for one in layouts if sheet.value(index, one[0][repeating]) != ""]
            if len(values := sheet.rows[index]) < width:
                values = [*values, *[""] * width]
            for positions, places in filled or layouts[:1]:
                cells = list(map(values.__getitem__, places))
                if cells == headings or cells.count("") == len(cells):
                    break
                row = Row(self, index, positions, defaults.copy())
                _fill(sheet, row, present, cells)
                self.rows.append(row)

    def _check_unique(self, column: str) -> None:
        first: dict[Any, Row] = {}
        for row in self.rows:
            value = row[column]
            if value is not None and first.setdefault(value, row) is not row:
                message = f"{quoted(row.typed(column))} is also in {first[value].place}."
                row.fault(column, f"{message} Delete one, or tell them apart.")


def _fill(sheet: Sheet, row: Row, columns: Sequence[Column], cells: Sequence[Value]) -> None:
    for column, cell in zip(columns, cells, strict=False):
        if cell and type(cell) is str and column.read is text and not column.usual:
            row.values[column.name] = cell  # As below, but there may be a million of them.
        elif cell != "":
            meaning = sheet.read(row.index, row.positions[column.name], column.read)
            row.values[column.name] = meaning
            row.sound &= meaning is not None
            if column.usual:
                row.ask_unless_usual(column.name, meaning, column.usual)
        elif column.required:
            row.fault(column.name, f"'{column.name}' is empty. Fill it in, or delete the row.")
