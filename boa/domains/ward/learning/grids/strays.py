"""Grids and rows that are laid out as a roster's are, but that the others do not bear out."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from boa.domains.ward.learning.checklist import PERSON, Checklist, Topic
from boa.domains.ward.learning.codes import Meaning, times_in, worded_meaning
from boa.domains.ward.learning.grids.checks import REMARK, odd_name
from boa.domains.ward.learning.grids.lines import Grid
from boa.domains.ward.sheets.period import WEEK
from boa.model.errors import InputError
from boa.model.words import listed
from boa.tables.cells import quoted

_FEWEST_ENTRIES = 5
_FEWEST_SHARED = 0.2
"""Of a sheet's people or entries, for it to be a roster as the others are."""


def without_odd_rows(grids: list[Grid], checklist: Checklist) -> list[Grid]:
    """Each is asked about."""
    codes = Counter(entry for grid in grids for entry in _filled(grid))
    common = {code for code, count in codes.items() if count >= WEEK}
    names = {key: line.name for grid in grids for key, line in grid.lines.items()}
    if all(len(name) <= 2 for name in names.values()):  # People are lettered, as shifts are.
        common.clear()
    doubts = {
        key: f"It looks like {odd}." for key in names if (odd := odd_name(names[key], common))
    }
    apart = _rows_apart(grids)
    # A name may go on with a post and a telephone number. Its row then has the usual codes.
    doubts = {key: doubt for key, doubt in doubts.items() if REMARK not in doubt or key in apart}
    guesses = {
        key: guess
        for key, guess in apart.items()
        if key not in doubts and not checklist.asked(Topic.ROW, names[key])
    }
    doubts |= dict.fromkeys(guesses, "It has hardly any code that others have.")
    for key, guess in _listed_names(grids).items():
        if key not in doubts and not checklist.asked(Topic.ROW, names[key]):
            doubts[key] = "A list has remarks and short forms too. For those, skip or 'same as'."
            guesses[key] = guess
    skipped = {
        key
        for key, doubt in doubts.items()
        for question in [f"Is this a person? {doubt}"]
        if checklist.settle(
            Topic.ROW, names[key], guesses.get(key, "skip"), "", question, (PERSON, "skip")
        )
        == "skip"
    }
    if skipped == set(names):
        checklist.check()
        raise InputError("Every row is skipped, so there is nobody to learn from.")
    return [
        replace(grid, lines={key: line for key, line in grid.lines.items() if key not in skipped})
        for grid in grids
    ]


def _filled(grid: Grid) -> list[str]:
    """A formula shows 0 for an empty cell."""
    return [e for line in grid.lines.values() for e in line.entries.values() if e not in ("", "0")]


def is_roster(
    grid: Grid, grids: list[Grid], sheets: Mapping[str, str], checklist: Checklist
) -> bool:
    """Beside a roster there may be a sheet of cleaning or deliveries for the same days."""
    others = [
        other
        for other in grids
        if sheets[other.name] != sheets[grid.name]
        and max(grid.first, other.first) <= min(grid.last, other.last)
    ]
    earlier = {key for other in grids if other.last < grid.first for key in other.lines}
    same_days = {key for g in grids if g.first <= grid.last <= g.last for key in g.lines}
    if len(grid.lines) > 2 and earlier and earlier.isdisjoint(same_days):
        question = "None of its people is in an earlier roster. Are its names read rightly?"
        checklist.settle(Topic.GRID, grid.name, "use", "", question, ("use", "skip"))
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


def _listed_names(grids: list[Grid]) -> dict[str, str]:
    """A guess at each name in a list's cells. Words that end in small letters are a remark."""
    names = {key: line.name for grid in grids if grid.is_list for key, line in grid.lines.items()}
    small = {key for key, name in names.items() if " " in name and name.split()[-1].islower()}
    is_usual = 2 * len(small) > len(names)
    return {key: "skip" if key in small and not is_usual else PERSON for key in names}


def _rows_apart(grids: list[Grid]) -> dict[str, str]:
    """The rows with hardly any code that anyone else has, and a guess at each."""
    entries = defaultdict[str, list[str]](list)
    for grid in grids:
        for key, line in grid.lines.items():
            own = filter(None, line.entries.values())
            entries[key] += (e for e in own if e == "0" or worded_meaning(e) is not Meaning.OFF)
    holders = Counter(entry for own in entries.values() for entry in set(own) - {"0"})
    common = {e for e, n in holders.items() if n > 1 or times_in(e) or worded_meaning(e)}
    apart = {
        key: "skip" if 2 * own.count("0") > len(own) or len(set(own)) > 2 else PERSON
        for key, own in entries.items()
        if len(own) >= _FEWEST_ENTRIES
        and 5 * sum(e in common for e in own) <= len(own) - own.count("0")
    }
    zeros = {key: "skip" for key in apart if "0" in entries[key]}
    # If many rows are so, each person has a post of her own.
    return apart if 4 * len(apart) < len(entries) else zeros
