"""Any table can be read by its ranges, and whatever was not read raises a question."""

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import boa
from boa.domains.ward.learning.checklist import Checklist, Topic, Unanswered
from boa.domains.ward.learning.codes import times_in
from boa.domains.ward.learning.learner import read
from boa.model.errors import InputError
from boa.tables.sources import sources
from tests.ward_learning.rosters import (
    CODES,
    NAMES,
    QUARTER,
    as_read,
    lines,
    planned,
    write_csv,
    write_xlsx,
)

ROWS = planned()
DAYS = QUARTER[3:31]
"""Four weeks from a Monday."""
WEEKS = [DAYS[at : at + 7] for at in range(0, 28, 7)]
WEEKDAYS = [f"{when:%a}" for when in WEEKS[0]]
TRUTH = {name: {when: row[when] for when in DAYS} for name, row in ROWS.items()}
GRID = [["Name", *DAYS], *lines(ROWS, DAYS)]
SHEET = (Topic.SHEET, "a.csv")


def on(when, code):
    return [name for name in NAMES if ROWS[name][when] == code]


def turned(table):
    width = max(map(len, table))
    return list(zip(*([*row, *[""] * (width - len(row))] for row in table), strict=True))


def reading(path, answers=()):
    """The cells as they are read, if they are, and the checklist."""
    checklist = Checklist(dict(answers))
    try:
        return as_read(read([path], checklist)[0]), checklist
    except Unanswered:
        return None, checklist


def asked(checklist):
    return {(point.topic, point.subject): point.question for point in checklist.questions}


def export(day=lambda when, is_first: when):
    worked = [[(w, n, ROWS[n][w]) for n in NAMES if ROWS[n][w]] for w in DAYS]
    return [[day(w, not at), n, c] for own in worked for at, (w, n, c) in enumerate(own)]


TABLES = {
    "grid": GRID,
    "duties": [["", *DAYS], *([c, *(", ".join(on(w, c)) for w in DAYS)] for c in CODES)],
    "weeks below": [row for week in WEEKS for row in (["", *week], *lines(ROWS, week), [])],
    "a week on each line": [
        ["Week", "Name", *WEEKDAYS],
        *([week[0], *line] for week in WEEKS for line in lines(ROWS, week)),
    ],
    "ticks": [
        ["", *(cell for when in DAYS for cell in (when, "", "", ""))],
        ["", *CODES * 28],
        *([n, *("x" * (ROWS[n][w] == c) for w in DAYS for c in CODES)] for n in NAMES),
    ],
    "export": [["Date", "Who", "What"], *export()],
    "export with each date once": [
        ["Date", "Name", "Shift"],
        *export(lambda when, is_first: when if is_first else ""),
    ],
    "export with no year": [
        ["January 2027"],
        ["Date", "Name", "Shift"],
        *export(lambda when, _: f"{when:%a} {when.day}"),
    ],
    "export with each name once": [
        ["Name", "Date", "Shift"],
        *([n * (w == DAYS[0]), w, ROWS[n][w]] for n in NAMES for w in DAYS),
    ],
    "a line for each duty": [
        ["Date", "Shift", "Staff"],
        *([w, c, " / ".join(on(w, c))] for w in DAYS for c in CODES),
    ],
}


@pytest.mark.parametrize("kind", TABLES)
def test_what_is_proposed_reads_the_same_when_it_is_typed(tmp_path, kind):
    path = write_csv(tmp_path / "a.csv", TABLES[kind])
    cells, checklist = reading(path)
    confirmed = sorted([SHEET, *((Topic.ROW, name) for name in NAMES)])
    assert (cells, sorted(asked(checklist))) == (TRUTH, confirmed * (kind == "duties"))
    assert reading(path, {SHEET: checklist.points[0].detail})[0] == TRUTH


@pytest.mark.parametrize(
    ("table", "answer"),
    [
        ([["Who", *["?"] * 28], *GRID[1:]], "names A2:A21, duties B2:AC21, from 2027-01-04"),
        (turned(GRID[1:]), "Names: a1-t1; duties $A$2:$T$29; from 2027-01-04"),
        (
            [["", *["busy"] * 56], *([n, *(c for x in r for c in (x, ""))] for n, *r in GRID[1:])],
            "names A2:A21 days B1:BE1 duties B2:BE99 from 2027-01-04 to 2027-01-31",
        ),
    ],
)
def test_a_sheet_with_no_days_is_asked_about_and_read_by_its_ranges(tmp_path, table, answer):
    path = write_csv(tmp_path / "a.csv", table)
    assert "where are its names" in asked(reading(path)[1])[SHEET]
    cells, checklist = reading(path, {SHEET: answer})
    assert (cells, asked(checklist)) == (TRUTH, {})


def test_ranges_go_on_over_further_weeks_and_hold_for_like_sheets(tmp_path):
    path = write_csv(tmp_path / "a.csv", TABLES["weeks below"])
    assert reading(path, {SHEET: "names A2:A99, days B1:H1, duties B2:H99"})[0] == TRUTH
    path = write_xlsx(tmp_path / "a.xlsx", {f"W{n}": lines(ROWS, w) for n, w in enumerate(WEEKS)})
    answer = "names A1:A20, duties B1:H20, from 2027-01-04"
    cells, checklist = reading(path, {(Topic.SHEET, "a.xlsx, sheet 'W0'"): answer})
    (question,) = asked(checklist).values()
    assert (cells, "follow on" in question) == (TRUTH, True)


def test_a_table_for_each_day(tmp_path):
    table = [row for w in DAYS for row in ([w], *([n, c] for n, c in lines(ROWS, [w]) if c), [])]
    assert reading(write_csv(tmp_path / "a.csv", table))[0] == TRUTH


def test_a_row_of_times_under_each_row_of_codes(tmp_path):
    hours = {"E": "7:00-15:00", "L": "13:00-21:00", "N": "21:00-7:00", "Twilight": "9:00-12:00"}
    pairs = zip(GRID[1:], lines(ROWS, DAYS, hours), strict=True)
    table = [GRID[0], *(row for codes, times in pairs for row in (codes, ["", *times[1:]]))]
    cells, _ = reading(write_csv(tmp_path / "a.csv", table))
    assert cells == {
        n: {w: c and f"{c} {hours[c]}" for w, c in r.items()} for n, r in TRUTH.items()
    }


def test_a_spare_row_may_be_further_work(tmp_path):
    table = [GRID[0], *(r for line in GRID[1:] for r in (line, ["", *["Clinic", ""] * 14]))]
    path, point = write_csv(tmp_path / "a.csv", table), (Topic.REMARK, "Clinic")
    assert point in asked(reading(path)[1])
    cells, _ = reading(path, {point: "work", (Topic.CODE, "Clinic"): "work"})
    assert {row[DAYS[0]] for row in cells.values()} >= {"Clinic", "E+Clinic"}


def test_a_department_beside_a_name_is_nobody(tmp_path):
    table = [[w, NAMES[d % 6], ["Sales", "Stores"][d % 2]] for d, w in enumerate(DAYS)]
    cells, _ = reading(write_csv(tmp_path / "a.csv", [["Date", "Name", "Department"], *table]))
    assert set(cells) == set(NAMES[:6])


def test_a_ragged_file_with_semicolons_in_its_cells(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("Name,Skills,Note\nAda,a;b\nBea,a;c,new\nCy,b;c,,x\n")
    assert sources(path)[0].load().rows[1] == ["Ada", "a;b"]


def test_a_name_that_is_mistyped_once_in_a_list_is_asked_about(tmp_path):
    table = [list(line) for line in TABLES["export"]]
    next(line for line in table if line[1] == "Juniper")[1] = "Junipper"
    next(line for line in table if line[1] == "Fir")[1] = "FIR"
    cells, checklist = reading(write_csv(tmp_path / "a.csv", table))
    assert (cells, list(asked(checklist))) == (TRUTH, [(Topic.ROW, "Junipper")])


@pytest.mark.parametrize(("code", "guess"), [("N/O", "off"), ("P/L", "leave"), ("KT", "work")])
def test_a_code_that_nothing_explains_is_asked_about_however_steady(tmp_path, code, guess):
    _, checklist = reading(
        write_csv(tmp_path / "a.csv", [GRID[0], *lines(ROWS, DAYS, {"Twilight": code})])
    )
    assert [(point.subject, point.guess) for point in checklist.questions] == [(code, guess)]


def test_a_cross_is_asked_about_where_nothing_else_is_written(tmp_path):
    table = [GRID[0], *lines(ROWS, DAYS, {"N": "x", "E": "", "L": "", "Twilight": ""})]
    _, checklist = reading(write_csv(tmp_path / "a.csv", table))
    assert [(point.subject, point.guess) for point in checklist.questions] == [("x", "work")]


def test_hours_with_decimals():
    assert (times_in("7,5-15,5"), times_in("7.5-15.25")) == ((450, 930), (450, 925))


def test_a_night_that_is_split_at_midnight_is_one_shift(tmp_path):
    week = ["20:00-24:00", "0:00-8:00", "0:00-8:00", "", "8:00-16:00", "8:00-16:00", ""]
    table = [["Period 04.01.27-10.01.27"], ["", *range(4, 11)], ["", *WEEKDAYS]]
    table += [row for name in NAMES[:3] for row in ([name, *week], ["", "", "20:00-24:00"])]
    cells, _ = reading(write_csv(tmp_path / "a.csv", table))
    assert [cells["Alder"][when] for when in DAYS[:3]] == ["20:00-8:00", "20:00-8:00", ""]


def test_departments_posts_and_remarks_in_a_list_of_duties(tmp_path):
    def line(first):
        return [NAMES[first + day % 3] for day in range(7)]

    both = [f"First: {a} / Second: {b}" for a, b in zip(line(12), line(15), strict=True)]
    table = [
        ["Department", "Post", *WEEKS[0]],
        *(["Heart", "Day", *line(0)], ["", "Night", *line(3)]),
        *(["Lung", "Day", *line(6)], ["", "Night", *line(9)], ["", "Day", *both]),
        ["", "", "Ring 555 0100 if nobody answers, and then the duty manager at home"],
    ]
    cells, _ = reading(write_xlsx(tmp_path / "a.xlsx", {"A": table}, [(6, 2, 6, 8)]))
    assert set(cells) == set(NAMES[:18])
    assert [cells[NAMES[at]][DAYS[0]] for at in (0, 9, 15)] == [
        "Heart Day",
        "Lung Night",
        "Lung Day Second",
    ]


def test_titles_over_tables_of_the_same_days_are_groups(tmp_path):
    table = [["Seniors"], *GRID[:9], [], ["Juniors"], GRID[0], *GRID[9:]]
    past = boa.learn(write_csv(tmp_path / "a.csv", table)).past
    assert past.groups == (("Seniors",),) * 8 + (("Juniors",),) * 12


def test_a_reading_in_which_nobody_works_is_a_question_about_the_sheet(tmp_path):
    table = [GRID[0], *([name, *["off"] * 28] for name in NAMES)]
    assert "where are its names" in asked(reading(write_csv(tmp_path / "a.csv", table))[1])[SHEET]


def test_a_night_off_is_no_night_though_both_its_letters_are_codes(tmp_path):
    table = [GRID[0], *lines(ROWS, DAYS, {"Twilight": "N/O", "": "O"})]
    _, checklist = reading(write_csv(tmp_path / "a.csv", table))
    assert {p.subject: p.guess for p in checklist.questions} == {"O": "off", "N/O": "off"}


def test_no_shift_is_guessed_to_be_rest_where_days_off_are_written(tmp_path):
    table = [
        [n, *(["PAR", "KT", "off"][min(2, (d + at) % 7 // 3)] for d in range(28))]
        for at, n in enumerate(NAMES)
    ]
    _, checklist = reading(write_csv(tmp_path / "a.csv", [GRID[0], *table]))
    assert {p.subject: p.guess for p in checklist.questions} == {"PAR": "work", "KT": "work"}


def test_long_names_with_a_key_below_them(tmp_path):
    names = [f"{name} senior staff nurse ext 41{at}" for at, name in enumerate(NAMES[:5])]
    table = [[n, *(["a", "b", ""][(d + at) % 3] for d in range(28))] for at, n in enumerate(names)]
    key = [["a : 0800H - 1700H"], ["b : 1300H - 2200H"], ["c : 2200H - 0800H"]]
    past = boa.learn(write_csv(tmp_path / "a.csv", [["", *DAYS], *table, [], *key])).past
    assert (list(past.names), {s.times for s in past.shifts}) == (names, {(480, 1020), (780, 1320)})


def test_a_row_of_a_side_table_is_asked_about(tmp_path):
    table = [*GRID, ["TR", *(["x", "Ana", "x", "Rui", "x", "Eva", "x"] * 4)]]
    cells, checklist = reading(write_csv(tmp_path / "a.csv", table))
    assert (cells, (Topic.ROW, "TR") in asked(checklist)) == (TRUTH, True)


def test_a_wall_calendar(tmp_path):
    month = [None] * 4 + QUARTER[:31]
    table = [["January 2027"], WEEKDAYS]
    for week in (month[at : at + 7] for at in range(0, 35, 7)):
        table += [[w.day if w else "" for w in week], [on(w, "N")[0] if w else "" for w in week]]
    cells, _ = reading(write_csv(tmp_path / "a.csv", table))
    worked = {(when, name) for name, row in cells.items() for when in row if row[when]}
    assert worked == {(when, on(when, "N")[0]) for when in QUARTER[:31]}


@pytest.mark.parametrize("has_ends", [False, True])
def test_duties_that_last_a_week(tmp_path, has_ends):
    weeks = [QUARTER[at : at + 7] for at in range(3, 59, 7)]
    table = [["From", *["To"] * has_ends, "On call"]]
    table += [[w[0], *[w[-1]] * has_ends, NAMES[at % 2]] for at, w in enumerate(weeks)]
    cells, checklist = reading(write_csv(tmp_path / "a.csv", table))
    assert [bool(cells["Alder"][when]) for when in QUARTER[3:18]] == [*[1] * 7, *[0] * 7, 1]
    assert SHEET in asked(checklist)


def test_the_weeks_of_a_rota_roll_on(tmp_path):
    weeks = ["EEEEE  ", "LLL  LL", "  NNN  ", "EE  L  "]
    table = [["Name", "Week", *WEEKDAYS]]
    table += [[NAMES[at], at + 1, *map(str.strip, week)] for at, week in enumerate(weeks)]
    path = write_csv(tmp_path / "a.csv", table)
    assert "moves a line down" in asked(reading(path)[1])[SHEET]
    cells, _ = reading(path, {(Topic.GRID, "a.csv, cell C1"): "2027-01-04"})
    assert "".join(cells["Aspen"][w] or " " for w in DAYS) == "".join([*weeks[1:], weeks[0]])


def test_names_and_duties_that_could_be_either_are_asked_about(tmp_path):
    posts = ["Harbour", "Quarry", "Market", "Bridge"]
    table = [
        ["", *DAYS],
        *([p, *(NAMES[(at + d) % 4] for d in range(28))] for at, p in enumerate(posts)),
    ]
    path = write_csv(tmp_path / "a.csv", table)
    cells, checklist = reading(path)
    assert (set(cells), "other way round" in asked(checklist)[SHEET]) == (set(posts), True)
    assert set(reading(path, {SHEET: "swap"})[0]) == set(NAMES[:4])


def test_a_table_that_was_not_read_is_asked_about_and_can_be_added(tmp_path):
    beside = [[], *lines(ROWS, DAYS)[10:]]
    table = [[*row, "", "", *other] for row, other in zip(GRID, beside, strict=False)]
    path = write_csv(tmp_path / "a.csv", table)
    ((topic, subject),) = (key for key in asked(reading(path)[1]) if key[0] is Topic.UNREAD)
    assert subject == "a.csv, AG2:BH11"
    answer = "names AF2:AF11, duties AG2:BH11, from 2027-01-04"
    assert reading(path, {(topic, subject): answer})[0] == TRUTH


def test_rows_that_are_added_after_the_marking_are_asked_about(tmp_path):
    answers = {SHEET: "names A2:A19, days B1:AC1, duties B2:AC19"}
    questions = asked(reading(write_csv(tmp_path / "a.csv", GRID), answers)[1])
    assert [topic for topic, _ in questions] == [Topic.UNREAD]


def test_a_line_with_no_date_is_asked_about(tmp_path):
    table = [*TABLES["export"], ["", "Elm", "E"]]
    assert [t for t, _ in asked(reading(write_csv(tmp_path / "a.csv", table))[1])] == [Topic.UNREAD]


@pytest.mark.parametrize("name", ["Vacant", "TBC 2", "Night shift", "Annual leave"])
def test_a_name_that_is_nobodys_is_asked_about(tmp_path, name):
    cells, checklist = reading(write_csv(tmp_path / "a.csv", [*GRID, [name, *GRID[5][1:]]]))
    assert (cells, list(asked(checklist))) == (TRUTH, [(Topic.ROW, name)])


def test_weekdays_that_do_not_fit_the_dates_are_asked_about(tmp_path):
    table = [["", *QUARTER[2:30]], ["", *WEEKDAYS * 4], *GRID[1:]]
    path, grid = write_csv(tmp_path / "a.csv", table), (Topic.GRID, "a.csv, cell B1")
    assert "weekdays do not fit" in asked(reading(path)[1])[grid]
    assert reading(path, {grid: "2027-01-04"})[0] == TRUTH


@pytest.mark.parametrize(("month", "is_asked"), [("January", False), ("March", True)])
def test_shading_that_misses_the_weekends_is_asked_about(tmp_path, month, is_asked):
    with xlsxwriter.Workbook(path := tmp_path / f"{month} 2027.xlsx") as book:
        sheet, grey = book.add_worksheet(), book.add_format({"bg_color": "#CCCCCC"})
        for when in QUARTER[:31]:
            sheet.write(0, when.day, when.day, grey if when.weekday() > 4 else None)
        for row, line in enumerate(lines(ROWS, QUARTER[:31]), 1):
            sheet.write_row(row, 0, line)
    assert any("shaded" in words for words in asked(reading(path)[1]).values()) == is_asked


def test_totals_that_count_more_people_are_asked_about(tmp_path):
    table = [*GRID[:12], ["E", *(len(on(when, "E")) for when in DAYS)]]
    assert (
        "count more people on 'E'" in asked(reading(write_csv(tmp_path / "a.csv", table))[1])[SHEET]
    )


def test_a_month_and_day_that_were_typed_as_a_number(tmp_path):
    table = [["", *(float(f"1.{when.day}") for when in DAYS)], *GRID[1:]]
    assert reading(write_xlsx(tmp_path / "2027.xlsx", {"A": table}))[0] == TRUTH


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ("names over there", "is not understood"),
        ("days B1:AC1", "where the names are"),
        ("names A50:A60, days B1:AC1", "outside the sheet"),
        ("names A2:A21, duties B2:AC21, from 2027-01-04, to 2027-01-08", "shared among 5 days"),
    ],
)
def test_ranges_that_cannot_be_right_are_named(tmp_path, answer, fault):
    with pytest.raises(InputError, match=fault):
        boa.learn(write_csv(tmp_path / "a.csv", GRID), answers={SHEET: answer})


CORNER = st.builds("{}{}".format, st.sampled_from("ABCDHI"), st.integers(1, 12))
RANGE = st.builds("{}:{}".format, CORNER, CORNER)
ENDS = ["", "from 2027-01-04", "from 2027-01 to 2027-02-30", "from 2027-01-04 rolling", "weekly"]


@settings(max_examples=60)
@given(
    st.sampled_from(sorted(TABLES)),
    st.dictionaries(st.sampled_from(["names", "days", "duties", "weeks"]), RANGE, min_size=2),
    st.sampled_from(ENDS),
)
def test_any_ranges_give_a_reading_or_a_message(tmp_path_factory, kind, parts, end):
    path = write_csv(tmp_path_factory.mktemp("any") / "a.csv", [r[:9] for r in TABLES[kind][:12]])
    try:
        cells, checklist = reading(path, {SHEET: " ".join([*map(" ".join, parts.items()), end])})
    except InputError as error:
        assert error.faults
    else:
        assert cells or checklist.questions
