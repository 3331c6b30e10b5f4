"""Whose turn it is. The strategies race, and the budget follows their measured progress.

A strategy's speed is the fewest evaluations in which any has reached its best cost, over the number
that it has spent. That needs no scale of cost, and it falls while a strategy stands still.
"""

import math
from collections.abc import Iterator, Sequence

from boa.blackbox.board import Board
from boa.blackbox.jobs import Jobs
from boa.blackbox.strategies.base import Strategy

LONGEST_TURN, LEAST_RACING = 32, 0.07
FIRST_STEEPNESS, LAST_STEEPNESS = 2.0, 5.0
"""A share goes by this power of the speed, which rises as the budget is spent."""
GRACE = 0.01
"""Of the budget: this many evaluations tell nothing yet about a speed."""
PLACE, NOISY_PLACE = 0.45, 0.3
"""Each place behind the leader multiplies a share by this. With noise, places are by contest."""


class Sharing:
    def __init__(self, board: Board, strategies: Sequence[Strategy], jobs: Jobs) -> None:
        self.board, self.strategies, self.jobs = board, strategies, jobs
        self.owed = dict.fromkeys(strategies, 0.0)

    def turns(self, is_mostly_known: bool) -> Iterator[tuple[Strategy, int]]:
        """The strategies in the order in which to ask them, each with the length of its turn."""
        length = min(1 + self.board.record.total // 100, LONGEST_TURN)
        for each in self.strategies[: 1 if is_mostly_known else None]:
            if each.is_urgent and not each.must_finish and self._is_race_due(each):
                continue
            if each.is_urgent or (each.must_finish and self.jobs.has_work(each)):
                yield each, length
        if is_mostly_known:
            return
        weights = self.weights()
        total = sum(weights.values())
        for each, weight in weights.items():
            self.owed[each] += weight / total
        for each in sorted(weights, key=lambda each: -self.owed[each]):
            self.owed[each] = max(self.owed[each] - 1, -2)
            yield each, length

    def _is_race_due(self, urgent: Strategy) -> bool:
        """So that a search which is stopped during a long measurement still has a fair answer."""
        raced = self.board.record.total - urgent.spent
        return raced < LEAST_RACING * urgent.spent

    def weights(self) -> dict[Strategy, float]:
        racers = [each for each in self.strategies if each.is_racing]
        if self.board.record.noise:
            ranks = {each: sum(o.standing < each.standing for o in racers) for each in racers}
            return {each: each.favour**2 * NOISY_PLACE**rank for each, rank in ranks.items()}
        horizon = self.board.horizon
        grace = min(GRACE * horizon, 2 * self.board.variables.width)
        power = (
            FIRST_STEEPNESS + (LAST_STEEPNESS - FIRST_STEEPNESS) * self.board.record.total / horizon
        )
        weights = {}
        for each in racers:
            fewest = min(other.spent_to_reach(each.best_fitness) for other in racers)
            speed = (min(fewest, each.spent) + grace) / (each.spent + grace)
            rank = sum(other.best_fitness < each.best_fitness for other in racers)
            weights[each] = math.pow(each.favour * speed, power) * PLACE**rank + 1e-300
        for each in racers:
            others = sum(weights.values()) - weights[each]
            weights[each] = max(weights[each], others * each.least_share / (1 - each.least_share))
        return weights
