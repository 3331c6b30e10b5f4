"""`solve`: the one way into every method."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count

from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.model.problem import Problem
from boa.model.rules import RuleSet
from boa.model.schedule_files import with_files
from boa.search.advice import Advice
from boa.search.clock import Clock, pausing_for_compilation
from boa.search.interrupts import INTERRUPTED, StopRequest, noting_interrupts
from boa.search.options import Budget, Options
from boa.search.portfolio import Portfolio
from boa.search.proving import Prover
from boa.search.records import Progress, Status
from boa.search.result import Result, result_of
from boa.search.search import Search

PUBLISHED_GENERATIONS = 2000
CHECKPOINT_SECONDS = 60.0
WARM_UP_BATCHES = 2
PROVING_SHARES = 0.75, 0.9
"""If no schedule keeps the hard rules, this part of a time limit goes on proving that none can."""
PROVING_GRACE_SECONDS, PROVING_SECONDS = 0.5, 10.0
"""What proofs may take after the search: with a time limit, and without."""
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
    rules: str | Path | RuleSet | None = None,
    settings: Mapping[str, Any] | None = None,
    advice: Advice | None = None,
    start: Result | Schedule | str | Path | None = None,
    spent: float = 0.0,
    progress: Callable[[Progress], None] | None = None,
    stop: Callable[[Status], bool] | None = None,
    checkpoint: Callable[[Result], None] | None = None,
) -> Result:
    """Search for a schedule until a limit is reached or the optimum is proved.

    Ctrl-C ends the search, and the best schedule so far is returned.

    Args:
        problem: From `boa.load`, `boa.ward`, `boa.exams` or `boa.CustomProblem`.
        method: "auto", "pyramid", "boa", "lcs", "boa-lcs", "boa-order", "ga", or a domain's own.
        time: Seconds for all the searches together. With no limit at all, the problem's default.
        generations: A limit for each search. With a seed, a counted limit fixes the result.
        evaluations: A limit on the strings that each search tries.
        stall: Stop after this many generations without a better schedule.
        target: Stop at this value of the problem's measure, or a better one.
        seed: Of all the random numbers.
        runs: The number of searches. By default, one for each job.
        jobs: How many searches run at once. By default, one for each core.
        learning: If false, every rule stays equally likely.
        rules: The name of a built-in alphabet, or a rule file.
        settings: Parameters by name, over the problem's defaults.
        advice: Knowledge from earlier runs, from `boa.load_advice`.
        start: A schedule to improve on: an earlier result, its `solution`, or a schedule's file.
        spent: Seconds of `time` that have already gone, on reading, say.
        progress: Called about twice a second with a status, whose `solution` is the best so far.
        stop: Asked after each batch, with a search's status. True ends the solve.
        checkpoint: Called once a minute with the result so far.
    """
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
        start=start,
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
    start: Result | Schedule | str | Path | None = None,
    spent: float = 0.0,
    progress: Callable[[Progress], None] | None = None,
    stop: Callable[[Status], bool] | None = None,
    checkpoint: Callable[[Result], None] | None = None,
) -> Result:
    """Solve with settled options, from the start or from the `state` of an earlier result."""
    report = progress or (lambda _: None)
    clock = Clock(spent)
    request, prover = StopRequest(stop), Prover(problem)

    def prove(until: float) -> None:
        best = portfolio.leader.best
        if best.violation and not portfolio.leader.is_unfinished and request.reason != INTERRUPTED:
            prover.advance(
                best.schedule, lambda: clock.seconds() >= until or request.reason == INTERRUPTED
            )

    with pausing_for_compilation(clock, lambda: report(COMPILING)):
        portfolio = Portfolio(problem, options, clock)
        _warm_up(problem, options)
        if state is not None:
            portfolio.resume(state)
        if start is not None:
            schedule = _checked_start(problem, start)
            for search in portfolio.searches:
                search.start_from(schedule)
        saved_at, limit = clock.seconds(), options.budget.time
        proving_from, proving_until = (share * (limit or math.inf) for share in PROVING_SHARES)
        with noting_interrupts(request):
            for reason in portfolio.run(_checked_jobs(jobs), request):
                report(portfolio.progress())
                if proving_from <= clock.seconds() < proving_until and not reason:
                    prove(proving_until)
                if checkpoint and not reason and clock.seconds() > saved_at + CHECKPOINT_SECONDS:
                    checkpoint(result_of(problem, portfolio, "running", prover.proofs))
                    saved_at = clock.seconds()
            prove(clock.seconds() + (PROVING_GRACE_SECONDS if limit else PROVING_SECONDS))
            return result_of(problem, portfolio, reason, prover.proofs)


def _checked_start(problem: Problem[Any], start: Result | Schedule | str | Path) -> Schedule:
    if isinstance(start, str | Path):
        start = with_files(problem).read(Path(start))
    schedule = start.solution if isinstance(start, Result) else np.asarray(start)
    if not problem.accepts(schedule):
        raise InputError(
            f"`start` is no schedule of '{problem.name}'. Give a result of this problem, its "
            "`solution`, or a file that it wrote."
        )
    return schedule


def _checked_jobs(jobs: int | None) -> int:
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs must be 1 or more, not {jobs}.")
    return jobs or int(cpu_count())


def _warm_up(problem: Problem[Any], options: Options) -> None:
    """Do a batch of each phase on a tiny problem, so that no search stops to compile."""
    if (miniature := problem.miniature()) is None:
        return
    search = Search(miniature, replace(options, budget=Budget(), advice=None), 0)
    while search.generation < 0:
        search.keep(search.advance(0.0), 0.0)
    for phase in search.phases[1:]:
        phase.begin(search.best, None, search.rng)
        for _ in range(WARM_UP_BATCHES):
            if not phase.done:
                phase.advance(search.best, 0.0, 1, search.rng)
