"""A schedule that is built by one rule at each stage."""

import numba
import numpy as np
from black_boxes import DISPATCHING_RULES, makespan, shop_of
from numpy.random import Generator

from boa.model.arrays import Array
from yardstick.family import Family


def job_shop(rng: Generator) -> Family:
    """A dispatching rule for each operation of 10 jobs on 8 machines."""
    machines = np.array([rng.permutation(8) for _ in range(10)])
    shop, sizes = shop_of(machines, rng.integers(1, 100, (10, 8))), (len(DISPATCHING_RULES),) * 80
    return Family("rule strings", 5_000, lambda x: makespan(x, *shop), sizes, is_simulator=True)


@numba.njit(cache=True)
def _packing(string: Array, sizes: Array, capacity: int) -> float:
    room, used = np.full(len(sizes), capacity), 0
    for stage, size in enumerate(sizes):
        chosen, least = used, 2**30
        for box in range(used):
            rating = (box, room[box], -room[box], -box, 2**30)[string[stage]]
            if room[box] >= size and rating < least:
                chosen, least = box, rating
        room[chosen] -= size
        used = max(used, chosen + 1)
    return used + 1 - np.mean((1 - room[:used] / capacity) ** 2)


def packing(rng: Generator) -> Family:
    """First, best, worst or last fit, or a new bin, for each arrival. Fuller bins break ties."""
    sizes = rng.integers(20, 101, 60)

    def cost(x: Array) -> float:
        return round(_packing(x, sizes, 150), 6)

    return Family("rule strings", 3_000, cost, (5,) * 60, is_simulator=True)


FAMILIES = job_shop, packing
