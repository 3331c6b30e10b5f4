"""A dated grid: what each person's row says on each date."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from boa.domains.ward.learning.grids.dating import Dates
from boa.domains.ward.learning.grids.staff_rows import StaffRow
from boa.model.words import listed

_MOST_CLASHES = 0.05
"""Two rows of one name that disagree on more of their days are two people."""
_MOST_NAMESAKES = 2
"""If more names come twice, the staff are listed again, with their training or their wishes."""


@dataclass
class Line:
    """One person's part of one grid."""

    name: str
    entries: dict[date, str]
    groups: list[str]
    remarks: dict[date, str] = field(default_factory=dict)
    """What a spare row has under an entry."""


@dataclass(frozen=True)
class Grid:
    name: str
    first: date
    last: date
    lines: dict[str, Line]
    """By the letters of the name, so that case and spacing may change from month to month."""


def grid_of(name: str, rows: Sequence[StaffRow], dates: Dates, notices: list[str]) -> Grid:
    first, last = min(filter(None, dates)), max(filter(None, dates))
    closed = {first + timedelta(day): "" for day in range((last - first).days + 1)}
    lines: dict[str, Line] = {}
    namesakes, names = Counter[str](), Counter(letters(row.name) for row in rows)
    is_listed_again = sum(count > 1 for count in names.values()) > _MOST_NAMESAKES
    for row in rows:
        line, *spare = _lines(row, dates)
        line.entries = closed | line.entries
        for other in spare:
            fill(line, other, may_add=2 * len(other.entries) < _filled(line))
        for notes in row.notes:
            line.remarks |= {
                when: note for when, note in zip(dates, notes, strict=True) if when and note
            }
        if twin := lines.get(letters(row.name)):
            agrees = _clashes(twin, line) <= _MOST_CLASHES * min(_filled(twin), _filled(line))
            if agrees or is_listed_again:
                fill(twin, line, may_add=agrees and not is_listed_again)
                continue
            namesakes[twin.name] += 1
            line.name = f"{twin.name} ({namesakes[twin.name] + 1})"
        lines[letters(line.name)] = line
    if namesakes:
        notices.append(f"Several people are called {listed(namesakes)}. They are numbered.")
    return Grid(name, first, last, lines)


def _lines(row: StaffRow, dates: Dates) -> Iterator[Line]:
    """Her own row first, unless it has far less in it than one below, as a row of wishes has."""
    rows = [row.entries, *row.spare]
    fullest = max(sum(map(bool, cells)) for cells in rows)
    for cells in sorted(rows, key=lambda cells: 2 * sum(map(bool, cells)) < fullest):
        entries = {when: cell for when, cell in zip(dates, cells, strict=True) if when and cell}
        yield Line(row.name, entries, row.groups)


def _filled(line: Line) -> int:
    return sum(map(bool, line.entries.values()))


def _clashes(one: Line, other: Line) -> int:
    both = ((entry, other.entries.get(when)) for when, entry in one.entries.items())
    return sum(bool(ours and theirs) and ours != theirs for ours, theirs in both)


def fill(line: Line, other: Line, may_add: bool) -> None:
    for when, entry in other.entries.items():
        if may_add and not line.entries[when]:
            line.entries[when] = entry
        elif entry and entry != line.entries[when]:
            line.remarks[when] = entry


def letters(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in name if unicodedata.category(c)[0] in "LMN") or name
