import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener, url2pathname

from boa.cli.open import open_editor

BOA = [sys.executable, "-m", "boa", "open", "--no-browser"]


@contextmanager
def running(*arguments):
    with subprocess.Popen([*BOA, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def call(address, path, body=None):
    origin = {"Origin": f"http://{urlsplit(address).netloc}"}
    request = Request(address + path, body and json.dumps(body).encode(), origin)
    with build_opener(ProxyHandler({})).open(request) as response:
        return json.load(response)


def test_work_survives_a_killed_process(ward):
    before, typed = ward.read_bytes(), {"who": "Alder", "days": "1 Mar", "words": "N"}
    with running(ward) as first:
        assert urlsplit(first).hostname == "127.0.0.1"
        call(first, "act", {"action": "type", "opening": 1, "arguments": typed})
    with running(ward) as second:
        view = call(second, "view")["workspace"]
    assert urlsplit(first).path != urlsplit(second).path
    assert view["plan"]["cells"][0][0] == {"text": "N", "pinned": "N"}
    assert view["undo"] == "Edit Alder, Mon 1 Mar"
    assert ward.read_bytes() == before


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = subprocess.run([*BOA, "--port", port], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"Port {port} cannot be used: another program" in done.stderr


def test_the_browser_is_not_given_the_token(monkeypatch):
    opened = Queue()

    def serve(workbook, port, announce):
        announce("http://127.0.0.1:1/secret/")
        page = Path(url2pathname(urlsplit(argument := opened.get(timeout=60)).path))
        assert "secret" not in argument and "secret" in page.read_text()
        assert os.name == "nt" or not page.parent.stat().st_mode & 0o077

    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("boa.editor.server.serve", serve)
    open_editor()


def test_other_commands_do_not_load_the_server():
    code = "import sys, boa.cli.main; sys.exit(bool({'aiohttp', 'boa.editor'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
