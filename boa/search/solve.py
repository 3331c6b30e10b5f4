"""`solve`: the one way into every method."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from time import thread_time
from typing import Any

from joblib import cpu_count

from boa.evaluation.problem import OwnProblem
from boa.evaluation.reading import Start
from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.model.problem import Problem
from boa.model.rules import RuleSet
from boa.model.tiered import Tiered
from boa.search.advice import Advice
from boa.search.clock import Clock, pausing_for_compilation
from boa.search.interrupts import INTERRUPTED, StopRequest, noting_interrupts
from boa.search.notices import FAILURES
from boa.search.options import Budget, Options
from boa.search.portfolio import Portfolio
from boa.search.proving import Prover
from boa.search.records import Progress, Status
from boa.search.result import Result, Run, result_of
from boa.search.search import Search
from boa.search.starts import read_start
from boa.search.tiers import TierKeeper

PUBLISHED_GENERATIONS = 2000
CHECKPOINT_SECONDS = 60.0
WARM_UP_BATCHES = 2
PROVING_SHARES = 0.75, 0.9
"""If no schedule keeps the hard rules, this part of a time limit goes on proving that none can."""
PROVING_GRACE_SECONDS, PROVING_SECONDS = 0.5, 10.0
"""What proofs may take after the search: with a time limit, and without."""
LEAST_SEARCH_SECONDS, OVERTIME_SECONDS = 0.25, 0.5
"""If reading has left under the first, and under half of a limit, the search may take the second.
It goes past the limit only while there is a gap or a broken rule."""
_ASKED_FOR = (INTERRUPTED, "stopped")
COMPILING = Progress(0.0, 0, 0, math.inf, math.inf, "compiling", 0.0, -math.inf)


def solve(
    problem: Problem[Any],
    *,
    method: str = "auto",
    time: float | None = None,
    generations: int | None = None,
    evaluations: int | None = None,
    stall: int | None = None,
    target: float | None = None,
    seed: int = 0,
    runs: int | None = None,
    jobs: int | None = None,
    learning: bool = True,
    building_rules: str | Path | RuleSet | None = None,
    settings: Mapping[str, Any] | None = None,
    advice: Advice | None = None,
    start: Any = None,
    spent: float = 0.0,
    progress: Callable[[Progress], None] | None = None,
    stop: Callable[[Status], bool] | None = None,
    checkpoint: Callable[[Result], None] | None = None,
    rules: str | Path | RuleSet | None = None,
) -> Result:
    """Search for a schedule until a limit is reached or the optimum is proved.

    Ctrl-C ends the search, and the best schedule so far is returned. On a `CustomProblem`, any
    exception that gets out has the result so far as its `result`, and `checkpoint` gets it too.

    Args:
        problem: From `boa.load`, `boa.ward`, `boa.exams` or `boa.CustomProblem`.
        method: "auto", "pyramid", "boa", "lcs", "boa-lcs", "boa-order", "ga", or a domain's own.
        time: Seconds for all the searches together. With no limit at all, the problem's default.
        generations: A limit for each search. With a seed, a counted limit fixes the result.
        evaluations: A limit on the strings that each search tries.
        stall: Stop after this many generations without a better schedule.
        target: Stop at this value of the problem's measure, or a better one.
        seed: Of all the random numbers.
        runs: The number of searches. By default, one for each job, but one on a `CustomProblem`.
        jobs: How many searches run at once. By default, one for each core.
        learning: If false, every choice stays equally likely.
        building_rules: For a built-in domain, a file of them, or the name of one that boa has.
        settings: Parameters by name, over the problem's defaults.
        advice: Knowledge from earlier runs, from `boa.load_advice`.
        start: A schedule to improve on: an earlier result, its `solution`, or a schedule's file.
            On a `CustomProblem`, also its `schedule`, or a DataFrame of past evaluations.
        spent: Seconds of `time` that have already gone, on reading, say.
        progress: Called about twice a second with a status, whose `solution` is the best so far.
        stop: Asked after each batch, with a search's status. True ends the solve.
        checkpoint: Called once a minute with the result so far.
        rules: The former name of `building_rules`.
    """
    rules = rules if building_rules is None else building_rules
    if time is None and generations is None and evaluations is None:
        time = problem.default_seconds
        generations = None if method == "auto" else PUBLISHED_GENERATIONS
    options = Options(
        method,
        Budget(
            time, generations, evaluations, stall, None if target is None else problem.shown(target)
        ),
        seed,
        (problem.default_runs or _checked_jobs(jobs)) if runs is None else runs,
        learning,
        rules if isinstance(rules, RuleSet) else problem.rules(rules),
        problem.settings(settings or {}),
        advice,
    )
    return run(
        problem,
        options,
        jobs=jobs,
        starts=() if start is None else [read_start(problem, start)] * options.runs,
        spent=spent,
        progress=progress,
        stop=stop,
        checkpoint=checkpoint,
    )


def run(
    problem: Problem[Any],
    options: Options,
    state: Mapping[str, Any] | None = None,
    *,
    jobs: int | None = None,
    starts: Sequence[Start | Schedule] = (),
    earlier: Run | None = None,
    spent: float = 0.0,
    progress: Callable[[Progress], None] | None = None,
    stop: Callable[[Status], bool] | None = None,
    checkpoint: Callable[[Result], None] | None = None,
) -> Result:
    """Solve with settled options: afresh, from the `state` of a result, or from `starts`.

    With those, it may go on counting from an `earlier` run whose state is of no use.
    """
    keeper: TierKeeper | None = None
    clock, limit = Clock(spent), options.budget.time
    limit = limit and limit * (1 - problem.mending_share)
    request, prover = StopRequest(stop), Prover(problem)

    def prove(until: float) -> None:
        best = portfolio.leader.best
        if best.violation and not portfolio.leader.is_unfinished and request.reason != INTERRUPTED:
            prover.advance(
                best.schedule, lambda: clock.seconds() >= until or request.reason == INTERRUPTED
            )

    def show() -> None:
        if progress:
            progress(keeper.in_points(portfolio.progress()) if keeper else portfolio.progress())

    def solve_part(part: Problem[Any], start: Schedule, budget: Budget) -> Result | None:
        def must_stop(_: Status) -> bool:
            if stop and stop(portfolio.leader.status(clock.seconds())):
                request.reason = request.reason or "stopped"
            return request.reason in _ASKED_FOR

        if request.reason in _ASKED_FOR:
            return None
        began = clock.seconds()
        own = replace(options, budget=budget, settings=part.settings({}), advice=None)
        watch: dict[str, Any] = {"jobs": jobs, "progress": lambda _: show(), "stop": must_stop}
        return run(part, own, starts=[start] * own.runs, spent=clock.seconds() - began, **watch)

    def mend() -> Schedule:
        return problem.mended(
            portfolio.leader.best.schedule,
            lambda: options.budget.timed(clock.seconds()) >= 1 or request.reason in _ASKED_FOR,
            is_counted=bool(options.budget.generations or options.budget.evaluations),
        )

    def search_on() -> str:
        saved_at, reason = clock.seconds(), ""
        proving_from, proving_until = (share * (limit or math.inf) for share in PROVING_SHARES)
        with closing(portfolio.run(_checked_jobs(jobs), request)) as rounds:
            for reason in rounds:
                show()
                if keeper and not reason:
                    keeper.advance(options.budget.timed(clock.seconds()))
                if proving_from <= clock.seconds() < proving_until and not reason:
                    prove(proving_until)
                is_due = clock.seconds() > saved_at + CHECKPOINT_SECONDS
                if checkpoint and is_due and not reason and portfolio.leader.has_schedule:
                    so_far = result_of(problem, portfolio, "running", prover.proofs)
                    checkpoint(replace(so_far, options=options))
                    saved_at = clock.seconds()
        return reason

    def allow_overtime(limit: float) -> None:
        def is_asked(status: Status) -> bool:
            if status.seconds >= limit and not (status.violation or status.shortfall):
                request.reason = request.reason or "time"
            return bool(stop and stop(status))

        if limit - (now := clock.seconds()) < min(LEAST_SEARCH_SECONDS, limit / 2):
            request.stop, budget = is_asked, replace(options.budget, time=now + OVERTIME_SECONDS)
            portfolio.options = replace(options, budget=budget)
            for search in portfolio.searches:
                search.options = portfolio.options

    def announce_compiling() -> None:
        if is_searching and portfolio.leader.has_schedule:  # The round's end may be seconds away.
            show()
        if progress:
            progress(COMPILING)

    is_searching = False
    with pausing_for_compilation(clock, announce_compiling):
        searched = replace(options, budget=replace(options.budget, time=limit))
        began = thread_time()  # Not the clock, or a busy moment could cost the tiers their stages.
        portfolio = Portfolio(problem, searched, clock)
        preparing = thread_time() - began
        warm_up(problem, options)
        if state is not None:
            portfolio.resume(state)
        for number, (search, start) in enumerate(zip(portfolio.searches, starts, strict=False)):
            search.start_from(start)
            if earlier and (past := earlier.searches[number]):
                search.go_on_from(past.history, past.generations, past.evaluations)
        if isinstance(problem, Tiered) and problem.has_tiers:
            keeper = TierKeeper(problem, portfolio, solve_part, preparing)
            keeper.note_leader()
        if limit and state is None and not isinstance(problem, OwnProblem):
            allow_overtime(limit)
        with closing(portfolio), noting_interrupts(request):
            try:
                is_searching = not isinstance(problem, OwnProblem)
                reason = search_on()
                portfolio.finish()
                if keeper and portfolio.leader.has_schedule:
                    keeper.finish(may_search=reason not in ("target", "determined"))
                _raise_what_ended_it(problem, portfolio, reason)
            except BaseException as error:
                _keep_result(error, problem, portfolio, checkpoint)
                raise
            prove(clock.seconds() + (PROVING_GRACE_SECONDS if limit else PROVING_SECONDS))
            result = result_of(problem, portfolio, reason, prover.proofs, mend())
            result = replace(result, options=options)
            if keeper and result.bound > problem.bound and not keeper.is_settled:
                result = replace(result, bound=problem.bound)
            if keeper and reason == "optimal" and not result.optimal:
                result = replace(result, stopped="exhausted")
    for finding in result.score.findings:
        if finding.rule == FAILURES:
            warnings.warn(finding.sentence, RuntimeWarning, stacklevel=3)
    return result


def _raise_what_ended_it(problem: Problem[Any], portfolio: Portfolio, reason: str) -> None:
    """A cost that stops working, or is interrupted, still gives a result if it has one."""
    if not isinstance(problem, OwnProblem):
        return
    every = [search.calls for search in portfolio.searches if search.calls]
    spell = problem.choices.schedule_of
    for calls in every:
        if calls.fatal is not None and calls.why_ended != INTERRUPTED:
            raise calls.fatal
    has_never_worked = not any(calls.successes for calls in every)
    is_hopeless = reason == "failed" and has_never_worked
    if is_hopeless or not portfolio.leader.has_schedule:
        raise max(every, key=lambda calls: (calls.fatal is not None, calls.streak)).error(spell)


def _keep_result(
    error: BaseException,
    problem: Problem[Any],
    portfolio: Portfolio,
    checkpoint: Callable[[Result], None] | None,
) -> None:
    if not isinstance(problem, OwnProblem):
        return
    with suppress(Exception):  # The error that is on its way matters more than any other.
        error.result = None  # type: ignore[attr-defined]
        if portfolio.leader.has_schedule:
            error.result = result = result_of(problem, portfolio, "error", [])  # type: ignore[attr-defined]
            error.add_note(
                "The result so far is this error's `result`. It can be saved and resumed."
            )
            if checkpoint:
                checkpoint(result)


def _checked_jobs(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs must be 1 or more, not {jobs}.")
    return jobs or int(cpu_count())


def warm_up(problem: Problem[Any], options: Options, *, every_phase: bool = False) -> None:
    """Compile the build on a tiny problem, while Ctrl-C still ends a solve at once.

    A later phase compiles when its turn comes, so the first schedule does not wait for it.
    """
    if (miniature := problem.miniature()) is None:
        return
    search = Search(miniature, replace(options, budget=Budget(), advice=None), 0)
    while search.generation < 0 and not search.phase.done:
        search.keep(search.advance(0.0), 0.0)
    for phase in search.phases[1:] if every_phase else ():
        phase.begin(search.best, None, search.rng)
        for _ in range(WARM_UP_BATCHES):
            if not phase.done:
                phase.advance(search.best, 0.0, 1, search.rng)
