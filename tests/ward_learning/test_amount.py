"""The amount of work follows the planner when people are away, and when a shift is given up."""

import pytest

import boa
from boa.domains.ward.learning.cover import give
from tests.ward_learning.rosters import CODES, NAMES, QUARTER, plain_file, planned


def test_a_shift_that_was_given_up_gets_no_cover_and_no_load(tmp_path):
    rows = {
        name: {
            when: "" if code == "L" and when >= QUARTER[60] else code for when, code in row.items()
        }
        for name, row in planned().items()
    }
    ward = boa.learn(
        plain_file(tmp_path, rows), work=["E", "L", "N", "Twilight"], accept_guesses=True
    )
    assert {row.shift for row in ward.cover} == set(CODES) - {"L"}
    assert sum(person.shifts_a_week for person in ward.staff) == pytest.approx(7 * 8, rel=0.06)


def test_a_shift_that_gives_way_to_leave_has_no_minimum(tmp_path):
    """Three of five are at work each day. When one is away, the others do no more, and X goes."""
    rows = {name: {} for name in NAMES[:5]}
    for day, when in enumerate(QUARTER):
        there = NAMES[:4] if 6 <= day < 20 else NAMES[:5]
        codes = ["E", "N", "", ""] if len(there) == 4 else ["X", "E", "N", "", ""]
        for at, name in enumerate(rows):
            rows[name][when] = codes[(at + day) % len(there)] if name in there else "leave"
    ward = boa.learn(plain_file(tmp_path, rows), work=["E", "N", "X"])
    assert give(ward.sample) > 0.5
    assert {row.shift: row.minimum for row in ward.cover} == {"E": 1, "N": 1, "X": 0}


def test_two_duties_in_a_day_count_towards_the_cover_of_both(tmp_path):
    """One person is on call each day: after her early shift in the week, and else from home."""
    rows = planned()
    for at, when in enumerate(QUARTER):
        before, code = ("E", "E+OC") if when.weekday() < 5 else ("", "OC")
        free = [name for name in NAMES if rows[name][when] == before]
        rows[free[at % len(free)]][when] = code
    ward = boa.learn(plain_file(tmp_path, rows), work=[*CODES, "OC", "E+OC"], accept_guesses=True)
    assert [(row.when, row.minimum) for row in ward.cover if row.shift == "OC"] == [
        ("every day", 1)
    ]
    problem = ward.problem()
    made = problem.grid(boa.solve(problem, evaluations=100, jobs=1).solution).to_frame()
    assert made.isin(["OC", "E+OC"]).sum().tolist() == [1] * len(ward.dates)


def test_single_days_of_leave_do_not_move_work_to_the_weekend(tmp_path):
    rows = {name: {d: "E" * (d.weekday() < 5) for d in QUARTER} for name in NAMES[:8]}
    for name in NAMES[:3]:
        rows[name] |= {when: "leave" for when in QUARTER if when.weekday() in (1, 3)}
    ward = boa.learn(plain_file(tmp_path, rows), work="E", accept_guesses=True)
    assert [rule for rule in ward.rules if rule.kind == "fewest in a row"] == []
