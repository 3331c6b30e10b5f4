"""A ward's spec as the model that the search and the scorer work on."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from boa.domains.ward import model
from boa.domains.ward.constraints import Avoid, Total
from boa.domains.ward.model import OFF, Constraint, Ward, altered
from boa.domains.ward.prices import Price, Prices
from boa.domains.ward.sheets.built_in import built_in_rules, without_fair_hours
from boa.domains.ward.sheets.covers import change_weight, covers
from boa.domains.ward.sheets.easing import eased, forgiving_the_past
from boa.domains.ward.sheets.fairness import fair_shares
from boa.domains.ward.sheets.invitations import NOT_ASKED_FOR, overstaying
from boa.domains.ward.sheets.parts import Person, RequestKind
from boa.domains.ward.sheets.priorities import MUST
from boa.domains.ward.sheets.replanning import Replan
from boa.domains.ward.sheets.sequence_rules import Rules
from boa.domains.ward.sheets.spec import WardSpec
from boa.domains.ward.sheets.style import departures
from boa.domains.ward.sheets.translation import translated
from boa.domains.ward.tiers import steered
from boa.model.findings import Severity
from boa.tables.times import short_date

CHANGES = "changes"
_WEIGHT_OF = {
    "gaps": "gap",
    CHANGES: "change",
    NOT_ASKED_FOR: "shift_not_asked_for",
    "below ideal": "below_ideal",
    "above ideal": "above_ideal",
    "contract hours": "hour_short",
    "overtime": "hour_of_overtime",
    "bank and agency": "hour_of_agency",
}
"""The weight of the constraints of each label, where no priority chooses it."""
_FULL_TIME = 30 * 60
_CHEAPEST_AGENCY = 1 / 6
"""Of the dearest hour. Even so a shift outweighs a place below the ideal."""


def ward_of(spec: WardSpec, replan: Replan | None = None) -> Ward:
    tiers = {label: spec.weights.tier(name) for label, name in _WEIGHT_OF.items()}
    return steered(replace(rules_of(spec, replan), cover=covers(spec, replan)), tiers)


def rules_of(spec: WardSpec, replan: Replan | None = None) -> Ward:
    """In points, and with no cover."""
    ward = without_shares(spec)
    ward = replace(ward, rules=(*ward.rules, *fair_shares(spec, ward, without_fair_hours(spec))))
    afresh = partial(_without_past, spec)
    if replan:
        return eased(_keeping(spec, ward, replan), afresh)
    if not spec.worked:
        start = spec.template if len(spec.template) == len(spec.staff) else None
        return replace(eased(ward, afresh), published=start)
    rows = tuple((*row, *[OFF] * (len(ward.days) - len(row))) for row in spec.worked)
    with_past = replace(ward, published=rows, first_open=min(map(len, spec.worked)))
    return forgiving_the_past(eased(with_past, afresh))


def without_shares(spec: WardSpec) -> Ward:
    """With no cover either."""
    rules = [*_requests(spec), *_contracts(spec), *_of_own_staff(spec, built_in_rules(spec))]
    rules += [part for rule in spec.rules for part in translated(spec, rule)]
    rules += [*_roles(spec), *overstaying(spec), *_agency(spec), *_habits(spec)]
    rules += _of_own_staff(spec, departures(spec))
    year = len({(when.month, when.day) for when in spec.dates}) < len(spec.dates)
    known = range(-max(map(len, spec.previous)), len(spec.dates))
    spans = (day for days in spec.weekend_spans(known) for day in days)
    return Ward(
        tuple(
            model.Person(person.name, history, _kind(person))
            for person, history in zip(spec.staff, spec.previous, strict=True)
        ),
        tuple(short_date(when) + f" {when.year}" * year for when in spec.dates),
        tuple(shift.code for shift in spec.shifts.values()),
        tuple(rules),
        (),
        tuple(range(days[0], days[-1] + 1) for days in spec.weekend_spans(spec.days)),
        eves=frozenset(day for day in spans if spec.weekday(day) not in spec.weekend),
        eve_duties=spec.nights if spec.eve_nights else frozenset(),
    )


def _of_own_staff(spec: WardSpec, rules: Iterable[Constraint]) -> Rules:
    return (rule for rule in rules if rule.person not in spec.agency)


def _without_past(spec: WardSpec, with_requests: bool) -> Ward:
    none, requests = ((),) * len(spec.staff), spec.requests if with_requests else {}
    return without_shares(
        replace(spec, previous=none, previous_absences={}, worked=(), requests=requests)
    )


def _keeping(spec: WardSpec, ward: Ward, replan: Replan) -> Ward:
    published, weight = replan.published, change_weight(spec)
    rows = tuple(map(tuple, published.shifts.tolist()))
    days = [day for day in published.days if day >= replan.first_open]
    keeping = [
        Prices(person, _changing(ward, rows[person], days), label=CHANGES, weight=weight)
        for person in sorted(published.people if days else ())
    ]
    rules = *ward.rules, *keeping, *_not_added_to(spec, replan)
    return replace(ward, rules=rules, published=rows, first_open=replan.first_open)


def _changing(ward: Ward, row: Sequence[int], days: list[int]) -> tuple[Price, ...]:
    """A point for each of these days on which she departs from the row."""
    by_choice = groupby(sorted(days, key=row.__getitem__), row.__getitem__)
    return tuple(Price(ward.choices - {own}, 1, frozenset(on)) for own, on in by_choice)


def _not_added_to(spec: WardSpec, replan: Replan) -> Rules:
    """If leave has no times, any duty but those that she has may fall within it."""
    for cell, asked in spec.requests.items():
        is_pinned = any(own.kind is RequestKind.PINNED for own in asked)
        if cell[1] >= replan.first_open and spec.is_away_at_unknown_times(*cell) and not is_pinned:
            hers = spec.duties_of[replan.current[cell]]
            more = frozenset(at for at, own in enumerate(spec.duties_of) if own - hers)
            yield Avoid(*cell, more, label="leave", words="leave for part of the day")


def _kind(person: Person) -> str:
    if not person.contract:
        return "no contract"
    return "full-time" if person.contract > _FULL_TIME else "part-time"


def _requests(spec: WardSpec) -> Rules:
    for cell, request in spec.all_requests():
        kind = (RequestKind.UNAVAILABLE if request.is_part_leave else request.kind).value
        words = kind if request.words == kind else f"{kind}: '{request.words}'"
        yield Avoid(
            *cell,
            spec.choices - request.choices,
            label=kind if request.firm else "wishes",
            words=words,
            redacted=words,  # A request's words hold no reason.
            severity=Severity.WISH,
            **spec.weights.of(MUST if request.firm else request.importance, "wish"),
        )


def _contracts(spec: WardSpec) -> Rules:
    """Whole shifts seldom add up to a contract, so half a shift either way is free."""
    for at, person in enumerate(spec.staff):
        if not person.contract:
            continue
        (unit, noun), worth, margin = person.unit, spec.worth(at), spec.longest(at) // 2
        due = spec.target_minutes(at)
        words = f"contract {noun}: {round(due / unit, 1):g} are due"
        words += ", with the balance" * (due != spec.due_minutes(at, spec.days))
        hours = Total(at, worth, noun=noun, unit=unit, label="contract hours", words=words)
        hours = altered(hours, odd_days=spec.odd_worth(at))
        hourly = spec.weights.hour_short, spec.weights.hour_of_overtime
        short, over = (round(points * spec.hours_in_unit(at)) for points in hourly)
        yield altered(hours, least=max(0, due - margin), weight=short)
        # A sum that shifts can make, so that no overtime is only a few cheap minutes.
        step = math.gcd(*worth, *(each for _, odd in hours.odd_days for each in odd)) or 1
        overtime = altered(hours, label="overtime", weight=over)
        if len(spans := spec.contract_spans(at)) == 1:
            yield altered(overtime, most=(due + margin) // step * step)
            continue
        for days in spans:  # Or the hours of the longer contract might be worked in the shorter.
            own = spec.due_minutes(at, days) * due // (spec.due_minutes(at, spec.days) or 1)
            words = f"contract {noun}: {round(own / unit, 1):g} are due, {spec.in_words(days)}"
            most = (own + margin) // step * step
            yield altered(overtime, days=frozenset(days), most=most, words=words)


def _roles(spec: WardSpec) -> Rules:
    """A role is only for the people whom Cover counts in it."""
    for at, role in spec.shifts.items():
        if role.role_of and (skills := {n.skill for n in spec.needs if at in n.shifts}):
            able = frozenset[int]().union(*(spec.holders[skill] for skill in skills))
            amounts, words = spec.counting(spec.holding(at)), f"the skill for {role.code}"
            for person in sorted(set(range(len(spec.staff))) - able):
                yield Total(person, amounts, most=0, label="roles", words=words)


def _agency(spec: WardSpec) -> Rules:
    """Each hour is priced by her place in the order of use or, with no order, by her cost."""
    priced = {at: person for at, person in enumerate(spec.staff) if person.is_priced}
    keys = {at: (p.order_of_use or math.inf, p.hourly_cost or 0) for at, p in priced.items()}
    if any(person.order_of_use for person in priced.values()):
        ranks = {key: rank for rank, key in enumerate(sorted(set(keys.values())))}
        parts = {
            at: ranks[key] / (len(ranks) - 1) if len(ranks) > 1 else 1 for at, key in keys.items()
        }
    else:
        dearest = max((cost for _, cost in keys.values()), default=0)
        parts = {at: cost / dearest for at, (_, cost) in keys.items()}
    for at, part in (parts | dict.fromkeys(sorted(spec.agency), 1)).items():
        hourly = spec.weights.hour_of_agency * (_CHEAPEST_AGENCY + (1 - _CHEAPEST_AGENCY) * part)
        prices = (Price(frozenset([s]), round(hourly * spec.minutes[s] / 60)) for s in spec.shifts)
        yield Prices(at, tuple(prices), label="bank and agency")


def _habits(spec: WardSpec) -> Rules:
    for person in range(len(spec.staff)):
        if prices := tuple(habit.price for habit in spec.habits if person in habit.people):
            yield Prices(person, prices, label="habits")
