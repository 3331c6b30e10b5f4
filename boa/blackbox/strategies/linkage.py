"""Blocks of stages that go together: clusters by mutual information (Thierens, 2010)."""

from typing import NamedTuple

import numpy as np

from boa.blackbox.kernels.populations import joint_entropies
from boa.model.arrays import Array, Floats, Strings

MOST_STAGES, MOST_CHOICES = 1_000, 1_000
"""Past these, measuring every pair is too slow, and neighbours are taken to belong together."""
MOST_COUNTING = 100_000_000
"""Pairs of stages times points, so that learning takes well under a second."""
_SAME = 1e-5
"""Stages this near are tied to each other, so a block that parts them is not worth trying."""


class Linkage(NamedTuple):
    stages: Array
    """With those of each block side by side."""
    blocks: Array
    """The first place of each block in `stages`, and the one past its last. Smallest first."""


def learn_linkage(points: Strings, rng: np.random.Generator) -> Linkage:
    stages = points.shape[1]
    if stages > MOST_STAGES or points.max() >= MOST_CHOICES:
        return by_position(np.arange(stages))
    return _clustered(_distances(points[-(2 * MOST_COUNTING // stages**2) :]), rng)


def by_position(stages: Array) -> Linkage:
    """Blocks of 1, 2, 4 and so on."""
    places, count = np.arange(len(stages)), len(stages)
    sizes = 2 ** np.arange(max(1, (count - 1).bit_length()))
    blocks = [np.column_stack([places[::s], (places[::s] + s).clip(max=count)]) for s in sizes]
    return Linkage(stages, np.concatenate(blocks))


def _distances(points: Strings) -> Floats:
    """0 where either stage gives the other away, and 1 where they are independent."""
    joint = np.empty((points.shape[1],) * 2)
    joint_entropies(points.T.copy(), int(points.max()) + 1, joint)
    apart = joint.diagonal()[:, None] + joint.diagonal()
    return np.where(joint > 1e-9, 2 - apart / joint.clip(1e-9), 0).clip(0)


def _clustered(distances: Floats, rng: np.random.Generator) -> Linkage:
    from scipy.cluster.hierarchy import linkage

    stages = len(distances)
    pairs = distances[np.triu_indices(stages, 1)]
    merges = linkage(pairs + 1e-7 * rng.random(len(pairs)), "average")
    sizes = [1] * stages + merges[:, 3].astype(int).tolist()
    firsts, is_useful = [0] * len(sizes), np.ones(len(sizes), bool)
    is_useful[-1] = False  # All the stages together would only copy a point.
    for cluster, (left, right, distance, _) in reversed(list(enumerate(merges.tolist(), stages))):
        left, right = int(left), int(right)
        firsts[left], firsts[right] = firsts[cluster], firsts[cluster] + sizes[left]
        is_useful[left] = is_useful[right] = distance > _SAME
    blocks = rng.permutation(np.column_stack([firsts, np.add(firsts, sizes)])[is_useful])
    by_size = np.argsort(blocks[:, 1] - blocks[:, 0], kind="stable")
    return Linkage(np.argsort(firsts[:stages]), blocks[by_size])
