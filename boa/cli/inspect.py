"""`boa inspect`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from boa.cli.arguments import option
from boa.model.errors import InputError
from boa.model.files import check_writable


class Which(StrEnum):
    build = "build"
    rebuild = "rebuild"


def inspect(
    path: Annotated[Path, typer.Argument(metavar="RUN", help="A file from `boa solve --save`.")],
    export: Annotated[Path | None, option("FILE", "Write a network as .bif or .xmlbif.")] = None,
    network: Annotated[
        Which | None, typer.Option(help="Show or export only this one. [default export: build]")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every row, and networks that learned nothing.")
    ] = False,
) -> None:
    """Explain a saved run, and what its networks learned."""
    from boa.cli import explanation, terminal
    from boa.runs.saved import load_run

    run = load_run(path)
    wanted = network or (Which.build if export else None)
    if wanted and wanted not in run.networks:
        cause = "It ended before that step." if run.options.method == "auto" else ""
        raise InputError(f"This run of '{run.options.method}' has no {wanted} network. {cause}")
    if export and wanted:
        check_writable(export, [path])
        run.networks[wanted].export(export)
        terminal.warn(f"Wrote the {wanted} network to {export}.")
    explanation.show_run(run, [network] if network else list(run.networks), everything)
