"""Exit statuses, and when the command began."""

import time

FEASIBLE, INFEASIBLE, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_BEGAN = time.monotonic()


def seconds_so_far() -> float:
    return time.monotonic() - _BEGAN
