"""Ctrl-C, and other requests to end a solve early."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # The command imports this file first of all, and the records need NumPy.
    from boa.search.records import Status

INTERRUPTED = "interrupted"


def _signals(*names: str) -> list[int]:
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


_KEYS = _signals("SIGINT", "SIGBREAK")
"""Ctrl-C and, on Windows, Ctrl-Break. They reach every process of the terminal."""
_REQUESTS = _KEYS + _signals("SIGTERM", "SIGHUP")


@dataclass
class StopRequest:
    """What ends a solve from outside. Threads share it; a process sees it at its next round."""

    stop: "Callable[[Status], bool] | None" = None
    reason: str = field(default="", init=False)


class Interrupter:
    """A handler that acts as Python's does for Ctrl-C, and remembers that it did."""

    was_called = False

    def __call__(self, number: int, frame: object) -> None:
        self.was_called = True
        raise KeyboardInterrupt


def unhandled_signals() -> dict[int, Any]:
    """The requests to stop that the caller neither handles nor ignores, with their handlers."""
    handlers = {number: signal.getsignal(number) for number in _REQUESTS if _in_main_thread()}
    usual = signal.SIG_DFL, signal.default_int_handler
    return {n: h for n, h in handlers.items() if h in usual or isinstance(h, Interrupter)}


@contextmanager
def noting_interrupts(request: StopRequest) -> Iterator[None]:
    """Turn each of the `unhandled_signals` into a request, so that no search ends in mid-batch."""
    earlier = unhandled_signals()

    def note(number: int, _: object) -> None:
        if request.reason == INTERRUPTED and number in _KEYS:
            raise KeyboardInterrupt  # A second Ctrl-C gets out of a decoder that hangs.
        request.reason = INTERRUPTED

    for number in earlier:
        signal.signal(number, note)
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def starting_workers() -> Iterator[None]:
    """Put off Ctrl-C until the block ends, and keep it from the processes that the block starts.

    A new process takes a second to reach `leave_interrupts_to_parent`, and would print a traceback.
    """
    from multiprocessing import resource_tracker

    with noting_interrupts(request := StopRequest()), ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # If it started later, it would lift the mask.
            earlier = signal.pthread_sigmask(signal.SIG_BLOCK, _KEYS)
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, earlier)
        yield
    if request.reason:
        raise KeyboardInterrupt


def ignore_interrupts() -> None:
    """For the rest of the process."""
    _ignore(_REQUESTS)


def leave_interrupts_to_parent() -> None:
    """For worker processes."""
    _ignore(_KEYS)


def _ignore(numbers: list[int]) -> None:
    if _in_main_thread():
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
