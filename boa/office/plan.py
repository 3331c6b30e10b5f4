"""A record at one moment, read as a problem with a schedule. Wards and exams each have a kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypeAlias, TypeVar, cast

from pydantic import BeforeValidator, NaiveDatetime, validate_call

from boa.model.arrays import Schedule
from boa.model.dated import Event, Origin, with_dates
from boa.model.errors import InputError
from boa.model.findings import Severity
from boa.model.headings import heading
from boa.model.problem import Problem
from boa.model.scored import Scored
from boa.model.tiered import tier_words
from boa.office.facts import SETTINGS, Changes, Facts, applied
from boa.office.merging import Reading
from boa.office.names import Names, Schema, first_name
from boa.office.store import Publication, Store
from boa.office.tables import UNREAD, Grids, book_of
from boa.tables.book import Book
from boa.tables.cells import text

T = TypeVar("T")
Call = TypeVar("Call", bound=Callable[..., Any])
Json: TypeAlias = dict[str, Any]
Several = Annotated[
    list[str],
    BeforeValidator(lambda one: [*map(str, one if isinstance(one, list | tuple) else [one])]),
]
"""One or more names or days."""

_MOST_FINDINGS = 3000
"""Of each severity. A schedule with more is not mended by hand, and would slow the page."""


def action(method: Call) -> Call:
    """Offer a method on the page, on the command line and in Python, with its arguments checked.

    One that returns a `Step` changes the record. Its docstring is its help.
    """
    checked = validate_call(config={"coerce_numbers_to_str": True})(method)
    vars(checked)["is_action"] = True
    return cast(Call, checked)


def actions_of(owner: object) -> dict[str, Callable[..., Any]]:
    kind = type(owner)
    names = (name for name in dir(kind) if hasattr(getattr(kind, name, None), "is_action"))
    return {name: getattr(owner, name) for name in names}


class Step(NamedTuple):
    label: str
    changes: Changes
    notes: Sequence[str] = ()
    is_checked: bool = True
    """Whether it is refused if the readers find a new fault."""


class Faulty(InputError):
    """What the readers found. Confirming the `claims` would answer their questions."""

    def __init__(self, faults: Sequence[str], book: Book) -> None:
        super().__init__(*faults)
        self.book, self.claims = book, book.claims


@dataclass
class Home:
    """What all the plans of one record share."""

    store: Store
    name: str
    inputs: tuple[Path, ...]
    _made: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def again(self, what: str, basis: object, make: Callable[[], T]) -> T:
        """What is slow to make, from last time if the basis is the same."""
        if what not in self._made or self._made[what][0] != basis:
            self._made[what] = basis, make()
        return cast(T, self._made[what][1])

    def last(self, what: str) -> Any:
        return self._made.get(what, (None, None))[1]


class Plan(ABC):
    """It never changes. Nothing is read until it is needed, so one with faults can be mended."""

    kind: ClassVar[str]
    noun: ClassVar[str]
    schema: ClassVar[Schema]
    """Its first table is that of the people in the workbook's grids."""
    sheets: ClassVar[Sequence[str]]
    """The tables that matter most, in the order in which they are shown."""

    def __init__(self, home: Home, facts: Facts, now: datetime, earlier: Self | None) -> None:
        self.home, self.facts, self.now = home, facts, now
        self.names = Names(facts, self.schema)
        self.publications = list(home.store.publications)

    @classmethod
    @abstractmethod
    def read_workbook(cls, book: Book) -> Reading:
        """It raises every fault of the workbook, by its cell."""

    @property
    @abstractmethod
    def book(self) -> Book:
        """Its tables, once the readers have been through them."""

    @property
    @abstractmethod
    def scored(self) -> Scored: ...

    @property
    @abstractmethod
    def is_empty(self) -> bool: ...

    @property
    @abstractmethod
    def past(self) -> object:
        """It differs once the clock has made more of the schedule past."""

    @property
    @abstractmethod
    def start(self) -> Schedule | None:
        """What a search starts from."""

    @abstractmethod
    def problem(self) -> Problem[Any]:
        """What a search is given, here or on the command line."""

    @abstractmethod
    def holding(self, solution: Schedule) -> Step:
        """The step by which this schedule takes the place of its own."""

    @abstractmethod
    def from_file(self, path: Path) -> tuple[Changes, Scored]:
        """How to take on a schedule that is already out, and that schedule as it stands there."""

    @abstractmethod
    def telling(self, scored: Scored) -> Any:
        """What a publication keeps of a schedule, by IDs."""

    @abstractmethod
    def was_told(self, publication: Publication, day: date) -> bool:
        """Whether this is the publication that last spoke of that day."""

    @abstractmethod
    def grids(self) -> Grids:
        """The sheets of a workbook that gives the same problem."""

    @abstractmethod
    def write(self, everyone: Path, private: Path) -> list[Path]:
        """Write its files, each into the folder for those who may see it."""

    @abstractmethod
    def layout(self) -> Json:
        """What the page draws."""

    @abstractmethod
    def rule_forms(self) -> dict[str, tuple[str, list[str]]]:
        """Each kind of rule, with what it means and the cells that it takes."""

    @abstractmethod
    def sentence(self, rule: Mapping[str, str]) -> str: ...

    @property
    def tables(self) -> Facts:
        """The facts, with the tables that hold for this schedule."""
        return self.facts

    def settled(self, changes: Changes) -> Changes:
        """With whatever else must change because these do."""
        return changes

    def with_changes(self, changes: Changes) -> Self:
        return type(self)(self.home, applied(self.facts, changes), self.now, self)

    def overview(self) -> Json:
        """What the page shows even of a plan with faults."""
        return {}

    def unwritten_rules(self) -> list[str]:
        return []

    def diaries(self, scored: Scored) -> Iterator[tuple[str, str, Sequence[Event]]]:
        """The ID, the name and the events of everyone who is told of a schedule."""
        first = self.origin.people
        for name, events in with_dates(scored.problem).calendars(scored.solution).items():
            yield first.get(name, name), name, events

    @cached_property
    def faults(self) -> InputError | None:
        try:
            _ = self.scored
        except InputError as error:
            return error
        return None

    @property
    @abstractmethod
    def span(self) -> tuple[date, date]: ...

    @cached_property
    def published(self) -> list[Publication]:
        """Those that speak of its days, the latest first."""
        first, last = map(str, self.span)
        return [own for own in self.publications[::-1] if own.first <= last and first <= own.last]

    @property
    def since(self) -> datetime:
        """Once published, what starts earlier is past. An earlier choice lapses overnight."""
        chosen = self.facts.get(SETTINGS, {}).get(f"since {self.span[0]}", {})
        since = cast(datetime, chosen.get("since", self.now))
        return since if chosen.get("on") == self.now.date() else max(since, self.now)

    @cached_property
    def origin(self) -> Origin:
        own = self.facts[SETTINGS]["origin"]
        people = {
            name: first_name(row)
            for row, name in self.names.of.items()
            if row.startswith("staff:") and self.names.id("staff", name) == row
        }
        return Origin(text(own["title"]), bool(own["is_named"]), text(own["home"]), people=people)

    @action
    def change_from(self, since: NaiveDatetime | None = None) -> Step:
        """Set the moment from which a published schedule may change. By default that is now."""
        row = f"since {self.span[0]}"
        changes: Changes = {(SETTINGS, row, "since"): since or ""}
        changes[SETTINGS, row, "on"] = self.now.date() if since else ""
        return Step("Set the first day that may change", changes)

    def read(self, grids: Grids, reader: Callable[[Book], T]) -> tuple[T, Book]:
        book = book_of(grids, self.home.name, list(self.facts.get(UNREAD, ())))
        try:
            return reader(book), book
        except InputError as error:
            raise Faulty(error.faults, book) from None

    def view(self) -> Json:
        score = self.scored.score
        # That nothing is covered before the first solve is no news.
        shown = [Severity.NOTICE] if self.is_empty else list(Severity)
        groups = [
            {
                "severity": severity,
                "heading": heading(score, severity),
                "count": len(found),
                "findings": [
                    {
                        "sentence": f.sentence,
                        "cells": f.cells,
                        "subjects": f.subjects,
                        "rule": f.rule,
                    }
                    for f in found[:_MOST_FINDINGS]
                ],
            }
            for severity in shown
            if (found := score.of(severity))
        ]
        return self.layout() | {
            "size": self.scored.problem.describe(),
            "since": f"{self.since:%Y-%m-%dT%H:%M}" * (self.since != self.now),
            "empty": self.is_empty,
            "published": bool(self.published),
            "shortcomings": score.shortcomings,
            "cost": float(score.cost),
            "tiers": [[tier_words(name), float(own)] for name, own in score.tiers.items() if own],
            "groups": groups,
        }
