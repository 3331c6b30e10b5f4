"""The restricted master LP of column generation, for one window of days with the others fixed.

It is solved a batch at a time, by the first-order method in `kernels/columns.py`.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from boa.domains.ward.kernels import columns
from boa.domains.ward.kernels.arrays import BROKEN, HOURS, WEEKENDS, WEIGHT, Packed
from boa.domains.ward.settings import WardSettings
from boa.domains.ward.slopes import NEAR_CAP, Slopes
from boa.domains.ward.workspace import new_pricer, new_roster, set_roster
from boa.jit import splitmix
from boa.model.arrays import Array, Floats, Schedule
from boa.model.batches import BATCH_WORK
from boa.model.state import Stateful, are_indices, require

_NOISE = 0.01  # In cost scales. It breaks ties, so that equal people get different columns.
_WHOLE_ROW = 0.99
_WORK_OF_CALL = 100.0


class RestrictedMaster(Stateful):
    """A convex mix of rows for each person, and a dual for each cover row."""

    STATE = (
        *("roster", "pool", "slopes", "multipliers", "weekend_prices"),
        *("start", "end", "is_free", "queue", "sweeps", "work_of_visit", "discount"),
    )

    def __init__(self, ward: Packed, settings: WardSettings, days: int) -> None:
        self.people, _, choices = ward.cells.penalty.shape
        self.ward = ward
        self.roster = new_roster(ward)
        self.pricer = new_pricer(ward, settings, days)
        self.multipliers = self.pricer.sides.multiplier
        self.weekend_prices = self.pricer.weekend_multiplier
        self.start = self.end = self.sweeps = 0
        self.is_free = np.ones(self.people, bool)
        """The others keep their rows."""
        self.queue = np.empty(0, np.int64)
        """Those whom this sweep has still to visit."""
        self.work_of_visit = BATCH_WORK
        self.urgency = 0.0
        """How far the price of a gap may rise above its cost."""
        self.discount = 1.0
        """The share of its cost at which a gap is priced."""
        self.slopes = Slopes(ward, settings)
        self.weekend_share, self.round_sweeps = settings.weekend_multiplier, settings.round_sweeps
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
            slope=np.zeros(len(ward.demand.least)),
            stride=np.zeros(len(self.multipliers)),
            worth=np.zeros((days, choices)),
        )
        self.pool.cap[:] = ward.demand.under
        self.slopes.set_in(self.pool)

    def restored(self) -> None:
        pool, (_, days, choices) = self.pool, self.ward.cells.penalty.shape
        require(0 <= self.start <= self.end <= min(days, self.start + pool.rows.shape[2]))
        require(are_indices(pool.rows, choices), are_indices(pool.size, pool.rows.shape[1] + 1))
        require(self.queue.ndim == 1, are_indices(self.queue, self.people))
        require(self.work_of_visit >= 1, self.is_free.any(), 0 < self.discount <= 1)
        set_roster(self.ward, self.roster, self.roster.choice)

    @property
    def is_whole(self) -> bool:
        """Whether everyone is down to one row."""
        return bool(self.pool.weight.max(axis=1).min() > _WHOLE_ROW)

    @property
    def wholeness(self) -> float:
        """The mean weight of everyone's heaviest row."""
        return float(self.pool.weight[self.is_free].max(axis=1).mean())

    @property
    def is_closing_gap(self) -> bool:
        """Whether the mix leaves a gap whose price is still rising."""
        demand, pool = self.ward.demand, self.pool
        is_gap = (demand.least - pool.staffed) > _WHOLE_ROW / 2
        return bool((is_gap & (pool.dual < NEAR_CAP * pool.cap)).any())

    @property
    def gap_prices(self) -> Floats:
        """By cover row, the price of a missing person, without urgency."""
        demand = self.ward.demand
        return demand.under * np.where(demand.is_minimum, self.discount, 1.0)

    def discount_gaps(self, discount: float) -> None:
        """Duals that the price of a gap has raised follow it."""
        before, ratio, self.discount = self.gap_prices, discount / self.discount, discount
        is_raised = self.pool.dual > np.minimum(before, self.gap_prices) / 2
        self.pool.dual[is_raised & (before != self.gap_prices)] *= ratio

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

    def open(self, schedule: Schedule, start: int, end: int, free: Array | None = None) -> None:
        """Begin from a roster. Duals and multipliers carry over from earlier windows."""
        set_roster(self.ward, self.roster, schedule)
        pool, rows = self.pool, schedule[:, start:end]
        self.start, self.end, self.is_free[:] = start, end, free is None
        if free is not None:
            self.is_free[free] = True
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
        worth = self.weekend_share * (demand.under * (1 - demand.is_minimum))[short].max(initial=0)
        hard = np.append(0, (sums.limits[:, WEIGHT] == BROKEN).cumsum())[sums.first_limit]
        self.weekend_prices[:] = worth * (hard[weekends + 1] > hard[weekends])

    def iterate(
        self, bias: float, pair_price: float, is_rounding: bool, rng: np.random.Generator
    ) -> tuple[float, bool]:
        """Visit the next few people. Return the work, and whether that ended a round."""
        if not len(self.queue):
            self.queue = rng.permutation(np.flatnonzero(self.is_free))
        generates = self.sweeps % self.round_sweeps == 0
        count = self.batch if generates else self.people
        people, self.queue = self.queue[:count], self.queue[count:]
        work = self.visit(people, bias, pair_price, generates, rng)
        if generates:
            self.work_of_visit = max(1.0, work / len(people))
        if not len(self.queue):
            self.slopes.step(self.pool, is_rounding)
            self.sweeps += 1
        return work + _WORK_OF_CALL, not len(self.queue) and self.sweeps % self.round_sweeps == 0

    @contextmanager
    def pricing(self, by_table: bool) -> Iterator[None]:
        """Meanwhile the exact table may guide pricing, in place of the envelope."""
        self.pricer.is_exact[0] = by_table
        try:
            yield
        finally:
            self.pricer.is_exact[0] = False

    def visit(
        self,
        people: Array,
        bias: float,
        pair_price: float,
        generates: bool,
        rng: np.random.Generator,
    ) -> float:
        """Let these people improve their mixes. Return the work."""
        demand, noise, slope = self.ward.demand, _NOISE * self.ward.cost_scale, self.slopes.least
        self.pool.cap[:] = self.gap_prices + self.urgency * demand.is_minimum
        sweep = columns.Sweep(
            self.start,
            self.end,
            1.0,
            bias,
            slope,
            pair_price * slope,
            noise,
            generates,
            self.urgency,
        )
        self._sweep(self.ward, self.pool, people, sweep, rng)
        return self.last_work

    def least_prices(
        self, ward: Packed, duals: Floats, people: Array, rng: np.random.Generator
    ) -> float:
        """These people's part of a Lagrangian bound, for this ward or one with other costs."""
        sweep = columns.Sweep(self.start, self.end, 0.0, 0.0, 0.0, 0.0, 0.0, True, 0.0)
        multipliers = self.multipliers.copy()  # Those of a bound would not suit the next visit.
        least = self._sweep(ward, self.pool._replace(dual=duals), people, sweep, rng)
        self.multipliers[:] = multipliers
        return least

    @property
    def last_work(self) -> float:
        return float(self.pricer.table.work[0]) / 1000

    def shake(self, rng: np.random.Generator) -> None:
        """Blur the columns' costs. Dives from one LP would otherwise end alike."""
        self.pool.cost[:] += self.ward.cost_scale * rng.random(self.pool.cost.shape)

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
