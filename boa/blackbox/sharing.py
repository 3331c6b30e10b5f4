"""Whose turn it is. The strategies race, and the budget follows their measured progress.

A strategy's speed is the fewest evaluations in which any has reached its best cost, over the number
that it has spent. That needs no scale of cost, and it falls while a strategy stands still. Its lag
is how far its best is behind the leader's, as a share of the way from a random point. Shares rise
with speed and fall with lag, ever more steeply as the budget is spent.
"""

import math
from collections.abc import Iterator, Sequence

from boa.blackbox.board import Board
from boa.blackbox.jobs import Jobs
from boa.blackbox.strategies.base import Strategy

LONGEST_TURN = 32
LEAST_RACING = 0.07
"""Of what probing spends, so that a search which is stopped meanwhile has a fair answer."""
FIRST_POWER, LAST_POWER = 2.0, 5.0
"""A share goes by this power of the speed."""
FIRST_LAG, LAST_LAG, MOST_LAGS = 0.2, 0.03, 4.0
"""Each such lag divides a share by e, up to so many times."""
GRACE = 0.01
"""Of the budget: this many evaluations tell nothing yet about a speed."""
PLACE, NOISY_PLACE = 0.55, 0.3
"""Each place behind the leader multiplies a share by this. With noise, places are by contest."""


class Sharing:
    """The first of the strategies is the one that looks for noise."""

    def __init__(self, board: Board, strategies: Sequence[Strategy], jobs: Jobs) -> None:
        self.board, self.strategies, self.jobs = board, strategies, jobs
        self.owed = dict.fromkeys(strategies, 0.0)
        """Turns."""

    def turns(self, is_mostly_known: bool) -> Iterator[tuple[Strategy, int]]:
        """The strategies in the order in which to ask them, each with the length of its turn."""
        total = self.board.record.total
        length = min(1 + total // 100, LONGEST_TURN)
        for each in self.strategies[: 1 if is_mostly_known else None]:
            if each.must_finish:
                is_first = each.is_urgent or self.jobs.has_work(each)
            else:
                is_first = each.is_urgent and total >= (1 + LEAST_RACING) * each.spent
            if is_first:
                yield each, length
        weights = {} if is_mostly_known else self.weights()
        for each, weight in weights.items():
            self.owed[each] += weight / sum(weights.values())
        for each in sorted(weights, key=lambda each: -self.owed[each]):
            self.owed[each] = max(self.owed[each] - 1, -2)
            yield each, length

    def weights(self) -> dict[Strategy, float]:
        racers = [each for each in self.strategies if each.is_racing]
        if self.board.record.noise:
            places = {each: sum(o.standing < each.standing for o in racers) for each in racers}
            weights = {each: each.favour**2 * NOISY_PLACE**at for each, at in places.items()}
        else:
            weights = {each: self._weight(each, racers) for each in racers}
        for each in racers:
            others, least = sum(weights.values()) - weights[each], each.least_share
            weights[each] = max(weights[each], others * least / (1 - least))
        return weights

    def _weight(self, own: Strategy, racers: list[Strategy]) -> float:
        board = self.board
        progress = board.record.total / board.horizon
        grace = min(GRACE * board.horizon, 2 * board.variables.width)
        fewest = min(other.spent_to_reach(own.best_fitness) for other in racers)
        speed = own.favour * (min(fewest, own.spent) + grace) / (own.spent + grace)
        least = min(other.best_fitness for other in racers)
        way = (board.usual_fitness - least) * (FIRST_LAG + (LAST_LAG - FIRST_LAG) * progress)
        is_measured = 0 < way < math.inf and own.spent > grace
        lags = min((own.best_fitness - least) / way, MOST_LAGS) if is_measured else 0
        place = sum(other.best_fitness < own.best_fitness for other in racers)
        power = FIRST_POWER + (LAST_POWER - FIRST_POWER) * progress
        return math.pow(speed, power) * math.exp(-lags) * PLACE**place + 1e-300
