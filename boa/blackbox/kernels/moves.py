"""Small changes to a point, of the kinds that suit named rules, numbers and orders."""

import math
from typing import NamedTuple

import numpy as np

from boa.jit.compiled import helper, kernel
from boa.jit.splitmix import RandomState, below, uniform
from boa.model.arrays import Array, Floats, Strings

CHANGE, CHANGE_TWO, CHANGE_MANY, EXCHANGE, STEP, STEP_TWO, SWAP, INSERT, REVERSE, SHIFT = range(10)
KINDS = SHIFT + 1
MOST_CHANGED = 16
_TRIES = 40


class Layout(NamedTuple):
    """The variables, as kernels take them."""

    first: Array
    """Where each stage's choices begin among all the choices, and then their number."""
    odds: Floats
    """Of drawing each choice. A stage's likeliest has 1, and a barred one 0."""
    free: Array
    """The stages with a choice to make."""
    ordered: Array
    """Those of them whose choices are three or more numbers."""
    alphabets: Array
    items: int


@helper
def change(layout: Layout, trial: Array, stage: int, rng: RandomState) -> None:
    first = layout.first[stage]
    others = layout.first[stage + 1] - first - 1
    for _ in range(_TRIES):
        choice = below(rng, others)
        choice += choice >= trial[stage]
        if layout.odds[first + choice] >= 1 or uniform(rng) < layout.odds[first + choice]:
            trial[stage] = choice
            return


@helper
def _step(layout: Layout, trial: Array, stage: int, rng: RandomState) -> None:
    """Every scale of step, from 1 to half the range, is as likely."""
    first = layout.first[stage]
    size = layout.first[stage + 1] - first
    step = int(math.exp(uniform(rng) * math.log(size / 2 + 0.5)))
    is_up = trial[stage] == 0 or (trial[stage] < size - 1 and below(rng, 2) == 1)
    choice = min(trial[stage] + step, size - 1) if is_up else max(trial[stage] - step, 0)
    if layout.odds[first + choice]:
        trial[stage] = choice


@helper
def _exchange(layout: Layout, trial: Array, changed: Array, rng: RandomState) -> int:
    """Two stages trade choices, which keeps how often each is used."""
    for _ in range(_TRIES):
        one = layout.free[below(rng, len(layout.free))]
        other = layout.free[below(rng, len(layout.free))]
        mine, yours = trial[one], trial[other]
        if mine == yours or layout.alphabets[one] != layout.alphabets[other]:
            continue
        if layout.odds[layout.first[one] + yours] and layout.odds[layout.first[other] + mine]:
            trial[one], trial[other], changed[0], changed[1] = yours, mine, one, other
            return 2
    return 0


@helper
def _reverse(trial: Array, low: int, high: int) -> None:
    while low < high:
        trial[low], trial[high] = trial[high], trial[low]
        low, high = low + 1, high - 1


@helper
def _reorder(layout: Layout, kind: int, trial: Array, changed: Array, rng: RandomState) -> int:
    items = layout.items
    one, other = below(rng, items), below(rng, items - 1)
    other += other >= one
    if below(rng, 4) == 0:  # In many orders, only near moves are mild.
        reach = int(math.exp(uniform(rng) * math.log(items / 2 + 0.5)))
        other = one + reach if one + reach < items else one - reach
    low, high = len(trial) - items + min(one, other), len(trial) - items + max(one, other)
    if kind == SWAP:
        trial[low], trial[high] = trial[high], trial[low]
    else:
        _reverse(trial, low, high)
    if kind in (INSERT, SHIFT):  # Reversing both parts again makes a rotation.
        length = 1 if kind == INSERT else 1 + below(rng, high - low)
        cut = low + length if below(rng, 2) else high + 1 - length
        _reverse(trial, low, cut - 1)
        _reverse(trial, cut, high)
    for place in range(low, high + 1):
        changed[place - low] = place
    return high + 1 - low


@helper
def move(layout: Layout, kind: int, trial: Array, changed: Array, rng: RandomState) -> int:
    """Change `trial`, list in `changed` each place that may now differ, and return their number."""
    if kind >= SWAP:
        return _reorder(layout, kind, trial, changed, rng)
    if kind == EXCHANGE:
        return _exchange(layout, trial, changed, rng)
    stages = layout.ordered if kind >= STEP else layout.free
    wanted = 1 if kind in (CHANGE, STEP) else 2
    if kind == CHANGE_MANY:
        wanted = int(3 * math.exp(uniform(rng) * math.log(MOST_CHANGED / 3)))
    count, at, is_stretch = 0, below(rng, len(stages)), wanted > 1 and below(rng, 3) == 0
    for _ in range(wanted):
        is_new = True
        for earlier in range(count):
            is_new &= changed[earlier] != stages[at]
        if is_new:
            changed[count] = stages[at]
            count += 1
            if kind >= STEP:
                _step(layout, trial, stages[at], rng)
            else:
                change(layout, trial, stages[at], rng)
        at = (at + 1) % len(stages) if is_stretch else below(rng, len(stages))
    return count


@helper
def roulette(weights: Floats, rng: RandomState) -> int:
    total = 0.0
    for weight in weights:
        total += weight
    left, chosen = total * uniform(rng), 0
    for place in range(len(weights)):
        if weights[place] > 0:
            chosen, left = place, left - weights[place]
            if left < 0:
                break
    return chosen


@kernel
def mutate(layout: Layout, kinds: Floats, points: Strings, moves: int, rng: RandomState) -> None:
    """Make so many moves in each point. `kinds` has the odds of each kind of move."""
    changed = np.empty(points.shape[1] + 2, np.int64)
    for row in range(len(points)):
        for _ in range(moves):
            move(layout, roulette(kinds, rng), points[row], changed, rng)
