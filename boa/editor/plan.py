"""What the editor asks of a roster or a timetable that is being worked on."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar

from pydantic import BaseModel

from boa.model.arrays import Schedule
from boa.model.dated import with_dates
from boa.model.findings import Severity
from boa.model.headings import HEADINGS
from boa.model.problem import Problem
from boa.model.scored import Scored

Json: TypeAlias = dict[str, Any]

_MOST_FINDINGS = 3000
"""Of each severity. A schedule with more is not mended by hand, and would slow the page."""


class Draft(BaseModel, frozen=True, extra="forbid"):
    """The work at one step. It holds names and dates, so it outlasts changes to the workbook."""

    whole: bool = False
    """Whether it was solved or read in, and is more than a few typed cells."""
    published: str = ""
    """The name under which the history keeps the published file."""
    since: datetime | None = None
    """What starts earlier stays as published. By default that is today, once the dates begin."""

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


DraftT = TypeVar("DraftT", bound=Draft)


class Step(NamedTuple):
    label: str
    draft: Draft


class Plan(ABC, Generic[DraftT]):
    """A draft, read against the workbook. It never changes."""

    kind: ClassVar[str]
    noun: ClassVar[str]
    draft_type: ClassVar[type[Draft]]
    draft: DraftT
    scored: Scored

    @abstractmethod
    def __init__(self, problem: Any, draft: DraftT, earlier: Any = None) -> None:
        """The `earlier` plan may lend what is slow to build."""

    @property
    @abstractmethod
    def is_empty(self) -> bool: ...

    @abstractmethod
    def layout(self) -> Json:
        """What the page draws."""

    @abstractmethod
    def edits(self) -> dict[str, Callable[..., Step]]:
        """By the names that the page uses."""

    @abstractmethod
    def questions(self) -> dict[str, Callable[..., Json]]: ...

    @abstractmethod
    def pinned_problem(self) -> Problem[Any]:
        """What a search is given."""

    @abstractmethod
    def holding(self, solution: Schedule) -> DraftT:
        """The draft with this schedule in place of its own."""

    @abstractmethod
    def as_published(self) -> DraftT:
        """The draft with the schedule of the file that its problem re-plans."""

    def extra_files(self, folder: Path) -> list[Path]:
        """Write what only this kind of schedule has."""
        return []

    def view(self) -> Json:
        score = self.scored.score
        # That nothing is covered before the first solve is no news.
        shown = [Severity.NOTICE] if self.is_empty else list(Severity)
        groups = [
            {
                "severity": severity,
                "heading": HEADINGS[severity],
                "count": len(found),
                "findings": [
                    {"sentence": f.sentence, "cells": f.cells, "subjects": f.subjects}
                    for f in found[:_MOST_FINDINGS]
                ],
            }
            for severity in shown
            if (found := score.of(severity))
        ]
        first, last = with_dates(self.scored.problem).date_range
        since = first_open(self.scored.problem, self.draft)
        return self.layout() | {
            "kind": self.kind,
            "noun": self.noun,
            "size": self.scored.problem.describe(),
            "first": str(first),
            "last": str(last),
            "since": since and f"{since:%Y-%m-%dT%H:%M}",
            "empty": self.is_empty,
            "published": bool(self.draft.published),
            "shortcomings": score.shortcomings,
            "cost": float(score.cost),
            "groups": groups,
        }


def first_open(problem: Problem[Any], draft: Draft) -> datetime | None:
    """The moment from which a published schedule may change."""
    first, last = with_dates(problem).date_range
    today = date.today()
    if draft.since or not first < today <= last:
        return draft.since
    return datetime(today.year, today.month, today.day)
