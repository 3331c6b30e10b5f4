"""Noticing noise, and then recommending by expected cost.

The best cost that was seen is partly luck. So from time to time, and at the end of the budget, each
strategy names its champion, and those are costed again. Close rivals get the most calls.
"""

import math
from collections.abc import Sequence

import numpy as np

from boa.blackbox.board import Best, Board
from boa.blackbox.record import fitness_of
from boa.blackbox.strategies.base import Job, Strategy
from boa.model.arrays import Array, Floats, Strings

CHECKS_GROWTH = 8
"""Noise in whole numbers can repeat itself by chance, so it is sought again, ever more rarely."""
SHARE = 0.06
"""Of the evaluations so far, for each contest."""
EARLIER, FIRST_CONTEST = 0.5, 50
"""Each contest ends at this share of the evaluations at which the next does."""
LEAST_CALLS, ENOUGH_CALLS = 4, 20
"""To be named the winner, and to have its expected cost stated."""
DOUBT = 2.0
"""Standard errors by which a champion must trail, to get no more calls."""


class Contest(Strategy):
    name = "repeat"
    repeats = True
    is_racing = False
    must_finish = True

    def __init__(self, board: Board, entrants: Sequence[Strategy], may_repeat: bool) -> None:
        super().__init__(board)
        self.entrants = entrants
        self.next_check = 1 if may_repeat else math.inf
        self.held_until = 0
        self.winner: Best | None = None
        self._winners_calls = np.zeros(2), 0.0
        """Their sum and their number, which count in the next contest too."""

    @property
    def is_urgent(self) -> bool:
        record = self.board.record
        if not record.noise:
            return record.total >= self.next_check and self.board.best_fitness < math.inf
        return record.total >= (1 - SHARE) * self._next_end() - 2 * len(self.entrants)

    def _next_end(self) -> float:
        end = float(self.board.horizon)
        while end * EARLIER > max(self.held_until + 1, self.board.record.total, FIRST_CONTEST):
            end *= EARLIER
        return end if end > self.held_until else math.inf

    def job(self) -> Job:
        record = self.board.record
        if not record.noise:
            self.next_check = CHECKS_GROWTH * max(record.total, 4)
            yield self.board.best_point()[None]
            return
        end = self.held_until = int(self._next_end())
        champions = {s: point for s in self.entrants if (point := s.champion()) is not None}
        entries = [
            *champions.values(),
            self.winner.point if self.winner else self.board.best_point(),
        ]
        points, numbers = np.unique(np.array(entries, np.int32), axis=0, return_inverse=True)
        sums, calls = np.zeros((len(points), 2)), np.zeros(len(points))
        if self.winner:
            sums[numbers.flat[-1]], calls[numbers.flat[-1]] = self._winners_calls
        chosen: Array = np.arange(len(points))
        while len(chosen):
            np.add.at(sums, chosen, (yield points[chosen]))
            np.add.at(calls, chosen, 1)
            chosen = self._rivals(points, sums / calls[:, None], calls, end - record.total)
        for strategy, number in zip(champions, numbers.ravel(), strict=False):
            strategy.standing = float(fitness_of(sums / calls[:, None])[number])

    def _rivals(self, points: Strings, means: Floats, calls: Floats, left: int) -> Array:
        """Name the winner so far, and return those that may yet be better, with it."""
        fitness, errors = fitness_of(means), self.board.record.noise / np.sqrt(calls)
        leader = int((fitness + errors).argmin())
        is_close = fitness - DOUBT * np.hypot(errors, errors[leader]) <= fitness[leader]
        is_done = is_close.sum() == 1 and calls[leader] >= ENOUGH_CALLS
        if is_done or left < is_close.sum() or calls[leader] >= LEAST_CALLS or not self.winner:
            self.winner = Best(points[leader], *means[leader].tolist())
            self._winners_calls = means[leader] * calls[leader], calls[leader]
        return np.flatnonzero(is_close & (not is_done))[: max(0, left)]
