"""Each part of the ward's search, by itself."""

import math
from itertools import pairwise

import numpy as np
import pytest

import boa
from boa.domains.ward.constraints import Avoid, Total, Weekends
from boa.domains.ward.dives import Dives
from boa.domains.ward.mean_field import MeanField
from boa.domains.ward.mending import Mending
from boa.domains.ward.model import HARD, OFF, Cover
from boa.domains.ward.pressures import Pressures
from boa.domains.ward.problem import WardProblem
from boa.domains.ward.rebuilder import WardRebuilder
from boa.domains.ward.relaxation import RootRelaxation, lagrangian_bound
from boa.domains.ward.urgency import Urgency
from boa.domains.ward.windows import Windows
from boa.domains.ward.workspace import as_found, new_roster, set_roster
from tests.ward.test_kernels import SMALL
from tests.ward.wards import plain_ward, random_ward

WORK = frozenset({1})


def rng():
    return np.random.default_rng(0)


def dear_gap():
    """Closing the gap costs 900, and leaving it costs 100."""
    wish = Avoid(0, 0, WORK, weight=900, label="wish")
    cover = [Cover(0, WORK, 1, 100, is_minimum=True), Cover(0, WORK, 0, 0, 1, 1)]
    return WardProblem(plain_ward("A", 1, [wish], cover))


def opened(problem):
    root = RootRelaxation(problem.packed, problem.settings(SMALL), 0)
    roster = new_roster(problem.packed)
    set_roster(problem.packed, roster, roster.choice)
    root.master.open(roster.choice, 0, len(problem.ward.days))
    return root, as_found(roster)


@pytest.mark.parametrize(
    ("urgency", "least", "most"), [(0, 95, 100), (300, 380, 400), (5000, 900, 1800)]
)
def test_a_dual_rises_to_what_closes_its_gap_or_to_its_cap(urgency, least, most):
    """Any dual from 900 up closes the gap, and one that rises fast overshoots."""
    master, chance = opened(dear_gap())[0].master, rng()
    master.urgency = urgency
    for _ in range(900):
        master.iterate(0.0, 0.0, False, chance)
    assert least <= master.pool.dual[0] <= most


def test_the_bound_clips_a_dual_that_urgency_has_raised():
    root, idle = opened(dear_gap())
    root.master.urgency, chance = 5000.0, rng()
    while not root.done:
        root.advance(idle, 0.0, chance)
        for _ in range(900 * (root.master.pool.dual[0] <= 100)):
            root.master.iterate(0.0, 0.0, False, chance)
    assert root.master.pool.dual[0] > 100
    assert (root.bound, root.least_shortfall) == (100, 0)


def test_a_bound_takes_a_minimum_for_a_positive_dual_and_a_maximum_for_a_negative():
    demand = WardProblem(plain_ward("A", 1, [], [Cover(0, WORK, 2, 9, 5, 9)])).packed.demand
    bounds = [lagrangian_bound(demand, np.array([10.5]), np.array([dual]), 1) for dual in (3, -1)]
    assert bounds == [17, 6]
    assert lagrangian_bound(demand, np.array([math.inf]), np.array([0.0]), 1) == -math.inf


def test_urgency_can_outbid_the_dearest_row():
    urgency = Urgency(dear_gap().packed)
    draws = urgency.draw(200, rng())
    assert 900 < draws.max() <= urgency.most
    assert urgency.least <= draws.min() < 1.2 * urgency.least


def test_a_rebuild_cools(monkeypatch):
    seen, apply = [], WardRebuilder.apply

    def noting(self, strings, temperature, chance):
        seen.append(temperature)
        return apply(self, strings, temperature, chance)

    monkeypatch.setattr(WardRebuilder, "apply", noting)
    problem = WardProblem(random_ward(1, people=5, days=14, hard=0))
    settings = SMALL | {"relax_share": 0}
    boa.solve(problem, generations=30, runs=1, jobs=1, settings=settings)
    assert seen[-12:] == sorted(seen[-12:], reverse=True)
    assert seen[-1] < 0.3 * max(seen) < problem.packed.cost_scale


def rebuilt(problem, start, move, temperature, rounds=20):
    """The ranks that the current roster goes through, under rules of one move."""
    alphabet, chance = problem.rules().rebuild, rng()
    rebuilder = problem.rebuilder(alphabet, problem.settings(SMALL))
    rebuilder.start(np.array(start, np.int8), chance)
    rules = [at for at, rule in enumerate(alphabet.rules) if (rule.move or "plan") == move]
    ranks = [rebuilder.current().rank]
    for _ in range(rounds):
        rebuilder.propose(1, chance)
        strings = chance.choice(rules, (1, len(rebuilder.space.stages))).astype(np.int32)
        rebuilder.apply(strings, temperature, chance)
        ranks.append(rebuilder.current().rank)
    assert rebuilder.best().rank <= min(ranks)
    return ranks


@pytest.mark.parametrize("move", ["plan", "swap"])
def test_a_move_worsens_the_roster_only_while_it_is_hot(move):
    problem = WardProblem(random_ward(4, people=4, days=14, hard=0))
    start = rng().integers(3, size=(4, 14))
    cold, hot = (rebuilt(problem, start, move, heat, 60) for heat in (1e-6, 1e4))
    assert cold == sorted(cold, reverse=True)
    assert cold[-1] < cold[0]
    assert any(earlier < later for earlier, later in pairwise(hot))


def test_a_transfer_moves_hours_between_far_days():
    shifts = Total(0, (0, 1), least=3, most=3, label="hours")
    cover = [Cover(day, WORK, 1, 10) for day in range(67, 70)]
    problem = WardProblem(plain_ward("A", 70, [shifts], cover))
    start = [[1] * 3 + [OFF] * 67]
    assert rebuilt(problem, start, "plan", 1e-6, 1)[-1] == (0, 0, 30)
    assert rebuilt(problem, start, "transfer", 1e-6, 300)[-1] == (0, 0, 0)


def test_a_row_is_not_planned_past_a_hard_maximum_to_close_a_gap():
    cover = [Cover(0, WORK, 2, 5000, is_minimum=True), Cover(0, WORK, 0, 0, 1, HARD)]
    problem = WardProblem(plain_ward("AB", 1, [], cover))
    assert rebuilt(problem, [[1], [1]], "plan", 1.0)[-1] == (0, 1, 5000)


def test_a_dive_is_unbiased_during_its_lp_and_then_ever_more_biased():
    dives = Dives(opened(dear_gap())[0])
    biases = [dives.pressures.at(way, False)[0] for way in (-0.4, -0.01, 0.0, 0.7, 1.0, 1.5)]
    assert biases[:2] == [0, 0]
    assert all(earlier < later for earlier, later in pairwise(biases[1:]))


def test_the_mean_field_cools_and_then_rounds():
    problem, steps = dear_gap(), []
    field = MeanField(problem.packed, problem.settings(SMALL))
    for field.depth in (0.0, 0.2, 0.35, 1.0):
        steps.append((field._smoothing, field._bias))
    smoothing, bias = zip(*steps, strict=True)
    assert smoothing[0] > smoothing[1] > smoothing[2] == smoothing[3]
    assert 0 == bias[1] < bias[2] < bias[3]


def test_a_sweep_of_windows_overlaps_and_covers_the_open_days():
    windows, chance = Windows(5, 100, dear_gap().settings({})), rng()
    windows.round_work[1:] = 1e18
    spans = []
    while (not spans or windows.starts) and windows.move_on(0.0, chance):
        spans.append(windows.current)
    spans.sort()
    assert (spans[0][0], spans[-1][1]) == (5, 100)
    assert all(later[0] <= earlier[1] for earlier, later in pairwise(spans))


def test_the_first_dives_are_quick_whatever_the_budget():
    windows, rounds = Windows(0, 14, dear_gap().settings({})), []
    for _ in range(5):
        windows.move_on(0.0, rng())
        rounds.append(round(windows.rounds))
    assert rounds == [40, 80, 150, 162, 175]


def test_a_rough_roster_is_polished_before_the_next_dive():
    problem, steps = WardProblem(random_ward(2, people=12, days=28, hard=0, dearest=9)), []
    boa.solve(problem, generations=120, runs=1, stop=lambda now: steps.append(now.step))
    assert ("rebuild", "dive") in pairwise(steps)


@pytest.mark.parametrize("is_minimum", [False, True])
def test_rebuilds_go_to_short_days_and_are_urgent_only_at_a_gap(is_minimum):
    problem = WardProblem(plain_ward("A", 200, [], [Cover(90, WORK, 1, 9, is_minimum=is_minimum)]))
    rebuilder = problem.rebuilder(problem.rules().rebuild, problem.settings(SMALL))
    rebuilder.start(np.zeros((1, 200), np.int8), rng())
    rebuilder.propose(400, rng())
    is_there = (rebuilder.parts.start <= 90) & (rebuilder.parts.end > 90)
    is_urgent = rebuilder.parts.urgency > 0
    assert is_there.mean() == pytest.approx(0.53, abs=0.08)
    assert is_urgent.mean() == pytest.approx(0.25 * is_minimum, abs=0.06)
    assert is_there[is_urgent].all()


def test_a_weekend_has_a_price_while_one_outside_the_window_is_short():
    sheets = {"cover": [Cover(12, WORK, 1, 100)], "weekends": (range(5, 7), range(12, 14))}
    problem = WardProblem(plain_ward("A", 14, [Weekends(0, most=1, label="weekends")], **sheets))
    root, idle = opened(problem)
    assert not root.master.weekend_prices.any()
    root.master.open(idle.schedule, 0, 7)
    assert root.master.weekend_prices.max() == 20


def test_mending_covers_the_open_days_and_favours_the_kind_of_part_that_gains():
    windows, chance = Windows(7, 63, dear_gap().settings({})), rng()
    mending, seen, kinds = Mending(windows, 20), set(), []
    for _ in range(60):
        people = mending.take_part(0.0, chance)
        assert len(set(people)) == 20 * mending.kinds[mending.kind].share_of_people
        seen |= set(range(*windows.current)) if windows.length == 14 else set()
        kinds.append(mending.kind)
        windows.work += 1
        mending.note_part(mending.kind == 1 and kinds.count(1) % 7 == 0)
    assert seen == set(range(7, 63))
    assert np.bincount(kinds).argmax() == 1
    assert np.bincount(kinds).min() >= 5


def test_a_part_changes_only_its_own_people_and_days():
    problem, chance = WardProblem(random_ward(3, people=6, days=21, hard=0)), rng()
    master = opened(problem)[0].master
    start = chance.integers(3, size=(6, 21)).astype(np.int8)
    master.open(start, 5, 19, np.array([1, 4]))
    for _ in range(200):
        master.iterate(0.5, 0.0, True, chance)
    people, days = np.nonzero(master.heaviest() != start)
    assert set(people) == {1, 4}
    assert 5 <= days.min() <= days.max() < 19


def test_gaps_get_cheaper_until_a_dive_leaves_more_of_them():
    master = opened(dear_gap())[0].master
    pressures, discounts = Pressures(master, dear_gap().settings({})), []
    for gaps in (3, 3, 4, 4, 4):
        pressures.note_dive(gaps)
        pressures.prepare_sweep(1, 3, 3, master.gap_prices)
        discounts.append(pressures.discount)
    assert discounts == pytest.approx([0.2, 0.04, 0.2, 1, 1])
    pressures.note_dive(0)
    pressures.prepare_sweep(1, 0, 0, master.gap_prices)
    assert pressures.discount == 1


def test_a_bound_charges_in_full_for_the_gaps_that_are_certain():
    problem = WardProblem(plain_ward("A", 1, [], [Cover(0, WORK, 3, 1000, is_minimum=True)]))
    (root, idle), chance = opened(problem), rng()
    while not root.done:
        root.master.discount_gaps(0.1)
        root.advance(idle, 0.0, chance)
    assert root.least_shortfall == 2
    assert 1900 < root.bound <= 2000
