"""The work that cover asks for, and its most even split among those who have the skills."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from boa.model.arrays import Array

Team: TypeAlias = frozenset[int]
"""The people who count for a skill."""

_SWEEPS = 25
"""Teams that lie within one another settle in one sweep. Others come close in a few."""
_MOST_TRIES = 80
_EXACT = 1e-10
"""As a part of the work."""
_HIGHEST_LEVEL = 1e4
_NEGLIGIBLE = 1e-3


def places(wanted: Mapping[Team, int]) -> Counter[Team]:
    """The places on one shift, each given to the narrowest team that must fill it.

    Someone counts for every team that she is in. So three people, one of them a senior, are one
    place for the seniors and two for anyone.
    """
    found, counted = Counter[Team](), set[int]()
    for team in sorted(filter(None, wanted), key=len, reverse=True):
        if counted.isdisjoint(team):
            within = places({inner: n for inner, n in wanted.items() if inner and inner < team})
            found += within + Counter({team: wanted[team] - within.total()})
            counted |= team
    for team, number in wanted.items():
        found += Counter({team: max(0, number - found.total())})
    return found


class Split(NamedTuple):
    loads: list[float]
    """By person."""
    pools: list[set[int]]
    """The sets of people who share work, so that one can relieve another."""


def split(
    work: Mapping[Team, float],
    load_at: Callable[[float], Array],
    each: Mapping[Team, float] | None = None,
) -> Split:
    """Spread each team's work over its members, by water-filling one team after another.

    Args:
        work: What each team must do.
        load_at: Everyone's load at a level from 0 up. No load falls as the level rises.
        each: The most that one member can take of a team's work, if there is a limit.
    """
    teams = sorted((team for team in work if team and work[team]), key=len)
    members = [np.array(sorted(team)) for team in teams]
    parts = [np.zeros(len(team)) for team in teams]
    loads = np.zeros(len(load_at(0)))
    load_at = cache(load_at)  # The teams try the same few levels.
    for _ in range(_SWEEPS):
        before = loads.copy()
        for team, people, part in zip(teams, members, parts, strict=True):
            loads[people] -= part
            most = (each or {}).get(team, np.inf)
            part[:] = _fill(work[team], people, loads[people], load_at, most)
            loads[people] += part
        if np.abs(loads - before).max() < _NEGLIGIBLE:
            break
    pools = [{person} for person in range(len(loads))]
    for people, part in zip(members, parts, strict=True):
        if sharing := set(people[part > _NEGLIGIBLE].tolist()):
            joined = sharing.union(*(pool for pool in pools if pool & sharing))
            pools = [joined, *(pool for pool in pools if not pool & sharing)]
    return Split(np.maximum(loads, load_at(0)).round(4).tolist(), pools)


def _fill(
    work: float, people: Array, held: Array, load_at: Callable[[float], Array], most: float
) -> Array:
    """What each person takes on top of what she holds, when the level rises until it is done."""

    def taken(level: float) -> Array:
        return np.minimum(np.maximum(load_at(level)[people] - held, 0), most)

    if (bound := taken(0)).sum() >= work:
        return bound * work / bound.sum()
    low, under, high = 0.0, bound.sum() - work, 1.0
    while (over := (found := taken(high)).sum() - work) < 0:
        if high >= _HIGHEST_LEVEL:
            return found
        low, under, high = high, over, 10 * high
    for turn in range(_MOST_TRIES):
        # Loads are straight in pieces, so halving finds the piece and a chord the level in it.
        level = low + (high - low) * (0.5 if turn % 2 else under / (under - over))
        if abs(miss := (found := taken(level)).sum() - work) <= _EXACT * work:
            break
        low, under, high, over = (
            (level, miss, high, over) if miss < 0 else (low, under, level, miss)
        )
    return found
