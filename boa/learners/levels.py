"""A pyramid of populations, which grows as far as the problem needs (Goldman and Punch, 2014).

A random string is first improved one stage at a time, and joins the lowest level. Then each level's
network draws each of its blocks again inside that string, and a change is kept if it is no worse. A
string that a level improved joins the level above. So each level holds better strings than the one
below, and its network finds larger blocks.
"""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from boa.jit import splitmix
from boa.learners.kernels.blocks import redraw_next_block
from boa.learners.linkage import Linkage, learn_linkage, random_linkage
from boa.model.arrays import Array, Floats, Strings
from boa.model.state import Stateful, are_indices, require
from boa.network import Network

RELEARNING_GROWTH = 1.15
"""A level learns its network again when it has grown by this factor."""
CLIMBS_AGAIN = 0.25
"""With over two rules, one pass leaves much undone. It is repeated if this share of it gained."""
STRINGS_A_CLIMBER = 8
"""Climbers do not learn from each other on the way, so only a large pyramid has many at once."""
MAX_CLIMBERS = 256
_NEW, _ALONE = -2, -1
"""The `level` of a climber whose string has no cost yet, and of one that changes single stages."""


@dataclass
class Level:
    strings: Strings
    """Cheapest first."""
    costs: Floats
    learned_from: int = 0
    """How many of its strings `linkage` was learned from."""
    linkage: Linkage | None = None


@dataclass
class Climber:
    """A string on its way up."""

    string: Array
    stages: Array
    """The order in which it changes single stages."""
    rules: Array
    """The rule that it then tries at each stage."""
    cost: float = math.inf
    level: int = _NEW
    cursor: int = 0
    """The next of `stages`, or of the level's blocks."""
    gains: int = 0
    """In this pass."""
    is_waiting: bool = False
    """Whether a trial of it has been asked for and not yet told."""


class Pyramid(Stateful):
    """`start` draws the random strings, and says which rules each stage may take."""

    STATE = ("plain", "best")

    def __init__(self, start: Network, rng: np.random.Generator, learning: bool) -> None:
        self.start, self.rng, self.learning = start, rng, learning
        self.levels: list[Level] = []
        self.climbers: list[Climber] = []
        self.best = math.inf
        self._members: set[bytes] = set()
        self._has_many_rules = start.allowed.sum(axis=1).max() > 2

    @property
    def usual_climbers(self) -> int:
        return min(1 + len(self._members) // STRINGS_A_CLIMBER, MAX_CLIMBERS)

    def propose(self, count: int) -> tuple[list[int], list[Array]]:
        """A trial of each of up to `count` climbers, and their numbers."""
        free = [at for at, climber in enumerate(self.climbers) if not climber.is_waiting][:count]
        while len(free) < count and len(self.climbers) < MAX_CLIMBERS:
            free.append(len(self.climbers))
            self.climbers.append(self._new_climber())
        state = splitmix.seeded(self.rng)
        return free, [self._trial(at, state) for at in free]

    def is_new(self, number: int) -> bool:
        """Whether this climber's trial is its random starting string."""
        return self.climbers[number].level == _NEW

    def hear(self, number: int, trial: Array, cost: float) -> None:
        climber = self.climbers[number]
        self.best = min(self.best, cost)
        is_better = cost < climber.cost
        # Single changes that gain nothing would only blur what the lowest level can learn.
        if is_better or (cost == climber.cost and climber.level != _ALONE):
            climber.string, climber.cost = trial.copy(), cost
        if climber.level == _NEW:
            self._begin_pass(climber)
        else:
            climber.gains += is_better
        climber.is_waiting = False

    def _trial(self, number: int, state: splitmix.RandomState) -> Array:
        while (trial := self._next_change(climber := self.climbers[number], state)) is None:
            self._end_pass(climber)
            if climber.level == len(self.levels):
                self.climbers[number] = self._new_climber()
        climber.is_waiting = True
        return trial

    def _next_change(self, climber: Climber, state: splitmix.RandomState) -> Array | None:
        trial = climber.string.copy()
        if climber.level == _NEW:
            return trial
        if climber.level == _ALONE:
            if climber.cursor >= len(climber.stages):
                return None
            stage = climber.stages[climber.cursor]
            trial[stage] = climber.rules[stage]
            climber.cursor += 1
            return trial
        level = self.levels[climber.level]
        linkage = self._linkage(level)
        block = redraw_next_block(level.strings, *linkage, climber.cursor, trial, state)
        climber.cursor = block + 1
        return trial if block >= 0 else None

    def _begin_pass(self, climber: Climber) -> None:
        """Choose another rule for each stage that has one."""
        others = self.start.space.by_rule(self.start.probabilities())
        others[np.arange(len(others)), climber.string] = 0
        climber.stages = self.rng.permutation(np.flatnonzero(others.any(axis=1)))
        climber.rules = (others / self.rng.exponential(size=others.shape)).argmax(axis=1)
        climber.level, climber.cursor, climber.gains = _ALONE, 0, 0

    def _end_pass(self, climber: Climber) -> None:
        is_alone = climber.level == _ALONE
        if is_alone and self._has_many_rules and climber.gains > CLIMBS_AGAIN * len(climber.stages):
            self._begin_pass(climber)
            return
        climber.level += 1
        if is_alone or climber.gains:
            self._join(climber.level, climber.string, climber.cost)
        climber.cursor = climber.gains = 0

    def _join(self, height: int, string: Array, cost: float) -> None:
        if string.tobytes() in self._members:
            return
        self._members.add(string.tobytes())
        if height == len(self.levels):
            self.levels.append(Level(string[None].copy(), np.array([cost])))
        else:
            level = self.levels[height]
            place = level.costs.searchsorted(cost)
            level.strings = np.insert(level.strings, place, string, axis=0)
            level.costs = np.insert(level.costs, place, cost)

    def _linkage(self, level: Level) -> Linkage:
        size, stages = level.strings.shape
        if level.linkage is None or size >= RELEARNING_GROWTH * level.learned_from:
            level.learned_from = size
            if self.learning:
                level.linkage = learn_linkage(level.strings, len(self.start.space.rules), self.rng)
            else:
                level.linkage = random_linkage(stages, self.rng)
        return level.linkage

    def _new_climber(self) -> Climber:
        nothing = np.empty(0, np.int64)
        return Climber(self.start.sample(1, self.rng)[0], nothing, nothing)

    def held(self) -> Strings:
        """The strings of every level."""
        none = np.empty((0, len(self.start.space.stages)), np.int32)
        return np.vstack([none, *(level.strings for level in self.levels)])

    @property
    def plain(self) -> dict[str, Any]:
        """The levels and the climbers as plain data."""
        return {
            "levels": [
                [each.strings, each.costs, each.learned_from, list(each.linkage or ())]
                for each in self.levels
            ],
            "climbers": [asdict(climber) for climber in self.climbers],
        }

    @plain.setter
    def plain(self, plain: dict[str, Any]) -> None:
        self.levels = [
            Level(
                np.ascontiguousarray(strings, np.int32),
                costs,
                int(size),
                Linkage(*own) if own else None,
            )
            for strings, costs, size, own in plain["levels"]
        ]
        self.climbers = [Climber(**fields) for fields in plain["climbers"]]

    def restored(self) -> None:
        stages, rules = self.start.allowed.shape
        for level in self.levels:
            require(len(level.strings), are_indices(level.strings, rules))
            require(level.costs.shape == (len(level.strings),), level.costs.dtype.kind == "f")
            if level.linkage:
                level.linkage.check(stages)
        self._members = {string.tobytes() for string in self.held()}
        for each in self.climbers:
            require(each.string.shape == (stages,), each.string.dtype == np.int32)
            require(are_indices(each.string, rules), are_indices(each.rules, rules))
            require(each.stages.ndim == 1, are_indices(each.stages, len(each.rules)))
            require(each.rules.shape in ((0,), (stages,)), isinstance(each.cost, float))
            require(are_indices(each.level - _NEW, len(self.levels) - _NEW))
            require(are_indices([each.cursor, each.gains], 2**31), each.is_waiting in (True, False))
