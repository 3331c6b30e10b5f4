"""A synthetic day at a bus depot, with legal duties made beforehand."""

from typing import NamedTuple

import numpy as np

_LONGEST_SPELL, _LONGEST_DRIVING, _LONGEST_DAY = 270, 510, 660  # All times are in minutes.
_SHORTEST_BREAK, _LEAST_PAID = 40, 360
_HOURLY_PAY, _BREAK_SHARE, _SIGNING_ON = 18, 0.5, 25


class Piece(NamedTuple):
    """The work on a bus from one chance to change drivers to the next."""

    name: str
    bus: int
    start: int
    end: int


class Duty(NamedTuple):
    name: str
    cost: float
    pieces: tuple[Piece, ...]


def generate(seed: int = 0, buses: int = 10, duties: int = 1500) -> tuple[list[Piece], list[Duty]]:
    """Each bus's longest spells as duties, and up to `duties` of two spells and a meal break."""
    rng = np.random.default_rng(seed)
    days = [_bus_day(bus + 1, rng) for bus in range(buses)]
    spells = [
        tuple(day[first:last])
        for day in days
        for first in range(len(day))
        for last in range(first + 2, len(day) + 1)
        if day[last - 1].end - day[first].start <= _LONGEST_SPELL
    ]
    start, end = np.array([(spell[0].start, spell[-1].end) for spell in spells]).T
    legal = (
        (start >= end[:, None] + _SHORTEST_BREAK)
        & (end - start[:, None] <= _LONGEST_DAY)
        & (end - start + (end - start)[:, None] <= _LONGEST_DRIVING)
    )
    pairs = sorted(rng.permutation(np.argwhere(legal))[:duties].tolist())
    singles = {spell[0]: spell for spell in spells}.values()
    work = [*singles, *(spells[first] + spells[second] for first, second in pairs)]
    named = [Duty(f"D{number:04}", _pay(pieces), pieces) for number, pieces in enumerate(work, 1)]
    return [piece for day in days for piece in day], named


def _bus_day(bus: int, rng: np.random.Generator) -> list[Piece]:
    now, closing = 5 * int(rng.integers(62, 90)), 60 * int(rng.integers(18, 23))
    round_trip = 5 * int(rng.integers(10, 19))
    pieces: list[Piece] = []
    while now < closing:
        end = now + round_trip + 5 * int(rng.integers(3))
        pieces.append(Piece(f"B{bus}-{len(pieces) + 1:02}", bus, now, end))
        now = end
    return pieces


def _pay(pieces: tuple[Piece, ...]) -> float:
    driving = sum(piece.end - piece.start for piece in pieces)
    resting = pieces[-1].end - pieces[0].start - driving
    minutes = max(_LEAST_PAID, driving + _BREAK_SHARE * resting)
    return round(_SIGNING_ON + _HOURLY_PAY * minutes / 60, 2)
