"""The conditional tables of a Bayesian network: counting into them, and drawing from them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from boa.jit import splitmix
from boa.model.arrays import Array, Floats, Strings
from boa.model.errors import InputError
from boa.model.space import Space
from boa.network import structure
from boa.network.guidance import Limit, Pair, Succession, narrowed, obey, obey_pairs
from boa.network.kernels import counting


class Guidance(NamedTuple):
    """The keywords of a `Network` that carry knowledge."""

    allowed: Array | None = None
    """Stage by rule."""
    prior: Floats | None = None
    """Stage by rule: added to the counts."""
    limits: Sequence[Limit] = ()
    successions: Sequence[Succession] = ()
    start: "Tables | None" = None
    """Strings are drawn from this until some have been counted."""
    pairs: Sequence[Pair] = ()
    odds: Floats | None = None
    """Stage by rule: scales the rules' chances until some strings have been counted.

    After that, its square root scales only what is added to the counts. In full, it would keep a
    rule from coming back where it is needed, and without it the rule would come back everywhere.
    """


class Tables:
    """A conditional table for each stage, fitted by counting. By default the stages form a chain.

    All tables lie in `counts`. A stage's rows run through the states of its parents, the last
    parent fastest, and its columns are its own states, padded to the widest stage. `smoothing` is
    added to every count. The other keywords are those of `Guidance`.
    """

    interactions: Sequence[tuple[str, str]] | None = None
    """If it comes from a model of the cost: the pairs of stages that interact in that model."""
    origin = ""
    """If it was not counted from strings: where it comes from, in a sentence or two."""

    def __init__(
        self,
        space: Space,
        parents: structure.Parents | None = None,
        *,
        smoothing: float = 0.3,
        allowed: Array | None = None,
        prior: Floats | None = None,
        limits: Sequence[Limit] = (),
        successions: Sequence[Succession] = (),
        start: "Tables | None" = None,
        pairs: Sequence[Pair] = (),
        odds: Floats | None = None,
    ) -> None:
        if not 0 <= smoothing < math.inf:
            raise InputError(f"Smoothing must be 0 or more, not {smoothing}.")
        shape = len(space.stages), len(space.rules)
        self.space = space
        self.smoothing = smoothing
        self.allowed = space.offered() if allowed is None else allowed
        self.prior = np.zeros(shape) if prior is None else prior
        self.odds = np.ones(shape) if odds is None else odds
        self.limits, self.successions, self.start, self.pairs = limits, successions, start, pairs
        self._sizes = structure.sizes(space)
        self.rewire(structure.chain(space) if parents is None else parents)

    def rewire(self, parents: structure.Parents) -> None:
        """Take other edges, and forget the counts."""
        self.parents = [list(map(int, own)) for own in parents]
        self.layout = structure.lay_out(self.space, self.parents)
        self.stage_of_row = np.repeat(np.arange(len(parents)), np.diff(self.layout.first_row))
        self._allowed_by_row = self.space.by_state(self.allowed)[self.stage_of_row]
        self.counts: Floats = np.zeros(self._allowed_by_row.shape)
        self.context_counts: list[Floats] = [np.zeros(len(c.states)) for c in self.space.context]
        self.take_odds(self.odds)
        for limit in self.limits:
            self._impose(limit)

    def take_odds(self, odds: Floats) -> None:
        self.odds, self._root_odds = odds, self.by_row(np.sqrt(odds))
        self._uncounted = self.by_row(self.smoothing + self.prior) * self._root_odds

    def by_row(self, by_rule: Floats) -> Floats:
        """Values by stage and rule, repeated into the shape of `counts`."""
        return self.space.by_state(by_rule)[self.stage_of_row]

    def _impose(self, limit: Limit) -> None:
        own = self.parents[limit.stage]
        table = self._allowed_by_row[self.rows_of(limit.stage)].reshape(*self._sizes[own], -1)
        rows = np.moveaxis(table, own.index(limit.node), 0)[limit.state]
        states = self.space.states(limit.stage)
        wanted = [self.space.rules[rule] for rule in limit.rules]
        if places := [states.index(rule) for rule in wanted if rule in states]:
            rows[...] = narrowed(rows, places)

    @property
    def guidance(self) -> Guidance:
        return Guidance(
            self.allowed,
            self.prior,
            self.limits,
            self.successions,
            self.start,
            self.pairs,
            self.odds,
        )

    @property
    def edges(self) -> list[tuple[str, str]]:
        """The (parent, child) pairs, except for the `sampling_edges`."""
        only_for_sampling = set(self.sampling_edges)
        return [edge for edge in self._all_edges() if edge not in only_for_sampling]

    @property
    def sampling_edges(self) -> list[tuple[str, str]]:
        """Those that join stages which do not interact, and are there only for exact sampling."""
        if self.interactions is None:
            return []
        interacting = set(map(frozenset, self.interactions))
        return [edge for edge in self._all_edges() if frozenset(edge) not in interacting]

    def _all_edges(self) -> list[tuple[str, str]]:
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
        observed = structure.observe(self.space, strings, context)
        each = np.empty((len(observed), len(self.space.stages)))
        each.T[...] = np.asarray(weights).T
        counts = np.zeros(self.counts.shape)
        counting.count(self.layout, observed, each, counts)
        return counts

    def tally_context(self, context: Array, weights: ArrayLike = 1.0) -> list[Floats]:
        each = np.broadcast_to(np.asarray(weights, float).T, (len(self.parents), len(context)))[0]
        return [
            np.bincount(seen, each, len(observed.states)).astype(float)
            for seen, observed in zip(context.T, self.space.context, strict=True)
        ]

    def probabilities(self) -> Floats:
        """Every table's rows, each summing to 1. A row that nothing was counted in is uniform."""
        mass = self._masses()
        return mass / mass.sum(axis=1, keepdims=True)

    def _masses(self) -> Floats:
        allowed = self._allowed_by_row
        mass = (self.counts + self._uncounted) * allowed
        if not self.counts.any():
            mass *= self._root_odds
        return mass if self.smoothing else np.where(mass.any(axis=1, keepdims=True), mass, allowed)

    def context_probabilities(self) -> list[Floats]:
        masses = [counts + self.smoothing for counts in self.context_counts]
        return [m / m.sum() if m.any() else np.full(len(m), 1 / len(m)) for m in masses]

    def tables(self) -> list[Floats]:
        """Each node's table, with an axis for each parent and then one for the node."""
        rows = self.probabilities()
        stages = range(len(self.parents))
        return [self.part_of(rows, stage) for stage in stages] + self.context_probabilities()

    def part_of(self, rows: Floats, stage: int) -> Floats:
        """A view of a stage's table within an array of the shape of `counts`."""
        own = rows[self.rows_of(stage)].reshape(*self._sizes[self.parents[stage]], -1)
        return own[..., : self._sizes[stage]]

    def take_rows(self, source: "Tables", rows: Floats) -> None:
        """Set the counts to these rows of a network with the same edges, but other states."""
        if source.space.alphabets == self.space.alphabets:
            self.counts[...] = rows
            return
        for stage, own in enumerate(self.parents):
            places = [structure.shared_states(self.space, source.space, n) for n in (*own, stage)]
            ours, theirs = (np.ix_(*side) for side in zip(*places, strict=True))
            self.part_of(self.counts, stage)[ours] = source.part_of(rows, stage)[theirs]

    def rows_of(self, stage: int) -> slice:
        return slice(*self.layout.first_row[stage : stage + 2])

    def sample(
        self, count: int, rng: np.random.Generator, context: ArrayLike | None = None
    ) -> Strings:
        """Draw strings by roulette, parents first. Context that is not given is drawn too."""
        if self.start is not None and not self.counts.any():
            return self.start.sample(count, rng, context)
        stages = len(self.space.stages)
        if context is None and self.space.context:
            context = self.sample_context(count, rng)
        observed = np.zeros((count, stages), np.int32)
        if context is not None:
            observed = structure.within(self._sizes, np.hstack([observed, context]))
        cumulative = self._masses().cumsum(axis=1)
        counting.draw(self.layout, cumulative, observed, splitmix.seeded(rng))
        return self.obeying(np.ascontiguousarray(self.space.from_own(observed[:, :stages])))

    def obeying(self, strings: Strings) -> Strings:
        """These strings, mended in place to follow the fixed successions and pairs."""
        if self.successions:
            obey(strings, self.allowed, self.successions)
        if self.pairs:
            obey_pairs(strings, self.allowed, self.pairs)
        return strings

    def sample_context(self, count: int, rng: np.random.Generator) -> Strings:
        drawn = [rng.choice(len(p), count, p=p) for p in self.context_probabilities()]
        return np.array(drawn, np.int32).reshape(len(drawn), count).T

    def learned(self) -> dict[str, Any]:
        """A copy of what it has learned, as plain data."""
        return {
            "parents": [list(own) for own in self.parents],
            "counts": self.counts.copy(),
            "context_counts": [counts.copy() for counts in self.context_counts],
            "own_states": True,
            "interactions": self.interactions and list(self.interactions),
            "origin": self.origin,
        }

    def recalling(self, learned: Mapping[str, Any]) -> Self:
        """This network as it was when `learned` was taken."""
        past = type(self)(
            self.space, learned["parents"], smoothing=self.smoothing, **self.guidance._asdict()
        )
        past.counts[...] = learned["counts"]
        past.context_counts = list(learned["context_counts"])
        past.interactions, past.origin = learned.get("interactions"), learned.get("origin", "")
        return past
