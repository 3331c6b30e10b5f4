"""Rules about what follows what: successions, runs, rest after a run, and whole weekends."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import chdtrc

from boa.domains.ward.learning.behaviour import run_lengths
from boa.domains.ward.learning.evidence import LEVEL, NO_TALLY, Judge, Tally, weakest
from boa.domains.ward.learning.past import UNKNOWN
from boa.domains.ward.learning.rows import LearnedRule, either
from boa.domains.ward.learning.sample import FREE, Sample, Step
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.kinds import Kind, Priority
from boa.model.words import counted

_LONGEST_RUN, _LONGEST_LEAST_RUN, _LONGEST_REST = 12, 7, 4
_MOST_WEEKENDS = 3
_MOST_CUT_SHORT = 0.4
"""Of the short runs that chance would give, counting those that end or begin at leave."""
_MOST_COMPARED = 12
"""Only the commonest shifts are seen often enough to show a pattern of three days."""
_MOST_FOLLOWERS = 2
"""With more codes that may follow, "never followed by" is the plainer rule."""
_DOUBTFUL_LEVEL = 1e-8
"""Where the order of days does not seem to matter at all, a rule must be beyond any doubt."""
_USUAL_SLIP_RATE, _WEIGHT_OF_USUAL = 0.02, 300
"""What is assumed if the rosters cannot tell, and how many chances of a slip that counts for."""
_HIGHEST_SLIP_RATE = 0.05
"""A succession with more exceptions than this rate would make is a habit, and measures nothing."""
_CLEAR_ABSENCE = 20
"""The times that chance would have shown a succession, for its exceptions to measure slips."""


def slip_rate(sample: Sample) -> float:
    """The share of cells that are slips, by the exceptions to the plainest barred successions."""
    choices = range(len(sample.codes))
    tallies = (sample.succession(a, frozenset([b])) for a in choices for b in choices)
    barred = [
        tally
        for tally in tallies
        if tally.by_chance >= max(_CLEAR_ABSENCE, 4 * tally.breaches)
        and tally.breaches <= _HIGHEST_SLIP_RATE * tally.by_slips
    ]
    slips = sum(tally.breaches for tally in barred) + _USUAL_SLIP_RATE * _WEIGHT_OF_USUAL
    return float(slips / (sum(tally.by_slips for tally in barred) + _WEIGHT_OF_USUAL))


def order_matters(sample: Sample) -> bool:
    """Pearson's test of all successions at once, against days in random order."""
    seen, expected = sample.successions, sample.successions_by_chance
    statistic = ((seen - expected) ** 2 / np.maximum(expected, 1)).sum()
    return bool(chdtrc(len(sample.shifts) ** 2, statistic) < LEVEL / 10)


def sequence_rules(sample: Sample, judge: Judge) -> list[LearnedRule]:
    if not order_matters(sample):
        judge = replace(judge, level=_DOUBTFUL_LEVEL)
    rules = list(_successions(sample, judge))
    rules += [*_runs(sample, judge), *_whole_weekends(sample, judge)]
    rules += [*_after_one_day_off(sample, judge, rules), *_weekends_in_a_row(sample, judge)]
    rules += _rest_after_runs(sample, judge, rules)
    for members in sample.groups.values():
        # Every group is another chance for a rule to pass by luck.
        strict = replace(judge, level=judge.level / len(sample.groups))
        part, who = sample.only(members), tuple(sample.past.names[p] for p in members)
        own = [*_runs(part, strict), *_whole_weekends(part, strict)]
        rules += [
            replace(rule, who=rule.who or who) for rule in own if not _is_implied(rule, rules)
        ]
    return rules


def _is_implied(rule: LearnedRule, others: list[LearnedRule]) -> bool:
    """Whether a rule for everyone says as much."""
    for other in others:
        if other.kind is rule.kind and not other.who and other.shifts in (rule.shifts, ()):
            if not (isinstance(rule.value, int) and isinstance(other.value, int)):
                return True
            if rule.kind in (Kind.MOST_IN_ROW, Kind.MOST_OFF):
                if other.value <= rule.value:
                    return True
            elif other.value >= rule.value and other.shifts == rule.shifts:
                return True
    return False


@dataclass(frozen=True)
class _Verdict:
    tally: Tally
    priority: Priority


def _successions(sample: Sample, judge: Judge) -> Iterator[LearnedRule]:
    """One row says what follows a code, where it can. Codes that bar the same share a row."""
    firsts: dict[tuple[Step, Priority], list[int]] = defaultdict(list)
    for first in range(len(sample.codes)):
        barred = {
            then: priority
            for then in range(len(sample.codes))
            # Leave is days off in a row, so no must may bar those.
            for at_most in [Priority.HIGH if first == then == OFF else Priority.MUST]
            if (priority := judge.priority(sample.succession(first, frozenset([then])), at_most))
        }
        if forced := _forced(sample, judge, first, frozenset(barred)):
            followers, verdict = forced
            yield _forcing(sample, judge, first, followers, verdict)
            # What was never seen stays a must, even if other exceptions make the rest a wish.
            barred = {
                then: priority
                for then, priority in barred.items()
                if priority is Priority.MUST and verdict.priority is not Priority.MUST
            }
        for priority in set(barred.values()):
            firsts[frozenset(b for b in barred if barred[b] is priority), priority].append(first)
    for (thens, priority), own in sorted(firsts.items(), key=lambda item: (item[1], item[0][1])):
        tally = sum((sample.succession(first, thens) for first in own), NO_TALLY)
        before, after = _codes(sample, own), _codes(sample, thens)
        evidence = f"after {either(before)} came {either(after)}: {tally.broken()}"
        yield LearnedRule(Kind.BARRED, priority, evidence, before, after)


def _forced(sample: Sample, judge: Judge, first: int, barred: Step) -> tuple[Step, _Verdict] | None:
    """The one or two choices that always follow, if all others are barred or too rare to tell."""
    commonest = np.argsort(-sample.successions[first], kind="stable").tolist()
    for size in range(1, _MOST_FOLLOWERS + 1) if first != OFF else ():
        followers = frozenset(commonest[:size])
        others = sample.others(followers)
        if len(others) <= 1 and size > 1:
            break
        doubtful = [sample.succession(first, frozenset([then])) for then in others - barred]
        tally = sample.succession(first, others)
        if all(judge.excuses(t.breaches, t.by_slips) for t in doubtful) and (
            priority := judge.priority(tally)
        ):
            return followers, _Verdict(tally, priority)
    return None


def _forcing(
    sample: Sample, judge: Judge, first: int, followers: Step, verdict: _Verdict
) -> LearnedRule:
    """Where only a day off can end a run, the rule is its days of rest."""
    code, run = sample.codes[first], frozenset([first])
    if followers - run == FREE:
        verdicts = [verdict]
        for rest in range(1, _LONGEST_REST):
            tally = sample.pattern(run, *[FREE] * rest, sample.work)
            if not (priority := judge.priority(tally)):
                break
            verdicts.append(_Verdict(tally, priority))
        if len(verdicts) > 1 and first in followers:
            priority = weakest(each.priority for each in verdicts)
            rests = Tally.of_hurdles([each.tally for each in verdicts[1:]])
            evidence = (
                f"after {code} came {code} or off: {verdict.tally.kept()}; the days off were "
                f"{len(verdicts)} or more: {rests.kept()}"
            )
            return LearnedRule(Kind.OFF_AFTER, priority, evidence, (code,), len(verdicts))
    after = _codes(sample, followers)
    evidence = f"after {code} always {either(after)}: {verdict.tally.kept()}"
    return LearnedRule(Kind.FOLLOWED, verdict.priority, evidence, (code,), after)


def _runs(sample: Sample, judge: Judge) -> list[LearnedRule]:
    rules: list[LearnedRule] = []
    singly = [frozenset([shift]) for shift in sample.shifts if len(sample.shifts) > 1]
    for step in (sample.work, FREE, *singly):
        for rule in (_longest(sample, judge, step), _shortest(sample, judge, step)):
            if rule and not _is_implied(rule, rules):
                rules.append(rule)
    return rules


def _longest(sample: Sample, judge: Judge, step: Step) -> LearnedRule | None:
    start = sample.others(step) | {UNKNOWN}
    if len(step) == 1 and judge.priority(sample.succession(min(step), step)):
        return None  # It is barred from following itself.
    for most in range(2, _LONGEST_RUN + 1):
        tally = sample.pattern(start, *[step] * (most + 1))
        # Leave that is entered later can force longer breaks than any so far.
        if priority := judge.priority(tally, Priority.HIGH if step == FREE else Priority.MUST):
            evidence = f"after {most} {_noun(sample, step)} in a row came another: {tally.broken()}"
            kind = Kind.MOST_OFF if step == FREE else Kind.MOST_IN_ROW
            # Someone whose run never ends breaks it only once.
            keeps = [
                run_lengths(row[None]).max(initial=0) <= 3 * most for row in sample.matches(step)
            ]
            who = () if all(keeps) or step == FREE else tuple(compress(sample.names, keeps))
            return LearnedRule(kind, priority, evidence, _subject(sample, step), most, who)
        if not tally.breaches:
            break
    return None


def _shortest(sample: Sample, judge: Judge, step: Step) -> LearnedRule | None:
    others, verdicts = sample.others(step), []
    for length in range(1, _LONGEST_LEAST_RUN):
        steps = others, *[step] * length, others
        if not (priority := judge.priority(tally := sample.pattern(*steps))):
            break
        # Where single days of leave cut runs short, the rule would move her work to other days.
        cut = sample.with_leave_as_off.pattern(*steps)
        if step != FREE and cut.breaches > _MOST_CUT_SHORT * cut.by_chance:
            break
        verdicts.append(_Verdict(tally, priority))
    if not verdicts:
        return None
    least, tally = len(verdicts) + 1, Tally.of_hurdles([each.tally for each in verdicts])
    evidence = (
        f"runs of {_noun(sample, step)} lasted {counted(least, 'day')} or more: {tally.kept()}"
    )
    kind = Kind.FEWEST_OFF if step == FREE else Kind.FEWEST_IN_ROW
    priority = weakest(each.priority for each in verdicts)
    return LearnedRule(kind, priority, evidence, _subject(sample, step), least)


def _whole_weekends(sample: Sample, judge: Judge) -> Iterator[LearnedRule]:
    first = sample.weekend[0]
    tally = sample.pattern(sample.work, FREE, weekday=first)
    tally += sample.pattern(FREE, sample.work, weekday=first)
    if priority := judge.priority(tally):
        evidence = f"weekends were worked whole or not at all: {tally.kept()}"
        yield LearnedRule(Kind.WHOLE_WEEKENDS, priority, evidence)


def _after_one_day_off(
    sample: Sample, judge: Judge, rules: list[LearnedRule]
) -> Iterator[LearnedRule]:
    """Such as a night, one day off and then an early shift."""
    general = [rule for rule in rules if rule.kind in (Kind.OFF_AFTER, Kind.FEWEST_OFF)]
    for first in sample.shifts[:_MOST_COMPARED]:
        code, run = sample.codes[first], frozenset([first])
        if any(rule.shifts in ((), (code,)) for rule in general):
            continue
        tallies = {
            then: sample.pattern(run, FREE, frozenset([then]), beyond_habit=True)
            for then in sample.shifts[:_MOST_COMPARED]
        }
        if thens := frozenset(then for then in tallies if judge.priority(tallies[then])):
            tally = sample.pattern(run, FREE, thens, beyond_habit=True)
            after = _codes(sample, thens)
            priority = weakest(judge.priority(tallies[then]) or Priority.HIGH for then in thens)
            evidence = f"after {code} and one day off came {either(after)}: {tally.broken()}"
            yield LearnedRule(Kind.BARRED, priority, evidence, (code,), after, days_off_between=1)


def _rest_after_runs(sample: Sample, judge: Judge, rules: list[LearnedRule]) -> list[LearnedRule]:
    """Such as two days off after two nights or more, where one night earns only one."""
    found = []
    ruled = [r.shifts for r in rules if r.kind in (Kind.OFF_AFTER, Kind.FEWEST_OFF) and not r.who]
    singly = [
        frozenset([shift]) for shift in sample.shifts[:_MOST_COMPARED] if len(sample.shifts) > 1
    ]
    for step in (sample.work, *singly) if () not in ruled else ():
        subject = _subject(sample, step)
        for length in range(2, _LONGEST_LEAST_RUN) if subject not in ruled else ():
            tally = sample.pattern(*[step] * length, FREE, sample.work, beyond_habit=True)
            if priority := judge.priority(tally):
                run = f"{length} {_noun(sample, step)} in a row"
                evidence = f"after {run} and one day off came a shift: {tally.broken()}"
                pattern = (*(subject or ("any",)) * length, "off", "any")
                found.append(LearnedRule(Kind.BARRED_PATTERN, priority, evidence, value=pattern))
                break
    return found


def _weekends_in_a_row(sample: Sample, judge: Judge) -> Iterator[LearnedRule]:
    """Chance has each person work weekends as often as she does."""
    _, worked, seen = sample.weekends
    rates = worked.sum(axis=1) / np.maximum(seen.sum(axis=1), 1)
    for most in range(1, min(_MOST_WEEKENDS + 1, worked.shape[1])):
        windows, known = (sliding_window_view(each, most + 1, axis=1) for each in (worked, seen))
        due, counts = windows[..., :-1].all(axis=2) & known[..., -1], windows.sum(axis=2)
        by_slips = 2 * ((counts == most) & known.all(axis=2)).sum()
        tally = Tally(int(due.sum()), int((counts > most).sum()), due.sum(axis=1) @ rates, by_slips)
        if priority := judge.priority(tally, Priority.HIGH):
            evidence = f"after {counted(most, 'weekend')} at work came another: {tally.broken()}"
            yield LearnedRule(Kind.WEEKENDS_IN_ROW, priority, evidence, value=most)
            return


def _codes(sample: Sample, choices: Step | list[int]) -> tuple[str, ...]:
    return tuple(sample.codes[choice] for choice in sorted(choices, key=lambda c: (c == OFF, c)))


def _subject(sample: Sample, step: Step) -> tuple[str, ...]:
    return () if step in (FREE, sample.work) else _codes(sample, step)


def _noun(sample: Sample, step: Step) -> str:
    return "days off" if step == FREE else either(_subject(sample, step) or ["shifts"])
