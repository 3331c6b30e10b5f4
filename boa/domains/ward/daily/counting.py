"""A proof by counting that minimum cover must have a gap.

The search's own bound follows runs and a roster's hours exactly, but not limits on single weeks.
"""

from collections import defaultdict
from collections.abc import Iterator

from boa.domains.ward.constraints import Avoid, Total
from boa.domains.ward.model import HARD, Cover, Ward


def must_have_gap(ward: Ward) -> bool:
    """Whether, on some days, some people are needed for more shifts than their musts allow."""
    everyone, all_days = frozenset(range(len(ward.people))), frozenset(range(len(ward.days)))
    barred, caps = defaultdict[tuple[int, int], set[int]](set), defaultdict(list)
    for rule in (rule for rule in ward.rules if rule.weight is HARD):
        if isinstance(rule, Avoid):
            barred[rule.person, rule.day] |= rule.choices
        elif isinstance(rule, Total) and rule.most is not None and min(rule.amounts) >= 0:
            days = all_days if rule.days is None else rule.days
            caps[rule.person].append((days, rule.amounts, rule.most))

    def most_shifts(person: int, needs: list[Cover]) -> int:
        """Of those that would count for these needs."""
        shifts = {
            (need.day, shift) for need in needs for shift in need.shifts - barred[person, need.day]
        }
        days, kinds = {day for day, _ in shifts}, {shift for _, shift in shifts}
        limits = (
            most // least + len(days - counted)
            for counted, amounts, most in caps[person]
            if (least := min((amounts[shift] for shift in kinds), default=0))
        )
        return min([len(days), *limits])

    minimums = [cover for cover in ward.cover if cover.is_minimum and not cover.beside]
    spans = {days for own in caps.values() for days, _, _ in own}
    spans |= {all_days, *(frozenset([day]) for day in all_days)}
    for team in {everyone if cover.people is None else cover.people for cover in minimums}:
        own = [c for c in minimums if (everyone if c.people is None else c.people) <= team]
        apart = list(_on_different_shifts(own))
        for span in spans:
            needs = [cover for cover in apart if cover.day in span]
            if sum(need.least for need in needs) > sum(most_shifts(p, needs) for p in team):
                return True
    return False


def _on_different_shifts(covers: list[Cover]) -> Iterator[Cover]:
    """The largest first, and none that one person's shift could meet along with another."""
    taken = defaultdict[int, set[int]](set)
    for cover in sorted(covers, key=lambda cover: -cover.least):
        if taken[cover.day].isdisjoint(cover.shifts):
            taken[cover.day] |= cover.shifts
            yield cover
