"""A ward's record, read as one month's roster."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.built_in import in_force
from boa.domains.ward.sheets.cell_words import CellWords
from boa.domains.ward.sheets.changes import changes as changed_cells
from boa.domains.ward.sheets.duties import code_of, in_order
from boa.domains.ward.sheets.forms import FORMS
from boa.domains.ward.sheets.grids import NAME, read_grid
from boa.domains.ward.sheets.marks import Marks
from boa.domains.ward.sheets.outputs import wall_page
from boa.domains.ward.sheets.parts import HALF, Absences, Duties, Request
from boa.domains.ward.sheets.period import MAX_DAYS
from boa.domains.ward.sheets.problem import ReplannedWard, SheetWard
from boa.domains.ward.sheets.published import Published, read_roster
from boa.domains.ward.sheets.reader import read_spec, with_requests
from boa.domains.ward.sheets.replanning import Cell, Replan, opening
from boa.domains.ward.sheets.roster import Roster, shift_colour
from boa.domains.ward.sheets.spec import WardSpec
from boa.model.arrays import Schedule
from boa.model.dated import Event
from boa.model.findings import Finding, Severity
from boa.model.scored import Scored
from boa.office import months
from boa.office.facts import SETTINGS, Changes, Facts, Key, applied, difference, get
from boa.office.merging import Reading
from boa.office.months import (
    ABSENCES,
    DAY_OFF,
    FROM_FILE,
    KNOWN,
    PART_DAYS,
    PINS,
    SHIFTS,
    WISHES,
    Month,
)
from boa.office.names import Named
from boa.office.plan import Faulty, Home, Json, Plan, Step
from boa.office.sentences import ward_sentence
from boa.office.store import Publication
from boa.office.tables import Grids, from_day
from boa.tables.book import Book
from boa.tables.cells import key, text
from boa.tables.table import Table
from boa.tables.writing import write_book

OPEN = "open month"
_DATED = (SHIFTS, PINS, ABSENCES, PART_DAYS, WISHES, FROM_FILE)


class WardPlan(Plan):
    kind, noun = "ward", "roster"
    schema = {  # noqa: RUF012
        "staff": Named("name", {"who", "rules.value", "after", "balances.name"}),
        "shifts": Named(
            "code",
            {"shift", "shifts", "rules.value", "after", "entry"}
            | {"shifts.counts as", "role of", "same day as"},
            in_phrases=True,
        ),
        "absence codes": Named("code", {"absences.entry", f"{PART_DAYS}.entry"}, in_phrases=True),
    }
    sheets = ("staff", "shifts", "cover", "rules", "absence codes", "skills", "public holidays")

    def __init__(self, home: Home, facts: Facts, now: datetime, earlier: Self | None) -> None:
        super().__init__(home, facts, now, earlier)
        first = str(self.span[0])
        changed = difference(earlier.facts, facts) if earlier else ()
        has_same_past = earlier and all(at[0] in _DATED and at[2] >= first for at in changed)
        self._era: object = earlier._era if earlier and has_same_past else object()

    @classmethod
    def read_workbook(cls, book: Book) -> Reading:
        spec = read_spec(book)
        reading, words = Reading.of(book), CellWords(spec.shifts, spec.absences)
        settings = reading.tables["ward"]
        settings[1:] = [
            r for r in settings[1:] if key(r["setting"]) not in ("first day", "last day")
        ]
        grids = reading.grids = {
            sheet: {person.name: {} for person in spec.staff}
            for sheet in (SHIFTS, ABSENCES, PART_DAYS, WISHES)
        }
        asked, requests = _entries(book, "requests", spec, list(spec.dates))
        for (name, when), value in requests.items():
            for sheet, part in split_request(words, text(value)).items():
                grids[sheet][name][str(when)] = part
        known = [spec.date_of(day) for day in range(-max(map(len, spec.previous)), 0)]
        _, entries = _entries(book, "previous", spec, known)
        for at, person in enumerate(spec.staff):
            for day in spec.past_days(at):
                shift, when = spec.previous[at][day], spec.date_of(day)
                absence = spec.previous_absences.get((at, day))
                if absence and absence.is_absence:
                    grids[ABSENCES][person.name][str(when)] = entries[person.name, when]
                    continue
                code = spec.shifts[shift].code if shift != OFF else DAY_OFF
                grids[SHIFTS][person.name][str(when)] = code
                if absence:
                    grids[PART_DAYS][person.name][str(when)] = absence.own_code or HALF
        past, coming = set(map(str, known)), set(map(str, (*asked, *spec.dates)))
        reading.days = {
            SHIFTS: past,
            KNOWN: past,
            ABSENCES: past | coming,
            WISHES: coming,
            PART_DAYS: past | coming,
        }
        reading.others[KNOWN] = {"": dict.fromkeys(sorted(past), True)}
        reading.title = spec.name
        reading.others[SETTINGS] = {OPEN: {"first": spec.dates[0], "last": spec.dates[-1]}}
        return reading

    @cached_property
    def span(self) -> tuple[date, date]:
        return _open_month(self.facts)

    @cached_property
    def month(self) -> Month:
        return Month(self, *self.span)

    @property
    def tables(self) -> Facts:
        return self.month.tables

    def settled(self, changes: Changes) -> Changes:
        first, last = _open_month(applied(self.facts, changes))
        if any(start < first for start, _ in months.months_in(self.facts)):
            changes = from_day(self.facts, changes, first, self.schema)
        else:  # Still, later months must not keep a value of their own.
            dated = from_day(self.facts, changes, first, self.schema)
            changes = {at: new for at, new in dated.items() if not at[0].endswith(f"<{first}")}
        return changes | months.with_month(self.facts, first, last)

    @cached_property
    def _read(self) -> tuple[WardSpec, Book, Grids]:
        def whole(requests: Grids) -> tuple[WardSpec, Book, Grids]:
            past = again("past", self._era, lambda: month.past(balances))
            spec, book = month.read(past, requests)
            length = max((rule.window or 0 for rule in spec.rules), default=0)
            if length > months.HISTORY_DAYS:
                spec, book = month.read(past := month.past(balances, length), requests)
            return spec, book, past

        def read() -> tuple[WardSpec, Book, Grids]:
            """After a wish or an absence, only Requests is read again, if it stands alone."""
            if "style" not in month.tables:
                with suppress(Faulty):  # Then every fault is wanted, from one book.
                    spec, book, past = again("without requests", self._era, lambda: whole({}))
                    if spec.shifts == spec.duties:
                        return self.read(requests, partial(with_requests, spec))[0], book, past
            return whole(requests)

        month, again = self.month, self.home.again
        balances, requests = again("opening", self._era, month.opening), month.requests()
        return again("spec", (self._era, requests), read)

    @property
    def book(self) -> Book:
        return self._read[1]

    @cached_property
    def spec(self) -> WardSpec:
        if len(self._read[0].staff) != len(self.month.staff):
            raise Faulty(["Two people on Staff have one name. Tell them apart."], self.book)
        spec = self.month.completed(self._read[0])
        rows = (row for part in self._parts_told.values() for row in part["shifts"].values())
        return spec.with_sets(map(self.month.reader(spec), set(chain(*rows))))

    @cached_property
    def scored(self) -> Scored:
        month, spec, home = self.month, self.spec, self.home
        solution, pinned = month.solution(spec), month.left(spec, month.cells(PINS))
        pins = {cell: spec.choice_of[duties] for cell, duties in pinned.items()}
        booked = (cell for cell in month.assigned if cell[0] in spec.agency and solution[cell])
        pins |= {cell: int(solution[cell]) for cell in booked}
        marks, replan = Marks(pins, month.missed(spec), self.origin), self._replan(solution)
        ward = SheetWard(spec, home.inputs, replan, marks, home.last("ward"))
        return Scored(home.again("ward", object(), lambda: ward), solution)

    @property
    def ward(self) -> SheetWard:
        return cast(SheetWard, self.scored.problem)

    @property
    def is_empty(self) -> bool:
        return not self.scored.solution.any()

    @property
    def past(self) -> tuple[int, frozenset[int]]:
        return opening(self.spec, self.since)

    @property
    def start(self) -> Schedule | None:
        return self.scored.solution if self.month.is_planned and not self.is_empty else None

    def problem(self) -> SheetWard:
        return ReplannedWard(self.ward) if self.ward.replan else self.ward

    def holding(self, solution: Schedule) -> Step:
        duties, rows = self.spec.duties_of, enumerate(solution.tolist())
        cells = {(person, day): duties[own] for person, row in rows for day, own in enumerate(row)}
        return Step("Solve", self.working(cells))

    def working(self, cells: Mapping[Cell, Duties]) -> Changes:
        """What an absence for part of the day has taken is remembered, unless her day has changed.

        Even then it is for sickness, which is worth what it took.
        """
        month, read, lost = self.month, self.month.reader(self.spec), {}
        for cell in (c for c in month.partly_absent if c in cells and c in month.assigned):
            left = self.spec.left_to_work(*cell, planned := read(month.assigned[cell]))
            if cells[cell] == left or cell in self.spec.sickness:
                lost[cell] = planned - left
        return {
            self.key(SHIFTS, cell): self.link(own.union(lost.get(cell, ())))
            for cell, own in cells.items()
            if cell not in month.absent
        }

    def from_file(self, path: Path) -> tuple[Changes, Scored]:
        """The absences of an earlier file go. Those that were typed or requested stay."""
        month, roster = self.month, read_roster(path, self.spec, whole=False)
        changes: Changes = {}
        own = dict(month.absent)
        for cell, words in month.cells(FROM_FILE).items():
            if cell[0] in roster.people and cell[1] in roster.days:
                changes[self.key(FROM_FILE, cell)] = ""
                if own.get(cell) == words:
                    changes[self.key(ABSENCES, cell)] = ""
                    del own[cell]
        spec, worked = self.spec.with_sets(roster.new_sets), {}
        for cell in ((person, day) for person in roster.people for day in roster.days):
            absence = roster.absences.get(cell)
            if not (absence and absence.is_absence):
                worked[cell] = spec.duties_of[roster.shifts[cell]]
            if absence and cell not in own:
                changes |= self.away_by_a_roster(cell, absence)
        kept = {c: asked for c, asked in spec.requests.items() if c in own or spec.part_leave(*c)}
        spec = replace(spec, requests=kept)
        spec = spec.with_absences(spec.not_in_requests(roster.absences))
        changes |= self.as_in_a_roster(spec, worked, roster.absences)
        return changes, Scored(SheetWard(spec), roster.shifts)

    def as_in_a_roster(
        self, spec: WardSpec, worked: Mapping[Cell, Duties], absences: Absences
    ) -> Changes:
        """With the duties that sickness took for part of a day. `spec` has these absences."""
        read, cells = self.month.reader(spec), dict(worked)
        for cell in spec.sickness & worked.keys() & absences.keys():
            if not absences[cell].is_absence:
                planned = read(self.month.assigned.get(cell, ""))
                cells[cell] |= _taken_by_sickness(spec, cell, planned, worked[cell])
        return self.working(cells)

    def away_by_a_roster(self, cell: Cell, absence: Request) -> Changes:
        if absence.part is not None:
            if not self.spec.not_in_requests({cell: absence}):
                return {}
            earlier = (own for own in self.spec.part_absences(*cell) if own.is_apart_from(absence))
            words = "; ".join(own.own_code or HALF for own in (*earlier, absence))
            return {self.key(PART_DAYS, cell): self.names.linked(PART_DAYS, "entry", words)}
        words = absence.own_code or ("sick" if absence.is_sickness else absence.words)
        linked = self.names.linked(ABSENCES, "entry", words)
        return {self.key(sheet, cell): linked for sheet in (ABSENCES, FROM_FILE)}

    def telling(self, scored: Scored) -> Json:
        spec, rows = cast(SheetWard, scored.problem).spec, scored.solution.tolist()
        links = list(map(self.link, spec.duties_of))
        shifts = {
            own: [links[s] for s in row] for own, row in zip(self.month.staff, rows, strict=True)
        }
        return {
            "shifts": shifts,
            "times": {links[at]: s.times for at, s in spec.duties.items()},
        }

    def diaries(self, scored: Scored) -> Iterator[tuple[str, str, Sequence[Event]]]:
        """Every shift is on this ward, so its name is no news."""
        for person, name, events in super().diaries(scored):
            yield person, name, [replace(event, location="") for event in events]

    def was_told(self, publication: Publication, day: date) -> bool:
        is_open = self.span[0] <= day <= self.span[1]
        return is_open and publication == self._last_word.get(str(day))

    def grids(self) -> Grids:
        """With the leave and wishes that are further ahead."""
        rows = (
            row
            for sheet in (ABSENCES, PART_DAYS, WISHES)
            for row in self.facts.get(sheet, {}).values()
        )
        last = max(str(self.span[1]), *(max(row) for row in rows), "")
        ahead = min(date.fromisoformat(last), self.span[0] + timedelta(2 * MAX_DAYS))
        return self.month.grids(self._read[2], self.month.requests(ahead))

    def write(self, everyone: Path, private: Path) -> list[Path]:
        """The grid alone is for a wall. Findings and totals name wishes, balances and pay."""
        wall, table, whole = (
            everyone / "roster.xlsx",
            everyone / "roster.csv",
            private / "roster and totals.xlsx",
        )
        self.scored.write(whole)
        self.scored.write(table)
        roster, replan = Roster(self.spec, self.scored.solution.tolist()), self.ward.replan
        changed = changed_cells(roster, replan) if replan else ()
        write_book(wall, [wall_page(roster, self.scored.score, changed)])
        return [wall, table, whole]

    def unwritten_rules(self) -> list[str]:
        return [f"{what} (To end it: {how.rstrip('.')}.)" for _, what, how in in_force(self.spec)]

    def rule_forms(self) -> dict[str, tuple[str, list[str]]]:
        return {
            str(kind): (
                form.about,
                [
                    "who",
                    *["shifts"] * (form.shifts != "no"),
                    *["value"] * (form.value != "nothing"),
                    "days",
                    "priority",
                ],
            )
            for kind, form in FORMS.items()
        }

    def sentence(self, rule: Mapping[str, str]) -> str:
        return ward_sentence(rule)

    def beside_her_own(self, at: tuple[str, str], words: str) -> str:
        """With her duties of that day before such as "+OC". `at` is her ID and a date."""
        if not words.startswith("+") or self.names.id("shifts", words):
            return words
        own = self.month.reader(self.spec)(get(self.facts, (SHIFTS, *at)))
        if cell := self._cell(at):
            own = self.spec.left_to_work(*cell, own)
        return (code_of(self.spec.shifts, own) + words).removeprefix("+")

    def is_free_for(self, at: tuple[str, str], duties: Duties) -> bool:
        cell = self._cell(at)
        return not cell or self.spec.left_to_work(*cell, duties) == duties

    def typed_duties(self, at: tuple[str, str], duties: Duties) -> Changes:
        worked = self.working({cell: duties}) if (cell := self._cell(at)) else {}
        return dict.fromkeys([(SHIFTS, *at), (PINS, *at)], self.link(duties)) | worked

    def _cell(self, at: tuple[str, str]) -> Cell | None:
        day = (date.fromisoformat(at[1]) - self.span[0]).days
        return (self.month.staff.index(at[0]), day) if day in self.spec.days else None

    def link(self, duties: Duties) -> str:
        """What a cell holds for these duties."""
        return "+".join(self._links[at] for at in in_order(self.spec.shifts, duties)) or DAY_OFF

    @cached_property
    def _links(self) -> dict[int, str]:
        return self.month.links(self.spec)

    def key(self, sheet: str, cell: Cell) -> Key:
        return sheet, self.month.staff[cell[0]], self.month.days[cell[1]]

    def layout(self) -> Json:
        spec, month, rows = self.spec, self.month, self.scored.solution.tolist()
        roster, replan = Roster(spec, rows), self.ward.replan
        codes = ["", *(shift.code for shift in spec.shifts.values())]
        table: list[list[Json]] = [[{"text": codes[shift]} for shift in row] for row in rows]
        for name, sheet in (
            ("absence", ABSENCES),
            ("part", PART_DAYS),
            ("request", WISHES),
            ("pinned", PINS),
        ):
            for (at, day), value in month.cells(sheet).items():
                table[at][day][name] = "off" if value == DAY_OFF else self.names.written(value)
        read = month.reader(spec)
        for at, day in (*month.absent, *month.partly_absent):
            cell = table[at][day]
            if "absence" in cell:
                cell["text"] = "unavailable" if cell["absence"] == "off" else cell["absence"]
            if missed := read(month.assigned.get((at, day), "")) - spec.duties_of[rows[at][day]]:
                cell["missed"] = code_of(spec.shifts, missed)
        for (at, day), asked in spec.requests.items():
            if any(rows[at][day] not in request.choices for request in asked):
                table[at][day]["refused"] = True
        if replan and (told := replan.told):
            for at, day in np.argwhere(told.shifts != self.scored.solution).tolist():
                if day in told.days:
                    table[at][day]["was"] = codes[told.shifts[at, day]] or "off"
        missing: dict[tuple[int, int], int] = {}
        for need in () if self.is_empty else spec.needs:
            slot = need.shift, need.day
            missing[slot] = max(missing.get(slot, 0), need.minimum - roster.present(need))
        names = {at: f"{duty.name} {duty.times}".strip() for at, duty in spec.duties.items()}
        absences = (code for code in spec.absences if not month.is_deleted("absence codes", code))
        return {
            "names": [person.name for person in spec.staff],
            "days": [
                {"date": str(when), "label": label, "weekend": when.weekday() in spec.weekend}
                for when, label in zip(spec.dates, self.ward.ward.days, strict=True)
            ],
            "shifts": [
                {
                    "code": s.code,
                    "name": " + ".join(names[own] for own in in_order(spec.shifts, s.duties)),
                    "colour": shift_colour(spec, at),
                    "duties": [codes[own] for own in in_order(spec.shifts, s.duties)],
                    "beside": [codes[own] for own in sorted(s.same_day)],
                    "deleted": month.is_deleted("shifts", s.code),
                }
                for at, s in spec.shifts.items()
            ],
            "absences": list(dict.fromkeys(["leave", "sick", "unavailable", *absences])),
            "cells": table,
            "totals": {name: list(map(text, own)) for name, own in roster.beside().items()},
            "cover": [
                {
                    "code": codes[s],
                    "counts": own,
                    "missing": [missing.get((s, d), 0) for d in spec.days],
                }
                for s, own in roster.counts().items()
            ],
        }

    @cached_property
    def _last_word(self) -> dict[str, Publication]:
        latest_last = self.published[::-1]
        return {
            d: own for own in latest_last for d in self.month.days if own.first <= d <= own.last
        }

    def _replan(self, solution: Schedule) -> Replan | None:
        if not self.published:
            return None
        spec = self.spec
        told, retimed = self.home.again(
            "told", (self._era, self.published, spec.duties_of), self._told
        )
        first_open, begun = self.past
        if first_open == len(spec.dates):
            first_open, begun = first_open - 1, frozenset(spec.shifts)
        shifts = told.shifts.copy()
        shifts[:, :first_open] = solution[:, :first_open]
        started = np.isin([shifts[:, first_open], solution[:, first_open]], list(begun)).any(axis=0)
        shifts[started, first_open] = solution[started, first_open]
        return Replan(replace(told, shifts=shifts), first_open, begun, told, solution, retimed)

    @cached_property
    def _parts_told(self) -> dict[Publication, Json]:
        def parts() -> dict[Publication, Json]:
            return {own: self.home.store.part(own, "told") for own in set(self._last_word.values())}

        return self.home.again("parts told", (self.published, self.span), parts)

    def _told(self) -> tuple[Published, tuple[Finding, ...]]:
        """What each person last heard of each day, and the shifts whose times have changed."""
        month, spec, parts = self.month, self.spec, self._parts_told
        read = month.reader(spec)
        rows: dict[str, dict[int, int]] = {}
        retimed = {}
        for day, when in enumerate(month.days):
            if publication := self._last_word.get(when):
                part = parts[publication]
                place = (date.fromisoformat(when) - date.fromisoformat(publication.first)).days
                for person, row in part["shifts"].items():
                    rows.setdefault(person, {})[day] = spec.choice_of[duties := read(row[place])]
                    for duty in duties:
                        if (was := part["times"][self._links[duty]]) != spec.shifts[duty].times:
                            retimed[spec.shifts[duty]] = was
        shifts = [
            [rows.get(own, {}).get(day, OFF) for day in self.spec.days] for own in month.staff
        ]
        told = Published(
            np.array(shifts, np.int8),
            frozenset(at for at, own in enumerate(month.staff) if own in rows),
            frozenset(day for day, when in enumerate(month.days) if when in self._last_word),
            {self.names.name(own): row for own, row in rows.items() if own not in month.staff},
            {},
            (),
        )
        said = (f"Changed: {s.name}, from {was} to {s.times}." for s, was in retimed.items())
        return told, tuple(Finding("changes", Severity.CHANGE, sentence) for sentence in said)


def split_request(words: CellWords, typed: str) -> dict[str, str]:
    """What a cell of Requests says of an absence, and what else it asks."""
    requests = words.requests(typed)
    found: dict[str, list[str]] = {}
    for part, request in zip(words.pieces(typed), requests, strict=True):
        sheet = PART_DAYS if request.is_part_absence else WISHES
        if request.is_part_absence:  # Such as "AL4 ½", which needs no shift beside it.
            part = request.own_code or HALF
        found.setdefault(ABSENCES if request.is_absence else sheet, []).append(part)
    return {sheet: "; ".join(own) for sheet, own in found.items()}


def _taken_by_sickness(spec: WardSpec, cell: Cell, planned: Duties, worked: Duties) -> Duties:
    """A file does not show it. It is what was planned or, on an empty day, the likeliest duty."""
    if (taken := planned - spec.left_to_work(*cell, planned)) or worked:
        return taken
    minutes = sum(own.minutes or 0 for own in spec.part_absences(*cell) if own.is_sickness)
    barred = frozenset(spec.duties) - spec.left_to_work(*cell, frozenset(spec.duties))
    return frozenset(sorted(barred, key=lambda at: abs(spec.minutes[at] - minutes))[:1])


def _open_month(facts: Facts) -> tuple[date, date]:
    first, last = (cast(date, get(facts, (SETTINGS, OPEN, end))) for end in ("first", "last"))
    return first, last


def _entries(
    book: Book, sheet: str, spec: WardSpec, expected: list[date]
) -> tuple[list[date], dict[tuple[str, date], Any]]:
    """The dates of a grid, and its filled cells as they were typed."""
    names = [person.name for person in spec.staff]
    table = Table(book.tables[sheet].sheet, [NAME], grid=True)
    grid = read_grid(book, table, names, expected, leavers=True)
    rows = ((names[person], row) for person, row in grid.rows.items())
    cells = {(name, when): grid.read(row, when, text) for name, row in rows for when in grid.dates}
    return list(grid.dates), {cell: value for cell, value in cells.items() if value}
