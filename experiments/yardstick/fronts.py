"""The hypervolume of boa's front at half the evaluations of pymoo's NSGA-II."""

import time
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from instances import run_script
from joblib import Parallel, delayed
from peers.pymoo_setup import evolve
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.indicators.hv import HV

import boa
from boa.blackbox import Variables
from boa.model.arrays import Array, Floats
from boa.pareto import ParetoEngine, front_of
from boa.study import markdown
from yardstick.families.trade_offs import DESIGNED_ON, SET_ASIDE
from yardstick.family import MOST_REPEATS, Family, Spent, make
from yardstick.own import declared
from yardstick.runs import chosen, shared_parser

POPULATIONS = 30, 100
MARGIN = 0.1
"""How far the reference point lies past the worst of NSGA-II's fronts, as a share of their span."""


class FrontMeter:
    """Charges for each point that is new. Every method's front is that of all that it has tried."""

    def __init__(self, family: Family, budget: int) -> None:
        self.family, self.budget, self.asked = family, budget, 0
        self.known: dict[bytes, tuple[float, ...]] = {}
        self.objectives = len(family.cost(family.random_point(np.random.default_rng(0)))) - 1

    def __call__(self, point: Array) -> tuple[float, ...]:
        self.asked += 1
        if len(self.known) >= self.budget or self.asked > MOST_REPEATS * self.budget:
            raise Spent
        point = np.array(point, np.int32)
        return self.known.setdefault(point.tobytes(), self.family.cost(point))

    def front(self) -> Floats:
        told = np.array(list(self.known.values()), float)
        costs = told[told[:, -1] == 0, :-1]
        return costs[front_of(costs)]


def nsga2(meter: FrontMeter, seed: int, population: int) -> None:
    evolve(
        partial(NSGA2, population),
        meter.family,
        meter,
        meter.objectives,
        np.random.default_rng(seed),
    )


def through_solve(meter: FrontMeter, seed: int, learning: bool = True) -> None:
    problem, _ = declared(meter.family, lambda point: ((told := meter(point))[:-1], told[-1]))
    boa.solve(problem, evaluations=meter.budget, seed=seed, learning=learning)


def through_engine(meter: FrontMeter, seed: int, learning: bool = True) -> None:
    family = meter.family
    variables = Variables(family.sizes, family.items, family.values)
    engine = ParetoEngine(variables, meter.objectives, seed, meter.budget, learning)
    while len(points := engine.ask()):
        told = np.array([meter(point) for point in points], float)
        engine.tell(points, told[:, :-1], told[:, -1])


@cache
def problem_named(name: str) -> Family:
    return make(next(maker for maker in DESIGNED_ON + SET_ASIDE if maker.__name__ == name))


def one_run(name: str, method: Any, share: float, seed: int) -> tuple[Floats, float]:
    """The front, and the CPU seconds."""
    family = problem_named(name)
    meter, began = FrontMeter(family, int(share * family.budget)), time.process_time()
    with suppress(Spent):
        method(meter, seed)
    return meter.front(), time.process_time() - began


def compare(name: str, own: Any, seeds: int, jobs: int) -> dict[str, Any]:
    theirs = {f"NSGA-II of {n}": (partial(nsga2, population=n), 1.0) for n in POPULATIONS}
    methods = {"boa, half": (own, 0.5), "no learning": (partial(own, learning=False), 0.5)} | theirs
    runs = {
        label: Parallel(jobs)(delayed(one_run)(name, *method, seed) for seed in range(seeds))
        for label, method in methods.items()
    }
    pooled = np.vstack([front for label in theirs for front, _ in runs[label]])
    least, span = pooled.min(axis=0), np.ptp(pooled, axis=0)
    volume = HV(ref_point=np.full(len(span), 1 + MARGIN))
    medians = {
        label: round(np.median([volume((front - least) / span) for front, _ in each]), 3)
        for label, each in runs.items()
    }
    is_met = medians["boa, half"] >= max(medians[label] for label in theirs)
    return {
        "problem": name,
        "objectives": len(span),
        "NSGA-II's evaluations": problem_named(name).budget,
        **medians,
        "level or ahead": "yes" if is_met else "no",
        "boa's seconds": round(np.median([seconds for _, seconds in runs["boa, half"]]), 1),
    }


def main() -> None:
    parser = shared_parser(__doc__)
    parser.add_argument("--set-aside", action="store_true", help="the two kept out of the design")
    given = parser.parse_args()
    known = [maker.__name__ for maker in (SET_ASIDE if given.set_aside else DESIGNED_ON)]
    own = through_engine if given.path == "engine" else through_solve
    rows = [compare(n, own, given.seeds, given.jobs) for n in chosen(given.names, known)]
    print(markdown(pd.DataFrame(rows)))


if __name__ == "__main__":
    run_script(main)
