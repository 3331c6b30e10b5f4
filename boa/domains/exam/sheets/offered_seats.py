"""The seats on the day, when those who have a clash take the other sittings offered to them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby

from boa.domains.exam.other_sittings import other_sittings
from boa.domains.exam.sheets.dated_timetable import DatedTimetable
from boa.domains.exam.sheets.seat_numbers import Seats, numbered


def seats_on_the_day(timetable: DatedTimetable, with_numbers: bool = True) -> list[Seats]:
    """By start, room and seat. A seat that somebody leaves stays empty, so nobody else moves."""
    offers = other_sittings(timetable.timetable)
    planned = timetable.seats if with_numbers else timetable.runs
    if not offers:
        return planned
    dated, gone = timetable.dated, {(offer.exam, offer.student) for offer in offers}
    exams, found = {exam for exam, _ in gone}, list[Seats]()
    for run in planned:
        found += _without(run, gone) if run.exam in exams else [run]
    offered: dict[tuple[datetime, str], list[Seats]] = defaultdict(list)
    for student, exam, period, delay, number in offers:
        later, room = timedelta(minutes=delay), ""
        if number is not None:
            room = dated.session.rooms[number].name
        start, end = dated.starts[period] + later, timetable.end(exam, period, [student]) + later
        offered[start, room].append(Seats(start, room, exam, (student,), end, offered=True))
    for (_, room), runs in offered.items():
        found += numbered(runs, {}, timetable.plan_of(room, runs[0].exam)) if room else runs
    return sorted(found, key=lambda run: (run.start, run.room, run.first))


def _without(run: Seats, gone: set[tuple[int, int]]) -> Iterator[Seats]:
    seats = zip(run.students, run.numbers, strict=True)
    for is_gone, stretch in groupby(seats, lambda seat: (run.exam, seat[0]) in gone):
        if not is_gone:
            students, numbers = zip(*stretch, strict=True)
            yield run._replace(students=students, first=numbers[0])
