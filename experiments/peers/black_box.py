"""General optimisers, each set up as its own users would, and the families that each suits.

A library with no operators for an order gets random keys: a number for each item, to sort by.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from yardstick.family import Family, Meter, Spent

from boa.model.arrays import Array
from peers.annealer import SHORT_BUDGET, annealer
from peers.gaussian_process import gaussian_process
from peers.p3 import p3


def umda(cost: Meter, rng: np.random.Generator) -> None:
    """Each stage is drawn on its own, as in the best quarter of the last generation."""
    sizes = np.array(cost.family.sizes)
    offered, population = np.arange(sizes.max()) < sizes[:, None], int(cost.budget**0.5 * 1.5)
    weights = offered / sizes[:, None]
    cost.recommend = lambda: weights.argmax(axis=1)
    while True:
        strings = (weights / rng.exponential(size=(population, *weights.shape))).argmax(axis=2)
        best = strings[np.argsort([cost(string) for string in strings])[: population // 4]]
        floor = offered / (len(sizes) * (sizes[:, None] - 1))
        weights = np.maximum(np.eye(sizes.max())[best].mean(axis=0), floor)


def gomea(cost: Meter, rng: np.random.Generator) -> None:
    """The package's linkage-tree GOMEA, with its interleaved populations. It maximises."""
    import gomea as package

    sizes = np.array(cost.family.sizes)

    class Fitness(package.fitness.BBOFitnessFunctionDiscrete):
        def objective_function(self, _: int, variables: Any) -> float:
            # An exception cannot pass through its C++, so it is told that it has reached its goal.
            return 1e18 if cost.is_spent else -cost(np.asarray(variables) % sizes)

    fitness = Fitness(len(sizes), alphabet_size=int(sizes.max()), value_to_reach=1e17)
    tree = package.linkage.LinkageTree()  # The method keeps no reference to it.
    seed = int(rng.integers(1, 2**31))
    package.DiscreteGOMEA(fitness=fitness, linkage_model=tree, random_seed=seed).run()


def pymoo_ga(cost: Meter, rng: np.random.Generator) -> None:
    from pymoo.algorithms.soo.nonconvex.ga import GA

    from peers.pymoo_setup import evolve

    def outcomes(point: Array) -> tuple[float, float]:
        if cost.is_spent:
            raise Spent
        return cost.measure(point)

    # Its default is 100, and its manual's tours have 20.
    is_small = cost.budget <= SHORT_BUDGET or cost.family.items
    population = 20 if is_small else 50 if cost.budget < 5_000 else 100
    evolve(partial(GA, population), cost.family, outcomes, 1, rng)


def nevergrad(name: str, cost: Meter, rng: np.random.Generator) -> None:
    import nevergrad as ng

    family, parts = cost.family, {}
    sizes, is_number = np.array(family.sizes, int), np.array(list(map(bool, family.values)), bool)
    places = {f"rules {size}": ~is_number & (sizes == size) for size in set(sizes[~is_number])}
    for label, mask in places.items():
        choices = range(sizes[mask][0])
        parts[label] = ng.p.TransitionChoice(choices, repetitions=int(mask.sum()), ordered=False)
    if is_number.any():
        places["numbers"], most = is_number, sizes[is_number] - 1.0
        numbers = ng.p.Array(shape=most.shape, lower=0 * most - 0.49, upper=most + 0.49)
        parts["numbers"] = numbers.set_integer_casting()
    if family.items:
        parts["keys"] = ng.p.Array(shape=(family.items,))

    def point_of(candidate: Any) -> Array:
        choices, value = np.zeros(len(sizes), int), candidate.value
        for label, mask in places.items():
            choices[mask] = value[label]
        return np.append(choices, np.argsort(value.get("keys", [])))

    space = ng.p.Dict(**parts)
    space.random_state = np.random.RandomState(rng.integers(2**31))
    space.function.deterministic = not family.noisy
    method = ng.optimizers.registry[name](space, budget=cost.budget)
    cost.recommend = lambda: point_of(method.provide_recommendation())
    with warnings.catch_warnings(action="ignore"):
        # Its schedules run by its own count of calls, so repeats buy it at most as many again.
        for _ in range(2 * cost.budget):
            candidate = method.ask()
            method.tell(candidate, cost(point_of(candidate)))


def optuna_tpe(cost: Meter, rng: np.random.Generator) -> None:
    import optuna

    family = cost.family

    def objective(trial: Any) -> float:
        choices = [
            trial.suggest_int(f"stage {at}", 0, size - 1)
            if values
            else trial.suggest_categorical(f"stage {at}", range(size))
            for at, (size, values) in enumerate(zip(family.sizes, family.values, strict=True))
        ]
        keys = [trial.suggest_float(f"item {item}", 0, 1) for item in range(family.items)]
        return cost(np.append(choices, np.argsort(keys)))

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=int(rng.integers(2**31))))
    study.optimize(objective, n_trials=2 * cost.budget)


class Peer(NamedTuple):
    search: Callable[[Meter, np.random.Generator], None]
    suits: Callable[[Family], bool] = lambda _: True


def _is_small(family: Family) -> bool:
    return family.budget <= SHORT_BUDGET and len(family.sizes) <= 50


def _of_nevergrad(name: str, longest: int, suits: Callable[[Family], bool]) -> Peer:
    """It is too slow for the long budgets."""
    return Peer(partial(nevergrad, name), lambda family: family.budget <= longest and suits(family))


PEERS = {
    "annealer": Peer(annealer),
    "UMDA": Peer(umda, lambda family: not family.items),
    "P3": Peer(p3, lambda family: set(family.sizes) == {2} and not family.items),
    "gomea": Peer(gomea, lambda family: not family.items),
    "pymoo GA": Peer(pymoo_ga),
    "Gaussian process": Peer(gaussian_process, _is_small),
    "Optuna TPE": Peer(optuna_tpe, _is_small),
    "nevergrad CMA": _of_nevergrad("CMA", 5_000, lambda family: any(family.values)),
    "nevergrad Lengler": _of_nevergrad("DiscreteLenglerOnePlusOne", 3_000, lambda f: bool(f.sizes)),
    "nevergrad NGOpt": _of_nevergrad("NGOpt", 2_000, lambda _: True),
}
