"""Accounting for every filled cell of a sheet. What nothing explains becomes a question.

A cell is explained if it was read, as a name, a day or a duty, or else if it is a figure (a
total), stands in a table's margin (a grade), or is one of a few that say something once (a title,
a note or a key).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from typing import NamedTuple

from boa.domains.ward.learning.codes import times_in
from boa.domains.ward.learning.grids.blocks import Block
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.day_rows import day_rows
from boa.domains.ward.learning.grids.layout import Area
from boa.domains.ward.learning.grids.staff_rows import is_number, names_weekdays
from boa.domains.ward.sheets.period import WEEK, stretches
from boa.model.words import counted, listed
from boa.tables.calendar_words import folded
from boa.tables.cells import is_prose, quoted, text

_FEWEST_ALIKE = 3
"""In one row or column. A key, and the headings of totals, have each code only once."""
_SIZEABLE = 20
"""Cells of words, in rows that follow one another."""
_PROSE = 0.15
"""A table with this share of sentences holds notes."""
_RARE = 0.003

_Cells = dict[tuple[int, int], str]


class Unread(NamedTuple):
    area: Area
    contents: str
    size: int


def vocabulary(blocks: Sequence[Block]) -> set[str]:
    """What the cells of the tables hold, be that codes or names."""
    found = Counter[str]()
    for block in blocks:
        if block.has_names_in_cells:
            found.update(2 * [person.name for person in block.people])
        else:
            found.update(entry for person in block.people for entry in person.entries)
    worded = {
        word
        for word, count in found.items()
        if count > max(1, _RARE * found.total()) and folded(word) and not is_number(word)
    }
    numbers = {word for word in found if word.isdigit() and word != "0"}
    # Numbers count only where most codes are numbers, since totals are everywhere.
    return worded | (numbers if sum(map(found.__getitem__, worded)) < found.total() / 10 else set())


def unexplained(sheet: Canvas, blocks: Sequence[Block], words: Container[str]) -> Unread | None:
    """`words` are those that the team's rosters are written in."""
    read, margins = _by_row(blocks, _read), _by_row(blocks, _margins)
    left = {
        (row, at): text(value)
        for row, values in enumerate(sheet.rows)
        for at, value in enumerate(values)
        if value != "" and at not in read[row]
    }
    known = {
        place: cell
        for place, cell in left.items()
        if cell in words or (blocks and cell.count("-") == 1 and times_in(cell))
    }
    foreign = {
        (row, at): cell
        for (row, at), cell in left.items()
        if (row, at) not in known and at not in margins[row] and _is_worded(cell)
    }
    are_names = any(block.has_names_in_cells for block in blocks)
    found = _repeated(known, 0.8 if are_names or not blocks else 0.6)
    found |= _beside_lists(sheet, blocks, known)
    found |= _between_days(blocks, foreign)
    found = found or _under_days(sheet, left, read) or _sizeable(foreign, known)
    if not (found or blocks) and _is_terse(foreign):  # A small roster has its own words again.
        found = _repeated(foreign, 0.6)
    if not found:
        return None
    such = listed((quoted(word) for word, _ in Counter(found.values()).most_common(3)), 3)
    contents = f"{counted(len(found), 'cell')} such as {such}"
    return Unread(Area.around(*zip(*found, strict=True)), contents, len(found))


_Crossing = tuple[Collection[int], Collection[int]]


def _read(block: Block) -> Iterator[_Crossing]:
    """Its days, its headings, and its columns of names or duties."""
    canvas, days = block.canvas, block.days
    layout = block.layout.turned() if canvas.is_turned else block.layout
    yield block.seen, {at for span in days.spans for at in span}
    yield days.rows, range(canvas.width)
    yield from (a for own in layout.areas.values() for a in own if a.columns[0] not in days.extent)


def _margins(block: Block) -> Iterator[_Crossing]:
    yield block.seen, range(block.days.extent.start)


def _by_row(
    blocks: Sequence[Block], parts: Callable[[Block], Iterator[_Crossing]]
) -> defaultdict[int, set[int]]:
    """As the sheet has them."""
    found = defaultdict[int, set[int]](set)
    for block in blocks:
        for crossing in parts(block):
            rows, columns = crossing[::-1] if block.canvas.is_turned else crossing
            for row in rows:
                found[row].update(columns)
    return found


def _is_worded(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not is_number(cell) and cell[0] != "#"


def _is_terse(cells: _Cells) -> bool:
    return sum(map(is_prose, cells.values())) < _PROSE * len(cells)


def _lines(cells: _Cells, axis: int) -> dict[int, _Cells]:
    lines = defaultdict[int, _Cells](dict)
    for place, cell in cells.items():
        lines[place[axis]][place] = cell
    return lines


def _repeated(known: _Cells, most_distinct: float) -> _Cells:
    """The rows and columns in which the roster's own words come again and again."""
    found: _Cells = {}
    for line in (*_lines(known, 0).values(), *_lines(known, 1).values()):
        kinds = len(set(line.values()))
        is_repeated = kinds <= most_distinct * len(line) and (kinds > 1 or len(line) > 4)
        # Totals are numbers too. They stand in columns, or a few to a row.
        are_figures = all(map(is_number, line.values()))
        is_total = are_figures and (len(line) < WEEK or len({row for row, _ in line}) > 1)
        found |= line if len(line) >= _FEWEST_ALIKE and is_repeated and not is_total else {}
    return found


def _beside_lists(sheet: Canvas, blocks: Sequence[Block], known: _Cells) -> _Cells:
    """In a list even one name is a duty, as in a line with no date. With a figure it is a total."""
    found: _Cells = {}
    for block in (block for block in blocks if block.has_names_in_cells):
        if names := block.layout.names:
            rows, columns = (range(own.start, own.stop + 1) for own in names)
            found |= {
                (row, at): name
                for (row, at), name in known.items()
                if row in rows and at in columns and not times_in(name)
                if not any(map(is_number, (sheet.text(row, at + 1), sheet.text(row + 1, at))))
            }
    return found


def _between_days(blocks: Sequence[Block], foreign: _Cells) -> _Cells:
    """A column of words among the days, which has a place in none of them."""
    inside = _by_row(blocks, lambda block: iter([(block.seen, block.days.extent)]))
    found = {(row, at): cell for (row, at), cell in foreign.items() if at in inside[row]}
    return found if len(found) >= _SIZEABLE else {}


def _under_days(sheet: Canvas, left: _Cells, read: dict[int, set[int]]) -> _Cells:
    """Words under a row of days, which may be another team's with other codes."""
    for canvas in (sheet, sheet.turned):
        for days in day_rows(canvas, range(len(canvas.rows))):
            rows = range(max(days.rows) + 1, max(days.rows) + 3)
            area = Area(rows, days.extent).turned() if canvas.is_turned else Area(rows, days.extent)
            places = [(row, at) for row in area.rows for at in area.columns]
            worded = {place: left[place] for place in places if _is_worded(left.get(place, ""))}
            if (
                len(worded) > len(days.marks) / 2
                and (days.is_certain or not any(read.values()))
                and not any(at in read[row] for row, at in places)
                and not names_weekdays(worded.values())
            ):
                return worded
    return {}


def _sizeable(foreign: _Cells, known: _Cells) -> _Cells:
    """The largest table of other words, unless it holds notes or explains the roster's words."""
    lines = {row: line for row, line in _lines(foreign, 0).items() if len(line) >= _FEWEST_ALIKE}
    keyed = {row for row, _ in known}
    tables = (
        {place: cell for row in rows for place, cell in lines[row].items()}
        for rows in stretches(sorted(lines))
        if 3 * len(keyed.intersection(rows)) < len(rows)
    )
    largest = max(filter(_is_terse, tables), key=len, default={})
    return largest if len(largest) >= _SIZEABLE else {}
