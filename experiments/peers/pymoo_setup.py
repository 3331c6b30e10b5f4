"""pymoo's genetic algorithms, with the operators that its manual gives each kind of variable."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pymoo.core.duplicate import DuplicateElimination
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.mutation.pm import PM
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.operators.sampling.rnd import IntegerRandomSampling, PermutationRandomSampling
from pymoo.optimize import minimize
from yardstick.family import Family

from boa.model.arrays import Array

KEYS = 1_000
"""The values of a random key, for an order that comes with stages."""


class Repeats(DuplicateElimination):
    """The same as its default, by hashing instead of by distances."""

    def _do(self, offspring: Any, others: Any, is_repeat: Array) -> Array:
        seen = set() if others is None else {each.X.astype(int).tobytes() for each in others}
        for at, each in enumerate(offspring):
            key = each.X.astype(int).tobytes()
            is_repeat[at] = key in seen
            seen.add(key)
        return is_repeat


def _operators(family: Family, sizes: Array, rng: np.random.Generator) -> tuple[Any, Any, Any]:
    class Redraw(Mutation):
        """Its bit flip, for any number of choices."""

        def _do(self, problem: Any, strings: Array, **_: Any) -> Array:
            others = (strings + rng.integers(1, sizes, strings.shape)) % sizes
            return np.where(rng.random(strings.shape) < 1 / len(sizes), others, strings)

    if not family.sizes:
        return PermutationRandomSampling(), OrderCrossover(), InversionMutation()
    if all(family.values) and not family.items:
        rounded = {"prob": 1.0, "eta": 3.0, "vtype": float, "repair": RoundingRepair()}
        return IntegerRandomSampling(), SBX(**rounded), PM(**rounded)
    return IntegerRandomSampling(), UniformCrossover(), Redraw()


def evolve(
    algorithm: Callable[..., Any],
    family: Family,
    outcomes: Callable[[Array], Any],
    objectives: int,
    rng: np.random.Generator,
) -> None:
    """`outcomes` gives a point's objectives and then its violation. It raises to end the run."""
    stages = len(family.sizes)
    sizes = np.array(family.sizes + (KEYS if stages else family.items,) * family.items)

    class Points(Problem):
        def _evaluate(self, rows: Array, out: dict[str, Any], *_: Any, **__: Any) -> None:
            if stages:
                rows = np.hstack([rows[:, :stages], np.argsort(rows[:, stages:], axis=1)])
            told = np.array([outcomes(row) for row in rows], float)
            out["F"] = told[:, :-1]
            if family.constrained:
                out["G"] = told[:, -1]

    sampling, crossover, mutation = _operators(family, sizes, rng)
    method = algorithm(
        sampling=sampling,
        crossover=crossover,
        mutation=mutation,
        eliminate_duplicates=Repeats(),
    )
    problem = Points(len(sizes), objectives, int(family.constrained), xl=0, xu=sizes - 1, vtype=int)
    minimize(problem, method, ("n_gen", 10**6), seed=int(rng.integers(2**31)), copy_algorithm=False)
