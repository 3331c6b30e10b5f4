"""One search's calls of a cost: where they run, and when their failures must end the search."""

import time
from collections.abc import Callable

from boa.evaluation.answers import Answer, Failure, failed
from boa.evaluation.cost import UserCost
from boa.evaluation.isolation import Isolated
from boa.evaluation.trials import Trials
from boa.evaluation.workers import Workers
from boa.model.arrays import Strings
from boa.model.errors import DecodeError

FAILURES_AT_FIRST, FAILURES_LATER = 10, 50
"""So many in a row end a search: before any call has worked, and after."""
MORE_FOR_ODDS = 20
"""Times the odds of a failure so far, so that a cost which often fails is not given up on."""
CHUNK_SECONDS = 0.01
FAILED, INTERRUPTED = "failed", "interrupted"


def never() -> str:
    return ""


class Calls:
    """Nothing is raised here. What must end the search is kept, and `why_ended` says so."""

    def __init__(self, cost: UserCost, workers: int = 1, timeout: float | None = None) -> None:
        self.cost, self.workers, self.timeout = cost, workers, timeout
        self.why_stop: Callable[[], str] = never
        """Why the solve should make no more calls, if it should not."""
        self.objectives = 0
        """Unknown until a call has worked."""
        self.has_worked = False
        """At any time in the run, which may have been resumed."""
        self.successes = self.streak = self.failures = 0
        self.failure: Failure | None = None
        self.failed_on: Strings | None = None
        self.fatal: BaseException | None = None
        self.seconds_each = 0.0
        """Of the latest call, for each of its points."""
        self._chunk = 1
        self._isolated: Isolated | None = None
        self._pool: Workers | None = None

    def go_on_from(self, trials: Trials) -> None:
        """Of an earlier part of the run, or past evaluations."""
        self.objectives = trials.known_objectives
        self.has_worked = trials.total - trials.given > trials.failures

    @property
    def why_ended(self) -> str:
        if self.fatal is not None:
            return INTERRUPTED if isinstance(self.fatal, KeyboardInterrupt) else FAILED
        if self.streak < FAILURES_AT_FIRST:
            return ""
        odds = (self.failures - self.streak) / max(self.successes, 1)
        is_hopeless = not self.has_worked or self.streak >= FAILURES_LATER + MORE_FOR_ODDS * odds
        return FAILED if is_hopeless else ""

    @property
    def job_size(self) -> int:
        """The workers share each batch."""
        return -(-self.cost.batch // self.workers) or 1

    def call(self, points: Strings) -> list[Answer]:
        """Of them all, here and now. It is empty if the call was cut short."""
        began = time.monotonic()
        try:
            answers = self.cost(points) if self.timeout is None else self._apart(points)
        except BaseException as error:
            self.fatal = error
            return []
        self.seconds_each = (time.monotonic() - began) / len(points)
        return self._vetted(points, answers)

    def each(self, points: Strings) -> list[Answer]:
        """In order. It leaves the rest once the solve should stop, but always tries the first."""
        if self.workers > 1:
            return self._side_by_side(points)
        answers: list[Answer] = []
        while len(answers) < len(points) and not (answers and self.why_stop()):
            size = self.cost.batch or self._chunk
            part = points[len(answers) :][:size]
            answers += self.call(part)
            if self.cost.compiled and self.timeout is None:
                is_quick = self.seconds_each * len(part) < CHUNK_SECONDS and not self.streak
                self._chunk = max(size, 2 * len(part)) if is_quick else max(1, size // 2)
            if self.why_ended:
                break
        return answers

    def _side_by_side(self, points: Strings) -> list[Answer]:
        by_job: dict[int, list[Answer]] = {}
        sent, began = 0, time.monotonic()
        while self.fatal is None:
            is_over = self.why_ended or (sent and self.why_stop())
            if sent < len(points) and self.has_idle_worker and not is_over:
                by_job[self.submit(points[sent : sent + self.job_size])] = []
                sent += self.job_size
            elif not self.busy:
                break
            elif ended := self.collect():
                by_job[ended[0]] = ended[2]
        self.seconds_each = (time.monotonic() - began) * self.workers / max(sent, 1)
        answers: list[Answer] = []
        for own in by_job.values():
            if not own:
                break
            answers += own
        return answers

    @property
    def busy(self) -> int:
        """The number of points that workers have in hand."""
        return sum(map(len, self._pool.jobs.values())) if self._pool else 0

    @property
    def has_idle_worker(self) -> bool:
        return self._pool is None or len(self._pool.jobs) < self.workers

    def submit(self, points: Strings) -> int:
        self._pool = self._pool or Workers(self.cost, self.workers, self._apart)
        return self._pool.submit(points)

    def collect(self) -> tuple[int, Strings, list[Answer]] | None:
        """The number, points and answers of a job that has ended, if one ends soon."""
        assert self._pool is not None
        try:
            ended = self._pool.collect()
        except BaseException as error:
            self.fatal = error
            return None
        return ended and (ended[0], ended[1], self._vetted(*ended[1:]))

    @property
    def _apart(self) -> Isolated:
        self._isolated = self._isolated or Isolated(self.cost, self.timeout)
        return self._isolated

    def _vetted(self, points: Strings, answers: list[Answer]) -> list[Answer]:
        has_success = False
        for at, (costs, _, failure) in enumerate(answers):
            if failure is None and len(costs) != self.objectives:
                if self.objectives:
                    words = f"the number of objectives went from {self.objectives} to {len(costs)}"
                    answers[at] = failed(failure := Failure(words))
                self.objectives = self.objectives or len(costs)
            if failure is None:
                has_success = True
            else:
                self.failure, self.failed_on = failure, points[at]
                answers[at] = failed(Failure(failure.message))  # A traceback holds on to memory.
        if has_success:
            self.successes, self.streak, self.has_worked = self.successes + 1, 0, True
        elif self.why_stop() == INTERRUPTED:  # Ctrl-C reaches any program that the cost runs, too.
            self.fatal = KeyboardInterrupt() if self.workers == 1 else self.fatal
            return []
        else:
            calls = 1 if self.cost.batch else len(answers)
            self.streak, self.failures = self.streak + calls, self.failures + calls
        return answers

    def error(self, spell: Callable[[Strings], object]) -> BaseException:
        """What ended the search or, failing that, the last failure."""
        if self.fatal is not None or self.failure is None or self.failed_on is None:
            return self.fatal or KeyboardInterrupt()
        where = "a batch with" if self.cost.batch else "the string"
        error = DecodeError(
            f"The cost failed on {where} {spell(self.failed_on)}: {self.failure.message}"
        )
        error.__cause__ = self.failure.error
        if self.failure.error is None and self.failure.trace:
            error.add_note(self.failure.trace)
        return error

    def close(self) -> None:
        """End every call that is still going on."""
        if self._pool:
            self._pool.close()
        if self._isolated:
            self._isolated.close()
        self._pool = self._isolated = None
