"""The restricted master LP of column generation, for one window of days with the others fixed.

It is solved a batch at a time, by the first-order method in `kernels/columns.py`.
"""

import numpy as np

from boa.domains.ward.kernels import columns
from boa.domains.ward.kernels.arrays import HOURS, WEEKENDS, Packed
from boa.domains.ward.settings import WardSettings
from boa.domains.ward.workspace import new_pricer, new_roster, set_roster
from boa.jit import splitmix
from boa.model.arrays import Array, Floats, Schedule
from boa.model.batches import BATCH_WORK
from boa.model.state import Stateful, are_indices, require

_NOISE = 0.01  # In cost scales. It breaks ties, so that equal people get different columns.
_WHOLE_ROW = 0.99
_NEAR_CAP = 0.9  # A dual approaches its cap, and never reaches it.
_WORK_OF_CALL = 100.0


class RestrictedMaster(Stateful):
    """A convex mix of rows for each person, and a dual for each cover row."""

    STATE = ("roster", "pool", "multipliers", "start", "end", "queue", "sweeps", "work_of_visit")

    def __init__(self, ward: Packed, settings: WardSettings, days: int) -> None:
        self.people, _, choices = ward.cells.penalty.shape
        self.ward = ward
        self.roster = new_roster(ward)
        self.pricer = new_pricer(ward, settings, days)
        self.multipliers = self.pricer.sides.multiplier
        self.start = self.end = self.sweeps = 0
        self.queue = np.empty(0, np.int64)
        """Those whom this sweep has still to visit."""
        self.work_of_visit = BATCH_WORK
        self.urgency = 0.0
        """How far the price of a gap may rise above its cost."""
        dearest = np.maximum(ward.demand.under, ward.demand.over)
        self.stiffness, self.weekend_toll = settings.stiffness, settings.weekend_toll
        self.dual_step, self.round_sweeps = settings.dual_step, settings.round_sweeps
        self.price_scale = np.minimum(dearest, settings.steepest * ward.cost_scale)
        places = self.people, settings.pool_rows
        self.pool = columns.ColumnPool(
            rows=np.zeros((*places, days), np.int8),
            cost=np.zeros(places),
            weight=np.zeros(places),
            size=np.zeros(self.people, np.int64),
            share=np.zeros((self.people, days, choices)),
            staffed=np.zeros(len(ward.demand.least)),
            dual=np.zeros(len(ward.demand.least)),
            cap=np.zeros(len(ward.demand.least)),
            slope=self.stiffness * self.price_scale,
            stride=np.zeros(len(self.multipliers)),
            worth=np.zeros((days, choices)),
        )

    def restored(self) -> None:
        pool, (_, days, choices) = self.pool, self.ward.cells.penalty.shape
        require(0 <= self.start <= self.end <= min(days, self.start + pool.rows.shape[2]))
        require(are_indices(pool.rows, choices), are_indices(pool.size, pool.rows.shape[1] + 1))
        require(self.queue.ndim == 1, are_indices(self.queue, self.people), self.work_of_visit >= 1)
        set_roster(self.ward, self.roster, self.roster.choice)

    @property
    def is_whole(self) -> bool:
        """Whether everyone is down to one row."""
        return bool(self.pool.weight.max(axis=1).min() > _WHOLE_ROW)

    @property
    def is_closing_gap(self) -> bool:
        """Whether the mix leaves a gap whose price is still rising."""
        demand, pool = self.ward.demand, self.pool
        is_gap = demand.is_minimum * (demand.least - pool.staffed) > _WHOLE_ROW / 2
        return bool((is_gap & (pool.dual < _NEAR_CAP * pool.cap)).any())

    @property
    def batch(self) -> int:
        """The number of people whom one batch can price."""
        return max(1, int(BATCH_WORK / self.work_of_visit))

    def followed_hours(self, person: int) -> bool:
        """Whether the table of her last visit had room for her hours. Without, rows are poor."""
        sums = self.ward.sums
        return bool(
            self.pricer.table.hours[0].any() == sums.amounts[sums.first[person] + HOURS].any()
        )

    def open(self, schedule: Schedule, start: int, end: int) -> None:
        """Begin from a roster. Duals and multipliers carry over from earlier windows."""
        set_roster(self.ward, self.roster, schedule)
        pool, rows = self.pool, schedule[:, start:end]
        self.start, self.end = start, end
        pool.rows[:, 0, : end - start] = rows
        pool.cost[:], pool.weight[:], pool.share[:, : end - start] = 0, 0, 0
        pool.weight[:, 0], pool.size[:], pool.staffed[:] = 1, 1, self.roster.staffed
        np.put_along_axis(pool.share[:, : end - start], rows[..., None], 1, axis=2)
        self._price_weekends()

    def _price_weekends(self) -> None:
        """While weekends outside the window are short, one that is saved here is worth something.

        Two people who each work half a weekend then give way to one who works all of it.
        """
        sums, demand = self.ward.sums, self.ward.demand
        weekends = sums.first[:-1] + WEEKENDS
        days = sums.counted[sums.calendar[weekends[0]]].copy()
        days[self.start : self.end] = False
        rows = demand.rows[np.repeat(days, demand.first[:, -1] - demand.first[:, 0])]
        short = rows[self.roster.staffed[rows] < demand.least[rows]]
        worth = self.weekend_toll * demand.under[short].max(initial=0)
        self.multipliers[weekends] = worth * (sums.aim[weekends] > 0)

    def iterate(self, bias: float, rng: np.random.Generator) -> tuple[float, bool]:
        """Visit the next few people. Return the work, and whether that ended a round."""
        if not len(self.queue):
            self.queue = rng.permutation(self.people)
        generates = self.sweeps % self.round_sweeps == 0
        count = self.batch if generates else self.people
        people, self.queue = self.queue[:count], self.queue[count:]
        work = self.visit(people, bias, generates, rng)
        if generates:
            self.work_of_visit = max(1.0, work / len(people))
        if not len(self.queue):
            self.update_duals()
            self.sweeps += 1
        return work + _WORK_OF_CALL, not len(self.queue) and self.sweeps % self.round_sweeps == 0

    def visit(self, people: Array, bias: float, generates: bool, rng: np.random.Generator) -> float:
        """Let these people improve their mixes. Return the work."""
        demand, noise = self.ward.demand, _NOISE * self.ward.cost_scale
        self.pool.cap[:] = demand.under + self.urgency * demand.is_minimum
        sweep = columns.Sweep(self.start, self.end, 1.0, bias, noise, generates, self.urgency)
        self._sweep(self.ward, self.pool, people, sweep, rng)
        return self.last_work

    def update_duals(self) -> None:
        columns.update_duals(self.ward.demand, self.pool, self.dual_step)
        # A price that has had to rise gets steeper, or it would be slow to reach a gap's cost.
        self.pool.slope[:] = self.stiffness * np.maximum(self.price_scale, abs(self.pool.dual))

    def least_prices(
        self, ward: Packed, duals: Floats, people: Array, rng: np.random.Generator
    ) -> float:
        """These people's part of a Lagrangian bound, for this ward or one with other costs."""
        sweep = columns.Sweep(self.start, self.end, 0.0, 0.0, 0.0, True, 0.0)
        return self._sweep(ward, self.pool._replace(dual=duals), people, sweep, rng)

    @property
    def last_work(self) -> float:
        return float(self.pricer.table.work[0]) / 1000

    def heaviest(self) -> Schedule:
        """The roster in which everyone takes her heaviest row."""
        pool, schedule = self.pool, self.roster.choice.copy()
        rows = pool.rows[np.arange(len(schedule)), pool.weight.argmax(axis=1)]
        schedule[:, self.start : self.end] = rows[:, : self.end - self.start]
        return schedule

    def _sweep(
        self,
        ward: Packed,
        pool: columns.ColumnPool,
        people: Array,
        sweep: columns.Sweep,
        rng: np.random.Generator,
    ) -> float:
        self.pricer.table.work[0] = 0
        held = ward, self.roster, self.pricer, pool
        return columns.visit(*held, people, sweep, splitmix.seeded(rng))
