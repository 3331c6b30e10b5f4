"""Distances between signatures: rows of numbers, each of which adds at most a cap."""

import numpy as np

from boa.jit.compiled import kernel
from boa.model.arrays import Array


@kernel
def add_changes(
    apart: Array, old: Array, new: Array, columns: Array, mirrors: Array, caps: Array
) -> None:
    """`apart` has the distances from rows of `old` to other signatures. Make them those from `new`.

    The others are given by column. An entry is as near as the nearer of that and its mirror.
    """
    for row in range(len(new)):
        sums = apart[row]
        for place in range(new.shape[1]):
            was, now, cap = old[row, place], new[row, place], caps[place]
            if was != now:
                one, two = columns[place], mirrors[place]
                for other in range(len(sums)):
                    sums[other] += np.minimum(
                        np.minimum(abs(now - one[other]), abs(now - two[other])), cap
                    ) - np.minimum(np.minimum(abs(was - one[other]), abs(was - two[other])), cap)
