"""A planner's style as a Bayesian network of one person's day, counted from her past rosters.

Today is the root, and all that tells of it hangs below. So each table is small enough to fill from
three months, where one table of today with all those parents would be empty.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boa.domains.ward.model import OFF
from boa.domains.ward.style.precedents import AWAY, WEEK, Precedents, Style
from boa.model.arrays import Array, Floats
from boa.model.space import Context, Space
from boa.network import Network
from boa.tables.times import WEEKDAYS

STAGES = ("today", "code", "run", "the day before", "two days before", "precedent")
TODAY, CODE, RUN, BEFORE, EARLIER, PRECEDENT, PERSON, WEEKDAY = range(len(STAGES) + 2)
_PARENTS = (
    (PERSON, WEEKDAY),
    (PERSON, TODAY),
    (PERSON, TODAY),
    (TODAY, RUN),
    (TODAY, BEFORE),
    (TODAY,),
)
LONGEST = 10
"""A longer run counts as one of this length."""
_RUNS = tuple(
    f"{days}{' or more' * (days == LONGEST)} {kind}"
    for kind in ("off", "at work")
    for days in range(1, LONGEST + 1)
)
_NONE, _OTHERS = "no clear one", "anyone else"
_HELD_OUT = 4 * WEEK
_HALF_LIFE = 35
"""The age, in days, at which a day counts half."""
_STRENGTHS = (3, 10, 30, 100, 1)
"""The days that a coarser table may count for, in each row of a finer one."""
_COLLEAGUES = 2
"""In choosing how far to smooth for a person, the weight of an average colleague beside hers."""
_TRACE = 1e-3


class Days(NamedTuple):
    """The states of some days' stages, or `AWAY` for those that are not known."""

    today: Array
    run: Array
    before: Array
    earlier: Array

    @classmethod
    def ending(cls, rows: Array, days: int) -> "Days":
        """The last days of rows of families, numbered from 0. `LONGEST` must come before them."""
        rows = rows[:, -days - LONGEST :]
        kinds, places = np.sign(rows), np.arange(1, rows.shape[1])
        starts = np.maximum.accumulate((kinds[:, 1:] != kinds[:, :-1]) * places, axis=1)
        lengths = np.minimum(places[-days:] - starts[:, -days - 1 : -1], LONGEST)
        today, before, earlier = (rows[:, LONGEST - back :][:, :days] for back in range(3))
        run = np.where(before == AWAY, AWAY, lengths - 1 + LONGEST * (before > OFF))
        return cls(today, run, before, earlier)


def style_network(
    style: Style, precedents: Precedents, names: Sequence[str], codes: Sequence[str]
) -> Network:
    """`names` are those of the staff, and `codes` those of the shifts."""
    family, (people, days) = precedents.family, style.rows.shape
    network = Network(_space(names, codes, precedents.heads), _PARENTS, smoothing=0)
    seen = Days.ending(
        np.pad(family[style.rows], ((0, 0), (LONGEST, 0)), constant_values=AWAY), days
    )
    who, when = np.indices((people, days))
    context = np.minimum(who, len(names)), (style.first_day - 1 + when) % WEEK
    nodes = np.stack([seen.today, style.rows, *seen[1:], precedents.in_the_past(), *context], -1)
    nodes, ages = nodes[seen.today != AWAY], days - when[seen.today != AWAY]
    is_known = (nodes[:, : len(STAGES)] != AWAY).astype(float)
    is_known[:, EARLIER] *= is_known[:, BEFORE]
    strings = network.space.from_own(np.maximum(nodes[:, : len(STAGES)], 0))

    def count(weights: Floats) -> list[Floats]:
        rows = network.tally(strings, nodes[:, PERSON:], is_known * weights[:, None])
        return [network.part_of(rows, stage) for stage in range(len(STAGES))]

    # Smoothing is chosen by how well the earlier weeks foretell the latest.
    split = min(_HELD_OUT, days // 3)
    held = count((ages <= split) * (nodes[:, PERSON] < len(names)))
    trial = count(0.5 ** ((ages - split) / _HALF_LIFE) * (ages > split))
    counts = count(0.5 ** (ages / _HALF_LIFE))
    tallies = list(zip(counts, trial, held, strict=True))
    is_member = family[:-1] == np.arange(len(precedents.heads))[:, None]
    is_same_kind = (np.arange(len(_RUNS))[:, None] >= LONGEST) == (precedents.heads > OFF)
    before = counts[BEFORE].sum(axis=1, keepdims=True)
    tables = (
        _weeks(*tallies[TODAY]),
        _personal(tallies[CODE], is_member),
        _personal(tallies[RUN]),
        counts[BEFORE] + _shares((before + _TRACE) * is_same_kind),
        counts[EARLIER] + _shares(counts[EARLIER].sum(axis=0) + _TRACE),
        counts[PRECEDENT] + _shares(_agreement(counts[PRECEDENT])),
    )
    for stage, table in enumerate(tables):
        network.part_of(network.counts, stage)[...] = table
    network.context_counts = [np.ones(len(own.states)) for own in network.space.context]
    return network


def _space(names: Sequence[str], codes: Sequence[str], heads: Array) -> Space:
    def unlike(word: str, taken: Sequence[str]) -> str:
        return unlike(f"({word})", taken) if word in taken else word

    codes = (unlike("off", codes), *codes)
    shifts = tuple(codes[head] for head in heads)
    alphabets = shifts, codes, _RUNS, shifts, shifts, (*shifts, unlike(_NONE, codes))
    context = (
        Context("person", (*names, unlike(_OTHERS, names)), (TODAY, CODE, RUN)),
        Context("weekday", WEEKDAYS, (TODAY,)),
    )
    states = tuple(dict.fromkeys(state for own in alphabets for state in own))
    return Space(STAGES, states, context, alphabets=alphabets)


def _shares(counts: Floats) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)


def _strength(trial: Floats, coarse: Floats, held: Floats) -> Floats:
    """By person, that with which the held-out days are likeliest."""
    each = (held * np.log(_shares(trial + own * coarse) + _TRACE) for own in _STRENGTHS)
    fits = np.array([own.reshape(len(held), -1).sum(axis=1) for own in each])
    best = (fits + _COLLEAGUES * fits.mean(axis=1, keepdims=True)).argmax(axis=0)
    return np.take(_STRENGTHS, best).reshape(-1, *[1] * (held.ndim - 1))


def _personal(tallies: Sequence[Floats], possible: Array | int = 1) -> Floats:
    """A table by person, smoothed towards the team's. It takes all, earlier and latest days."""
    counts, trial, held = tallies
    team, earlier = (_shares(each.sum(axis=0) + _TRACE * possible) for each in (counts, trial))
    return counts + _strength(trial, earlier, held) * team


def _weeks(counts: Floats, trial: Floats, held: Floats) -> Floats:
    """The table of today. Her mix leans on the team's, and each weekday on her mix."""

    def coarse(own: Floats) -> Floats:
        mixes = _personal([each.sum(axis=1) for each in (own, trial, held)])
        team = own.sum(axis=0) + _shares(own.sum(axis=(0, 1)) + _TRACE)
        # It keeps both each person's mix and each weekday's, by iterative proportional fitting.
        days = own.sum(axis=2, keepdims=True) + _TRACE
        fitted = _shares(mixes)[:, None] * np.ones_like(team)
        for _ in range(5):
            fitted *= _shares(team) / _shares((days * fitted).sum(axis=0))
            fitted = _shares(fitted)
            fitted = _shares(fitted * (_shares(mixes) / fitted.mean(axis=1))[:, None])
        return fitted

    strength = _strength(trial, coarse(trial), held)
    return counts + strength * coarse(counts)


def _agreement(counts: Floats) -> Floats:
    """How often the precedent is today's shift, another or none, whichever shift that is."""
    size, same = len(counts), np.trace(counts)
    other = (counts[:, :-1].sum() - same + 1) / max(1, size - 1)
    return np.c_[np.where(np.eye(size), same + 1, other), np.full(size, counts[:, -1].sum() + 1)]


class Chances:
    """What follows from the network, for many days at once."""

    def __init__(self, network: Network) -> None:
        self.today, self.code, self.run, self.before, self.earlier, self.precedent, *_ = (
            network.tables()
        )
        works = np.arange(len(self.precedent)) > OFF
        self.ends = works[:, None] != (np.arange(len(_RUNS)) >= LONGEST)
        """By today's shift and the run before it: whether that has now ended."""

    def of_days(self, first_day: int, precedents: Array) -> Floats:
        """Of each shift, by person and day from this ordinal date, given each day's precedent."""
        weekdays = (first_day - 1 + np.arange(precedents.shape[1])) % WEEK
        return _shares(self.today[: len(precedents), weekdays] * self.precedent.T[precedents])

    def after(self, chances: Floats, days: Days, person: int | None = None) -> Floats:
        """The chances of these days, given also those before. Each row is a person's, or hers."""
        _, run, before, earlier = days
        people = np.arange(len(run))[:, None] if person is None else person
        recent = self.run[people, :, run] * self.before.transpose(1, 2, 0)[run, before]
        further = self.earlier.transpose(1, 2, 0)[before, earlier]
        further[earlier == AWAY] = 1
        return _shares(chances * np.where(before[..., None] == AWAY, 1, recent * further))
