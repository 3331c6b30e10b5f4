"""Kempe chains: the events of two periods that are linked by shared students change sides.

Thompson and Dowsland (1996) annealed exam timetables with this neighbourhood.

The chains between two periods do not affect each other's cost. So one pass prices them all, and
the long chain that most events belong to is followed once, not once for each of its members.
"""

import numpy as np

from boa.domains.exam.kernels.forcing import seat_by_ejection
from boa.domains.exam.kernels.period_rules import may_enter
from boa.domains.exam.kernels.placing import book, commit, enter, placing_cost, sort, undo, withdraw
from boa.domains.exam.kernels.tables import ANY_ROOM, SAME_ROOMS, Chains, Layout, State
from boa.jit.compiled import helper
from boa.jit.simd_rows import dot, lowest_bit, unite
from boa.jit.splitmix import RandomState

_UNCHAINED, _REACHED = 0, 1


@helper
def evaluate_pair(layout: Layout, state: State, chains: Chains, one: int, other: int) -> int:
    """List the events of both periods, with each one's part in the cost of changing sides."""
    shift, spread, period_costs, load, bits = (
        chains.shift,
        layout.spread,
        layout.period_costs,
        state.load,
        chains.bits,
    )
    for period in range(shift.shape[1]):
        shift[0, period] = spread[other, period] - spread[one, period]
    # An event's neighbours in the other period move with it, and stay as far away as they were.
    shift[0, one] = shift[0, other] = 0
    for word in range(bits.shape[1]):
        bits[_UNCHAINED, word] = 0
    count = 0
    for source, target, sign in ((one, other, 1.0), (other, one, -1.0)):
        for event in state.members[source, : state.counts[source]]:
            cost = period_costs[event, target] - period_costs[event, source]
            chains.change[event] = cost + sign * dot(load, event, shift, 0)
            bits[_UNCHAINED, event >> 6] |= bit(event)
            chains.pair[count] = event
            count += 1
    state.totals[0].work += 60 + count * (6 + chains.shift.shape[1] // 16)
    return count


@helper
def is_unchained(chains: Chains, event: int) -> bool:
    return chains.bits[_UNCHAINED, event >> 6] & bit(event) != 0


@helper
def follow(
    layout: Layout, state: State, chains: Chains, event: int, length: int
) -> tuple[int, float]:
    """Add the event's chain after the first `length` links. Return the new length, and its cost."""
    bits, words = chains.bits, (len(state.events) + 63) >> 6
    bits[_UNCHAINED, event >> 6] ^= bit(event)
    chains.chain[length] = event
    done, length, change = length, length + 1, chains.change[event]
    while done < length:
        for link in chains.chain[done:length]:
            unite(bits, _REACHED, layout.adjacent, link)
        state.totals[0].work += 20 + words + (length - done) * (8 + words // 4)
        done = length
        for word in range(words):
            found = bits[_REACHED, word] & bits[_UNCHAINED, word]
            bits[_REACHED, word] = 0
            bits[_UNCHAINED, word] ^= found
            while found:
                link = word * 64 + lowest_bit(found)
                found &= found - np.uint64(1)
                chains.chain[length] = link
                change += chains.change[link]
                length += 1
    return length, change


@helper
def exchange(
    layout: Layout,
    state: State,
    chains: Chains,
    length: int,
    periods: int,
    allowance: float,
    rng: RandomState,
) -> bool:
    """Let the chain change sides, if that is legal and placing it costs at most `allowance` more.

    `periods` is the sum of the two, so that either gives the other.
    """
    chain, totals = chains.chain[:length], state.totals[0]
    if layout.only_clashes:
        for event in chain:
            state.events[event].period = periods - state.events[event].period
            book(layout, state, event)
        return True
    waiting, affordable = totals.waiting, placing_cost(state) + allowance
    sort(chain, length)
    for event in chain:
        withdraw(layout, state, event)
    # Where whole periods change places, the rooms that the events had are likely to be free.
    booked = state.events[chain[0]].booked
    whole = length > 2 and length == state.counts[booked] + state.counts[periods - booked]
    for entered, event in enumerate(chain, 1):
        period = periods - state.events[event].booked
        if not (
            may_enter(layout, state, event, period)
            and (
                (whole and enter(layout, state, event, period, SAME_ROOMS))
                or seat_by_ejection(layout, state, event, period, ANY_ROOM, rng)
            )
            and totals.waiting == waiting + length - entered
            and placing_cost(state) <= affordable
        ):
            undo(layout, state)
            return False
    commit(layout, state)
    return True


@helper
def bit(event: int) -> np.uint64:
    return np.uint64(1) << np.uint64(event & 63)
