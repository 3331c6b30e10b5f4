"""The live display of a solve, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.progress import BarColumn, Progress, TextColumn

from boa.cli.terminal import err, warn
from boa.model.problem import Problem
from boa.model.words import number
from boa.search.records import Status

LOG_SECONDS = 5.0
COMPILING = "Compiling for this machine. This happens once, and does not count against the time."


@contextmanager
def showing_progress(problem: Problem[Any]) -> Iterator[Callable[[Status], None]]:
    """A bar on a terminal. Elsewhere, as in a log, a line every few seconds."""
    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=err, transient=True, auto_refresh=False)
    task = bar.add_task("starting", total=1)
    announced, next_line = False, 0.0

    def show(status: Status) -> None:
        nonlocal announced, next_line
        if status.step == "compiling":
            if not announced:
                warn(COMPILING)
            announced = True
        elif err.is_terminal:
            words = _in_words(problem, status)
            bar.update(task, completed=status.progress, description=words, refresh=True)
        elif status.seconds >= next_line:
            warn(_in_words(problem, status))
            next_line = status.seconds + LOG_SECONDS

    if not err.is_terminal:
        yield show
        return
    with bar:
        yield show


def _in_words(problem: Problem[Any], status: Status) -> str:
    best = f"best {problem.measure} {number(problem.shown(status.cost))}"
    broken = "" if status.feasible else ", with hard rules broken"
    return f"{status.seconds:5.1f} s  {status.step}: {best}{broken}"
