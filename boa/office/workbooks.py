"""The way out to a spreadsheet program. A user's own workbook is only ever read."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from boa.office.facts import Facts
from boa.office.plan import Plan
from boa.office.tables import UNREAD
from boa.tables.cells import Value, key, text
from boa.tables.pages import Page
from boa.tables.sources import Source, sources

_READ_ME = "read me"
_MARK = "boa wrote this copy, and knows it by the mark {}. Keep this line."
_MARKED = re.compile(_MARK.format(r"(\w+)"))
_MOST_FOR_A_TITLE = 31


def copy_of(workbook: Path) -> Path:
    return workbook.with_name(f"{workbook.stem} (to edit).xlsx")


def files_of(workbook: Path) -> list[Path]:
    if not workbook.is_dir():
        return [workbook] if workbook.exists() else []
    return [source.file for source in sources(workbook) if source.file]


def stamp(workbook: Path) -> object:
    """It differs once a workbook, or any file of a folder, has been saved."""
    try:
        return [
            (f.name, (s := f.stat()).st_mtime_ns, s.st_size, s.st_ino) for f in files_of(workbook)
        ]
    except OSError:  # A spreadsheet program saves by moving one file away and another in.
        return []


def digest(workbook: Path) -> str:
    parts = (hashlib.sha256(file.read_bytes()).hexdigest() for file in files_of(workbook))
    return " ".join(parts)


def mark_of(workbook: Path) -> str:
    """Which of the record's copies this is, even if it was saved under another name."""
    notes = (own.load().rows for own in sources(workbook) if key(own.title) == _READ_ME)
    found = (_MARKED.search(text(cell)) for rows in notes for row in rows for cell in row)
    return next((mark[1] for mark in found if mark), "")


def pages(plan: Plan, mark: str = "", others: Sequence[Source] = ()) -> Iterator[Page]:
    """Every sheet of the plan, and then the values of the `others` that no reader takes."""
    if mark:
        how = "Edit any sheet and save. boa takes in what you change, and keeps what it has."
        yield Page("Read me", ["About this workbook"], [[how], [_MARK.format(mark)]])
    grids = plan.grids()
    for sheet in dict.fromkeys(own for own in ("ward", *plan.sheets, *grids) if own in grids):
        header, *rows = grids[sheet]
        yield Page(sheet.capitalize(), header, rows, grid=isinstance(header[-1], date))
    yield from _unread(plan.facts, others)


def _unread(facts: Facts, others: Sequence[Source]) -> Iterator[Page]:
    for source in (own for own in others if own.title in facts.get(UNREAD, {})):
        if rows := source.load().rows:
            blank: list[Value] = [""] * (max(map(len, rows)) - len(rows[0]))
            yield Page(source.title[:_MOST_FOR_A_TITLE], [*rows[0], *blank], rows[1:])
