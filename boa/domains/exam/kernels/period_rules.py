"""The two kinds of rule about periods: a link between two events, and a count in a window."""

import math
from typing import Any

from boa.domains.exam.kernels.tables import Layout, State
from boa.jit.compiled import helper


@helper
def breaches(layout: Layout, state: State, link: Any, period: int) -> bool:
    return is_breached(layout, link, period, state.events[link.event].period)


@helper
def is_breached(layout: Layout, link: Any, period: int, other: int) -> bool:
    """If its own event is in `period`, and the linked one in `other`."""
    gap, needed = layout.gaps[period, other], link.ahead if period < other else link.behind
    related = layout.relations[period, other] & link.relations != 0
    return related | ((link.floor <= gap) & (gap < needed))


@helper
def end_of_bars(layout: Layout, state: State, event: int) -> int:
    """Overlaps are barred too, unless clashes have a cost."""
    first = layout.first[event]
    return first.overlap if state.totals[0].clash_cost else first.wish


@helper
def may_enter(layout: Layout, state: State, event: int, period: int) -> bool:
    """Whether its bars and its students' hard limits allow this period."""
    totals = state.totals[0]
    for link in layout.links[layout.first[event].bar : end_of_bars(layout, state, event)]:
        totals.work += 2
        if breaches(layout, state, link, period):
            return False
    totals.work += 10
    students = layout.students[layout.first[event].student : layout.first[event + 1].student]
    for window in layout.windows[period]:
        if window < 0:
            break
        if layout.window_costs[window] < math.inf:
            continue
        totals.work += len(students)
        slack, needed = state.slack[window], 0
        for place, student in enumerate(students):
            # A student who sits two exams of the event is listed twice running.
            needed = needed + 1 if place and student == students[place - 1] else 1
            if slack[student] < needed:
                return False
    return True


@helper
def charge_rules(layout: Layout, state: State, event: int, period: int, sign: int) -> None:
    """Count the event in this period or, with a sign of -1, no longer."""
    totals, first, end = state.totals[0], layout.first[event], layout.first[event + 1].bar
    totals.overlaps += sign * layout.own_clashes[event]
    start = end_of_bars(layout, state, event)
    for place in range(start, end):
        link = layout.links[place]
        if breaches(layout, state, link, period):
            if place < first.wish:
                totals.overlaps += sign * int(link.cost)
            else:
                totals.placing_cost += sign * link.cost
    totals.work += 50 + 2 * (end - start)
    if first.student < layout.first[event + 1].student:
        count_in_windows(layout, state, event, period, sign)


@helper
def count_in_windows(layout: Layout, state: State, event: int, period: int, sign: int) -> None:
    totals = state.totals[0]
    students = layout.students[layout.first[event].student : layout.first[event + 1].student]
    for window in layout.windows[period]:
        if window < 0:
            break
        slack, over = state.slack[window], 0
        for student in students:
            over += slack[student] < (sign > 0)
            slack[student] -= sign
        if layout.window_costs[window] < math.inf:
            totals.placing_cost += sign * over * layout.window_costs[window]
        totals.work += len(students)


@helper
def is_over_limit(layout: Layout, state: State, event: int, period: int) -> bool:
    """Whether one of its students has too many exams in a hard window of this period."""
    students = layout.students[layout.first[event].student : layout.first[event + 1].student]
    for window in layout.windows[period]:
        if window >= 0 and layout.window_costs[window] == math.inf:
            state.totals[0].work += len(students)
            for student in students:
                if state.slack[window, student] < 0:
                    return True
    return False
