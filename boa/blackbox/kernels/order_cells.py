"""The ways in which a cost can depend on an order. Each is a table over pairs.

A table has a row and a column for each item, and one more for the ends of the order.
"""

import numpy as np

from boa.jit.compiled import helper, kernel
from boa.model.arrays import Array, Floats, Strings

RING, PATH, ONE_WAY_RING, ONE_WAY_PATH, PRECEDENCE, PLACE = range(6)
"""By neighbours, in four ways. By which of two items is first. By the place of each item."""


@helper
def _item(order: Array, place: int, family: int) -> int:
    if 0 <= place < len(order):
        return int(order[place])
    return int(order[place % len(order)]) if family in (RING, ONE_WAY_RING) else len(order)


@helper
def cells_only_in(
    family: int, order: Array, other: Array, low: int, high: int, room: Array, cells: Array, at: int
) -> int:
    """List from `cells[at]` on what `order` pays and `other` does not, and return the new end.

    The two orders agree outside the places from `low` to `high`.
    """
    side = len(order) + 1
    if family == PLACE:
        for place in range(low, high + 1):
            if order[place] != other[place]:
                cells[at], at = order[place] * side + place, at + 1
    elif family == PRECEDENCE:
        for place in range(low, high + 1):
            room[other[place]] = place
        for place in range(low, high):
            for later in range(place + 1, high + 1):
                cells[at] = order[place] * side + order[later]
                at += room[order[place]] > room[order[later]]
    else:
        is_ring, is_two_way = family in (RING, ONE_WAY_RING), family <= PATH
        for place in range(low - 1, min(high + 2, len(order))):
            room[_item(other, place, family)] = _item(other, place + 1, family)
        if high + 1 == len(order):
            room[_item(other, high + 1, family)] = _item(other, 1 if is_ring else 0, family)
        for place in range(low - (not is_ring or high + 1 - low < len(order)), high + 1):
            one, after = _item(order, place, family), _item(order, place + 1, family)
            if room[one] != after and not (is_two_way and room[after] == one):
                is_turned = is_two_way and after < one
                cells[at], at = after * side + one if is_turned else one * side + after, at + 1
    return at


@helper
def most_cells(items: int, has_precedence: bool) -> int:
    """Room for the cells of two orders."""
    return (items * items if has_precedence else 0) + 2 * items + 4


@kernel
def cells_of(family: int, orders: Strings) -> Array:
    """All the cells that each order pays."""
    items = orders.shape[1]
    side, is_path = items + 1, family in (PATH, ONE_WAY_PATH)
    width = items * (items - 1) // 2 if family == PRECEDENCE else items + is_path
    cells = np.empty((len(orders), width), np.int32)
    for row in range(len(orders)):
        order, at = orders[row], 0
        for place in range(-is_path, items):
            one, after = _item(order, place, family), _item(order, place + 1, family)
            if family == PRECEDENCE:
                for later in range(place + 1, items):
                    cells[row, at], at = one * side + order[later], at + 1
            elif family == PLACE:
                cells[row, place] = one * side + place
            else:
                is_turned = family <= PATH and after < one
                cells[row, at], at = after * side + one if is_turned else one * side + after, at + 1
    return cells


@helper
def signed_cells(
    family: int, order: Array, trial: Array, low: int, high: int, room: Array, cells: Array
) -> tuple[int, int]:
    """List the cells that a move gains and then those that it loses. Return the two ends."""
    gained = cells_only_in(family, trial, order, low, high, room, cells, 0)
    return gained, cells_only_in(family, order, trial, low, high, room, cells, gained)


@helper
def net_sum(table: Floats, cells: Array, gained: int, end: int) -> float:
    total = 0.0
    for at in range(end):
        total += table[cells[at]] if at < gained else -table[cells[at]]
    return total
