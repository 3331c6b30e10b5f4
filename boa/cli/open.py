"""`boa open`."""

import html
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated

import typer

_FORWARDING = '<!doctype html><meta http-equiv="refresh" content="0;url={0}"><a href="{0}">boa</a>'


def open_editor(
    workbook: Annotated[
        Path | None, typer.Argument(help="A ward's or an exam office's. Leave it out to choose.")
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Edit and solve a roster or a timetable in your browser."""
    from boa.cli.terminal import warn
    from boa.editor.server import serve

    def announce(address: str) -> None:
        typer.echo(address)
        warn("boa is open at that address. Your work is saved as you go. Ctrl-C closes it.")
        if not no_browser:
            # Other users can read a browser's arguments, so the address goes by a private file.
            page = Path(folder, "boa.html")
            page.write_text(_FORWARDING.format(html.escape(address)), encoding="utf-8")
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()

    with TemporaryDirectory(prefix="boa-", ignore_cleanup_errors=True) as folder:
        serve(workbook, port, announce)
