"""What a published roster adds to a workbook: absences, their worth, and what is past."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path

from boa.domains.ward.constraints import Avoid
from boa.domains.ward.model import HARD, OFF, Cover, Ward
from boa.domains.ward.sheets.parts import Absences, Need, Request, RequestKind
from boa.domains.ward.sheets.published import Published, read_roster
from boa.domains.ward.sheets.roster import Roster
from boa.domains.ward.sheets.spec import WardSpec
from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.model.findings import Finding, Severity

Cell = tuple[int, int]
"""A person and a day."""
_BEGUN = "the shift has begun"


@dataclass(frozen=True)
class Replan:
    published: Published
    first_open: int = 0
    """Earlier days stay as published."""
    begun: frozenset[int] = frozenset()
    """The shifts of the first open day that have already started."""
    told: Published | None = None
    """What people were last told, if `published` has been corrected to what was worked."""
    standing: Schedule | None = None
    """With `told`, the roster as it now stands."""
    retimed: tuple[Finding, ...] = ()
    """The shifts whose times have changed since."""

    @property
    def current(self) -> Schedule:
        return self.published.shifts if self.standing is None else self.standing

    def is_past(self, day: int, shift: int) -> bool:
        return day < self.first_open or (day == self.first_open and shift in self.begun)

    def are_past(self, wanted: Cover | Need) -> bool:
        return all(self.is_past(wanted.day, shift) for shift in wanted.shifts or [OFF])


def read_replan(path: Path, spec: WardSpec, since: date | None) -> Replan:
    """The roster at `path`, which may change from the day, or the time of day, `since`."""
    if opening(spec, since or spec.dates[0])[0] == len(spec.dates):
        raise InputError(f"The roster ends on {spec.dates[-1]}. Re-plan from an earlier date.")
    published = read_roster(path, spec, whole=False)
    first_open, begun = opening(spec.with_sets(published.new_sets), since or spec.dates[0])
    if unknown := set(range(first_open + bool(begun))) - published.days:
        raise InputError(
            f"{path} has no column for {spec.dates[min(unknown)]}, which may not change. "
            "Add it, or re-plan from that date."
        )
    return Replan(published, first_open, begun)


def opening(spec: WardSpec, since: date) -> tuple[int, frozenset[int]]:
    """The first day that may change, and those of its shifts that have begun."""
    day = since.toordinal() - spec.dates[0].toordinal()
    minute = since.hour * 60 + since.minute if isinstance(since, datetime) else 0
    begun = (at for at, shift in spec.shifts.items() if shift.start < minute and day in spec.days)
    return min(max(day, 0), len(spec.dates)), frozenset(begun)


def with_past(spec: WardSpec, replan: Replan) -> WardSpec:
    """With what has been worked, which no must can ask to have changed."""
    if not (replan.first_open or replan.begun):
        return spec
    day = replan.first_open
    worked = tuple(
        tuple(row[: day + (day < len(row) and row[day] in replan.begun)])
        for row in replan.published.shifts.tolist()
    )
    return replace(spec if replan.told else with_begun_shifts(spec, replan), worked=worked)


def beside_the_past(ward: Ward, musts: Ward, replan: Replan) -> Ward:
    """What is past still costs the same, but keeps no roster from being ready.

    Args:
        ward: As if nothing were published.
        musts: Its rules, made `with_past`.
        replan: Says what is past.
    """
    if musts is ward:
        return ward
    hard = (
        rule
        for rule in musts.rules
        if rule.weight is HARD and not (isinstance(rule, Avoid) and rule.day < replan.first_open)
    )
    rules = (*hard, *(rule for rule in ward.rules if rule.weight is not HARD))

    def as_past(gap: Cover) -> Cover:
        points = replace(gap, under=gap.under // ward.factor(gap.tier), tier="")
        return replace(points, is_minimum=False, severity=Severity.NOTICE, aim="minimum")

    covers = (
        as_past(cover) if cover.is_minimum and replan.are_past(cover) else cover
        for cover in ward.cover
        if not (cover.over is HARD and replan.are_past(cover))
    )
    return replace(ward, rules=rules, cover=tuple(covers), notices=musts.notices)


def people_missing(roster: Roster, replan: Replan | None) -> int:
    """One missing senior is one gap, though her shift lacks a senior, a nurse and a person."""
    missing: dict[tuple[int, int], int] = defaultdict(int)
    for need in roster.spec.needs:
        if not (replan and replan.are_past(need)):
            slot = need.day, need.shift
            missing[slot] = max(missing[slot], need.minimum - roster.present(need))
    return sum(missing.values())


def amended(spec: WardSpec, replan: Replan) -> WardSpec:
    """The workbook, together with what a published file says."""
    if replan.told:
        return spec
    typed = spec.not_in_requests(replan.published.absences)
    spec = _counted_once(_with_absences(spec, typed), replan)
    # Leave typed over the roster is mostly sickness, unless its own code says what it is.
    uncoded = (cell for cell in typed if typed[cell] not in spec.absences.values())
    sick = spec.sickness | {cell for cell in uncoded if spec.on_leave(*cell)}
    worth = sickness_worth(spec, replan.published, sick)
    notices = [
        f"{name} is not on Staff, so that row is left out and its shifts go to others. To keep the "
        "row, as for agency staff, add the name to Staff and re-plan again."
        for name in replan.published.leavers
    ]
    return replace(spec, leave_worth=worth, notices=[*spec.notices, *notices])


def _with_absences(spec: WardSpec, absences: Absences) -> WardSpec:
    notices = [
        f"{fact} by the published roster, and stays away. Add that to Requests, "
        "or empty those cells of the roster if it no longer holds."
        for fact in away_in_words(spec, absences)
    ]
    return replace(spec.with_absences(absences), notices=[*spec.notices, *notices])


def _counted_once(spec: WardSpec, replan: Replan) -> WardSpec:
    """A past shift stays as published, so leave on the same day adds no hours."""
    shifts = replan.published.shifts
    twice = {
        cell
        for cell, asked in spec.requests.items()
        for own in asked
        for duty in spec.duties_of[shifts[cell]] - own.choices
        if own.kind is RequestKind.LEAVE and replan.is_past(cell[1], duty)
    }
    notices = [
        f"{name} has both a shift and leave on {days}. What is past stays as published, and counts "
        "once. If the shift was not worked, type 'leave' over it on the roster."
        for name, days in by_person(spec, twice)
    ]
    requests = {cell: asked for cell, asked in spec.requests.items() if cell not in twice}
    return replace(spec, requests=requests, notices=[*spec.notices, *notices])


def with_begun_shifts(spec: WardSpec, replan: Replan) -> WardSpec:
    """Nobody leaves a duty that has begun, and nobody joins it. Her later ones may change."""
    if not replan.begun:
        return spec
    requests, day = dict(spec.requests), replan.first_open
    begun = [duties & replan.begun for duties in spec.duties_of]
    for person, shift in enumerate(replan.published.shifts[:, day].tolist()):
        left = frozenset(choice for choice, own in enumerate(begun) if own == begun[shift])
        kind = RequestKind.PINNED if begun[shift] else RequestKind.UNAVAILABLE
        asked = requests.get((person, day), ())
        if len(left) == 1 and begun[shift]:
            asked = tuple(own for own in asked if own.is_part_leave)
        requests[person, day] = (
            *(r for r in asked if r.choices & left),
            Request(kind, left, _BEGUN),
        )
    return replace(spec, requests=requests)


def sickness_worth(spec: WardSpec, published: Published, cells: Iterable[Cell]) -> dict[Cell, int]:
    """Sickness is worth the shifts that it replaces.

    Where it was typed over them they are lost, and are taken to be the hours that her row lacks.
    A part of a day that was typed over them is worth what it says.
    """
    shown = [
        (person, day)
        for person, day in sorted(cells)
        if person in published.people and day in published.days
        if (person, day) not in published.absences or spec.is_away(person, day)
    ]
    worth = spec.worth_lost({cell: spec.duties_of[published.shifts[cell]] for cell in shown})
    lost = defaultdict(list)
    for person, day in worth:
        if (person, day) in published.absences:
            lost[person].append(day)
    known = replace(spec, leave_worth=spec.leave_worth | worth)
    span = range(min(published.days), max(published.days) + 1)
    for person, days in lost.items():
        held = spec.worth_of(person, published.shifts[person].tolist())
        lacking = max(0, known.due_minutes(person, span) - held)
        for day in days:
            worth[person, day] = min(lacking // len(days), spec.longest_day(person))
    return worth


def away_in_words(spec: WardSpec, absences: Absences) -> Iterator[str]:
    """Such as "Ada is away on Mon 1 Mar"."""
    for is_part, when in ((False, "on"), (True, "for part of")):
        cells = (cell for cell, own in absences.items() if own.is_part_absence == is_part)
        yield from (f"{name} is away {when} {days}" for name, days in by_person(spec, cells))


def by_person(spec: WardSpec, cells: Iterable[Cell]) -> list[tuple[str, str]]:
    """Each person's name, and her days in words."""
    days = defaultdict(list)
    for person, day in sorted(cells):
        days[person].append(day)
    return [(spec.staff[person].name, spec.in_words(own)) for person, own in days.items()]
