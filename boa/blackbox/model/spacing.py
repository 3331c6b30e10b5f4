"""Which evaluations are only small steps from others, and so tell little that is new."""

import numpy as np

from boa.model.arrays import Array

NEAR = 0.25
"""Points are near if they differ in at most this share of their places."""
REACH = 40
"""A point is compared with so many before it."""


def nearest_earlier(points: Array) -> Array:
    """The row of the nearest of the points just before each, or -1 if none is near."""
    apart = np.full((REACH, len(points)), points.shape[1])
    for lag in range(1, min(REACH + 1, len(points))):
        apart[lag - 1, lag:] = (points[lag:] != points[:-lag]).sum(axis=1)
    rows = np.arange(len(points)) - 1 - apart.argmin(axis=0)
    return np.where(apart.min(axis=0) <= NEAR * points.shape[1], rows, -1)


def isolated(points: Array) -> Array:
    """The rows of the points that are no step from another, and from which none was taken."""
    nearest = nearest_earlier(points)
    return np.setdiff1d(np.flatnonzero(nearest < 0), nearest)


def far_apart(points: Array) -> Array:
    """The rows of the points that are not near one that was kept before."""
    kept = [0]
    for row, point in enumerate(points):
        if (points[kept[-4 * REACH :]] != point).sum(axis=1).min() > NEAR * len(point):
            kept.append(row)
    return np.array(kept)
