"""Learning a ward from past rosters: first the check of what was read, and then the workbook."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from boa.domains.ward.learning import answers as answer_files
from boa.domains.ward.learning.checklist import Answers, Checklist, Topic, Unanswered
from boa.domains.ward.learning.grids.reader import canvas_of, sheets_of
from boa.domains.ward.learning.learner import learn, read
from boa.domains.ward.learning.past import LEAVE, Past
from boa.domains.ward.learning.trial import MOST_PEOPLE
from boa.editor.uploads import Upload
from boa.model.errors import InputError
from boa.report.learned_ward import render_learning_report

if TYPE_CHECKING:
    from boa.editor.editor import Editor

_DAYS_SHOWN = 35
_MOST_ROWS, _MOST_COLUMNS, _MOST_CELLS, _LONGEST_CELL = 500, 400, 30_000, 60


class Answer(BaseModel):
    topic: Topic
    subject: str
    answer: str


class Learning:
    def __init__(self, editor: "Editor") -> None:
        self._editor = editor

    def actions(self) -> dict[str, Callable[..., Any]]:
        """By the names that the page uses."""
        return {act.__name__: act for act in (self.read_rosters, self.show_sheet, self.learn)}

    def read_rosters(
        self, files: list[Upload], answers: list[Answer] | None = None
    ) -> dict[str, Any]:
        """What boa reads in the files. With no `answers`, it takes those kept for this team."""
        with _saved(files) as rosters:
            checklist, past = _checked(rosters, _by_point(answers or []))
            kept = self._kept_for(checklist) if answers is None else None
            if kept:
                # Answers that no longer fit must not bar the way to giving new ones.
                with suppress(InputError):
                    checklist, past = _checked(rosters, answer_files.read_answers(kept))
        given = ((*point, answer) for point, answer in checklist.answers.items() if answer)
        return {
            "points": [asdict(point) | {"is_open": point.is_open} for point in checklist.points],
            "questions": [asdict(question) for question in checklist.grouped],
            "answers": [dict(zip(Answer.model_fields, each, strict=True)) for each in given],
            "notices": list(dict.fromkeys(checklist.notices)),
            "kept": kept and kept.name,
            "roster": past and _last_weeks(past),
        }

    def show_sheet(self, files: list[Upload], name: str) -> dict[str, Any]:
        """A sheet's cells, for pointing at. Of a large one, the beginning and the end."""
        with _saved(files) as rosters:
            if name not in (sheets := sheets_of(rosters)):
                raise InputError(f"There is no sheet {name}.")
            canvas = canvas_of(sheets[name][1], name)
        columns = _ends(canvas.width, _MOST_COLUMNS)
        rows = _ends(len(canvas.rows), min(_MOST_ROWS, _MOST_CELLS // max(1, len(columns))))
        cells = [[cell[:_LONGEST_CELL] for cell in canvas.texts(row, columns)] for row in rows]
        return {"rows": rows, "columns": columns, "cells": cells}

    def learn(self, files: list[Upload], answers: list[Answer] | None = None) -> None:
        """Write next month's workbook, with the answers beside it, and open it."""
        with _saved(files) as rosters:
            ward = learn(rosters, answers=_by_point(answers or []))
            path = self._editor.new_workbook(
                re.sub(r"[^\w ()-]+", " ", ward.name).strip() or "ward"
            )
            ward.write(path)
        answer_files.write_answers(answer_files.beside(path), ward.checklist)
        is_tested = len(ward.staff) <= MOST_PEOPLE
        test = [str(ward.self_test)] if is_tested and ward.self_test else []
        notes = [f"Learned from {ward.describe()}.", *test, *ward.notices]
        self._editor.open_learned(path, render_learning_report(ward, is_tested), notes)

    def _kept_for(self, checklist: Checklist) -> Path | None:
        """The latest answers in the folder that are about mostly the same people."""
        points = checklist.points
        topic = Topic.ROW if any(point.topic is Topic.ROW for point in points) else Topic.SHEET
        subjects = [(topic, point.subject) for point in points if point.topic is topic]
        files = self._editor.folder.glob(f"*{answer_files.ENDING}")
        for file in sorted(files, key=lambda file: -file.stat().st_mtime):
            with suppress(InputError):
                known = answer_files.read_answers(file)
                if 2 * sum(subject in known for subject in subjects) >= len(subjects):
                    return file
        return None


@contextmanager
def _saved(files: list[Upload]) -> Iterator[list[Path]]:
    """Each in a folder of its own, since two may have one name. No message names the folder."""
    with TemporaryDirectory(prefix="boa-") as scratch:
        try:
            yield [file.saved_in(Path(scratch, str(at))) for at, file in enumerate(files, 1)]
        except InputError as error:
            place = rf"{re.escape(scratch)}[/\\]\d+[/\\]"
            raise InputError(*(re.sub(place, "", fault) for fault in error.faults)) from None


def _ends(count: int, most: int) -> list[int]:
    return [at for at in range(count) if at < 0.8 * most or count - at <= 0.2 * most]


def _by_point(answers: list[Answer]) -> Answers:
    return {(each.topic, each.subject): each.answer.strip() for each in answers}


def _checked(rosters: list[Path], answers: Answers) -> tuple[Checklist, Past | None]:
    checklist = Checklist(answers)
    try:
        return checklist, read(rosters, checklist)[0]
    except Unanswered:
        return checklist, None


def _last_weeks(past: Past) -> dict[str, Any]:
    words = dict(enumerate(past.codes, 1)) | {LEAVE: "leave"}
    cells, families = (each[:, -_DAYS_SHOWN:].tolist() for each in (past.cells, past.families))
    return {
        "days": [f"{when:%a} {when.day} {when:%b}" for when in past.dates[-_DAYS_SHOWN:]],
        "rows": [
            {"name": name, "codes": [words.get(cell, "") for cell in row], "families": own}
            for name, row, own in zip(past.names, cells, families, strict=True)
        ],
    }
