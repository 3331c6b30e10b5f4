"""The rows of costs that no other row dominates."""

import numpy as np

from boa.model.arrays import Array, Floats
from boa.pareto.kernels.dominance import uncovered


def front_of(costs: Floats) -> Array:
    """Their indices, by the first objective. Only finite rows count, and the first of equals."""
    costs = np.asarray(costs, float)
    rows = np.flatnonzero(np.isfinite(costs).all(axis=1))
    rows = rows[np.lexsort(costs[rows].T[::-1])]
    return rows[uncovered(costs[rows])]
