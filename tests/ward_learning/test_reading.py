"""Rosters as people save them are read whole, or boa asks. The answers are kept."""

import csv
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import boa
from boa.cli.main import app
from boa.domains.ward.learning.checklist import Unanswered
from boa.domains.ward.learning.codes import times_in, times_text
from boa.domains.ward.learning.past import LEAVE
from boa.model.errors import InputError
from tests.ward_learning.rosters import (
    CODES,
    NAMES,
    QUARTER,
    as_read,
    lines,
    plain_file,
    planned,
    write_csv,
    write_xlsx,
)

CASES = Path(__file__).parent / "cases"
ROWS = planned()
JAN = QUARTER[:31]
WORKED = [(when, name, ROWS[name][when]) for when in JAN for name in NAMES if ROWS[name][when]]
IN_JANUARY = {name: {when: row[when] for when in JAN} for name, row in ROWS.items()}


def asked(*paths, **options):
    with pytest.raises(Unanswered) as raised:
        boa.learn(paths, **options)
    return {point.subject: point.guess for point in raised.value.checklist.questions}


def families(past):
    return [shift for at, shift in enumerate(past.shifts, 1) if shift.family == at]


@pytest.mark.parametrize(
    ("case", "people", "last", "codes"),
    [
        ("from-to-hours", 6, date(2027, 3, 31), {"9-21", "9-15", "13-21"}),
        ("key-beside-on-call", 10, date(2027, 3, 31), {"E", "L", "N"}),
        ("note-in-heading", 8, date(2027, 9, 12), {"A", "Z"}),
        ("note-in-heading-phantoms", 8, date(2027, 7, 18), {"E", "L", "N"}),
        ("second-block", 20, date(2027, 2, 28), {"E", "L", "N", "JE", "JL"}),
        ("short-last-block", 8, date(2027, 3, 31), {"E", "L", "N"}),
    ],
)
def test_nothing_is_dropped_or_invented(case, people, last, codes):
    past = boa.learn(CASES / f"{case}.csv", work=codes - {"E", "L", "N"}).past
    assert (len(past.staying), past.dates[-1], set(past.codes)) == (people, last, codes)
    assert (past.cells >= 0).all()


@pytest.mark.parametrize("case", ["shift-plus-task", "times-with-role", "varied-times"])
def test_spellings_of_a_shift_are_one_family(case):
    past = boa.learn(CASES / f"{case}.csv").past
    assert (len(families(past)), len(past.shifts) > 12) == (3, True)


def test_a_key_gives_meanings_and_times():
    ward = boa.learn(CASES / "key-with-times.csv")
    assert {s.code: times_text(s.times) for s in ward.past.shifts} == {
        "D": "07:00-19:00",
        "N": "19:00-07:00",
    }
    assert ward.past.absences == {"Z": "leave"}
    assert "hours of rest: 12" in map(str, ward.rules)


def test_a_key_in_one_cell_a_title_and_leave_that_is_entered_ahead():
    ward = boa.learn(CASES / "year-with-leave.xlsx", off="R", leave="ANL SK")
    assert ward.past.absences == {"R": "off", "ANL": "leave", "SK": "sick"}
    assert (ward.name, len(ward.staff)) == ("Ward 7 (Respiratory)", 18)
    assert all(person.skills for person in ward.staff)
    requests = next(page for page in ward.pages if page.name == "Requests")
    assert {
        d.month
        for row in requests.rows
        for d, c in zip(requests.header, row, strict=True)
        if c == "leave"
    } == {1, 2}
    assert {row.shift for row in ward.cover if row.skill == "Band 5 or Band 6"} == set("ELN")


def test_a_key_is_doubted_where_the_code_behaves_as_a_shift(tmp_path):
    table = [["Name", *JAN], *lines(ROWS, JAN, {"Twilight": "S"}), [], ["S = sick"]]
    assert asked(write_csv(tmp_path / "a.csv", table)) == {"S": "work"}


def test_a_table_of_totals_beside_the_days_is_nobodys(tmp_path):
    table = [["Day", *NAMES], *([when, *(ROWS[name][when] for name in NAMES)] for when in JAN)]
    for row, name in zip(table, NAMES, strict=False):
        row += ["", name, 12, 160]
    assert as_read(boa.learn(write_csv(tmp_path / "a.csv", table)).past) == IN_JANUARY


def test_a_key_does_not_make_leave_of_plain_days_off(tmp_path):
    table = [["Name", *JAN], *lines(ROWS, JAN, {"": "OFF"}), [], ["OFF = rest or leave"]]
    assert boa.learn(write_csv(tmp_path / "a.csv", table)).past.absences == {"OFF": "off"}


def test_a_blank_may_be_work():
    path = CASES / "blank-is-work.csv"
    assert asked(path) == {"(blank)": "work"}
    assert min(person.shifts_a_week for person in boa.learn(path, work="blank").staff) > 5
    assert max(person.shifts_a_week for person in boa.learn(path, off="blank").staff) < 3


def test_a_row_with_codes_of_its_own_is_asked_about():
    path = CASES / "own-codes-dropped.csv"
    assert asked(path)["Ivy"] == "person"
    assert "Ivy" in boa.learn(path, accept_guesses=True).past.names
    assert "Ivy" not in boa.learn(path, answers={("row", "Ivy"): "skip"}).past.names


def test_months_that_are_half_planned_are_asked_about():
    assert "2027-04-30" in asked(CASES / "drafted-months.csv").values()
    assert boa.learn(CASES / "drafted-months.csv", accept_guesses=True).dates[0] == date(2027, 5, 1)


def test_a_code_for_rest_is_guessed_and_asked_about(tmp_path):
    guesses = asked(plain_file(tmp_path, ROWS, spell={"": "R"}))
    assert [code for code in guesses if guesses[code] == "off"] == ["R"]


def test_a_name_that_is_spelt_another_way_is_asked_about(tmp_path):
    later = {name.replace("Juniper", "Junipper"): row for name, row in ROWS.items()}
    paths = [
        write_csv(tmp_path / f"{at}.csv", [["Name", *days], *lines(rows, days)])
        for at, (rows, days) in enumerate([(ROWS, JAN), (later, QUARTER[31:])])
    ]
    assert asked(*paths) == {"Juniper": "same as Junipper"}
    assert as_read(boa.learn(paths, accept_guesses=True).past) == later


def test_leave_that_is_written_once_a_week_lasts_the_week(tmp_path):
    weeks = QUARTER[3:24]
    rows = ROWS | {"Elm": ROWS["Elm"] | {d: "Annual leave" * (d.weekday() == 0) for d in weeks}}
    assert (boa.learn(plain_file(tmp_path, rows)).past.cells == LEAVE).sum() == len(weeks)


@pytest.mark.parametrize("is_turned", [False, True])
def test_names_in_the_cells(tmp_path, is_turned):
    table = [["Date", *JAN]]
    table += [[c, *(", ".join(n for n in NAMES if ROWS[n][d] == c) for d in JAN)] for c in CODES]
    path = write_csv(tmp_path / "a.csv", zip(*table, strict=True) if is_turned else table)
    assert as_read(boa.learn(path, accept_guesses=True).past) == IN_JANUARY


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"])
def test_a_line_for_each_shift(tmp_path, form):
    table = [["Day", "Date", "Who", "What"]]
    table += [[f"{when:%a}", f"{when:{form}}", name, code] for when, name, code in WORKED]
    assert as_read(boa.learn(write_csv(tmp_path / "a.csv", table)).past) == IN_JANUARY


def test_a_line_for_each_shift_with_its_times(tmp_path):
    spell = {"E": "07:00-15:00", "L": "13:00-21:00", "N": "21:00-07:00", "Twilight": "09:00-12:00"}
    table = [["Employee name", "Start", "End"]]
    table += [[n, *(f"{when} {end}" for end in spell[c].split("-"))] for when, n, c in WORKED]
    assert (
        as_read(boa.learn(write_xlsx(tmp_path / "a.xlsx", {"A": table})).past, spell) == IN_JANUARY
    )


@given(st.integers(0, 95), st.integers(8, 64), st.sampled_from(["{}", "{} Resus", "Late ({})"]))
def test_times_are_read_back(start, length, form):
    span = 15 * start, 15 * (start + length)
    assert times_in(form.format(times_text(span))) == span


def learn_command(*arguments):
    arguments = ["learn", "--no-self-test", *map(str, arguments)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_answers_are_given_in_a_file_kept_and_changed(tmp_path):
    past, answers = plain_file(tmp_path, ROWS, JAN, {"": "R"}), tmp_path / "answers.csv"

    def answer(code, words):
        rows = list(csv.reader(answers.read_text("utf-8-sig").splitlines()))
        write_csv(
            answers, [[*r[:2], words, *r[3:]] if r[:2] == ["code", code] else r for r in rows]
        )

    with pytest.raises(InputError, match="Fill in the column Answer"):
        learn_command(past, "--answers", answers)
    answer("R", "off")
    assert (
        "The shifts are E, L, N and Twilight." in learn_command(past, "--answers", answers).stdout
    )
    assert not list(tmp_path.glob("*earlier*"))
    answer("E", "Work 7:00-15:00")
    answer("L", "work like E")
    shifts = {shift.code: shift for shift in boa.learn(past, answers=answers).past.shifts}
    assert (shifts["E"].times, shifts["L"].family) == ((420, 900), shifts["E"].family)
    answer("N", "holidays")
    with pytest.raises(InputError, match="'holidays' does not fit the code 'N'"):
        learn_command(past, "--answers", answers)


def test_options_are_kept_as_answers_beside_the_workbook(tmp_path):
    past, output = plain_file(tmp_path, ROWS, JAN, {"": "R"}), tmp_path / "ward.xlsx"
    first = learn_command(past, "--output", output, "--off", "R").stdout
    assert learn_command(past, "--output", output).stdout == first


def test_a_rare_code_is_never_a_shift(tmp_path):
    odd = {QUARTER[40]: "KR", QUARTER[41]: "KR", QUARTER[50]: "E/K"}
    ward = boa.learn(plain_file(tmp_path, ROWS | {"Elm": ROWS["Elm"] | odd}))
    read = as_read(ward.past)["Elm"]
    assert [read[when] for when in odd] == ["leave", "leave", "E"]
    assert set(ward.past.codes) == set(CODES)
    assert "KR" not in ward.past.absences
    assert any("too rare to tell: KR" in notice for notice in ward.notices)


def test_a_rare_code_in_the_last_week_is_asked_about(tmp_path):
    path = plain_file(tmp_path, ROWS | {"Elm": ROWS["Elm"] | {QUARTER[-1]: "KR"}})
    assert asked(path) == {"KR": "skip"}
    assert "KR" in boa.learn(path, work="KR").past.codes


def test_a_row_with_no_day_off_is_asked_about(tmp_path):
    path = plain_file(tmp_path, ROWS | {"Yew": dict.fromkeys(QUARTER, "E")})
    assert asked(path, work=["E", "L", "N", "Twilight"]) == {"Yew": "person"}


def test_names_in_a_list_lose_their_tags(tmp_path):
    def tagged(at, day):
        return f"{NAMES[at % 8]} {'(Sales) ' * (day % 3 > 0)}@t{at % 8}"

    table = [[when, f"{tagged(d, d)}, {tagged(d + 3, d)}"] for d, when in enumerate(JAN)]
    past = boa.learn(
        write_csv(tmp_path / "duty.csv", [["Date", "Names"], *table]), accept_guesses=True
    ).past
    assert (set(past.names), past.codes) == (set(NAMES[:8]), ("duty",))
    assert (past.cells > 0).sum() == 2 * len(JAN)


def test_a_note_after_names_is_a_code(tmp_path):
    table = [[when, f"{NAMES[d % 8]}, {NAMES[(d + 3) % 8]}"] for d, when in enumerate(JAN)]
    for line in table[:2]:
        line[1] += "-lieu"
    path = write_csv(tmp_path / "duty.csv", [["Date", "Names"], *table])
    assert set(asked(path)) == {"lieu", "duty.csv", *NAMES[:8]}
    past = boa.learn(path, leave="lieu", accept_guesses=True).past
    assert (set(past.names), (past.cells == LEAVE).sum()) == (set(NAMES[:8]), 2)


def test_a_short_list_of_duties_is_known_by_its_names(tmp_path):
    week, full = JAN[3:10], [f"{name}, Ann" for name in NAMES]
    duties = [
        ["Early" if at < 3 else "Late", *(full[(at + d) % 8] for d in range(7))] for at in range(5)
    ]
    study = ["Study day", full[5], "", "", "", "", "", ""]
    table = [["Shift", *week], *duties, [], [], [], ["Other", *week], study]
    past = boa.learn(write_csv(tmp_path / "duties.csv", table), accept_guesses=True).past
    assert (set(past.names), set(past.groups)) == (set(full[:8]), {()})
    assert as_read(past)[full[5]][week[0]] == "Study day"


def test_tasks_with_starts_and_ends_make_one_shift_a_day(tmp_path):
    def line(name, *day):
        return [name, *day * 5]

    table = [
        ["", *(cell for when in JAN[3:8] for cell in ("", when, "", ""))],
        line("Cafe", "", "Start", "End", "Hrs"),
        line("Alder", "Till Stock", "07:00 13:00", "13:00 15:00", "6.00 2.00 8.00"),
        line("", "Till", "12:00", "16:00", "4"),
        ["Aspen"],
        line("", "Stock", "16:00", "20:00", "4"),
        line("", "", "", "", "8"),
        line("Beech", "Holiday", "00:00", "23:59", ""),
        line("Birch", "Till", "09:00", "17:00", "8"),
    ]
    path = write_csv(tmp_path / "week.csv", table)
    assert set(asked(path)) == {"Aspen"}
    read = as_read(boa.learn(path, answers={("row", "Aspen"): "staff"}).past)
    assert {name: set(row.values()) for name, row in read.items()} == {
        "Alder": {"07:00-15:00"},
        "Aspen": {"12:00-20:00"},
        "Beech": {"leave"},
        "Birch": {"09:00-17:00"},
    }


def test_other_sheets_and_rows_of_zeros_are_asked_about(tmp_path):
    roster = [
        ["Name", *JAN],
        *lines(ROWS, JAN),
        ["Spare", *[0] * 31],
        ["Spare too", *[0] * 30, "E"],
    ]
    chores = [[task, *(["Mop", "", "Wipe"] * 11)[:31]] for task in ("Fridge", "Oven", "Floor")]
    path = write_xlsx(tmp_path / "a.xlsx", {"Rota": roster, "Chores": [["Task", *JAN], *chores]})
    assert asked(path)["a.xlsx, sheet 'Chores', cell B1"] == "skip"
    past = boa.learn(path, accept_guesses=True).past
    assert set(past.names) - {"Spare too"} == set(NAMES)
    assert set(past.codes) == set(CODES)


def test_a_date_is_no_span_of_times():
    assert times_in("Audit 2024-01-29") is None


def test_names_without_spaces_are_told_apart_by_spaces(tmp_path):
    names = [a + b for a in "松竹梅兰" for b in "一二"]
    table = [[w, " ".join(names[(3 * d + at) % 8] for at in range(3))] for d, w in enumerate(JAN)]
    past = boa.learn(
        write_csv(tmp_path / "duty.csv", [["日期", "值班"], *table]), accept_guesses=True
    ).past
    assert set(past.names) == set(names)


def test_duties_that_only_one_has_a_day_are_no_names(tmp_path):
    duties = ["North", "South", "East", "West", "Desk", "Stores", "Yard", "Gate", "Night gate"]
    table = [
        [name, *(duties[(at + d) % 9] * bool((at + d) % 7 % 6) for d in range(31))]
        for at, name in enumerate(NAMES[:5])
    ]
    path = write_csv(tmp_path / "a.csv", [["", *JAN], *table])
    assert set(boa.learn(path, accept_guesses=True).past.names) == set(NAMES[:5])


def test_a_date_in_the_corner_is_no_day(tmp_path):
    path = write_csv(tmp_path / "a.csv", [[date(2026, 12, 31), *JAN], *lines(ROWS, JAN)])
    assert as_read(boa.learn(path).past) == IN_JANUARY


def test_a_line_for_each_part_of_a_day_makes_one_shift(tmp_path):
    table = [
        [name, *[hours] * 5, "", ""]
        for name in NAMES[:4]
        for hours in ("14:00-16:00", "9:00-12:00")
    ]
    past = boa.learn(write_csv(tmp_path / "a.csv", [["Name", *JAN[3:10]], *table])).past
    assert (len(past.names), [shift.times for shift in past.shifts]) == (4, [(540, 960)])


def test_a_zero_day_is_a_day_off(tmp_path):
    table = [["Name", *JAN], *lines(ROWS, JAN, {"": "Z"}), [], ["Key"], ["Z", "Zero Day"]]
    assert boa.learn(write_csv(tmp_path / "a.csv", table)).past.absences == {"Z": "off"}


def test_a_second_team_is_kept_though_its_grid_lists_the_first_again(tmp_path):
    first = {name: ROWS[name] for name in NAMES[:6]}
    second = {name: ROWS[name] for name in NAMES[6:]}
    wishes = [[name, *["E"] * 4, *[""] * 27] for name in first]
    weekdays = ["Juniors", *(when.strftime("%A") for when in JAN)]
    below = [*lines(second, JAN)[:7], weekdays, *lines(second, JAN)[7:], *wishes]
    sheets = {"A": [["Name", *JAN], *lines(first, JAN)], "B": [["Name", *JAN], *below]}
    assert (
        as_read(boa.learn(write_xlsx(tmp_path / "a.xlsx", sheets), accept_guesses=True).past)
        == IN_JANUARY
    )


def test_an_empty_weekend_is_free_where_only_weekdays_are_marked_off(tmp_path):
    rows = {
        name: {w: "off" if w.weekday() == at % 5 else "N" * (w.day % 9 == at) for w in QUARTER}
        for at, name in enumerate(NAMES[:9])
    }
    read = as_read(boa.learn(plain_file(tmp_path, rows), work="blank").past)["Beech"]
    assert [read[when] for when in QUARTER[2:6]] == ["", "duty", "duty", ""]


def test_a_key_that_contradicts_itself_is_asked_about(tmp_path):
    table = [["Name", *JAN], *lines(ROWS, JAN), [], ["L = late shift"], ["L = day off"]]
    assert asked(write_csv(tmp_path / "a.csv", table)) == {"L": "work"}
