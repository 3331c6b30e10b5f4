"""What single rows and cells of a workbook stand for: shifts, people, needs and requests."""

from dataclasses import dataclass
from datetime import date
from enum import Enum
from typing import NamedTuple

from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.kinds import Priority
from boa.tables.times import MINUTES_IN_DAY, clock_text

NOMINAL_SHIFT = 8 * 60
"""The minutes that stand for a shift, in a contract of shifts and for a shift with no hours."""


@dataclass(frozen=True)
class Shift:
    code: str
    name: str
    start: int
    end: int
    """In minutes after the midnight that begins its day, so past 1440 if it runs overnight."""
    paid: int
    night: bool
    has_hours: bool = True
    """If not, `paid` is nominal, and no output may show it."""
    role_of: int | None = None
    """The shift that this is, as worked in a role of its own."""
    counts_as: frozenset[int] | None = None
    """The shifts towards whose cover it counts too, if the sheet says."""

    @property
    def is_timed(self) -> bool:
        return self.end > self.start

    @property
    def times(self) -> str:
        return f"{clock_text(self.start)}-{clock_text(self.end)}" * self.is_timed

    @property
    def is_overnight(self) -> bool:
        return self.end > MINUTES_IN_DAY if self.is_timed else self.night

    def meets(self, span: range, days: int = 0) -> bool:
        """Whether, on the day that is so many later, it has any of these minutes."""
        later = days * MINUTES_IN_DAY
        return self.is_timed and self.start + later < span.stop and span.start < self.end + later

    def overlaps(self, other: "Shift", days: int = 0) -> bool:
        """With a shift `days` later, for over half of the shorter, so that no handover counts."""
        later = days * MINUTES_IN_DAY
        shared = min(self.end, other.end + later) - max(self.start, other.start + later)
        return 2 * shared > min(self.end - self.start, other.end - other.start)


class Contract(NamedTuple):
    """As in `Person`, between two dates."""

    first_day: date | None
    last_day: date | None
    minutes: int | None
    leave_day: int | None

    def holds_on(self, when: date) -> bool:
        return (self.first_day or when) <= when <= (self.last_day or when)


@dataclass(frozen=True)
class Person:
    name: str
    skills: frozenset[str]
    """Her own, and those that they stand in for."""
    contract: int | None
    """Minutes a week. With None or 0 she is bank staff, but only 0 can be worked over."""
    leave_day: int | None
    """The minutes that a day of leave is worth, if the sheet says."""
    grade: str = ""
    """Her own skills, as the printed roster shows them."""
    in_shifts: bool = False
    """Whether her contract is a number of shifts, each of which stands for `NOMINAL_SHIFT`."""
    first_day: date | None = None
    last_day: date | None = None
    is_supernumerary: bool = False
    hourly_cost: float | None = None
    order_of_use: int | None = None
    contracts: tuple[Contract, ...] = ()
    """In order, if she has several. `contract` is then their average over the roster."""

    @property
    def unit(self) -> tuple[int, str]:
        """The minutes in which her contract is counted, and their name."""
        return (NOMINAL_SHIFT, "shifts") if self.in_shifts else (60, "hours")

    @property
    def is_priced(self) -> bool:
        """Whether she is bank or agency staff with a cost, or a place in the order of use."""
        return not self.contract and bool(self.hourly_cost or self.order_of_use)

    def is_employed(self, when: date) -> bool:
        return self.contract_on(when) is not None

    def contract_on(self, when: date) -> Contract | None:
        only = Contract(self.first_day, self.last_day, self.contract, self.leave_day)
        return next((own for own in self.contracts or (only,) if own.holds_on(when)), None)


@dataclass(frozen=True)
class Need:
    day: int
    shift: int
    """The usual one for it."""
    skill: str
    """If empty, anyone will do."""
    minimum: int
    ideal: int
    maximum: int | None
    shifts: frozenset[int]
    """All that count for it, such as a long day for the early shift."""
    name: str
    """That of its shift, or its times."""
    is_by_time: bool = False
    maximum_priority: Priority | None = None
    """With None, the maximum gives way only to gaps and musts."""
    beside: frozenset[tuple[int, int]] = frozenset()
    """Each day and shift, of the day before or after, that is on duty at its time of day."""


class RequestKind(Enum):
    LEAVE = "leave"
    UNAVAILABLE = "unavailable"
    PINNED = "pinned"
    LIKE = "would like"
    DISLIKE = "would rather not"


@dataclass(frozen=True)
class Request:
    kind: RequestKind
    choices: frozenset[int]
    """The shifts, or OFF, that meet it."""
    words: str
    """For messages, which others will read. They never give the reason for an absence."""
    is_sickness: bool = False
    priority: Priority = Priority.MEDIUM
    """Of a wish."""
    code: str = ""
    name: str = ""
    """What the roster and the calendar show for an absence, unless it is private."""
    minutes: int | None = None
    """What a day of this leave is worth, if its code says."""
    own_code: str = ""
    """The ward's code for it, private or not. Only the manager may see this."""
    span: range | None = None
    """The minutes after midnight that it is about, if not the whole day."""
    is_part_leave: bool = False
    """Whether it is worth its `minutes` though she may work that day."""

    @classmethod
    def absence(cls, kind: RequestKind, is_sickness: bool = False) -> "Request":
        return cls(kind, frozenset([OFF]), kind.value, is_sickness)

    @property
    def is_absence(self) -> bool:
        return self.firm and self.choices == {OFF} and not self.span

    @property
    def firm(self) -> bool:
        return self.kind not in (RequestKind.LIKE, RequestKind.DISLIKE)


Absences = dict[tuple[int, int], Request]
"""By person and day."""
