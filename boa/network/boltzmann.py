"""The Boltzmann distribution of a model of the cost, as a network that users can read."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from boa.model.arrays import Floats
from boa.model.space import Space
from boa.network import structure
from boa.network.network import Network

NO_MODEL = "No model predicted the cost{}, so this network has no edges and no favourites."
SAMPLED = "This is the network that the search last drew from its model of the cost."
FITTED = "This network comes from the model of the cost: the better a string, the likelier it is."
INEXACT = "Some interactions have no edge, since the tables would be too large."


class Boltzmann(Protocol):
    @property
    def parents(self) -> Any:
        """By stage."""

    @property
    def tables(self) -> Any:
        """By stage, with an axis for each parent and then one for the stage."""

    @property
    def interactions(self) -> Iterable[tuple[int, int]]: ...


def network_of(space: Space, boltzmann: Boltzmann | None, sampled: bool = True) -> Network:
    """With no `boltzmann`, it is the network that says that no model predicted the cost."""
    stages = range(len(space.stages))
    if boltzmann is None:
        network = Network(space, structure.chain(space, memory=0), smoothing=0)
        network.interactions, network.origin = [], NO_MODEL.format(" during the search" * sampled)
        return network
    parents = [list(boltzmann.parents[stage]) for stage in stages]
    tables = [boltzmann.tables[stage] for stage in stages]
    _narrow_to_fit(parents, tables)
    network = Network(space, parents, smoothing=0)
    for stage, table in enumerate(tables):
        network.part_of(network.counts, stage)[...] = table
    pairs = sorted(map(sorted, boltzmann.interactions))
    network.interactions = [(space.stages[one], space.stages[other]) for one, other in pairs]
    network.origin = SAMPLED if sampled else FITTED
    if len(network.edges) < len(pairs):
        network.origin += f" {INEXACT}"
    return network


def _narrow_to_fit(parents: Sequence[list[int]], tables: list[Floats]) -> None:
    """One very wide stage widens all rows, so the longest tables may have to average a parent."""
    rows = [math.prod(table.shape[:-1]) for table in tables]
    most = structure.MAX_CELLS // max(table.shape[-1] for table in tables)
    while sum(rows) > most and parents[longest := rows.index(max(rows))]:
        rows[longest] //= len(tables[longest])
        tables[longest] = tables[longest].mean(axis=0)
        del parents[longest][0]
