"""The editor without a page."""

import base64
from datetime import date
from pathlib import Path

import openpyxl
import pytest

import boa
from boa.editor import history, plan
from boa.editor.editor import Editor


class Tab:
    def __init__(self, editor):
        self.editor = editor

    def act(self, action, **arguments):
        answer = self.editor.act(action, self.editor.pulse()["version"][0], arguments)
        if solving := self.editor._workspace.solving:
            solving.thread.join()
        return answer

    @property
    def view(self):
        self.editor.reload_if_saved()
        return self.editor.view()["workspace"]

    def cell(self, key):
        view = self.view["plan"]
        return view["cells"][view["names"].index(key[11:])][int(key[8:10]) - 1]

    def rows(self):
        return [[cell["text"] for cell in row] for row in self.view["plan"]["cells"]]


@pytest.fixture
def tab(ward, quick_solves):
    editor = Editor(ward.parent)
    editor.open(ward.name)
    yield Tab(editor)
    editor.close()


def type_in_workbook(path, sheet, **cells):
    book = openpyxl.load_workbook(path)
    for place, value in cells.items():
        book[sheet][place] = value
    book.save(path)


def place_of(path, sheet, text):
    rows = openpyxl.load_workbook(path)[sheet].iter_rows()
    return next(cell for row in rows for cell in row if cell.value == text)


def test_a_solve_keeps_pins_and_requests_and_can_be_undone(tab):
    days_off = {f"2027-03-{day:02} Willow": "" for day in range(1, 10)}
    due = tab.view["plan"]["totals"]["Hours due"]
    tab.act("type", entries={"2027-03-03 Alder": "night", "2027-03-09 Beech": "E"} | days_off)
    assert tab.view["plan"]["totals"]["Hours due"] == due
    tab.act("request", keys=["2027-03-04 Elm"], words="leave")
    typed = tab.rows()
    tab.act("solve")
    solved = tab.rows()
    assert tab.cell("2027-03-03 Alder") == {"text": "N", "pinned": True}
    assert solved[-1][:9] == [""] * 9
    assert tab.cell("2027-03-04 Elm")["text"] == "leave"
    assert tab.cell("2027-03-09 Beech")["text"] == "leave", "A pin gives way to leave."
    assert "broken" not in {group["severity"] for group in tab.view["plan"]["groups"]}
    tab.act("undo")
    assert tab.rows() == typed != solved
    tab.act("redo")
    assert tab.rows() == solved


def test_the_page_and_the_exported_file_have_the_same_score(tab, ward):
    tab.act("solve")
    tab.act("type", entries={"2027-03-02 Alder": "N", "2027-03-03 Alder": "E"})
    folder = Path(tab.act("export")["folder"])
    score, view = boa.open_roster(ward, folder / "roster.xlsx").score, tab.view["plan"]
    assert not score.feasible
    assert (view["cost"], view["shortcomings"]) == (score.cost, score.shortcomings)

    (folder / "roster.csv").write_text("mine")
    assert "Kept the earlier" in tab.act("export")["notes"][0]
    assert b"mine" in {file.read_bytes() for file in folder.glob("*.csv")}


def test_published_leave_can_be_withdrawn_and_the_past_stays(tab, monkeypatch):
    key = "2027-03-20 Elm"
    tab.act("type", entries={key: "leave"})
    tab.act("solve")
    tab.act("publish")
    tab.act("type", entries={key: "E"})
    assert tab.cell(key) == {"text": "E", "pinned": True, "was": "off"}

    class MidMarch(date):
        today = staticmethod(lambda: date(2027, 3, 15))

    monkeypatch.setattr(plan, "date", MidMarch)
    past = [row[:14] for row in tab.rows()]
    tab.act("solve")
    assert [row[:14] for row in tab.rows()] == past
    tab.act("type", entries={"2027-03-02 Elm": "T"})
    with pytest.raises(boa.InputError, match="Tue 2 Mar, which a solve would put back"):
        tab.act("solve")
    with pytest.raises(boa.InputError, match="ends on 2027-03-28"):
        tab.act("change_from", since="2027-04-01T00:00")


def test_work_follows_people_when_the_workbook_changes(tab, ward):
    tab.act("type", entries={"2027-03-01 Alder": "N"})
    tab.act("request", keys=["2027-03-01 Aspen", "2027-03-02 Aspen"], words="like E")
    row = place_of(ward, "Staff", "Alder").row
    type_in_workbook(ward, "Staff", **{f"A{row}": "Aspen", f"A{row + 1}": "Alder"})
    type_in_workbook(ward, "Requests", **{f"B{place_of(ward, 'Requests', 'Aspen').row}": "leave"})
    assert tab.rows()[1][0] == "N"
    assert [tab.cell(f"2027-03-0{day} Aspen")["request"] for day in (1, 2)] == ["leave", "like E"]
    assert tab.view["plan"]["notes"][0].endswith("do not see them: Aspen (Tue 2 Mar).")

    type_in_workbook(ward, "Staff", **{f"C{row}": "lots"})
    assert f"C{row}" in tab.view["faults"][0]
    with pytest.raises(boa.InputError, match="Mend the workbook"):
        tab.act("solve")
    type_in_workbook(ward, "Staff", **{f"C{row}": 37.5})
    assert not tab.view["faults"]
    assert tab.cell("2027-03-01 Alder")["text"] == "N"


def test_a_roster_that_is_out_can_be_opened_and_followed(tab, ward, tmp_path):
    def upload(name, content):
        return {"name": name, "content": base64.b64encode(content)}

    with pytest.raises(boa.InputError, match=r"^notes\.csv"):
        tab.act("read_published", file=upload("notes.csv", b"Name,2020-01-01\nAlder,E"))
    days = ",".join(f"2027-03-{day:02}" for day in range(1, 29))
    tab.act("read_published", file=upload("out.csv", f"Name,{days}\nAlder,N,sick".encode()))
    assert tab.rows()[0][:3] == ["N", "leave", ""]
    assert tab.cell("2027-03-02 Alder")["request"] == "sick"
    paths = [Path(tab.act("write_next")["path"]) for _ in range(2)]
    assert [path.name for path in paths] == ["ward 2027-03-29.xlsx", "ward 2027-03-29 2.xlsx"]
    assert boa.load(paths[0]).date_range[0] == date(2027, 3, 29)


def test_what_is_refused_changes_nothing(tab, ward):
    with pytest.raises(boa.InputError, match="'Q' is not a shift"):
        tab.act("type", entries={"2027-03-01 Alder": "E", "2027-03-02 Alder": "Q"})
    with pytest.raises(boa.InputError, match="Another tab"):
        tab.editor.act("type", 0, {"entries": {"2027-03-01 Alder": "E"}})
    with pytest.raises(boa.InputError, match="already open"):
        Editor(ward.parent).open(ward.name)
    assert tab.view["undo"] is None


def test_the_oldest_step_that_is_kept_cannot_be_undone(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "MOST_STEPS", 2)
    steps = history.History(tmp_path / "work")
    for draft in "abcde":
        steps.add(draft, draft)
    for _ in range(4):
        steps.undo()
    assert (steps.draft(), steps.labels()) == ("c", {"undo": None, "redo": "d"})
    steps.close()


def test_a_file_that_is_not_boas_is_left_alone(ward):
    history.work_file(ward).write_text("Somebody's notes, which are no database.")
    with pytest.raises(boa.InputError, match="cannot be kept"):
        Editor(ward.parent).open(ward.name)
    assert history.work_file(ward).read_text().startswith("Somebody's notes")


def test_a_late_exam_is_placed_by_the_next_solve(tmp_path, quick_solves):
    editor = Editor(tmp_path)
    editor.example("exams")
    tab, path = Tab(editor), tmp_path / "example exams.xlsx"
    tab.act("solve")
    book = openpyxl.load_workbook(path)
    for sheet in (book["Enrolments"], book["Exams"]):
        row = next(row for row in sheet.iter_rows(values_only=True) if "ECO101" in row)
        sheet.append(["NEW1" if value == "ECO101" else value for value in row])
    book.save(path)

    def unplaced():
        return [own["name"] for own in tab.view["plan"]["exams"] if own["period"] < 0]

    assert unplaced() == ["NEW1"]
    tab.act("solve")
    assert not unplaced()
    editor.close()
