import html
import json
import os
import re
import shutil
import subprocess

import pytest

from boa.report import render_report

FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1200,900"),
)

PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = (selector) => all(selector).filter((e) => e.offsetParent).map((e) => e.textContent);
const find = (text) => { box.value = text; box.dispatchEvent(new Event("input")); };
onload = () => { document.body.dataset.answer = JSON.stringify((() => { %s })()); };
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Open a result's page in headless Chromium, and return what a script makes of it."""
    chromium = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if chromium is None:
        pytest.skip("neither chromium nor google-chrome is on PATH")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []

    def run(result, script):
        page = tmp_path / "page.html"
        page.write_text(render_report(result) + PROBE % script, encoding="utf-8")
        profile = f"--user-data-dir={tmp_path / 'profile'}"
        command = [chromium, *FLAGS, *as_root, profile, "--dump-dom", page.as_uri()]
        dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
        return json.loads(html.unescape(re.search('<body data-answer="([^"]*)"', dom)[1]))

    return run
