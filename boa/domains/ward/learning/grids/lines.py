"""A dated grid: what each person's row says on each date."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise

from boa.domains.ward.learning.codes import times_in
from boa.domains.ward.learning.grids.dating import Dates
from boa.domains.ward.learning.grids.staff_rows import StaffRow
from boa.domains.ward.sheets.period import WEEK
from boa.model.errors import InputError
from boa.model.words import listed

MAX_DAYS = 6 * 366
_TO_MIDNIGHT = re.compile(r"(?<=[-–])(24|0?0)([:.]?00)?(?=( [^\W\d]\D*)?$)")
_FROM_MIDNIGHT = re.compile(
    r"0?0(?:[:.]?00)? ?[-–] ?([\d:.]+)( [^\W\d][^\d+/]*?)?(?:[+/ ]+(\d.*)|[+/](.*))?"
)

_ARABIC_KEYBOARD = str.maketrans("یکھ", "يكه")
"""A Persian keyboard has other characters for these letters."""
_MOST_CLASHES = 0.05
"""Two rows of one name that disagree on more of their days are two people."""
_LONGEST_DAY = 14 * 60
"""In minutes. Lines that span more are those of two people, such as two from an agency."""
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
    colours: dict[date, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Grid:
    name: str
    first: date
    last: date
    lines: dict[str, Line]
    """By the letters of the name, so that case and spacing may change from month to month."""
    is_list: bool = False
    """Whether its cells held names, typed afresh each day, and its margin the duties."""


def grid_of(name: str, rows: Sequence[StaffRow], dates: Dates, notices: list[str]) -> Grid:
    first, last = min(filter(None, dates)), max(filter(None, dates))
    if (last - first).days > MAX_DAYS:
        raise InputError(f"{name} runs from {first} to {last}. Check the years.")
    closed = {first + timedelta(day): "" for day in range((last - first).days + 1)}
    lines: dict[str, Line] = {}
    namesakes, names = Counter[str](), Counter(letters(row.name) for row in rows)
    is_listed_again = sum(count > 1 for count in names.values()) > _MOST_NAMESAKES
    for last_name, row in zip(["", *(row.name for row in rows)], rows, strict=False):
        line, *spare = _lines(row, dates)
        line.entries = closed | line.entries
        line.colours = {when: code for at, code in row.colours.items() if (when := dates[at])}
        for other in spare:
            fill(line, other, may_add=2 * len(other.entries) < _filled(line))
        for notes in row.notes:
            line.remarks |= {
                when: note for when, note in zip(dates, notes, strict=True) if when and note
            }
        if twin := lines.get(letters(row.name)):
            if last_name == row.name and (parts := _parts_of_days(twin, line)):
                twin.entries |= parts
                continue
            allowed = _MOST_CLASHES * min(_filled(twin), _filled(line))
            agrees = _clashes(twin, line) <= max(allowed, len(closed) > 2 * WEEK)
            if agrees or is_listed_again:
                fill(twin, line, may_add=agrees and not is_listed_again)
                continue
            namesakes[twin.name] += 1
            line.name = f"{twin.name} ({namesakes[twin.name] + 1})"
        lines[letters(line.name)] = line
    if sum(map(_join_nights, lines.values())):
        for line in lines.values():  # The first morning ends a night of the day before.
            if rest := _FROM_MIDNIGHT.fullmatch(line.entries[first]):
                line.entries[first] = rest[3] or rest[4] or ""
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


def _parts_of_days(one: Line, other: Line) -> dict[date, str]:
    """The days of both, if the second line has only further hours, as an export lists them."""
    days = {}
    for when, entry in other.entries.items():
        if entry:
            parts = list(filter(None, (one.entries[when], entry)))
            timed = sorted((span, part) for part in parts if (span := times_in(part)))
            overlap = any(first[1] > then[0] for (first, _), (then, _) in pairwise(timed))
            if (
                overlap
                or len(timed) < len(parts)
                or timed[-1][0][1] - timed[0][0][0] > _LONGEST_DAY
            ):
                return {}
            days[when] = "+".join(part for _, part in timed)
    return days


def _join_nights(line: Line) -> bool:
    """Hours up to midnight and the next day's from midnight are one night, of the first day.

    Return whether she has any such night.
    """
    for when, said in list(line.remarks.items()):
        own, other = times_in(line.entries[when]), times_in(said)
        if own and other and (own[1] <= other[0] or other[1] <= own[0]):
            both = line.entries[when], line.remarks.pop(when)
            line.entries[when] = "+".join(both if own < other else both[::-1])
    has_joined = False
    for when in sorted(line.entries):
        tomorrow = when + timedelta(1)
        ending = _TO_MIDNIGHT.search(line.entries[when])
        if ending and (rest := _FROM_MIDNIGHT.fullmatch(line.entries.get(tomorrow, ""))):
            place = ending[3] or rest[2] or ""
            line.entries[when] = line.entries[when][: ending.start()] + rest[1] + place
            line.entries[tomorrow], has_joined = rest[3] or rest[4] or "", True
    return has_joined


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
    name = unicodedata.normalize("NFKC", name).casefold().translate(_ARABIC_KEYBOARD)
    return "".join(c for c in name if unicodedata.category(c)[0] in "LMN") or name
