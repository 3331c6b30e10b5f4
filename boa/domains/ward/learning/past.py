"""All of a ward's past rosters as one table of people by days."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import chain, combinations

import numpy as np

from boa.domains.ward.learning.codes import Code, Meaning, meaning_of, read_codes
from boa.domains.ward.learning.grids.reader import Grid, Line
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.names import EVERYONE
from boa.domains.ward.sheets.period import WEEK, stretches
from boa.domains.ward.sheets.shifts import MAX_SHIFTS
from boa.domains.ward.sheets.staff import MAX_STAFF
from boa.model.arrays import Array
from boa.model.errors import InputError, is_slip
from boa.model.words import listed
from boa.tables.calendar_words import folded
from boa.tables.times import long_date

UNKNOWN, LEAVE, _BLANK = -1, -2, -3
MAX_DAYS = 6 * 366
MAX_CELLS = 1_000_000
OTHER = "other duty"
"""The shift that stands for the rarest codes, if there are more than a workbook takes."""

_LEAST_PLANNED = 1 / 3
"""A day with less than this of its weekday's usual work is a holiday, or not yet planned."""
_LEAST_OFF = 0.03
_LONG_BREAK, _USUAL_BREAKS = 10, 4
"""More empty days than this, and than this many of her usual breaks, are no days off."""
_LONG_BLANK = 4
"""The same, in a row where days off are written out."""
_RARE_BREAK = 0.99
_SURELY_GONE = 21
"""Empty days at the end."""
_MOST_COMPARED = 100


@dataclass(frozen=True)
class Past:
    dates: tuple[date, ...]
    """Without a break, from the first day that was planned to the last."""
    names: tuple[str, ...]
    groups: tuple[tuple[str, ...], ...]
    """Each person's section and grade."""
    codes: tuple[str, ...]
    """Of the shifts, commonest first."""
    cells: Array
    """By person and day: a shift's number from 1, `OFF`, `LEAVE` or `UNKNOWN`."""
    staying: tuple[int, ...]
    """The people who are still there at the end."""
    planned: Array
    """Whether each day was."""
    leave_ahead: frozenset[tuple[int, date]]
    """Leave that is already entered for the days after the last."""
    last_start: date
    """The first day of the latest grid."""
    absences: Mapping[str, Meaning]
    """The codes for days off and for leave."""

    @cached_property
    def weekdays(self) -> Array:
        return (self.dates[0].weekday() + np.arange(len(self.dates))) % WEEK


def gather(grids: Sequence[Grid], named: Mapping[str, Meaning], notices: list[str]) -> Past:
    """One table from the grids, which are in order of time."""
    first, last = grids[0].first, max(grid.last for grid in grids)
    people: dict[str, Line] = {}
    for grid in sorted(grids, key=lambda grid: -grid.last.toordinal()):
        people |= {key: line for key, line in grid.lines.items() if key not in people}
    _check_size(len(people), first, last)
    lines = [line for grid in grids for line in grid.lines.values()]
    counts = Counter(e for line in lines for e in line.entries.values() if e)
    codes = read_codes(counts, named, notices)
    shifts, numbers = _numbered(codes, counts, notices)
    cells = np.full((len(people), (last - first).days + 1), UNKNOWN)
    rows = dict(zip(people, cells, strict=True))
    for grid in grids:
        for key, line in grid.lines.items():
            for when, entry in line.entries.items():
                remark = line.remarks.get(when, "")
                is_away = bool(remark) and meaning_of(remark, codes, named) is Meaning.LEAVE
                rows[key][(when - first).days] = LEAVE if is_away else numbers[entry]
    _check_codes(cells, shifts)
    planned = _planned(cells)
    start, stop = np.flatnonzero(planned)[[0, -1]] + (0, 1)
    ahead = frozenset(
        (int(person), first + timedelta(int(stop + day)))
        for person, day in np.argwhere(cells[:, stop:] == LEAVE)
    )
    dates = tuple(first + timedelta(day) for day in range(start, stop))
    if dates[-1] < last:
        notices.append(
            f"The days after {long_date(dates[-1])} are not planned, and played no part."
        )
    cells, planned = cells[:, start:stop], planned[start:stop]
    _settle_blanks(cells)
    staying = tuple(np.flatnonzero(cells[:, -1] != UNKNOWN).tolist())
    cells[:, ~planned] = UNKNOWN
    names = tuple(_listable(line.name, most_commas=1) for line in people.values())
    groups = _groups(people.values(), names)
    last_start = max(grid.first for grid in grids if grid.first <= dates[-1])
    absences = {c.spelling: c.meaning for c in codes.values() if c.meaning is not Meaning.WORK}
    past = Past(dates, names, groups, shifts, cells, staying, planned, ahead, last_start, absences)
    notices += _remarks(past)
    return past


def _listable(words: str, most_commas: int = 0) -> str:
    """Without the marks at which a workbook would split a list. "Smith, Ann" is kept whole."""
    return " ".join(
        re.split("[,;|] ?" if words.count(",") > most_commas else "[;|] ?", words)
    ).strip()


def _groups(lines: Iterable[Line], names: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """Each is spelt one way, and none is called as a person is."""
    spelling = dict.fromkeys(map(folded, (*names, "", *EVERYONE)), "")
    own = ((spelling.setdefault(folded(g), _listable(g)) for g in line.groups) for line in lines)
    return tuple(tuple(dict.fromkeys(filter(None, groups))) for groups in own)


def _check_size(people: int, first: date, last: date) -> None:
    days = (last - first).days + 1
    if days > MAX_DAYS or people > MAX_STAFF or people * days > MAX_CELLS:
        raise InputError(
            f"The rosters have {people:,} people from {first} to {last}. The limits are "
            f"{MAX_STAFF:,} people, {MAX_DAYS:,} days and {MAX_CELLS:,} cells. Check their years, "
            "or give only the latest."
        )


def _numbered(
    codes: Mapping[str, Code], counts: Counter[str], notices: list[str]
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The shifts, and the number that each entry has in the table."""
    worked = Counter[str]()
    for entry, code in codes.items():
        worked[code.spelling] += counts[entry] * (code.meaning is Meaning.WORK)
    shifts = [code for code, count in worked.most_common() if count]
    if len(shifts) > MAX_SHIFTS:
        rare, shifts = shifts[MAX_SHIFTS - 1 :], [*shifts[: MAX_SHIFTS - 1], OTHER]
        notices.append(f"The {len(rare)} rarest codes are taken together as '{OTHER}'.")
    places = {code: at for at, code in enumerate(shifts, 1)}
    others = {Meaning.OFF: OFF, Meaning.LEAVE: LEAVE}
    return tuple(shifts), {"": _BLANK} | {
        entry: others.get(code.meaning, places.get(code.spelling, len(shifts)))
        for entry, code in codes.items()
    }


def _check_codes(cells: Array, shifts: Sequence[str]) -> None:
    if not shifts:
        raise InputError(
            "Nobody works in these rosters. If a code is a shift, give it with --work."
        )
    rows = cells[:, (cells > OFF).any(axis=0)]
    free = np.isin(rows, (OFF, _BLANK)).sum(axis=1) / np.maximum((rows != UNKNOWN).sum(axis=1), 1)
    is_ever_closed = ((cells <= OFF).all(axis=0) & (cells != UNKNOWN).any(axis=0)).mean() > 0.1
    if np.median(free) < _LEAST_OFF and not is_ever_closed:
        raise InputError(
            "Hardly anyone has a day off in these rosters. Name each code for a day off with "
            f"--off, and each for leave or sickness with --leave. The codes: {listed(shifts, 30)}."
        )


def _planned(cells: Array) -> Array:
    work, listed_days = (cells > OFF).sum(axis=0), (cells != UNKNOWN).any(axis=0)
    usual = np.zeros(len(work))
    busy = np.flatnonzero(work >= _LEAST_PLANNED * np.quantile(work[work > 0], 0.9))
    for weekday in range(WEEK):
        days = np.arange(weekday, len(work), WEEK)
        within = days[(days >= busy[0]) & (days <= busy[-1]) & listed_days[days]]
        usual[days] = np.median(work[within]) if len(within) else 0
    planned = listed_days & (work >= _LEAST_PLANNED * usual)
    # A weekend on which nobody works belongs to the plan only up to the next working day.
    working = np.flatnonzero(planned & (work > 0))
    planned[working[-1] :] = np.logical_and.accumulate(planned[working[-1] :])
    planned[working[0] :: -1] = np.logical_and.accumulate(planned[working[0] :: -1])
    return planned


def _settle_blanks(cells: Array) -> None:
    """An empty cell is a day off, except before she joins, after she leaves or in a long break."""
    end = cells.shape[1]
    blanks = [stretches(np.flatnonzero(row == _BLANK).tolist()) for row in cells]
    inner = [[len(days) for days in own if days.start and days.stop < end] for own in blanks]
    long_in_ward = np.quantile([0, *chain(*inner)], _RARE_BREAK)
    for row, own, breaks in zip(cells, blanks, inner, strict=True):
        short = sum(len(days) for days in own if len(days) < _LONG_BLANK)
        if (row == OFF).sum() > 2 * short:
            longest = at_end = float(_LONG_BLANK)
        else:
            usual = float(np.median(breaks)) if len(breaks) > 2 else 0
            longest = max(_LONG_BREAK, _USUAL_BREAKS * usual)
            # Where people have come back from nearly as long a break, she has not left.
            at_end = max(longest, min(1.5 * max([long_in_ward, *breaks]), _SURELY_GONE))
        for days in own:
            is_long = len(days) > (at_end if days.stop == end else longest)
            row[days.start : days.stop] = UNKNOWN if is_long else OFF


def _remarks(past: Past) -> Iterator[str]:
    for days in stretches(np.flatnonzero(~past.planned).tolist()):
        if len(days) >= WEEK:
            ends = (long_date(past.dates[day]) for day in (days[0], days[-1]))
            yield "There is no roster from {} to {}.".format(*ends)
    gone = sorted(set(range(len(past.names))) - set(past.staying))
    if gone:
        names = listed((past.names[person] for person in gone), 30)
        yield f"Taken to have left, as the last days have nothing for them: {names}."
    there = past.cells != UNKNOWN
    partly = [p for p in range(len(past.names)) if there[p].sum() < past.planned.sum()]
    for one, other in combinations(partly[:_MOST_COMPARED], 2):
        if not (there[one] & there[other]).any() and is_slip(past.names[one], past.names[other]):
            yield (
                f"{past.names[one]} and {past.names[other]} are taken to be two people. If they "
                "are one, spell the name the same in every roster."
            )
    if idle := [past.names[p] for p in past.staying if (past.cells[p, -_LONG_BREAK:] == OFF).all()]:
        yield f"No shift in the last {_LONG_BREAK} days, but still on Staff: {listed(idle, 30)}."
    if away := [past.names[p] for p in past.staying if (past.cells[p, -WEEK:] == LEAVE).all()]:
        yield f"Away all the last week: {listed(away, 30)}. If it goes on, write it in Requests."
