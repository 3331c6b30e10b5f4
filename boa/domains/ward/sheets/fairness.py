"""The rules on fair shares, as constraints of the ward model."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from boa.domains.ward.constraints import Limit, Total, Weekends
from boa.domains.ward.model import Ward, altered
from boa.domains.ward.sheets.burdens import (
    ROUNDS,
    Abilities,
    Burden,
    Work,
    shift_burden,
    shift_work,
    weekend_burden,
)
from boa.domains.ward.sheets.kinds import SHARES, Kind, Priority, RuleRow
from boa.domains.ward.sheets.parts import NOMINAL_SHIFT
from boa.domains.ward.sheets.priorities import LOW
from boa.domains.ward.sheets.spec import Places, WardSpec
from boa.domains.ward.sheets.workload import Split, split
from boa.model.arrays import Array

_HALF_HOUR = 30
_UNEVEN_SHIFT = 2
"""What a shift above or below an even share costs, if nobody asked for fair hours. It is not
squared, so that moving a shift or two never gains as much as a low wish."""
_latest = deque[tuple[object, list[Limit]]](maxlen=2)
"""Shares, with all that they follow from. A re-plan models one ward three times."""


def fair_shares(spec: WardSpec, ward: Ward, unruled: Sequence[int]) -> list[Limit]:
    """`ward` has all the other rules. The hours of the `unruled` are spread though nobody asks."""
    basis = replace(spec, worked=()), ward.rules, unruled
    shares = next((found for known, found in list(_latest) if known == basis), None)
    if shares is None:
        _latest.append((basis, shares := list(_shares(spec, ward, unruled))))
    return shares


def _shares(spec: WardSpec, ward: Ward, unruled: Sequence[int]) -> Iterator[Limit]:
    abilities = cache(Abilities(spec, ward, None).seen_by)
    if unruled:
        rule = RuleRow(Kind.FAIR_HOURS, tuple(unruled), frozenset(), LOW, Kind.FAIR_HOURS.value)
        for limit in _hours(abilities(None), rule, is_built_in=True):
            yield altered(
                limit,
                squared=False,
                unit=max(limit.amounts) or 1,
                weight=_UNEVEN_SHIFT,
                severity=None,
            )
    for rule in (rule for rule in spec.rules if rule.kind in SHARES):
        translation = {Kind.FAIR_HOURS: _hours, Kind.FAIR_WEEKENDS: _weekends}
        yield from translation.get(rule.kind, _shifts)(abilities(rule.importance), rule)


def _shifts(abilities: Abilities, rule: RuleRow) -> Iterator[Limit]:
    spec, burden = abilities.spec, shift_burden(abilities, rule)
    noun = "nights" if rule.kind is Kind.FAIR_NIGHTS else "such shifts"
    for person, share in burden.shares(rule.people).items():
        if burden.capacity(person, spec.days):
            bounds = _around(spec, share, rule)
            if spec.staff[person].contract:  # Nobody owes more shifts than her hours hold.
                longest = max(spec.worth(person)[shift] for shift in rule.shifts) or 1
                fitting = spec.due_minutes(person, spec.days) // longest
                bounds["least"] = min(bounds["least"], fitting)
            yield Total(person, spec.counting(rule.shifts), spec.scope(rule), noun=noun, **bounds)


def _weekends(abilities: Abilities, rule: RuleRow) -> Iterator[Limit]:
    spec, burden = abilities.spec, weekend_burden(abilities, rule.people)
    for person, share in burden.shares(rule.people).items():
        if burden.capacity(person, spec.days):
            yield Weekends(person, **_around(spec, share, rule))


def _hours(abilities: Abilities, rule: RuleRow, is_built_in: bool = False) -> Iterator[Total]:
    """Contracts come first, then bank staff, and overtime only where the minimum needs it.

    The built-in rule does not look at the past. Balances have moved the contracts already, and an
    order of use leaves bank staff no shares.
    """
    spec = abilities.spec
    may = abilities.openings.to(spec.shifts)

    def capacity(person: int, days: range) -> float:
        if person in spec.agency:
            return 0
        if spec.staff[person].contract:
            is_now = days == spec.days
            due = spec.target_minutes(person) if is_now else spec.due_minutes(person, days)
            return due * 60 * spec.hours_in_unit(person) / spec.staff[person].unit[0]
        return spec.days_at_work(person, (d for d in days if may[person, d])) * spec.longest_shift

    with_contracts = [at for at, person in enumerate(spec.staff) if person.contract]
    in_shifts = bool(with_contracts) and all(spec.staff[at].in_shifts for at in with_contracts)
    amounts = spec.worth(with_contracts[0]) if in_shifts else spec.minutes
    unit, noun = (NOMINAL_SHIFT, "shifts") if in_shifts or not spec.has_hours else (60, "hours")
    odd_days = () if in_shifts else spec.odd_minutes
    hours = Total(0, amounts, odd_days=odd_days, noun=noun, unit=unit, label=rule.kind.value)
    sizes = np.array([capacity(person, spec.days) for person in range(len(spec.staff))])
    has_contract = np.array([bool(person.contract) for person in spec.staff])
    is_capped = not (is_built_in and abilities.reach.is_large)
    even = _even_hours(abilities, hours, sizes, has_contract, is_capped)
    burden = Burden(spec, capacity, lambda row, _: sum(amounts[shift] for shift in row), even)
    longest = NOMINAL_SHIFT if in_shifts else spec.longest_shift
    margin = rule.amount if rule.has_value else max(longest - _HALF_HOUR, 0)
    sharing = [person for person in rule.people if person not in spec.supernumerary | spec.agency]
    for contracted in (True,) if any(p.is_priced for p in spec.staff) else (False, True):
        people = [person for person in sharing if has_contract[person] == contracted]
        has_past = not (is_built_in or (contracted and spec.balances))
        shares = burden.shares(people) if has_past else {p: even.loads[p] for p in people}
        # A square would in the end make a bank nurse dearer than someone else's overtime.
        squared = contracted or not has_contract.any() or rule.importance.squared
        weighing = spec.weights.of(replace(rule.importance, squared=squared), "hour")
        hourly = weighing["weight"]
        owes = rule.priority is Priority.MUST or (not is_built_in if contracted else squared)
        for person, exact in shares.items():
            share = round(exact / _HALF_HOUR) * _HALF_HOUR
            is_exact = in_shifts or not spec.staff[person].in_shifts  # Else hers may be shorter.
            yield altered(
                hours,
                person=person,
                least=max(0, share - margin) if owes and is_exact else 0,
                most=share + margin,
                squared=squared,
                words=rule.words,
                weight=hourly and hourly * (unit // 60) ** (1 + squared),
                tier=weighing["tier"],
            )


def _even_hours(
    abilities: Abilities, hours: Total, sizes: Array, has_contract: Array, is_capped: bool
) -> Split:
    """Contracts fill up to level 1, bank staff up to level 2, and the rest is overtime."""
    spec, due, spare = abilities.spec, sizes * has_contract, sizes * ~has_contract
    caps, reached = np.full(len(sizes), np.inf), np.zeros(len(sizes))

    def load_at(level: float) -> Array:
        loads = due * (min(level, 1) + max(level - 2, 0)) + spare * min(max(level - 1, 0), 1)
        return np.minimum(loads, caps)

    def work(places: Places) -> Work:
        return shift_work(places, abilities.openings, hours.amounts, sizes)

    for_ideal, for_minimum = work(spec.ideal_places), work(spec.minimum_places)
    for _ in range(ROUNDS):
        ideal, minimum = (split(own.by_team, load_at) for own in (for_ideal, for_minimum))
        loads = np.where(has_contract, np.maximum(due, minimum.loads), ideal.loads)
        loads = np.minimum(loads, caps).round(4)
        # Whole shifts seldom add up to a share, so up to one of them may be missing.
        wanted = (loads - max(hours.amounts)).astype(int)
        for person in np.flatnonzero((wanted > reached) & is_capped).tolist():
            reached[person] = abilities.most(
                altered(hours, person=person, least=int(wanted[person]))
            )
            if reached[person] < wanted[person]:
                caps[person] = reached[person]
        if (loads <= caps).all():
            break
    return Split(np.minimum(loads, caps).tolist(), ideal.pools)


def _around(spec: WardSpec, share: float, rule: RuleRow) -> dict[str, Any]:
    """The whole numbers within the rule's margin of a share, and always the nearest two."""
    share = round(share, 3)
    return {
        "least": max(0, min(math.floor(share), math.ceil(share - rule.amount))),
        "most": max(math.ceil(share), math.floor(share + rule.amount)),
        "squared": True,
        **spec.named(rule),
    }
