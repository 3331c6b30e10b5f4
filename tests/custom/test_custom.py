import math
import runpy

import numba
import numpy as np
import pytest

import boa
from boa.custom.contract import ContractError
from boa.domains.weekly.generator import generate
from boa.domains.weekly.steps import WeeklyRebuilder
from boa.report import write_report

RULES = ["Early", "Late", "Split"]
WANTED = np.array([0, 1, 2, 2, 1, 0])


def mistakes(string):
    return sum(rule != RULES[wanted] for rule, wanted in zip(string, WANTED, strict=True))


@numba.njit
def compiled_mistakes(string, wanted):
    total = 0.0
    for stage in range(len(string)):
        total += string[stage] != wanted[stage]
    if total == 6 and len(wanted) > 6:
        raise ValueError("all wrong")
    return total


@pytest.mark.parametrize("method", ["auto", "boa", "lcs", "boa-lcs", "ga"])
def test_every_method_solves_a_plain_cost(method):
    problem = boa.CustomProblem(6, RULES, mistakes, bound=0)
    result = boa.solve(
        problem, method=method, evaluations=5000, runs=1, settings={"population": 30}
    )
    assert result.schedule == [RULES[rule] for rule in WANTED]
    assert result.optimal


def test_a_compiled_cost_takes_the_same_course_in_threads():
    plain = boa.CustomProblem(6, RULES, mistakes, microseconds=100)
    compiled = boa.CustomProblem(6, RULES, compiled_mistakes, data=[WANTED], microseconds=100)
    one, other = (boa.solve(p, evaluations=900, runs=2, jobs=1) for p in (plain, compiled))
    assert compiled.cost.compiled
    assert (one.networks["rebuild"].counts == other.networks["rebuild"].counts).all()


def test_rules_may_be_values_and_higher_may_be_better():
    problem = boa.CustomProblem(["a", "b"], {"low": 1, "high": 5}, sum, maximise=True, bound=10)
    result = boa.solve(problem, evaluations=100, runs=1)
    assert (result.schedule, problem.shown(result.cost)) == (["high", "high"], 10)
    assert result.optimal


@pytest.mark.parametrize("method", ["auto", "boa"])
def test_an_infinite_cost_is_not_feasible(method):
    def solved(cost):
        return boa.solve(boa.CustomProblem(3, "ab", cost), method=method, generations=4, runs=1)

    assert solved(lambda string: 7 if string == list("aba") else math.inf).cost == 7
    assert not solved(lambda string: math.inf).feasible


def test_the_job_shop_example_beats_each_rule_alone(tmp_path):
    shop = runpy.run_path(str(boa.example_path("jobshop.py")))
    boa.check_contract(shop["problem"])
    result = boa.solve(shop["problem"], evaluations=600, runs=1)
    assert result.cost < min(shop["makespan"]([rule] * 50) for rule in shop["RULES"].values())
    write_report(result, tmp_path / "shop.html")
    assert "Machine 5" in (tmp_path / "shop.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("method", ["auto", "boa"])
def test_only_the_strings_on_which_a_compiled_cost_raises_have_failed(method):
    problem = boa.CustomProblem(6, RULES, compiled_mistakes, data=[np.zeros(7, int)])
    with pytest.warns(RuntimeWarning, match="ValueError: all wrong"):
        trials = boa.solve(problem, method=method, evaluations=200).trials()
    are_all_wrong = (trials.iloc[:, :6] != "Early").all(axis=1)
    assert are_all_wrong.any()
    assert are_all_wrong.equals(trials["cost"].isna())


def test_a_built_in_domain_keeps_the_contract():
    boa.check_contract(generate(nurses=8))


def test_the_contract_finds_a_cost_that_wanders():
    rng = np.random.default_rng(0)
    with pytest.raises(ContractError, match="other costs the second time"):
        boa.check_contract(boa.CustomProblem(4, RULES, lambda string: rng.random()))


def test_the_contract_finds_a_false_bound():
    with pytest.raises(ContractError, match="beats the bound of 5"):
        boa.check_contract(boa.CustomProblem(6, RULES, mistakes, bound=5))


def test_the_contract_finds_a_step_that_disagrees_with_the_scorer(monkeypatch):
    monkeypatch.setattr(WeeklyRebuilder, "best", lambda self: self.current()._replace(cost=-1))
    with pytest.raises(ContractError, match="rebuilt schedule costs -1"):
        boa.check_contract(generate(tightness=0.1))


def test_the_contract_finds_state_that_is_not_saved(monkeypatch):
    monkeypatch.setattr(WeeklyRebuilder, "STATE", ("coverage",))
    with pytest.raises(ContractError, match="STATE"):
        boa.check_contract(generate(nurses=8))
