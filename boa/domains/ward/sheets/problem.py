"""A ward from a workbook: the ward problem, with real dates and the ward's own words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from boa.domains.ward import scorer
from boa.domains.ward.model import Ward
from boa.domains.ward.problem import WardProblem
from boa.domains.ward.sheets import edited, remarks
from boa.domains.ward.sheets.changes import changes
from boa.domains.ward.sheets.cover_findings import CoverWording
from boa.domains.ward.sheets.covers import change_weight
from boa.domains.ward.sheets.interruptions import excusing
from boa.domains.ward.sheets.modelling import ward_of
from boa.domains.ward.sheets.outputs import csv_table, pages
from boa.domains.ward.sheets.parts import Absences, Person
from boa.domains.ward.sheets.published import read_roster
from boa.domains.ward.sheets.replanning import Replan, amended, read_replan
from boa.domains.ward.sheets.roster import Roster
from boa.domains.ward.sheets.spec import WardSpec
from boa.model.arrays import Schedule
from boa.model.dated import Dated, Event
from boa.model.errors import InputError
from boa.model.findings import Severity
from boa.model.grid import Grid
from boa.model.score import Score
from boa.tables.writing import write_book, write_csv


class SheetWard(WardProblem, Dated):
    suffixes = (".xlsx", ".csv")

    def __init__(
        self,
        spec: WardSpec,
        inputs: tuple[Path, ...] = (),
        replan: Replan | None = None,
        like: "SheetWard | None" = None,
    ) -> None:
        """If `like` has the same workbook and published roster, its model is used again."""
        # Private, so that a run's fingerprint holds the model alone, and not names or notices.
        self._workbook, self._replan = spec, replan
        self._spec = amended(spec, replan) if replan else spec
        self._notices = [*self._spec.notices, *remarks.on_workbook(self._spec)]
        is_same = like and like._replan is replan and like._workbook == spec
        self._model: Ward = like._model if like and is_same else ward_of(self._spec, replan)
        super().__init__(self._model, spec.name, inputs)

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
    def date_range(self) -> tuple[date, date]:
        return self.spec.dates[0], self.spec.dates[-1]

    def score(self, schedule: Schedule, part: Ward | None = None) -> Score:
        """With `part`, a ward with only some of the rules and cover, gaps give no reasons."""
        roster = self._roster(schedule)
        wording = CoverWording(self.ward, roster, with_reasons=part is None)
        score = scorer.score(part or self.ward, roster.shifts, wording)
        score.note("reading", Severity.NOTICE, self._notices)
        score.add(*remarks.on_roster(self.spec, schedule))
        if self._replan:
            weight = change_weight(self.spec)
            # The scorer has charged these already.
            score.findings += (
                change.finding(self.ward, weight) for change in changes(roster, self._replan)
            )
        return score

    def grid(self, schedule: Schedule) -> Grid:
        return self._roster(schedule).grid()

    def calendars(self, schedule: Schedule) -> Mapping[str, list[Event]]:
        roster = self._roster(schedule)
        return {person.name: roster.calendar(at) for at, person in enumerate(self.spec.staff)}

    def read(self, path: Path) -> Schedule:
        return read_roster(path, self.spec).shifts

    def read_edited(self, path: Path) -> tuple["EditedWard", Schedule]:
        spec = self.spec
        roster = read_roster(path, spec, added_rows=True)
        try:
            added = [edited.added_person(spec, *row) for row in roster.grades.items()]
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        rows = [[roster.leavers[person.name][day] for day in spec.days] for person in added]
        schedule = np.vstack([roster.shifts, *rows]).astype(np.int8)
        return EditedWard(self, schedule, roster.absences, added, roster.files), schedule

    def write(self, schedule: Schedule, path: Path, score: Score | None = None) -> None:
        roster, score = self._roster(schedule), score or self.score(schedule)
        if path.suffix.lower() == ".csv":
            write_csv(path, *csv_table(roster, score))
        else:
            made = changes(roster, self._replan) if self._replan else None
            write_book(path, pages(roster, score, made))

    def replanning(self, published: Path, since: date | None = None) -> "SheetWard":
        replan = read_replan(published, self._workbook, since)
        return SheetWard(self._workbook, (*self.inputs, *replan.published.files), replan)

    def _roster(self, schedule: Schedule) -> Roster:
        return Roster(self.spec, schedule.tolist())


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
        self.original, self.absences, self.added, self.files = original, absences, added, files
        typed, replan = original.spec.not_in_requests(absences), original.replan
        spec = edited.with_typed_absences(original.workbook, typed, schedule)
        notices = [*spec.notices, *(edited.notice_of_row(spec, person) for person in added)]
        spec, inputs = replace(spec, notices=notices), (*original.inputs, *files)
        super().__init__(spec.with_staff(added), inputs, edited.with_rows(replan, added), original)
        if added:  # A row may be another person each day, so no rule holds for it, and no share.
            own = SheetWard(spec, inputs, replan).ward if typed else original.ward
            self.ward = replace(self.ward, rules=own.rules)
        # A ward's own code for a day off may stand on every rest day, and was planned.
        unplanned = {cell for cell in typed if self.spec.on_leave(*cell) or not typed[cell].code}
        self.ward, notices = excusing(self.ward, schedule.tolist(), unplanned, self.spec.sickness)
        self._notices += notices
