"""The costs that a search by a published method has already paid for."""

import math
from itertools import islice

import numpy as np

from boa.evaluation.answers import Answer, rank_of
from boa.evaluation.calls import Calls
from boa.evaluation.choices import Choices
from boa.evaluation.trials import GIVEN, Trials
from boa.model.arrays import Array, Floats, Strings
from boa.model.errors import InputError
from boa.model.state import Stateful, require

MAX_STRINGS = 500_000
"""About 80 MB. Past it, the older half is forgotten."""
WINDOW, LEAST_NEW = 10_000, 0.01
"""A search is exhausted once under this share of so many strings in a row were new."""


class Memo(Stateful):
    """Strings are known by a 64-bit hash, so two of a million agree once in 40 million runs."""

    STATE = ("table", "asked", "new", "is_stale", "trials")

    def __init__(self, choices: Choices, calls: Calls) -> None:
        self.choices, self.calls, self.trials = choices, calls, Trials(choices)
        shape = len(choices.space.stages), len(choices.space.rules)
        self._codes = np.random.default_rng(0).integers(2**64, size=shape, dtype=np.uint64)
        self._stages = np.arange(shape[0])
        self._known: dict[int, complex] = {}  # The violation and the cost, in half a tuple's room.
        self.asked = self.new = 0
        self.is_stale = False

    def __len__(self) -> int:
        return len(self._known)

    def of_each(self, strings: Strings, proposer: str) -> tuple[Floats, int]:
        """The violation and cost of each string, and the number that had to be paid for.

        If the calls were cut short, it stops at the first string that is still not known.
        """
        keys, known, paid = self._keys(strings), self._known, 0
        if unknown := {key: row for row, key in enumerate(keys) if key not in known}:
            points = self.choices.points_of(strings[list(unknown.values())])
            paid = len(answers := self.calls.each(points))
            self._learn(list(unknown)[:paid], points[:paid], answers, proposer)
            keys = keys[: keys.index(list(unknown)[paid])] if paid < len(unknown) else keys
        ranks = np.array([known[key] for key in keys], complex)[:, None].view(float)
        if len(known) > MAX_STRINGS:
            self._known = dict(islice(known.items(), MAX_STRINGS // 2, None))
        self._count(len(keys), paid)
        return ranks, paid

    def take_past(self, points: Strings, answers: list[Answer]) -> None:
        self._learn(self._keys(self.choices.strings_of(points)), points, answers, GIVEN)

    def _keys(self, strings: Strings) -> list[int]:
        return self._codes[self._stages, strings].sum(axis=1).tolist()

    def _learn(self, keys: list[int], points: Strings, answers: list[Answer], source: str) -> None:
        for key, (violation, costs) in zip(keys, map(rank_of, answers), strict=True):
            if len(costs) > 1:
                raise InputError(
                    f"The cost gives {len(costs)} numbers, and only the default method takes "
                    "several objectives. If the second is a violation, pass constrained=True."
                )
            self._known[key] = complex(violation, costs[0])
        if answers:
            self.trials.add(points, answers, [source] * len(answers))

    def _count(self, asked: int, new: int) -> None:
        self.asked, self.new = self.asked + asked, self.new + new
        if self.asked >= WINDOW:
            self.is_stale = self.new < LEAST_NEW * self.asked
            self.asked = self.new = 0

    def least_cost(self) -> float:
        """A string whose call failed might have cost anything."""
        if any(each.real == math.inf for each in self._known.values()):
            return -math.inf
        return min((each.imag for each in self._known.values() if not each.real), default=-math.inf)

    @property
    def table(self) -> list[Array]:
        answers = np.fromiter(self._known.values(), complex, len(self))
        return [np.fromiter(self._known, np.uint64, len(self)), answers.real, answers.imag]

    @table.setter
    def table(self, table: list[Array]) -> None:
        keys, violations, costs = table
        require((violations >= 0).all(), (costs > -math.inf).all())
        answers = map(complex, violations.tolist(), costs.tolist())
        self._known = dict(zip(keys.tolist(), answers, strict=True))

    def restored(self) -> None:
        self.calls.go_on_from(self.trials)
