"""Moving some of a person's hours, or a weekend, from one window to another that is far away.

Within one window her totals must stay as they are, so no other move can follow demand that rises
or falls over a long roster.
"""

from boa.core.arrays import Array
from boa.core.chance import Chance, below, tolerance
from boa.core.compiled import helper
from boa.domains.ward.kernels.arrays import BROKEN, HOURS, Packed, Roster
from boa.domains.ward.kernels.charges import breaches, put_row, staff
from boa.domains.ward.kernels.offers import Rules, make_offer
from boa.domains.ward.kernels.planner import Planner, Window, plan

_GIVING_DAYS = 14


@helper
def transfer(
    ward: Packed,
    roster: Roster,
    planner: Planner,
    window: Window,
    rules: Rules,
    rule: int,
    former: Array,
    temperature: float,
    chance: Chance,
) -> int:
    """Plan the window on credit, and pay it back in another. Return the change in charge."""
    person, days, before = window.person, roster.choice.shape[1], roster.charge[0]
    length = min(days, _GIVING_DAYS)
    start = below(chance, days - length + 1)
    amounts, longest = ward.sums.amounts[ward.sums.first[person] + HOURS], 0
    for amount in amounts:
        longest = max(longest, amount)
    hours, weekends = below(chance, 3 * longest + 1), below(chance, 2)
    taking = Window(person, window.start, window.end, False, hours, weekends)
    windows = taking, Window(person, start, start + length, False, 0, 0)
    planned = 0
    for part in windows:
        roster.charge[0] += staff(ward.demand, roster, person, part.start, part.end, -1)
        for day in range(part.start, part.end):
            former[planned, day - part.start] = roster.choice[person, day]
        make_offer(ward, roster, planner, part, rules, rule, chance)
        plan(ward, roster, planner, part)
        put_row(ward, roster, person, part.start, part.end, planner.row)
        planned += 1
        change = roster.charge[0] - before
        if change - breaches(change) * BROKEN >= 0:  # The credit bought nothing.
            break
    if roster.charge[0] - before > tolerance(chance, temperature):
        for undone in range(planned - 1, -1, -1):
            part = windows[undone]
            roster.charge[0] += staff(ward.demand, roster, person, part.start, part.end, -1)
            put_row(ward, roster, person, part.start, part.end, former[undone])
    return roster.charge[0] - before
