"""The sheet Weights: what each drawback and each unmet wish costs."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from boa.domains.exam.clock import back_to_back
from boa.domains.exam.entities import MAX_NUMBER, Shown
from boa.domains.exam.model import Period, Weights
from boa.model.arrays import Floats
from boa.tables import cells
from boa.tables.book import Book
from boa.tables.table import Column

COST = cells.whole(0, MAX_NUMBER)


class Weight(StrEnum):
    SAME_DAY = "same day"
    BACK_TO_BACK = "back to back"
    NEXT_DAY = "next day"
    TWO_DAYS = "two days apart"
    OVERRUN = "past the period"
    SPLIT = "split exams"
    MIXED = "mixed durations"
    OPENED = "rooms opened"
    HIGH = "high wish"
    MEDIUM = "medium wish"
    LOW = "low wish"
    UNFILLED = "unfilled duty"


Costs: TypeAlias = Mapping[Weight, int]

DEFAULTS: dict[Weight, tuple[int, str]] = {
    Weight.SAME_DAY: (20, "Each student with two exams on one day"),
    Weight.BACK_TO_BACK: (40, "Besides, if no period lies between the two"),
    Weight.NEXT_DAY: (4, "Each student with two exams on consecutive days"),
    Weight.TWO_DAYS: (1, "Each student with two exams two days apart"),
    Weight.OVERRUN: (5, "Each exam in which extra time runs past the end of the period"),
    Weight.SPLIT: (10, "Each further room of a split exam"),
    Weight.MIXED: (2, "Each further length of exam in a room at one time"),
    Weight.OPENED: (0, "Each room, in each period in which it is used"),
    Weight.HIGH: (10_000, "Each unmet high wish. Left as it is, they come first and show as 1"),
    Weight.MEDIUM: (500, "Each time that a wish of this priority is not met"),
    Weight.LOW: (50, "Each time that a wish of this priority is not met"),
    Weight.UNFILLED: (20_000, "Each invigilator or examiner who is lacking. 0 moves no exam"),
}
"""Students come first: no cost of a room is as great as one student's two exams on a day."""
_UNPLACED = 100_000
"""For each student. It only decides which exam is left out, if one must be."""
_MOST_GROWTH = MAX_NUMBER // DEFAULTS[Weight.HIGH][0]
"""A dearer wish would outweigh the changes to a published timetable."""


class Sizes(NamedTuple):
    pairs: int
    """Of one student's exams, over all students."""
    exams: int
    periods: int
    rooms: int


def read_weights(book: Book) -> Costs:
    """Only those that the sheet gives."""
    names = cells.choice({weight.value: weight for weight in Weight}, "a weight")
    columns = [
        Column(
            "weight",
            names,
            aliases=("what", "name", "rule"),
            unique=True,
            about="One of [the weights](exam-rules.md#weights).",
        ),
        Column(
            "cost",
            COST,
            aliases=("value", "points"),
            required=False,
            about="A whole number. 0 turns the weight off.",
        ),
        Column(
            "for",
            aliases=("meaning",),
            required=False,
            label=True,
            about="A note, which boa does not read.",
        ),
    ]
    table = book.table(
        "weights",
        columns,
        required=False,
        about="A row for each cost that is not to be the default.",
    )
    if table.sheet and table.found and "cost" not in table.positions:
        width = len(table.sheet.rows[table.header])
        table.sheet.fault(table.header, width, "There is no column 'cost'. Add it.")
    return {row["weight"]: row["cost"] for row in table if row["cost"] is not None}


def costs_for(typed: Costs, sizes: Sizes, low_wishes: int) -> Costs:
    """Every cost. Unless the office has priced its wishes itself, they grow with the session.

    A wish may be paid once where a weight is paid by hundreds of students. So a medium wish costs
    more than all that nobody asked for can add up to, and a high one more than all the weights and
    low wishes can. An unfilled duty costs two high wishes.
    """
    defaults = {weight: cost for weight, (cost, _) in DEFAULTS.items()}
    costs = _with_wishes_grown(defaults, typed, sizes, low_wishes)
    if costs[Weight.UNFILLED] == defaults[Weight.UNFILLED]:
        costs[Weight.UNFILLED] = max(costs[Weight.UNFILLED], 2 * costs[Weight.HIGH])
    return costs


def shown_prices(costs: Costs, typed: Costs) -> dict[float, Shown]:
    """High wishes are counted: at any price that outweighs the rest, they would cost millions."""
    if _prices_wishes(typed):
        return {}
    medium = Shown(DEFAULTS[Weight.MEDIUM][0])
    return {costs[Weight.HIGH]: Shown(1, high=1), costs[Weight.MEDIUM]: medium}


def _prices_wishes(typed: Costs) -> bool:
    wishes = {Weight.HIGH, Weight.MEDIUM, Weight.LOW}
    return any(typed[own] != DEFAULTS[own][0] for own in wishes.intersection(typed))


def _with_wishes_grown(
    defaults: dict[Weight, int], typed: Costs, sizes: Sizes, low_wishes: int
) -> dict[Weight, int]:
    costs = defaults | dict(typed)
    if _prices_wishes(typed):
        return costs

    def times_over(most: int, weight: Weight) -> int:
        return most // costs[weight] + 1

    unasked = _most_paid(defaults | dict.fromkeys(typed, 0), sizes)
    low = low_wishes * costs[Weight.LOW] * (sizes.pairs + sizes.exams * sizes.periods)
    medium = min(times_over(unasked, Weight.MEDIUM), _MOST_GROWTH)
    high = min(max(times_over(_most_paid(costs, sizes) + low, Weight.HIGH), medium), _MOST_GROWTH)
    grown = {Weight.MEDIUM: medium, Weight.HIGH: high}
    return {weight: cost * grown.get(weight, 1) for weight, cost in costs.items()}


def _most_paid(costs: Costs, sizes: Sizes) -> int:
    close = costs[Weight.SAME_DAY] + costs[Weight.BACK_TO_BACK]
    pair = max(close, costs[Weight.NEXT_DAY], costs[Weight.TWO_DAYS])
    room = costs[Weight.SPLIT] + costs[Weight.MIXED] + costs[Weight.OPENED]
    return sizes.pairs * pair + sizes.exams * (costs[Weight.OVERRUN] + sizes.rooms * room)


def model_weights(costs: Costs, overrun: float) -> Weights:
    return Weights(costs[Weight.MIXED], costs[Weight.SPLIT], unplaced=_UNPLACED, overrun=overrun)


def spread(periods: Sequence[Period], costs: Costs) -> dict[str, Floats]:
    """By the calendar, so that a weekend or a holiday between two exams counts as rest."""
    days = np.array([period.day for period in periods])
    apart = np.abs(days[:, None] - days)
    when = {
        Weight.BACK_TO_BACK: back_to_back(periods),
        Weight.SAME_DAY: apart == 0,
        Weight.NEXT_DAY: apart == 1,
        Weight.TWO_DAYS: apart == 2,
    }
    return {weight.value: float(costs[weight]) * pairs for weight, pairs in when.items()}
