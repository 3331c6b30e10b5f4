"""The sheet Weights: what each drawback and each unmet wish costs."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import TypeAlias

import numpy as np

from boa.domains.exam.clock import back_to_back
from boa.domains.exam.entities import MAX_NUMBER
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
    Weight.HIGH: (10_000, "Each time that a wish of this priority is not met"),
    Weight.MEDIUM: (500, "Each time that a wish of this priority is not met"),
    Weight.LOW: (50, "Each time that a wish of this priority is not met"),
}
"""Students come first: no cost of a room is as great as one student's two exams on a day."""
_UNPLACED = 100_000
"""For each student. It only decides which exam is left out, if one must be."""


def read_weights(book: Book) -> Costs:
    names = cells.choice({weight.value: weight for weight in Weight}, "a weight")
    columns = [
        Column("weight", names, aliases=("what", "name", "rule"), unique=True),
        Column("cost", COST, aliases=("value", "points"), required=False),
        Column("for", aliases=("meaning",), required=False, label=True),
    ]
    table = book.table("weights", columns, required=False)
    if table.sheet and table.found and "cost" not in table.positions:
        width = len(table.sheet.rows[table.header])
        table.sheet.fault(table.header, width, "There is no column 'cost'. Add it.")
    typed = {row["weight"]: row["cost"] for row in table if row["cost"] is not None}
    return {weight: cost for weight, (cost, _) in DEFAULTS.items()} | typed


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
