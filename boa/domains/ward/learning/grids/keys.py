"""A roster's own key: lines such as "E = Early 07:00-15:00", or a table of codes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, product

from boa.domains.ward.learning.codes import BUT_ALSO, Meaning, times_in, worded_meaning
from boa.domains.ward.learning.grids.blocks import Block
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.time_columns import FROM
from boa.tables.cells import text

_PAIR = re.compile(r"([^\s=:,;：(]+) ?(?:=|：|:(?!\d\d)| [-–—] |\()")
_CLOCK = re.compile(r"\d\d?[:.]\d\d")
_HOUR = re.compile(r"[01]?\d|2[0-4]")
_WIDEST = 5
"""The cells of one line of a table: a code, its meaning, its start and end, and a remark."""
_MOST_IN_LINE = 20
_LONGEST = 80
_MOST_ROWS = 5000


def read_key(
    canvases: Sequence[Canvas], blocks: Sequence[Block], codes: Collection[str]
) -> dict[str, str]:
    """What is said of each code. A key in capitals also explains a code in small letters."""
    said: dict[str, str] = {}
    known = {code.casefold() for code in codes}
    meant = defaultdict[str, dict[Meaning | None, str]](dict)
    for canvas in canvases:
        own = [block for block in blocks if block.canvas.source is canvas.source]
        taken = {cell for block in own for cell in _cells_of(block)}
        clocks = _columns_of_hours(canvas)
        for row, values in enumerate(canvas.rows[:_MOST_ROWS]):
            cells = {
                at: text(v) for at, v in enumerate(values) if v != "" and (row, at) not in taken
            }
            cells |= {at: f"{cells[at]}:00" for at in clocks if _HOUR.fullmatch(cells.get(at, ""))}
            for code, words in _pairs(cells, known):
                meant[code][worded_meaning(words)] = words[:_LONGEST]
                if _tells(words) > _tells(said.get(code, "")):
                    said[code] = words[:_LONGEST]
    for code, each_way in meant.items():
        if Meaning.WORK in each_way and Meaning.OFF in each_way:
            said[code] = each_way[Meaning.WORK] + BUT_ALSO + each_way[Meaning.OFF]
    folded = {code.casefold(): words for code, words in said.items()}
    each = {code: said.get(code) or folded.get(code.casefold(), "") for code in codes}
    return {code: words for code, words in each.items() if words}


def _columns_of_hours(canvas: Canvas) -> tuple[int, ...]:
    """That under "From" and the next, where bare numbers are hours. A key says it only once."""
    rows = canvas.rows[:_MOST_ROWS]
    words = ((at, cell) for row in rows for at, cell in enumerate(row) if isinstance(cell, str))
    starts = [at for at, cell in words if FROM.fullmatch(cell.casefold())]
    return (starts[0], starts[0] + 1) if len(starts) == 1 else ()


def _cells_of(block: Block) -> Iterator[tuple[int, int]]:
    """Those of its people's days, and all of its headings, which may name totals by their codes."""
    days = block.days
    body = product(
        range(min(days.rows, default=block.body.rows[0]), block.body.rows.stop), days.extent
    )
    headings = ((row, at) for row in days.rows for at in range(len(block.canvas.rows[row])))
    return (cell[::-1] if block.canvas.is_turned else cell for cell in chain(body, headings))


def _tells(words: str) -> tuple[bool, bool, bool]:
    return bool(times_in(words)), bool(worded_meaning(words)), bool(words)


def _pairs(cells: dict[int, str], codes: set[str]) -> Iterator[tuple[str, str]]:
    # A line with more codes than words is somebody's row, on a sheet that is not read.
    is_table = (
        2 * sum(cell.casefold() in codes for cell in cells.values())
        <= len(cells) + 1
        < _MOST_IN_LINE
    )
    for at, cell in cells.items():
        if cell.casefold() not in codes:
            yield from _within(cell, codes)
        elif is_table:
            beside = _explanation(cells, range(at + 1, at + _WIDEST), codes)
            if _tells(beside)[0] or re.search(r"[^\W\d]{3}|[^\W\d\x00-\u2e7f]", beside):
                yield cell, beside
            elif (
                len(cells) == 2
                and len(before := cells.get(at - 1, "")) > 3
                and before.casefold() not in codes
                and worded_meaning(before)
            ):
                yield cell, before


def _explanation(cells: dict[int, str], columns: range, codes: set[str]) -> str:
    words = ""
    for cell in filter(None, map(cells.get, columns)):
        if cell.casefold() in codes:
            break
        is_end = _CLOCK.match(cell) and re.search(r"(?<![-\d:.])\d\d?[:.]\d\d(:00)?$", words)
        words += f"-{cell}" if is_end else f" {cell}" * (cell.casefold() not in ("yes", "no"))
    return words.strip(" =:-")


def _within(cell: str, codes: set[str]) -> Iterator[tuple[str, str]]:
    marks = [
        mark
        for mark in _PAIR.finditer(cell[:2000])
        if mark[1].casefold() in codes or not (mark[0].endswith("(") or mark[1][0].isdigit())
    ]
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        words = cell[mark.end() : following.start() if following else None].strip(" ,;.|)")
        if mark[1].casefold() in codes and words:
            yield mark[1], words
        elif words.casefold() in codes and worded_meaning(mark[1]):
            yield words, mark[1]
