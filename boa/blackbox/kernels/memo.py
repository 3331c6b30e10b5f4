"""The answers that have been paid for, in a hash table that kernels can read too."""

from typing import NamedTuple

import numpy as np

from boa.jit.compiled import helper, kernel
from boa.model.arrays import Array, Floats, Strings

COST, VIOLATION, CALLS = range(3)


class Memo(NamedTuple):
    """A point is known by 64 bits, so two of a million agree once in ten million runs."""

    codes: Array
    """A random odd number for each place in a point."""
    keys: Array
    """0 in an empty slot. Their number is a power of 2."""
    answers: Floats
    """For each slot: the mean cost, the mean violation, and the number of calls."""


@helper
def key_of(codes: Array, point: Array) -> np.uint64:
    key = np.uint64(0)
    for place in range(len(codes)):
        key += codes[place] * np.uint64(point[place])
    return key | np.uint64(1 << 63)


@helper
def slot_of(keys: Array, key: np.uint64) -> int:
    """Where the key is, or the empty slot in which it belongs."""
    last = len(keys) - 1
    slot = np.int64((key ^ (key >> np.uint64(31))) & np.uint64(last))
    while keys[slot] and keys[slot] != key:
        slot = (slot + 1) & last
    return int(slot)


@kernel
def look_up(codes: Array, keys: Array, known: Floats, points: Strings) -> tuple[Array, Floats]:
    """Each point's key, and its cost and violation, which are NaN if it is new."""
    own, answers = np.empty(len(points), np.uint64), np.empty((len(points), 2))
    for row in range(len(points)):
        own[row] = key_of(codes, points[row])
        slot = slot_of(keys, own[row])
        for part in range(2):
            answers[row, part] = known[slot, part] if keys[slot] else np.nan
    return own, answers


@kernel
def store(
    codes: Array, keys: Array, known: Floats, points: Strings, answers: Floats
) -> tuple[Array, int, int, float]:
    """Return the keys, how many are new, and the count and sum of squares of the repeats."""
    own, new, repeats, squares = np.empty(len(points), np.uint64), 0, 0, 0.0
    for row in range(len(points)):
        own[row] = key_of(codes, points[row])
        slot = slot_of(keys, own[row])
        new += not keys[slot]
        if not keys[slot] or known[slot, COST] == np.inf:
            keys[slot], known[slot, CALLS] = own[row], 1
            known[slot, COST], known[slot, VIOLATION] = answers[row, COST], answers[row, VIOLATION]
        elif answers[row, COST] < np.inf:
            calls, miss = known[slot, CALLS] + 1, answers[row, COST] - known[slot, COST]
            repeats += 1
            if abs(miss) > 1e-9 * abs(known[slot, COST]):  # Sums in another order are no noise.
                squares += miss * miss * (calls - 1) / calls
            known[slot, CALLS] = calls
            for part in range(2):
                known[slot, part] += (answers[row, part] - known[slot, part]) / calls
    return own, new, repeats, squares


@kernel
def move_over(keys: Array, known: Floats, new_keys: Array, new_known: Floats) -> None:
    for old in range(len(keys)):
        if keys[old]:
            slot = slot_of(new_keys, keys[old])
            new_keys[slot] = keys[old]
            for part in range(3):
                new_known[slot, part] = known[old, part]
