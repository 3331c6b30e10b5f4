"""What each choice of the next day would cost by a ward's rules, given the days so far."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache

import numpy as np

from boa.domains.ward.model import HARD, Ward
from boa.domains.ward.terms import CellTerm, Either, Machine, SumTerm
from boa.model.arrays import Array, Floats

_MUST, _PIN, _MOST = 300, 3_000, 100
"""In points. No soft rule counts for more than the last."""


@dataclass
class _Running:
    person: int
    machine: Machine
    state: Hashable
    points: float


@dataclass
class _Sum:
    person: int
    term: SumTerm
    points: float
    total: int = 0


class Outlook:
    """It does not see floors, weekends or pairs of people. Those are left to the search."""

    def __init__(self, ward: Ward) -> None:
        self._choices = range(len(ward.choices))
        self._cells = np.zeros((len(ward.days), len(ward.people), len(self._choices)), np.float32)
        self._running: list[_Running] = []
        self._sums: list[_Sum] = []
        self._steps = cache(self._step)
        machines: dict[Machine, Machine] = {}
        for rule in ward.rules:
            if rule.label == "habits":
                continue  # The odds have them already.
            points = _MUST if rule.weight is HARD else min(rule.weight, _MOST)
            for term in rule.terms(ward):
                term = term.machine if isinstance(term, Either) else term
                if isinstance(term, CellTerm):
                    each = _PIN if term.is_pin and rule.weight is HARD else points * term.times
                    days = np.atleast_1d(term.days).astype(int)
                    self._cells[days[:, None], term.person, list(term.choices)] += each
                elif isinstance(term, Machine):
                    state = term.start(ward.people[rule.person].history)
                    machine = machines.setdefault(term, term)
                    self._running.append(_Running(rule.person, machine, state, points))
                elif isinstance(term, SumTerm) and term.bounds.most is not None:
                    self._sums.append(_Sum(rule.person, term, points))

    def costs(self, day: int) -> Floats:
        """By person and choice."""
        costs = self._cells[day].astype(float)
        for each in self._running:
            costs[each.person] += each.points * self._next(each, day)[1]
        for total in self._sums:
            amounts, days = total.term.on(day), total.term.days
            most, unit = total.term.bounds.most, total.term.bounds.unit
            if (
                most is not None
                and total.total + max(amounts) > most
                and (days is None or day in days)
            ):
                over = np.clip(total.total + np.array(amounts) - most, 0, amounts) / unit
                costs[total.person] += np.minimum(total.points * over, max(total.points, _MOST))
        return costs

    def advance(self, day: int, choices: Array) -> None:
        for each in self._running:
            each.state = self._next(each, day)[0][choices[each.person]]
        for total in self._sums:
            if total.term.days is None or day in total.term.days:
                total.total += total.term.on(day)[choices[total.person]]

    def _next(self, running: _Running, day: int) -> tuple[tuple[Hashable, ...], Array]:
        in_scopes = tuple(day in days for days in running.machine.scopes)
        return self._steps(running.machine, running.state, in_scopes)

    def _step(
        self, machine: Machine, state: Hashable, in_scopes: tuple[bool, ...]
    ) -> tuple[tuple[Hashable, ...], Array]:
        states, breaches = zip(
            *(machine.step(state, c, in_scopes) for c in self._choices), strict=True
        )
        return states, np.array(breaches)
