"""`boa learn`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from boa.cli.arguments import AsJson
from boa.model.errors import InputError
from boa.model.files import check_writable

if TYPE_CHECKING:
    from boa.domains.ward.learning.ward import LearnedWard

_MOST_RULES_SHOWN = 25


def _codes(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="CODE", help=f"{help} Repeat it for each.")


def learn(
    rosters: Annotated[
        list[Path],
        typer.Argument(metavar="ROSTER...", help="Past rosters: workbooks, CSV files or folders."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="WARD.xlsx", help="Write next month's workbook."),
    ] = None,
    off: Annotated[list[str] | None, _codes("A code for a day off.")] = None,
    leave: Annotated[list[str] | None, _codes("A code for leave or sickness.")] = None,
    work: Annotated[
        list[str] | None, _codes("A shift that looks like time off, as X does.")
    ] = None,
    start: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MONTH",
            help="The month (2027-01) or first day (2027-01-04) of a roster that does not give it. "
            "Later rosters follow on, unless you repeat it for each.",
        ),
    ] = None,
    sheet: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Read only this sheet. Repeatable.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page about what was learned.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Learn a ward's cover, rules and habits from its past rosters."""
    from boa.cli.terminal import warn
    from boa.domains.ward.learning.learner import learn as learn_ward

    _check_outputs(rosters, output, report)
    ward = learn_ward(
        rosters,
        off=off or (),
        leave=leave or (),
        work=work or (),
        start=start or (),
        sheets=sheet or (),
        name=output.stem if output else "ward",
    )
    if output:
        ward.write(output)
    if report:
        from boa.report.learned_ward import write_learning_report

        write_learning_report(ward, report)
    if as_json:
        typer.echo(json.dumps(ward.to_dict(), default=str))
    else:
        _summarise(ward)
    if report:
        warn(f"Wrote {report}.")
    if output:
        warn(f"Wrote {output}. Next: boa solve {shlex.quote(str(output))} --output roster.xlsx")


def _check_outputs(rosters: list[Path], output: Path | None, report: Path | None) -> None:
    if output and output.suffix.lower() not in (".xlsx", ""):
        raise InputError(
            f"{output}: end the name in .xlsx, or in nothing for a folder of CSV files."
        )
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report is a web page, so end its name in .html.")
    for path in (output, report):
        if path and path.suffix:
            check_writable(path, rosters)


def _summarise(ward: "LearnedWard") -> None:
    from boa.cli.terminal import say
    from boa.model.words import counted, listed
    from boa.tables.times import long_date

    say(f"Read {ward.describe()}. The shifts are {listed(ward.past.codes, 20)}.")
    say(
        f"Learned {counted(len(ward.cover), 'row')} of cover, {counted(len(ward.rules), 'rule')} "
        f"and {counted(len(ward.habits), 'habit')}, for {long_date(ward.dates[0])} to "
        f"{long_date(ward.dates[-1])}.",
        "bold",
    )
    for rule in ward.rules[:_MOST_RULES_SHOWN]:
        say(f"  {rule.priority:<6} {rule}")
        say(f"           {rule.evidence}", "dim")
    if (hidden := len(ward.rules) - _MOST_RULES_SHOWN) > 0:
        say(f"  ... and {hidden} more, on the sheet Rules.")
    if ward.forecast:
        say(str(ward.forecast))
    for notice in ward.notices:
        say(f"Note: {notice}", "yellow")
