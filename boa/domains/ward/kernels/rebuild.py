"""Taking a few people out of a window of days, and putting them back rule by rule."""

from typing import NamedTuple

from boa.core.arrays import Array, Floats, Strings
from boa.core.chance import Chance, tolerance
from boa.core.compiled import helper, kernel
from boa.core.references import by_reference
from boa.core.steps import CHANGED, IMPROVED
from boa.domains.ward.kernels.arrays import Packed, Roster
from boa.domains.ward.kernels.charges import put_row, staff
from boa.domains.ward.kernels.offers import PLAN, SWAP, TRIES, Rules, make_offer
from boa.domains.ward.kernels.planner import Planner, Window, plan
from boa.domains.ward.kernels.swaps import try_swaps

_WORK_OF_SWAP, _WORK_OF_STAGE = 0.08, 0.3


class Parts(NamedTuple):
    """What each string rebuilds, and its outcome at each stage."""

    people: Array
    start: Array
    end: Array
    reward: Floats
    work: Floats


class Best(NamedTuple):
    choice: Array
    charge: Array  # One number.
    former: Array  # Room for the rows that a string may have to put back.


@kernel
def rebuild(
    ward: Packed,
    roster: Roster,
    planner: Planner,
    rules: Rules,
    best: Best,
    parts: Parts,
    strings: Strings,
    temperature: float,
    chance: Chance,
) -> None:
    ward, roster, best = by_reference(ward), by_reference(roster), by_reference(best)
    planner, rules = by_reference(planner), by_reference(rules)
    for number, string in enumerate(strings):
        people, start, end = parts.people[number], parts.start[number], parts.end[number]
        before, planner.table.work[0] = roster.charge[0], 0
        for stage, person in enumerate(people):
            if rules.moves[string[stage]] == PLAN:
                rules.waiting[person] = True
                roster.charge[0] += staff(ward.demand, roster, person, start, end, -1)
                for day in range(start, end):
                    best.former[stage, day - start] = roster.choice[person, day]
        for stage, person in enumerate(people):
            if rules.moves[string[stage]] == PLAN:
                window = Window(person, start, end, False)
                make_offer(ward, roster, planner, window, rules, string[stage], chance)
                plan(ward, roster, planner, window)
                put_row(ward, roster, person, start, end, planner.row)
                rules.waiting[person] = False
        rise = roster.charge[0] - before
        undone = rise > tolerance(chance, temperature)
        for stage, person in enumerate(people):
            if undone and rules.moves[string[stage]] == PLAN:
                roster.charge[0] += staff(ward.demand, roster, person, start, end, -1)
                put_row(ward, roster, person, start, end, best.former[stage])
        _keep_if_best(roster, best)

        # The stages that plan or keep share one outcome. A burst of swaps has its own.
        reward = 0.0 if undone or rise == 0 else IMPROVED if rise < 0 else CHANGED
        for stage, person in enumerate(people):
            parts.reward[number, stage] = reward / len(people)
            parts.work[number, stage] = planner.table.work[0] / 1000 / len(people) + _WORK_OF_STAGE
            if rules.moves[string[stage]] == SWAP:
                window, tries = (
                    Window(person, start, end, False),
                    int(rules.weights[string[stage], TRIES]),
                )
                changed, improved = try_swaps(
                    ward, roster, window, tries, best.former, temperature, chance
                )
                parts.reward[number, stage] = CHANGED * (changed - improved) + IMPROVED * improved
                parts.work[number, stage] = _WORK_OF_STAGE + tries * _WORK_OF_SWAP + changed
                _keep_if_best(roster, best)


@helper
def _keep_if_best(roster: Roster, best: Best) -> None:
    if roster.charge[0] < best.charge[0]:
        best.charge[0] = roster.charge[0]
        for person in range(len(roster.choice)):
            kept, row = best.choice[person], roster.choice[person]
            for day in range(len(row)):
                kept[day] = row[day]
