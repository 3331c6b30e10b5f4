"""What a network implies, in NumPy.

Nodes are visited parents first, holding the joint distribution of only those that are still
needed: the *frontier*. That is exact, and quick for chains and small blocks. Where learned edges
make the frontier too wide, distributions are estimated from a seeded sample.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from boa.model.arrays import Array, Floats, Strings
from boa.network import structure
from boa.network.tables import Tables

Given: TypeAlias = Mapping[str, str] | None
"""States of the context, by name."""

MAX_FRONTIER_CELLS = 20_000
SAMPLED_CELLS = 10_000_000


class _Visit(NamedTuple):
    node: int
    parents: list[int]
    table: Floats  # An axis for each parent, then one for the node.
    before: list[int]  # The frontier.
    after: list[int]


def marginals(network: Tables, given: Given = None) -> Floats:
    """Stage by rule: the probability that the stage takes the rule."""
    own = joints(network, [(stage,) for stage in range(len(network.parents))], given)
    return network.space.by_rule(np.array([_padded(shares, network) for shares in own]))


def neighbours(network: Tables) -> Floats:
    """The joint distribution of the rules of each stage (rows) and the next (columns)."""
    space = network.space
    pairs = list(pairwise(range(len(space.stages))))
    spread = np.zeros((len(pairs), len(space.rules), len(space.rules)))
    for by_rule, pair, joint in zip(spread, pairs, joints(network, pairs), strict=True):
        by_rule[np.ix_(*(list(map(space.rules.index, space.states(n))) for n in pair))] = joint
    return spread


def joints(network: Tables, groups: Sequence[Sequence[int]], given: Given = None) -> list[Floats]:
    """The joint distribution of each group of stages, over its members' own states."""
    visits = _visits(network, given, groups)
    if _too_wide(network, visits):
        sample, sizes = _sample(network, given), structure.sizes(network.space)
        return [_frequencies(sample[:, group], sizes[list(group)]) for group in groups]
    turn = {visit.node: turn for turn, visit in enumerate(visits)}
    completes: dict[int, list[int]] = {}
    for number, group in enumerate(groups):
        completes.setdefault(max(group, key=turn.__getitem__), []).append(number)
    found, frontier = {}, np.ones(())
    for visit in visits:
        for number in completes.get(visit.node, ()):
            found[number] = _extend(frontier, visit, groups[number])
        frontier = _extend(frontier, visit, visit.after)
    return [found[number] for number in range(len(groups))]


def entropy(distributions: Floats) -> Floats:
    """In bits, along the last axis."""
    return 0 - (distributions * np.log2(np.where(distributions > 0, distributions, 1))).sum(-1)


def mutual_information(joint: Floats) -> Floats:
    """In bits, between the last two axes."""
    apart = entropy(joint.sum(axis=-1)) + entropy(joint.sum(axis=-2))
    return (apart - entropy(joint).sum(axis=-1)).round(12).clip(0)


def dependence(network: Tables) -> Floats:
    """The mutual information of every two stages, in bits. A stage's own is left at 0."""
    stages = len(network.parents)
    shared = np.zeros((stages, stages))
    for stage, earlier, joint in _all_pairs(network):
        shared[stage, earlier] = shared[earlier, stage] = mutual_information(joint)
    return shared


def log_likelihood(network: Tables, string: Sequence[str | int], given: Given = None) -> float:
    space, stages = network.space, len(network.parents)
    rules = structure.rule_numbers(space, string)
    taken = space.to_own(structure.within(np.full(stages, len(space.rules)), [rules]))[0]
    tables = _tables(network, given)
    if taken.min() < 0:
        return -math.inf
    context = np.ix_(*(np.arange(len(seen.states)) for seen in space.context))
    states = [*taken, *context]
    parents = [*network.parents, *([] for _ in context)]
    with np.errstate(divide="ignore"):
        logs = sum(
            np.log(tables[node][tuple(states[n] for n in (*own, node))])
            for node, own in enumerate(parents)
        )
    return float(np.logaddexp.reduce(np.ravel(logs)))


def most_probable(network: Tables, count: int, given: Given = None) -> tuple[Strings, Floats, bool]:
    """The likeliest own states of all nodes, their log probabilities, and whether this is exact.

    It is Viterbi's algorithm, with `count` paths to each state of the frontier. If those become
    too many, the least likely are dropped.
    """
    visits, exact, beam = _visits(network, given), True, max(MAX_FRONTIER_CELLS, 64 * count)
    frontier: dict[int, Array] = {}
    logs, trail = np.zeros(1), []
    for visit in visits:
        rows = np.atleast_2d(visit.table[tuple(frontier[parent] for parent in visit.parents)])
        with np.errstate(divide="ignore"):
            extended = (logs[:, None] + np.log(rows)).ravel()
        ranked = np.argsort(-extended, kind="stable")[: np.isfinite(extended).sum()]
        path, state = np.divmod(ranked, rows.shape[1])
        frontier = {n: state if n == visit.node else frontier[n][path] for n in visit.after}
        kept = _first_of_each(list(frontier.values()) or [np.zeros(len(path))], count)
        exact, kept = exact and len(kept) <= beam, kept[:beam]
        frontier = {node: states[kept] for node, states in frontier.items()}
        logs = extended[ranked[kept]]
        trail.append((visit.node, path[kept], state[kept]))
    found, at = np.zeros((len(logs), len(visits)), np.int32), np.arange(len(logs))
    for node, path, state in reversed(trail):
        found[:, node], at = state[at], path[at]
    return found, logs, exact


def _tables(network: Tables, given: Given) -> list[Floats]:
    tables = network.tables()
    for node, state in structure.context_states(network.space, given).items():
        tables[node] = np.eye(len(tables[node]))[state]
    return tables


def _visits(network: Tables, given: Given, groups: Sequence[Sequence[int]] = ()) -> list[_Visit]:
    """The order of the visits. A node stays in the frontier until its groups are complete."""
    parents = [*network.parents, *([] for _ in network.space.context)]
    tables = _tables(network, given)
    order = structure.in_blocks(parents)
    turn = {node: turn for turn, node in enumerate(order)}
    needed_until = dict(turn)
    for group in (*groups, *([node, *own] for node, own in enumerate(parents))):
        complete = max(turn[node] for node in group)
        needed_until.update({node: max(needed_until[node], complete) for node in group})
    visits: list[_Visit] = []
    for node in order:
        before = visits[-1].after if visits else []
        after = [held for held in (*before, node) if needed_until[held] > turn[node]]
        visits.append(_Visit(node, parents[node], tables[node], before, after))
    return visits


def _too_wide(network: Tables, visits: Sequence[_Visit]) -> bool:
    sizes = np.maximum(structure.sizes(network.space), 2).tolist()  # NumPy limits the axes too.
    return any(math.prod(sizes[n] for n in visit.after) > MAX_FRONTIER_CELLS for visit in visits)


def _extend(frontier: Floats, visit: _Visit, keep: Sequence[int]) -> Floats:
    """Multiply in the node's table, and sum out all but `keep`. Leading axes pass through."""
    axis = {node: axis for axis, node in enumerate([*visit.before, visit.node])}
    held, family, kept = (
        [axis[node] for node in nodes]
        for nodes in (visit.before, [*visit.parents, visit.node], keep)
    )
    return np.einsum(frontier, [..., *held], visit.table, family, [..., *kept])  # type: ignore


def _all_pairs(network: Tables) -> Iterator[tuple[int, list[int], Floats]]:
    """Each stage, the stages visited before it, and its joint distribution with each of those."""
    stages, rules = len(network.parents), network.counts.shape[1]
    visits = _visits(network, None)
    if _too_wide(network, visits):
        sample = _sample(network, None).astype(np.int64)
        cells = (sample + np.arange(stages) * rules) * rules
        for stage in range(1, stages):
            counts = np.bincount(
                (cells[:, :stage] + sample[:, [stage]]).ravel(), None, stage * rules**2
            )
            yield stage, list(range(stage)), counts.reshape(stage, rules, rules) / len(sample)
        return
    frontier, with_earlier = np.ones(()), np.zeros((0, rules))
    earlier: list[int] = []
    for visit in visits:
        if visit.node < stages:
            yield visit.node, earlier, _extend(with_earlier, visit, [visit.node])
        with_earlier = _extend(with_earlier, visit, visit.after)
        if visit.node < stages:
            own = _padded(_with_own_axis(frontier, visit), network)
            with_earlier = np.concatenate([with_earlier, own[None]])
            earlier = [*earlier, visit.node]
        frontier = _extend(frontier, visit, visit.after)


def _with_own_axis(frontier: Floats, visit: _Visit) -> Floats:
    """The next frontier for each state of the node, jointly with that state."""
    picks = np.eye(visit.table.shape[-1])
    return np.array(
        [_extend(frontier, visit._replace(table=visit.table * p), visit.after) for p in picks]
    )


def _sample(network: Tables, given: Given) -> Strings:
    rng = np.random.default_rng(0)
    count = min(100_000, SAMPLED_CELLS // len(network.parents))
    context = network.sample_context(count, rng)
    for node, state in structure.context_states(network.space, given).items():
        context[:, node - len(network.parents)] = state
    return network.space.to_own(network.sample(count, rng, context))


def _padded(by_state: Floats, network: Tables) -> Floats:
    """With zeros along the first axis, up to the states of the widest stage."""
    padded = np.zeros((network.counts.shape[1], *by_state.shape[1:]))
    padded[: len(by_state)] = by_state
    return padded


def _frequencies(columns: Strings, sizes: Array) -> Floats:
    counts = np.zeros(sizes)
    np.add.at(counts, tuple(columns.T), 1)
    return counts / len(columns)


def _first_of_each(keys: Sequence[Array], count: int) -> Array:
    """The places, in order, of the first `count` entries of each combination of keys."""
    order = np.lexsort(keys)
    opens = np.r_[True, np.diff(np.array(keys)[:, order]).any(axis=0)]
    places = np.arange(len(order))
    return np.sort(order[places - np.maximum.accumulate(places * opens) < count])
