"""Simulations, whose costs are no sum of small tables."""

import numba
import numpy as np
from numpy.random import Generator

from boa.model.arrays import Array
from yardstick.family import Family, stages


@numba.njit(cache=True)
def _pest(choices: Array, infested: Array, growth: Array, luck: Array) -> float:
    price, discount = (0.0, 1.0, 0.8, 0.7, 0.5), (0.0, 0.2, 0.3, 0.3, 0.0)
    tolerance, beta = np.array([0, 1, 2.5, 2, 0.5]) / 7, np.array([0, 2, 3, 3, 5]) / 7
    uses, count, total = np.bincount(choices, minlength=5), len(choices), 0.0
    for at, c in enumerate(choices):
        total += (infested > 0.1).mean() + price[c] * (1 - discount[c] / count * uses[c])
        if c:
            infested = luck[at] ** (1 / beta[c]) * infested
        else:
            infested = growth[at] * (1 - infested) + infested
        beta[c] += tolerance[c] / count
    return total


def pest(rng: Generator) -> Family:
    """After Oh et al.'s pest control, with each stage's choices shuffled."""
    data = rng.beta(1, 30, 100), rng.beta(1, 17 / 3, (25, 100)), rng.random((25, 100))
    meaning, each = np.array([rng.permutation(5) for _ in range(25)]), np.arange(25)

    def cost(x: Array) -> float:
        return round(_pest(meaning[each, x], *data), 3)

    return Family("small budgets", 200, cost, (5,) * 25, is_simulator=True)


@numba.njit(cache=True)
def _controller(x: Array, gains: Array, disturbance: Array) -> float:
    proportional, integral, derivative = gains[x[0]], gains[x[1]] / 10, gains[x[2]]
    smoothing, weight, windup, on_error = (x[3] + 1) / 10, x[4] / 5, x[5], x[6]
    sent = np.zeros(len(disturbance) + 6)
    heater = level = stored = slope = last = total = 0.0
    for step, push in enumerate(disturbance):
        goal = 1.0 if step < 150 else 0.4
        seen = level + 0.01 * np.sin(2.1 * step)
        watched = goal * on_error - seen
        slope, last = slope + smoothing * (watched - last - slope), watched
        wanted = proportional * (weight * goal - seen) + stored + 5 * derivative * slope
        power = sent[step + 6] = min(max(wanted, 0.0), 1.5)
        if windup != 1 or power == wanted:
            stored += integral * (goal - seen) + (windup == 2) * 0.3 * (power - wanted)
        heater += (sent[step] - heater) / 8
        level += (heater + push - level) / 20
        total += abs(goal - level) + 0.3 * abs(power - sent[step + 5])
    return total


def controller(rng: Generator) -> Family:
    """A PID controller of a slow heater: five numbers, and two choices of structure."""
    gains, disturbance = np.geomspace(0.05, 20, 20), rng.normal(0, 0.2, 6).repeat(50)
    shape = stages((3, gains), (1, np.arange(1, 11) / 10), (1, np.arange(6) / 5), (1, 3), (1, 2))

    def cost(x: Array) -> float:
        return round(_controller(x, gains, disturbance), 3)

    return Family("small budgets", 100, cost, **shape, is_simulator=True)


@numba.njit(cache=True)
def line_time(room: Array, minutes: Array) -> float:
    parts, machines = minutes.shape
    left = np.zeros((parts + 1, machines + 1))  # When each part, from 1, left each machine, from 1.
    for part in range(1, parts + 1):
        for at in range(1, machines + 1):
            done = max(left[part, at - 1], left[part - 1, at]) + minutes[part - 1, at - 1]
            if at < machines and part > room[at - 1] + 1:
                done = max(done, left[part - room[at - 1] - 1, at + 1])
            left[part, at] = done
    return left[-1, -1]


def buffers(rng: Generator) -> Family:
    """The room between 16 machines that break down, against the time to make 300 parts."""
    repairs = rng.exponential(12, (300, 16)) * (rng.random((300, 16)) < rng.uniform(0.01, 0.06, 16))
    minutes = rng.uniform(1.6, 2.2, 16) + repairs

    def cost(x: Array) -> float:
        return round(line_time(x, minutes) + 2.0 * x.sum(), 2)

    return Family("numbers", 1_000, cost, **stages((15, range(16))), is_simulator=True)


@numba.njit(cache=True)
def _inventory(x: Array, demand: Array) -> float:
    days, shops = demand.shape
    points, lots = 5.0 * x[: shops + 1], 5.0 * (x[shops + 1 :] + 1)
    points[shops] *= 5
    lots[shops] *= 5
    stock, due, total = points + lots, np.zeros((days + 8, shops + 1)), 0.0
    position = stock.copy()
    for day in range(days):
        stock += due[day]
        for shop in range(shops):
            sold = min(stock[shop], demand[day, shop])
            stock[shop] -= sold
            position[shop] -= sold
            total += 6 * (demand[day, shop] - sold) + 0.15 * stock[shop]
            if position[shop] <= points[shop] and stock[shops] > 0:
                sent = min(lots[shop], stock[shops])
                stock[shops] -= sent
                position[shops] -= sent
                position[shop] += sent
                due[day + 1 + shop % 3, shop] += sent
                total += 20
        if position[shops] <= points[shops]:
            position[shops] += lots[shops]
            due[day + 7, shops] += lots[shops]
            total += 150
        total += 0.05 * stock[shops]
    return total / days


def inventory(rng: Generator) -> Family:
    """Reorder points and lots for six shops and their depot, over 120 days with lost sales."""
    demand = rng.poisson(rng.uniform(3, 12, 6) * rng.gamma(3, 1 / 3, (120, 6)))
    levels = np.arange(20)
    shape = stages((6, 5 * levels), (1, 25 * levels), (6, 5 * levels + 5), (1, 25 * levels + 25))
    return Family("numbers", 2_000, lambda x: _inventory(x, demand), **shape, is_simulator=True)


@numba.njit(cache=True)
def _call_centre(starting: Array, rates: Array, seed: int, days: int) -> float:
    np.random.seed(seed)  # noqa: NPY002 (Numba's own generator)
    starts = np.repeat(60.0 * np.arange(len(starting)), starting)
    lost = 0.0
    for _ in range(days):
        free = starts.copy()
        for hour, rate in enumerate(rates):
            now = 60.0 * hour
            while (now := now + np.random.exponential(60 / rate)) < 60 * hour + 60:  # noqa: NPY002
                agent, soonest = -1, now + 5
                for each, ready in enumerate(free):
                    if ready < soonest and max(ready, now) < starts[each] + 240:
                        agent, soonest = each, ready
                if agent < 0:
                    lost += 6
                else:
                    lost += 0.5 * max(soonest - now, 0)
                    free[agent] = max(soonest, now) + np.random.exponential(8.0)  # noqa: NPY002
    return 30 * len(starts) + lost / days


def call_centre(rng: Generator) -> Family:
    """How many start a shift in each hour. A call simulates one day, and the score 2,000."""
    rates = np.array([15, 30, 50, 55, 40, 30, 35, 50, 45, 30, 20, 15]) * rng.uniform(0.9, 1.1, 12)
    return Family(
        "noise",
        1_000,
        lambda x: round(_call_centre(x, rates, 0, 2_000), 1),
        **stages((9, range(10))),
        observe=lambda x, noise: _call_centre(x, rates, noise.integers(1, 2**31), 1),
        is_simulator=True,
    )


@numba.njit(cache=True)
def _plant(x: Array, hours: Array, cleaning: Array, due: Array, tariff: Array) -> float:
    count = len(due)
    free, last, packer, total = np.zeros(3), np.full(3, -1), 0.0, 0.0
    for batch in x[2 * count :]:
        line, speed = x[batch], 0.7 + 0.1 * x[count + batch]
        start = free[line] + (cleaning[last[line], batch] if last[line] >= 0 else 0.0)
        work = hours[batch, line]
        total += work * speed**2 * tariff[int(start) % 24]
        free[line] = max(
            start + work / speed, packer
        )  # A line is blocked until the packer is free.
        packer, last[line] = free[line] + 1, batch
        total += 3 * max(packer - due[batch], 0)
    return total + 2 * packer


def plant(rng: Generator) -> Family:
    """A line, a speed and a place in the order for each of 14 batches: energy and lateness."""
    tariff = np.where((np.arange(24) >= 8) & (np.arange(24) < 18), 2.0, 1.0)
    data = rng.uniform(3, 9, (14, 3)), rng.uniform(0, 3, (14, 14)), rng.uniform(8, 32, 14), tariff
    shape = stages((14, 3), (14, np.arange(7, 15) / 10))

    def cost(x: Array) -> float:
        return round(_plant(x, *data), 3)

    return Family("mixtures", 4_000, cost, **shape, items=14, is_simulator=True)


@numba.njit(cache=True)
def _folding(turns: Array, is_oily: Array) -> float:
    places, heading = np.zeros(len(is_oily), np.complex128), 1 + 0j
    places[1] = 1
    for at, turn in enumerate(turns):
        heading *= (1j, 1 + 0j, -1j)[turn]
        places[at + 2] = places[at + 1] + heading
    total = 0
    for one in range(len(places)):
        for other in range(one + 3, len(places)):
            gap = places[one] - places[other]
            apart = abs(gap.real) + abs(gap.imag)
            total += 3 * (apart == 0) - (apart == 1 and is_oily[one] and is_oily[other])
    return total


def folding(rng: Generator) -> Family:
    """Dill's HP protein on a square lattice: left, ahead or right. An overlap costs 3 contacts."""
    is_oily = rng.random(36) < 0.5
    return Family("simulators", 5_000, lambda x: _folding(x, is_oily), (3,) * 34, is_simulator=True)


FAMILIES = pest, controller, buffers, inventory, call_centre, plant, folding
