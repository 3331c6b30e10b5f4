import numpy as np
import pytest

import boa
from boa.learners.classifier import ClimbingBOA
from boa.model.state import snapshot

SPACE = boa.Space(tuple("ABCDE"), ("x", "y", "z"))
LEARNERS = [boa.BOA, boa.LCS, ClimbingBOA, boa.PyramidBOA]


@pytest.mark.parametrize("kind", LEARNERS)
@pytest.mark.parametrize(
    ("strings", "costs"),
    [
        ([[0, 1, 2, 3, 0]], [1]),
        ([[0, 1]], [1]),
        ([[0] * 5, [0]], [1, 2]),
        ([["x"] * 5], [1]),
        ([[0] * 5], [np.nan]),
        ([[0] * 5], [1, 2]),
        ([[0] * 5], ["cheap"]),
    ],
)
def test_a_refused_tell_changes_nothing(kind, strings, costs):
    learner = kind(SPACE)
    learner.tell(asked := learner.ask(), asked.sum(axis=1))
    before = snapshot(learner)
    with pytest.raises(boa.InputError):
        learner.tell(strings, costs)
    np.testing.assert_equal(snapshot(learner), before)


@pytest.mark.parametrize("replacement", ["elite", "restricted"])
def test_a_generation_may_be_told_in_parts(replacement):
    learner = boa.BOA(SPACE, boa.Settings(replacement=replacement))
    for _ in range(3):
        for part in np.split(learner.ask(), 10):
            learner.tell(part, part.sum(axis=1))
        assert len(learner.population) == 140


@pytest.mark.parametrize("kind", LEARNERS)
def test_any_number_may_be_asked_for_and_the_best_is_known(kind):
    learner, told = kind(SPACE), []
    for count in (1, 7, 200, 2, 30):
        strings = learner.ask(count)
        assert len(strings) == count
        learner.tell(strings, costs := strings.sum(axis=1))
        told += costs.tolist()
        assert learner.best.cost == min(told) == learner.best.string.sum()


def test_the_elite_follows_the_population():
    assert [boa.Settings(population=size).elite for size in (4000, 20, 1)] == [1142, 5, 0]
    with pytest.raises(boa.InputError, match="below population"):
        boa.Settings(population=20, elite=20)


def test_names_are_never_taken_for_positions():
    network = boa.fit_network([[1, 1], [1, 1], [2, 3], [3, 2]], smoothing=0)
    assert network.likelihood([1, 1]) == network.likelihood(["1", "1"]) == 0.5
    assert network.query("stage 2", given={"stage 1": 2})["3"] == 1
    with pytest.raises(boa.InputError, match="no choice '0'"):
        network.likelihood([0, 0])
