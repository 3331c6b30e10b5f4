"""A sheet's cells by position, either way up."""

from dataclasses import dataclass, replace
from itertools import zip_longest

from boa.tables.cells import Value, text
from boa.tables.sources import Cells, Source


@dataclass(frozen=True)
class Canvas:
    source: Source
    cells: Cells
    is_turned: bool = False
    """Whether rows and columns have changed places, because the days run down the side."""

    @property
    def rows(self) -> list[list[Value]]:
        return self.cells.rows

    def value(self, row: int, column: int) -> Value:
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    def text(self, row: int, column: int) -> str:
        """An export may write a whole number as 9.0."""
        words = text(self.value(row, column))
        return words[:-2] if words.endswith(".0") and words[:-2].isdigit() else words

    def place(self, row: int, column: int) -> str:
        return f"{self.source.place}, {self.cell(row, column)}"

    def cell(self, row: int, column: int) -> str:
        return self.cells.places.cell(*((column, row) if self.is_turned else (row, column)))

    def turned(self) -> "Canvas":
        rows = [list(column) for column in zip_longest(*self.rows, fillvalue="")]
        merged = [(first[::-1], last[::-1]) for first, last in self.cells.merged]
        return Canvas(self.source, replace(self.cells, rows=rows, merged=merged), True)
