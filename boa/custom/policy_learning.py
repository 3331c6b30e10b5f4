"""Learning a policy: its table is a string, with a stage for each situation."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numba.extending import is_jitted

from boa.custom import declaring
from boa.custom.policy import Lookup, Policy, States, checked_states, shape_of, situations_of, spelt
from boa.custom.policy_pruning import prune
from boa.custom.problem import CustomProblem
from boa.model.arrays import Array, Floats, Strings
from boa.model.errors import DecodeError, InputError
from boa.search.solve import solve

PRICE = 0.5
"""Of a condition, in standard errors of the table's gain on the best single rule."""
LEAST_PRICE = 1e-6
"""Of the cost, so that a condition which saves nothing goes even where there is no doubt."""


def learn_policy(
    states: Mapping[str, Iterable[str]],
    rules: declaring.Alphabet,
    cost: Callable[[Any, Any], float],
    instances: Iterable[Any],
    *,
    evaluations: int = 2_000,
    sentences: int = 6,
    seed: int = 0,
    measure: str = "cost",
    maximise: bool = False,
) -> Policy:
    """Find a short policy with the least mean `cost(policy, instance)` over the instances.

    Args:
        states: The names of the states of each thing that the decoder observes. Together they
            may make up to 2,000 situations.
        rules: Names, or a mapping from names to anything, such as functions.
        cost: Builds a schedule, and gives its cost as a finite number. At each step it looks its
            rule up, as in `policy[queue, slack]`. Plain Python gets the rule's name or value. A
            function that is compiled with Numba gets `Policy.numbers`.
        instances: To learn from. With more of them, less of what is learned is luck. Their mean
            cost counts, so scale the costs if the instances differ much in size.
        evaluations: The tables that the search tries, each on every instance. Shortening the best
            one takes more.
        sentences: The most that the policy may have.
        seed: Of the search.
        measure: What the cost is called.
        maximise: Whether higher is better.
    """
    named = declaring.named_rules(rules)
    trainer = _Trainer(checked_states(states), list(named.values()), cost, list(instances))
    if not named or not trainer.instances or sentences < 1:
        raise InputError("A policy needs at least one rule, one instance and one sentence.")
    sign, shape = -1 if maximise else 1, shape_of(trainer.states)
    alone = [np.full(shape, rule, np.int32) for rule in range(len(named))]
    known: dict[bytes, Floats] = {}

    def costs_of(table: Array) -> Floats:
        if (key := table.tobytes()) not in known:
            known[key] = sign * trainer.values_of(table)
        return known[key]

    def mean_of(table: Array) -> float:
        return float(costs_of(table).mean())

    single = min(alone, key=mean_of)
    problem = _problem(trainer, list(named), measure, maximise)
    search = solve(problem, evaluations=evaluations, seed=seed, runs=1, jobs=1)
    if search.stopped == "interrupted":
        raise KeyboardInterrupt
    searched = search.solution.reshape(shape)
    gains = costs_of(single) - costs_of(searched)
    price = max(PRICE * gains.std() / math.sqrt(len(gains)), LEAST_PRICE * (abs(search.cost) or 1))
    policies = [
        Policy(trainer.states, named, spelt(clauses, trainer.states, list(named)))
        for start in (single, searched)
        for clauses in [prune(start, len(named), mean_of, price, sentences)]
    ]
    policy = min(policies, key=lambda p: mean_of(p.numbers) + price * _conditions(p))
    tables = {"this policy": policy.numbers, "the searched table": searched}
    tables |= {f"{rule} alone": table for rule, table in zip(named, alone, strict=True)}
    policy.training = {name: sign * mean_of(table) for name, table in tables.items()}
    policy.search = search
    return policy


@dataclass
class _Trainer:
    states: States
    values: Sequence[Any]
    cost: Callable[[Any, Any], float]
    instances: Sequence[Any]

    def values_of(self, table: Array) -> Floats:
        """The user's measure of the table, on each instance."""
        given = table.copy() if is_jitted(self.cost) else Lookup(self.states, self.values, table)
        values = np.array([self.cost(given, instance) for instance in self.instances], float)
        if not (is_finite := np.isfinite(values)).all():
            raise DecodeError(
                f"The cost of instance {is_finite.argmin() + 1} is not a finite number. For a "
                "schedule that is not feasible, give a penalty."
            )
        return values

    def means(self, strings: Strings) -> list[float]:
        return [self.values_of(row.reshape(shape_of(self.states))).mean() for row in strings]


def _problem(trainer: _Trainer, rules: list[str], measure: str, maximise: bool) -> CustomProblem:
    situations = situations_of(trainer.states)
    stages = [", ".join(f"{name}: {state}" for name, state in each) for each in situations]
    problem = CustomProblem(
        stages, rules, trainer.means, batch=1, name="policy", measure=measure, maximise=maximise
    )
    problem.choices = replace(problem.choices, space=replace(problem.space, situations=situations))
    return problem


def _conditions(policy: Policy) -> int:
    return sum(len(conditions) for _, conditions in policy.clauses)
