"""Grids and rows that are laid out as a roster's are, but that the others do not bear out."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from boa.domains.ward.learning.checklist import Checklist, Topic
from boa.domains.ward.learning.codes import times_in
from boa.domains.ward.learning.grids.lines import Grid
from boa.model.words import listed
from boa.tables.cells import quoted

_FEWEST_SHARED = 0.2
"""Of a sheet's people or entries, for it to be a roster as the others are."""


def without_strays(
    grids: list[Grid], sheets: Mapping[str, str], checklist: Checklist
) -> list[Grid]:
    """Each is asked about. `sheets` has the sheet of each grid."""
    grids = [grid for grid in grids if _is_roster(grid, grids, sheets, checklist)]
    question = "Is this a person's row? It has zeros, and hardly any code that others have."
    skipped = {
        key
        for key, name in _rows_of_zeros(grids).items()
        if checklist.settle(Topic.ROW, name, "skip", "", question, ("staff", "skip")) == "skip"
    }
    return [
        replace(grid, lines={key: line for key, line in grid.lines.items() if key not in skipped})
        for grid in grids
    ]


def _filled(grid: Grid) -> list[str]:
    """A formula shows 0 for an empty cell."""
    return [e for line in grid.lines.values() for e in line.entries.values() if e not in ("", "0")]


def _is_roster(
    grid: Grid, grids: list[Grid], sheets: Mapping[str, str], checklist: Checklist
) -> bool:
    """Beside a roster there may be a sheet of cleaning or deliveries for the same days."""
    others = [
        other
        for other in grids
        if sheets[other.name] != sheets[grid.name]
        and max(grid.first, other.first) <= min(grid.last, other.last)
    ]
    people = {key for other in others for key in other.lines}
    if not others or len(people & grid.lines.keys()) > _FEWEST_SHARED * len(grid.lines):
        return True
    ours, theirs = _filled(grid), [entry for other in others for entry in _filled(other)]
    codes = set(theirs)
    shared = sum(bool(entry in codes or times_in(entry)) for entry in ours)
    if len(ours) >= len(theirs) or shared > _FEWEST_SHARED * len(ours):
        return True
    names = listed((quoted(line.name) for line in grid.lines.values()), 3)
    question = f"No other sheet has its rows ({names}) or its codes. Is it a roster of people?"
    return checklist.choose(Topic.GRID, grid.name, "skip", "", question, ("use", "skip")) == "use"


def _rows_of_zeros(grids: list[Grid]) -> dict[str, str]:
    """The names of the rows that have zeros, and hardly any other code that anyone else has."""
    names, entries = dict[str, str](), defaultdict[str, list[str]](list)
    for grid in sorted(grids, key=lambda grid: grid.last):
        for key, line in grid.lines.items():
            names[key] = line.name
            entries[key] += filter(None, line.entries.values())
    holders = Counter(entry for own in entries.values() for entry in set(own) - {"0"})
    return {
        key: names[key]
        for key, own in entries.items()
        if 2 * own.count("0") > len(own)
        and 2 * sum(holders[entry] > 1 for entry in own) <= len(own) - own.count("0")
    }
