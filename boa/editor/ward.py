"""A ward's roster in the editor."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field

from boa.domains.ward.daily.answers import news
from boa.domains.ward.daily.overlay import with_pins, with_requests
from boa.domains.ward.daily.trials import Move, read
from boa.domains.ward.daily.working_roster import WorkingRoster, open_roster
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.names import Entry, ShiftWords
from boa.domains.ward.sheets.parts import Request
from boa.domains.ward.sheets.problem import SheetWard
from boa.domains.ward.sheets.replanning import Cell, by_person
from boa.domains.ward.sheets.roster import Roster, shift_colour
from boa.editor.exports import free_name
from boa.editor.plan import Draft, Json, Plan, Step
from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.model.words import counted, listed
from boa.tables import cells
from boa.tables.times import short_date

if TYPE_CHECKING:
    from boa.domains.ward.daily.next_period import NextPeriod


class WardDraft(Draft, frozen=True):
    """A cell is known by its key, such as "2027-03-15 Ada"."""

    shifts: dict[str, str] = Field(default_factory=dict)
    pins: frozenset[str] = frozenset()
    requests: dict[str, tuple[str, str]] = Field(default_factory=dict)
    """What was typed, and what the workbook had then. If that has changed since, it is newer."""


class WardPlan(Plan[WardDraft]):
    kind, noun, draft_type = "ward", "roster", WardDraft
    scored: WorkingRoster

    def __init__(self, problem: SheetWard, draft: WardDraft, earlier: Self | None = None) -> None:
        self.given, self.draft, spec = problem, draft, problem.spec
        self._words = ShiftWords(spec.shifts, spec.absences)
        self._cells = {
            f"{when} {person.name}": (at, day)
            for at, person in enumerate(spec.staff)
            for day, when in enumerate(spec.dates)
        }
        self.problem: SheetWard
        self._lost: list[str] = []
        self._typed = self._typed_requests()
        if earlier and earlier.given is problem and earlier._typed == self._typed:
            self.problem = earlier.problem
        else:
            self.problem = with_requests(problem, self._typed)
        solution = self._solution()
        # Which breaches a sickness excuses depends on the sick person's row, and on no other.
        sick = sorted({person for person, _ in self.problem.spec.sickness})
        if (
            earlier
            and earlier.problem is self.problem
            and np.array_equal(earlier.scored.solution[sick], solution[sick])
        ):
            self.scored = WorkingRoster(earlier.scored.problem, solution)
        else:
            self.scored = open_roster(self.problem, solution)

    @property
    def is_empty(self) -> bool:
        return not self.scored.solution.any()

    def edits(self) -> dict[str, Callable[..., Step]]:
        return {"type": self.type, "pin": self.pin, "request": self.request}

    def questions(self) -> dict[str, Callable[..., Json]]:
        return {"cover": self.cover, "why": self.why, "swap": self.swap}

    def type(self, entries: dict[str, str]) -> Step:
        """A typed shift is pinned, so that no solve loses it. An absence is a request."""
        draft = self.draft
        shifts, pins, requests = dict(draft.shifts), set(draft.pins), dict(draft.requests)
        for key, typed in entries.items():
            cell, words = self._cell(key), cells.tidy(typed)
            entry = read(self._words.entry, words) if words else Entry(OFF)
            shifts[key] = self._code(entry.shift)
            if entry.absence:
                requests[key] = words, self._workbook_words(cell)
                pins.discard(key)
                continue
            pins.add(key)
            if any(request.is_absence for request in self._typed.get(cell, ())):
                del requests[key]
        changed = draft.but(shifts=shifts, pins=frozenset(pins), requests=requests)
        return Step(f"Edit {self._in_words(entries)}", changed)

    def pin(self, keys: list[str], pinned: bool) -> Step:
        pins = self.draft.pins.union(keys) if pinned else self.draft.pins.difference(keys)
        label = f"{'Pin' if pinned else 'Unpin'} {self._in_words(keys)}"
        return Step(label, self.draft.but(pins=pins))

    def request(self, keys: list[str], words: str) -> Step:
        """As in a cell of Requests. It frees the cell, which the next solve may have to change."""
        words, draft = cells.tidy(words), self.draft
        is_away = any(request.is_absence for request in read(self._words.requests, words))
        typed = {key: (words, self._workbook_words(self._cell(key))) for key in keys}
        changed = draft.but(
            requests=draft.requests | typed,
            shifts=draft.shifts | dict.fromkeys(keys if is_away else (), ""),
            pins=draft.pins.difference(keys),
        )
        return Step(f"Request for {self._in_words(keys)}", changed)

    def cover(self, day: str, shift: str = "", instead_of: str = "") -> Json:
        answer = self.scored.who_can_cover(day, shift, instead_of=instead_of)
        leaving = {f"{answer.day} {instead_of}": ""} if instead_of else {}
        ways = [
            _way(one.sentence, one.reasons, leaving | {f"{answer.day} {one.name}": answer.shift})
            for one in answer.can
        ]
        cannot = [one.sentence for one in answer.cannot]
        return {"sentence": answer.sentence, "ways": ways, "cannot": cannot}

    def why(self, name: str, day: str) -> Json:
        answer = self.scored.why_refused(name, day)
        ways = [
            _way("; ".join(map(str, way.moves)), news(way.effect), _entries(way.moves))
            for way in (answer.alone, answer.with_others)
            if way
        ]
        return {"sentence": answer.sentence, "ways": ways, "cannot": []}

    def swap(self, one: str, other: str, days: list[str]) -> Json:
        if not days:
            raise InputError("Choose the days to swap.")
        answer = self.scored.swap(one, other, *days)
        way = _way("; ".join(map(str, answer.moves)), news(answer.effect), _entries(answer.moves))
        return {"sentence": answer.sentence, "ways": [way] * bool(answer.moves), "cannot": []}

    def pinned_problem(self) -> SheetWard:
        solution, replan = self.scored.solution, self.problem.replan
        was, past = (
            replan.published.shifts if replan else solution,
            replan.first_open if replan else 0,
        )
        if (days := np.nonzero((solution != was)[:, :past])[1]).size:
            raise InputError(
                f"You have changed {self.problem.spec.in_words(set(days.tolist()))}, which a solve "
                "would put back as published. Publish first, or let it change from an earlier day."
            )
        pinned = (self._cells[key] for key in self.draft.pins if key in self._cells)
        return with_pins(self.problem, {cell: int(solution[cell]) for cell in sorted(pinned)})

    def holding(self, solution: Schedule) -> WardDraft:
        rows, before = solution.tolist(), self.scored.solution.tolist()
        shifts = {key: self._code(rows[at][day]) for key, (at, day) in self._cells.items()}
        moved = (key for key, (at, day) in self._cells.items() if rows[at][day] != before[at][day])
        pins = self.draft.pins.difference(moved)
        return self.draft.but(shifts=self.draft.shifts | shifts, pins=pins, whole=True)

    def as_published(self) -> WardDraft:
        assert self.given.replan is not None
        published = self.given.replan.published
        typed = {
            key: (_spelt([published.absences[cell]]), self._workbook_words(cell))
            for key, cell in self._cells.items()
            if cell in published.absences and not self.problem.spec.is_away(*cell)
        }
        return self.holding(published.shifts).but(requests=self.draft.requests | typed)

    def write_next(self, workbook: Path) -> "NextPeriod":
        """Beside the workbook, and named after its first day."""
        stem = re.sub(r" \d{4}-\d\d-\d\d( \d+)?$", "", workbook.stem)
        name = f"{stem} {self.problem.date_range[1] + timedelta(1)}"
        suffix = "" if workbook.is_dir() else ".xlsm" if workbook.suffix == ".xlsm" else ".xlsx"
        return self.scored.write_next(free_name(workbook.with_name(name + suffix)))

    def layout(self) -> Json:
        spec, rows = self.problem.spec, self.scored.solution.tolist()
        roster, replan = Roster(spec, rows), self.problem.replan
        published = replan.published if replan else None
        grid = roster.grid()
        was = published.shifts.tolist() if published else rows
        table: list[list[Json]] = [[{"text": text} for text in row] for row in grid.cells]
        for key, (at, day) in self._cells.items():
            cell, asked = table[at][day], spec.requests.get((at, day), ())
            if key in self.draft.pins:
                cell["pinned"] = True
            if asked:
                cell["request"] = _spelt(asked)
                cell["wish"] = not all(request.is_absence for request in asked)
                cell["refused"] = any(rows[at][day] not in request.choices for request in asked)
            if published and day in published.days and was[at][day] != rows[at][day]:
                cell["was"] = self._code(was[at][day]) or "off"
        return {
            "names": grid.rows,
            "days": [
                {"date": str(when), "label": label, "weekend": when.weekday() in spec.weekend}
                for when, label in zip(spec.dates, grid.columns, strict=True)
            ],
            "shifts": [
                {"code": s.code, "name": f"{s.name} {s.times}".strip(), "colour": shift_colour(at)}
                for at, s in spec.shifts.items()
            ],
            "absences": list(dict.fromkeys(["leave", "sick", *spec.absences])),
            "cells": table,
            "totals": grid.beside,
            "cover": self._cover(roster),
            "notes": [*self._lost, *self._unknown_to_workbook()],
        }

    def _unknown_to_workbook(self) -> Iterator[str]:
        workbook = self.given.workbook
        own = (c for c, asked in self._typed.items() if asked != workbook.requests.get(c, ()))
        if people := [f"{name} ({days})" for name, days in by_person(workbook, own)]:
            yield (
                "These requests are only here, and not in the workbook, so `boa solve` and the "
                f"other commands do not see them: {listed(people, 10)}."
            )

    def _cover(self, roster: Roster) -> list[Json]:
        spec = roster.spec
        missing = {(shift, day): 0 for shift in spec.shifts for day in spec.days}
        for need in () if self.is_empty else spec.needs:
            slot = need.shift, need.day
            missing[slot] = max(missing[slot], need.minimum - roster.present(need))
        return [
            {
                "code": spec.shifts[shift].code,
                "counts": counts,
                "missing": [missing[shift, day] for day in spec.days],
            }
            for shift, counts in roster.counts().items()
        ]

    def _solution(self) -> Schedule:
        spec = self.given.spec
        numbers = {"": OFF} | {shift.code: at for at, shift in spec.shifts.items()}
        solution, gone = np.full((len(spec.staff), len(spec.dates)), OFF, np.int8), set()
        for key, cell in self._cells.items():
            if (code := self.draft.shifts.get(key, "")) in numbers:
                solution[cell] = numbers[code]
            else:
                gone.add(code)
        self._lost += [f"{code} is no longer a shift, so its cells are empty." for code in gone]
        return solution

    def _typed_requests(self) -> dict[Cell, tuple[Request, ...]]:
        typed = {}
        for key, (words, then) in self.draft.requests.items():
            if (cell := self._cells.get(key)) and then == self._workbook_words(cell):
                try:
                    typed[cell] = self._words.requests(words)
                except cells.CellError as error:
                    self._lost.append(f"Not used, for {self._in_words([key])}: {error}")
        return typed

    def _workbook_words(self, cell: Cell) -> str:
        return _spelt(self.given.workbook.requests.get(cell, ()))

    def _code(self, choice: int) -> str:
        return "" if choice == OFF else self.given.spec.shifts[choice].code

    def _cell(self, key: str) -> Cell:
        if key not in self._cells:
            raise InputError(f"The roster has no cell for {cells.quoted(key)}.")
        return self._cells[key]

    def _in_words(self, keys: Iterable[str]) -> str:
        found, spec = [self._cell(key) for key in keys], self.given.spec
        if len(found) != 1:
            return counted(len(found), "cell")
        return f"{spec.staff[found[0][0]].name}, {short_date(spec.dates[found[0][1]])}"


def _spelt(requests: Iterable[Request]) -> str:
    """Words that Requests would read as these."""
    return "; ".join(own.own_code or ("sick" if own.is_sickness else own.words) for own in requests)


def _entries(moves: Iterable[Move]) -> dict[str, str]:
    return {f"{move.day} {move.name}": move.after for move in moves}


def _way(sentence: str, details: list[str], entries: dict[str, str]) -> Json:
    """Something that the page offers to do, by typing `entries`."""
    return {"sentence": sentence, "details": details, "entries": entries}
