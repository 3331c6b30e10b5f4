"""A problem whose costs come in strict tiers."""

from abc import ABC, abstractmethod
from typing import Any

from boa.model.arrays import Schedule
from boa.model.problem import Problem
from boa.model.score import Score


class Tiered(ABC):
    """Its steps minimise one sum, in which a higher tier only weighs much more than a lower."""

    @property
    @abstractmethod
    def has_tiers(self) -> bool: ...

    @abstractmethod
    def score_as_searched(self, schedule: Schedule) -> Score:
        """With all that the search is to rank by, such as the changes of a re-plan.

        It is often asked for the same schedule again, and the score is only read.
        """

    @abstractmethod
    def holding_tiers(self, score: Score, lowest: str) -> Problem[Any]:
        """A problem of one sum, to improve a schedule in one tier and keep it in those above.

        Args:
            score: That schedule's, as searched.
            lowest: The tier to improve, or "" for the ordinary points. Lower ones are left out.
        """


def tier_words(name: str) -> str:
    """Such as "tier 1" or "the high tier"."""
    return name if name.startswith("tier") else f"the {name} tier"
