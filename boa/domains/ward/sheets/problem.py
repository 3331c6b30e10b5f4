"""A ward from a workbook: the ward problem, with real dates and the ward's own words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from boa.domains.ward import scorer
from boa.domains.ward.model import OFF, Ward
from boa.domains.ward.problem import WardProblem
from boa.domains.ward.sheets import edited, remarks
from boa.domains.ward.sheets.changes import changes, changes_to_the_past
from boa.domains.ward.sheets.cover_findings import CoverWording
from boa.domains.ward.sheets.duties import code_of
from boa.domains.ward.sheets.interruptions import excusing, holding_excused
from boa.domains.ward.sheets.marks import NO_MARKS, Marks, pinned
from boa.domains.ward.sheets.modelling import rules_of, ward_of
from boa.domains.ward.sheets.outputs import csv_table, pages
from boa.domains.ward.sheets.parts import Absences, Duties, Person
from boa.domains.ward.sheets.published import read_roster
from boa.domains.ward.sheets.replanning import (
    Cell,
    Replan,
    amended,
    beside_the_past,
    people_missing,
    read_replan,
    with_begun_shifts,
    with_past,
)
from boa.domains.ward.sheets.roster import Roster
from boa.domains.ward.sheets.spec import WardSpec
from boa.model.arrays import Schedule
from boa.model.dated import Dated, Event, Origin
from boa.model.errors import InputError
from boa.model.grid import Grid
from boa.model.score import Score
from boa.model.words import counted
from boa.tables.writing import write_book, write_csv


class SheetWard(WardProblem, Dated):
    """A roster costs the same whether or not one was published. Changes are listed beside that."""

    suffixes = (".xlsx", ".csv")

    def __init__(
        self,
        spec: WardSpec,
        inputs: tuple[Path, ...] = (),
        replan: Replan | None = None,
        marks: Marks = NO_MARKS,
        like: "SheetWard | None" = None,
    ) -> None:
        """If `like` has the same workbook, its model is used again."""
        # Private, so that a run's fingerprint holds the model alone, and not names or notices.
        self._workbook, self._replan, self._marks = spec, replan, marks
        self._spec = amended(spec, replan) if replan else spec
        self._now = with_past(self._spec, replan) if replan else self._spec
        self._notices = [*self._spec.notices, *remarks.on_workbook(self._now)]
        is_same = like and like._spec == self._spec
        self._model: Ward = like._model if like and is_same else ward_of(self._spec)
        self._musts: Ward = self._model
        if self._now is not self._spec:
            self._musts = like._musts if like and like._now == self._now else rules_of(self._now)
        judged = beside_the_past(self._model, self._musts, replan) if replan else self._model
        self._judged = pinned(judged, self._now, marks.pins, replan)
        self._unplanned: set[Cell] = set()
        super().__init__(self._judged, spec.name, inputs)

    @property
    def spec(self) -> WardSpec:
        """What the workbook says, with what a published roster adds to it."""
        return self._spec

    @property
    def workbook(self) -> WardSpec:
        """What the workbook alone says."""
        return self._workbook

    @property
    def replan(self) -> Replan | None:
        return self._replan

    @property
    def marks(self) -> Marks:
        return self._marks

    @property
    def original(self) -> "SheetWard":
        """Without what steers a search, or was typed on one roster."""
        return self

    @property
    def origin(self) -> Origin:
        return self._marks.origin or Origin.of(self.name, self.inputs)

    @property
    def date_range(self) -> tuple[date, date]:
        return self.spec.dates[0], self.spec.dates[-1]

    @property
    def zone(self) -> ZoneInfo | None:
        return self.spec.zone

    def describe(self) -> str:
        spec = self.spec
        return f"{len(spec.staff)} staff, {len(spec.dates)} days, {len(spec.duties)} shift types"

    def in_zone(self, zone: ZoneInfo) -> "SheetWard":
        if self.zone and self.zone != zone:
            raise InputError(f"The sheet Ward has the time zone {self.zone}, not {zone}. Keep one.")
        return SheetWard(replace(self._workbook, zone=zone), self.inputs, self._replan, self._marks)

    def score(self, schedule: Schedule, part: Ward | None = None) -> Score:
        """With `part`, a ward with only some of the rules and cover, gaps give no reasons."""
        roster = self._roster(schedule)
        wording = CoverWording(self._judged, roster, with_reasons=part is None)
        ward, excuses = self.excused(part or self._judged, roster.shifts)
        score = scorer.score(ward, roster.shifts, wording)
        score.add(*remarks.on_reading(self.spec, [*self._notices, *excuses]))
        score.add(*remarks.on_roster(self.spec, schedule))
        if part is None and score.shortfall:
            missing = people_missing(roster, self._replan)
            score.gap_headline = f"minimum cover has {counted(missing, 'gap')}"
        if self._replan:
            score.add(*(change.finding(ward) for change in changes(roster, self._replan)))
            score.add(
                *self._replan.retimed, *changes_to_the_past(ward, roster.shifts, self._replan)
            )
        return score

    def excused(self, ward: Ward, rows: list[list[int]]) -> tuple[Ward, list[str]]:
        """Without the breaches that an absence caused, and with a notice of each."""
        return excusing(ward, rows, self._unplanned, self.spec.sickness, self._marks.missed)

    def grid(self, schedule: Schedule) -> Grid:
        return self._roster(schedule).grid()

    def calendars(self, schedule: Schedule) -> Mapping[str, list[Event]]:
        roster = self._roster(schedule)
        return {person.name: roster.calendar(at) for at, person in enumerate(self.spec.staff)}

    def published_calendars(self) -> Mapping[str, list[Event]] | None:
        if self._replan is None:
            return None
        told = self._replan.told or self._replan.published
        spec = self.spec.with_staff([edited.added_person(self.spec, name) for name in told.leavers])
        left = ([row.get(day, OFF) for day in spec.days] for row in told.leavers.values())
        roster = Roster(spec, [*told.shifts.tolist(), *left])
        return {person.name: roster.calendar(at) for at, person in enumerate(spec.staff)}

    def read(self, path: Path) -> Schedule:
        roster = read_roster(path, self.spec)
        for duties in roster.new_sets:
            code = code_of(self.spec.shifts, duties)
            raise InputError(
                f"{path}: this ward gives nobody {code}. Use `boa check` to see where."
            )
        return roster.shifts

    def with_sets(self, sets: Iterable[Duties]) -> "SheetWard":
        """Able to score a roster with these sets of duties, though it would never choose them."""
        if (spec := self._workbook.with_sets(sets)) is self._workbook:
            return self
        return SheetWard(spec, self.inputs, self._replan, self._marks)

    def read_edited(self, path: Path) -> tuple["EditedWard", Schedule]:
        spec = self.spec
        roster = read_roster(path, spec, added_rows=True)
        try:
            added = [edited.added_person(spec, *row) for row in roster.grades.items()]
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        rows = [[roster.leavers[person.name][day] for day in spec.days] for person in added]
        schedule = np.vstack([roster.shifts, *rows]).astype(np.int8)
        ward = self.with_sets(roster.new_sets)
        return EditedWard(ward, schedule, roster.absences, added, roster.files), schedule

    def write(self, schedule: Schedule, path: Path, score: Score | None = None) -> None:
        roster, score = self._roster(schedule), score or self.score(schedule)
        if path.suffix.lower() == ".csv":
            write_csv(path, *csv_table(roster, score))
        else:
            made = changes(roster, self._replan) if self._replan else None
            write_book(path, pages(roster, score, made))

    def replanning(self, published: Path, since: date | None = None) -> "SheetWard":
        replan = read_replan(published, self._workbook, since)
        inputs = (*self.inputs, *replan.published.files)
        spec = self._workbook.with_sets(replan.published.new_sets)
        return ReplannedWard(SheetWard(spec, inputs, replan, self._marks, self))

    def _roster(self, schedule: Schedule) -> Roster:
        return Roster(self.spec, schedule.tolist())


class ReplannedWard(SheetWard):
    """As a search is given it: the past is fixed, and each change has a price."""

    def __init__(self, original: SheetWard) -> None:
        replan, marks = original.replan, original.marks
        assert replan is not None
        super().__init__(original.workbook, original.inputs, replan, marks, original)
        self._original, spec = original, self._now
        if replan.told:
            spec = with_begun_shifts(spec, replan)
        self.ward = pinned(ward_of(spec, replan), spec, marks.pins, replan)
        if replan.standing is not None:
            self.ward = holding_excused(self.ward, replan.standing.tolist(), self.excused)

    @property
    def original(self) -> SheetWard:
        return self._original

    def score(self, schedule: Schedule, part: Ward | None = None) -> Score:
        score = super().score(schedule, part)
        searched = self.score_as_searched(schedule)
        score.steering = searched.cost + searched.steering - score.cost
        return score


class EditedWard(SheetWard):
    """With what was typed on one roster. It scores that and edits of it: search `original`."""

    def __init__(
        self,
        original: SheetWard,
        schedule: Schedule,
        absences: Absences,
        added: Sequence[Person] = (),
        files: tuple[Path, ...] = (),
    ) -> None:
        self._original = original = original.original
        self.absences, self.added, self.files = absences, added, files
        typed, replan = original.spec.not_in_requests(absences), original.replan
        spec = edited.with_typed_absences(original.workbook, typed, schedule)
        notices = [*spec.notices, *(edited.notice_of_row(spec, person) for person in added)]
        spec, inputs = replace(spec, notices=notices), (*original.inputs, *files)
        longer = edited.with_rows(replan, added)
        super().__init__(spec.with_staff(added), inputs, longer, original.marks, original)
        self._unplanned = set(typed)

    @property
    def original(self) -> SheetWard:
        return self._original
