"""A saved state may be edited. No edit may reach a kernel as a bad index."""

import copy
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boa
from boa.domains.cover.problem import CoverProblem
from boa.domains.exam.generator import planted_session
from boa.domains.exam.problem import ExamProblem
from boa.domains.mall import generator as malls
from boa.domains.ward.problem import WardProblem
from boa.domains.weekly import generator as weeks
from tests.ward.wards import random_ward


def random_cover():
    rng = np.random.default_rng(0)
    return CoverProblem(np.ones(400), rng.random((400, 120)) < 0.05)


PROBLEMS = {
    "weekly": weeks.generate,
    "ward": lambda: WardProblem(random_ward(1, 8, 14)),
    "exam": lambda: ExamProblem(planted_session(30, 200, 4, 3)),
    "mall": malls.generate,
    "cover": random_cover,
    "custom": lambda: boa.CustomProblem(30, "abc", lambda string: len(set(string[::2]))),
}
SETTINGS = {"population": 8, "build_share": 0.2, "relax_share": 0.4}
WITHOUT_MODELS = {"custom": {"learning": False}}  # Fitting them at each replay would take long.


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    @cache
    def at(domain, generation):
        problem, path = PROBLEMS[domain](), tmp_path_factory.mktemp("run") / "a.run"
        options = {"generations": 10, "runs": 1, "settings": SETTINGS}
        options |= WITHOUT_MODELS.get(domain, {})
        boa.save_run(boa.solve(problem, stop=lambda s: s.generation >= generation, **options), path)
        return problem, boa.load_run(path), boa.solve(problem, **options)

    return at


def places(part):
    for key in list(part) if isinstance(part, dict) else range(len(part)):
        yield part, key
        if isinstance(part[key], dict | list) and key not in ("history", "moments", "rng"):
            yield from places(part[key])


@pytest.mark.parametrize("generation", [1, 3, 8])
@pytest.mark.parametrize("domain", PROBLEMS)
def test_each_step_goes_on_as_if_it_had_not_stopped(stopped, domain, generation):
    problem, run, straight = stopped(domain, generation)
    resumed = boa.resume(run, problem)
    assert resumed.solution.tolist() == straight.solution.tolist()
    assert resumed.evaluations == straight.evaluations


@pytest.mark.parametrize("domain", PROBLEMS)
@settings(max_examples=80)
@given(generation=st.sampled_from([1, 3, 8]), random=st.randoms(use_true_random=True))
def test_an_edited_state_is_refused_or_harmless(stopped, domain, generation, random):
    problem, run, _ = stopped(domain, generation)
    state = copy.deepcopy(run.state)
    part, key = random.choice(list(places(state)))
    if isinstance(array := part[key], np.ndarray) and array.size and random.random() < 0.8:
        huge = np.iinfo(array.dtype).max if array.dtype.kind in "iu" else math.inf
        cells = array.reshape(-1)
        cells[random.choice([slice(None), random.randrange(array.size)])] = np.array(
            random.choice([huge, huge, -100, 0])
        ).astype(array.dtype)
    else:
        part[key] = random.choice([None, -7, 10**12, math.nan, "x", [], {}, np.arange(3)])
    try:
        result = boa.resume(replace(run, state=state), problem, stop=lambda _: True)
    except boa.InputError as error:
        assert "damaged" in str(error)
    else:
        score = problem.score(result.solution)
        assert result.score == score or domain == "custom"  # Its cost is the one that was paid for.


def test_a_state_with_no_schedule_is_refused(stopped):
    problem, run, _ = stopped("custom", 1)
    state = copy.deepcopy(run.state)
    state["portfolio"]["searches"][0]["history"] = []
    with pytest.raises(boa.InputError, match="damaged"):
        boa.resume(replace(run, state=state), problem, stop=lambda _: True)
