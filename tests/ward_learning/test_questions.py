"""Nothing is left out or guessed with no question, and like questions are asked as one."""

import csv

import pytest
import xlsxwriter

import boa
from boa.domains.ward.learning.answers import read_answers, write_answers
from boa.domains.ward.learning.checklist import Checklist, Topic
from boa.domains.ward.learning.learner import read
from tests.ward_learning.rosters import (
    CODES,
    NAMES,
    QUARTER,
    as_read,
    days,
    lines,
    planned,
    write_csv,
    write_xlsx,
)

DAYS = QUARTER[3:31]
ROWS = planned(DAYS)
GRID = [["Name", *DAYS], *lines(ROWS, DAYS)]
WEEKDAYS = [f"{when:%a}" for when in DAYS[:7]]
POSTS = {"E": "Harbour", "L": "Quarry", "N": "Market", "Twilight": "Bridge"}


def reading(path, answers=()):
    checklist = Checklist(dict(answers))
    return as_read(read([path], checklist)[0]), checklist


def asked(checklist):
    return {(point.topic, point.subject) for point in checklist.questions}


def on(when, code):
    return [name for name in NAMES if ROWS[name][when] == code]


def test_like_questions_are_one_with_the_weightiest_first(tmp_path):
    _, checklist = reading(write_csv(tmp_path / "a.csv", [GRID[0], *lines(ROWS, DAYS, POSTS)]))
    (question,) = checklist.grouped
    assert [point.subject for point in question.points] == list(POSTS.values())


@pytest.mark.parametrize(
    ("for_all", "others"), [("Yes", "work"), ("leave", "leave"), ("no", ""), ("", "")]
)
def test_a_groups_answer_holds_for_its_rows_that_have_none(tmp_path, for_all, others):
    _, checklist = reading(write_csv(tmp_path / "a.csv", [GRID[0], *lines(ROWS, DAYS, POSTS)]))
    write_answers(file := tmp_path / "answers.csv", checklist)
    with file.open(encoding="utf-8-sig", newline="") as lines_of_file:
        heading, *rows = csv.reader(lines_of_file)
    for row in rows:
        row[2] = {"group": for_all}.get(row[0], "off" * (row[1] == "Bridge"))
    write_csv(file, [heading, *sorted(rows)])
    given = {subject: answer for (_, subject), answer in read_answers(file).items() if answer}
    expected = dict.fromkeys(POSTS.values() if others else (), others) | {"Bridge": "off"}
    assert given == expected


def test_rare_codes_are_asked_about_once_they_add_up(tmp_path):
    table = [list(row) for row in GRID]
    for at in range(1, 6):
        table[at][3] = f"K{at}X"
    cells, checklist = reading(path := write_csv(tmp_path / "a.csv", table))
    (question,) = checklist.grouped
    answers = {(point.topic, point.subject): point.guess for point in question.points}
    assert list(answers.values()) == ["skip"] * 5
    again, checklist = reading(path, answers)
    assert (again, asked(checklist)) == (cells, set())


def test_a_colour_in_empty_cells_is_a_code_unless_the_whole_day_has_it(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx", {"default_date_format": "d"}) as book:
        sheet = book.add_worksheet()
        grey, yellow = (book.add_format({"bg_color": rgb}) for rgb in ("#CCCCCC", "#FFFF00"))
        sheet.write_row(0, 0, GRID[0])
        for row, (name, *cells) in enumerate(GRID[1:], 1):
            sheet.write(row, 0, name)
            for day, cell in enumerate(cells):
                is_away = name == "Elm" and 7 <= day < 12
                look = yellow if is_away else grey if day % 7 > 4 else None
                sheet.write(row, day + 1, "" if is_away else cell, look)
    point = (Topic.CODE, "(colour FFFF00)")
    assert asked(reading(path)[1]) == {point}
    away = dict.fromkeys(DAYS[7:12], "leave")
    assert reading(path, {point: "leave"})[0] == ROWS | {"Elm": ROWS["Elm"] | away}


@pytest.mark.parametrize("cells", [[], [4, 4, "", 4] * 7])
def test_a_row_among_the_people_is_not_dropped_with_no_question(tmp_path, cells):
    path = write_csv(tmp_path / "a.csv", [*GRID[:5], ["Ursula", *cells], *GRID[5:]])
    assert asked(reading(path)[1]) == {(Topic.ROW, "Ursula")}


def test_a_table_of_other_words_is_asked_about_but_not_a_key_or_totals(tmp_path):
    key = [[code, "a kind of shift", "on the ward", "in uniform"] for code in CODES]
    totals = [[*row, 12, 3.5] for row in GRID]
    assert not asked(reading(write_csv(tmp_path / "a.csv", [*totals, [], *key]))[1])
    others = [[f"Ward {a}{b}" for a in "PQRST"] for b in "VWXYZ"]
    path = write_xlsx(tmp_path / "b.xlsx", {"A": GRID, "B": others})
    assert asked(reading(path)[1]) == {(Topic.SHEET, "b.xlsx, sheet 'B'")}


def test_a_second_column_for_one_day_is_no_list_of_names(tmp_path):
    extra = [DAYS[4], *(f"Flight {name}" for name in NAMES)]
    table = [[*row[:6], more, *row[6:]] for row, more in zip(GRID, extra, strict=True)]
    cells, checklist = reading(write_csv(tmp_path / "a.csv", table))
    assert (cells, asked(checklist)) == (ROWS, {(Topic.UNREAD, "a.csv, G2:G21")})


def test_a_month_far_from_the_others_is_asked_about(tmp_path):
    old = ["Name", *days(DAYS[0].replace(year=2026), 28)]
    path = write_xlsx(tmp_path / "a.xlsx", {"A": [old, *GRID[1:]], "B": GRID})
    (point,) = reading(path)[1].questions
    assert "no roster for 337 days" in point.question


def test_initials_under_posts_are_people_and_one_day_is_shown(tmp_path):
    initials = {name: name[:3].upper() for name in NAMES}
    table = [["Date", *POSTS.values()]]
    table += [[w, *(" ".join(map(initials.get, on(w, code))) for code in CODES)] for w in DAYS]
    cells, checklist = reading(write_csv(tmp_path / "a.csv", table))
    assert cells["ELM"] == {when: POSTS.get(code, "") for when, code in ROWS["Elm"].items()}
    assert "For the day '2027-01-07' at cell A5, boa reads that" in checklist.questions[0].question


def test_a_calendar_with_a_slip_in_its_first_week_and_a_table_beside_it(tmp_path):
    month = [None] * 4 + QUARTER[:31]
    who = {
        (w, post): NAMES[(w.day + 3 * at) % 7]
        for w in QUARTER[:31]
        for at, post in enumerate(("AM", "PM"))
    }
    table = [["January 2027", *WEEKDAYS]]
    for week in (month[at : at + 7] for at in range(0, 35, 7)):
        table += [["", *(w.day if w else "" for w in week)]]
        table += [[post, *(who.get((w, post), "") for w in week)] for post in ("AM", "PM")]
    table[1][4] = 1
    table = [[*row, "", f"{name} Vole", 3] for row, name in zip(table, NAMES, strict=False)]
    cells, _ = reading(write_csv(tmp_path / "a.csv", table))
    assert {(w, c): name for name, row in cells.items() for w, c in row.items() if c} == who


@pytest.mark.parametrize(
    ("headings", "parts"),
    [
        (["Year", "Month", "Day"], lambda when: (when.year, when.month, when.day)),
        (["Jahr", "KW", "Tag"], lambda when: (when.year, f"{when:%V}", f"{when:%A}")),
    ],
)
def test_a_list_may_give_its_dates_in_parts(tmp_path, headings, parts):
    table = [[*parts(w), n, code] for n in NAMES for w, code in ROWS[n].items() if code]
    path = write_csv(tmp_path / "a.csv", [[*headings, "Name", "Shift"], *table])
    assert as_read(boa.learn(path).past) == ROWS


def test_a_last_weekend_that_is_written_as_days_off_is_planned(tmp_path):
    table = [
        [n, *("off" if w.weekday() > 4 and w > DAYS[20] else ROWS[n][w] or "off" for w in DAYS)]
        for n in NAMES
    ]
    cells, _ = reading(write_csv(tmp_path / "a.csv", [GRID[0], *table]))
    assert max(cells["Elm"]) == DAYS[-1]


def test_someone_who_was_confirmed_as_a_person_may_still_leave(tmp_path):
    table = [["Name", *QUARTER], *lines(planned(), QUARTER)]
    table[1][20:] = []
    past = boa.learn(
        write_csv(tmp_path / "a.csv", table), answers={("row", "Alder"): "person"}
    ).past
    assert [past.names[at] for at in past.staying] == NAMES[1:]


@pytest.mark.parametrize(
    ("spelling", "key", "code", "guess"),
    [
        ({"": "Leave"}, [], "Leave", "off"),
        ({"Twilight": "N/A"}, [], "N/A", "off"),
        ({"Twilight": "AL"}, [[], ["AL", "Changed", "Sick"]], "AL", "leave"),
    ],
)
def test_a_wording_that_the_roster_contradicts_is_asked_about(tmp_path, spelling, key, code, guess):
    table = [GRID[0], *lines(ROWS, DAYS, spelling), *key]
    _, checklist = reading(write_csv(tmp_path / "a.csv", table))
    assert {point.subject: point.guess for point in checklist.questions} == {code: guess}


def test_a_surname_with_hours_and_a_post_under_each_name(tmp_path):
    table = [GRID[0]]
    for name, *cells in GRID[1:]:
        table += [[name, *cells], [name[::-1], *(c and 7.5 for c in cells)], ["Carer"]]
    cells, _ = reading(write_csv(tmp_path / "a.csv", table))
    assert cells == {f"{name} {name[::-1]}": row for name, row in ROWS.items()}


def test_totals_under_a_heading_of_their_own_are_no_days(tmp_path):
    totals = [["Name", "Worked", "Free"], *([name, 20, 8] for name in NAMES)]
    cells, checklist = reading(write_csv(tmp_path / "a.csv", [*GRID, [], *totals]))
    assert (cells, asked(checklist)) == (ROWS, set())


def test_a_small_sheet_with_other_people_is_asked_about(tmp_path):
    weeks = [[week, ["Ursula", "Wren"][week % 2]] for week in range(1, 9)]
    path = write_xlsx(tmp_path / "a.xlsx", {"A": GRID, "B": weeks})
    assert asked(reading(path)[1]) == {(Topic.SHEET, "a.xlsx, sheet 'B'")}


def test_a_month_with_only_numbers_for_codes_is_no_summary_of_another(tmp_path):
    rows, spelling = planned(), {"E": "1", "L": "2", "N": "3", "Twilight": "2"}
    sheets = {
        f"{month[0]:%B %Y}": [["Name", *(w.day for w in month)], *lines(rows, month, spelling)]
        for month in (QUARTER[:31], QUARTER[31:59])
    }
    for line in sheets["January 2027"][1:]:
        line[5] = "sick"
    assert max(reading(write_xlsx(tmp_path / "a.xlsx", sheets))[0]["Elm"]) == QUARTER[58]


def test_days_with_the_names_of_holidays_in_brackets(tmp_path):
    heading = [f"{w.day} (feast)" if w.day % 3 else w.day for w in DAYS]
    table = [["January 2027"], ["Name", *heading], *GRID[1:]]
    assert reading(write_csv(tmp_path / "a.csv", table))[0] == ROWS


def test_a_key_may_give_whole_hours_under_from_and_to(tmp_path):
    key = [["Code", "From", "To"], ["E", 7, 15], ["L", 13, 21], ["N", 21, 7]]
    past = boa.learn(write_xlsx(tmp_path / "a.xlsx", {"A": GRID, "Key": key})).past
    assert {s.code: s.times for s in past.shifts}["N"] == (21 * 60, 31 * 60)


@pytest.mark.parametrize(("has_key", "guess"), [(True, "skip"), (False, "work")])
def test_a_seldom_code_that_the_key_omits_is_guessed_to_be_no_shift(tmp_path, has_key, guess):
    table = [["Name", *QUARTER], *lines(planned(), QUARTER)]
    for at in range(1, 10):
        table[at][8 * at] = "SK"
    key = [[], ["E = Early"], ["L = Late"], ["N = Night"], ["Twilight = Evening"]] * has_key
    _, checklist = reading(write_csv(tmp_path / "a.csv", table + key))
    assert {point.subject: point.guess for point in checklist.questions} == {"SK": guess}


def test_a_rosters_own_columns_of_starts_and_ends_are_no_key(tmp_path):
    hours = [["", "From", "To", "", "From", "To"], ["N", 7, 15, "", 9, 17]]
    past = boa.learn(
        write_xlsx(tmp_path / "a.xlsx", {"A": GRID, "B": hours}), accept_guesses=True
    ).past
    assert not any(shift.times for shift in past.shifts)
