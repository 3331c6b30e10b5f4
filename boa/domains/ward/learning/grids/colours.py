"""An empty cell may say something by its colour alone, as leave often does."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from boa.domains.ward.learning.grids.blocks import Block
from boa.domains.ward.learning.grids.staff_rows import StaffRow

_FEWEST, _NEARLY_ALL = 3, 0.8


def with_colours(
    block: Block, rows: Sequence[StaffRow], examples: dict[str, str]
) -> Iterator[StaffRow]:
    """A colour is a code unless its whole day or row has it. `examples` gets a cell of each."""
    canvas, columns = block.canvas, block.days.columns
    if block.has_names_in_cells or all(all(row.entries) for row in rows):
        yield from rows
        return
    colours = canvas.cells.looks(True).colours
    shades = [
        [colours.get((at, r.row) if canvas.is_turned else (r.row, at), "") for at in columns]
        for r in rows
    ]
    of_days = [_usual(day) for day in zip(*shades, strict=True)]
    odd = [
        {
            day: shade
            for day, shade in enumerate(own)
            if not row.entries[day] and shade not in ("", of_row, of_days[day])
        }
        for row, own, of_row in zip(rows, shades, map(_usual, shades), strict=True)
    ]
    uses = Counter(shade for own in odd for shade in own.values())
    for shade in uses:
        # Where shifts have colours of their own, a weekend's shows only in its empty cells.
        days = {day for own in odd for day in own if own[day] == shade}
        empty = sum(not row.entries[day] for row in rows for day in days)
        holders = sum(shade in own for own in shades)
        uses[shade] *= uses[shade] < _NEARLY_ALL * empty or 2 * holders < len(rows)
    for row, found in zip(rows, odd, strict=True):
        codes = {day: f"(colour {s})" for day, s in found.items() if uses[s] >= _FEWEST}
        for day, code in codes.items():
            examples.setdefault(code, f"{canvas.name}, {canvas.cell(row.row, columns[day])}")
        yield replace(row, colours=codes)


def _usual(shades: Iterable[str]) -> str:
    return Counter(shades).most_common(1)[0][0]
