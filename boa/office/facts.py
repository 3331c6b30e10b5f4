"""All that a record knows, as cells: each has a sheet, a row and a column.

Rows go by IDs, and never by names or places. So one undo, one merge and one store serve every
kind of fact, and two facts in different sheets can never overwrite each other.
"""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from boa.tables.cells import Value

Key: TypeAlias = tuple[str, str, str]
Row: TypeAlias = Mapping[str, Value]
Sheet: TypeAlias = Mapping[str, Row]
Facts: TypeAlias = Mapping[str, Sheet]
"""Never changed in place. Versions share the sheets and rows that they have in common."""
Changes: TypeAlias = dict[Key, Value]
"""The new value of each cell. With "", the cell is emptied."""

SETTINGS = "settings"
"""A sheet of single facts, such as the month that is open."""


def get(facts: Facts, key: Key) -> Value:
    return facts.get(key[0], {}).get(key[1], {}).get(key[2], "")


def cells_of(facts: Facts) -> Iterator[tuple[Key, Value]]:
    for sheet, rows in facts.items():
        for row, cells in rows.items():
            for column, value in cells.items():
                yield (sheet, row, column), value


def applied(facts: Facts, changes: Mapping[Key, Value]) -> Facts:
    rows: dict[tuple[str, str], dict[str, Value]] = {}
    for (sheet, row, column), value in changes.items():
        if (sheet, row) not in rows:
            rows[sheet, row] = dict(facts.get(sheet, {}).get(row, {}))
        if value == "":
            rows[sheet, row].pop(column, None)
        else:
            rows[sheet, row][column] = value
    sheets = {sheet: dict(facts.get(sheet, {})) for sheet in {sheet for sheet, _ in rows}}
    for (sheet, row), cells in rows.items():
        sheets[sheet][row] = cells
        if not cells:
            del sheets[sheet][row]
    return {**facts, **sheets}


def difference(old: Facts, new: Facts) -> Changes:
    """What makes the old facts into the new."""
    changes: Changes = {}
    for sheet in {**old, **new}:
        before, after = old.get(sheet, {}), new.get(sheet, {})
        for row in () if before is after else {**before, **after}:
            was, now = before.get(row, {}), after.get(row, {})
            if was is not now and was != now:
                for column in {**was, **now}:
                    if was.get(column) != now.get(column):
                        changes[sheet, row, column] = now.get(column, "")
    return changes
