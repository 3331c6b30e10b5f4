"""What it costs to fall short of each thing that a ward wants, and the sheet Weights."""

from dataclasses import dataclass, fields

from boa.domains.ward.model import HARD, Weight
from boa.domains.ward.sheets.kinds import Priority
from boa.tables import cells
from boa.tables.book import Book
from boa.tables.table import Column

MAX_POINTS = 10_000

GAP = 5_000
"""What a gap adds to the cost. Rosters are ranked by their gaps first, whatever they cost."""
CHANGES_PER_GAP = 12
"""In re-planning, what a gap or a shift that was not asked for costs."""


@dataclass(frozen=True)
class Weights:
    """In points. On the sheet each has its name, with spaces."""

    high_rule: int = 200
    medium_rule: int = 40
    low_rule: int = 10
    high_hour: int = 30
    medium_hour: int = 8
    low_hour: int = 2
    high_wish: int = 200
    wish: int = 40
    low_wish: int = 10
    below_ideal: int = 50
    above_ideal: int = 10
    hour_short: int = 8
    """Staff get their hours even above the ideal cover."""
    hour_of_overtime: int = 240
    """Half an hour outweighs a place below the ideal and a wish, and a shift outweighs all rules
    but the musts. So overtime is worked only for minimum cover, and after bank staff."""
    hour_of_agency: int = 120
    """For the last in the order of use, who still comes before overtime."""
    shift_not_asked_for: int = 6_000
    """Only minimum cover sends someone on training, or to a closed clinic, to bridge two shifts."""
    change: int = 4_000
    """Above all that one cell can gain in soft rules. What it can save in overtime is added."""

    def each_time(self, priority: Priority) -> Weight:
        return _by(priority, self.high_rule, self.medium_rule, self.low_rule)

    def each_hour(self, priority: Priority) -> Weight:
        return _by(priority, self.high_hour, self.medium_hour, self.low_hour)

    def each_hour_squared(self, priority: Priority) -> Weight:
        return _by(priority, 4, 2, 1)

    def each_wish(self, priority: Priority) -> Weight:
        return _by(priority, self.high_wish, self.wish, self.low_wish)


def _by(priority: Priority, high: int, medium: int, low: int) -> Weight:
    return {Priority.HIGH: high, Priority.MEDIUM: medium, Priority.LOW: low}.get(priority, HARD)


def read_weights(book: Book) -> Weights:
    names = {field.name.replace("_", " "): field.name for field in fields(Weights)}
    columns = [
        Column("what", cells.choice(names, "a weight"), aliases=("weight", "setting"), unique=True),
        Column("points", cells.whole(0, MAX_POINTS), aliases=("cost", "value")),
    ]
    table = book.table("weights", columns, required=False)
    return Weights(**{row["what"]: row["points"] for row in table})
