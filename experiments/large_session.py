"""Write a synthetic session of 800 exams, 8,000 students, 32 periods and 16 rooms; solve it.

    python experiments/large_session.py FOLDER [--seeds 3] [--time 10]

It is grown around a legal timetable, and its largest exam fits no room. The seconds run from
opening the workbook to having written the timetable's. Clashes are counted from the sheets.
"""

import argparse
import time
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

import boa
from boa.domains.exam.generator import planted_session
from boa.tables.pages import Cell, Page
from boa.tables.writing import write_book

WEEKDAYS = [date(2027, 5, 10) + timedelta(day) for day in range(22) if day % 7 < 5]
STARTS = "09:00", "14:00"


def write_session(path: Path, seed: int, exams: int = 800) -> pd.DataFrame:
    """Write the workbook, and return its enrolments."""
    session = planted_session(exams, 10 * exams, len(WEEKDAYS), exams // 50, seed)
    if max(len(exam.students) for exam in session.exams) <= max(r.seats for r in session.rooms):
        raise SystemExit(f"With seed {seed}, the largest exam fits a room. Choose another.")
    names = [exam.name for exam in session.exams]
    enrolments = [(session.students[s].name, e.name) for e in session.exams for s in e.students]
    periods: list[list[Cell]] = [
        [WEEKDAYS[period.day], STARTS[number % 2], period.minutes]
        for number, period in enumerate(session.periods)
    ]
    rules: list[list[Cell]] = [["most exams a day", "", session.daily_limit]]
    for first, kind, second, *_ in session.ties:
        if kind == "before":
            rules.append(["before", names[first], names[second]])
        else:
            rules.append([f"{kind} time", f"{names[first]}, {names[second]}", ""])
    pages = [
        Page("Enrolments", ["Student", "Exam"], enrolments),
        Page("Exams", ["Exam", "Minutes"], [[exam.name, exam.minutes] for exam in session.exams]),
        Page("Periods", ["Date", "Start", "Minutes"], periods),
        Page("Rooms", ["Room", "Seats"], [[room.name, room.seats] for room in session.rooms]),
        Page("Rules", ["Rule", "Exams", "Value"], rules),
    ]
    write_book(path, pages)
    return pd.DataFrame(enrolments, columns=["student", "exam"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--time", type=float, default=10)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for seed in range(given.seeds):
        path, output = (given.folder / f"{name}-{seed}.xlsx" for name in ("session", "timetable"))
        enrolments = write_session(path, seed)
        began = time.perf_counter()
        result = boa.solve(boa.load(path), time=given.time, jobs=given.jobs)
        result.write(output)
        seconds = time.perf_counter() - began - result.compile_seconds
        result.write(output.with_suffix(".csv"))
        timetable = pd.read_csv(output.with_suffix(".csv"))
        sat = enrolments.merge(timetable[["exam", "date", "start"]].drop_duplicates())
        rows.append(
            {
                "seed": seed,
                "search_seconds": given.time,
                "seconds": round(seconds, 1),
                "unplaced": timetable.date.isna().sum(),
                "clashes": sat.dropna().duplicated(["student", "date", "start"]).sum(),
                "broken": len(result.score.hard),
                "split": (timetable.exam.value_counts() > 1).sum(),
                "cost": result.cost,
            }
        )
    table = pd.DataFrame(rows)
    table.to_csv(given.folder / "large_session.csv", index=False)
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
