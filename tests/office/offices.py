"""Small workbooks, a clock that a test sets, and a phone that imports calendars."""

import csv
import os
from datetime import date, datetime, timedelta
from itertools import count

import vobject

FIRST = date(2027, 3, 1)
_saves = count(1)


class Clock:
    def __init__(self, now=datetime(2027, 2, 20)):
        self.now = now

    def __call__(self):
        return self.now


def day(number):
    return str(FIRST + timedelta(number))


def save(folder, **sheets):
    """Each sheet is rows, or text with a line for each."""
    folder.mkdir(exist_ok=True)
    for name, rows in sheets.items():
        rows = [line.split(",") for line in rows.split("\n")] if isinstance(rows, str) else rows
        with (path := folder / f"{name.replace('_', ' ')}.csv").open("w", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
        os.utime(path, (next(_saves),) * 2)  # Two saves may fall in one tick of the disk's clock.
    return folder


def small_ward(folder, **sheets):
    usual = {
        "ward": f"Setting,Value\nname,Ward 7\nfirst day,{day(0)}\nlast day,{day(6)}",
        "staff": "Name,Hours a week\nAda,24\nBea,24\nCy,24",
        "shifts": "Code,Start,End\nD,08:00,16:00\nN,22:00,06:00",
        "cover": "Shift,Minimum\nD,1",
    }
    return save(folder / "ward", **usual | sheets)


def small_session(folder, **sheets):
    usual = {
        "enrolments": "Student,Exam\ns1,ART\ns1,BIO\ns2,BIO\ns3,CHE",
        "exams": "Exam,Minutes\nART,60\nBIO,60\nCHE,60",
        "periods": [["Date", "Start", "Minutes"], *([day(n), "09:00", 120] for n in range(4))],
        "rooms": "Room,Seats\nHall,10\nGym,10",
    }
    return save(folder / "exams", **usual | sheets)


def fill(record, **rows):
    """Shifts from the month's first day, unpinned, with a dot for a day off."""
    days = record.plan.month.days
    cells = [
        (n, d, code.strip("."))
        for n, row in rows.items()
        for d, code in zip(days, row, strict=False)
    ]
    record.do("paste", cells=cells)
    record.do("pin", who=list(rows), days=days, pinned=False)


def cell(record, name, number):
    view = record.plan.view()
    return view["cells"][view["names"].index(name)][record.plan.month.days.index(day(number))]


class Phone:
    """It reads with another library than boa's, and keeps the latest revision of each UID."""

    def __init__(self):
        self.events = {}

    def take(self, path):
        for event in vobject.readOne(path.read_bytes().decode(), validate=True).vevent_list:
            known = self.events.get(event.uid.value)
            if not known or int(event.sequence.value) > int(known.sequence.value):
                self.events[event.uid.value] = event
        return self

    @property
    def diary(self):
        live = (e for e in self.events.values() if e.getChildValue("status") != "CANCELLED")
        return sorted((str(event.dtstart.value)[:10], event.summary.value) for event in live)
