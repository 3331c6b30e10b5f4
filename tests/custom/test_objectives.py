"""Several objectives, through `solve` and through an optimiser."""

from itertools import product

import pytest

import boa


def trade(string):
    return sum(string), string.count(0) + string[0]


def true_front(stages):
    costs = {trade(list(string)) for string in product(range(3), repeat=stages)}
    return sorted(
        a for a in costs if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in costs)
    )


@pytest.mark.parametrize("runs", [1, 2])
def test_a_cost_that_gives_a_tuple_gives_a_front(runs):
    result = boa.solve(boa.CustomProblem(5, range(3), trade), evaluations=150, runs=runs)
    front = result.front()
    assert list(zip(front["cost 1"], front["cost 2"], strict=True)) == true_front(5)
    assert (result.schedule, result.optimal) == ([0] * 5, False)
    assert "given" not in set(result.trials()["proposed by"])


def test_objectives_have_their_own_names_and_senses_and_resume(tmp_path):
    def cost(string):
        spent, lost = trade(string)
        return (spent, -lost + 0 / (string[1] - 2)), string[2] == 1

    keywords = {"measure": ["price", "gain"], "maximise": [False, True], "constrained": True}
    problem = boa.CustomProblem(6, range(3), cost, **keywords)
    with pytest.warns(RuntimeWarning):
        half = boa.solve(problem, evaluations=200, stop=lambda status: status.evaluations > 70)
        boa.save_run(half, tmp_path / "a.run")
        resumed, straight = (
            boa.resume(tmp_path / "a.run", problem),
            boa.solve(problem, evaluations=200),
        )
    assert resumed.trials().equals(straight.trials())
    front = straight.front()
    assert front["gain"].is_monotonic_increasing and len(front) > 3
    assert not front["violation"].any()
    assert straight.plot_front().axes[0].get_xlabel() == "price"


def test_an_optimiser_turns_to_several_objectives_without_repeating_itself():
    optimiser = boa.Optimiser(3, range(3))
    first = optimiser.ask(12)
    optimiser.tell(first[0], None)
    optimiser.tell(first[1], trade(first[1]))
    rest = optimiser.ask(99)
    assert len(set(map(tuple, first + rest))) == len(first + rest) == 27
    with pytest.raises(boa.InputError, match="objectives"):
        optimiser.tell(rest[0], 1)


def test_the_published_methods_take_one_objective():
    with pytest.raises(boa.InputError, match="only the default"):
        boa.solve(boa.CustomProblem(5, range(3), trade), method="boa", evaluations=9)
