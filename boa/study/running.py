"""Planning a study, and running what is not kept already."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from importlib.util import find_spec
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from joblib import cpu_count

from boa.model.errors import InputError, suggestion
from boa.model.rules import RuleSet
from boa.model.words import listed
from boa.search.solve import solve
from boa.study.fingerprint import fingerprint, solver_digest
from boa.study.kept import KeptRuns
from boa.study.outside import LIMITS
from boa.study.parcel import Source, pack
from boa.study.statistics import Study
from boa.study.trial import Run, Trial
from boa.study.workers import Pool, local_pool, run_all

MAX_RUNS = 1_000_000


def run_study(
    problems: Mapping[str, Source],
    methods: Mapping[str, Mapping[str, Any]],
    seeds: int | Iterable[int],
    *,
    jobs: int | None = None,
    folder: str | Path | None = None,
    scheduler: str | None = None,
    memory: bool = False,
    progress: Callable[[Run, int, int], None] | None = None,
) -> Study:
    """Solve each problem by each method with each seed.

    Args:
        problems: By name: a path, a `ProblemFile`, or any problem with one objective.
        methods: By name: keywords for `boa.solve`. Each uses one core unless it sets `jobs`. Its
            `method` may be an outside optimiser: a function of a `Task`.
        seeds: The seeds, or their number.
        jobs: How many runs go at once. By default, one for each core. With two or more, a run that
            kills its process only becomes a row with an `error`.
        folder: Where finished runs are kept, as JSON. One is used again only if its names, seed,
            options and problem are unchanged. That covers the problem's files or its data, its
            functions, the globals and files that they read, boa's code, and the libraries'
            versions.
        scheduler: The address of a Dask scheduler, whose workers then make the runs.
        memory: Whether to measure each run's peak memory. It needs Linux, and no cluster.
        progress: Hears of each run, kept ones first, with how many are done and how many there are.
    """
    seeds = range(seeds) if isinstance(seeds, Integral) else list(seeds)  # type: ignore[arg-type]
    _check(problems, methods, seeds, jobs)
    kept = None if folder is None else KeptRuns(Path(folder))
    # A Dask worker may make several runs at once in one process, so its peak is no one run's.
    trials = list(_plan(problems, methods, seeds, memory and scheduler is None))
    runs: dict[str, Run] = {}

    def finish(trial: Trial, run: Run) -> None:
        runs[trial.key] = run
        if progress:
            progress(run, len(runs), len(trials))

    for trial in trials:
        if kept and (run := kept.get(trial.key)):
            finish(trial, run)
    if waiting := [trial for trial in trials if trial.key not in runs]:
        with (
            _workers(jobs, scheduler) as (pool, width),
            closing(run_all(waiting, pool, width)) as ending,
        ):
            for trial, run in ending:
                if kept and not run.error:
                    kept.keep(trial.key, run)
                finish(trial, run)
    return Study.of(runs[trial.key] for trial in trials)


def _check(
    problems: Mapping[str, Source],
    methods: Mapping[str, Mapping[str, Any]],
    seeds: range | list[int],
    jobs: int | None,
) -> None:
    if not (problems and methods and seeds):
        raise InputError("A study needs at least one problem, one method and one seed.")
    if len(problems) * len(methods) * len(seeds) > MAX_RUNS:
        raise InputError(f"A study can have at most {MAX_RUNS:,} runs.")
    if len(set(seeds)) < len(seeds) or not all(isinstance(s, Integral) and s >= 0 for s in seeds):
        raise InputError("Seeds must be whole numbers from 0, and each may be given only once.")
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs must be at least 1, not {jobs}.")
    keywords = sorted(inspect.signature(solve).parameters.keys() - {"problem", "seed", "spent"})
    if faults := [
        f"Method '{label}': {fault}"
        for label, options in methods.items()
        for fault in _faults(options, keywords)
    ]:
        raise InputError(*faults)


def _faults(options: Mapping[str, Any], keywords: list[str]) -> Iterator[str]:
    if not isinstance(options, Mapping):
        yield 'Give a dict, such as {"method": my_function, "evaluations": 1000}.'
    elif callable(options.get("method")):
        for name in sorted(options.keys() - {"method"}):
            if name not in LIMITS:
                yield f"An outside optimiser takes only {listed(LIMITS)}, and not '{name}'."
            elif options[name] is not None and not isinstance(options[name], Real):
                yield f"'{name}' must be a number, and not {options[name]!r}."
            elif name != "target" and options[name] is not None and not options[name] > 0:
                yield f"'{name}' must be above 0, and not {options[name]}."
    else:
        for name in (name for name in options if name not in keywords):
            yield f"'{name}' is not an option. {suggestion(name, keywords)}"


def _plan(
    problems: Mapping[str, Source],
    methods: Mapping[str, Mapping[str, Any]],
    seeds: Iterable[int],
    memory: bool,
) -> Iterator[Trial]:
    """Runs that will be paired come one after another, so they meet the same load."""
    for name, source in problems.items():
        problem, parcel, content = pack(source)
        plans = []
        for label, method in methods.items():
            given = dict(method)
            choice = given.pop("building_rules", given.pop("rules", None))
            rules = choice if isinstance(choice, RuleSet) else problem.rules(choice)
            options = {"jobs": 1, **given, "building_rules": rules}
            settled = {**options, "building_rules": rules.to_dict()}
            settled["settings"] = sorted((given.get("settings") or {}).items())
            decides = [content, solver_digest(problem.domain), sorted(settled.items()), memory]
            plans.append((label, options, fingerprint([name, label, *decides])))
        for seed in map(int, seeds):
            for label, options, key in plans:
                yield Trial(f"{key}-{seed}", name, label, seed, parcel, options, memory)


def _workers(jobs: int | None, scheduler: str | None) -> AbstractContextManager[tuple[Pool, int]]:
    if scheduler is None:
        width = jobs or cpu_count()
        return nullcontext((local_pool(width), width))
    if find_spec("distributed") is None:
        raise InputError("A cluster needs Dask. Install it with: pip install 'dask[distributed]'")
    from boa.study.cluster import connected

    return connected(scheduler)
