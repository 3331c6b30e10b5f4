"""A Bayesian network over strings, as users read it."""

import html
import math
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from boa.network import exchange, inference
from boa.network.tables import Tables

if TYPE_CHECKING:
    import pandas as pd
    from pgmpy.models import DiscreteBayesianNetwork


class Network(Tables):
    """Conditional tables, with the ways to inspect, query and export them.

    All results are exact while the stages that must be held together have at most 20,000 joint
    states. Past that, marginals, entropy and dependence come from a seeded sample, and
    `most_probable` sets `attrs["exact"]` to False.
    """

    def table(self, stage: str) -> "pd.DataFrame":
        """A stage's conditional table: a row for each state of its parents."""
        return _frames().table(self, stage)

    def marginals(self, given: Mapping[str, str] | None = None) -> "pd.DataFrame":
        """The probability of each choice at each stage, in the `given` states of the context.

        It is 0 where a stage lacks the choice. `shares` lists only each stage's own.
        """
        return _frames().marginals(self, given)

    def shares(self, given: Mapping[str, str] | None = None) -> "pd.Series":
        """The marginals with a row for each stage and state, for stages with their own states."""
        return _frames().shares(self, given)

    def by_context(self, name: str) -> "pd.DataFrame":
        """The probability of each choice in each state of a context, over its stages."""
        return _frames().by_context(self, name)

    def entropy(self) -> "pd.Series":
        """How undecided each stage is, in bits."""
        return _frames().entropy(self)

    def dependence(self) -> "pd.DataFrame":
        """The mutual information of every two stages, in bits."""
        return _frames().dependence(self)

    def most_probable(self, k: int = 5, given: Mapping[str, str] | None = None) -> "pd.DataFrame":
        """The `k` likeliest strings, each together with the context that it is drawn in."""
        return _frames().most_probable(self, k, given)

    def query(
        self, stages: str | Sequence[str], given: Mapping[str, str] | None = None
    ) -> "pd.Series":
        """The distribution of some nodes given the states of any others, by pgmpy's inference."""
        return _frames().query(self, stages, given or {})

    def log_likelihood(
        self, string: Sequence[str | int], given: Mapping[str, str] | None = None
    ) -> float:
        """Of a string. Context that is not given is summed over.

        Choices are given by name or, if no name is a number, by their numbers from 0.
        """
        return inference.log_likelihood(self, string, given)

    def likelihood(
        self, string: Sequence[str | int], given: Mapping[str, str] | None = None
    ) -> float:
        """The probability of a string."""
        return math.exp(self.log_likelihood(string, given))

    def to_pgmpy(self) -> "DiscreteBayesianNetwork":
        """The same network as a `DiscreteBayesianNetwork`."""
        return exchange.to_pgmpy(self)

    @staticmethod
    def from_pgmpy(
        model: "DiscreteBayesianNetwork", context: Sequence[str] | None = None
    ) -> "Network":
        """The same distribution. By default the context is the roots with other states."""
        return exchange.from_nodes(Network, exchange.nodes_of_pgmpy(model, context))

    def export(self, path: str | Path) -> None:
        """Write BIF (.bif) or XMLBIF (.xmlbif, .xml).

        BIF cannot quote a name, so other tools see `Best Cover` as `Best_Cover`. `read` restores
        it.
        """
        from boa.network.files import write_network

        write_network(self, Path(path))

    @staticmethod
    def read(path: str | Path) -> "Network":
        """Read BIF (.bif) or XMLBIF (.xmlbif, .xml)."""
        from boa.network.files import read_network

        return read_network(Network, Path(path))

    def __repr__(self) -> str:
        stages, rules = len(self.space.stages), len(self.space.rules)
        extra = f" and {len(self.sampling_edges)} only for sampling" * bool(self.sampling_edges)
        return f"<Network: {stages} stages, {rules} choices, {len(self.edges)} edges{extra}>"

    def _repr_html_(self) -> str:
        """For notebooks: how likely each choice is at each stage."""
        shares = _frames().likeliest(self).to_frame().to_html(max_rows=40, border=0)
        return f"<p>{html.escape(f'{repr(self)[1:-1]}. {self.origin}')}</p>{shares}"


def _frames() -> ModuleType:
    """pandas is slow to import, and no search needs it."""
    return import_module("boa.network.frames")
