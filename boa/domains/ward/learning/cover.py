"""How many people each shift has had on each weekday, and how many of each grade."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.special import bdtr

from boa.domains.ward.learning.evidence import NO_TALLY, Judge, Tally
from boa.domains.ward.learning.past import LEAVE
from boa.domains.ward.learning.rows import LearnedCover
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.period import WEEK
from boa.model.arrays import Array

OR = " or "
"""Between the grades of a skill that any of them gives."""

_LATEST_DAYS = 13 * WEEK
_SOMETIMES, _NEARLY_ALWAYS = 0.2, 0.9
"""Of the days: for a shift to be planned on them at all, and for a role to be asked for."""
_MOST_COMBINED = 6
_FEWEST_WEEKS = 8
_THINNEST = 0.1
"""Of the days."""
_AT_FLOOR, _OF_IDEAL = 0.3, 0.75
_SHORT_DAYS = 0.05
"""The share of days on which any ward falls below its minimum, through sickness alone."""
_MOST_SHORT_DAYS = 0.4
_LEAST_DIFFERENCE, _STANDARD_ERRORS = 0.5, 4
"""Weekdays have cover of their own only if it differs by this many people, and clearly."""


def cover_rows(sample: Sample, judge: Judge) -> list[LearnedCover]:
    days = np.flatnonzero(sample.past.planned)[-_LATEST_DAYS:]
    on, weekdays = {shift: sample.on(shift) for shift in sample.shifts}, sample.weekdays[days]
    rows, staffed, thin = [], defaultdict[int, list[int]](list), _thin_days(sample)
    for shift in sample.shifts:
        for alike, counts in _by_weekdays(on[shift][:, days].sum(axis=0), weekdays):
            if ideal := max(int(np.median(counts) + 0.5), int(counts.mean() >= _SOMETIMES)):
                pressed = on[shift][:, thin & np.isin(sample.weekdays, alike)].sum(axis=0)
                rows.append(_row(judge, sample.codes[shift], alike, counts, ideal, pressed))
                staffed[shift] += alike * bool(rows[-1].minimum)
    worked = {s: on[s][:, days[np.isin(weekdays, own)]] for s, own in staffed.items() if own}
    ensured: list[tuple[set[str], int, int]] = []
    for grades, members in _sets_of_grades(sample):
        for shift, (least, evidence) in sorted(_of_group(judge, worked, members).items()):
            if sum(n for own, s, n in ensured if s == shift and own < set(grades)) < least:
                ensured.append((set(grades), shift, least))
                when, skill = tuple(sorted(staffed[shift])), OR.join(grades)
                rows.append(LearnedCover(sample.codes[shift], when, least, least, evidence, skill))
    return [*rows, *_roles(sample, days)]


def steadiness(sample: Sample, rows: list[LearnedCover]) -> float:
    """The share of the latest days and shifts that had just their ideal number."""
    days = np.flatnonzero(sample.past.planned)[-_LATEST_DAYS:]
    hits = [
        sample.on(sample.codes.index(row.shift, 1))[:, days].sum(axis=0)[
            np.isin(sample.weekdays[days], row.days)
        ]
        == row.ideal
        for row in rows
        if not row.skill and row.shift in sample.codes[1:]
    ]
    return float(np.hstack(hits).mean()) if hits else 0


def give(sample: Sample) -> float:
    """From 0, if the planner keeps her numbers when people are away, to 1 if she keeps their loads.

    It is the share of the scatter in the weeks' work that the number of people there explains.
    """
    cells = sample.past.cells[:, sample.past.planned]
    weeks = cells[:, cells.shape[1] % WEEK :].reshape(len(cells), -1, WEEK)
    work, there = (weeks > OFF).sum(axis=(0, 2)), (weeks >= OFF).sum(axis=(0, 2))
    if len(work) < _FEWEST_WEEKS or not work.all() or np.ptp(work) == 0:
        return 0
    return max(0, float(1 - np.log(work / there).var() / np.log(work).var()))


def _thin_days(sample: Sample) -> Array:
    """Those with most leave, if the planner lets her numbers give way to it."""
    past = sample.past
    away = (past.cells == LEAVE).sum(axis=0)
    usual, many = np.quantile(away[past.planned], [0.5, 1 - _THINNEST])
    return past.planned & (away >= many) & (away > usual) & (give(sample) > 1 / 2)


def _sets_of_grades(sample: Sample) -> Iterator[tuple[tuple[str, ...], list[int]]]:
    """Each grade, and then several together, as in "a Band 5 or a Band 6 on every shift"."""
    groups = {g: own for g, own in sample.groups.items() if set(own) & set(sample.past.staying)}
    for size in range(1, len(groups) if len(groups) <= _MOST_COMBINED else 2) or [1]:
        for grades in combinations(groups, size):
            members = [person for grade in grades for person in groups[grade]]
            if len(set(members)) == len(members) < len(sample.cells):
                yield grades, members


def _roles(sample: Sample, days: Array) -> Iterator[LearnedCover]:
    """A code that nearly every day has, beside the others of its family, is a place to fill."""
    past = sample.past
    for at, shift in enumerate(past.shifts, 1):
        if shift.family != at and shift.family in sample.heads:
            heads = (past.cells[:, days] == at).sum(axis=0)
            for alike, counts in _by_weekdays(heads, sample.weekdays[days]):
                if np.mean(counts > 0) >= _NEARLY_ALWAYS and len(counts) >= WEEK:
                    ideal, most = int(np.median(counts) + 0.5), int(counts.max())
                    evidence = f"usually {ideal}, and from {counts.min()} to {most}"
                    least = int(counts.min() > 0)
                    yield LearnedCover(shift.code, alike, least, ideal, evidence, maximum=most)


def _by_weekdays(heads: Array, weekdays: Array) -> Iterator[tuple[tuple[int, ...], Array]]:
    for days in sorted(_alike(heads, weekdays, np.unique(weekdays).tolist())):
        yield days, heads[np.isin(weekdays, days)]


def _alike(heads: Array, weekdays: Array, days: list[int]) -> list[tuple[int, ...]]:
    """The weekdays in sets with the same cover, split wherever their means differ most clearly."""
    days = sorted(days, key=lambda day: heads[weekdays == day].mean())
    best = _STANDARD_ERRORS, 0
    for cut in range(1, len(days)):
        low, high = (heads[np.isin(weekdays, part)] for part in (days[:cut], days[cut:]))
        spread = (low.var() * len(low) + high.var() * len(high)) / max(1, len(low) + len(high) - 2)
        difference = high.mean() - low.mean()
        error = np.sqrt((spread + 0.01) * (1 / len(low) + 1 / len(high)))
        if difference >= _LEAST_DIFFERENCE:
            best = max(best, (difference / error, cut))
    if cut := best[1]:
        return _alike(heads, weekdays, days[:cut]) + _alike(heads, weekdays, days[cut:])
    return [tuple(sorted(days))]


def _row(
    judge: Judge, code: str, days: tuple[int, ...], counts: Array, ideal: int, pressed: Array
) -> LearnedCover:
    """`pressed` has the numbers on thin days. What she often lets go then is no minimum."""

    def is_kept(least: int) -> bool:
        short = counts < least
        excused = judge.excuses(short.sum(), least * (counts <= least).sum())
        return bool(short.mean() <= (_MOST_SHORT_DAYS if excused else _SHORT_DAYS))

    least = max(filter(is_kept, range(ideal + 1)))
    if np.mean(counts <= least) < _AT_FLOOR or np.mean(counts == ideal) < _AT_FLOOR:
        # Numbers that wander have not shown their floor, and a gap outranks all else.
        least = min(least, max(1, min(int(counts.min()), int(_OF_IDEAL * ideal))))
    if len(pressed) >= WEEK:
        least = min(least, int(np.quantile(pressed, _SOMETIMES, method="lower")))
    evidence = f"usually {ideal}, and from {counts.min()} to {counts.max()}"
    if least:
        evidence = (
            f"days with at least {least}: {(counts >= least).sum()} of {len(counts)}; {evidence}"
        )
    return LearnedCover(code, days, least, ideal, evidence)


def _of_group(
    judge: Judge, worked: dict[int, Array], members: list[int]
) -> dict[int, tuple[int, str]]:
    """The fewest of a grade on each shift, with the evidence.

    "One on every shift" is tested as one rule, since together the shifts show it sooner.
    """
    found, ones = {}, {}
    for shift, is_on in worked.items():
        theirs, heads = is_on[members].sum(axis=0), is_on.sum(axis=0)
        for least in range(1, int(np.median(theirs)) + 1):
            tally = _with_at_least(least, theirs, heads)
            is_seldom = tally.breaches <= tally.by_chance / 2
            if least == 1 and (is_seldom or judge.excuses(tally.breaches, tally.by_slips)):
                ones[shift] = tally
            if judge.priority(tally):
                found[shift] = least, f"days with at least {least}: {tally.kept()}"
    if judge.priority(whole := sum(ones.values(), NO_TALLY)):
        for shift, tally in ones.items():
            own = f"{tally.occasions - tally.breaches} of {tally.occasions}"
            evidence = f"days with at least 1: {own}; over {len(ones)} shifts, {whole.kept()}"
            found.setdefault(shift, (1, evidence))
    return found


def _with_at_least(least: int, theirs: Array, heads: Array) -> Tally:
    """Chance fills each place from the grade as often as it has been, whoever else is there."""
    by_chance = bdtr(np.minimum(least - 1, heads), heads, theirs.sum() / heads.sum()).sum()
    return Tally(
        len(heads), int((theirs < least).sum()), by_chance, least * (theirs == least).sum()
    )
