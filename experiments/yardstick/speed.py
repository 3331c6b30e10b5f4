"""boa's own time and memory as problems grow, or its cost beside an annealer's at equal time."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any

import black_boxes
import numba
import numpy as np
import pandas as pd
from black_boxes import BlackBox
from instances import run_script
from peers.annealer import COLD, FIRST_STEPS, HOT

import boa
from boa.model.arrays import Array
from boa.study import markdown, memory
from yardstick.family import Meter, family_of
from yardstick.own import through_engine
from yardstick.runs import chosen, shared_parser


def random_shop(stages: int, seed: int) -> BlackBox:
    rng, jobs = np.random.default_rng(seed), stages // 10
    machines = np.array([rng.permutation(10) for _ in range(jobs)])
    shop = black_boxes.shop_of(machines, rng.integers(1, 100, (jobs, 10)))
    rules = black_boxes.DISPATCHING_RULES
    return BlackBox(f"shop {stages}", stages, rules, black_boxes.makespan, shop, -np.inf)


PROBLEMS: dict[str, Callable[[int, int], BlackBox]] = {"NK": black_boxes.nk, "shop": random_shop}
"""A sum of small tables, and a simulation that is none."""


@numba.njit
def compiled_annealer(
    cost: Any, data: Any, string: Array, rules: int, moves: int, rng: np.random.Generator
) -> float:
    """That of peers/annealer.py, for rules alone."""
    best = current = cost(string, *data)
    trial, mean_step, steps = string.copy(), 0.0, 0
    for move in range(moves):
        one, other = rng.integers(0, len(string)), rng.integers(0, len(string))
        trial[one] = (trial[one] + rng.integers(1, rules)) % rules
        if rng.random() < 0.2:
            trial[other] = (trial[other] + rng.integers(1, rules)) % rules
        new = cost(trial, *data)
        if new != current and steps < FIRST_STEPS:
            steps += 1
            mean_step += (abs(new - current) - mean_step) / steps
        if new <= current + mean_step * HOT * (COLD / HOT) ** (move / moves) * rng.exponential():
            string[one], string[other], current = trial[one], trial[other], new
            best = min(best, new)
        trial[one], trial[other] = string[one], string[other]
    return best


def anneal(box: BlackBox, moves: int, seed: int) -> tuple[float, float]:
    """The best cost, and the CPU seconds for each move."""
    rng, began = np.random.default_rng(seed), time.process_time()
    string = rng.integers(len(box.rules), size=box.stages, dtype=np.int32)
    best = compiled_annealer(box.cost, box.data, string, len(box.rules), moves, rng)
    return best, (time.process_time() - began) / moves


def own_time(box: BlackBox, seed: int, given: Namespace) -> dict[str, Any]:
    """CPU time, less that of the compiled cost. With --engine, the meter's is left in."""
    _, each = anneal(box, 1_000, seed)
    memory.restart_peak()
    began = time.process_time()
    if given.path == "engine":
        meter = Meter(family_of(box._replace(optimum=-np.inf), given.budget), given.budget, seed)
        through_engine(meter, seed)
        made = meter.charged
    else:
        limits: dict[str, Any] = {"evaluations": given.budget, "runs": 1, "jobs": 1}
        made = boa.solve(box.problem(), seed=seed, **limits).evaluations
    own = 1e6 * ((time.process_time() - began) / made - each)
    return {"own µs": own, "the cost's µs": 1e6 * each, "peak MB": memory.peak_megabytes()}


def equal_time(box: BlackBox, seed: int, given: Namespace) -> dict[str, Any]:
    """The annealer gets the CPU time that boa used, so a busy machine is fair to both."""
    began = time.process_time()
    result = boa.solve(box.problem(), time=given.time, seed=seed, runs=1, jobs=1)
    moves = int((time.process_time() - began) / anneal(box, 10_000, seed)[1])
    theirs = {"annealer": anneal(box, moves, seed)[0], "its evaluations": moves}
    return {"boa": result.cost, "evaluations": result.evaluations, **theirs}


def rows(given: Namespace) -> Iterator[dict[str, Any]]:
    for name in chosen(given.names, list(PROBLEMS)):
        first = PROBLEMS[name](100, 0)  # Compiles and loads off the clock.
        anneal(first, 1, 0)
        boa.solve(first.problem(), evaluations=3_000, runs=1, jobs=1)
        for size in given.stages or ([100, 400] if given.time else [100, 500, 2_000]):
            for seed in range(given.seeds):
                box = PROBLEMS[name](size, seed)
                measure = equal_time if given.time else own_time
                yield {"problem": box.name, **measure(box, seed, given)}


def main() -> None:
    add = (parser := shared_parser(__doc__, seeds=1)).add_argument
    add("--stages", type=int, nargs="+", help="sizes, in tens")
    add("--budget", type=int, default=20_000, help="evaluations in each run")
    add("--time", type=float, help="compare with the annealer, at this many seconds each")
    runs = pd.DataFrame(rows(parser.parse_args()))
    print(markdown(runs.groupby("problem", sort=False).mean().round(1).reset_index()))


if __name__ == "__main__":
    run_script(main)
