from contextlib import suppress
from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boa.tables import cells, times
from boa.tables.cells import Ambiguous, CellError

MARCH_25 = date(2027, 3, 25)
SHIFT = cells.choice(["Early", "Late", "Long, day"], "a shift")

MEANINGS = [
    (cells.text, {123.0: "123", "0123": "0123", "NA": "NA", 1.5: "1.5"}),
    (cells.number(), {"37,5": 37.5, "1 200": 1200, "£1,200.50": 1200.5, "1.200,5": 1200.5}),
    (cells.whole(), {"1,234": 1234, "1.234": 1234, "12.0": 12, 3.0: 3}),
    (cells.yes_no, {"Yes": True, "n": False, True: True, 0.0: False}),
    (SHIFT, {"early": "Early"}),
    (cells.listing(SHIFT), {"late; Long, day,early,": ("Late", "Long, day", "Early")}),
    (times.weekday, {"Tues": 1, "sundays": 6}),
    (times.clock, {"7:30": 450, "07.30": 450, "0730": 450, 730.0: 450, "7:30 PM": 1170}),
    (times.clock, {"12am": 0, "24:00": 1440, time(7, 30): 450, 0.3125: 450, "07:30:00": 450}),
    (times.duration(), {90.0: 90, "1:30": 90, "1h 30m": 90, "1.5 hours": 90, "90 min": 90}),
    (times.duration("hours"), {"37,5": 2250, timedelta(hours=37.5): 2250, "8": 480}),
    (
        times.day,
        dict.fromkeys(
            [
                *("2027-03-25", "25/3/2027", "3/25/27", "25.03.2027", "Thu 25th March 2027"),
                *("Mar 25, 2027", "25-Mar-27", "2027-03-25T00:00:00", "20270325", 46471.0),
                *("2027年3月25日", datetime(2027, 3, 25)),
            ],
            MARCH_25,
        ),
    ),
]


@pytest.mark.parametrize(("read", "meanings"), MEANINGS)
def test_values_as_people_type_them(read, meanings):
    assert {value: read(value) for value in meanings} == meanings


@pytest.mark.parametrize(
    ("read", "value", "words"),
    [
        (cells.number(), "nan", "not a number"),
        (cells.number(), -1.0, "0 or more"),
        (cells.whole(), 2.5, "not a whole number"),
        (SHIFT, "Erly", "Did you mean 'Early'"),
        (times.day, "31/02/2027", "not a date"),
        (times.day, "Mon 25 March 2027", "not a date"),
        (times.clock, "25:00", "not a time"),
        (times.clock, 7.5, "two times"),
        (times.duration("hours", 0, 24 * 60), "25:00", "24 or less"),
    ],
)
def test_a_wrong_value_is_explained(read, value, words):
    with pytest.raises(CellError, match=words):
        read(value)


def test_a_date_with_two_meanings_asks():
    with pytest.raises(Ambiguous, match="4 March 2027 or 3 April 2027"):
        times.day("03/04/2027")
    assert times.day("Sat 03/04/2027") == date(2027, 4, 3)


@given(st.text("0123456789²٣ .,:/-hmape", min_size=1) | st.text(min_size=1) | st.floats())
def test_any_value_is_read_or_explained(value):
    for read, _ in MEANINGS:
        with suppress(CellError):
            assert read(value) is not None


def test_zeros_that_a_spreadsheet_dropped_are_named_as_the_cause():
    with pytest.raises(cells.CellError, match="dropped the zeros of '0123'"):
        cells.choice(["0123", "0124"], "a student")(123.0)
