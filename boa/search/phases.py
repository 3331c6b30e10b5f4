"""What the loop of a search sees of building, of a domain's own solvers, and of rebuilding."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from boa.model.arrays import Floats
from boa.model.state import Stateful
from boa.model.steps import Found
from boa.network import Network


class Batch(NamedTuple):
    """What about 10 ms of a phase gave."""

    best: Found | None
    evaluations: int
    generations: int
    """Those that it completed: 0 in the middle of one."""


class Phase(Stateful, ABC):
    name: str
    done: bool = False
    """Whether it has nothing left to try."""
    awaits_schedule: bool = False
    """Whether it is still on its way to its first schedule, which a pause would spoil."""
    bound: float = -math.inf
    least_shortfall: float = 0.0
    prices: Floats | None = None

    def begin(self, best: Found, prices: Floats | None, rng: np.random.Generator) -> None:
        """Take over from the phase before, with the best schedule and the latest prices."""

    @abstractmethod
    def advance(self, best: Found, progress: float, most: int, rng: np.random.Generator) -> Batch:
        """Do one batch, of at most `most` evaluations. `progress` goes from 0 to 1 in a phase."""

    def networks(self) -> dict[str, Network]:
        """Those that it has begun to learn, by name."""
        return {}


class Slot(NamedTuple):
    """A phase's turn in a search. One phase may have several."""

    phase: Phase
    share: float = 1.0
    """Of the budget that is left when it begins. It paces itself over this much."""
    until: float = math.inf
    """It gives way early, once this share of the whole budget is spent."""
