"""How many of the true interactions a search finds, and how many that it reports are true."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import black_boxes
import numpy as np
import pandas as pd
from instances import run_script
from joblib import Parallel, delayed

from boa.blackbox import Variables, fit_model
from boa.study import markdown
from yardstick.families.tables import random_edges
from yardstick.family import Family, Meter, family_of, pairs_within, with_noise
from yardstick.own import through_engine
from yardstick.runs import chosen, family_named, shared_parser


def pairs_and_noise(pairs: int, effect: float, seed: int) -> Family:
    """Forty stages with an effect each, some pairs of them with another, and noise of 2."""
    rng = np.random.default_rng(seed)
    alone, (a, b) = effect * rng.normal(size=40), random_edges(rng, 40, pairs)
    together = rng.choice([-1, 1], pairs) * rng.uniform(1, 3, pairs)

    def cost(x: Any) -> float:
        return float(alone @ x + together @ (x[a] != x[b]))

    seen, true = with_noise(cost, 2), pairs_within(zip(a, b, strict=True))
    return Family("noise", 10_000, cost, (2,) * 40, observe=seen, interactions=true)


PROBLEMS: dict[str, Callable[[int], Family]] = {
    "maxcut": lambda _: family_named("maxcut"),
    "colouring": lambda _: family_named("colouring"),
    "traps 50": lambda seed: family_of(black_boxes.traps(50, seed), 5_000),
    "Ising 100": lambda seed: family_of(black_boxes.ising_cylinder(10, seed), 5_000),
    "NK 50": lambda seed: family_of(black_boxes.nk(50, seed), 10_000),
    "pairs and noise": lambda seed: pairs_and_noise(60, 1, seed),
    "knapsack": lambda _: family_named("knapsack"),
    "a sum and noise": lambda seed: pairs_and_noise(0, 1, seed),
    "noise alone": lambda seed: pairs_and_noise(0, 0, seed),
}


def one_run(name: str, seed: int, searching: bool) -> dict[str, Any]:
    family = replace(PROBLEMS[name](seed), optimum=-math.inf)
    meter = Meter(family, family.budget, seed)
    if searching:
        model = through_engine(meter, seed).model()
    else:
        rng = np.random.default_rng(seed)
        points = np.array([family.random_point(rng) for _ in range(family.budget)])
        costs = np.array([meter.measure(point)[0] for point in points])
        model = fit_model(Variables(family.sizes), points, costs, seed=seed)
    true = family.interactions or frozenset()
    reported = {(min(pair), max(pair)) for pair in model.interactions()}
    right = len(reported & true)
    return {
        "problem": name,
        "evaluations": family.budget,
        "true": len(true),
        "reported": len(reported),
        "found %": 100 * right / len(true) if true else math.nan,
        "right %": 100 * right / len(reported) if reported else math.nan,
        "explained %": 100 * model.explained,
    }


def main() -> None:
    parser = shared_parser(__doc__)
    parser.add_argument("--random", action="store_true", help="fit to random points, not a search")
    given = parser.parse_args()
    names, seeds = chosen(given.names, list(PROBLEMS)), range(given.seeds)
    tasks = (delayed(one_run)(name, seed, not given.random) for name in names for seed in seeds)
    runs = pd.DataFrame(Parallel(given.jobs)(tasks))
    groups = runs.assign(false=runs["reported"] * (1 - runs["right %"].fillna(100) / 100))
    groups = groups.groupby("problem", sort=False)
    table = groups.median().drop(columns="false").assign(**{"most false": groups["false"].max()})
    print(markdown(table.round(1).reset_index()))


if __name__ == "__main__":
    run_script(main)
