"""One population that crosses its good points and changes a few stages, in niches (Harik, 1995).

In a schedule, a stage's rule often works only after the rules just before it, and most single
changes do nothing. Small moves are then wasted, and this does better.
"""

import math

import numpy as np

from boa.blackbox.board import Board
from boa.blackbox.kernels.moves import CHANGE, CHANGE_MANY, CHANGE_TWO, EXCHANGE, mutate
from boa.blackbox.kernels.populations import cross, replace_nearest
from boa.blackbox.record import fitness_of
from boa.blackbox.strategies.base import Job, Strategy
from boa.jit import splitmix
from boa.model.arrays import Array

GENERATIONS, LEAST_SIZE, MOST_SIZE = 200, 12, 200
"""The population is as large as lets it have so many generations."""
TOURNAMENT = 3
RIVALS = 0.2
"""A new point challenges the most similar of this share of the population."""
NO_EFFECT = 0.07
"""If over this share of new points cost just what a parent did, each gets more moves."""
ADAPTATION = 0.1
PLATEAU_FAVOUR, MOST_FAVOUR = 0.25, 1.8
"""Where many rules act alike, it needs many moves for a change, and overtakes annealing late."""


class Niches(Strategy):
    name = "niches"
    is_shared = False

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.points = np.empty((0, board.variables.width), np.int32)
        self.fitness = np.empty(0)
        self.moves, self.kinds = 1.0, board.moves.copy()
        self.kinds[[CHANGE_TWO, CHANGE_MANY, EXCHANGE]] = 0
        self.kinds[CHANGE] *= 1 - 0.7 * len(board.layout.ordered) / max(1, len(board.layout.free))
        self.wins = np.ones(2)
        """Of crossing by a stretch, and by a random half: recent children that beat both."""

    def champion(self) -> Array | None:
        if not len(self.points):
            return None
        best = self.points[np.argsort(self.fitness)[: len(self.points) // 2 + 1]]
        return best[(best[:, None] != best).sum(axis=(1, 2)).argmin()]

    def job(self) -> Job:
        size = int(np.clip(self.board.horizon // GENERATIONS, LEAST_SIZE, MOST_SIZE))
        if len(self.points) < size // 2:
            yield from self._fill(size)
            return
        board, rng, count = self.board, self.rng, max(2, size // 5)
        entrants = rng.integers(len(self.points), size=(2, count, TOURNAMENT))
        parents = np.take_along_axis(entrants, self.fitness[entrants].argmin(axis=2)[..., None], 2)[
            ..., 0
        ]
        children, parents_fitness, state = (
            self.points[parents[0]],
            self.fitness[parents],
            splitmix.seeded(rng),
        )
        share = np.clip(self.wins[1] ** 2 / (self.wins**2).sum(), 0.1, 0.9)
        is_uniform = rng.random(count) < share
        cross(children, self.points[parents[1]], board.variables.stages, is_uniform, state)
        mutate(board.layout, self.kinds, children, math.ceil(self.moves), state)
        fitness = fitness_of((yield children))
        rivals = max(2, int(RIVALS * len(self.points)))
        replace_nearest(self.points, self.fitness, children, fitness, rivals, state)
        has_won = fitness < parents_fitness.min(axis=0)
        won = np.bincount(is_uniform, has_won, 2) / (1 - share + 1e-9, share + 1e-9)
        self.wins = self.wins * (1 - count / 1000) + won + 1e-3
        moves = (
            self.moves + ADAPTATION * ((parents_fitness == fitness).any(axis=0) - NO_EFFECT).sum()
        )
        self.moves = max(1.0, min(moves, board.variables.width / 4))
        if max(board.variables.sizes, default=3) > 2:
            self.favour = min(1 + PLATEAU_FAVOUR * (self.moves - 1), MOST_FAVOUR)

    def _fill(self, size: int) -> Job:
        """With random points, and the best of those that the user gave."""
        record = self.board.record
        given = np.flatnonzero(record.proposers == 0)
        given = given[np.argsort(fitness_of(record.answers(given)), kind="stable")[: size // 2]]
        points = self.board.random_points(size - len(self.points))
        if not len(self.points):
            points[: len(given)] = record.points[given]
        fitness = fitness_of((yield points))
        self.points = np.vstack([self.points, points])
        self.fitness = np.concatenate([self.fitness, fitness])
