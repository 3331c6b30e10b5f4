"""The heuristic for long rosters: mean-field annealing over all days at once.

Everyone holds a share of each cell, and answers the prices with a smoothed shortest path. First the
smoothing cools, which nearly solves the LP and gives a bound. A growing bias towards her own shares
then makes them whole, as in graduated assignment (Gold and Rangarajan, 1996). Totals are only
priced, so the rows that end a little off their limits are mended.
"""

import math

import numpy as np

from boa.domains.ward.kernels.arrays import Packed
from boa.domains.ward.kernels.mending import mend
from boa.domains.ward.settings import WardSettings
from boa.domains.ward.smoothed_lp import SmoothedLP
from boa.domains.ward.workspace import as_found, cheapest_rule, new_pricer, new_roster, set_roster
from boa.jit import splitmix
from boa.model.arrays import Floats
from boa.model.batches import BATCH_WORK
from boa.model.state import require
from boa.model.steps import Found, Relaxation

_HOT = 0.4
"""The first smoothing, as a share of the dearest cover, so that duals can rise that far."""
_COLD, _LAST_BIAS = 0.25, 0.7
"""In cost scales. The bias starts as large as the cold smoothing."""
_LP_DEPTH, _BOUNDED_DEPTH, _DEEPEST = 0.35, 0.6, 1.3
"""Depth goes from 0 to about 1 in a pass. Bounds are best just after the LP's end."""
_WHOLE = 0.999
_FIRST_SWEEPS, _GROWTH, _MOST_PASSES = 250, 4, 4
_SWEEPS_A_BOUND = 40


class MeanField(Relaxation):
    """It makes several passes, each slower than the last, so that a good roster comes early."""

    STATE = (
        *("lp", "roster", "passes", "sweeps", "planned", "depth", "began", "progress"),
        *("mended", "bound", "done"),
    )
    name = "mean field"

    def __init__(self, ward: Packed, settings: WardSettings) -> None:
        self.ward, self.share = ward, settings.mean_field_share
        self.cold = _COLD * ward.cost_scale
        self.hot = max(self.cold, _HOT * ward.demand.under.max(initial=0))
        self.lp = SmoothedLP(ward)
        self.prices: Floats = self.lp.field.dual
        self.roster = new_roster(ward)
        self.pricer = new_pricer(ward, settings, ward.cells.penalty.shape[1])
        self.rule = cheapest_rule(ward)
        self.passes, self.sweeps, self.planned = 0, 0, float(_FIRST_SWEEPS)
        self.depth = 0.0
        self.began = self.progress = 0.0
        """The progress when this pass began, and after its last sweep."""
        self.mended = -1
        """How many rows of the rounded roster are mended, or -1 until there is one."""

    def restored(self) -> None:
        require(-1 <= self.mended < len(self.roster.choice), 0 <= self.depth < math.inf)
        require(self.planned >= 1, self.sweeps >= 0, 0 <= self.began <= 1, 0 <= self.progress <= 1)
        set_roster(self.ward, self.roster, self.roster.choice)

    def advance(self, best: Found, progress: float, rng: np.random.Generator) -> Found | None:
        if self.mended >= 0:
            return self._mend_some(best, progress, rng)
        work = 0.0
        while work < BATCH_WORK and self.mended < 0:
            spent, ends_sweep = self.lp.visit_next(self._smoothing, self._bias, rng)
            work += spent
            if ends_sweep:
                self._deepen(progress)
        return None

    @property
    def _smoothing(self) -> float:
        return float(self.hot * (self.cold / self.hot) ** min(1, self.depth / _LP_DEPTH))

    @property
    def _bias(self) -> float:
        """It rises much faster past depth 1, where only dear wishes hold shares apart."""
        rise = (min(self.depth, _DEEPEST) - _LP_DEPTH) / (1 - _LP_DEPTH)
        return 0.0 if rise < 0 else self.cold * (_LAST_BIAS / _COLD) ** max(rise, rise**4)

    def _deepen(self, progress: float) -> None:
        """After a sweep. A pass that would overrun its share of the budget goes down faster."""
        allowance = max(self.share - self.began, 1e-9)
        self.depth += max(1 / self.planned, (progress - self.progress) / allowance)
        self.sweeps, self.progress = self.sweeps + 1, progress
        if _LP_DEPTH < self.depth < _BOUNDED_DEPTH and self.sweeps % _SWEEPS_A_BOUND == 0:
            self.bound = max(self.bound, self.lp.bound())
        if self.depth >= _DEEPEST or (self.depth > _LP_DEPTH and self.lp.wholeness() > _WHOLE):
            set_roster(self.ward, self.roster, self.lp.rounded())
            self.mended = 0

    def _mend_some(self, best: Found, progress: float, rng: np.random.Generator) -> Found | None:
        roster, work, former = self.roster, self.pricer.table.work, np.empty_like(self.pricer.row)
        work[0] = 0
        for person in range(self.mended, len(roster.choice)):
            if work[0] > 1000 * BATCH_WORK:
                return None
            held = self.ward, roster, self.pricer, self.rule
            if not mend(*held, person, former, splitmix.seeded(rng)):
                # One illegal row would make the whole roster worthless.
                roster.choice[person] = best.schedule[person]
                set_roster(self.ward, roster, roster.choice)
            self.mended += 1
        self._plan_next_pass(progress)
        return as_found(roster)

    def _plan_next_pass(self, progress: float) -> None:
        """If there is no room for two more passes, the next takes all that is left."""
        affordable = self.sweeps * (self.share - progress) / max(progress - self.began, 1e-9)
        self.passes += 1
        self.done = self.passes >= _MOST_PASSES or affordable < self.sweeps
        self.planned *= _GROWTH
        if affordable < (1 + _GROWTH) * self.planned:
            self.planned *= 1 + _GROWTH
        self.sweeps, self.depth, self.mended = 0, 0.0, -1
        self.began = self.progress = progress
