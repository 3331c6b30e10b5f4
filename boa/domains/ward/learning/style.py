"""Counting a planner's style: the odds of each choice, given who, when and what came before.

Each table of the network holds, for every state of its parents, how often a choice was made over
how often the other tables expect it. The tables are counted in turn until they agree. A table's
odds are drawn towards 1 by as much as its own scatter warrants, so one that shows only chance
drops out.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln, softmax

from boa.domains.ward.learning.rotations import repeating_lags, rotations
from boa.domains.ward.learning.rows import EVERY_DAY, StyleRow
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.period import WEEK
from boa.domains.ward.sheets.style import LEAST_ODDS, MAX_ROWS, MOST_ODDS
from boa.domains.ward.style.odds import AWAY, Cue, Parent, cues
from boa.model.arrays import Array, Floats

_MOST_DAYS, _MOST_CELLS = 26 * WEEK, 15_000
"""Of the latest days. Older ones would count for little."""
_HALF_LIFE, _HALF_LIFE_OF_MIX = 12 * WEEK, 5 * WEEK
_SWEEPS = 8
_PRIORS = np.array([0.1, 0.5, 2, 10, 1000])
"""The counts that could be added to what was seen and to what was expected."""
_FEWEST_FOR_SHARE = 8
_LEAST_EFFECT = 0.15
"""In the logarithm of the odds. A smaller one gets no row."""


class _Parents(NamedTuple):
    cue: Parent = Parent.NOTHING
    who: str = ""
    """Empty, "group" or "person"."""
    when: str = ""
    """Empty, "weekday" or "weekend"."""
    lag: int = 0


_OF_ALL = (
    _Parents(),
    _Parents(when="weekday"),
    _Parents(who="group"),
    _Parents(who="person"),
    _Parents(who="person", when="weekend"),
    _Parents(who="group", when="weekday"),
    _Parents(who="person", when="weekday"),
)
_OF_DAYS = (
    _Parents(Parent.YESTERDAY),
    _Parents(Parent.WORK),
    _Parents(Parent.RUN),
    _Parents(Parent.REST),
    _Parents(Parent.TWO_DAYS),
    _Parents(Parent.YESTERDAY, when="weekday"),
    _Parents(Parent.YESTERDAY, "person"),
)
_OF_WORK = (_Parents(Parent.WEEK, when="weekday"), _Parents(Parent.EARLIER, "person", lag=WEEK))
_OF_CODE = (_Parents(Parent.CODE),)
_STEERED = (_Parents(Parent.WORK), _Parents(Parent.RUN), _Parents(Parent.TWO_DAYS))
"""Their rows also give the plain share, which the draft keeps to."""


class _Cells(NamedTuple):
    """Each known cell, with its parents."""

    choices: Array
    weights: Floats
    who: dict[str, Array]
    when: dict[str, Array]
    cues: Array

    def where(self, chosen: Array) -> "_Cells":
        who, when = (
            {name: own[chosen] for name, own in each.items()} for each in (self.who, self.when)
        )
        return _Cells(self.choices[chosen], self.weights[chosen], who, when, self.cues[chosen])


@dataclass
class _Table:
    parents: _Parents
    states: list[tuple[str, tuple[int, ...], Cue]]
    state_of: Array
    """Of each cell. The last state is that of the cells to which the table does not apply."""
    log_odds: Floats
    seen: Floats
    expected: Floats


def style_rows(sample: Sample) -> list[StyleRow]:
    past = sample.past
    planned = np.array(
        [OFF, *(at for at, s in enumerate(past.shifts, 1) if s.family in sample.heads)]
    )
    days = min(_MOST_DAYS, max(8 * WEEK, _MOST_CELLS // len(past.names)))
    rows = np.where(np.isin(past.cells, planned), past.cells, AWAY)
    family = np.array([OFF, *(shift.family for shift in past.shifts), AWAY])
    lags = repeating_lags(sample.cells[:, -days - 8 * WEEK :])
    cells = _cells(sample, rows, family, days, lags)
    of_days = [*_OF_ALL, *_OF_DAYS, *(_Parents(Parent.EARLIER, lag=lag) for lag in lags)]
    found: list[StyleRow] = []
    for table in _count(cells, np.minimum(cells.choices, 1), 2, [*of_days, *_OF_WORK]):
        table.log_odds = table.log_odds[:, :1] - table.log_odds[:, 1:]
        found += _rows(sample, table, np.array([OFF]))
    heads, shifts = np.array(sample.heads[1:]), cells.where(cells.choices > OFF)
    for table in _count(
        shifts, np.searchsorted(heads, family[shifts.choices]), len(heads), of_days
    ):
        found += _rows(sample, table, heads)
    for head in heads:
        codes, own = np.flatnonzero(family == head), cells.where(family[cells.choices] == head)
        for table in _count(
            own, np.searchsorted(codes, own.choices), len(codes), [*_OF_ALL, *_OF_CODE]
        ):
            table.log_odds -= table.log_odds[:, :1]
            found += _rows(sample, table, codes)
    found = [*rotations(sample), *_mixes(sample), *found]
    order = {name: at for at, name in enumerate(("", *sample.groups, *past.names))}
    return sorted(found[:MAX_ROWS], key=lambda row: order[row.who])


def _cells(sample: Sample, rows: Array, family: Array, days: int, lags: Sequence[int]) -> _Cells:
    past, end = sample.past, rows.shape[1]
    people, when = np.nonzero((rows != AWAY) & (np.arange(end) >= end - days))
    lines, families, weekdays = rows.tolist(), family.tolist(), past.weekdays[when].tolist()
    found = [
        {
            (cue.parent, cue.number * (cue.parent is Parent.EARLIER)): cue
            for cue in cues(lines[person][max(0, day - 9 * WEEK) : day], families, weekday, lags)
        }
        for person, day, weekday in zip(people.tolist(), when.tolist(), weekdays, strict=True)
    ]
    groups = [next((g for g in own if g in sample.groups), None) for own in past.groups]
    who: dict[str, Sequence[object]] = {
        "": [""] * len(groups),
        "person": past.names,
        "group": groups,
    }
    working_week = tuple(day for day in EVERY_DAY if day not in sample.weekend)
    days_of: dict[str, Sequence[object]] = {
        "": [EVERY_DAY] * WEEK,
        "weekday": [(day,) for day in EVERY_DAY],
        "weekend": [sample.weekend if day in sample.weekend else working_week for day in EVERY_DAY],
    }
    return _Cells(
        rows[people, when],
        0.5 ** ((end - 1 - when) / _HALF_LIFE),
        {name: np.fromiter(own, object)[people] for name, own in who.items()},
        {name: np.fromiter(own, object)[weekdays] for name, own in days_of.items()},
        np.fromiter(found, object),
    )


def _count(cells: _Cells, choices: Array, size: int, parents: Sequence[_Parents]) -> list[_Table]:
    if size < 2 or not len(choices):
        return []
    made = np.eye(size)[choices]
    tables = [table for each in parents if (table := _table(cells, each, size)).states]
    places = np.arange(len(choices))
    sums = [
        csr_array((cells.weights, (t.state_of, places)), (len(t.log_odds), len(places)))
        for t in tables
    ]
    odds = np.ones(made.shape)
    for _ in range(_SWEEPS):
        for table, total in zip(tables, sums, strict=True):
            # Dividing by the table's own odds leaves what the others expect.
            expected = total @ (odds / odds.sum(axis=1, keepdims=True)) * np.exp(-table.log_odds)
            table.seen, table.expected = total @ made, expected
            counted = _shrunk(
                table.seen, expected, _PRIORS if table is not tables[0] else _PRIORS[:1]
            )
            counted[-1] = 0
            odds *= np.exp(counted - table.log_odds)[table.state_of]
            table.log_odds = counted
    return tables


def _table(cells: _Cells, parents: _Parents, size: int) -> _Table:
    numbers: dict[tuple[str, tuple[int, ...], Cue], int] = {}
    each = zip(cells.who[parents.who], cells.when[parents.when], cells.cues, strict=True)
    state_of = np.array(
        [
            -1
            if who is None or not (cue := own.get((parents.cue, parents.lag)))
            else numbers.setdefault((who, weekday, cue), len(numbers))
            for who, weekday, own in each
        ]
    )
    shape = len(numbers) + 1, size
    return _Table(parents, list(numbers), state_of % shape[0], *np.zeros((3, *shape)))


def _shrunk(seen: Floats, expected: Floats, priors: Floats) -> Floats:
    """The logarithm of seen over expected, if the true odds are spread around 1 as gammas.

    Each state may have any of the spreads, since one person keeps to fixed weekdays where the
    others do not. How common each spread is, is estimated from all the table's states.
    """
    prior = priors[:, None, None]
    each = gammaln(seen + prior) - gammaln(prior) + prior * np.log(prior)
    likelihoods = softmax((each - (seen + prior) * np.log(expected + prior)).sum(axis=2), axis=0)
    weights = likelihoods
    for _ in range(_SWEEPS):
        weights = likelihoods * (weights.mean(axis=1, keepdims=True) + 1e-9)
        weights /= weights.sum(axis=0)
    return np.log((weights[..., None] * (seen + prior) / (expected + prior)).sum(axis=0))


def _rows(sample: Sample, table: _Table, choices: Array) -> Iterator[StyleRow]:
    past, codes = sample.past, ("off", *sample.past.codes)
    current = {"", *(each for p in past.staying for each in (past.names[p], *past.groups[p]))}
    is_steered = table.parents in _STEERED
    days = np.bincount(table.state_of, minlength=len(table.log_odds))
    for (state, at), log_odds in np.ndenumerate(table.log_odds[:-1]):
        who, weekday, cue = table.states[state]
        has_share = is_steered and bool(days[state] >= _FEWEST_FOR_SHARE)
        has_share &= table.parents.cue is not Parent.WORK or bool(choices[at] == OFF)
        if who in current and (abs(log_odds) >= _LEAST_EFFECT or has_share):
            share = float(table.seen[state, at] / table.seen[state].sum())
            yield StyleRow(
                who,
                weekday,
                cue.words(codes, past.names),
                codes[choices[at]],
                float(f"{np.clip(np.exp(log_odds), LEAST_ODDS, MOST_ODDS):.2g}"),
                f"{share:.0%} of {days[state]:,} days",
                round(share, 2) if has_share else None,
            )


def _mixes(sample: Sample) -> Iterator[StyleRow]:
    """Each family's share of each person's shifts. The latest weeks count most."""
    weights = 0.5 ** (np.arange(sample.cells.shape[1])[::-1] / _HALF_LIFE_OF_MIX)
    counts = np.stack([(sample.cells == shift) @ weights for shift in sample.shifts], axis=1)
    for person in sample.past.staying if len(sample.shifts) > 1 else ():
        if (worked := np.count_nonzero(sample.cells[person] > OFF)) >= WEEK:
            for shift, share in enumerate(counts[person] / counts[person].sum(), 1):
                evidence = f"{np.count_nonzero(sample.cells[person] == shift)} of {worked} shifts"
                name, code = sample.past.names[person], sample.codes[shift]
                yield StyleRow(name, EVERY_DAY, "", code, 1, evidence, round(float(share), 2))
