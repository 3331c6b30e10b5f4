"""Laying pages out as an xlsx workbook."""

import io
import math
import textwrap
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import Any
from unicodedata import east_asian_width

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from boa.model.errors import InputError
from boa.tables.cells import Value, text
from boa.tables.long_sheets import cell_xml, row_xml, spliced
from boa.tables.pages import Cell, Page, Styled, plain
from boa.tables.sources import LISTS

HEADER_FILL = "#D9E1F2"
_WIDEST_COLUMN = 110
_CAPITAL = 1.25
"""Its width, in the digits by which a column is measured."""
_LINE_HEIGHT = 15
_PORTRAIT_WIDTH = 95
_LANDSCAPE_WIDTH = 260
"""The most characters across a page that are still legible once it is scaled to fit."""
_ROWS_ON_ONE_PAGE = 50
"""A grid that is shrunk to one page is still legible with this many."""
_ROWS_WITH_ROOM, _ROOMY_HEIGHT = 32, 21
"""A short grid has room on its page for corrections by pen."""
DATE_HEADING_HEIGHT = 78
_SPARE_ROWS = 200
_MANY_CELLS = 2000
_ROWS_MEASURED = 2000
_MAX_ROWS = 1_048_000
_DAY_ZERO = datetime(1899, 12, 30)


def workbook_bytes(pages: Sequence[Page]) -> bytes:
    content, long_sheets = io.BytesIO(), {}
    with Workbook(content, {"in_memory": True}) as workbook:
        style = cache(lambda **properties: workbook.add_format(properties))
        offers: list[tuple[_Layout, int, Sequence[str]]] = []
        for number, page in enumerate(pages, 1):
            if len(page.rows) > _MAX_ROWS:
                raise InputError(f"'{page.name}' has too many rows for a workbook. Write CSV.")
            layout = _Layout(page, workbook.add_worksheet(page.name), style)
            if left_out := layout.write():
                long_sheets[number] = left_out
            offers += [(layout, column, values) for column, values in page.choices.items()]
        if offers:
            _add_drop_downs(workbook.add_worksheet(LISTS), offers)
    return spliced(content.getvalue(), long_sheets) if long_sheets else content.getvalue()


def _add_drop_downs(lists: Any, offers: Sequence[tuple["_Layout", int, Sequence[str]]]) -> None:
    """The lists go on a hidden sheet, as one kept in its rule is cut off at 255 characters."""
    lists.hide()
    for at, (layout, column, values) in enumerate(offers):
        for row, value in enumerate(values):
            lists.write_string(row, at, value)
        layout.offer(column, f"='{LISTS}'!{xl_range_abs(0, at, max(len(values), 1) - 1, at)}")


class _Layout:
    def __init__(self, page: Page, sheet: Any, style: Any) -> None:
        self.page, self.sheet, self.style = page, sheet, style
        self._style_of: Any = cache(self._new_style)
        self.widths = [self._width(column) for column in range(len(page.header))]
        dated = [at for at, cell in enumerate(page.header) if isinstance(plain(cell), date)]
        widest = max((self.widths[at] for at in dated), default=0)
        for at in dated:
            self.widths[at] = widest
        lines = bool(page.title) + len(page.notes)
        self.top = lines + bool(lines)

    def write(self) -> str:
        """Return the XML of the rows that it leaves to be `spliced` in."""
        page, sheet = self.page, self.sheet
        for column, width in enumerate(self.widths):
            typed = self.style(num_format="@") if column in page.text_columns else None
            sheet.set_column(column, column, width, typed)
        if page.title:
            sheet.write_string(0, 0, page.title, self.style(bold=True, font_size=14))
        for row, note in enumerate(page.notes, bool(page.title)):
            sheet.write_string(row, 0, note, self.style(italic=True, font_color="#595959"))
        rows, left_out = list(enumerate((page.header, *page.rows), self.top)), ""
        if len(rows) * len(page.header) > _MANY_CELLS and len(rows) > 2 and rows[-1][1]:
            rows, left_out = [rows[0], rows[-1]], self._as_xml(rows[1:-1])
        for row, cells in rows:
            self._write_row(row, cells)
        if page.grid and any(isinstance(plain(cell), date) for cell in page.header):
            sheet.set_row(self.top, DATE_HEADING_HEIGHT)
        sheet.freeze_panes(self.top + 1, int(page.grid))
        self._set_up_printing()
        return left_out

    def _write_row(self, row: int, cells: Sequence[Cell]) -> None:
        sheet, lines = self.sheet, 1
        for column, cell in enumerate(cells):
            styled = cell if isinstance(cell, Styled) else Styled(cell)
            value, style, own_lines = self._dressed(row == self.top, column, *styled)
            lines = max(lines, own_lines)
            if isinstance(value, str):
                # Never `write`, which would take a name such as =1+1 for a formula.
                sheet.write_string(row, column, value, style)
            else:
                sheet.write(row, column, value, style)
        if height := self._height(lines):
            sheet.set_row(row, height)

    def _height(self, lines: int) -> int | None:
        if lines > 1:
            return lines * _LINE_HEIGHT
        return _ROOMY_HEIGHT if self.page.grid and len(self.page.rows) <= _ROWS_WITH_ROOM else None

    def _as_xml(self, rows: Sequence[tuple[int, Sequence[Cell]]]) -> str:
        @lru_cache(maxsize=None, typed=True)
        def spelled(column: int, value: Value | None, *look: Any) -> tuple[str, int]:
            kept, style, lines = self._dressed(False, column, value, *look)
            return cell_xml(kept, style._get_xf_index()), lines

        names = [xl_col_to_name(at) for at in range(max(len(cells) for _, cells in rows))]
        found = []
        for row, cells in rows:
            number, parts, most = str(row + 1), [], 1
            for at, cell in enumerate(cells):
                xml, lines = spelled(at, *cell) if type(cell) is Styled else spelled(at, cell)
                parts.append(f'<c r="{names[at]}{number}{xml}')
                if lines > most:
                    most = lines
            found.append(row_xml(row + 1, parts, self._height(most)))
        return "".join(found)

    def _dressed(
        self, heading: bool, column: int, value: Value | None, fill: str = "", bold: bool = False
    ) -> tuple[Any, Any, int]:
        """Its value as a sheet keeps it, its style, and the lines that it takes."""
        if value is None or value == "":
            return None, self._style_of(heading, column, None, fill, bold), 1
        style = self._style_of(heading, column, type(value), fill, bold)
        if isinstance(value, date | time | timedelta):
            return _serial(value), style, 1
        is_sized = isinstance(value, str) and column < len(self.widths)
        return value, style, _lines(str(value), self.widths[column]) if is_sized else 1

    def _new_style(
        self, heading: bool, column: int, kind: type | None, fill: str, bold: bool
    ) -> Any:
        centred = self.page.grid and column > 0
        look: dict[str, Any] = {
            "border": 1,
            "border_color": "#BFBFBF",
            "valign": "vcenter",
            "align": "center" if centred else "left",
            "text_wrap": True,
            "bold": heading or bold,
        }
        if fill := fill or HEADER_FILL * heading:
            look["bg_color"] = fill
        if kind is None:
            look["num_format"] = "@" if column in self.page.text_columns else "General"
        elif issubclass(kind, str):
            look["num_format"] = "@"
        elif issubclass(kind, date | time):
            look["num_format"] = "hh:mm" if kind is time else "yyyy-mm-dd"
            if heading and centred:
                look |= {"num_format": "ddd d mmm", "rotation": 90, "valign": "bottom"}
                look["text_wrap"] = False
        return self.style(**look)

    def _width(self, column: int) -> float:
        heading = plain(self.page.header[column])
        seen = {row[column] for row in self.page.rows[:_ROWS_MEASURED] if column < len(row)}
        cells = [text(plain(cell)) for cell in seen]
        if self.page.grid and column > 0:
            words = [] if isinstance(heading, date) else text(heading).split()
            lengths = (_length(own) * (_CAPITAL if own.isupper() else 1) for own in words + cells)
            return max([3, *lengths]) + (2 if words else 0.7)
        return min(max(map(_length, [text(heading), *cells])) + 3, _WIDEST_COLUMN)

    def offer(self, column: int, source: str) -> None:
        last = self.top + len(self.page.rows) + _SPARE_ROWS
        rule = {"validate": "list", "source": source, "show_error": False}
        self.sheet.data_validation(self.top + 1, column, last, column, rule)

    def _set_up_printing(self) -> None:
        sheet = self.sheet
        width = max([sum(self.widths), *(0.85 * len(note) for note in self.page.notes)])
        if width > _PORTRAIT_WIDTH:
            sheet.set_landscape()
        sheet.set_paper(9)  # A4
        sheet.set_margins(0.4, 0.4, 0.5, 0.7)
        is_one_page = self.page.grid and len(self.page.rows) <= _ROWS_ON_ONE_PAGE
        sheet.fit_to_pages(math.ceil(width / _LANDSCAPE_WIDTH), int(is_one_page))
        sheet.repeat_rows(self.top)
        if self.page.grid:
            sheet.repeat_columns(0)
        sheet.set_footer("&L&A&RPage &P of &N")
        sheet.hide_gridlines(2)


@lru_cache(maxsize=1024)
def _serial(when: date | time | timedelta) -> float:
    """A date or a time as a spreadsheet keeps it: in days."""
    if isinstance(when, timedelta):
        return when / timedelta(days=1)
    if not isinstance(when, datetime):
        day, clock = (when, time()) if isinstance(when, date) else (_DAY_ZERO, when)
        when = datetime.combine(day, clock)
    return (when - _DAY_ZERO) / timedelta(days=1)


def _lines(words: str, width: float) -> int:
    """Not every spreadsheet program makes a row as high as its wrapped text."""
    if (length := _length(words)) <= width:
        return 1
    if width >= _WIDEST_COLUMN:  # Wrapping is slow, and wide lines lose little at their ends.
        return math.ceil(length / (0.9 * width))
    return len(textwrap.wrap(words, int(width * len(words) / length) or 1))


def _length(words: str) -> int:
    if words.isascii():
        return len(words)
    return sum(1 + (east_asian_width(letter) in "WF") for letter in words)
