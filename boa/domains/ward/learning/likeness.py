"""How like the planner's own roster another one is.

A roster here has a row for each person and a column for each day. A cell is a duty's number from
1, 0 for a day off, or negative where she is away.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from boa.domains.ward.learning.behaviour import run_lengths
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.period import WEEK
from boa.model.arrays import Array, Floats

DAYS = 4 * WEEK
_LEAST_SCALE = 0.05
_REPEATS = (4 * WEEK, 5 * WEEK)


class Distances(NamedTuple):
    """Each runs from 0, for the same, to 1."""

    mix: float
    """Between each person's shares of the duties and of days off."""
    cover: float
    """Between each day's numbers on the duties."""
    runs: float
    """Between the lengths of the runs of work, and of days off."""
    order: float
    """Between what three days in a row hold."""
    weekdays: float
    """Between how often each person works on each weekday."""

    def ratio(self, usual: "Distances") -> float:
        """The mean of each distance over the `usual` one."""
        return float(np.mean(np.divide(self, np.maximum(usual, _LEAST_SCALE))))


def distances(one: Array, other: Array) -> Distances:
    """The two start on the same weekday."""
    duties = np.arange(max(one.max(), other.max()) + 1)
    ours, theirs = (roster[..., None] == duties for roster in (one, other))
    there = (ours.sum(axis=(1, 2)) >= WEEK) & (theirs.sum(axis=(1, 2)) >= WEEK)
    mixes = (
        each[there].sum(axis=1) / each[there].sum(axis=(1, 2))[:, None] for each in (ours, theirs)
    )
    heads = [each[..., 1:].sum(axis=0) for each in (ours, theirs)]
    weeks = np.abs(_by_weekday(one[there]) - _by_weekday(other[there]))
    return Distances(
        float(np.abs(np.subtract(*mixes)).sum() / max(1, 2 * there.sum())),
        float(np.abs(heads[0] - heads[1]).sum() / max(1, np.sum(heads))),
        _between(_runs(one), _runs(other)),
        _between(_threes(one), _threes(other)),
        float(np.nansum(weeks) / max(1, np.isfinite(weeks).sum())),
    )


def usual_distances(cells: Array, first: int) -> Distances:
    """Between the planner's own four weeks and the four before, up to those from `first`."""
    starts = range(first, DAYS - 1, -DAYS)
    pairs = ((cells[:, at - DAYS : at], cells[:, at : at + DAYS]) for at in starts)
    each = [
        distances(*pair)
        for pair in pairs
        if all((half > OFF).any(axis=0).mean() > 0.5 for half in pair)
    ]
    return Distances(*np.mean(each, axis=0).tolist()) if each else Distances(0, 0, 0, 0, 0)


def repeats(cells: Array, first: int) -> list[Array]:
    """The rosters of four and of five weeks before, just as they were."""
    return [cells[:, first - back : first - back + DAYS] for back in _REPEATS if back <= first]


def _by_weekday(roster: Array) -> Floats:
    works, there = (
        cells.reshape(len(roster), DAYS // WEEK, WEEK).sum(axis=1)
        for cells in (roster > OFF, roster >= OFF)
    )
    return np.where(there > 0, works / np.maximum(there, 1), np.nan)


def _runs(roster: Array) -> Iterable[Hashable]:
    return [*run_lengths(roster > OFF).tolist(), *(-run_lengths(roster == OFF)).tolist()]


def _threes(roster: Array) -> Iterable[Hashable]:
    threes = sliding_window_view(roster, 3, axis=1).reshape(-1, 3)
    return map(tuple, threes[(threes >= OFF).all(axis=1)].tolist())


def _between(ours: Iterable[Hashable], theirs: Iterable[Hashable]) -> float:
    """The total variation between two samples."""
    one, other = Counter(ours), Counter(theirs)
    sizes = max(1, one.total()), max(1, other.total())
    return sum(abs(one[each] / sizes[0] - other[each] / sizes[1]) for each in one | other) / 2
