"""A ward's record, in the cases that once lost work."""

import json
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from typer.testing import CliRunner

import boa
from boa.cli.main import app
from boa.model.findings import Severity
from boa.office.record import Record
from boa.runs.fingerprint import fingerprint
from tests.office.offices import Clock, Phone, cell, day, fill, save, small_ward

WEEK = {"Ada": "DDD....", "Bea": "...DD..", "Cy": ".....DD"}


@pytest.fixture
def opened(tmp_path):
    records = []

    def opened(rows=WEEK, now=datetime(2027, 2, 20), **sheets):
        records.append(Record(small_ward(tmp_path, **sheets), clock=Clock(now)))
        fill(records[-1], **rows)
        return records[-1]

    yield opened
    for record in records:
        record.close()


def texts(record):
    return ["".join(own["text"][:1] or "." for own in row) for row in record.plan.view()["cells"]]


@pytest.mark.parametrize("name", ["ward", "exams"])
def test_a_record_has_the_problem_of_its_workbook(tmp_path, name):
    boa.domains.formats.write_example(name, path := tmp_path / "book.xlsx")
    plain = fingerprint(boa.load(path))
    with boa.open_record(path) as record:
        assert fingerprint(record.problem) == plain
        copy = record.do("workbook")["path"]
    assert boa.load(copy).describe() == boa.load(path).describe()


def test_requests_that_are_read_alone_give_the_spec_of_the_whole_workbook(opened):
    record = opened(staff=f"Name,Hours a week,Last day\nAda,24,\nBea,24,\nCy,24,{day(4)}")
    for who, when, words in (("Ada", 1, "like off"), ("Bea", 3, "sick"), ("Cy", 2, "avoid D")):
        record.do("type", who=who, days=str(day(when)), words=words)
        spec, _, past = record.plan._read
        assert spec == record.plan.month.read(past, record.plan.month.requests())[0]
    assert len(spec.requests) == 5


def test_commands_see_what_was_typed_and_do_what_the_page_does(opened, tmp_path):
    record, ward = opened(), str(tmp_path / "ward")

    def run(*arguments):
        return json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)

    run("do", ward, "absence", "who=Ada", "days=1 Mar to 2 Mar", "words=leave")
    run("do", ward, "type", "who=Bea", "who=Cy", "days=7 Mar", "words=off")
    solved = run("solve", ward, "--evaluations", "50", "--jobs", "1", "-o", f"{ward}.csv")
    assert (tmp_path / "ward.csv").read_text().splitlines()[1].startswith("Ada,leave,leave,")
    record.do("read_published", path=tmp_path / "ward.csv")
    assert [row[-1] for row in texts(record)] == ["D", ".", "."]
    checked = run("check", ward, f"{ward}.csv")
    assert checked["cost"] == solved["cost"] == run("do", ward, "status")["cost"]
    assert [own["sentence"] for own in checked["findings"]] == record.do("status")["findings"]


def test_no_action_over_a_range_takes_leave_or_pins(opened):
    record, month = opened(), {"who": list(WEEK), "days": "1 Mar to 7 Mar"}
    record.do("absence", who="Ada", days="2 Mar", words="leave")
    record.do("type", who="Bea", days="4 Mar", words="N")
    for action, words in (("request", "not D"), ("request", ""), ("type", "")):
        notes = record.do(action, **month, words=words)["notes"]
        assert (cell(record, "Ada", 1)["text"], cell(record, "Bea", 3)["pinned"]) == ("leave", "N")
    assert len(notes) == 2
    record.do("absence", who="Ada", days="4 Mar", words="sick")
    assert record.do("swap", one="Ada", other="Bea", days="4 Mar")["ways"] == []


def test_sickness_after_the_fact_blocks_nothing_and_reaches_her_calendar(opened, tmp_path):
    record = opened(now=datetime(2027, 3, 3, 10))
    record.do("publish")
    phone = Phone().take(calendar := tmp_path / "ward published/calendars/Ada.ics")
    record.do("type", who="Ada", days="2 Mar to 3 Mar", words="sick")
    assert (cell(record, "Ada", 1)["text"], record.schedule.score.shortcomings) == ("sick", "")
    ways = record.do("cover", day="3 Mar", shift="D")["ways"]
    assert {way["cells"][0][0] for way in ways} == {"Bea", "Cy"}
    record.do("paste", cells=ways[0]["cells"])
    before, due = texts(record), record.plan.view()["totals"]
    record.do("solve", evaluations=50)
    record.do("publish")
    assert (texts(record), record.plan.view()["totals"]) == (before, due)
    assert phone.take(calendar).diary == [(day(0), "D"), (day(1), "Leave"), (day(2), "Leave")]


NIGHTS = {
    "cover": "Shift,Minimum\nN,1",
    "rules": "Rule,Shifts,Value\nfewest in a row,N,2\ndays off after,N,2",
}


def test_sickness_amid_nights_is_only_a_gap_in_the_record_and_in_its_file(opened, tmp_path):
    record = opened({"Ada": "NNNN...", "Bea": "....NNN", "Cy": "......."}, **NIGHTS)
    record.do("publish")
    record.do("type", who="Ada", days="2 Mar", words="sick")
    assert record.schedule.score.shortcomings == "Minimum cover has 1 gap."
    record.do("solve", evaluations=50)
    assert (texts(record)[0], record.schedule.score.feasible) == ("NsNN...", True)
    file = tmp_path / record.do("publish")["folder"] / "for everyone/roster.xlsx"
    (tmp_path / "other").mkdir()
    with Record(small_ward(tmp_path / "other", **NIGHTS)) as other:
        other.do("read_published", path=file)
        assert (texts(other)[0], other.schedule.score.feasible) == ("NlNN...", True)


def test_a_second_published_file_replaces_the_first_and_rest_is_no_absence(opened, tmp_path):
    record = opened(absence_codes="Code,Counts as\nR,off")
    record.do("absence", who="Cy", days="1 Mar", words="leave")
    for ada in ("D,sick,R,R,R,R,R", "D,D,R,R,R,R,R"):
        heading = ",".join(["Name", *map(day, range(7))])
        save(tmp_path, out=f"{heading}\nAda,{ada}\nBea,R,R,R,D,D,D,D\nCy,,,,,,,")
        record.do("read_published", path=tmp_path / "out.csv")
    assert texts(record) == ["DD.....", "...DDDD", "l......"]
    assert len(record.do("cover", day="3 Mar", shift="D")["ways"]) == 3


def test_a_late_change_reaches_the_next_month_whose_leave_stays(opened):
    record = opened(rules="Rule,Value\nhours of rest,11")
    record.do("next_month")
    record.do("type", who="Ada", days="8 Mar", words="D")
    record.do("absence", who="Bea", days="9 Mar", words="leave")
    assert (record.schedule.score.feasible, record.plan.spec.opening(0).minutes) == (True, 0)
    record.do("open_month", first=day(0))
    record.do("type", who="Ada", days="7 Mar", words="N")
    record.do("next_month")
    assert (record.schedule.score.feasible, record.plan.spec.opening(0).minutes) == (False, 480)
    assert (cell(record, "Bea", 8)["text"], len(record.plan.overview()["months"])) == ("leave", 2)
    record.do("delete", sheet="staff", rows="Cy")
    record.do("delete", sheet="shifts", rows="N")
    record.do("open_month", first=day(0))
    assert texts(record) == ["DDD...N", "...DD..", ".....DD"]


def test_a_deleted_shift_stays_in_its_cells_but_is_not_offered(opened):
    record = opened()
    record.do("type", who="Ada", days="7 Mar", words="N")
    record.do("delete", sheet="shifts", rows="N")
    deleted = {shift["code"]: shift["deleted"] for shift in record.plan.view()["shifts"]}
    assert (cell(record, "Ada", 6)["text"], deleted) == ("N", {"D": False, "N": True})


def test_a_pin_is_named_as_the_reason(opened):
    record = opened()
    record.do("request", who="Ada", days="1 Mar", words="like off")
    way = record.do("why", name="Ada", day="1 Mar")["ways"][0]
    assert way["sound"] and len(way["cells"]) == 2
    record.do("pin", who=["Ada", "Bea"], days="1 Mar")
    assert "pinned to D" in record.do("why", name="Ada", day="1 Mar")["sentence"]
    assert record.do("cover", day="1 Mar", instead_of="Ada")["cannot"] == ["Bea: Is pinned to off."]


def test_one_missing_senior_is_one_gap(opened):
    staff, cover = (
        "Name,Skills\nAda,Senior\nBea,Senior\nCy,Senior",
        "Shift,Skill,Minimum\nD,,1\nD,Senior,1",
    )
    record = opened(WEEK | {"Ada": ".DD...."}, staff=staff, cover=cover)
    assert record.schedule.score.shortcomings == "Minimum cover has 1 gap."
    assert "1 gap" in record.do("next_month")["notes"][0]


def test_tables_are_checked_by_the_readers_and_a_doubt_can_be_confirmed(opened):
    record = opened()
    with pytest.raises(boa.InputError, match=r"Staff, row 2 \(Bea\), column 'Hours a week'"):
        record.do("change", sheet="staff", row="Bea", hours_a_week="lots")
    with pytest.raises(boa.InputError, match="If you mean it") as doubt:
        record.do("add", sheet="shifts", code="X", start="01:00", end="23:00")
    record.do(
        "add", sheet="shifts", code="X", start="01:00", end="23:00", confirm=doubt.value.claims
    )
    record.do("add", sheet="rules", rule="most in a row", who="Ada", shifts="D", value="2")
    record.do("publish")
    record.do("change", sheet="shifts", row="D", code="Day", end="16:30")
    [rule] = record.do("table", sheet="rules")["rows"]
    assert rule["sentence"] == "Ada works Day on at most 2 days in a row."
    assert len(record.schedule.score.of(Severity.BROKEN, Severity.CHANGE)) == 2
    assert len(record.do("changes")["changes"]) == 7
    record.do("add", sheet="rules", rule="never works", who="Ada, Cy", shifts="N")
    assert "2 rows of Rules" in record.do("delete", sheet="staff", rows="Ada")["notes"][0]
    assert [own["sentence"] for own in record.do("table", sheet="rules")["rows"]] == [
        "Cy never works N."
    ]


def test_a_fault_that_only_the_merge_makes_is_mended_on_the_page(opened, tmp_path):
    record = opened()
    record.do("add", sheet="rules", rule="never works", who="Cy", shifts="N")
    save(tmp_path / "ward", staff="Name,Hours a week\nAda,24\nBea,24")
    with pytest.raises(boa.InputError, match="Rules, row 1"):
        boa.load(tmp_path / "ward")
    record.do("delete", sheet="rules", rows="1")
    assert texts(record) == ["DDD....", "...DD.."]
    save(tmp_path / "ward", staff="Name,Hours a week\nCy,24\nAda,24\nBea,24")
    assert record.schedule.solution[0].any(), "She is the same person when she comes back."


def test_a_new_name_and_a_conflict_are_asked_about_by_the_commands_too(opened, tmp_path):
    record = opened()
    record.do("change", sheet="staff", row="Bea", hours_a_week="30")
    record.do("change", sheet="staff", row="Cy", hours_a_week="16")
    save(tmp_path / "ward", staff="Name,Hours a week\nAdah,24\nBea,20\nCy,24")
    with pytest.raises(boa.InputError, match='"Ada is now Adah" or "Ada has gone"'):
        boa.load(tmp_path / "ward")
    record.do("answer", choices="Ada is now Adah")
    record.do("answer", choices=record.blocked.questions[0].choices[0])
    staff = boa.load(tmp_path / "ward").spec.staff
    assert [(own.name, own.contract / 60) for own in staff] == [
        ("Adah", 24),
        ("Bea", 20),
        ("Cy", 16),
    ]
    assert texts(record) == list(WEEK.values())


def test_a_workbook_that_is_moved_on_by_hand_withdraws_nothing(opened, tmp_path):
    record = opened(requests=f"Name,{day(6)}\nAda,leave")
    ward = f"Setting,Value\nname,Ward 7\nfirst day,{day(7)}\nlast day,{day(13)}"
    save(tmp_path / "ward", ward=ward, requests=f"Name,{day(8)}\nAda,leave")
    assert record.problem.spec.previous[0] == (1, 1, 1, 0, 0, 0, 0)
    assert record.problem.spec.leave[0] == {-1, 1}


@pytest.mark.parametrize("saved_over", [False, True])
def test_the_copy_to_edit_is_taken_in_wherever_it_is_saved(tmp_path, saved_over):
    boa.domains.formats.write_example("ward", path := tmp_path / "ward.xlsx")
    with boa.open_record(path) as record:
        record.do("absence", who=["Alder", "Aspen"], days="2 Mar", words="leave")
        record.do("change", sheet="staff", row="Cherry", name="Kirsch")
        book = openpyxl.load_workbook(copy := record.do("workbook")["path"])
        record.do("absence", who="Alder", days="3 Mar", words="sick")
        book["Requests"]["C2"], book["Staff"]["C7"], book["Rules"]["D5"] = None, 20, 3
        book.save(path if saved_over else copy)
        spec = record.problem.spec
        assert (spec.leave[0], spec.leave[1], len(spec.rules)) == ({2}, {1}, 18)
        assert (spec.staff[5].name, spec.staff[5].contract, spec.rules[3].amount) == (
            "Kirsch",
            1200,
            3,
        )


def test_what_is_for_everyone_is_kept_apart_and_names_no_reason(opened, tmp_path):
    record = opened()
    record.do("type", who="Ada", days="1 Mar", words="sick")
    record.do("request", who="Bea", days="4 Mar", words="like off")
    folder = tmp_path / record.do("publish")["folder"]
    assert {file.name for file in folder.iterdir()} == {"for everyone", "PRIVATE"}
    wall = openpyxl.load_workbook(folder / "for everyone/roster.xlsx")
    shown = f"{[*wall.active.values]} {(folder / 'for everyone/roster.csv').read_text()}"
    assert wall.sheetnames == ["Roster"] and "sick" not in shown and "like" not in shown
    record.do("undo")
    record.do("undo")
    assert [was[:5] for _, was, _ in record.do("changes")["changes"]] == ["Leave"]
    assert np.array_equal(record.schedule.solution[0], [1, 1, 1, 0, 0, 0, 0])


def test_two_rows_of_staff_are_one_person_and_half_a_day_is_an_absence_of_its_own(opened):
    staff = (
        f"Name,Hours a week,First day,Last day\nAda,24,,{day(3)}\nBea,24\nAda,16,{day(4)},\nCy,24"
    )
    record = opened(staff=staff, requests=f"Name,{day(3)}\nAda,leave 08:00-12:00; like N")
    record.do("change", sheet="staff", row="3", name="Adah")
    record.do("request", who="Adah", days="1 Mar to 7 Mar", words="")
    record.do("change", sheet="staff", row="Cy", last_day=day(6))
    record.do("add", sheet="staff", name="Cy", hours_a_week="8", first_day=day(7))
    assert (record.plan.view()["names"], texts(record)) == (["Adah", "Bea", "Cy"], [*WEEK.values()])
    assert [own.is_part_leave for own in record.problem.spec.requests[0, 3]] == [True]


@pytest.mark.parametrize(
    "rule",
    ["fewest in a row,Ada,N,2", "days off after,Ada,N,2", "fewest days off in a row,Ada,,2"],
)
def test_a_solve_may_use_the_other_days_of_someone_whose_sickness_excuses_a_breach(opened, rule):
    rows = {"Ada": "NNN....", "Bea": "...NNNN", "Cy": "......."}
    record = opened(rows, cover="Shift,Minimum\nN,1", rules=f"Rule,Who,Shifts,Value\n{rule}")
    record.do("publish")
    record.do("type", who="Ada", days="2 Mar", words="sick")
    record.do("absence", who=["Bea", "Cy"], days="6 Mar to 7 Mar", words="leave")
    assert any("absence caused" in sentence for sentence in record.do("status")["findings"])
    record.do("solve", evaluations=1000)
    assert texts(record)[0][:3] == "NsN" and texts(record)[0][-2:] == "NN"
    assert record.schedule.score.feasible


def test_the_wall_has_no_hours_and_no_personal_rule_even_if_it_is_broken(opened, tmp_path):
    record = opened(rules="Rule,Who,Shifts\nnever works,Ada,D", absence_codes="Code\nIVF")
    record.do("change", sheet="staff", row="Cy", skills="light duties")
    record.do("absence", who="Bea", days="4 Mar", words="IVF")
    record.do("absence", who="Cy", days="1 Mar", words="leave 08:00-12:00")
    wall = openpyxl.load_workbook(
        tmp_path / record.do("publish")["folder"] / "for everyone/roster.xlsx"
    )
    shown = str([*wall.active.values])
    assert "NOT READY" in shown and wall.active.max_column == 8
    assert not [
        word for word in ("Hours", "never", "IVF", "light", "12:00", "sheet") if word in shown
    ]
