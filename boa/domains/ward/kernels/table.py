"""The dynamic programme behind a row: the least price to go, from each day and state.

For each day and state the table has a vector over (hours so far, weekends so far), with weekends
running fastest. Two scalar passes first find the narrow band of hours that can still end legally.
Days and states count from the window's and the automaton's first.
"""

from typing import NamedTuple

import numpy as np

from boa.core.arrays import Array
from boa.core.compiled import helper
from boa.domains.ward.kernels.arrays import (
    FIRST_EDGE,
    KIND,
    LEGAL_END,
    TARGET,
    TICK,
    Sequences,
)
from boa.domains.ward.kernels.charges import as_price
from boa.domains.ward.kernels.lanes import LANES, fill_block, lower_block

FAR = 1 << 28
NEVER = np.float32(np.inf)


class Frame(NamedTuple):
    """Whose row is planned, over which days, and how the table is laid out."""

    person: int
    start: int
    days: int
    automaton: int
    first_state: int
    states: int
    weekends: int  # The length of that axis.
    tick: int  # 1, or 0 if weekends do not matter here.
    broken_price: float  # Infinite while no hard rule may be broken.


class Table(NamedTuple):
    to_go: Array
    at: Array  # By day and state: where its vector starts, or -1.
    fewest: Array  # This and the next are hours so far, by day and state.
    most: Array
    low: Array  # By day: the hours at which vectors start.
    width: Array
    price: Array  # By day and choice.
    hours: Array  # By choice. All 0 if hours are not an axis.
    options: Array  # By day and kind: how many choices differ in hours.
    option_price: Array
    option_hours: Array
    work: Array  # One number, in nanoseconds or so.


@helper
def list_options(sequences: Sequences, table: Table, frame: Frame) -> None:
    """Of the choices of one kind and length, only the cheapest matters."""
    for day in range(frame.days):
        for kind in range(table.options.shape[1]):
            table.options[day, kind] = 0
        for choice in range(len(table.hours)):
            price, kind = table.price[day, choice], sequences.kind[frame.automaton, choice]
            if price == NEVER:
                continue
            option, count = 0, table.options[day, kind]
            while option < count and table.option_hours[day, kind, option] != table.hours[choice]:
                option += 1
            if option == count or price < table.option_price[day, kind, option]:
                table.option_price[day, kind, option] = price
                table.option_hours[day, kind, option] = table.hours[choice]
                table.options[day, kind] = max(count, option + 1)


@helper
def _bundles(sequences: Sequences, frame: Frame, day: int) -> tuple[int, int]:
    day_type = sequences.day_type[frame.start + day]
    first = sequences.first_bundle[frame.automaton, day_type]
    return first, sequences.first_bundle[frame.automaton, day_type + 1]


@helper
def _edges(sequences: Sequences, frame: Frame, bundle: int) -> tuple[int, int]:
    """A bundle's edges that may be taken. Those that break hard rules come last."""
    first, end = sequences.bundles[bundle, FIRST_EDGE], sequences.bundles[bundle + 1, FIRST_EDGE]
    return first, sequences.bundles[bundle, LEGAL_END] if frame.broken_price == NEVER else end


@helper
def _hours_range(table: Table, day: int, kind: int) -> tuple[int, int]:
    shortest, longest = FAR, -FAR
    for option in range(table.options[day, kind]):
        shortest = min(shortest, table.option_hours[day, kind, option])
        longest = max(longest, table.option_hours[day, kind, option])
    return shortest, longest


@helper
def reach_forward(sequences: Sequences, table: Table, frame: Frame, start_state: int) -> None:
    """The hours with which each state can be reached. It cannot be if `fewest` is above `most`."""
    for day in range(frame.days + 1):
        for state in range(frame.states):
            table.fewest[day, state], table.most[day, state] = FAR, -FAR
    table.fewest[0, start_state] = table.most[0, start_state] = 0
    for day in range(frame.days):
        first_bundle, end_bundle = _bundles(sequences, frame, day)
        table.work[0] += 14 * (end_bundle - first_bundle)
        for bundle in range(first_bundle, end_bundle):
            kind, target = sequences.bundles[bundle, KIND], sequences.bundles[bundle, TARGET]
            if not table.options[day, kind]:
                continue
            fewest, most = FAR, -FAR
            first, end = _edges(sequences, frame, bundle)
            for edge in range(first, end):
                source = np.uint32(sequences.edge_source[edge])
                fewest, most = min(fewest, table.fewest[day, source]), max(most, table.most[day, source])
            if fewest <= most:
                shortest, longest = _hours_range(table, day, kind)
                table.fewest[day + 1, target] = min(table.fewest[day + 1, target], fewest + shortest)
                table.most[day + 1, target] = max(table.most[day + 1, target], most + longest)


@helper
def narrow_backward(sequences: Sequences, table: Table, frame: Frame) -> None:
    """Keep only the hours from which the band of the last day can be reached."""
    spare = len(table.fewest) - 1
    for day in range(frame.days - 1, -1, -1):
        for state in range(frame.states):
            table.fewest[spare, state], table.most[spare, state] = FAR, -FAR
        first_bundle, end_bundle = _bundles(sequences, frame, day)
        for bundle in range(first_bundle, end_bundle):
            kind, target = sequences.bundles[bundle, KIND], sequences.bundles[bundle, TARGET]
            fewest, most = table.fewest[day + 1, target], table.most[day + 1, target]
            if fewest > most or not table.options[day, kind]:
                continue
            shortest, longest = _hours_range(table, day, kind)
            first, end = _edges(sequences, frame, bundle)
            for edge in range(first, end):
                source = np.uint32(sequences.edge_source[edge])
                table.fewest[spare, source] = min(table.fewest[spare, source], fewest - longest)
                table.most[spare, source] = max(table.most[spare, source], most - shortest)
        for state in range(frame.states):
            table.fewest[day, state] = max(table.fewest[day, state], table.fewest[spare, state])
            table.most[day, state] = min(table.most[day, state], table.most[spare, state])


@helper
def _padded(width: int) -> int:
    """A vector is followed by a block of `NEVER`, so a shifted read may run past its end."""
    return (width + 2 * LANES - 1) // LANES * LANES


@helper
def lay_out(table: Table, frame: Frame) -> int:
    """Place a vector for each state that is left, and return the room that they need."""
    widest = 0
    for day in range(frame.days + 1):
        low, high = FAR, -FAR
        for state in range(frame.states):
            if table.fewest[day, state] <= table.most[day, state]:
                low, high = min(low, table.fewest[day, state]), max(high, table.most[day, state])
        table.low[day], table.width[day] = low, max(0, high - low + 1) * frame.weekends
        widest = max(widest, table.width[day])
    room = _padded(widest) + LANES  # The table starts with a vector to work in.
    for day in range(frame.days + 1):
        for state in range(frame.states):
            is_left = table.fewest[day, state] <= table.most[day, state]
            table.at[day, state] = room if is_left else -1
            room += _padded(table.width[day]) * is_left
    return room


@helper
def clear_day(table: Table, frame: Frame, day: int) -> None:
    for state in range(frame.states):
        if table.at[day, state] >= 0:
            for lane in range(0, _padded(table.width[day]), LANES):
                fill_block(table.to_go, table.at[day, state] + lane, NEVER)


@helper
def _through_bundle(table: Table, frame: Frame, day: int, kind: int, at: int, tick: int) -> None:
    """Into the working vector: the price to go by the best option of a kind, to one target."""
    to_go, width, weekends = table.to_go, table.width[day], frame.weekends
    for lane in range(0, width, LANES):
        fill_block(to_go, lane, NEVER)
    for option in range(table.options[day, kind]):
        hours = table.low[day] + table.option_hours[day, kind, option] - table.low[day + 1]
        shift, price = hours * weekends + tick, table.option_price[day, kind, option]
        for lane in range(max(0, -shift), min(width, table.width[day + 1] - shift), LANES):
            lower_block(to_go, lane, at + lane + shift, price)
    fill_block(to_go, width, NEVER)
    if tick:  # One more weekend than the axis has would spill into the next hours.
        for lane in range(weekends - 1, width, weekends):
            to_go[lane] = NEVER


@helper
def fill_backward(sequences: Sequences, table: Table, frame: Frame) -> None:
    """Fill every day's vectors from those of the last."""
    for day in range(frame.days - 1, -1, -1):
        clear_day(table, frame, day)
        width, passes = table.width[day], 0
        first_bundle, end_bundle = _bundles(sequences, frame, day)
        for bundle in range(first_bundle, end_bundle):
            kind = sequences.bundles[bundle, KIND]
            onward = table.at[day + 1, sequences.bundles[bundle, TARGET]]
            if onward < 0 or not table.options[day, kind]:
                continue
            tick = sequences.bundles[bundle, TICK] * frame.tick
            _through_bundle(table, frame, day, kind, onward, tick)
            passes += 3 + table.options[day, kind]
            first, end = _edges(sequences, frame, bundle)
            for edge in range(first, end):
                at = table.at[day, np.uint32(sequences.edge_source[edge])]
                if at >= 0:
                    price = as_price(sequences.edge_charge[edge], frame.broken_price)
                    for lane in range(0, width, LANES):
                        lower_block(table.to_go, at + lane, lane, price)
                    passes += 1
        table.work[0] += passes * (8 + width // 12)


@helper
def price_to_go(table: Table, frame: Frame, day: int, state: int, hours: int, ticks: int) -> float:
    lane = (hours - table.low[day]) * frame.weekends + ticks
    if table.at[day, state] < 0 or ticks >= frame.weekends or not 0 <= lane < table.width[day]:
        return NEVER
    return table.to_go[table.at[day, state] + lane]
