"""The ward's primal heuristic: round the LP of a window to whole rows, again and again.

A dive usually fixes one column at a time (Sadykov and others, 2019). Here a growing bias leads
everyone at once to the cells that she already leans to, while new columns are still generated.
"""

import math

import numpy as np

from boa.domains.ward.kernels.arrays import Roster
from boa.domains.ward.mending import Mending
from boa.domains.ward.pressures import Pressures
from boa.domains.ward.relaxation import LP_DEPTH, RootRelaxation
from boa.domains.ward.workspace import as_found, new_roster, set_roster
from boa.model.arrays import Floats
from boa.model.batches import BATCH_WORK
from boa.model.state import require
from boa.model.steps import Found, Subsolver

_DEEPEST, _DEEPEST_WITH_GAPS = 1.4, 1.8
_LAST_MOMENT = 0.99
"""A dive that is still going this late is rounded as it stands, or its work would be lost."""
_NEARLY_WHOLE = 0.93
"""From this mean weight of the heaviest rows, each round's roster is scored."""
_ROUNDING = 0.4
"""From this part of a dive's way, a gap is no longer a fraction that prices will even out."""
_LEAST_PART = 0.6
"""No dive begins with less of the budget left than this part of what the last one took."""


class Dives(Subsolver):
    """It starts where the root left off, and lets it go on before each dive over all days."""

    STATE = (
        *("prices", "latest", "rounded", "pressures", "mending", "is_diving", "is_scored"),
        *("is_rough", "began", "took", "known", "done"),
    )
    name = "dive"

    def __init__(self, root: RootRelaxation) -> None:
        self.root, self.ward, self.windows, self.master = root, root.ward, root.windows, root.master
        self.trial, self.rounded = new_roster(self.ward), new_roster(self.ward)
        """The roster of the latest round, and the best of this window's."""
        self.latest = new_roster(self.ward)
        """What the last dive over all days found, as far as it has been mended."""
        self.prices: Floats = np.zeros(len(self.ward.demand.least))
        self.is_diving, self.is_scored = True, False
        self.pressures = Pressures(self.master, self.windows.settings)
        self.mending = Mending(self.windows, self.master.people)
        self.began = self.took = 0.0
        """The progress when the last dive over all days began, and how much it took."""
        self.known: list[float] = []
        """The best rank when the last window ended."""

    def restored(self) -> None:
        require(all(isinstance(number, float) for number in self.known))
        for roster in (self.latest, self.rounded):
            set_roster(self.ward, roster, roster.choice)

    def advance(self, best: Found, progress: float, rng: np.random.Generator) -> Found | None:
        windows, master, self.is_rough = self.windows, self.master, False
        if not self.is_diving and not self._open_next(best, progress, rng):
            self.done = True
            return None
        if not self.root.done:
            self.root.advance(best, progress, rng)
            self.prices[:] = master.pool.dual
            if self.root.done:
                master.shake(rng)
            return None
        batch_end = windows.work + BATCH_WORK
        while windows.work < batch_end:
            way = (windows.depth - LP_DEPTH) / (1 - LP_DEPTH)
            bias, pair_price = self.pressures.at(way, self.is_scored)
            pair_price = math.inf if self.mending.holds_pairs else pair_price
            work, ends_round = master.iterate(bias, pair_price, way > _ROUNDING, rng)
            windows.work += work
            if ends_round and self._is_over(best, way, progress):
                return self._end_window(best, progress)
        return None

    def _open_next(self, best: Found, progress: float, rng: np.random.Generator) -> bool:
        """Open a part of the latest roster or, if that is not worth mending, the next window."""
        windows, master, root = self.windows, self.master, self.root
        is_ending = 1 - progress < _LEAST_PART * self.took and windows.settings.mending_sweeps > 0
        was_polished = list(best.rank) < self.known
        if was_polished or (is_ending and best.rank < as_found(self.latest).rank):
            set_roster(self.ward, self.latest, best.schedule)
        self.is_diving, self.is_scored = True, False
        if is_ending or self.mending.is_worthwhile(as_found(self.latest), best):
            root.open_part(self.latest.choice, self.mending.take_part(progress, rng))
            master.shake(rng)  # Otherwise it would mostly return to the rows that it began with.
            return True
        self.mending.stop()
        if not windows.starts:
            gaps = best.shortfall, root.least_shortfall
            self.pressures.prepare_sweep(windows.sweeps, *gaps, self.prices)
        if not windows.move_on(progress, rng):
            return False
        root.open_window(best.schedule)
        master.discount_gaps(self.pressures.discount)
        self.began = progress
        return True

    def _is_over(self, best: Found, way: float, progress: float) -> bool:
        """Whole rows may yet change, as the prices of gaps and of broken pairs go on rising."""
        windows, master = self.windows, self.master
        if (
            way < 0 and not self.mending.is_on
        ) or not self.prices.any():  # Rounding bends the duals.
            self.prices[:] = master.pool.dual
        windows.deepen(progress)
        has_gaps = not self.is_scored or self.rounded.shortfall[0] > best.shortfall
        is_late = windows.depth >= (_DEEPEST_WITH_GAPS if has_gaps else _DEEPEST)
        is_late |= progress > _LAST_MOMENT
        if not is_late and (way < 0 or master.wholeness < _NEARLY_WHOLE):
            return False
        set_roster(self.ward, self.trial, master.heaviest())
        if not self.is_scored:
            self.pressures.note_nearly_whole(way)
        if not self.is_scored or _is_better(self.trial, self.rounded):
            self.rounded, self.trial, self.is_scored = self.trial, self.rounded, True
        is_settled = master.is_whole and not master.is_closing_gap
        return is_late or (is_settled and as_found(self.rounded).violation <= best.violation)

    def _end_window(self, best: Found, progress: float) -> Found:
        windows, mending, self.is_diving = self.windows, self.mending, False
        has_gained = _is_better(self.rounded, self.latest)
        if not mending.is_on or not _is_better(self.latest, self.rounded):
            set_roster(self.ward, self.latest, self.rounded.choice)
        found = as_found(self.latest)
        if mending.is_on:
            mending.note_part(has_gained)
        else:
            self.pressures.note_dive(int(found.shortfall))
            self.took = (progress - self.began) * windows.is_all_days
            windows.note_cost(found.cost)
            mending.note_dive()
        self.known = list(map(float, min(best.rank, found.rank)))
        is_flawed = found.rank[:2] > (0, self.root.least_shortfall) and not mending.is_on
        self.is_rough = not windows.starts and (is_flawed or not mending.is_worthwhile(found, best))
        return found


def _is_better(roster: Roster, other: Roster) -> bool:
    return as_found(roster).rank < as_found(other).rank
