"""The default optimiser of users' own problems. It is asked for points, and told their costs.

1. A survey tries random points, and one is repeated to see whether the cost is noisy.
2. Probing measures the cost as a sum of small tables, if that is within the budget.
3. Now and then, a regression fits such a model to all the evaluations, whoever proposed them.
4. A model that predicts points that it has not seen gives a Bayesian network, which is sampled.
5. The rest of the budget is raced for, by strategies that need no such model (`sharing.py`).
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from boa.blackbox.board import Best, Board
from boa.blackbox.jobs import Jobs
from boa.blackbox.model.boltzmann import Boltzmann
from boa.blackbox.model.cost_model import CostModel
from boa.blackbox.model.regression import fit_model
from boa.blackbox.record import Record, fitness_of_one, usable
from boa.blackbox.sharing import Sharing
from boa.blackbox.strategies.annealing import Annealing
from boa.blackbox.strategies.base import Strategy
from boa.blackbox.strategies.contest import Contest
from boa.blackbox.strategies.design import Design
from boa.blackbox.strategies.evolution import MOST_NUMBERS, Evolution
from boa.blackbox.strategies.improvement import ExpectedImprovement
from boa.blackbox.strategies.marginals import Marginals
from boa.blackbox.strategies.modelling import Modelling
from boa.blackbox.strategies.niches import Niches
from boa.blackbox.strategies.probing import Probing
from boa.blackbox.strategies.pyramid import Pyramid
from boa.blackbox.strategies.rest import Rest
from boa.blackbox.strategies.survey import Survey
from boa.blackbox.variables import Variables, count_points
from boa.model.arrays import Array, Floats, Strings

GIVEN = "given"
"""The proposer of a point that was told without being asked for."""
MOST_TESTS = 2_000


class Engine:
    """Its course depends only on its arguments and on the order of asks and answers.

    Args:
        variables: What there is to choose.
        seed: Of all its random numbers.
        budget: The number of evaluations, if it is known.
        learning: If false, it has no model, screen, survey or linkage.
        prior: The weights of each stage's choices. 0 bars a choice.
        may_repeat: Whether it may ask for a known point, to see if the cost is noisy. If not, it
            notices noise only when it is told two costs of one point.
    """

    def __init__(
        self,
        variables: Variables,
        seed: int | Sequence[int] | np.random.Generator = 0,
        budget: int | None = None,
        learning: bool = True,
        prior: Sequence[Floats] | None = None,
        may_repeat: bool = True,
    ) -> None:
        self.variables, layout = variables, variables.layout(prior)
        self.record = Record(variables)
        board = self.board = Board(variables, layout, self.record, np.random.default_rng(seed))
        board.budget = budget or 0
        self._size = count_points(layout)
        self._rest = Rest(board, self._size)
        has_only_stages = not variables.items and len(layout.free) > 2
        self.probing = Probing(board) if learning and has_only_stages else None
        self.annealing = Annealing(board, learning)
        candidates: list[Strategy | None] = [
            Modelling(board, self.probing) if learning else None,
            self.probing,
            ExpectedImprovement(board) if learning else None,
            self.annealing,
            Evolution(board) if learning and 1 < len(layout.ordered) <= MOST_NUMBERS else None,
            Niches(board),
            Marginals(board) if learning and has_only_stages else None,
            Design(board) if learning and has_only_stages else None,
            Pyramid(board, self.probing, learning) if has_only_stages else None,
        ]
        entrants = [each for each in candidates if each and self._size > 1]
        self.contest = Contest(board, entrants, may_repeat)
        strategies = [self.contest, Survey(board, learning), *entrants]
        self.record.proposer_names = (GIVEN, *(each.name for each in strategies), self._rest.name)
        self._numbers = {each: at for at, each in enumerate([None, *strategies, self._rest])}
        self._jobs = Jobs(board, [*strategies, self._rest])
        self._sharing = Sharing(board, strategies, self._jobs)
        self._turn: Strategy = self._rest
        self._turn_left = 0

    def plan(self, evaluations: int) -> None:
        """Say how many evaluations are expected in all."""
        self.board.budget = max(1, int(evaluations))

    def ask(self, count: int | None = None) -> Strings:
        """So many new points, or as many as suit it. There are fewer only if no more are left."""
        points = self._next(count)
        while count and (more := self._next(count - len(points))):
            points += more
        return np.array(points, np.int32).reshape(len(points), self.variables.width)

    def _next(self, most: int | None) -> list[Array]:
        if most == 0:
            return []
        if self._turn_left > 0 and (points := self._take(self._turn, most)):
            return points
        is_mostly_known = 2 * self.record.distinct >= self._size and not self.noise
        for strategy, length in self._sharing.turns(is_mostly_known):
            self._turn, self._turn_left = strategy, length
            if points := self._take(strategy, most):
                return points
        self._turn_left = 0
        while not (points := self._jobs.take(self._rest, most or 1)) and self._rest.has_more:
            pass  # Those that it came to were already out.
        return points

    def _take(self, strategy: Strategy, most: int | None) -> list[Array]:
        points = self._jobs.take(strategy, min(most or self._turn_left, self._turn_left))
        strategy.spent += len(points)
        self._turn_left -= len(points)
        return points

    def tell(
        self, points: ArrayLike, costs: ArrayLike, violations: ArrayLike | None = None
    ) -> None:
        """Of any points, asked for or not. A cost is NaN if the call failed."""
        rows = np.ascontiguousarray(points, np.int32)
        if not len(rows):
            return
        given = np.zeros((len(rows), 2))
        given[:, 0] = costs
        if violations is not None:
            given[:, 1] = violations
        listed = given.tolist()
        answers = given if math.isfinite(sum(map(sum, listed))) else usable(given)
        keys = self.record.remember(rows, answers)
        board, proposers = self.board, []
        for row, answer in enumerate(listed if answers is given else answers.tolist()):
            proposer = self._jobs.hear(keys[row], answer)
            proposers.append(self._numbers[proposer])
            fitness = fitness_of_one(*answer)
            if proposer and fitness < proposer.best_fitness:
                proposer.note_best(rows[row].copy(), fitness)
            if fitness < board.shared_fitness and (not proposer or proposer.is_shared):
                board.shared, board.shared_fitness = Best(rows[row].copy(), *answer), fitness
            if fitness < board.best_fitness or not (board.best or np.isnan(given[row, 0])):
                violation = answer[1] if fitness < math.inf else 1 + given[row, 1]
                board.best = Best(rows[row].copy(), answer[0], violation)
                board.best_fitness, board.best_at = fitness, self.record.total + row
        self.record.add(rows, given, proposers)

    @property
    def best(self) -> Best | None:
        """The point to recommend. With noise, its cost is the expected one."""
        return (self.noise and self.contest.winner) or self.board.best

    @property
    def noise(self) -> float:
        return self.record.noise

    @property
    def is_complete(self) -> bool:
        """Whether every point has been costed, so that the best is proved."""
        return self.is_exhausted and not self.record.failures and not self._jobs.has_bars

    @property
    def is_exhausted(self) -> bool:
        # A record that has dropped points counts them again when they come back.
        is_counted = self.record.is_whole and not self._jobs.has_bars
        is_known = is_counted and self.record.distinct >= self._size
        return (is_known or self._rest.has_ended) and not self.noise and not self._jobs.awaited

    @property
    def is_led_by_model(self) -> bool:
        """Whether the cost is being measured exactly, or its exact model has the best point."""
        probing = self.probing
        if not probing:
            return False
        is_ahead = probing.is_right_at_best and probing.best_fitness <= self.board.best_fitness
        return probing.is_urgent or (probing.is_exact and is_ahead)

    @property
    def network(self) -> Boltzmann | None:
        """The one that was last sampled."""
        return self.board.network

    def model(self) -> CostModel:
        """Of the cost, from all that was told."""
        record, probed = self.record, None
        if self.probing and self.probing.is_whole and not self.noise:
            probed, rows = self.probing.model(), record.finite_rows()
            is_unseen = record.proposers[rows] != self._numbers[self.probing]
            rows = rows[is_unseen][:: 1 + len(rows) // MOST_TESTS]
            probed.test(record.points[rows], record.costs[rows])
            if self.probing.is_exact and probed.explained > 1 - 1e-9:
                probed.tested_on += self.probing.clean
                return probed
        fitted = fit_model(self.variables, record.points, record.costs)
        return probed if probed and probed.explained > fitted.explained else fitted
