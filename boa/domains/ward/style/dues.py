"""Keeps a template's counts near those that the network expects, as a planner watches her totals.

The likeliest weeks alone would give everyone too much of what she mostly does. The joins between
weeks would make runs that the planner seldom has.
"""

import numpy as np

from boa.domains.ward.model import OFF
from boa.domains.ward.style.network import LONGEST, Chances, Days
from boa.domains.ward.style.precedents import AWAY, WEEK
from boa.model.arrays import Array, Floats

_MIX, _WEEKDAYS, _OWN_RUNS = 0.3, 0.8, 0.2
"""The doubt about being one off what is due to her. It grows with the square."""
_ROLE = 1.5
"""The doubt about a day in a role, for each e times rarer that it is for her than for others."""
_GAIN, _SLACK = 8, 5
"""The doubt about one more of what has come twice as often as due, and what is added to a due."""
_RUNS = 2 * LONGEST


def _ended(days: Days) -> Array:
    """The run that each day ends, or `AWAY`."""
    return np.where(
        (days.today != AWAY) & (np.sign(days.today) != np.sign(days.before)), days.run, AWAY
    )


class OwnDues:
    """Each person's mix of shifts, her weekdays, her runs and her roles."""

    def __init__(self, chances: Chances) -> None:
        people, shifts, _ = chances.code.shape
        self._runs = chances.run * chances.ends
        self._sizes = shifts - 1, WEEK, _RUNS
        self._due, self._counts = ([np.zeros((people, n)) for n in self._sizes] for _ in range(2))
        roles = chances.code.sum(axis=1)
        self._unlike_her = _ROLE * np.maximum(0, np.log(roles.mean(axis=0) / roles) - 1)

    def expect(self, chances: Floats) -> None:
        """Of the next week, by person, day and shift. They are 0 where she is away."""
        people, days, _ = chances.shape
        self._due[0][:people] += chances[..., OFF + 1 :].sum(axis=1)
        self._due[1][:people, :days] += chances[..., OFF + 1 :].sum(axis=2)
        self._due[2][:people] += np.einsum("pds,psr->pr", chances, self._runs[:people])

    def doubts(self, person: int, weeks: Array, days: Days) -> Floats:
        """Of each of her possible weeks. How much she works in all is for her contract to say."""
        total = self._unlike_her[person, weeks].sum(axis=1)
        parts = zip(
            (_MIX, _WEEKDAYS, _OWN_RUNS), self._due, self._counts, self._in(days), strict=True
        )
        for gain, due, counts, more in parts:
            counts = counts[person] + more
            shares = due[person] / (due[person].sum() or 1)
            total += gain * ((counts - counts.sum(axis=1, keepdims=True) * shares) ** 2).sum(axis=1)
        return total

    def count(self, days: Days) -> None:
        """Everyone's week."""
        for counts, more in zip(self._counts, self._in(days), strict=True):
            counts[: len(more)] += more

    def _in(self, days: Days) -> list[Array]:
        weekdays = np.where(days.today > OFF, np.arange(days.today.shape[1]), AWAY)
        each = zip((days.today - 1, weekdays, _ended(days)), self._sizes, strict=True)
        return [(marks[..., None] == np.arange(size)).sum(axis=1) for marks, size in each]


class TeamDues:
    """The lengths of runs, and the orders of shifts over three days."""

    def __init__(self, chances: Chances) -> None:
        self._chances, self._shifts = chances, len(chances.earlier)
        self._due, self._counts = np.zeros((2, 1 + _RUNS + self._shifts**3))

    def marks(self, days: Days) -> Array:
        """For each day a number for the run that it ends, and one for its order. 0 is nothing."""
        today, _, before, earlier = days
        orders = 1 + _RUNS + (today * self._shifts + before) * self._shifts + earlier
        is_known = np.minimum(np.minimum(today, before), earlier) != AWAY
        return np.hstack([1 + _ended(days), orders * is_known])

    def expect(self, chances: Floats) -> None:
        tables = self._chances
        runs = np.einsum("ps,psr->sr", chances.sum(axis=1), tables.run[: len(chances)])
        orders = np.einsum("sr,srb->sb", runs, tables.before)[..., None] * tables.earlier
        self._due[1:] += np.r_[(runs * tables.ends).sum(axis=0), orders.ravel()]

    def count(self, marks: Array, times: int) -> None:
        np.add.at(self._counts, marks, times)

    def gains(self, marks: Array) -> Floats:
        """Of each row of marks, given the counts so far."""
        each = _GAIN * (self._due - self._counts - 0.5) / (self._due + _SLACK)
        each[0] = 0
        return each[marks].sum(axis=1)

    def doubt(self) -> float:
        return _GAIN / 2 * float(((self._due - self._counts) ** 2 / (self._due + _SLACK))[1:].sum())
