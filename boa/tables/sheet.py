"""One sheet: its cells by position, and faults that say where they are."""

import re
from functools import cached_property
from typing import Any

from boa.tables.cells import UNSAVED, Ambiguous, CellError, Reader, Uncomputed, Value, key
from boa.tables.limits import MAX_CELLS
from boa.tables.looks import Looks
from boa.tables.questions import Confirmations
from boa.tables.sources import Source
from boa.tables.times import date_meanings

_NUMERIC_DATE = re.compile(r"\d\d?[-/. ]+\d\d?[-/. ]+\d\d")
_DECIMAL = re.compile(r"\d([.,])(\d\d?|\d{4,})$")


class Sheet:
    def __init__(self, source: Source, faults: list[str], confirmations: Confirmations) -> None:
        self.title = source.title
        self.place = source.place
        self._cells = source.load()
        self.rows = self._cells.rows
        self.places = self._cells.places
        self._faults = faults
        self._confirmations = confirmations

    def value(self, row: int, column: int) -> Value:
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    def read(self, row: int, column: int, reader: Reader[Any], default: Any = None) -> Any:
        """What a cell means: `default` if it is empty, and None, with a fault noted, if wrong."""
        value = self.value(row, column)
        if value == "":
            return default
        try:
            return self.interpret(value, reader)
        except CellError as error:
            self.fault(row, column, str(error))
            return None

    def interpret(self, value: Value, reader: Reader[Any]) -> Any:
        """Read a value, settling a doubt by the habits that the rest of the sheet shows."""
        if isinstance(value, Uncomputed):
            if value is UNSAVED:
                raise CellError(
                    "Its formula has no saved value. Open the file in a spreadsheet program, "
                    "recalculate it and save it, or type the value."
                )
            raise CellError(f"Its formula gives {value}. Mend the formula, or type the value.")
        try:
            return reader(value)
        except Ambiguous as doubt:
            meanings = [doubt.meanings[habit] for habit in self._habits & set(doubt.meanings)]
            if len(meanings) != 1:
                raise
            return meanings[0]

    def can_read(self, value: Value, reader: Reader[Any]) -> bool:
        try:
            reader(value)
        except CellError as error:
            return isinstance(error, Ambiguous)
        return True

    def fault(self, row: int, column: int, message: str) -> None:
        self._faults.append(f"{self.place}, {self.places.cell(row, column)}: {message}".rstrip())

    def ask(self, row: int, column: int, doubt: str, claim: str) -> None:
        """Note a question about a cell, unless the book confirms the claim.

        Args:
            row: Of the cell, from 0.
            column: Likewise.
            doubt: What is odd, and how to mend it.
            claim: What to write if it is meant. It should name the value, and not the cell.
        """
        if question := self._confirmations.question(doubt, claim):
            self.fault(row, column, question)

    def unneeded(self, part: str) -> str:
        """The claim that a part of this sheet, such as "column Tutor", may go unread."""
        return f"{part} of {key(self.title)} is not needed"

    def looks(self, with_colours: bool = False) -> Looks:
        return self._cells.looks(with_colours)

    def hidden_rows(self) -> list[int]:
        """Those with anything in them."""
        spans = (range(span.start, min(span.stop, len(self.rows))) for span in self._cells.hidden)
        return [row for span in spans for row in span if any(self.rows[row])]

    def spread_merged(self, first_row: int) -> None:
        """From this row down, give each of a block of merged cells the value that it shows."""
        allowance = MAX_CELLS
        for (top, left), (bottom, right) in self._cells.merged:
            width = min(right + 1, len(self.rows[0]) if self.rows else 0) - left
            for row in self.rows[top : bottom + 1] if top >= first_row and width > 0 else ():
                if (allowance := allowance - width) < 0:
                    return
                row += [""] * (left - len(row))
                row[left : left + width] = [self.value(top, left)] * width

    @cached_property
    def _habits(self) -> set[str]:
        habits = set()
        for words in {cell for row in self.rows for cell in row if isinstance(cell, str)}:
            if _NUMERIC_DATE.search(words) and len(meanings := date_meanings(words)) == 1:
                habits |= set(meanings)
            elif (decimal := _DECIMAL.search(words)) and words.count(decimal[1]) == 1:
                habits.add("decimal point" if decimal[1] == "." else "decimal comma")
        if self._cells.separator == "," and "decimal comma" not in habits:
            habits.add("decimal point")
        return habits
