"""Building whole rosters, from rule strings or from the indirect GA's orders."""

from typing import NamedTuple

from boa.core.arrays import Array, Floats, Strings
from boa.core.chance import Chance
from boa.core.compiled import kernel
from boa.core.references import by_reference
from boa.domains.weekly.kernels.choose import (
    Desk,
    Rules,
    Staff,
    all_missing,
    choose,
    clear,
    cover,
    weigh,
)


class Rosters(NamedTuple):
    masks: Array
    cost: Floats
    missing: Floats


@kernel
def by_strings(
    staff: Staff, desk: Desk, rules: Rules, strings: Strings, built: Rosters, chance: Chance
) -> None:
    staff, desk, rules = by_reference(staff), by_reference(desk), by_reference(rules)
    for string in range(len(strings)):
        clear(staff, desk)
        for nurse in range(strings.shape[1]):
            choice = choose(staff, desk, rules, strings[string, nurse], nurse, chance)
            cover(staff, desk, nurse, choice, 1.0)
            built.masks[string, nurse] = staff.masks[nurse, choice]
            built.cost[string] += staff.costs[nurse, choice]
        built.missing[string] = all_missing(desk)


@kernel
def by_orders(
    staff: Staff, desk: Desk, orders: Strings, weights: Array, built: Rosters, chance: Chance
) -> None:
    staff, desk = by_reference(staff), by_reference(desk)
    for genome in range(len(orders)):
        clear(staff, desk)
        for nurse in orders[genome]:
            choice = weigh(staff, desk, weights[genome], nurse, chance)
            cover(staff, desk, nurse, choice, 1.0)
            built.masks[genome, nurse] = staff.masks[nurse, choice]
            built.cost[genome] += staff.costs[nurse, choice]
        built.missing[genome] = all_missing(desk)
