"""What a ward does seldom, though no rule bars it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from boa.domains.ward.learning.evidence import LEVEL, NO_TALLY, Judge, Tally
from boa.domains.ward.learning.people import by_weekday, shares_of
from boa.domains.ward.learning.rows import Habit, LearnedRule, days_in_words, either
from boa.domains.ward.learning.sample import FREE, Sample
from boa.domains.ward.learning.sequences import order_matters
from boa.domains.ward.sheets.kinds import Kind
from boa.domains.ward.sheets.period import WEEK

MOST_HABITS = 60
_STEP, _MOST_POINTS = 3, 9
"""Each halving of what chance would give costs a step. The most is below any `low` rule."""
_HABIT_LEVEL = 10 * LEVEL
"""A false habit costs little."""


def habits(sample: Sample, judge: Judge, rules: Sequence[LearnedRule]) -> list[Habit]:
    """The habits with the most evidence, other than those that `rules` already make sure of."""
    names, codes = sample.past.names, sample.codes
    found: list[tuple[float, Habit]] = []
    for (first, points), (thens, tally) in _pooled(_successions(sample, judge)).items():
        after = tuple(codes[then] for then in thens)
        evidence = f"after {codes[first]} came {either(after)}: {tally.broken()}"
        found.append((_weight(tally), Habit(after, points, evidence, (codes[first],))))
    for (shift, points), (people, tally) in _pooled(_shifts(sample, judge, rules)).items():
        evidence = f"shifts that were {codes[shift]}: {tally.broken()}"
        who = tuple(names[person] for person in people)
        found.append((_weight(tally), Habit((codes[shift],), points, evidence, who=who)))
    for (day, points), (people, tally) in _pooled(_weekdays(sample, rules)).items():
        evidence = f"at work on {days_in_words([day])}: {tally.broken()}"
        who = tuple(names[person] for person in people)
        found.append((_weight(tally), Habit(codes[1:], points, evidence, who=who, days=(day,))))
    found.sort(key=lambda each: -each[0])
    return [habit for _, habit in found[:MOST_HABITS]]


def _weight(tally: Tally) -> float:
    return tally.by_chance - tally.breaches


def _pooled(
    candidates: Iterator[tuple[int, int, Tally]],
) -> dict[tuple[int, int], tuple[list[int], Tally]]:
    """Each candidate is a topic, a member and its record. Members of equal cost share a row."""
    pools: dict[tuple[int, int], tuple[list[int], Tally]] = defaultdict(lambda: ([], NO_TALLY))
    for topic, member, tally in candidates:
        halvings = math.log2((tally.by_chance + 1) / (tally.breaches + 1))
        if (points := min(_MOST_POINTS, _STEP * round(halvings))) > 0 and tally.luck < _HABIT_LEVEL:
            members, total = pools[topic, points]
            pools[topic, points] = [*members, member], total + tally
    return pools


def _successions(sample: Sample, judge: Judge) -> Iterator[tuple[int, int, Tally]]:
    choices = range(len(sample.codes)) if order_matters(sample) else ()
    for first in choices:
        for then in choices:
            if not judge.priority(tally := sample.succession(first, frozenset([then]))):
                yield first, then, tally


def _shifts(
    sample: Sample, judge: Judge, rules: Sequence[LearnedRule]
) -> Iterator[tuple[int, int, Tally]]:
    bans = [rule for rule in rules if rule.kind is Kind.NEVER]
    banned = {(name, code) for rule in bans for name in rule.who for code in rule.shifts}
    for shift in sample.shifts:
        tallies = shares_of(sample, judge, shift)
        for person in sample.past.staying:
            if (sample.past.names[person], sample.codes[shift]) not in banned:
                yield shift, person, tallies[person]


def _weekdays(sample: Sample, rules: Sequence[LearnedRule]) -> Iterator[tuple[int, int, Tally]]:
    fixed = {(n, day) for r in rules if len(r.days) < WEEK for n in r.who for day in r.days}
    for person, tallies in by_weekday(sample, FREE).items():
        for day, tally in enumerate(tallies):
            if (sample.past.names[person], day) not in fixed:
                yield day, person, tally
