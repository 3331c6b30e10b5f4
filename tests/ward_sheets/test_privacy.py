"""No file that others will read holds any private fact of the workbook."""

import re
from zipfile import ZipFile

import pytest

from tests.ward.test_inrc2 import run
from tests.ward_sheets.wards import write_grid, write_ward

CODES = """code,name,counts as,hours,private,notes
IVF,Fertility treatment,,,,Secondcycle
MISC,Miscarriage,sick,,,
KRANK,Krankheit,,6,yes,
COURT,Tribunal,off,,,
CHEMO,Chemotherapy,,4,,
STUDY,Study day,,,no,
"""
PRIVATE = (
    "ivf fertility secondcycle misc\\b krank court tribunal chemo sick pregnan oncology grievance"
)
REQUESTS = {
    "A": "IVF,MISC,KRANK,COURT,sick,STUDY,CHEMO; N",
    "B": "COURT (high),CHEMO 08:00-12:00,COURT 22:00-23:00",
}
ROSTER = {"A": "D,D,D,D,D,,D", "B": "D,D,N,N,sick,MISC,IVF"}
"""It works through every absence, so that findings speak of each."""


@pytest.mark.parametrize("command", ["solve", "impossible", "replan", "check"])
def test_no_shared_file_holds_a_private_fact(tmp_path, command):
    rules = "fewest in a row,Pregnant,N,3\nfewest shifts,,,6\nfair nights"
    rules += "\nworks with,B,,A\nalways works,B" * (command == "impossible")
    sheets = {"rules": rules, "requests": REQUESTS, "previous": {"A": "IVF,MISC", "B": "sick,N"}}
    folder = write_ward(tmp_path / "ward", "A,,40\nB,,40,Pregnant", ",D,,1", **sheets)
    (folder / "absence codes.csv").write_text(CODES)
    (folder / "oncology dates.csv").write_text("when,what\n2027-03-04,Grievance")
    typed, shared = write_grid(tmp_path / "typed.csv", ROSTER), tmp_path / "shared"
    shared.mkdir()
    arguments = ["solve", folder, "--generations", 2, "--jobs", 1]
    arguments += ["--published", typed] * (command == "replan")
    arguments = ["check", folder, typed] if command == "check" else arguments
    files = "--report", shared / "roster.html", "--calendars", shared / "calendars"
    said = run(*arguments, "--output", shared / "roster.xlsx", *files).output
    run("check", folder, shared / "roster.xlsx", "--output", shared / "roster.csv")
    assert "oncology" in said
    texts = {path.name: text_of(path) for path in shared.rglob("*") if path.is_file()}
    assert {"roster.xlsx", "roster.html", "roster.csv", "A.ics"} <= texts.keys()
    for name, text in texts.items():
        assert not re.findall(rf"\b(?:{'|'.join(PRIVATE.split())})|miscarr", text, re.I), name
    assert "STUDY" in texts["roster.csv"]


def text_of(path):
    if path.suffix != ".xlsx":
        return re.sub(r"base64,[^\"')]+", "", path.read_text(encoding="utf-8"))
    with ZipFile(path) as book:
        return " ".join(book.read(name).decode() for name in book.namelist())
