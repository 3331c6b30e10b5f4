"""Printing. Users' text is never read as markup, and cannot steer the terminal."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(words: str, style: str = "") -> Text:
    return Text(_CONTROLS.sub("\N{REPLACEMENT CHARACTER}", words), style)


def say(words: str = "", style: str = "") -> None:
    out.print(plain(words, style), soft_wrap=True)


def warn(words: str, style: str = "") -> None:
    err.print(plain(words, style), soft_wrap=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numbers: bool = True) -> Table:
    """With `numbers`, every column but the first is set to the right."""
    drawn = Table(
        box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=not numbers
    )
    for place, heading in enumerate(header):
        drawn.add_column(plain(heading), justify="right" if numbers and place else "left")
    for row in rows:
        drawn.add_row(*map(plain, row))
    return drawn
