"""A roster in the ward's own words, as a grid to show and as calendars."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import count

from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.duties import in_order
from boa.domains.ward.sheets.parts import HALF, Need, Spans
from boa.domains.ward.sheets.spec import WardSpec
from boa.model.dated import Event
from boa.model.grid import Grid
from boa.tables.cells import Value, text
from boa.tables.pages import GREY, PALETTE
from boa.tables.times import MINUTES_IN_DAY, short_date


def shift_colour(spec: WardSpec, shift: int) -> str:
    """A set of duties has the colour of its last, so that on call and long days stand out."""
    return PALETTE[in_order(spec.shifts, spec.duties_of[shift])[-1] % len(PALETTE)]


def in_hours(minutes: float) -> float:
    return round(minutes / 60, 1) + 0  # Adding 0 turns -0.0 into 0.0.


@dataclass(frozen=True)
class Roster:
    spec: WardSpec
    shifts: list[list[int]]
    """By person and day."""

    def entry(self, person: int, day: int) -> str:
        if (shift := self.shifts[person][day]) != OFF:
            return self.spec.shifts[shift].code + HALF * bool(self.spec.part_leave(person, day))
        return self.spec.absence_entry(person, day)

    def present(self, need: Need) -> int:
        return len(self._there(need) & self.spec.holders[need.skill])

    def is_above_maximum(self, need: Need) -> bool:
        heads = len(self._there(need) & self.spec.working_as[need.skill])
        return need.maximum is not None and heads > need.maximum

    def _there(self, need: Need) -> set[int]:
        if len(need.shifts) == 1 and not need.beside:
            return self.on_duty[need.day, min(need.shifts)]
        slots = (*((need.day, shift) for shift in need.shifts), *need.beside)
        return set[int]().union(*(self.on_duty[slot] for slot in slots))

    def shortfall(self) -> int:
        return sum(max(0, need.minimum - self.present(need)) for need in self.spec.needs)

    @cached_property
    def on_duty(self) -> dict[tuple[int, int], set[int]]:
        people = defaultdict(set)
        for person, row in enumerate(self.shifts):
            last = self.spec.previous[person][-1:]
            for slot in enumerate((*last, *row), -len(last)):
                people[slot].add(person)
        return people

    def colour(self, person: int, day: int) -> str:
        """The same in the workbook and in the report. A day off has none."""
        if (shift := self.shifts[person][day]) != OFF:
            return shift_colour(self.spec, shift)
        return GREY if self.entry(person, day) else ""

    def beside(self) -> dict[str, list[Value]]:
        """The columns that follow the days in print. One that is empty for everyone is left out."""
        spec = self.spec
        columns: dict[str, list[Value]] = {"Grade": [person.grade for person in spec.staff]}
        if spec.has_hours:
            columns["Hours"] = [in_hours(spec.minutes_of(row)) for row in self.shifts]
            columns["Hours due"] = self._due(in_shifts=False)
        if not spec.has_hours or any(person.in_shifts for person in spec.staff):
            columns["Shifts"] = [spec.shifts_of(row) for row in self.shifts]
            columns["Shifts due"] = self._due(in_shifts=True)
        return {heading: column for heading, column in columns.items() if set(column) != {""}}

    def _due(self, in_shifts: bool) -> list[Value]:
        return [
            round(self.spec.target_minutes(at) / person.unit[0], 1)
            if person.contract and person.in_shifts == in_shifts
            else ""
            for at, person in enumerate(self.spec.staff)
        ]

    def counts(self) -> dict[int, list[int]]:
        """The people on each day, for each shift that is asked for or worked."""
        spec, asked = self.spec, {need.shift for need in self.spec.needs}
        counts = {
            duty: [sum(len(self.on_duty[day, shift]) for shift in shifts) for day in spec.days]
            for duty, shifts in ((duty, spec.holding(duty)) for duty in spec.duties)
        }
        return {shift: row for shift, row in counts.items() if shift in asked or any(row)}

    def count_label(self, shift: int) -> str:
        """By the words "on duty" a reader of the roster knows that this row is no person's."""
        return f"{self.spec.shifts[shift].code} on duty"

    def grid(self) -> Grid:
        spec, people = self.spec, range(len(self.spec.staff))
        entries = [[self.entry(person, day) for day in spec.days] for person in people]
        tones = [[self._tone(person, day) for day in spec.days] for person in people]
        cells = {tone: (p, day) for p in people for day, tone in enumerate(tones[p]) if tone}
        return Grid(
            "Name",
            [person.name for person in spec.staff],
            [short_date(when) for when in spec.dates],
            entries,
            tones,
            colours={tone: self.colour(*cell) for tone, cell in cells.items()},
            beside={heading: list(map(text, column)) for heading, column in self.beside().items()},
            below={self.count_label(s): list(map(str, row)) for s, row in self.counts().items()},
        )

    def _tone(self, person: int, day: int) -> str:
        if self.spec.part_leave(person, day):
            return f"{self.entry(person, day)}: leave for part of the day"
        if not (shift := self.spec.shifts.get(self.shifts[person][day])):
            return self.entry(person, day) and (
                "Leave" if self.spec.on_leave(person, day) else "Day off"
            )
        return shift.code if shift.name == shift.code else f"{shift.code}: {shift.name}"

    def calendar(self, person: int) -> list[Event]:
        """An event for each span. A new shift takes over the event of the one that it replaces."""
        spec, events = self.spec, []
        for day, when in enumerate(spec.dates):
            choice = self.shifts[person][day]
            if (day, choice) not in self._shared_events:
                self._shared_events[day, choice] = [*self._duty_events(when, choice)]
            events += self._shared_events[day, choice]
            if choice == OFF and spec.on_leave(person, day):
                absence = spec.absence(person, day)
                events += _events(f"duty {when}", (absence and absence.name) or "Leave", when, ())
            for number, leave in enumerate(spec.part_leave(person, day), 1):
                summary = (leave.name or "Leave") + " (part of the day)" * (not leave.part)
                events += _events(f"leave {when} {number}", summary, when, leave.part or ())
        return events

    @cached_property
    def _shared_events(self) -> dict[tuple[int, int], list[Event]]:
        """By day and choice."""
        return {}

    def _duty_events(self, when: date, choice: int) -> Iterator[Event]:
        taken = set[int]()
        for at in sorted(self.spec.duties_of[choice]):
            taken.add(lane := next(n for n in count(self._lanes[at]) if n not in taken))
            identity, duty = f"duty {when}" + f" {lane + 1}" * bool(lane), self.spec.shifts[at]
            yield from _events(identity, duty.name, when, duty.spans, self.spec.name)

    @cached_property
    def _lanes(self) -> dict[int, int]:
        """Duties that may be worked in one day are in different lanes."""
        lanes: dict[int, int] = {}
        for at, duty in sorted(self.spec.duties.items(), key=lambda pair: pair[1].on_call):
            taken = set(map(lanes.get, duty.same_day))
            lanes[at] = next(lane for lane in count() if lane not in taken)
        return lanes


def _events(identity: str, summary: str, when: date, spans: Spans, place: str = "") -> list[Event]:
    """Each starts on its own day, or next month's calendar would cancel it."""
    if not spans:
        return [Event(identity, summary, when, when + timedelta(1), place)]
    starts = [span.start for span in spans if span.start < MINUTES_IN_DAY]
    ends = [*(span.stop for span in spans[: len(starts) - 1]), spans[-1].stop]
    midnight = datetime.combine(when, time())
    return [
        Event(
            identity + f" part {at + 1}" * bool(at),
            summary,
            midnight + timedelta(minutes=start),
            midnight + timedelta(minutes=end),
            place,
        )
        for at, (start, end) in enumerate(zip(starts, ends, strict=True))
    ]
