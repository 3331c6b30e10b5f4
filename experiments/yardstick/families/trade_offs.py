"""Problems with several objectives. A cost gives each of them, and then the violation."""

import numba
import numpy as np
from black_boxes import DISPATCHING_RULES, READY, dispatch, empty_floor, next_queue, pick, shop_of
from numpy.random import Generator

from boa.model.arrays import Array
from yardstick.families.orders import distances
from yardstick.families.simulators import line_time
from yardstick.family import Family, stages

BUDGET = 10_000


def knapsacks(rng: Generator) -> Family:
    """Zitzler and Thiele's: 100 items, with two profits and two limits."""
    profits, weights = rng.integers(10, 101, (2, 2, 100))
    room = weights.sum(axis=1) // 2

    def cost(x: Array) -> tuple[float, ...]:
        return *-(profits @ x), np.maximum(weights @ x - room, 0).sum()

    return Family("constraints", BUDGET, cost, (2,) * 100, penalty=1)


def tours(rng: Generator) -> Family:
    """The length of one tour of 30 cities on two maps."""
    maps = np.array([distances(rng.random((30, 2)) * 1000) for _ in range(2)])
    before = np.roll(np.arange(30), 1)
    return Family("orders", BUDGET, lambda p: (*maps[:, p, p[before]].sum(axis=1), 0), items=30)


@numba.njit(cache=True)
def _flow(order: Array, minutes: Array, due: Array) -> tuple[float, float, float]:
    free, late = np.zeros(minutes.shape[1]), 0.0
    for job in order:
        ready = 0.0
        for machine in range(len(free)):
            ready = free[machine] = max(ready, free[machine]) + minutes[job, machine]
        late += max(ready - due[job], 0)
    return free[-1], late, 0.0


def flow(rng: Generator) -> Family:
    """The makespan and the tardiness of 25 jobs on 10 machines."""
    minutes = rng.integers(1, 100, (25, 10))
    due = (minutes.sum(axis=1) * rng.uniform(1, 4, 25)).round()
    return Family("orders", BUDGET, lambda p: _flow(p, minutes, due), items=25, is_simulator=True)


def landscapes(rng: Generator) -> Family:
    """Aguirre and Tanaka's MNK: three NK landscapes on 50 bits, with k = 3."""
    others = [rng.choice(np.delete(np.arange(50), at % 50), 3, replace=False) for at in range(150)]
    terms, worth = np.column_stack([np.arange(150) % 50, others]), rng.random((150, 16))
    each, powers = np.arange(150), 2 ** np.arange(4)

    def cost(x: Array) -> tuple[float, ...]:
        return *-worth[each, x[terms] @ powers].reshape(3, 50).sum(axis=1), 0

    return Family("tables", BUDGET, cost, (2,) * 50)


@numba.njit(cache=True)
def _finishes(string: Array, machines: Array, minutes: Array, work_left: Array) -> Array:
    shop = machines, minutes, work_left
    floor, free, room = empty_floor(shop)
    for rule in string:
        dispatch(pick(rule, next_queue(shop, floor, free, room), shop, floor), shop, floor, free)
    return floor[READY]


def dispatching(rng: Generator) -> Family:
    """A rule for each operation of a job shop: the makespan, and the weighted flow time."""
    machines, weights = np.array([rng.permutation(8) for _ in range(12)]), rng.integers(1, 5, 12)
    shop = shop_of(machines, rng.integers(1, 100, (12, 8)))

    def cost(x: Array) -> tuple[float, ...]:
        finishes = _finishes(x, *shop)
        return finishes.max(), weights @ finishes, 0

    return Family("rule strings", BUDGET, cost, (len(DISPATCHING_RULES),) * 96, is_simulator=True)


def line(rng: Generator) -> Family:
    """The room between 20 machines that break down, and the time to make 300 parts."""
    repairs = rng.exponential(12, (300, 20)) * (rng.random((300, 20)) < rng.uniform(0.01, 0.06, 20))
    minutes, shape = rng.uniform(1.6, 2.2, 20) + repairs, stages((19, range(16)))
    return Family("numbers", 2_000, lambda x: (x.sum(), line_time(x, minutes), 0), **shape)


def layouts(rng: Generator) -> Family:
    """Knowles and Corne's quadratic assignment with two flows, for 20 departments."""
    apart, flows = (
        distances(rng.random((20, 2)) * 100),
        np.triu(rng.integers(100, size=(2, 20, 20)), 1),
    )
    flows = flows + flows.transpose(0, 2, 1)

    def cost(p: Array) -> tuple[float, ...]:
        return *(flows[:, p][:, :, p] * apart).sum(axis=(1, 2)), 0

    return Family("orders", BUDGET, cost, items=20)


def machines(rng: Generator) -> Family:
    """Forty jobs on six unrelated machines: the makespan, the energy and the changes of tool."""
    hours, power = rng.integers(5, 50, (40, 6)), rng.uniform(1, 4, 6)
    tools, jobs = rng.integers(8, size=40), np.arange(40)

    def cost(x: Array) -> tuple[float, ...]:
        loads = np.bincount(x, hours[jobs, x], 6)
        return loads.max(), float(loads @ power), len(set((8 * x + tools).tolist())), 0

    return Family("simulators", BUDGET, cost, (6,) * 40)


DESIGNED_ON = knapsacks, tours, flow, landscapes, dispatching, line
SET_ASIDE = layouts, machines
