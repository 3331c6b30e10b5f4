"""What a ward's workbook says, and what follows from it for each person and day."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import pairwise, product
from typing import Any, Literal, NamedTuple, TypeVar

from boa.domains.ward.model import OFF, Choices
from boa.domains.ward.prices import Price
from boa.domains.ward.sheets import duties
from boa.domains.ward.sheets.clocks import Clocks
from boa.domains.ward.sheets.kinds import Priority, RuleRow
from boa.domains.ward.sheets.openings import Openings
from boa.domains.ward.sheets.parts import (
    HALF,
    NOMINAL_SHIFT,
    Absences,
    Duties,
    Need,
    Person,
    Request,
    RequestKind,
    Shift,
    joined,
)
from boa.domains.ward.sheets.period import WEEK, WORKING_DAYS, Period, stretches
from boa.domains.ward.sheets.weights import Weights
from boa.domains.ward.sheets.workload import Team, places
from boa.domains.ward.terms import OddDays, amounts_on

_MOST_REPAID = 0.25
"""The part of her hours due by which a balance may move them in one roster."""

T = TypeVar("T")
Places = dict[tuple[int, int], Counter[Team]]
"""How many people of each team some cover takes, by day and shift."""


@lru_cache(maxsize=1024)
def _places_of(wanted: tuple[tuple[Team, int], ...]) -> Counter[Team]:
    return places(dict(wanted))


class Balance(NamedTuple):
    """What someone has worked above her contract, or above her fair share."""

    minutes: int = 0
    nights: float = 0
    weekends: float = 0


class Habit(NamedTuple):
    people: frozenset[int]
    price: Price


@dataclass(frozen=True)
class WardSpec(Period):
    """A whole workbook."""

    shifts: dict[int, Shift]
    """By number, from 1: each duty, and then each set of several."""
    staff: tuple[Person, ...]
    needs: tuple[Need, ...]
    rules: tuple[RuleRow, ...]
    requests: dict[tuple[int, int], tuple[Request, ...]]
    """By person and day."""
    previous: tuple[tuple[int, ...], ...]
    """Each person's shifts up to the day before the first. A newcomer has none."""
    previous_absences: Absences
    notices: list[str] = field(default_factory=list)
    away_next: frozenset[int] = frozenset()
    """The people who are known to be away on the day after the last."""
    leave_worth: dict[tuple[int, int], int] = field(default_factory=dict)
    """The minutes of the days of leave that replace published shifts, by person and day."""
    worked: tuple[tuple[int, ...], ...] = ()
    """In re-planning, each person's choices on the days that can no longer change."""
    skills: dict[str, frozenset[str]] = field(default_factory=dict)
    """Each skill, with all that its holder counts for."""
    taken_ill: frozenset[tuple[int, int]] = frozenset()
    """The person and day of each unforeseen absence that follows a shift of an edited roster."""
    absences: dict[str, Request] = field(default_factory=dict)
    """The ward's own codes."""
    holidays: dict[int, int] = field(default_factory=dict)
    """The minutes that each public holiday takes off a full-time contract, by day."""
    weights: Weights = field(default_factory=Weights)
    habits: tuple[Habit, ...] = ()
    template: tuple[tuple[int, ...], ...] = ()
    """The choices that were drawn from the sheet Style, by person and day."""
    departures: tuple[tuple[Price, ...], ...] = ()
    """By person, what it costs to differ from the template."""
    balances: dict[int, Balance] | None = None
    """By person, if there is such a sheet."""
    waived: tuple[RuleRow, ...] = ()
    """The rows of Rules whose priority is `off`."""
    unread: frozenset[str] = frozenset()
    """Those of the notices that quote what boa did not read."""
    sent: tuple[tuple[tuple[int, int], Duties], ...] = ()
    """Each person and day with duties that the planner typed, and Cover does not ask for."""

    @cached_property
    def duties(self) -> dict[int, Shift]:
        """The rows of the sheet Shifts."""
        return {at: shift for at, shift in self.shifts.items() if len(shift.duties) == 1}

    @cached_property
    def duties_of(self) -> tuple[Duties, ...]:
        """By choice."""
        return (frozenset(), *(shift.duties for shift in self.shifts.values()))

    @cached_property
    def choice_of(self) -> dict[Duties, int]:
        return {own: choice for choice, own in enumerate(self.duties_of)}

    def holding(self, *named: int) -> Choices:
        """The choices that have one of these duties."""
        return duties.holding(self.shifts, named)

    def with_sets(self, sets: Iterable[Duties]) -> "WardSpec":
        """With a choice for each set of duties that a roster has, whether or not it is allowed."""
        if not (new := sorted(set(sets) - self.choice_of.keys(), key=sorted)):
            return self
        shifts = duties.with_sets(self.shifts, new)
        wider = cache(partial(duties.widened, shifts, len(self.shifts)))

        def rule(own: RuleRow) -> RuleRow:
            before, after = (tuple(map(wider, steps)) for steps in (own.before, own.after))
            return replace(own, shifts=wider(own.shifts), before=before, after=after)

        def request(own: Request) -> Request:
            return replace(own, choices=wider(own.choices))

        def price(own: Price) -> Price:
            return own._replace(choices=wider(own.choices), after=own.after and wider(own.after))

        return replace(
            self,
            shifts=shifts,
            needs=tuple(duties.counting_sets(shifts, need) for need in self.needs),
            rules=tuple(map(rule, self.rules)),
            waived=tuple(map(rule, self.waived)),
            requests={cell: tuple(map(request, own)) for cell, own in self.requests.items()},
            previous_absences={cell: request(own) for cell, own in self.previous_absences.items()},
            habits=tuple(habit._replace(price=price(habit.price)) for habit in self.habits),
        )

    @cached_property
    def nights(self) -> frozenset[int]:
        return frozenset(at for at, shift in self.shifts.items() if shift.night)

    @cached_property
    def minutes(self) -> tuple[int, ...]:
        """What each choice is paid, a day off first."""
        return (0, *(shift.paid for shift in self.shifts.values()))

    @cached_property
    def clocks(self) -> Clocks:
        known = range(-max(map(len, self.previous)), len(self.dates))
        return Clocks(self.shifts, self.zone, self.dates[0], known)

    @cached_property
    def odd_minutes(self) -> OddDays:
        return self._odd_hours(self.choices, "paid")

    def working_minutes(self, named: Choices) -> tuple[tuple[int, ...], OddDays]:
        """What each choice adds to the hours of these shifts, and the days when that differs."""
        usual = self._hours(named, {at: duty.working for at, duty in self.duties.items()})
        return usual, tuple(odd for odd in self._odd_hours(named, "working") if odd[1] != usual)

    def _hours(self, named: Choices, minutes: dict[int, int]) -> tuple[int, ...]:
        each = (
            duties.added_up(self.shifts, duties.meant(shift, named), minutes) * (at in named)
            for at, shift in self.shifts.items()
        )
        return (0, *each)

    def _odd_hours(self, named: Choices, measure: str) -> OddDays:
        usual = {at: getattr(duty, measure) for at, duty in self.duties.items()}
        return tuple(
            (day, self._hours(named, {d: m and max(0, m + g.get(d, 0)) for d, m in usual.items()}))
            for day, g in self.clocks.gains()
        )

    @cached_property
    def shift_counts(self) -> tuple[int, ...]:
        """How many shifts each choice is, towards a contract. On call is none."""
        return tuple(sum(not self.shifts[at].on_call for at in own) for own in self.duties_of)

    def shifts_of(self, row: Sequence[int]) -> int:
        return sum(map(self.shift_counts.__getitem__, row))

    def minutes_of(self, row: Sequence[int], first: int = 0) -> int:
        """What a row that starts on day `first` is paid."""
        usual, odd = self.minutes, self.odd_minutes
        return sum(amounts_on(day, usual, odd)[choice] for day, choice in enumerate(row, first))

    def worth_of(self, person: int, row: Sequence[int], first: int = 0) -> int:
        """What that row adds to her contract."""
        if self.staff[person].in_shifts:
            return NOMINAL_SHIFT * self.shifts_of(row)
        return self.minutes_of(row, first)

    def odd_worth(self, person: int) -> OddDays:
        return () if self.staff[person].in_shifts else self.odd_minutes

    @cached_property
    def longest_shift(self) -> int:
        return max((duty.paid for at, duty in self.duties.items() if at in self._asked), default=0)

    @cached_property
    def _asked(self) -> Choices:
        return frozenset[int]().union(*{need.shifts for need in self.needs})

    @cached_property
    def has_hours(self) -> bool:
        return all(shift.has_hours for shift in self.shifts.values())

    @cached_property
    def supernumerary(self) -> frozenset[int]:
        return frozenset(at for at, person in enumerate(self.staff) if person.is_supernumerary)

    @cached_property
    def agency(self) -> frozenset[int]:
        return frozenset(at for at, person in enumerate(self.staff) if person.is_agency)

    @cached_property
    def holders(self) -> dict[str, frozenset[int]]:
        """Who counts for each skill that cover asks for. Students count only for their own."""
        teams = {
            skill: frozenset(at for at, p in enumerate(self.staff) if skill in ("", *p.skills))
            for skill in {need.skill for need in self.needs}
        }
        return {
            skill: team - self.supernumerary or (team if skill else frozenset())
            for skill, team in teams.items()
        }

    @cached_property
    def working_as(self) -> dict[str, frozenset[int]]:
        """Those holders who do not just stand in, unless the skill is nobody's own grade."""

        def stands_in(person: int, skill: str) -> bool:
            others = self.staff[person].skills - self.skills.get(skill, {skill})
            return any(skill in self.skills.get(other, ()) for other in others)

        return {
            skill: frozenset(p for p in team if not stands_in(p, skill)) or team
            for skill, team in self.holders.items()
        }

    @cached_property
    def ideal_places(self) -> Places:
        return self._workload(lambda need: need.ideal)

    @cached_property
    def minimum_places(self) -> Places:
        return self._workload(lambda need: need.minimum)

    @cached_property
    def ideal_heads(self) -> dict[tuple[int, frozenset[int]], int]:
        """How many people the ideal cover takes, without students, by day and shifts that count."""
        ideal = self._places(lambda need: need.shifts, lambda n: 0 if n.is_by_time else n.ideal)
        return {
            slot: sum(n for team, n in by_team.items() if not (team and team <= self.supernumerary))
            for slot, by_team in ideal.items()
            if by_team.total()
        }

    @cached_property
    def leave(self) -> list[set[int]]:
        """Each person's days of paid leave, of any kind."""
        days = self._days_with(lambda own: own.kind is RequestKind.LEAVE and own.part is None)
        for (person, day), absence in self.previous_absences.items():
            if absence.kind is RequestKind.LEAVE and absence.part is None:
                days[person].add(day)
        return days

    @cached_property
    def sickness(self) -> set[tuple[int, int]]:
        """The person and day of each sick day in Requests."""
        return {cell for cell, asked in self.requests.items() if any(r.is_sickness for r in asked)}

    @cached_property
    def away(self) -> list[set[int]]:
        """Each person's days of leave, and those on which she can work no shift."""
        days = self._days_with(lambda request: request.is_absence)
        for person in self.away_next:
            days[person].add(len(self.dates))
        for person, own in enumerate(days):
            own.update(self.leave[person], self.past_days(person) if self._is_new(person) else ())
        return days

    @cached_property
    def openings(self) -> Openings:
        """By the musts, and by the firm requests other than pins."""
        past = max(map(len, self.previous))
        openings = Openings(self, len(self.staff), past, self.shifts)
        openings.heed_rules(rule for rule in self.rules if rule.priority is Priority.MUST)
        asked = self.all_requests()
        openings.heed_cells((cell, r.choices) for cell, r in asked if r.firm and OFF in r.choices)
        openings.heed_cells((cell, r.choices) for cell, r in self.previous_absences.items())
        return openings

    @cached_property
    def bearing_on(self) -> dict[tuple[int, int], list[Request]]:
        """The requests, by person and day, with what a neighbouring day's ask of that day."""
        found = {cell: list(requests) for cell, requests in self.requests.items()}
        last = (((p, day), [own]) for (p, day), own in self.previous_absences.items() if day == -1)
        for (person, day), requests in (*self.requests.items(), *last):
            for request, step in product((own for own in requests if own.part), (-1, 1)):
                for own in duties.reaching(self.shifts, request, step):
                    if day + step in self.days:
                        found.setdefault((person, day + step), []).append(own)
        return found

    def all_requests(self) -> Iterator[tuple[tuple[int, int], Request]]:
        return ((cell, own) for cell, requests in self.bearing_on.items() for own in requests)

    def sending(self, typed: Mapping[tuple[int, int], Duties]) -> "WardSpec":
        """A duty that the planner has typed is meant, whether or not Cover asks for it."""
        asked = {(need.day, at) for need in self.needs if need.ideal for at in need.shifts}
        unasked = (
            (cell, frozenset(at for at in own if (cell[1], at) not in asked))
            for cell, own in sorted(typed.items())
        )
        return replace(self, sent=(*self.sent, *((cell, own) for cell, own in unasked if own)))

    def part_absences(self, person: int, day: int) -> list[Request]:
        past = self.previous_absences.get((person, day))
        return [
            r
            for r in ([past] if past else self.requests.get((person, day), ()))
            if r.is_part_absence
        ]

    def is_away_at_unknown_times(self, person: int, day: int) -> bool:
        return any(own.part == () for own in self.part_leave(person, day))

    def part_leave(self, person: int, day: int) -> list[Request]:
        return self._part_leave[person].get(day, [])

    def days_of_part_leave(self, person: int, days: Iterable[int]) -> float:
        """For a minimum, each is half a day of leave."""
        return len(self._part_leave[person].keys() & days) / 2

    def left_to_work(self, person: int, day: int, planned: Duties) -> Duties:
        """Those of these duties that no absence touches."""
        if self.is_away(person, day):
            return frozenset()
        return planned.intersection(*(own.choices for own in self.part_absences(person, day)))

    def worth_lost(self, planned: Mapping[tuple[int, int], Duties]) -> dict[tuple[int, int], int]:
        """What the duties that absences took would have added to contracts, by person and day.

        Leave for another part of that day is added. A part of a day that took none of her duties
        is left out: it is worth what it says.
        """
        lost = {}
        for (person, day), own in sorted(planned.items()):
            booked = [
                r for r in self.part_absences(person, day) if r.is_part_leave and not r.is_sickness
            ]
            own = own.intersection(*(leave.choices for leave in booked))
            left, worth = self.left_to_work(person, day, own), dict(enumerate(self.worth(person)))
            if self.staff[person].contract and not (own and left == own):
                whole, kept = (duties.added_up(self.shifts, each, worth) for each in (own, left))
                lost[person, day] = whole - kept + round(self._part_minutes(person, day, booked))
        return lost

    def kept_off(self, person: int, shifts: frozenset[int]) -> set[int]:
        """The days on which she is away, or is barred from these shifts by date."""
        return self.away[person] | self.openings.closed_dates(person, shifts)

    @cached_property
    def not_employed(self) -> list[set[int]]:
        """Each person's days before she starts, after she leaves, or in a long unpaid break."""
        return [self._not_employed(person) for person in range(len(self.staff))]

    def with_staff(self, added: Sequence[Person]) -> "WardSpec":
        """With more people, who have no past and no requests, and whom no rule names."""
        none = ((),) * len(added)
        worked = self.worked and self.worked + none
        return replace(
            self, staff=(*self.staff, *added), previous=self.previous + none, worked=worked
        )

    @cached_property
    def choices(self) -> frozenset[int]:
        return frozenset({OFF, *self.shifts})

    def counting(self, shifts: frozenset[int]) -> tuple[int, ...]:
        """An amount for each choice, which counts these shifts. On call beside one adds none."""
        return tuple(
            int(choice in shifts) and max(1, self.shifts_of(list(own & shifts)))
            for choice, own in enumerate(self.duties_of)
        )

    def scope(self, rule: RuleRow) -> frozenset[int] | None:
        """The days of this roster on which a rule holds, if not all."""
        return None if rule.days is None else rule.days.intersection(self.days)

    def named(self, rule: RuleRow, each: Literal["rule", "hour"] = "rule") -> dict[str, Any]:
        """What each constraint that comes of a rule is called, and weighs."""
        weighing = self.weights.of(rule.importance, each)
        return {"label": rule.kind.value, "words": rule.words, **weighing}

    def base(self, choice: int) -> int:
        """The choice without its role."""
        return choice if choice == OFF else self.shifts[choice].role_of or choice

    def worth(self, person: int) -> tuple[int, ...]:
        """What each choice adds to her contract."""
        if self.staff[person].in_shifts:
            return tuple(NOMINAL_SHIFT * count for count in self.shift_counts)
        return self.minutes

    def longest(self, person: int) -> int:
        """The most that a shift which cover asks for adds to her contract."""
        return NOMINAL_SHIFT if self.staff[person].in_shifts else self.longest_shift

    def longest_day(self, person: int) -> int:
        """The same for all her duties in a day."""
        worth = self.worth(person)
        sets = (at for at, own in enumerate(self.duties_of) if own <= self._asked)
        return max(self.longest(person), *map(worth.__getitem__, sets))

    def hours_in_unit(self, person: int) -> float:
        """What one unit of her contract weighs. Beside hourly contracts, a shift is a real one."""
        if not self.staff[person].in_shifts:
            return 1
        return (self.longest_shift if self._has_hourly_contracts else NOMINAL_SHIFT) / 60

    @cached_property
    def _has_hourly_contracts(self) -> bool:
        return any(person.contract and not person.in_shifts for person in self.staff)

    def opening(self, person: int) -> Balance:
        return (self.balances or {}).get(person, Balance())

    def absence(self, person: int, day: int) -> Request | None:
        """That which Requests or Previous gives for the day."""
        asked = (request for request in self.requests.get((person, day), ()) if request.is_absence)
        return next(asked, self.previous_absences.get((person, day)))

    def absence_entry(self, person: int, day: int) -> str:
        """What a roster shows of her absence. It gives neither a private reason nor the times."""
        if self._part_leave[person].get(day):
            return HALF
        absence = self.absence(person, day)
        return (absence and absence.code) or "leave" * self.on_leave(person, day)

    def past_days(self, person: int) -> range:
        return range(-len(self.previous[person]), 0)

    def cut_short(self, person: int, shifts: frozenset[int]) -> range | None:
        """The days of a run of these shifts that has begun, up to her next absence, if any."""
        row = (*self.previous[person], *(self.worked[person] if self.worked else ()))
        start = now = len(row) - len(self.previous[person])
        while start > now - len(row) and row[start - now - 1] in shifts:
            start -= 1
        end = min((day for day in self.away[person] if now <= day < len(self.dates)), default=None)
        return None if start == now or end is None else range(start, end)

    def is_away(self, person: int, day: int) -> bool:
        return day in self.away[person]

    def not_in_requests(self, absences: Absences) -> Absences:
        def is_known(cell: tuple[int, int], absence: Request) -> bool:
            if absence.part is None:
                return (self.on_leave if absence.kind is RequestKind.LEAVE else self.is_away)(*cell)
            alike = [own for own in self.part_absences(*cell) if own.kind is absence.kind]
            known = joined(span for own in alike for span in own.part or ())
            return self.is_away(*cell) or (bool(alike) and joined(known + absence.part) == known)

        return {cell: own for cell, own in absences.items() if not is_known(cell, own)}

    def with_absences(self, absences: Absences) -> "WardSpec":
        """They are newer than whatever Requests has against them."""
        requests = dict(self.requests)
        for cell, absence in absences.items():
            asked = () if absence.part is None else requests.get(cell, ())
            if absence.part is not None:  # It may have been read before `with_sets`.
                left = (at for at, own in enumerate(self.duties_of) if own <= absence.choices)
                absence = replace(absence, choices=frozenset(left))
            requests[cell] = (absence, *(own for own in asked if own.choices & absence.choices))
        return replace(self, requests=requests)

    def is_absent_unpaid(self, person: int, day: int) -> bool:
        is_away = day in self.away[person] or day in self.not_employed[person]
        return is_away and not self.on_leave(person, day)

    def weekends_worked(self, row: Sequence[int], first: int = 0) -> int:
        """In a row that starts on day `first`."""

        def counts(day: int) -> bool:
            shift = row[day - first]
            return shift != OFF and (self.weekday(day) in self.weekend or shift in self.nights)

        spans = self.weekend_spans(range(first, first + len(row)))
        return sum(any(map(counts, days)) for days in spans)

    def on_leave(self, person: int, day: int) -> bool:
        return day in self.leave[person]

    def days_at_work(self, person: int, days: Iterable[int]) -> int:
        return len(set(days) - self.leave[person] - self.not_employed[person])

    def contract_minutes(self, person: int, days: range) -> int:
        """Her contract, for those of these days on which she is employed."""
        employed = set(days) - self.not_employed[person]
        if not (her := self.staff[person]).contracts:
            return round(len(employed) * (her.contract or 0) / WEEK)
        return round(sum(self._weekly(person, day) for day in employed) / WEEK)

    def _weekly(self, person: int, day: int) -> int:
        """The minutes a week of her contract on that day."""
        her = self.staff[person]
        dated = her.contracts and her.contract_on(self.date_of(day))
        return (dated.minutes if dated else her.contract) or 0

    def contract_spans(self, person: int) -> list[range]:
        """The roster's days, cut where her contract changes."""
        later = (own.first_day for own in self.staff[person].contracts[1:] if own.first_day)
        cuts = [day for when in later if (day := (when - self.dates[0]).days) in self.days[1:]]
        return [range(*ends) for ends in pairwise([0, *cuts, len(self.dates)])]

    def leave_minutes(self, person: int, days: range, sick_day: int = 0) -> int:
        """A day of leave is a fifth of the contract, and a week of it is no more than the week.

        A day of sickness with no published shift to go by is worth at least `sick_day`.
        Public holidays count too, in proportion to her contract.
        """
        holidays, parts = self._holiday_minutes(person), self._part_leave[person]

        def minutes(day: int) -> float:
            if day not in self.leave[person]:
                in_part = self._part_minutes(person, day, parts.get(day, []))
                return max(holidays.get(day, 0), in_part)
            worth = self._leave_day(person, day)
            absence = self.absence(person, day)
            if absence and absence.minutes is not None:
                return absence.minutes
            return max(worth, sick_day) if (person, day) in self.sickness else worth

        total, credited = 0.0, {*self.leave[person], *holidays, *parts}
        for week in self.weeks(day for day in credited if day in days):
            known = sum(self.leave_worth.get((person, day), 0) for day in week)
            others = sum(minutes(day) for day in week if (person, day) not in self.leave_worth)
            contract = max(self._weekly(person, day) for day in week)
            total += max(known, min(known + others, contract)) if contract else others
        return round(total)

    def _leave_day(self, person: int, day: int) -> float:
        her = self.staff[person]
        usual = ((her.contracts and her.contract_on(self.date_of(day))) or her).leave_day
        return self._weekly(person, day) / WORKING_DAYS if usual is None else usual

    def _part_minutes(self, person: int, day: int, leave: list[Request]) -> float:
        scale = NOMINAL_SHIFT / (self.longest_shift or 1) if self.staff[person].in_shifts else 1
        half = self._leave_day(person, day) / 2
        return sum(half if own.minutes is None else own.minutes * scale for own in leave)

    @cached_property
    def _part_leave(self) -> list[dict[int, list[Request]]]:
        """Each person's leave on days that she may also work."""
        days: list[dict[int, list[Request]]] = [{} for _ in self.staff]
        asked = ((cell, own) for cell, requests in self.requests.items() for own in requests)
        for (person, day), own in (*asked, *self.previous_absences.items()):
            if own.is_part_leave and not self.on_leave(person, day):
                days[person].setdefault(day, []).append(own)
        return days

    def due_minutes(self, person: int, days: range, sick_day: int = 0) -> int:
        """What her contract leaves to be worked on these days."""
        contract = self.contract_minutes(person, days)
        return max(0, contract - self.leave_minutes(person, days, sick_day))

    def target_minutes(self, person: int) -> int:
        """Her hours due, less as much of her balance as one roster can make good."""
        due = self.due_minutes(person, self.days)
        most = round(_MOST_REPAID * due)
        return due - max(-most, min(self.opening(person).minutes, most))

    def _holiday_minutes(self, person: int) -> dict[int, float]:
        """On a day of leave, only the leave counts."""
        if not (self.holidays and self.staff[person].contract):
            return {}
        absent = self.leave[person] | self.not_employed[person]
        return {
            day: full * min(1, self._weekly(person, day) / self._full_time)
            for day, full in self.holidays.items()
            if day not in absent
        }

    @cached_property
    def _full_time(self) -> int:
        """The commonest contract among those within a fifth of the longest."""
        contracts = Counter(person.contract for person in self.staff if person.contract)
        longest = max(contracts)
        return max((n, minutes) for minutes, n in contracts.items() if minutes >= 0.8 * longest)[1]

    def _workload(self, number: Callable[[Need], int]) -> Places:
        """Someone on a long day that Cover asks for fills a place on the shifts it counts as."""
        found = self._places(lambda need: need.shift, number)
        for (day, shift), by_team in list(found.items()):
            for other in self.shifts[shift].counts_as or ():
                found[day, other] = found.get((day, other), Counter()) - by_team
        return found

    def _places(
        self, slot: Callable[[Need], T], number: Callable[[Need], int]
    ) -> dict[tuple[int, T], Counter[Team]]:
        wanted: dict[tuple[int, T], dict[Team, int]] = {}
        sharing = {skill: team - self.agency for skill, team in self.holders.items()}
        for need in self.needs:
            teams, team = wanted.setdefault((need.day, slot(need)), {}), sharing[need.skill]
            teams[team] = max(number(need), teams.get(team, 0))
        return {key: _places_of(tuple(teams.items())) for key, teams in wanted.items()}

    def _days_with(self, fits: Callable[[Request], bool]) -> list[set[int]]:
        days: list[set[int]] = [set() for _ in self.staff]
        for (person, day), requests in self.requests.items():
            if any(map(fits, requests)):
                days[person].add(day)
        return days

    def _is_new(self, person: int) -> bool:
        """Whether the previous roster leaves her out, or her row of a week or more is empty."""
        row = self.previous[person]
        if not row:
            return any(self.previous)
        is_empty = set(row) == {OFF} and min(self.leave[person], default=0) >= 0
        return is_empty and len(row) >= WEEK

    def _not_employed(self, person: int) -> set[int]:
        """By her dates on Staff, and by long stretches in which she may work no shift.

        Hours missed in up to a week off are made up on other days, as in week on, week off.
        """
        employed = self.staff[person]
        dated = employed.is_dated
        outside = {
            day
            for day in (range(-len(self.previous[person]), len(self.dates)) if dated else ())
            if not employed.is_employed(self.date_of(day))
        }
        unpaid = self.kept_off(person, frozenset(self.shifts)) - self.leave[person] - outside
        breaks = stretches(day for day in unpaid if day in self.days)
        weeks = [days for days in breaks if len(days) >= WEEK and not dated]
        return outside | {
            day
            for days in breaks
            if len(days) > WEEK
            or (weeks == [days] and (days.start == 0 or days.stop == len(self.dates)))
            or (days.start == 0 and self._is_new(person) and not dated)
            for day in days
        }
