"""The exam strategies, a fixed triple and the BOA on each alphabet, at equal constructions."""

import sys
from typing import Any

import pandas as pd
from instances import Instance, chosen_instances, instance_parser, run_script
from records import record, tell

from boa.model.rules import RuleSet, load_rules
from boa.study import Study, markdown, run_study

STRATEGIES = ("dynamic", "linear", "reinforcement")
ALPHABETS = ("highLD", "highSD", "highHM", "balance", "union", "groups")
FIXED = "highSD 1-8-1"
USUAL_INSTANCES = ["ear-f-83", "hec-s-92", "sta-f-83", "ute-s-92"]


def main() -> None:
    parser = instance_parser(__doc__)
    add = parser.add_argument
    add("--constructions", type=int, default=2000, help="for each run")
    add("--seeds", type=int, default=5, help="how many, from 0")
    add("--jobs", type=int, help="runs at once, each on one core; every core by default")
    arguments = parser.parse_args()
    if not (arguments.kind or arguments.name):
        arguments.name = USUAL_INSTANCES
    instances = chosen_instances(arguments)
    study = run_study(
        {instance.name: instance.file for instance in instances},
        {
            label: {**options, "evaluations": arguments.constructions}
            for label, options in methods().items()
        },
        arguments.seeds,
        jobs=arguments.jobs,
        folder=arguments.work / "kept",
        progress=tell,
    )
    keys = ["problem", "method", "seed", "evaluations"]
    record(arguments.results / "exam-strategies.csv", study.runs[[*keys, "feasible", "cost"]], keys)
    print(f"Excess over the best known in %, after {arguments.constructions:,} constructions:\n")
    print(f"{markdown(excesses(study, instances))}\n")
    print("Learning against uniform rules, so a win means that learning won:\n")
    print(markdown(learning_tests(study)))
    if failed := (study.runs["error"] != "").sum():
        sys.exit(f"{failed} runs FAILED.")


def methods() -> dict[str, dict[str, Any]]:
    rules = load_rules("exam", "highSD")
    chosen: dict[str, dict[str, Any]] = {name: {"method": name} for name in STRATEGIES}
    chosen["fixed triple"] = {
        "method": "boa",
        "building_rules": RuleSet(rules.build.only(FIXED), rules.rebuild),
    }
    for name in ALPHABETS:
        chosen[f"{name}, learned"] = {"method": "boa", "building_rules": name}
        chosen[f"{name}, uniform"] = {"method": "boa", "building_rules": name, "learning": False}
    return chosen


def excesses(study: Study, instances: list[Instance]) -> pd.DataFrame:
    """Means over the feasible runs. The last mean needs a feasible run on every instance."""
    runs = study.runs
    best_known = runs["problem"].map({each.name: each.best_known for each in instances})
    runs = runs.assign(excess=(100 * (runs["cost"] / best_known - 1)).where(runs["feasible"]))
    table = runs.pivot_table("excess", "method", "problem", sort=False, dropna=False)
    feasible = runs.groupby("method")["feasible"].agg(lambda own: f"{own.sum()} of {len(own)}")
    means = table.mean(axis=1, skipna=False)
    return table.assign(mean=means, feasible=feasible).round(1).reset_index()


def learning_tests(study: Study) -> pd.DataFrame:
    tests = []
    for name in ALPHABETS:
        labels = f"{name}, uniform", f"{name}, learned"
        both = Study(study.runs[study.runs["method"].isin(labels)], study.history)
        tests.append(both.paired(labels[0]))
    return pd.concat(tests).drop(columns="p_holm").round({"change_pct": 2})


if __name__ == "__main__":
    run_script(main)
