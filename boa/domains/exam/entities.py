"""What a session is made of. They refer to each other by their places in the session's tuples."""

import math
from typing import Literal, NamedTuple, TypeAlias

MUST = math.inf
"""The cost of breaching a hard rule."""
UNPLACED = -1
MAX_NUMBER = 1_000_000
"""The greatest count of seats or minutes, and the greatest weight."""
FAR_SPLIT_COST = 1e7
"""For a split that reaches another group of rooms, and again for another campus, where the rooms
that the exam may use did not make that necessary."""

Span: TypeAlias = tuple[int, int]
"""A start and an end, in minutes on the session's clock."""


class Shown(NamedTuple):
    """A price as the office sees it. The search's is higher, so that it outweighs lesser costs."""

    points: float
    high: int = 0
    """Those of the points that are in the tier `high`."""


class Student(NamedTuple):
    name: str
    extra_percent: float = 0
    extra_minutes: int = 0
    room: Literal["shared", "separate", "own"] = "shared"
    """A separate room is shared only with others who need one; an own room with nobody."""
    daily_limit: int | None = None
    """The most exams on one day, in place of the session's limit."""
    rest_minutes: int = 0
    rest_per_hour: int = 0
    """Minutes of rest for each hour of the exam's own length. The clock stops for rest."""
    needs: frozenset[str] = frozenset()
    """The features that the student's room must have."""

    @property
    def allowances(self) -> tuple[float, ...]:
        return self.extra_percent, self.extra_minutes, self.rest_minutes, self.rest_per_hour

    def rest_for(self, minutes: int) -> int:
        return self.rest_minutes + math.ceil(minutes * self.rest_per_hour / 60)

    def minutes_for(self, minutes: int) -> int:
        """From start to end, with extra time and rest breaks. An unknown length, 0, stays 0."""
        writing = math.ceil(minutes * (100 + self.extra_percent) / 100) + self.extra_minutes
        return minutes and writing + self.rest_for(minutes)

    def length_of(self, exam: "Exam") -> int:
        """The same for an exam that may have several papers, each with its allowances."""
        return exam.minutes + sum(self.minutes_for(m) - m for m in exam.papers or [exam.minutes])


class Exam(NamedTuple):
    name: str
    students: tuple[int, ...]
    minutes: int = 0
    periods: frozenset[int] | None = None
    """The periods that it may take, or None for any."""
    rooms: frozenset[int] | None = None
    """The only rooms that it may take, reserved or not. None is any that is not reserved."""
    alone: bool = False
    """Whether it shares no room with another exam."""
    barred_rooms: frozenset[int] = frozenset()
    """The rooms in which nobody may sit it."""
    apart_rooms: frozenset[int] | None = None
    """The only rooms for its students who sit apart. With None, `rooms` binds them too."""
    needs: frozenset[str] = frozenset()
    """The features that its rooms must have, except its `apart_rooms`."""
    opened_rooms: frozenset[int] = frozenset()
    """Reserved rooms that it may take as well, if `rooms` is None."""
    sharing_cost: float = 0
    """For each room in which one of its sittings is not alone."""
    group_cost: float = FAR_SPLIT_COST
    """For a split across groups of rooms. At the default, that is a last resort."""
    roomless: bool = False
    """Whether it takes no room and no invigilator, as when it is online."""
    papers: tuple[int, ...] = ()
    """The minutes of each, if several follow each other. `minutes` has the breaks too."""
    lead_in: int = 0
    """The minutes before its period for which its students are busy, though not in its rooms."""


class Period(NamedTuple):
    """Periods stand in the order of their starts. Only those that have a `start` can overlap."""

    name: str
    day: int = 0
    minutes: int = MAX_NUMBER
    penalty: float = 0
    day_name: str = ""
    start: int | None = None
    """In minutes from the midnight that begins day 0."""


class Room(NamedTuple):
    name: str
    seats: int
    penalty: float = 0
    closed: frozenset[int] = frozenset()
    """The periods in which it cannot be used."""
    reserved: bool = False
    """Whether it is kept for students who need a separate room or their own."""
    features: frozenset[str] = frozenset()
    group: str = ""
    """A sitting is split only over rooms of one group, on one campus."""
    campus: str = ""
    opening_cost: float = 0
    """For each period in which it is used. The `penalty` is for each sitting."""
    columns: int = 0
    """The seats in each row, if that is known. They are numbered row by row."""


class Sitting(NamedTuple):
    """The students of one exam who are seated together. All its sittings share one period."""

    exam: int
    students: tuple[int, ...]
    kind: Literal["shared", "separate", "own"]
