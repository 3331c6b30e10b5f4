"""All that these tests assume of the editor's protocol."""

import json
import time
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from tests.windows.system import PATIENCE


class Page:
    def __init__(self, process):
        self.address = process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), process.stderr.read()

    def fetch(self, path="", body=None):
        origin = {"Origin": f"http://{urlsplit(self.address).netloc}"}
        request = Request(self.address + path, body and json.dumps(body).encode(), origin)
        with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as response:
            return response.read().decode()

    def view(self):
        return json.loads(self.fetch("view"))

    def act(self, action):
        self.fetch("act", {"action": action, "opening": 1, "arguments": {}})

    def solve(self):
        self.act("solve")
        while self.view()["solving"]:
            time.sleep(0.5)
