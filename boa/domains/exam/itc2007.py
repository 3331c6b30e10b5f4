"""The examination format of the second International Timetabling Competition (ITC2007)."""

import re
from pathlib import Path

import numpy as np

from boa.domains.exam.checks import check_count
from boa.domains.exam.entities import MAX_NUMBER
from boa.domains.exam.lines import Line, lines_of
from boa.domains.exam.model import (
    UNPLACED,
    Exam,
    Period,
    Placement,
    Room,
    Session,
    Student,
    Tie,
    Weights,
)
from boa.domains.exam.problem import ExamProblem
from boa.domains.exam.timetable import NO_ROOM, pack
from boa.model.arrays import Floats, Schedule
from boa.model.errors import InputError, suggestion
from boa.model.schedule_files import HasFiles
from boa.model.score import Score

_COUNTED = ("Exams", "Periods", "Rooms")
_SECTIONS = (*_COUNTED, "PeriodHardConstraints", "RoomHardConstraints", "InstitutionalWeightings")
_WEIGHTINGS = {
    "TWOINAROW": ("weight",),
    "TWOINADAY": ("weight",),
    "PERIODSPREAD": ("periods",),
    "NONMIXEDDURATIONS": ("weight",),
    "FRONTLOAD": ("exams", "periods", "weight"),
}
_TIES = ("AFTER", "EXAM_COINCIDENCE", "EXCLUSION")


class Itc2007Problem(ExamProblem, HasFiles):
    def read(self, path: Path) -> Schedule:
        """A period and a room on each line, in the order of the exams. -1 stands for none."""
        session, lines = self.session, list(lines_of(path))
        placements = []
        for line, exam in zip(lines, session.exams, strict=False):
            fields = line.fields("period", "room")
            period = line.whole(fields[0], "the period", len(session.periods) - 1, UNPLACED)
            room = line.whole(fields[1], "the room", len(session.rooms) - 1, NO_ROOM)
            rooms = () if room == NO_ROOM else ((room, len(exam.students)),)
            placements.append(Placement(period, rooms))
        if len(lines) != len(session.exams):
            raise InputError(
                f"{path} has {len(lines):,} lines, but needs one for each of the "
                f"{len(session.exams):,} exams."
            )
        return pack(placements, parts=1)

    def write(self, schedule: Schedule, path: Path, score: Score | None = None) -> None:
        path.write_text("".join(f"{period}, {room}\n" for period, room in schedule[:, :2]), "utf-8")


def read_itc2007(path: Path) -> Itc2007Problem:
    part = _sections(path)
    count = len(part["Exams"])
    alone = {_exclusive(line, count) for line in part["RoomHardConstraints"]}
    students: dict[int, int] = {}
    exams = tuple(
        _exam(line, str(number), students)._replace(alone=number in alone)
        for number, line in enumerate(part["Exams"])
    )
    periods = _periods(part["Periods"])
    ties = (_tie(line, count) for line in part["PeriodHardConstraints"])
    weights = _weightings(path, part["InstitutionalWeightings"])
    large_exams, last_periods, front_load = weights["FRONTLOAD"]
    session = Session(
        students=tuple(Student(str(student)) for student in students),
        exams=exams,
        periods=periods,
        rooms=tuple(_room(line, str(number)) for number, line in enumerate(part["Rooms"])),
        ties=tuple(tie for tie in ties if tie.first != tie.second),
        spread=_spread(periods, weights),
        weights=Weights(weights["NONMIXEDDURATIONS"][0], 0, front_load, large_exams, last_periods),
    )
    return Itc2007Problem(session, path.stem, (path,))


def _sections(path: Path) -> dict[str, list[Line]]:
    found: dict[str, list[Line]] = {}
    claims: dict[str, tuple[Line, int]] = {}
    by_folded = {name.casefold(): name for name in _SECTIONS}
    name = None
    for line in lines_of(path):
        if not (heading := re.fullmatch(r"\[\s*(\w+)\s*(?::([^\]]*))?\][,\s]*", line.text)):
            if name is None:
                raise line.fault("expected a heading such as [Exams:100].")
            found[name].append(line)
            continue
        name = by_folded.get(heading[1].casefold())
        if name is None:
            word = heading[1][:40]
            raise line.fault(f"there is no section '{word}'. {suggestion(word, _SECTIONS)}")
        if name in found:
            raise line.fault(f"the section [{name}] comes twice. Join the two.")
        found[name] = []
        if name in _COUNTED:
            what = name.lower()
            claims[name] = (
                line,
                line.whole((heading[2] or "").strip(), f"the number of {what}", least=1),
            )
            check_count(what, claims[name][1], line.place)
    for name, (line, count) in claims.items():
        if len(found[name]) != count:
            raise line.fault(
                f"this announces {count:,} {name.lower()}, but {len(found[name]):,} follow."
            )
    for name in (*_COUNTED, "InstitutionalWeightings"):
        if name not in found:
            raise InputError(f"{path} has no section [{name}]. Is the file cut short?")
    return {name: found.get(name, []) for name in _SECTIONS}


def _exam(line: Line, name: str, students: dict[int, int]) -> Exam:
    """`students` gives each student's number in the session, and grows."""
    minutes, *sitters = line.fields() or [line.text]
    ids = dict.fromkeys(line.whole(field, "a student") for field in sitters)
    numbers = tuple(students.setdefault(student, len(students)) for student in ids)
    check_count("students", len(students), line.place)
    return Exam(name, numbers, line.whole(minutes, "the duration", MAX_NUMBER))


def _periods(lines: list[Line]) -> tuple[Period, ...]:
    days: dict[str, int] = {}
    periods = []
    for number, line in enumerate(lines):
        date, time, minutes, penalty = line.fields("date", "time", "minutes", "penalty")
        periods.append(
            Period(
                name=f"period {number} ({date} {time})",
                day=days.setdefault(date, len(days)),
                minutes=line.whole(minutes, "the duration", MAX_NUMBER),
                penalty=line.whole(penalty, "the penalty", MAX_NUMBER),
                day_name=date,
            )
        )
    return tuple(periods)


def _room(line: Line, name: str) -> Room:
    seats, penalty = line.fields("seats", "penalty")
    return Room(
        name,
        line.whole(seats, "the seats", MAX_NUMBER),
        line.whole(penalty, "the penalty", MAX_NUMBER),
    )


def _keyword(line: Line, word: str, valid: tuple[str, ...]) -> str:
    if word.upper() not in valid:
        raise line.fault(f"'{word[:40]}' does not belong here. {suggestion(word[:40], valid)}")
    return word.upper()


def _tie(line: Line, exams: int) -> Tie:
    one, rule, other = line.fields("exam", "rule", "exam")
    first, second = (line.whole(field, "the exam", exams - 1) for field in (one, other))
    rule = _keyword(line, rule, _TIES)
    if rule == "AFTER":
        return Tie(second, "before", first)
    return Tie(first, "different" if rule == "EXCLUSION" else "same", second)


def _exclusive(line: Line, exams: int) -> int:
    exam, rule = line.fields("exam", "ROOM_EXCLUSIVE")
    _keyword(line, rule, ("ROOM_EXCLUSIVE",))
    return line.whole(exam, "the exam", exams - 1)


def _weightings(path: Path, lines: list[Line]) -> dict[str, list[int]]:
    found = {}
    for line in lines:
        name = _keyword(line, (line.fields() or [line.text])[0], tuple(_WEIGHTINGS))
        if name in found:
            raise line.fault(f"{name} is given twice. Keep one.")
        values = line.fields(name, *_WEIGHTINGS[name])[1:]
        found[name] = [line.whole(value, name, MAX_NUMBER) for value in values]
    if missing := [name for name in _WEIGHTINGS if name not in found]:
        raise InputError(f"{path}: [InstitutionalWeightings] lacks {', '.join(missing)}.")
    return found


def _spread(periods: tuple[Period, ...], weights: dict[str, list[int]]) -> dict[str, Floats]:
    numbers, days = np.arange(len(periods)), np.array([period.day for period in periods])
    gaps, same_day = np.abs(numbers[:, None] - numbers), days[:, None] == days
    return {
        "two in a row": float(weights["TWOINAROW"][0]) * (same_day & (gaps == 1)),
        "two in a day": float(weights["TWOINADAY"][0]) * (same_day & (gaps > 1)),
        "period spread": 1.0 * ((gaps > 0) & (gaps <= weights["PERIODSPREAD"][0])),
    }
