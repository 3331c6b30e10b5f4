import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boa.blackbox import Engine, Variables, record
from boa.blackbox.strategies import rest
from tests.blackbox.searching import calls_by, search, tables, traps

MIXED = Variables((3, 3, 3, 20, 20), 4, (None, None, None, *[tuple(range(20))] * 2))


def mixed_cost(point):
    return float(np.sin(point @ np.arange(1, 10)) + (point[3] - 7) ** 2)


def test_a_seed_fixes_the_course_however_the_answers_are_split():
    one, other = Engine(MIXED, 3, 2000), Engine(MIXED, 3, 2000)
    for _ in range(60):
        points = one.ask(5)
        assert (other.ask(5) == points).all()
        one.tell(points, list(map(mixed_cost, points)))
        for point in points:
            other.tell([point], [mixed_cost(point)])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 3), max_size=4), st.integers(0, 3), st.integers(0, 99))
def test_late_lost_and_failed_answers_never_make_it_repeat_or_miss_a_point(sizes, items, seed):
    variables, rng = Variables((2, *sizes), items), np.random.default_rng(seed)
    engine, asked, out = Engine(variables, seed, 5000, may_repeat=False), [], []
    while len(points := engine.ask(int(rng.integers(1, 5)))):
        asked += map(tuple, points.tolist())
        out += list(points)
        rng.shuffle(out)
        while out and rng.random() < 0.7:
            engine.tell([out.pop()], [rng.choice([1.0, 2.0, 5.0, np.nan, np.inf])])
    assert len(set(asked)) == len(asked) == 2 * np.prod(sizes) * [1, 1, 2, 6][items]


def test_it_goes_on_from_points_that_it_did_not_ask_for():
    best = np.random.default_rng(0).integers(6, size=60)
    engine, start = Engine(Variables((6,) * 60), budget=400), best.copy()
    start[:3] = (start[:3] + 1) % 6
    engine.tell([start], [3])
    costs = []
    while len(costs) < 200:
        points = engine.ask()
        engine.tell(points, own := (points != best).sum(axis=1))
        costs += own.tolist()
    assert np.median(costs) < 10


def test_a_barred_choice_is_never_asked_for():
    prior = [np.array([0.0, 1, 1])] * 12
    engine = search(Variables((3,) * 12), np.sum, 1100, prior=prior)
    assert engine.record.points.min() == 1 and engine.best.cost == 12


def test_a_full_record_keeps_its_best_and_its_latest(monkeypatch):
    monkeypatch.setattr(record, "MOST_ROWS", 500)
    engine = search(Variables((4,) * 30), tables((4,) * 30, 60, 3)[0], 2000)
    assert engine.record.rows < 600 and engine.record.numbers[-1] == engine.record.total - 1
    assert engine.record.costs.min() == engine.best.cost


@pytest.mark.parametrize("count", [None, 16])
def test_probing_solves_traps_and_names_exactly_their_pairs(count):
    cost, pairs = traps(12)
    engine = search(Variables((2,) * 48), cost, 2500, count=count)
    model = engine.model()
    assert engine.best.cost == 0 and model.interactions() == engine.network.interactions == pairs
    assert model.explained == pytest.approx(1)


def test_probing_copies_a_table_that_many_pairs_share():
    one, other = np.arange(30), np.add.outer([1, 7], np.arange(30)) % 30
    engine = search(Variables((5,) * 30), lambda p: (p[one] == p[other]).sum(), 1500)
    assert len(engine.probing.tracing.copied) > 50 and len(engine.model().interactions()) == 60


def test_probing_spends_little_where_everything_interacts():
    weights = np.random.default_rng(0).normal(size=(5, 60))
    engine = search(Variables((2,) * 60), lambda p: np.cos(weights @ p).sum(), 3000)
    assert 0 < calls_by(engine, "probing") < 150


def test_the_pyramid_mixes_blocks_that_are_too_wide_to_measure():
    places = np.random.default_rng(0).permutation(32)

    def hierarchy(point):
        return sum(
            w * np.ptp(point[places].reshape(-1, w), axis=1).sum() for w in (2, 4, 8, 16, 32)
        )

    engine = search(Variables((2,) * 32), hierarchy, 100_000, until=0)
    assert engine.record.total < 3000


def test_numbers_are_searched_as_numbers():
    rng = np.random.default_rng(0)
    axes, best = rng.normal(size=(6, 6)), rng.integers(100, 900, 6)
    variables = Variables((1000,) * 6, numbers=(tuple(range(1000)),) * 6)
    engine = search(variables, lambda p: ((axes @ (p - best)) ** 2).sum(), 1500, until=0)
    assert engine.best.cost == 0 and engine.record.total < 500


def test_a_tour_round_a_circle_is_found():
    places = np.exp(2j * np.pi * np.random.default_rng(0).permutation(20) / 20)
    engine = search(Variables((), 20), lambda o: abs(places[o] - places[np.roll(o, 1)]).sum(), 1200)
    assert engine.best.cost == pytest.approx(40 * np.sin(np.pi / 20))


def test_hard_rules_are_kept_at_the_least_cost():
    worth = np.random.default_rng(0).permutation(30)
    engine = search(Variables((2,) * 30), lambda p: (-worth @ p, max(0, p.sum() - 5)), 1500)
    assert engine.best[1:] == (-sum(range(25, 30)), 0)


def test_a_small_budget_goes_to_the_gaussian_process():
    best = np.random.default_rng(0).integers(3, size=12)
    engine = search(Variables((3,) * 12), lambda p: np.sqrt((p != best).sum()), 70, until=0)
    assert engine.best.cost == 0
    assert calls_by(engine, "Gaussian process") > calls_by(engine, "annealing")


def test_with_noise_it_recommends_by_expected_cost():
    rng = np.random.default_rng(0)
    best = rng.integers(2, size=30)
    engine = search(Variables((2,) * 30), lambda p: (p != best).sum() + 2 * rng.normal(), 2000)
    assert (engine.best.point == best).all() and engine.noise == pytest.approx(2, rel=0.2)
    assert abs(engine.best.cost) < 2 < -engine.record.costs.min()
    assert not engine.model().interactions() and not engine.network.interactions


def test_the_survey_lowers_the_odds_of_a_rule_that_is_poor_everywhere():
    engine = search(Variables((4,) * 40), lambda p: (p == 2).sum() + np.sin(p.sum()), 1200)
    odds = engine.board.layout.odds.reshape(40, 4)
    assert (odds[:, 2] < 0.2).all() and (odds[:, [0, 1, 3]] > 0.5).all()


def test_the_faster_strategy_gets_more_of_the_budget():
    engine = Engine(Variables((), 10), budget=5000)
    fast, slow = engine.annealing, next(s for s in engine._sharing.strategies if s.name == "niches")
    for strategy, spent, fitness in (fast, 100, 9), (fast, 500, 5), (slow, 500, 9):
        strategy.spent = spent
        strategy.note_best(np.arange(10), fitness)
    weights = engine._sharing.weights()
    assert weights[fast] > 10 * weights[slow] > 0


def test_points_that_a_full_record_forgot_do_not_count_towards_a_proof(monkeypatch):
    monkeypatch.setattr(record, "MOST_ROWS", 300)
    monkeypatch.setattr(rest, "MOST_LISTED", 300)
    engine = search(Variables((2,) * 10), np.sum, 2500, learning=False)
    assert engine.record.distinct > 2**10 and not engine.is_complete
