"""Which strings are counted."""

from collections.abc import Callable

import numpy as np

from boa.model.arrays import Array, Floats
from boa.model.steps import INFEASIBLE

WEIGHT_OF_WORST = 0.01
"""So that every string has some chance, and equal ones have the same."""


def spin(weights: Floats, count: int, rng: np.random.Generator) -> Array:
    """Draw indices by roulette."""
    cumulative = weights.cumsum()
    return cumulative[:-1].searchsorted(rng.random(count) * cumulative[-1], side="right")


def roulette(fitness: Floats, count: int, rng: np.random.Generator) -> Array:
    """The weight is the lead over the worst, as a share of the best's lead, so units cancel."""
    for ceiling in (INFEASIBLE, np.inf):  # A string above one is picked only if all are.
        if len(usable := np.flatnonzero(fitness < ceiling)):
            lead = fitness[usable].max() - fitness[usable]
            return usable[spin(lead / (lead.max() or 1) + WEIGHT_OF_WORST, count, rng)]
    return rng.integers(len(fitness), size=count)


def truncation(fitness: Floats, count: int, rng: np.random.Generator) -> Array:
    return fitness.argsort(kind="stable")[:count]


def tournament(fitness: Floats, count: int, rng: np.random.Generator) -> Array:
    entrants = rng.integers(len(fitness), size=(2, count))
    return entrants[fitness[entrants].argmin(axis=0), np.arange(count)]


SELECTIONS: dict[str, Callable[[Floats, int, np.random.Generator], Array]] = {
    "roulette": roulette,
    "truncation": truncation,
    "tournament": tournament,
}
