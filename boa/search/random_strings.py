"""The randomised experiment within a search: the strings that it drew without regard to cost."""

import math

import numpy as np

from boa.model.arrays import Array, Floats, Strings
from boa.model.state import Stateful, are_indices, require

MAX_RANDOM = 2_000
MAX_CELLS = 500_000


class RandomStrings(Stateful):
    """A string that a search chose owes its rules to its cost, so only these show true effects."""

    STATE = ("strings", "costs", "fitness", "best", "best_fitness")

    def __init__(self) -> None:
        self.strings: Strings = np.empty((0, 0), np.int32)
        self.costs: Floats = np.empty(0)
        self.fitness: Floats = np.empty(0)
        """The costs, with penalties for broken hard rules."""
        self.best: Array = np.empty(0, np.int32)
        """The fittest string of the whole search, drawn or chosen."""
        self.best_fitness = math.inf

    def hear(self, strings: Strings, costs: Floats, fitness: Floats, is_random: Array) -> None:
        fittest = fitness.argmin()
        if fitness[fittest] < self.best_fitness or not len(self.best):
            self.best, self.best_fitness = strings[fittest].copy(), float(fitness[fittest])
        if is_random.any() and len(self.costs) < MAX_RANDOM and self.strings.size < MAX_CELLS:
            earlier = self.strings.reshape(-1, strings.shape[1])
            self.strings = np.vstack([earlier, strings[is_random]])
            self.costs = np.concatenate([self.costs, costs[is_random]])
            self.fitness = np.concatenate([self.fitness, fitness[is_random]])

    def restored(self) -> None:
        require(self.strings.ndim == 2, self.best.ndim == 1)
        require(self.costs.shape == self.fitness.shape == (len(self.strings),))
        require(not np.isnan(self.fitness).any())

    def check(self, stages: int, rules: int) -> None:
        """Raise unless its strings, which may come from any file, are of this shape."""
        require(are_indices(self.strings, rules), are_indices(self.best, rules))
        if len(self.strings) or len(self.best):
            require(self.best.shape == (stages,), self.strings.size == stages * len(self.costs))
