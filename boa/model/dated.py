"""The contract of a problem with real dates, which has calendars and can be re-planned."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, cast
from zoneinfo import ZoneInfo

from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.model.problem import Presentable, Problem


@dataclass(frozen=True)
class Event:
    """An entry in a person's calendar."""

    identity: str
    """The same after re-planning, so that importing again moves the event and adds no twin."""
    summary: str
    start: date
    """A datetime without a zone, for local time; or a date, for all day."""
    end: date
    location: str = ""


@dataclass(frozen=True)
class Origin:
    """Whose events they are, so that no other ward's or session's have the same UIDs."""

    title: str = ""
    is_named: bool = False
    """Whether its owner gave the title, which is otherwise the name of a file."""
    home: str = ""
    """Where it is kept. Two hospitals may each have a Ward 7."""
    edition: str = ""
    """What tells this session from an earlier one of the same exams."""
    people: Mapping[str, str] = field(default_factory=dict)
    """The first name that each had, where it has changed since."""
    events: Mapping[str, str] = field(default_factory=dict)
    """Likewise for the identities of events."""

    @classmethod
    def of(cls, title: str, inputs: Sequence[Path], edition: str = "") -> "Origin":
        if not inputs:
            return cls(title, True, "", edition)
        file = inputs[0].resolve()
        book = file.parent if file.suffix.lower() in (".csv", ".tsv") else file
        return cls(title, title != book.stem, str(book.parent), edition)


class Dated(ABC):
    @property
    @abstractmethod
    def origin(self) -> Origin: ...

    @abstractmethod
    def calendars(self, schedule: Schedule) -> Mapping[str, Sequence[Event]]:
        """Each person's events, by name."""

    @abstractmethod
    def published_calendars(self) -> Mapping[str, Sequence[Event]] | None:
        """When re-planning, the events that people were sent, even those who have left since."""

    @property
    @abstractmethod
    def date_range(self) -> tuple[date, date]:
        """The first and last day that it schedules. Calendars keep their events on other days."""

    @abstractmethod
    def replanning(self, published: Path, since: date | None = None) -> Problem[Any]:
        """This problem, but changing a published schedule little, and never before `since`.

        `since` may be a `datetime`, to re-plan from a time of day.
        """

    @property
    def zone(self) -> ZoneInfo | None:
        """The time zone of its times, if it knows."""
        return None

    def in_zone(self, zone: ZoneInfo) -> Problem[Any]:
        """This problem in a time zone, if changes of the clocks matter to its rules."""
        return cast(Problem[Any], self)


def with_dates(problem: Presentable) -> Dated:
    if not isinstance(problem, Dated):
        raise InputError(
            f"{problem.name} has no real dates, so it has no calendars and cannot be re-planned."
        )
    return problem


def subject_of(problem: Presentable) -> str:
    """What a problem's outputs are about, for `boa.model.files.replacing`.

    It changes with the dates or the size, and stays the same when a rule or a wish is edited.
    """
    dates = problem.date_range if isinstance(problem, Dated) else ""
    return f"{problem.name}: {problem.describe()} {dates}"
