"""The moves of the rebuild alphabet. Each starts from a placed event, and accepts by annealing."""

import math
from typing import Any

from boa.domains.exam.kernels.chains import evaluate_pair, exchange, follow, is_unchained
from boa.domains.exam.kernels.forcing import (
    are_adjacent,
    draw_room,
    force,
    insert_cheapest,
    seat_by_ejection,
)
from boa.domains.exam.kernels.period_rules import may_enter
from boa.domains.exam.kernels.placing import (
    book,
    commit,
    cost_of,
    enter,
    insertion_cost,
    is_free,
    placing_cost,
    sort,
    undo,
    withdraw,
)
from boa.domains.exam.kernels.tables import ANY_ROOM, Chains, Layout, State
from boa.jit.compiled import helper
from boa.jit.splitmix import RandomState, below, tolerance, uniform

_NEAR = 3
"""How far away a near period may be. Costs there are alike, so more moves are accepted."""
_GREATEST_RATIO = 10.0
"""Caps a change of cost over the temperature, so that no one move decides a rule's reward."""


@helper
def kempe(
    layout: Layout,
    state: State,
    chains: Chains,
    rule: Any,
    event: int,
    temperature: float,
    rng: RandomState,
) -> None:
    """Offer every chain between the event's period and another."""
    one = state.events[event].period
    other = draw_period(layout, rule, one, rng)
    allowed = tolerance(rng, temperature)
    singles = uniform(rng) < rule.singles
    for start in chains.pair[: evaluate_pair(layout, state, chains, one, other)]:
        # A chain within the tolerance has a link within it, so the others need not start one.
        if chains.change[start] > allowed or not is_unchained(chains, start):
            continue
        if state.load[start, one + other - state.events[start].period]:
            length, change = follow(layout, state, chains, start, 0)
        elif singles:
            chains.chain[0], length, change = start, 1, chains.change[start]
        else:
            continue
        if change <= allowed:
            _try_exchange(
                layout, state, chains, length, one + other, allowed - change, temperature, rng
            )


@helper
def swap(
    layout: Layout,
    state: State,
    chains: Chains,
    rule: Any,
    event: int,
    temperature: float,
    rng: RandomState,
) -> None:
    """Exchange the event and one of another period, each with its chain; or both whole periods."""
    one = state.events[event].period
    other = draw_period(layout, rule, one, rng)
    count = evaluate_pair(layout, state, chains, one, other)
    allowed = tolerance(rng, temperature)
    if uniform(rng) < rule.whole:
        length, change = count, 0.0
        for link, member in enumerate(chains.pair[:count]):
            chains.chain[link] = member
            change += chains.change[member]
    else:
        length, change = follow(layout, state, chains, event, 0)
        if state.counts[other]:
            partner = state.members[other, below(rng, state.counts[other])]
            if is_unchained(chains, partner):
                length, more = follow(layout, state, chains, partner, length)
                change += more
    if change <= allowed:
        _try_exchange(
            layout, state, chains, length, one + other, allowed - change, temperature, rng
        )


@helper
def _try_exchange(
    layout: Layout,
    state: State,
    chains: Chains,
    length: int,
    both: int,
    slack: float,
    temperature: float,
    rng: RandomState,
) -> None:
    """Exchange the chain, and reward the rule if that is accepted."""
    before = cost_of(state)
    if exchange(layout, state, chains, length, both, slack, rng):
        _reward_change(state, cost_of(state) - before, temperature)
        for link in chains.chain[:length]:
            state.totals[0].reward += mobility(layout, link, temperature)


@helper
def move(layout: Layout, state: State, event: int, temperature: float, rng: RandomState) -> None:
    """Take the event alone to a free period, the first in a random turn that it can afford."""
    one, totals = state.events[event].period, state.totals[0]
    before, waiting = cost_of(state), totals.waiting
    allowed = insertion_cost(layout, state, event, one) + tolerance(rng, temperature)
    saved = 0.0
    if placing_cost(state):
        withdraw(layout, state, event)
        saved = before - cost_of(state)
    period = below(rng, layout.no_period)
    for _ in range(layout.no_period):
        period = period + 1 if period + 1 < layout.no_period else 0
        totals.work += 3
        if period == one or not is_free(layout, state, event, period):
            continue
        totals.work += 10
        left = allowed + saved - insertion_cost(layout, state, event, period)
        if left < 0:
            continue
        withdraw(layout, state, event)
        affordable = placing_cost(state) + left
        if (
            may_enter(layout, state, event, period)
            and seat_by_ejection(layout, state, event, period, ANY_ROOM, rng)
            and placing_cost(state) <= affordable
            and totals.waiting == waiting
        ):
            commit(layout, state)
            _reward_change(state, cost_of(state) - before, temperature)
            state.totals[0].reward += mobility(layout, event, temperature)
        break
    undo(layout, state)


@helper
def reinsert(
    layout: Layout, state: State, rule: Any, event: int, temperature: float, rng: RandomState
) -> None:
    """Force the event into a good period, and put each one it displaces in its cheapest."""
    one, totals = state.events[event].period, state.totals[0]
    allowed = tolerance(rng, temperature)
    other = draw_period(layout, rule, one, rng)
    totals.work += 20
    if (
        insertion_cost(layout, state, event, other) - insertion_cost(layout, state, event, one)
        > allowed
    ):
        return
    if not _can_displace(layout, state, event, other, rule.displaced):
        return
    before, waiting = cost_of(state), totals.waiting
    placed = force(layout, state, event, other, rng)
    for note in state.journal[: totals.notes]:
        if placed and state.events[note.event].period == layout.no_period:
            placed = insert_cheapest(layout, state, note.event, rng)
        if placed:
            book(layout, state, note.event)
    _decide(layout, state, before, waiting, allowed, temperature)


@helper
def change_room(
    layout: Layout, state: State, event: int, temperature: float, rng: RandomState
) -> None:
    """Give the event another room. Those that it pushes out take the cheapest that are left."""
    period, before, waiting = state.events[event].period, cost_of(state), state.totals[0].waiting
    withdraw(layout, state, event)
    seat_by_ejection(layout, state, event, period, draw_room(layout, event, rng), rng)
    _decide(layout, state, before, waiting, tolerance(rng, temperature), temperature)


@helper
def repack(
    layout: Layout,
    state: State,
    chains: Chains,
    rule: Any,
    event: int,
    temperature: float,
    rng: RandomState,
) -> None:
    """Unseat the event and a few of its period, and seat them again from the largest."""
    period, before, waiting = state.events[event].period, cost_of(state), state.totals[0].waiting
    count = 0
    for _ in range(int(rule.displaced) + 1):
        if state.events[event].period == period:
            withdraw(layout, state, event)
            chains.chain[count] = event
            count += 1
        event = state.members[period, below(rng, state.counts[period])]
    sort(chains.chain, count)
    for event in chains.chain[:count]:
        enter(layout, state, event, period, ANY_ROOM)
    _decide(layout, state, before, waiting, tolerance(rng, temperature), temperature)


@helper
def _can_displace(layout: Layout, state: State, event: int, period: int, most: float) -> bool:
    """Whether it clashes with few events there, and each of them has a free period to go to."""
    clashes = 0
    state.totals[0].work += 3 * state.counts[period]
    for other in state.members[period, : state.counts[period]]:
        clashes += are_adjacent(layout, event, other)
    if clashes > most:
        return False
    for other in state.members[period, : state.counts[period]]:
        if are_adjacent(layout, event, other):
            free = 0
            for elsewhere in range(layout.no_period):
                free += is_free(layout, state, other, elsewhere)
            state.totals[0].work += 20 + layout.no_period
            if free < 2:
                return False
    return True


@helper
def _decide(
    layout: Layout, state: State, before: float, waiting: int, allowed: float, temperature: float
) -> None:
    if state.totals[0].waiting == waiting and cost_of(state) - before <= allowed:
        for note in state.journal[: state.totals[0].notes]:
            if note.period != state.events[note.event].period:
                state.totals[0].reward += mobility(layout, note.event, temperature)
        commit(layout, state)
        _reward_change(state, cost_of(state) - before, temperature)
    else:
        undo(layout, state)


@helper
def draw_period(layout: Layout, rule: Any, one: int, rng: RandomState) -> int:
    """Another period: by the rule's chance, one that is near."""
    first, end = 0, layout.no_period
    if uniform(rng) < rule.near:
        first, end = max(first, one - _NEAR), min(end, one + _NEAR + 1)
    other = first + below(rng, end - first - 1)
    return other + (other >= one)


@helper
def _reward_change(state: State, change: float, temperature: float) -> None:
    """Annealing gets on as fast as the cost moves, so a rise earns as much as a fall."""
    state.totals[0].reward += min(math.fabs(change) / temperature, _GREATEST_RATIO)


@helper
def mobility(layout: Layout, event: int, temperature: float) -> float:
    """Moving an event that is nearly frozen is progress. One that drifts freely earns little."""
    return min(layout.cost_deviation[event] / temperature, _GREATEST_RATIO) ** 2 / _GREATEST_RATIO
