"""`boa solve`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from boa.cli import status, timing
from boa.cli.arguments import (
    AsJson,
    CalendarFolder,
    Format,
    History,
    Output,
    Periods,
    ProblemPath,
    Published,
    Report,
    Since,
    TimeZone,
    Weeks,
    open_problem,
    option,
    parse_settings,
)
from boa.model.errors import InputError
from boa.search.interrupts import ignore_interrupts

_METHOD_HELP = (
    "auto, pyramid, boa, lcs, boa-lcs, boa-order or ga; for exams dynamic, linear, reinforcement."
)


def solve(
    problem_path: ProblemPath,
    output: Output = None,
    report: Report = None,
    calendars: CalendarFolder = None,
    time_zone: TimeZone = None,
    save: Annotated[Path | None, option("RUN", "Save the run, to inspect or resume.")] = None,
    time: Annotated[float | None, option("S", "Seconds in all, with reading and writing.")] = None,
    generations: Annotated[int | None, option("N", "Generations of each search.")] = None,
    evaluations: Annotated[int | None, option("N", "Strings for each search to try.")] = None,
    stall: Annotated[int | None, option("N", "Stop after N generations with no gain.")] = None,
    seed: Annotated[int | None, option("N", "The seed. [default: 0]")] = None,
    runs: Annotated[int | None, option("N", "Searches. [default: one a job]")] = None,
    jobs: Annotated[int | None, option("N", "Searches at once. [default: every core]")] = None,
    method: Annotated[
        str | None,
        option("NAME", _METHOD_HELP),
    ] = None,
    no_learning: Annotated[
        bool, typer.Option("--no-learning", help="Keep every choice equally likely.")
    ] = False,
    rules: Annotated[
        str | None, option("NAME|FILE", "Other building rules.", "--building-rules", "--rules")
    ] = None,
    assignments: Annotated[
        list[str] | None, option("NAME=VALUE", "Set a parameter. May be repeated.", "--set")
    ] = None,
    knowledge: Annotated[Path | None, option("FILE", "Follow the patterns in it.")] = None,
    prior: Annotated[Path | None, option("RUN", "Start from a learned network.")] = None,
    start: Annotated[Path | None, option("FILE", "Improve on this schedule.")] = None,
    resume: Annotated[Path | None, option("RUN", "Go on with a saved run.")] = None,
    published: Published = None,
    since: Since = None,
    format: Format = None,
    periods: Periods = None,
    history: History = None,
    weeks: Weeks = None,
    as_json: AsJson = False,
) -> None:
    """Find a schedule. Ctrl-C stops early, and keeps the best so far."""
    from boa.cli import summary, terminal
    from boa.cli.outputs import Outputs, calendars_asked
    from boa.cli.progress import showing_progress
    from boa.jit.collecting import pass_over_survivors, without_collecting
    from boa.search.solve import solve as search

    pass_over_survivors()
    start_up = timing.seconds_so_far()
    problem = open_problem(
        problem_path, format, periods, published, since, history, weeks, time_zone
    )
    reading = timing.seconds_so_far() - start_up
    outputs = Outputs(output, save, report, calendars_asked(problem, calendars, time_zone, since))
    rules_file = Path(rules) if rules else None
    outputs.check(problem, filter(None, [published, start, knowledge, prior, rules_file]), resume)
    limits = _given(time=time, generations=generations, evaluations=evaluations, stall=stall)
    if time and not resume:
        limits["time"] = time - timing.seconds_for_writing(outputs, time, start_up, reading)
    choices = _given(seed=seed, runs=runs, method=method, building_rules=rules, start=start)
    if no_learning:
        choices["learning"] = False
    if assignments:
        choices["settings"] = parse_settings(assignments)
    if knowledge or prior:
        from boa.knowledge import load_advice

        choices["advice"] = load_advice(knowledge, prior)
    if resume and choices:
        raise InputError(
            "A resumed run keeps its method and settings. Give only limits and outputs."
        )

    terminal.warn(": ".join(filter(None, [problem.name, problem.describe()])), "bold")
    with showing_progress(problem) as show:
        watch = _given(jobs=jobs, progress=show, checkpoint=outputs.checkpoint)
        if resume:
            from boa.runs import resuming

            result = resuming.resume(resume, problem, **limits, **watch)
        else:
            result = search(problem, spent=timing.seconds_so_far(), **limits, **choices, **watch)
        ignore_interrupts()  # The search is over, and its result must reach its files.

    kept: list[object] = [result]
    kept.append(kept)  # Freeing a large problem piece by piece would delay the command's end.
    with without_collecting():  # Writing makes many objects, and whoever pressed Ctrl-C is waiting.
        all_written = outputs.write(result)
    if as_json:
        summary.show_json(summary.result_facts(result))
    else:
        summary.show_result(result, with_grid=not output)
        if not output:
            terminal.say("The schedule was not saved. Add --output FILE to keep it.")
    if not all_written:
        raise typer.Exit(status.BAD_INPUT)
    if result.stopped == "interrupted":
        raise typer.Exit(status.INTERRUPTED)
    raise typer.Exit(status.FEASIBLE if result.feasible else status.INFEASIBLE)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
