"""Arguments and options that several commands share."""

from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from boa.model.errors import InputError

if TYPE_CHECKING:
    from boa.model.problem import Problem


def moment(text: str) -> date:
    """A date or, if a time was typed too, a datetime."""
    words = text.strip().replace("T", " ")
    with suppress(ValueError):
        return datetime.strptime(words, "%Y-%m-%d").date()
    for form in ("%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S"):
        with suppress(ValueError):
            return datetime.strptime(words, form)
    raise typer.BadParameter(
        f"'{text}' is neither a date such as 2027-05-11, nor a date with a time on the 24-hour "
        "clock, such as '2027-05-11 13:00'."
    )


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


ProblemPath = Annotated[
    Path,
    typer.Argument(
        metavar="PROBLEM",
        help="A workbook, a folder of CSV files, a benchmark file, or example:NAME.",
    ),
]
Format = Annotated[str | None, option("NAME", "The problem's format, if it is not recognised.")]
Periods = Annotated[int | None, option("N", "Periods of a Toronto problem.")]
History = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="The history of an INRC-II problem.")
]
Weeks = Annotated[str | None, option("N-N-...", "Its weeks in order, such as 6-2-9-1.")]
Published = Annotated[
    Path | None,
    option("FILE", "Re-plan: change this published schedule as little as can be."),
]
Since = Annotated[
    date | None,
    typer.Option(
        "--from",
        parser=moment,
        metavar="DATE",
        help="What is earlier is past, and stays. Such as 2027-05-11 or '2027-05-11 13:00'.",
    ),
]
Timetable = Annotated[Path, typer.Argument(help="An exam timetable, which may be edited by hand.")]
Output = Annotated[Path | None, option("FILE", "Write the schedule.", "--output", "-o")]
Report = Annotated[Path | None, option("FILE.html", "Write a page about it.")]
CalendarFolder = Annotated[Path | None, option("FOLDER", "Write each person's calendar.")]
TimeZone = Annotated[
    str | None,
    option("ZONE", "The zone of calendars, rest and hours, such as Europe/London."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def located(path: Path) -> Path:
    """`example:NAME` stands for a problem that comes with boa."""
    from boa.domains.formats import example_path

    name = str(path).removeprefix("example:")
    return path if name == str(path) else example_path(name)


def open_problem(
    path: Path,
    format: str | None = None,
    periods: int | None = None,
    published: Path | None = None,
    since: date | None = None,
    history: int | None = None,
    weeks: str | None = None,
    time_zone: str | None = None,
) -> "Problem[Any]":
    from boa.domains.formats import load
    from boa.model.dated import with_dates

    if since and not published:
        raise InputError("--from needs the schedule to start from. Give it with --published.")
    problem = load(located(path), format, periods, history=history, weeks=weeks)
    if time_zone:
        from boa.tables import calendars  # Slow to import.

        problem = with_dates(problem).in_zone(calendars.time_zone(time_zone))
    if not published:
        return problem
    return with_dates(problem).replanning(published, since)


def parse_settings(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not '{assignment}'.")
        settings[name.strip().replace("-", "_")] = value.strip()
    return settings
