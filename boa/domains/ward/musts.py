"""One person's hard rules as open cells, machines and tallies.

This serves questions about what she could work at all. The search for a roster does not use it.
"""

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache

from boa.domains.ward.model import Choices, Constraint, Ward
from boa.domains.ward.terms import (
    CellTerm,
    Either,
    Machine,
    PairTerm,
    SumTerm,
    Term,
    WeekendTerm,
    start_of,
)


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
        if isinstance(term, SumTerm):
            return _of_sum(term, len(ward.days))
        duties = tuple((day, ward.weekend_duties(day)) for span in ward.weekends for day in span)
        return _of_weekends(term, duties, ward.weekends, len(ward.choices))

    @cached_property
    def key(self) -> Hashable:
        days, amounts = tuple(self.amounts), tuple(self.amounts.values())
        return _token((days, amounts, self.least, self.most, *self.spans))

    @cached_property
    def units(self) -> Sequence[Sequence[int]]:
        return self.spans or [(day,) for day in self.amounts]

    def total(self, row: Sequence[int]) -> int:
        if self.spans:
            return self.fullest([(choice,) for choice in row])
        return sum([amounts[row[day]] for day, amounts in self.amounts.items()])

    def fullest(self, choices: Sequence[frozenset[int] | tuple[int]]) -> int:
        """The largest total, given each day's choices and nothing else."""
        most = {day: _largest(own, choices[day]) for day, own in self.amounts.items()}
        return sum(max(map(most.__getitem__, days)) for days in self.spans) or sum(most.values())

    def lies_within(self, other: "Tally") -> bool:
        return bool(self.spans) >= bool(other.spans) and all(
            day in other.amounts and all(map(int.__le__, own, other.amounts[day]))
            for day, own in self.amounts.items()
        )


@lru_cache(maxsize=4096)
def _largest(amounts: tuple[int, ...], choices: Iterable[int]) -> int:
    return max((amounts[choice] for choice in choices), default=0)


@lru_cache(maxsize=4096)
def _of_sum(term: SumTerm, count: int) -> Tally:
    """Many people have the same."""
    amounts = dict.fromkeys(range(count) if term.days is None else sorted(term.days), term.amounts)
    amounts.update(odd for odd in term.odd_days if odd[0] in amounts)
    return Tally(amounts, *term.bounds[:2])


@lru_cache(maxsize=256)
def _of_weekends(
    term: WeekendTerm, duties: tuple[tuple[int, Choices], ...], spans: tuple[range, ...], count: int
) -> Tally:
    amounts = {day: tuple(int(choice in own) for choice in range(count)) for day, own in duties}
    return Tally(amounts, *term.bounds[:2], spans)


@lru_cache(maxsize=8192)
def _token(_: Hashable) -> object:
    """The same for equal keys, and quicker to compare."""
    return object()


class Musts:
    """What these rules leave someone. Their terms about pairs are left to the caller."""

    def __init__(self, ward: Ward, person: int, rules: Iterable[Constraint]) -> None:
        self.ward, self.person = ward, person
        self.open = [ward.choices] * len(ward.days)
        self.machines: list[Machine] = []
        self.tallies: list[Tally] = []
        self.either: list[Either] = []
        for rule in rules:
            for term in rule.terms(ward):
                self._take(term)
        for day, choice in enumerate(ward.published[person] if ward.published else ()):
            if day < ward.first_open:
                self.open[day] = frozenset([choice])

    @cached_property
    def key(self) -> Hashable:
        """Stands for all that decides which rows keep them. They must not change after this."""
        machines = (*self.machines, *(either.machine for either in self.either))
        past = self.ward.people[self.person].history, self.ward.first_open
        return _token((tuple(self.open), machines, *past, *(own.key for own in self.tallies)))

    def keeping(self, machines: Iterable[Machine], rules: Iterable[Constraint]) -> "Musts":
        """With these as well."""
        more = copy(self)
        vars(more).pop("key", None)
        more.open, more.machines = [*self.open], [*self.machines, *machines]
        more.tallies, more.either = [*self.tallies], [*self.either]
        for rule in rules:
            for term in rule.terms(self.ward):
                more._take(term)
        return more

    def _take(self, term: Term) -> None:
        match term:
            case CellTerm():
                days = [term.days] if isinstance(term.days, int) else term.days
                for day in days if term.person == self.person else ():
                    self.open[day] -= term.choices
            case SumTerm() | WeekendTerm():
                self.tallies.append(Tally.of(self.ward, term))
            case Either():
                self.either.append(term)
            case PairTerm():
                pass
            case _:
                self.machines.append(term)

    def start(self, machine: Machine) -> Hashable:
        return start_of(machine, self.ward.people[self.person].history)

    def step(self, machine: Machine, state: Hashable, day: int, choice: int) -> Hashable | None:
        """None if the choice breaks its rule, on a day that can still change."""
        state, breaches = machine.step(state, choice, tuple(day in on for on in machine.scopes))
        return None if breaches and day >= self.ward.first_open else state

    def upper_bound(self, tally: Tally) -> int:
        ceilings = (t.most for t in self.tallies if t.most is not None and tally.lies_within(t))
        return min([tally.fullest(self.open), *ceilings])
