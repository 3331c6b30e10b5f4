"""Several searches side by side. They run in rounds, and exchange only between rounds."""

import math
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any

from joblib import Parallel, delayed, parallel_config

from boa.model.errors import MALFORMED, InputError
from boa.model.pickling import can_be_sent
from boa.model.problem import Solvable
from boa.model.state import Stateful, require, restore
from boa.search import bandit
from boa.search.asking import Asking
from boa.search.clock import Clock
from boa.search.interrupts import INTERRUPTED, StopRequest, leave_interrupts_to_parent
from boa.search.options import Options
from boa.search.records import Progress
from boa.search.search import Search, reaches

MILESTONES = 20
ROUND_SECONDS = 0.5
GRACE_SECONDS = 1.0
"""How far past the time limit the first schedule may take, before an unfinished one has to do."""


class Portfolio(Stateful):
    """Searches wait for each other at milestones of a counted budget, so jobs change no result."""

    STATE = ("searches", "milestone")

    def __init__(self, problem: Solvable[Any], options: Options, clock: Clock) -> None:
        self.options = options
        self.clock = clock
        self.searches = tuple(Search(problem, options, number) for number in range(options.runs))
        self.milestone = 1

    def run(self, jobs: int, request: StopRequest) -> Generator[str, None, None]:
        """After each round, yield why the solve is over, or "" while it is not."""
        jobs = 1 if self._take_turns else min(jobs, len(self.searches))
        whole = min(ROUND_SECONDS, (self.options.budget.time or math.inf) / MILESTONES)
        length = whole * jobs / len(self.searches)
        with ExitStack() as stack:
            parallel, reason = _in_turn, ""
            if jobs > 1:  # Otherwise the caller's own choice of backend holds, for `workers`.
                stack.enter_context(parallel_config(**self._backend()))
                parallel = stack.enter_context(Parallel(jobs, max_nbytes=None))
            while not reason:
                self._run_round(parallel, length, request)
                yield (reason := self._meet() or request.reason)

    def _run_round(self, parallel: Callable[..., Any], length: float, request: StopRequest) -> None:
        until = self.milestone / MILESTONES
        try:
            outcomes = parallel(
                delayed(_search_on)(search, self.clock, length, until, request)
                for search in self.searches
            )
        except BrokenExecutor:  # An interrupt kills a process that is still starting.
            if request.reason != INTERRUPTED:
                raise
            if not self.leader.has_schedule:
                raise KeyboardInterrupt from None
            return
        self.searches = tuple(search for search, _ in outcomes)
        request.reason = request.reason or max(reason for _, reason in outcomes)

    @property
    def _take_turns(self) -> bool:
        """Workers and engines cannot go to another process, and threads need a compiled cost."""
        first = self.searches[0]
        if (calls := first.calls) is None:
            return False
        has_processes = calls.workers > 1 or calls.timeout is not None
        return has_processes or (isinstance(first.build, Asking) and not calls.cost.compiled)

    def _backend(self) -> dict[str, Any]:
        build = self.searches[0].build
        if not isinstance(build, Asking) and build.decoder.holds_gil and can_be_sent(build.decoder):
            return {"backend": "loky", "initializer": leave_interrupts_to_parent}
        return {"backend": "threading"}

    def _meet(self) -> str:
        """Exchange if a milestone is reached. Return the reason to stop, if there is one."""
        seconds = self.clock.seconds()
        if ended := [s.calls.why_ended for s in self.searches if s.calls and s.calls.why_ended]:
            return ended[0]
        going = [search for search in self.searches if not search.reason_to_stop(seconds)]
        progress = min((search.progress(seconds) for search in going), default=1.0)
        at_milestone = progress >= self.milestone / MILESTONES
        if at_milestone or not going or self.options.budget.time:
            leader = self.leader
            if leader.is_sound(self.least_shortfall) and reaches(leader.best.cost, self.bound):
                return "optimal"
            if not going or leader.reason_to_stop(seconds) == "target":
                return leader.reason_to_stop(seconds)
        if at_milestone:
            if self.milestone >= MILESTONES - self.options.settings.exchanges:
                _exchange(going)
            self.milestone = max(self.milestone + 1, int(progress * MILESTONES) + 1)
        return ""

    def finish(self) -> None:
        for search in self.searches:
            if search.calls:
                search.finish(self.clock.seconds())

    def close(self) -> None:
        for search in self.searches:
            if search.calls:
                search.calls.close()

    @property
    def leader(self) -> Search:
        return min(self.searches, key=lambda s: (not s.has_schedule, s.is_unfinished, s.best.rank))

    @property
    def bound(self) -> float:
        return max(search.bound for search in self.searches)

    @property
    def least_shortfall(self) -> float:
        return max(search.least_shortfall for search in self.searches)

    def progress(self) -> Progress:
        now, leader = self.searches[0].status(self.clock.seconds()), self.leader
        best = leader.best
        now = now._replace(violation=best.violation, shortfall=best.shortfall, cost=best.cost)
        progress = Progress(*now._replace(bound=self.bound))
        progress.solution = best.schedule.copy() if leader.has_schedule else None
        return progress

    def resume(self, state: Mapping[str, Any]) -> None:
        """Take on the `state` of an earlier result, which may come from any file."""
        try:
            self.clock.started -= restore(0.0, state["seconds"])
            restore(self, state["portfolio"])
            require(self.leader.has_schedule)
            require(0 <= self.clock.seconds() < math.inf, 1 <= self.milestone <= MILESTONES + 1)
        except MALFORMED:
            raise InputError("The saved run is damaged: its searches cannot go on.") from None


def _in_turn(tasks: Iterable[Any]) -> list[Any]:
    return [function(*arguments) for function, arguments, _ in tasks]


def _search_on(
    search: Search, clock: Clock, length: float, until: float, request: StopRequest
) -> tuple[Search, str]:
    """The loop of one search, for `length` seconds or `until` a share of its counted budget."""
    seconds = clock.seconds()
    end = seconds + length
    if search.calls:
        search.calls.why_stop = partial(_why_stop, clock, search.options.budget.time, request)
    if isinstance(search.build, Asking):
        search.build.is_watched = request.stop is not None or search.options.runs > 1
    while not search.reason_to_stop(seconds) and (
        search.counted_progress < until or not search.has_schedule
    ):
        if (request.reason or seconds >= end) and (search.has_schedule or search.number):
            break
        is_late = search.options.budget.timed(seconds - GRACE_SECONDS) >= 1
        if search.build.unfinished and (is_late or request.reason == INTERRUPTED):
            search.keep(search.build.unfinished, seconds)
            break
        found = search.advance(search.progress(seconds))
        seconds = clock.seconds()
        search.keep(found, seconds)
        if request.stop and request.stop(search.status(seconds)):
            request.reason = request.reason or "stopped"
    if search.options.budget.time and search.reason_to_stop(seconds) in ("optimal", "target"):
        request.reason = search.reason_to_stop(seconds)
    return search, request.reason


def _why_stop(clock: Clock, limit: float | None, request: StopRequest) -> str:
    return request.reason or ("time" if limit and clock.seconds() >= limit else "")


def _exchange(searches: list[Search]) -> None:
    """Share the counts, and move every search that lags to the best current schedule."""
    rebuilds = [(s.rebuild, s.rng) for s in searches if s.rebuild and s.phase is s.rebuild]
    if len(rebuilds) < 2:
        return
    bandit.pool([rebuild.bandit for rebuild, _ in rebuilds])
    currents = [rebuild.rebuilder.current() for rebuild, _ in rebuilds]
    ahead = min(currents, key=lambda found: found.rank)
    for (rebuild, rng), current in zip(rebuilds, currents, strict=True):
        if ahead.rank < current.rank:
            rebuild.rebuilder.start(ahead.schedule, rng)
