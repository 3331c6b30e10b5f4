"""boa on a family: as a user calls it, or through its engine alone."""

from collections.abc import Callable
from typing import Any

import numpy as np

import boa
from boa.blackbox import Engine, Variables
from boa.model.arrays import Array
from yardstick.family import Family, Meter


def choices_of(family: Family) -> list[list[Any]]:
    """Numbers where a stage has them, and otherwise names."""
    return [
        list(values or (f"rule {rule} of {size}" for rule in range(size)))
        for size, values in zip(family.sizes, family.values, strict=True)
    ]


def declared(
    family: Family, measure: Callable[[Array], tuple[Any, float]]
) -> tuple[boa.CustomProblem, Callable[..., Array]]:
    """The problem, and the way back from its schedules to points."""
    choices = choices_of(family)
    numbered = [{choice: at for at, choice in enumerate(each)} for each in choices]

    def point_of(string: Any, order: Any = ()) -> Array:
        return np.array([*map(dict.__getitem__, numbered, string), *order], np.int32)

    def cost(*arguments: Any) -> Any:
        outcome = measure(point_of(*arguments))
        return outcome if family.constrained else outcome[0]

    problem = boa.CustomProblem(
        len(choices), choices, cost, order=family.items, constrained=family.constrained
    )
    return problem, point_of


def through_solve(meter: Meter, seed: int, **options: Any) -> boa.Result:
    family, (problem, point_of) = meter.family, declared(meter.family, meter.measure)
    if np.isfinite(family.optimum) and not family.noisy:
        options["target"] = family.optimum
    result = boa.solve(problem, evaluations=meter.budget, runs=1, jobs=1, seed=seed, **options)
    meter.recommend = lambda: point_of(*result.schedule if family.items else [result.schedule])
    return result


def through_engine(meter: Meter, seed: int, **options: Any) -> Engine:
    family = meter.family
    variables = Variables(family.sizes, family.items, family.values)
    engine = Engine(variables, seed, budget=meter.budget, **options)
    told = 0
    while told < meter.budget and not meter.is_spent and len(points := engine.ask()):
        points = points[: meter.budget - told]
        costs, violations = np.array([meter.measure(point) for point in points]).T
        engine.tell(points, costs, violations if family.constrained else None)
        told += len(points)
    meter.recommend = lambda: engine.best[0] if engine.best else None
    return engine
