"""How hard a dive presses towards whole rows and closed gaps, as earlier dives suggest."""

import math

from boa.domains.ward.master import RestrictedMaster
from boa.domains.ward.settings import WardSettings
from boa.domains.ward.urgency import Urgency
from boa.model.arrays import Floats
from boa.model.state import Stateful, require

_BEYOND_WHOLE = 1.5
"""A dive heads for this many times the bias at which the last one became nearly whole."""
_LEAST_BIAS, _MOST_BIAS = 1e-3, 1.0
_PAIR_PRICE = 60.0
"""In biases, so that pairs come in as the dive firms up."""
_FIRMER, _SOFTER, _FIRMEST = 2.5, 0.7, 16.0
_URGENCY = 15.0
"""In costs of a gap. A dual cannot rise much further than this in one window's LP."""
_PLAIN_SWEEPS = 4
_DISCOUNT, _LEAST_DISCOUNT = 0.2, 1e-9


class Pressures(Stateful):
    STATE = (
        *("last_bias", "whole_at", "firmness", "dive_gaps", "urgency", "first_gaps"),
        *("discount", "has_margin"),
    )

    def __init__(self, master: RestrictedMaster, settings: WardSettings) -> None:
        self.master, self.rise = master, settings.bias_rise
        self.last_bias = self.whole_at = settings.first_bias * settings.bias_rise
        """The bias that a dive heads for, and that at which the latest became nearly whole."""
        self.firmness, self.dive_gaps = 1.0, 0
        self.urgencies, self.urgency, self.first_gaps = Urgency(master.ward), 0.0, 0.0
        self.discount, self.has_margin = 1.0, False
        """On the price of a gap, and whether a discounted dive has left no more than the best."""

    def restored(self) -> None:
        require(0 <= self.urgency <= self.urgencies.most, 1 <= self.firmness <= _FIRMEST)
        require(0 < self.last_bias < 1e12, 0 < self.whole_at < 1e12, 0 < self.discount <= 1)
        self._apply()

    def at(self, way: float, is_nearly_whole: bool) -> tuple[float, float]:
        """The bias and the price of a broken pair, where a dive's way goes from 0 to about 1."""
        if way < 0:
            return 0.0, 0.0
        bias = self.last_bias * self.rise ** (way - 1)
        if not is_nearly_whole:  # Past the end, only dear things hold a mix apart.
            bias *= self.rise ** (2 * max(0, way - 1))
        return bias, _PAIR_PRICE * bias * self.rise ** (4 * max(0, way - 0.8))

    def note_nearly_whole(self, way: float) -> None:
        self.whole_at = self.at(way, False)[0] or self.whole_at

    def note_dive(self, gaps: int) -> None:
        learned = math.sqrt(self.last_bias * self.whole_at * _BEYOND_WHOLE)
        self.last_bias, self.dive_gaps = min(max(_LEAST_BIAS, learned), _MOST_BIAS), gaps

    def prepare_sweep(
        self, sweeps: int, best_gaps: float, least_gaps: float, duals: Floats
    ) -> None:
        """Flat prices settle wishes best, but in a tight ward they let gaps wander for good.

        If the first sweeps leave gaps, the next is urgent. The rest are too, if that helps.
        """
        is_enough = self.dive_gaps <= best_gaps
        if self.discount == 1:
            factor = _SOFTER if is_enough else _FIRMER
            self.firmness = min(max(1.0, factor * self.firmness), _FIRMEST)
        self.has_margin |= is_enough and self.discount < 1
        if sweeps == _PLAIN_SWEEPS and best_gaps > least_gaps and not self.has_margin:
            self.urgency = min(_URGENCY * self.urgencies.least, self.urgencies.most)
            self.first_gaps = float(best_gaps)
        elif best_gaps >= self.first_gaps:
            self.urgency = 0.0
        self._set_discount(is_enough, bool(best_gaps), duals)
        self._apply()

    def _set_discount(self, is_enough: bool, has_gaps: bool, duals: Floats) -> None:
        """An LP gives up any wish for a fraction of a dear gap, which no roster can close.

        So while some gaps stay, dives look for the lowest price that leaves no more of them.
        """
        is_minimum = self.master.ward.demand.is_minimum > 0
        is_short = has_gaps and (duals > self.master.gap_prices / 2)[is_minimum].any()
        discount = self.discount * _DISCOUNT ** (1 if is_enough else -1)
        is_full = self.urgency or not is_short or math.isclose(discount, 1)
        self.discount = 1.0 if is_full else min(max(_LEAST_DISCOUNT, discount), 1.0)

    def _apply(self) -> None:
        self.master.urgency, self.master.slopes.firmness = self.urgency, self.firmness
