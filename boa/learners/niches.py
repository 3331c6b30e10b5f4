"""One population that rebuilds stretches of its good strings, and keeps them apart in niches.

In a schedule, a stage's rule often works only after the rules just before it, and most single
changes do nothing. A pyramid's many small trials are then wasted, and this does better.
"""

import math

import numpy as np

from boa.learners.selection import replace_nearest, tournament
from boa.model.arrays import Array, Floats, Strings
from boa.model.state import Stateful, require
from boa.network import Network
from boa.network.tables import Tables

SIZE = 100
TOURNAMENT = 3
RIVALS = 20
"""A new string challenges the most similar of this many (Harik, 1995)."""
NO_EFFECT = 0.07
"""If over this share of new strings cost just what a source did, more stages are redrawn."""
ADAPTATION = 0.1
"""The step of `redraws` for each string."""
REWARD = 0.03
"""For each redrawn rule of a string that beats both its sources. A stage's strengths begin at 1."""
PATIENCE = 4
"""It has stalled once it has gone on for this many times as long as it took to find its best."""


class Niches(Stateful):
    STATE = ("strings", "costs", "redraws", "told", "best", "best_at")

    def __init__(
        self, strengths: Network, rng: np.random.Generator, learning: bool, start: Tables | None
    ) -> None:
        self.start = start
        """A prior, to draw the first population from."""
        self.strengths, self.rng, self.learning = strengths, rng, learning
        self.strings: Strings = np.empty((0, len(strengths.space.stages)), np.int32)
        self.costs: Floats = np.empty(0)
        self.redraws = 1.0
        """How many stages of each new string are drawn again by the rules' strengths."""
        self.told, self.best, self.best_at = 0, math.inf, 0

    @property
    def has_stalled(self) -> bool:
        return self.told > PATIENCE * max(self.best_at, 25 * SIZE)

    def propose(self, count: int) -> tuple[Strings, Floats, Array]:
        """New strings, the costs of the two that each was made from, and its redrawn stages."""
        drawn = self.strengths.sample(count, self.rng)
        is_redrawn = np.zeros(drawn.shape, bool)
        if len(self.strings) < SIZE:
            drawn = self.start.sample(count, self.rng) if self.start else drawn
            return drawn, np.full((count, 2), math.inf), is_redrawn
        sources = tournament(self.costs, 2 * count, self.rng, TOURNAMENT).reshape(count, 2)
        stages = np.arange(drawn.shape[1])
        first, last = np.sort(self.rng.integers(len(stages), size=(2, count, 1)), axis=0)
        in_stretch = (first <= stages) & (stages <= last)
        strings = np.where(in_stretch, self.strings[sources[:, 1]], self.strings[sources[:, 0]])
        redrawn = self.rng.integers(len(stages), size=(count, math.ceil(self.redraws)))
        is_redrawn[np.arange(count)[:, None], redrawn] = True
        return np.where(is_redrawn, drawn, strings), self.costs[sources], is_redrawn

    def hear(
        self, strings: Strings, costs: Floats, source_costs: Floats, is_redrawn: Array
    ) -> None:
        if self.learning:  # The LCS's reinforcement.
            rows, stages = np.nonzero(is_redrawn & (costs < source_costs.min(axis=1))[:, None])
            states = self.strengths.space.to_own(strings)[rows, stages]
            np.add.at(self.strengths.counts, (stages, states), REWARD)
        self.told += len(costs)
        if costs.min() < self.best:
            self.best, self.best_at = float(costs.min()), self.told
        if (room := SIZE - len(self.strings)) > 0:
            self.strings = np.vstack([self.strings, strings[:room]])
            self.costs = np.concatenate([self.costs, costs[:room]])
            strings, costs, source_costs = strings[room:], costs[room:], source_costs[room:]
        replace_nearest(self.strings, self.costs, strings, costs, self.rng, RIVALS)
        unmoved = int((source_costs == costs[:, None]).any(axis=1).sum())
        redraws = self.redraws + ADAPTATION * (unmoved - NO_EFFECT * len(costs))
        self.redraws = max(1.0, min(redraws, self.strings.shape[1] / 4))

    def restored(self) -> None:
        stages = len(self.strengths.space.stages)
        require(self.costs.ndim == 1, self.strings.shape == (len(self.costs), stages))
        require(
            len(self.costs) <= SIZE, 1 <= self.redraws <= stages, self.strings.dtype == np.int32
        )
