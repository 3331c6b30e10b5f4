"""Learning a ward from past rosters, on the start page."""

import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from boa.editor.uploads import Upload
from boa.model.errors import InputError

if TYPE_CHECKING:
    from boa.editor.editor import Editor


class Learning:
    def __init__(self, editor: "Editor") -> None:
        self._editor = editor

    def actions(self) -> dict[str, Callable[..., Any]]:
        """By the names that the page uses."""
        return {"learn": self.learn}

    def learn(
        self,
        files: list[Upload],
        off: str = "",
        leave: str = "",
        work: str = "",
        start: str = "",
        sheets: str = "",
    ) -> None:
        """Write next month's workbook from past rosters, and open it. Lists have commas."""
        from boa.domains.ward.learning.learner import learn
        from boa.report.learned_ward import render_learning_report

        path = self._editor.new_workbook("ward")
        with TemporaryDirectory(prefix="boa-") as scratch:
            rosters = [file.saved_in(Path(scratch, str(at))) for at, file in enumerate(files)]
            try:
                ward = learn(
                    rosters,
                    off=_listed(off),
                    leave=_listed(leave),
                    work=_listed(work),
                    start=_listed(start),
                    sheets=_listed(sheets),
                    name=path.stem,
                )
            except InputError as error:
                place = rf"{re.escape(scratch)}[/\\]\d+[/\\]"
                raise InputError(*(re.sub(place, "", fault) for fault in error.faults)) from None
            ward.write(path)
        notes = [f"Learned from {ward.describe()}.", *ward.notices]
        self._editor.open_learned(path, render_learning_report(ward), notes)


def _listed(words: str) -> list[str]:
    return [word.strip() for word in words.split(",") if word.strip()]
