"""The time that the command has taken, and the time that it must keep back for writing."""

import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boa.cli.outputs import Outputs

_BEGAN = time.monotonic()

# Writing grows with the problem and with the machine's load, as reading does. So each output is
# given a multiple of the time that reading took: a little more than a ward of 1,000 or a session of
# 8,000 students needs.
_WORKBOOK, _RUN, _REPORT, _CALENDARS = 3.0, 0.3, 0.5, 4.0
_LONG_SHEETS, _LONG_WORKBOOK = 4.5, 0.3
"""Long sheets put many students in a row, so a workbook never takes longer than the first of these
multiples of start-up plus the second of reading."""
_PLOTTING = 1.5
"""The report also loads Matplotlib and draws, in about this multiple of the time of start-up."""
_MOST_KEPT_BACK = 0.5
"""Of the time that is left. A limit that is too short is overrun rather than spent on no search."""


def seconds_so_far() -> float:
    return time.monotonic() - _BEGAN


def seconds_for_writing(outputs: "Outputs", limit: float, start_up: float, reading: float) -> float:
    """What to keep back of a time limit.

    Args:
        outputs: What is to be written.
        limit: The seconds that the whole command may take.
        start_up: The seconds that loading the libraries took.
        reading: The seconds that reading the problem took.
    """
    is_workbook = outputs.schedule and outputs.schedule.suffix.lower() == ".xlsx"
    needs = [
        (is_workbook, min(_WORKBOOK * reading, _LONG_SHEETS * start_up + _LONG_WORKBOOK * reading)),
        (outputs.run, _RUN * reading),
        (outputs.report, _REPORT * reading + _PLOTTING * start_up),
        (outputs.calendars, _CALENDARS * reading),
    ]
    needed = sum(seconds for wanted, seconds in needs if wanted)
    return max(0.0, min(needed, _MOST_KEPT_BACK * (limit - start_up - reading)))
