"""The chances of a person's next week, counted from the planner's own past weeks.

The parents of a week are the four weeks before it, its first weekday and the person. They have far
too many states for a table. So every past week is counted, and counts for more the more its parents
are like these. One count thus carries runs, orders, fixed weeks and rotations of any length.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from boa.domains.ward.model import OFF
from boa.model.arrays import Array, Floats

AWAY = -1
"""In a row: a day of leave, or one of which nothing is known."""
WEEK = 7
REACH = 4 * WEEK
"""The days before a week that are its parents."""
_MOST_TOGETHER = 150
"""A larger team is counted in parts, since the work grows with the square of its size."""
_HALF_LIFE, _DAYS_OF_TEAM = 35, 3
"""In a person's mix: the age at which a day counts half, and the weight of the team's mix."""
_CLEAR = 0.7
"""The share of the weight of like weeks that must agree, for a day to have a precedent."""
_TESTED_DAYS = 6 * WEEK
_MIX_DAYS = 10
"""The same mix counts as this many days in common, so that all weights are of one size."""


class Trait(StrEnum):
    """What two weeks may have in common, in the words of the sheet Style."""

    CODE = "code the day before"
    SHIFT_1 = "shift the day before"
    SHIFT_3 = "shifts 2 to 3 days before"
    SHIFT_7 = "shifts 4 to 7 days before"
    SHIFT_14 = "shifts 8 to 14 days before"
    SHIFT_28 = "shifts 15 to 28 days before"
    WORK_1 = "work the day before"
    WORK_3 = "work 2 to 3 days before"
    WORK_7 = "work 4 to 7 days before"
    WORK_14 = "work 8 to 14 days before"
    WORK_28 = "work 15 to 28 days before"
    WEEKDAY = "weekday"
    FORTNIGHT = "day of the fortnight"
    PERSON = "person"
    MIX = "mix of shifts"
    CODES = "mix of codes"
    RECENT = "time"


_SPANS = np.array([1, 2, 4, 7, 14])
"""The days of each trait that looks back."""


class Cases(NamedTuple):
    """The parents of some weeks."""

    people: Array
    days: Array
    """On which each starts, counted from a Monday."""
    before: Array
    """The choices of the days before, the latest first."""


@dataclass(frozen=True)
class Style:
    rows: Array
    """The past, by person and day. Those on Staff come first, in its order."""
    first_day: int
    """As an ordinal date."""
    weights: Floats
    """By trait."""

    def trimmed(self) -> "Style":
        """Without the days at either end of which nothing is known."""
        known = (self.rows != AWAY).any(axis=0)
        first, stop = int(known.argmax()), len(known) - int(known[::-1].argmax())
        return replace(self, rows=self.rows[:, first:stop], first_day=self.first_day + first)


def parts(people: int, staff: int) -> list[Array]:
    """Neighbours on the roster stay together. Those who have left are dealt out."""
    count = -(-staff // _MOST_TOGETHER)
    part_of = np.arange(people) * count // staff % count
    return [np.flatnonzero(part_of == part) for part in range(count)]


def mixes(rows: Array, size: int) -> Floats:
    """Each choice's share of each person's days, the latest counting most."""
    weights = 0.5 ** (np.arange(rows.shape[1])[::-1] / _HALF_LIFE)
    counts = np.stack([(rows == choice) @ weights for choice in range(size)], axis=1)
    counts += _DAYS_OF_TEAM * (counts.sum(axis=0) + 1e-9) / (counts.sum() + 1e-9 * size)
    return counts / counts.sum(axis=1, keepdims=True)


def cases(rows: Array, first_day: int) -> tuple[Cases, Array]:
    """Each stretch of seven days of which any is known, and its choices. There is at least one."""
    padded = np.pad(rows, ((0, 0), (REACH, WEEK - 1)), constant_values=AWAY)
    windows = sliding_window_view(padded, REACH + WEEK, axis=1)
    is_known = (windows[..., REACH:] != AWAY).any(axis=2)
    is_known[0, 0] |= not is_known.any()
    people, days = np.nonzero(is_known)
    before, weeks = np.split(windows[people, days], [REACH], axis=1)
    return Cases(people, first_day - 1 + days, before[:, ::-1]), weeks


class Traits:
    """Each case as a vector, so that what two cases have in common is a product of the two."""

    def __init__(self, rows: Array, family: Array) -> None:
        self._size, self._mixes = len(family), mixes(rows, len(family))
        self._families = (family[:, None] == np.unique(family)).astype(np.float32)
        self._works = np.eye(2, dtype=np.float32)[(family != OFF).astype(int)]

    def of(self, cases: Cases, latest: int | None = None) -> list[Array]:
        """A block for each trait. Give the `latest` day with the cases that are counted."""
        people, days, before = cases
        # A day that is not known is taken as her usual mix.
        known = np.broadcast_to(np.eye(self._size), (len(self._mixes), self._size, self._size))
        codes = np.concatenate([known, self._mixes[:, None]], axis=1).astype(np.float32)
        blocks: list[Array] = [codes[people, before[:, 0]]]
        for kinds in (self._families, self._works):
            each = np.split((codes @ kinds)[people[:, None], before], _SPANS.cumsum()[:-1], axis=1)
            blocks += [span.reshape(len(span), span.shape[1] * span.shape[2]) for span in each]
        blocks += [
            np.eye(WEEK)[days % WEEK],
            np.eye(2 * WEEK)[days % (2 * WEEK)],
            np.eye(len(self._mixes))[people],
            np.sqrt(_MIX_DAYS * self._mixes @ self._families)[people],
            np.sqrt(_MIX_DAYS * self._mixes)[people],
            np.ones((len(days), 1)) if latest is None else (days[:, None] - latest) / REACH,
        ]
        return [block.astype(np.float32, copy=False) for block in blocks]


class Matches(NamedTuple):
    """How like each past week the next one of some people is."""

    people: Array
    weeks: Array
    likeness: Array
    """By person and past week, as the logarithm of its weight."""


class _Part:
    """The past weeks of one part of a team. A week may start on any day."""

    def __init__(self, style: Style, family: Array) -> None:
        self._traits = Traits(style.rows, family)
        past, self.weeks = cases(style.rows, style.first_day)
        blocks = self._traits.of(past, style.first_day + style.rows.shape[1])
        weights = np.repeat(style.weights, [block.shape[1] for block in blocks])
        self._past, self._days = (np.hstack(blocks) * weights.astype(np.float32)).T, past.days

    def likeness(self, first_day: int, before: Array) -> Array:
        asked = Cases(np.arange(len(before)), np.full(len(before), first_day - 1), before[:, ::-1])
        return np.hstack(self._traits.of(asked)) @ self._past

    def are_over(self, first_day: int) -> Array:
        return self._days <= first_day - 1 - WEEK


class Precedents:
    def __init__(self, style: Style, family: Array, staff: int) -> None:
        """`family` has the plain shift of each choice."""
        self.heads, numbers = np.unique(family, return_inverse=True)
        self.family = np.r_[numbers, AWAY]
        """The number of each choice's family among the `heads`, and then `AWAY`."""
        self._style, self._staff = style, staff
        self._parts = [
            (own[own < staff], _Part(replace(style, rows=style.rows[own]), family))
            for own in parts(len(style.rows), staff)
        ]

    def like(self, first_day: int, before: Array, only_earlier: bool = False) -> list[Matches]:
        """For a week from this ordinal date, given the staff's `REACH` days `before` it."""
        found = []
        for own, part in self._parts:
            usable = part.are_over(first_day) if only_earlier else slice(None)
            found += [
                Matches(own, part.weeks[usable], part.likeness(first_day, before[own])[:, usable])
            ]
        return found

    def clear(self, matches: Sequence[Matches]) -> Array:
        """By person and day, the family that nearly all like weeks had, or one past the last."""
        found = np.full((self._staff, WEEK), none := len(self.heads))
        for people, weeks, likeness in (own for own in matches if len(own.weeks)):
            # The floor keeps out subnormal numbers, which are very slow.
            weights = np.exp(np.maximum(likeness - likeness.max(axis=1, keepdims=True), -40))
            had = np.eye(none + 1, none, dtype=np.float32)[self.family[weeks]]
            votes = np.tensordot(weights, had, 1)
            is_clear = votes.max(axis=2) > _CLEAR * votes.sum(axis=2)
            found[people] = np.where(is_clear, votes.argmax(axis=2), none)
        return found

    def in_the_past(self) -> Array:
        """The same for the latest weeks of the past, each from earlier ones, and else `AWAY`."""
        style, found = self._style, np.full(self._style.rows.shape, AWAY)
        rows, days = np.pad(style.rows, ((0, 0), (REACH, 0)), constant_values=AWAY), len(found.T)
        for first in range(days - WEEK, max(days // 3, days - _TESTED_DAYS) - 1, -WEEK):
            matches = self.like(style.first_day + first, rows[:, first : first + REACH], True)
            found[: self._staff, first : first + WEEK] = self.clear(matches)
        return found
