"""Costs that break no rule: a ward's habits, and the pay of bank staff."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from boa.domains.ward.model import Breach, Constraint, Rows, Ward, Weight
from boa.domains.ward.terms import CellTerm, Choices, Days, Machine, Term
from boa.model.findings import Severity


class Price(NamedTuple):
    """The points for each day on which she takes one of the choices."""

    choices: Choices
    points: int
    only_on: Days | None = None
    after: Choices | None = None
    """Her choices of the day before, if it matters. An unknown day is none of them."""


@dataclass(frozen=True)
class Prices(Constraint):
    """Prices on her days. They add to the cost, but are never a finding."""

    prices: tuple[Price, ...]
    _: KW_ONLY
    weight: Weight = 1
    severity: Severity | None = None

    def breaches(self, ward: Ward, roster: Rows) -> Iterator[Breach]:
        row = roster[self.person]
        before = (*(ward.people[self.person].history[-1:] or (None,)), *row)
        days = frozenset(range(ward.first_open, len(row)))
        points = sum(
            each
            for choices, each, only_on, after in self.prices
            for day in (days if only_on is None else days & only_on)
            if row[day] in choices and (after is None or before[day] in after)
        )
        if points:
            yield Breach(f"has days that cost {points} points", times=points)

    def terms(self, ward: Ward) -> Iterator[Term]:
        for choices, points, only_on, after in self.prices:
            if after is None:
                days = [day for day in range(len(ward.days)) if only_on is None or day in only_on]
                yield CellTerm(self.person, days, choices, times=points)
        if following := tuple(price for price in self.prices if price.after is not None):
            yield _Yesterday(following)


@dataclass(frozen=True)
class _Yesterday(Machine):
    """Its state is which prices yesterday's choice has made possible."""

    prices: tuple[Price, ...]

    @property
    def choice_sets(self) -> Sequence[Choices]:
        return [own for price in self.prices for own in (price.choices, price.after or frozenset())]

    @property
    def scopes(self) -> Sequence[Days]:
        return [price.only_on for price in self.prices if price.only_on is not None]

    def start(self, history: Sequence[int]) -> Hashable:
        return self.after((False,) * len(self.prices), history[-1:])

    def step(
        self, state: tuple[bool, ...], choice: int, in_scopes: tuple[bool, ...]
    ) -> tuple[Hashable, int]:
        in_scope, points = iter(in_scopes), 0
        for price, is_possible in zip(self.prices, state, strict=True):
            applies = price.only_on is None or next(in_scope)
            points += price.points * (applies and is_possible and choice in price.choices)
        return tuple(choice in (price.after or ()) for price in self.prices), points
