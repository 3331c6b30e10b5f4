"""What the past never went beyond: its shortest rest, and its longest run of work."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from boa.domains.ward.learning.behaviour import run_lengths
from boa.domains.ward.learning.rows import LearnedRule
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.kinds import Kind, Priority
from boa.tables.times import MINUTES_IN_DAY

_FEWEST_DAYS = 21
_SELDOM = 0.01
"""The share of rests that may be shorter than the usual floor."""
_LEAST_GAIN = 60
"""In minutes, for the usual floor to have a row beside the absolute one."""


def longest_run(sample: Sample, rules: Sequence[LearnedRule]) -> Iterator[LearnedRule]:
    runs = run_lengths(sample.past.cells > OFF)
    general = (r for r in rules if r.kind is Kind.MOST_IN_ROW and not (r.who or r.shifts))
    is_said = any(rule.priority is Priority.MUST for rule in general)
    if not is_said and len(sample.past.dates) >= max(_FEWEST_DAYS, runs.max() + 1):
        evidence = f"the longest of {len(runs):,} runs of work"
        yield LearnedRule(Kind.MOST_IN_ROW, Priority.MUST, evidence, value=int(runs.max()))


def shortest_rest(sample: Sample) -> Iterator[LearnedRule]:
    """Shifts that overlap are slips of the pen, and set no floor."""
    past = sample.past
    rests = np.sort(past.rests[past.rests >= 0])
    if not len(rests):
        return
    least, usual = int(rests[0]), int(rests[int(_SELDOM * len(rests))])
    floors = {Priority.MUST: least} | (
        {Priority.HIGH: usual} if usual >= least + _LEAST_GAIN else {}
    )
    for priority, minutes in floors.items():
        hours, kept = minutes // 15 / 4, np.count_nonzero(rests >= minutes)
        evidence = f"rests of {hours:g} hours or more: {kept:,} of {len(rests):,}"
        if all(shift.times for shift in past.shifts):
            yield from [LearnedRule(Kind.REST, priority, evidence, value=hours)] * bool(hours)
            continue
        # Hours of rest need the times of every shift. So the pairs are spelt out.
        timed = [(shift.code, shift.times) for shift in past.shifts if shift.times]
        firsts = defaultdict(list)
        for code, (_, end) in timed:
            rest = {other: MINUTES_IN_DAY + start - end for other, (start, _) in timed}
            firsts[tuple(other for other in rest if rest[other] < minutes)].append(code)
        for thens, codes in firsts.items():
            if thens:
                yield LearnedRule(Kind.BARRED, priority, evidence, tuple(codes), thens)
