"""The moves on a draft. Each starts from an event, and accepts by annealing."""

import numpy as np

from boa.domains.exam.kernels.chains import bit
from boa.domains.exam.kernels.drafts import (
    Draft,
    cheapest_room,
    crowding,
    leaving_gain,
    link_fines,
    occupy,
    relocate,
    sittings_of,
)
from boa.domains.exam.kernels.forcing import are_adjacent
from boa.domains.exam.kernels.moves import mobility
from boa.domains.exam.kernels.placing import sort
from boa.domains.exam.kernels.tables import Layout
from boa.jit.compiled import helper
from boa.jit.simd import LANES, above, load, spread
from boa.jit.simd_rows import count_bits, lowest_bit
from boa.jit.splitmix import RandomState, below

_PERIODS_TRIED = 2
"""For want of a room. With more, exams would move more often than the temperature warrants."""
_HOPEFUL = 8
"""One move in this many counts on finding a room with no penalty."""
_NEIGHBOURS_TRIED = 16
_PARTNERS_TRIED = 32
"""For a trade of places."""


@helper
def move(layout: Layout, draft: Draft, event: int, temperature: float, rng: RandomState) -> None:
    """Draw what the event can afford, and then one of the periods within that, its own included.

    This is slice sampling (Neal, 2003): all periods are offered for the price of one.
    """
    own, costs, choices = draft.periods[event], draft.costs[event], draft.choices
    allowed = (
        costs[own] + link_fines(layout, draft, event, own) + _tolerance(draft, temperature, rng)
    )
    level, sittings = allowed, sittings_of(layout, event)
    for sitting in sittings:
        level += leaving_gain(layout, draft, sitting, own)
        if below(rng, _HOPEFUL):
            level -= draft.offers[sitting, draft.rooms[sitting]].cost
    count, ceiling = 0, spread(np.float32(level))
    for at in range(0, len(costs), LANES):
        found = np.uint64(above(ceiling, load(costs, at)))
        while found:
            choices[count] = at + lowest_bit(found)
            found &= found - np.uint64(1)
            count += 1
    draft.tally[0].work += 20 + len(costs) // 4 + count
    for _ in range(min(count, _PERIODS_TRIED)):
        place = below(rng, count)
        period, count = choices[place], count - 1
        choices[place] = choices[count]
        if period == own and len(layout.rooms) < 2:
            return
        left = allowed - costs[period]
        if len(sittings) == 1:
            left -= link_fines(layout, draft, event, period)
            moved = _take_room(layout, draft, event, period, left, temperature, rng)
        else:
            draft.group[0] = event
            left -= link_fines(layout, draft, event, own)  # The exchange counts them again.
            moved = _exchange(layout, draft, 1, own + period, left, temperature, rng)
        if moved or period == own:
            return


@helper
def _take_room(
    layout: Layout,
    draft: Draft,
    event: int,
    period: int,
    allowed: float,
    temperature: float,
    rng: RandomState,
) -> bool:
    """Move an event of one sitting to the period's cheapest room, or else trade places."""
    own, sitting = draft.periods[event], layout.first[event].sitting
    old, gain = draft.rooms[sitting], leaving_gain(layout, draft, sitting, own)
    if period == own:
        occupy(layout, draft, sitting, own, old, -1)
    room, cost = cheapest_room(layout, draft, sitting, period, rng)
    if period == own:
        occupy(layout, draft, sitting, own, old, 1)
    if cost <= allowed + gain and (period != own or room != old):
        _reseat(layout, draft, event, period, room, temperature)
        return True
    return _trade(layout, draft, event, period, allowed, gain, temperature, rng)


@helper
def _trade(
    layout: Layout,
    draft: Draft,
    event: int,
    period: int,
    allowed: float,
    gain: float,
    temperature: float,
    rng: RandomState,
) -> bool:
    """Exchange period and room with an event of that period. `gain` is the `leaving_gain`."""
    own, sitting = draft.periods[event], layout.first[event].sitting
    old, count, costs, offers = (
        draft.rooms[sitting],
        draft.counts[period],
        draft.costs,
        draft.offers,
    )
    duration, place = layout.sittings[sitting].duration, below(rng, count)
    hopeless = offers[sitting, old].cost - gain - layout.mixed_duration_cost
    draft.tally[0].work += 30 + 4 * min(count, _PARTNERS_TRIED)
    for _ in range(min(count, _PARTNERS_TRIED)):
        place = place + 1 if place + 1 < count else 0
        other = draft.members[period, place]
        left = allowed + costs[other, period] - costs[other, own]
        if not left >= hopeless:
            continue
        its = layout.first[other].sitting
        room = draft.rooms[its]
        draft.tally[0].work += 18
        left += offers[sitting, old].cost + offers[its, room].cost
        left -= offers[sitting, room].cost + offers[its, old].cost
        left -= crowding(draft, own, old, offers[its, old].seats - offers[sitting, old].seats)
        left -= crowding(draft, period, room, offers[sitting, room].seats - offers[its, room].seats)
        if not left >= -2 * layout.mixed_duration_cost:
            continue
        its_duration = layout.sittings[its].duration
        if its_duration != duration:
            here, there = draft.durations[own, old], draft.durations[period, room]
            more = int(here[its_duration] == 0) + int(there[duration] == 0)
            fewer = int(here[duration] == 1) + int(there[its_duration] == 1)
            left -= layout.mixed_duration_cost * (more - fewer)
        if left < 0 or layout.first[other + 1].sitting > its + 1:
            continue
        if period == own:
            if room == old:
                continue
        elif are_adjacent(layout, event, other):  # Their costs assume that the other stays.
            continue
        elif layout.first[other].bar < layout.first[other + 1].bar:
            left += link_fines(layout, draft, other, period) - link_fines(layout, draft, other, own)
            # The same holds if they are linked, as they may be if both have links.
            if left < 0 or layout.first[event].bar < layout.first[event + 1].bar:
                continue
        _reseat(layout, draft, event, period, room, temperature)
        _reseat(layout, draft, other, own, old, temperature)
        return True
    return False


@helper
def swap(layout: Layout, draft: Draft, event: int, temperature: float, rng: RandomState) -> None:
    """Exchange periods with an event that shares students with it."""
    first = layout.first[event].neighbour
    count, own, costs = layout.first[event + 1].neighbour - first, draft.periods[event], draft.costs
    place, luck = below(rng, count), below(rng, len(draft.tolerances) - _NEIGHBOURS_TRIED)
    for tried in range(min(count, _NEIGHBOURS_TRIED)):
        place = place + 1 if place + 1 < count else 0
        neighbour = layout.neighbours[first + place]
        other = np.int64(neighbour.event)
        period = draft.periods[other]
        change = costs[event, period] - costs[event, own] + costs[other, own] - costs[other, period]
        # Each one's cost there counts a clash with the other, and not the spread that they keep.
        kept = neighbour.shared * layout.spread[own, period] - draft.clash_fines[first + place]
        left = temperature * draft.tolerances[luck + tried] - change - 2 * kept
        draft.tally[0].work += 6
        if left >= 0 and period != own:
            draft.group[0], draft.group[1] = event, other
            if _exchange(layout, draft, 2, own + period, left, temperature, rng):
                return


@helper
def kempe(
    layout: Layout,
    draft: Draft,
    one: int,
    other: int,
    whole: bool,
    temperature: float,
    rng: RandomState,
) -> None:
    """Offer each chain of two or more events between the periods, or all of them as a `whole`."""
    words, ungrouped = len(draft.ungrouped), draft.ungrouped
    for word in range(words):
        ungrouped[word] = draft.inside[one, word] | draft.inside[other, word]
    length, change = 0, 0.0
    for word in range(words):
        while ungrouped[word]:
            start = word * 64 + lowest_bit(ungrouped[word])
            length, more = _follow(layout, draft, start, one + other, length)
            change += more
            if not whole:
                if length > 1:
                    left = _tolerance(draft, temperature, rng) - change
                    _exchange(layout, draft, length, one + other, left, temperature, rng)
                length, change = 0, 0.0
    if whole and length:
        change += _link_change(layout, draft, length, one + other)
        if change <= _tolerance(draft, temperature, rng):
            _exchange_periods(layout, draft, length, one, other, temperature)


@helper
def _follow(layout: Layout, draft: Draft, start: int, both: int, length: int) -> tuple[int, float]:
    """Add the event's chain to the group. Return the new length, and the chain's change in cost."""
    group, ungrouped, periods = draft.group, draft.ungrouped, draft.periods
    group[length] = start
    ungrouped[start >> 6] ^= bit(start)
    done, length, change, work = length, length + 1, 0.0, 0
    while done < length:
        event, done = group[done], done + 1
        source = periods[event]
        target, first = both - source, layout.first[event].neighbour
        change += draft.costs[event, target] - draft.costs[event, source]
        here, there, adjacent = draft.inside[source], draft.inside[target], layout.adjacent[event]
        for word in range(len(ungrouped)):
            found = adjacent[word] & (here[word] | there[word])
            while found:
                lowest = found & (np.uint64(0) - found)
                found ^= lowest
                # The list of neighbours is in the order of their bits.
                place = first + count_bits(adjacent[word] & (lowest - np.uint64(1)))
                neighbour = layout.neighbours[place]
                kept = neighbour.shared * layout.spread[source, target] - draft.clash_fines[place]
                change += kept if there[word] & lowest else -kept
                group[length] = neighbour.event
                length += ungrouped[word] & lowest != 0
                ungrouped[word] &= ~lowest
                work += 12
            first += count_bits(adjacent[word])
        work += 12 + 2 * len(ungrouped)
    draft.tally[0].work += work
    return length, change


@helper
def _exchange(
    layout: Layout,
    draft: Draft,
    length: int,
    both: int,
    allowed: float,
    temperature: float,
    rng: RandomState,
) -> bool:
    """Let the group change sides, if its links and rooms then cost at most `allowed` more.

    `both` is the sum of the two periods, so that either gives the other.
    """
    group, periods = draft.group[:length], draft.periods
    if length > 1 and allowed < -layout.mixed_duration_cost:  # Rooms will hardly make up for it.
        return False
    allowed -= _link_change(layout, draft, length, both)
    if len(layout.rooms):
        allowed = _seat_group(layout, draft, length, both, allowed, rng)
    if not allowed >= 0:
        return False
    for event in group:
        _go(layout, draft, event, both - periods[event], temperature)
    return True


@helper
def _seat_group(
    layout: Layout, draft: Draft, length: int, both: int, allowed: float, rng: RandomState
) -> float:
    """Seat it on the other side from the largest, and return what is left of the allowance.

    If that is below 0, the rooms are as they were.
    """
    group, periods, rooms, seated = draft.group[:length], draft.periods, draft.rooms, 0
    sort(draft.group, length)
    for event in group:
        for sitting in sittings_of(layout, event):
            allowed += leaving_gain(layout, draft, sitting, periods[event])
            occupy(layout, draft, sitting, periods[event], rooms[sitting], -1)
    while seated < length and allowed >= 0:
        period = both - periods[group[seated]]
        for sitting in sittings_of(layout, group[seated]):
            draft.new_rooms[sitting], cost = cheapest_room(layout, draft, sitting, period, rng)
            occupy(layout, draft, sitting, period, draft.new_rooms[sitting], 1)
            allowed -= cost
        seated += 1
    for place, event in enumerate(group):
        for sitting in sittings_of(layout, event):
            if allowed >= 0:
                rooms[sitting] = draft.new_rooms[sitting]
                continue
            if place < seated:
                occupy(layout, draft, sitting, both - periods[event], draft.new_rooms[sitting], -1)
            occupy(layout, draft, sitting, periods[event], rooms[sitting], 1)
    draft.tally[0].work += 35 * length
    return allowed


@helper
def _exchange_periods(
    layout: Layout, draft: Draft, length: int, one: int, other: int, temperature: float
) -> None:
    """The group is all their events. They keep their rooms, whose fines go with them."""
    for event in draft.group[:length]:
        period = draft.periods[event]
        for sitting in sittings_of(layout, event):
            occupy(layout, draft, sitting, period, draft.rooms[sitting], -1)
            occupy(layout, draft, sitting, one + other - period, draft.rooms[sitting], 1)
        _go(layout, draft, event, one + other - period, temperature)
    for table in (draft.seat_fines, draft.seat_factors):
        for room in range(len(layout.rooms)):
            table[one, room], table[other, room] = table[other, room], table[one, room]


@helper
def _link_change(layout: Layout, draft: Draft, length: int, both: int) -> float:
    """The rise in the fines for links, if the group changes sides."""
    if len(layout.links) == 0:
        return 0.0
    change, periods = 0.0, draft.periods
    for event in draft.group[:length]:
        change -= link_fines(layout, draft, event, periods[event])
        periods[event] = both - periods[event]
        change += link_fines(layout, draft, event, periods[event])
    for event in draft.group[:length]:
        periods[event] = both - periods[event]
    draft.tally[0].work += 4 * length
    return change


@helper
def _reseat(
    layout: Layout, draft: Draft, event: int, period: int, room: int, temperature: float
) -> None:
    sitting = layout.first[event].sitting
    occupy(layout, draft, sitting, draft.periods[event], draft.rooms[sitting], -1)
    occupy(layout, draft, sitting, period, room, 1)
    draft.rooms[sitting] = room
    _go(layout, draft, event, period, temperature)


@helper
def _tolerance(draft: Draft, temperature: float, rng: RandomState) -> float:
    return temperature * draft.tolerances[below(rng, len(draft.tolerances))]


@helper
def _go(layout: Layout, draft: Draft, event: int, period: int, temperature: float) -> None:
    if period != draft.periods[event]:
        draft.tally[0].reward += mobility(layout, event, temperature)
        relocate(layout, draft, event, period)
