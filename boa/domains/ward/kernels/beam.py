"""Reading a row off the table, with the sums that the table does not follow.

Those **side sums** (caps on a shift type, weekly hours, fair shares) reach the table only as a
Lagrange multiplier on each unit. A beam of part-rows, ranked by the table's price to go, then
counts them exactly.
"""

from typing import NamedTuple

from boa.domains.ward.kernels.arrays import BROKEN, Sequences, Sums
from boa.domains.ward.kernels.penalties import amount_on, as_price, sum_penalty
from boa.domains.ward.kernels.table import NEVER, Frame, Table, price_to_go
from boa.jit.compiled import helper
from boa.model.arrays import Array

SUM, OUTSIDE, FREE, LAST_DAY, REACH = range(5)
STATE, HOURS_SO_FAR, TICKS, KEY, PARENT, CHOICE = range(6)
PAID, OWED, RANK = range(3)


class SideSums(NamedTuple):
    number: Array  # One number.
    facts: Array  # SUM; its total OUTSIDE the window; what is FREE of excess; LAST_DAY; REACH.
    multiplier: Array  # By sum.


class Beam(NamedTuple):
    """Part-rows by day and place, best first."""

    whole: Array  # STATE to CHOICE.
    real: Array  # PAID in prices; OWED for side sums; RANK.
    counts: Array  # By the day's parity, place and side sum.


@helper
def _owed(
    sums: Sums, sides: SideSums, counts: Array, frame: Frame, day: int, choice: int, broken: float
) -> float:
    """Excess is owed as it arises. On a sum's last day, its penalty replaces its multiplier."""
    owed = 0.0
    for side in range(sides.number[0]):
        which, outside = sides.facts[side, SUM], sides.facts[side, OUTSIDE]
        before = counts[side]
        after = before + _amount(sums, which, frame.start + day, choice)
        closes = day == sides.facts[side, LAST_DAY]
        if closes or (after > before and after > sides.facts[side, FREE]):
            penalty = sum_penalty(sums, which, outside + after, not closes)
            penalty -= sum_penalty(sums, which, outside + before, True)
            owed += as_price(penalty, broken) - closes * sides.multiplier[which] * after
    return owed


@helper
def _amount(sums: Sums, which: int, day: int, choice: int) -> int:
    return amount_on(sums, which, day, choice) * sums.counted[sums.calendar[which], day]


@helper
def _make_room(
    beam: Beam, day: int, size: int, width: int, key: int, rank: float
) -> tuple[int, int]:
    """The place for a part-row, or -1, and the new size. Of two with one key, the better stays."""
    place = min(size, width - 1)
    grown = min(size + 1, width)
    for twin in range(size):
        if beam.whole[day, twin, KEY] == key:
            if beam.real[day, twin, RANK] <= rank:
                return -1, size
            place, grown = twin, size
    while place > 0 and beam.real[day, place - 1, RANK] > rank:
        for field in range(CHOICE + 1):
            beam.whole[day, place, field] = beam.whole[day, place - 1, field]
        for field in range(RANK + 1):
            beam.real[day, place, field] = beam.real[day, place - 1, field]
        place -= 1
    return place, grown


@helper
def trace(
    sequences: Sequences,
    sums: Sums,
    table: Table,
    sides: SideSums,
    beam: Beam,
    frame: Frame,
    start_state: int,
    width: int,
    broken: float,
) -> float:
    """Run a beam, and return the true price of its best row. Width 1 follows the table alone."""
    for field in range(CHOICE + 1):
        beam.whole[0, 0, field] = 0
    beam.whole[0, 0, STATE], beam.real[0, 0, PAID], beam.real[0, 0, OWED] = start_state, 0.0, 0.0
    for side in range(sides.number[0]):
        beam.counts[0, 0, side] = 0
    heed, size = 1.0 * (width > 1), 1
    for day in range(frame.days):
        day_type, grown = sequences.day_type[frame.start + day], 0
        prices, kinds, closing = table.price[day], sequences.kind[frame.automaton], False
        for side in range(sides.number[0]):
            closing |= sides.facts[side, LAST_DAY] == day
        for parent in range(size):
            counts, state = beam.counts[day & 1, parent], beam.whole[day, parent, STATE]
            for choice in range(len(prices)):
                if prices[choice] == NEVER:
                    continue
                step = day_type, frame.first_state + state, kinds[choice]
                if sequences.penalty[step] >= BROKEN and frame.broken_price == NEVER:
                    continue
                target = sequences.target[step] - frame.first_state
                hours = beam.whole[day, parent, HOURS_SO_FAR] + table.hours[day, choice]
                ticks = beam.whole[day, parent, TICKS] + sequences.tick[step] * frame.tick
                paid = beam.real[day, parent, PAID] + prices[choice]
                paid += as_price(sequences.penalty[step], frame.broken_price)
                owed = beam.real[day, parent, OWED]
                rank = paid + price_to_go(table, frame, day + 1, target, hours, ticks)
                worst = beam.real[day + 1, width - 1, RANK] if grown == width else NEVER
                if not rank + (0.0 if closing else heed * owed) < (NEVER if closing else worst):
                    continue
                owed += _owed(sums, sides, counts, frame, day, choice, broken)
                rank += heed * owed
                table.work[0] += 20 + 6 * sides.number[0] + width
                if rank >= worst:
                    continue
                key = (target * 1_000_003 + hours) * 1009 + ticks
                for side in range(sides.number[0]):
                    amount = _amount(sums, sides.facts[side, SUM], frame.start + day, choice)
                    is_open = day < sides.facts[side, LAST_DAY]
                    key = key * 1_000_003 + (counts[side] + amount) * is_open
                place, grown = _make_room(beam, day + 1, grown, width, key, rank)
                if place >= 0:
                    whole, real = beam.whole[day + 1, place], beam.real[day + 1, place]
                    whole[STATE], whole[HOURS_SO_FAR], whole[TICKS] = target, hours, ticks
                    whole[KEY], whole[PARENT], whole[CHOICE] = key, parent, choice
                    real[PAID], real[OWED], real[RANK] = paid, owed, rank
        table.work[0] += 12 * size * table.hours.shape[1]
        size = grown
        if size == 0:
            return NEVER
        _carry_counts(sums, sides, beam, frame, day, size)
    return beam.real[frame.days, 0, RANK] + (1 - heed) * beam.real[frame.days, 0, OWED]


@helper
def _carry_counts(
    sums: Sums, sides: SideSums, beam: Beam, frame: Frame, day: int, size: int
) -> None:
    for place in range(size):
        parent, choice = beam.whole[day + 1, place, PARENT], beam.whole[day + 1, place, CHOICE]
        for side in range(sides.number[0]):
            amount = _amount(sums, sides.facts[side, SUM], frame.start + day, choice)
            beam.counts[~day & 1, place, side] = beam.counts[day & 1, parent, side] + amount


@helper
def read_row(beam: Beam, days: int, row: Array) -> None:
    place = 0
    for day in range(days, 0, -1):
        row[day - 1] = beam.whole[day, place, CHOICE]
        place = beam.whole[day, place, PARENT]
