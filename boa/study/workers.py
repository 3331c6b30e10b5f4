"""Spreading trials over joblib, so that even one that kills its process loses no other."""

import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from functools import partial

from joblib import Parallel, delayed

from boa.search.interrupts import leave_interrupts_to_parent, starting_workers
from boa.study.trial import Run, Trial

Pool = Callable[..., Parallel]
"""Makes a `Parallel` for the chosen workers from its other options."""


def local_pool(jobs: int) -> Pool:
    """Processes that leave Ctrl-C to this one, which then ends them. One job needs none."""
    return partial(Parallel, jobs, backend="loky", initializer=leave_interrupts_to_parent)


def run_all(
    trials: Sequence[Trial], pool: Pool, width: int
) -> Generator[tuple[Trial, Run], None, None]:
    """Yield each run as it ends. `width` of them run at once."""
    waiting = dict(enumerate(trials))
    while waiting:
        try:
            for number, run in _dispatch(dict(waiting), pool):
                yield waiting.pop(number), run
        except BrokenExecutor:
            # Any of those that had started may be at fault. Each alone shows which.
            for number in list(waiting)[:width]:
                trial = waiting.pop(number)
                yield trial, _alone(trial, pool)


def _alone(trial: Trial, pool: Pool) -> Run:
    try:
        [(_, run)] = _dispatch({0: trial}, pool)
    except BrokenExecutor:
        return trial.failed("Its process died, by a crash or for want of memory.")
    return run


def _dispatch(trials: dict[int, Trial], pool: Pool) -> Iterator[tuple[int, Run]]:
    # A trial travels inside its function. Dask's backend would scatter a large argument, and
    # scattered data is lost for good with the worker that holds it.
    calls = (delayed(partial(_numbered, number, trial))() for number, trial in trials.items())
    with ExitStack() as stack:
        with starting_workers():
            runs = pool(return_as="generator_unordered", batch_size=1)(calls)
            stack.callback(_close, runs)
        for run in runs:  # noqa: UP028
            yield run


def _close(runs: Generator[tuple[int, Run], None, None]) -> None:
    with warnings.catch_warnings(action="ignore"):  # joblib objects to being interrupted.
        runs.close()


def _numbered(number: int, trial: Trial) -> tuple[int, Run]:
    return number, trial.run()
