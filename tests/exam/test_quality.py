"""The default method on public sets. The budget is counted, so no machine changes the result."""

import pytest

import boa


@pytest.mark.parametrize(
    ("file", "periods", "most"),
    [
        # About 1% above the worst of three seeds, so that a change of luck alone passes.
        ("toronto/hec-s-92.stu", 18, 10.35),
        ("toronto/yor-f-83.stu", 21, 36.1),
        ("itc2007/exam_comp_set1.exam", None, 3780),
        ("itc2007/exam_comp_set6.exam", None, 26_400),
    ],
)
def test_a_short_search_comes_close_to_the_best_known(data, file, periods, most):
    problem = boa.load(data / file, periods=periods)
    result = boa.solve(problem, evaluations=6000, seed=0, runs=1, jobs=1)
    assert result.feasible
    assert result.cost <= most
