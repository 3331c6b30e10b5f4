"""The editor's web server. Slow work goes to threads, so that progress and Stop never wait."""

import asyncio
import errno
import logging
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from aiohttp import WSMsgType, web
from pydantic import BaseModel, ValidationError

from boa.editor.editor import Editor
from boa.editor.guard import LOOPBACK, REPORT_PAGE, add_headers, guard
from boa.editor.uploads import MOST_BYTES
from boa.model.errors import InputError
from boa.office.plan import Json

_PULSE_SECONDS = 0.15
_WATCH_SECONDS = 0.5
_IN_USE_ON_WINDOWS = 10048
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
"""Given here, as the registry of Windows may call a script plain text."""


class _Call(BaseModel):
    action: str
    opening: int
    arguments: Json = {}


def serve(workbook: Path | None, port: int, announce: Callable[[str], None]) -> None:
    """Serve the editor until the process is asked to end.

    Args:
        workbook: What to open. With none, the page offers a choice.
        port: On the loopback address. With 0, any that is free.
        announce: Is given the address, which holds the token, once it can be visited.
    """
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        is_taken = error.errno in (errno.EADDRINUSE, _IN_USE_ON_WINDOWS)
        cause = "another program is using it" if is_taken else "the system does not allow it"
        raise InputError(f"Port {port} cannot be used: {cause}. Leave out --port.") from None
    editor, token = Editor(Path.cwd()), secrets.token_urlsafe(24)
    port = listener.getsockname()[1]
    with listener:
        if workbook and editor.open(str(workbook)):
            raise InputError(
                f"{workbook} is not a workbook of boa's. If it is a past roster, type `boa open` "
                "alone, and choose 'Learn from past rosters'."
            )
        try:
            web.run_app(
                application(editor, port, token),
                sock=listener,
                access_log=None,
                shutdown_timeout=_WATCH_SECONDS,
                print=lambda _: announce(f"http://{LOOPBACK}:{port}/{token}/"),
            )
        finally:
            editor.finish_solving()
            editor.close()


def application(editor: Editor, port: int, token: str) -> web.Application:
    static = {path.name: path for path in Path(str(files("boa.editor") / "static")).iterdir()}

    async def page(request: web.Request) -> web.Response:
        if not (path := static.get(request.match_info["name"] or "index.html")):
            raise web.HTTPNotFound
        return web.Response(
            body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8"
        )

    async def view(_: web.Request) -> web.Response:
        return web.json_response(await asyncio.to_thread(editor.view))

    async def act(request: web.Request) -> web.Response:
        try:
            call = _Call.model_validate_json(await request.read())
            answer = await asyncio.to_thread(editor.act, call.action, call.opening, call.arguments)
        except ValidationError:
            return _refusal("This is not a request that the editor makes.")
        except web.HTTPRequestEntityTooLarge:
            return _refusal(f"That is more than the limit of {MOST_BYTES * 3 // 4 // 10**6} MB.")
        except InputError as error:
            return _refusal(*error.faults, claims=getattr(error, "claims", []))
        except OSError as error:
            return _refusal(f"{error.filename or 'A file'} cannot be used: {error.strerror}.")
        return web.json_response(answer)

    async def pulses(request: web.Request) -> web.WebSocketResponse:
        tab, last = web.WebSocketResponse(), None
        await tab.prepare(request)
        with suppress(ConnectionError):
            while not tab.closed:
                if (pulse := editor.pulse()) != last:
                    await tab.send_json(last := pulse)
                with suppress(TimeoutError):
                    if (await tab.receive(_PULSE_SECONDS)).type is WSMsgType.ERROR:
                        break
        return tab

    async def download(request: web.Request) -> web.Response:
        if not (path := editor.written(int(request.match_info["number"]))):
            raise web.HTTPNotFound
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(path.name)}"}
        return web.Response(body=await asyncio.to_thread(path.read_bytes), headers=headers)

    async def learned(request: web.Request) -> web.Response:
        if not (body := await asyncio.to_thread(editor.page, request.match_info["name"])):
            raise web.HTTPNotFound
        headers = {"Content-Security-Policy": REPORT_PAGE}
        return web.Response(body=body, content_type="text/html", charset="utf-8", headers=headers)

    async def watch() -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            try:
                await asyncio.to_thread(editor.refresh)
            except Exception:  # The next save must still be seen.
                logging.getLogger("boa").exception("The workbook could not be read again.")

    async def watching(_: web.Application) -> AsyncIterator[None]:
        task = asyncio.create_task(watch())
        yield
        task.cancel()

    app = web.Application(middlewares=[guard(port, token)], client_max_size=MOST_BYTES)
    app.on_response_prepare.append(add_headers)
    app.cleanup_ctx.append(watching)
    app.add_routes(
        [
            web.get(f"/{token}/view", view),
            web.post(f"/{token}/act", act),
            web.get(f"/{token}/pulses", pulses),
            web.get(f"/{token}/files/{{number:[0-9]{{1,4}}}}", download),
            web.get(f"/{token}/learned/{{name:rosters|search}}", learned),
            web.get(f"/{token}/{{name:[a-z.]*}}", page),
        ]
    )
    return app


def _refusal(*faults: str, claims: Sequence[str] = ()) -> web.Response:
    """Sending the `claims` back, as `confirm`, says that an unusual value is meant."""
    answer = {"faults": faults, "claims": claims}
    return web.json_response(answer, status=web.HTTPBadRequest.status_code)
