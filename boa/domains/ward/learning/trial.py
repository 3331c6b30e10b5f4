"""The self-test: make the last four weeks from the earlier ones, and compare with the planner's."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from boa.domains.ward.learning.behaviour import run_lengths
from boa.domains.ward.learning.learned import Learned, learn_from
from boa.domains.ward.learning.likeness import DAYS, distances, repeats, usual_distances
from boa.domains.ward.learning.past import LEAVE, UNKNOWN, Past
from boa.domains.ward.learning.workbook import problem_of, workbook_pages
from boa.domains.ward.model import OFF
from boa.model.arrays import Array
from boa.model.findings import Severity
from boa.model.words import counted
from boa.search.solve import solve
from boa.tables.times import MINUTES_IN_DAY, long_date

EVALUATIONS = 300
MOST_PEOPLE = 40
"""On a larger ward the test takes long enough that it must be asked for."""
_ALIKE, _CLOSE = 1.15, 0.03
"""Planners differ from their own earlier months by up to the first of these ratios."""
_PARTS = (
    "who works which shift",
    "the numbers on each day",
    "the lengths of runs",
    "the order of shifts",
    "who works on which weekday",
)


@dataclass(frozen=True)
class SelfTest:
    first: date
    last: date
    ratio: float
    """How far it is from the planner's, where her own months are 1 apart."""
    ratio_of_repeat: float
    """The same for the better of the rosters of four and of five weeks before."""
    most_unlike: str
    shifts: int
    planners_shifts: int
    gaps: int
    gaps_of_repeat: int
    """People missing from the minimum cover that was learned."""
    broken_musts: int
    is_within_past: bool
    """Whether no rest is shorter, and no run longer, than any in the earlier rosters."""

    same_cells: float
    """The share that have the planner's own family of shifts, or her day off."""

    def __str__(self) -> str:
        if self.ratio <= _ALIKE:
            verdict = "about as like yours as your own months are like each other, or more so"
        else:
            verdict = f"less like yours than your own months are, most of all in {self.most_unlike}"
        lead = self.ratio_of_repeat - self.ratio
        repeat = "about as" if abs(lead) <= _CLOSE else "less" if lead > 0 else "more"
        faults = [f" It breaks a must {counted(self.broken_musts, 'time')}."] * bool(
            self.broken_musts
        )
        faults += [" It has a shorter rest or a longer run than any before."] * (
            not self.is_within_past
        )
        return (
            f"As a test, boa made {long_date(self.first)} to {long_date(self.last)} from the "
            f"earlier rosters. Its pattern is {verdict}, and {self.same_cells:.0%} of its cells "
            f"match yours. It has {self.shifts:,} shifts to your {self.planners_shifts:,}, and "
            f"{counted(self.gaps, 'gap')} in cover.{''.join(faults)} A copy of an earlier month "
            f"would have been {repeat} like yours, with {counted(self.gaps_of_repeat, 'gap')}."
        )


def can_be_tested(past: Past) -> bool:
    first = len(past.dates) - DAYS
    return (
        first >= DAYS
        and min(past.planned[first:].mean(), past.planned[first - DAYS : first].mean()) > 0.7
    )


def remake(past: Past, evaluations: int = EVALUATIONS, seed: int = 0) -> tuple[Learned, Array, int]:
    """What the earlier days teach, and from it the last four weeks, with their broken musts.

    It is given the real absences of those weeks, and who joined and left.
    """
    first = len(past.dates) - DAYS
    real, dates = past.cells[:, first:], past.dates[first:]
    # On a day that has no roster, those are away who were on the day before.
    latest = np.maximum.accumulate(past.planned * np.arange(len(past.dates)))
    assumed = past.cells[:, latest[first:]]
    leave, unknown = (
        frozenset((p, dates[d]) for p, d in np.argwhere(assumed == kind).tolist())
        for kind in (LEAVE, UNKNOWN)
    )
    earlier = replace(past.before(first), leave_ahead=leave, away_ahead=unknown)
    learned = learn_from(earlier, "test", dates)
    result = solve(problem_of(workbook_pages(learned)), evaluations=evaluations, jobs=1, seed=seed)
    made = real.copy()
    made[list(earlier.staying)] = result.solution
    return learned, np.where(real < OFF, real, made), len(result.score.of(Severity.BROKEN))


def self_test(past: Past, evaluations: int = EVALUATIONS, seed: int = 0) -> SelfTest:
    return judged(past, *remake(past, evaluations, seed))


def judged(past: Past, learned: Learned, made: Array, broken: int) -> SelfTest:
    def families(cells: Array) -> Array:
        return replace(past, cells=cells).families

    first = len(past.dates) - DAYS
    real, usual = past.families[:, first:], usual_distances(past.families, first)
    ours = distances(families(made), real)
    copies = [
        (distances(families(own), real).ratio(usual), own) for own in repeats(past.cells, first)
    ]
    ratio_of_repeat, repeat = min(copies, key=lambda copy: copy[0])
    worst = int(np.argmax(np.divide(ours, np.maximum(usual, 0.05))))
    return SelfTest(
        past.dates[first],
        past.dates[-1],
        ours.ratio(usual),
        ratio_of_repeat,
        _PARTS[worst],
        int((made > OFF).sum()),
        int((real > OFF).sum()),
        _gaps(learned, made, past.planned[first:]),
        _gaps(learned, np.where(real < OFF, real, repeat), past.planned[first:]),
        broken,
        _is_within_past(past, made),
        float((families(made) == real)[real >= OFF].mean()),
    )


def _gaps(learned: Learned, cells: Array, planned: Array) -> int:
    past, weekdays = learned.past, np.array([when.weekday() for when in learned.dates])
    gaps, staff = 0, dict(zip(past.staying, learned.staff, strict=True))
    for row in learned.cover:
        able = [at for at, person in staff.items() if row.skill in ("", *person.skills)]
        heads = np.isin(cells[able], past.counting_as(past.codes.index(row.shift) + 1)).sum(axis=0)
        gaps += int(np.maximum(row.minimum - heads, 0)[np.isin(weekdays, row.days) & planned].sum())
    return gaps


def _is_within_past(past: Past, made: Array) -> bool:
    first = len(past.dates) - DAYS
    whole = np.hstack([past.cells[:, :first], made])
    none = np.nan, np.nan
    times = np.array([none, *(shift.times or none for shift in past.shifts), none, none])[whole]
    rests = (MINUTES_IN_DAY + times[:, 1:, 0] - times[:, :-1, 1])[:, first - 1 :]
    earlier = past.rests[:, :first]
    is_rested = (
        not (rests < np.min(earlier, where=earlier >= 0, initial=np.inf)).any()
        or not (earlier >= 0).any()
    )
    return is_rested and run_lengths(whole > OFF).max() <= run_lengths(whole[:, :first] > OFF).max()
