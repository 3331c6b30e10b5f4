"""`BoaSampler` against TPE, each as the sampler of an ordinary Optuna study."""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
from instances import RESULTS
from records import record
from yardstick.families import OPEN
from yardstick.family import make

from boa.optuna import BoaSampler
from boa.study import markdown

Objective = Callable[[optuna.Trial], float]
FAMILIES = "pest", "controller", "integers", "buffers", "inventory", "labs", "folding"
"""The yardstick's open ones of up to 40 stages that have no order, no noise and no hard rule."""


def of_family(name: str) -> Objective:
    family = make(OPEN[name])

    def objective(trial: optuna.Trial) -> float:
        point = [
            trial.suggest_int(f"x{stage}", 0, size - 1)
            if numbers
            else "abcdefgh".index(trial.suggest_categorical(f"x{stage}", list("abcdefgh"[:size])))
            for stage, (size, numbers) in enumerate(zip(family.sizes, family.values, strict=True))
        ]
        return float(family.cost(np.array(point, np.int32)))

    return objective


def tree() -> Objective:
    """The errors of a decision tree on half of scikit-learn's handwritten digits."""
    from sklearn.datasets import load_digits
    from sklearn.tree import DecisionTreeClassifier

    images, digits = load_digits(return_X_y=True)

    def objective(trial: optuna.Trial) -> float:
        model = DecisionTreeClassifier(
            criterion=trial.suggest_categorical("criterion", ["gini", "entropy"]),
            splitter=trial.suggest_categorical("splitter", ["best", "random"]),
            class_weight=trial.suggest_categorical("class_weight", [None, "balanced"]),
            max_depth=trial.suggest_int("max_depth", 1, 32),
            min_samples_split=trial.suggest_int("min_samples_split", 2, 128, log=True),
            min_samples_leaf=trial.suggest_int("min_samples_leaf", 1, 64, log=True),
            max_features=trial.suggest_int("max_features", 1, 64),
            random_state=0,
        )
        return float(
            (model.fit(images[::2], digits[::2]).predict(images[1::2]) != digits[1::2]).sum()
        )

    return objective


PROBLEMS = {name: cache(partial(of_family, name)) for name in FAMILIES} | {"tree": cache(tree)}
SAMPLERS: dict[str, Any] = {"boa": BoaSampler, "TPE": optuna.samplers.TPESampler}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--name", nargs="+", default=list(PROBLEMS), choices=PROBLEMS)
    parser.add_argument("--sampler", nargs="*", default=list(SAMPLERS), choices=SAMPLERS)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    path, keys = arguments.results / "inside-optuna.csv", ["problem", "trials", "sampler", "seed"]
    for name in arguments.name:
        for sampler in arguments.sampler:
            for seed in range(arguments.seeds):
                study, began = (
                    optuna.create_study(sampler=SAMPLERS[sampler](seed=seed)),
                    time.process_time(),
                )
                study.optimize(PROBLEMS[name](), n_trials=arguments.trials)
                row = [
                    name,
                    arguments.trials,
                    sampler,
                    seed,
                    study.best_value,
                    time.process_time() - began,
                ]
                record(
                    path, pd.DataFrame([row], columns=[*keys, "cost", "cpu_seconds"]).round(3), keys
                )
    runs = pd.read_csv(path).query(f"trials == {arguments.trials}")
    medians = runs.pivot_table(["cost", "cpu_seconds"], "problem", "sampler", "median", sort=False)
    medians.columns = [f"{sampler} {measure}" for measure, sampler in medians.columns]
    print(markdown(medians.round(2).reset_index()))


if __name__ == "__main__":
    main()
