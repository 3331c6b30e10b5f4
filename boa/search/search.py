"""One seeded search: its phases take their turns, and it keeps the best that any of them finds."""

import sys
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from boa.model.arrays import Schedule
from boa.model.problem import Solvable
from boa.model.state import Stateful, require
from boa.model.steps import NOTHING, Found
from boa.network import Network
from boa.search.methods import phases_of
from boa.search.options import Options
from boa.search.phases import Phase
from boa.search.records import Moment, Status, Timeline

_ROUNDING = 1e-9


class Search(Stateful):
    STATE = (
        *("phases", "timelines", "rng", "turn", "turn_began"),
        *("generation", "evaluations", "best", "history", "is_unfinished"),
    )

    def __init__(self, problem: Solvable[Any], options: Options, number: int) -> None:
        self.problem = problem
        self.options = options
        self.number = number
        self.rng = np.random.default_rng([options.seed, number])
        self.build, self.rebuild, self.slots = phases_of(problem, options, self.rng)
        self.phases = tuple(dict.fromkeys(slot.phase for slot in self.slots))
        self.timelines = Timeline("build"), Timeline("rebuild")
        self.turn, self.turn_began = 0, 0.0
        self.generation = -1  # The first population is generation 0.
        self.evaluations = 0
        self.best = NOTHING
        self.history: list[list[Any]] = []
        self.is_unfinished = False
        """Whether `best` is a schedule that was still being built."""
        self._in_generation = False

    def advance(self, progress: float) -> Found | None:
        """Do one batch of the phase whose turn it is, and return its best schedule."""
        while self._turn_is_over(progress):
            self.next_turn(progress)
        most = (self.options.budget.evaluations or sys.maxsize) - self.evaluations
        batch = self.phase.advance(self.best, self._within_turn(progress), most, self.rng)
        self.evaluations += batch.evaluations
        self.generation += batch.generations
        self._in_generation = not batch.generations
        if batch.generations:
            for timeline in self.timelines:
                if timeline.name == self.phase.name:
                    timeline.record(self.generation, self.phase.networks)
        return batch.best

    def keep(self, found: Found | None, seconds: float, step: str = "") -> None:
        """Keep a schedule if it is the best so far. `step` says where it came from."""
        if found is None:
            return
        if found.rank < self.best.rank or not self.has_schedule or self.is_unfinished:
            self.best = found.copy()
            self.is_unfinished = found is self.build.unfinished
            now = self.status(seconds)
            generation = self.generation + self._in_generation
            self.history.append(list(now._replace(generation=generation, step=step or now.step)))

    def start_from(self, schedule: Schedule) -> None:
        if self.rebuild:
            self.rebuild.rebuilder.start(schedule, self.rng)
            found = self.rebuild.rebuilder.current()
        else:
            score = self.problem.score(schedule)
            found = Found(len(score.hard), score.cost + score.steering, schedule, score.shortfall)
        self.keep(found, 0.0, "start")

    def next_turn(self, progress: float) -> None:
        self.turn += 1
        while progress >= self.slots[self.turn].until:
            self.turn += 1
        self.turn_began = progress
        self.generation = max(0, self.generation)
        priced = [phase.prices for phase in self.phases if phase.prices is not None]
        self.phase.begin(self.best, priced[-1] if priced else None, self.rng)

    def _turn_is_over(self, progress: float) -> bool:
        if self.turn == len(self.slots) - 1 or not self.build.has_built:
            return False
        is_spent = self._within_turn(progress) >= 1 or progress >= self.slots[self.turn].until
        return is_spent or self.phase.done

    def _within_turn(self, progress: float) -> float:
        share = max(self.slots[self.turn].share * (1 - self.turn_began), _ROUNDING)
        return min(1.0, max(0.0, (progress - self.turn_began) / share))

    def reason_to_stop(self, seconds: float) -> str:
        budget = self.options.budget
        if not self.has_schedule:  # The first search goes on until there is one to return.
            return "time" if self.number and budget.timed(seconds) >= 1 else ""
        if self.is_sound(self.least_shortfall):
            if reaches(self.best.cost, self.bound):
                return "optimal"
            if budget.target is not None and reaches(self.best.cost, budget.target):
                return "target"
        if self.problem.determined and self.build.has_built:
            return "determined"
        if self.turn == len(self.slots) - 1 and self.phase.done:
            return "exhausted"
        stalled = self.generation - Status._make(self.history[-1]).generation if budget.stall else 0
        for reason, used, limit in (
            ("generations", self.generation, budget.generations),
            ("evaluations", self.evaluations, budget.evaluations),
            ("stall", stalled, budget.stall),
            ("time", seconds, budget.time),
        ):
            if limit is not None and used >= limit:
                return reason
        return ""

    def is_sound(self, least_shortfall: float) -> bool:
        """Whether only the cost of its best schedule could still be better."""
        best = self.best
        return not (self.is_unfinished or best.violation or best.shortfall > least_shortfall)

    @property
    def phase(self) -> Phase:
        return self.slots[self.turn].phase

    @property
    def has_schedule(self) -> bool:
        return bool(self.history)

    @property
    def bound(self) -> float:
        return max(self.problem.bound, *(phase.bound for phase in self.phases))

    @property
    def least_shortfall(self) -> float:
        return max(phase.least_shortfall for phase in self.phases)

    @property
    def counted_progress(self) -> float:
        return self.options.budget.counted(self.generation, self.evaluations)

    def progress(self, seconds: float) -> float:
        """The share of the budget that is spent."""
        return min(1.0, max(self.counted_progress, self.options.budget.timed(seconds)))

    def status(self, seconds: float) -> Status:
        return Status(
            seconds,
            max(0, self.generation),
            self.evaluations,
            self.best.violation,
            self.best.cost,
            self.phase.name,
            self.progress(seconds),
            self.bound,
            self.best.shortfall,
        )

    def networks(self) -> dict[str, Network]:
        return {name: each for phase in self.phases for name, each in phase.networks().items()}

    def moments(self) -> dict[str, list[Moment]]:
        """Each network as it was at earlier generations."""
        now = self.networks()
        return {
            line.name: line.recall(now[line.name]) for line in self.timelines if line.name in now
        }

    def restored(self) -> None:
        require(0 <= self.turn < len(self.slots), self.has_schedule or not self.turn)
        require(0 <= self.evaluations < 2**62, -1 <= self.generation < 2**62)
        require(0 <= self.turn_began <= 1)
        TypeAdapter(list[Status]).validate_python(list(map(tuple, self.history)), strict=True)
        networks = self.networks()
        for timeline in self.timelines:
            if timeline.moments:
                timeline.check(networks[timeline.name])
        held = [self.best] if self.has_schedule else []
        if self.rebuild:
            require(self.rebuild.has_begun or self.phase is not self.rebuild)
            if self.rebuild.has_begun:
                held += [self.rebuild.rebuilder.current(), self.rebuild.rebuilder.best()]
        require(*(self.problem.accepts(found.schedule) for found in held))


def reaches(cost: float, goal: float) -> bool:
    return cost - goal <= _ROUNDING * max(abs(cost), 1e-3) and cost < np.inf
