"""The ways in which two points can be alike. The surrogate chooses the one that predicts best."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from boa.blackbox import Variables
from boa.model.arrays import Array, Strings
from boa.pareto.kernels.distances import add_changes

WHOLE_RANGE = 3
"""The distance from one end of a range of numbers to the other. Two rules are 1 apart."""


@dataclass(frozen=True)
class Metric:
    variables: Variables
    are_ordered: bool
    """Whether numbers count as such, or only as labels."""
    order_by: str
    """Orders are alike in each item's "neighbours", "successor", "place" or nearness of "rank"."""

    def between(self, points: Strings, others: Strings) -> Array:
        """Sums are made from the first point's, which is quick since good points share much."""
        first = np.tile(self.paired(points[:1], others), (len(points), 1))
        return self.moved(first, np.broadcast_to(points[0], points.shape), points, others)

    def moved(self, apart: Array, old: Strings, new: Strings, others: Strings) -> Array:
        """The distances from `new` to the others, given those from `old`."""
        columns, mirrors, caps = self._signatures(others)
        apart, was, now = apart.copy(), self._signatures(old)[0], self._signatures(new)[0]
        add_changes(apart, was, now, columns.T.copy(), mirrors.T.copy(), caps)
        return apart

    def paired(self, points: Strings, others: Strings) -> Array:
        """From each point to the other in its row."""
        rows, (theirs, mirrors, caps) = self._signatures(points)[0], self._signatures(others)
        return np.minimum(np.minimum(np.abs(rows - theirs), np.abs(rows - mirrors)), caps).sum(
            axis=1
        )

    def _signatures(self, points: Strings) -> tuple[Array, Array, Array]:
        """A row for each point, the same with its order reversed, and each column's cap."""
        stages, items = self.variables.stages, self.variables.items
        ranges = np.array(self.variables.sizes + (items,) * items, np.float32)
        is_number = np.zeros(len(ranges), bool)
        is_number[self.variables.ordered], is_number[stages:] = (
            self.are_ordered,
            self.order_by == "rank",
        )
        rows, orders = points.astype(np.float32, order="C"), points[:, stages:]
        by_place = self.order_by in ("place", "rank")
        noted = np.arange(items) if by_place else np.roll(orders, -1, axis=1)
        np.put_along_axis(rows[:, stages:], orders, noted, axis=1)
        rows *= np.where(is_number, WHOLE_RANGE / ranges, 1)
        mirrors = rows
        if self.order_by == "neighbours":
            mirrors = rows.copy()
            np.put_along_axis(mirrors[:, stages:], orders, np.roll(orders, 1, axis=1), axis=1)
        return rows, mirrors, np.where(is_number, WHOLE_RANGE, 1).astype(np.float32)


def metrics_of(variables: Variables) -> list[Metric]:
    numbers = (True, False) if len(variables.ordered) else (False,)
    orders = ("rank", "neighbours", "successor", "place") if variables.items > 2 else ("place",)
    return [Metric(variables, *each) for each in product(numbers, orders)]
