"""The contract between a scheduling problem and everything that works on one."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

import numpy as np

from boa.core.arrays import Schedule
from boa.core.errors import InputError
from boa.core.grid import Grid
from boa.core.rules import Alphabet, RuleSet, load_rules
from boa.core.score import Score
from boa.core.settings import Settings
from boa.core.steps import Builder, Decoder, Learner, OrderDecoder, Rebuilder, Relaxation

SettingsT = TypeVar("SettingsT", bound=Settings)

Strategy: TypeAlias = Callable[[RuleSet, Any, np.random.Generator], tuple[Learner, Decoder]]
"""A method that only one domain has. It is made from the rules, the settings and a generator."""


class Problem(ABC, Generic[SettingsT]):
    """A validated problem. It never changes, and searches share it across threads."""

    domain: ClassVar[str]
    settings_type: type[SettingsT]
    name: str
    inputs: tuple[Path, ...] = ()
    """The files that it was read from. No output may replace one."""
    measure: str = "cost"
    """What users call the objective."""
    maximises: bool = False
    """If so, costs are the measure negated, and are shown with their sign turned."""
    bound: float = -math.inf
    """A cost that no feasible schedule is below, known without a search."""
    default_seconds: float = 10.0
    suffixes: tuple[str, ...] = ()
    """The file types that `write` takes, the usual one first. If empty, any name will do."""
    holds_gil: bool = False
    """Whether it decodes in plain Python, so that parallel searches need processes."""

    @abstractmethod
    def score(self, schedule: Schedule) -> Score:
        """The definition of the cost. Every reported cost comes from here."""

    @abstractmethod
    def grid(self, schedule: Schedule) -> Grid: ...

    @abstractmethod
    def builder(self, rules: Alphabet, settings: SettingsT) -> Builder: ...

    def relaxation(self, settings: SettingsT) -> Relaxation | None:
        return None

    def rebuilder(
        self, rules: Alphabet, settings: SettingsT, relaxation: Any = None
    ) -> Rebuilder | None:
        """`relaxation` is this search's own. Read its prices in `start`: it has run by then."""
        return None

    def order_decoder(self, settings: SettingsT) -> OrderDecoder:
        raise InputError(f"The method 'ga' does not work on {self.domain} problems.")

    def strategies(self) -> Mapping[str, Strategy]:
        return {}

    def settings(self, values: Mapping[str, Any]) -> SettingsT:
        """The given parameters over the defaults. Override to suit the defaults to an instance."""
        return self.settings_type.from_values(values)

    def rules(self, choice: str | Path | None = None) -> RuleSet:
        return load_rules(self.domain, choice)

    def miniature(self) -> "Problem[SettingsT] | None":
        """A tiny problem with the same array types. A step of each kind on it compiles them all."""
        return None

    def accepts(self, schedule: Schedule) -> bool:
        """Whether this array, which comes from a saved file, is safe to score and to rebuild."""
        return True

    def present(self, schedule: Schedule) -> Any:
        """The schedule as `Result.schedule` gives it."""
        return schedule

    def describe(self) -> str:
        """Its size in a few words, such as "30 staff, 28 days, 4 shifts"."""
        return ""

    def impossibilities(self) -> list[str]:
        """Proofs, in words, that hard rules cannot all hold. Asked when no search met them."""
        return []

    def read(self, path: Path) -> Schedule:
        raise InputError(f"Schedules of {self.domain} problems have no file format.")

    def write(self, schedule: Schedule, path: Path) -> None:
        """Write in the format that the suffix names. The caller makes this atomic."""
        raise InputError(f"Schedules of {self.domain} problems have no file format.")

    def calendars(self, schedule: Schedule) -> Mapping[str, bytes]:
        """The content of an iCalendar file for each person, by name."""
        raise InputError(f"{self.name} has no real dates, so it has no calendars.")

    @property
    def determined(self) -> bool:
        """Whether it leaves no choice, so that the first schedule is the only one."""
        return False

    @property
    def dated(self) -> bool:
        """Whether it has real dates, and so calendars and re-planning."""
        return False

    def replanning(self, published: Path, since: date | None = None) -> "Problem[SettingsT]":
        """This problem, but changing a published schedule little, and never before `since`."""
        raise InputError(f"{self.name} has no real dates, so it cannot be re-planned.")

    def check_suffix(self, path: Path) -> None:
        if self.suffixes and path.suffix.lower() not in self.suffixes:
            raise InputError(f"{path}: this schedule is written as {' or '.join(self.suffixes)}.")

    def shown(self, cost: float) -> float:
        """A cost as users measure it."""
        return 0 - cost if self.maximises else cost
