"""However a ward lays its rosters out, they are read as the same cells, or boa asks."""

from datetime import date
from itertools import pairwise

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

import boa
from boa.domains.ward.learning.grids.titles import mentions
from boa.model.errors import InputError
from boa.tables.calendar_words import LANGUAGES
from tests.ward_learning.rosters import (
    NAMES,
    QUARTER,
    as_read,
    by_month,
    days,
    lines,
    plain_file,
    planned,
    write_csv,
    write_xlsx,
)

ROWS = planned()
JAN, FEB, MAR = MONTHS = by_month(QUARTER)


def only(dates, rows=ROWS):
    return {name: {when: row[when] for when in dates} for name, row in rows.items()}


def numbers(dates):
    return [when.day for when in dates]


def weekdays(dates, language="en", form="EEE"):
    return [format_date(when, form, language) for when in dates]


def bare(dates):
    return [["Name", *numbers(dates)], *lines(ROWS, dates)]


def read(*paths, spell=None, **options):
    return as_read(boa.learn(paths, **options).past, spell)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_title_and_weekdays_in_any_language(tmp_path, language):
    table = [
        [format_date(FEB[0], "LLLL y", language)],
        ["", *weekdays(FEB, language, "EEEEE")],
        *bare(FEB),
    ]
    assert read(write_csv(tmp_path / "roster.csv", table)) == only(FEB)


@pytest.mark.parametrize(
    ("form", "language"),
    [
        *(("yyyy-MM-dd", "en"), ("dd/MM/yyyy", "en"), ("M/d/yy", "en"), ("EEE d MMM", "en")),
        *(("EEE d", "es"), ("d.M.", "de"), ("EEEEEE d MMM", "de"), ("d MMMM", "ru")),
        *(("M/d(EEE)", "ja"), ("M月d日(EEE)", "ja"), ("d日", "zh"), ("d (EEE)", "ko")),
        *(
            ("d.0", "en"),
            ("EEE d MMM", "fr"),
            ("d-MMM", "it"),
            ("d EEE", "ar"),
            ("yyyy-MM-dd 00:00:00", "en"),
        ),
    ],
)
def test_forms_of_heading(tmp_path, form, language):
    table = [["", *(format_date(when, form, language) for when in QUARTER)], *lines(ROWS, QUARTER)]
    assert read(write_csv(tmp_path / "from 2027-01.csv", table)) == ROWS


@pytest.mark.parametrize(
    "title",
    [
        ["令和9年2月 勤務表"],
        ["116年2月份班表"],
        ["２０２７年２月"],
        [2027, "年", 2, "月"],
        ["ตารางเวร กุมภาพันธ์ 2570"],
        ["Ward 7", "", "Month:", "February", "Year:", 2027],
        ["Dienstplan 02/2027"],
        ["Feb-27"],
        ["February 2027", "Printed 12 January 2027", "Approved by April Jones"],
        [date(2027, 2, 1)],
    ],
)
def test_titles(tmp_path, title):
    assert read(write_xlsx(tmp_path / "roster.xlsx", {"Sheet1": [title, [], *bare(FEB)]})) == only(
        FEB
    )


def test_a_year_across_one_sheet_with_banners_sections_totals_and_a_legend(tmp_path):
    def spread(cells, total):
        return [c for a, b in pairwise((0, 31, 59, 90)) for c in (*cells[a:b], total)]

    banner = [format_date(d, "LLLL", "it").upper() * (d.day == 1) for d in QUARTER]
    people = [
        [at, name, *spread(cells, 20)] for at, (name, *cells) in enumerate(lines(ROWS, QUARTER))
    ]
    table = [
        ["TURNI 2027"],
        ["", "", *spread(banner, "")],
        ["N.", "Cognome", *spread(numbers(QUARTER), "Tot")],
        ["", "", *spread(weekdays(QUARTER, "it", "EEEEE"), "")],
        ["", "INFERMIERI"],
        *people[:12],
        [],
        ["", "OSS"],
        *people[12:],
        ["", "E", *spread([4] * 90, "")],
        ["", "Presenti", *spread([9 + at % 3 for at in range(90)], "")],
        [],
        ["", "Legenda", "E", "Mattina", "L", "Pomeriggio"],
        ["", "", "N", "Notte 21-7"],
        ["", "Smonto", "Twilight"],
    ]
    past = boa.learn(write_xlsx(tmp_path / "turni.xlsx", {"Foglio1": table}), work="Twilight").past
    assert as_read(past) == ROWS
    assert past.groups == (("INFERMIERI",),) * 12 + (("OSS",),) * 8


def test_a_sheet_a_month_on_a_form_of_31_days(tmp_path):
    sheets = {
        format_date(month[0], "LLL", "de"): [["Name", *range(1, 32), "Std"], *lines(ROWS, month)]
        for month in MONTHS
    }
    sheets["Telefon"] = [[name, 4000 + at] for at, name in enumerate(NAMES)]
    ward = boa.learn(write_xlsx(tmp_path / "Dienstplan 2027.xlsx", sheets))
    assert as_read(ward.past) == ROWS
    assert any("Telefon" in notice for notice in ward.notices)


def test_months_below_and_beside_one_another(tmp_path):
    blocks = [[[f"{month[0]:%B %Y}"], *bare(month)] for month in MONTHS]
    below = [line for block in blocks for line in (*block, [])]
    assert read(write_csv(tmp_path / "below.csv", below)) == ROWS
    blocks[1][2:] = blocks[1][:1:-1]  # February lists its people in another order.
    beside = [
        [c for part in parts for c in [*part, *[""] * 34][:34]]
        for parts in zip(*blocks, strict=True)
    ]
    assert read(write_csv(tmp_path / "beside.csv", beside)) == ROWS


def test_weeks_below_one_another_follow_on(tmp_path):
    weeks = [QUARTER[at : at + 7] for at in range(3, 59, 7)]
    numbered = [line for week in weeks for line in (["", *weekdays(week)], *bare(week))]
    assert read(write_csv(tmp_path / "a.csv", [["January 2027"], *numbered])) == only(QUARTER[3:59])
    named = [line for week in weeks for line in (["Name", *weekdays(week)], *lines(ROWS, week))]
    table = [["Week commencing 4 January 2027"], *named]
    assert read(write_csv(tmp_path / "b.csv", table)) == only(QUARTER[3:59])


def test_headings_that_are_repeated_for_a_second_page(tmp_path):
    heading, *people = bare(JAN)
    table = [["January 2027"], heading, *people[:10], heading, *people[10:], heading]
    assert read(write_csv(tmp_path / "roster.csv", table)) == only(JAN)


def test_weekdays_that_are_repeated_further_down_are_nobodys_shifts(tmp_path):
    heading, *people = bare(JAN)
    again = ["Assistants", *weekdays(JAN)]
    table = [heading, ["", *weekdays(JAN)], *people[:10], again, *people[10:], again]
    path = write_csv(tmp_path / "2027-01.csv", table)
    assert read(path, answers={("row", "Assistants"): "skip"}) == only(JAN)


def test_people_who_are_only_numbered_are_not_called_by_their_grade(tmp_path):
    people = [
        [at, f"Grade {'AB'[at % 2]}", *line[1:]] for at, line in enumerate(lines(ROWS, JAN), 1)
    ]
    past = boa.learn(
        write_csv(tmp_path / "a.csv", [["", "", *JAN], *people]), accept_guesses=True
    ).past
    assert (past.names[:2], past.groups[:2]) == (("1", "2"), (("Grade B",), ("Grade A",)))


def test_days_down_the_side(tmp_path):
    table = [["Day", *weekdays(QUARTER)], ["Date", *QUARTER], *lines(ROWS, QUARTER)]
    assert read(write_xlsx(tmp_path / "rota.xlsx", {"Rota": zip(*table, strict=True)})) == ROWS


def test_names_on_the_right_or_in_two_columns(tmp_path):
    table = [[*line[1:], line[0]] for line in bare(JAN)]
    assert read(write_csv(tmp_path / "2027-01.csv", table)) == only(JAN)
    table = [["ID", "Nachname", "Vorname", "Band", *numbers(JAN)]]
    table += [[900 + at, n, "Jo", 5 + at % 2, *c] for at, (n, *c) in enumerate(lines(ROWS, JAN))]
    past = boa.learn(write_csv(tmp_path / "2027-01.csv", table)).past
    assert (past.names[0], past.groups[:2]) == ("Alder Jo", (("Band 5",), ("Band 6",)))


def test_a_grid_that_repeats_the_end_of_the_month_before(tmp_path):
    first = write_csv(tmp_path / "jan 2027.csv", bare(JAN))
    assert read(write_csv(tmp_path / "feb 2027.csv", bare(JAN[-4:] + FEB)), first) == only(
        JAN + FEB
    )


@pytest.mark.parametrize("label", ["", "hours"])
def test_spare_rows_under_a_person(tmp_path, label):
    table = [["Name", *JAN]]
    for line in lines(ROWS, JAN):
        table += [line, [label, *(7.5 if cell else "" for cell in line[1:])]]
    day = table[1].index("E")
    table[1][day], table[2] = "", [label, *[""] * (day - 1), "E"]
    sick = table[3].index("E")
    table[4] = [label, *[""] * (sick - 1), "sick"]
    expected = only(JAN)
    expected["Aspen"][JAN[sick - 1]] = "leave"
    assert read(write_csv(tmp_path / "roster.csv", table)) == expected


def test_merged_cells_and_two_columns_a_day(tmp_path):
    table = [["Name", *JAN], *lines(ROWS, JAN)]
    table[1][3:8] = ["Annual leave", "", "", "", ""]
    expected = only(JAN)
    expected["Alder"] |= dict.fromkeys(JAN[2:7], "leave")
    assert read(write_xlsx(tmp_path / "a.xlsx", {"A": table}, [(1, 3, 1, 7)])) == expected
    wide = [
        [name, *(c for cell in cells for c in (cell, cell and 8))]
        for name, *cells in lines(ROWS, JAN)
    ]
    heading = ["Name", *(cell for when in JAN for cell in (when, ""))]
    assert read(write_csv(tmp_path / "b.csv", [heading, *wide])) == only(JAN)


@pytest.mark.parametrize(
    ("spell", "off"),
    [
        ({"E": "日", "L": "準", "N": "深", "Twilight": "明", "": "公"}, "公"),
        ({"E": "d", "L": "D", "N": "n", "Twilight": "N", "": "-"}, ()),
        (
            {"E": "0800-1730", "L": "13:00-21:00", "N": "2030-0830", "Twilight": "zzz", "": "OFF"},
            (),
        ),
        ({"E": "1", "L": "2", "N": "3", "Twilight": "4"}, ()),
        ({"E": "1", "L": "2", "N": "3", "Twilight": "4", "": "0"}, ()),
    ],
)
def test_codes(tmp_path, spell, off):
    people = [[*line, 9, 8, 7] for line in lines(ROWS, JAN, spell)]
    totals = [spell["E"], *[4] * 31], ["", *(11 - at % 2 for at in range(31))]
    table = [["Name", *numbers(JAN), *(spell[code] for code in "ELN")], *people, *totals]
    path = write_csv(tmp_path / "2027-01.csv", table)
    assert read(path, spell=spell, off=off, work=["zzz", "4"]) == only(JAN)


def test_people_join_and_leave(tmp_path):
    tables = [bare(month) for month in MONTHS]
    del tables[0][1], tables[2][2]
    tables[2][2][11:] = []  # Beech's last shift is by 10 March.
    tables[1][5][0] = "CEDAR *"
    paths = [write_csv(tmp_path / f"2027-{at}.csv", t) for at, t in enumerate(tables, 1)]
    ward = boa.learn(paths)
    assert {person.name for person in ward.staff} == set(NAMES) - {"Aspen", "Beech"}
    assert min(as_read(ward.past)["Alder"]) == FEB[0]
    assert len(ward.past.names) == len(NAMES)


def test_namesakes_are_two_people(tmp_path):
    table = bare(JAN)
    table[6][0] = table[9][0] = "Alder"
    rows = read(write_csv(tmp_path / "2027-01.csv", table))
    assert (rows["Alder (2)"], rows["Alder (3)"]) == (only(JAN)["Cherry"], only(JAN)["Hazel"])


def test_months_that_are_not_yet_planned_give_only_their_leave(tmp_path):
    year = days(QUARTER[0], 365)
    rows = {name: dict.fromkeys(year, "") | row for name, row in ROWS.items()}
    rows["Elm"][date(2027, 4, 6)] = "U"
    ward = boa.learn(plain_file(tmp_path, rows, year), leave="U")
    assert as_read(ward.past) == ROWS
    assert (ward.dates[0], ward.dates[-1]) == (date(2027, 4, 1), date(2027, 4, 30))
    assert ward.past.leave_ahead == {(NAMES.index("Elm"), date(2027, 4, 6))}


def test_a_month_that_nothing_gives_is_asked_for(tmp_path):
    paths = [write_csv(tmp_path / f"{n}.csv", bare(m)) for n, m in zip("abc", MONTHS, strict=True)]
    with pytest.raises(InputError, match=r"a.csv, cell B1.*Which month"):
        boa.learn(paths)
    assert read(*paths, start="2027-01") == ROWS
    assert read(paths[2], paths[0], start=["2027-03", "2027-01"]) == only(JAN + MAR)
    with pytest.raises(InputError, match="start 2027-04 fits none"):
        boa.learn(paths[0], start="2027-04")


def test_a_year_is_asked_for_and_the_weekdays_give_a_guess(tmp_path):
    paths = [write_csv(tmp_path / f"{month[0]:%b}.csv", bare(month)) for month in (FEB, JAN, MAR)]
    with pytest.raises(InputError, match="which year"):
        boa.learn(paths)
    assert read(*paths, start="2027-01") == ROWS
    write_csv(paths[0], [["", *weekdays(FEB)], *bare(FEB)])
    with pytest.raises(InputError, match="gives its year"):
        boa.learn(paths)
    ward = boa.learn(paths, accept_guesses=True)
    assert (ward.past.dates[0].month, ward.past.dates[0].weekday()) == (1, JAN[0].weekday())


def test_days_that_are_only_counted(tmp_path):
    path = write_csv(tmp_path / "a.csv", [["employee", *range(56)], *lines(ROWS, QUARTER[3:59])])
    with pytest.raises(InputError, match="Which is the first"):
        boa.learn(path)
    ward = boa.learn(path, start="2027-01-04")
    assert as_read(ward.past) == only(QUARTER[3:59])
    assert len(ward.dates) == 56


def test_a_stale_title_gives_way_to_a_name_that_fits_the_weekdays(tmp_path):
    table = [["January 2027"], ["", *weekdays(MAR)], *bare(MAR)]
    assert read(write_csv(tmp_path / "March 2027.csv", table)) == only(MAR)
    with pytest.raises(InputError, match="does not fit its days"):
        boa.learn(write_csv(tmp_path / "roster.csv", table))
    assert read(tmp_path / "roster.csv", start="2027-03") == only(MAR)


def test_two_versions_of_a_month_are_asked_about(tmp_path):
    wishes = [
        ["Name", *JAN],
        ["Elm", "", "E", "", "", "", "", "E"],
        ["Fir", "", "", "", "", "", "E"],
    ]
    worked, draft = ([["Name", *JAN], *lines(rows, JAN)] for rows in (ROWS, planned(seed=1)))
    path = write_xlsx(tmp_path / "a.xlsx", {"Wishes": wishes, "Worked": worked})
    assert read(path, accept_guesses=True) == only(JAN)
    path = write_xlsx(tmp_path / "b.xlsx", {"Worked": worked, "Draft": draft})
    with pytest.raises(InputError, match="Was this one worked"):
        boa.learn(path)
    assert read(path, sheets="worked") == only(JAN)


def test_a_failed_formula_is_named(tmp_path):
    table = bare(JAN)
    table[2][3] = "#REF!"
    path = write_csv(tmp_path / "2027-01.csv", table)
    with pytest.raises(InputError, match="cell D3"):
        boa.learn(path)
    assert JAN[2] not in read(path, accept_guesses=True)["Aspen"]


CELLS = st.one_of(st.text(max_size=6), st.integers(0, 40), st.sampled_from(["", "E", "Mo", "Mrz"]))


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 28), CELLS), max_size=40))
def test_any_damage_gives_a_ward_or_a_message(tmp_path_factory, damage):
    table = [["February 2027", *[""] * 28], ["", *weekdays(FEB)], *bare(FEB)[:6]]
    for row, column, cell in damage:
        table[row][column] = cell
    try:
        ward = boa.learn(write_csv(tmp_path_factory.mktemp("damaged") / "a.csv", table))
    except InputError:
        return
    assert ward.staff


@given(st.text(max_size=30))
def test_any_title_names_only_real_months(title):
    assert all(said.months <= set(range(1, 13)) for said in mentions(title))
