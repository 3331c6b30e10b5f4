"""An opening experiment, to find rules that are poor at every stage of a kind.

One stage's rule moves the cost too little to measure. So each string of the survey draws all its
stages of a kind from a lopsided mix of its own, and the cost is set against the mix.
"""

import numpy as np

from boa.model.arrays import Array, Floats, Strings
from boa.model.state import Stateful, require
from boa.network import Network

STRINGS_A_RULE = 16
MOST_STRINGS = 200
LOPSIDEDNESS = 0.5
"""Of the Dirichlet distribution of mixes. Below 1, most mixes are mainly one or two rules."""
LEAST_STRENGTH = 0.08
"""Of the strongest rule's. A rule that is poor on the whole is still right at some stages."""
DOUBT = 1.0
"""Standard errors of a rule's effect that are put down to chance."""
STEEPNESS = 2.0
"""Each further standard error divides the odds of a rule by e to this power."""


class Survey(Stateful):
    """`start` says which rules each stage may take, and how likely they are beforehand."""

    STATE = ("strings", "costs", "unasked")

    def __init__(self, start: Network, is_wanted: bool) -> None:
        self.start = start
        stages, rules = len(start.space.stages), int(start.allowed.sum(axis=1).max())
        self.kinds = np.unique(start.space.kinds or ("",) * stages, return_inverse=True)[1]
        self.size = self.unasked = min(STRINGS_A_RULE * rules, MOST_STRINGS) if is_wanted else 0
        self.strings: Strings = np.empty((0, stages), np.int32)
        self.costs: Floats = np.empty(0)

    @property
    def is_complete(self) -> bool:
        return len(self.costs) >= self.size

    def draw(self, count: int, rng: np.random.Generator) -> Strings:
        self.unasked -= count
        kinds, usual = self.kinds, self.start.space.by_rule(self.start.probabilities())
        strings = np.empty((count, len(kinds)), np.int32)
        for string in strings:
            mixes = rng.gamma(LOPSIDEDNESS, size=(kinds.max() + 1, usual.shape[1])) + 1e-9
            string[:] = (usual * mixes[kinds] / rng.exponential(size=usual.shape)).argmax(axis=1)
        return self.start.obeying(strings)

    def hear(self, strings: Strings, costs: Floats) -> None:
        self.strings = np.vstack([self.strings, strings])
        self.costs = np.concatenate([self.costs, costs])

    def strengths(self) -> Floats:
        """Stage by rule, each row summing to 1: low where more of a rule meant a higher cost."""
        costs, ordered = self.costs, np.sort(self.costs)
        ranks = _standardised(ordered.searchsorted(costs) + ordered.searchsorted(costs, "right"))
        space = self.start.space
        strengths, rules = space.by_rule(self.start.probabilities()), len(space.rules)
        for kind in range(self.kinds.max() + 1):
            own = self.kinds == kind
            uses = np.array([np.bincount(row, minlength=rules) for row in self.strings[:, own]])
            harm = ranks @ _standardised(uses) / np.sqrt(len(costs))  # In standard errors.
            merit = 1 / (1 + np.exp(STEEPNESS * (harm - harm.clip(-DOUBT, DOUBT))))
            strengths[own] *= (merit / merit.max()).clip(LEAST_STRENGTH)
        return strengths / strengths.sum(axis=1, keepdims=True)

    def restored(self) -> None:
        require(self.costs.shape == (len(self.strings),), 0 <= self.unasked <= self.size)


def _standardised(values: Array) -> Floats:
    spread = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
