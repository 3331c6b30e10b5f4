"""Learning the edges from the strings, as the general BOA does."""

import math

import numpy as np
from numpy.typing import ArrayLike

from boa.model.arrays import Array, Strings
from boa.model.errors import InputError, suggestion
from boa.model.space import Space
from boa.network import structure
from boa.network.kernels import edges

SCORES = ("bic", "k2")
MAX_STAGES = 2_000


def learn_structure(
    space: Space,
    strings: ArrayLike,
    score: str = "bic",
    max_parents: int = 2,
    context: ArrayLike | None = None,
) -> structure.Parents:
    """Start with no edge between stages, and add the best edge for as long as the score rises.

    Of equal edges, that to the earliest child and then from the earliest parent wins. The edges
    from the context are kept, and do not count towards `max_parents`.
    """
    stages = len(space.stages)
    sizes = structure.sizes(space)[:stages]
    rules = int(sizes.max())
    if score not in SCORES:
        raise InputError(f"There is no score '{score}'. {suggestion(score, SCORES)}")
    if stages > MAX_STAGES:
        raise InputError(f"Edges are learned for up to {MAX_STAGES:,} stages, not {stages:,}.")
    observed = structure.observe(space, strings, context)
    given = structure.chain(space, memory=0)
    if max_parents < 1 or not len(observed):
        return given
    taken = np.ascontiguousarray(observed[:, :stages])
    takes = np.hstack([taken == rule for rule in range(rules)]).view(np.uint8)
    families = _families(space, observed, given, min(max_parents, stages))
    scratch = edges.Scratch(
        counts=np.zeros((rules, rules * stages), np.uint32),
        totals=np.zeros(rules * stages, np.uint32),
        scores=np.zeros(rules * stages),
        strings=np.zeros(len(taken), np.int32),
    )
    metric = _metric(score, len(taken), sizes)
    edges.add_edges(edges.Evidence(taken, takes, rules, sizes), metric, families, scratch)
    return [
        [*sorted(found[:size]), *own]
        for found, size, own in zip(families.parents.tolist(), families.size, given, strict=True)
    ]


def _metric(score: str, strings: int, sizes: Array) -> edges.Metric:
    counts = np.arange(strings + 1.0)
    if score == "bic":
        entropic = counts * np.log(np.maximum(counts, 1))
        return edges.Metric(entropic, entropic, np.zeros_like(sizes), math.log(strings) / 2)
    log_factorial = np.log(np.maximum(np.arange(strings + sizes.max()), 1)).cumsum()
    return edges.Metric(log_factorial, log_factorial, sizes - 1, 0.0)


def _families(
    space: Space, observed: Strings, given: structure.Parents, max_parents: int
) -> edges.Families:
    """Each stage with only its context as parents."""
    stages, count = len(space.stages), len(observed)
    families = edges.Families(
        parents=np.full((stages, max_parents), -1, np.int64),
        size=np.zeros(stages, np.int64),
        rows=np.ones(stages, np.int64),
        grouped=np.tile(np.arange(count, dtype=np.int32), (stages, 1)),
        opens=np.zeros((stages, count), np.bool_),
        most_rows=structure.MAX_CELLS // (stages * int(structure.sizes(space)[:stages].max())),
    )
    for stage, own in enumerate(given):
        if own:
            shape = [len(space.states(node)) for node in own]
            row = np.ravel_multi_index(tuple(observed[:, own].T), shape)
            families.rows[stage] = math.prod(shape)
            families.grouped[stage] = row.argsort(kind="stable")
            families.opens[stage, 1:] = np.diff(row[families.grouped[stage]]) > 0
    return families
