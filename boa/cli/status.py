"""Exit statuses, and the time that the command has taken."""

import time

FEASIBLE, INFEASIBLE, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_BEGAN = time.monotonic()
_START_UP_SECONDS = 1.0


def seconds_so_far() -> float:
    return time.monotonic() - _BEGAN


def seconds_for_writing(limit: float) -> float:
    """What to keep back of a time limit. What was slow to read takes about half that to write."""
    return max(0.0, min((seconds_so_far() - _START_UP_SECONDS) / 2, limit / 4))
