"""Orders in which neighbours, precedence or places matter, and orders that are less plain."""

import numba
import numpy as np
from numpy.random import Generator

from boa.model.arrays import Array
from yardstick.family import Family


def distances(points: Array) -> Array:
    return np.linalg.norm(points[:, None] - points, axis=2).round()


def tour(rng: Generator) -> Family:
    """A Euclidean travelling salesman."""
    apart, before = distances(rng.random((40, 2)) * 1000), np.roll(np.arange(40), 1)
    return Family("orders", 10_000, lambda p: float(apart[p, p[before]].sum()), items=40)


def ranking(rng: Generator) -> Family:
    """Linear ordering: the trade that flows backwards between 30 sectors."""
    flows = (rng.lognormal(3, 1.2, (30, 30)) * (rng.random((30, 30)) < 0.6)).round()
    later, earlier = np.tril_indices(30, -1)
    return Family("orders", 3_000, lambda p: float(flows[p[later], p[earlier]].sum()), items=30)


def placing(rng: Generator) -> Family:
    """Linear assignment: each of 15 items has a price in each place."""
    prices, places = rng.integers(100, size=(15, 15)), np.arange(15)
    return Family("small budgets", 400, lambda p: float(prices[p, places].sum()), items=15)


def layout(rng: Generator) -> Family:
    """Quadratic assignment in Nugent's style: 20 departments on a grid of 4 by 5."""
    cells = np.indices((4, 5)).reshape(2, -1).T
    apart = np.abs(cells[:, None] - cells).sum(axis=2)
    flows = np.triu(rng.choice([0, 0, 0, 1, 2, 2, 3, 5, 5, 10], (20, 20)), 1)
    flows += flows.T
    return Family("orders", 5_000, lambda p: float((flows[p][:, p] * apart).sum()), items=20)


@numba.njit(cache=True)
def _flow_shop(order: Array, minutes: Array) -> float:
    free = np.zeros(minutes.shape[1])
    for job in order:
        ready = 0.0
        for machine in range(len(free)):
            ready = free[machine] = max(ready, free[machine]) + minutes[job, machine]
    return free[-1]


def flow_shop(rng: Generator) -> Family:
    """The makespan of 30 jobs on 10 machines, with times drawn as Taillard drew his."""
    minutes = rng.integers(1, 100, (30, 10))
    return Family("orders", 5_000, lambda p: _flow_shop(p, minutes), items=30, is_simulator=True)


FAMILIES = tour, ranking, placing, layout, flow_shop
