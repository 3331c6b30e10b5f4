"""The ward's lower bounds, from the LP over whole rows. It returns no roster.

Any duals give a Lagrangian bound (Lübbecke and Desrosiers, 2005), so the LP need not converge.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from boa.domains.ward.kernels.arrays import BROKEN, WEIGHT, Demand, Packed
from boa.domains.ward.kernels.pricing import FLOAT_ERROR
from boa.domains.ward.master import RestrictedMaster
from boa.domains.ward.settings import WardSettings
from boa.domains.ward.windows import Windows
from boa.model.arrays import Array, Floats, Schedule
from boa.model.batches import BATCH_WORK
from boa.model.state import require, restore, snapshot
from boa.model.steps import Found, Relaxation

LP_DEPTH = 0.3
"""The part of a window's rounds that its LP gets. The rest are its dive's."""
_SHARE_FOR_TABLES, _CHEAP_TABLES = 0.1, 3 * BATCH_WORK
"""Of all the work so far, and the work that a bound may always take."""
_QUICK = 15.0
"""The table is quick if it takes at most this many times as long as the envelope."""
_AVERAGING = 6.0
"""The mean of the duals remembers about one in so many of an LP's rounds."""
_WHILE_DRIFTING = 0.25
"""A round counts for this much while the duals are on their way, since a dive needs them."""


class RootRelaxation(Relaxation):
    """Solves the LP over all open days, if the budget affords that, and prices a bound from it."""

    STATE = (
        *("master", "windows", "saved", "duals", "priced", "sums", "bound", "least_shortfall"),
        *("done", "is_exact", "table_work", "spent"),
    )
    name = "bound"

    def __init__(self, ward: Packed, settings: WardSettings, first_open: int) -> None:
        self.ward, days = ward, ward.cells.penalty.shape[1]
        self.windows = Windows(min(first_open, days - 1), days, settings)
        self.master = RestrictedMaster(ward, settings, self.windows.lengths[-1])
        self.prices: Floats = self.master.pool.dual
        self.duals = np.zeros_like(self.prices)
        """A fading mean. The duals swing about their best values, which weakens a bound."""
        self.saved: dict[str, Any] = {}
        """The master as the LP left it, before a dive rounded it."""
        self.is_exact, self.table_work, self.spent = False, 0.0, 0.0
        """Whether this bound uses the exact table, its work for one person, and for all so far."""
        self.priced, self.sums = 0, np.zeros(2)
        """The people who are in the bounds so far, and their parts: for cost, and for gaps."""

    def restored(self) -> None:
        require(0 <= self.priced < self.master.people, self.table_work == 0 or self.table_work >= 1)
        require(self.master.start < self.master.end or not self.windows.probed)
        if self.saved:
            now = snapshot(self.master)
            restore(self.master, self.saved)
            restore(self.master, now)

    def advance(self, best: Found, progress: float, rng: np.random.Generator) -> None:
        windows, master = self.windows, self.master
        batch_end = windows.work + BATCH_WORK
        if not windows.probed:
            windows.began = progress
        if not windows.are_probed:
            while not windows.are_probed and windows.work < batch_end:
                windows.probe(master, best.schedule, rng)
            return
        if not windows.sweeps:
            windows.move_on(progress, rng)
            self.open_window(best.schedule)
        while windows.work < batch_end and not self.done:
            if windows.depth < LP_DEPTH:
                # The bound suffers from each column that the envelope has missed.
                is_quick = 0 < self.table_work * master.people <= _QUICK * windows.round_work[-1]
                with master.pricing(is_quick and windows.depth > LP_DEPTH / 2):
                    work, ends_round = master.iterate(0.0, 0.0, False, rng)
                windows.work += work
                if ends_round:
                    windows.deepen(progress, _WHILE_DRIFTING if master.slopes.are_drifting else 1)
                    pace = min(1.0, _AVERAGING / (LP_DEPTH * windows.rounds))
                    self.duals += pace * (master.pool.dual - self.duals)
            else:
                self._price_some(best.shortfall > self.least_shortfall, rng)

    def open_window(self, schedule: Schedule) -> None:
        """Set the master to the current window. If that is all days, the LP goes on improving."""
        if self.windows.is_all_days and self.saved:
            restore(self.master, self.saved)
        else:
            self.master.open(schedule, *self.windows.current)
        self.done = not self.windows.is_all_days

    def open_part(self, schedule: Schedule, people: Array) -> None:
        """Set the master to these people in the current window, at the LP's own prices."""
        restore(self.master, self.saved)
        self.master.open(schedule, *self.windows.current, people)

    def _price_some(self, bounds_gaps: bool, rng: np.random.Generator) -> None:
        """Both bounds take duals no higher than a gap's cost, so they hold for every roster."""
        master, demand = self.master, self.ward.demand
        people = self._next_people()
        duals = np.minimum(self.duals, master.gap_prices)
        gap_duals = np.maximum(duals, 0) * demand.is_minimum
        with master.pricing(self.is_exact):
            self.sums[0] += master.least_prices(self.ward, duals, people, rng)
            work = master.last_work
            if bounds_gaps:
                self.sums[1] += master.least_prices(self._costless, gap_duals, people, rng)
            else:
                self.sums[1] = -math.inf
        self.windows.work += work
        if self.is_exact:
            self.table_work, self.spent = max(1.0, work / len(people)), self.spent + work
        self.priced += len(people)
        if self.priced == master.people:
            days, dearest = self.windows.length, gap_duals.max(initial=1e-3)
            gaps = lagrangian_bound(demand, self.sums[1:], gap_duals, days, dearest)
            self.least_shortfall = max(self.least_shortfall, gaps)
            # The gaps that no roster can avoid cost the rest of their price too.
            rest = min((demand.under - master.gap_prices)[demand.is_minimum > 0], default=0)
            known = np.array([self.sums[0], rest * self.least_shortfall])
            self.bound = max(self.bound, lagrangian_bound(demand, known, duals, days))
            self.priced, self.sums[:], self.done = 0, 0, True
            self.saved = snapshot(master)

    def _next_people(self) -> Array:
        """The exact table gives the better bound, but may take as long as a whole dive."""
        master = self.master
        if self.priced <= 1:  # The first person of all shows what a table takes.
            affordable = max(_CHEAP_TABLES, _SHARE_FOR_TABLES * self.windows.work - self.spent)
            self.is_exact = self.table_work * master.people <= affordable
        count = max(1, int(BATCH_WORK / (self.table_work or BATCH_WORK)))
        return np.arange(master.people)[self.priced :][: count if self.is_exact else master.batch]

    @cached_property
    def _costless(self) -> Packed:
        """The ward with only its hard rules."""
        cells, sequences, sums = self.ward.cells, self.ward.sequences, self.ward.sums
        limits = sums.limits.copy()
        limits[:, WEIGHT] &= -BROKEN
        return self.ward._replace(
            cells=cells._replace(penalty=cells.penalty & -BROKEN),
            sequences=sequences._replace(
                penalty=sequences.penalty & -BROKEN, edge_penalty=sequences.edge_penalty & -BROKEN
            ),
            sums=sums._replace(limits=limits),
        )


def lagrangian_bound(
    demand: Demand, least_prices: Floats, duals: Floats, days: int, unit: float = 1
) -> float:
    """The bound in whole units, given the least prices of all that the cover rows link."""
    if not np.isfinite(least_prices).all():
        return -math.inf
    parts = np.append(least_prices, duals * np.where(duals < 0, demand.most, demand.least))
    slack = FLOAT_ERROR * math.sqrt(days) * (abs(parts).sum() + 1)
    return math.ceil((parts.sum() - slack) / unit)
