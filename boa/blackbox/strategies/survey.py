"""The opening: random points, which show the rules that are poor at every stage of an alphabet.

One stage's rule moves the cost too little to measure. So each point draws all its stages of an
alphabet from a lopsided mix of its own, and the cost is set against the mix.
"""

import numpy as np

from boa.blackbox.board import Board
from boa.blackbox.record import fitness_of
from boa.blackbox.strategies.base import Job, Strategy
from boa.blackbox.variables import random_points
from boa.model.arrays import Array, Floats

POINTS_A_RULE, MOST_POINTS, LEAST_POINTS, MOST_SHARE = 16, 200, 10, 0.05
LEAST_STAGES, MOST_RULES = 8, 30
LOPSIDEDNESS = 0.5
"""Of the Dirichlet distribution of mixes. Below 1, most mixes are mainly one or two rules."""
LEAST_ODDS = 0.08
"""A rule that is poor on the whole is still right at some stages."""
DOUBT = 1.0
"""Standard errors of a rule's effect that are put down to chance."""
STEEPNESS = 2.0
"""Each further standard error divides the odds of a rule by e to this power."""


class Survey(Strategy):
    name = "survey"
    is_racing = False
    must_finish = True

    def __init__(self, board: Board, is_learning: bool) -> None:
        super().__init__(board)
        variables, self.has_begun = board.variables, False
        groups = [np.flatnonzero(variables.alphabet_of == a) for a in set(variables.alphabet_of)]
        self.groups = [
            (stages, variables.first[stages, None] + np.arange(variables.sizes[stages[0]]))
            for stages in groups
            if is_learning and len(stages) >= LEAST_STAGES
            if 1 < variables.sizes[stages[0]] <= MOST_RULES
        ]
        """The stages of each large alphabet, and their choices among all."""

    @property
    def is_urgent(self) -> bool:
        """Past evaluations stand in for it."""
        return not self.has_begun and self.board.record.total < LEAST_POINTS

    def job(self) -> Job:
        self.has_begun, layout = True, self.board.layout
        rules = max((choices.shape[1] for _, choices in self.groups), default=0)
        wanted = min(POINTS_A_RULE * rules, MOST_POINTS, MOST_SHARE * self.board.horizon)
        mixes = [self._mix() for _ in range(max(int(wanted), LEAST_POINTS))]
        points = np.vstack([random_points(layout, 1, self.rng, odds) for odds in mixes])
        fitness = fitness_of((yield points))
        ordered = np.sort(fitness)
        self.board.usual_fitness = float(ordered[len(ordered) // 2])
        ranks = _standardised(
            ordered.searchsorted(fitness) + ordered.searchsorted(fitness, "right")
        )
        for stages, choices in self.groups:
            uses = (points[:, stages, None] == np.arange(choices.shape[1])).sum(axis=1)
            harm = ranks @ _standardised(uses) / np.sqrt(len(points))  # In standard errors.
            merit = 1 / (1 + np.exp(STEEPNESS * (harm - harm.clip(-DOUBT, DOUBT))))
            if choices.shape[1] > 2:
                odds = layout.odds[choices] * (merit / merit.max()).clip(LEAST_ODDS)
                layout.odds[choices] = odds / odds.max(axis=1, keepdims=True)

    def _mix(self) -> Floats:
        odds = self.board.layout.odds.copy()
        for _, choices in self.groups:
            odds[choices] *= self.rng.gamma(LOPSIDEDNESS, size=choices.shape[1]) + 1e-3
        return odds


def _standardised(values: Array) -> Floats:
    spread = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
