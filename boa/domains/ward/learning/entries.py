"""All the grids as one table of people by days, before any code has a meaning."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import combinations, product

import numpy as np

from boa.domains.ward.learning.checklist import PERSON, Checklist, Topic
from boa.domains.ward.learning.grids.lines import MAX_DAYS, Grid, Line, letters
from boa.domains.ward.sheets.period import WEEK
from boa.domains.ward.sheets.staff import MAX_STAFF
from boa.model.arrays import Array
from boa.model.errors import InputError, is_slip
from boa.tables.cells import Uncomputed

BLANK = "(blank)"
SAME_AS = "same as "
MAX_CELLS = 1_000_000
_MOST_COMPARED, _MOST_SLIPS, _INITIALS = 200, 2, 3
_LONG_NAME = 10
"""Letters. Two people seldom have names so long that differ by a slip."""
_ROW_ANSWERS = (PERSON, "staff", "left", "skip")


@dataclass(frozen=True)
class Entries:
    first: date
    people: list[Line]
    """Each with her latest name and groups."""
    codes: list[str]
    """`BLANK` first."""
    cells: Array
    """By person and day: a code's number, or -1 if no grid has the cell."""
    remarks: dict[tuple[int, int], str]
    """What spare rows say, by person and day."""
    posts: set[str]
    """The codes that label the lines of a list of duties."""

    @cached_property
    def counts(self) -> Counter[str]:
        """Commonest first, and without the blank."""
        found = np.bincount(self.cells[self.cells >= 0], minlength=len(self.codes)).tolist()
        counts = +Counter(dict(zip(self.codes[1:], found[1:], strict=True)))
        return Counter(dict(counts.most_common()))

    @cached_property
    def weekdays(self) -> Array:
        return (self.first.weekday() + np.arange(self.cells.shape[1])) % WEEK

    @cached_property
    def present(self) -> Array:
        """The cells from each person's first entry to her last, on days that were planned."""
        filled = self.cells > 0
        since, until = filled.cumsum(axis=1) > 0, filled[:, ::-1].cumsum(axis=1)[:, ::-1] > 0
        return since & until & (self.cells >= 0) & self.busy

    @cached_property
    def busy(self) -> Array:
        """The days of the weeks that have a fair share of the entries."""
        week_of = np.arange(self.cells.shape[1]) // WEEK
        weekly = np.bincount(week_of, (self.cells > 0).sum(axis=0)) / np.bincount(week_of)
        return (weekly > np.quantile(weekly, 0.9) * 0.6)[week_of] & (self.cells >= 0).any(axis=0)

    def where(self, codes: Iterable[str]) -> Array:
        wanted = set(codes)
        return np.array([*(code in wanted for code in self.codes), False])[self.cells]


def entries_of(grids: Sequence[Grid], checklist: Checklist) -> Entries:
    """The grids are in order of time. Where two have the same cell, the later one is believed."""
    first, last = grids[0].first, max(grid.last for grid in grids)
    latest: dict[str, Line] = {}
    for grid in sorted(grids, key=lambda grid: -grid.last.toordinal()):
        for key, line in grid.lines.items():
            known = latest.setdefault(key, Line(line.name, {}, []))
            known.groups = known.groups or line.groups
    _check_size(len(latest), first, last)
    alike = _alike(grids, latest)
    owners = {key: _owner(key, latest, alike, checklist) for key in latest}
    rows = {key: row for row, key in enumerate(key for key in latest if owners[key] == key)}
    cells = np.full((len(rows), (last - first).days + 1), -1)
    numbers, remarks = {"": 0}, dict[tuple[int, int], str]()
    work = {
        s for (t, s), a in checklist.answers.items() if (t, a.lower()) == (Topic.REMARK, "work")
    }
    for grid in grids:
        for key, line in sorted(grid.lines.items(), key=lambda own: owners[own[0]] != own[0]):
            if (row := rows.get(owners[key])) is None:
                continue
            for when, entry in line.entries.items():
                if isinstance(entry, Uncomputed):
                    continue
                entry = entry or line.colours.get(when, "")
                if (further := line.remarks.get(when)) in work:
                    entry = "+".join(filter(None, (entry, further)))
                if entry or cells[row, (when - first).days] < 0 or owners[key] == key:
                    number = numbers.setdefault(unicodedata.normalize("NFKC", entry), len(numbers))
                    cells[row, (when - first).days] = number
            remarks |= {(row, (when - first).days): said for when, said in line.remarks.items()}
    people = [latest[key] for key in rows]
    posts = {e for g in grids if g.is_list for ln in g.lines.values() for e in ln.entries.values()}
    posts = {unicodedata.normalize("NFKC", post) for post in posts}
    return Entries(first, people, [BLANK, *list(numbers)[1:]], cells, remarks, posts)


def _alike(grids: Sequence[Grid], people: dict[str, Line]) -> dict[str, str]:
    """Names that may be another one misspelt: it is rare, or the two are never in one week."""
    spans: dict[str, set[int]] = {key: set() for key in people}
    for grid in grids:
        for key in grid.lines:
            spans[key].update(range(grid.first.toordinal(), grid.last.toordinal() + 1))
    longest = max(map(len, spans.values()))
    partly = [key for key in people if len(spans[key]) < longest][:_MOST_COMPARED]

    def resemble(one: str, other: str) -> bool:
        ours, theirs = sorted((set(map(letters, name.split())) for name in (one, other)), key=len)
        return ours <= theirs or is_slip(one, other)

    def is_cut_short(*keys: str) -> bool:
        short, whole = sorted(keys, key=len)
        return len(short) > _INITIALS and whole.startswith(short)

    days: dict[str, set[date]] = {key: set() for key in people}
    for grid in grids:
        for key, line in grid.lines.items():
            days[key].update(when for when, entry in line.entries.items() if entry)
    rare = [key for key in people if 0 < len(days[key]) <= _MOST_SLIPS][:_MOST_COMPARED]
    usual = [key for key in people if len(days[key]) > 2 * _MOST_SLIPS][:_MOST_COMPARED]
    # A list has each name typed again and again, and a slip is copied from week to week.
    typed = {key for grid in grids if grid.is_list for key in grid.lines if key.isalpha()}
    by_use = sorted(typed, key=lambda key: (-len(days[key]), key))
    long = [key for key in by_use if len(key) >= _LONG_NAME]
    words = {key: people[key].name.casefold().split() for key in long}
    ends = {key: (own[0], own[-1]) for key, own in words.items()}
    return (
        {
            slip: key
            for key, slip in combinations(long[:_MOST_COMPARED], 2)
            if is_slip(key, slip) or ends[key] == ends[slip]
        }
        | {
            rarer: key
            for key, rarer in combinations(by_use[:_MOST_COMPARED], 2)
            if is_cut_short(key, rarer) and days[rarer].isdisjoint(days[key])
        }
        | {
            slip: key
            for slip, key in product(rare, usual)
            if days[slip].isdisjoint(days[key]) and is_slip(people[slip].name, people[key].name)
        }
        | {
            earlier: later
            for later, earlier in reversed(list(combinations(partly, 2)))
            if spans[later].isdisjoint(spans[earlier])
            and resemble(people[later].name, people[earlier].name)
        }
    )


def _owner(key: str, people: dict[str, Line], alike: dict[str, str], checklist: Checklist) -> str:
    """Whose row it is, if anybody's."""
    seen = []
    while key not in seen:
        seen.append(key)
        name = people[key].name
        answer = checklist.told(Topic.ROW, name)
        if key in alike and answer.casefold() not in _ROW_ANSWERS:
            other = people[alike[key]].name
            question = f"Is this the same person as {other}? If not, answer 'person'."
            choices = (SAME_AS + other, *_ROW_ANSWERS)
            answer = checklist.settle(Topic.ROW, name, choices[0], "", question, choices)
        elif answer.casefold() not in ("", *_ROW_ANSWERS[:-1]):
            checklist.settle(Topic.ROW, name, "staff", "", "", _ROW_ANSWERS)
        if answer.casefold() == "skip":
            return ""
        if answer.casefold() in ("", *_ROW_ANSWERS):
            return key
        key = letters(answer[len(SAME_AS) :])
        if not answer.casefold().startswith(SAME_AS) or key not in people:
            mend = "Write person, staff, left or skip, or 'same as' and the name of another row."
            raise checklist.refusal(Topic.ROW, name, mend)
    return min(seen[seen.index(key) :])


def _check_size(people: int, first: date, last: date) -> None:
    days = (last - first).days + 1
    if days > MAX_DAYS or people > MAX_STAFF or people * days > MAX_CELLS:
        raise InputError(
            f"The rosters have {people:,} people from {first} to {last}. The limits are "
            f"{MAX_STAFF:,} people, {MAX_DAYS:,} days and {MAX_CELLS:,} cells. Check their years, "
            "or give only the latest."
        )
