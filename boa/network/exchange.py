"""Networks as plain named tables, and to and from pgmpy, which is slow to import."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from boa.model.arrays import Floats
from boa.model.errors import InputError
from boa.model.space import Context, Space
from boa.network import structure
from boa.network.tables import Tables

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

TablesT = TypeVar("TablesT", bound=Tables)


class Node(NamedTuple):
    name: str
    states: Sequence[str]
    parents: Sequence[str]
    rows: Floats
    """A row for each state of the parents, the last parent fastest."""
    is_context: bool | None = None
    """None if the source does not say."""
    kind: str = ""
    numbers: Sequence[int] = ()
    """Of its states, among the rules of all stages."""
    partners: Sequence[str] | None = None
    """The later stages of its `interactions`, if the network has those."""


def to_nodes(network: Tables) -> list[Node]:
    space, stages = network.space, len(network.parents)
    number = {rule: at for at, rule in enumerate(space.rules)}
    partners: dict[str, list[str]] = {name: [] for name in space.nodes}
    for first, second in network.interactions or ():
        partners[first].append(second)
    return [
        Node(
            name,
            space.states(node),
            [space.nodes[parent] for parent in network.parents[node]] if node < stages else [],
            table.reshape(-1, table.shape[-1]),
            node >= stages,
            space.kinds[node] if node < len(space.kinds) else "",
            [number[rule] for rule in space.states(node)] if node < stages else [],
            None if network.interactions is None else partners[name],
        )
        for node, (name, table) in enumerate(zip(space.nodes, network.tables(), strict=True))
    ]


def from_nodes(kind: type[TablesT], nodes: Sequence[Node]) -> TablesT:
    space = _space(nodes)
    by_name = {node.name: node for node in nodes}
    parents = [
        [structure.place(parent, space.nodes, "node") for parent in by_name[stage].parents]
        for stage in space.stages
    ]
    network = kind(space, parents, smoothing=0)
    for node, name in enumerate(space.nodes):
        family = [by_name[member] for member in (*by_name[name].parents, name)]
        rows = family[-1].rows
        if (rows < 0).any() or not np.allclose(rows.sum(axis=1), 1, atol=0.01):
            raise InputError(f"A row of the table of '{name}' is not probabilities that sum to 1.")
        table = rows.reshape([len(member.states) for member in family])
        if node < len(parents):
            network.part_of(network.counts, node)[...] = table
        else:
            network.context_counts[node - len(parents)] = table
    if any(node.partners is not None for node in nodes):
        pairs = [(node.name, other) for node in nodes for other in node.partners or ()]
        network.interactions = [pair for pair in pairs if pair[1] in by_name]
    return network


def to_pgmpy(network: Tables) -> "DiscreteBayesianNetwork":
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    nodes = to_nodes(network)
    states = {node.name: list(node.states) for node in nodes}
    model = DiscreteBayesianNetwork()
    model.add_nodes_from(states)
    model.add_edges_from((parent, node.name) for node in nodes for parent in node.parents)
    model.graph["roles"] = {node.name: node[4:] for node in nodes}
    for node in nodes:
        model.add_cpds(
            TabularCPD(
                node.name,
                len(node.states),
                node.rows.T,
                evidence=list(node.parents),
                evidence_card=[len(states[parent]) for parent in node.parents],
                state_names={name: states[name] for name in (node.name, *node.parents)},
            )
        )
    return model


def nodes_of_pgmpy(model: "DiscreteBayesianNetwork", context: Sequence[str] | None) -> list[Node]:
    try:
        model.check_model()
    except ValueError as error:
        raise InputError(f"The model is not complete: {error}") from None
    for name in context or ():
        structure.place(name, list(map(str, model.nodes)), "node")
    nodes = []
    for cpd in map(model.get_cpds, model.nodes):
        name, *parents = map(str, cpd.variables)
        is_context, *role = model.graph.get("roles", {}).get(name, [None])
        states = list(map(str, cpd.state_names[cpd.variable]))
        is_context = is_context if context is None else name in context
        nodes.append(Node(name, states, parents, cpd.get_values().T, is_context, *role))
    return nodes


def _space(nodes: Sequence[Node]) -> Space:
    known_rules = {state for node in nodes if node.parents for state in node.states}
    are_rules = any(known_rules == set(node.states) for node in nodes if node.parents)
    stages, context = [], []
    for node in nodes:
        seems_context = are_rules and known_rules.isdisjoint(node.states)
        if not (seems_context if node.is_context is None else node.is_context):
            stages.append(node)
        elif node.parents:
            raise InputError(f"'{node.name}' has parents, so it cannot be context.")
        else:
            context.append(node)
        if len(set(node.states)) < len(node.states):
            raise InputError(f"'{node.name}' lists a state twice.")
    number = {
        rule: at for stage in stages for rule, at in zip(stage.states, stage.numbers, strict=False)
    }
    seen_first = dict.fromkeys(rule for stage in stages for rule in stage.states)
    rules = tuple(sorted(seen_first, key=lambda rule: number.get(rule, len(seen_first))))
    alphabets = tuple(tuple(stage.states) for stage in stages)
    return Space(
        tuple(stage.name for stage in stages),
        rules,
        tuple(Context(seen.name, tuple(seen.states), _children(seen, stages)) for seen in context),
        tuple(stage.kind for stage in stages) if any(stage.kind for stage in stages) else (),
        () if set(alphabets) == {rules} else alphabets,
    )


def _children(parent: Node, stages: Sequence[Node]) -> tuple[int, ...]:
    return tuple(place for place, stage in enumerate(stages) if parent.name in stage.parents)
