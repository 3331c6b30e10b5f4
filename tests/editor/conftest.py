import os
import shutil

import pytest

import boa
from boa.domains.formats import write_example
from boa.editor import solving
from tests.editor.served import Served

PATIENCE = int(os.environ.get("BOA_PATIENCE", 300_000))
"""Milliseconds. A solve may have to compile first, on a busy machine."""
AS_IT_IS = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")
"""An ordinary Firefox cannot be told to imitate these."""


@pytest.fixture
def quick_solves(monkeypatch):
    """A counted budget in place of the clock's, so that load changes no result."""

    def counted(problem, *, time, seed, **options):
        budget = {"time": time} if time else {"evaluations": 60}
        return boa.solve(problem, jobs=1, **budget, **options)

    monkeypatch.setattr(solving, "solve", counted)


@pytest.fixture
def ward(tmp_path):
    write_example("ward", tmp_path / "ward.xlsx")
    return tmp_path / "ward.xlsx"


@pytest.fixture
def served(tmp_path, quick_solves):
    with Served(tmp_path) as server:
        yield server


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    if not (program := shutil.which(request.param)):
        pytest.skip(f"{request.param} is not on the PATH")
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=PATIENCE)
    with api.sync_playwright() as playwright:
        # This channel drives an ordinary Firefox, by WebDriver BiDi.
        channel = "moz-firefox" if request.param == "firefox" else None
        launch = getattr(playwright, request.param).launch
        launched = launch(executable_path=program, channel=channel, timeout=PATIENCE)
        yield launched
        launched.close()


@pytest.fixture
def tabs(browser):
    """Opens an address in a new tab. An error in any tab's script fails the test."""
    context, errors = browser.new_context(viewport={"width": 1366, "height": 700}, **AS_IT_IS), []
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda error: errors.append(error.error))

    def visit(address):
        page = context.new_page()
        page.goto(address)
        return page

    yield visit
    context.close()
    assert not errors
