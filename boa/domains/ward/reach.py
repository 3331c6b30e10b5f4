"""How near each person can come to some minimums, under her own hard rules."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from boa.domains.ward.beam_rows import beam_row
from boa.domains.ward.constraints import Pair
from boa.domains.ward.model import Choices, Constraint, Ward
from boa.domains.ward.musts import Musts, Tally
from boa.domains.ward.quick_rows import quick_row

_MOST_BEAM_DAYS = 4_000
"""In all the rows that a beam plans for one ward: a few seconds. Then quick rows must do."""
_LARGE = 20_000
"""People times days. Past this a row for everyone takes seconds, which only a must is worth."""
_PATIENCE = 0.5
"""For a second quick row. An eager one may spend her hours before the later goals begin."""


class Reach:
    def __init__(self, ward: Ward, rules: Iterable[Constraint]) -> None:
        """The rules are taken as hard. None of them may be a minimum on a sum."""
        self.ward, self._beam_days = ward, 0
        self.is_large = len(ward.people) * len(ward.days) > _LARGE
        self.own: dict[int, list[Constraint]] = defaultdict(list)
        self._pairs: dict[int, list[Pair]] = defaultdict(list)
        for rule in rules:
            if isinstance(rule, Pair):
                self._pairs[rule.person].append(rule)
            else:
                self.own[rule.person].append(rule)
        self._musts: dict[int, Musts] = {}
        self._open: dict[int, list[Choices]] = {}

    def musts(self, person: int) -> Musts:
        if person not in self._musts:
            self._musts[person] = self._in_company(person)
        return self._musts[person]

    def _alone(self, person: int) -> Musts:
        return Musts(self.ward, person, self.own[person])

    def _open_alone(self, person: int) -> list[Choices]:
        if person not in self._open:
            self._open[person] = self._alone(person).open
        return self._open[person]

    def _in_company(self, person: int) -> Musts:
        """Without the cells that would break a pair, whatever the others did."""
        musts = self._alone(person)
        for pair in (pair for pair in self._pairs[person] if not pair.offset):
            others = list(map(self._open_alone, pair.people[1:]))
            for day in filter(pair.holds_on, range(self.ward.first_open, len(self.ward.days))):
                theirs = set[int]().union(*(own[day] for own in others))
                hers = musts.open[day]
                musts.open[day] = frozenset(
                    a for a in hers if any((a, b) not in pair.barred for b in theirs)
                )
        return musts

    def nearest(self, musts: Musts, goals: Sequence[Tally] = ()) -> list[int] | None:
        """A legal row that misses the goals' minimums by the least, or None if none is found."""
        answer = _answer(musts, goals)
        if answer.is_best:
            return answer.quick
        self._beam_days += len(self.ward.days)
        if self._beam_days > _MOST_BEAM_DAYS:
            return answer.quick
        if answer.best is None:
            rows = filter(None, [answer.quick, beam_row(musts, goals)])
            answer.best = min(rows, key=lambda row: _miss(row, goals), default=[])
        return answer.best or None


def quickly(musts: Musts, goals: Sequence[Tally]) -> list[int] | None:
    """A legal row that heads for the goals' minimums, if one is found with no beam."""
    return _answer(musts, goals).quick


@dataclass
class _Answer:
    is_asked: bool = False
    quick: list[int] | None = None
    is_best: bool = False
    best: list[int] | None = None
    """Of the quick row and the beam's. Empty if neither found one."""


def _answer(musts: Musts, goals: Sequence[Tally]) -> _Answer:
    if not all(musts.open):
        return _Answer(is_best=True)
    answer = _remembered((musts.key, tuple(goal.key for goal in goals)))
    if answer.is_asked:
        return answer
    least_miss = math.inf
    for patience in (0, _PATIENCE) if goals else (0,):
        if not (row := quick_row(musts, goals, patience)):
            continue
        short = [goal for goal in goals if goal.total(row) < goal.least]
        is_best = all(goal.total(row) >= musts.upper_bound(goal) for goal in short)
        if (miss := _miss(row, short)) < least_miss or is_best:
            answer.quick, answer.is_best, least_miss = row, is_best, miss
        if is_best:
            break
    answer.is_asked = True
    return answer


def _miss(row: Sequence[int], goals: Sequence[Tally]) -> float:
    return sum(1 - n / goal.least for goal in goals if (n := goal.total(row)) < goal.least)


@lru_cache(maxsize=4096)
def _remembered(question: Hashable) -> _Answer:
    """After an edit to one person's month, the questions about the others are asked again."""
    return _Answer()
