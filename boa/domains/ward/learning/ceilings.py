"""The most that anyone works: shifts in a week, and weekends or one shift in a roster."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import bdtrc

from boa.domains.ward.learning.evidence import Judge, Tally
from boa.domains.ward.learning.rows import LearnedRule
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.kinds import Kind, Priority
from boa.domains.ward.sheets.period import WEEK
from boa.model.arrays import Array


def ceilings(
    sample: Sample, judge: Judge, roster_of: Array, others: Sequence[LearnedRule]
) -> Iterator[LearnedRule]:
    """Limits for a whole roster are only `medium`, since the next may be of another length.

    Args:
        sample: The cells.
        judge: Of the evidence.
        roster_of: The number of the roster that each day was in.
        others: The rules so far. A limit that they imply is left out.
    """
    week_of = (np.arange(len(roster_of)) + sample.weekdays[0]) // WEEK
    works, known, slip = sample.cells > OFF, sample.known, sample.slip_into(sample.work)
    runs = [r.value for r in others if r.kind is Kind.MOST_IN_ROW and not (r.shifts or r.who)]
    if found := _ceiling(judge, works, known, week_of, slip, Priority.HIGH):
        most, tally, priority = found
        if most < WEEK - 1 or not set(runs) & set(range(WEEK)):
            evidence = f"weeks with at most {most} shifts: {tally.kept()}"
            yield LearnedRule(Kind.WEEK_SHIFTS, priority, evidence, value=most)
    firsts, worked, seen = sample.weekends
    if len(firsts) and (found := _ceiling(judge, worked, seen, roster_of[firsts], 2 * slip)):
        most, tally, priority = found
        evidence = f"people's rosters with at most {most} weekends: {tally.kept()}"
        yield LearnedRule(Kind.WEEKENDS, priority, evidence, value=most)
    for shift in sample.shifts if len(sample.shifts) > 1 else ():
        slip = sample.slip_into(frozenset([shift]))
        if found := _ceiling(judge, sample.cells == shift, known, roster_of, slip):
            (most, tally, priority), code = found, sample.codes[shift]
            evidence = f"people's rosters with at most {most} of {code}: {tally.kept()}"
            yield LearnedRule(Kind.MOST_SHIFTS, priority, evidence, (code,), most)


def _ceiling(
    judge: Judge,
    hits: Array,
    known: Array,
    span_of: Array,
    slip: float,
    at_most: Priority = Priority.MEDIUM,
) -> tuple[int, Tally, Priority] | None:
    """The lowest limit on the hits in a span that is a rule. Chance hits at each person's rate."""
    starts = np.flatnonzero(np.diff(span_of, prepend=span_of[0] - 1))
    counts, slots = (np.add.reduceat(each.astype(int), starts, axis=1) for each in (hits, known))
    rates = counts.sum(axis=1, keepdims=True) / np.maximum(slots.sum(axis=1, keepdims=True), 1)
    rates = np.broadcast_to(rates, counts.shape)
    for most in range(1, counts.max() + 1):
        could = (slots > most) & (rates > 0)
        by_chance = bdtrc(most, slots[could], rates[could]).sum()
        by_slips = (slots - most)[counts == most].sum() * slip
        tally = Tally(int(could.sum()), int((counts > most).sum()), by_chance, by_slips)
        if priority := judge.priority(tally, at_most):
            return most, tally, priority
    return None
