"""What `start` may be."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from boa.evaluation.problem import OwnProblem
from boa.evaluation.reading import Reader, Start
from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.model.problem import Problem
from boa.model.schedule_files import with_files
from boa.search.result import Run


def read_start(problem: Problem[Any], start: Any) -> Start | Schedule:
    """Only a user's own problem takes a table, of past evaluations or of several schedules."""
    if not isinstance(problem, OwnProblem):
        return schedule_of(problem, start)
    choices = problem.choices
    if hasattr(start, "columns"):
        return Reader(choices).past_of(start)
    point = choices.points_of(schedule_of(problem, start))[None]
    return Start(point, point[:0], [])


def schedule_of(problem: Problem[Any], start: Any) -> Schedule:
    if isinstance(problem, OwnProblem):
        return _own_schedule(problem, start)
    if isinstance(start, str | Path):
        start = with_files(problem).read(Path(start))
    if not problem.accepts(schedule := _array(start.solution if isinstance(start, Run) else start)):
        raise InputError(
            f"`start` is no schedule of '{problem.name}'. Give a result of this problem, its "
            "`solution`, or a file that it wrote."
        )
    return schedule


def _own_schedule(problem: OwnProblem, start: Any) -> Schedule:
    """Whole numbers are the user's own values if they can be, unless they are a `solution`."""
    choices = problem.choices
    if isinstance(start, str | Path):
        raise InputError(
            f"`start` is the text '{start}'. Give a list of choices or, for a file, what "
            "`pandas.read_csv` or `boa.load_run` makes of it."
        )
    if isinstance(start, Run):
        trials, solution = start.searches[start.best_search].trials, start.solution
        # The choices may have been listed anew, so they go by their values.
        start = (
            trials.choices.schedule_of(trials.choices.points_of(solution)) if trials else solution
        )
    is_solution = isinstance(start, np.ndarray) and start.dtype == np.int32
    if is_solution and problem.accepts(start):
        return start
    try:
        return choices.strings_of(Reader(choices).point_of(start))
    except InputError as error:
        has_numbers = any(_are_any_numbers(menu.labels) for menu in choices.menus)
        if not has_numbers and problem.accepts(numbers := _array(start)):
            return numbers.astype(np.int32)
        raise InputError(f"`start` is no schedule of '{problem.name}'. {error}") from None


def _are_any_numbers(labels: Iterable[Any]) -> bool:
    return any(isinstance(label, int | float | np.number) for label in labels)


def _array(given: Any) -> Schedule:
    try:
        return np.asarray(given)
    except ValueError:
        return np.empty(0)
