"""Problems of which a method is told only the cost of a string: four landscapes, and job shops.

A landscape's variables are shuffled and some are negated, by its seed. So neither the order of the
stages nor a liking for one rule gives anything away.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np

import boa
from boa.model.arrays import Array

TRAP, FOLDED_TRAP = (4, 3, 2, 1, 0, 5), (5, 0, 2, 4, 2, 0, 5)
"""What a block is worth, by its number of ones."""
NK_WIDTH = 6
"""The variables in a term of an NK landscape with k = 5."""
DISPATCHING_RULES = ("SPT", "LPT", "MWKR", "LWKR", "MOR", "Earliest")
DONE, READY, START = range(3)

Shop = tuple[Array, Array, Array]


class BlackBox(NamedTuple):
    name: str
    stages: int
    rules: tuple[str, ...]
    cost: Callable[..., float]
    data: tuple[Any, ...]
    optimum: float
    """For judging a run, and for ending it. No method uses it to search."""
    terms: Array | tuple[()] = ()
    """The stages in each term, if the cost is a sum of small tables."""

    def problem(self) -> boa.CustomProblem:
        return boa.CustomProblem(self.stages, self.rules, self.cost, data=self.data, name=self.name)


@numba.njit(cache=True)
def _traps(string: Array, blocks: Array, flips: Array, worth: Array) -> float:
    total = 0
    for block in blocks:
        ones = 0
        for place in block:
            ones += string[place] ^ flips[place]
        total += worth[ones]
    return -total


@numba.njit(cache=True)
def _hiff(string: Array, places: Array, flips: Array) -> float:
    values = (string ^ flips)[places]
    total, width = len(string), 2
    while width <= len(string):
        for block in range(len(string) // width):
            agree = values[2 * block] == values[2 * block + 1] < 2
            values[block] = values[2 * block] if agree else 2
            total += width * agree
        width *= 2
    return -total


@numba.njit(cache=True)
def _ising(string: Array, edges: Array) -> float:
    total = 0
    for one, other, coupling in edges:
        total += coupling if string[one] == string[other] else -coupling
    return -total


@numba.njit(cache=True)
def _nk(string: Array, places: Array, terms: Array) -> float:
    total, window = 0, 0
    for step in range(len(string) + NK_WIDTH - 1):
        window = (2 * window + string[places[step % len(string)]]) % 2**NK_WIDTH
        if step >= NK_WIDTH - 1:
            total += terms[step - NK_WIDTH + 1, window]
    return -total


def traps(size: int, seed: int, kind: str = "") -> BlackBox:
    """A "cyclic" trap shares a bit with the next, and a "folded" one has two optima."""
    worth, (places, flips) = (
        np.array(FOLDED_TRAP if kind == "folded" else TRAP),
        _disguise(size, seed),
    )
    width = len(worth) - 1
    firsts = np.arange(0, size, width - (kind == "cyclic"))
    blocks = places[(firsts[:, None] + np.arange(width)) % size]
    name, optimum = f"{kind} traps {size}".strip(), -len(blocks) * int(worth.max())
    return BlackBox(name, size, ("0", "1"), _traps, (blocks, flips, worth), optimum, blocks)


def hiff(size: int, seed: int) -> BlackBox:
    """Watson's hierarchical if-and-only-if. The size is a power of 2."""
    optimum = -size * (math.log2(size) + 1)
    return BlackBox(f"HIFF {size}", size, ("0", "1"), _hiff, _disguise(size, seed), optimum)


def nk(size: int, seed: int) -> BlackBox:
    """Each term takes a variable and the next five round a ring, so the optimum can be found."""
    rng = np.random.default_rng([size, seed])
    terms, states = rng.integers(10**6, size=(size, 2**NK_WIDTH)), 2 ** (NK_WIDTH - 1)
    best = np.where(np.eye(states), 0, -np.inf)  # By the first five variables, and the latest five.
    for term in terms:
        best = (best.repeat(2, axis=1) + term).reshape(states, 2, states).max(axis=1)
    places, optimum = rng.permutation(size), -best.diagonal().max()
    windows = places[(np.arange(size)[:, None] + np.arange(NK_WIDTH)) % size]
    return BlackBox(f"NK {size}", size, ("0", "1"), _nk, (places, terms), optimum, windows)


def ising(path: Path) -> BlackBox:
    """A spin glass in Goldman's format."""
    energy, ground, _, *rest = path.read_text().split()
    edges = np.array(rest, np.int64).reshape(-1, 3)
    size = len(ground)
    return BlackBox(
        f"Ising {size}", size, ("0", "1"), _ising, (edges,), float(energy), edges[:, :2]
    )


def ising_cylinder(side: int, seed: int) -> BlackBox:
    """A spin glass with couplings of 1 or -1, on a square grid whose rows wrap round."""
    rng = np.random.default_rng([side, seed])
    spins = rng.permutation(side * side).reshape(side, side)
    across, down = rng.choice([-1, 1], (2, side, side))
    down[0] = 0  # The first row has none above it.
    pairs = (spins, np.roll(spins, -1, axis=1), across), (spins, np.roll(spins, 1, axis=0), down)
    edges = np.vstack([np.reshape(each, (3, -1)).T for each in pairs])
    edges, size, energy = edges[edges[:, 2] != 0], side * side, _ground_energy(across, down)
    name = f"Ising cylinder {size}"
    return BlackBox(name, size, ("0", "1"), _ising, (edges,), energy, edges[:, :2])


def _ground_energy(across: Array, down: Array) -> float:
    """By dynamic programming over every state of one row, which moves down a spin at a time."""
    side = len(across)
    least = np.zeros((2,) * side, np.int16)
    signs = np.ix_(*[np.array([1, -1], np.int16)] * side)
    for beside, above in zip(across.tolist(), down.tolist(), strict=True):
        for column, coupling in enumerate(above):
            kept = least.reshape(2**column, 2, -1)
            least = np.minimum(kept - coupling, kept[:, ::-1] + coupling).reshape(least.shape)
        least -= sum(c * signs[at] * signs[(at + 1) % side] for at, c in enumerate(beside))
    return float(least.min())


def _disguise(size: int, seed: int) -> tuple[Array, Array]:
    rng = np.random.default_rng([size, seed])
    return rng.permutation(size), rng.integers(2, size=size)


@numba.njit(cache=True)
def next_queue(shop: Shop, floor: Array, free: Array, queue: Array) -> Array:
    """Giffler and Thompson's conflict: the jobs that want the machine that could finish soonest.

    For each job, `floor` has its steps done, when it is ready and when its next step could start.
    `free` has when each machine is, and `queue` is room for the answer.
    """
    machines, minutes, _ = shop
    jobs, steps = machines.shape
    soonest, machine, length = 2**62, 0, 0
    for job in range(jobs):
        step = floor[DONE, job]
        if step < steps:
            start = max(floor[READY, job], free[machines[job, step]])
            floor[START, job] = start
            if start + minutes[job, step] < soonest:
                soonest, machine = start + minutes[job, step], machines[job, step]
    for job in range(jobs):
        step = floor[DONE, job]
        if step < steps and machines[job, step] == machine and floor[START, job] < soonest:
            queue[length] = job
            length += 1
    return queue[:length]


@numba.njit(cache=True)
def pick(rule: int, queue: Array, shop: Shop, floor: Array) -> int:
    """The job that one of `DISPATCHING_RULES` takes first."""
    chosen, least = 0, 2**62
    for job in queue:
        step = floor[DONE, job]
        time, work = shop[1][job, step], shop[2][job, step]
        rating = (time, -time, -work, work, step, floor[START, job])[rule]
        if rating < least:
            chosen, least = job, rating
    return chosen


@numba.njit(cache=True)
def dispatch(job: int, shop: Shop, floor: Array, free: Array) -> None:
    step = floor[DONE, job]
    floor[READY, job] = free[shop[0][job, step]] = floor[START, job] + shop[1][job, step]
    floor[DONE, job] += 1


@numba.njit(cache=True)
def empty_floor(shop: Shop) -> tuple[Array, Array, Array]:
    """The `floor`, `free` and `queue` of `next_queue`."""
    jobs, steps = shop[0].shape
    return np.zeros((3, jobs), np.int64), np.zeros(steps, np.int64), np.zeros(jobs, np.int64)


@numba.njit(cache=True)
def makespan(string: Array, machines: Array, minutes: Array, work_left: Array) -> float:
    """An active schedule, in which each conflict is settled by that stage's rule."""
    shop = machines, minutes, work_left
    floor, free, room = empty_floor(shop)
    for rule in string:
        dispatch(pick(rule, next_queue(shop, floor, free, room), shop, floor), shop, floor, free)
    return free.max()


def read_shop(path: Path) -> Shop:
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    jobs, steps, *pairs = map(int, " ".join(lines).split())
    return shop_of(*np.reshape(pairs, (jobs, steps, 2)).transpose(2, 0, 1).copy())


def shop_of(machines: Array, minutes: Array) -> Shop:
    """For each job and operation: its machine, its minutes, and the work left from it on."""
    return machines, minutes, minutes[:, ::-1].cumsum(axis=1)[:, ::-1].copy()


def job_shop(path: Path, optimum: float = -math.inf) -> BlackBox:
    shop = read_shop(path)
    return BlackBox(path.stem, shop[0].size, DISPATCHING_RULES, makespan, shop, optimum)
