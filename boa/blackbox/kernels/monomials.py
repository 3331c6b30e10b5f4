"""A cost as a sum of coefficients, each paid when all of a few changes to a base point are made."""

import numpy as np

from boa.jit.compiled import kernel
from boa.model.arrays import Array, Floats

ROUNDING = 1e-11
"""As a share of the numbers that were summed."""


@kernel
def residuals(
    first: Array,
    latest: Array,
    monomials: Array,
    coefficients: Floats,
    points: Array,
    answers: Floats,
) -> tuple[Floats, bool]:
    """The cost and violation that the sum leaves unexplained, and whether there is any.

    Changes are numbered among all the choices, from `first` of their stage on. A row of `monomials`
    has the row before it with the same last change (`latest` has the first of these), and then
    pairs of a stage and its choice, up to a -1. Row 0 is the constant.
    """
    left, is_missed = np.empty((len(points), 2)), False
    for row in range(len(points)):
        cost, violation = coefficients[0, 0], coefficients[0, 1]
        cost_size, violation_size = abs(cost), abs(violation)
        for stage in range(len(first) - 1):
            monomial = latest[first[stage] + points[row, stage]]
            while monomial:
                at, own = 1, monomials[monomial]
                while own[at] >= 0 and points[row, own[at]] == own[at + 1]:
                    at += 2
                if own[at] < 0:
                    cost += coefficients[monomial, 0]
                    violation += coefficients[monomial, 1]
                    cost_size += abs(coefficients[monomial, 0])
                    violation_size += abs(coefficients[monomial, 1])
                monomial = own[0]
        left[row, 0], left[row, 1] = answers[row, 0] - cost, answers[row, 1] - violation
        if abs(left[row, 0]) <= ROUNDING * cost_size:
            left[row, 0] = 0
        if abs(left[row, 1]) <= ROUNDING * violation_size or max(violation, answers[row, 1]) <= 0:
            left[row, 1] = 0
        is_missed |= left[row, 0] != 0 or left[row, 1] != 0
    return left, is_missed
