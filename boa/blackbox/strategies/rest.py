"""For when no other strategy has anything new: random points or, of a small space, each in turn."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from boa.blackbox.board import Board
from boa.blackbox.strategies.base import Job, Strategy
from boa.blackbox.variables import allowed_choices

MOST_LISTED = 1_000_000
RANDOM_TRIES = 100


class Rest(Strategy):
    name = "random"

    def __init__(self, board: Board, size: int) -> None:
        super().__init__(board)
        self.has_ended = False
        self.every: Iterator[tuple[int, ...]] | None = None
        if size <= MOST_LISTED:
            choices = [self.rng.permutation(own).tolist() for own in allowed_choices(board.layout)]
            items = range(board.variables.items)
            self.every = (a + b for a in product(*choices) for b in permutations(items))

    @property
    def has_more(self) -> bool:
        """Whether its list has points that it has not come to."""
        return self.every is not None and not self.has_ended and not self.board.record.noise

    def job(self) -> Job:
        if self.every is None or self.board.record.noise:
            for _ in range(RANDOM_TRIES):
                yield self.board.random_points(1)
            return
        for point in self.every:
            yield np.array([point], np.int32)
        self.has_ended = True
