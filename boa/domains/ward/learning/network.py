"""A Bayesian network of today's code, given the days before, the weekday and the kind of person."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.sheets.period import WEEK
from boa.model.arrays import Array, Floats
from boa.model.space import Context, Space
from boa.network import Network
from boa.tables.times import WEEKDAYS

STAGES = ("three days before", "two days before", "the day before", "today")
CONTEXT = ("weekday", "kind of person")
_TODAY = len(STAGES) - 1
_FOLDS = 4
_SMOOTHINGS = (0.3, 0.03)
_MOST_CELLS = 500_000
"""Of today's table. A ward has far too few days to fill more."""
_LEAST_GAIN = 0.005
"""In nats a cell. An edge that adds less makes the table harder to read, for nothing."""
_MOSTLY = 2 / 3


@dataclass(frozen=True)
class Forecast:
    """How often the likeliest code was the right one, in a roster that was held back."""

    first: date
    last: date
    cells: int
    by_network: float
    by_commonest: float
    """The share that were the commonest code of the earlier days."""
    by_yesterday: float
    """The share that were the same as the day before."""

    def __str__(self) -> str:
        return (
            f"From the earlier rosters, the network predicts {self.by_network:.0%} of the last "
            f"one's cells. The commonest code gives {self.by_commonest:.0%}."
        )


def fit_network(sample: Sample, until: int | None = None) -> Network:
    """Add edges to today for as long as they help to predict weeks that were not counted.

    Args:
        sample: The cells. Each four days of a row with no absence are one string.
        until: The first day to leave out, if any.
    """
    strings, people, days = _strings(sample, range(until or sample.cells.shape[1]))
    kinds, kind_of = _kinds(sample, np.arange(sample.cells.shape[1]) < (until or np.inf))
    sizes = [*[len(sample.codes)] * len(STAGES), WEEK, len(kinds)]
    fold_of = np.arange(sample.cells.shape[1]) // WEEK % _FOLDS
    folds = []
    for fold in range(_FOLDS):
        # A person's kind comes from her shifts, so it must not know those that are held out.
        _, kind = _kinds(sample, (fold_of != fold) & (np.arange(len(fold_of)) < (until or np.inf)))
        nodes = np.column_stack([strings, sample.weekdays[days], kind[people]])
        folds.append((nodes[fold_of[days] != fold], nodes[fold_of[days] == fold]))
    parents, smoothing = _best_parents(folds, sizes)
    context = tuple(
        Context(name, states, tuple(range(len(STAGES))) if node in parents else ())
        for node, (name, states) in enumerate(
            zip(CONTEXT, (WEEKDAYS, kinds), strict=True), len(STAGES)
        )
    )
    observed = [node for node in parents if node > _TODAY]
    # The earlier days are a chain, so that a query may leave any of them out.
    earlier = [[*range(max(0, stage - 1), stage), *observed] for stage in range(_TODAY)]
    network = Network(
        Space(STAGES, sample.codes, context), [*earlier, parents], smoothing=smoothing
    )
    return network.fit(strings, np.column_stack([sample.weekdays[days], kind_of[people]]))


def forecast(sample: Sample, first: int) -> Forecast | None:
    """Learn from the days before `first`, and foretell each later cell from the days before it."""
    strings, people, days = _strings(sample, range(first, sample.cells.shape[1]))
    earlier = sample.cells[:, :first][sample.known[:, :first]]
    if first < WEEK or not len(strings) or not len(earlier):
        return None
    network = fit_network(sample, first)
    _, kind_of = _kinds(sample, np.arange(sample.cells.shape[1]) < first)
    nodes = np.column_stack([strings, sample.weekdays[days], kind_of[people]])
    rows = network.tables()[_TODAY][tuple(nodes[:, network.parents[_TODAY]].T)]
    today = strings[:, _TODAY]
    guesses = (rows.argmax(axis=-1), np.bincount(earlier).argmax(), strings[:, _TODAY - 1])
    dates = sample.past.dates
    return Forecast(
        dates[first], dates[-1], len(today), *(float((today == g).mean()) for g in guesses)
    )


def _strings(sample: Sample, todays: range) -> tuple[Array, Array, Array]:
    """Each string that ends on one of these days, with its person and that day."""
    days = np.arange(max(_TODAY, todays.start), todays.stop)
    windows = sample.cells[:, days[:, None] + np.arange(-_TODAY, 1)]
    people, places = np.nonzero((windows >= 0).all(axis=2))
    return windows[people, places], people, days[places]


def _kinds(sample: Sample, days: Array) -> tuple[tuple[str, ...], Array]:
    """Her grade, if the rosters give grades, or else the shift that she mostly works."""
    groups = list(sample.groups)
    if groups:
        own = [next((g for g in groups[::-1] if g in hers), None) for hers in sample.past.groups]
        other = "other" if "other" not in groups else "no grade"
        return (other, *groups), np.array([groups.index(g) + 1 if g else 0 for g in own])
    worked = sample.count(sample.known & days)[:, :, 1:].sum(axis=1)
    is_mostly = worked.max(axis=1) >= _MOSTLY * np.maximum(worked.sum(axis=1), 1)
    kinds = ("mixed", *(f"mostly {code}" for code in sample.codes[1:]))
    return kinds, np.where(is_mostly, worked.argmax(axis=1) + 1, 0)


def _best_parents(folds: list[tuple[Array, Array]], sizes: list[int]) -> tuple[list[int], float]:
    def held_out(parents: list[int]) -> tuple[float, float, list[int]]:
        """The mean log-likelihood of the held-out cells, at the better smoothing."""
        shape, family = [sizes[node] for node in (*parents, _TODAY)], [*parents, _TODAY]
        totals: Floats = np.zeros(len(_SMOOTHINGS))
        for counted, held in folds:
            counts = np.zeros(shape)
            np.add.at(counts, tuple(counted[:, family].T), 1)
            hits = counts[tuple(held[:, family].T)]
            rows = counts.sum(axis=-1)[tuple(held[:, parents].T)]
            totals += [np.log((hits + s) / (rows + s * shape[-1])).sum() for s in _SMOOTHINGS]
        cells = max(1, sum(len(held) for _, held in folds))
        return totals.max() / cells, _SMOOTHINGS[totals.argmax()], parents

    score, smoothing, parents = held_out([])
    while True:
        options = (
            sorted([*parents, node]) for node in range(len(sizes)) if node not in (*parents, _TODAY)
        )
        small = [
            each for each in options if np.prod(np.take(sizes, [*each, _TODAY])) <= _MOST_CELLS
        ]
        best = max(map(held_out, small), default=None)
        if best is None or best[0] < score + _LEAST_GAIN:
            return parents, smoothing
        score, smoothing, parents = best
