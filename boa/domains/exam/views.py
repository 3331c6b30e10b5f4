"""A timetable in the user's names."""

from collections import defaultdict
from typing import TYPE_CHECKING

from boa.domains.exam.model import UNPLACED, Session
from boa.domains.exam.timetable import NO_ROOM, Timetable, unpack
from boa.model.arrays import Schedule
from boa.model.grid import Grid

if TYPE_CHECKING:
    import pandas as pd


def grid(session: Session, schedule: Schedule) -> Grid:
    """Periods by rooms. Exams without a period or a room get a last row or column.

    Reports and saved runs show it, so it tells nothing of who sits apart, or where.
    """
    timetable = Timetable(session, schedule)
    held: dict[tuple[int, int], dict[str, int]] = defaultdict(dict)
    for number, exam in enumerate(session.exams):
        for cell, students in timetable.cells_of(number).items():
            held[cell][exam.name] = students
    rows = {number: period.name for number, period in enumerate(session.periods)}
    columns = {column: session.rooms[room].name for room, column in timetable.columns.items()}
    if any(period == len(rows) for period, _ in held):
        rows[len(rows)] = "No period"
    if any(room == len(columns) for _, room in held):
        columns[len(columns)] = "No room listed" if session.rooms else "Exams (students)"
    between = "\n" if session.rooms else ", "
    texts = {
        place: between.join(f"{exam} ({seats})" for exam, seats in exams.items())
        for place, exams in held.items()
    }
    cells = [[texts.get((period, room), "") for room in columns] for period in rows]
    tones = [["exams" if cell else "" for cell in row] for row in cells]
    return Grid("Period", list(rows.values()), list(columns.values()), cells, tones)


def table(session: Session, schedule: Schedule) -> "pd.DataFrame":
    """A row for each exam and room."""
    import pandas as pd

    rows = [
        (
            session.exams[sitting.exam].name,
            None if period == UNPLACED else session.periods[period].name,
            None if room == NO_ROOM else session.rooms[room].name,
            seats,
        )
        for sitting, (period, rooms) in zip(session.sittings, unpack(schedule), strict=True)
        for room, seats in rooms or [(NO_ROOM, len(sitting.students))]
    ]
    frame = pd.DataFrame(rows, columns=["exam", "period", "room", "students"])
    return frame if session.rooms else frame.drop(columns="room")
