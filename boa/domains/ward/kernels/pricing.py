"""The pricing problem: one person's cheapest row over a window of days, at given cell prices.

It is a shortest path through her automaton, with hours and weekends as resources.
"""

from typing import NamedTuple

import numpy as np

from boa.domains.ward.kernels.arrays import (
    FAR,
    HOURS,
    MOST,
    WEEKENDS,
    Packed,
    Roster,
    Sequences,
    Sums,
)
from boa.domains.ward.kernels.beam import (
    FREE,
    LAST_DAY,
    OUTSIDE,
    REACH,
    SUM,
    Beam,
    SideSums,
    read_row,
    trace,
)
from boa.domains.ward.kernels.penalties import (
    added_up,
    amount_on,
    as_price,
    legal_range,
    sum_penalty,
    walk_change,
)
from boa.domains.ward.kernels.table import (
    NEVER,
    Frame,
    Table,
    clear_day,
    fill_backward,
    lay_out,
    list_options,
    narrow_backward,
    price_to_go,
    reach_forward,
)
from boa.jit.compiled import helper
from boa.model.arrays import Array

_TOO_LARGE = -2
_MENDING = 1e5
"""The most that mending a breach after the window is worth, so that floats keep the rest."""
BREACH_FACTOR = 30.0
"""Where a breach has a price, it is this many times the dearest weight: more than a day's gain on
each day of a four-week window."""


class Pricer(NamedTuple):
    table: Table
    sides: SideSums
    beam: Beam
    cell_price: Array  # The caller sets these, by day of the window and choice.
    reserved: Array  # By each of her sums: what the caller adds to its total, for one row only.
    outside: Array  # By each of her sums: its total without the window, and with what is reserved.
    row: Array  # The result.
    relaxed: Array  # By side sum: its count in the row that follows the table alone.


class Window(NamedTuple):
    person: int
    start: int
    end: int
    open_ended: bool  # Whether the days after it are still to be planned.
    urgency: float  # What closing a gap is worth beyond its cost.


@helper
def breach_price(ward: Packed, window: Window) -> float:
    return ward.broken_price + BREACH_FACTOR * window.urgency


@helper
def best_row(ward: Packed, roster: Roster, pricer: Pricer, window: Window, traces: bool) -> float:
    """Put the best row that can be found in `pricer.row`, if it `traces`.

    Return the least price of any row that keeps her hard rules, with the side sums at their
    multipliers. If that is infinite there is none, and the row breaks them as little as it can.
    """
    sequences, sums, table, sides = ward.sequences, ward.sums, pricer.table, pricer.sides
    first_state = sequences.first_state[sequences.automaton[window.person]]
    state = roster.state[window.person, window.start] - first_state
    _count_outside(sequences, sums, roster, pricer, window)
    # First with hard rules kept, then without; and each first with hours as an axis.
    for attempt in range(4 if traces else 2):
        strict, by_hours = attempt < 2, attempt % 2 == 0
        if not by_hours and table.at[0, 0] != _TOO_LARGE:
            continue
        _take_prices(ward, pricer, window, strict, by_hours)
        frame = _frame(ward, sides, window, pricer.outside[WEEKENDS], strict)
        if not _fill(sequences, sums, roster, pricer, window, frame, state, by_hours):
            continue
        least = price_to_go(table, frame, 0, state, 0, 0)
        if least < NEVER:
            price, beam, broken = NEVER, pricer.beam, breach_price(ward, window)
            for width in (1, beam.whole.shape[1]):
                if not traces:
                    break
                found = trace(sequences, sums, table, sides, beam, frame, state, width, broken)
                if found < price:
                    price = found
                    read_row(beam, frame.days, pricer.row)
                if width == 1 and not _note_relaxed(sums, pricer, frame.days):
                    break
            return least if strict else NEVER
    for day in range(window.start, window.end):
        pricer.row[day - window.start] = roster.choice[window.person, day]
    return NEVER


@helper
def _fill(
    sequences: Sequences,
    sums: Sums,
    roster: Roster,
    pricer: Pricer,
    window: Window,
    frame: Frame,
    state: int,
    by_hours: bool,
) -> bool:
    """Fill the table, unless it does not fit."""
    table = pricer.table
    list_options(sequences, table, frame)
    reach_forward(sequences, table, frame, state)
    hours = sums.first[window.person] + HOURS
    outside = pricer.outside[HOURS]
    if by_hours and frame.broken_price == NEVER:
        fewest, most = legal_range(sums, hours)
        for last in range(frame.states):
            table.fewest[frame.days, last] = max(table.fewest[frame.days, last], fewest - outside)
            table.most[frame.days, last] = min(table.most[frame.days, last], most - outside)
        narrow_backward(sequences, table, frame)
    if lay_out(table, frame) > len(table.to_go):
        table.at[0, 0] = _TOO_LARGE
        return False
    _price_last_day(sequences, sums, roster, pricer, window, frame, by_hours)
    fill_backward(sequences, table, frame)
    return True


@helper
def _count_outside(
    sequences: Sequences, sums: Sums, roster: Roster, pricer: Pricer, window: Window
) -> None:
    """Days that are still to be planned count only for what is reserved."""
    person, start, days = window.person, window.start, roster.choice.shape[1]
    end, row = days if window.open_ended else window.end, roster.choice[person]
    for place in range(sums.first[person + 1] - sums.first[person]):
        which = sums.first[person] + place
        total = roster.total[which] + pricer.reserved[place]
        if place == WEEKENDS:
            for day in range(start, end):
                kind = sequences.kind[sequences.automaton[person], row[day]]
                total -= sequences.tick[sequences.day_type[day], roster.state[person, day], kind]
        else:
            total -= added_up(sums, which, start, end, row[start:])
        pricer.outside[place], pricer.reserved[place] = total, 0


@helper
def _frame(ward: Packed, sides: SideSums, window: Window, outside: int, strict: bool) -> Frame:
    """`outside` is her weekends outside the window."""
    sequences, sums, person = ward.sequences, ward.sums, window.person
    which = sums.first[person] + WEEKENDS
    weekend = sums.counted[sums.calendar[which]]
    touched = 0
    for day in range(window.start, window.end):
        touched += weekend[day] and (day == window.start or not weekend[day - 1])
    # A weekend that the window cuts may be counted in it, in place of after it.
    cut = int(window.end < len(weekend) and weekend[window.end] and not window.open_ended)
    matters = sum_penalty(sums, which, outside - cut, False) > 0
    matters |= sum_penalty(sums, which, outside + touched + cut, False) > 0
    if strict:
        touched = max(0, min(touched, legal_range(sums, which)[1] - outside + cut))
    automaton = sequences.automaton[person]
    first, end = sequences.first_state[automaton], sequences.first_state[automaton + 1]
    days, price = window.end - window.start, np.inf if strict else breach_price(ward, window)
    axis, multiplier = touched + 1 if matters else 1, sides.multiplier[which] * matters
    return Frame(
        person,
        window.start,
        days,
        automaton,
        first,
        end - first,
        axis,
        int(matters),
        multiplier,
        price,
    )


@helper
def _price_last_day(
    sequences: Sequences,
    sums: Sums,
    roster: Roster,
    pricer: Pricer,
    window: Window,
    frame: Frame,
    by_hours: bool,
) -> None:
    """What each way of ending costs: her totals, and the join with the days that follow."""
    person, end, broken = window.person, window.end, frame.broken_price
    hours, weekends = sums.first[person] + HOURS, sums.first[person] + WEEKENDS
    table, weekends_before = pricer.table, pricer.outside[WEEKENDS]
    hours_before = pricer.outside[HOURS] + table.low[frame.days]
    steps = table.width[frame.days] // frame.weekends
    for step in range(steps):
        penalty = sum_penalty(sums, hours, hours_before + step, False) if by_hours else 0
        table.to_go[step] = as_price(penalty, broken)
    clear_day(table, frame, frame.days)
    for state in range(frame.states):
        at, join, ticks = table.at[frame.days, state], 0, 0
        if at >= 0 and not window.open_ended:
            row, reached = roster.choice[person], frame.first_state + state
            join, ticks = walk_change(sequences, roster, person, end, end, row, reached)
        for worked in range(frame.weekends if at >= 0 else 0):
            penalty = join + sum_penalty(sums, weekends, weekends_before + worked + ticks, False)
            # A breach that the join mends is worth a finite price, even while none may be made.
            price = as_price(penalty, broken if penalty > 0 else min(broken, _MENDING))
            price += frame.weekend_multiplier * (worked + ticks)
            for step in range(steps):
                table.to_go[at + step * frame.weekends + worked] = price + table.to_go[step]
    table.work[0] += 1500 + frame.states * (40 + table.width[frame.days])


@helper
def _take_prices(
    ward: Packed, pricer: Pricer, window: Window, strict: bool, by_hours: bool
) -> None:
    """Put the cell prices in the table, with barred cells out and side sums' multipliers in."""
    sums, table, sides, person = ward.sums, pricer.table, pricer.sides, window.person
    hours, choices = sums.first[person] + HOURS, table.hours.shape[1]
    for day in range(window.start, window.end):
        for choice in range(choices):
            table.hours[day - window.start, choice] = amount_on(sums, hours, day, choice) * by_hours
            offered = pricer.cell_price[day - window.start, choice]
            is_allowed = ward.cells.allowed[person, day, choice]
            table.price[day - window.start, choice] = offered if is_allowed else NEVER
    sides.number[0] = 0
    for which in range(hours + by_hours, sums.first[person + 1]):
        outside = pricer.outside[which - sums.first[person]]
        table.work[0] += 2 * choices + window.end - window.start
        if sides.multiplier[which] == 0 and _is_slack(
            sums, which, outside, window.end - window.start
        ):
            continue
        table.work[0] += (window.end - window.start) * choices
        room = max(0, legal_range(sums, which)[1] - outside) if strict else FAR
        reach, last_day = _take_multipliers(
            sums, table, window, which, sides.multiplier[which], room
        )
        if last_day >= 0:
            facts = sides.facts[sides.number[0]]
            facts[SUM], facts[OUTSIDE], facts[LAST_DAY], facts[REACH] = (
                which,
                outside,
                last_day,
                reach,
            )
            facts[FREE] = _free_of_excess(sums, which) - outside
            sides.number[0] += 1
    table.work[0] += (window.end - window.start) * choices * 9


@helper
def _is_slack(sums: Sums, which: int, outside: int, days: int) -> bool:
    """Whether a sum is surely within its limits whatever the window holds."""
    if sums.uneven[which]:
        return False
    largest = 0
    for amount in sums.amounts[which]:
        largest = max(largest, amount)
    at_least = sum_penalty(sums, which, outside, False)
    return at_least == 0 and sum_penalty(sums, which, outside + days * largest, False) == 0


@helper
def _take_multipliers(
    sums: Sums, table: Table, window: Window, which: int, multiplier: float, room: int
) -> tuple[int, int]:
    """Return the most that the window can add to a sum, and the last day on which it can."""
    reach, last_day = 0, -1
    for day in range(window.end - window.start):
        if sums.counted[sums.calendar[which], window.start + day]:
            largest = 0
            for choice in range(table.hours.shape[1]):
                amount = amount_on(sums, which, window.start + day, choice)
                if amount:
                    table.price[day, choice] += multiplier * amount if amount <= room else NEVER
                    largest = max(largest, amount * (table.price[day, choice] < NEVER))
            if largest:
                reach, last_day = reach + largest, day
    return reach, last_day


@helper
def _free_of_excess(sums: Sums, which: int) -> int:
    free = FAR
    for limit in range(sums.first_limit[which], sums.first_limit[which + 1]):
        free = min(free, sums.limits[limit, MOST] // sums.scale[which])
    return free


@helper
def _note_relaxed(sums: Sums, pricer: Pricer, days: int) -> bool:
    """Keep the counts of the row that was just traced. Return whether a beam could do better."""
    sides, open_to_gain = pricer.sides, False
    for side in range(sides.number[0]):
        which, count = sides.facts[side, SUM], pricer.beam.counts[days & 1, 0, side]
        pricer.relaxed[side] = count
        open_to_gain |= sum_penalty(sums, which, sides.facts[side, OUTSIDE] + count, False) > 0
        open_to_gain |= sides.multiplier[which] != 0 and count != sides.facts[side, FREE]
    return open_to_gain
