"""Days that are drawn as timelines, with the hours across."""

from datetime import time

import pytest

from boa.domains.ward.learning.checklist import Checklist, Topic
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.timelines import with_timelines_as_lines
from boa.domains.ward.learning.learner import read
from boa.domains.ward.learning.past import LEAVE
from boa.tables.sources import sources
from tests.ward_learning.rosters import NAMES, QUARTER, as_read, write_csv

DAYS, HOURS = QUARTER[3:17], range(8, 20)
SHIFTS = {"08:00-14:00": range(8, 14), "12:00-20:00": range(12, 20), "": range(0)}


def shift(person, day):
    return list(SHIFTS)[(person + day // 2) % 3]


def timelines(heading, mark="1", width=1, title=str):
    table = []
    for day, when in enumerate(DAYS):
        marks = [
            # Nobody is marked during the break at 13:00, unless her shift ends with it.
            [
                mark * (hour in own and (hour != 13 or own.stop == 14))
                for hour in HOURS
                for _ in range(width)
            ]
            for own in (SHIFTS[shift(at, day)] for at in range(len(NAMES)))
        ]
        hours = [cell for hour in HOURS for cell in (heading(hour), *[""] * (width - 1))]
        table += [["Rota", title(when)], ["", *hours]]
        table += [[name, *own] for name, own in zip(NAMES, marks, strict=True)]
        table += [["On the floor", *(sum(map(bool, own)) for own in zip(*marks, strict=True))], []]
    return table


@pytest.mark.parametrize(
    "table",
    [
        timelines(time),
        timelines(lambda hour: f"{hour}H/{hour + 1}H", width=2),
        timelines(lambda hour: f"{hour}:00-{hour + 1}:00", "x", title="{:%m/%d/%Y}".format),
        timelines(lambda hour: f"{time(hour):%I%p}", title="{:%A %d %B %Y}".format),
    ],
)
def test_a_shift_lasts_from_the_first_mark_to_the_last(tmp_path, table):
    past, _ = read([write_csv(tmp_path / "a.csv", table)], checklist := Checklist())
    assert as_read(past) == {
        name: {when: shift(at, day) for day, when in enumerate(DAYS)}
        for at, name in enumerate(NAMES)
    }
    assert [point.topic for point in checklist.questions] == [Topic.SHEET]


def test_a_word_for_absence_stands_for_the_day(tmp_path):
    table = timelines(time)
    table[2][1:] = ["sick"]
    past, _ = read([write_csv(tmp_path / "a.csv", table)], Checklist())
    assert past.cells[past.names.index(NAMES[0]), 0] == LEAVE


@pytest.mark.parametrize(
    "lines",
    [[[when, *"x" * len(HOURS)] for when in DAYS], [["Desk", *["Ursula"] * len(HOURS)]] * 3],
)
def test_hours_over_days_or_over_names_are_left_as_they_are(tmp_path, lines):
    path = write_csv(tmp_path / "a.csv", [["Rota", DAYS[0]], ["", *map(time, HOURS)], *lines])
    sheet = Canvas.of(sources(path)[0], "a.csv")
    assert with_timelines_as_lines(sheet) is sheet
