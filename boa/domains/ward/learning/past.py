"""All of a ward's past rosters as one table of people by days."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from boa.domains.ward.learning.codes import Meaning
from boa.domains.ward.learning.families import Shift
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.period import WEEK
from boa.model.arrays import Array

UNKNOWN, LEAVE = -1, -2
_DISUSED = 3 * WEEK


@dataclass(frozen=True)
class Past:
    dates: tuple[date, ...]
    """Without a break, from the first day that was planned to the last."""
    names: tuple[str, ...]
    groups: tuple[tuple[str, ...], ...]
    """Each person's section and grade."""
    shifts: tuple[Shift, ...]
    """First the commonest of each family, the largest family first."""
    cells: Array
    """By person and day: a shift's number from 1, `OFF`, `LEAVE` or `UNKNOWN`."""
    staying: tuple[int, ...]
    """The people who are still there at the end."""
    planned: Array
    """Whether each day was."""
    leave_ahead: frozenset[tuple[int, date]]
    """Leave that is already entered for the days after the last."""
    last_start: date
    """The first day of the latest grid."""
    absences: Mapping[str, Meaning]
    """The codes for days off and for leave."""
    rests: Array
    """By person and day, the minutes since her shift of the day before, or NaN."""
    away_ahead: frozenset[tuple[int, date]] = frozenset()
    """Days after the last on which someone has not yet joined, or has left."""

    @cached_property
    def codes(self) -> tuple[str, ...]:
        return tuple(shift.code for shift in self.shifts)

    @cached_property
    def families(self) -> Array:
        """The cells, with each shift as the commonest of its family."""
        return np.array([OFF, *(s.family for s in self.shifts), LEAVE, UNKNOWN])[self.cells]

    @cached_property
    def held(self) -> tuple[tuple[int, ...], ...]:
        """The families of each shift. `E+OC` has that of `OC` too, if that is a code of its own."""
        family = {shift.code: shift.family for shift in self.shifts}
        parts = (map(str.strip, code.split("+")) for code in self.codes)
        return tuple(
            tuple(dict.fromkeys([shift.family, *(family[p] for p in own if p in family)]))
            for shift, own in zip(self.shifts, parts, strict=True)
        )

    def counting_as(self, shift: int) -> list[int]:
        """The shifts that fill a place on this one."""
        return [at for at, own in enumerate(self.held, 1) if shift == at or shift in own]

    def on(self, shift: int) -> Array:
        """By person and day, whether she fills such a place."""
        return np.isin(self.cells, self.counting_as(shift))

    @cached_property
    def weekdays(self) -> Array:
        return (self.dates[0].weekday() + np.arange(len(self.dates))) % WEEK

    @cached_property
    def ended(self) -> dict[int, int]:
        """Families that were worked on most days, and then not for weeks, with their last days."""
        planned, found = np.flatnonzero(self.planned), {}
        for family in {shift.family for shift in self.shifts}:
            days = np.flatnonzero(self.on(family)[:, planned].any(axis=0))
            is_over = len(days) and days[-1] < len(planned) - _DISUSED
            if is_over and 2 * np.count_nonzero(days > days[-1] - _DISUSED) > _DISUSED:
                found[family] = int(planned[days[-1]])
        return found

    def with_closed_days(self) -> "Past":
        """A weekday that no roster has, as on a sheet from Monday to Friday, is a day off."""
        cells, planned = self.cells.copy(), self.planned.copy()
        for day in np.flatnonzero(~np.isin(self.weekdays, self.weekdays[planned])):
            cells[:, day] = np.where(cells[:, day - 1] == UNKNOWN, UNKNOWN, OFF)
            planned[day] = planned[day - 1]
        return replace(self, cells=cells, planned=planned)

    def before(self, day: int) -> "Past":
        """The earlier days alone, for the people who are there after them."""
        staying = np.flatnonzero((self.cells[:, day:] != UNKNOWN).any(axis=1))
        return replace(
            self,
            dates=self.dates[:day],
            cells=self.cells[:, :day],
            staying=tuple(staying.tolist()),
            planned=self.planned[:day],
            leave_ahead=frozenset(),
            last_start=self.dates[max(0, 2 * day - len(self.dates))],
            rests=self.rests[:, :day],
        )
