"""How a timetable differs from the published one: by exam, and by student."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from boa.domains.exam import words
from boa.domains.exam.changes import CHANGED_PERIODS, CHANGED_ROOMS
from boa.domains.exam.invigilation.duties import RULE, Duties
from boa.domains.exam.invigilation.model import Duty
from boa.domains.exam.sheets.dated_session import Booking, Seat, period_name
from boa.domains.exam.sheets.dated_timetable import DatedTimetable
from boa.domains.exam.sheets.offered_seats import seats_on_the_day
from boa.domains.exam.sheets.published import PublishedTimetable
from boa.domains.exam.sheets.seat_numbers import Seats
from boa.model.findings import Finding, Severity


class ExamChange(NamedTuple):
    exam: str
    before: str
    after: str


class StudentChange(NamedTuple):
    """What changes alike for some students of one exam."""

    exam: str
    before: str
    after: str
    students: list[str]


class _Whereabouts(NamedTuple):
    start: datetime | None
    end: datetime | None
    rooms: dict[str, int | None]

    def __str__(self) -> str:
        rooms = (f"{room} ({n})" if n else room for room, n in sorted(self.rooms.items()))
        return _described(self.start, self.end, words.in_full(rooms))


@dataclass(frozen=True)
class Differences:
    published: PublishedTimetable
    now: DatedTimetable

    @cached_property
    def by_exam(self) -> list[ExamChange]:
        changes = []
        for exam in self._after | self._before:
            was, now = self._before.get(exam), self._after.get(exam)
            if was and now and None in was.rooms.values():
                now = now._replace(rooms={r: was.rooms.get(r) and n for r, n in now.rooms.items()})
            if not (was and now and self._length_changed(exam)):
                was, now = (where and where._replace(end=None) for where in (was, now))
            if was != now:
                if now and now.start and not now.rooms and (venue := self.now.dated.venue(exam)):
                    now = now._replace(rooms={venue: None})
                changes.append(ExamChange(exam, str(was or "not listed"), str(now or "withdrawn")))
        return changes

    @cached_property
    def by_student(self) -> list[StudentChange]:
        """Everybody who has to be told. Without the published seats, everybody who surely has."""
        now, session = self.now, self.now.dated.session
        runs = defaultdict(list)
        for run in seats_on_the_day(now):
            runs[session.exams[run.exam].name].append((run, now.details(run)))
        past = {session.exams[exam].name for exam in session.frozen}
        changes = []
        for exam in self._after | self._before:
            if exam in past or self._is_as_told(exam, runs[exam]):
                continue
            seats = {
                name: Seat(run.start, run.end, run.room, number, details)
                for run, details in runs[exam]
                for name, number in zip(now.names_in(run), run.numbers, strict=True)
            }
            alike = defaultdict(list)
            for student, before, after in self._student_changes(exam, seats):
                alike[before, after].append(student)
            changes += [StudentChange(exam, *both, names) for both, names in alike.items()]
        return changes

    def _is_as_told(self, exam: str, runs: list[tuple[Seats, str]]) -> bool:
        seated = sum(len(run.students) for run, _ in runs)
        return seated == len(self.published.seats.get(exam, ())) and all(
            self.now.is_among(self.published, *own) for own in runs
        )

    @cached_property
    def exams(self) -> set[str]:
        """Those that change in any way."""
        return {change.exam for change in self.by_exam} | {c.exam for c in self.by_student}

    @cached_property
    def unknown(self) -> list[Finding]:
        """What the published file does not say, so that a change in it cannot be listed."""
        session = self.now.dated.session
        to_come = [e for number, e in enumerate(session.exams) if number not in session.frozen]
        known = [(exam, self._before[exam.name]) for exam in to_come if exam.name in self._before]
        split = tuple(
            exam.name
            for exam, was in known
            if len(was.rooms) > 1 and exam.name not in self.published.seats
        )
        mend = "To have these compared, re-plan from the whole workbook that boa wrote."
        notices = []
        if any(exam.minutes and was.start and not was.end for exam, was in known):
            said = f"The published file gives no ends, so exams may have other lengths now. {mend}"
            notices.append(Finding(CHANGED_PERIODS, Severity.NOTICE, said))
        if split:
            said = (
                "The published file does not say who sits where, so students of "
                f"{words.in_full(split)} may be in another of their exam's rooms now. {mend}"
            )
            notices.append(Finding(CHANGED_ROOMS, Severity.NOTICE, said, subjects=split))
        return notices

    def findings(self) -> Iterator[Finding]:
        timetable, numbers = self.now.timetable, self.now.dated.exam_numbers

        def finding(exam: str, rule: str, sentence: str, redacted: str = "") -> Finding:
            exams = [numbers[exam]] if exam in numbers else []
            made = timetable.finding(rule, Severity.CHANGE, exams, sentence, redacted)
            return replace(made, subjects=(exam,))

        for exam, before, after in self.by_exam:
            rule = CHANGED_ROOMS if self._keeps_its_time(exam) else CHANGED_PERIODS
            yield finding(exam, rule, f"Changed: {exam}, from {before} to {after}.")
        # A new time concerns all of an exam's students, so naming them here would add nothing.
        for exam, before, after, students in self.by_student:
            if exam in self.published.seats and self._keeps_its_time(exam):
                who = words.students(students)
                said = f"Changed: {exam}, from {before} to {after}, for {who.private}."
                yield finding(exam, CHANGED_ROOMS, said, f"Changed: {exam}, for {who.shared}.")
        yield from self.unknown

    @cached_property
    def _before(self) -> dict[str, _Whereabouts]:
        return _whereabouts(self.published.bookings)

    @cached_property
    def _after(self) -> dict[str, _Whereabouts]:
        return _whereabouts(self.now.bookings)

    def _keeps_its_time(self, exam: str) -> bool:
        was, now = self._before.get(exam), self._after.get(exam)
        return bool(was and now and was.start == now.start and not self._length_changed(exam))

    def _length_changed(self, exam: str) -> bool:
        was, now = self._before[exam], self._after[exam]
        if not (was.start and was.end and now.start and now.end):
            return False
        # Someone who moves an exam by hand seldom corrects its end. Seating shows that it moved.
        seat = next(iter(self.published.seats.get(exam, {}).values()), None)
        moved_by_hand = seat is not None and seat.start.time() != was.start.time()
        return not moved_by_hand and was.end - was.start != now.end - now.start

    def _student_changes(self, exam: str, seats: dict[str, Seat]) -> Iterator[tuple[str, str, str]]:
        if (told := self.published.seats.get(exam)) is not None:
            lost = "no period" if exam in self._after and not seats else "withdrawn"
            for student in seats | told:
                was, now = told.get(student), seats.get(student)
                if not (was and now and was._replace(number=0) == now._replace(number=0)):
                    yield student, _told(was) if was else "not listed", _told(now) if now else lost
                elif was.number not in (0, now.number):
                    place = _told(now)
                    yield student, f"{place}, seat {was.number}", f"{place}, seat {now.number}"
            return
        where = self._before.get(exam)
        rooms = sorted(where.rooms) if where else []
        before = _described(where.start, where.end, " or ".join(rooms)) if where else "not listed"
        same_time = self._keeps_its_time(exam)
        for student, seat in seats.items():
            if not same_time or seat.room not in (rooms or [""]):
                yield student, before, _told(seat)


def duty_changes(told: PublishedTimetable, duties: Duties) -> Iterator[Finding]:
    """Who takes a duty, leaves one, or has one with another end or role."""
    posts = duties.by_person() if told.duties else {}
    now = {Duty(name, p.start, p.room): p for name, own in posts.items() for p in own}
    changes, was = defaultdict[str, list[str]](list), dict.fromkeys(told.duties) | told.duty_ends
    for duty in sorted(now.keys() | was.keys()):
        place, end = f"{duty.room} on " * bool(duty.room) + period_name(duty.start), was.get(duty)
        said = changes[duty.invigilator]
        if duty not in now:
            said.append(f"leaves {place}")
            continue
        role, until = duties.role_of(duty.invigilator, now[duty]), now[duty].end
        if duty not in was:
            said.append(f"takes {place}" + f" as {role}" * bool(role))
        elif role != (told_role := told.duty_roles.get(duty, "")):
            said.append(f"is {role or f'no longer {told_role}'} in {place}")
        if end and end.time() != until.time():
            said.append(f"ends {place} at {until:%H:%M}, not {end:%H:%M}")
    for name, parts in changes.items():
        if parts:
            sentence = f"Invigilator {name} {words.in_full(parts)}."
            yield Finding(
                RULE, Severity.CHANGE, sentence, redacted="An invigilator's duties change."
            )


def by_exam_and_room(bookings: Iterable[Booking]) -> Counter[tuple[str, datetime | None, str]]:
    students: Counter[tuple[str, datetime | None, str]] = Counter()
    for booking in bookings:
        students[booking.exam, booking.start, booking.room] += booking.students or 0
    return students


def _whereabouts(bookings: list[Booking]) -> dict[str, _Whereabouts]:
    ends = {booking.exam: booking.end for booking in bookings if booking.end}
    starts: dict[str, datetime | None] = {}
    rooms: dict[str, dict[str, int | None]] = defaultdict(dict)
    for (exam, start, room), students in by_exam_and_room(bookings).items():
        starts[exam] = start or starts.get(exam)
        if start and room:
            rooms[exam][room] = students or None
    return {exam: _Whereabouts(at, ends.get(exam), rooms[exam]) for exam, at in starts.items()}


def _told(seat: Seat) -> str:
    return _described(*seat[:3]) + f" ({seat.details})" * bool(seat.details)


def _described(start: datetime | None, end: datetime | None, rooms: str) -> str:
    if start is None:
        return "no period"
    return period_name(start) + (f"–{end:%H:%M}" if end else "") + (rooms and f" in {rooms}")
