"""A legal row for one person, by a greedy walk through the days that backs out of dead ends."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from operator import gt

from boa.domains.ward.model import OFF
from boa.domains.ward.musts import Musts, Tally
from boa.domains.ward.terms import Machine

_MOST_STEPS_A_DAY = 30
"""Past this much backtracking, a beam is quicker."""

_Amounts = tuple[int, ...]
"""By choice."""
_States = tuple[Hashable, ...]


def quick_row(musts: Musts, goals: Sequence[Tally], patience: float = 0) -> list[int] | None:
    """A row that heads for the goals' minimums, and keeps all her musts but her own minimums.

    A goal waits until it lacks `patience` of what its remaining days could add. With None there
    may still be a row, since a state that led nowhere is not tried again.
    """
    days, count, first_open = len(musts.open), len(musts.ward.choices), musts.ward.first_open
    machines = (*musts.machines, *(either.machine for either in musts.either))
    together = _together(machines, days, first_open)
    tallies = [*goals, *musts.tallies]
    totals, counted = beyond_the_unavoidable(musts, tallies)
    ends = [max(goal.amounts, default=0) + 1 for goal in goals]
    most = [math.inf if tally.most is None else tally.most for tally in tallies]
    row, seen = list[int](), set[Hashable]()

    def moves(state: int) -> Iterator[int]:
        """Takes each choice for the next day in turn, and takes it back."""
        day, active, spent, pulls = len(row), [], [], []
        for at, amounts, earlier in counted[day]:
            if earlier and any(tallies[at].amounts[d][row[d]] for d in earlier):
                continue
            active.append((at, amounts, most[at] - totals[at]))
            spent.append(amounts)
            lack = goals[at].least - totals[at] if at < len(goals) else 0
            if lack > 0 and lack > patience * max(amounts) * (left := ends[at] - day):
                pulls.append((amounts, lack / goals[at].least ** 2 / left))
        if len(pulls) == 1:  # Its strength then makes no difference to the order.
            pulls = [(pulls[0][0], 1)]
        allowed, day_type = musts.open[day], together.day_types[day]
        for choice in _by_worth(count, tuple(pulls), tuple(spent)):
            following = together[state, day_type, choice] if choice in allowed else None
            if following is None or (day, following) in seen:
                continue
            for _, amounts, room in active:
                if amounts[choice] > room:
                    break
            else:
                seen.add((day, following))
                row.append(choice)
                for at, amounts, _ in active:
                    totals[at] += amounts[choice]
                yield following
                row.pop()
                for at, amounts, _ in active:
                    totals[at] -= amounts[choice]

    if any(map(gt, totals, most)):
        return None
    stack = [moves(together.number(tuple(map(musts.start, machines))))]
    while stack and len(seen) < _MOST_STEPS_A_DAY * days:
        if (following := next(stack[-1], None)) is None:
            stack.pop()
        elif len(row) == days:
            return row
        else:
            stack.append(moves(following))
    return None


class _Together(dict[tuple[int, int, int], int | None]):
    """Machines as one: the next state by state, type of day and choice. None if a rule breaks."""

    def __init__(self, machines: tuple[Machine, ...], days: int, first_open: int) -> None:
        self._steps = [followed(machine, days) for machine in machines]
        self._first_open, first_like = first_open, dict[Hashable, int]()
        traits = ((d < first_open, *(own[d] for _, own in self._steps)) for d in range(days))
        self.day_types = [first_like.setdefault(own, day) for day, own in enumerate(traits)]
        self._numbers: dict[_States, int] = {}
        self._states: dict[int, _States] = {}

    def number(self, states: _States) -> int:
        number = self._numbers.setdefault(states, id(states))  # Safe between threads.
        self._states.setdefault(number, states)
        return number

    def __missing__(self, key: tuple[int, int, int]) -> int | None:
        (number, day, choice), after = key, []
        for (step, scopes), state in zip(self._steps, self._states[number], strict=True):
            state, breaches = step(state, choice, scopes[day])
            if breaches and day >= self._first_open:
                return self.setdefault(key, None)
            after.append(state)
        return self.setdefault(key, self.number(tuple(after)))


_together = lru_cache(maxsize=32)(_Together)
"""Most people have the same machines."""


def beyond_the_unavoidable(
    musts: Musts, tallies: Sequence[Tally]
) -> tuple[list[int], list[list[tuple[int, _Amounts, Sequence[int]]]]]:
    """The totals that her pins make, so that no ceiling is spent before them, and what is left.

    That is, by day: each tally's number, its further amounts, and the earlier days of its span.
    """
    totals = [0] * len(tallies)
    counted: list[list[tuple[int, _Amounts, Sequence[int]]]] = [[] for _ in musts.open]
    pinned = {day: own for day, own in enumerate(musts.open) if OFF not in own}
    for at, tally in enumerate(tallies):
        least = {
            day: min((tally.amounts[day][choice] for choice in pinned[day]), default=0)
            for day in pinned.keys() & tally.amounts.keys()
        }
        for span in tally.spans:
            if any(map(least.get, span)):
                totals[at] += 1
                continue
            for day in span:
                counted[day].append((at, tally.amounts[day], range(span.start, day)))
        for day, amounts in () if tally.spans else tally.amounts.items():
            if day in least:
                totals[at] += least[day]
                amounts = tuple(amount - least[day] for amount in amounts)
            counted[day].append((at, amounts, ()))
    return totals, counted


@lru_cache(maxsize=4096)
def _by_worth(
    count: int, pulls: tuple[tuple[_Amounts, float], ...], spent: tuple[_Amounts, ...]
) -> list[int]:
    """The choices that gain most for the goals come first, and then those that use up least."""

    def worth(choice: int) -> tuple[float, int]:
        gain = sum(amounts[choice] * strength for amounts, strength in pulls)
        return -gain, sum(amounts[choice] for amounts in spent) + (choice != OFF)

    return sorted(range(count), key=worth)


@lru_cache(maxsize=128)
def followed(
    machine: Machine, days: int
) -> tuple[Callable[..., tuple[Hashable, int]], list[tuple[bool, ...]]]:
    """Its steps, remembered for all who share it, and the scopes that each day is in."""
    scopes = machine.scopes
    by_day = [tuple([day in own for own in scopes]) for day in range(days)]
    return lru_cache(maxsize=8192)(machine.step), by_day
