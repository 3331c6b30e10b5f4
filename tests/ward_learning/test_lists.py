"""Lists with names in the cells, and other forms that must be read rightly or asked about."""

import pytest

import boa
from boa.domains.ward.learning.checklist import Checklist, Topic
from boa.domains.ward.learning.codes import stem
from boa.domains.ward.learning.learner import read
from boa.domains.ward.learning.past import LEAVE
from boa.model.errors import InputError
from tests.ward_learning.rosters import NAMES, QUARTER, as_read, lines, planned, write_csv

DAYS = QUARTER[3:31]
PEOPLE = [f"{name} {last}" for name, last in zip(NAMES, reversed(NAMES), strict=True)]


def line(at, *labels):
    return [*labels, *(PEOPLE[(at + 3 * day) % len(PEOPLE)] for day in range(len(DAYS)))]


def reading(folder, table):
    """The past by boa's guesses, and the guess at each question but those on plain names."""
    checklist = Checklist()
    past, _ = read([write_csv(folder / "a.csv", table)], checklist)
    asked = {p.subject: p.guess for p in checklist.questions if p.topic is not Topic.SHEET}
    return past, dict(asked.items() - {(name, "person") for name in PEOPLE})


def posts(*labels):
    return [["Duty", *DAYS], *(line(at, label) for at, label in enumerate(labels))]


def test_a_leaders_name_under_a_post_is_no_duty(tmp_path):
    table = [["Leaders", "Ursula Vole"], [], ["Duty", *DAYS]]
    for at, post in enumerate(["Harbour", "Meadow", "Orchard"]):
        table += [line(2 * at, post), line(2 * at + 1, "Ursula" + "/Wren" * at), []]
    past, _ = reading(tmp_path, table)
    assert set(past.codes) == {"Harbour", "Meadow", "Orchard"}
    assert as_read(past)[PEOPLE[3]][DAYS[0]] == "Meadow"


def test_a_label_that_comes_under_several_posts_is_a_role_of_each(tmp_path):
    table = [["Duty", *DAYS]]
    for at, post in enumerate(["Harbour", "Meadow"]):
        table += [line(2 * at, post), line(2 * at + 1, "Helper"), []]
    past, _ = reading(tmp_path, table)
    assert set(past.codes) == {"Harbour", "Harbour Helper", "Meadow", "Meadow Helper"}
    assert len({shift.family for shift in past.shifts}) == 2


def test_every_column_that_tells_posts_apart_is_read(tmp_path):
    labels = [own for unit in "ABCD" for own in ((f"Unit{unit}", "First", ""), ("", "Second", ""))]
    labels += [("Imaging", "Scans", "Junior"), ("", "", "Senior")]
    table = [["Duty", "", "", *DAYS], *(line(at, *own) for at, own in enumerate(labels))]
    table.append(["", "Remarks", "", "Ring first"])
    past, _ = reading(tmp_path, table)
    assert {"Imaging Scans Junior", "Imaging Scans Senior", "UnitB Second"} < set(past.codes)
    assert set(past.names) == set(PEOPLE)


@pytest.mark.parametrize(
    ("cell", "guess"),
    [
        ("no cover needed", "skip"),
        ("6 children", "skip"),
        ("Agency", "person"),
        ("Juniper Hollly", "same as Juniper Holly"),
        ("Juniper v Holly", "same as Juniper Holly"),
    ],
)
def test_a_cell_that_is_no_plain_name_is_asked_about(tmp_path, cell, guess):
    table = posts("Early", "Late", "Night", "Twilight")
    table[1][-4:] = [cell] * 4
    assert reading(tmp_path, table)[1] == {cell: guess}


def test_a_remark_that_has_a_name_in_it_is_asked_about_and_can_be_hers(tmp_path):
    table, remark = posts("Early", "Late", "Night"), f"{PEOPLE[0]} comes in after her exam"
    table[1][1] = remark
    assert reading(tmp_path, table)[1] == {remark: "skip"}
    ward = boa.learn(
        tmp_path / "a.csv",
        answers={("row", remark): f"same as {PEOPLE[0]}"},
        accept_guesses=True,
    )
    assert as_read(ward.past)[PEOPLE[0]][DAYS[0]] == "Early"


def test_a_post_that_is_seldom_filled_is_still_a_duty(tmp_path):
    table = [*posts("Early", "Late", "Night"), ["Harbour", "", PEOPLE[10], "", PEOPLE[0]]]
    past, asked = reading(tmp_path, table)
    assert (asked, as_read(past)[PEOPLE[10]][DAYS[1]]) == ({"Harbour": "work"}, "Harbour")


def test_words_beside_a_post_do_not_make_it_time_off(tmp_path):
    table = [*posts("Harbour", "Meadow", "Orchard"), [], [], ["Meadow = free"]]
    assert reading(tmp_path, table)[1]["Meadow"] == "work"


def test_a_short_first_word_makes_no_family():
    assert [stem(code, ()) for code in ("De Bron", "FD Desk", "2 mail")] == ["De Bron", "FD", "2"]


@pytest.mark.parametrize(
    ("letters", "asked"), [("ELNS", "S"), ("MTND", "D"), ("MANL", "MAL"), ("1234", "4")]
)
def test_a_steady_letter_is_asked_about_unless_the_others_explain_it(tmp_path, letters, asked):
    spell = dict(zip(("E", "L", "N", "Twilight"), letters, strict=True))
    table = [["Name", *DAYS], *lines(planned(), DAYS, spell)]
    assert set(reading(tmp_path, table)[1]) == set(asked)


def test_a_night_in_two_halves_may_name_its_place(tmp_path):
    turn = ["8:00-20:00 North", "20:00-24:00 North", "0:00-8:00", "", ""]
    rows = ([name, *(turn[(at + d) % 5] for d in range(28))] for at, name in enumerate(NAMES))
    read_as = as_read(reading(tmp_path, [["Name", *DAYS], *rows])[0])
    assert [read_as[NAMES[1]][when] for when in DAYS[:2]] == ["20:00-8:00 North", ""]
    assert read_as[NAMES[2]][DAYS[0]] == ""


def test_a_rare_remark_is_asked_about_though_it_looks_like_a_name(tmp_path):
    table = posts("Early", "Late", "Night")
    table[1][-1] = "Summer Fair"
    assert set(reading(tmp_path, table)[1]) == {"Summer Fair"}


def test_an_export_of_one_shift_keeps_its_code(tmp_path):
    rows = ([PEOPLE[(2 * d + at) % 7], "Night", w] for d, w in enumerate(DAYS) for at in (0, 1))
    assert list(reading(tmp_path, [["Name", "Shift", "Date"], *rows])[0].codes) == ["Night"]


def test_headings_that_are_taken_for_the_only_people_are_asked_about(tmp_path):
    shifts = ("Early", "8-16"), ("Late", "14-22"), ("Night", "22-8")
    rows = (
        [when, *shift, 100 + (d + at) % 7]
        for d, when in enumerate(DAYS)
        for at, shift in enumerate(shifts)
    )
    path = write_csv(tmp_path / "a.csv", [["Datum", "Schicht", "Schichtzeit", "Dienst"], *rows])
    with pytest.raises(InputError, match="only one or two people"):
        boa.learn(path)


def test_an_export_whose_code_is_a_number_is_not_dropped_unasked(tmp_path):
    def export(code, people):
        rows = ([people[(d + at) % 4], code, w] for d, w in enumerate(DAYS) for at in (0, 1))
        return write_csv(tmp_path / f"{code}.csv", [["Name", "Shift", "Date"], *rows])

    with pytest.raises(InputError, match=r"12h\.csv.*Is it a roster"):
        boa.learn([export("Night", PEOPLE[:4]), export("12h", PEOPLE[4:])])


def test_a_long_list_has_no_roles_though_its_posts_begin_alike(tmp_path):
    labels = [f"{site} {post}" for post in ("Desk", "Lab") for site in ("North", "South", "West")]
    table = posts("Harbour", *labels[:4])
    table += [[], *(line(5 + at, own) for at, own in enumerate(["Meadow", *labels[4:], "North X"]))]
    past, _ = reading(tmp_path, table)
    assert set(past.codes) >= {"Harbour", *labels[:4]}


@pytest.mark.parametrize("words", ["{} on leave", "{} - Leave", "{} sick"])
def test_a_name_with_a_word_for_absence_is_her_absence(tmp_path, words):
    table = posts("Harbour", "Meadow")
    table[1][5] = words.format(table[1][5].lower())
    past, asked = reading(tmp_path, table)
    assert past.cells[past.names.index(line(0)[4]), 4] == LEAVE
    assert set(past.names) <= set(PEOPLE) and not asked.keys() - {"Harbour", "Meadow"}


def test_an_export_has_its_shifts_where_their_words_are(tmp_path):
    shifts = ["Manhã", "Tarde"]
    body = [
        [["Sul", "Norte"][(at + day // 2) % 2], name, when, shifts[(at + day) % 2]]
        for day, when in enumerate(DAYS)
        for at, name in enumerate(PEOPLE)
        if (at + day) % 7 > 1
    ]
    past, _ = reading(tmp_path, [["unidade", "medico", "data", "periodo"], [], *body])
    assert (set(past.codes), set(past.names)) == (set(shifts), set(PEOPLE))


def test_hebrew_weekdays_without_their_first_word_are_no_people(tmp_path):
    weekdays = ["שני", "שלישי", "רביעי", "חמישי", "שישי", "שבת", "ראשון"]
    columns = [["", *DAYS], ["", *weekdays * 4], line(0, "Early"), line(1, "Late")]
    past, _ = reading(tmp_path, list(zip(*columns, strict=True)))
    assert set(past.names) <= set(PEOPLE)


def test_a_cross_is_asked_about_where_days_off_are_also_shown_otherwise(tmp_path):
    def asked(off):
        week = ["E", "E", "N", "N", off, "X", "E"]
        rows = [[name, *(week * 5)[at % 7 :][:28]] for at, name in enumerate(PEOPLE)]
        return reading(tmp_path, [["Name", *DAYS], *rows])[1]

    assert (asked("").get("X"), asked("X").get("X")) == ("off", None)


def test_dates_that_head_several_sections_make_no_export(tmp_path):
    sundays = QUARTER[2::7][:8]
    table = []
    for first in range(0, 6, 2):
        table += [
            ["", *sundays],
            *(line(at, f"Post{'ABCDEF'[at]}")[:9] for at in (first, first + 1)),
            [],
        ]
    past, _ = reading(tmp_path, table)
    assert as_read(past)[PEOPLE[4]][sundays[0]] == "PostE"


def test_an_exports_column_of_those_who_are_off_is_not_read_as_work(tmp_path):
    body = [
        [when, PEOPLE[(at + day) % 8], PEOPLE[(at + day + 4) % 8], ["Day", "Night"][at % 2]]
        for day, when in enumerate(DAYS)
        for at in range(4)
    ]
    past, _ = reading(tmp_path, [["Date", "Driver", "Off", "Shift"], *body])
    assert (past.cells > 0).sum() == len(body)


@pytest.mark.parametrize(("cell", "odd"), [("W/S", {"W", "S"}), ("17", {"17"})])
def test_an_exports_name_that_is_unlike_the_rest_is_asked_about(tmp_path, cell, odd):
    body = [[when, PEOPLE[(at + day) % 8], "Day"] for day, when in enumerate(DAYS) for at in (0, 3)]
    past, asked = reading(tmp_path, [["Date", "Name", "Shift"], *body, [DAYS[-1], cell, "Day"]])
    assert odd <= asked.keys() and set(past.names) <= set(PEOPLE)
