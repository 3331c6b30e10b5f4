"""How a rule chooses a nurse's pattern."""

from typing import NamedTuple

import numpy as np

from boa.core.arrays import Array
from boa.core.chance import Chance, below, uniform
from boa.core.compiled import helper

SLOTS, GRADES = 14, 3

MOVES = ("weigh", "random", "cheapest", "keep")
WEIGH, RANDOM, CHEAPEST, KEEP = range(4)

FEATURES = (
    *("cost", "short_grade_1", "short_grade_2", "short_grade_3"),
    *("shortfall", "penalty", "price", "noise", "among"),
)
COST, SHORT, SHORTFALL, PENALTY, PRICE, NOISE, AMONG = 0, 1, 4, 5, 6, 7, 8


class Staff(NamedTuple):
    """Each nurse's patterns, cheapest first, as bit masks over the slots."""

    grade: Array  # From 0.
    choices: Array
    masks: Array
    costs: Array
    demand: Array


class Rules(NamedTuple):
    moves: Array
    weights: Array


class Desk(NamedTuple):
    """What the rules see. All but the last two are by grade and slot."""

    short: Array  # Demand less cover, so negative where there is a surplus.
    penalty: Array
    price: Array
    slot_worth: Array
    pattern_worth: Array


@helper
def cover(staff: Staff, desk: Desk, nurse: int, choice: int, sign: int) -> None:
    """Put a pattern in (1) or take it out (-1)."""
    mask = staff.masks[nurse, choice]
    for grade in range(staff.grade[nurse], GRADES):
        for slot in range(SLOTS):
            desk.short[grade, slot] -= sign * ((mask >> slot) & 1)


@helper
def missing(desk: Desk, grade: int) -> int:
    total = 0
    for slot in range(SLOTS):
        total += max(desk.short[grade, slot], 0)
    return total


@helper
def choose(staff: Staff, desk: Desk, rules: Rules, rule: int, nurse: int, chance: Chance) -> int:
    choices = staff.choices[nurse]
    if rules.moves[rule] == RANDOM:
        return below(chance, choices)
    if rules.moves[rule] == CHEAPEST:
        return below(chance, max(1, min(choices, int(rules.weights[rule, AMONG]))))
    return weigh(staff, desk, rules.weights[rule], nurse, chance)


@helper
def weigh(staff: Staff, desk: Desk, weights: Array, nurse: int, chance: Chance) -> int:
    """The pattern whose slots are worth most, less its cost. Of equals, the cheapest."""
    _value_slots(desk, weights, staff.grade[nurse], chance)
    masks, costs, worth = staff.masks[nurse], staff.costs[nurse], desk.pattern_worth
    cost_weight, nothing = np.float32(weights[COST]), np.float32(0)
    # The whole padded width, with no branch, so that the loop runs in vector registers.
    for choice in range(len(masks)):
        total = -cost_weight * costs[choice]
        for slot in range(SLOTS):
            value = desk.slot_worth[slot]
            total += value if np.int32(masks[choice] & (1 << slot)) else nothing
        worth[choice] = total
    best, most = 0, worth[0]
    for choice in range(1, staff.choices[nurse]):
        if worth[choice] > most:
            best, most = choice, worth[choice]
    return best


@helper
def _value_slots(desk: Desk, weights: Array, own_grade: int, chance: Chance) -> None:
    worth = desk.slot_worth
    for slot in range(SLOTS):
        worth[slot] = weights[NOISE] * (uniform(chance) - 0.5) if weights[NOISE] else 0.0
    if weights[SHORTFALL]:
        grade = own_grade
        while grade < GRADES - 1 and not missing(desk, grade):
            grade += 1
        for slot in range(SLOTS):
            worth[slot] += weights[SHORTFALL] * max(desk.short[grade, slot], 0)
    for grade in range(own_grade, GRADES):
        flat, by_penalty, by_price = weights[SHORT + grade], weights[PENALTY], weights[PRICE]
        if flat or by_penalty or by_price:
            for slot in range(SLOTS):
                filled = flat + by_penalty * desk.penalty[grade, slot]
                worth[slot] += filled * (desk.short[grade, slot] > 0)
                worth[slot] += by_price * desk.price[grade, slot]


@helper
def clear(staff: Staff, desk: Desk) -> None:
    for grade in range(GRADES):
        for slot in range(SLOTS):
            desk.short[grade, slot] = staff.demand[grade, slot]


@helper
def all_missing(desk: Desk) -> int:
    total = 0
    for grade in range(GRADES):
        total += missing(desk, grade)
    return total
