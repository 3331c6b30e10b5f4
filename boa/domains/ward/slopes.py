"""The penalty parameters of the augmented Lagrangian: how steeply a price rises with a shortage.

Steep prices reach the cost of overtime or of a gap in few rounds, but let weight move only in small
steps. So slopes follow the duals that a ward turns out to have, and how fast those still move.
"""

import numpy as np

from boa.domains.ward.kernels.arrays import Packed
from boa.domains.ward.kernels.columns import ColumnPool, update_duals
from boa.domains.ward.settings import WardSettings
from boa.model.arrays import Floats
from boa.model.state import Stateful, require

NEAR_CAP = 0.9
"""A dual approaches its cap, and never reaches it."""
_BEYOND_CAP = 1.03
"""So that a dual at its cap can still come down in a few rounds."""
_DRIFT = 0.04
"""Duals are still on their way while the mean shortage, or surplus, is over this many people."""
_STEEPER, _FLATTER, _MOST_GAIN = 1.15, 0.9, 8.0
"""With more gain, weight would move so slowly that a shortage could never end."""
_HARDER, _MOST_STUBBORN = 1.1, 100.0
_USUAL = 0.75
"""The quantile of the duals that sets the least slope. Rows that wait behind others need it."""
_DEAREST_WISH = 100.0
"""In cost scales. A row that is no minimum starts at the slope of its own cost, up to this."""


class Slopes(Stateful):
    STATE = ("gain", "stubbornness", "least")

    def __init__(self, ward: Packed, settings: WardSettings) -> None:
        self.share, self.dual_step = settings.penalty_slope, settings.dual_step
        self.demand, scale = ward.demand, self.share * ward.cost_scale
        self.least = self.flattest = settings.steepest * scale
        self.of_excess = self.share * ward.demand.over
        self.floor = np.where(ward.demand.is_minimum, 0, _DEAREST_WISH * scale)
        self.firmness = 1.0
        """On the least slope. Dives raise it while they leave gaps that could be closed."""
        self.gain = 1.0
        """On all slopes, while the duals drift."""
        self.stubbornness = np.ones(len(self.floor))
        """On the slope of each row that stays short."""

    def restored(self) -> None:
        require(1 <= self.gain <= _MOST_GAIN, 0 < self.least < 1e30)
        require(((self.stubbornness >= 1) & (self.stubbornness <= _MOST_STUBBORN)).all())

    @property
    def are_drifting(self) -> bool:
        return self.gain > 2

    def step(self, pool: ColumnPool, is_rounding: bool) -> None:
        """Move the duals after a sweep, and set the slopes for the next."""
        before = pool.dual.copy()
        update_duals(self.demand, pool, self.dual_step)
        shortage = (pool.dual - before) / (self.dual_step * pool.slope + 1e-30)
        is_free = (pool.dual > 1e-3 * self.flattest) & (pool.dual < NEAR_CAP * pool.cap)
        drifts = abs(shortage[is_free].sum()) > _DRIFT * is_free.sum() + 1 and not is_rounding
        self.gain = min(max(1.0, self.gain * (_STEEPER if drifts else _FLATTER)), _MOST_GAIN)
        is_short = is_free & (shortage > 0.5)
        self.stubbornness *= np.where(is_short, _HARDER, 1 if is_rounding else _FLATTER)
        self.stubbornness.clip(1, _MOST_STUBBORN, out=self.stubbornness)
        self.least = self.firmness * max(self.flattest, self.share * _usual(pool.dual[is_free]))
        self.set_in(pool)

    def set_in(self, pool: ColumnPool) -> None:
        """A dual near the price of a gap has as little way to go as one near 0."""
        headroom = np.where(self.demand.is_minimum, _BEYOND_CAP * pool.cap - pool.dual, np.inf)
        slopes = np.maximum(self.least, self.share * np.minimum(abs(pool.dual), headroom))
        slopes = np.maximum(slopes * self.gain * self.stubbornness, self.floor)
        pool.slope[:] = np.minimum(slopes, np.maximum(self.of_excess, self.share * pool.cap))


def _usual(duals: Floats) -> float:
    place = int(_USUAL * (len(duals) - 1))
    return float(np.partition(duals, place)[place]) if len(duals) else 0.0
