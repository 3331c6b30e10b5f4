import openpyxl
import pytest
from typer.testing import CliRunner

import boa
from boa.cli.main import app
from boa.report import render_report
from tests.ward_daily.rosters import opened, typed
from tests.ward_sheets.wards import LONG_SHIFTS, ward, write_grid


def totals(roster, path):
    roster.write(path)
    return {row[0]: row[1:5] for row in openpyxl.load_workbook(path)["Totals"].values}


def test_typed_leave_is_paid_and_typed_sickness_is_worth_its_shifts(tmp_path):
    rules = "most hours under contract,,,4"
    problem = ward(tmp_path, "A,,34.5\nB,,30", ",D,,0,2", shifts=LONG_SHIFTS, rules=rules)
    roster = opened(problem, tmp_path, A="Dss....", B="DD.l...")
    assert roster.score.hard == []
    found = totals(roster, tmp_path / "fresh.xlsx")
    assert (found["A"], found["B"]) == ((34.5, 11.5, 23, 0), (30, 23, 6, -1))
    fresh = boa.open_roster(problem, tmp_path / "fresh.xlsx")
    fresh.write_next(tmp_path / "next")
    assert (fresh.score.hard, boa.load(tmp_path / "next").spec.opening(0).minutes) == (
        [],
        0,
    )


@pytest.mark.parametrize(
    ("rule", "row", "broken"),
    [
        ("fewest in a row,,N,3", ".Ns....", 0),
        ("fewest in a row,,N,3", ".NsN...", 0),
        ("fewest in a row,,N,3", ".sNN...", 0),
        ("fewest in a row,,N,3", ".N..s..", 1),
        ("whole weekends", ".....Ds", 0),
        ("whole weekends", ".....lD", 0),
        ("whole weekends", "....sD.", 1),
        ("fewest days off in a row,,,2", "DsD....", 0),
        ("days off after,,N,2", "NsD....", 1),
        ("most in a row,,,2", "DDDs...", 1),
    ],
)
def test_only_what_an_absence_caused_is_excused(tmp_path, rule, row, broken):
    score = opened(ward(tmp_path, "A", ',"D, N",,0,1', rules=rule), tmp_path, A=row).score
    assert len(score.hard) == broken
    assert any("An absence caused this" in notice for notice in score.notices) == (not broken)


@pytest.mark.parametrize(("absence", "broken"), [("sick", 0), ("leave", 2)])
def test_sickness_in_requests_excuses_a_run_but_planned_leave_does_not(tmp_path, absence, broken):
    sheets = {"rules": "fewest in a row,,N,3", "requests": {"A": f",,{absence}"}}
    problem = ward(tmp_path, "A", ",N,,0,1", **sheets)
    assert len(opened(problem, tmp_path, A=".Nl....").score.hard) == broken


def test_own_codes_are_printed_unless_private_and_a_rest_day_excuses_nothing(tmp_path):
    ward(tmp_path, "A,,40", ",D,,0,1", rules="fewest in a row,,,2")
    codes = "code,name,counts as,hours,private\nR,Rest,off,,no\nU,Study,leave,6,no\nM,Mat,leave,7"
    (tmp_path / "ward/absence codes.csv").write_text(codes)
    roster = opened(tmp_path / "ward", tmp_path, A="RDRUM..")
    assert roster.table().loc["A"].tolist()[:5] == ["", "D", "", "U", "leave"]
    assert (len(roster.score.hard), totals(roster, tmp_path / "fresh.xlsx")["A"][2]) == (1, 13)


def test_a_l_on_a_roster_is_leave_even_beside_the_shifts_a_and_l(tmp_path):
    shifts = "code,start,end\nA,07:00,15:00\nL,13:00,21:00"
    problem = ward(tmp_path, "Ada,,40", ",A,,0,1", shifts=shifts, days=2)
    path = write_grid(tmp_path / "roster.csv", {"Ada": "A/L,"})
    roster = boa.open_roster(problem, path).edited({("Ada", "2 Mar"): "A/L"})
    assert roster.table().loc["Ada"].tolist()[:2] == ["leave", "leave"]
    assert problem.replanning(path).spec.leave == [{0}]


def test_an_untouched_roster_scores_as_it_did(tmp_path):
    sheets = {"rules": "fewest in a row,,D,3,high", "requests": {"A": ",sick,,off,leave"}}
    problem = ward(tmp_path, "A,,40", ",D,,0,1", **sheets)
    roster = opened(problem, tmp_path, A="DlD.lD.")
    assert roster.score == problem.score(roster.solution)


def test_agency_rows_count_for_cover_by_grade_or_name_and_have_no_rules(tmp_path):
    sheets = {"days": 3, "rules": "most in a row,,,1\nfair nights", "skills": "Senior,Nurse"}
    problem = ward(tmp_path, "A,Senior,8\nB,Nurse,8", ",N,Nurse,1", **sheets)
    rows = {"A": "...", "B": "...", "Agency senior": "NN.", "Jo": "..N"}
    roster = opened(problem, tmp_path, **rows)
    assert (roster.score.hard, [gap.day.day for gap in roster.gaps()]) == ([], [3])
    roster.write(path := tmp_path / "fresh.xlsx")
    book = openpyxl.load_workbook(path)
    grade = next(row[4] for row in book["Roster"] if row[0].value == "Jo")
    grade.value = "nurse"
    book.save(path)
    assert boa.open_roster(problem, path).gaps() == []
    grade.value = "Nurze"
    book.save(path)
    with pytest.raises(boa.InputError, match=r"grade of Jo.*Did you mean 'Nurse'"):
        boa.open_roster(problem, path)


def test_a_misspelt_name_is_not_an_agency_row(tmp_path):
    with pytest.raises(boa.InputError, match="Did you mean 'Alder'"):
        opened(ward(tmp_path, "Alder\nB", ",D,,1", days=1), tmp_path, Aldr="D", B=".")


def test_changes_are_counted_beside_an_agency_row(tmp_path):
    problem = ward(tmp_path, "A\nB", ",D,,1", days=2)
    published = typed(tmp_path, A="DD", B="..").rename(tmp_path / "published.csv")
    score = opened(problem.replanning(published), tmp_path, A="Ds", B="..", Jo=".D").score
    assert (score.shortcomings, sum(n.startswith("Changed") for n in score.notices)) == ("", 2)
    assert "changes" in {f.rule for f in score.findings} - set(score.costs)


def test_check_writes_fresh_files_that_claim_no_search_and_give_no_reason(tmp_path):
    ward(tmp_path, "A,,16\nB", ",D,,1", days=2)
    path = typed(tmp_path, A="Ds", B="..", Jo=".D")
    outputs = {"--output": "fresh.csv", "--report": "page.html", "--calendars": "calendars"}
    options = [word for option, name in outputs.items() for word in (option, str(tmp_path / name))]
    command = ["check", str(tmp_path / "ward"), str(path)]
    assert CliRunner().invoke(app, [*command, *options]).exit_code == 0
    assert (tmp_path / "fresh.csv").read_text().splitlines()[1:] == ["A,D,leave", "B,,", "Jo,,D"]
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "No search was run" in page
    calendars = [file.read_text() for file in (tmp_path / "calendars").glob("*.ics")]
    assert len(calendars) == 2
    assert not any(
        word in text.lower() for text in (page, *calendars) for word in ("sick", "learned")
    )
    refused = CliRunner().invoke(app, [*command, "--output", str(path)])
    assert "is an input" in str(refused.exception)


def test_the_workbook_and_the_page_have_the_same_colours_and_margins(tmp_path):
    problem = ward(tmp_path, "A,Senior,28\nB,Nurse", ',"D, N",,1', days=2)
    roster = opened(problem, tmp_path, A="Dl", B="NN")
    roster.write(tmp_path / "roster.xlsx")
    rows = {row[0].value: row for row in openpyxl.load_workbook(tmp_path / "roster.xlsx")["Roster"]}
    assert [cell.value for cell in rows["B"]] == ["B", "N", "N", "Nurse", 16, None]
    assert [cell.value for cell in rows["D on duty"][1:3]] == [1, 0]
    page = render_report(roster)
    for cell in (*rows["A"][1:3], rows["B"][1]):
        assert f"background: #{cell.fill.fgColor.rgb[2:]};" in page
    assert "<th>D on duty</th>" in page
    assert '<td class="margin">Senior</td>' in page


def test_a_printed_roster_can_be_pasted_over_previous(tmp_path):
    problem = ward(tmp_path, "A,Senior,28\nB,Nurse", ',"D, N",,1')
    opened(problem, tmp_path, A="DDl...D", B="NN.....").write(tmp_path / "roster.xlsx")
    printed = openpyxl.load_workbook(tmp_path / "roster.xlsx")["Roster"].values
    lines = (",".join('"%s"' % ("" if cell is None else cell) for cell in row) for row in printed)
    (tmp_path / "ward/previous.csv").write_text("\n".join(lines), encoding="utf-8")
    (tmp_path / "ward/ward.csv").write_text(
        "setting,value\nfirst day,2027-03-08\nlast day,2027-03-14"
    )
    assert boa.load(tmp_path / "ward").spec.previous[0] == (1, 1, 0, 0, 0, 0, 1)
