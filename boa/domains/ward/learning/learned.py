"""All that a ward's past rosters showed."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np

from boa.domains.ward.learning.ceilings import ceilings
from boa.domains.ward.learning.cover import OR, cover_rows
from boa.domains.ward.learning.evidence import Judge
from boa.domains.ward.learning.fairness import fair_shares
from boa.domains.ward.learning.floors import longest_run, shortest_rest
from boa.domains.ward.learning.habits import habits
from boa.domains.ward.learning.pairs import pair_rules
from boa.domains.ward.learning.past import Past
from boa.domains.ward.learning.people import bans, fixed_days, usual_loads
from boa.domains.ward.learning.rotas import Rotas
from boa.domains.ward.learning.rows import Habit, LearnedCover, LearnedPerson, LearnedRule, StyleRow
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.learning.sequences import sequence_rules, slip_rate
from boa.domains.ward.learning.style import style_of
from boa.domains.ward.sheets.period import WEEK
from boa.domains.ward.style.precedents import Style, Trait
from boa.model.arrays import Array
from boa.model.errors import InputError
from boa.model.words import counted, listed
from boa.tables.times import long_date

_USUAL_LENGTH = 4 * WEEK
_LENGTHS_IN_WEEKS = range(2 * WEEK, 8 * WEEK + 1, WEEK)
_ENOUGH_DAYS = 8 * WEEK


@dataclass(frozen=True, repr=False)
class Learned:
    name: str
    dates: tuple[date, ...]
    """Of the next roster."""
    staff: tuple[LearnedPerson, ...]
    cover: tuple[LearnedCover, ...]
    rules: tuple[LearnedRule, ...]
    habits: tuple[Habit, ...]
    notices: tuple[str, ...]
    """What was assumed or passed over, for the user to check."""
    sample: Sample
    last_roster: int
    """The day on which the latest of the past rosters begins."""
    is_on_rota: bool

    @cached_property
    def past_style(self) -> Style:
        """What the sheets Precedents and Style hold."""
        return style_of(self.sample)

    @property
    def style(self) -> tuple[StyleRow, ...]:
        return tuple(map(StyleRow, map(str, Trait), self.past_style.weights.tolist()))

    @property
    def past(self) -> Past:
        """The rosters as they were read."""
        return self.sample.past

    def describe(self) -> str:
        first, last = map(long_date, (self.past.dates[0], self.past.dates[-1]))
        return (
            f"{len(self.past.names):,} people and {counted(len(self.past.codes), 'shift')}, "
            f"from {first} to {last}"
        )


def learn_from(past: Past, name: str, dates: tuple[date, ...] = ()) -> Learned:
    """For the next roster or, if they are given, for these `dates`."""
    sample = Sample.of(past)
    if not past.staying:
        raise InputError("Nobody in these rosters is still on the staff.")
    if not sample.shifts:
        raise InputError(
            "No shift is worked regularly in these rosters, so there is no cover to learn. "
            f"Their codes are {listed(past.codes, 30)}."
        )
    following, roster_of = _periods(past)
    judge = Judge(slip_rate(sample))
    rules = sequence_rules(sample, judge)
    rotas = Rotas.of(sample)
    # Two people with the same fixed week meet every day, though neither needs the other.
    pairs = (rule for rule in pair_rules(sample, judge) if rotas.fixed.isdisjoint(rule.who))
    personal = [*bans(sample, judge), *fixed_days(sample, judge), *pairs]
    if rotas.rule_the_ward:
        rules = rotas.reconciled(rules)
        # What each did on her stretch of a rota does not hold on the next.
        rules += (rule for rule in personal if rotas.turning.isdisjoint(rule.who))
    else:
        rules += [*ceilings(sample, judge, roster_of, rules), *fair_shares(sample), *personal]
    rules = [*shortest_rest(sample), *longest_run(sample, rules), *rules]
    rules = list({(str(rule), rule.who): rule for rule in reversed(rules)}.values())[
        ::-1
    ]  # Each only once.
    cover = cover_rows(sample, judge)
    sets = dict.fromkeys(
        row.skill for row in cover if OR in row.skill and row.skill not in sample.groups
    )
    staff = (
        replace(p, skills=(*p.skills, *(s for s in sets if set(s.split(OR)) & set(p.skills))))
        for p in usual_loads(sample, rotas.fixed)
    )
    return Learned(
        name,
        dates or following,
        tuple(staff),
        tuple(cover),
        tuple(_without_leavers(past, rules)),
        tuple(habits(sample, judge)),
        tuple(_doubts(sample)),
        sample,
        last_roster=int(np.flatnonzero(roster_of == roster_of[-1])[0]),
        is_on_rota=rotas.rule_the_ward,
    )


def _periods(past: Past) -> tuple[tuple[date, ...], Array]:
    """The dates of the next roster, and the number of the roster that each past day was in.

    A ward plans by calendar months, or else in periods as long as its latest grid.
    """
    first = past.dates[-1] + timedelta(1)
    latest, month = (first - past.last_start).days, monthrange(first.year, first.month)[1]
    in_weeks = latest in _LENGTHS_IN_WEEKS and (past.last_start.day, first.day) != (1, 1)
    if not in_weeks and (first.day == 1 or first.day == past.last_start.day):
        months = (12 * d.year + d.month - (d.day < first.day) for d in past.dates)
        length, roster_of = month, np.fromiter(months, int)
    else:
        length = latest if in_weeks else _USUAL_LENGTH
        roster_of = np.arange(-len(past.dates), 0) // length
    return tuple(first + timedelta(day) for day in range(length)), roster_of


def _without_leavers(past: Past, rules: list[LearnedRule]) -> Iterator[LearnedRule]:
    staying = {past.names[person] for person in past.staying}
    for rule in rules:
        if (who := tuple(name for name in rule.who if name in staying)) or not rule.who:
            yield replace(rule, who=who)


def _doubts(sample: Sample) -> Iterator[str]:
    past = sample.past
    for family, day in past.ended.items():
        yield (
            f"Nobody has had {past.codes[family - 1]} since {long_date(past.dates[day])}, so it "
            "gets no cover, and loads come from the days since."
        )
    if rare := [s.code for s in past.shifts if s.family not in (*sample.heads, *past.ended)]:
        yield (
            f"Taken as work, but too rare to get cover or rules: {listed(rare, 20)}. Pin people to "
            "them in Requests. If one is time off, say so, and learn again."
        )
    if sample.rotation:
        yield (
            f"Everyone's shifts repeat after {sample.rotation} days, and the rules hold people to "
            "that. To let them step out of turn to cover leave, change those musts to 'high'."
        )
    if past.planned.sum() < _ENOUGH_DAYS:
        yield f"{past.planned.sum()} days show only the plainest rules. Three months show most."
    if not all(shift.times for shift in past.shifts):
        yield "For rules about hours and rest, fill in the empty times on the sheet Shifts."
