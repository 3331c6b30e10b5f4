"""Swapping a block of days between two people. Cover mostly stays, so it is a cheap move."""

from boa.core.arrays import Array
from boa.core.chance import Chance, below, tolerance
from boa.core.compiled import helper
from boa.domains.ward.kernels.arrays import BROKEN, Packed, Roster
from boa.domains.ward.kernels.charges import (
    put_row,
    staff,
    sums_change,
    walk_change,
)
from boa.domains.ward.kernels.planner import Window

LONGEST_BLOCK = 14


@helper
def try_swaps(
    ward: Packed,
    roster: Roster,
    window: Window,
    tries: int,
    spare: Array,
    temperature: float,
    chance: Chance,
) -> tuple[int, int]:
    """Return how many swaps changed the roster, and how many of them improved it."""
    person, (people, days) = window.person, roster.choice.shape
    changed, improved = 0, 0
    for _ in range(tries if people > 1 else 0):
        other = (person + 1 + below(chance, people - 1)) % people
        start = window.start + below(chance, window.end - window.start)
        end = min(days, start + 1 + below(chance, 1 + below(chance, LONGEST_BLOCK)))
        hers, theirs = roster.choice[person, start:end], roster.choice[other, start:end]
        change, differs, allowed = 0, False, True
        for day in range(start, end):
            one, two = hers[day - start], theirs[day - start]
            differs |= one != two
            allowed &= ward.cells.allowed[person, day, two] & ward.cells.allowed[other, day, one]
            change += ward.cells.charge[person, day, two] - ward.cells.charge[person, day, one]
            change += ward.cells.charge[other, day, one] - ward.cells.charge[other, day, two]
        if not (differs and allowed):
            continue
        # Most swaps break a rule, which shows before the roster is touched.
        hopeless = BROKEN // 2
        for who, row in ((person, theirs), (other, hers)):
            if change < hopeless:
                state = roster.state[who, start]
                walked, ticks = walk_change(ward.sequences, roster, who, start, end, row, state)
                change += walked
                if change < hopeless:
                    change += sums_change(ward.sums, roster, who, start, end, row, ticks)
        accepted = tolerance(chance, temperature)
        alike = len(ward.demand.member) == 1 and len(ward.pairs.other) == 0
        if change > (accepted if alike else hopeless):
            continue
        before = roster.charge[0]
        for _ in range(2):  # A second swap undoes the first.
            _swap(ward, roster, person, other, start, end, spare)
            if roster.charge[0] - before <= accepted:
                break
        changed += roster.charge[0] != before
        improved += roster.charge[0] < before
    return changed, improved


@helper
def _swap(
    ward: Packed, roster: Roster, person: int, other: int, start: int, end: int, spare: Array
) -> None:
    for day in range(start, end):
        spare[0, day - start] = roster.choice[other, day]
        spare[1, day - start] = roster.choice[person, day]
    for turn, who in enumerate((person, other)):
        roster.charge[0] += staff(ward.demand, roster, who, start, end, -1)
        put_row(ward, roster, who, start, end, spare[turn])
