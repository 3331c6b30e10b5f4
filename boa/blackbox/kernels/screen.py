"""What a move is likely to do to the cost, learned from the moves before it.

Each filter is a Kalman filter with a weight for each choice, or for each cell of a table over an
order. Weights are trusted less as the walk moves on. The filters differ in how soon, and in their
table, and the one that has lately missed least is used.
"""

import math
from typing import NamedTuple

from boa.blackbox.kernels.moves import STEP, STEP_TWO, Layout
from boa.blackbox.kernels.order_cells import signed_cells
from boa.jit.compiled import helper
from boa.model.arrays import Array, Floats

STAGES = -1
"""The family of a filter over the stages' choices."""
COST, VIOLATION, VARIANCE, LEARNED_AT = range(4)
FAMILY, DRIFT, MISS, HEARD, COST_SCALE, VIOLATION_SCALE = range(6)
UNEXPLAINED = 0.05
"""The variance of a move's effect that no weight accounts for. A new weight's variance is 1."""
FEW_NUMBERS = 8
"""Of more numbers than this, a step is known by its direction and size, not by where it lands."""
STEP_CELLS = 42
MEMORY = 100


class Screen(NamedTuple):
    filters: Floats
    weights: Floats
    """By filter and cell. The number of cells is a power of 2, and larger tables wrap round."""
    cells: Array
    """Those that the move at hand gains, and then those that it loses."""
    room: Array


@helper
def list_cells(
    screen: Screen,
    family: int,
    layout: Layout,
    kind: int,
    point: Array,
    trial: Array,
    changed: Array,
) -> tuple[int, int]:
    """Return where the gained cells end, and where the lost ones do."""
    cells, first = screen.cells, layout.first
    if family != STAGES:
        stages = len(first) - 1
        low, high = changed[0] - stages, changed[-1] - stages
        return signed_cells(family, point[stages:], trial[stages:], low, high, screen.room, cells)
    gained, end = 0, 0
    for is_gain in (True, False):
        gained = end
        for stage in changed:
            step = trial[stage] - point[stage]
            if step and kind in (STEP, STEP_TWO) and first[stage + 1] - first[stage] > FEW_NUMBERS:
                scale = 2 * int(math.log2(abs(step))) + (step > 0)
                cells[end], end = first[-1] + stage * STEP_CELLS + scale, end + is_gain
            elif step:
                cells[end], end = first[stage] + (trial if is_gain else point)[stage], end + 1
    return gained, end


@helper
def _variance(screen: Screen, which: int, cell: int, moved: float) -> float:
    age = moved - screen.weights[which, cell, LEARNED_AT]
    return min(1.0, screen.weights[which, cell, VARIANCE] + screen.filters[which, DRIFT] * age)


@helper
def expect(
    screen: Screen, which: int, gained: int, end: int, moved: float
) -> tuple[float, float, float]:
    """The listed move's change of cost and of violation, and their variance before scaling."""
    cost, violation, variance, last = 0.0, 0.0, UNEXPLAINED, screen.weights.shape[1] - 1
    for at in range(end):
        cell, sign = screen.cells[at] & last, 1.0 if at < gained else -1.0
        cost += sign * screen.weights[which, cell, COST]
        violation += sign * screen.weights[which, cell, VIOLATION]
        variance += _variance(screen, which, cell, moved)
    return cost, violation, variance


@helper
def learn(
    screen: Screen,
    which: int,
    gained: int,
    end: int,
    moved: float,
    change: tuple[float, float],
    is_feasible: bool,
    penalty: float,
) -> None:
    cost, violation, variance = expect(screen, which, gained, end, moved)
    cost_miss, violation_miss = change[0] - cost, change[1] - violation
    if is_feasible:  # A violation stops at 0, so the move may have made more room than it shows.
        violation_miss = min(violation_miss, 0.0)
    for at in range(end):
        cell = screen.cells[at] & (screen.weights.shape[1] - 1)
        own = _variance(screen, which, cell, moved)
        gain = own / variance if at < gained else -own / variance
        screen.weights[which, cell, COST] += gain * cost_miss
        screen.weights[which, cell, VIOLATION] += gain * violation_miss
        screen.weights[which, cell, VARIANCE] = own * (1 - own / variance)
        screen.weights[which, cell, LEARNED_AT] = moved
    figures = screen.filters[which]
    figures[HEARD] += 1
    rate, spread = 1 / min(figures[HEARD], MEMORY), math.sqrt(variance)
    figures[MISS] += rate * (abs(cost_miss) + penalty * abs(violation_miss) - figures[MISS])
    figures[COST_SCALE] += rate * (abs(cost_miss) / spread - figures[COST_SCALE])
    figures[VIOLATION_SCALE] += rate * (abs(violation_miss) / spread - figures[VIOLATION_SCALE])


@helper
def most_trusted(screen: Screen, is_order: bool) -> int:
    best, least = 0, math.inf
    for which in range(len(screen.filters)):
        fits = (screen.filters[which, FAMILY] != STAGES) == is_order
        if fits and screen.filters[which, MISS] < least:
            best, least = which, screen.filters[which, MISS]
    return best
