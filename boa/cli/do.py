"""`boa do`: the editor's actions, without a browser."""

import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from boa.cli.arguments import AsJson
from boa.model.errors import InputError


def do(
    workbook: Annotated[Path, typer.Argument(help="A ward's or an exam office's.")],
    action: Annotated[str, typer.Argument(help="Leave it out for a list.")] = "",
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="NAME=VALUE...", help="Repeat one for several.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Do anything that the editor can, such as enter leave, solve or publish."""
    from boa.cli import summary, terminal
    from boa.office.record import open_record

    with open_record(workbook) as record:
        if action:
            answer = record.do(action, **_named(arguments or []))
        else:
            answer = {_usage(*own): (own[1].__doc__ or "") for own in record.actions().items()}
        if record.blocked:
            raise record.blocked
    if as_json:
        summary.show_json(answer)
    else:
        terminal.say("\n".join(_lines(answer)) or "Done.")


def _named(arguments: list[str]) -> dict[str, Any]:
    values: dict[str, list[Any]] = {}
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if not equals:
            raise InputError(f"Write NAME=VALUE, not '{argument}'. Put quotes round any spaces.")
        with suppress(ValueError):
            value = json.loads(value) if value.startswith("[") else value
        values.setdefault(name.replace("-", "_"), []).append(value)
    return {
        name: own if len(own) > 1 or name == "confirm" else own[0] for name, own in values.items()
    }


def _usage(name: str, action: Callable[..., Any]) -> str:
    parameters = inspect.signature(action).parameters.values()
    forms = (
        ("COLUMN=" if p.kind is p.VAR_KEYWORD else f"{p.name}=", p.default) for p in parameters
    )
    return " ".join([name, *(f if d is inspect.Parameter.empty else f"[{f}]" for f, d in forms)])


def _lines(answer: dict[str, Any]) -> Iterator[str]:
    for name, value in answer.items():
        if isinstance(value, list):
            yield from [f"{name}:", *(f"  {_in_a_line(item)}" for item in value)] if value else ()
        elif value not in ("", {}):
            yield f"{name}: {_in_a_line(value)}"


def _in_a_line(value: Any) -> str:
    if not isinstance(value, dict | list | tuple):
        return str(value)
    parts = map(_in_a_line, value.values() if isinstance(value, dict) else value)
    return " | ".join(filter(None, parts))
