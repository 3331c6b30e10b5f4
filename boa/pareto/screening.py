"""Choosing the children that may advance the front most."""

import numpy as np

from boa.blackbox import Variables
from boa.model.arrays import Array, Strings
from boa.pareto.elite import Elite
from boa.pareto.kernels.dominance import leads, most_ahead
from boa.pareto.metrics import metrics_of
from boa.pareto.record import Record
from boa.pareto.surrogate import Covariance, hoped_changes, likeliest

LATEST = 400
"""The surrogate is fitted to so many evaluations, and to the parents."""


class Screen:
    def __init__(self, variables: Variables, record: Record) -> None:
        self._metrics, self._record = metrics_of(variables), record
        self._covariance: Covariance | None = None
        self._next_choice = 0

    def best(self, elite: Elite, parents: Array, children: Strings, count: int) -> Array:
        """Rows of `children`, which spread along the front."""
        (used, parents), total = np.unique(parents, return_inverse=True), self._record.total
        points, outcomes, _ = self._record.latest(LATEST)
        points = np.vstack([elite.points[used], points])
        outcomes = np.vstack([elite.outcomes[used], outcomes])
        excess = (outcomes[:, -1] - elite.violation) / (outcomes[:, -1].std() or 1)
        scaled = np.column_stack([elite.scaled(outcomes), excess])
        if self._covariance is None or total >= self._next_choice:
            self._next_choice = total + min(total // 2, 2 * LATEST)
            latest = slice(max(min(len(used), len(points) - 1), len(points) - LATEST // 2), None)
            self._covariance = likeliest(self._metrics, points[latest], scaled[latest, :-1])
        hoped = scaled[parents] + hoped_changes(self._covariance, points, scaled, parents, children)
        costs = hoped[:, :-1].copy()
        return most_ahead(costs, leads(costs, elite.front) - hoped[:, -1].clip(0), count)
