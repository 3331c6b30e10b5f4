"""Going on from a saved run: exactly where that is possible, and otherwise from its best."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boa.evaluation.problem import OwnProblem
from boa.evaluation.reading import Start
from boa.model.arrays import Schedule
from boa.model.errors import DecodeError, InputError
from boa.model.problem import Problem
from boa.model.rules import Alphabet, BuildingRule, RuleSet
from boa.model.settings import by_current_names
from boa.runs.fingerprint import fingerprint
from boa.runs.saved import FORMAT, SavedRun, load_run, this_release
from boa.search.options import Budget, Options
from boa.search.records import Progress, Status
from boa.search.result import Result, SearchResult
from boa.search.solve import run as run_searches


def resume(
    run: SavedRun | str | Path,
    problem: Problem[Any],
    *,
    time: float | None = None,
    generations: int | None = None,
    evaluations: int | None = None,
    stall: int | None = None,
    jobs: int | None = None,
    progress: Callable[[Progress], None] | None = None,
    stop: Callable[[Status], bool] | None = None,
    checkpoint: Callable[[Result], None] | None = None,
) -> Result:
    """Go on from where a run stopped, to its own limits.

    Limits that are given replace all of those. They are totals, and count what is already spent.

    On your own problem, the default method replays its trials without calling the cost. Calls that
    were in progress are made again. Past a million evaluations or so, or 5,000 under a time limit,
    it starts afresh from the trials that it kept. `workers` and `timeout` may change.

    The problem must have the same data, and the saved schedule must score as it did. That takes one
    call of your own cost, or two if it proves noisy. For a built-in domain's run of another
    release, a problem of the same size will do.
    """
    run = run if isinstance(run, SavedRun) else load_run(run)
    is_exact = (run.format, run.release) == (FORMAT, this_release())
    if not _is_same_problem(run, problem, is_exact):
        is_own = isinstance(problem, OwnProblem)
        how = "solve with start=boa.load_run(...).trials()" if is_own else "give it as --prior"
        raise InputError(
            f"The run was made on '{run.problem.name}', and '{problem.name}' is another problem or "
            f"has changed since. To build on what the run learned, {how}."
        )
    saved = run.options
    budget = replace(saved.budget, stall=stall or saved.budget.stall)
    if (time, generations, evaluations) != (None, None, None):
        budget = Budget(time, generations, evaluations, stall)
    known, settings = problem.settings_type.model_fields, by_current_names(saved.settings)
    options = Options(
        saved.method,
        budget,
        saved.seed,
        saved.runs,
        saved.learning,
        _rules(run, problem),
        problem.settings({name: value for name, value in settings.items() if name in known}),
        run.advice,
    )
    watch: dict[str, Any] = {"jobs": jobs, "progress": progress, "stop": stop}
    if is_exact:
        return run_searches(problem, options, run.state, checkpoint=checkpoint, **watch)
    if len(run.searches) != options.runs:
        raise InputError("The saved run is damaged: its searches cannot go on.")
    starts = [_start(run, search, problem) for search in run.searches]
    watch |= {"starts": starts, "earlier": run, "spent": run.seconds}
    return run_searches(problem, options, checkpoint=checkpoint, **watch)


def _rules(run: SavedRun, problem: Problem[Any]) -> RuleSet:
    if not isinstance(problem, OwnProblem):
        return RuleSet.from_dict(run.options.rules, "the saved run")
    names = {str(rule.get("name")) for rule in run.options.rules.get("build", ())}
    own = Alphabet(
        problem.name, tuple(BuildingRule(name=n) for n in problem.space.rules if n in names)
    )
    return RuleSet(own, own) if own.rules else problem.rules()


def _start(run: SavedRun, search: SearchResult, problem: Problem[Any]) -> Start | Schedule:
    if not isinstance(problem, OwnProblem):
        return run.solution
    best = problem.choices.points_of(run.solution[None])
    if search.trials:
        return Start(best, search.trials.points, search.trials.answers())
    violation = run.searches[run.best_search].violation
    return Start(best[:0], best, [((run.cost,), 0.0 if math.isinf(run.cost) else violation, None)])


def _is_same_problem(run: SavedRun, problem: Problem[Any], is_exact: bool) -> bool:
    """The digest of another release may differ for the same problem, so the rest must do."""
    if run.problem.domain != problem.domain or not problem.accepts(run.solution):
        return False
    has_its_digest = run.problem.fingerprint == fingerprint(problem)
    if isinstance(problem, OwnProblem):
        return (has_its_digest or (not is_exact and _has_its_choices(run, problem))) and (
            _costs_the_same(run, problem)
        )
    if is_exact:
        return has_its_digest and problem.score(run.solution).costs == run.score.costs
    return has_its_digest or run.problem.description == problem.describe()


def _has_its_choices(run: SavedRun, problem: OwnProblem) -> bool:
    if (trials := run.searches[0].trials) is not None:
        names = [[menu.names for menu in each.menus] for each in (trials.choices, problem.choices)]
        return trials.choices.space == problem.space and names[0] == names[1]
    spaces = [network.space for network in run.networks.values()][:1]
    are_same = all(space.stages == problem.space.stages for space in spaces)
    return are_same and all(set(problem.space.rules).issuperset(space.rules) for space in spaces)


def _costs_the_same(run: SavedRun, problem: OwnProblem) -> bool:
    """A call also covers the data that a cost holds out of sight. Noise or a failure hides that."""
    if run.noise:
        return True
    try:
        first = problem.score(run.solution).cost
        return (
            bool(np.isclose(first, run.cost, 1e-9, 0)) or problem.score(run.solution).cost != first
        )
    except DecodeError:
        return True
