"""The default method on users' problems, beside its peers: landscapes, their growth, job shops."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import black_boxes
import numpy as np
import pandas as pd
from black_boxes import BlackBox
from instances import RESULTS, run_script
from peers.black_box import PEERS
from records import KEYS, record
from yardstick.family import Family
from yardstick.runs import metered

import boa
from boa.study import markdown
from boa.study.statistics import signed_rank_p

OWN: dict[str, dict[str, Any]] = {
    "default": {},
    "no learning": {"learning": False},
    "boa": {"method": "boa"},
    "ga": {"method": "ga"},
}
METHODS = {
    "landscapes": ["default", "P3"],
    "growth": ["default", "P3"],
    "rugged": ["default", "P3"],
    "shops": [*OWN, "annealer", "gomea", "pymoo GA"],
}
BUDGETS = {"landscapes": 1_000_000, "growth": 3_000_000, "rugged": 1_000_000, "shops": 20_000}


def problems_of(part: str, data: Path) -> Iterator[Callable[[int], BlackBox]]:
    """For each row of the table, the problem of each seed."""
    if part == "landscapes":
        glasses = sorted((data / "ising").glob("*.txt"))
        yield partial(black_boxes.traps, 50)
        yield partial(black_boxes.hiff, 64)
        yield lambda seed: black_boxes.ising(glasses[seed % len(glasses)])
        yield partial(black_boxes.nk, 50)
    elif part == "growth":
        yield from (partial(black_boxes.traps, size) for size in (100, 200, 400))
        yield from (partial(black_boxes.hiff, size) for size in (128, 256))
    elif part == "rugged":
        yield from (partial(black_boxes.ising_cylinder, side) for side in (10, 14, 20))
        yield from (partial(black_boxes.nk, size) for size in (100, 200, 400))
    else:
        for name, optimum in pd.read_csv(data / "jobshop" / "optima.csv").to_numpy():
            shop = black_boxes.job_shop(data / "jobshop" / f"{name}.txt", optimum)
            yield partial(lambda shop, _: shop, shop)


def one_run(box: BlackBox, method: str, budget: int, seed: int) -> dict[str, Any]:
    """Its seconds are the CPU's, so that other work on the machine matters little."""
    boa.solve(box.problem(), evaluations=200, runs=1)  # Compiles and loads off the clock.
    began = time.process_time()
    if method in PEERS:
        sizes = (len(box.rules),) * box.stages
        family = Family("", budget, lambda x: box.cost(x, *box.data), sizes, optimum=box.optimum)
        meter = metered(family, method, budget, seed)
        cost, evaluations = meter.best, meter.charged
    else:
        limits: dict[str, Any] = {"evaluations": budget, "target": box.optimum}
        result = boa.solve(box.problem(), seed=seed, runs=1, **limits, **OWN[method])
        cost, evaluations = result.cost, result.evaluations
    seconds = time.process_time() - began
    outcome = {"cost": cost, "optimum": box.optimum, "evaluations": evaluations}
    return {"problem": box.name, "method": method, "seed": seed, **outcome, "seconds": seconds}


def evaluations_table(runs: pd.DataFrame) -> pd.DataFrame:
    gap = 100 * (runs["cost"] - runs["optimum"]) / runs["optimum"].abs()
    runs = runs.assign(solved=gap <= 0, gap=gap)
    groups = runs.groupby(["problem", "method"], sort=False)
    columns = {
        "optimal": groups["solved"].agg(lambda each: f"{each.sum()} of {len(each)}"),
        "median evaluations": groups["evaluations"].median().round(),
        "most": groups["evaluations"].max(),
        "mean gap %": groups["gap"].mean().round(2),
        "seconds, seed 0": runs[runs["seed"] == 0].set_index(KEYS[:2])["seconds"].round(1),
    }
    return pd.DataFrame(columns).reset_index()


def shops_table(runs: pd.DataFrame) -> pd.DataFrame:
    """A shop is one pair in the test, by its mean over the seeds."""
    runs = runs.assign(gap=100 * (runs["cost"] / runs["optimum"] - 1))
    gaps, costs = (runs.pivot_table(value, "problem", "method") for value in ("gap", "cost"))
    rows = []
    for method in (name for name in METHODS["shops"] if name in gaps):
        behind = (gaps[method] - gaps["default"]).dropna().to_numpy()
        timed = runs[(runs["method"] == method) & (runs["seed"] == 0)].set_index("problem")
        rows.append(
            {
                "method": method,
                "mean gap %": round(gaps[method].mean(), 2),
                **costs[method].filter(["ft10", "la21", "ta01"]).round().to_dict(),
                "default wins-losses": f"{(behind > 0).sum()}-{(behind < 0).sum()}",
                "p": f"{signed_rank_p(behind[behind != 0]):.2g}",
                "seconds, la21": round(timed["seconds"].get("la21", np.nan), 1),
            }
        )
    return pd.DataFrame(rows)


def measure(part: str, given: Namespace, path: Path) -> None:
    is_kept = path.exists() and not given.fresh
    done = set(pd.read_csv(path).set_index(KEYS).index) if is_kept else set()
    for seed, problem in product(range(given.seeds), problems_of(part, given.data)):
        box = problem(seed)
        for method in given.methods or METHODS[part]:
            if (box.name, method, seed) not in done and box.name in (given.name or [box.name]):
                row = one_run(box, method, BUDGETS[part], seed)
                record(path, pd.DataFrame([row]).round({"seconds": 2}), KEYS)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds ising/ and jobshop/")
    parser.add_argument("--parts", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--methods", nargs="+", choices=[*OWN, *PEERS])
    parser.add_argument("--name", nargs="+", help="only these problems, such as la21")
    parser.add_argument("--seeds", type=int, default=10, help="0 only shows earlier results")
    parser.add_argument("--fresh", action="store_true", help="repeat the runs already recorded")
    parser.add_argument("--results", type=Path, default=RESULTS, help="the folder for CSV files")
    given = parser.parse_args()
    for part in given.parts:
        path = given.results / f"default-{part}.csv"
        if given.seeds:
            measure(part, given, path)
        table = shops_table if part == "shops" else evaluations_table
        print(markdown(table(pd.read_csv(path))), end="\n\n")


if __name__ == "__main__":
    run_script(main)
