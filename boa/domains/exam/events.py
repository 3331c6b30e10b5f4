"""Exams that must share a period, and the periods that the rules leave them."""

from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

import numpy as np

from boa.domains.exam.model import Session
from boa.domains.exam.policy import MUST
from boa.domains.exam.terms import PeriodTerm
from boa.model.arrays import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def same_time_groups(session: Session) -> list[list[int]]:
    """The exams that are not frozen, in groups that must share a period, from the largest."""
    tied = [[e for e in group if e not in session.frozen] for group in session.tied("same")]
    others = set(range(len(session.exams))).difference(session.frozen, *tied)
    groups = sorted([*filter(None, tied), *([exam] for exam in others)])
    return sorted(groups, key=lambda group: -sum(len(session.exams[e].students) for e in group))


def permitted_periods(session: Session) -> Array:
    """Exam by period: what the hard rules allow it, whatever the other exams do."""
    permitted = np.ones((len(session.exams), len(session.periods)), bool)
    permitted[:, : session.first_open] = False
    for term in session.terms_like(PeriodTerm):
        if term.cost == MUST:
            permitted[list(term.exams)] &= ~term.avoided
    return permitted


def group_numbers(session: Session, groups: list[list[int]]) -> Array:
    """The group of each exam, or -1 if it is frozen."""
    numbers = np.full(len(session.exams), -1)
    for number, group in enumerate(groups):
        numbers[group] = number
    return numbers


def membership(group_of: Array) -> "csr_array":
    """Groups by exams, with 1 where the exam is in the group."""
    from scipy.sparse import csr_array

    movable = np.flatnonzero(group_of >= 0)
    ones = np.ones(len(movable), np.int32)
    return csr_array((ones, (group_of[movable], movable)), (group_of.max() + 1, len(group_of)))


def predecessors(session: Session, group_of: Array) -> dict[int, list[int]]:
    """For each group, those that must come before it."""
    before: dict[int, list[int]] = {}
    for first, kind, second, cost, _ in dict.fromkeys(session.ties):
        if kind in ("before", "next") and cost == MUST and min(group_of[[first, second]]) >= 0:
            before.setdefault(int(group_of[second]), []).append(int(group_of[first]))
    return before


def narrowed(permitted: Array, before: dict[int, list[int]]) -> Array:
    """Group by period, without the periods that leave no time for what comes before or after.

    If the orders cannot all hold, nothing is taken away, so that most of them still can.
    """
    try:
        order = list(TopologicalSorter(before).static_order())
    except CycleError:
        return permitted
    left = permitted.copy()
    for later in order:
        for earlier in before.get(later, ()):
            left[later, : left[earlier].argmax() + 1] = False
    for later in reversed(order):
        for earlier in before.get(later, ()):
            left[earlier, -1 - left[later, ::-1].argmax() :] = False
    return left if left[order].any(axis=1).all() else permitted
