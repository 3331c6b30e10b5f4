"""The families that were kept from view while the default method was designed.

They are a third of each kind. Tuning a method on them would spoil them as a test.
"""

import numba
import numpy as np
from numpy.random import Generator

from boa.model.arrays import Array
from yardstick.families.orders import distances
from yardstick.families.pbo import from_suite
from yardstick.family import Family, pairs_within, stages, with_noise


def maxsat(rng: Generator) -> Family:
    """The weight of the unsatisfied clauses, of 400 with three literals each."""
    clauses = np.array([rng.choice(80, 3, replace=False) for _ in range(400)])
    signs, weights = rng.integers(2, size=(400, 3)), rng.integers(1, 21, 400)

    def cost(x: Array) -> float:
        return float(weights @ (x[clauses] != signs).all(axis=1))

    return Family("tables", 10_000, cost, (2,) * 80, interactions=pairs_within(clauses))


def covering(rng: Generator) -> Family:
    """Weighted set covering: 60 rows by 120 columns."""
    covers, prices = rng.random((60, 120)) < 0.07, rng.integers(10, 61, 120)
    covers[np.arange(60), rng.integers(120, size=60)] = True

    def cost(x: Array) -> tuple[float, float]:
        return float(prices @ x), float((~covers[:, x == 1].any(axis=1)).sum())

    return Family("constraints", 5_000, cost, (2,) * 120, penalty=40, interactions=frozenset())


def leading_dummies(rng: Generator) -> Family:
    """F11: LeadingOnes in which half of the bits do nothing."""
    return from_suite(rng, 11, 100, 1_500)


def ising_triangular(rng: Generator) -> Family:
    """F21: a ferromagnet on a triangular lattice."""
    return from_suite(rng, 21, 100, 3_000)


def independent_set(rng: Generator) -> Family:
    """F22: the largest independent set of a ladder with crossed rungs."""
    return from_suite(rng, 22, 100, 5_000)


def concatenated_traps(rng: Generator) -> Family:
    """F24: deceptive traps of five bits."""
    return from_suite(rng, 24, 60, 5_000)


def tardiness(rng: Generator) -> Family:
    """The weighted tardiness of 40 jobs on one machine, drawn as in the OR-Library."""
    minutes, weights = rng.integers(1, 101, 40), rng.integers(1, 11, 40)
    due = (minutes.sum() * rng.uniform(0.1, 0.7, 40)).round()

    def cost(p: Array) -> float:
        return float(weights[p] @ np.maximum(minutes[p].cumsum() - due[p], 0))

    return Family("orders", 4_000, cost, items=40)


@numba.njit(cache=True)
def _routing(order: Array, apart: Array, loads: Array, capacity: int) -> float:
    depot = here = len(order)
    total, carried = 0.0, 0
    for customer in order:
        if carried + loads[customer] > capacity:
            total, here, carried = total + apart[here, depot], depot, 0
        total, here, carried = total + apart[here, customer], customer, carried + loads[customer]
    return total + apart[here, depot]


def routing(rng: Generator) -> Family:
    """A van visits 32 customers in order, and goes back to its depot whenever it must."""
    apart, loads = distances(rng.random((33, 2)) * 100), rng.integers(1, 25, 32)
    return Family(
        "orders", 10_000, lambda p: _routing(p, apart, loads, 100), items=32, is_simulator=True
    )


@numba.njit(cache=True)
def _project(string: Array, before: Array, days: Array, needs: Array, ratings: Array) -> float:
    finish, room = np.full(len(days), -1), np.full((days.sum() + 1, needs.shape[1]), 16)
    for rule in string:
        chosen, start = -1, 0
        for task in range(len(days)):
            one, other = before[task]
            is_ready = finish[task] < 0 and (one < 0 or min(finish[one], finish[other]) >= 0)
            if is_ready and (chosen < 0 or ratings[rule, task] < ratings[rule, chosen]):
                chosen, start = task, 0 if one < 0 else max(finish[one], finish[other])
        day = start
        while day < start + days[chosen]:
            for kind in range(needs.shape[1]):
                if room[day, kind] < needs[chosen, kind]:
                    start = day + 1
            day += 1
        finish[chosen] = day
        room[start:day] -= needs[chosen]
    return finish.max()


def project(rng: Generator) -> Family:
    """A priority rule for each step of the serial schedule of 60 tasks with four resources."""
    days, needs = (
        rng.integers(1, 11, 60),
        rng.integers(1, 11, (60, 4)) * (rng.random((60, 4)) < 0.7),
    )
    before = np.array([rng.integers(t, size=2) if t > 5 else (-1, -1) for t in range(60)])
    tail = days.copy()
    for task in range(59, 5, -1):
        tail[before[task]] = np.maximum(tail[before[task]], days[before[task]] + tail[task])
    followers = np.bincount(before[6:].ravel(), minlength=60)
    ratings = np.array([days, -days, -tail, -followers, -days * needs.sum(axis=1)])

    def cost(x: Array) -> float:
        return _project(x, before, days, needs, ratings)

    return Family("rule strings", 3_000, cost, (5,) * 60, is_simulator=True)


@numba.njit(cache=True)
def _signals(x: Array, arrivals: Array, travel: Array) -> float:
    """Time goes in steps of two seconds, and a cycle is 30 of them."""
    steps, _, count = arrivals.shape
    queues, coming, delay = np.zeros((3, count)), np.zeros((steps + 20, 2, count)), 0.0
    for step in range(steps):
        for at in range(count):
            phase, green = (step + 30 - x[at]) % 30, 8 + x[count + at]
            for way in range(3):  # East, west, and the side street.
                queues[way, at] += arrivals[step, way, at] + (
                    coming[step, way, at] if way < 2 else 0
                )
                if phase < green if way < 2 else green + 2 <= phase < 28:
                    gone, onward = min(queues[way, at], 1.0), at + 1 - 2 * way
                    queues[way, at] -= gone
                    if way < 2 and 0 <= onward < count:
                        coming[step + travel[min(at, onward)], way, onward] += 0.9 * gone
                delay += queues[way, at]
    return delay / steps


def signals(rng: Generator) -> Family:
    """The offset and the green time of eight traffic lights along a road: the mean queue."""
    rates = np.array([[0.4] + [0.04] * 7, [0.03] * 7 + [0.3], rng.uniform(0.08, 0.25, 8)])
    arrivals, travel = rng.poisson(rates, (450, 3, 8)), rng.integers(6, 19, 7)
    shape = stages((8, range(0, 60, 2)), (8, range(16, 48, 2)))

    def cost(x: Array) -> float:
        return round(_signals(x, arrivals, travel), 3)

    return Family("numbers", 2_000, cost, **shape, is_simulator=True)


@numba.njit(cache=True)
def _maintenance(x: Array, wear: Array, prices: Array, shocks: Array) -> float:
    worn, total = np.zeros(len(x)), 0.0
    for month in range(len(shocks)):
        worn += wear * shocks[month]
        is_down, is_visited = (worn >= 1).any(), False
        for part, policy in enumerate(x):
            is_due = (False, is_down and worn[part] > 0.5, worn[part] > 0.8, month % 6 == 5)[policy]
            if is_due or worn[part] >= 1:
                total += prices[part] * (3 if worn[part] >= 1 else 1)
                worn[part], is_visited = 0, True
        total += 15 * is_visited + 25 * is_down
    return total / len(shocks)


def maintenance(rng: Generator) -> Family:
    """One of four policies of replacement for each of 20 parts, whose stops are shared."""
    data = rng.uniform(0.015, 0.1, 20), rng.uniform(2, 30, 20), rng.gamma(1.5, 1 / 1.5, (240, 20))

    def cost(x: Array) -> float:
        return round(_maintenance(x, *data), 3)

    seen = with_noise(cost, 2.0)
    return Family("noise", 1_500, cost, (4,) * 20, observe=seen, is_simulator=True)


@numba.njit(cache=True)
def _electric_round(x: Array, apart: Array, closes: Array, tariffs: Array) -> float:
    count = here = len(closes)
    clock, charge, total = 0.0, 60.0, 0.0
    for stop in x[2 * count :]:
        road, bought = x[stop], min(5.0 * x[count + stop], 60.0)
        length = apart[here, stop] * (1.0, 1.15, 1.35)[road]
        clock += length / (0.6, 0.9, 1.5)[road] + 5
        charge -= length * (0.25, 0.27, 0.36)[road]
        total += 8 * max(-charge, 0) + 0.5 * max(clock - closes[stop], 0)
        charge = min(max(charge, 0) + bought, 60.0)
        total += bought * tariffs[stop]
        clock, here = clock + bought + 8 * (bought > 0), stop
    return total + 0.3 * clock + 8 * max(0.25 * apart[here, count] - charge, 0)


def electric_round(rng: Generator) -> Family:
    """The order of an electric van's 15 stops, the road to each and the charge to buy there."""
    data = (
        distances(rng.random((16, 2)) * 100),
        rng.uniform(150, 650, 15),
        rng.uniform(0.3, 1.5, 15),
    )
    shape = stages((15, 3), (15, range(0, 40, 5)))

    def cost(x: Array) -> float:
        return round(_electric_round(x, *data), 3)

    return Family("mixtures", 5_000, cost, **shape, items=15, is_simulator=True)


@numba.njit(cache=True)
def _epidemic(x: Array, meaning: Array, season: Array) -> float:
    open_to_it, ill, weariness, total = 0.998, 0.002, 0.0, 0.0
    for fortnight, choice in enumerate(x):
        measure = meaning[choice]  # None, masks, closed schools, tracing, or staying at home.
        cut = (0.0, 0.2, 0.3, 0.45 / (1 + 150 * ill), 0.7)[measure] / (1 + weariness)
        weariness = 0.8 * weariness + (0.0, 0.03, 0.06, 0.01, 0.2)[measure]
        total += (0.0, 1.0, 4.0, 2.5, 12.0)[measure]
        for _ in range(14):
            caught = season[fortnight] * (1 - cut) * open_to_it * ill
            open_to_it, ill = open_to_it * 0.998 - caught, ill * 6 / 7 + caught + 1e-5
            total += 100 * caught + 40 * max(ill - 0.03, 0)
    return total


def epidemic(rng: Generator) -> Family:
    """One of five measures for each of 20 fortnights: their price, illness and full hospitals."""
    meaning, season = rng.permutation(5), 0.3 + 0.05 * np.cos(np.arange(20) / 4)

    def cost(x: Array) -> float:
        return round(_epidemic(x, meaning, season), 3)

    return Family("small budgets", 250, cost, (5,) * 20, is_simulator=True)


def coating(rng: Generator) -> Family:
    """The material and thickness of five layers on glass: the visible light that they reflect."""
    indices, waves = rng.permutation([1.38, 1.46, 1.63, 2.05, 2.35]), np.linspace(420, 680, 14)
    thicknesses = np.arange(10, 170, 10)

    def cost(x: Array) -> float:
        admittance = np.full(len(waves), 1.52 + 0j)
        for index, thickness in zip(indices[x[:5]], thicknesses[x[5:]], strict=True):
            turn = 1j * np.tan(2 * np.pi * index * thickness / waves)
            admittance = index * (admittance + index * turn) / (index + admittance * turn)
        return round(100 * float((np.abs((1 - admittance) / (1 + admittance)) ** 2).mean()), 4)

    shape = stages((5, 5), (5, thicknesses))
    return Family("small budgets", 300, cost, **shape, is_simulator=True)


FAMILIES = (
    *(maxsat, covering, leading_dummies, ising_triangular, independent_set, concatenated_traps),
    *(tardiness, routing, project, signals, maintenance, electric_round, epidemic, coating),
)
