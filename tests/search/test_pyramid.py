import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy

import boa
from boa.jit import splitmix
from boa.learners.kernels.blocks import joint_entropies, redraw_next_block
from boa.learners.linkage import learn_linkage

RNG = np.random.default_rng(0)
BLOCKS, FLIPS = RNG.permutation(40).reshape(8, 5), RNG.integers(2, size=40)


def traps(strings):
    ones = (strings ^ FLIPS)[..., BLOCKS].sum(axis=-1)
    return np.where(ones == 5, 0, 1 + ones).sum(axis=-1)


def driven(learner, cost, evaluations, count=None):
    while evaluations > 0 and learner.best.cost > 0:
        strings = learner.ask(count)
        learner.tell(strings, cost(strings))
        evaluations -= len(strings)
    return learner


def space_of(stages, rules):
    return boa.Space(tuple(map(str, range(stages))), tuple(rules))


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_traps_are_solved_only_with_learning(seed):
    assert driven(boa.PyramidBOA(space_of(40, "ab"), seed=seed), traps, 8000).best.cost == 0
    blind = boa.PyramidBOA(space_of(40, "ab"), seed=seed, learning=False)
    assert driven(blind, traps, 4000).best.cost > 0


def test_the_network_that_is_shown_has_its_edges_within_the_traps():
    problem = boa.CustomProblem(40, "ab", traps, batch=1)
    network = boa.solve(problem, evaluations=6000, runs=1).networks["build"]
    block_of = BLOCKS.ravel().argsort() // 5
    inside = [block_of[p] == block_of[c] for c, own in enumerate(network.parents) for p in own]
    assert len(inside) >= 24
    assert np.mean(inside) > 0.75


def test_a_rule_that_is_poor_everywhere_loses_strength():
    noise = np.random.default_rng(1).normal(size=(60, 4))
    learner = boa.PyramidBOA(space_of(60, "abcd"))
    driven(learner, lambda s: 1000 + noise[np.arange(60), s].sum(1) + (s == 3).sum(1), 64)
    *others, poor = learner.strengths.marginals().mean()
    assert poor < min(others) / 3


def test_strings_may_be_told_late_in_any_order_or_unasked():
    learner, rng = boa.PyramidBOA(space_of(40, "ab")), np.random.default_rng(0)
    late = learner.ask(5)
    for _ in range(1500):
        strings = rng.permutation(np.vstack([late, learner.ask(7), rng.integers(2, size=(1, 40))]))
        learner.tell(strings[5:], traps(strings[5:]))
        late = strings[:5]
    assert learner.best.cost == 0


@settings(max_examples=25)
@given(st.integers(1, 12), st.integers(1, 9), st.integers(1, 4), st.integers(0, 99))
def test_blocks_are_drawn_from_what_was_counted(count, stages, rules, seed):
    rng = np.random.default_rng(seed)
    strings = rng.integers(rules, size=(count, stages), dtype=np.int32)
    joint = np.empty((stages, stages))
    joint_entropies(np.ascontiguousarray(strings.T), rules, joint)
    pairs = np.unique(strings[:, [0, -1]], axis=0, return_counts=True)[1]
    assert joint[0, -1] == pytest.approx(entropy(pairs), abs=1e-9)

    linkage = learn_linkage(strings, rules, rng)
    linkage.check(stages)
    assert sorted(linkage.order) == list(range(stages))
    assert (linkage.parents < np.arange(stages)[:, None]).all()
    trial = np.full(stages, rules, np.int32)
    block = redraw_next_block(strings, *linkage, 0, trial, splitmix.seeded(rng))
    inside = linkage.order[slice(*linkage.blocks[block])] if block >= 0 else []
    assert np.flatnonzero(trial < rules).tolist() == sorted(inside)
    assert all(trial[stage] in strings[:, stage] for stage in inside)
