"""Synthetic malls: against proved optima when small, and against the GA at 100 locations."""

from argparse import ArgumentParser, Namespace
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from instances import RESULTS, run_script
from joblib import cpu_count
from peers.highs_mall import solve_mall
from records import KEYS, record, tell

from boa.domains.mall.generator import generate
from boa.domains.mall.problem import MallProblem
from boa.study import markdown, run_study

SMALL = list(product([(12, 2, 6), (20, 3, 8), (30, 3, 12)], (0, 0.5, 0.8, 1)))
LARGE = list(product([(100, 5, 20), (100, 5, 35), (100, 5, 50)], (0, 0.6, 1)))
HIGHS_SECONDS = 120
WITHOUT_EXACT_STEP = {"settings": {"relax_share": 0}}


def malls(shapes: list[tuple[tuple[int, int, int], float]]) -> dict[str, MallProblem]:
    return {
        f"{size[0]} locations, {size[2]} types, tightness {tightness:g}": generate(
            seed, *size, tightness
        )
        for seed, (size, tightness) in enumerate(shapes)
    }


def rents(problems: dict[str, MallProblem], methods: dict[str, Any], path: Path) -> pd.DataFrame:
    """Each method's rent, by the plain scorer. It is empty where a limit is broken."""
    runs = run_study(problems, methods, 1, jobs=1, progress=tell).runs
    if runs["error"].any():
        raise RuntimeError(runs["error"].max())
    record(path, runs.drop(columns="kept").round({"seconds": 2}), KEYS)
    runs["rent"] = runs["value"].where(runs["feasible"])
    table = runs.pivot(index="problem", columns="method", values="rent")
    default = runs[runs["method"] == "default"].set_index("problem")
    table = table.reindex(index=list(problems), columns=list(methods))
    return table.assign(proved=default["optimal"], seconds=default["seconds"]).round(2)


def small(arguments: Namespace) -> pd.DataFrame:
    problems, budget = malls(SMALL), {"generations": 60}
    methods = {"default": budget, "no exact step": budget | WITHOUT_EXACT_STEP}
    table = rents(problems, methods, arguments.results / "mall-small.csv")
    for name, problem in problems.items():
        layout, bound = solve_mall(problem.mall, HIGHS_SECONDS)
        if layout is None or bound + problem.score(layout).cost > 1e-3:
            raise RuntimeError(f"HiGHS proved no optimum for {name}.")
        table.loc[name, "optimum by HiGHS"] = round(-problem.score(layout).cost, 2)
    return table


def large(arguments: Namespace) -> pd.DataFrame:
    budget = {"time": arguments.time, "jobs": arguments.cores}
    methods = {
        "default": budget,
        "no learning": budget | {"learning": False},
        "GA": budget | {"method": "ga"},
    }
    if arguments.ablate:
        methods["no exact step"] = budget | WITHOUT_EXACT_STEP
        methods["neither"] = methods["no learning"] | WITHOUT_EXACT_STEP
    return rents(malls(LARGE), methods, arguments.results / f"mall-{arguments.time:g}s.csv")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("small", "large"))
    parser.add_argument("--time", type=float, default=10, help="seconds for each large run")
    parser.add_argument("--cores", type=int, default=cpu_count(), help="for each large run")
    parser.add_argument("--ablate", action="store_true", help="also run without the exact step")
    parser.add_argument("--results", type=Path, default=RESULTS, help="the folder for CSV files")
    arguments = parser.parse_args()
    table = (small if arguments.part == "small" else large)(arguments)
    print(markdown(table.reset_index(names="mall")))


if __name__ == "__main__":
    run_script(main)
