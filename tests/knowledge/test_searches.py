"""`explain` on searches by the default method: planted effects are said once, with their size."""

import re
from itertools import pairwise

import numpy as np
import pytest

import boa
from boa.blackbox import Variables, fit_model
from boa.knowledge import merge_networks, read_patterns, write_patterns
from boa.knowledge.modelled.generality import most_general
from boa.report import render_report

KINDS = ("senior", "junior") * 6


def solved(cost, stages=12, rules="ABC", evaluations=700, seed=0, **declared):
    problem = boa.CustomProblem(stages, rules, cost, **declared)
    return boa.solve(problem, evaluations=evaluations, runs=1, jobs=1, seed=seed)


@pytest.mark.parametrize(
    ("cost", "sentence"),
    [
        (lambda s: s.count("C"), "C is worse than [AB] at every stage. .* by 2."),
        (lambda s: s[::2].count("C"), "C is worse than [AB] at stages of the kind 'senior'. .* 2."),
        (lambda s: s[6] == "C", "For 'stage 7', . and . are best. The cost is higher by 2 with C."),
        (lambda s: list(pairwise(s)).count(("A", "B")), "B does worse straight after A. .* by 2."),
        (lambda s: s[1] != s[8], "'stage 2' and 'stage 9' do better when they agree, .* by 2."),
    ],
)
def test_a_planted_effect_is_said_once_at_its_level(cost, sentence):
    (pattern,) = boa.find_patterns([solved(lambda string: 2.0 * cost(string), kinds=KINDS)])
    assert re.fullmatch(sentence, str(pattern))
    assert pattern.effect == pytest.approx(2)


def test_a_trap_is_one_finding_whose_best_choices_are_not_advised_against():
    def trap(string):
        ones = string[:4].count("B")
        return 0 if ones == 4 else 1 + ones

    group, *alone = boa.explain(solved(trap, 8, "AB", 200)).patterns
    assert group.stages == ("stage 1", "stage 2", "stage 3", "stage 4")
    assert "(B, B, B, B)" in str(group)
    assert alone and all("goes against" in str(each) and not each.fix for each in alone)


@pytest.mark.parametrize(
    ("cost", "items", "sentence"),
    [
        (lambda o: o.index("c") > o.index("a"), {"c", "a"}, "Putting 'c' anywhere before 'a' low"),
        (lambda o: abs(o.index("c") - o.index("a")) > 1, {"c", "a"}, "'a' next to 'c' lowers"),
        (lambda o: o[2] != "e", {"e"}, "'e' does best in place 3"),
    ],
)
def test_an_order_is_explained_in_its_own_terms(cost, items, sentence):
    result = solved(lambda _, order: 3.0 * cost(order), 0, [], 400, order=list("abcdefgh"))
    _, pattern = boa.explain(result).patterns
    assert set(pattern.items) == items and sentence in str(pattern)
    assert pattern.effect == pytest.approx(3, abs=0.1)


def test_noise_gives_nothing_and_the_report_says_so():
    rng = np.random.default_rng(0)
    result = solved(lambda string: rng.normal())
    found, page = boa.explain(result), render_report(result)
    assert (found.explained, found.patterns, found.network.edges) == (0, [], [])
    assert "No model predicted the cost" in page and page.count("<img") == 1


def test_hard_rules_are_explained_apart_and_the_best_string_decides_the_advice():
    result = solved(lambda s: (-s.count("C"), s.count("C")), constrained=True)
    cost, rules = boa.explain(result).accounts
    assert {(p.than, p.measure) for p in cost.patterns} == {("C", "cost")}
    assert [(p.avoids, p.measure) for p in rules.patterns] == [(("C",), "violation")]
    used = set(result.schedule)
    assert not any(pattern.fix and set(pattern.avoids) >= used for pattern in cost.patterns)


def test_what_runs_share_survives_saving_and_steers_a_search(tmp_path):
    def run(seed):
        def rent(string):
            return -5 * string.count("C") - 40 * (string[seed] == "A")

        result = solved(rent, evaluations=200, seed=seed, measure="rent", maximise=True)
        boa.save_run(result, tmp_path / "a.run")
        saved = boa.load_run(tmp_path / "a.run")
        assert seed or str(boa.explain(saved)) == str(boa.explain(result))
        return saved

    (pattern,) = patterns = boa.find_patterns(map(run, range(3)))
    assert (pattern.avoids, pattern.effect, pattern.agreeing) == (("C",), -5, 3)
    write_patterns(patterns, tmp_path / "known.toml")
    assert read_patterns(tmp_path / "known.toml") == patterns
    problem = boa.CustomProblem(12, "ABC", lambda string: string.count("C"))
    advice = boa.load_advice(tmp_path / "known.toml")
    assert boa.solve(problem, evaluations=4, runs=1, advice=advice).cost == 0


def test_a_searchs_own_choices_do_not_take_the_credit_for_its_progress():
    """Each C costs 1, and for no reason that a model can see, one string's kin cost 30 less."""
    rng, variables = np.random.default_rng(0), Variables((3,) * 60)
    drawn = (rng.gamma(0.5, size=(80, 1, 3)) / rng.exponential(size=(80, 60, 3))).argmax(axis=2)
    kin = np.where(rng.random((600, 60)) < 0.02, rng.integers(3, size=(600, 60)), drawn[0])
    points, is_random = np.vstack([drawn, kin]), np.arange(680) < 80
    costs = (points == 2).sum(axis=1) + rng.normal(0, 6, 680) - 30 * ~is_random
    model, *_ = most_general(fit_model(variables, points, costs), points, costs, is_random)
    for effect in model.effects():
        assert effect.table[2] - effect.table[:2].mean() == pytest.approx(1, abs=0.2)
    assert len(model.effects()) == 60


def test_an_optimiser_and_its_table_of_trials_can_be_explained():
    optimiser = boa.Optimiser({"size": range(1, 60), "mode": ["a", "b", "c"]})
    for _ in range(60):
        tried = optimiser.ask()
        optimiser.tell(tried, (tried["size"] - 20) ** 2 + 300 * (tried["mode"] != "b"))
    for source in (optimiser, optimiser.trials()):
        found = boa.explain(source)
        assert [pattern.stages for pattern in found.patterns][:2] == [("size",), ("mode",)]
        assert found.effect("mode").idxmin() == "b"


def test_stages_with_their_own_rules_keep_them_in_a_merged_prior():
    rules = [["a", "b", "c"], ["x", "y"]] * 5
    result = solved(lambda s: sum(rule not in "by" for rule in s), 10, rules, 200)
    prior = merge_networks([result])
    assert prior.table("stage 2").loc["always"].round(1).to_dict() == {"x": 0, "y": 1}
