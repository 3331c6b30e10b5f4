"""Nothing is lost: not an earlier file, and not a finished search."""

import errno
import json
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

from boa.cli.main import app
from boa.cli.outputs import Calendars, Outputs
from boa.cli.timing import seconds_for_writing
from boa.domains.formats import write_example
from boa.model import earlier_files
from boa.model.files import WriteError, replacing

SOLVE = ["solve", "week.json", "--generations", "30", "--jobs", "1"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(earlier_files, "_LOG", tmp_path_factory.mktemp("cache") / "written.txt")
    write_example("weekly", tmp_path / "week.json")


def run(*arguments):
    earlier_files._written_here.clear()  # As in a new process.
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def outputs():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.suffix != ".json"}


def write(text, subject=""):
    with replacing(Path("out.csv"), subject) as draft:
        draft.write_text(text)


def test_solving_again_leaves_no_copies_until_a_file_is_edited():
    for seed in "012":
        assert run(*SOLVE, "--seed", seed, "-o", "out.csv", "--save", "a.run").exit_code == 0
    assert set(outputs()) == {"out.csv", "a.run"}
    edited = outputs()["out.csv"] + b"my note\n"
    Path("out.csv").write_bytes(edited)
    for seed in "34":
        run(*SOLVE, "--seed", seed, "-o", "out.csv")
    assert set(outputs()) == {"out.csv", "a.run", "out (earlier 1).csv"}
    assert outputs()["out (earlier 1).csv"] == edited


def test_a_file_of_someone_else_or_on_another_subject_is_kept_and_named(caplog):
    Path("out.csv").write_text("hers")
    write("March", "March")
    write("April", "April")
    assert outputs() == {
        "out (earlier 1).csv": b"hers",
        "out (earlier 2).csv": b"March",
        "out.csv": b"April",
    }
    assert "out (earlier 2).csv" in caplog.text


def test_checkpoints_do_not_pile_up_where_no_log_can_be_kept(monkeypatch):
    monkeypatch.setattr(earlier_files, "_LOG", Path("week.json/written.txt"))
    for text in "abc":
        write(text)
    assert outputs() == {"out.csv": b"c"}


def hold_open(monkeypatch, method, name):
    """What Windows does to a file that Excel has open."""
    allowed = getattr(Path, method)

    def refusing(path, *arguments, **keywords):
        if name in (path.name, *(getattr(other, "name", "") for other in arguments)):
            raise PermissionError(errno.EACCES, "Permission denied")
        return allowed(path, *arguments, **keywords)

    monkeypatch.setattr(Path, method, refusing)


def test_an_output_that_is_open_is_found_before_the_search(monkeypatch):
    Path("out.csv").write_text("open")
    hold_open(monkeypatch, "open", "out.csv")
    monkeypatch.setattr("boa.search.solve.solve", pytest.fail)
    with pytest.raises(WriteError, match="open in Excel"):
        run(*SOLVE, "-o", "out.csv")


def test_an_output_that_is_opened_during_the_search_gets_another_name(monkeypatch):
    Path("out.csv").write_text("open")
    hold_open(monkeypatch, "rename", "out.csv")
    done = run(*SOLVE, "-o", "out.csv")
    assert done.exit_code == 2
    assert "Wrote out (new).csv instead" in done.stderr
    assert outputs()["out.csv"] == b"open"
    assert run("check", "week.json", "out (new).csv").exit_code == 0


def test_a_failing_report_loses_neither_the_schedule_nor_the_summary(monkeypatch):
    monkeypatch.setattr("boa.report.page.render_report", lambda _: 1 / 0)
    done = run(*SOLVE, "-o", "out.csv", "--report", "out.html", "--json")
    assert (done.exit_code, set(outputs())) == (2, {"out.csv"})
    assert json.loads(done.stdout)["feasible"]


@pytest.mark.parametrize(
    ("typed", "passed"),
    [
        ("2027-05-11", date(2027, 5, 11)),
        ("2027-05-11 13:00", datetime(2027, 5, 11, 13)),
        ("2027-05-11T00:00", datetime(2027, 5, 11)),
    ],
)
def test_from_takes_a_date_or_a_date_with_a_time(monkeypatch, typed, passed):
    def stop(*arguments):
        raise LookupError(arguments[4])

    monkeypatch.setattr("boa.cli.check.open_problem", stop)
    with pytest.raises(LookupError) as caught:
        run("check", "week.json", "out.csv", "--published", "old.csv", "--from", typed)
    assert caught.value.args == (passed,)


def tiny_ward(first, last, minimum=1):
    folder = Path(first, "ward")
    folder.mkdir(parents=True)
    for name, text in {
        "ward": f"setting,value\nname,Ash\nfirst day,{first}\nlast day,{last}",
        "staff": "name\nAnn\nBo",
        "shifts": "code,start,end\nE,07:00,15:00",
        "cover": f"days,shift,minimum\nMon,E,{minimum}",
    }.items():
        (folder / f"{name}.csv").write_text(text)
    return str(folder)


def test_next_months_roster_does_not_replace_this_months():
    for dates in [("2027-03-01", "2027-03-07"), ("2027-03-29", "2027-04-04")]:
        run("solve", tiny_ward(*dates), "--evaluations", "1", "--jobs", "1", "-o", "out.csv")
    assert "2027-03-01" in Path("out (earlier 1).csv").read_text()
    assert "2027-03-29" in Path("out.csv").read_text()


def test_a_gap_comes_first_in_the_terminal_and_the_workbook_and_exits_0():
    ward, headline = tiny_ward("2027-03-01", "2027-03-07", 3), "Minimum cover has 1 gap."
    solved = run("solve", ward, "--evaluations", "500", "--jobs", "1", "-o", "out.xlsx")
    for done in (solved, run("check", ward, "out.xlsx")):
        assert (done.exit_code, done.stdout.splitlines()[0]) == (0, headline)
    book = openpyxl.load_workbook("out.xlsx")
    assert book["Findings"]["A1"].value == headline
    assert headline in book["Roster"]["A1"].value
    facts = json.loads(run("check", ward, "out.xlsx", "--json").stdout)
    (gap,) = (finding for finding in facts["findings"] if finding["severity"] == "gap")
    assert (facts["shortcomings"], facts["notices"]) == (headline, [gap["sentence"]])


def test_the_time_kept_back_grows_with_the_outputs_and_leaves_half_for_the_search():
    csv = Outputs(Path("a.csv"), None, None, None)
    workbook = Outputs(Path("a.xlsx"), None, None, None)
    everything = Outputs(Path("a.xlsx"), Path("a.run"), Path("a.html"), Calendars(Path("a")))
    kept = [seconds_for_writing(outputs, 60, 1, 2) for outputs in (csv, workbook, everything)]
    assert 0 == kept[0] < kept[1] < kept[2]
    assert 3.5 < seconds_for_writing(workbook, 60, 0.5, 12) < 6  # As at 10,000 exams.
    assert [seconds_for_writing(everything, limit, 1, 2) for limit in (2, 7)] == [0, 2]
