"""What a person's next week would cost by a ward's rules, given her days so far.

Costs here are doubts: a doubt of 1 makes a week e times less likely to be taken.
"""

from collections.abc import Hashable

import numpy as np

from boa.domains.ward.model import HARD, Ward, Weight
from boa.domains.ward.terms import CellTerm, Either, Machine, SumTerm
from boa.model.arrays import Array, Floats

_POINTS = 4
_MOST_DOUBT = 14
"""Of one rule in a week. A good week with a cell to mend is better than a strange one."""
_OF_CELLS = 2.5
"""Wishes count for more, since the search seldom pays to mend one with two changed cells."""


def doubt(points: Weight) -> float:
    return _MOST_DOUBT if points is HARD else min(points / _POINTS, _MOST_DOUBT)


class Outlook:
    """It does not see floors, weekends or pairs of people. Those are left to the search."""

    def __init__(self, ward: Ward) -> None:
        self._cells = np.zeros((len(ward.people), len(ward.days), len(ward.choices)), np.float32)
        self._machines: list[list[tuple[Machine, float]]] = [[] for _ in ward.people]
        self._states: list[list[Hashable]] = [[] for _ in ward.people]
        self._sums: list[list[tuple[SumTerm, float]]] = [[] for _ in ward.people]
        self._rows: list[list[int]] = [[] for _ in ward.people]
        for rule in ward.rules:
            if rule.label == "habits":
                continue  # The past weeks have them already.
            person, each = rule.person, doubt(rule.weight)
            for term in rule.terms(ward):
                term = term.machine if isinstance(term, Either) else term
                if isinstance(term, CellTerm):
                    days = np.atleast_1d(term.days).astype(int)
                    self._cells[term.person, days[:, None], list(term.choices)] += each * term.times
                elif isinstance(term, Machine):
                    self._machines[person].append((term, each))
                    self._states[person].append(term.start(ward.people[person].history))
                elif isinstance(term, SumTerm) and term.bounds.most is not None:
                    self._sums[person].append((term, each))

    def of_cells(self, person: int, first: int, weeks: Array) -> Floats:
        """Of each of several weeks, by the rules about single days."""
        days = first + np.arange(weeks.shape[1])
        return _OF_CELLS * self._cells[person, days, weeks].sum(axis=1)

    def of_week(self, person: int, first: int, week: Array) -> float:
        """By the other rules."""
        total, row = self._run(person, first, week.tolist())[1], self._rows[person] + week.tolist()
        for term, each in self._sums[person]:
            days = (day for day in range(len(row)) if term.days is None or day in term.days)
            amounts = [(day, term.on(day)[row[day]]) for day in days]
            over = sum(amount for _, amount in amounts) - (term.bounds.most or 0)
            new = sum(amount for day, amount in amounts if day >= first)
            total += min(each * max(0, min(over, new)) / term.bounds.unit, _MOST_DOUBT)
        return total

    def advance(self, first: int, weeks: Array) -> None:
        for person, week in enumerate(weeks.tolist()):
            self._states[person] = self._run(person, first, week)[0]
            self._rows[person] += week

    def _run(self, person: int, first: int, week: list[int]) -> tuple[list[Hashable], float]:
        states, total = [], 0.0
        for (machine, each), state in zip(
            self._machines[person], self._states[person], strict=True
        ):
            count = 0
            for day, choice in enumerate(week, first):
                in_scopes = tuple(day in days for days in machine.scopes)
                state, breaches = machine.step(state, choice, in_scopes)
                count += breaches
            total += min(each * count, _MOST_DOUBT)
            states.append(state)
        return states, total
