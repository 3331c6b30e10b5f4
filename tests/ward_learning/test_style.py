"""The next roster has the planner's style, and the self-test measures that."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

import boa
from boa.domains.ward.learning.learned import learn_from
from boa.domains.ward.learning.likeness import distances
from boa.domains.ward.learning.past import UNKNOWN
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.learning.style import style_of
from boa.domains.ward.learning.workbook import problem_of, workbook_pages
from boa.domains.ward.style import template
from boa.domains.ward.style.network import Days
from boa.domains.ward.style.precedents import AWAY, parts
from boa.model.errors import InputError
from tests.ward_learning.rosters import NAMES, QUARTER, days, plain_file, planned
from tests.ward_learning.test_reading import CASES

APRIL = days(QUARTER[-1], 31)[1:]


def drawn(ward, pages=None):
    codes, spec = ("", *ward.past.codes), problem_of(pages or ward.pages).spec
    return {
        p.name: [codes[c] for c in row] for p, row in zip(spec.staff, spec.template, strict=True)
    }


def with_rows(ward, sheet, change):
    pages = getattr(ward, "pages", ward)
    return [replace(p, rows=change(p.rows)) if p.name == sheet else p for p in pages]


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    return boa.learn(plain_file(tmp_path_factory.mktemp("past"), planned()))


def test_a_rolling_rota_longer_than_the_past_is_carried_on(tmp_path):
    weeks = np.random.default_rng(0).choice(["E", "L", "", ""], (len(NAMES), 7)).ravel()
    rows = {
        name: {when: weeks[(7 * at + day) % len(weeks)] for day, when in enumerate(QUARTER + APRIL)}
        for at, name in enumerate(NAMES)
    }
    problem = boa.learn(plain_file(tmp_path, rows)).problem()
    made = problem.grid(boa.solve(problem, evaluations=100, jobs=1).solution).to_frame().T
    assert (
        np.mean([made[n].iloc[at] == rows[n][d] for n in NAMES for at, d in enumerate(APRIL)])
        > 0.98
    )


def test_the_template_has_the_planners_runs_mix_and_loads(ward):
    def lengths(rows):
        runs = [len(list(run)) for row in rows for works, run in groupby(row, bool) if works]
        return np.bincount(runs, minlength=9)[:9] / len(runs)

    past, made = {n: list(row.values()) for n, row in planned().items()}, drawn(ward)
    assert np.abs(lengths(past.values()) - lengths(made.values())).sum() / 2 < 0.12
    for name in NAMES:  # The planner herself strays by up to 7.
        for code in "ELN":
            assert made[name].count(code) == pytest.approx(past[name].count(code) / 3, abs=4.5)


def test_the_template_keeps_leave_that_is_entered_later(ward):
    pages = with_rows(ward, "Requests", lambda rows: [["Elm", *["leave"] * 14, *[""] * 16]])
    made = drawn(ward, pages)
    assert not any(made["Elm"][:14])
    nights = [[row[day] for row in made.values()].count("N") for day in range(30)]
    assert nights.count(2) >= 29  # The search mends the rest.


def test_the_template_meets_wishes(ward):
    def wishes(rows):
        return [
            [row[0], *[""] * (at + 3), "like off", *[""] * (26 - at)] for at, row in enumerate(rows)
        ]

    made = drawn(ward, with_rows(ward, "Requests", wishes))
    assert not any(row[at + 3] for at, row in enumerate(made.values()))


def test_leave_may_run_on_past_the_last_day(ward):
    past = replace(ward.past, leave_ahead={(0, when) for when in days(APRIL[-3], 7)})
    made = drawn(ward, workbook_pages(learn_from(past, "ward")))
    assert made[past.names[0]][-3:] == ["", "", ""]


def test_precedents_may_be_edited_and_outlast_a_leaver_and_a_shift(ward):
    def edited(rows):
        own = [[*row[:2], "", "", "", "E", "E", "E", "E"] for row in rows if row[0] == "Elm"]
        return [*own, *(r for r in rows if r[0] != "Elm"), ["Gone", rows[0][1], *"XXEEEEE"]]

    pages = with_rows(ward, "Precedents", edited)
    pages = with_rows(
        pages, "Style", lambda rows: [[s, 20 if s in ("person", "weekday") else w] for s, w in rows]
    )
    row = drawn(ward, pages)["Elm"]
    assert (
        sum(bool(code) for code, d in zip(row, APRIL, strict=True) if d.weekday() < 3) <= 2
    )  # Of 12.
    assert problem_of(pages).spec.notices == ["On the sheet Precedents but not on Shifts: X."]
    with pytest.raises(InputError, match="lunch"):
        problem_of(with_rows(ward, "Style", lambda rows: [["lunch", 2]]))
    with pytest.raises(InputError, match="not a Monday"):
        problem_of(with_rows(ward, "Precedents", lambda rows: [["Elm", QUARTER[1], *"EEEEEEE"]]))


def test_a_newcomer_gets_the_weeks_of_others_at_her_own_load(ward):
    pages = with_rows(ward, "Staff", lambda rows: [*rows, ["New", "", 2, None, "", ""]])
    assert sum(map(bool, drawn(ward, pages)["New"])) == pytest.approx(2 * 30 / 7, abs=3)
    assert "Precedents, so planned like others: New." in problem_of(pages).spec.notices[0]


def test_a_role_stays_with_those_who_have_had_it(tmp_path):
    rows, seniors = planned(), NAMES[:8]
    for name in seniors:
        rows[name] = {d: "E lead" if code == "E" else code for d, code in rows[name].items()}
    made = drawn(boa.learn(plain_file(tmp_path, rows), accept_guesses=True))
    leads = {name: row.count("E lead") for name, row in made.items()}
    assert sum(leads[name] for name in seniors) > 0.9 * sum(leads.values()) > 0


def test_precedents_hold_no_reason_for_an_absence(tmp_path):
    rows = planned()
    rows["Elm"] |= dict.fromkeys(QUARTER[30:33], "sick")
    weeks = next(p for p in boa.learn(plain_file(tmp_path, rows)).pages if p.name == "Precedents")
    assert {cell for row in weeks.rows for cell in row[2:]} == {
        "",
        "not known",
        "E",
        "L",
        "N",
        "Twilight",
    }


def test_a_past_whose_last_weeks_were_not_planned_still_has_a_style(ward):
    cells = np.where(np.arange(len(QUARTER)) < 30, ward.past.cells, UNKNOWN)
    assert style_of(Sample.of(replace(ward.past, cells=cells))).weights.max() > 1


@pytest.mark.parametrize(("run", "part_of_week"), [(14, 1 / 7), (5, None)])
def test_leave_that_is_written_on_days_off_too_is_worth_a_seventh(tmp_path, run, part_of_week):
    rows = planned()
    rows["Elm"] |= dict.fromkeys(QUARTER[31 : 31 + run], "leave")
    first = boa.learn(plain_file(tmp_path, rows)).staff[0]
    hours = part_of_week and pytest.approx(part_of_week * 8 * first.shifts_a_week, abs=0.02)
    assert first.leave_day_hours == hours


def test_public_holidays_in_the_past_take_nothing_off_a_fixed_week(tmp_path):
    holidays = QUARTER[17], QUARTER[45], QUARTER[46]
    office = {d: "E" if d.weekday() < 5 and d not in holidays else "" for d in QUARTER}
    staff = boa.learn(plain_file(tmp_path, planned() | {"Elm": office})).staff
    assert next(person.shifts_a_week for person in staff if person.name == "Elm") == 5


def test_weekdays_that_the_sheet_leaves_out_are_days_off(tmp_path):
    weekdays = [when for when in QUARTER if when.weekday() < 5]
    lines = [
        ["Name", *weekdays],
        *([n, *"EL"[at % 2] * len(weekdays)] for at, n in enumerate(NAMES)),
    ]
    (tmp_path / "past.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    ward = boa.learn(tmp_path / "past.csv", accept_guesses=True)
    assert {person.shifts_a_week for person in ward.staff} == {5}
    assert list(map(bool, drawn(ward)[NAMES[0]])) == [when.weekday() < 5 for when in ward.dates]


def test_a_day_knows_the_run_before_it_unless_that_was_leave():
    days = Days.ending(np.array([[AWAY] * 10 + [1, 1, 2, 0, 0, 1, AWAY, 0, 1]]), 9)
    assert days.run.tolist() == [[AWAY, 10, 11, 12, 0, 1, 10, AWAY, 0]]
    assert days.earlier.tolist() == [[AWAY, AWAY, 1, 1, 2, 0, 0, 1, AWAY]]


def test_the_network_that_is_shown_is_the_one_that_steers_the_workbook(ward, tmp_path, monkeypatch):
    used, chances = [], template.Chances
    monkeypatch.setattr(template, "Chances", lambda net: used.append(net) or chances(net))
    ward.write(tmp_path / "ward.xlsx")
    boa.load(tmp_path / "ward.xlsx")
    assert used[0].space == ward.network.space
    assert used[0].probabilities() == pytest.approx(ward.network.probabilities())


def test_the_network_has_each_persons_week_and_the_template_keeps_it(tmp_path):
    rows = planned()
    rows["Elm"] = {d: "E" if d.weekday() in (0, 1, 4) else "" for d in QUARTER}
    ward = boa.learn(plain_file(tmp_path, rows))
    hers = ward.network.table("today").loc["Elm"]
    assert min(hers.at["Friday", "E"], hers.at["Wednesday", "off"]) > 0.7
    assert drawn(ward)["Elm"] == ["E" if d.weekday() in (0, 1, 4) else "" for d in APRIL]
    prices = dict(zip(ward.past.names, ward.problem().spec.departures, strict=True))
    on_days_off = [p.points for p in prices.pop("Elm") if 0 in p.only_on]  # It is a Thursday.
    assert min(on_days_off) >= 30
    assert {min(price.points for price in own) for own in prices.values()} == {15}


def test_a_large_team_is_counted_in_parts_that_leave_nobody_out():
    split = parts(people=420, staff=400)
    assert sorted(np.hstack(split)) == list(range(420))
    assert [len(part[part < 400]) for part in split] == [134, 133, 133]


def test_rest_after_two_nights_and_the_longest_run_are_rules():
    rules = boa.learn(CASES / "rest-after-two-nights.csv").rules
    musts = {str(rule) for rule in rules if rule.priority == "must"}
    assert musts >= {"never the pattern N then N then off then any", "most in a row: 4"}


def test_leave_breaks_no_rule_of_a_strict_rotation():
    strict = boa.learn(CASES / "from-to-hours.csv")
    pages = with_rows(
        strict, "Requests", lambda rows: [["Elm", *[""] * 9, *["leave"] * 7, *[""] * 14]]
    )
    assert boa.solve(problem_of(pages), evaluations=50, jobs=1).score.feasible


def test_the_self_test_makes_the_last_weeks_without_seeing_them(ward):
    test = ward.self_test
    assert (test.last, test.gaps, test.broken_musts) == (QUARTER[-1], 0, 0)
    assert 0.5 < test.ratio < 1.15
    assert test.shifts == pytest.approx(test.planners_shifts, rel=0.05)
    assert "about as like yours as your own months" in str(test)
    worse = str(replace(test, broken_musts=2, is_within_past=False))
    assert "It breaks a must 2 times. It has a shorter rest or a longer run" in worse


def test_distances_of_rosters_that_are_the_same_or_have_nothing_in_common():
    one = np.tile([1, 1, 1, 1, 1, 0, 0], (3, 4))
    assert distances(one, one) == (0, 0, 0, 0, 0)
    assert distances(one, np.where(one, 0, 2)) == pytest.approx((5 / 7, 1, 1, 1, 1))
