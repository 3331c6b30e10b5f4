"""Applying rebuild strings to a draft, and revising its fines."""

from typing import Any, NamedTuple

from boa.domains.exam.kernels import draft_moves
from boa.domains.exam.kernels.drafts import Draft, index
from boa.domains.exam.kernels.moves import draw_period
from boa.domains.exam.kernels.period_rules import is_breached
from boa.domains.exam.kernels.rebuilding import KEMPE, SWAP, Batch
from boa.domains.exam.kernels.tables import Layout
from boa.jit.compiled import helper, kernel
from boa.jit.references import by_reference
from boa.jit.simd import LANES, load, spread, store
from boa.jit.splitmix import RandomState, below, uniform
from boa.model.arrays import Array

_GREATEST_FACTOR = 1e4


class Tariff(NamedTuple):
    """The least fines, and how the factors on them change."""

    student: float
    """For each student in a clash. No factor applies to it."""
    clash: float
    link: float
    room: float
    """For each student too many."""
    rise: float
    seat_rise: float
    """These multiply the factor of a rule that is broken."""
    fall: float
    """Multiplies the others."""


@kernel
def redraft(
    layout: Layout, draft: Draft, rules: Array, batch: Batch, lots: Array, rng: RandomState
) -> None:
    """Each move starts from an event drawn from the `lots`, whatever the batch's `starts`."""
    _redraft(by_reference(layout), by_reference(draft), rules, batch, lots, rng)


@helper
def _redraft(
    layout: Layout, draft: Draft, rules: Array, batch: Batch, lots: Array, rng: RandomState
) -> None:
    index(layout, draft)
    tally, temperature = draft.tally[0], batch.temperature
    for string in range(len(batch.strings)):
        for stage in range(batch.strings.shape[1]):
            rule = rules[batch.strings[string, stage]]
            tally.work, tally.reward = 0, 0.0
            while tally.work < batch.burst:
                tally.work += 25
                event = lots[below(rng, len(lots))]
                whole = rule.move == SWAP and uniform(rng) < rule.whole
                if whole or rule.move == KEMPE:
                    own = draft.periods[event]
                    other = draw_period(layout, rule, own, rng)
                    draft_moves.kempe(layout, draft, own, other, whole, temperature, rng)
                elif rule.move == SWAP:
                    draft_moves.swap(layout, draft, event, temperature, rng)
                else:
                    draft_moves.move(layout, draft, event, temperature, rng)
            batch.reward[string, stage] = tally.reward
            batch.work[string, stage] = tally.work / 1000


@kernel
def revise_fines(layout: Layout, draft: Draft, tariff: Tariff) -> int:
    """Raise the fine of each broken rule, and lower the others. Return how many are broken.

    The costs are made afresh, so rounding errors do not build up.
    """
    return _revise_fines(by_reference(layout), by_reference(draft), tariff)


@helper
def _revise_fines(layout: Layout, draft: Draft, tariff: Tariff) -> int:
    index(layout, draft)
    broken, periods = 0, draft.periods
    for event in range(len(periods)):
        own, costs = periods[event], draft.costs[event]
        first, end = layout.first[event], layout.first[event + 1]
        for period in range(layout.no_period):
            costs[period] = layout.period_costs[event, period]
        neighbours = layout.neighbours[first.neighbour : end.neighbour]
        for at in range(0, len(costs), LANES):
            block = load(costs, at)
            for neighbour in neighbours:
                row = layout.spread[periods[neighbour.event]]
                block = block + spread(neighbour.shared) * load(row, at)
            store(costs, at, block)
        for place in range(first.neighbour, end.neighbour):
            neighbour = layout.neighbours[place]
            period = periods[neighbour.event]
            factor = _revised(draft.clash_factors, place, period == own, tariff.rise, tariff)
            draft.clash_fines[place] = tariff.student * neighbour.shared + tariff.clash * factor
            costs[period] += draft.clash_fines[place]
            broken += period == own
        for place in range(first.bar, end.bar):
            link = layout.links[place]
            is_broken = is_breached(layout, link, own, periods[link.event])
            factor = _revised(draft.link_factors, place, is_broken, tariff.rise, tariff)
            draft.link_fines[place] = tariff.link * factor
            broken += is_broken
    for period in range(layout.no_period):
        for room in range(len(layout.rooms)):
            is_broken = draft.free[period, room] < 0
            factor = _revised(draft.seat_factors[period], room, is_broken, tariff.seat_rise, tariff)
            draft.seat_fines[period, room] = tariff.room * factor
            broken += is_broken
    return broken


@helper
def _revised(factors: Any, place: int, is_broken: bool, rise: float, tariff: Tariff) -> float:
    factor = factors[place] * (rise if is_broken else tariff.fall)
    factors[place] = min(max(factor, 1.0), _GREATEST_FACTOR)
    return factors[place]
