"""What all the tabs share: the start page, and the record that is open."""

import base64
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Any, Literal

from pydantic import validate_call

from boa.domains import formats
from boa.editor.learning import Learning
from boa.editor.solving import Solving
from boa.editor.uploads import MOST_BYTES, Upload
from boa.model.errors import InputError
from boa.office.merging import Unanswered
from boa.office.plan import Json
from boa.office.record import Record, Seconds, explaining_arguments
from boa.office.store import Damaged, record_file, restore
from boa.office.table_actions import Tables
from boa.office.upgrading import LEARNED
from boa.search.result import Result
from boa.tables.sources import WORKBOOKS, sources

_WHILE_SOLVING = ("cover", "why", "swap", "where", "find", "duties", "table", "absences", "changes")


class Editor:
    """Any thread may call it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record: Record | None = None
        self.solving: Solving | None = None
        self._lock = RLock()
        self._openings = 0
        self._damaged: tuple[Path, Damaged] | None = None

    def pulse(self) -> Json:
        """It never waits. When its `version` changes, a tab asks for the view."""
        record, solving = self.record, self.solving
        return {
            "version": [self._openings, record.version if record else 0],
            "solving": solving and solving.status,
        }

    def view(self) -> Json:
        with self._lock:
            shown = {"workspace": _shown(self.record)} if self.record else {"start": self._start()}
            return self.pulse() | shown

    def act(self, action: str, opening: int, arguments: Json) -> Json:
        """Do what a tab asks. Its `opening` says which workbook it had in mind."""
        if action == "stop":
            return self.stop()
        with self._lock:
            if opening != self._openings:
                raise InputError("Another tab has opened a different workbook. Nothing was done.")
            if self.solving and action not in _WHILE_SOLVING:
                raise InputError("Stop the solve first.")
            own: list[Callable[..., Any]] = [self.open, self.close, self.example, self.restore]
            own += [self.solve, self.read_published] if self.record else []
            actions = {act.__name__: act for act in own} | Learning(self).actions()
            if action in actions:
                with explaining_arguments():
                    return validate_call(actions[action])(**arguments) or {}
            if self.record is None:
                raise InputError("Open a workbook first.")
            return self.record.do(action, **arguments)

    def refresh(self) -> None:
        with self._lock:
            if self.record:
                self.record.refresh()

    def written(self, number: int) -> Path | None:
        """One of the files that were last written. No other file is ever sent."""
        files = self.record.written if self.record else []
        return files[number] if number < len(files) and files[number].is_file() else None

    def page(self, name: str) -> bytes | None:
        """About what was learned: from the past `rosters`, or by the last `search`."""
        from boa.report import render_report  # Matplotlib is slow to import.

        with self._lock:
            if not (record := self.record):
                return None
            result = record.result
            page = (
                record.store.kept(LEARNED)
                if name == "rosters"
                else result and render_report(result)
            )
            return page.encode(errors="replace") if page else None

    def open(self, path: str) -> Json:
        """A file with none of a workbook's sheets may be a past roster, and is sent back as one."""
        # Windows puts quotation marks round a path that it copies.
        chosen = self.folder / os.path.expanduser(path.strip('"'))  # noqa: PTH111
        if not os.path.exists(chosen):  # noqa: PTH110 (These two never raise on a strange name.)
            raise InputError(f"{chosen} does not exist.")
        if self.record and self.record.path == chosen.resolve():
            return {}
        try:
            opened, damaged = Record(chosen), None
        except Damaged as error:
            opened, damaged = None, (chosen, error)
        except formats.UnknownSheets:
            if chosen.is_dir() or chosen.stat().st_size > MOST_BYTES // 2 or not sources(chosen):
                raise
            content = base64.b64encode(chosen.read_bytes()).decode()
            return {"rosters": [{"name": chosen.name, "content": content}]}
        self.close()
        self.record, self._damaged = opened, damaged
        self._openings += 1
        return {}

    def restore(self) -> None:
        if self._damaged:
            restore(record_file(self._damaged[0].resolve()))
            self.open(str(self._damaged[0]))

    def close(self) -> None:
        with self._lock:
            if record := self.record:
                self.record = self.solving = None
                self._openings += 1
                record.close()

    def example(self, kind: Literal["ward", "exams"]) -> None:
        formats.write_example(kind, path := self.new_workbook(f"example {kind}"))
        self.open(str(path))

    def open_learned(self, path: Path, page: str, notes: list[str]) -> None:
        """Open a workbook that was just learned, with the page about it and what to say."""
        self.open(str(path))
        self._record.store.take("", {}, {LEARNED: page})
        self._record.notes = notes
        self._record.version += 1

    def new_workbook(self, name: str) -> Path:
        """A path in the folder that nothing has taken. An old record is never adopted."""
        number, path = 1, self.folder / f"{name}.xlsx"
        while path.exists() or record_file(path).exists():
            path = self.folder / f"{name} {(number := number + 1)}.xlsx"
        return path

    def read_published(self, file: Upload) -> None:
        with TemporaryDirectory(prefix="boa-") as scratch:
            try:
                self._record.do(
                    "read_published", path=file.saved_in(folder := Path(scratch, "out"))
                )
            except InputError as error:
                place = rf"{re.escape(str(folder))}[/\\]"
                raise InputError(*(re.sub(place, "", fault) for fault in error.faults)) from None

    def solve(self, seconds: Seconds | None = None) -> None:
        record, began = self._record, time.monotonic()
        problem = record.problem
        spent = time.monotonic() - began
        self.solving = Solving(record.plan, problem, seconds, spent, record.version, self._finish)
        self.solving.thread.start()
        record.version += 1

    def stop(self) -> Json:
        if (solving := self.solving) and self.record:
            solving.stop()
            if not solving.has_schedule:  # There is nothing to wait for.
                self.solving = None
                self.record.version += 1
        return {}

    def finish_solving(self) -> None:
        """Stop, and wait until the best schedule so far is kept."""
        self.stop()
        if solving := self.solving:
            solving.thread.join()

    @property
    def _record(self) -> Record:
        assert self.record is not None
        return self.record

    def _finish(self, solving: Solving, result: Result | str) -> None:
        with self._lock:
            if solving is not self.solving:
                return
            try:
                if isinstance(result, str):
                    raise InputError(result)
                self._record.adopt(solving.plan, result)
            except InputError as error:
                self._record.notes = list(error.faults)
            finally:
                self._record.version += 1
                self.solving = None

    def _start(self) -> Json:
        names = (path.name for path in self.folder.iterdir() if path.suffix.lower() in WORKBOOKS)
        workbooks = (n for n in names if not n.startswith((".", "~$")) and "(to edit)" not in n)
        workbooks = (name for name in workbooks if not name.endswith(".answers.xlsx"))
        damaged = self._damaged and {"name": self._damaged[0].name, "offer": self._damaged[1].offer}
        return {"folder": str(self.folder), "workbooks": sorted(workbooks), "damaged": damaged}


def _shown(record: Record) -> Json:
    blocked, store = record.blocked, record.store
    questions = blocked.questions if isinstance(blocked, Unanswered) else []
    shown = store.labels() | {
        "path": str(record.path),
        "name": record.path.name,
        "kind": record.kind.kind,
        "noun": record.kind.noun,
        "blocked": blocked.faults if blocked and not questions else [],
        "questions": [own._asdict() for own in questions],
        "notes": record.notes,
        "learned": store.has(LEARNED),
        "searched": record.result is not None,
        "publications": [own._asdict() for own in store.publications],
    }
    if blocked:
        return shown | {"faults": [], "sheets": [], "plan": None}
    plan, faults = record.plan, record.plan.faults
    return (
        shown
        | plan.overview()
        | {
            "sheets": list(Tables(plan).columns),
            "faults": faults.faults if faults else [],
            "claims": getattr(faults, "claims", []),
            "plan": None if faults else plan.view(),
        }
    )
