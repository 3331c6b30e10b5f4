from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pytest

import boa
from boa.knowledge import find_patterns, merge_networks
from boa.model.steps import Outcomes
from boa.network import Guidance
from boa.search.bandit import Bandit, Earnings

RULES = ["Cheapest", "Cover", "Random"]


def runs_of(cost, stages=8, kinds=(), seed=0, runs=8, **options):
    problem = boa.CustomProblem(stages, RULES, cost, kinds=kinds, microseconds=10)
    settings = {"population": 60, "selection": "truncation"}
    options = {"method": "boa", "generations": 25, "settings": settings, **options}
    return boa.solve(problem, seed=seed, runs=runs, jobs=1, **options)


def sentences(*runs):
    return [pattern.sentence for pattern in find_patterns(runs)]


def test_a_planted_stage_is_found_and_those_that_drift_are_not():
    (pattern,) = find_patterns([runs_of(lambda string: string[2] != "Cover")])
    assert pattern.sentence == "When building, stage 'stage 3' nearly always takes Cover."
    assert (pattern.agreeing, pattern.searches, pattern.fix) == (8, 8, True)
    assert pattern.support > 0.9


def test_a_rule_to_avoid_is_made_rare_and_never_barred():
    patterns = find_patterns([runs_of(lambda string: string.count("Random"))])
    assert {(each.avoids, each.odds) for each in patterns if each.fix} == {(("Random",), 0.02)}


def test_a_kind_is_found_across_a_family_and_carries_over_as_a_prior():
    def ward(seed):
        kinds = np.random.default_rng(seed).permutation(["senior"] * 3 + ["junior"] * (4 + seed))

        def cost(string):
            return sum(r != "Cover" for r, k in zip(string, kinds, strict=True) if k == "senior")

        return runs_of(cost, len(kinds), kinds, seed, runs=2)

    runs = [ward(seed) for seed in range(4)]
    strong = [pattern.sentence for pattern in find_patterns(runs) if pattern.fix]
    assert strong == ["When building, stages of the kind 'senior' nearly always take Cover."]
    space = boa.Space(("A", "B"), tuple(RULES), kinds=("junior", "senior"))
    start = boa.load_advice(prior=merge_networks(runs)).guidance(space, "build").start
    assert start.marginals().loc["B", "Cover"] > 0.75 > start.marginals().loc["A", "Cover"]


def test_a_planted_sequence_is_found():
    def network(seed):
        rng = np.random.default_rng(seed)
        pieces = ([0] * rng.integers(2, 4) + [1] + [2] * rng.integers(3) for _ in range(12))
        string = np.concatenate(list(pieces))[:30]
        return boa.fit_network([string] * 100, rules=RULES)

    expected = "When building, Cover nearly always comes after two or three Cheapest in a row."
    assert expected in sentences(*map(network, range(6)))


def test_a_sequence_that_searches_learn_is_found():
    def cost(string):
        runs = [(rule, len(list(run))) for rule, run in groupby(string)]
        pairs = pairwise(runs)
        return -sum(run == ("Cheapest", 2) and after == "Cover" for run, (after, _) in pairs)

    found = find_patterns([runs_of(cost, stages=14, generations=40)])
    assert [(p.takes, max(p.times)) for p in found if p.after == "Cheapest"] == [(("Cover",), 2)]


def rebuilt(seed, chances, work):
    """A run whose rebuild rules improve with these chances, for seniors and for juniors."""
    rng = np.random.default_rng(seed)
    kind = boa.Context("kind", ("senior", "junior"), (0, 1, 2))
    bandit = Bandit(
        boa.Space(tuple("abc"), ("Keep", "Cover", "Swap"), (kind,)), boa.Settings(), Guidance()
    )
    for _ in range(60):
        context = rng.integers(2, size=(300, 1), dtype=np.int32)
        strings = bandit.network.sample(300, rng, context)
        reward = 5.0 * (rng.random(strings.shape) < np.array(chances)[context, strings])
        bandit.observe(context)
        bandit.learn(strings, context, Outcomes(reward, np.take(work, strings)))
    run = runs_of(lambda string: 0, seed=seed, runs=1, generations=1)
    search = replace(
        run.searches[0],
        networks={"rebuild": bandit.network},
        time_shares=bandit.time_shares(),
        earnings=Earnings(*bandit.ledger, *bandit.reward_moments),
    )
    return replace(run, searches=[search])


def test_a_rebuild_pattern_names_its_context_and_is_fixed_only_on_request():
    runs = [
        rebuilt(seed, [[0.002, 0.5, 0.002], [0.5, 0.002, 0.002]], [1.0] * 3) for seed in range(4)
    ]
    sentence = "When rebuilding where kind is 'senior', stages nearly always take Cover."
    for asked in (False, True):
        found = find_patterns(runs, fix_rebuild=asked)
        assert {p.sentence: p.fix for p in found}[sentence] == asked


def test_a_rebuild_rule_that_is_merely_quick_is_no_knowledge():
    assert sentences(*(rebuilt(seed, [[0.05] * 3] * 2, [1.0, 30, 30]) for seed in range(6))) == []


@pytest.mark.parametrize("method", ["auto", "boa", "lcs"])
def test_runs_without_learning_yield_none(method):
    run = runs_of(
        lambda string: string.count("Random"), method=method, generations=4, learning=False
    )
    assert sentences(run) == []


def test_drift_yields_none_however_often_a_run_is_repeated():
    small = {"population": 10, "elite": 0, "smoothing": 0.01}
    drifted = [runs_of(lambda s: 0, runs=3, generations=n, settings=small) for n in range(30, 34)]
    assert drifted[0].networks["build"].marginals().max(axis=1).median() > 0.85
    assert sentences(*drifted) == []


def test_fully_drifted_networks_seldom_yield_a_pattern():
    rng = np.random.default_rng(0)
    space = boa.Space(tuple("abcdefghijkl"), ("X", "Y"), kinds=("p", "q", "r") * 4)

    def drifted():
        return boa.Network(space).fit(np.tile(rng.integers(2, size=12), (100, 1)))

    false = sum(bool(find_patterns([drifted() for _ in range(5)])) for _ in range(20))
    assert false <= 1


def test_what_a_run_was_told_is_no_evidence():
    advice = boa.load_advice([boa.knowledge.Pattern(stage="stage 1", takes=["Cover"])])
    assert sentences(runs_of(lambda string: 0, generations=3, advice=advice)) == []


def test_runs_with_other_rules_are_refused():
    with pytest.raises(boa.InputError, match="different build choices"):
        find_patterns([boa.fit_network(["ab", "aa"]), boa.fit_network(["xy", "yy"])])
