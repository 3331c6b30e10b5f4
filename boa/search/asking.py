"""The default method on a user's own problem: an engine asks for points, and hears the costs."""

import sys
import time
from collections import deque
from collections.abc import Collection

import numpy as np

from boa.evaluation.answers import Answer
from boa.evaluation.calls import Calls
from boa.evaluation.choices import Choices
from boa.evaluation.reading import Start
from boa.evaluation.session import Session
from boa.evaluation.sprint import BATCH_SECONDS, Sprint
from boa.evaluation.steering import Steering
from boa.evaluation.trials import START
from boa.model.arrays import Strings
from boa.model.state import require
from boa.model.steps import Found
from boa.network import Guidance, Network
from boa.search.advice import Advice
from boa.search.options import Options
from boa.search.phases import Batch, Phase

SPRINT = "compiled annealing"
ENGINE_SECONDS = 1e-4
"""A first guess at what the engine itself takes for each call."""
CALLS_BETWEEN_RECOMMENDATIONS = 10
MOST_REPLAYED_ON_THE_CLOCK = 5_000
"""To replay more calls could use up the time limit, and a timed run cannot be repeated anyway."""
PLANNING_STEP, PLANNING_SLACK = 0.05, 0.1
"""Under a time limit: how often the evaluations are estimated, and how far off a plan may be."""


class Asking(Phase):
    """The clock ends a batch only where that changes nothing, so a seed still fixes the result.

    Each `population` calls count as a generation. With workers, answers come as they are ready.
    """

    name = "build"
    STATE = ("session", "paid", "starts")
    has_built, unfinished = True, None

    def __init__(self, session: Session, calls: Calls, options: Options) -> None:
        self.session, self.calls = session, calls
        self.population, budget = options.settings.population, options.budget
        by_generations = budget.generations and (budget.generations + 1) * self.population
        self.limit = int(min(filter(None, (budget.evaluations, by_generations)), default=0))
        self.seconds = budget.time or 0.0
        self.is_watched = False
        """Whether anything outside may stop it at a count of calls. Each is then a batch."""
        self.paid = 0
        self.starts: list[Strings] = []
        """Those that have no answer yet."""
        self.noise = 0.0
        self._queue: deque[Strings] = deque()
        self._paced_from: tuple[float, int] | None = None
        self._next_plan = 0.0
        self._others = 0
        """The evaluations that the engine has heard of, and this search did not pay for."""
        self._is_ready = False
        is_plain = calls.cost.compiled and not calls.cost.batch and calls.timeout is None
        is_timed = self.seconds and not self.limit and calls.workers == 1
        self._sprint = Sprint(calls.cost, self.seconds) if is_plain and is_timed else None

    def start_from(self, start: Start) -> Found | None:
        for point, answer in zip(start.past, start.answers, strict=True):
            self.session.tell(point, answer)
        known = {point.tobytes() for point in start.past}
        untried = {point.tobytes(): point for point in start.untried}
        self.starts = [point for key, point in untried.items() if key not in known]
        return self.recommended()

    def advance(self, best: Found, progress: float, most: int, rng: np.random.Generator) -> Batch:
        if not self._is_ready:
            self._get_ready()
        if self.seconds and not (self._sprint and self._sprint.has_begun):
            self._plan_by_the_clock(progress)
        before, left = self.paid, self.limit - self.paid if self.limit else sys.maxsize
        if left <= 0:  # Every call has failed, or the search would have stopped.
            self.done = True
        if self._sprint and not self._queue and self._sprint.is_due(self.session.engine, progress):
            calls, point = self._sprint.run(self.session.engine, progress)
            batch = self._batch(None if point is None else self._call_again(point), before)
            return batch._replace(evaluations=batch.evaluations + calls)
        found = self._side_by_side(left) if self.calls.workers > 1 else self._in_turn(left)
        return self._batch(found, before)

    def _call_again(self, point: Strings) -> Found | None:
        answers = self.calls.call(point[None])
        return self._hear(point[None], answers, SPRINT) if answers else None

    def finish(self) -> Batch:
        """Wait for the calls that have begun, since they are paid for."""
        before, found = self.paid, None
        while self.calls.busy and self.calls.fatal is None:
            found = self._collect() or found
        if self._is_ready and self.session.noise:
            found = self.recommended()
        return self._batch(found, before)

    def recommended(self) -> Found | None:
        self.noise = self.session.noise
        if (best := self.session.best()) is None:
            return None
        point, (violation, costs) = best
        return Found(violation, costs[0], self.session.choices.strings_of(point))

    def _get_ready(self) -> None:
        session, trials = self.session, self.session.trials
        self.calls.go_on_from(trials)
        self._queue.extend([*self.starts, *session.awaited])
        self._others = trials.total - self.paid
        if self.limit and session.planned != self.limit + self._others:
            session.plan(max(1, self.limit + self._others))
        self._is_ready = True

    def _plan_by_the_clock(self, progress: float) -> None:
        """The first calls wait for kernels to load, so the pace is measured from after them."""
        if progress < self._next_plan or not self.calls.successes:
            return
        if self._paced_from is None:
            self._paced_from = progress, self.paid
            if self.calls.workers > 1:
                return
            pace = self.seconds / (self.calls.seconds_each + ENGINE_SECONDS)
        elif self.paid > self._paced_from[1] and progress > self._paced_from[0]:
            pace = (self.paid - self._paced_from[1]) / (progress - self._paced_from[0])
        else:
            return
        left = min(pace * (1 - progress), self.limit - self.paid if self.limit else 2**40)
        total = max(1, round(self.paid + left + self._others))
        if abs(total - self.session.planned) > PLANNING_SLACK * left:
            self.session.plan(total)
        self._next_plan = progress + PLANNING_STEP

    def _in_turn(self, left: int) -> Found | None:
        calls, size, end = self.calls, self.calls.job_size, time.monotonic() + BATCH_SECONDS
        generation = self.paid // self.population
        while left > 0 and (points := self._next(min(size, left), size > 1)) is not None:
            if not (answers := calls.call(points)):
                return None
            left -= len(answers)
            if self._sprint:
                self._sprint.quickest = min(self._sprint.quickest, calls.seconds_each)
            found = self._hear(points, answers)
            is_due = self.is_watched or calls.streak or self.paid // self.population > generation
            if found or is_due or time.monotonic() > end:
                return found
        return None

    def _side_by_side(self, left: int) -> Found | None:
        calls = self.calls
        while calls.has_idle_worker and (room := left - calls.busy) > 0:
            if (points := self._next(min(calls.job_size, room), True)) is None:
                break
            calls.submit(points)
        if not self._queue and left > calls.busy > 0:  # The engine thinks while no worker waits.
            self._queue.extend(self.session.ask(calls.job_size))
        return self._collect() if calls.busy else None

    def _collect(self) -> Found | None:
        ended = self.calls.collect()
        return self._hear(*ended[1:]) if ended and ended[2] else None

    def _next(self, count: int, is_exact: bool) -> Strings | None:
        """Unless `is_exact`, the engine says how many it would like to have costed together."""
        queue = self._queue
        if len(queue) < count:
            asked = self.session.ask(count - len(queue) if is_exact else None)
            if len(asked) == count and not queue:
                return asked
            queue.extend(asked)
        if not queue:
            self.done = not self.calls.busy
            return None
        if count == 1:
            return queue.popleft()[None]
        return np.array([queue.popleft() for _ in range(min(count, len(queue)))])

    def _hear(self, points: Strings, answers: list[Answer], unasked: str = START) -> Found | None:
        """Return the best schedule, if it may have changed."""
        session, leader = self.session, self.session.leader
        for at, answer in enumerate(answers):
            session.tell(point := points[at], answer, unasked)
            if self.starts:
                self.starts = [each for each in self.starts if not np.array_equal(each, point)]
        self.paid += len(answers)
        is_due = self.paid % CALLS_BETWEEN_RECOMMENDATIONS < len(answers)
        if session.leader is not leader or (is_due and session.noise):
            return self.recommended()
        return None

    def _batch(self, found: Found | None, before: int) -> Batch:
        if self.done and self.session.has_proof and (best := self.recommended()):
            self.bound = self.bound if best.violation else best.cost
        generations = self.paid // self.population - before // self.population
        return Batch(found, self.paid - before, generations)

    @property
    def can_be_optimal(self) -> bool:
        """A bound says nothing of an expected cost, or of a front."""
        return not self.noise and self.calls.objectives < 2

    def networks(self) -> dict[str, Network]:
        return self.session.sampled()

    def restored(self) -> None:
        choices = self.session.choices
        require(
            *(choices.are_points(each[None]) and each.dtype == np.int32 for each in self.starts)
        )
        require(0 <= self.paid < 2**62)
        if self.seconds and self.paid > MOST_REPLAYED_ON_THE_CLOCK:
            self.session.journal.give_up()
        self.noise = self.session.noise
        self.calls.go_on_from(self.session.trials)


def session_for(
    choices: Choices,
    seed: int,
    learning: bool,
    advice: Advice | None,
    rules: Collection[str],
    may_repeat: bool = True,
) -> Session:
    """`rules` are the names of those that may be taken."""
    space, steering = choices.stage_space, None
    if space and (advice or not set(rules).issuperset(space.rules)):
        priorities = set(choices.space.rules) - set(space.rules)
        guidance = advice.without(priorities).guidance(space, "build") if advice else Guidance()
        steering = Steering(choices, guidance, rules)
    return Session(choices, seed, learning, steering, may_repeat)
