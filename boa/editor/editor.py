"""What all the tabs share: the start page, and the workbook that is open."""

import os
from collections.abc import Callable
from pathlib import Path
from threading import RLock
from typing import Any, Literal

from pydantic import ValidationError, validate_call

from boa.domains import formats
from boa.editor.exports import free_name
from boa.editor.learning import Learning
from boa.editor.plan import Json, Step
from boa.editor.workspace import LEARNED, Workspace
from boa.model.errors import InputError

_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


class Editor:
    """Any thread may call it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = RLock()
        self._workspace: Workspace | None = None
        self._openings = 0

    def pulse(self) -> Json:
        """It never waits. When its `version` changes, a tab asks for the view."""
        workspace = self._workspace
        solving = workspace and workspace.solving
        return {
            "version": [self._openings, workspace.revision if workspace else 0],
            "solving": solving and solving.status,
        }

    def view(self) -> Json:
        with self._lock:
            workspace = self._workspace
            shown = {"workspace": workspace.view()} if workspace else {"start": self._start_page()}
            return self.pulse() | shown

    def act(self, action: str, opening: int, arguments: Json) -> Json:
        """Do what a tab asks. Its `opening` says which workbook it had in mind."""
        if action == "stop" and self._workspace:
            self._workspace.stop()
            return {}
        with self._lock:
            if opening != self._openings:
                raise InputError("Another tab has opened a different workbook. Nothing was done.")
            workspace = self._workspace
            own = self.open, self.close, self.example
            actions: dict[str, Callable[..., Any]] = {act.__name__: act for act in own}
            actions |= Learning(self).actions()
            is_busy = workspace and workspace.solving
            if workspace and (is_busy or action not in actions):
                workspace.reload_if_saved()
                actions = workspace.actions()
            if action not in actions:
                raise InputError("Stop the solve first." if is_busy else f"No action '{action}'.")
            try:
                outcome = validate_call(actions[action])(**arguments)
            except ValidationError as error:
                faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
                raise InputError(*faults) from None
            if workspace and isinstance(outcome, Step):
                workspace.take(outcome)
                return {}
            return outcome or {}

    def reload_if_saved(self) -> None:
        with self._lock:
            if self._workspace:
                self._workspace.reload_if_saved()

    def written(self, number: int) -> Path | None:
        """One of the files of the last export. No other file is ever sent."""
        files = self._workspace.written if self._workspace else []
        return files[number] if number < len(files) and files[number].is_file() else None

    def page(self, name: str) -> bytes | None:
        """About what was learned: from the past `rosters`, or by the last `search`."""
        from boa.report import render_report  # Matplotlib is slow to import.

        with self._lock:
            if not (workspace := self._workspace):
                return None
            if name == "rosters":
                return workspace.history.kept(LEARNED)
            result = workspace.result
            return render_report(result).encode(errors="replace") if result else None

    def open(self, path: str) -> None:
        # Windows puts quotation marks round a path that it copies.
        chosen = self.folder / os.path.expanduser(path.strip('"'))  # noqa: PTH111
        if not os.path.exists(chosen):  # noqa: PTH110 (These two never raise on a strange name.)
            raise InputError(f"{chosen} does not exist.")
        if self._workspace and self._workspace.path == chosen.resolve():
            return
        opened = Workspace(chosen, self._lock)
        self.close()
        self._workspace = opened
        self._openings += 1

    def close(self) -> None:
        with self._lock:
            if self._workspace:
                self._workspace.close()
                self._workspace = None
                self._openings += 1

    def finish_solving(self) -> None:
        """Stop, and wait until the best schedule so far is kept."""
        if workspace := self._workspace:
            workspace.stop()
            if solving := workspace.solving:
                solving.thread.join()

    def example(self, kind: Literal["ward", "exams"]) -> None:
        path = free_name(self.folder / f"example {kind}.xlsx")
        formats.write_example(kind, path)
        self.open(str(path))

    def open_learned(self, path: Path, page: str, notes: list[str]) -> None:
        """Open a workbook that was just learned, with the page about it and what to say."""
        self.open(str(path))
        assert self._workspace is not None
        self._workspace.history.keep(LEARNED, page.encode(errors="replace"))
        self._workspace.outcome = notes
        self._workspace.revision += 1

    def new_workbook(self, name: str) -> Path:
        """A path in the folder that nothing has taken."""
        return free_name(self.folder / f"{name}.xlsx")

    def _start_page(self) -> Json:
        names = (path.name for path in self.folder.iterdir() if path.suffix.lower() in _SUFFIXES)
        workbooks = sorted(name for name in names if not name.startswith((".", "~$")))
        return {"folder": str(self.folder), "workbooks": workbooks}
