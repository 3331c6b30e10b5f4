"""One row of costs covers another if it is nowhere higher."""

import math

import numpy as np

from boa.jit.compiled import helper, kernel
from boa.model.arrays import Array, Floats


@helper
def _lead(costs: Floats, other: Floats) -> float:
    """By how much `costs` beats `other` where it does so most. If not positive, it is covered."""
    most = -math.inf
    for objective in range(len(costs)):
        most = max(most, other[objective] - costs[objective])
    return most


@kernel
def uncovered(costs: Floats) -> Array:
    """Which rows no earlier row covers. In lexicographic order, no later row can dominate one."""
    is_kept, kept, count = np.zeros(len(costs), np.bool_), np.empty_like(costs), 0
    for row in range(len(costs)):
        # With two objectives, the last row that was kept covers whatever an earlier one does.
        last = max(count - 2, -1) if costs.shape[1] == 2 else -1
        is_kept[row] = True
        for other in range(count - 1, last, -1):
            if _lead(costs[row], kept[other]) <= 0:
                is_kept[row] = False
                break
        for objective in range(costs.shape[1]):
            kept[count, objective] = costs[row, objective]
        count += is_kept[row]
    return is_kept


@kernel
def leads(costs: Floats, front: Floats) -> Floats:
    """How far each row lies ahead of the front, or behind it: the additive epsilon indicator."""
    least = np.full(len(costs), math.inf)
    for row in range(len(costs)):
        for other in range(len(front)):
            least[row] = min(least[row], _lead(costs[row], front[other]))
    return least


@kernel
def most_ahead(costs: Floats, lead: Floats, count: int) -> Array:
    """Choose rows by their `lead`, each as if those before it had joined the front."""
    chosen = np.empty(count, np.int64)
    for turn in range(count):
        best = 0
        for row in range(len(costs)):
            best = row if lead[row] > lead[best] else best
        for row in range(len(costs)):
            lead[row] = min(lead[row], _lead(costs[row], costs[best]))
        chosen[turn], lead[best] = best, -math.inf
    return chosen
