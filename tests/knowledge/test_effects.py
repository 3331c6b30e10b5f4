"""Planted effects are found, each once and with its size. Noise gives nothing."""

import re
import zlib

import numpy as np
import pytest

import boa
from boa.knowledge import write_patterns
from boa.knowledge.effects import effect_patterns
from boa.knowledge.evidence import weigh_learning
from boa.knowledge.experiment import RANK, Study
from boa.search.random_strings import RandomStrings

RULES = ("A", "B", "C")
SPACE = boa.Space(tuple(map(str, range(1, 41))), RULES, kinds=("senior", "junior") * 20)


def found(cost, seed=0, count=600, noise=1.0):
    """From strings of lopsided mixes, in which any two stages tend to agree."""
    rng, trials = np.random.default_rng(seed), RandomStrings()
    mixes = np.tile(rng.gamma(1, size=(count, 2, 3)), (1, 20, 1))
    strings = (mixes / rng.exponential(size=mixes.shape)).argmax(axis=2).astype(np.int32)
    costs = cost(strings) + noise * rng.normal(size=count)
    trials.hear(strings, costs, costs, np.ones(count, bool))
    return effect_patterns([Study(SPACE, "delay", False, [trials])], 0.85)


def follows(strings):
    return ((strings[:, :-1] == 0) & (strings[:, 1:] == 1)).sum(axis=1)


@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize(
    ("cost", "sentence"),
    [
        (lambda s: (s == 2).sum(axis=1), "C is worse than [AB]."),
        (
            lambda s: (s[:, ::2] == 2).sum(axis=1),
            "C is worse than [AB] at stages of the kind 'senior'.",
        ),
        (
            lambda s: (s[:, 36:] == 2).sum(axis=1),
            "C is worse than [AB] at stages in the last tenth .*",
        ),
        (lambda s: s[:, 6] == 2, "C is worse than [AB] at stage '7' .*"),
        (follows, "B does worse straight after A."),
        (lambda s: s[:, 10] != s[:, 30], "stages '11' and '31' do better when they agree."),
        (lambda s: s[:, 10] == s[:, 30], "stages '11' and '31' do better when they differ."),
    ],
)
def test_a_planted_effect_is_said_once_at_its_level(cost, sentence, noise):
    (pattern,) = found(lambda strings: 2.0 * cost(strings), noise=noise)
    assert re.fullmatch(f"When building, {sentence}", pattern.sentence)
    assert pattern.effect == pytest.approx(2, abs=0.4)


def test_an_exception_is_said_beside_the_general_finding():
    def cost(strings):
        return (strings != 0).sum(axis=1) + np.array([6, 0, 6])[strings[:, 6]]

    said = {(pattern.stage, *pattern.avoids, pattern.than) for pattern in found(cost)}
    assert said == {(None, "B", "A"), (None, "C", "A"), ("7", "A", "B"), ("7", "C", "B")}


def test_intervals_cover_the_true_effect():
    def covers(seed):
        worst, *_ = found(lambda s: np.array([0, 1, 3])[s].sum(axis=1), seed, 100, noise=10)
        return worst.interval[0] <= 3 <= worst.interval[1]

    assert sum(map(covers, range(20))) >= 18


def test_noise_seldom_gives_a_finding_however_heavy_its_tail():
    rng = np.random.default_rng(0)
    assert sum(bool(found(lambda s: rng.lognormal(0, 2, len(s)), n, 150)) for n in range(20)) <= 1


def test_a_cost_that_bends_with_the_mix_names_no_stage_and_no_pair():
    patterns = found(lambda strings: (strings == 0).sum(axis=1) ** 2 / 40)
    assert [p for p in patterns if p.stage or p.tenth or p.kind or p.is_pair] == []


def noise(string):
    return zlib.crc32("".join(string).encode()) / 2**32 + np.sin(
        zlib.adler32("".join(string).encode())
    )


def solved(cost, stages=24, runs=3, **declared):
    problem = boa.CustomProblem(stages, RULES, cost, microseconds=10, **declared)
    return boa.solve(problem, method="boa", evaluations=1200, runs=runs, jobs=1)


def test_a_saved_run_gives_knowledge_that_a_search_obeys(tmp_path):
    def rent(string):
        return -5 * string.count("C") + noise(string)

    boa.save_run(solved(rent, measure="rent", maximise=True), tmp_path / "a.run")
    (pattern,) = boa.find_patterns([boa.load_run(tmp_path / "a.run")])
    assert re.match(r"When building, C is worse than .\. Each use lowers the rent by", str(pattern))
    assert pattern.effect == pytest.approx(-5, abs=0.1)
    write_patterns([pattern], tmp_path / "known.toml")
    problem = boa.CustomProblem(24, RULES, lambda string: string.count("C"))
    advice = boa.load_advice(tmp_path / "known.toml")
    assert boa.solve(problem, method="boa", evaluations=20, runs=1, advice=advice).cost == 0


def test_a_search_of_noise_learns_nothing():
    run = solved(noise)
    assert boa.find_patterns([run]) == []
    assert not any(evidence.learned for evidence in weigh_learning(run).values())


def test_a_rule_that_is_cheap_by_breaking_hard_rules_is_not_called_better():
    run = solved(lambda string: (-string.count("C"), string.count("C")), constrained=True)
    worst = next(pattern for pattern in boa.find_patterns([run]) if pattern.effect)
    assert (worst.avoids, worst.measure) == (("C",), RANK)


def test_a_rule_that_the_best_strings_need_is_not_fixed():
    def trap(string):
        return -30 if set(string) == {"A"} else string.count("A")

    run = solved(trap, runs=1)
    run.searches[0].random_strings.best[:] = 0
    space, strings = run.networks["build"].space, [run.searches[0].random_strings]
    (pattern,) = effect_patterns([Study(space, "cost", False, strings)], 0.85)
    assert (pattern.avoids, pattern.fix) == (("A",), False)
    assert str(pattern).endswith("go against this.")
