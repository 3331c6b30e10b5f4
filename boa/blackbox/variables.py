"""What there is to choose, in numbers only.

A point is a row with each stage's choice, counted from 0, and then the item at each place of the
order.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boa.blackbox.kernels import moves
from boa.blackbox.kernels.moves import Layout
from boa.model.arrays import Array, Floats, Strings


@dataclass(frozen=True)
class Variables:
    sizes: tuple[int, ...]
    """The number of choices at each stage."""
    items: int = 0
    """To put in order."""
    numbers: tuple[tuple[float, ...] | None, ...] = ()
    """The ascending values of each stage whose choices are numbers. They may only be labels."""
    alphabets: tuple[int, ...] = ()
    """Stages with the same number here share their choices. By default, those of one size do."""

    @property
    def stages(self) -> int:
        return len(self.sizes)

    @property
    def width(self) -> int:
        return self.stages + self.items

    @cached_property
    def first(self) -> Array:
        """Where each stage's choices begin among all the choices, and then their number."""
        return np.cumsum([0, *self.sizes], dtype=np.int64)

    @cached_property
    def ordered(self) -> Array:
        """The stages in which some choices may lie between others."""
        given = enumerate(self.numbers)
        return np.array([s for s, values in given if values and len(values) > 2], np.int64)

    @cached_property
    def alphabet_of(self) -> Array:
        kinds = np.array([self.alphabets or self.sizes, self.sizes], np.int64)
        return np.unique(kinds, axis=1, return_inverse=True)[1].ravel()

    def layout(self, prior: Sequence[Floats] | None = None) -> Layout:
        """`prior` has the weights of each stage's choices."""
        odds = [np.ones(size) for size in self.sizes] if prior is None else prior
        odds = [np.asarray(own, float) / np.max(own) for own in odds]
        free = np.flatnonzero([np.count_nonzero(own) > 1 for own in odds])
        ordered = np.intersect1d(free, self.ordered)
        flat = np.concatenate([np.empty(0), *odds])
        return Layout(self.first, flat, free, ordered, self.alphabet_of, self.items)


def allowed_choices(layout: Layout) -> list[Array]:
    return [np.flatnonzero(odds) for odds in np.split(layout.odds, layout.first[1:])[:-1]]


def count_points(layout: Layout) -> int:
    return math.prod(map(len, allowed_choices(layout))) * math.factorial(layout.items)


def random_points(
    layout: Layout, count: int, rng: np.random.Generator, odds: Floats | None = None
) -> Strings:
    """By the layout's odds, unless others are given."""
    first = layout.first
    ends = np.concatenate([[0], np.cumsum(layout.odds if odds is None else odds)])
    low, high = ends[first[:-1]], ends[first[1:]]
    drawn = low + (high - low) * rng.uniform(1e-9, 1 - 1e-9, (count, len(low)))
    choices = ends.searchsorted(drawn) - 1 - first[:-1]
    orders = rng.random((count, layout.items)).argsort(axis=1)
    return np.hstack([choices, orders]).astype(np.int32)


def usual_moves(layout: Layout) -> Floats:
    """The odds of each kind of move, before anything is known of the cost."""
    free, ordered = len(layout.free), len(layout.ordered)
    shares_choices = len(np.unique(layout.alphabets[layout.free])) < free
    odds = np.zeros(moves.KINDS)
    odds[moves.CHANGE] = free
    odds[moves.CHANGE_TWO] = 0.25 * free * (free > 1)
    odds[moves.CHANGE_MANY] = 0.1 * free * (free > 2)
    odds[moves.EXCHANGE] = 0.25 * free * shares_choices
    odds[moves.STEP] = ordered
    odds[moves.STEP_TWO] = 0.5 * ordered * (ordered > 1)
    if layout.items > 1:
        odds[moves.SWAP :] = np.array([1, 1, 1, 0.5]) * layout.items
    return odds / (odds.sum() or 1)
