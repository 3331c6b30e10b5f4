"""What is learned from rosters whose rules are known."""

import random
from datetime import date

import pytest

import boa
from boa.domains.ward.sheets.kinds import Kind, Priority
from boa.model.errors import InputError
from tests.ward_learning.rosters import (
    CODES,
    NAMES,
    QUARTER,
    days,
    lines,
    plain_file,
    planned,
    write_csv,
)

ROWS = planned()
SEQUENCES = {
    *(Kind.BARRED, Kind.FOLLOWED, Kind.OFF_AFTER, Kind.WHOLE_WEEKENDS),
    *(Kind.MOST_IN_ROW, Kind.FEWEST_IN_ROW, Kind.MOST_OFF, Kind.FEWEST_OFF),
}
TRUE = {
    "N always followed by Twilight",
    "Twilight always followed by off",
    "L never followed by E",
    "Aspen: never works on Wed",
}


def copy():
    return {name: dict(row) for name, row in ROWS.items()}


def said(ward):
    """Each rule in words, with rows that bar several codes taken apart."""
    rules = {str(rule): rule for rule in ward.rules}
    for rule in (rule for rule in ward.rules if rule.kind is Kind.BARRED):
        rules |= {f"{a} never followed by {b}": rule for a in rule.shifts for b in rule.value}
    return rules


def test_rules_that_were_never_broken_are_musts(tmp_path):
    ward = boa.learn(plain_file(tmp_path, ROWS))
    rules = said(ward)
    assert {rules[words].priority for words in TRUE if "Aspen" not in words} == {Priority.MUST}
    assert rules.keys() >= TRUE
    assert rules["N always followed by Twilight"].evidence.startswith(
        "after N always Twilight: 178 of 178"
    )
    assert "N never followed by E" not in rules, "a general rule replaces those that it implies"
    assert len(ward.rules) < 20
    cover = {(row.shift, row.when): (row.minimum, row.ideal) for row in ward.cover}
    assert (cover["N", "every day"], cover["E", "every day"]) == ((2, 2), (4, 4))


@pytest.mark.parametrize("seed", range(3))
def test_a_rule_with_rare_exceptions_is_a_strong_wish(tmp_path, seed):
    rows, chance = copy(), random.Random(seed)
    for name, when in chance.sample([(n, d) for n in NAMES for d in QUARTER], 36):
        rows[name][when] = chance.choice(
            sorted({"E", "L", "N", "Twilight", ""} - {rows[name][when]})
        )
    ward = boa.learn(plain_file(tmp_path, rows))
    assert said(ward).keys() >= TRUE
    assert said(ward)["N always followed by Twilight"].priority is Priority.HIGH
    assert [row.minimum for row in ward.cover if row.shift == "E"] == [4]


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_rosters_give_no_rule_of_sequence(tmp_path, seed):
    chance = random.Random(seed)
    rows = {
        name: dict(zip(QUARTER, chance.sample(list(row.values()), len(row)), strict=True))
        for name, row in ROWS.items()
    }
    ward = boa.learn(plain_file(tmp_path, rows, spell={"": "off"}), accept_guesses=True)
    found = [rule for rule in ward.rules if rule.kind in SEQUENCES]
    assert [rule.evidence[:14] for rule in found] == ["the longest of"]
    assert [habit for habit in ward.habits if habit.after] == []


def test_what_chance_would_not_have_shown_is_no_rule(tmp_path):
    week = QUARTER[3:10]
    ward = boa.learn(plain_file(tmp_path, ROWS, week))
    assert "L never followed by E" not in said(ward)
    assert not [rule for rule in ward.rules if rule.who or rule.priority is Priority.MUST]


@pytest.mark.parametrize("leave", ["K", ()])
def test_nothing_is_learned_from_sickness_even_if_its_code_is_not_named(tmp_path, leave):
    rows = copy()
    for when in QUARTER:
        if when.weekday() == 0 and (leave or when.day < 14):
            rows["Elm"][when] = "K"
    rows["Fir"] |= dict.fromkeys(QUARTER[10:30], "K")
    ward = boa.learn(plain_file(tmp_path, rows), leave=leave, accept_guesses=True)
    assert not [rule for rule in ward.rules if "Elm" in rule.who and len(rule.days) < 7]
    assert "K" not in {code for row in (*ward.rules, *ward.habits) for code in row.shifts}
    well = {p.name: p.shifts_a_week for p in boa.learn(plain_file(tmp_path, ROWS)).staff}
    load = next(person.shifts_a_week for person in ward.staff if person.name == "Fir")
    assert load == pytest.approx(well["Fir"], abs=0.4)


def test_a_code_that_comes_and_goes_as_leave_does_is_asked_about(tmp_path):
    rows, chance = copy(), random.Random(0)
    for row in rows.values():
        for start in chance.sample(range(84), 3):
            row |= dict.fromkeys(QUARTER[start : start + 6], "Q")
    with pytest.raises(InputError, match=r"^Code 'Q': It comes and goes as leave[^\n]*leave.$"):
        boa.learn(plain_file(tmp_path, rows))


@pytest.mark.parametrize("seed", range(3))
def test_frequent_short_sickness_is_asked_about(tmp_path, seed):
    rows, chance = copy(), random.Random(seed)
    for row in rows.values():
        for start in chance.sample(range(88), 3):
            row |= dict.fromkeys(QUARTER[start : start + chance.randint(1, 3)], "K")
    with pytest.raises(InputError, match=r"^Code 'K'[^\n]*$"):
        boa.learn(plain_file(tmp_path, rows))


def test_a_rotation_is_named_and_gets_no_limits_that_only_follow_from_it(tmp_path):
    turns = ["E", "E", "L", "L", "N", "N", "", "", "", ""]
    rows = {
        name: {when: turns[(day + 2 * at) % 10] for day, when in enumerate(QUARTER)}
        for at, name in enumerate(NAMES)
    }
    ward = boa.learn(plain_file(tmp_path, rows))
    assert {rule.kind for rule in ward.rules} <= {*SEQUENCES, Kind.WEEKENDS_IN_ROW}
    assert any("repeat after 10 days" in notice for notice in ward.notices)


def test_cover_by_weekday_fixed_shifts_and_pairs(tmp_path):
    rows = copy()
    rows["Yew"] = {when: "E" * (when.weekday() < 5) for when in QUARTER}
    rows["Teak"] = dict(rows["Oak"])
    ward = boa.learn(plain_file(tmp_path, rows))
    assert said(ward).keys() >= {
        "Yew: always works E on Mon-Fri",
        "Yew: never works on Sat, Sun",
        "Teak: works with Oak",
    }
    assert {row.when: row.minimum for row in ward.cover if row.shift == "E"} == {
        "Mon-Fri": 5,
        "Sat, Sun": 4,
    }
    assert next(person.shifts_a_week for person in ward.staff if person.name == "Yew") == 5


def test_people_who_never_work_a_shift_share_a_row(tmp_path):
    year = days(date(2027, 1, 1), 365)
    ward = boa.learn(plain_file(tmp_path, planned(year), year))
    bans = [rule for rule in ward.rules if rule.kind is Kind.NEVER and "N" in rule.shifts]
    assert [(rule.who, rule.priority) for rule in bans] == [(("Alder", "Aspen"), Priority.MUST)]


def test_a_barred_return_after_one_day_off_and_alternate_weekends(tmp_path):
    rows = copy()
    for at, row in enumerate(rows.values()):
        for when in QUARTER:
            if when.weekday() > 4 and (when.isocalendar().week + at) % 2:
                row[when] = ""
        for before, free, when in zip(QUARTER, QUARTER[1:], QUARTER[2:], strict=False):
            if (row[before], row[free], row[when]) == ("L", "", "E"):
                row[when] = "L"
    rules = {str(rule) for rule in boa.learn(plain_file(tmp_path, rows)).rules}
    assert rules >= {"L never followed by off then E", "most weekends in a row: 1"}


def test_a_grade_that_is_on_every_shift_becomes_cover(tmp_path):
    seniors = planned(names=[f"Senior {name}" for name in NAMES], seed=1)
    for when in QUARTER:  # Leave one of them on each shift.
        for code in "ELN":
            for name in [name for name, row in seniors.items() if row[when] == code][1:]:
                seniors[name][when] = ""
    table = [["Name", "Grade", *QUARTER]]
    for grade, rows in (("Senior", seniors), ("Nurse", ROWS)):
        table += [[name, grade, *cells] for name, *cells in lines(rows, QUARTER, {"": "off"})]
    ward = boa.learn(write_csv(tmp_path / "past.csv", table))
    assert {(r.shift, r.minimum) for r in ward.cover if r.skill == "Senior"} >= {
        ("E", 1),
        ("L", 1),
        ("N", 1),
    }


def test_the_network_is_one_like_any_other(tmp_path):
    ward = boa.learn(plain_file(tmp_path, ROWS))
    assert ward.network.query("today", {"the day before": "N"})["Twilight"] > 0.9
    assert ward.network.to_pgmpy().check_model()
    assert (ward.forecast.first, ward.forecast.last) == (date(2027, 3, 1), date(2027, 3, 31))
    assert ward.forecast.by_network > ward.forecast.by_commonest + 0.1


def test_the_forecast_has_not_seen_the_last_roster(tmp_path):
    rows, swapped = copy(), {"N": "Twilight", "Twilight": "N", "E": "", "": "E", "L": "L"}
    for row in rows.values():
        row |= {when: swapped[row[when]] for when in QUARTER[59:]}
    ward = boa.learn(plain_file(tmp_path, rows), work=list(CODES), accept_guesses=True)
    assert ward.forecast.by_network < 0.4


def test_the_rules_of_a_public_instance_are_found_in_another_solvers_roster(data):
    roster = data / "solutions" / "curtois" / "Instance18.cplex.4583.csv"
    rules = said(boa.learn(roster, start="2027-01-04", accept_guesses=True))
    stated = ["D never followed by E", "most in a row: 5", "fewest in a row: 2"]
    stated += ["fewest days off in a row: 2", "days off after (L): 2"]
    assert {rules[words].priority for words in stated} == {Priority.MUST}
