"""Wall time, less the one-off compilation of kernels."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event


class Clock:
    def __init__(self, spent: float = 0.0) -> None:
        self.started = time.monotonic() - spent
        self.compiling = 0.0

    def seconds(self) -> float:
        return time.monotonic() - self.started - self.compiling


class _Compilations(event.Listener):
    """Numba compiles under one lock, so events nest but never overlap."""

    def __init__(self, clock: Clock, announce: Callable[[], None]) -> None:
        self.clock = clock
        self.announce = announce
        self.depth = 0
        self.since = 0.0

    def on_start(self, _: event.Event) -> None:
        if not self.depth:
            self.since = time.monotonic()
            self.announce()
        self.depth += 1

    def on_end(self, _: event.Event) -> None:
        if self.depth == 1:
            self.clock.compiling += time.monotonic() - self.since
        self.depth = max(0, self.depth - 1)


@contextmanager
def pausing_for_compilation(clock: Clock, announce: Callable[[], None]) -> Iterator[None]:
    with event.install_listener("numba:compile", _Compilations(clock, announce)):
        yield
