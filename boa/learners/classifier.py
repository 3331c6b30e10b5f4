"""The learning classifier system, alone and as the BOA's hill climber (Li and Aickelin)."""

import numpy as np

from boa.learners.base import HoldsNetwork, StringLearner
from boa.learners.bayesian import BOA
from boa.model.arrays import Array, Floats, Strings
from boa.model.settings import Settings
from boa.model.space import Space
from boa.model.state import require
from boa.network import Guidance, Network, structure


class LCS(HoldsNetwork, StringLearner):
    """Draw each stage's choice by its strength, and reinforce those of the fittest string.

    The strengths are the counts of a network without edges, so they are inspected like any other.
    The arguments are those of `BOA`.
    """

    STATE = (*StringLearner.STATE, "learned")

    def __init__(
        self,
        space: Space,
        settings: Settings | None = None,
        seed: int | np.random.Generator = 0,
        *,
        learning: bool = True,
        guidance: Guidance | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self.rng = np.random.default_rng(seed)
        self.space, self.learning = space, learning
        edges = structure.chain(space, memory=0)
        self.network = Network(space, edges, smoothing=0, **(guidance or Guidance())._asdict())
        self.network.counts += self.settings.strength * space.by_state(self.network.odds)

    def ask(self, count: int | None = None) -> Strings:
        """The next strings to try, as rows of the choices' numbers."""
        usual = self.settings.population - self.settings.elite
        return self.network.sample(usual if count is None else count, self.rng)

    def drawn_at_random(self) -> Array | None:
        return np.full(self.settings.population, not len(self.best.string))

    def _learn(self, strings: Strings, fitness: Floats) -> None:
        self.reinforce(strings[[fitness.argmin()]])

    def reinforce(self, strings: Strings) -> None:
        if self.learning and len(strings):
            self.network.counts += self.network.tally(strings, weights=self.settings.reward)

    def redraw(self, strings: Strings) -> Strings:
        """Copies in which a few stages are drawn again by strength."""
        chosen = self.rng.random(strings.shape).argsort(axis=1) < self.settings.redraw
        drawn = self.network.sample(len(strings), self.rng)
        return self.network.obeying(np.where(chosen, drawn, strings))


class ClimbingBOA(BOA):
    """The BOA, in which the LCS also tries to improve each elite string in every generation."""

    STATE = (*BOA.STATE, "climber", "variants")

    def __init__(
        self,
        space: Space,
        settings: Settings | None = None,
        seed: int | np.random.Generator = 0,
        *,
        learning: bool = True,
        guidance: Guidance | None = None,
    ) -> None:
        super().__init__(space, settings, seed, learning=learning, guidance=guidance)
        self.climber = LCS(space, settings, self.rng, learning=learning, guidance=guidance)
        self.variants = self.population.copy()
        """Of the elite, in its order, as they were last asked for."""

    def ask(self, count: int | None = None) -> Strings:
        if not self.learning:  # Climbing from the elite would favour their rules.
            return super().ask(count)
        self.variants = self.climber.redraw(self.population[self._elite()[:count]])
        fresh = super().ask(None if count is None else count - len(self.variants))
        return np.concatenate([self.variants, fresh])

    def _learn(self, strings: Strings, fitness: Floats) -> None:
        """Variants climb if they come first, as they were asked. Others join as new strings."""
        climbed = len(self.variants) * np.array_equal(strings[: len(self.variants)], self.variants)
        self.variants = self.variants[:0]
        elite = self._elite()[:climbed]
        better = fitness[:climbed] < self.fitness[elite]
        self.population[elite[better]] = strings[:climbed][better]
        self.fitness[elite[better]] = fitness[:climbed][better]
        self.climber.reinforce(strings[:climbed][better])
        if climbed < len(strings):
            super()._learn(strings[climbed:], fitness[climbed:])

    def restored(self) -> None:
        super().restored()
        require(self.variants.ndim == 2, len(self.variants) <= len(self._elite()))
