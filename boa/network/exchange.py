"""Handing networks over to pgmpy. It is slow to import, so nothing in a search imports this."""

from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork

from boa.network.network import Network


def to_pgmpy(network: Network) -> DiscreteBayesianNetwork:
    space = network.space
    rows = network.probabilities()
    tables = [rows[network.rows_of(stage)] for stage in range(len(space.stages))]
    tables += [shares[None] for shares in network.context_probabilities()]
    model = DiscreteBayesianNetwork()
    model.add_nodes_from(space.nodes)
    model.add_edges_from(network.edges)
    for node, table in enumerate(tables):
        parents = network.parents[node] if node < len(space.stages) else []
        model.add_cpds(
            TabularCPD(
                space.nodes[node],
                table.shape[1],
                table.T,
                evidence=[space.nodes[parent] for parent in parents],
                evidence_card=[len(space.states(parent)) for parent in parents],
                state_names={space.nodes[n]: list(space.states(n)) for n in (node, *parents)},
            )
        )
    return model
