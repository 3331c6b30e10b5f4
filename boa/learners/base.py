"""What the learners that hold a network have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sized
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from boa.model.arrays import Floats, Strings
from boa.model.errors import InputError
from boa.model.space import Space
from boa.model.state import Stateful
from boa.model.steps import Learner
from boa.network import Network, structure
from boa.network.plain import recalled


class ShowsNetworks(Stateful, ABC):
    @abstractmethod
    def networks(self) -> dict[str, Network]:
        """What it has learned, by the name that a result gives each network."""


class HoldsNetwork(ShowsNetworks):
    """`learned` stands for the network in `STATE`, since its edges may change as it learns."""

    network: Network

    def networks(self) -> dict[str, Network]:
        return {"build": self.network}

    @property
    def learned(self) -> dict[str, Any]:
        return self.network.learned()

    @learned.setter
    def learned(self, learned: dict[str, Any]) -> None:
        self.network = recalled(self.network, learned)


class Best(NamedTuple):
    string: Strings
    """The choices' numbers. It is empty until a learner has been told something."""
    cost: float


class StringLearner(ShowsNetworks, Learner):
    """Asks for strings, as rows of the choices' numbers, and is told their costs."""

    STATE: ClassVar[tuple[str, ...]] = ("best", "rng")
    best = Best(np.empty(0, np.int32), math.inf)
    """The cheapest string that it has been told of."""
    space: Space
    rng: np.random.Generator

    @abstractmethod
    def ask(self, count: int | None = None) -> Strings:
        """The next strings to try: `count` of them, or as many as suit the learner."""

    def tell(self, strings: ArrayLike, fitness: ArrayLike) -> None:
        """Learn from any number of strings, asked for or not. A refused call changes nothing.

        Args:
            strings: A row of rule numbers for each string.
            fitness: The cost of each. Lower is better, and infinity means not feasible.
        """
        if isinstance(strings, Sized) and not len(strings) and not np.size(fitness):
            return
        rows = structure.checked_strings(self.space, strings)
        costs = checked_fitness(fitness, len(rows))
        if costs.min() < self.best.cost or not len(self.best.string):
            self.best = Best(rows[costs.argmin()].copy(), float(costs.min()))
        self._learn(rows, costs)

    @abstractmethod
    def _learn(self, strings: Strings, fitness: Floats) -> None: ...


def checked_fitness(fitness: ArrayLike, count: int) -> Floats:
    try:
        values = np.array(fitness, float)
    except (TypeError, ValueError):
        values = np.array(math.nan)
    if values.shape != (count,) or not (values > -math.inf).all():
        raise InputError(f"Give a cost that is a number for each of the {count} strings.")
    return values
