"""The ward's exact step: solve the LP over rows, then pull it to whole rows, again and again.

A short roster is one window, and its LP gives a bound. A long one is swept window by window.
"""

import math
from typing import Any

import numpy as np

from boa.core.arrays import Floats
from boa.core.state import restore, snapshot
from boa.core.steps import Found, Relaxation
from boa.domains.ward.kernels.arrays import Packed
from boa.domains.ward.mixture import Mixture
from boa.domains.ward.packing import as_found, new_roster, set_roster
from boa.domains.ward.settings import WardSettings

_BATCH_WORK = 10_000.0
_LP_SHARE = 0.3
"""A dive goes from depth 0 to about 1. Down to here there is no pull, so it solves the LP."""
_DEEPEST = 2.0


class Dives(Relaxation):
    STATE = (
        *("mixture", "root", "prices", "bound", "done", "dives", "next_start"),
        *("depth", "allowance", "progress", "queue", "sweeps", "work_of_visit"),
    )
    name = "dive"

    def __init__(self, ward: Packed, settings: WardSettings, first_open: int) -> None:
        self.ward, self.settings = ward, settings
        self.people, self.days, _ = ward.cells.charge.shape
        self.first_open = min(first_open, self.days - 1)
        self.fits_whole = self.days - self.first_open <= settings.whole_days
        longest = self.days - self.first_open if self.fits_whole else settings.window_days
        self.mixture = Mixture(ward, settings, longest)
        self.trial = new_roster(ward)
        self.prices: Floats = np.zeros(len(ward.demand.least))
        self.root: dict[str, Any] = {}  # The whole LP, as it was before the last pull.
        self.dives = self.sweeps = 0
        self.next_start = self.first_open
        self.depth, self.allowance, self.progress = math.inf, 1.0, 0.0
        self.queue = np.empty(0, np.int64)
        self.work_of_visit = _BATCH_WORK

    def advance(self, best: Found, progress: float, rng: np.random.Generator) -> Found | None:
        if self.depth == math.inf:
            self._begin_dive(best, progress, rng)
        work = 0.0
        while work < _BATCH_WORK:
            if not len(self.queue):
                self.queue = rng.permutation(self.people)
            work += self._visit_some(rng) + 60
            if len(self.queue) or not self._end_sweep(progress, rng):
                continue
            if self.depth >= _DEEPEST or progress > 0.99 or (self._pull and self.mixture.is_whole):
                self.depth = math.inf
                set_roster(self.ward, self.trial, self.mixture.heaviest())
                return as_found(self.trial.charge, self.trial.choice)
        return None

    @property
    def _pull(self) -> float:
        if self.depth < _LP_SHARE:
            return 0.0
        rise = (self.depth - _LP_SHARE) / (1 - _LP_SHARE)
        return self.settings.pull * self.ward.grain * self.settings.pull_rise ** (rise * max(rise, 1))

    @property
    def _is_whole_roster(self) -> bool:
        return (self.mixture.start, self.mixture.end) == (self.first_open, self.days)

    def _begin_dive(self, best: Found, progress: float, rng: np.random.Generator) -> None:
        settings, open_days = self.settings, self.days - self.first_open
        self.dives += 1
        self.depth, self.progress = 0.0, progress
        self.allowance = max(0.6 * (1 - progress), 0.01)
        self.done = progress > 0.97
        by_window = open_days > settings.window_days and self.dives % (settings.polish + 1) != 1 % (settings.polish + 1)
        if self.fits_whole and not by_window:
            if self.root:
                restore(self.mixture, self.root)
            else:
                self.mixture.open(best.schedule, self.first_open, self.days)
            return
        length = min(settings.window_days, open_days)
        start = min(self.next_start, self.days - length)
        self.mixture.open(best.schedule, start, start + length)
        stride = max(1, int(length * settings.stride))
        self.next_start = start + stride
        if start + length == self.days:
            self.next_start = self.first_open
            self.next_start -= int(rng.integers(length // 2 + 1)) * 0
        self.allowance = min(self.allowance, stride / open_days / settings.passes)

    def _visit_some(self, rng: np.random.Generator) -> float:
        plans = self.sweeps % (self.settings.idle + 1) == 0
        count = max(1, int(_BATCH_WORK / self.work_of_visit)) if plans else self.people
        people, self.queue = self.queue[:count], self.queue[count:]
        work = self.mixture.visit(people, self._pull, plans, rng)
        if plans:
            self.work_of_visit = max(1.0, work / len(people))
        return work

    def _end_sweep(self, progress: float, rng: np.random.Generator) -> bool:
        """Return whether this ends a round: a sweep that plans rows, and those that only mix them."""
        self.mixture.recentre()
        self.sweeps += 1
        if self.sweeps % (self.settings.idle + 1):
            return False
        was_pulled = bool(self._pull)
        rounds = self.settings.dive_rounds * self.settings.growth ** min(self.dives - 1, 30)
        # A dive that would overrun its share of the budget goes down faster.
        self.depth += max(1 / rounds, (progress - self.progress) / self.allowance)
        self.progress = progress
        if self._pull and not was_pulled:
            self.prices[:] = self.mixture.pool.centre
            if self._is_whole_roster:
                self.bound = max(self.bound, self.mixture.bound(rng))
                self.root = snapshot(self.mixture)
        return True
