"""A Bayesian network over rule strings."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from boa.core import chance
from boa.core.arrays import Array, Floats, Strings
from boa.core.errors import InputError
from boa.core.space import Space
from boa.network import structure
from boa.network.kernels import tables

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork


class Network:
    """A conditional table for each stage, fitted by counting. By default the stages form a chain.

    All tables lie in `counts`, which has a column for each rule. A stage's rows run through the
    states of its parents, the last parent fastest. `smoothing` is added to every count, and so is
    `prior`; `allowed` bars rules. Both have a row for each stage.
    """

    def __init__(
        self,
        space: Space,
        parents: structure.Parents | None = None,
        *,
        smoothing: float = 0.3,
        allowed: Array | None = None,
        prior: Floats | None = None,
    ) -> None:
        if not smoothing >= 0:
            raise InputError(f"Smoothing must be 0 or more, not {smoothing}.")
        shape = len(space.stages), len(space.rules)
        self.space = space
        self.smoothing = smoothing
        self.allowed = np.ones(shape, np.bool_) if allowed is None else allowed
        self.prior = np.zeros(shape) if prior is None else prior
        self._sizes = np.array([len(space.states(node)) for node in range(len(space.nodes))])
        self.rewire(structure.chain(space) if parents is None else parents)

    def rewire(self, parents: structure.Parents) -> None:
        """Take other edges, and forget the counts."""
        self.parents = [list(map(int, own)) for own in parents]
        self.layout = structure.lay_out(self.space, self.parents)
        self.stage_of_row = np.repeat(np.arange(len(parents)), np.diff(self.layout.first_row))
        self.counts: Floats = np.zeros((len(self.stage_of_row), len(self.space.rules)))
        self.context_counts: list[Floats] = [np.zeros(len(c.states)) for c in self.space.context]

    @property
    def edges(self) -> list[tuple[str, str]]:
        nodes = self.space.nodes
        return [(nodes[p], nodes[stage]) for stage, own in enumerate(self.parents) for p in own]

    def fit(
        self, strings: ArrayLike, context: ArrayLike | None = None, weights: ArrayLike = 1.0
    ) -> Self:
        """Replace the counts by those of these strings, whose rules are given by number."""
        self.counts = self.tally(strings, context, weights)
        if self.space.context:
            self.context_counts = self.tally_context(np.asarray(context), weights)
        return self

    def tally(
        self, strings: ArrayLike, context: ArrayLike | None = None, weights: ArrayLike = 1.0
    ) -> Floats:
        """Counts in the shape of `counts`. Weights are by string, or by string and stage."""
        observed = self._observed(np.asarray(strings), context)
        each = np.empty((len(observed), len(self.space.stages)))
        each.T[...] = np.transpose(weights)
        counts = np.zeros(self.counts.shape)
        tables.count(self.layout, observed, each, counts)
        return counts

    def tally_context(self, context: Array, weights: ArrayLike = 1.0) -> list[Floats]:
        each = np.broadcast_to(np.asarray(weights, float).T, (len(self.parents), len(context)))[0]
        return [
            np.bincount(seen, each, len(observed.states)).astype(float)
            for seen, observed in zip(context.T, self.space.context, strict=True)
        ]

    def probabilities(self) -> Floats:
        """Every table's rows, each summing to 1. A row that nothing was counted in is uniform."""
        allowed = self.allowed.take(self.stage_of_row, axis=0)
        mass = self.counts + self.smoothing + self.prior.take(self.stage_of_row, axis=0)
        mass *= allowed
        mass = np.where(mass.any(axis=1, keepdims=True), mass, allowed)
        return mass / mass.sum(axis=1, keepdims=True)

    def context_probabilities(self) -> list[Floats]:
        masses = [counts + self.smoothing for counts in self.context_counts]
        return [m / m.sum() if m.any() else np.full(len(m), 1 / len(m)) for m in masses]

    def rows_of(self, stage: int) -> slice:
        return slice(*self.layout.first_row[stage : stage + 2])

    def sample(
        self, count: int, rng: np.random.Generator, context: ArrayLike | None = None
    ) -> Strings:
        """Draw strings by roulette, parents first. Context that is not given is drawn too."""
        stages = len(self.space.stages)
        if context is None and self.space.context:
            drawn = [rng.choice(len(p), count, p=p) for p in self.context_probabilities()]
            context = np.transpose(drawn)
        observed = self._observed(np.zeros((count, stages), np.int32), context)
        cumulative = self.probabilities().cumsum(axis=1)
        tables.draw(self.layout, cumulative, observed, chance.seeded(rng))
        return np.ascontiguousarray(observed[:, :stages])

    def to_pgmpy(self) -> "DiscreteBayesianNetwork":
        from boa.network.exchange import to_pgmpy

        return to_pgmpy(self)

    def learned(self) -> dict[str, Any]:
        """A copy of what it has learned, as plain data."""
        return {
            "parents": [list(own) for own in self.parents],
            "counts": self.counts.copy(),
            "context_counts": [counts.copy() for counts in self.context_counts],
        }

    def recalling(self, learned: Mapping[str, Any]) -> "Network":
        """This network as it was when `learned` was taken."""
        past = Network(
            self.space,
            learned["parents"],
            smoothing=self.smoothing,
            allowed=self.allowed,
            prior=self.prior,
        )
        past.counts[...] = learned["counts"]
        past.context_counts = list(learned["context_counts"])
        return past

    def _observed(self, strings: Array, context: ArrayLike | None) -> Strings:
        """Strings and context side by side, checked, since the kernels index with them."""
        observed = strings if context is None else np.hstack([strings, np.asarray(context)])
        if observed.ndim != 2 or observed.shape[1] != len(self._sizes):
            raise InputError(f"Each row needs a value for each of the {len(self._sizes)} nodes.")
        if observed.dtype.kind not in "iub" or ((observed < 0) | (observed >= self._sizes)).any():
            raise InputError("Give each rule, and each state of the context, by its number from 0.")
        return np.ascontiguousarray(observed, np.int32)
