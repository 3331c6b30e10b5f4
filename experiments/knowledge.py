"""Does what boa extracts from a job shop let 2,000 evaluations beat 20,000 without it?"""

from argparse import ArgumentParser
from pathlib import Path

import numba
import numpy as np
from black_boxes import job_shop

import boa
from boa.knowledge import Pattern
from boa.model.arrays import Array

SHORT, LONG = 2_000, 20_000
NOISY_RUNS, NOISY_EVALUATIONS = 20, 500
_MIXER = np.uint64(0x9E3779B97F4A7C15)
LEARNING_SEED = 1_000
"""No search that is judged has the seed of one that was learned from."""
LESSONS = {"auto": (1, 2_000), "boa": (10, 2_000)}
"""The searches that each method learns from, and the evaluations of each."""


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds jobshop/")
    parser.add_argument("--shop", default="la21")
    parser.add_argument("--seeds", type=int, default=6)
    arguments = parser.parse_args()
    problem = job_shop(arguments.data / "jobshop" / f"{arguments.shop}.txt").problem()
    problem.measure = "makespan"

    def makespans(method: str, evaluations: int, patterns: list[Pattern] | None) -> list[float]:
        advice = boa.load_advice(patterns)
        return [
            boa.solve(
                problem, method=method, evaluations=evaluations, seed=seed, runs=1, advice=advice
            ).cost
            for seed in range(arguments.seeds)
        ]

    knowledge: dict[str, list[Pattern] | None] = {"none": None}
    for method, (searches, evaluations) in LESSONS.items():
        run = boa.solve(
            problem,
            method=method,
            evaluations=evaluations,
            seed=LEARNING_SEED,
            runs=searches,
            jobs=1,
        )
        source = f"from {run.evaluations:,} evaluations of `{method}`"
        knowledge[source] = patterns = boa.find_patterns([run])
        print(f"Knowledge {source}:")
        print(*(f"  {'fixed' if each.fix else '     '}  {each}" for each in patterns), sep="\n")

    print(f"\n| Method | {' | '.join(knowledge)} |")
    for method in LESSONS:
        means = (np.mean(makespans(method, SHORT, known)) for known in knowledge.values())
        print(f"| `{method}` | {' | '.join(f'{mean:,.0f}' for mean in means)} |", flush=True)
    print(f"{LONG:,} evaluations of `boa` alone: {np.mean(makespans('boa', LONG, None)):,.0f}")
    count_false_alarms()


@numba.njit(cache=True)
def noise(string: Array, codes: Array) -> float:
    """A hash of the string, as a cost with a heavy tail."""
    state = np.uint64(0)
    for stage, rule in enumerate(string):
        state = (state ^ (state >> np.uint64(29)) ^ codes[stage, rule]) * _MIXER
    return -(np.log((float(state >> np.uint64(11)) + 1) / 2**53) ** 3)


def count_false_alarms() -> None:
    print(f"\nOf {NOISY_RUNS} runs on pure noise, those with a pattern:")
    for method in LESSONS:
        alarms = 0
        for seed in range(NOISY_RUNS):
            codes = np.random.default_rng(seed).integers(2**64, size=(40, 4), dtype=np.uint64)
            problem = boa.CustomProblem(40, "ABCD", noise, data=[codes], kinds="xy" * 20)
            run = boa.solve(
                problem, method=method, evaluations=NOISY_EVALUATIONS, seed=seed, runs=1
            )
            alarms += bool(boa.find_patterns([run]))
        print(f"  `{method}`: {alarms}", flush=True)


if __name__ == "__main__":
    main()
