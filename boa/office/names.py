"""Names are labels. A cell that names a person, a shift, an exam or a room holds a link to it.

So a new name is one changed fact, and every rule, request and publication follows it.
"""

import re
from collections.abc import Container, Mapping
from functools import cached_property
from itertools import count
from typing import NamedTuple

from boa.office.facts import Facts
from boa.tables.cells import Value, text

TABLE = "table "
"""How the sheets begin that are the workbook's tables."""
PLACE = "~place"
"""A row's place in its table. One that is deleted loses this, and keeps the rest."""
HEADINGS = ""
"""The row with a table's headings, as its owner wrote them."""

_LINK = re.compile("\x01([^\x02]*)\x02")
"""No cell that was read or typed can hold these characters."""


class Named(NamedTuple):
    """A table whose rows have names."""

    column: str
    used_in: Container[str]
    """The columns that may hold these names, as "who" or as "balances.name"."""
    in_phrases: bool = False
    """Whether a name may stand among other words, as in "not N", and not only in a list."""


Schema = Mapping[str, Named]


def link(row: str) -> str:
    return f"\x01{row}\x02"


def links_in(value: Value) -> list[str]:
    return _LINK.findall(value) if isinstance(value, str) else []


def new_id(sheet: str, name: str, taken: Container[str]) -> str:
    """It holds the first name, from which the UIDs of calendars are made with a record or none."""
    ids = (f"{sheet}:{name}" + f"\t{copy}" * bool(copy) for copy in count())
    return next(own for own in ids if own not in taken)


def owner_of(row: str) -> str:
    """A further row of one person, as for a new contract, has her ID and a number."""
    return row.partition("\n")[0]


def first_name(row: str) -> str:
    return row.partition(":")[2]


class Names:
    def __init__(self, facts: Facts, schema: Schema) -> None:
        self.schema = schema
        self.of: dict[str, str] = {}
        self._ids: dict[str, dict[str, str]] = {}
        for sheet, named in schema.items():
            rows = facts.get(TABLE + sheet, {})
            live_last = sorted(
                (r for r in rows if r and r == owner_of(r)), key=lambda row: PLACE in rows[row]
            )
            own = {row: text(rows[row].get(named.column, "")) for row in live_last}
            self.of |= own
            self._ids[sheet] = {name.casefold(): row for row, name in own.items()}
            self._ids[sheet] |= {name: row for row, name in own.items()}

    def id(self, sheet: str, name: str) -> str | None:
        return self._ids[sheet].get(name) or self._ids[sheet].get(name.casefold())

    def name(self, row: str) -> str:
        return self.of.get(row) or first_name(row)

    def written(self, value: Value) -> Value:
        """With today's names in place of its links."""
        if isinstance(value, str) and "\x01" in value:
            return _LINK.sub(lambda found: self.name(found[1]), value)
        return value

    def linked(self, sheet: str, column: str, value: Value) -> Value:
        """With links in place of the names that this column may hold."""
        for table, named in self.schema.items():
            is_used = column in named.used_in or f"{sheet}.{column}" in named.used_in
            if is_used and (table, named.column) != (sheet, column):
                value = self._linked(table, value, is_amount=column == "value")
        return value

    def _linked(self, table: str, value: Value, is_amount: bool) -> Value:
        def linked(found: re.Match[str]) -> str:
            row = self.id(table, found[0])
            return link(row) if row and not (is_amount and found[0].isdigit()) else found[0]

        words = text(value)
        if (row := self._ids[table].get(words)) and not is_amount:
            return link(row)
        new = self._patterns[table].sub(linked, words)
        return value if new == words else new

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        patterns = {}
        for table, named in self.schema.items():
            longest_first = sorted(filter(None, self._ids[table]), key=len, reverse=True)
            before, after = r"(?:^|(?<=[,;|])|(?<=[,;|] ))", r"(?= ?(?:[,;|]|$))"
            if named.in_phrases:
                before, after = r"(?<![\w'])", r"(?![\w'])"
            names = "|".join(map(re.escape, longest_first)) or "(?!)"
            patterns[table] = re.compile(f"{_LINK.pattern}|{before}(?:{names}){after}", re.I)
        return patterns
