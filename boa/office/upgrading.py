"""The work that the editor of release 0.2.0 kept: whole drafts, by names, and published files."""

import json
import sqlite3
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, cast

from boa.model.errors import MALFORMED, InputError
from boa.office.facts import Changes, applied, difference
from boa.office.merging import Unanswered, renamed
from boa.office.names import link
from boa.office.plan import Json
from boa.office.store import Damaged

if TYPE_CHECKING:
    from boa.office.exam_actions import Exams
    from boa.office.record import Record
    from boa.office.ward_actions import Ward

LEARNED = "learned.html"


class OldWork:
    def __init__(self, path: Path, file: sqlite3.Connection) -> None:
        try:
            steps = file.execute("SELECT label, draft, undone FROM steps ORDER BY number")
            self._steps = [
                (label, dict(json.loads(draft)), undone) for label, draft, undone in steps
            ]
            self._files = dict(file.execute("SELECT name, content FROM files"))
        except (sqlite3.Error, *MALFORMED):
            raise Damaged(path) from None
        self._path = path

    def replay(self, record: "Record", answers: Collection[str]) -> list[str]:
        """Take every step again, so that each can still be undone. It gives what to tell."""
        try:
            return self._replay(record, answers)
        except InputError:
            raise
        except MALFORMED:
            raise Damaged(self._path) from None

    def _replay(self, record: "Record", answers: Collection[str]) -> list[str]:
        first, store, notes, out = record.plan, record.store, [], {""}
        is_ward = first.kind == "ward"
        new_names = self._new_names(record, answers) if is_ward else {}
        for label, draft, _ in self._steps:
            own = (
                _ward(cast("Ward", first), draft, new_names)
                if is_ward
                else _exams(cast("Exams", first), draft)
            )
            if draft.get("since"):
                own |= first.change_from(draft["since"]).changes
            record.keep(label or "", difference(store.facts, applied(first.facts, own)))
            if (name := draft.get("published", "")) not in out:
                out.add(name)
                notes += self._publish(record, name, new_names if label == "Publish" else None)
        for _ in range(sum(undone for *_, undone in self._steps)):
            record.undo()
        if page := self._files.get(LEARNED):
            store.take("", {}, {LEARNED: page.decode(errors="replace")})
        return notes

    def _publish(self, record: "Record", name: str, new_names: dict[str, str] | None) -> list[str]:
        """The file is what went out. If it has names of the past, so has the step that wrote it."""
        with TemporaryDirectory(prefix="boa-") as folder:
            (file := Path(folder, Path(name).name)).write_bytes(self._files.get(name, b""))
            try:
                scored = record.plan.scored if new_names else record.plan.from_file(file)[1]
            except InputError:
                if new_names is None or record.plan.is_empty:
                    return [f"A published {record.plan.noun} no longer fits these dates."]
                scored = record.plan.scored
        record.remember(scored)
        return []

    def _new_names(self, record: "Record", answers: Collection[str]) -> dict[str, str]:
        drafts = [draft for _, draft, undone in self._steps if not undone][-1:]
        parts = (draft.get(part, ()) for draft in drafts for part in ("shifts", "requests"))
        known = dict.fromkeys(key[11:] for part in parts for key in part)
        plan = cast("Ward", record.plan)
        staff = [plan.names.name(row) for row in plan.month.staff]
        gone, come = [n for n in known if n not in staff], [n for n in staff if n not in known]
        found, questions = renamed("staff", gone, come, answers)
        if questions:
            raise Unanswered(questions)
        return found


def _ward(plan: "Ward", draft: Json, new_names: dict[str, str]) -> Changes:
    from boa.office.months import ABSENCES, DAY_OFF, PINS, SHIFTS, WISHES

    def place(key: str) -> tuple[str, str]:
        name = new_names.get(key[11:], key[11:])
        return plan.names.id("staff", name) or f"staff:{name}", key[:10]

    changes: Changes = {}
    pins, asked = set(draft.get("pins", ())), draft.get("requests", {})
    for key, code in draft.get("shifts", {}).items():
        shift = link(plan.names.id("shifts", code) or f"shifts:{code}") if code else DAY_OFF
        changes |= {(sheet, *place(key)): shift for sheet in (SHIFTS, *[PINS] * (key in pins))}
    changes |= {(PINS, *place(key)): DAY_OFF for key in pins - draft.get("shifts", {}).keys()}
    for key, (words, then) in asked.items():
        at = place(key)
        in_workbook = any(at[1] in plan.facts.get(s, {}).get(at[0], {}) for s in (ABSENCES, WISHES))
        if then or not in_workbook:  # Else the workbook was changed later.
            changes |= {
                (sheet, *at): "" for sheet in (ABSENCES, WISHES) if bool(then) == in_workbook
            }
            try:
                changes |= plan.asking([at], words) if words else {}
            except InputError:  # Its code has gone, but the absence has not.
                changes[ABSENCES, *at] = "unavailable"
            if changes.get((ABSENCES, *at)):  # The shift that it replaced was not kept.
                changes.pop((SHIFTS, *at), None)
    return changes


def _exams(plan: "Exams", draft: Json) -> Changes:
    from boa.domains.exam.sheets.dated_session import Booking
    from boa.domains.exam.sheets.matching import placements
    from boa.domains.exam.timetable import pack
    from boa.office.exams import BOOKINGS, PINS

    def moment(words: Any) -> datetime | None:
        return datetime.fromisoformat(words) if words else None

    rows = [Booking(*row) for row in draft.get("bookings", ())]
    rows = [row._replace(start=moment(row.start), end=moment(row.end)) for row in rows]
    changes = plan.holding(pack(placements(plan.dated, rows)), range(len(plan.codes))).changes
    pinned = (plan.dated.exam_numbers.get(name) for name in draft.get("pins", ()))
    codes = (code for exam in pinned if exam is not None for code in plan.codes[exam])
    return changes | {(PINS, code, "start"): changes[BOOKINGS, code, "start"] for code in codes}
