"""Ctrl-C at any moment of a command, with no traceback.

Python raises it wherever the program happens to be. A library that is loading may print it, or turn
it into another error. In a finaliser or a callback from C, Python prints it and carries on.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boa.search.interrupts import Interrupter, ignore_interrupts, unhandled_signals

_REPEAT_SECONDS = 0.01


@contextmanager
def ending_quietly() -> Iterator[None]:
    """For the rest of the process. Any error that follows a request to stop counts as Ctrl-C."""
    interrupter = Interrupter()

    def show(*error: Any) -> None:
        if not interrupter.was_called:
            sys.__excepthook__(*error)

    def repeat_if_lost(lost: Any) -> None:
        if isinstance(lost.exc_value, KeyboardInterrupt):
            threading.Timer(_REPEAT_SECONDS, signal.raise_signal, [signal.SIGINT]).start()
        elif not interrupter.was_called:
            sys.__unraisablehook__(lost)

    sys.excepthook, sys.unraisablehook = show, repeat_if_lost
    for number in unhandled_signals():
        signal.signal(number, interrupter)
    try:
        yield
    except Exception:
        if interrupter.was_called:
            raise KeyboardInterrupt from None
        raise
    finally:
        ignore_interrupts()  # The work is over, and Python has only to tidy up.
