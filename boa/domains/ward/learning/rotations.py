"""Rosters that repeat: a person's own row after some days, or another's, as on a rolling rota."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from boa.domains.ward.learning.rows import EVERY_DAY, StyleRow
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.period import WEEK
from boa.domains.ward.sheets.style import MOST_ODDS
from boa.domains.ward.style.odds import Cue, Parent
from boa.model.arrays import Array, Floats

LONGEST_LAG = 8 * WEEK
_LAGS_BEHIND_OTHERS = (WEEK, 2 * WEEK, 4 * WEEK, *range(1, WEEK))
_LATEST_DAYS = 6 * WEEK
_FEWEST_COMPARED = 2 * WEEK
_MOSTLY, _NEARLY_ALWAYS, _MARGIN = 0.72, 0.9, 0.05
_TRUST = 3
"""The draft follows what three turns agree on, which is surer than any one of them."""
_MOST_PEOPLE = 300
"""In a larger team, nobody's row is compared with the others'."""
_LEAST_EXCESS = 0.02


class _Source(NamedTuple):
    share: float
    lag: int
    leader: int
    days: int


def repeating_lags(cells: Array) -> list[int]:
    """A week, and the other distance at which rows agree most, if more than at its neighbours."""
    agreeing = {}
    for lag in range(2, min(LONGEST_LAG, cells.shape[1] - _FEWEST_COMPARED) + 2):
        both = (cells[:, lag:] >= OFF) & (cells[:, :-lag] >= OFF)
        agreeing[lag] = (both & (cells[:, lag:] == cells[:, :-lag])).sum() / max(1, both.sum())
    peaks = [
        lag
        for lag in list(agreeing)[1:-1]
        if lag != WEEK and agreeing[lag] > max(agreeing[lag - 1], agreeing[lag + 1]) + _LEAST_EXCESS
    ]
    best = max(peaks, key=lambda lag: agreeing[lag] - lag / 2000, default=None)
    return [WEEK, best] if best else [WEEK]


def rotations(sample: Sample) -> Iterator[StyleRow]:
    """For each person, the row that hers mostly follows, if any.

    Her own, some weeks back, comes first. Among all other rows and distances some agree by luck, so
    those must agree nearly always.
    """
    staying, names = list(sample.past.staying), sample.past.names
    cells = sample.cells[staying, -_LATEST_DAYS - LONGEST_LAG :]
    mixes = np.stack([(cells == choice).sum(axis=1) for choice in range(len(sample.codes))])
    by_luck = ((mixes / np.maximum(mixes.sum(axis=0), 1)) ** 2).sum(axis=0)
    best = [_Source(0, 0, 0, 0)] * len(staying)
    tries = [(lag, False, _MOSTLY) for lag in range(WEEK, 4 * WEEK + 1, WEEK)]
    tries += [(lag, False, _NEARLY_ALWAYS) for lag in range(2, LONGEST_LAG + 1)]
    tries += [
        (lag, True, _NEARLY_ALWAYS) for lag in _LAGS_BEHIND_OTHERS if len(staying) <= _MOST_PEOPLE
    ]
    for lag, is_across, least in tries:
        if lag > cells.shape[1] - _FEWEST_COMPARED:
            continue
        same, known = _agreement(cells, lag, is_across)
        shares = same / (known + 1) * (known >= _FEWEST_COMPARED * (1.5 if is_across else 1))
        for at, column in enumerate(shares.argmax(axis=1)):
            share = float(shares[at, column])
            if share > max(least, (1 + by_luck[at]) / 2, best[at].share + _MARGIN):
                best[at] = _Source(share, lag, column if is_across else at, int(known[at, column]))
    for person, (share, lag, leader, days) in zip(staying, best, strict=True):
        if lag:
            after = Cue(Parent.ROTATION, number=lag, name=staying[leader]).words(["off"], names)
            evidence = f"{round(share * (days + 1))} of {days} days"
            odds = float(f"{min(MOST_ODDS, (share / (1 - share)) ** _TRUST):.2g}")
            yield StyleRow(names[person], EVERY_DAY, after, "same", odds, evidence)


def on_rotas(rows: Iterable[StyleRow]) -> set[str]:
    """The people who nearly always follow a row."""
    least = (_NEARLY_ALWAYS / (1 - _NEARLY_ALWAYS)) ** _TRUST
    return {row.who for row in rows if row.shift == "same" and row.odds >= least}


def _agreement(cells: Array, lag: int, is_across: bool) -> tuple[Floats, Floats]:
    """By person, and by the other if `is_across`: the days that are the same, and those known."""
    later, earlier = cells[:, lag:][:, -_LATEST_DAYS:], cells[:, :-lag][:, -_LATEST_DAYS:]

    def both(ours: Array, theirs: Array) -> Floats:
        if is_across:
            return ours.astype(float) @ theirs.T
        return (ours & theirs).sum(axis=1, keepdims=True).astype(float)

    same = np.sum([both(later == c, earlier == c) for c in range(cells.max() + 1)], axis=0)
    return same, both(later >= OFF, earlier >= OFF)
