"""Fair shares of nights, weekends and hours.

A person's share is her part of what the ideal cover takes, less what she did above her part of
the previous roster.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from boa.domains.ward.model import OFF, Limit, Total, Weekends
from boa.domains.ward.sheets import weights
from boa.domains.ward.sheets.plan import Kind, Plan, Rule

_HALF_HOUR = 30


@dataclass(frozen=True)
class Burden:
    plan: Plan
    capacity: Callable[[int, range], float]
    """What a person's part is in proportion to, over some days."""
    borne: Callable[[Sequence[int]], float]
    """How much of it a row of the previous roster holds."""

    def parts(self, total: float, people: Iterable[int], past: bool = False) -> dict[int, float]:
        sizes = {
            p: self.capacity(p, range(-len(self.plan.previous[p]), 0) if past else self.plan.days)
            for p in people
        }
        whole = sum(sizes.values()) or 1
        return {person: total * size / whole for person, size in sizes.items()}

    def shares(self, total: float, people: Sequence[int]) -> dict[int, float]:
        borne = {person: self.borne(self.plan.previous[person]) for person in people}
        now, before = self.parts(total, people), self.parts(sum(borne.values()), people, past=True)
        owed = {p: max(0, now[p] + before[p] - borne[p]) if now[p] else 0 for p in people}
        scale = total / (sum(owed.values()) or 1)
        return {person: amount * scale for person, amount in owed.items()}


def fair_nights(plan: Plan, rule: Rule) -> Iterator[Limit]:
    sizes = _contract_sizes(plan, rule)
    barred: dict[int, set[int]] = {}
    for other in plan.rules:
        if other.kind is Kind.MOST_SHIFTS and other.amount == 0:
            for person in other.people:
                barred.setdefault(person, set()).update(other.shifts)

    def capacity(person: int, days: range) -> float:
        if plan.nights <= barred.get(person, set()):
            return 0
        return sizes[person] * _days_at_work(plan, person, days)

    burden = Burden(plan, capacity, lambda row: sum(shift in plan.nights for shift in row))
    asked = sum(heads for (_, shift), heads in plan.heads.items() if shift in plan.nights)
    total = max(_part_of(burden, asked, rule.people), _nights_only_for(plan, set(rule.people)))
    amounts = tuple(int(choice in plan.nights) for choice in range(len(plan.minutes)))
    for person, share in burden.shares(total, rule.people).items():
        if capacity(person, plan.days):
            yield Total(person, amounts, noun="nights", **_around(share, rule))


def fair_weekends(plan: Plan, rule: Rule) -> Iterator[Limit]:
    sizes = _contract_sizes(plan, rule)

    def capacity(person: int, days: range) -> float:
        if not sizes[person]:
            return 0
        return sum(bool(_days_at_work(plan, person, weekend)) for weekend in plan.weekends(days))

    def worked(row: Sequence[int]) -> int:
        weekends = plan.weekends(range(-len(row), 0))
        return sum(any(row[day] != OFF for day in weekend) for weekend in weekends)

    asked = sum(
        max(sum(plan.heads.get((day, shift), 0) for shift in plan.shifts) for day in weekend)
        for weekend in plan.weekends(plan.days)
    )
    burden = Burden(plan, capacity, worked)
    for person, share in burden.shares(_part_of(burden, asked, rule.people), rule.people).items():
        if free := capacity(person, plan.days):
            yield Weekends(person, **_around(min(share, free), rule))


def fair_hours(plan: Plan, rule: Rule, by_default: bool = False) -> Iterator[Limit]:
    """Contracts come first, and staff without one share the rest.

    A ward with no such rule gets it `by_default`, without the past, to spread its overtime.
    """
    everyone = range(len(plan.staff))
    bank = [person for person in everyone if not plan.staff[person].contract]
    contracted = sorted(set(everyone) - set(bank))
    due = sum(plan.due_minutes(person, plan.days) for person in contracted)
    beyond = max(0, sum(n * plan.minutes[shift] for (_, shift), n in plan.heads.items()) - due)

    def capacity(person: int, days: range) -> float:
        if plan.staff[person].contract:
            return plan.due_minutes(person, days)
        return _days_at_work(plan, person, days)

    burden = Burden(plan, capacity, lambda row: sum(plan.minutes[shift] for shift in row))
    margin = rule.amount or max(plan.longest_shift - _HALF_HOUR, 0)
    for group, asked in ((bank, beyond), (contracted, due + (0 if bank else beyond))):
        people = sorted(set(group) & set(rule.people))
        total = _part_of(burden, asked, people, group)
        shares = burden.parts(total, people) if by_default else burden.shares(total, people)
        for person, exact in shares.items():
            share = round(exact / _HALF_HOUR) * _HALF_HOUR
            least = 0 if by_default and group is contracted else max(0, share - margin)
            yield Total(
                person,
                plan.minutes,
                noun="hours",
                least=least,
                most=share + margin,
                unit=60,
                squared=True,
                label=rule.kind.value,
                words=rule.words,
                weight=weights.EACH_HOUR_SQUARED[rule.priority],
            )


def _contract_sizes(plan: Plan, rule: Rule) -> list[float]:
    """Bank staff owe no share, unless the rule is for them alone."""
    contracts = [person.contract or 0 for person in plan.staff]
    if any(contracts[person] for person in rule.people):
        return list(contracts)
    return [1] * len(contracts)


def _around(share: float, rule: Rule) -> dict[str, Any]:
    """The whole numbers within the rule's margin of a share, and always the nearest two."""
    share = round(share, 6)
    return {
        "least": max(0, min(math.floor(share), math.ceil(share - rule.amount))),
        "most": max(math.ceil(share), math.floor(share + rule.amount)),
        "squared": True,
        "label": rule.kind.value,
        "words": rule.words,
        "weight": weights.EACH_TIME[rule.priority],
    }


def _part_of(
    burden: Burden, total: float, people: Sequence[int], among: Iterable[int] | None = None
) -> float:
    parts = burden.parts(total, range(len(burden.plan.staff)) if among is None else among)
    return sum(parts[person] for person in people)


def _nights_only_for(plan: Plan, people: set[int]) -> int:
    """The nights that need a skill which nobody else has."""
    slots: dict[tuple[int, int], int] = {}
    for need in plan.needs:
        if need.shift in plan.nights and plan.holders[need.skill] <= people:
            slots[need.day, need.shift] = max(need.ideal, slots.get((need.day, need.shift), 0))
    return sum(slots.values())


def _days_at_work(plan: Plan, person: int, days: Iterable[int]) -> int:
    return sum(not plan.on_leave(person, day) for day in days)
