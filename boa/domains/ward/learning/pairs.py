"""People who always work together, or never."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from boa.domains.ward.learning.evidence import Judge, Tally
from boa.domains.ward.learning.rows import LearnedRule
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.kinds import Kind, Priority
from boa.model.arrays import Floats

_FALSE_PAIRS = 0.05
"""How many pairs of a whole ward may pass by luck."""
_MOST_PARTNERS = 2
"""Someone in more pairs belongs to a team with a rota of its own, which no pair describes."""
_LEAST_EXPECTED = 5
_SPREAD_OF_NORMAL = 0.455
"""The median of a squared standard normal."""


def pair_rules(sample: Sample, judge: Judge) -> Iterator[LearnedRule]:
    """They are only `medium`: with so many pairs, some look firmer than they are."""
    staying = list(sample.past.staying)
    names = [sample.past.names[person] for person in staying]
    cells, known = sample.cells[staying], sample.known[staying].astype(float)
    shifts = (cells > OFF).astype(float) @ known.T
    met, expected = np.zeros(shifts.shape), np.zeros(shifts.shape)
    for shift in sample.shifts:
        on = (cells == shift).astype(float)
        chance = sample.chance[staying][:, sample.weekdays, shift] * known
        # Her place on the shift leaves one fewer for the others.
        heads = np.maximum(on.sum(axis=0), 1)
        met += on @ on.T
        expected += (on * (heads - 1) / np.maximum(chance.sum(axis=0) - chance, 1e-9)) @ chance.T
    expected = np.minimum(expected, shifts)
    np.fill_diagonal(expected, 0)
    clumping = _clumping(met, expected)
    judge = replace(judge, level=(_FALSE_PAIRS / len(names) ** 2) ** clumping)
    slips = (shifts + shifts.T) / len(sample.shifts)
    apart = {
        (a, b): Tally(int(shifts[a, b]), int(met[a, b]), expected[a, b], slips[a, b])
        for a, b in np.argwhere(np.triu(expected > np.maximum(3 * met, _LEAST_EXPECTED))).tolist()
    }
    for (a, b), tally in _believed(judge, apart).items():
        evidence = f"shifts of {names[a]} that {names[b]} shared: {tally.broken()}"
        yield LearnedRule(Kind.APART, Priority.MEDIUM, evidence, (), (names[b],), (names[a],))
    missed, by_chance = shifts - met, shifts - expected
    together = {
        (a, b): Tally(int(shifts[a, b]), int(missed[a, b]), by_chance[a, b], 3 * shifts[a, b])
        for a, b in np.argwhere(by_chance > np.maximum(3 * missed, _LEAST_EXPECTED)).tolist()
        if a != b
    }
    for (a, b), tally in _believed(judge, together).items():
        evidence = f"shifts of {names[a]} that {names[b]} shared: {tally.kept()}"
        yield LearnedRule(Kind.TOGETHER, Priority.MEDIUM, evidence, (), (names[b],), (names[a],))


def _clumping(met: Floats, expected: Floats) -> float:
    """How many days count as one, since two people who meet on a night meet on the next too."""
    enough = expected >= _LEAST_EXPECTED
    squares = (met - expected)[enough] ** 2 / expected[enough]
    return max(1.0, float(np.median(squares)) / _SPREAD_OF_NORMAL) if enough.any() else 1.0


def _believed(judge: Judge, tallies: dict[tuple[int, int], Tally]) -> dict[tuple[int, int], Tally]:
    pairs = {pair: tally for pair, tally in tallies.items() if judge.priority(tally)}
    partners = Counter(person for pair in set(map(frozenset, pairs)) for person in pair)
    return {p: t for p, t in pairs.items() if max(map(partners.__getitem__, p)) <= _MOST_PARTNERS}
