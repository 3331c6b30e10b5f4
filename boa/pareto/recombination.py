"""Children that take a part of another point."""

import numpy as np

from boa.model.arrays import Array, Strings


def recombine(points: Strings, donors: Strings, stages: int, rng: np.random.Generator) -> Strings:
    """Stages come from a donor as a stretch, or scattered. An order takes a stretch of items."""
    count, children = len(points), points.copy()
    scattered = rng.random((count, stages)) < rng.uniform(0, 1, (count, 1)).clip(0, 0.5)
    taken = np.where(_coins(count, rng), _stretches(count, stages, rng), scattered)
    np.copyto(children[:, :stages], donors[:, :stages], where=taken)
    if items := points.shape[1] - stages:
        mine, theirs = (np.argsort(each[:, stages:], axis=1) for each in (points, donors))
        taken = np.take_along_axis(_stretches(count, items, rng), theirs, axis=1)
        first = np.where(taken, theirs, items).argmin(axis=1, keepdims=True)
        # The stretch follows its first item, which suits tours, or keeps its own places.
        gathered = np.take_along_axis(mine, first, axis=1) + theirs / items
        places = np.where(_coins(count, rng), gathered, theirs + rng.uniform(-0.5, 0.5, (count, 1)))
        children[:, stages:] = np.argsort(np.where(taken, places, mine), axis=1)
    return children


def _coins(count: int, rng: np.random.Generator) -> Array:
    return rng.random((count, 1)) < 0.5


def _stretches(count: int, length: int, rng: np.random.Generator) -> Array:
    start, end = np.sort(rng.integers(length + 1, size=(2, count, 1)), axis=0)
    return (start <= np.arange(length)) & (np.arange(length) < end)
