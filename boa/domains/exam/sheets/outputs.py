"""A timetable as pages to print, and as rows of CSV."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from functools import lru_cache

from boa.domains.exam import words
from boa.domains.exam.invigilation.duties import Duties
from boa.domains.exam.invigilation.pages import duties_page, loads_page
from boa.domains.exam.sheets.dated_timetable import DatedTimetable
from boa.domains.exam.sheets.differences import Differences, by_exam_and_room
from boa.domains.exam.sheets.offered_seats import seats_on_the_day
from boa.model.score import Score
from boa.model.words import counted
from boa.tables.findings import findings, warnings
from boa.tables.pages import AMBER, PALETTE, RED, Cell, Page, Styled
from boa.tables.times import WEEKDAYS, long_date

CSV_HEADER = ("exam", "date", "start", "room", "students")
SEATING_ROWS = 20_000
"""With more seats than this, students share rows: nobody prints more, and writing is slow."""
_NAMES_IN_A_ROW = 150
"""Nearly every exam then needs one row for each room, and that row is not too high to show."""
_LONGEST_TEXT = 2000
"""A longer sentence goes on in the next row, since a row can be only about 27 lines high."""
_PRIVATE = "(PRIVATE: for the exam office)"
_DERIVED = "As planned. This sheet does not follow edits to Timetable."


def csv_rows(timetable: DatedTimetable) -> list[list[Cell]]:
    return [
        [exam, *_date_and_time(start), room or timetable.dated.venue(exam), students]
        for (exam, start, room), students in by_exam_and_room(timetable.bookings).items()
    ]


def pages(
    timetable: DatedTimetable, score: Score, differences: Differences | None, duties: Duties | None
) -> list[Page]:
    found = [_timetable(timetable, score, differences)]
    if differences:
        found += [_exam_changes(differences), _student_changes(differences)]
    if timetable.dated.session.rooms:
        found.append(_rooms(timetable))
    found.append(_seating(timetable))
    if duties:
        found += [duties_page(duties), loads_page(duties)]
    # Any of these may be printed alone.
    found[1:] = [replace(page, notes=[*warnings(score), *page.notes]) for page in found[1:]]
    return [replace(page, title=f"{page.title} {_PRIVATE}") for page in (*found, _findings(score))]


def _timetable(timetable: DatedTimetable, score: Score, differences: Differences | None) -> Page:
    dated = timetable.dated
    changed = differences.exams if differences else set()
    days: dict[date, int] = {}
    rows: list[list[Cell]] = []
    for name, start, room, students, party, end in timetable.bookings:
        fill = RED
        if start:
            stripe = PALETTE[1] * (days.setdefault(start.date(), len(days)) % 2)
            fill = AMBER if name in changed else stripe
        title, room = dated.titles[dated.exam_numbers[name]], room or dated.venue(name)
        row = [name, title, *_date_and_time(start), _date_and_time(end)[1], room, students, party]
        rows.append([Styled(value, fill) for value in row] if fill else list(row))
    header = ["Exam", "Title", "Date", "Start", "End", "Room", "Students", "For"]
    unused = {
        "Title": not any(dated.titles),
        "Room": not (dated.session.rooms or any(p.venue for p in dated.programmes.values())),
        "For": not any(booking.party for booking in timetable.bookings),
    }
    shown = [at for at, heading in enumerate(header) if not unused.get(heading)]
    lines = [
        *warnings(score),
        f"Exam timetable: {long_date(dated.starts[0])} to {long_date(dated.starts[-1])}",
        *["Changed exams are amber. See the sheets Changes and Student changes."] * bool(changed),
    ]
    return Page(
        "Timetable",
        [header[at] for at in shown],
        [[row[at] for at in shown] for row in rows],
        title=lines[0],
        notes=lines[1:],
    )


def _exam_changes(differences: Differences) -> Page:
    exams = differences.exams
    students = {name for change in differences.by_student for name in change.students}
    known = "Known changes" if differences.unknown else "Changes"
    counts = f"{counted(len(exams), 'exam')}, for {counted(len(students), 'student')}"
    notes = ["The sheet Student changes says who has to be told."] * bool(students)
    notes += ["Not everything could be compared. See Findings."] * bool(differences.unknown)
    title = f"{known} to the published timetable: {counts}"
    others = sorted(exams - {change.exam for change in differences.by_exam})
    rows = [
        *differences.by_exam,
        *((exam, "", "Only some students are affected") for exam in others),
    ]
    return Page("Changes", ["Exam", "Was", "Now"], rows, title=title, notes=notes)


def _student_changes(differences: Differences) -> Page:
    total = sum(len(change.students) for change in differences.by_student)
    rows = [
        [who, exam, before, after]
        for exam, before, after, students in differences.by_student
        for who, _ in _in_rows(students, total)
    ]
    header = ["Student", "Exam", "Was", "Now"]
    return Page("Student changes", header, rows, title="Who has to be told", text_columns=(0, 1))


def _rooms(timetable: DatedTimetable) -> Page:
    session = timetable.dated.session
    rows: list[list[Cell]] = []
    for (period, number), held in sorted(timetable.timetable.occupants.items()):
        start, room = timetable.dated.starts[period], session.rooms[number]
        sittings, taken = [session.sittings[sitting] for sitting in held], sum(held.values())
        end = max(timetable.end(sitting.exam, period, sitting.students) for sitting in sittings)
        exams = words.exams(session, (sitting.exam for sitting in sittings))
        when = WEEKDAYS[start.weekday()][:3], *_date_and_time(start), end.time()
        rows.append(
            [*when, room.name, Styled(taken, RED * (taken > room.seats)), room.seats, exams]
        )
    header = ["Day", "Date", "Start", "Free by", "Room", "Students", "Seats", "Exams"]
    return Page("Rooms", header, rows, title="Rooms in use", notes=[_DERIVED])


def _seating(timetable: DatedTimetable) -> Page:
    session, current = timetable.dated.session, None
    enrolments = session.enrolments.nnz
    rows: list[list[Cell]] = []
    timed, detailed = bool(session.with_extra_time), bool(timetable.dated.programmes)
    blue = lru_cache(maxsize=None, typed=True)(lambda value: Styled(value, PALETTE[1]))
    for run in seats_on_the_day(timetable):
        numbers, exam = run.numbers, session.exams[run.exam].name
        more = [_allowances(*timetable.allowances(run))] if timed else []
        more += [timetable.details(run)] if detailed else []
        place = run.start.date(), run.start.time(), run.end.time(), run.room, exam
        for who, at in _in_rows(list(timetable.names_in(run)), enrolments):
            first, last = numbers[at[0]], numbers[at[-1]]
            seat = (first or None) if first == last else f"{first}–{last}"
            row: list[Cell] = [*place, who, seat, *more]
            if current != run[:2]:
                row = [*map(blue, place), Styled(who, PALETTE[1]), *map(blue, (seat, *more))]
            rows.append(row)
            current = run[:2]
    header = ["Date", "Start", "End", "Room", "Exam", "Student", "Seat", *["Extra time"] * timed]
    header += ["Details"] * detailed
    title, notes = "Who sits in which room", ["A blue row starts a new room.", _DERIVED]
    return Page("Seating", header, rows, title=title, notes=notes, text_columns=(4, 5))


def _allowances(extra: int, rest: int) -> str:
    return ", ".join([f"{extra} min"] * bool(extra) + [f"{rest} min rest"] * bool(rest))


def _in_rows(names: Sequence[str], on_the_sheet: int) -> Iterator[tuple[str, range]]:
    """A name to a row or, on a sheet with very many, several. Each with its places in `names`."""
    in_a_row = 1 if on_the_sheet <= SEATING_ROWS else _NAMES_IN_A_ROW
    separator = "; " if "," in "".join(names) else ", "
    for at in range(0, len(names), in_a_row):
        yield separator.join(own := names[at : at + in_a_row]), range(at, at + len(own))


def _findings(score: Score) -> Page:
    """This workbook is the office's own, as its Seating is, so it names the students."""
    named = [replace(finding, redacted="") for finding in score.findings]
    page = findings(Score(score.costs, named), "There is no clash, and every rule is kept")
    rows = [
        [kind if number == 0 else "", part]
        for kind, sentence in page.rows
        for number, part in enumerate(_in_parts(str(sentence)))
    ]
    return replace(page, rows=rows)


def _in_parts(sentence: str) -> list[str]:
    if len(sentence) <= _LONGEST_TEXT:
        return [sentence]
    return textwrap.wrap(sentence, _LONGEST_TEXT, break_on_hyphens=False)


def _date_and_time(start: datetime | None) -> tuple[date | None, time | None]:
    return (start.date(), start.time()) if start else (None, None)
