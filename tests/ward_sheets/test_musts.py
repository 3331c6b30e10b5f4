"""A `must` holds unless the workbook says otherwise."""

import pytest

import boa
from boa.model.errors import InputError
from tests.ward_sheets.wards import LONG_SHIFTS, checked, solved, ward, write_ward

STAFF = "A,Senior,,No nights\nB,Nurse,,No nights\nC,Nurse"
BAN = "most shifts,No nights,N,0\n"


@pytest.mark.parametrize(
    ("other", "is_lifted"),
    [("Senior", False), ("everyone", False), ('"A, C"', False), ("A", True), ('"A, B"', True)],
)
def test_only_a_name_makes_an_exception(tmp_path, other, is_lifted):
    problem = ward(tmp_path, STAFF, ",N,,1", days=1, rules=f"{BAN}most shifts,{other},N,4")
    assert checked(problem, tmp_path, A="N", B=".", C=".").feasible == is_lifted
    assert any("does not loosen" in words for words in problem.spec.notices) == (other == "Senior")


def test_a_softer_row_makes_no_exception(tmp_path):
    problem = ward(tmp_path, STAFF, ",N,,1", days=1, rules=f"{BAN}most shifts,A,N,4,high")
    assert not checked(problem, tmp_path, A="N", B=".", C=".").feasible


def test_a_limit_over_contract_does_not_pass_over_someone_named(tmp_path):
    with pytest.raises(InputError, match="cell B2: B has no contract"):
        ward(tmp_path, "A,,8\nB", ",D,,1", rules='most hours over contract,"A, B",,0')


@pytest.mark.parametrize(
    ("requests", "rules", "is_allowed"),
    [
        (",leave", "", False),
        (",off", "", False),
        (",sick", "", False),
        (",not D", "", True),
        ("N,leave", "", True),
        (",leave", "no night before absence,,,no", True),
        (",leave", "no night before absence,,,,low", True),
        (",leave", "no night before absence\nno night before absence,A,,no", True),
        (",leave", "no night before absence,B,,no", False),
    ],
)
@pytest.mark.parametrize("days", [1, 2])
def test_a_night_does_not_run_into_an_absence(tmp_path, requests, rules, is_allowed, days):
    sheets = {"days": days, "rules": rules, "requests": {"A": requests}}
    problem = ward(tmp_path, "A\nB", ",N,,1", shifts=LONG_SHIFTS, **sheets)
    assert checked(problem, tmp_path, A="N."[:days], B="." * days).feasible == is_allowed


def test_leave_across_the_join_is_no_run_of_days_off(tmp_path):
    sheets = {"previous": {"A": "D,," + "leave," * 9 + "leave"}, "requests": {"A": "leave,leave"}}
    problem = ward(tmp_path, "A", ",D,,1", rules="most days off in a row,,,4", **sheets)
    assert solved(problem)[0].feasible
    assert checked(problem, tmp_path, A=".....D.").feasible
    assert not checked(problem, tmp_path, A="......D").feasible


def test_leave_does_not_raise_the_limit_on_other_runs_of_days_off(tmp_path):
    sheets = {"days": 8, "requests": {"A": "leave,leave,leave"}}
    problem = ward(tmp_path, "A", ",D,,1", rules="most days off in a row,,,2", **sheets)
    assert checked(problem, tmp_path, A="...D..D.").feasible
    assert not checked(problem, tmp_path, A="...D...D").feasible


def test_a_run_on_the_first_day_is_whole_unless_it_carries_over(tmp_path):
    sheets = {"days": 5, "rules": "fewest in a row,,N,3"}
    problem = ward(tmp_path, "A", ",N,,1", **sheets)
    legal = [a for a in ("N....", "NN...", "NNN..") if checked(problem, tmp_path, A=a).feasible]
    assert legal == ["NNN.."]
    carried = ward(tmp_path, "A", ",N,,1", previous={"A": ",N,N"}, **sheets)
    assert checked(carried, tmp_path, A="N....").feasible


@pytest.mark.parametrize("rule", ["never works with,A,,B", "never works with,B,,A"])
def test_shifts_that_start_on_different_dates_meet_by_the_clock(tmp_path, rule):
    sheets = {"days": 2, "shifts": "code,start,end\nN,22:00,08:00\nM,00:00,08:00", "rules": rule}
    problem = ward(tmp_path, "A\nB", "Mon,N,,1\nTue,M,,1", **sheets)
    assert not checked(problem, tmp_path, A="N.", B=".M").feasible
    assert not checked(problem, tmp_path, A=".M", B="N.").feasible
    assert checked(problem, tmp_path, A="N.", B="M.").feasible
    assert solved(problem)[0].score.shortcomings == "Minimum cover has 1 gap."
    carried = ward(tmp_path, "A\nB", ",M,,1", previous={"A": "N"}, **sheets)
    assert not checked(carried, tmp_path, A="..", B="M.").feasible


@pytest.mark.parametrize(
    "rule", ["most hours of rest,,,35", "fewest weekends in a row,,,2", "weekly rest,,,35"]
)
def test_a_rule_that_boa_lacks_is_not_taken_for_another(tmp_path, rule):
    with pytest.raises(InputError, match="is not a rule") as caught:
        ward(tmp_path, "A", ",D,,1", rules=rule)
    assert "Did you mean" not in str(caught.value)


@pytest.mark.parametrize("words", ["N/A", "A/L", "RD", "SL"])
def test_an_abbreviation_is_not_taken_for_shifts(tmp_path, words):
    shifts = "code,start,end\nLD,08:00,20:00\nA,12:00,20:00\nL,14:00,22:00\nN,22:00,06:00"
    with pytest.raises(InputError, match="cell B2") as caught:
        ward(tmp_path, "P", ",LD,,1", shifts=shifts, requests={"P": words})
    assert "Did you mean" not in str(caught.value)


def test_what_the_rules_do_not_cover_is_said(tmp_path):
    shifts = "code,start,end\nE,07:30,14:00\nL,13:30,21:00\nD,07:30,20:00"
    sheets = {"days": 14, "shifts": shifts, "rules": "most hours in a week,,,50"}
    score = checked(ward(tmp_path, "A", ",E;L,,1", **sheets), tmp_path, A="...DDDDDDDD...")
    assert score.feasible
    assert any("D does not count towards E or L" in words for words in score.notices)
    assert any("A works 87.5 hours from Thu 4 Mar to Wed 10 Mar" in words for words in score.soft)


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("cover.csv", "days,shift,minimum\n,D,1\n2026-03-02,D,2", "Check its year"),
        ("cover.csv", "shift,minimum,Sat\nD,1,2", "rows of their own"),
        ("leave.csv", "name,2027-03-01\nA,leave", "leave.csv"),
    ],
)
def test_cover_or_leave_that_would_be_lost_is_asked_about(tmp_path, file, content, words):
    (write_ward(tmp_path, "A", ",D,,1") / file).write_text(content)
    with pytest.raises(InputError, match=words):
        boa.load(tmp_path)
