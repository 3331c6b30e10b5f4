"""`boa knowledge`."""

from pathlib import Path
from typing import Annotated

import typer

from boa.cli.arguments import option
from boa.model.errors import InputError
from boa.model.files import check_writable


def knowledge(
    paths: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Files from `boa solve --save`.")
    ],
    output: Annotated[
        Path | None,
        option("FILE.toml", "Write them, for --knowledge.", "--output", "-o"),
    ] = None,
    export: Annotated[
        Path | None,
        option("FILE.bif", "Write the mean build network, for --prior."),
    ] = None,
    support: Annotated[
        float | None,
        option("SHARE", "How often a choice must be taken. [default: 0.85]"),
    ] = None,
    fix_rebuild: Annotated[
        bool, typer.Option("--fix-rebuild", help="Mark rebuild patterns to be fixed too.")
    ] = False,
) -> None:
    """Find the patterns that hold across saved runs."""
    from dataclasses import replace

    from boa.cli.terminal import say, warn
    from boa.knowledge import NO_PATTERNS, find_patterns, merge_networks, write_patterns
    from boa.knowledge.pattern import NEARLY_ALWAYS
    from boa.network.files import check_suffix
    from boa.runs.saved import load_run

    # `-o *.run` with the name forgotten would otherwise replace the first run.
    if output and output.suffix.lower() != ".toml":
        raise InputError(f"{output}: patterns are written as TOML, so end the name in .toml.")
    if export:
        check_suffix(export)
    for path in filter(None, [output, export]):
        check_writable(path, paths)
    runs = [replace(load_run(path), state={}) for path in paths]
    if advised := sum(run.advice is not None for run in runs):
        warn(f"Runs that had knowledge or a prior: {advised}. What they were told is no evidence.")
    least = NEARLY_ALWAYS if support is None else support
    patterns = find_patterns(runs, support=least, fix_rebuild=fix_rebuild)
    say("\n".join(map(str, patterns)) or NO_PATTERNS)
    if output:
        write_patterns(patterns, output)
        fixed = sum(pattern.fix for pattern in patterns)
        warn(f"Wrote {output}. Patterns: {len(patterns)}, of which --knowledge uses {fixed}.")
    if export:
        merge_networks(runs).export(export)
        warn(f"Wrote {export}.")
