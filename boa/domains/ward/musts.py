"""One person's hard rules as open cells, machines and tallies, and a quick row that keeps them.

This serves questions about what she could work at all. The search for a roster does not use it.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from boa.domains.ward.model import OFF, Constraint, Ward
from boa.domains.ward.terms import CellTerm, Either, Machine, SumTerm, Term, WeekendTerm

_MOST_STEPS_A_DAY = 30
"""Past this much backtracking, an exact method is quicker."""

Steps = dict[tuple[Machine, ...], dict[Hashable, tuple[Hashable, ...]]]
"""For each set of machines, what follows a day, their states and a choice. People share them."""


@dataclass(frozen=True, eq=False)
class Tally:
    """Bounds on what some days add up to."""

    amounts: dict[int, tuple[int, ...]]
    """By day and choice."""
    least: int = 0
    most: int | None = None
    spans: Sequence[range] = ()
    """If any, each of these adds its largest amount once, as a weekend does."""

    @classmethod
    def of(cls, ward: Ward, term: SumTerm | WeekendTerm) -> "Tally":
        least, most = term.bounds[:2]
        if isinstance(term, SumTerm):
            days = range(len(ward.days)) if term.days is None else sorted(term.days)
            return cls({day: term.on(day) for day in days}, least, most)
        duties = {day: ward.weekend_duties(day) for days in ward.weekends for day in days}
        amounts = {d: tuple(int(c in duties[d]) for c in sorted(ward.choices)) for d in duties}
        return cls(amounts, least, most, ward.weekends)

    @cached_property
    def key(self) -> Hashable:
        return tuple(self.amounts), tuple(self.amounts.values()), self.least, self.most, *self.spans

    @cached_property
    def units(self) -> Sequence[Sequence[int]]:
        return self.spans or [(day,) for day in self.amounts]

    def added(self, row: Sequence[int], choice: int) -> int:
        """By the choice that follows the beginning of a row."""
        day = len(row)
        if not self.spans:
            return self.amounts[day][choice]
        earlier = next((range(span.start, day) for span in self.spans if day in span), ())
        return 0 if any(self.amounts[d][row[d]] for d in earlier) else self.amounts[day][choice]

    def total(self, row: Sequence[int]) -> int:
        return self.fullest([(choice,) for choice in row])

    def fullest(self, choices: Sequence[Iterable[int]]) -> int:
        """The largest total, given each day's choices and nothing else."""
        return sum(
            max((self.amounts[day][c] for day in days for c in choices[day]), default=0)
            for days in self.units
        )

    def lies_within(self, other: "Tally") -> bool:
        return bool(self.spans) >= bool(other.spans) and all(
            day in other.amounts and all(map(int.__le__, own, other.amounts[day]))
            for day, own in self.amounts.items()
        )


class Musts:
    """What these rules leave someone. Their terms about pairs are left to the caller."""

    def __init__(self, ward: Ward, person: int, rules: Iterable[Constraint]) -> None:
        self.ward, self.person = ward, person
        self.open = [set(ward.choices) for _ in ward.days]
        self.machines: list[Machine] = []
        self.tallies: list[Tally] = []
        self.either: list[Either] = []
        for rule in rules:
            for term in rule.terms(ward):
                self._take(term)
        for day, choice in enumerate(ward.published[person] if ward.published else ()):
            if day < ward.first_open:
                self.open[day] = {choice}

    @property
    def key(self) -> Hashable:
        """All that decides which rows keep them."""
        machines = (*self.machines, *(either.machine for either in self.either))
        cells, history = tuple(map(frozenset, self.open)), self.ward.people[self.person].history
        return (
            cells,
            machines,
            tuple(history),
            self.ward.first_open,
            *(own.key for own in self.tallies),
        )

    def _take(self, term: Term) -> None:
        match term:
            case CellTerm() if term.person == self.person:
                for day in [term.days] if isinstance(term.days, int) else term.days:
                    self.open[day] -= term.choices
            case Machine():
                self.machines.append(term)
            case Either():
                self.either.append(term)
            case SumTerm() | WeekendTerm():
                self.tallies.append(Tally.of(self.ward, term))

    def start(self, machine: Machine) -> Hashable:
        return machine.start(self.ward.people[self.person].history)

    def step(self, machine: Machine, state: Hashable, day: int, choice: int) -> Hashable | None:
        """None if the choice breaks its rule, on a day that can still change."""
        state, breaches = machine.step(state, choice, tuple(day in on for on in machine.scopes))
        return None if breaches and day >= self.ward.first_open else state

    def upper_bound(self, tally: Tally) -> int:
        ceilings = (t.most for t in self.tallies if t.most is not None and tally.lies_within(t))
        return min([tally.fullest(self.open), *ceilings])

    def greedy_row(self, goals: Sequence[Tally], known: Steps) -> list[int] | None:
        """A row that heads for the goals' minimums, and keeps all but her own minimums.

        With None there may still be one, since a state that led nowhere is not tried again.
        """
        machines = (*self.machines, *(either.machine for either in self.either))
        after = known.setdefault(machines, {})
        tallies = [*goals, *self.tallies]
        active = defaultdict(list)
        for at, tally in enumerate(tallies):
            for day in tally.amounts:
                active[day].append(at)
        totals, row, seen = [0] * len(tallies), list[int](), set[Hashable]()
        ends = [max(goal.amounts, default=0) + 1 for goal in goals]

        def moves(states: tuple[Hashable, ...]) -> Iterator[tuple[Hashable, ...]]:
            """Takes each choice for the next day in turn, and takes it back."""
            day = len(row)
            added = {
                c: {at: tallies[at].added(row, c) for at in active[day]} for c in self.open[day]
            }

            def worth(choice: int) -> tuple[float, int]:
                gain = sum(
                    amount
                    * max(0, goals[at].least - totals[at])
                    / goals[at].least ** 2
                    / (ends[at] - day)
                    for at, amount in added[choice].items()
                    if at < len(goals) and goals[at].least
                )
                return -gain, sum(added[choice].values()) + (choice != OFF)

            for choice in sorted(added, key=worth):
                adding = added[choice].items()
                if any(_exceeds(tallies[at], totals[at] + amount) for at, amount in adding):
                    continue
                if (following := after.get(key := (day, states, choice))) is None:
                    steps = zip(machines, states, strict=True)
                    following = after[key] = tuple(self.step(*own, day, choice) for own in steps)
                if None in following or (day, following) in seen:
                    continue
                seen.add((day, following))
                row.append(choice)
                for at, amount in adding:
                    totals[at] += amount
                yield following
                row.pop()
                for at, amount in adding:
                    totals[at] -= amount

        stack = [moves(tuple(map(self.start, machines)))]
        while stack and len(seen) < _MOST_STEPS_A_DAY * len(self.open):
            if (following := next(stack[-1], None)) is None:
                stack.pop()
            elif len(row) == len(self.open):
                return row
            else:
                stack.append(moves(following))
        return None


def _exceeds(tally: Tally, total: int) -> bool:
    return tally.most is not None and total > tally.most
