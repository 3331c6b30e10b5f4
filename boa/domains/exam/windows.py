"""Every limit on a student's exams, as the counts in windows that the kernels keep."""

from typing import NamedTuple

import numpy as np

from boa.domains.exam.clock import FAR
from boa.domains.exam.model import Session
from boa.domains.exam.policy import MUST
from boa.domains.exam.terms import CountTerm
from boa.model.arrays import Array, Floats


class Windows(NamedTuple):
    students: Array
    """Those with more exams than one of their limits."""
    slack: Array
    """Window by such a student: the exams allowed, besides the frozen ones."""
    costs: Floats
    of_periods: Array
    """By period: its windows, and then -1."""
    together: Array
    """Period by period, no period included: whether a hard window holds both."""


def lay_out_limits(session: Session) -> Windows:
    layers, periods = _layers(session), len(session.periods)
    taken = session.enrolments.sum(axis=0)
    least = np.min([taken, *(most for _, most in layers)], axis=0)
    students = np.flatnonzero(least < taken)
    slack: list[Array] = []
    costs = []
    of_periods: list[list[int]] = [[] for _ in range(periods)]
    together = np.zeros((periods + 1, periods + 1), np.int32)
    for limit, most in layers if len(students) else ():
        for window in limit.windows:
            sat = [exam for exam, period in session.frozen.items() if period in window]
            already = session.enrolments[sat].sum(axis=0) if sat else 0
            for period in window:
                of_periods[period].append(len(slack))
            slack.append((most - already)[students].clip(0))
            costs.append(limit.cost)
            if limit.cost == MUST:
                together[np.ix_(window, window)] = 1
    table = np.full((periods, 1 + max(map(len, of_periods))), -1, np.int32)
    for row, own in zip(table, of_periods, strict=True):
        row[: len(own)] = own
    allowed = np.array(slack, np.int32).reshape(len(slack), len(students))
    return Windows(students, allowed, np.array(costs, float), table, together)


def _layers(session: Session) -> list[tuple[CountTerm, Array]]:
    """Limits with the same windows and cost share them. Each layer has a limit for each student."""
    layers: list[tuple[CountTerm, Array]] = []
    for limit in session.terms_like(CountTerm):
        who = slice(None) if limit.students is None else list(limit.students)
        alike = (m for k, m in layers if (k.stretch, k.cost) == (limit.stretch, limit.cost))
        # Two wishes of one student are both paid for, so they cannot share.
        fitting = (most for most in alike if limit.cost == MUST or (most[who] == FAR).all())
        if (most := next(fitting, None)) is None:
            most = np.full(len(session.students), FAR)
            layers.append((limit, most))
        most[who] = np.minimum(most[who], limit.most)
    return layers
