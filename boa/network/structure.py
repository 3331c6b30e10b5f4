"""The edges of a network. Nodes are numbered as in `Space.nodes`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from boa.model.arrays import Array, Strings
from boa.model.errors import InputError, suggestion
from boa.model.space import Space
from boa.network.kernels.counting import Layout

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
    parents = [list(own) for own in chain(space, memory=0)]
    for parent, child in edges:
        own = parents[place(child, space.stages, "stage")]
        if (node := place(parent, space.nodes, "stage")) not in own:
            own.append(node)
    return parents


def lay_out(space: Space, parents: Parents) -> Layout:
    stages, states = len(space.stages), sizes(space).tolist()
    if len(parents) != stages or not all(0 <= p < len(states) for own in parents for p in own):
        raise InputError(f"Give each of the {stages} stages a list of parents, by number from 0.")
    width = max(map(len, parents))
    shapes = [[states[parent] for parent in own] for own in parents]
    rows = [math.prod(own) for own in shapes]
    if sum(rows) * max(states[:stages]) > MAX_CELLS:
        raise InputError(f"The tables would have over {MAX_CELLS:,} cells. Use fewer parents.")
    padded = np.full((stages, width), -1, np.int64)
    strides = np.zeros((stages, width), np.int64)
    for stage, own in enumerate(parents):
        padded[stage, : len(own)] = own
        strides[stage, : len(own)] = [math.prod(shapes[stage][i + 1 :]) for i in range(len(own))]
    try:
        order = list(TopologicalSorter(dict(enumerate(parents))).static_order())
    except CycleError as error:
        cycle = " -> ".join(space.nodes[node] for node in error.args[1])
        raise InputError(f"The edges form a cycle: {cycle}.") from None
    stages_in_order = np.array([node for node in order if node < stages], np.int64)
    return Layout(padded, strides, np.cumsum([0, *rows], dtype=np.int64), stages_in_order)


def in_blocks(parents: Parents) -> list[int]:
    """The nodes, parents first, with each block of connected nodes finished before the next."""
    from scipy.cluster.hierarchy import DisjointSet

    blocks = DisjointSet(range(len(parents)))
    for node, own in enumerate(parents):
        for parent in own:
            blocks.merge(node, parent)
    order: dict[int, None] = {}
    for block in blocks.subsets():
        waiting = sorted(block, reverse=True)
        while waiting:
            if unseen := [parent for parent in parents[waiting[-1]] if parent not in order]:
                waiting += unseen
            else:
                order[waiting.pop()] = None
    return list(order)


def sizes(space: Space) -> Array:
    """The number of states of each node."""
    own = list(map(len, space.alphabets)) or [len(space.rules)] * len(space.stages)
    return np.array(own + [len(seen.states) for seen in space.context])


def shared_states(one: Space, other: Space, node: int) -> tuple[list[int], list[int]]:
    """The places, in each space, of the states that the node has in both."""
    theirs = {state: at for at, state in enumerate(other.states(node))}
    shared = [(at, theirs[state]) for at, state in enumerate(one.states(node)) if state in theirs]
    return [at for at, _ in shared], [at for _, at in shared]


def observe(space: Space, strings: ArrayLike, context: ArrayLike | None) -> Strings:
    """Each node's own state, side by side. They are checked, since the kernels index with them."""
    stages = len(space.stages)
    limits = np.full(stages + len(space.context), len(space.rules))
    limits[stages:] = [len(seen.states) for seen in space.context]
    observed = within(limits, strings if context is None else np.hstack([strings, context]))
    if space.alphabets:
        return np.hstack([_own_states(space, observed[:, :stages]), observed[:, stages:]])
    return observed


def within(sizes: Array, rows: ArrayLike) -> Strings:
    """Rows of numbers, each below the size of its column."""
    observed = np.asarray(rows)
    if observed.ndim != 2 or observed.shape[1] != len(sizes):
        raise InputError(f"Each row needs a value for each of the {len(sizes)} nodes.")
    if observed.dtype.kind not in "iub" or _any_outside(observed, sizes):
        raise InputError("Give each choice, and each state of the context, by its number from 0.")
    return np.ascontiguousarray(observed, np.int32)


def _own_states(space: Space, strings: Strings) -> Strings:
    points = space.to_own(strings)
    if points.min(initial=0) < 0:
        string, stage = np.argwhere(points < 0)[0]
        rule = space.rules[strings[string, stage]]
        raise InputError(f"Stage '{space.stages[stage]}' has no choice '{rule}'.")
    return points


def _any_outside(observed: Array, sizes: Array) -> bool:
    if not observed.size or (observed.min() >= 0 and observed.max() < sizes.min()):
        return False  # The usual case, which is checked in every generation.
    return bool(((observed < 0) | (observed >= sizes)).any())


def checked_strings(space: Space, strings: ArrayLike) -> Strings:
    """A copy of rows of rule numbers, each of which its stage offers."""
    try:
        rows = np.array(strings)
    except ValueError:
        raise InputError("The strings are not all of the same length.") from None
    rows = within(np.full(len(space.stages), len(space.rules)), rows)
    _own_states(space, rows)
    return rows


def rule_numbers(space: Space, string: Iterable[str | int]) -> list[int]:
    """Where a rule's name is a number, as in 1, 2 and 3, numbers are names and never positions."""
    are_names = any(rule.removeprefix("-").isdecimal() for rule in space.rules)
    return [
        place(rule, space.rules, "choice") if are_names or isinstance(rule, str) else rule
        for rule in string
    ]


def place(name: object, valid: Sequence[str], what: str) -> int:
    if (name := str(name)) not in valid:
        raise InputError(f"There is no {what} '{name}'. {suggestion(name, valid)}")
    return valid.index(name)


def context_states(space: Space, given: Mapping[str, str] | None) -> dict[int, int]:
    """Named states of the context, as node and state numbers."""
    stages, states = len(space.stages), {}
    for name, state in (given or {}).items():
        node = stages + place(name, space.nodes[stages:], "context")
        states[node] = place(state, space.states(node), f"state of '{name}' called")
    return states
