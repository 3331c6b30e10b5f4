"""What all the strategies can see."""

import math
from typing import NamedTuple

import numpy as np

from boa.blackbox.kernels.moves import Layout
from boa.blackbox.model.boltzmann import Boltzmann
from boa.blackbox.record import Record
from boa.blackbox.variables import Variables, random_points, usual_moves
from boa.model.arrays import Array, Strings

FIRST_HORIZON, HORIZON_GROWTH = 300, 4
"""With no budget, or past it, a search plans for 300 evaluations, then 1,200, and so on."""


class Best(NamedTuple):
    point: Array
    cost: float
    violation: float


class Board:
    def __init__(
        self, variables: Variables, layout: Layout, record: Record, rng: np.random.Generator
    ) -> None:
        self.variables, self.layout, self.record, self.rng = variables, layout, record, rng
        self.moves = usual_moves(layout)
        self.budget = 0
        self.best: Best | None = None
        """The best that was seen. With noise, that is partly luck."""
        self.best_fitness = math.inf
        self.best_at = 0
        """The number of the call that gave it."""
        self.shared: Best | None = None
        """The best of the points that were given, or that a model or the annealer found."""
        self.shared_fitness = math.inf
        self.usual_fitness = math.inf
        """Of a random point."""
        self.network: Boltzmann | None = None
        """The last that was sampled."""

    @property
    def horizon(self) -> int:
        """The number of evaluations to plan for."""
        horizon = self.budget or FIRST_HORIZON
        while horizon < self.record.total:
            horizon *= HORIZON_GROWTH
        return horizon

    def random_points(self, count: int) -> Strings:
        return random_points(self.layout, count, self.rng)

    def other_choices(self, point: Array, evenly: bool = False) -> Array:
        """The point with another choice at every stage that has one, by their odds or `evenly`."""
        odds = np.ceil(self.layout.odds) if evenly else self.layout.odds.copy()
        odds[self.layout.first[:-1] + point[: self.variables.stages]] *= 1e-6
        return random_points(self.layout, 1, self.rng, odds)[0]

    def best_point(self) -> Array:
        """A copy, or a random point if nothing has been told."""
        return self.best.point.copy() if self.best else self.random_points(1)[0]
