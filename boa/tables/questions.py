"""Questions about what is legal but probably not meant, and the way to say that it is meant.

Each question offers a claim, such as "shift E lasts 20 hours". A book confirms it by having that
line on its sheet Confirmed. As a claim names values and no cell, it survives sorting, and it
lapses when the value changes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from boa.tables.cells import key, text
from boa.tables.sources import Source

CONFIRMED = "confirmed"


@dataclass(frozen=True)
class Usual:
    """The range outside which a value is asked about, in the units that its reader gives."""

    low: Any
    high: Any
    hint: str
    """The likely mistake, and its mend."""
    or_zero: bool = False

    def __contains__(self, meaning: Any) -> bool:
        return bool(self.low <= meaning <= self.high or (self.or_zero and meaning == 0))


class Confirmations:
    def __init__(self, source: Source | None, home: str) -> None:
        """`home` says where the lines go, such as "a sheet named Confirmed"."""
        self._source = source
        self._used = False
        self._home = home
        self.asked: dict[str, None] = {}
        """The claims of the questions so far, in order."""

    def question(self, doubt: str, claim: str) -> str | None:
        """The doubt, with the way to confirm the claim. None if it is confirmed already."""
        if key(claim) in self.claims:
            self._used = True
            return None
        self.asked[claim] = None
        return f'{doubt} If you mean it, add the line "{claim}" to {self._home}.'

    @property
    def is_idle(self) -> bool:
        """Whether there are lines, none of which has answered a question."""
        return not self._used and any(self.claims)

    @cached_property
    def claims(self) -> set[str]:
        """A claim may have a remark beside it, or have been split at its commas."""
        rows = self._source.load().rows if self._source else []
        return {key(line) for row in rows for line in (*row, " ".join(map(text, row)))}
