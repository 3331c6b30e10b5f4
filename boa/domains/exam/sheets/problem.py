"""A session from a workbook: the exam problem, with real dates and the office's own files."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path

import numpy as np

from boa.domains.exam.invigilation.duties import Duties
from boa.domains.exam.invigilation.mending import MENDING_SHARE, Mender
from boa.domains.exam.problem import ExamProblem
from boa.domains.exam.sheets.bookings import read_bookings
from boa.domains.exam.sheets.dated_session import DatedSession
from boa.domains.exam.sheets.dated_timetable import DatedTimetable
from boa.domains.exam.sheets.differences import Differences, duty_changes
from boa.domains.exam.sheets.marks import NO_MARKS, Marks
from boa.domains.exam.sheets.matching import placements
from boa.domains.exam.sheets.offered_seats import seats_on_the_day
from boa.domains.exam.sheets.outputs import CSV_HEADER, csv_rows, pages
from boa.domains.exam.sheets.published import PublishedTimetable
from boa.domains.exam.timetable import Timetable, pack
from boa.model.arrays import Schedule
from boa.model.dated import Dated, Event, Origin
from boa.model.errors import InputError
from boa.model.findings import Finding
from boa.model.schedule_files import HasFiles
from boa.model.score import Score
from boa.tables.book import Book
from boa.tables.writing import write_book, write_csv


class SheetExams(ExamProblem, HasFiles, Dated):
    suffixes = (".xlsx", ".csv")

    def __init__(
        self,
        dated: DatedSession,
        name: str,
        inputs: tuple[Path, ...] = (),
        published: PublishedTimetable | None = None,
        marks: Marks = NO_MARKS,
    ) -> None:
        super().__init__(dated.session, name, inputs)
        self.dated = dated
        self.published = published
        self._told = published or PublishedTimetable([])
        """The seats and duties to keep, wherever they can be kept."""
        self._marks = marks
        self._last_duties: tuple[Schedule, Duties] | None = None

    @property
    def date_range(self) -> tuple[date, date]:
        return self.dated.starts[0].date(), self.dated.starts[-1].date()

    @property
    def origin(self) -> Origin:
        own = self._marks.origin or Origin.of(self.name, self.inputs)
        return replace(own, edition=f"{self.dated.starts[0]:%Y-%m}")

    def score(self, schedule: Schedule) -> Score:
        score = super().score(schedule)
        score.findings += self._marks.broken_pins(self.dated_timetable(schedule))
        if self._marks.accepted:
            score.findings = self._marks.accepting(score.findings, self.dated_timetable(schedule))
        if duties := self.duties(schedule):
            duties.add_to(score)
            score.add(*duty_changes(self._told, duties))
        return score

    @property
    def mending_share(self) -> float:
        staff = self.dated.invigilation
        return MENDING_SHARE if staff.people and staff.price else 0.0

    def mended(self, schedule: Schedule, is_over: Callable[[], bool], is_counted: bool) -> Schedule:
        """With exams moved, where that fills duties that the search could not foresee."""
        if not self.mending_share:
            return schedule
        best, duties = Mender(self.dated, self._duties_for).mended(schedule, is_over, is_counted)
        self.original._last_duties = best.copy(), duties  # No time is left to plan them again.
        return best

    def _duties_for(self, schedule: Schedule) -> Duties:
        last = self._last_duties  # Scoring and each output ask for those of the same timetable.
        if last is None or not np.array_equal(last[0], schedule):
            told = self._marks.duties or self._told.duties
            duties = Duties(self.dated_timetable(schedule), told, self._told.duty_roles)
            last = self._last_duties = schedule.copy(), duties
        return last[1]

    def duties(self, schedule: Schedule) -> Duties | None:
        """Who invigilates this timetable, if the session has invigilators."""
        return self._duties_for(schedule) if self.dated.invigilation.people else None

    def remarks(self, timetable: Timetable) -> Iterable[Finding]:
        dated = self._with_dates(timetable)
        notices = *self.dated.notices, *dated.side_by_side()
        return [*super().remarks(timetable), *notices, *dated.same_days()]

    def changes(self, timetable: Timetable) -> Iterable[Finding]:
        """From the published rows, which also know the exams, periods and rooms that have gone."""
        differences = self._differences(self._with_dates(timetable))
        return differences.findings() if differences else ()

    def dated_timetable(self, schedule: Schedule) -> DatedTimetable:
        return self._with_dates(self.timetable(schedule))

    def calendars(self, schedule: Schedule) -> Mapping[str, list[Event]]:
        timetable = self.dated_timetable(schedule)
        return timetable.calendars(seats_on_the_day(timetable))

    def published_calendars(self) -> Mapping[str, list[Event]] | None:
        """A CSV file names no students, so those of today stand in."""
        if self.published is None:
            return None
        if not self.published.seats:
            return self.calendars(pack(placements(self.dated, self.published.bookings)))
        told: dict[str, list[Event]] = {}
        for exam, seats in self.published.seats.items():
            for student, (start, end, room, _, details) in seats.items():
                for paper, is_lead_in in self.dated.parts_told(exam, details):
                    event = Event(self.dated.identity(paper, is_lead_in), paper, start, end, room)
                    told.setdefault(student, []).append(event)
        return told

    def read(self, path: Path) -> Schedule:
        book = Book(path)
        bookings = read_bookings(book, self.dated)
        book.check()
        return pack(placements(self.dated, bookings))

    def read_edited(self, path: Path) -> tuple["SheetExams", Schedule]:
        """People have been told the seats and duties in a workbook, so fresh files keep them."""
        own = PublishedTimetable.read(Book(path), self.dated)
        marks = self._marks._replace(duties=own.duties or self._marks.duties)
        problem = SheetExams(self.original.dated, self.name, self.inputs, self.published, marks)
        problem._told = own if own.seats or own.duties else self._told
        return problem, pack(placements(self.dated, own.bookings))

    def write(self, schedule: Schedule, path: Path, score: Score | None = None) -> None:
        timetable = self.dated_timetable(schedule)
        if path.suffix.lower() == ".csv":
            write_csv(path, CSV_HEADER, csv_rows(timetable))
        else:
            score = score or self.score(schedule)
            differences, duties = self._differences(timetable), self.duties(schedule)
            write_book(path, pages(timetable, score, differences, duties))

    def replanning(self, published: Path, since: date | None = None) -> "SheetExams":
        """This session, but changing a published timetable for as few students as it can.

        Args:
            published: The timetable, as boa wrote it or as it was edited.
            since: The first day that may change or, as a datetime, the first moment. An exam that
                has started by then stays as it is.
        """
        if not isinstance(since, datetime):
            since = datetime.combine(since or date.min, time())
        since, last = since.replace(tzinfo=None), self.dated.starts[-1]
        if since > last:
            raise InputError(
                f"The last period starts on {last:%Y-%m-%d at %H:%M}. Re-plan from an earlier date."
            )
        book = Book(Path(published))
        earlier = PublishedTimetable.read(book, self.dated, since)
        dated = earlier.applied_to(self.original.dated, since)
        inputs, marks = (*self.inputs, *book.files), self._marks._replace(duties=())
        return SheetExams(dated, self.name, inputs, earlier, marks).with_pins()

    @property
    def original(self) -> "SheetExams":
        """Without its pins as limits on the search."""
        return self

    def with_pins(self) -> "SheetExams":
        """As a search is given it."""
        return _Pinned(self) if self._marks.pins else self

    def _with_dates(self, timetable: Timetable) -> DatedTimetable:
        return DatedTimetable(self.dated, timetable, self._told)

    def _differences(self, timetable: DatedTimetable) -> Differences | None:
        return Differences(self.published, timetable) if self.published else None


class _Pinned(SheetExams):
    def __init__(self, original: SheetExams) -> None:
        dated = original._marks.pinning(original.dated)
        super().__init__(dated, original.name, original.inputs, original.published, original._marks)
        self._original = original

    @property
    def original(self) -> SheetExams:
        return self._original

    def score(self, schedule: Schedule) -> Score:
        return self._original.score(schedule)

    def _duties_for(self, schedule: Schedule) -> Duties:
        return self._original._duties_for(schedule)

    def dated_timetable(self, schedule: Schedule) -> DatedTimetable:
        """A pin does not bind the other sittings that are offered."""
        return self._original.dated_timetable(schedule)
