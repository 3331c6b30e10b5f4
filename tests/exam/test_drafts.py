"""Drafts, and the plan of rounds that they follow."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import boa
from boa.domains.exam.cooling import TRIAL, Cooling
from boa.domains.exam.generator import planted_session
from boa.domains.exam.kernels import drafting
from boa.domains.exam.kernels.rebuilding import Batch
from boa.domains.exam.problem import ExamProblem
from tests.exam.sessions import random_session, session, solve


@pytest.fixture
def short_trials(monkeypatch):
    """So that a few milliseconds are enough for a plan of several rounds."""
    monkeypatch.setattr("boa.domains.exam.cooling._LEAST_ROUND", 40_000)
    for name in ("_LEAST_TRIAL", "_TIGHT_ROUND_PER_PAIR"):
        monkeypatch.setattr(f"boa.domains.exam.cooling.{name}", 0)


def plain_session(seed):
    """A `random_session` with only what a draft can express."""
    made = random_session(seed, most_exams=9, most_periods=20)
    return replace(
        made,
        students=tuple(type(student)(student.name) for student in made.students),
        rooms=tuple(r._replace(seats=2 * r.seats, closed=frozenset()) for r in made.rooms),
        daily_limit=None,
        published=None,
        splits=False,
    )


def begun_drafter(problem, heat):
    rebuilder = problem.rebuilder(problem.rules().rebuild, problem.settings({}))
    start = solve(problem.session, generations=2)
    assume(rebuilder.drafter and start.feasible)
    rebuilder.cooling.heats[:], rebuilder.cooling.rounds = heat, 1
    rebuilder.cooling.is_tight = False
    rebuilder.drafter.begin(start.solution, 0)
    return rebuilder.drafter


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_a_drafts_tables_follow_its_moves_and_it_knows_when_it_is_legal(seed):
    problem, rng = ExamProblem(plain_session(seed)), np.random.default_rng(seed)
    drafter = begun_drafter(problem, heat=8)
    draft, layout = drafter.draft, problem.compiled.layout
    unchanged = drafter._tariff(0, 0.0)._replace(rise=1.0, seat_rise=1.0, fall=1.0)
    for temperature in (400.0, 8.0, 0.01):
        strings = rng.integers(len(drafter.rules), size=(8, 2), dtype=np.int32)
        starts, outcomes = np.zeros((8, 2), int), np.zeros((2, 8, 2))
        batch = Batch(strings, starts, 5000, temperature, True, *outcomes)
        lots, luck = drafter._lots(temperature), np.array([seed], np.uint64)
        drafter._redraft(batch, lots, luck)
        tables = draft.costs, draft.free, draft.held, draft.durations, draft.inside
        followed = [table.copy() for table in tables]
        drafter._clear_index()
        broken = drafting.revise_fines(layout, draft, unchanged)
        for table, afresh in zip(followed, tables, strict=True):
            np.testing.assert_allclose(table, afresh, atol=0.01)
        is_feasible = problem.score(drafter._schedule()).feasible
        has_empty_exam = problem.session.sizes.min() == 0  # A draft gives it a seat.
        assert is_feasible == (not broken) or (is_feasible and has_empty_exam)


@pytest.mark.parametrize("runs", [1, 2])
def test_a_run_that_stops_within_a_draft_goes_on_as_if_it_had_not(short_trials, runs, tmp_path):
    problem = boa.load(boa.example_path("session.exam"))
    options = {"evaluations": 700, "runs": runs, "jobs": 1, "settings": {"population": 2}}
    straight = boa.solve(problem, **options)
    stopped = boa.solve(problem, stop=lambda status: status.progress > 0.5, **options)
    boa.save_run(stopped, tmp_path / "half.run")
    run = boa.load_run(tmp_path / "half.run")
    rebuilder = run.state["portfolio"]["searches"][0]["phases"][-1]["rebuilder"]
    assert rebuilder["drafter"]["is_active"]
    resumed = boa.resume(run, problem, jobs=1)
    assert straight.feasible
    assert len(drafting.redraft.signatures) == 1, "The first call did not compile what rounds need."
    assert resumed.solution.tolist() == straight.solution.tolist()


def test_a_session_is_tight_if_a_clique_needs_most_periods():
    def is_tight(days):
        problem = ExamProblem(session([[0]] * 7, days=days))
        return Cooling(problem.compiled, problem.settings({})).is_tight

    assert is_tight(days=4)
    assert not is_tight(days=6)


def test_rounds_spend_their_time_where_the_trials_cost_came_near_to_its_last():
    problem = ExamProblem(planted_session(exams=60, students=200, days=10, rooms=3))
    cooling = Cooling(problem.compiled, problem.settings({}))
    cooling.first, cooling.last = 1000.0, 0.1
    for share in (np.arange(32) + 0.5) / 32:
        cooling.note(share, 100 + 10 * cooling.temperature(TRIAL, share), 2000)
    cooling.plan()
    assert cooling.heats[1:3] == pytest.approx([10, 1], rel=0.1)
    last = cooling.rounds - 1
    assert last > 0
    assert cooling.temperature(last, 0.1) < cooling.temperature(0, 0.1)
    assert cooling.round_at(0.01)[0] == TRIAL
    assert cooling.round_at(0.97)[0] == last
