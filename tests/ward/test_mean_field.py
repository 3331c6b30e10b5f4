from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boa
from boa.domains.ward.constraints import Avoid, Total
from boa.domains.ward.kernels.mending import mend
from boa.domains.ward.mean_field import MeanField
from boa.domains.ward.model import HARD, Cover
from boa.domains.ward.problem import WardProblem
from boa.domains.ward.smoothed_lp import SmoothedLP
from boa.domains.ward.workspace import as_found, cheapest_rule, new_pricer, new_roster, set_roster
from boa.jit import splitmix
from boa.jit.simd import LANES
from tests.ward.test_long_rosters import WORK, rising
from tests.ward.wards import least_cost, plain_ward, random_ward

LONG = {"mean_field_share": 1, "build_share": 0}


def swept(ward, sweeps, smoothing=1.0):
    lp, rng = SmoothedLP(WardProblem(ward).packed), np.random.default_rng(0)
    for _ in range(sweeps * len(lp.members)):
        lp.visit_next(smoothing, 0.0, rng)
    return lp


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.integers(1, 200))
def test_no_legal_roster_is_cheaper_than_the_bound(seed, sweeps):
    ward = random_ward(seed, people=2, days=4, shifts=1, hard=0.15)
    if (least := least_cost(ward)) is not None:
        assert swept(ward, sweeps).bound() <= least


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10_000))
def test_each_day_is_shared_out_whole_and_cover_counts_the_shares(seed):
    ward = random_ward(seed, hard=0)
    lp = swept(ward, 40)
    shares = np.zeros((3, 10, 3))
    for people, own in zip(lp.members, lp.shares, strict=True):
        shares[people] = own.reshape(10, 3, LANES).transpose(2, 0, 1)[: len(people)]
    assert shares.sum(axis=2) == pytest.approx(1, abs=1e-4)
    staffed = [
        shares[sorted(row.people or range(3)), row.day][:, sorted(row.shifts)].sum()
        for row in ward.cover
    ]
    assert lp.field.staffed == pytest.approx(staffed, abs=1e-3)


def test_it_alone_finds_a_roster_close_to_its_bound():
    ward, rng = rising(18).ward, np.random.default_rng(0)
    short = tuple(replace(row, least=row.least + 2, most=row.most + 2) for row in ward.cover)
    problem = WardProblem(replace(ward, cover=short))
    built = boa.solve(problem, evaluations=1, runs=1)
    field = MeanField(problem.packed, problem.settings(LONG))
    start = as_found(new_roster(problem.packed))
    found = next(filter(None, (field.advance(start, 0.0, rng) for _ in range(500))))
    score = problem.score(found.schedule)
    assert score.feasible
    assert 0.9 * score.cost <= field.bound <= score.cost == found.cost <= built.cost


def test_a_mend_drops_a_shift_that_cover_can_spare():
    rules = [Total(0, (0, 1), most=69, label="shifts", weight=HARD)]
    rules += [Avoid(0, day, WORK, label="off", weight=HARD) for day in range(70, 84)]
    cover = [Cover(day, WORK, int(day != 40), 100, 1, 1) for day in range(70)]
    problem = WardProblem(plain_ward("A", 84, rules, cover))
    packed, roster = problem.packed, new_roster(problem.packed)
    set_roster(packed, roster, np.array([[1] * 70 + [0] * 14], np.int8))
    pricer, rng = new_pricer(packed, problem.settings({}), 84), np.random.default_rng(0)
    room = np.empty(84, np.int8)
    assert mend(packed, roster, pricer, cheapest_rule(packed), 0, room, splitmix.seeded(rng))
    assert problem.score(roster.choice).cost == 0


def test_a_run_that_stops_within_a_pass_ends_as_a_straight_one(tmp_path):
    problem, options = rising(18), {"evaluations": 600, "runs": 1}
    options["settings"] = {**LONG, "population": 20}
    stopped = boa.solve(problem, stop=lambda now: now.step == "mean field", **options)
    boa.save_run(stopped, tmp_path / "a.run")
    resumed, straight = boa.resume(tmp_path / "a.run", problem), boa.solve(problem, **options)
    assert "mean field" in [now.step for now in straight.history]
    assert resumed.solution.tolist() == straight.solution.tolist()
    assert resumed.bound == straight.bound


def test_only_a_large_and_long_roster_has_it_by_default():
    for people, has_it in ((18, False), (180, True)):
        problem = rising(people)
        names = [each.name for each in problem.subsolvers(problem.settings({}))]
        assert ("mean field" in names) == has_it
