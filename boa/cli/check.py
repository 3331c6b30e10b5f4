"""`boa check`."""

from pathlib import Path
from typing import Annotated

import typer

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
)
from boa.cli.status import BAD_INPUT, FEASIBLE, INFEASIBLE


def check(
    problem_path: ProblemPath,
    solution: Annotated[Path, typer.Argument(help="A schedule, which may be edited by hand.")],
    output: Output = None,
    report: Report = None,
    calendars: CalendarFolder = None,
    time_zone: TimeZone = None,
    format: Format = None,
    periods: Periods = None,
    history: History = None,
    weeks: Weeks = None,
    published: Published = None,
    since: Since = None,
    as_json: AsJson = False,
) -> None:
    """Score a schedule, and name each rule that it breaks. It can write fresh files for it too."""
    from boa.cli import summary
    from boa.model.schedule_files import with_files
    from boa.model.scored import Scored

    problem = open_problem(
        problem_path, format, periods, published, since, history, weeks, time_zone
    )
    checked = Scored(*with_files(problem).read_edited(solution))
    problem, score, all_written = checked.problem, checked.score, True
    if output or report or calendars or time_zone:
        from boa.cli.outputs import Outputs, calendars_asked  # Slow to import.

        diaries = calendars_asked(problem, calendars, time_zone, since)
        outputs = Outputs(output, None, report, diaries)
        outputs.check(problem, [solution], None)
        all_written = outputs.write(checked)
    if as_json:
        summary.show_json(summary.score_facts(problem, score))
    else:
        summary.show_check(problem, score)
    if not all_written:
        raise typer.Exit(BAD_INPUT)
    raise typer.Exit(FEASIBLE if score.feasible else INFEASIBLE)
