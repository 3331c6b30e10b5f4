"""The phase of a domain's own solvers: relaxations, for a bound, and primal heuristics."""

import math
from collections.abc import Sequence

import numpy as np

from boa.model.arrays import Floats
from boa.model.state import require
from boa.model.steps import Found, Relaxation, Subsolver
from boa.network import Network
from boa.search.phases import Batch, Phase
from boa.search.polish import Polish
from boa.search.rebuild import Rebuild

_POLISHING = 0.25
"""The most batches of polishing for each of a subsolver's."""
_FOR_FIRST_GAPS = 15
"""Batches. Rebuilding closes a few gaps sooner than a subsolver gives its first schedule."""


class Subsolve(Phase):
    """Runs each subsolver until it is done. A batch counts as a generation of `population`.

    Rebuilding polishes each rough schedule at once, for as long as that keeps gaining.
    """

    STATE = ("subsolvers", "current", "ran", "unpolished", "polish", "awaits_schedule")

    def __init__(
        self, subsolvers: Sequence[Subsolver], population: int, rebuild: Rebuild | None
    ) -> None:
        self.polish = rebuild and Polish(rebuild)
        self.unpolished = 0
        """The subsolvers' batches since the last polish."""
        self.subsolvers = tuple(subsolvers)
        self.population = population
        self.current = 0
        self.ran, self.awaits_schedule = False, True
        self._sum_up()

    def restored(self) -> None:
        require(0 <= self.current < len(self.subsolvers))
        self._sum_up()

    def begin(self, best: Found, prices: Floats | None, rng: np.random.Generator) -> None:
        if self.polish and best.shortfall:
            self.polish.begin(best, prices, _FOR_FIRST_GAPS, rng, only_gaps=True)

    def advance(self, best: Found, progress: float, most: int, rng: np.random.Generator) -> Batch:
        if self.polish and self.polish.is_gaining:
            self.name = self.polish.rebuild.name
            return Batch(self.polish.advance(best, rng), min(self.population, most), 1)
        while self.subsolvers[self.current].done and not self.done:
            self.current += 1
        found = self.subsolvers[self.current].advance(best, progress, rng)
        self.ran, self.awaits_schedule = True, self.awaits_schedule and found is None
        self._sum_up()
        self.unpolished += 1
        if self.polish and found and self.subsolvers[self.current].is_rough:
            self.polish.begin(found, self.prices, int(_POLISHING * self.unpolished), rng)
            self.unpolished = 0
        return Batch(found, min(self.population, most), 1)

    def networks(self) -> dict[str, Network]:
        return self.polish.rebuild.networks() if self.polish else {}

    def _sum_up(self) -> None:
        begun = self.subsolvers[: self.current + 1]
        self.name = begun[-1].name
        self.done = all(subsolver.done for subsolver in self.subsolvers[self.current :])
        relaxations = [s for s in self.subsolvers if isinstance(s, Relaxation)]
        self.bound = max((each.bound for each in relaxations), default=-math.inf)
        self.least_shortfall = max((each.least_shortfall for each in relaxations), default=0)
        priced = [s.prices for s in begun if s.prices is not None]
        self.prices = priced[-1] if priced and self.ran else None
