"""The rules on successive days, as constraints of the ward model.

With Days, a pattern is barred from starting on those days, and a run from ending on them.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from boa.domains.ward.constraints import Run, Succession
from boa.domains.ward.model import OFF, Choices, Constraint, altered
from boa.domains.ward.rolling import Times, UnbrokenRest, Window
from boa.domains.ward.sheets.duties import meant
from boa.domains.ward.sheets.kinds import Kind, Priority, RuleRow
from boa.domains.ward.sheets.period import MAX_DAYS, WEEK
from boa.domains.ward.sheets.spec import WardSpec
from boa.domains.ward.terms import Days
from boa.tables.times import MINUTES_IN_DAY

Rules = Iterator[Constraint]
_FREE = frozenset([OFF])
_INTERRUPTIBLE = (Kind.FEWEST_IN_ROW, Kind.WHOLE_WEEKENDS)


def _barring(spec: WardSpec, rule: RuleRow, successions: list[tuple[Choices, ...]]) -> Rules:
    named = spec.named(rule)
    barred = [Succession(0, steps, rule.days, **named) for steps in filter(all, successions)]
    return (altered(own, person=person) for person in rule.people for own in barred)


def rest(spec: WardSpec, rule: RuleRow) -> Rules:
    """From one day's last duty to the next day's first. On call is rest, unless the rule names it.

    Where the clocks change, other shifts are too close than on most days.
    """
    known, clocks = range(-max(map(len, spec.previous)), len(spec.dates)), spec.clocks
    timed = {at for at, duty in spec.duties.items() if duty.is_timed}
    present = {at for at in timed if not spec.shifts[at].on_call}
    tiring = timed if rule.names_shifts else present
    ending = {at: meant(spec.shifts[at], rule.shifts) & tiring for at in sorted(rule.shifts)}
    starting = {at: shift.duties & present for at, shift in spec.shifts.items()}
    resting = _FREE | {at for at, shift in spec.shifts.items() if shift.on_call}

    @cache
    def too_close(days: int, earlier: Times, later: Times) -> list[tuple[Choices, ...]]:
        starts = {at: min(later[d - 1][0] for d in own) for at, own in starting.items() if own}
        firsts: dict[Choices, set[int]] = {}
        for first in filter(ending.get, ending):
            rested = max(earlier[d - 1][1] for d in ending[first]) + rule.amount
            rested -= days * MINUTES_IN_DAY
            too_soon = frozenset(shift for shift, start in starts.items() if start < rested)
            firsts.setdefault(too_soon, set()).add(first)
        return [(frozenset(own), *[resting] * (days - 1), then) for then, own in firsts.items()]

    for days in range(1, rule.amount // MINUTES_IN_DAY + 3):
        starts: dict[tuple[Choices, ...], set[int]] = {}
        for day in known[:-days]:
            for steps in too_close(days, clocks.times(day), clocks.times(day + days)):
                starts.setdefault(steps, set()).add(day)
        for steps, own in starts.items():
            is_usual = len(own) == len(known[:-days])
            on = rule.days if is_usual else frozenset(filter(rule.holds_on, own))
            yield from _barring(spec, replace(rule, days=on), [steps])


def unbroken_rest(spec: WardSpec, rule: RuleRow) -> Rules:
    told = spec.named(rule)
    told |= {"only_on": rule.days, "odd_times": spec.clocks.odd_times()}
    for person in rule.people:
        yield UnbrokenRest(person, spec.clocks.usual, rule.amount, rule.window or WEEK, **told)


def barred(spec: WardSpec, rule: RuleRow) -> Rules:
    return _barring(spec, rule, [(*rule.before, *rule.after)])


def followed(spec: WardSpec, rule: RuleRow) -> Rules:
    return _completing(spec, rule, rule.before, rule.after, rule.days)


def preferred(spec: WardSpec, rule: RuleRow) -> Rules:
    """It begins on each of the Days or, with none, wherever a run of its first step does."""
    first, *rest = rule.after
    if rule.days is None:
        return _completing(spec, rule, (spec.choices - first, first), tuple(rest), None)
    return _completing(spec, rule, (), rule.after, rule.days)


def _completing(
    spec: WardSpec,
    rule: RuleRow,
    before: tuple[Choices, ...],
    after: tuple[Choices, ...],
    starts: Days | None,
) -> Rules:
    """Each way to stray from `after`. An absence excuses it, if it began too early to avoid."""
    named, everywhere = spec.named(rule), frozenset(range(-MAX_DAYS, len(spec.dates)))
    for person in rule.people:
        now = len(spec.worked[person]) if spec.worked else 0
        for kept, step in enumerate(after):
            steps = (*before, *after[:kept], spec.choices - step)
            excused = {
                day - len(steps) + 1
                for day in (spec.away[person] if OFF not in step else ())
                if now <= day and (day - kept <= now or not before)
            }
            own = (everywhere if starts is None else starts) - excused if excused else starts
            if all(steps):
                yield Succession(person, steps, own, **named)


def off_after(spec: WardSpec, rule: RuleRow) -> Rules:
    work = frozenset(spec.shifts)
    short_rests = [(rule.shifts, *[_FREE] * days, work) for days in range(1, rule.amount)]
    return _barring(spec, rule, [(rule.shifts, work - rule.shifts), *short_rests])


def interrupted(spec: WardSpec, rule: RuleRow) -> dict[int, range]:
    """The runs, by person, that began before an absence which leaves no way to keep the rule."""
    if rule.priority is not Priority.MUST or rule.kind not in _INTERRUPTIBLE:
        return {}
    runs = {p: days for p in rule.people if (days := spec.cut_short(p, rule.shifts))}
    runs = {person: days for person, days in runs.items() if rule.holds_on(days[-1])}
    if rule.kind is Kind.FEWEST_IN_ROW:
        return {person: days for person, days in runs.items() if len(days) < rule.amount}
    eves, worked = _weekend_eves(spec), spec.worked or ((),) * len(spec.staff)
    return {p: days for p, days in runs.items() if days[-1] in eves and days.stop == len(worked[p])}


def _weekend_eves(spec: WardSpec) -> frozenset[int]:
    """The days of each weekend but its last."""
    weekends = spec.weekends(range(-1, len(spec.dates)))
    return frozenset(day for days in weekends for day in days[:-1])


def whole_weekends(spec: WardSpec, rule: RuleRow) -> Rules:
    work, cut, named = frozenset(spec.shifts), interrupted(spec, rule), spec.named(rule)
    eves = frozenset(d for d in _weekend_eves(spec) if rule.holds_on(d) or rule.holds_on(d + 1))
    for person in rule.people:
        starts = eves - {cut[person][-1]} if person in cut else eves
        yield Succession(person, (work, _FREE), starts, **named)
        yield Succession(person, (_FREE, work), eves, **named)


def most_in_row(spec: WardSpec, rule: RuleRow) -> Rules:
    named = spec.named(rule)
    return (Run(p, rule.shifts, most=rule.amount, only_on=rule.days, **named) for p in rule.people)


def fewest_in_row(spec: WardSpec, rule: RuleRow) -> Rules:
    """Someone who is not in the previous roster is taken to have been off."""
    runs = {Kind.FEWEST_OFF: _FREE, Kind.BETWEEN_RUNS: spec.choices - rule.shifts}
    choices, cut = runs.get(rule.kind, rule.shifts), interrupted(spec, rule)
    named = spec.named(rule)
    others, afresh = spec.choices - choices, rule.kind is Kind.FEWEST_IN_ROW
    days_after = None if rule.days is None else frozenset(day + 1 for day in rule.days)
    for person in rule.people:
        if person not in cut:
            yield Run(
                person, choices, rule.amount, starts_afresh=afresh, only_on=days_after, **named
            )
            continue
        for length in range(1, rule.amount):
            later = frozenset(d for d in spec.days[cut[person].stop :] if rule.holds_on(d + length))
            yield Succession(person, (others, *[choices] * length, others), later, **named)


def most_off(spec: WardSpec, rule: RuleRow) -> Rules:
    """Days of absence neither count towards a run of days off, nor end it."""
    amounts, named = spec.counting(rule.shifts), spec.named(rule)
    for person in rule.people:
        row, first = spec.previous[person], 0
        while first > -len(row) and (row[first - 1] == OFF or not rule.holds_on(first - 1)):
            first -= 1
        days, away = range(first, len(spec.dates)), spec.kept_off(person, rule.shifts)
        if skipped := frozenset(d for d in days if d in away or not rule.holds_on(d)):
            yield Window(person, amounts, rule.amount + 1, least=1, skipped=skipped, **named)
        else:
            yield Run(person, _FREE, most=rule.amount, **named)
