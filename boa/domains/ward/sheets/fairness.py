"""Fair shares of nights, weekends and hours.

A person's share is her part of the work that her skills let her do, less what she has done above
her part before: her balance or, with no sheet of those, what the previous roster shows.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from boa.domains.ward.constraints import Limit, Total, Weekends
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.kinds import Kind, Priority, RuleRow
from boa.domains.ward.sheets.parts import NOMINAL_SHIFT
from boa.domains.ward.sheets.period import WEEK, stretches
from boa.domains.ward.sheets.spec import Places, WardSpec
from boa.domains.ward.sheets.workload import Split, Team, split

_HALF_HOUR = 30


@dataclass(frozen=True)
class Burden:
    """Nights, weekends or hours."""

    spec: WardSpec
    capacity: Callable[[int, range], float]
    """What a person's part is in proportion to, over some days."""
    borne: Callable[[Sequence[int], int], float]
    """How much of it a row holds, given the row's first day."""
    even: Split
    """This roster's work, as if there were no past."""
    balances: Sequence[float] | None = None
    """By person, if they replace the previous roster."""

    def shares(self, people: Collection[int]) -> dict[int, float]:
        """The even loads of these people, with the past made good within each pool."""
        shares = {person: self.even.loads[person] for person in sorted(people)}
        for pool in self.even.pools:
            now = {p: shares[p] for p in sorted(pool) if shares.get(p)}
            owed = {p: max(0, now[p] - ahead) for p, ahead in self._opening(now).items()}
            if owing := sum(owed.values()):
                scale = sum(now.values()) / owing
                shares |= {person: amount * scale for person, amount in owed.items()}
        return shares

    def closing(self, roster: Sequence[Sequence[int]]) -> list[float]:
        """Each person's balance after this roster. What a pool has worked is shared out in it."""
        closing = list(self.balances or [0.0] * len(self.spec.staff))
        for pool in self.even.pools:
            loads = {p: self.even.loads[p] for p in sorted(pool) if self.even.loads[p]}
            borne = {person: self.borne(roster[person], 0) for person in loads}
            rate = sum(borne.values()) / (sum(loads.values()) or 1)
            for person, ahead in self._opening(loads).items():
                closing[person] = round(ahead + borne[person] - rate * loads[person], 2) + 0
        return closing

    def _opening(self, loads: Mapping[int, float]) -> dict[int, float]:
        if self.balances is not None:
            return {person: self.balances[person] for person in loads}
        rows = self.spec.previous
        sizes = {person: load * self._past_size(person) for person, load in loads.items()}
        borne = {person: self.borne(rows[person], -len(rows[person])) for person in loads}
        rate = sum(borne.values()) / (sum(sizes.values()) or 1)
        return {person: borne[person] - rate * sizes[person] for person in loads}

    def _past_size(self, person: int) -> float:
        """Her capacity in the previous roster, as a multiple of that in this one."""
        past = self.capacity(person, self.spec.past_days(person))
        return past * _presence(self.spec, person) / (self.capacity(person, self.spec.days) or 1)


def _spread(
    spec: WardSpec, work: Mapping[Team, float], capacity: Callable[[int, range], float]
) -> Split:
    sizes = np.array([capacity(person, spec.days) for person in range(len(spec.staff))])
    return split(work, (sizes / (sizes.max() or 1)).__mul__)


def night_burden(spec: WardSpec) -> Burden:
    """The nights that a balance counts: those of the first rule `fair nights` for all days."""
    everyone = tuple(range(len(spec.staff)))
    nights = RuleRow(Kind.FAIR_NIGHTS, everyone, _balanced_nights(spec), Priority.MEDIUM, "")
    return _shift_burden(spec, nights)


def _balanced_nights(spec: WardSpec) -> frozenset[int]:
    written = (r.shifts for r in spec.rules if r.kind is Kind.FAIR_NIGHTS and r.days is None)
    return next(written, spec.nights)


def _shift_burden(spec: WardSpec, rule: RuleRow) -> Burden:
    sizes, barred = _contract_sizes(spec, rule.people), _barred(spec)

    def capacity(person: int, days: range) -> float:
        if all(person in barred[shift] for shift in rule.shifts):
            return 0
        return sizes[person] * spec.days_at_work(person, filter(rule.holds_on, days))

    def borne(row: Sequence[int], first: int) -> int:
        return sum(s in rule.shifts and rule.holds_on(day) for day, s in enumerate(row, first))

    places = {slot: teams for slot, teams in spec.ideal_places.items() if rule.holds_on(slot[0])}
    even = _spread(spec, _work(spec, places, spec.counting(rule.shifts)), capacity)
    are_nights = rule.days is None and rule.shifts == _balanced_nights(spec)
    if not (spec.balances and are_nights):
        return Burden(spec, capacity, borne, even)
    return Burden(spec, capacity, borne, even, [spec.opening(p).nights for p in range(len(sizes))])


def fair_shifts(spec: WardSpec, rule: RuleRow) -> Iterator[Limit]:
    burden, amounts = _shift_burden(spec, rule), spec.counting(rule.shifts)
    noun = "nights" if rule.kind is Kind.FAIR_NIGHTS else "such shifts"
    for person, share in burden.shares(rule.people).items():
        if burden.capacity(person, spec.days):
            bounds = _around(spec, share, rule)
            if spec.staff[person].contract:  # Nobody owes more shifts than her hours hold.
                longest = max(spec.worth(person)[shift] for shift in rule.shifts) or 1
                free = spec.days_at_work(person, filter(rule.holds_on, spec.days))
                fitting = spec.due_minutes(person, spec.days) // longest
                bounds["least"] = min(bounds["least"], fitting, free)
            yield Total(person, amounts, spec.scope(rule), noun=noun, **bounds)


def weekend_burden(spec: WardSpec, people: Sequence[int] | None = None) -> Burden:
    sizes = _contract_sizes(spec, range(len(spec.staff)) if people is None else people)

    def capacity(person: int, days: range) -> float:
        if not sizes[person]:
            return 0
        return sum(bool(spec.days_at_work(person, weekend)) for weekend in spec.weekends(days))

    by_day = [Counter[Team]() for _ in spec.days]
    for (day, shift), places in spec.ideal_places.items():
        if spec.weekday(day) in spec.weekend or shift in spec.nights:
            by_day[day] += places
    work = Counter[Team]()
    for weekend in spec.weekend_spans(spec.days):
        work += max((by_day[day] for day in weekend), key=lambda busy: busy.total())
    balances = [spec.opening(person).weekends for person in range(len(sizes))]
    even = _spread(spec, work, capacity)
    return Burden(spec, capacity, spec.weekends_worked, even, balances if spec.balances else None)


def fair_weekends(spec: WardSpec, rule: RuleRow) -> Iterator[Limit]:
    burden = weekend_burden(spec, rule.people)
    for person, share in burden.shares(rule.people).items():
        if free := burden.capacity(person, spec.days):
            yield Weekends(person, **_around(spec, min(share, free), rule))


def fair_hours(spec: WardSpec, rule: RuleRow, by_default: bool = False) -> Iterator[Limit]:
    """Contracts come first, then bank staff, and overtime only where the minimum needs it.

    A ward with no such rule gets it `by_default`, without the past, to spread its overtime.
    Balances have moved the contracts already, and an order of use leaves bank staff no shares.
    """
    limits = [rule for rule in spec.rules if rule.kind is Kind.OVER and rule.days is None]
    limits.sort(key=lambda limit: -limit.amount)
    caps = {person: limit.amount for limit in limits for person in limit.people}

    def capacity(person: int, days: range) -> float:
        if spec.staff[person].contract:
            due = (
                spec.target_minutes(person) if days == spec.days else spec.due_minutes(person, days)
            )
            return due * 60 * spec.hours_in_unit(person) / spec.staff[person].unit[0]
        most = spec.days_at_work(person, days) * spec.longest_shift
        return min(most, caps.get(person, most)) if spec.staff[person].contract == 0 else most

    with_contracts = [at for at, person in enumerate(spec.staff) if person.contract]
    in_shifts = bool(with_contracts) and all(spec.staff[at].in_shifts for at in with_contracts)
    amounts = spec.worth(with_contracts[0]) if in_shifts else spec.minutes
    unit, noun = (NOMINAL_SHIFT, "shifts") if in_shifts or not spec.has_hours else (60, "hours")
    sizes = np.array([capacity(person, spec.days) for person in range(len(spec.staff))])
    has_contract = np.array([bool(person.contract) for person in spec.staff])
    due, spare = sizes * has_contract, sizes * ~has_contract

    def spread(places: Places) -> Split:
        """Contracts fill up to level 1, bank staff up to level 2, and the rest is overtime."""
        return split(
            _work(spec, places, amounts),
            lambda at: due * (min(at, 1) + max(at - 2, 0)) + spare * min(max(at - 1, 0), 1),
        )

    ideal = spread(spec.ideal_places)
    loads = np.where(has_contract, np.maximum(due, spread(spec.minimum_places).loads), ideal.loads)
    even = Split(loads.tolist(), ideal.pools)
    burden = Burden(spec, capacity, lambda row, _: sum(amounts[shift] for shift in row), even)
    longest = NOMINAL_SHIFT if in_shifts else spec.longest_shift
    margin = rule.amount if rule.has_value else max(longest - _HALF_HOUR, 0)
    sharing = [person for person in rule.people if person not in spec.supernumerary]
    for contracted in (True,) if any(p.is_priced for p in spec.staff) else (False, True):
        people = [person for person in sharing if has_contract[person] == contracted]
        has_past = not (by_default or (contracted and spec.balances))
        shares = burden.shares(people) if has_past else {p: even.loads[p] for p in people}
        # A square would in the end make a bank nurse dearer than someone else's overtime.
        squared = contracted or not has_contract.any()
        hourly = (spec.weights.each_hour_squared if squared else spec.weights.each_hour)(
            rule.priority
        )
        owes = rule.priority is Priority.MUST or (not by_default if contracted else squared)
        for person, exact in shares.items():
            share = round(exact / _HALF_HOUR) * _HALF_HOUR
            is_exact = in_shifts or not spec.staff[person].in_shifts  # Else hers may be shorter.
            yield Total(
                person,
                amounts,
                noun=noun,
                least=max(0, share - margin) if owes and is_exact else 0,
                most=share + margin,
                unit=unit,
                squared=squared,
                label=rule.kind.value,
                words=rule.words,
                weight=hourly and hourly * (unit // 60) ** (1 + squared),
            )


def _work(spec: WardSpec, places: Places, amounts: Sequence[int]) -> Counter[Team]:
    """What each team's places add up to, given an amount for each shift."""
    by_shift = Counter[tuple[int, Team]]()
    for (_, shift), by_team in places.items():
        for team, number in by_team.items():
            by_shift[shift, team] += number
    work, barred = Counter[Team](), _barred(spec)
    for (shift, team), number in by_shift.items():
        work[team - barred[shift]] += number * amounts[shift]
    return work


def _barred(spec: WardSpec) -> dict[int, set[int]]:
    """The people whom a rule keeps off each shift."""
    barred: dict[int, set[int]] = {shift: set() for shift in spec.shifts}
    for rule in spec.rules:
        if rule.kind in (Kind.MOST_SHIFTS, Kind.NEVER) and not rule.amount and rule.days is None:
            for shift in rule.shifts:
                barred[shift].update(rule.people)
    return barred


def _presence(spec: WardSpec, person: int) -> float:
    """The part of the previous roster for which she was employed.

    An empty week or more means that she was not, unless she worked her hours all the same.
    """
    row, days = spec.previous[person], spec.past_days(person)
    empty = stretches(day for day in days if row[day] == OFF and not spec.on_leave(person, day))
    by_days = 1 - sum(len(stretch) for stretch in empty if len(stretch) >= WEEK) / (len(days) or 1)
    due = spec.due_minutes(person, days)
    worth = spec.worth(person)
    by_hours = sum(worth[shift] for shift in row) / due if due else 0
    return min(1, max(by_days, by_hours))


def _contract_sizes(spec: WardSpec, people: Sequence[int]) -> list[float]:
    """Students owe no share. Nor do bank staff, unless the rule is for them alone."""
    by_contract = any(spec.staff[person].contract for person in people)
    return [
        0 if person.is_supernumerary else (person.contract or 0) if by_contract else 1
        for person in spec.staff
    ]


def _around(spec: WardSpec, share: float, rule: RuleRow) -> dict[str, Any]:
    """The whole numbers within the rule's margin of a share, and always the nearest two."""
    share = round(share, 3)
    return {
        "least": max(0, min(math.floor(share), math.ceil(share - rule.amount))),
        "most": max(math.ceil(share), math.floor(share + rule.amount)),
        "squared": True,
        **spec.named(rule),
    }
