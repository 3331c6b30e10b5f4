"""The points that the models hold to be best, among those that were not yet tried."""

import math
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from boa.blackbox import CostModel
from boa.knowledge.modelled.observed import Observed
from boa.knowledge.modelled.ties import Tie
from boa.model.arrays import Array, Floats, Strings

STARTS = 12
MOST_LISTED = 5_000
MOST_STEPS = 30
MOST_NEIGHBOURS = 400
"""Of one point in one step."""


def suggested(
    observed: Observed,
    cost: CostModel | None,
    dangers: Sequence[tuple[CostModel, float]],
    ties: Sequence[Tie],
    count: int,
    tried_too: bool = False,
) -> Strings:
    """Descend on the models from the best points, and keep the best new points that are met.

    Args:
        observed: What was tried.
        cost: Without it, they are the nearest to the best points.
        dangers: Models of failing or of breaking rules, each with the value that passes for safe.
        ties: The combinations to keep clear of.
        count: How many. Fewer are returned only if fewer were met.
        tried_too: Whether points that were tried will do.
    """
    rng = np.random.default_rng(0)
    choices = [
        np.array([choice for choice in range(size) if (stage, choice) not in observed.unwanted])
        for stage, size in enumerate(observed.variables.sizes)
    ]

    def ranks(points: Strings) -> tuple[Floats, Floats]:
        excess = [(model.predict(points) / safe - 1).clip(0) for model, safe in dangers]
        excess += [tie.is_broken_by(points) for tie in ties]
        costs = cost.predict(points) if cost else np.zeros(len(points))
        return costs, sum(excess, np.zeros(len(points)))

    met = []
    for point in observed.ranked[: max(STARTS, count)].copy():
        for stage, own in enumerate(choices):
            if point[stage] not in own:
                point[stage] = rng.choice(own)
        met.append(_descend(point, choices, ranks, rng))
    if is_small := math.prod(map(len, choices)) <= MOST_LISTED and not observed.items:
        met.append(np.array(list(product(*choices)), np.int32))
    known = observed.points[np.broadcast_to(observed.is_whole, len(observed.points))]
    tried = set() if tried_too else {point.tobytes() for point in known.astype(np.int32)}
    for _ in range(MOST_STEPS):
        points = np.vstack(met).astype(np.int32)
        points = points[np.lexsort(ranks(points))]
        is_possible = ~np.any([tie.is_broken_by(points) for tie in ties], axis=0)
        points = points[is_possible] if ties and is_possible.any() else points
        new = {key: point for point in points if (key := point.tobytes()) not in tried}
        if len(new) >= count or is_small:
            break
        # A search has tried all that is near its best, so go further out.
        met += [_neighbours(point, choices, rng) for point in rng.choice(points, STARTS)]
    return _spread_out(np.array(list(new.values())), observed, cost, count) if new else points[:0]


def _descend(
    point: Array,
    choices: Sequence[Array],
    ranks: Callable[[Strings], tuple[Floats, Floats]],
    rng: np.random.Generator,
) -> Strings:
    """Where it ends, and the neighbours of that."""
    for _ in range(MOST_STEPS):
        near = np.vstack([point, _neighbours(point, choices, rng)])
        order = np.lexsort(ranks(near))
        if not order[0]:
            break
        point = near[order[0]]
    return near


def _neighbours(point: Array, choices: Sequence[Array], rng: np.random.Generator) -> Strings:
    """With another choice at one stage, or with a stretch of the order reversed or rotated."""
    stages = np.repeat(np.arange(len(choices)), list(map(len, choices)))
    picked = rng.permutation(len(stages))[:MOST_NEIGHBOURS]
    changed = np.tile(point, (len(picked), 1))
    changed[np.arange(len(picked)), stages[picked]] = np.concatenate([[], *choices])[picked]
    moved = np.tile(point, (MOST_NEIGHBOURS * (len(point) > len(choices) + 1), 1))
    for row in moved:
        first, last = np.sort(rng.choice(len(point) - len(choices), 2, replace=False))
        stretch = row[len(choices) + first : len(choices) + last + 1]
        turn = rng.integers(-1, 2)
        stretch[:] = np.roll(stretch, turn) if turn else stretch[::-1].copy()
    return rng.permutation(np.vstack([changed, moved]))


def _spread_out(points: Strings, observed: Observed, cost: CostModel | None, count: int) -> Strings:
    """The first few, passing over any that is like an earlier one in all that matters."""
    steps = np.ones(points.shape[1])
    for stage in range(observed.variables.stages):
        if (numbers := observed.numbers(stage)) is not None:
            steps[stage] = max(1, len(numbers) / 6)
    if cost:
        matters = {stage for effect in cost.effects() for stage in effect.variables}
        steps[list(set(range(observed.variables.stages)) - matters)] = np.inf
    kept: list[int] = []
    expected = cost.predict(points) if cost else np.arange(len(points))
    for at, point in enumerate(points):
        if len(kept) == count:
            break
        is_apart = ((abs(points[kept] - point) / steps).sum(axis=1) >= 1).all()
        if is_apart and (abs(expected[kept] - expected[at]) > 1e-9 * np.ptp(expected)).all():
            kept.append(at)
    spare = [at for at in range(min(len(points), 2 * count)) if at not in kept]
    return points[sorted([*kept, *spare][:count])].astype(np.int32)
