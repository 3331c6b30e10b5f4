"""The cells that rules are learned from, and what chance would have put in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from boa.domains.ward.learning.behaviour import usual_heads
from boa.domains.ward.learning.evidence import Tally
from boa.domains.ward.learning.past import LEAVE, UNKNOWN, Past
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.period import WEEK
from boa.model.arrays import Array, Floats

Step = frozenset[int]
"""The choices that match on one day of a pattern."""

FREE: Step = frozenset([OFF])
_SWEEPS = 20
_FEWEST_IN_GROUP, _MOST_GROUPS = 3, 12
_LEAST_SHARE = 0.015
"""Of the work, for a family that has no regular weekday to be planned."""
_LONGEST_ROTATION, _LEAST_REPEATED = 2 * WEEK, 0.98
_QUIETER = 0.85
"""How much less work Friday and Saturday must have than Saturday and Sunday, to be the weekend."""


@dataclass(frozen=True)
class Sample:
    """Each cell is a family of shifts, so that rules hold for all of its codes.

    Leave is unknown here, so that no rule comes from anyone's sickness. So is a family that is too
    rare to need cover.
    """

    past: Past
    heads: tuple[int, ...]
    """The number that each choice has in the past, `OFF` first."""
    cells: Array
    names: tuple[str, ...]
    """Of its rows."""

    @classmethod
    def of(cls, past: Past) -> "Sample":
        weekdays = past.weekdays[past.planned]
        fewest = max(2 * WEEK, _LEAST_SHARE * np.count_nonzero(past.cells[:, past.planned] > OFF))
        worked = {
            at: past.on(at)[:, past.planned] for at in sorted({s.family for s in past.shifts})
        }
        regular = [
            at
            for at, cells in worked.items()
            if at not in past.ended and (usual_heads(cells, weekdays) or cells.sum() >= fewest)
        ]
        numbers = np.full(len(past.codes) + 3, UNKNOWN)  # The last two are UNKNOWN and LEAVE.
        numbers[[OFF, *regular]] = range(len(regular) + 1)
        return cls(past, (OFF, *regular), numbers[past.families], past.names)

    @cached_property
    def codes(self) -> tuple[str, ...]:
        """Of each choice, "off" first."""
        return ("off", *(self.past.codes[at - 1] for at in self.heads[1:]))

    def on(self, shift: int) -> Array:
        """By person and day, whether she counts towards its cover, alone or with another duty."""
        return self.past.on(self.heads[shift])

    @cached_property
    def with_leave_as_off(self) -> "Sample":
        """As a solve sees a roster. It may speak against a rule, but is never its evidence."""
        rows = dict(zip(self.past.names, self.past.cells == LEAVE, strict=True))
        return replace(self, cells=np.where([rows[name] for name in self.names], OFF, self.cells))

    def only(self, people: Sequence[int]) -> "Sample":
        names = tuple(self.names[person] for person in people)
        return replace(self, cells=self.cells[list(people)], names=names)

    @property
    def weekdays(self) -> Array:
        return self.past.weekdays

    @property
    def shifts(self) -> range:
        return range(1, len(self.codes))

    @cached_property
    def work(self) -> Step:
        return frozenset(self.shifts)

    @cached_property
    def known(self) -> Array:
        return self.cells != UNKNOWN

    @cached_property
    def groups(self) -> dict[str, list[int]]:
        """The members of each section or grade that is large enough to have rules of its own."""
        members: dict[str, list[int]] = {}
        for person, groups in enumerate(self.past.groups):
            for group in groups:
                members.setdefault(group, []).append(person)
        largest = sorted(members, key=lambda group: -len(members[group]))[:_MOST_GROUPS]
        sizes = range(_FEWEST_IN_GROUP, len(self.cells))
        return {group: members[group] for group in largest if len(members[group]) in sizes}

    @cached_property
    def weekend(self) -> tuple[int, int]:
        by_weekday = self.counts.sum(axis=0)
        busy = by_weekday[:, 1:].sum(axis=1) / np.maximum(by_weekday.sum(axis=1), 1)
        return (4, 5) if busy[4] + busy[5] < _QUIETER * (busy[5] + busy[6]) else (5, 6)

    @cached_property
    def weekends(self) -> tuple[Array, Array, Array]:
        """Their first days and, by person, whether she worked each and whether that is known."""
        firsts, works = np.flatnonzero(self.weekdays[:-1] == self.weekend[0]), self.cells > OFF
        worked = works[:, firsts] | works[:, firsts + 1]
        return firsts, worked, worked | (self.known[:, firsts] & self.known[:, firsts + 1])

    @cached_property
    def rotation(self) -> int | None:
        """The days after which everyone's row repeats, if they are few."""
        for days in range(2, min(_LONGEST_ROTATION, self.cells.shape[1] // 3) + 1):
            both = self.known[:, days:] & self.known[:, :-days]
            same = both & (self.cells[:, days:] == self.cells[:, :-days])
            if same.sum() > _LEAST_REPEATED * both.sum():
                return days
        return None

    def run_length(self, choice: int) -> float:
        """The mean days in a row."""
        following = self.successions[choice]
        return following.sum() / max(1, following.sum() - following[choice])

    @cached_property
    def counts(self) -> Floats:
        """By person, weekday and choice."""
        return self.count(self.known)

    def count(self, where: Array) -> Floats:
        """The same, among some of the known cells."""
        people, days = np.nonzero(where)
        counts = np.zeros((len(self.cells), WEEK, len(self.codes)))
        np.add.at(counts, (people, self.weekdays[days], self.cells[people, days]), 1)
        return counts

    @cached_property
    def chance(self) -> Floats:
        """The probability of each choice by person and weekday, were the days in random order.

        It keeps each person's mix of codes and each weekday's, by iterative proportional fitting.
        """
        fitted = np.ones(self.counts.shape)
        for _ in range(_SWEEPS):
            for axis in (2, 1, 0):
                wanted, found = (a.sum(axis, keepdims=True) for a in (self.counts, fitted))
                fitted *= wanted / np.maximum(found, 1e-12)
        return fitted / np.maximum(fitted.sum(axis=2, keepdims=True), 1e-12)

    @cached_property
    def successions(self) -> Floats:
        """How often each choice was followed by each."""
        both = self.known[:, :-1] & self.known[:, 1:]
        counts = np.zeros((len(self.codes),) * 2)
        np.add.at(counts, (self.cells[:, :-1][both], self.cells[:, 1:][both]), 1)
        return counts

    @cached_property
    def successions_by_chance(self) -> Floats:
        followed = self.count(self.known & np.pad(self.known[:, 1:], ((0, 0), (0, 1))))
        return np.einsum("pwa,pwb->ab", followed, np.roll(self.chance, -1, axis=1))

    @cached_property
    def _shares(self) -> Floats:
        return self.counts.sum(axis=(0, 1)) / max(1, self.known.sum())

    def slip_into(self, step: Step) -> float:
        """How likely a slip is to give one of these choices, be it any code or a common one."""
        choices = list(step - {UNKNOWN})
        return min(1.0, max(len(choices) / len(self.shifts), self._shares[choices].sum()))

    def others(self, step: Step) -> Step:
        return (FREE | self.work) - step

    def matches(self, step: Step) -> Array:
        wanted = np.zeros(len(self.codes) + 1, bool)  # The last is UNKNOWN.
        wanted[list(step)] = True
        return wanted[self.cells]

    def succession(self, first: int, then: Step) -> Tally:
        """As `pattern` on two days, but quick enough for every pair of codes."""
        seen, later = self.successions, list(then)
        breaches, occasions = seen[first, later].sum(), seen[first].sum()
        by_slips = (occasions - breaches) * self.slip_into(then)
        by_slips += (seen[:, later].sum() - breaches) * self.slip_into(frozenset([first]))
        by_chance = self.successions_by_chance[first, later].sum()
        return Tally(int(occasions), int(breaches), by_chance, by_slips)

    def pattern(
        self, *steps: Step, weekday: int | None = None, beyond_habit: bool = False
    ) -> Tally:
        """How often the last step came after the others, starting on any day or on a `weekday`.

        Chance is the likelier of two planners with no such rule. One draws each day afresh. The
        other, which makes runs as a real one does, also looks at the day before. To be
        `beyond_habit`, the pattern must be one that both of them would have shown.
        """
        starts = max(0, self.cells.shape[1] - len(steps) + 1)
        days = [slice(at, at + starts) for at in range(len(steps))]
        fits = [self.matches(step)[:, day] for step, day in zip(steps, days, strict=True)]
        usable = self.known[:, days[-1]]
        if weekday is not None:
            usable = usable & (self.weekdays[days[0]] == weekday)
        misses = len(steps) - np.sum(fits, axis=0, dtype=np.int8)
        near = usable & (misses == 1)
        by_slips = sum(
            np.count_nonzero(near & ~fit) * self.slip_into(step)
            for step, fit in zip(steps, fits, strict=True)
        )
        people, firsts = np.nonzero(usable & np.all(fits[:-1], axis=0))
        last, ends = list(steps[-1]), firsts + len(steps) - 1
        afresh = self.chance[:, :, last].sum(axis=2)[people, self.weekdays[ends]].sum()
        rates = self.successions[:, last].sum(axis=1) / np.maximum(self.successions.sum(axis=1), 1)
        chained = rates[self.cells[people, ends - 1]].sum() if len(steps) > 2 else 0
        breaches = int(np.count_nonzero(usable & (misses == 0)))
        return Tally(
            len(people), breaches, (min if beyond_habit else max)(afresh, chained), by_slips
        )
