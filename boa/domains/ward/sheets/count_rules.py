"""The rules that count shifts, hours or weekends, as constraints of the ward model.

With Days, only those days are counted.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from boa.domains.ward.constraints import Target, Total, Weekends
from boa.domains.ward.model import OFF, altered
from boa.domains.ward.rolling import WeekendWindow, Window
from boa.domains.ward.sheets.forms import FORMS
from boa.domains.ward.sheets.kinds import Kind, RuleRow
from boa.domains.ward.sheets.period import WEEK, WORKING_DAYS, stretches
from boa.domains.ward.sheets.sequence_rules import Rules
from boa.domains.ward.sheets.spec import WardSpec
from boa.domains.ward.terms import amounts_on
from boa.tables.times import short_date


def _measure(spec: WardSpec, rule: RuleRow) -> tuple[tuple[int, ...], dict[str, Any]]:
    """What each choice adds, and the rest of what a limit needs to be told."""
    if FORMS[rule.kind].value != "hours":
        return spec.counting(rule.shifts), {"noun": "shifts", **_named(spec, rule)}
    minutes, odd = spec.working_minutes(rule.shifts)
    told = {"noun": "hours", "unit": 60, "odd_days": odd}
    return minutes, told | _named(spec, rule, "hour")


def _named(spec: WardSpec, rule: RuleRow, each: Literal["rule", "hour"] = "rule") -> dict[str, Any]:
    return spec.named(rule, each) | {"squared": rule.importance.squared}


def _by_day(amounts: tuple[int, ...], told: dict[str, Any]) -> Callable[[int], tuple[int, ...]]:
    return partial(amounts_on, usual=amounts, odd_days=told.get("odd_days", ()))


def _span(spec: WardSpec, days: Sequence[int]) -> str:
    first, last = (short_date(spec.date_of(day)) for day in (days[0], days[-1]))
    return f"on {first}" if len(days) == 1 else f"from {first} to {last}"


def counts(spec: WardSpec, rule: RuleRow) -> Rules:
    """In the whole roster, or in any window.

    A minimum shrinks with absence, and in a window it passes over absences.
    """
    amounts, told = _measure(spec, rule)
    is_minimum = rule.kind in (Kind.FEWEST_SHIFTS, Kind.FEWEST_HOURS)
    told["least" if is_minimum else "most"] = rule.amount
    days = spec.scope(rule)
    for person in rule.people:
        if rule.window is None and is_minimum:
            told["least"] = int(_in_proportion(spec, rule, person, max(amounts)))
        if rule.window is None:
            yield Total(person, amounts, days, **told)
            continue
        window = Window(person, amounts, rule.window, only_on=rule.days, **told)
        yield _passing_over(spec, rule, window) if is_minimum else window


def target(spec: WardSpec, rule: RuleRow) -> Rules:
    """It shrinks with absence, to the nearest number. Whole shifts may then not add up to it."""
    amounts, told = _measure(spec, rule)
    for person in rule.people:
        aim = int(_in_proportion(spec, rule, person, max(amounts)) + 0.5)
        margin = max(amounts) // 2 if aim != rule.amount and "unit" in told else 0
        bounds: dict[str, Any] = {"least": max(0, aim - margin), "most": aim + margin}
        yield Target(person, amounts, spec.scope(rule), aim=aim, **bounds, **told)


def target_days_off(spec: WardSpec, rule: RuleRow) -> Rules:
    """Leave is no day off, so the target is in proportion to the other days."""
    scope, named = spec.scope(rule), _named(spec, rule)
    counted = frozenset(spec.days) if scope is None else scope
    amounts = tuple(int(choice != OFF) for choice in sorted(spec.choices))
    for person in rule.people if counted else ():
        days = len(counted - spec.leave[person] - spec.not_employed[person])
        aim = max(0, days - int(rule.amount * days / len(counted) + 0.5))
        yield Target(person, amounts, scope, least=aim, most=aim, aim=aim, open_days=days, **named)


def _in_proportion(spec: WardSpec, rule: RuleRow, person: int, largest: int) -> float:
    """To the days that she usually works. As with hours, a few days off are made up on others."""
    usual = spec.openings.usual_days(person, rule.shifts).intersection(spec.days)
    usual = set(filter(rule.holds_on, usual))
    closed = spec.kept_off(person, rule.shifts)
    breaks = (days for days in stretches(closed) if len(days) > WEEK)
    present = usual.difference(spec.leave[person], spec.not_employed[person], *breaks)
    if rule.amount * len(present) >= largest * len(usual - closed) * len(usual):
        present = usual - closed  # Or she would work every day that is left.
    days = len(present) - spec.days_of_part_leave(person, present)
    return rule.amount * days / len(usual) if usual else rule.amount


def _passing_over(spec: WardSpec, rule: RuleRow, window: Window) -> Window:
    """Absences are skipped. So is a past too idle to be made good: the rule did not hold then."""
    skipped, past = spec.kept_off(window.person, rule.shifts), spec.past_days(window.person)
    last = [day for day in past if day not in skipped][1 - window.length :]
    row = spec.previous[window.person]
    total = sum(window.amount(day, row[day]) for day in last)
    if len(last) == window.length - 1 and total + max(window.amounts) < window.least:
        skipped.update(past)
    return replace(window, skipped=frozenset(skipped))


def weekly(spec: WardSpec, rule: RuleRow) -> Rules:
    """A week that began in the previous roster has less left."""
    amounts, told = _measure(spec, rule)
    on = _by_day(amounts, told)
    for week in spec.weeks(spec.days):
        named: dict[str, Any] = told | {"noun": f"{told['noun']} {_span(spec, week)}"}
        days = frozenset(filter(rule.holds_on, week))
        before = [day for day in range(spec.week_of(week[0]).start, 0) if rule.holds_on(day)]
        total, fullest = Total(0, amounts, days, **named), sum(max(on(day)) for day in days)
        for person in rule.people:
            row = spec.previous[person]
            spent = sum(on(day)[row[day]] for day in before if -day <= len(row))
            if (most := max(0, rule.amount - spent)) < fullest:
                yield altered(total, person=person, most=most)


def weekly_minimum(spec: WardSpec, rule: RuleRow) -> Rules:
    """A day of absence takes a fifth off it. A day that no roster shows yet may hold any shift."""
    amounts, told = _measure(spec, rule)
    on = _by_day(amounts, told)
    for person in rule.people:
        row, away = spec.previous[person], spec.kept_off(person, rule.shifts)
        lost = spec.leave[person] | spec.not_employed[person]
        for week in spec.weeks(spec.days):
            days = set(filter(rule.holds_on, spec.week_of(week[0])))
            working = min(len(days), WORKING_DAYS)
            left = min(working - len(days & lost), len(days - away))
            left_in_all = left - spec.days_of_part_leave(person, days)
            least = int(rule.amount * max(0, left_in_all) // (working or 1))
            for day in days.difference(week):
                least -= on(day)[row[day]] if day in spec.past_days(person) else max(amounts)
            if least > 0 and (own := frozenset(days.intersection(week))):
                named: dict[str, Any] = told | {"noun": f"{told['noun']} {_span(spec, week)}"}
                yield Total(person, amounts, own, least=least, **named)


def average_hours(spec: WardSpec, rule: RuleRow) -> Rules:
    """At the end of each week, and of the roster. Leave counts as work, so it buys no long weeks.

    Where less is known of her than a whole window, the average is over all that is known.
    """
    amounts, told = _measure(spec, rule)
    length, on = rule.window or WEEK, _by_day(amounts, told)
    for person in rule.people:
        row = spec.previous[person]
        known = min(
            (d for d in spec.past_days(person) if not spec.is_absent_unpaid(person, d)), default=0
        )
        for week in spec.weeks(spec.days):
            days = range(max(known, week[-1] + 1 - length), week[-1] + 1)
            if len(days) < length and days.stop < len(spec.dates):
                continue
            spent = sum(on(day)[row[day]] for day in days if day < 0)
            allowed = rule.amount * len(days) // WEEK - spec.leave_minutes(person, days) - spent
            ahead = days[max(0, -days.start) :]
            words = f"{rule.words}, counted from {short_date(spec.date_of(days.start))}"
            named: dict[str, Any] = told | {"noun": f"hours {_span(spec, ahead)}", "words": words}
            if allowed < sum(max(on(day)) for day in ahead):
                yield Total(person, amounts, frozenset(ahead), most=max(0, allowed), **named)


def near_contract(spec: WardSpec, rule: RuleRow) -> Rules:
    """Nobody works off sickness, so a sick day may stand for her longest day."""
    scope = spec.scope(rule)
    days = spec.days if scope is None else range(min(scope), max(scope) + 1)
    for person in rule.people:
        if spec.staff[person].contract is None:
            continue
        unit, noun = spec.staff[person].unit
        told: dict[str, Any] = _named(spec, rule, "hour") | {"noun": noun, "unit": unit}
        hours = spec.hours_in_unit(person) ** (1 + told["squared"])
        told["weight"] = told["weight"] and round(told["weight"] * hours)
        if rule.kind is Kind.OVER:
            told["most"] = spec.due_minutes(person, days) + rule.amount
        else:
            told["least"] = max(
                0, spec.due_minutes(person, days, spec.longest_day(person)) - rule.amount
            )
        yield Total(person, spec.worth(person), scope, odd_days=spec.odd_worth(person), **told)


def weekends(spec: WardSpec, rule: RuleRow) -> Rules:
    named = spec.named(rule)
    length = rule.amount + 1 if rule.kind is Kind.WEEKENDS_IN_ROW else (rule.window or 0) // WEEK
    if not length and rule.days is None:
        return (Weekends(person, most=rule.amount, **_named(spec, rule)) for person in rule.people)
    spans = spec.weekend_spans(range(-length * WEEK, len(spec.dates)))
    counted = tuple(filter(None, (tuple(filter(rule.holds_on, days)) for days in spans)))
    length = length or len(counted)
    return (WeekendWindow(person, counted, rule.amount, length, **named) for person in rule.people)
