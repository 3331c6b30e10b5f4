"""Is there room for learning which step to take? Fixed mixes against equal shares of the time.

The mix that did best is picked in hindsight, and then run on new seeds, since the best of many
noisy runs looks better than it is. Run costs are from one search on one core.
"""

from argparse import Namespace
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pandas as pd
from instances import (
    add_solve_options,
    chosen_instances,
    instance_parser,
    run_script,
    solve_options,
)
from records import record, tell

from boa import Problem
from boa.study import markdown, run_study
from boa.study.parcel import Source, pack

DEFAULT, EQUAL = "default", "equal shares"
SUBSOLVER_SHARES = (0, 0.5, 1)


def main() -> None:
    parser = instance_parser(__doc__)
    add_solve_options(parser)
    add = parser.add_argument
    add("--file", nargs="+", type=Path, default=[], help="workbooks, in place of public instances")
    add("--mixes", nargs="+", default=["*"], help="patterns, such as 'without *'; all by default")
    add("--trial-seeds", type=int, default=1, help="for picking the best mix")
    add("--seeds", type=int, default=4, help="new ones, for comparing it with the other two")
    add("--jobs", type=int, help="runs at once, each on one core; every core by default")
    arguments = parser.parse_args()
    problems: dict[str, Source] = {path.stem: path for path in arguments.file}
    problems = problems or {each.name: each.file for each in chosen_instances(arguments)}
    print(markdown(pd.DataFrame([measure(*each, arguments) for each in problems.items()])))


def measure(name: str, source: Source, arguments: Namespace) -> dict[str, Any]:
    label, options = solve_options(arguments, default_time=10)

    def mean_costs(methods: dict[str, dict[str, Any]], seeds: range) -> pd.Series:
        kept = None if arguments.fresh else arguments.work / "kept"
        runs = run_study(
            {name: source}, methods, seeds, jobs=arguments.jobs, folder=kept, progress=tell
        ).runs
        keys = ["problem", "method", "seed"]
        rows = runs[[*keys, "feasible", "cost", "seconds"]].round({"seconds": 2})
        record(arguments.results / "room.csv", rows.assign(options=label), [*keys, "options"])
        costs = runs["cost"].where(runs["feasible"], float("inf"))
        return costs.groupby(runs["method"]).mean()

    equal = {**options, "settings": {**options["settings"], "sharpness": 0}}
    mixes = {
        mix: keywords
        for mix, keywords in fixed_mixes(pack(source)[0], equal).items()
        if any(fnmatchcase(mix, pattern) for pattern in arguments.mixes)
    }
    best = mean_costs(mixes, range(arguments.trial_seeds)).idxmin()
    new_seeds = range(arguments.trial_seeds, arguments.trial_seeds + arguments.seeds)
    costs = mean_costs({EQUAL: equal, DEFAULT: options, best: mixes[best]}, new_seeds).round(3)
    return {
        "problem": name,
        "budget": label,
        EQUAL: costs[EQUAL],
        DEFAULT: costs[DEFAULT],
        "best fixed mix": costs[best],
        "which": best,
    }


def fixed_mixes(problem: Problem[Any], equal: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Each rebuild rule alone, all but each, and other shares for the subsolvers."""
    rules, usual = problem.rules(), problem.settings(equal["settings"])
    mixes = {}
    for rule in rules.rebuild.rules:
        others = tuple(other for other in rules.rebuild.rules if other is not rule)
        for mix, chosen in ((f"only {rule.name}", (rule,)), (f"without {rule.name}", others)):
            rebuild = replace(rules.rebuild, rules=chosen)
            mixes[mix] = {**equal, "building_rules": replace(rules, rebuild=rebuild)}
    for share in SUBSOLVER_SHARES if problem.subsolvers(usual) else ():
        settings = {**equal["settings"], "relax_share": share}
        mixes[f"subsolvers {share:.0%}"] = {**equal, "settings": settings}
    return mixes


if __name__ == "__main__":
    run_script(main)
