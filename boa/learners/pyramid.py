"""A BOA that needs no tuning. It is the default on users' own problems.

1. A survey finds the rules that are poor everywhere, and lowers their strengths (`survey.py`).
2. A pyramid of populations learns which stages belong together, and draws those blocks again inside
   good strings (`levels.py`).
3. Beside it, one population rebuilds stretches of its strings, by the strengths (`niches.py`).
4. Whichever of the two has found the better string gets most of the evaluations.
"""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from boa.learners.base import StringLearner
from boa.learners.levels import Pyramid
from boa.learners.niches import Niches
from boa.learners.survey import Survey
from boa.model.arrays import Array, Floats, Strings
from boa.model.settings import Settings
from boa.model.space import Space
from boa.model.state import are_indices, require
from boa.network import Guidance, Network, structure
from boa.network.learning import MAX_STAGES, learn_structure

LEADERS_ODDS = 7
"""The side that leads gets this many evaluations for each of the other's."""
NICHE_STRINGS = 20
"""Asked for at once: few beside their population, and enough to spread the cost of a call."""
MOST_AWAITED = 100_000
"""Strings that were asked for, and never told, are forgotten past this many."""
SHOWN_PARENTS = 4
SHOWN_STRINGS = 1_000
_SURVEY, _NICHES = -2, -1


class Awaited(NamedTuple):
    """The strings that have been asked for and not yet told."""

    strings: Strings
    owners: Array
    """The number of a climber of the pyramid, or `_SURVEY` or `_NICHES`."""
    source_costs: Floats
    is_redrawn: Array

    def rows(self, chosen: Array | slice) -> "Awaited":
        return Awaited._make(column[chosen] for column in self)


class PyramidBOA(StringLearner):
    """Ask and tell in turn. An `ask` gives only a few strings, since each builds on the last.

    The arguments are those of `BOA`, but it reads no setting. Without `learning`, every rule keeps
    the same strength, and blocks are drawn at random. `at_once` is the least number of strings
    that an `ask` gives, for a cost that is worked out in batches.
    """

    STATE = (
        *StringLearner.STATE,
        *("survey", "pyramid", "niches", "strength_counts", "awaited", "owed_to_niches"),
    )
    has_generations = False

    def __init__(
        self,
        space: Space,
        settings: Settings | None = None,
        seed: int | np.random.Generator = 0,
        *,
        learning: bool = True,
        guidance: Guidance | None = None,
        at_once: int = 1,
    ) -> None:
        self.rng = np.random.default_rng(seed)
        self.space, self.learning, self.at_once = space, learning, at_once
        guidance = guidance or Guidance()
        self._guidance = guidance._replace(start=None)._asdict()
        edges = structure.chain(space, memory=0)
        self._start = Network(space, edges, **guidance._asdict())
        without_prior: dict[str, Any] = self._guidance | {"prior": None}
        self.strengths = Network(space, edges, smoothing=0, **without_prior)
        self.strength_counts = self.strengths.counts
        self.strength_counts += self._start.probabilities()
        self.pyramid = Pyramid(self._start, self.rng, learning)
        self.niches = Niches(self.strengths, self.rng, learning, guidance.start)
        # A prior stands in for the survey.
        self.survey = Survey(self._start, is_wanted=learning and guidance.start is None)
        self.awaited = _awaiting(self.survey.strings, _SURVEY)
        self.owed_to_niches = 0.0

    def ask(self, count: int | None = None) -> Strings:
        surveying = self.survey.unasked if count is None else min(count, self.survey.unasked)
        parts = []
        if surveying:
            parts.append(_awaiting(self.survey.draw(surveying, self.rng), _SURVEY))
        if count is not None or not surveying:
            parts += self._race(None if count is None else count - surveying)
        asked = _joined([self.awaited.rows(slice(0)), *parts])
        self._start.obeying(asked.strings)
        self.awaited = _joined([self.awaited.rows(slice(-MOST_AWAITED, None)), asked])
        return asked.strings

    def drawn_at_random(self) -> Array | None:
        """The survey, the first strings of the niches, and each climber's starting string."""
        _, owners, _, is_redrawn = self.awaited
        is_new = [owner < 0 or self.pyramid.is_new(owner) for owner in owners.tolist()]
        return np.array(is_new, bool) & ~is_redrawn.any(axis=1)

    def _race(self, count: int | None) -> list[Awaited]:
        """The two sides take turns, and the one that leads has more or longer ones."""
        parts, left = [], max(self.at_once, NICHE_STRINGS) if count is None else count
        if self.owed_to_niches <= 0:
            usual = max(self.at_once, self.pyramid.usual_climbers)
            climbing = usual if count is None else count
            numbers, trials = self.pyramid.propose(climbing)
            odds = LEADERS_ODDS if self._niches_lead else 1 / LEADERS_ODDS
            self.owed_to_niches += odds * len(trials)
            parts += [_awaiting(np.array(trials), np.array(numbers))] if trials else []
            left = climbing - len(trials)
        if left:
            self.owed_to_niches = max(self.owed_to_niches - left, -NICHE_STRINGS)
            strings, *origins = self.niches.propose(left)
            parts.append(Awaited(strings, np.full(left, _NICHES), *origins))
        return parts

    @property
    def _niches_lead(self) -> bool:
        return self.niches.best < self.pyramid.best and not self.niches.has_stalled

    def _learn(self, strings: Strings, fitness: Floats) -> None:
        _, owners, source_costs, is_redrawn = self._take_awaited(strings)
        for owner, string, cost in zip(owners.tolist(), strings, fitness.tolist(), strict=True):
            if owner >= 0:
                self.pyramid.hear(owner, string, cost)
        if (own := owners == _NICHES).any():
            self.niches.hear(strings[own], fitness[own], source_costs[own], is_redrawn[own])
        if not self.survey.is_complete and (own := owners == _SURVEY).any():
            self.survey.hear(strings[own], fitness[own])
            if self.survey.is_complete:
                self.strength_counts[...] = self.space.by_state(self.survey.strengths())

    def _take_awaited(self, strings: Strings) -> Awaited:
        """Who asked for each string. One that nobody asked for goes to the niches."""
        awaited = self.awaited
        if np.array_equal(strings, awaited.strings):
            self.awaited = awaited.rows(slice(0))
            return awaited
        places = defaultdict(list)
        for place, string in enumerate(awaited.strings):
            places[string.tobytes()].append(place)
        found = np.array([(places[string.tobytes()] or [-1]).pop() for string in strings])
        self.awaited = awaited.rows(np.setdiff1d(np.arange(len(awaited.owners)), found))
        return _joined([awaited, _awaiting(strings[:1], _NICHES)]).rows(found)

    @property
    def network(self) -> Network:
        """Counted from the strings of the side that leads, with the edges that pass the BIC."""
        leads = self.niches.best < self.pyramid.best
        strings = (self.niches.strings if leads else self.pyramid.held())[-SHOWN_STRINGS:]
        edges = structure.chain(self.space, memory=0)
        if not self.learning:
            return Network(self.space, edges, **self._guidance)
        if len(self.space.stages) * len(self.space.rules) <= MAX_STAGES:
            edges = learn_structure(self.space, strings, "bic", SHOWN_PARENTS)
        return Network(self.space, edges, **self._guidance).fit(strings)

    def networks(self) -> dict[str, Network]:
        return {"build": self.network, "rebuild": self.strengths}

    def held(self) -> Strings:
        return np.vstack([self.niches.strings, self.survey.strings, self.awaited.strings])

    def restored(self) -> None:
        strings, owners, source_costs, is_redrawn = self.awaited
        require(is_redrawn.shape == strings.shape, is_redrawn.dtype == bool)
        require(strings.dtype == np.int32, source_costs.shape == (len(strings), 2))
        require(owners.shape == (len(strings),), abs(self.owed_to_niches) < 1e6)
        require(are_indices(owners - _SURVEY, len(self.pyramid.climbers) - _SURVEY))
        require(((self.strength_counts >= 0) & (self.strength_counts < 1e9)).all())


def _awaiting(strings: Strings, owners: int | Array) -> Awaited:
    unknown = np.full((len(strings), 2), math.inf)
    return Awaited(strings, np.full(len(strings), owners), unknown, np.zeros(strings.shape, bool))


def _joined(parts: list[Awaited]) -> Awaited:
    return Awaited(*map(np.concatenate, zip(*parts, strict=True)))
