"""Measuring which stages go together in a population, and mixing its points."""

import math

import numpy as np

from boa.jit.compiled import kernel
from boa.jit.splitmix import RandomState, below
from boa.model.arrays import Array, Floats, Strings

MOST_DONORS = 50


@kernel
def joint_entropies(by_stage: Strings, choices: int, entropies: Floats) -> None:
    """Fill in the entropy of each pair of stages. `by_stage` has a column for each point."""
    stages, points = by_stage.shape
    rise = np.zeros(points)  # Of n log n, when a count goes up by one.
    for count in range(1, points):
        rise[count] = (count + 1) * math.log(count + 1) - count * math.log(count)
    counts = np.zeros((choices, choices), np.int32)
    for one in range(stages):
        for other in range(one + 1):
            total = 0.0
            for point in range(points):
                cell = by_stage[one, point], by_stage[other, point]
                total += rise[counts[cell]]
                counts[cell] += 1
            for point in range(points):
                counts[by_stage[one, point], by_stage[other, point]] = 0
            entropies[one, other] = entropies[other, one] = math.log(points) - total / points


@kernel
def donate(
    donors: Strings, stages: Array, blocks: Array, cursor: int, trial: Array, rng: RandomState
) -> int:
    """Copy blocks of `stages` from random donors, from `cursor` on, until one changes `trial`.

    Return the next cursor, or 0 if no block did.
    """
    for block in range(cursor, len(blocks)):
        start = below(rng, len(donors))
        for offset in range(min(len(donors), MOST_DONORS)):
            donor, is_changed = donors[(start + offset) % len(donors)], False
            for stage in stages[blocks[block, 0] : blocks[block, 1]]:
                is_changed |= trial[stage] != donor[stage]
                trial[stage] = donor[stage]
            if is_changed:
                return block + 1
    return 0


@kernel
def cross(
    children: Strings, mates: Strings, stages: int, is_uniform: Array, rng: RandomState
) -> None:
    """Each child takes a stretch of its mate's stages, or a random half, and likewise its order.

    The items in a stretch of the order are put in the mate's sequence.
    """
    items = children.shape[1] - stages
    is_moved = np.zeros(items, np.bool_)
    for row in range(len(children)):
        one, other = below(rng, stages), below(rng, stages)
        for stage in range(stages):
            if below(rng, 2) if is_uniform[row] else min(one, other) <= stage <= max(one, other):
                children[row, stage] = mates[row, stage]
        order, one, other = children[row, stages:], below(rng, items), below(rng, items)
        for place in range(items):
            is_moved[order[place]] = min(one, other) <= place <= max(one, other)
        place = min(one, other)
        for item in mates[row, stages:]:
            if is_moved[item]:
                order[place], place = item, place + 1


@kernel
def replace_nearest(
    points: Strings,
    fitness: Floats,
    new: Strings,
    new_fitness: Floats,
    rivals: int,
    rng: RandomState,
) -> None:
    """Each new point replaces the most similar of some rivals, unless it is worse (Harik, 1995)."""
    for row in range(len(new)):
        nearest, least = 0, points.shape[1] + 1
        for _ in range(rivals):
            rival, distance = below(rng, len(points)), 0
            for place in range(points.shape[1]):
                distance += points[rival, place] != new[row, place]
            if distance < least:
                nearest, least = rival, distance
        if new_fitness[row] <= fitness[nearest]:
            fitness[nearest] = new_fitness[row]
            for place in range(points.shape[1]):
                points[nearest, place] = new[row, place]
