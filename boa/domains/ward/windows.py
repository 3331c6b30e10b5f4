"""How column generation spends its budget: on sweeps of the days, each slower than the last.

The first sweeps are quick whatever the budget is, so that a run can be stopped at any time. Each
takes the longest windows that it can afford.
"""

import math

import numpy as np

from boa.domains.ward.master import RestrictedMaster
from boa.domains.ward.settings import WardSettings
from boa.model.arrays import Schedule
from boa.model.batches import BATCH_WORK
from boa.model.state import Stateful, are_indices, require

_SHORTEST = 14
_NEARLY_ALL = 0.7
"""A window of this share of the days costs nearly as much as all of them, and gives no bound."""
_LONGEST_ENVELOPE = 63
"""Its errors add up with the days, so a longer window must be able to afford the exact table."""
_STRIDE = 0.8
"""Windows overlap, so that hours and weekends can move between them."""
_SHARE_OF_REST = 0.85
_FIRST_WORK = 100 * BATCH_WORK
"""What the first sweep may take. A later one may take twice what all before it did."""
_GROWTH, _GROWTH_WHILE_GAINING = 1.08, 1.6
"""Slower dives are better, until luck counts for more and many are better than a few."""
_MOST_ROUNDS = 100_000
_PROBED_PEOPLE = 6
_TOO_LARGE = 1e18


class Windows(Stateful):
    """Sweeps the open days. It first probes what a round of each length costs."""

    STATE = (
        *("round_work", "probed", "work", "starts", "start", "length", "sweeps", "rounds"),
        *("allowance", "depth", "progress", "began", "pace", "has_gained", "least_cost"),
    )

    def __init__(self, first: int, end: int, settings: WardSettings) -> None:
        self.first, self.end, self.settings = first, end, settings
        days = end - first
        doubled = (_SHORTEST << step for step in range(days.bit_length()))
        self.lengths = [*(length for length in doubled if length < _NEARLY_ALL * days), days]
        self.round_work = np.zeros(len(self.lengths))
        self.probed = 0
        self.work = 0.0
        """All that has been spent on probing, the LP and dives."""
        self.began = 0.0
        """The progress before any of that work."""
        self.starts: list[int] = []
        self.start, self.length, self.sweeps = first, days, 0
        self.rounds = float(min(settings.least_rounds, settings.dive_rounds))
        """Of each window in this sweep."""
        self.has_gained, self.least_cost = False, math.inf
        """Whether the last sweep did better than any before it, and the best that they did."""
        self.pace = 1 / self.rounds
        """The depth that a round of this window adds."""
        self.allowance = 1.0
        """The share of the budget that each window of this sweep may take."""
        self.depth = self.progress = 0.0
        """Depth goes from 0 to about 1 in each window: first its LP, and then its dive."""

    def restored(self) -> None:
        require(self.length in self.lengths, self.allowance > 0, self.sweeps >= 0)
        starts = np.subtract([*self.starts, self.start], self.first)
        require(are_indices(starts, self.end - self.length - self.first + 1))
        require(self.probed >= 0, 0 < self.pace <= 1, 1 <= self.rounds <= _MOST_ROUNDS)
        require(np.isfinite(self.round_work).all())
        require(0 <= self.work < math.inf, 0 <= self.depth < math.inf)

    @property
    def are_probed(self) -> bool:
        return self.probed >= _PROBED_PEOPLE * len(self.lengths)

    @property
    def current(self) -> tuple[int, int]:
        return self.start, self.start + self.length

    @property
    def is_all_days(self) -> bool:
        return self.length == self.lengths[-1]

    def probe(self, master: RestrictedMaster, schedule: Schedule, rng: np.random.Generator) -> None:
        """Price one more person's row, to see what it costs."""
        at, turn = divmod(self.probed, _PROBED_PEOPLE)
        if not turn:
            master.open(schedule, self.first, self.first + self.lengths[at])
        person, is_long = rng.integers(len(schedule), size=1), self.lengths[at] > _LONGEST_ENVELOPE
        with master.pricing(is_long):
            work = master.visit(person, 0.0, 0.0, True, rng)
        self.work += work
        self.round_work[at] += work * len(schedule) / _PROBED_PEOPLE
        self.probed += 1
        if is_long and not master.followed_hours(person[0]):
            self.round_work[at:], self.probed = _TOO_LARGE, _PROBED_PEOPLE * len(self.lengths)

    def move_on(self, progress: float, rng: np.random.Generator) -> bool:
        """Take the next window, unless no further sweep is worth its cost."""
        if not self.starts and not self._plan_sweep(progress, rng):
            return False
        self.start, self.pace = self.starts.pop(), 1 / self.rounds
        self.depth, self.progress = 0.0, progress
        return True

    def take(self, start: int, length: int, rounds: float, progress: float) -> None:
        """Between sweeps, take any window of the open days."""
        self.start, self.length, self.pace = self.first + start, length, 1 / rounds
        self.depth, self.progress = 0.0, progress
        self.allowance = max((1 - progress) * _SHARE_OF_REST, 1e-9)

    def deepen(self, progress: float, share: float = 1.0) -> None:
        """After a round. A window that would overrun its share of the budget goes down faster."""
        self.depth += max(share * self.pace, (progress - self.progress) / self.allowance)
        self.progress = progress

    def note_cost(self, cost: float) -> None:
        self.has_gained = self.is_all_days and cost < self.least_cost
        self.least_cost = min(self.least_cost, cost)

    def _plan_sweep(self, progress: float, rng: np.random.Generator) -> bool:
        # Until some progress has been seen, take the budget to be a thousand batches.
        budget, left = (self.work + BATCH_WORK) / (progress - self.began + 0.001), 1 - progress
        counts = [self._count(length) for length in self.lengths]
        needs = self.round_work * counts * self.settings.least_rounds
        most = budget * left * _SHARE_OF_REST
        if self.sweeps and needs.min() > most:
            return False
        most = max(min(most, max(_FIRST_WORK, 2 * self.work)), 1.2 * needs.min())
        if self.sweeps:
            doubled = min(2 * self.rounds, self.settings.dive_rounds)
            growth = _GROWTH_WHILE_GAINING if self.has_gained else _GROWTH
            self.rounds = min(max(doubled, growth * self.rounds), _MOST_ROUNDS)
        self.sweeps += 1
        self._lay_out(self.lengths[np.flatnonzero(needs <= most)[-1]], left * _SHARE_OF_REST, rng)
        return True

    def _lay_out(self, length: int, share: float, rng: np.random.Generator) -> None:
        self.length = length
        count, last = self._count(length), self.end - length
        evenly = np.linspace(self.first, last, count)
        evenly[1:-1] += rng.uniform(-1, 1, max(0, count - 2)) * self.length * (1 - _STRIDE) / 2
        direction = (-1) ** self.sweeps
        self.starts = evenly.round().clip(self.first, last).astype(int).tolist()[::direction]
        self.allowance = max(share / count, 1e-9)

    def _count(self, length: int) -> int:
        return 1 + math.ceil((self.end - self.first - length) / (length * _STRIDE))
