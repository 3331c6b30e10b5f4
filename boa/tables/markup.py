"""One pass over a workbook's XML before it is loaded, for its size and for what loading loses."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile, ZipInfo

from xlsxwriter.utility import xl_cell_to_rowcol

from boa.tables.limits import check_extent, check_unpacked

Position: TypeAlias = tuple[int, int]
"""A row and a column, both from 0."""
Span: TypeAlias = tuple[Position, Position]
"""The first and the last of merged cells."""

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]*(?<!/)>""")
_FAR_CELL = re.compile(rb"""r=["'](?:[A-Za-z]{2,9}\d|[K-Zk-z]\d|.\d{7})""")
"""Outside ten columns and a million rows. A sheet with none is within the limit."""
_CLAIMED_TEXTS = re.compile(rb"""uniqueCount=["']0*(\d{1,30})""")
_HIDDEN_ROW = re.compile(rb"""[<:]row\s(?=[^<>]*\bhidden=["'][1t])[^<>]*?\br=["'](\d{1,9})""")
_FORMULA_START = re.compile(rb"f[ >](?<=[<:]f.)")  # It is found far sooner by its letter.
_FORMULA = re.compile(
    rb"""[<:]c(?P<attributes>\s[^<>]*?\br=["'](?P<cell>[A-Z]{1,3}\d{1,9})["'][^<>]*)>\s*"""
    rb"<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</(?:\w+:)?f>)\s*"
    rb"(?:<(?:\w+:)?v\b[^<>]*>(?P<value>[^<]*))?(?=<)"
)
_LONGEST_CELL = 10_000
"""Blocks overlap by this many bytes, which hold any formula that Excel allows."""


@dataclass
class Markup:
    """Of one sheet."""

    merged: list[Span] | None = None
    """None if the loader gives them."""
    hidden: list[range] = field(default_factory=list)
    """Rows."""
    failed: dict[Position, str] = field(default_factory=dict)
    """Formulas without a value: the error that each shows, or "" if it was never worked out."""


def survey(path: Path) -> dict[str, Markup]:
    """Refuse an xlsx or ods file past the limits, and give each sheet's markup by its name."""
    with ZipFile(path) as archive:
        check_unpacked(path, archive)
        titles, recalculates = xlsx_contents(archive)
        walk = _OdsWalk(path)
        sheets = {}
        for part in archive.infolist():
            if part.filename == "content.xml":
                with archive.open(part) as content:
                    walk.through(content)
                continue
            markup = _scan_xlsx_part(path, partial(blocks_of, archive, part), recalculates)
            if title := titles.get(PurePosixPath(part.filename).name):
                sheets[title] = markup
        return sheets | walk.sheets


def xlsx_contents(archive: ZipFile) -> tuple[dict[str, str], bool]:
    """The name of the sheet in each part, and whether formulas are left to be worked out."""
    parts = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    if not set(parts) <= set(archive.namelist()):
        return {}, False
    book, links = (ElementTree.fromstring(archive.read(part)) for part in parts)
    files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    titles = {
        files.get(link, ""): sheet.get("name", "")
        for sheet in book.iterfind(".//{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }
    return titles, book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None


def blocks_of(archive: ZipFile, part: ZipInfo | str) -> Iterator[bytes]:
    """They overlap, so that every cell is whole in one."""
    block = b""
    with archive.open(part) as content:
        while more := content.read(1 << 22):
            yield (block := block[-_LONGEST_CELL:] + more)


def _check_cells(path: Path, blocks: Iterator[bytes]) -> None:
    rows = columns = 0
    for places in filter(None, map(_FILLED_CELL.findall, blocks)):
        letters, numbers = zip(*places, strict=True)
        rows = max(rows, *map(int, set(numbers)))
        columns = max(columns, *(_position(name + b"1")[1] + 1 for name in set(letters)))
        check_extent(path, rows, columns)


def _scan_xlsx_part(
    path: Path, blocks: Callable[[], Iterator[bytes]], recalculates: bool
) -> Markup:
    is_checked = False
    hidden: set[int] = set()
    unsaved: set[bytes] = set()
    zeros: set[bytes] = set()
    for block in blocks():
        check_extent(path, max(map(int, _CLAIMED_TEXTS.findall(block)), default=0) // 10, 1)
        if not is_checked and (is_checked := bool(_FAR_CELL.search(block))):
            _check_cells(path, blocks())
        if b"hidden=" in block:
            hidden.update(map(int, _HIDDEN_ROW.findall(block)))
        for formula in _FORMULA.finditer(block) if _FORMULA_START.search(block) else ():
            if b"</" not in block[formula.end() : formula.end() + 20]:
                continue  # It is cut short here, and whole in the next block.
            if not formula["value"] and b"str" not in formula["attributes"].lower():
                unsaved.add(formula["cell"])
            elif formula["value"] == b"0" and recalculates:
                zeros.add(formula["cell"])
            else:
                recalculates = False
    # Some programs save 0 for every formula, and leave the work to whatever opens the file.
    failed = dict.fromkeys(map(_position, unsaved | zeros if recalculates else unsaved), "")
    return Markup(None, [range(row - 1, row) for row in sorted(hidden)], failed)


def _position(name: bytes) -> Position:
    letters = name.rstrip(b"0123456789").upper()
    if len(letters) > 3:
        raise ValueError("No sheet has such a column.")
    return xl_cell_to_rowcol(name.upper().decode())


class _OdsWalk:
    """Follows the rows and cells of an ods file, any of which may say that it repeats."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sheets: dict[str, Markup] = {}
        self.sheet = Markup()
        self.merged: list[Span] = []
        self.row = self.next_row = self.column = self.width = self.spaces = 0
        self.unsaved: Position | None = None

    def through(self, content: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._enter
        parser.ParseFile(content)

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.merged = []
            self.sheet = self.sheets[attributes.get("table:name", "")] = Markup(self.merged)
            self.next_row = self.width = 0
        elif tag == "table:table-row":
            self.row, self.column = self.next_row, 0
            self.next_row += _count(attributes, "table:number-rows-repeated")
            if attributes.get("table:visibility", "visible") != "visible":
                self.sheet.hidden.append(range(self.row, self.next_row))
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._enter_cell(attributes)
        elif tag == "text:p" and self.unsaved:  # The formula was worked out, to empty text.
            self.sheet.failed.pop(self.unsaved, None)
        elif tag == "text:s":
            self.spaces += _count(attributes, "text:c")
            check_extent(self.path, 1, self.spaces)

    def _enter_cell(self, attributes: dict[str, str]) -> None:
        here, self.unsaved = (self.row, self.column), None
        down = _count(attributes, "table:number-rows-spanned")
        across = _count(attributes, "table:number-columns-spanned")
        if down * across > 1:
            self.merged.append((here, (self.row + down - 1, self.column + across - 1)))
        if attributes.get("calcext:value-type") == "error":
            self.sheet.failed[here] = "an error"
        elif "table:formula" in attributes and "office:value-type" not in attributes:
            self.sheet.failed[here], self.unsaved = "", here
        self.column += _count(attributes, "table:number-columns-repeated")
        if any(name.startswith(("office:", "table:formula")) for name in attributes):
            self.width = max(self.width, self.column)
            check_extent(self.path, self.next_row, self.width)


def _count(attributes: dict[str, str], name: str) -> int:
    return max(1, int(attributes.get(name, 1)))
