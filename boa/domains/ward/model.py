"""The ward: people, days, shifts, cover, and what every constraint on a person offers.

A roster has a row for each person and a **choice** for each day: `OFF`, or a shift's number from 1.
Rosters are ranked by broken hard rules, then by people missing from minimum cover, then by the
points of each strict tier, then by cost. The kinds of constraint are in `constraints.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

from boa.domains.ward.kernels.arrays import OFF as OFF
from boa.domains.ward.terms import Choices as Choices
from boa.domains.ward.terms import Days, Term
from boa.model.errors import InputError
from boa.model.findings import Severity

HARD = None
Weight: TypeAlias = int | None
Rows: TypeAlias = Sequence[Sequence[int]]

MAX_PEOPLE, MAX_DAYS, MAX_SHIFTS = 5000, 1100, 100
MAX_CELLS = 8_000_000
"""Each takes about 50 bytes, with two searches."""
MAX_WEIGHT = 1_000_000


@dataclass(frozen=True)
class Person:
    name: str
    history: tuple[int, ...] = ()
    """Her choices on the days just before the first. Runs and sequences carry on from them."""
    kind: str = ""
    """Such as "senior, part-time". What is learned of a kind carries over to other wards."""


class Breach(NamedTuple):
    fact: str
    """What the person does, such as "works N on Tue 5 Jan"."""
    cells: tuple[tuple[int, int], ...] = ()
    """The person and day of each cell at fault."""
    times: int = 1
    parts: int = 1
    """The constraint is broken `times / parts` times."""


@dataclass(frozen=True)
class Constraint(ABC):
    """A rule for one person. A new kind needs only `breaches` and `terms`."""

    person: int
    _: KW_ONLY
    label: str
    """Its name in the table of costs."""
    weight: Weight = HARD
    """The whole-number cost of breaking it once, or `HARD`. In a tier it holds the factor too."""
    tier: str = ""
    """One of `Ward.tiers`, or none for ordinary points."""
    words: str = ""
    """What to call it when it is broken, if not its label."""
    redacted: str = ""
    """What to call it in a file that others will read, if its words are private."""
    severity: Severity | None = Severity.DRAWBACK
    """Of a soft breach: `WISH` if somebody asked for it. With None it has a cost but no finding."""

    @abstractmethod
    def breaches(self, ward: "Ward", roster: Rows) -> Iterator[Breach]:
        """Each way in which the roster breaks it, apart from what lies wholly in the past."""

    @abstractmethod
    def terms(self, ward: "Ward") -> Iterator[Term]:
        """The same count of breaches, in the form that the kernels take."""

    @property
    def people(self) -> tuple[int, ...]:
        return (self.person,)

    @property
    def wording(self) -> str:
        return self.words or self.label

    @property
    def shared_wording(self) -> str:
        return self.redacted or self.wording


@dataclass(frozen=True)
class Cover:
    """How many people work these shifts on this day. Too few never break a hard rule."""

    day: int
    shifts: Choices
    least: int
    under: int
    """The cost of each person fewer than `least`."""
    most: int | None = None
    over: Weight = 0
    """The cost of each person more than `most`, or `HARD`."""
    people: frozenset[int] | None = None
    """Those who count, if not everyone."""
    label: str = "cover"
    who: str = ""
    """Those who count, in words, such as "senior"."""
    is_minimum: bool = False
    """Whether a shortfall is a gap. One gap fewer is better than any saving in cost."""
    severity: Severity = Severity.DRAWBACK
    """Of any miss that is not a gap."""
    what: str = ""
    """The shifts in words, if not their codes, such as "Early"."""
    aim: str = ""
    """What to call its number, such as "ideal"."""
    beside: tuple[tuple[int, int], ...] = ()
    """Each day and shift of a neighbouring day that counts too, as a night does in the morning."""
    tier: str = ""
    """As for a `Constraint`."""

    @property
    def slots(self) -> list[tuple[int, int]]:
        return [*((self.day, shift) for shift in self.shifts), *self.beside]


Part = TypeVar("Part", bound=Constraint | Cover)


def altered(part: Part, **changes: Any) -> Part:
    """`dataclasses.replace` in a fifth of the time. A large ward makes thousands at each edit."""
    other = object.__new__(type(part))
    object.__setattr__(other, "__dict__", vars(part) | changes)
    return other


@dataclass(frozen=True)
class Ward:
    people: tuple[Person, ...]
    days: tuple[str, ...]
    """Each day as a message names it."""
    shifts: tuple[str, ...]
    rules: tuple[Constraint, ...] = ()
    cover: tuple[Cover, ...] = ()
    weekends: tuple[range, ...] = ()
    """The days of each weekend, in order. One that an end of the roster cuts has fewer."""
    duties: Choices | None = None
    """The choices that count as working a weekend, if not every shift."""
    published: tuple[tuple[int, ...], ...] | None = None
    """A roster that the search starts from. Give changes their cost with `Avoid` rules."""
    first_open: int = 0
    """Earlier days stay as published, and what was broken on them is not counted."""
    eves: Days = frozenset()
    """Days that open a weekend, but only for `eve_duties`: a Friday, for its night."""
    eve_duties: Choices = frozenset()
    notices: tuple[str, ...] = ()
    """What a reader should know of how its rules came about."""
    tiers: tuple[tuple[str, int], ...] = ()
    """The name and factor of each strict tier, from the highest down. See `tiers.py`."""

    def __post_init__(self) -> None:
        check_size(len(self.people), len(self.days), len(self.shifts))
        if self.first_open and self.published is None:
            raise InputError("Days can be frozen only in a published roster.")
        rows = self.published or ()
        if rows and {(len(rows), len(row)) for row in rows} != {(len(self.people), len(self.days))}:
            raise InputError("The published roster needs a choice for each person and day.")
        for row in (*rows, *(person.history for person in self.people)):
            if not self.choices.issuperset(row):
                raise InputError(f"A choice must be from 0 to {len(self.shifts)}.")
        kinds = {type(rule) for rule in self.rules}
        for kind in kinds:
            if not issubclass(kind, Constraint):
                raise TypeError(f"{kind.__name__} is not a kind of constraint.")
        known = set(range(len(self.people)))
        single = {kind for kind in kinds if kind.people is Constraint.people}
        for rule in (r for r in self.rules if type(r) not in single or r.person not in known):
            if len(known.intersection(rule.people)) < len(rule.people):
                raise InputError(f"The rule '{rule.label}' needs people of this ward, each once.")

    @cached_property
    def choices(self) -> Choices:
        return frozenset(range(len(self.shifts) + 1))

    @cached_property
    def working(self) -> Choices:
        return self.choices - {OFF} if self.duties is None else self.duties

    def factor(self, tier: str) -> int:
        """What a search multiplies the points of this tier by."""
        return dict(self.tiers).get(tier, 1) if tier else 1

    def weekend_duties(self, day: int) -> Choices:
        """The choices by which a weekend is worked, on one of its days."""
        return self.eve_duties if day in self.eves else self.working

    def choice_name(self, choice: int) -> str:
        return "off" if choice == OFF else self.shifts[choice - 1]

    def choice_names(self, choices: Choices) -> str:
        """A set of duties, such as D+OC, goes without saying beside one of its own."""
        names = [self.choice_name(choice) for choice in sorted(choices)]
        return " or ".join(n for n in names if "+" not in n or set(n.split("+")).isdisjoint(names))

    def doing(self, choice: int) -> str:
        return "is off" if choice == OFF else f"works {self.choice_name(choice)}"

    def day_name(self, day: int) -> str:
        return self.days[day] if day >= 0 else "the previous roster"


def check_size(people: int, days: int, shifts: int) -> None:
    for count, limit, what in (
        (people, MAX_PEOPLE, "people"),
        (days, MAX_DAYS, "days"),
        (shifts, MAX_SHIFTS, "shifts"),
        (people * days * shifts, MAX_CELLS, "people times days times shifts"),
    ):
        if not 1 <= count <= limit:
            raise InputError(f"A ward has from 1 to {limit:,} {what}, and this has {count:,}.")
