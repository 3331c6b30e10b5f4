import numpy as np

from boa.domains.ward.problem import WardProblem
from tests.ward.wards import random_ward


def test_a_dive_over_all_days_is_mended_in_parts_that_never_worsen_it():
    problem = WardProblem(random_ward(2, people=4, days=28, hard=0, dearest=9))
    settings, rng = problem.settings({"dive_rounds": 30}), np.random.default_rng(0)
    builder = problem.builder(problem.rules().build, settings)
    built = builder.decode(np.zeros((1, 4), np.int32), rng).best()
    dives, found = problem.subsolvers(settings)[1], []
    while not dives.root.done:
        dives.root.advance(built, 0.0, rng)
    while not found or dives.windows.sweeps == 1:
        if roster := dives.advance(built, 0.0, rng):
            found.append(roster.rank)
            score = problem.score(roster.schedule)
            assert roster.rank == (0, score.shortfall, score.cost)
    assert len(found) > 2
    assert found == sorted(found, reverse=True)
