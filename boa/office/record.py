"""A ward's or an exam office's record: the one way to change it, and to read it."""

import logging
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from logging.handlers import BufferingHandler
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, ValidationError

from boa.domains import formats
from boa.model.dated import Origin
from boa.model.earlier_files import spare_name
from boa.model.errors import InputError, suggestion
from boa.model.findings import Severity
from boa.model.headings import gap_outlook
from boa.model.problem import Problem
from boa.model.scored import Scored
from boa.office import merging, publishing, workbooks
from boa.office.facts import SETTINGS, Changes, Facts, applied, get
from boa.office.plan import Home, Json, Plan, Several, Step, action, actions_of
from boa.office.store import FORMAT, Store, connected, format_of, record_file, spare_copy
from boa.office.table_actions import Tables, confirming
from boa.office.upgrading import OldWork
from boa.search.result import Result
from boa.search.solve import solve
from boa.tables.book import Book
from boa.tables.sources import WORKBOOKS
from boa.tables.writing import write_book

Seconds = Annotated[float, Field(gt=0, le=3600)]
_KINDS = {"ward": "boa.office.ward_actions:Ward", "exams": "boa.office.exam_actions:Exams"}
_KIND, _ZONE = (SETTINGS, "", "kind"), "time zone"
_MOST_WARNINGS = 1000


def open_record(workbook: str | Path) -> "Record":
    """The record of a ward's or an exam office's workbook, which is kept in a file beside it."""
    return Record(Path(workbook))


def load(workbook: Path) -> Problem[Any]:
    """The problem as the page has it. Nothing is written."""
    with Record(workbook, keep=False) as record:
        return record.problem


class Record:
    """Everything that is known of a ward or an exam office. See `do`.

    Args:
        workbook: It is only ever read. What is saved in it is taken into the record.
        keep: Whether to write the record's file, and not only read it.
        clock: Gives the time.
    """

    def __init__(
        self, workbook: Path, keep: bool = True, clock: Callable[[], datetime] = datetime.now
    ) -> None:
        self.path, self._keep, self._clock = workbook.resolve(), keep, clock
        self.version, self.notes = 0, list[str]()
        self.blocked: InputError | None = None
        """The workbook's faults, or the questions about it. Nothing is done until they are gone."""
        self.result: Result | None = None
        self.written: list[Path] = []
        self._answers: set[str] = set()
        self._stamps: object = None
        self._solved: Facts | None = None
        self._plan: Plan | None = None
        self._old: OldWork | None = None
        self.store = self._opened(record_file(self.path))
        kind = str(get(self.store.facts, _KIND))
        if not kind and (not workbook.is_file() or workbook.suffix.lower() in (*WORKBOOKS, ".csv")):
            kind = formats.recognise(workbook)
        if kind not in _KINDS:
            raise InputError(f"{workbook} is not a ward's or an exam office's workbook.")
        self.kind: type[Plan] = resolve_name(_KINDS[kind])
        self._shown_as = workbook
        self.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with closing(self.store):
            self.store.copy()

    @property
    def plan(self) -> Plan:
        if self._plan is None:
            assert self.blocked is not None
            raise self.blocked
        return self._plan

    @property
    def problem(self) -> Problem[Any]:
        """What a solve is given, and what `boa.load` gives for the workbook."""
        return self._current().problem()

    @property
    def schedule(self) -> Scored:
        """The schedule as it stands, with its `solution` and its `score`."""
        return self._current().scored

    def actions(self) -> dict[str, Callable[..., Any]]:
        if self.blocked:
            return {"answer": self.answer}
        return actions_of(self) | actions_of(self.plan) | actions_of(Tables(self.plan))

    def do(self, action: str, /, confirm: Sequence[str] = (), **arguments: Any) -> Json:
        """Do one of the `actions`, such as `do("absence", who="Ada", days="5 Mar", words="sick")`.

        Args:
            action: Its name.
            confirm: The lines that answer the readers' questions about unusual values.
            arguments: Its own.
        """
        self.refresh()
        if action not in (actions := self.actions()):
            raise self.blocked or InputError(
                f"There is no action '{action}'. {suggestion(action, actions)}"
            )
        with explaining_arguments():
            outcome = actions[action](**arguments)
        if not isinstance(outcome, Step):
            return outcome or {}
        self.take(outcome._replace(changes=outcome.changes | confirming(list(confirm))))
        return {"notes": self.notes}

    def refresh(self) -> None:
        """Catch up with other programs, with the workbook and with the clock."""
        stamps = [workbooks.stamp(path) for path in self._followed.values()]
        if self.store.catch_up() or stamps != self._stamps:
            self._stamps, self.blocked = stamps, None
            try:
                self._take_in_workbooks()
            except InputError as error:
                self.blocked = error
            self.version += 1
        elif (before := self._plan) and before.now != self._now():
            self._plan = self.kind(before.home, before.facts, self._now(), before)
            self.version += not before.faults and before.past != self._plan.past

    def take(self, step: Step) -> None:
        plan = self.plan
        changes = plan.settled(step.changes)
        after = plan.with_changes(changes)
        known = len(plan.faults.faults) if plan.faults else 0
        if step.is_checked and after.faults and len(after.faults.faults) > known:
            raise after.faults
        self.store.take(step.label, changes)
        self._plan, self.notes = after, list(step.notes)
        self.version += 1

    def keep(self, label: str, changes: Changes, kept: Json | None = None) -> None:
        """A step that is not checked."""
        self.store.take(label, changes, kept or {})
        self._show()

    def adopt(self, plan: Plan, result: Result) -> None:
        """Take the schedule of a search, which was given this plan."""
        if result.score.of(Severity.UNFINISHED):
            raise InputError(result.score.shortcomings)
        self.refresh()
        step, is_current = plan.holding(result.solution), plan.facts == self.plan.facts
        said = [
            "The solve found nothing better."
            * np.array_equal(plan.scored.solution, result.solution),
            "The record changed during the solve. Solve again to meet it." * (not is_current),
            "It is proved that there is none better round these pins." * result.optimal,
            *result.impossibilities,
            gap_outlook(result.score, result.least_shortfall, result.optimal),
        ]
        self.take(step._replace(notes=[*step.notes, *filter(None, said)], is_checked=False))
        self.result, self._solved = result, self.plan.facts if is_current else None

    def remember(self, scored: Scored) -> tuple[publishing.Diaries, list[list[str]]]:
        """Add a publication. It gives what had been told before, and the changes to that."""
        plan = self.plan
        told, diaries = publishing.last_told(plan), publishing.diaries_of(plan, scored)
        changes = list(publishing.changes(told, diaries))
        self.store.publish(
            self._now(), plan.span, (plan.telling(scored), publishing.packed(diaries), changes)
        )
        self.store.copy()
        self._show()
        return told, changes

    @action
    def answer(self, choices: Several) -> None:
        """Answer the questions about a workbook that was saved."""
        self._answers.update(choices)
        self._stamps = None
        self.refresh()

    @action
    def status(self) -> Json:
        """Give the cost and the findings of the schedule as it stands."""
        score = self.plan.scored.score
        findings = [finding.sentence for finding in score.findings]
        points = {"cost": score.cost, "tiers": score.tiers}
        return points | {"shortcomings": score.shortcomings, "findings": findings}

    @action
    def undo(self) -> None:
        """Take back the last step. What was published stays published."""
        self._turn(back=True)

    @action
    def redo(self) -> None:
        """Take again the step that was undone."""
        self._turn(back=False)

    @action
    def solve(self, seconds: Seconds | None = None, evaluations: int | None = None) -> Json:
        """Search for a schedule round the pins, and keep it."""
        plan, jobs = self.plan, 1 if evaluations else None
        limits: Json = {"time": seconds, "evaluations": evaluations, "jobs": jobs}
        self.adopt(plan, solve(plan.problem(), start=plan.start, seed=self.version, **limits))
        return {"notes": self.notes, "shortcomings": self.plan.scored.score.shortcomings}

    @action
    def changes(self, number: int | None = None) -> Json:
        """List each person's changes since she was last told, or those of a publication."""
        plan = self.plan
        if number is None:
            told = publishing.last_told(plan)
            listed = list(publishing.changes(told, publishing.diaries_of(plan, plan.scored)))
        elif own := [own for own in plan.publications if own.number == number]:
            listed = self.store.part(own[0], "changes")
        else:
            raise InputError(f"There is no publication {number}.")
        return {"changes": listed}

    @action
    def export(self) -> Json:
        """Write a draft of the files. Nothing counts as published."""
        return self._write(self._beside("draft"))

    @action
    def publish(self, zone: str = "") -> Json:
        """Write the final files and the calendars. From then on, changes are listed and few."""
        from boa.tables.calendars import time_zone  # Slow to import.

        plan, folder = self.plan, self._beside("published")
        known = time_zone(zone) if (zone := zone or self.store.kept(_ZONE)) else None
        own = folder / f"{plan.span[0]} number {len(plan.publications) + 1}"
        answer = self._write(own)
        told, _ = self.remember(plan.scored)
        self.store.take("", {}, {_ZONE: zone})
        publishing.revise_calendars(plan, folder / publishing.CALENDARS, told, known)
        return answer | {"calendars": str(folder / publishing.CALENDARS)}

    @action
    def read_published(self, path: Path) -> None:
        """Start from a roster or a timetable that is already out."""
        changes, scored = self.plan.from_file(path)
        self.take(Step(f"Open {path.name}", changes))
        self.remember(scored)

    @action
    def workbook(self) -> Json:
        """Write a workbook with all that the record has. What you save in it is taken in."""
        plan, path, mark = self.plan, self._followed["copy"], secrets.token_hex(4)
        self.notes = []
        with _noting_warnings(self.notes):
            write_book(path, list(workbooks.pages(plan, mark)))
        reading = self.kind.read_workbook(Book(path))
        base = merging.identified(reading, {}, plan.tables, plan.schema, ())
        self.keep("", {}, {f"base {mark}": base, "digest copy": workbooks.digest(path)})
        self.written = [path]
        return {"path": str(path), "notes": self.notes}

    @property
    def _followed(self) -> dict[str, Path]:
        return {"workbook": self._shown_as, "copy": workbooks.copy_of(self.path)}

    def _opened(self, path: Path) -> Store:
        self._is_new = (
            not spare_copy(path).exists()
            if path.exists() and not path.stat().st_size
            else not path.exists()
        )
        if self._is_new:
            return Store(path)
        with closing(connected(path)) as file:
            if format_of(file) == FORMAT:
                return Store(path, file)
            self._old, self._is_new = OldWork(path, file), True
            return Store(path)

    def _take_in_workbooks(self) -> None:
        if not self.store.is_on_disk and self._keep and not self._is_new:
            self.store.stay_in(is_new=False)
        if self._old:
            self.store, self._plan = Store(self.store.path), None
        if self.store.facts:
            self._show()
        for role, path in self._followed.items():
            is_first = not self.store.facts
            digest = workbooks.digest(path)
            is_ours = role == "workbook" or self.store.has("digest copy")
            if is_first or (is_ours and digest and digest != self.store.kept(f"digest {role}")):
                self._take_in(path, {f"digest {role}": digest})
        if self._old:
            self.notes = self._old.replay(self, self._answers)
        if not self.store.is_on_disk and self._keep:
            if self._old:
                old = self.store.path.with_name(f"{self.store.path.name}-0.2.0")
                old = spare_name(old) if old.exists() else old
                old.touch(0o600)
                old.write_bytes(self.store.path.read_bytes())
            self.store.stay_in(is_new=True)
        self._old = None
        self._answers.clear()

    def _take_in(self, path: Path, kept: Json) -> None:
        book, schema, answers = Book(path), self.kind.schema, self._answers
        reading, plan = self.kind.read_workbook(book), self._plan
        base_name = f"base {workbooks.mark_of(path)}"
        base_name = base_name if self.store.has(base_name) else "base "
        base, ours = self.store.kept(base_name) or {}, plan.tables if plan else {}
        theirs = merging.identified(reading, base, ours, schema, answers)
        changes = merging.merged(base, theirs, ours, reading.days, schema, answers)
        if plan is None:
            origin = Origin.of(reading.title, book.files)
            for part in ("title", "is_named", "home"):
                changes[SETTINGS, "origin", part] = getattr(origin, part)
            changes[_KIND] = self.kind.kind
        first = plan or self.kind(self._home(), applied({}, changes), self._now(), None)
        label = f"Take in {path.name}" if plan else ""
        self.keep(label, first.settled(changes), kept | {base_name: theirs})
        self.notes = [f"What you saved in {path.name} was taken in."] * bool(plan and changes)

    def _home(self) -> Home:
        inputs = (*workbooks.files_of(self.path), self.store.path)
        return self._plan.home if self._plan else Home(self.store, self.path.stem, inputs)

    def _show(self) -> None:
        self._plan = self.kind(self._home(), self.store.facts, self._now(), self._plan)
        self.version += 1

    def _now(self) -> datetime:
        return self._clock().replace(second=0, microsecond=0)

    def _current(self) -> Plan:
        self.refresh()
        if self.blocked:
            raise self.blocked
        return self.plan

    def _turn(self, back: bool) -> None:
        self.store.turn(back)
        self.notes = []
        self._show()

    def _beside(self, purpose: str) -> Path:
        return self.path.with_name(f"{self.path.stem} {purpose}")

    def _write(self, folder: Path) -> Json:
        plan, notes = self.plan, list[str]()
        if plan.is_empty:
            raise InputError(f"There is no {plan.noun} yet. Solve first.")
        result = self.result if self._solved == plan.facts else None
        with _noting_warnings(notes):
            self.written = publishing.write_files(plan, folder, result, self.changes()["changes"])
        files = [path.relative_to(folder).as_posix() for path in self.written]
        return {"folder": str(folder), "files": files, "notes": notes}


@contextmanager
def explaining_arguments() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults = (f"{fault['loc'][0]}: {fault['msg']}." for fault in error.errors())
        raise InputError(*faults) from None


@contextmanager
def _noting_warnings(notes: list[str]) -> Iterator[None]:
    """Collect what boa logs, such as that an earlier file was kept under another name."""
    handler, logger = BufferingHandler(_MOST_WARNINGS), logging.getLogger("boa")
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        notes += [record.getMessage() for record in handler.buffer]
