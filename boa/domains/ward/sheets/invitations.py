"""Who may work a shift that Cover does not ask for: those whom a request or a rule sends there."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any

from boa.domains.ward.constraints import Succession, Total
from boa.domains.ward.model import Choices
from boa.domains.ward.sheets.kinds import Kind, RuleRow
from boa.domains.ward.sheets.parts import RequestKind
from boa.domains.ward.sheets.period import MAX_DAYS
from boa.domains.ward.sheets.sequence_rules import Rules
from boa.domains.ward.sheets.spec import WardSpec
from boa.domains.ward.sheets.translation import standing_days
from boa.model.findings import Severity

NOT_ASKED_FOR = "shifts not asked for"
_SENDING = (RequestKind.PINNED, RequestKind.LIKE)
_FLOORS = (Kind.FEWEST_SHIFTS, Kind.FEWEST_HOURS)
_PATTERNS = (Kind.FOLLOWED, Kind.PREFERRED_PATTERN)

Slot = tuple[int, int]
"""A day and a shift."""


def invited(spec: WardSpec, asked: Collection[Slot]) -> dict[Slot, set[int]]:
    """The people for whom a slot is free of charge, though it is not among those `asked` for."""
    wanted = [
        (cell, request.choices, request.firm)
        for cell, requests in spec.requests.items()
        for request in requests
        if request.kind in _SENDING
    ]
    for rule in (rule for rule in spec.rules if rule.kind is Kind.ALWAYS):
        wanted += [(cell, rule.shifts, True) for cell in standing_days(spec, rule)]
    welcome, outside = defaultdict(set), _outside_cover(spec)
    for (person, day), choices, is_firm in wanted:
        shifts, named = _plain(spec, choices), _named(spec, choices)
        # Of several shifts, one that Cover wants on other days is a last resort.
        if any((day, shift) in asked for shift in shifts) or not (named or is_firm):
            shifts = named & outside
        for shift in shifts:
            welcome[day, shift].add(person)
    for rule, shifts in _sending_rules(spec):
        for slot in ((day, shift) for day in spec.days for shift in shifts):
            welcome[slot].update(rule.people)
    return welcome


def overstaying(spec: WardSpec) -> Rules:
    """A rule that sends someone on any day sends her only as often, or only where, it says."""
    if not (sending := list(_sending_rules(spec))):
        return
    for person in range(len(spec.staff)):
        for shift in sorted({s for rule, own in sending if person in rule.people for s in own}):
            rules = [rule for rule, own in sending if person in rule.people and shift in own]
            yield from _beyond(spec, person, shift, rules)


def _beyond(spec: WardSpec, person: int, shift: int, rules: list[RuleRow]) -> Rules:
    only, weight = frozenset([shift]), spec.points.shift_not_asked_for
    told: dict[str, Any] = {"label": NOT_ASKED_FOR, "weight": weight, "severity": Severity.NOTICE}
    told["words"] = f"Cover does not ask for {spec.shifts[shift].code}"
    sent = {day for day in spec.days if _is_sent(spec, person, day, shift)}
    if floors := [rule for rule in rules if rule.kind in _FLOORS]:
        most = len(sent) + sum(_times_needed(spec, rule, shift) for rule in floors)
        if len(floors) == len(rules):
            yield Total(person, spec.counting(only), most=most, **told)
        return
    leading: set[int] = set()
    for steps in ((*rule.before[-1:], *rule.after) for rule in rules):
        leading.update(*(first for first, then in pairwise(steps) if shift in then))
    starts = frozenset(day - 1 for day in spec.days if day not in sent)
    yield Succession(person, (spec.choices - leading, only), starts, **told)


def _is_sent(spec: WardSpec, person: int, day: int, shift: int) -> bool:
    standing = (r for r in spec.rules if r.kind is Kind.ALWAYS and person in r.people)
    asked = (r for r in spec.requests.get((person, day), ()) if r.kind in _SENDING)
    sets = [*(r.shifts for r in standing if r.holds_on(day)), *(r.choices for r in asked)]
    return any(shift in _named(spec, choices) for choices in sets)


def _times_needed(spec: WardSpec, floor: RuleRow, shift: int) -> int:
    each = spec.minutes[shift] or 1 if floor.kind is Kind.FEWEST_HOURS else 1
    return math.ceil(floor.amount / each) * math.ceil(len(spec.dates) / (floor.window or MAX_DAYS))


def _sending_rules(spec: WardSpec) -> Iterator[tuple[RuleRow, Choices]]:
    """The floors and patterns that can be kept only on shifts outside Cover, with those."""
    outside = _outside_cover(spec)
    for rule in spec.rules:
        steps = rule.after[not rule.before :] if rule.kind in _PATTERNS else ()
        needed = (rule.shifts,) if rule.kind in _FLOORS else steps
        own = (shifts for step in needed if (shifts := _named(spec, step)) <= outside)
        if shifts := frozenset[int]().union(*own):
            yield rule, shifts


def _outside_cover(spec: WardSpec) -> Choices:
    return frozenset(spec.shifts).difference(*{need.shifts for need in spec.needs if need.ideal})


def _plain(spec: WardSpec, choices: Choices) -> Choices:
    """The shifts among them. A shift's code stands for its roles too, but sends nobody to them."""
    return frozenset(
        s for s in choices & spec.shifts.keys() if spec.shifts[s].role_of not in choices
    )


def _named(spec: WardSpec, choices: Choices) -> Choices:
    """The same, but none if they are just any shift."""
    is_any = len(spec.shifts) > 1 and choices >= spec.shifts.keys()
    return frozenset() if is_any else _plain(spec, choices)
