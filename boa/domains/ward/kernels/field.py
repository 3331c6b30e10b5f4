"""The prices that people respond to in the mean field: duals of cover, and multipliers of sums."""

from typing import NamedTuple

import numpy as np

from boa.domains.ward.kernels.arrays import Demand, Sums
from boa.domains.ward.kernels.penalties import (
    as_price,
    cover_price,
    least_less_multiplier,
    legal_range,
    sum_penalty,
)
from boa.jit.compiled import helper, kernel
from boa.jit.references import by_reference
from boa.model.arrays import Array, Floats

_LONGEST_WALK = 1000


class Field(NamedTuple):
    staffed: Floats  # This and the next two are by cover row.
    dual: Floats
    slope: Floats  # The rise in its price for each missing person.
    total: Floats  # This and the next are by sum.
    multiplier: Floats


@kernel
def ascend(demand: Demand, sums: Sums, field: Field, stride: Floats, steepest: float) -> None:
    """Raise the price of whatever is short, and lower that of whatever is in excess."""
    demand, sums, field = by_reference(demand), by_reference(sums), by_reference(field)
    for row in range(len(field.dual)):
        dual, slope, staffed = field.dual[row], field.slope[row], field.staffed[row]
        field.dual[row] = cover_price(demand, row, dual, slope, staffed, demand.under[row])
    for which in range(len(field.total)):
        field.multiplier[which] = _stepped(sums, field, which, stride[which], steepest)


@helper
def _stepped(sums: Sums, field: Field, which: int, stride: float, steepest: float) -> float:
    """The proximal step: it ends at a slope of the sum's penalty, near the present total."""
    total, multiplier = field.total[which], field.multiplier[which]
    count = int(total)
    for _ in range(_LONGEST_WALK):
        stepped = multiplier + stride * (total - count)
        if stepped - stride > _rise(sums, which, count, steepest):
            count += 1
        elif count > 0 and stepped < _rise(sums, which, count - 1, steepest):
            count -= 1
        else:
            break
    return min(multiplier + stride * (total - count), _rise(sums, which, count, steepest))


@helper
def _rise(sums: Sums, which: int, count: int, steepest: float) -> float:
    """In the sum's penalty, from this count to the next."""
    fewest, most = legal_range(sums, which)
    if not fewest <= count < most:
        return steepest if count >= most else -steepest
    rise = sum_penalty(sums, which, count + 1, False) - sum_penalty(sums, which, count, False)
    return as_price(rise, steepest)


@kernel
def least_for_sums(sums: Sums, multiplier: Floats, reach: Array) -> float:
    """Their part of the Lagrangian bound, if none can count more than its `reach`."""
    sums, least = by_reference(sums), np.float64(0)
    for which in range(len(reach)):
        least += least_less_multiplier(sums, which, 0, reach[which], multiplier[which])
    return least
