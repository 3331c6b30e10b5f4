"""The bandit's arithmetic. Most counts are large, so that its doubt plays no part."""

import numpy as np
import pytest

import boa
from boa.model.steps import Outcomes
from boa.network import Guidance
from boa.search.bandit import Bandit, pool

SPACE = boa.Space(("move",), ("x", "y"), (boa.Context("size", ("small", "large"), (0,)),))


def bandit_of(guidance=None, **settings):
    return Bandit(SPACE, boa.Settings(**settings), guidance or Guidance())


def teach(bandit, reward, work=(1, 1), size=0, tries=10_000):
    """Try each rule equally often in one context."""
    strings = np.arange(2 * tries, dtype=np.int32)[:, None] % 2
    outcomes = Outcomes(*(np.array(each, float)[strings[:, 0]] for each in (reward, work)))
    bandit.learn(strings, np.full_like(strings, size), outcomes)
    return bandit


def chance_of_y(bandit, size=0):
    return bandit.network.probabilities()[size, 1]


@pytest.mark.parametrize(
    ("sharpness", "exploration", "chance"),
    [(1, 0, 3 / 4), (2, 0, 9 / 10), (0, 0, 1 / 2), (2, 0.5, 0.7), (2, 1, 1 / 2)],
)
def test_shares_are_a_power_of_the_rates_mixed_with_exploration(sharpness, exploration, chance):
    bandit = teach(bandit_of(sharpness=sharpness, exploration=exploration), reward=(1, 3))
    assert chance_of_y(bandit) == pytest.approx(chance, abs=0.002)


def test_rules_that_earn_alike_for_their_work_get_equal_time_and_not_equal_tries():
    bandit = teach(bandit_of(), reward=(1, 4), work=(1, 4))
    assert chance_of_y(bandit) == pytest.approx(1 / 5, abs=0.002)
    assert bandit.time_shares().probabilities()[0] == pytest.approx([0.5, 0.5], abs=0.002)


def test_one_lucky_try_is_not_believed():
    assert 0.5 < chance_of_y(teach(bandit_of(), reward=(0, 1), tries=1)) < 0.75
    assert chance_of_y(teach(bandit_of(), reward=(0, 1))) == pytest.approx(0.95, abs=0.002)


def test_the_units_of_reward_and_work_make_no_difference():
    plain = teach(bandit_of(), (1, 3), (2, 5), tries=3)
    scaled = teach(bandit_of(), (1000, 3000), (0.02, 0.05), tries=3)
    assert chance_of_y(scaled) == pytest.approx(chance_of_y(plain))


def test_counts_fade_only_in_the_context_that_is_in_use():
    bandit = bandit_of(fade=0.5, sharpness=1, exploration=0)
    teach(teach(bandit, reward=(1, 0), size=1), reward=(1, 0), size=0)
    teach(bandit, reward=(0, 1), size=0)
    assert bandit.ledger[0].tolist() == [[15_000, 15_000], [10_000, 10_000]]
    assert [chance_of_y(bandit, 0), chance_of_y(bandit, 1)] == pytest.approx([2 / 3, 0], abs=0.002)


def test_a_context_that_has_seen_little_follows_what_the_others_have_lately_seen():
    bandit = bandit_of(fade=0.1)
    teach(teach(bandit, reward=(3, 1)), reward=(1, 3))
    assert chance_of_y(teach(bandit, reward=(0, 0), size=1, tries=1), size=1) > 0.6


def test_a_barred_rule_is_never_drawn_whatever_it_earns():
    bandit = teach(bandit_of(Guidance(allowed=np.array([[True, False]]))), reward=(1, 9))
    assert chance_of_y(bandit) == 0


def test_attention_goes_by_reward_for_work_and_forgets():
    bandit, kinds = bandit_of(fade=0.5, sharpness=1, exploration=0), np.arange(20_000) % 2
    bandit.learn_parts(kinds, Outcomes(1.0 - kinds, 1.0 + kinds))
    bandit.learn_parts(kinds, Outcomes(1.0 * kinds, 1.0 + kinds))
    assert bandit.attention() == pytest.approx([2 / 3, 1 / 3], abs=0.002)


def test_pooling_gives_each_the_mean_of_the_counts():
    first, second = teach(bandit_of(), (1, 0), tries=10), teach(bandit_of(), (0, 3), tries=10)
    first.learn_parts(np.array([1]), Outcomes(np.array([8.0]), np.array([2.0])))
    pool([first, second])
    for bandit in (first, second):
        assert bandit.ledger[2, 0].tolist() == bandit.recent[2, 0].tolist() == [5, 15]
        assert bandit.by_part[:, 0, 1].tolist() == [0.5, 1, 4]
