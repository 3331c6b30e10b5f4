"""A plain simulated annealer, with moves that suit each kind of variable."""

import numpy as np
from yardstick.family import Family, Meter

from boa.model.arrays import Array

SHORT_BUDGET = 500
HOT, HOT_IF_SHORT, COLD = 0.5, 0.15, 0.03
"""Temperatures, as shares of the mean size of the first changes in cost."""
FIRST_STEPS = 30


def neighbour(point: Array, family: Family, rng: np.random.Generator) -> Array:
    trial, stages = point.copy(), len(family.sizes)
    for _ in range(1 + (rng.random() < 0.2 and stages > 0)):
        at = int(rng.integers(len(point)))
        if at >= stages:
            other = stages + (at - stages + int(rng.integers(1, family.items))) % family.items
            part, move = trial[min(at, other) : max(at, other) + 1], rng.integers(3)
            if move == 0:
                part[0], part[-1] = part[-1], part[0]
            else:
                part[:] = part[::-1].copy() if move == 1 else np.roll(part, 1 if at > other else -1)
        elif family.values[at]:
            step = rng.geometric(0.5) * (1 if rng.random() < 0.5 else -1)
            trial[at] = min(max(trial[at] + step, 0), family.sizes[at] - 1)
        else:
            trial[at] = (trial[at] + rng.integers(1, family.sizes[at])) % family.sizes[at]
    return trial


def annealer(cost: Meter, rng: np.random.Generator) -> None:
    point, hot = cost.family.random_point(rng), HOT if cost.budget > SHORT_BUDGET else HOT_IF_SHORT
    current, mean_step, steps = cost(point), 0.0, 0
    cost.recommend = lambda: point
    while True:
        new = cost(trial := neighbour(point, cost.family, rng))
        if new != current and steps < FIRST_STEPS:
            steps += 1
            mean_step += (abs(new - current) - mean_step) / steps
        temperature = mean_step * hot * (COLD / hot) ** (cost.charged / cost.budget)
        if new <= current + temperature * rng.exponential():
            point, current = trial, new
