"""Does `boa.explain` find what was planted in synthetic tables, and nothing in noise?"""

from argparse import ArgumentParser
from collections.abc import Callable

import numpy as np
import pandas as pd

import boa
from boa.model.arrays import Floats

EACH = 4
"""Columns of words, of booleans and of real numbers."""
WORDS = ["a", "b", "c", "d"]
PLANTED: set[tuple[str, ...]] = {
    ("word 0",),
    ("word 1",),
    ("flag 0",),
    ("flag 1",),
    ("real 0",),
    ("real 1",),
}
PLANTED |= {("word 1", "flag 1"), ("flag 2", "real 2"), ("real 2",)}
FLAG = 2.0


def choices(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    columns = {f"word {n}": rng.choice(WORDS, rows) for n in range(EACH)}
    columns |= {f"flag {n}": rng.random(rows) < 0.5 for n in range(EACH)}
    return pd.DataFrame(columns | {f"real {n}": rng.random(rows) for n in range(EACH)})


def true_cost(runs: pd.DataFrame) -> Floats:
    """Its least is -3."""
    cost = runs["word 0"].map(WORDS.index) + FLAG * runs["flag 0"] + 3 * runs["real 0"]
    cost += 12 * (runs["real 1"] - 0.4) ** 2 + 4 * ((runs["word 1"] == "b") & runs["flag 1"])
    return (cost + 6 * runs["flag 2"] * (runs["real 2"] - 0.5)).to_numpy(float)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=20, help="of each size")
    tables = parser.parse_args().tables
    print("| Rows | Found | Reported and true | Interval covers | Best row | First suggestion |")
    print("|--:|--:|--:|--:|--:|--:|")
    for rows in (100, 500):
        true, reported, covers, regrets = 0, 0, [], []
        for rng in map(np.random.default_rng, range(tables)):
            runs = choices(rows, rng)
            costs = true_cost(runs) + rng.normal(size=rows)
            found = boa.explain(runs.assign(cost=costs))
            said = {pattern.stages: pattern.interval for pattern in found.patterns}
            true, reported = true + len(PLANTED & set(said)), reported + len(said)
            covers += [ends[0] <= FLAG <= ends[1]] if (ends := said.get(("flag 0",))) else []
            regrets.append([true_cost(runs)[costs.argmin()], true_cost(found.suggest(1))[0]])
        best_row, suggestion = np.median(regrets, axis=0) + 3
        print(
            f"| {rows} | {true / tables / len(PLANTED):.0%} | {true / max(reported, 1):.0%} | "
            f"{sum(covers)} of {len(covers)} | {best_row:.2f} | {suggestion:.2f} |"
        )
    noises: dict[str, Callable[[np.random.Generator], Floats]] = {
        "normal": lambda rng: rng.normal(size=200),
        "log-normal": lambda rng: rng.lognormal(0, 2, 200),
    }
    for name, noise in noises.items():
        generators = map(np.random.default_rng, range(2 * tables))
        alarms = [
            bool(boa.explain(choices(200, r).assign(cost=noise(r))).patterns) for r in generators
        ]
        print(f"Tables of {name} noise with a pattern: {sum(alarms)} of {len(alarms)}")


if __name__ == "__main__":
    main()
