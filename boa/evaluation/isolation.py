"""Calls that may hang or crash, each where it can be ended without harm to the search."""

import multiprocessing
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from functools import cached_property
from typing import Any, TypeVar

import cloudpickle
from joblib.externals.loky import ProcessPoolExecutor

from boa.evaluation.answers import Answer, Failure, failed
from boa.evaluation.cost import UserCost
from boa.model.arrays import Strings
from boa.model.pickling import can_be_sent

DEAF: dict[str, Any] = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
"""Ctrl-C reaches worker processes too, and is no reason to lose the calls that they are in."""
_T = TypeVar("_T")
_resident: list[UserCost] = []
"""In a process of an `Isolated` cost: that cost."""


class Isolated:
    """Each call runs in a process that is killed if the call takes too long.

    A cost that cannot go to a process runs in a thread, which is left behind instead.
    """

    def __init__(self, cost: UserCost, timeout: float | None) -> None:
        self.cost, self.timeout = cost, timeout
        self._idle: list[ProcessPoolExecutor] = []
        self._living: set[ProcessPoolExecutor] = set()

    def __call__(self, points: Strings) -> list[Answer]:
        """Several threads may call at once."""
        if not self._can_have_processes:
            return in_limited_thread(self.cost, self.timeout, points)
        process = self._process()
        try:
            answers = process.submit(_call_resident, points).result(self.timeout)
        except (TimeoutError, BrokenExecutor) as error:
            self._kill(process)
            died = Failure("its process died")
            cause = _too_slow(self.timeout) if isinstance(error, TimeoutError) else died
            return [failed(cause)] * len(points)
        self._idle.append(process)
        return answers

    @cached_property
    def _can_have_processes(self) -> bool:
        return can_be_sent(self.cost) and not multiprocessing.current_process().daemon

    def _process(self) -> ProcessPoolExecutor:
        try:
            return self._idle.pop()
        except IndexError:
            self._living.add(process := ProcessPoolExecutor(1, **DEAF))
            process.submit(_take_in, cloudpickle.dumps(self.cost)).result()
            return process

    def _kill(self, process: ProcessPoolExecutor) -> None:
        self._living.discard(process)
        process.shutdown(kill_workers=True)

    def close(self) -> None:
        self._idle.clear()
        for process in list(self._living):
            self._kill(process)


def in_limited_thread(cost: UserCost, timeout: float | None, points: Strings) -> list[Answer]:
    if timeout is None:
        return cost(points)
    cost.warm_up()
    try:
        return in_thread(cost, points).result(timeout)
    except TimeoutError:
        return [failed(_too_slow(timeout))] * len(points)


def in_thread(function: Callable[..., _T], *arguments: Any) -> "Future[_T]":
    """Unlike those of a pool, this thread never keeps the program from ending."""
    future: Future[_T] = Future()

    def work() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


def _too_slow(timeout: float | None) -> Failure:
    return Failure(f"it took longer than the timeout of {timeout:g} s")


def _take_in(cost: bytes) -> None:
    _resident[:] = [cloudpickle.loads(cost)]
    _resident[0].warm_up()


def _call_resident(points: Strings) -> list[Answer]:
    return _resident[0](points)
