"""Strict tiers, numbers as priorities, and costs that grow with the square."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boa
from boa.domains.ward.sheets.priorities import Importance, Priority, importance
from boa.model.findings import Severity

FIRST, DAY = "2027-03-01", boa.ShiftType("D", "08:00", "16:00")
Rule = boa.WorkRule


def ward(names, days, rules, cover=None, **more):
    return boa.ward(
        FIRST,
        f"2027-03-{days:02}",
        staff=[boa.Employee(name) if isinstance(name, str) else name for name in names],
        shifts=[DAY],
        cover=[cover or boa.Requirement("D", 1)],
        rules=[*rules, Rule("fair hours", priority="off")],
        **more,
    )


def rows(*typed):
    return np.array([[cell == "D" for cell in row] for row in typed], np.int8)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Tier 2", Importance(Priority.HIGH, "tier 2")),
        ("tier2: 50", Importance(Priority.HIGH, "tier 2", 50)),
        ("tier 2, 50 points, squared", Importance(Priority.HIGH, "tier 2", 50, True)),
        ("tier 1 300", Importance(Priority.HIGH, "tier 1", 300)),
        ("HIGH: 5", Importance(Priority.HIGH, "high", 5)),
        ("low (squared)", Importance(Priority.LOW, squared=True)),
        ("squared", Importance(Priority.MEDIUM, squared=True)),
        ("75 squared", Importance(Priority.MEDIUM, "", 75, True)),
        ("75 points", Importance(Priority.MEDIUM, "", 75)),
        (75.0, Importance(Priority.MEDIUM, "", 75)),
    ],
)
def test_priorities_as_people_type_them(typed, meant):
    assert importance(typed) == meant


@pytest.mark.parametrize(
    "typed",
    ["tier 0", "tier 10", "tier", "low: 5", "must, squared", -1, 2.5, 100_001, "hihg", "5x"],
)
def test_a_bad_priority_is_refused_with_its_place(typed):
    with pytest.raises(boa.InputError, match="priority"):
        ward("A", 2, [Rule("most shifts", 1, priority=typed)])


@pytest.mark.parametrize(
    "more",
    [
        {"rules": [Rule("most in a row", 1, priority="low, squared")]},
        {"rules": [Rule("most weekends in any 2 weeks", 1, priority="squared")]},
        {"rules": [], "requests": {"A": {FIRST: "like off (low, squared)"}}},
        {"rules": [], "requests": {"A": {FIRST: "D (2)"}}},
        {"rules": [], "weights": {"wish": "low"}},
    ],
)
def test_what_cannot_take_a_priority_says_so(more):
    with pytest.raises(boa.InputError):
        ward("A", 2, **more)


def test_costs_are_shown_in_points_and_ranked_by_tier():
    rules = [
        Rule("never works", who="B", shifts="D", priority="tier 2: 7"),
        Rule("never works", who="C", shifts="D", priority="high"),
        Rule("never works", who="E", shifts="D", priority=100_000),
    ]
    problem = ward("ABCE", 1, rules, requests={"A": {FIRST: "like off (tier 1: 1)"}})
    scores = [problem.score(np.eye(4, dtype=np.int8)[:, [at]]) for at in range(4)]
    assert [score.cost for score in scores] == [1, 7, 200, 100_000]
    assert scores[1].tiers == {"tier 1": 0, "tier 2": 7, "high": 0}
    assert [finding.cost for finding in scores[0].of(Severity.WISH)] == [1]
    gap = problem.score(np.zeros((4, 1), np.int8))
    assert gap.cost == 5_000
    assert gap.rank > scores[0].rank > scores[1].rank > scores[2].rank > scores[3].rank


def dominoes(priority):
    """B's wish can be granted only if A works every day, which costs 784,000 points."""
    rules = [
        Rule("always followed by", "D", who="A", shifts="D"),
        Rule("most shifts", 0, who="A", priority="1000, squared"),
    ]
    return ward("AB", 28, rules, requests={"B": {FIRST: f"like off ({priority})"}})


@pytest.mark.parametrize("limit", [{"generations": 40}, {"evaluations": 2_000}])
def test_no_sum_of_points_outweighs_a_tier(limit):
    problem = dominoes("high")
    granted, refused = (problem.score(rows(a * 28, b * 28)) for a, b in ("D.", ".D"))
    assert granted.cost + granted.steering > refused.cost + refused.steering  # The weights mislead.
    result = boa.solve(problem, jobs=1, **limit)
    assert (result.score.tiers, result.cost) == ({"high": 0}, 784_000)


def test_no_stage_is_prepared_that_would_have_no_time_to_search(monkeypatch):
    problem = dominoes("high")
    monkeypatch.setattr("boa.search.solve.thread_time", iter([0, 100]).__next__)
    monkeypatch.setattr(type(problem), "holding_tiers", lambda *_: pytest.fail("prepared"))
    result = boa.solve(problem, time=100, evaluations=200, jobs=1)
    assert result.feasible
    assert result.score.tiers["high"]


def test_a_tier_is_not_outweighed_by_the_next():
    rules = [
        Rule("always followed by", "D", who="A", shifts="D"),
        Rule("most shifts", 0, who="A", priority="tier 2, squared"),
        Rule("most shifts", 0, who="A", priority="low"),
    ]
    problem = ward("AB", 28, rules, requests={"B": {FIRST: "like off (tier 1)"}})
    result = boa.solve(problem, generations=60, jobs=1)
    assert result.score.tiers == {"tier 1": 0, "tier 2": 200 * 28**2}


def test_a_number_is_traded_where_a_tier_is_not():
    assert boa.solve(dominoes("100000 points"), generations=40, jobs=1).cost == 100_000


def test_a_start_is_not_given_up_for_a_lower_sum():
    start = rows("D" * 28, "." * 28)
    result = boa.solve(dominoes("tier 1"), start=start, stop=lambda now: now.cost < 1e5, jobs=1)
    assert result.score.tiers == {"tier 1": 0}


def test_the_least_sum_is_not_called_optimal_while_a_tier_may_be_better():
    until_proved = {"generations": 40, "stop": lambda now: now.cost <= now.bound}
    result = boa.solve(dominoes("high"), jobs=1, **until_proved)
    assert not (result.optimal and result.score.tiers["high"])


def test_a_weight_may_have_a_tier():
    cover = boa.Requirement("D", 0, ideal=1)
    rules = [Rule("never works", shifts="D", priority="high")]
    for weights, worked in (({}, 0), ({"below ideal": "tier 1"}, 2)):
        problem = ward("A", 2, rules, cover, weights=weights)
        assert boa.solve(problem, generations=10, jobs=1).solution.sum() == worked


def test_a_lower_tier_is_no_exception_to_a_higher():
    rules = [Rule("most shifts", 1, priority="tier 1"), Rule("most shifts", 3, "A", priority="low")]
    assert ward("AB", 2, rules).score(rows("DD", "..")).tiers == {"tier 1": 200}


PRIORITIES = st.sampled_from(["tier 1: 1", "tier 2: 3", "tier 2: 90000", "high", 100_000, "low"])
LIMITS = st.sampled_from(
    [("most shifts", 1), ("fewest shifts", 3), ("most in a row", 1), ("target hours", 12)]
)


@settings(max_examples=15, deadline=None)
@given(st.lists(st.tuples(LIMITS, st.sampled_from("AB"), PRIORITIES), min_size=3, max_size=6))
def test_the_search_finds_the_best_roster_tier_by_tier(drawn):
    problem = ward("AB", 3, [Rule(*limit, who, priority=p) for limit, who, p in drawn])
    every = [np.reshape(cells, (2, 3)) for cells in product((0, 1), repeat=6)]
    scores = [problem.score(roster) for roster in every]
    result = boa.solve(problem, generations=60, jobs=1)
    assert result.score.rank == min(score.rank for score in scores)


@pytest.mark.parametrize(
    ("rule", "value", "costs"),
    [
        ("most shifts", 1, (30, 90)),
        ("most hours", 16, (160, 2560)),
        ("most shifts in any 7 days", 3, (40, 40)),
        ("most shifts in a week", 2, (20, 40)),
        ("fewest shifts in a week", 6, (20, 40)),
        ("most hours in any 4 days", 16, (240 + 80, 640 * 2 + 2560)),
    ],
)
def test_a_limit_costs_by_the_square_if_it_is_asked_to(rule, value, costs):
    for priority, cost in zip((10, "10, squared"), costs, strict=True):
        problem = ward("A", 7, [Rule(rule, value, priority=priority)], boa.Requirement("D", 0))
        score = problem.score(rows("DDDD..."))
        assert score.costs[rule.partition(" in any")[0]] == cost
        rebuilder = problem.rebuilder(problem.rules().rebuild, problem.settings({}))
        rebuilder.start(rows("DDDD..."), np.random.default_rng(0))
        assert rebuilder.current().cost == score.cost


def test_a_target_spreads_what_cannot_be_avoided():
    problem = ward("ABC", 6, [Rule("target days off", 4)], boa.Requirement("D", 2))
    result = boa.solve(problem, generations=30, jobs=1)
    assert result.solution.sum(axis=1).tolist() == [4, 4, 4]
    assert result.score.costs["target days off"] == 3 * 2**2 * 40


@pytest.mark.parametrize(
    ("rule", "value", "on_target"),
    [("target days off", 8, [15]), ("target shifts", 20, [15]), ("target hours", 144, [13, 14])],
)
def test_a_target_shrinks_with_leave(rule, value, on_target):
    leave = {f"2027-03-{day}": "leave" for day in range(22, 29)}
    rules = [Rule(rule, value, priority="must")]
    problem = ward("A", 28, rules, boa.Requirement("D", 0), requests={"A": leave})
    kept = [n for n in range(22) if problem.score(rows(("D" * n).ljust(28))).feasible]
    assert kept == on_target


@pytest.mark.parametrize(
    "rules",
    [
        [Rule("target days off", 1, priority="must"), Rule("most in a row", 2)],
        [Rule("target hours", 20, priority="must")],
        [Rule("fewest hours in a week", 32), Rule("most shifts in a week", 3)],
    ],
)
def test_musts_that_cannot_hold_are_named(rules):
    result = boa.solve(ward("A", 7, rules, boa.Requirement("D", 0)), generations=5, jobs=1)
    assert not result.feasible
    assert all(rule.rule in " ".join(result.impossibilities) for rule in rules)
