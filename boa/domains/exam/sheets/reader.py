"""From an exam office's workbook, its folder of CSV files or tables in memory, to a problem."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import comb
from pathlib import Path
from typing import TYPE_CHECKING

from boa.domains.exam.invigilation.reader import read_invigilation
from boa.domains.exam.invigilation.supply import with_staff
from boa.domains.exam.model import Exam, Session
from boa.domains.exam.sheets.basics import read_exam_list, read_periods, read_rooms
from boa.domains.exam.sheets.cross_listing import find_papers
from boa.domains.exam.sheets.dated_session import DatedSession, Programme
from boa.domains.exam.sheets.lookup import Names
from boa.domains.exam.sheets.people import in_order, read_enrolments, read_students
from boa.domains.exam.sheets.problem import SheetExams
from boa.domains.exam.sheets.rule_cells import RuleCells
from boa.domains.exam.sheets.rules import RulesSheet, is_low, read_rule_rows
from boa.domains.exam.sheets.student_names import student_names
from boa.domains.exam.sheets.weights import (
    Sizes,
    Weight,
    costs_for,
    model_weights,
    read_weights,
    spread,
)
from boa.domains.exam.words import in_full
from boa.model.findings import Finding, Severity
from boa.tables.book import Book

if TYPE_CHECKING:
    from boa.tables.frames import Records


def read_exams(path: Path) -> SheetExams:
    return _problem(Book(path))


def exams(
    enrolments: "Records",
    periods: "Records",
    *,
    exams: "Records | None" = None,
    rooms: "Records | None" = None,
    students: "Records | None" = None,
    rules: "Records | None" = None,
    weights: "Records | None" = None,
    invigilators: "Records | None" = None,
    invigilation: "Records | None" = None,
    confirmed: Iterable[str] = (),
    name: str = "exams",
) -> SheetExams:
    """An exam session from tables in memory, which are checked just as a workbook's sheets are.

    A table is a DataFrame, or a list of dicts, dataclasses or named tuples. Its columns are those
    of the sheet of the same name, and an underscore may stand for a space.

    Args:
        enrolments: A `student` and an `exam` in each row.
        periods: The `date`, `start`, `minutes` and `cost` of each time at which exams may be held.
        exams: Each `exam`, with its `minutes`, `title` and `needs`. Without it, exams take whole
            periods.
        rooms: Each `room`, with its `seats`, `features`, `group`, `campus`, `rows`, `columns`
            and `cost`, and whether it is `reserved`. Without it, only periods are chosen.
        students: Each `student` who has `extra_time`, `rest_breaks`, a `room` apart, `needs` of a
            room, or their own `most_exams_a_day`.
        rules: Each `rule`, with its `exams`, `date`, `start`, `rooms`, `value`, `students` and
            `priority`.
        weights: Each `weight` whose `cost` is not the default.
        invigilators: Each `invigilator`, with when they are `unavailable` or `available`, their
            `own_exams` and whether they are `at_own_exams`, `most_a_day`, `most_in_all`,
            `share` and `role`.
        invigilation: The `students_per_invigilator`, how many `at_least`, and the roles that a
            room `needs`, for some `rooms`.
        confirmed: The unusual values that are meant, in the words that boa's question gave.
        name: What reports call the session.

    Raises:
        InputError: With every fault, by its table, row and column.
    """
    tables = {
        "enrolments": enrolments,
        "periods": periods,
        "exams": exams,
        "rooms": rooms,
        "students": students,
        "rules": rules,
        "weights": weights,
        "invigilators": invigilators,
        "invigilation": invigilation,
        "confirmed": list(confirmed) or None,
    }
    return _problem(Book.from_tables(tables, name))


def _problem(book: Book) -> SheetExams:
    return SheetExams(_read_session(book), book.name, book.files)


def _read_session(book: Book) -> DatedSession:
    rooms = read_rooms(book)
    details = {row["exam"]: row for row in read_exam_list(book, rooms).rows if row["exam"]}
    sitters = read_enrolments(book, list(details))
    periods, typed_costs = read_periods(book), read_weights(book)
    unsat = [name for name in details if name not in sitters]
    codes = Names([*sitters, *unsat], "an exam")
    enrolled = Names(in_order(set().union(*sitters.values())), "in the enrolments")
    students, rows = read_students(book, enrolled, rooms), read_rule_rows(book)
    papers = find_papers(sitters, details, rows, codes)
    taken = Counter(student for paper in papers for student in paper.students)
    sizes = Sizes(sum(comb(n, 2) for n in taken.values()), len(papers), len(periods), len(rooms))
    costs = costs_for(typed_costs, sizes, sum(map(is_low, rows)))
    rules = RulesSheet(rows, RuleCells(papers, codes, enrolled, periods, rooms, costs, typed_costs))
    names = {code: paper.name for paper in papers for code in (*paper.codes, paper.name)}
    full_names = student_names([book.tables["enrolments"], book.tables["students"]])
    invigilation = read_invigilation(
        book, periods, names, (room.name for room in rooms), costs[Weight.UNFILLED]
    )
    book.check()

    numbers = {student.name: number for number, student in enumerate(students)}
    # Extra time needs a length to count from. Without one, an exam takes its whole period.
    lengths = {period.minutes for period in periods.values()}
    whole = min(lengths) * (len(lengths) == 1 and any(any(own.allowances) for own in students))
    exams = (
        Exam(
            paper.name,
            tuple(sorted(numbers[student] for student in paper.students)),
            paper.minutes or whole,
            needs=paper.needs,
            papers=tuple(part.minutes for part in paper.parts),
        )
        for paper in papers
    )
    session = Session(
        students,
        tuple(rules.applied_to_exam(*numbered) for numbered in enumerate(exams)),
        tuple(periods.values()),
        tuple(rules.applied_to_room(*numbered) for numbered in enumerate(rooms)),
        tuple(rules.ties),
        spread(tuple(periods.values()), costs),
        model_weights(costs, rules.overrun),
        rules.daily_limit,
        splits=True,
        policy=rules.policy,
        shown_prices=rules.read.shown_prices,
    )
    session = with_staff(session, tuple(periods), invigilation)
    programmes = {
        number: Programme(
            tuple((part.codes, part.title) for part in paper.parts),
            rules.venues.get(number, ""),
            rules.lead_in_venues.get(number, ""),
        )
        for number, paper in enumerate(papers)
        if paper.parts or rules.venues.get(number) or number in rules.lead_in_venues
    }
    cross_listed = {
        paper.name: {code: frozenset(sitters[code]) for code in paper.codes}
        for paper in papers
        if len(paper.codes) > 1
    }
    titles = tuple(paper.title for paper in papers)
    notices = (*_lacking(codes, enrolled), *_notices(book, session, unsat), *invigilation.notices)
    return DatedSession(
        session, tuple(periods), titles, notices, full_names, invigilation, cross_listed, programmes
    )


def _notice(sentence: str, redacted: str = "", subjects: Iterable[str] = ()) -> Finding:
    return Finding("reading", Severity.NOTICE, sentence, 0, tuple(subjects), (), redacted)


def _lacking(codes: Names, students: Names) -> Iterator[Finding]:
    if codes.lacking:
        said = "Rules name exams that this session lacks, and do nothing to them"
        yield _notice(f"{said}: {codes.describe_lacking()}", subjects=codes.lacking)
    if students.lacking:
        said = "Rows name students who have no exam in this session, and do nothing for them"
        yield _notice(f"{said}: {students.describe_lacking()}", f"{said}.")


def _notices(book: Book, session: Session, unsat: list[str]) -> Iterator[Finding]:
    for earlier, later in pairwise(range(len(session.periods))):
        if session.clock.starts[later] < session.clock.ends[earlier]:
            both = in_full(session.periods[period].name for period in (earlier, later))
            yield _notice(f"Some periods overlap, such as {both}. Clashes go by the clock.")
            break
    if len({room.campus for room in session.rooms}) > 1 and not session.policy.travel:
        yield _notice("No time is allowed for changing campus. Add a rule 'travel time'.")
    if unsat:
        yield _notice(f"Left out, as nobody is enrolled: {in_full(unsat)}.", subjects=unsat)
    if not session.exams[0].minutes and session.with_extra_time:
        yield _notice(
            "Extra time is not planned for: the exams have no minutes, and the periods differ in "
            "length. Add the minutes on 'exams'.",
            "The exams have no minutes, so their lengths are not planned for.",
        )
    apart = any(student.room != "shared" or student.needs for student in session.students)
    asked = any(exam.alone or exam.sharing_cost or exam.needs for exam in session.exams)
    tied = any(tie.kind == "same room" for tie in session.ties)
    if not session.rooms and (apart or asked or tied):
        yield _notice(
            "Separate rooms and other needs of rooms are not planned for. Add a sheet 'rooms'.",
            "There are no rooms, so what is asked of rooms is not planned for.",
        )
    special = {at for at, own in enumerate(session.students) if own.room != "shared" or own.needs}
    if unmet := [e.name for e in session.exams if e.roomless and special.intersection(e.students)]:
        yield _notice(
            f"{in_full(unmet)} take{'s' * (len(unmet) == 1)} no room, but some who sit there need "
            "a room apart or its features. Arrange that yourself.",
            "What is asked of rooms is not planned for in exams that take no room.",
        )
    for sentence in book.unread():  # It may quote a heading or a name from the sheet Students.
        yield _notice(
            sentence, "Part of the input was not read. The timetable's workbook says which."
        )
