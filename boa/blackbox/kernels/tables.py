"""Annealing on a model's tables, which costs no evaluation."""

import math
from typing import NamedTuple

import numpy as np

from boa.blackbox.kernels.moves import SWAP, Layout, move, roulette
from boa.blackbox.kernels.order_cells import PRECEDENCE, most_cells, net_sum, signed_cells
from boa.jit.compiled import helper, kernel
from boa.jit.splitmix import RandomState, below, tolerance
from boa.model.arrays import Array, Floats

HOTTEST, COLDEST = 0.45, 0.04
"""As shares of the mean step."""
QUENCH = 0.05
"""In this last share of the steps, it cools far faster."""
TRIAL_STEPS = 200
PENALTY_STEPS = 3000
"""In one run, the penalty can change by e to the power of 1/50 so many times."""


class Tables(NamedTuple):
    """The tables of a cost and of its violation, end to end."""

    values: Floats
    first_use: Array
    """Where each stage's rows of `uses` begin."""
    uses: Array
    """A table that the stage is in, its stride there, and 1 if the table is of the violation."""
    orders: Array
    """For each table over the order: its family, where it begins, and 1 as in `uses`."""


@helper
def _set(tables: Tables, cells: Array, stage: int, step: int) -> tuple[float, float]:
    cost, violation = 0.0, 0.0
    for use in range(tables.first_use[stage], tables.first_use[stage + 1]):
        old = cells[tables.uses[use, 0]]
        new = cells[tables.uses[use, 0]] = old + step * tables.uses[use, 1]
        change = tables.values[new] - tables.values[old]
        violation += change * tables.uses[use, 2]
        cost += change * (1 - tables.uses[use, 2])
    return cost, violation


@kernel
def sweep(
    tables: Tables, layout: Layout, point: Array, cells: Array, steps: int, rng: RandomState
) -> None:
    """As `anneal`, and several times as fast, where there are only single stages to change."""
    values, uses, first_use, sweeps = (
        tables.values,
        tables.uses,
        tables.first_use,
        steps // len(layout.free) + 1,
    )
    temperature, cooling = 0.0, (COLDEST / HOTTEST) ** (1 / sweeps)
    for turn in range(-1, sweeps + 2):
        mean_step = 0.0
        for stage in layout.free:
            others = layout.first[stage + 1] - layout.first[stage] - 1
            choice = below(rng, others) if others > 1 else 0
            choice += choice >= point[stage]
            step, rise = choice - point[stage], 0.0
            for use in range(first_use[stage], first_use[stage + 1]):
                cell = cells[uses[use, 0]]
                rise += values[cell + step * uses[use, 1]] - values[cell]
            mean_step += abs(rise) / len(layout.free)
            is_taken = rise <= 0 or (rise < 12 * temperature and rise < tolerance(rng, temperature))
            if is_taken and layout.odds[layout.first[stage] + choice]:
                point[stage] = choice
                _set(tables, cells, stage, step)
        temperature = HOTTEST * mean_step if turn < 0 else temperature * cooling * (turn < sweeps)


@kernel
def anneal(
    tables: Tables,
    layout: Layout,
    kinds: Floats,
    best: Array,
    cells: Array,
    violation: float,
    steps: int,
    rng: RandomState,
) -> None:
    """Improve `best`. `cells` has its cell of each table, and `violation` its modelled one."""
    stages, has_precedence = len(layout.first) - 1, False
    for term in range(len(tables.orders)):
        has_precedence |= tables.orders[term, 0] == PRECEDENCE
    point, trial, changed = best.copy(), best.copy(), np.empty(len(best) + 2, np.int64)
    room = np.empty(layout.items + 1, np.int64)
    listed = np.empty(most_cells(layout.items, has_precedence), np.int64)
    cost, least, least_violation = 0.0, 0.0, max(violation, 0.0)
    temperature, penalty, violation_step = 0.0, 0.0, 0.0
    cooling, firming = (COLDEST / HOTTEST) ** (1 / steps), math.exp(PENALTY_STEPS / 50 / steps)
    for step in range(-TRIAL_STEPS, steps):
        kind = roulette(kinds, rng)
        count = move(layout, kind, trial, changed, rng)
        rise, harm = 0.0, 0.0
        if kind < SWAP:
            for stage in changed[:count]:
                own = _set(tables, cells, stage, trial[stage] - point[stage])
                rise, harm = rise + own[0], harm + own[1]
        else:
            low, high = changed[0] - stages, changed[count - 1] - stages
            for term in range(len(tables.orders)):
                family, first, is_violation = tables.orders[term]
                ends = signed_cells(family, point[stages:], trial[stages:], low, high, room, listed)
                change = net_sum(tables.values[first:], listed, ends[0], ends[1])
                rise, harm = rise + change * (1 - is_violation), harm + change * is_violation
        if step < 0:
            temperature += HOTTEST * abs(rise) / TRIAL_STEPS
            violation_step += abs(harm) / TRIAL_STEPS
        elif step == 0:
            temperature = temperature or 1e-9
            penalty = temperature / HOTTEST / (violation_step or 1.0)
        excess = max(violation + harm, 0.0) - max(violation, 0.0)
        net = rise + penalty * excess
        if step >= 0 and (
            net <= 0 or (net < 20 * temperature and net < tolerance(rng, temperature))
        ):
            cost, violation = cost + rise, violation + harm
            for place in changed[:count]:
                point[place] = trial[place]
            broken = violation if violation > 1e-7 * violation_step else 0.0
            if broken < least_violation or (broken == least_violation and cost < least):
                least, least_violation = cost, broken
                for place in range(len(point)):
                    best[place] = point[place]
        else:
            for place in changed[:count]:
                if place < stages:
                    _set(tables, cells, place, point[place] - trial[place])
                trial[place] = point[place]
        if step >= 0:
            temperature *= cooling if step < (1 - QUENCH) * steps else cooling**40
            penalty *= firming if violation > 1e-7 * violation_step else 1 / firming
