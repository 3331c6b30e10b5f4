"""Run any part of instances.csv, score each solution afresh from its file, and print the table."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from instances import (
    Instance,
    add_solve_options,
    chosen_instances,
    instance_parser,
    run_script,
    solve_options,
)
from joblib import cpu_count
from records import KEYS, add_judge_option, check_and_record, tell
from scoreboard import scoreboard

from boa import InputError
from boa.study import Run, Study, run_study


def parse() -> Namespace:
    parser = instance_parser(__doc__)
    add_solve_options(parser)
    add_judge_option(parser)
    add = parser.add_argument
    add("--seeds", type=int, default=1, help="how many, from 0")
    add("--no-learning", action="store_true")
    add("--cores", type=int, default=cpu_count(), help="for each solve; all by default")
    add("--until-best-known", action="store_true", help="stop a run that reaches that cost")
    add("--show", action="store_true", help="run nothing, and print the table of earlier results")
    return parser.parse_args()


def main() -> None:
    arguments = parse()
    instances = chosen_instances(arguments)
    label, options = solve_options(arguments, default_time=60)
    label += f", {arguments.cores} core" + "s" * (arguments.cores > 1)
    label += ", no learning" * arguments.no_learning
    options.update(jobs=arguments.cores, learning=not arguments.no_learning)
    if arguments.show:
        runs = recorded(instances, label, arguments.results)
    else:
        runs = measure(instances, label, options, arguments)
    print(f"{label}\n\n{scoreboard(instances, runs)}")
    if failed := (runs["stopped"] == "error").sum():
        sys.exit(f"{failed} of {len(runs)} runs FAILED.")


def measure(
    instances: list[Instance], label: str, options: dict[str, Any], arguments: Namespace
) -> pd.DataFrame:
    runs: list[Run] = []

    def finish(instance: Instance, run: Run, *_: int) -> None:
        runs.append(run)
        tell(run, len(runs), len(instances) * arguments.seeds)
        check_and_record(instance, run, arguments)

    for instance in instances:
        target = instance.best_known if arguments.until_best_known else None
        run_study(
            {instance.name: instance.file},
            {label: {**options, "target": target}},
            arguments.seeds,
            jobs=1,
            folder=None if arguments.fresh else arguments.work / "kept",
            memory=True,
            progress=partial(finish, instance),
        )
    return Study.of(runs).runs


def recorded(instances: list[Instance], label: str, results: Path) -> pd.DataFrame:
    files = [results / f"benchmark-{family}.csv" for family in {i.family for i in instances}]
    tables = [pd.read_csv(file) for file in files if file.exists()]
    runs = pd.concat(tables) if tables else pd.DataFrame(columns=KEYS)
    runs = runs[(runs["method"] == label) & runs["problem"].isin([i.name for i in instances])]
    if runs.empty:
        raise InputError(f"{results} has no run of these instances by '{label}'.")
    return runs


if __name__ == "__main__":
    run_script(main)
