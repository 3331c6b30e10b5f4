"""What a workbook shows besides its values: struck-out text, colours, comments and filters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol

from boa.tables.markup import Position, blocks_of, xlsx_contents

_WHITE = re.compile(r"#?ffffff|transparent|theme 0|indexed (9|64|65)", re.IGNORECASE)
_XLSX_STRIKE = re.compile(rb"""strike\b(?<=[<:]strike)(?! val=["'][0f])""")
_ODS_MARKS = re.compile(rb"""line-through-style=["'](?!none)|<office:annotation""")


class _Style(NamedTuple):
    is_struck: bool = False
    colour: str = ""


@dataclass
class Looks:
    """Of one sheet, as far as its last filled row and column."""

    height: int = 0
    width: int = 0
    struck: set[Position] = field(default_factory=set)
    colours: dict[Position, str] = field(default_factory=dict)
    comments: set[Position] = field(default_factory=set)
    is_filtered: bool = False

    def paint(self, corner: Position, style: _Style, down: int = 1) -> None:
        top, column = corner
        if any(style) and column < self.width:
            places = [(row, column) for row in range(self.height)[top:][:down]]
            self.struck.update(places * style.is_struck)
            self.colours.update(dict.fromkeys(places if style.colour else (), style.colour))


class Styling:
    """Nearly every sheet has colours, so its cells are gone through only if there is a reason."""

    def __init__(self, content: IO[bytes]) -> None:
        self._archive = ZipFile(content)

    def looks(self, title: str, height: int, width: int, with_colours: bool) -> Looks:
        looks = Looks(height, width)
        if "content.xml" in self._archive.namelist():
            if with_colours or self._has_ods_marks:
                self._read_ods(title, looks)
        elif part := self._xlsx_parts.get(title):
            looks.comments.update(self._xlsx_comments(part))
            is_coloured = with_colours and any(style.colour for style in self._xlsx_styles)
            strikes = map(_XLSX_STRIKE.search, blocks_of(self._archive, part))
            if is_coloured or self._has_xlsx_strikes or any(strikes):
                self._read_xlsx(part, looks)
        return looks

    def is_filtered(self, title: str) -> bool:
        """Whether a filter is at work on the sheet, or on a table in it."""
        if "content.xml" in self._archive.namelist():
            rows = (
                map(_attributes, table.iterfind(".//{*}table-row"))
                for table in self._elements("content.xml", "table")
                if _attributes(table).get("name") == title
            )
            return any(row.get("visibility") == "filter" for row in next(rows, ()))
        part = self._xlsx_parts[title]
        return any(b"filterColumn" in self._read(p) for p in (part, *self._linked(part, "table")))

    def _read(self, part: str) -> bytes:
        return self._archive.read(part) if part in self._archive.namelist() else b"<none/>"

    def _part_named(self, name: str) -> str:
        parts = self._archive.namelist()
        return next((part for part in parts if PurePosixPath(part).name == name), "")

    @cached_property
    def _xlsx_parts(self) -> dict[str, str]:
        titles, _ = xlsx_contents(self._archive)
        return {title: self._part_named(name) for name, title in titles.items()}

    @cached_property
    def _has_xlsx_strikes(self) -> bool:
        return bool(self._struck_texts) or any(style.is_struck for style in self._xlsx_styles)

    @cached_property
    def _struck_texts(self) -> set[str]:
        """The numbers of the shared texts of which a part is struck out."""
        texts = self._read("xl/sharedStrings.xml")
        items = fromstring(texts).iterfind("{*}si") if _XLSX_STRIKE.search(texts) else ()
        return {str(number) for number, item in enumerate(items) if _has_strike(item)}

    @cached_property
    def _xlsx_styles(self) -> list[_Style]:
        styles = fromstring(self._read("xl/styles.xml"))
        struck = {str(n): _has_strike(f) for n, f in enumerate(styles.iterfind("{*}fonts/{*}font"))}
        fills = {str(n): _colour_of(f) for n, f in enumerate(styles.iterfind("{*}fills/{*}fill"))}
        return [
            _Style(struck.get(form.get("fontId", ""), False), fills.get(form.get("fillId", ""), ""))
            for form in styles.iterfind("{*}cellXfs/{*}xf")
        ]

    def _linked(self, part: str, kind: str) -> Iterator[str]:
        folder, _, name = part.rpartition("/")
        for link in fromstring(self._read(f"{folder}/_rels/{name}.rels")):
            if link.get("Type", "").endswith(f"/{kind}"):
                yield self._part_named(PurePosixPath(link.get("Target", "")).name)

    def _xlsx_comments(self, part: str) -> Iterator[Position]:
        for notes in map(self._read, self._linked(part, "comments")):
            for comment in fromstring(notes).iterfind(".//{*}comment[@ref]"):
                yield xl_cell_to_rowcol(comment.attrib["ref"])

    def _read_xlsx(self, part: str, looks: Looks) -> None:
        styles = {str(number): style for number, style in enumerate(self._xlsx_styles)}
        row = -1
        for line in self._elements(part, "row"):
            row, column, written = int(line.get("r", row + 2)) - 1, -1, set()
            for cell in line.iterfind("{*}c"):
                column = xl_cell_to_rowcol(name)[1] if (name := cell.get("r")) else column + 1
                written.add(column)
                looks.paint((row, column), styles.get(cell.get("s", ""), _Style()))
                is_shared = cell.get("t") == "s"
                if cell.findtext("{*}v") in self._struck_texts if is_shared else _has_strike(cell):
                    looks.struck.add((row, column))
            if any(whole_row := styles.get(line.get("s", ""), _Style())):
                for column in set(range(looks.width)) - written:
                    looks.paint((row, column), whole_row)

    @cached_property
    def _has_ods_marks(self) -> bool:
        return any(_ODS_MARKS.search(self._read(part)) for part in ("styles.xml", "content.xml"))

    def _read_ods(self, title: str, looks: Looks) -> None:
        styles: dict[str, _Style] = {}
        for part in filter(self._archive.namelist().__contains__, ("styles.xml", "content.xml")):
            for element in self._elements(part, "style", "table"):
                own = _attributes(element)
                if element.tag.endswith("}style"):
                    parent = styles.get(own.get("parent-style-name", ""), _Style())
                    styles[own.get("name", "")] = _ods_style(element, parent)
                elif own.get("name") == title:
                    _paint_ods_table(element, styles, looks)
                    return

    def _elements(self, part: str, *names: str) -> Iterator[Element]:
        """Each is let go once it is used, as a sheet may be large."""
        with self._archive.open(part) as content:
            for _, element in iterparse(content):
                if element.tag.rpartition("}")[2] in names:
                    yield element
                    element.clear()


def _has_strike(element: Element) -> bool:
    marks = element.iterfind(".//{*}strike")
    return any(mark.get("val") not in ("0", "false") for mark in marks)


def _colour_of(fill: Element) -> str:
    """Any words that tell one xlsx fill from another. White is no colour."""
    pattern, colour = fill.find("{*}patternFill"), fill.find(".//{*}fgColor")
    if pattern is None or pattern.get("patternType", "none") == "none":
        return ""
    parts = {} if colour is None else colour.attrib
    name = parts.get("rgb", "")[-6:] or " ".join(f"{k} {value[:5]}" for k, value in parts.items())
    is_white = pattern.get("patternType") == "solid" and _WHITE.fullmatch(name)
    return "" if is_white else name or pattern.attrib["patternType"]


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _ods_style(element: Element, parent: _Style) -> _Style:
    own = {name: value for part in element for name, value in _attributes(part).items()}
    line, colour = own.get("text-line-through-style"), own.get("background-color", parent.colour)
    is_struck = line != "none" if line else parent.is_struck
    return _Style(is_struck, "" if _WHITE.fullmatch(colour) else colour)


def _paint_ods_table(table: Element, styles: dict[str, _Style], looks: Looks) -> None:
    """A cell without a style has that of its row or, failing that, of its column."""
    by_column: list[str] = []
    for own in map(_attributes, table.iterfind(".//{*}table-column")):
        across = min(int(own.get("number-columns-repeated", 1)), looks.width - len(by_column))
        by_column += [own.get("default-cell-style-name", "")] * across
    by_column += [""] * (looks.width - len(by_column))
    row = 0
    for line in table.iterfind(".//{*}table-row"):
        column, of_row = 0, _attributes(line)
        down = int(of_row.get("number-rows-repeated", 1))
        for cell in line if row < looks.height else ():
            own = _attributes(cell)
            across = int(own.get("number-columns-repeated", 1))
            name = own.get("style-name") or of_row.get("default-cell-style-name")
            spans = (_attributes(span).get("style-name") for span in cell.iterfind("{*}p/{*}span"))
            in_part = any(styles.get(span or "", _Style()).is_struck for span in spans)
            for at in range(looks.width)[column:][:across]:
                style = styles.get(name or by_column[at], _Style())
                looks.paint((row, at), _Style(style.is_struck or in_part, style.colour), down)
            if cell.find("{*}annotation") is not None:
                looks.comments.add((row, column))
            column += across
        row += down
