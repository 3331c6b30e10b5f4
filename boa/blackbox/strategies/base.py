"""What the engine needs of a strategy."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Generator
from typing import TypeAlias, TypeVar

from boa.blackbox.board import Board
from boa.model.arrays import Array, Floats, Strings

Outcome = TypeVar("Outcome")
Step: TypeAlias = Generator[Strings, Floats, Outcome]
Job: TypeAlias = Step[None]
"""It yields points, and is sent a row of cost and violation for each. Known points cost nothing.

Several jobs of a strategy may be waiting at once, and any may never be answered.
"""


class Strategy(ABC):
    name: str
    repeats = False
    """Whether it pays for a known point again, even if no noise has been seen."""
    uses_algebra = False
    favour = 1.0
    """A factor on its speed in the race, for one that starts more slowly than it ends."""
    is_shared = True
    """Whether the annealer goes on from its points, if they are the best."""
    must_finish = False
    """Whether a job that it has begun goes before the race, even if it is no longer urgent."""

    def __init__(self, board: Board) -> None:
        self.board, self.rng = board, board.rng
        self.spent = 0
        """Evaluations that it has asked for."""
        self.best_fitness, self.improved_at = math.inf, 0
        """Of its own points, and what it had spent by then."""
        self.best_point: Array | None = None
        self._merits: list[float] = []
        self._spent_by: list[float] = [math.inf]
        self.standing = math.inf
        """If costs are noisy: the mean of its champion in the last contest."""

    @abstractmethod
    def job(self) -> Job: ...

    @property
    def is_urgent(self) -> bool:
        """Whether it goes before those that race."""
        return False

    @property
    def is_racing(self) -> bool:
        return True

    @property
    def least_share(self) -> float:
        """Of the race, however slow it is."""
        return 0.0

    def note_best(self, point: Array, fitness: float) -> None:
        self.best_point, self.best_fitness, self.improved_at = point, fitness, self.spent
        self._merits.append(-fitness)
        self._spent_by.insert(-1, self.spent)

    def spent_to_reach(self, fitness: float) -> float:
        return self._spent_by[bisect_left(self._merits, -fitness)]

    def champion(self) -> Array | None:
        """The point that it would recommend, if costs are noisy."""
        return self.best_point
