import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given

from boa import Context, InputError, Network, Space, fit_network
from boa.network import inference
from tests.network.samples import enumerated, filled, networks

PATHWAYS = ["11222", "11122", "22111", "22211"]


def summed(joint, *nodes):
    return np.einsum(joint, range(joint.ndim), nodes)


@given(networks())
def test_distributions_equal_enumeration(network):
    joint, stages = enumerated(network), range(len(network.parents))
    own = [list(map(network.space.rules.index, network.space.states(s))) for s in stages]
    for stage, shares in enumerate(network.marginals().to_numpy()):
        np.testing.assert_allclose(shares[own[stage]], summed(joint, stage))
        assert shares.sum() == pytest.approx(1)
    for stage, pair in enumerate(inference.neighbours(network)):
        np.testing.assert_allclose(
            pair[own[stage]][:, own[stage + 1]], summed(joint, stage, stage + 1)
        )
    shared = network.dependence().to_numpy()
    for one, other in combinations(stages, 2):
        pair = summed(joint, one, other)
        bits = (pair * np.log2(pair / np.outer(pair.sum(1), pair.sum(0)))).sum()
        assert shared[one, other] == shared[other, one] == pytest.approx(bits, abs=1e-9)


@given(networks())
def test_the_most_probable_strings_equal_enumeration(network):
    joint = enumerated(network)
    found, logs, exact = inference.most_probable(network, 4)
    assert exact
    np.testing.assert_allclose(np.exp(logs), np.sort(joint.ravel())[::-1][:4])
    np.testing.assert_allclose(np.exp(logs), joint[tuple(found.T)])
    string = found[0, : len(network.parents)]
    assert network.likelihood(network.space.from_own(string)) == pytest.approx(
        joint[tuple(string)].sum()
    )


def test_context_can_be_given():
    size = Context("size", ("small", "large"), (0,))
    network = filled(Space(("a", "b"), ("X", "Y"), (size,)))
    large = enumerated(network)[..., 1] / enumerated(network)[..., 1].sum()
    np.testing.assert_allclose(network.marginals({"size": "large"}).loc["b"], large.sum(0))
    np.testing.assert_allclose(network.by_context("size").loc["large"], large.sum(1))
    assert network.likelihood(["Y", "X"], {"size": "large"}) == pytest.approx(large[1, 0])


def test_a_query_may_look_backwards():
    network = filled(Space(tuple("abc"), ("X", "Y")))
    joint = enumerated(network)[..., 1]
    answer = network.query(["b", "a"], {"c": "Y"})
    assert answer["X", "Y"] == pytest.approx(joint[1, 0] / joint.sum())


def test_a_wide_network_is_estimated(monkeypatch):
    network = filled(Space(tuple("abcd"), ("X", "Y", "Z")), [[], [0], [0, 1], [1, 2]])
    marginals, dependence = network.marginals(), network.dependence()
    monkeypatch.setattr(inference, "MAX_FRONTIER_CELLS", 2)
    np.testing.assert_allclose(network.marginals(), marginals, atol=0.01)
    np.testing.assert_allclose(network.dependence(), dependence, atol=0.01)


def test_five_nurses_need_two_parents_to_hold_their_pathways():
    independent, chain, two = (
        fit_network(PATHWAYS, max_parents=parents, smoothing=0) for parents in (0, 1, 2)
    )
    assert (two.entropy() == 1).all()
    assert [independent.likelihood(string) for string in PATHWAYS] == pytest.approx([1 / 32] * 4)
    assert chain.likelihood("12121") == 0
    assert chain.likelihood("11111") > 0
    strings = two.most_probable(10)
    assert strings.pop("probability").tolist() == pytest.approx([0.25] * 4)
    assert sorted(map("".join, strings.to_numpy())) == sorted(PATHWAYS)
    drawn = two.sample(200, np.random.default_rng(0))
    assert {"".join(two.space.spell(string)) for string in drawn} == set(PATHWAYS)


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda network: network.table("stage1"), "Did you mean 'stage 1'"),
        (lambda network: network.likelihood("11"), "each of the 5"),
        (lambda network: network.likelihood("11113"), "no choice '3'"),
        (lambda network: network.most_probable(0), "Ask for 1"),
        (lambda network: network.query("stage 1", {"stage 1": "1"}), "none that is given"),
        (lambda network: network.query("stage 5", {"stage 1": "1", "stage 2": "2"}), "never"),
    ],
)
def test_bad_questions_are_explained(ask, words):
    with pytest.raises(InputError, match=words):
        ask(fit_network(PATHWAYS, smoothing=0))


def test_parents_out_of_range_reach_no_kernel():
    with pytest.raises(InputError, match="list of parents"):
        Network(Space(("a", "b"), ("X",)), [[], [-1]])


def test_a_search_does_not_import_the_slow_libraries():
    code = "import sys, boa.network; sys.exit(bool({'pandas', 'pgmpy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
