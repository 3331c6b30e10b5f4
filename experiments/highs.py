"""Run HiGHS on the set-covering instances, into the same files as benchmark.py."""

import time
from argparse import Namespace
from itertools import product
from typing import Any

import pandas as pd
from instances import Instance, chosen_instances, instance_parser, run_script
from joblib import cpu_count
from peers.highs_cover import solve_cover
from records import add_judge_option, check_and_record, tell

from boa import InputError
from boa.study import Run, markdown


def attempt(instance: Instance, seed: int, arguments: Namespace) -> dict[str, Any]:
    """The fields of a `Run`. Reading counts against the time, as it does for boa."""
    started = time.perf_counter()
    problem: Any = instance.file.load()
    left = max(0.0, arguments.time - (time.perf_counter() - started))
    cover, bound, optimal = solve_cover(problem, left, arguments.threads, seed)
    seconds = time.perf_counter() - started
    outcome = {"seconds": seconds, "bound": bound, "stopped": "optimal" if optimal else "time"}
    if cover is None:
        return outcome
    score = problem.score(cover)
    found = {"feasible": score.feasible, "cost": score.cost}
    history = [{"seconds": seconds, "step": "HiGHS", **found}]
    whole = {
        "optimal": optimal,
        "found_by": "HiGHS",
        "solution": cover.tolist(),
        "history": history,
    }
    return outcome | found | whole


def side_by_side(arguments: Namespace, names: list[str]) -> pd.DataFrame:
    """Every recorded method with this time limit. A star marks a proved optimum."""
    runs = pd.read_csv(arguments.results / "benchmark-cover.csv")
    same_time = runs["method"].str.split(", ").map(lambda parts: f"{arguments.time:g} s" in parts)
    runs = runs[same_time & runs["problem"].isin(names)]
    means = runs.groupby(["problem", "best_known", "method"], dropna=False).agg(
        cost=("cost", "mean"), proved=("optimal", "all"), seconds=("seconds", "mean")
    )
    cells = means.apply(
        lambda run: f"{run.cost:g}{'*' * int(run.proved)} in {run.seconds:.1f} s", axis=1
    )
    return cells.str.replace("nan", "none").unstack().reset_index()


def main() -> None:
    parser = instance_parser(__doc__)
    add_judge_option(parser)
    parser.add_argument("--time", type=float, default=60, help="reading and modelling included")
    parser.add_argument("--seeds", type=int, default=1, help="how many, from 0")
    parser.add_argument("--threads", type=int, default=cpu_count())
    arguments = parser.parse_args()
    instances = [each for each in chosen_instances(arguments) if each.family == "cover"]
    if not instances:
        raise InputError("There is a HiGHS model for set covering only. Try --kind cover.")
    label = f"HiGHS, {arguments.time:g} s, {arguments.threads} threads"
    trials = list(product(instances, range(arguments.seeds)))
    for done, (instance, seed) in enumerate(trials, 1):
        run = Run(instance.name, label, seed, **attempt(instance, seed, arguments))
        tell(run, done, len(trials))
        check_and_record(instance, run, arguments)
    print(markdown(side_by_side(arguments, [each.name for each in instances])))


if __name__ == "__main__":
    run_script(main)
