"""Users' whole jobs on Windows. `.ci/windows` runs them under Wine."""

import json
import shutil
import socket
import sys
from datetime import date

import pytest
from icalendar import Calendar

from tests.ward_learning import rosters
from tests.windows.editor import Page
from tests.windows.system import CTRL_BREAK, CTRL_C, open_in_excel, press, run, running

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows: see .ci/windows")

FOREIGN = ["王芳", "Łucja Żółw", "Zoë Müller", "Ольга"]
WARD, ROSTER = "Süd 病棟.xlsx", "Plan März 勤務.xlsx"
BRIEFLY = "--evaluations", "300", "--runs", "1"


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """A ward learned from two months, of which one is open in Excel, and its roster."""
    folder = tmp_path_factory.mktemp("learned")
    dates = rosters.days(date(2027, 1, 1), 59)
    rows = rosters.planned(dates, [*FOREIGN, *rosters.NAMES[:14]])
    months = [folder / "Jänner.xlsx", folder / "2月.xlsx"]
    for path, month in zip(months, rosters.by_month(dates), strict=True):
        rosters.write_xlsx(path, {"Plan": [["Name", *month], *rosters.lines(rows, month)]})
    with open_in_excel(months[0]):
        run(folder, "learn", *months, "--output", WARD, "--report", "gelernt.html")
    run(folder, "solve", WARD, *BRIEFLY, "--output", ROSTER)
    return folder


@pytest.fixture
def folder(learned, tmp_path):
    return shutil.copytree(learned, tmp_path / "Ärzte & 看護 (2027)")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def cost(done):
    return json.loads(done.stdout)["cost"]


def wait_for_search(process):
    assert any("best cost" in line for line in process.stderr)


def assert_calendars(folder):
    for name in FOREIGN:
        (path,) = folder.rglob(f"{name}.ics")
        assert Calendar.from_ical(path.read_bytes()).walk("VEVENT")


def test_a_ward_that_is_open_in_excel_is_solved_checked_and_sent_out(folder):
    sent = "--report", "Bericht.html", "--calendars", "Kalender", "--time-zone", "Europe/Berlin"
    with open_in_excel(folder / WARD):
        solved = run(folder, "solve", WARD, *BRIEFLY, "-o", "März.csv", "--json", *sent)
        with open_in_excel(folder / ROSTER):
            checked = run(folder, "check", WARD, ROSTER, "--json", *sent)
    assert cost(solved) == cost(checked)
    assert_calendars(folder)
    for path in (folder / "März.csv", folder / "Bericht.html"):
        assert all(name in path.read_text(encoding="utf-8") for name in FOREIGN)


def test_an_output_that_is_open_in_excel_is_refused_before_the_search(folder):
    before = contents(folder)
    with open_in_excel(folder / ROSTER):
        done = run(folder, "solve", WARD, "--output", ROSTER, status=2)
    assert ROSTER in done.stderr
    assert "open in Excel" in done.stderr
    assert contents(folder) == before


def test_an_output_that_is_opened_during_the_search_gets_another_name(folder):
    before = contents(folder)
    with running(folder, "solve", WARD, "--method", "boa", "--time", "900", "-o", ROSTER) as boa:
        wait_for_search(boa)
        with open_in_excel(folder / ROSTER):
            press(CTRL_C, boa)
            _, messages = boa.communicate()
    spare = folder / ROSTER.replace(".xlsx", " (new).xlsx")
    assert (boa.returncode, spare.name in messages) == (2, True), messages
    assert contents(folder) == before | {spare: spare.read_bytes()}


def test_ctrl_break_ends_a_search_and_the_best_so_far_is_written(folder):
    with running(folder, "solve", WARD, "--time", "900", "--method", "boa", "-o", "a.csv") as boa:
        wait_for_search(boa)
        press(CTRL_BREAK, boa)
        _, messages = boa.communicate()
    assert (boa.returncode, "Traceback" in messages) == (130, False), messages
    assert FOREIGN[0] in (folder / "a.csv").read_text(encoding="utf-8")


def test_the_editor_solves_and_publishes_a_ward_that_is_open_in_excel(folder):
    before = (folder / WARD).read_bytes()
    with open_in_excel(folder / WARD), running(folder, "open", WARD, "--no-browser") as boa:
        page = Page(boa)
        assert "<script" in page.fetch()
        page.solve()
        page.act("publish")
        shown = page.view()["workspace"]["plan"]
        press(CTRL_BREAK, boa)
        _, messages = boa.communicate()
    assert (boa.returncode, "Traceback" in messages) == (0, False), messages
    assert_calendars(folder)
    assert (folder / WARD).read_bytes() == before
    with running(folder, "open", WARD, "--no-browser") as boa:
        assert Page(boa).view()["workspace"]["plan"]["cells"] == shown["cells"]


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        with running(tmp_path, "open", "--no-browser", "--port", port) as boa:
            assert not boa.stdout.readline()
            assert "another program" in boa.stderr.read()


def test_exams_are_solved_checked_and_printed(tmp_path):
    exams, timetable = "Prüfungen.xlsx", "時間割.xlsx"
    run(tmp_path, "new", "exams", exams)
    with open_in_excel(tmp_path / exams):
        solved = run(tmp_path, "solve", exams, *BRIEFLY, "--output", timetable, "--json")
        assert cost(run(tmp_path, "check", exams, timetable, "--json")) == cost(solved)
        run(tmp_path, "exam-day", exams, timetable, "--output", "Papiere")
    assert list((tmp_path / "Papiere").rglob("*.html"))
