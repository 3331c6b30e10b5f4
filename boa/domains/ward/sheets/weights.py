"""What it costs to fall short of each thing that a ward wants, and the sheet Weights."""

from dataclasses import dataclass, fields, replace
from typing import Any

from boa.domains.ward.model import HARD, Weight
from boa.domains.ward.sheets.kinds import Priority, RuleRow
from boa.tables import cells
from boa.tables.book import Book
from boa.tables.table import Column

MAX_POINTS = 10_000

HIGH_FIRST = 100
"""How many times dearer `high` becomes, with all that ranks above it. Prices are in single
precision, so a far wider span would drown the low costs."""
_RAISED = ("high_rule", "high_hour", "high_square", "high_wish", "shift_not_asked_for", "change")
_FIXED = ("gap", "high_square", "written")
_MOST_PLACES_RAISED = 40_000_000
"""Over the factor. It keeps the cost of any roster below that of one broken hard rule."""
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
    """Half an hour outweighs a place below the ideal and a wish, and a shift outweighs a medium
    rule. So overtime is worked only for minimum cover or what is high, and after bank staff."""
    hour_of_agency: int = 120
    """For the last in the order of use, who still comes before overtime."""
    shift_not_asked_for: int = 6_000
    """Only minimum cover sends someone on training, or to a closed clinic, to bridge two shifts."""
    change: int = 4_000
    """Above all that one cell can gain in soft rules. What it can save in overtime is added."""
    gap: int = 5_000
    """Rosters are ranked by their gaps first, whatever they cost."""
    high_square: int = 4
    written: frozenset[str] = frozenset()
    """The weights that the sheet gives, which are never raised."""

    def with_high_first(self, places: int) -> "Weights":
        """For a ward that marks something high, and has so many cells or places to fill."""
        factor = min(HIGH_FIRST, _MOST_PLACES_RAISED // places) or 1
        raised: dict[str, Any] = {
            name: factor * getattr(self, name)
            for name in ("gap", *_RAISED)
            if name not in self.written
        }
        return replace(self, **raised)

    def each_time(self, rule: RuleRow) -> Weight:
        return self.each_breach(rule.priority) if rule.points is None else rule.points

    def each_breach(self, priority: Priority) -> Weight:
        return _by(priority, self.high_rule, self.medium_rule, self.low_rule)

    def each_hour(self, rule: RuleRow) -> Weight:
        named = _by(rule.priority, self.high_hour, self.medium_hour, self.low_hour)
        return named if rule.points is None else rule.points

    def each_hour_squared(self, rule: RuleRow) -> Weight:
        return _by(rule.priority, self.high_square, 2, 1) if rule.points is None else rule.points

    def each_wish(self, priority: Priority) -> Weight:
        return _by(priority, self.high_wish, self.wish, self.low_wish)


def _by(priority: Priority, high: int, medium: int, low: int) -> Weight:
    return {Priority.HIGH: high, Priority.MEDIUM: medium, Priority.LOW: low}.get(priority, HARD)


def read_weights(book: Book) -> Weights:
    names = {f.name.replace("_", " "): f.name for f in fields(Weights) if f.name not in _FIXED}
    columns = [
        Column("what", cells.choice(names, "a weight"), aliases=("weight", "setting"), unique=True),
        Column("points", cells.whole(0, MAX_POINTS), aliases=("cost", "value")),
    ]
    table = book.table("weights", columns, required=False)
    written = {row["what"]: row["points"] for row in table}
    return Weights(**written, written=frozenset(written))
