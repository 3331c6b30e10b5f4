import numba
import numpy as np
import pytest

import boa
from boa.blackbox import Engine
from boa.evaluation.sprint import Sprint


@numba.njit
def worth(rules, order, worst):
    if rules[0] == worst:
        raise ValueError("no such plan")
    return float(rules.sum() - np.abs(order - np.arange(len(order))).sum()), max(0, rules[1] - 1)


def sprinted(worst):
    problem = boa.CustomProblem(
        12, "abcd", worth, data=(worst,), order=6, maximise=True, constrained=True
    )
    engine, sprint = Engine(problem.choices.variables), Sprint(problem.calls().cost, 1.0)
    sprint._steps = 3000
    return sprint, *sprint.run(engine, 0.24)


def test_the_compiled_loop_maximises_within_the_hard_rules():
    _, calls, point = sprinted(-1)
    assert calls == 3000 and point.tolist() == [3, 1, *[3] * 10, *range(6)]


def test_it_stops_at_a_failure_and_hands_back_the_point():
    sprint, calls, point = sprinted(3)
    assert sprint.has_failed and 0 < calls < 3000 and point[0] == 3
    with pytest.raises(ValueError, match="no such plan"):
        worth(point[:12], point[12:], 3)
