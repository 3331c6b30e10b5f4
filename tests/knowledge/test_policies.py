import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boa
from boa.custom.policy import table_of
from boa.custom.policy_pruning import prune

STATES = {"queue": ["short", "long"], "slack": ["none", "some", "much"], "moon": ["new", "full"]}
RULES = {"First": 0, "Urgent": 1, "Quick": 2}
TRUTH = boa.Policy(
    STATES, RULES, [("Urgent", {"slack": "none"}), ("Quick", {"queue": "long"}), ("First", {})]
)


def days(count, seed=0):
    """Each step's states, and what each rule would cost there: 1 more if it is wrong, and noise."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        steps = rng.integers([2, 3, 2], size=(12, 3))
        is_wrong = TRUTH.numbers[tuple(steps.T)][:, None] != np.arange(3)
        yield steps, is_wrong + rng.normal(size=(12, 3))


def delay(policy, day):
    total = 0.0
    for step, costs in zip(day[0], day[1]):  # noqa: B905, since Numba has no `strict`
        total += costs[policy[step[0], step[1], step[2]]]
    return total


@pytest.mark.parametrize("cost", [delay, numba.njit(delay)], ids=["plain", "compiled"])
def test_a_planted_policy_is_found_and_what_does_not_matter_is_left_out(cost):
    policy = boa.learn_policy(STATES, RULES, cost, days(20), evaluations=400)
    assert np.array_equal(policy.numbers, TRUTH.numbers)
    assert len(policy.sentences) == 3 and "moon" not in str(policy)
    assert policy.training["this policy"] < policy.training["First alone"]


def test_the_limit_on_sentences_holds_and_higher_may_be_better():
    policy = boa.learn_policy(
        STATES,
        RULES,
        lambda *both: -delay(*both),
        days(10),
        evaluations=200,
        sentences=2,
        maximise=True,
    )
    assert len(policy.sentences) <= 2
    alone = [value for name, value in policy.training.items() if name.endswith("alone")]
    assert policy.training["this policy"] >= max(alone)


def test_the_search_gives_knowledge_by_state_that_can_be_fixed():
    def cost(policy, noise):
        return (policy.numbers[1] == 0).sum() + noise[
            policy.numbers.ravel() + 3 * np.arange(12)
        ].sum()

    search = boa.learn_policy(
        STATES, RULES, cost, np.random.default_rng(0).normal(0, 0.001, (2, 36)), evaluations=300
    ).search
    first = next(p for p in boa.find_patterns([search]) if p.context)
    assert first.sentence.startswith("First is worse than Urgent at stages where queue is 'long'")
    odds = boa.load_advice([first]).guidance(search.problem.space, "build").odds
    assert odds[:, 0].tolist() == [1] * 6 + [0.02] * 6


def test_a_policy_reads_as_sentences_a_table_and_a_network(tmp_path):
    assert TRUTH.sentences == [
        "If slack is none, take Urgent.",
        "Else if queue is long, take Quick.",
        "Otherwise take First.",
    ]
    assert TRUTH["long", "some", "new"] == TRUTH[np.True_, 1, 0] == 2
    assert TRUTH.table().loc[("long", "none"), "rule"] == "Urgent"
    assert TRUTH.network.edges == [("queue", "rule"), ("slack", "rule")]
    assert TRUTH.network.by_context("queue").loc["long", "Quick"] == pytest.approx(2 / 3)
    TRUTH.network.export(tmp_path / "policy.xmlbif")
    assert boa.Network.read(tmp_path / "policy.xmlbif").edges == TRUTH.network.edges
    assert boa.Policy(STATES, RULES, [("Quick", {})]).table()["rule"].tolist() == ["Quick"]


def test_a_policy_comes_back_from_its_file(tmp_path):
    states = {'the "queue"\n': ["é", "b.c", "d"], "slack": ["none", "some"]}
    policy = boa.Policy(
        states, RULES, [("Quick", {'the "queue"\n': ["é", "d"], "slack": "some"}), ("First", {})]
    )
    policy.save(tmp_path / "policy.toml")
    assert boa.load_policy(tmp_path / "policy.toml").clauses == policy.clauses
    assert boa.load_policy(tmp_path / "policy.toml")["d", "some"] == "Quick"
    assert boa.load_policy(tmp_path / "policy.toml", RULES)["d", "some"] == 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('slack = "none"', 'slack = "non"', "Did you mean 'none'"),
        (
            'take = "Urgent"',
            'takes = "Urgent"',
            "clause 1: there is no key .takes.. Did you mean .take.",
        ),
        ('take = "Urgent"', 'take = "Late"', "lack Late"),
        ('take = "First"', 'take = "First"\nwhen.moon = "new"', "have no rule"),
    ],
)
def test_a_slip_in_editing_is_explained(tmp_path, old, new, words):
    TRUTH.save(path := tmp_path / "policy.toml")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(boa.InputError, match=f"policy.toml.*{words}"):
        boa.load_policy(path)


@pytest.mark.parametrize(
    ("cost", "words"),
    [
        (lambda policy, _: policy["long"], "one state for each of"),
        (lambda policy, _: policy["long", -1, 0], "'slack' has the states 0 to 2"),
        (lambda policy, _: np.inf, "instance 1 is not a finite number"),
    ],
)
def test_a_decoder_that_goes_wrong_is_told_why(cost, words):
    with pytest.raises((boa.InputError, boa.DecodeError), match=words):
        boa.learn_policy(STATES, RULES, cost, [None])


@settings(max_examples=6)
@given(st.lists(st.integers(0, 2), min_size=12, max_size=12))
def test_pruning_keeps_a_table_of_which_every_cell_matters(cells):
    table = np.reshape(cells, (2, 3, 2))
    clauses = prune(table, 3, lambda other: (other != table).sum(), 1e-3, 13)
    assert np.array_equal(table_of(clauses, table.shape), table)
