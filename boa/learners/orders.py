"""Orders of items as rule strings, so that a network can learn them too.

Each item is a stage, and its rule is a priority. Items go in order of priority, and those that tie
keep the order that they were given in (the random keys of Bean, 1994).
"""

import numpy as np

from boa.model.arrays import Array, Strings
from boa.model.space import Space
from boa.model.steps import Builder, Decoded, OrderDecoder

STEPS = 8
"""Of priority, and of each weight. With few, good strings agree often enough to show a pattern."""


def order_of(priorities: Array) -> Array:
    return priorities.argsort(axis=-1, kind="stable")


class OrderBuilder(Builder):
    """The indirect GA's decoder behind a rule string: each item's priority, then each weight."""

    STATE = ("decoder",)

    def __init__(self, decoder: OrderDecoder) -> None:
        self.decoder = decoder
        self.holds_gil = decoder.holds_gil
        items = [f"item {item + 1}" for item in range(decoder.items)]
        weights = [f"weight of {name}" for name in decoder.weight_ranges]
        steps = tuple(f"step {step + 1}" for step in range(STEPS))
        self.space = Space((*items, *weights), steps, kinds=(*["item"] * len(items), *weights))
        self.lowest, self.highest = np.reshape(list(decoder.weight_ranges.values()), (-1, 2)).T

    def decode(self, strings: Strings, rng: np.random.Generator) -> Decoded:
        priorities, steps = np.hsplit(strings, [self.decoder.items])
        weights = self.lowest + (self.highest - self.lowest) * steps / (STEPS - 1)
        return self.decoder.decode(np.hstack([order_of(priorities), weights]), rng)
