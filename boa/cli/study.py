"""`boa study`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from boa.cli import status
from boa.cli.arguments import (
    AsJson,
    Format,
    History,
    Periods,
    Weeks,
    located,
    option,
    parse_settings,
)
from boa.model.errors import InputError, suggestion

if TYPE_CHECKING:
    import pandas as pd

    from boa.study import Run

_METHOD_HELP = (
    "A method to compare, with its own choices after commas: boa, or boa,no-learning, or "
    "auto,building_rules=my.toml. May be repeated. [default: auto, and auto,no-learning]"
)


def study(
    paths: Annotated[list[Path], typer.Argument(metavar="PROBLEM...", help="As for solve.")],
    methods: Annotated[list[str] | None, option("METHOD", _METHOD_HELP, "--method")] = None,
    seeds: Annotated[int, option("N", "Seeds for each problem and method.")] = 10,
    time: Annotated[float | None, option("S", "Seconds for each run, reading included.")] = None,
    generations: Annotated[int | None, option("N", "Generations of each search.")] = None,
    evaluations: Annotated[int | None, option("N", "Strings for each search to try.")] = None,
    assignments: Annotated[
        list[str] | None, option("NAME=VALUE", "Set a parameter of every method.", "--set")
    ] = None,
    baseline: Annotated[str | None, option("METHOD", "Compare with this, not the first.")] = None,
    jobs: Annotated[int | None, option("N", "Runs at once. [default: every core]")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Run on this Dask cluster.")] = None,
    folder: Annotated[Path, option("FOLDER", "Keep finished runs here.")] = Path("boa-study"),
    output: Annotated[
        Path | None, option("FILE.csv", "Write a row for each run.", "--output", "-o")
    ] = None,
    format: Format = None,
    periods: Periods = None,
    history: History = None,
    weeks: Weeks = None,
    as_json: AsJson = False,
) -> None:
    """Compare methods over problems and seeds. Run it again to resume."""
    from boa.cli import terminal
    from boa.study import ProblemFile, markdown, run_study

    limits = {"time": time, "generations": generations, "evaluations": evaluations}
    shared = parse_settings(assignments)
    labels = methods or ["auto", "auto,no-learning"]
    plans = {label: {**limits, **_method(label, shared)} for label in labels}
    baseline = baseline or labels[0]
    if baseline not in plans:
        raise InputError(f"--baseline: '{baseline}' is not compared. {suggestion(baseline, plans)}")
    files = _by_name(paths)
    if output:
        rule_files = [Path(own) for plan in plans.values() if (own := plan["building_rules"])]
        _check_output(output, [*files.values(), *rule_files])

    problems = {
        name: ProblemFile(path, format, periods, history, weeks) for name, path in files.items()
    }
    try:
        done = run_study(
            problems, plans, seeds, jobs=jobs, folder=folder, scheduler=scheduler, progress=_tell
        )
    except KeyboardInterrupt:
        terminal.warn(f"Interrupted. Finished runs are in {folder}: run this again to go on.")
        raise typer.Exit(status.INTERRUPTED) from None

    tables = {"runs": done.runs, "summary": done.summary(), "paired": done.paired(baseline)}
    if as_json:
        typer.echo(json.dumps({name: _records(table) for name, table in tables.items()}))
    else:
        terminal.say(markdown(tables["summary"]))
        if len(plans) > 1:
            terminal.say(f"\nAgainst {baseline}, seed by seed:\n\n{markdown(tables['paired'])}")
    if output:
        done.write(output)
        terminal.warn(f"Wrote {output}.")
    if failed := int((done.runs["error"] != "").sum()):
        terminal.warn(f"{failed} of {len(done.runs)} runs failed. The rest are kept.", "red")
        raise typer.Exit(status.BAD_INPUT)


def _method(label: str, shared: dict[str, str]) -> dict[str, Any]:
    name, *choices = (part.strip() for part in label.split(","))
    assignments = [choice for choice in choices if choice != "no-learning"]
    if odd := [choice for choice in assignments if "=" not in choice]:
        raise InputError(f"--method {label}: '{odd[0]}' is neither no-learning nor NAME=VALUE.")
    settings = {**shared, **parse_settings(assignments)}
    rules = {"building_rules": settings.pop("building_rules", settings.pop("rules", None))}
    return {"method": name, "learning": "no-learning" not in choices, "settings": settings, **rules}


def _by_name(paths: list[Path]) -> dict[str, Path]:
    """Problems go by their stems or, if those are not all different, by their paths."""
    files = list(dict.fromkeys(map(located, paths)))
    by_stem = {path.stem: path for path in files}
    return by_stem if len(by_stem) == len(files) else {str(path): path for path in files}


def _check_output(output: Path, inputs: Iterable[Path]) -> None:
    from boa.model.files import check_writable

    if output.suffix.lower() != ".csv":
        raise InputError(f"{output}: the table of runs is written as .csv.")
    sheets = [sheet for path in inputs for sheet in (path, *path.glob("*"))]
    check_writable(output, sheets)


def _tell(run: "Run", done: int, total: int) -> None:
    from boa.cli.terminal import warn
    from boa.model.words import number

    outcome = f"{run.measure} {number(run.value)}{'' if run.feasible else ', hard rules broken'}"
    words = f"{done}/{total} {run.problem}, {run.method}, seed {run.seed}: {run.error or outcome}"
    warn(words + (" (kept from before)" if run.kept else ""), "red" if run.error else "")


def _records(table: "pd.DataFrame") -> Any:
    return json.loads(table.to_json(orient="records", double_precision=15))
