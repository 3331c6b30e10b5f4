"""Whose turn it is. The strategies race, and the budget follows their progress."""

from collections.abc import Iterator, Sequence

from boa.blackbox.board import Board
from boa.blackbox.jobs import Jobs
from boa.blackbox.strategies.base import Strategy
from boa.blackbox.tune import T

LONGEST_TURN = 32


class Sharing:
    def __init__(self, board: Board, strategies: Sequence[Strategy], jobs: Jobs) -> None:
        self.board, self.strategies, self.jobs = board, strategies, jobs
        self.owed = dict.fromkeys(strategies, 0.0)

    def turns(self, is_mostly_known: bool) -> Iterator[tuple[Strategy, int]]:
        """The strategies in the order in which to ask them, each with the length of its turn."""
        length = min(1 + self.board.record.total // 100, LONGEST_TURN)
        for each in self.strategies[: 1 if is_mostly_known else None]:
            if each.is_urgent or (each.must_finish and self.jobs.has_work(each)):
                yield each, length
        if is_mostly_known:
            return
        weights = self._weights([each for each in self.strategies if each.is_racing])
        total = sum(weights.values())
        for each, weight in weights.items():
            self.owed[each] += weight / total
        for each in sorted(weights, key=lambda each: -self.owed[each]):
            self.owed[each] = max(self.owed[each] - 1, -2)
            yield each, length

    def _weights(self, racers: list[Strategy]) -> dict[Strategy, float]:
        is_noisy = bool(self.board.record.noise)
        ranked = sorted(racers, key=lambda each: each.standing if is_noisy else each.best_fitness)
        return {each: T("RANK", 0.15) ** rank for rank, each in enumerate(ranked)}
