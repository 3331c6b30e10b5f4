"""A draft: a timetable in which a clash, an overfull room or a broken link only costs a fine.

Every event has a period, and every sitting one room. Rooms are numbered from the smallest.
"""

import math
from typing import NamedTuple

import numpy as np

from boa.domains.exam.kernels.chains import bit
from boa.domains.exam.kernels.period_rules import is_breached
from boa.domains.exam.kernels.tables import Layout, record
from boa.jit.compiled import helper
from boa.jit.simd import LANES, above, load, spread, store
from boa.jit.splitmix import RandomState, below
from boa.model.arrays import Array

OFFER = record(cost=np.float32, seats=np.int32)
"""A room for a sitting. The cost is infinite if it may not go there. One that shares with nobody
takes all the seats."""
TALLY = record(work=np.int64, reward=np.float64)


class Draft(NamedTuple):
    periods: Array
    """By event."""
    rooms: Array
    """By sitting, in the layout's order."""
    costs: Array
    """Event by period: what it would cost there, with the fines for its clashes."""
    clash_fines: Array
    """One for each of the layout's neighbours."""
    link_fines: Array
    seat_fines: Array
    """Period by room."""
    clash_factors: Array
    link_factors: Array
    seat_factors: Array
    """How many times its least each of those fines is."""

    # These never change.
    offers: Array
    """Sitting by room."""
    first_room: Array
    """By sitting: the smallest that is large enough."""
    identity: Array
    """Period by period."""
    tolerances: Array
    """Evenly spread draws of `tolerance` at a temperature of 1, shuffled. They save logarithms."""

    # `index` works these out afresh.
    members: Array
    counts: Array
    places: Array
    """By event: where it stands among the members of its period."""
    inside: Array
    """Each period's members again, as bits."""
    free: Array
    """Period by room: the seats that are left. Below 0 if it is overfull."""
    held: Array
    """Period by room: the number of sittings."""
    durations: Array
    """Period by room by duration: the same."""

    # Space for a move.
    tally: Array
    choices: Array
    group: Array
    """The events that change sides, with one place to spare."""
    ungrouped: Array
    new_rooms: Array


@helper
def index(layout: Layout, draft: Draft) -> None:
    """Fill the tables that follow from the periods and rooms. They must hold zeros."""
    for period in range(layout.no_period):
        for room in range(len(layout.rooms)):
            draft.free[period, room] = layout.rooms[room].seats
    for event in range(len(draft.periods)):
        _join(draft, event, draft.periods[event])
        for sitting in sittings_of(layout, event):
            occupy(layout, draft, sitting, draft.periods[event], draft.rooms[sitting], 1)


@helper
def sittings_of(layout: Layout, event: int) -> range:
    """Without rooms, there are none to seat."""
    first = layout.first[event].sitting
    return range(first, layout.first[event + 1].sitting if len(layout.rooms) else first)


@helper
def relocate(layout: Layout, draft: Draft, event: int, new: int) -> None:
    """Change the event's period, and its neighbours' costs. The caller sees to its rooms."""
    old, costs, fines = draft.periods[event], draft.costs, draft.clash_fines
    if old == new:
        return
    first, end = layout.first[event].neighbour, layout.first[event + 1].neighbour
    neighbours, own_fines = layout.neighbours[first:end], fines[first:end]
    zero, blocks = spread(np.float32(0)), 0
    for at in range(0, costs.shape[1], LANES):
        shift = load(layout.spread[new], at) - load(layout.spread[old], at)
        clash = load(draft.identity[new], at) - load(draft.identity[old], at)
        # Periods far from both are not affected.
        if above(shift * shift + clash * clash, zero):
            blocks += 1
            for place, neighbour in enumerate(neighbours):
                change = spread(neighbour.shared) * shift + spread(own_fines[place]) * clash
                row = costs[neighbour.event]
                store(row, at, load(row, at) + change)
    draft.tally[0].work += 30 + blocks * (10 + 3 * (end - first) // 2)
    draft.counts[old] -= 1
    last = draft.members[old, draft.counts[old]]
    draft.members[old, draft.places[event]], draft.places[last] = last, draft.places[event]
    draft.inside[old, event >> 6] ^= bit(event)
    _join(draft, event, new)


@helper
def _join(draft: Draft, event: int, period: int) -> None:
    draft.periods[event], draft.places[event] = period, draft.counts[period]
    draft.members[period, draft.counts[period]] = event
    draft.counts[period] += 1
    draft.inside[period, event >> 6] ^= bit(event)


@helper
def link_fines(layout: Layout, draft: Draft, event: int, period: int) -> float:
    fines = 0.0
    for place in range(layout.first[event].bar, layout.first[event + 1].bar):
        link = layout.links[place]
        draft.tally[0].work += 4
        if is_breached(layout, link, period, draft.periods[link.event]):
            fines += draft.link_fines[place]
    return fines


@helper
def occupy(layout: Layout, draft: Draft, sitting: int, period: int, room: int, sign: int) -> None:
    """Take seats or, with a sign of -1, give them back."""
    draft.free[period, room] -= sign * draft.offers[sitting, room].seats
    draft.held[period, room] += sign
    draft.durations[period, room, layout.sittings[sitting].duration] += sign


@helper
def crowding(draft: Draft, period: int, room: int, seats: int) -> float:
    """The change in the room's fine if this many more seats are taken, or fewer if below 0."""
    free = draft.free[period, room]
    return draft.seat_fines[period, room] * (min(free, 0) - min(free - seats, 0))


@helper
def leaving_gain(layout: Layout, draft: Draft, sitting: int, period: int) -> float:
    """What is saved if the sitting leaves its room."""
    room = draft.rooms[sitting]
    offer = draft.offers[sitting, room]
    is_odd = draft.durations[period, room, layout.sittings[sitting].duration] == 1
    mixed = layout.mixed_duration_cost * (is_odd & (draft.held[period, room] > 1))
    return offer.cost + mixed - crowding(draft, period, room, -offer.seats)


@helper
def cheapest_room(
    layout: Layout, draft: Draft, sitting: int, period: int, rng: RandomState
) -> tuple[int, float]:
    """Where a sitting that holds no seat in the period costs least, and that cost."""
    first, end = draft.first_room[sitting], len(layout.rooms)
    duration = layout.sittings[sitting].duration
    room = first + below(rng, end - first)
    best, least, tried = room, math.inf, 0
    while tried < end - first and least > 0:
        offer = draft.offers[sitting, room]
        is_odd = (draft.durations[period, room, duration] == 0) & (draft.held[period, room] > 0)
        cost = offer.cost + layout.mixed_duration_cost * is_odd
        cost += crowding(draft, period, room, offer.seats)
        best, least = (room, cost) if cost < least else (best, least)
        room, tried = room + 1 if room + 1 < end else first, tried + 1
    draft.tally[0].work += 15 + 6 * tried
    return best, least
