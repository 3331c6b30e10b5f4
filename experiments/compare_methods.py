"""Every method, each single rule and uniform rules, on three domains, with paired tests."""

from argparse import ArgumentParser, Namespace
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from instances import RESULTS, WORK, chosen_instances, run_script
from records import KEYS, record, tell

from boa import Problem
from boa.domains.mall.generator import generate
from boa.model.rules import RuleSet
from boa.study import Study, markdown, run_study

EVALUATIONS = {"weekly": 40_000, "mall": 4_000, "cover": 4_000}
WEEKLY_WARDS = 13
COVER = ["scp4[123]", "scp5[12]", "scp61", "scpa1", "bus-r[45]", "bus-c1"]
BASELINE = "BOA"
DUEL = "order BOA", "GA"
"""These two are close, so they are compared over more seeds."""


def problems_of(domain: str, data: Path) -> dict[str, Problem[Any]]:
    if domain == "mall":
        shapes = enumerate(product((20, 35, 50), (0, 0.4, 0.7, 0.9)))
        return {
            f"{types} types, tightness {tightness:g}": generate(seed, 100, 5, types, tightness)
            for seed, (types, tightness) in shapes
        }
    names = COVER if domain == "cover" else None
    instances = chosen_instances(Namespace(data=data, kind=[domain], name=names))
    if domain == "weekly":
        instances = instances[:: max(1, len(instances) // WEEKLY_WARDS)]
    return {instance.name: instance.file.load() for instance in instances}


def methods_for(rules: RuleSet, evaluations: int) -> dict[str, dict[str, Any]]:
    uniform = {"method": "boa", "learning": False}
    methods: dict[str, dict[str, Any]] = {
        "default": {},
        "order BOA": {"method": "boa-order"},
        "pyramid": {"method": "pyramid"},
        BASELINE: {"method": "boa"},
        "BOA with LCS": {"method": "boa-lcs"},
        "LCS": {"method": "lcs"},
        "GA": {"method": "ga"},
        "uniform rules": uniform,
    }
    for name in rules.build.names:
        methods[f"only {name}"] = uniform | {
            "building_rules": RuleSet(rules.build.only(name), rules.rebuild)
        }
    return {label: options | {"evaluations": evaluations} for label, options in methods.items()}


def table_of(study: Study, baseline: str) -> pd.DataFrame:
    """Excesses are over the best feasible result of any method on each problem, in per cent."""
    runs = study.runs
    cost = runs["cost"].where(runs["feasible"])
    best = cost.groupby(runs["problem"]).transform("min")
    by_method = runs.assign(excess=100 * (cost - best) / best.abs().clip(lower=1)).groupby(
        "method", sort=False
    )
    tests = study.paired(baseline).set_index("method")
    columns = {
        "feasible": by_method["feasible"].agg(lambda each: f"{each.sum()}/{len(each)}"),
        "median excess %": by_method["excess"].median().round(2),
        "mean excess %": by_method["excess"].mean().round(2),
        f"wins-ties-losses v {baseline}": tests[["wins", "ties", "losses"]]
        .astype(str)
        .agg("-".join, axis=1),
        "p (Holm)": tests["p_holm"].map("{:.2g}".format),
    }
    return pd.DataFrame(columns, index=runs["method"].unique()).reset_index(names="method")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds instances.csv")
    add("--domain", nargs="+", choices=list(EVALUATIONS), default=list(EVALUATIONS))
    add("--evaluations", type=int, help=f"for each run; by default {EVALUATIONS}")
    add("--seeds", type=int, default=1, help="how many, from 0")
    add("--duel-seeds", type=int, default=5, help=f"how many for {' against '.join(DUEL)}")
    add("--jobs", type=int, help="how many runs at once; the results are the same")
    add("--results", type=Path, default=RESULTS, help="the folder for CSV files")
    add("--work", type=Path, default=WORK, help="the folder for kept runs")
    arguments = parser.parse_args()
    for domain in arguments.domain:
        problems = problems_of(domain, arguments.data)
        evaluations = arguments.evaluations or EVALUATIONS[domain]
        methods = methods_for(next(iter(problems.values())).rules(), evaluations)
        folder = arguments.work / f"compare-{domain}"
        print(f"\n{domain}: {len(problems)} problems, {evaluations:,} evaluations a run")
        for chosen, seeds, baseline in (
            (methods, arguments.seeds, BASELINE),
            ({label: methods[label] for label in DUEL}, arguments.duel_seeds, DUEL[1]),
        ):
            if not seeds:
                continue
            study = run_study(
                problems, chosen, seeds, jobs=arguments.jobs, folder=folder, progress=tell
            )
            if study.runs["error"].any():
                raise RuntimeError(study.runs["error"].max())
            runs = study.runs[[*KEYS, "feasible", "value", "optimal", "found_by", "evaluations"]]
            record(arguments.results / f"compare-{domain}-{evaluations}.csv", runs, KEYS)
            print("", markdown(table_of(study, baseline)), sep="\n", flush=True)


if __name__ == "__main__":
    run_script(main)
