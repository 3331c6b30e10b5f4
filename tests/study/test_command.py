import csv
import json

import pytest
from typer.testing import CliRunner

from boa import InputError
from boa.cli.main import app
from boa.domains.formats import write_example


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_example("weekly", tmp_path / "=1+1.json")

    def run(*options):
        command = ["study", "=1+1.json", "--generations", "2", "--seeds", "2", "--jobs", "1"]
        return CliRunner().invoke(app, [*command, *options], catch_exceptions=False)

    return run


def test_it_prints_both_tables_writes_the_runs_and_resumes(study, tmp_path):
    methods = ["--method", "boa", "--method", "boa,no-learning,population=20"]
    first = study(*methods, "--output", "runs.csv")
    assert first.exit_code == 0
    assert "Against boa" in first.stdout
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text("utf-8-sig").splitlines()))
    assert [row["problem"] for row in rows] == ["'=1+1"] * 4
    assert int(rows[1]["evaluations"]) < int(rows[0]["evaluations"])

    again = json.loads(study(*methods, "--json").stdout)
    assert all(run["kept"] for run in again["runs"])
    assert [run["cost"] for run in again["runs"]] == [float(row["cost"]) for row in rows]
    assert again["paired"][0]["pairs"] == 2


def test_a_failing_method_is_told_and_loses_no_other(study):
    result = study("--method", "boa", "--method", "lsc", "--json")
    assert result.exit_code == 2
    assert "Did you mean 'lcs'" in result.stderr
    assert [row["failed"] for row in json.loads(result.stdout)["summary"]] == [0, 2]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--method", "boa,nolearning"], "neither no-learning"),
        (["--baseline", "boa"], "not compared"),
        (["--output", "runs.xlsx"], "written as .csv"),
        (["--output", "missing/runs.csv"], "cannot be written"),
        (["--folder", "=1+1.json"], "cannot be the study's folder"),
        (["--method", "boa,rules=missing.toml"], "neither a file"),
    ],
)
def test_bad_usage_is_refused(study, options, words):
    with pytest.raises(InputError, match=words):
        study(*options)
