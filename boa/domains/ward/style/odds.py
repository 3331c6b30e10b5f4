"""The network of a planner's style, as a list of odds.

A day's choice depends on who she is, on the weekday and on cues from her earlier days. Each row
that fits multiplies the odds of one choice. First comes whether she works, then the family of
shifts, and then one of its codes.
"""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from boa.domains.ward.model import OFF

AWAY = -1
"""In a row: a day of leave, or one of which nothing is known."""
SAME = -2
"""In place of a choice: whichever the day that is followed had."""
LONGEST_RUN = 9
"""A longer one gives the same cue."""


class Parent(Enum):
    """What a cue tells, in the words of the sheet Style."""

    NOTHING = ""
    CODE = "the code {shift}"
    WORK = "{number} days of work"
    RUN = "{number} days of {shift}"
    WEEK = "{number} shifts this week"
    REST = "rest since {shift}"
    ROTATION = "the shift of {name}, {number} days before"
    EARLIER = "{shift}, {number} days before"
    TWO_DAYS = "{shift} then {then}"
    YESTERDAY = "{shift}"


class Cue(NamedTuple):
    parent: Parent = Parent.NOTHING
    shift: int = OFF
    number: int = 0
    then: int = OFF
    name: int = 0
    """The number of the person whose row is followed."""

    def words(self, codes: Sequence[str], names: Sequence[str]) -> str:
        """`codes` has "off" first."""
        shift, then, name = codes[self.shift], codes[self.then], names[self.name]
        words = self.parent.value.format(shift=shift, number=self.number, then=then, name=name)
        is_one = self.number == 1
        return words.replace("1 days", "1 day").replace("1 shifts", "1 shift") if is_one else words


class Odds(NamedTuple):
    """One row of the network."""

    person: int | None
    weekday: int | None
    cue: Cue
    choice: int
    odds: float
    share: float | None = None
    """How often the choice is made, where the row fits: of the days for off, else of the shifts."""


Style = Sequence[Odds]


def cues(row: Sequence[int], family: Sequence[int], weekday: int, lags: Iterable[int]) -> list[Cue]:
    """All that a row's days so far tell of the next.

    Args:
        row: Her choices, or `AWAY`.
        family: Of each choice, and last of all `AWAY`.
        weekday: Of the next day. Monday is 0.
        lags: The distances in days at which the planner tends to repeat herself.
    """
    found = [Cue()]
    for lag in lags:
        # A rotation goes on behind a holiday.
        if (shift := next((c for c in row[-lag::-lag] if c != AWAY), AWAY)) != AWAY:
            found.append(Cue(Parent.EARLIER, family[shift], lag))
    if len(row) >= weekday > 0 and AWAY not in row[-weekday:]:
        found.append(Cue(Parent.WEEK, number=weekday - row[-weekday:].count(OFF)))
    latest = [family[choice] for choice in row[: -LONGEST_RUN - 1 : -1]]
    if not latest or (last := latest[0]) == AWAY:
        return found
    run = next((at for at, choice in enumerate(latest) if choice != last), len(latest))
    found += [Cue(Parent.YESTERDAY, last), Cue(Parent.RUN, last, run)]
    if len(latest) > 1 and latest[1] != AWAY:
        found.append(Cue(Parent.TWO_DAYS, latest[1], then=last))
    if last != OFF:
        worked = next((at for at, choice in enumerate(latest) if choice <= OFF), len(latest))
        found += [Cue(Parent.WORK, number=worked), Cue(Parent.CODE, row[-1])]
    elif run < len(latest) and latest[run] != AWAY:
        found.append(Cue(Parent.REST, latest[run]))
    return found
