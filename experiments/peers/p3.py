"""The parameter-less population pyramid, for strings of bits."""

import numpy as np
from yardstick.family import Meter

from boa.model.arrays import Array


def p3(cost: Meter, rng: np.random.Generator) -> None:
    """Goldman and Punch's parameter-less population pyramid, written from its description."""
    levels: list[list[Array]] = []
    clusters: list[list[Array]] = []
    seen = set()

    def join(height: int, string: Array) -> None:
        if string.tobytes() not in seen:
            seen.add(string.tobytes())
            if height == len(levels):
                levels.append([])
                clusters.append([])
            levels[height].append(string)
            clusters[height] = _linkage_tree(np.array(levels[height]), rng)

    while True:
        string, current = _first_improvement(cost, rng)
        join(0, string)
        for height, level in enumerate(levels):
            before, donors = current, np.array(level)
            for cluster in clusters[height]:
                differing = np.flatnonzero((donors[:, cluster] != string[cluster]).any(axis=1))
                if len(differing):
                    trial = string.copy()
                    trial[cluster] = donors[differing[rng.integers(len(differing))], cluster]
                    if (new := cost(trial)) <= current:
                        string, current = trial, new
            if current < before:
                join(height + 1, string)


def _first_improvement(cost: Meter, rng: np.random.Generator) -> tuple[Array, float]:
    string = rng.integers(2, size=len(cost.family.sizes), dtype=np.int8)
    current, improved = cost(string), True
    while improved:
        improved = False
        for stage in rng.permutation(len(string)):
            string[stage] ^= 1
            if (new := cost(string)) < current:
                current, improved = new, True
            else:
                string[stage] ^= 1
    return string, current


def _linkage_tree(strings: Array, rng: np.random.Generator) -> list[Array]:
    """Clusters of bits, smallest first, without the root and without parts of tied clusters."""
    from scipy.cluster.hierarchy import linkage
    from scipy.special import entr

    ones = strings.astype(np.float32)
    both = ones.T @ ones
    each = both.diagonal()
    cells = both, each[:, None] - both, each - both, len(ones) - each[:, None] - each + both
    joint = entr(np.array(cells, float) / len(ones)).sum(axis=0)
    apart = joint.diagonal()[:, None] + joint.diagonal()
    distances = np.where(joint > 1e-9, 2 - apart / joint.clip(1e-9), 0).clip(0)
    pairs = distances[np.triu_indices(len(each), 1)]
    members, useful = [[bit] for bit in range(len(each))], []
    for left, right, distance, _ in linkage(pairs + 1e-7 * rng.random(len(pairs)), "average"):
        members.append(members[int(left)] + members[int(right)])
        useful += [members[int(left)], members[int(right)]] if distance > 1e-5 else []
    return sorted((np.array(useful[at]) for at in rng.permutation(len(useful))), key=len)
