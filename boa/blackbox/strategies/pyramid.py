"""A pyramid of populations, which grows as far as the problem needs (Goldman and Punch, 2014).

A random point is first improved one stage at a time, and joins the lowest level. Then it takes
blocks of stages from the points of each level, and keeps a change that is no worse. If a level
improved it, it joins the one above. So higher levels hold better points, and find larger blocks.

Where probing has measured small tables, a point is drawn from their network instead of climbing.
"""

from dataclasses import dataclass

import numpy as np

from boa.blackbox.board import Board
from boa.blackbox.kernels.populations import donate
from boa.blackbox.model.sampling import Sampler
from boa.blackbox.record import fitness_of_one
from boa.blackbox.strategies.base import Job, Step, Strategy
from boa.blackbox.strategies.linkage import Linkage, by_position, learn_linkage
from boa.blackbox.strategies.probing import Probing
from boa.jit import splitmix
from boa.model.arrays import Array, Strings

RELEARNING_GROWTH = 1.15
"""A level learns its blocks again when it has grown by this factor."""
PATIENCE = 60
"""Evaluations for each stage, before anything counts as stuck."""
LONG_SEARCH, MOST_BACKING = 1_000, 0.8
"""By so many evaluations for each stage, it gets this share unless another is gaining."""
CLIMBS_AGAIN = 0.25
"""Single changes are tried again if this share of them gained."""


@dataclass
class Level:
    points: Strings
    linkage: Linkage | None = None
    learned_from: int = 0


class Pyramid(Strategy):
    name = "pyramid"
    is_shared = False

    def __init__(self, board: Board, probing: Probing | None, is_learning: bool) -> None:
        super().__init__(board)
        self.probing, self.is_learning = probing, is_learning
        self.levels: list[Level] = []
        self.members: set[bytes] = set()
        self.random_state = splitmix.seeded(self.rng)
        self.starts: list[Array] = []

    @property
    def is_racing(self) -> bool:
        """It needs many local optima, so it waits until they are cheap or nothing else gains."""
        board = self.board
        if board.record.noise:
            return False
        is_stuck = board.record.total > max(2 * board.best_at, PATIENCE * board.variables.width)
        has_blocks = self.probing and self.probing.has_wide_blocks and not self.probing.is_urgent
        return bool(self.spent or has_blocks or is_stuck)

    @property
    def least_share(self) -> float:
        """It is slow until its levels fill, so it is backed in long searches and wide blocks."""
        total = self.board.record.total
        length = (total / (LONG_SEARCH * self.board.variables.width)) ** 2
        need = 1.0 if self.probing and self.probing.has_wide_blocks else min(1.0, length)
        is_ahead = self.best_fitness <= self.board.best_fitness
        return MOST_BACKING * need * (is_ahead or min(1.0, 3 * (1 - self.board.best_at / total)))

    @property
    def _sampler(self) -> Sampler | None:
        sampler = self.probing.sampler if self.probing else None
        return sampler if sampler and sampler.is_exact else None

    def job(self) -> Job:
        point, fitness = yield from self._local_optimum()
        self._join(0, point)
        for height, level in enumerate(self.levels):
            (stages, blocks), before, cursor = self._linkage(level), fitness, 0
            trials = point[None].copy()
            while cursor := donate(
                level.points, stages, blocks, cursor, trials[0], self.random_state
            ):
                if (own := (yield from _fitness(trials))) <= fitness:
                    point, fitness = trials[0], own
                trials = point[None].copy()
            if fitness < before:
                self._join(height + 1, point)

    def _local_optimum(self) -> Step[tuple[Array, float]]:
        point, free = self._start()
        fitness, is_climbed = (yield from _fitness(point[None])), not len(free)
        while not is_climbed:
            others, gains = self.board.other_choices(point), 0
            for stage in self.rng.permutation(free).tolist():
                trials = point[None].copy()
                trials[0, stage] = others[stage]
                # Single changes that gain nothing would only blur what the lowest level can learn.
                if (own := (yield from _fitness(trials))) < fitness:
                    point, fitness, gains = trials[0], own, gains + 1
            is_climbed = gains <= CLIMBS_AGAIN * len(free) or max(self.board.variables.sizes) == 2
        return point, fitness

    def _start(self) -> tuple[Array, Array]:
        """A point, and the stages in which it is still random."""
        point, free = self.board.random_points(1)[0], self.board.layout.free
        is_stuck = self.spent > 3 * self.improved_at + PATIENCE * self.board.variables.width
        if not self.probing or not (sampler := self._sampler) or is_stuck:
            return point, free
        self.starts = self.starts or list(sampler.draw(20, 0, self.rng))
        drawn, unsettled = (
            self.starts.pop(),
            np.array(self.probing.structure.unsettled_stages(), np.int64),
        )
        drawn[unsettled] = point[unsettled]
        return (point, free) if drawn.tobytes() in self.members else (drawn, unsettled)

    def _join(self, height: int, point: Array) -> None:
        if point.tobytes() in self.members:
            return
        self.members.add(point.tobytes())
        if height == len(self.levels):
            self.levels.append(Level(point[None].copy()))
        else:
            self.levels[height].points = np.vstack([self.levels[height].points, point])

    def _linkage(self, level: Level) -> Linkage:
        size, stages = level.points.shape
        if level.linkage is None or size >= RELEARNING_GROWTH * level.learned_from:
            level.learned_from = size
            if self.is_learning and size > 1:
                level.linkage = learn_linkage(level.points, self.rng)
            else:
                level.linkage = by_position(self.rng.permutation(stages))
        return level.linkage


def _fitness(one_point: Strings) -> Step[float]:
    (answer,) = (yield one_point).tolist()
    return fitness_of_one(*answer)
