"""Slow calls side by side. Each worker gets its next as soon as it has finished the last."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from joblib import Parallel, delayed
from joblib.parallel import BatchedCalls, LokyBackend

from boa.evaluation.answers import Answer
from boa.evaluation.cost import UserCost
from boa.evaluation.isolation import DEAF, Isolated, in_limited_thread, in_thread
from boa.model.arrays import Strings
from boa.model.pickling import can_be_sent

LONGEST_WAIT = 0.05


class Workers:
    """They are those of joblib's active backend, which may be Dask's.

    `Parallel` takes its tasks ahead of time, and a search must choose each from the latest answers,
    so tasks go straight to the backend. Its processes can be ended only all together, so with a
    time limit, or after a crash, calls are `isolated`.
    """

    def __init__(self, cost: UserCost, count: int, isolated: Isolated) -> None:
        self.cost, self.isolated = cost, isolated
        self.jobs: dict[int, Strings] = {}
        self._done: SimpleQueue[tuple[int, Callable[[], list[Answer]]]] = SimpleQueue()
        self._sent, self._stack = 0, ExitStack()
        self._apart: set[int] = set()
        """The jobs that are not the backend's."""
        must_stay = not can_be_sent(cost)
        prefer = "threads" if cost.compiled or must_stay else "processes"
        parallel = Parallel(count, prefer=prefer, max_nbytes=None, **DEAF)
        self._backend: Any = self._stack.enter_context(parallel)._backend
        self._local: Callable[[Strings], list[Answer]] | None = None
        is_loky = isinstance(self._backend, LokyBackend)
        has_threads = must_stay or getattr(self._backend, "uses_threads", False)
        if isolated.timeout is not None and (is_loky or has_threads):
            self._local = isolated
        elif has_threads:
            self._local = cost
        else:
            self._backend.start_call()
            self._stack.callback(self._backend.stop_call)

    def submit(self, points: Strings) -> int:
        self._sent += 1
        self.jobs[self._sent] = points
        self._send(self._sent)
        return self._sent

    def _send(self, job: int) -> None:
        points, backend = self.jobs[job], self._backend
        if self._local:
            self._apart.add(job)
            future = in_thread(self._local, points)
            future.add_done_callback(lambda ended: self._done.put((job, ended.result)))
            return

        def on_result(outcome: Any) -> None:
            self._done.put((job, lambda: backend.retrieve_result_callback(outcome)[0]))

        def on_end(ended: "Future[Any]") -> None:  # Dask calls back only if all went well.
            if not ended.cancelled() and ended.exception():
                self._done.put((job, ended.result))

        task = delayed(partial(in_limited_thread, self.cost, self.isolated.timeout))(points)
        try:
            sent = backend.submit(BatchedCalls([task], backend.get_nested_backend()), on_result)
        except BrokenExecutor:
            self._local = self.isolated
            self._send(job)
        else:
            if isinstance(sent, Future) and not isinstance(backend, LokyBackend):
                sent.add_done_callback(on_end)

    def collect(self) -> tuple[int, Strings, list[Answer]] | None:
        """The next job to end, if one ends soon."""
        try:
            job, outcome = self._done.get(timeout=LONGEST_WAIT)
            answers = outcome()
        except Empty:
            return None
        except BrokenExecutor:  # One call took the others with it. Apart, it shows which.
            if job in self._apart:
                raise
            self._local = self.isolated
            self._send(job)
            return None
        self._apart.discard(job)
        return job, self.jobs.pop(job), answers

    def close(self) -> None:
        if self.jobs and not self._local:
            self._backend.abort_everything(ensure_ready=False)
        self._stack.close()
