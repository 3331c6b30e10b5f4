"""The edges of a network. Nodes are numbered as in `Space.nodes`."""

import math
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

import numpy as np

from boa.core.errors import InputError, suggestion
from boa.core.space import Space
from boa.network.kernels.tables import Layout

Parents: TypeAlias = Sequence[Sequence[int]]
"""The parent nodes of each stage."""

MAX_CELLS = 20_000_000


def chain(space: Space, memory: int = 1) -> Parents:
    """Each stage depends on the `memory` stages before it, and on its context."""
    stages = len(space.stages)
    return [
        [
            *range(max(0, stage - memory), stage),
            *(node for node, seen in enumerate(space.context, stages) if stage in seen.informs),
        ]
        for stage in range(stages)
    ]


def from_edges(space: Space, edges: Iterable[tuple[str, str]]) -> Parents:
    """The given (parent, child) edges by name, and those from the context."""
    number = {name: node for node, name in enumerate(space.nodes)}
    parents = [list(own) for own in chain(space, memory=0)]
    for parent, child in edges:
        for name, valid in ((parent, space.nodes), (child, space.stages)):
            if name not in valid:
                raise InputError(f"There is no stage '{name}'. {suggestion(name, valid)}")
        if number[parent] not in parents[number[child]]:
            parents[number[child]].append(number[parent])
    return parents


def lay_out(space: Space, parents: Parents) -> Layout:
    stages, width = len(space.stages), max(map(len, parents))
    sizes = [[len(space.states(parent)) for parent in own] for own in parents]
    rows = [math.prod(own) for own in sizes]
    if sum(rows) * len(space.rules) > MAX_CELLS:
        raise InputError(f"The tables would have over {MAX_CELLS:,} cells. Use fewer parents.")
    padded = np.full((stages, width), -1, np.int64)
    strides = np.zeros((stages, width), np.int64)
    for stage, own in enumerate(parents):
        padded[stage, : len(own)] = own
        strides[stage, : len(own)] = [math.prod(sizes[stage][i + 1 :]) for i in range(len(own))]
    try:
        order = list(TopologicalSorter(dict(enumerate(parents))).static_order())
    except CycleError as error:
        cycle = " -> ".join(space.nodes[node] for node in error.args[1])
        raise InputError(f"The edges form a cycle: {cycle}.") from None
    stages_in_order = np.array([node for node in order if node < stages], np.int64)
    return Layout(padded, strides, np.cumsum([0, *rows], dtype=np.int64), stages_in_order)
