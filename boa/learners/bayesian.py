"""The Bayesian optimisation algorithm over rule strings, as published (Li and Aickelin, 2003).

1. Draw a random population of strings: the first `ask`, from a network that has counted nothing.
2. Pick promising strings by roulette on fitness: `_promising`.
3. Count their rules into each stage's conditional table: `Network.fit`.
4. Sample new strings from the tables, parents first: `ask`.
5. Replace part of the population by fitness: `_replace`.
6. Repeat from 2. The caller does this, by asking and telling in turn.
"""

from typing import ClassVar

import numpy as np

from boa.blackbox.kernels.populations import replace_nearest
from boa.jit import splitmix
from boa.learners.base import HoldsNetwork, StringLearner
from boa.learners.selection import SELECTIONS
from boa.model.arrays import Array, Floats, Strings
from boa.model.settings import Settings
from boa.model.space import Space
from boa.model.state import require
from boa.network import Guidance, Network, structure

WORTH_OF_ODDS = 3_000
"""Given odds count half as much after so many strings, so wrong ones do no lasting harm."""


class BOA(HoldsNetwork, StringLearner):
    """Count the choices of promising strings into a network, and sample new strings from it.

    Args:
        space: The stages, and the choices that they may take.
        settings: The size of the population, the kind of selection, and so on.
        seed: Of the random numbers, or a generator.
        learning: If false, every choice stays equally likely.
        parents: The parents of each stage, by number, in place of `settings.structure`.
        guidance: Choices that are fixed or likely beforehand.
    """

    STATE: ClassVar[tuple[str, ...]] = (
        *StringLearner.STATE,
        "learned",
        "population",
        "fitness",
        "told",
    )

    def __init__(
        self,
        space: Space,
        settings: Settings | None = None,
        seed: int | np.random.Generator = 0,
        *,
        learning: bool = True,
        parents: structure.Parents | None = None,
        guidance: Guidance | None = None,
    ) -> None:
        self.settings = settings = settings or Settings()
        self.rng = np.random.default_rng(seed)
        self.space, self.learning = space, learning
        self.learns_edges = parents is None and settings.structure in ("bic", "k2")
        if parents is None:
            parents = structure.chain(space, memory=int(settings.structure == "chain"))
        self.network = Network(
            space, parents, smoothing=settings.smoothing, **(guidance or Guidance())._asdict()
        )
        self.population: Strings = np.empty((0, len(space.stages)), np.int32)
        self.fitness: Floats = np.empty(0)
        self.told, self._given_odds = 0, self.network.odds

    def ask(self, count: int | None = None) -> Strings:
        """The next strings to try, as rows of the choices' numbers."""
        size, held = self.settings.population, len(self.population)
        room = size - (held if held < size else self.settings.elite)
        return self.network.sample(room if count is None else count, self.rng)

    def drawn_at_random(self) -> Array | None:
        return np.full(self.settings.population, not len(self.population))

    def _learn(self, strings: Strings, fitness: Floats) -> None:
        self._replace(strings, fitness)
        if self.learning:
            promising = self._promising()
            if self.learns_edges:
                self._learn_edges(promising)
            self.network.fit(promising)
            self.told += len(strings)
            self._fade_odds()

    def _fade_odds(self) -> None:
        self.network.take_odds(self._given_odds ** (WORTH_OF_ODDS / (WORTH_OF_ODDS + self.told)))

    def _replace(self, offspring: Strings, fitness: Floats) -> None:
        """A generation may come in parts, so only a full population makes room."""
        if len(self.population) >= self.settings.population:
            if self.settings.replacement == "restricted":
                window = max(1, min(offspring.shape[1], len(self.population) // 20))
                state = splitmix.seeded(self.rng)
                replace_nearest(self.population, self.fitness, offspring, fitness, window, state)
                return
            elite = self._elite()
            self.population, self.fitness = self.population[elite], self.fitness[elite]
        self.population = np.concatenate([self.population, offspring])
        self.fitness = np.concatenate([self.fitness, fitness])

    def _elite(self) -> Strings:
        return self.fitness.argsort(kind="stable")[: self.settings.elite].astype(np.int32)

    def _promising(self) -> Strings:
        size = len(self.population)
        usual = (size + 1) // 2 if self.settings.selection == "truncation" else size
        select = SELECTIONS[self.settings.selection]
        chosen = select(self.fitness, self.settings.promising or usual, self.rng)
        return self.population.take(chosen, axis=0)

    def _learn_edges(self, promising: Strings) -> None:
        from boa.network.learning import learn_structure

        score, most = self.settings.structure, self.settings.max_parents
        self.network.rewire(learn_structure(self.space, promising, score, most))

    def held(self) -> Strings:
        return self.population

    def restored(self) -> None:
        require(self.fitness.shape == (len(self.population),))
        require(self.population.shape[1:] == (len(self.space.stages),), 0 <= self.told < 2**62)
        self._fade_odds()
