"""The front so far, and the points just behind it."""

import numpy as np

from boa.model.arrays import Array, Floats, Strings
from boa.pareto.front import front_of
from boa.pareto.kernels.dominance import leads, most_ahead

MOST_ON_FRONT, RUNNERS_UP = 1_000, 150
LEAST_SPAN = 0.1
"""Of the deviation of the first costs. It scales a front that is only a point."""


class Elite:
    """An outcome is a row of costs, and then the violation. The first rows here are the front."""

    def __init__(self, points: Strings, outcomes: Floats) -> None:
        self.points, self.outcomes = points[:0], outcomes[:0]
        spread = outcomes[:, :-1].std(axis=0)
        self._least_span = LEAST_SPAN * np.where(
            spread > 0, spread, np.abs(outcomes[0, :-1]) + 1e-9
        )
        self.admit(points, outcomes)

    def scaled(self, outcomes: Floats) -> Floats:
        """The costs, on a scale where the front runs from 0 to about 1."""
        return (outcomes[:, :-1] - self._least) / self._span

    def are_ahead(self, outcomes: Floats) -> Array:
        excess = outcomes[:, -1] - self.violation
        return (excess < 0) | ((excess == 0) & (leads(self.scaled(outcomes), self.front) > 1e-9))

    def admit(self, points: Strings, outcomes: Floats) -> None:
        """A newcomer takes the place of its equal, so that the search drifts over plateaus."""
        points, outcomes = np.vstack([points, self.points]), np.vstack([outcomes, self.outcomes])
        outcomes, distinct = np.unique(outcomes, axis=0, return_index=True)
        self.violation = outcomes[:, -1].min()
        legal = np.flatnonzero(outcomes[:, -1] == self.violation)
        front = legal[front_of(outcomes[legal, :-1])]
        self._least = outcomes[front, :-1].min(axis=0)
        self._span = np.ptp(outcomes[front, :-1], axis=0) + self._least_span
        scaled = self.scaled(outcomes)
        behind = np.delete(np.arange(len(outcomes)), front)
        behind = behind[np.lexsort((-leads(scaled[behind], scaled[front]), outcomes[behind, -1]))]
        if len(front) > MOST_ON_FRONT:
            spread_out = most_ahead(scaled[front], np.full(len(front), np.inf), MOST_ON_FRONT // 2)
            front = np.union1d(front[spread_out], front[scaled[front].argmin(axis=0)])
        kept = np.append(front, behind[:RUNNERS_UP])
        self.points, self.outcomes, self.front = (
            points[distinct[kept]],
            outcomes[kept],
            scaled[front],
        )
