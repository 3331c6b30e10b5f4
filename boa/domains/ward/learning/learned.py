"""All that a ward's past rosters showed."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from boa.domains.ward.learning.past import Past
from boa.domains.ward.learning.rows import Habit, LearnedCover, LearnedPerson, LearnedRule
from boa.domains.ward.learning.sample import Sample
from boa.model.words import counted
from boa.tables.times import long_date


@dataclass(frozen=True, repr=False)
class Learned:
    name: str
    dates: tuple[date, ...]
    """Of the next roster."""
    staff: tuple[LearnedPerson, ...]
    cover: tuple[LearnedCover, ...]
    rules: tuple[LearnedRule, ...]
    habits: tuple[Habit, ...]
    notices: tuple[str, ...]
    """What was assumed or passed over, for the user to check."""
    inputs: tuple[Path, ...]
    sample: Sample
    last_roster: int
    """The day on which the latest of the past rosters begins."""

    @property
    def past(self) -> Past:
        """The rosters as they were read."""
        return self.sample.past

    def describe(self) -> str:
        first, last = map(long_date, (self.past.dates[0], self.past.dates[-1]))
        return (
            f"{len(self.past.names):,} people and {counted(len(self.past.codes), 'shift')}, "
            f"from {first} to {last}"
        )
