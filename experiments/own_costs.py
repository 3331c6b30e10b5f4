"""What `solve` adds to each evaluation of a user's cost, and how busy it keeps its workers."""

import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
from instances import RESULTS
from records import record

import boa
from boa.blackbox import Engine
from boa.study import markdown

SIZES = (100, 4), (2_000, 4), (20, 1_000)
"""Stages, and the numbers that each may take."""
WORKERS = 8
SLEEPS: dict[str, Callable[[np.random.Generator], float]] = {
    "uniform": lambda rng: rng.uniform(0.2, 1.8),
    "exponential": lambda rng: rng.exponential(),
}


def overhead(stages: int, numbers: int, evaluations: int) -> dict[str, Any]:
    """CPU time, less that inside the engine. The cost takes next to none."""
    inside = [0.0]

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            began = time.perf_counter()
            outcome = method(*arguments)
            inside[0] += time.perf_counter() - began
            return outcome

        return call

    problem = boa.CustomProblem(stages, range(numbers), lambda string: string[0] ^ string[-1])
    boa.solve(problem, evaluations=300, learning=False)
    with patch.multiple(Engine, ask=timed(Engine.ask), tell=timed(Engine.tell)):
        began, cpu = time.perf_counter(), time.process_time()
        boa.solve(problem, evaluations=evaluations, learning=False)
        share = 1 - inside[0] / (time.perf_counter() - began)
    own = share * (time.process_time() - cpu) / evaluations * 1e6
    return {"measure": "microseconds of solve", "case": f"{stages} x {numbers}", "value": own}


def sleeping(string: list[int], sleep: str, mean: float) -> float:
    time.sleep(mean * SLEEPS[sleep](np.random.default_rng(string)))
    return sum(string)


def throughputs(mean: float, evaluations: int, backend: str) -> Iterator[dict[str, Any]]:
    """Against one worker, whose time would be at least that of the same sleeps end to end."""
    with ExitStack() as stack:
        if backend == "dask":
            from distributed import Client

            options = {"processes": False, "n_workers": 1, "dashboard_address": None}
            stack.enter_context(Client(threads_per_worker=WORKERS, **options))
            stack.enter_context(joblib.parallel_config("dask"))
        for sleep, draw in SLEEPS.items():
            cost = partial(sleeping, sleep=sleep, mean=mean)
            problem = boa.CustomProblem(30, range(4), cost, workers=WORKERS)
            boa.solve(problem, evaluations=100)  # Start the workers, and load the kernels.
            began = time.perf_counter()
            strings = boa.solve(problem, evaluations=evaluations).searches[0].trials
            seconds = time.perf_counter() - began
            assert strings is not None
            slept = sum(mean * draw(np.random.default_rng(row)) for row in strings.points.tolist())
            case = f"{backend}, {sleep}, mean {mean:g} s"
            yield {"measure": f"speed-up of {WORKERS}", "case": case, "value": slept / seconds}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["overhead", "workers", "dask"])
    parser.add_argument("--sleep", type=float, default=0.3, help="The mean seconds of a call.")
    parser.add_argument("--evaluations", type=int)
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    if arguments.part == "overhead":
        rows = [overhead(*size, arguments.evaluations or 30_000) for size in SIZES]
    else:
        backend = "dask" if arguments.part == "dask" else "loky"
        rows = list(throughputs(arguments.sleep, arguments.evaluations or 400, backend))
    table = pd.DataFrame(rows).round(1)
    record(arguments.results / "own-costs.csv", table, ["measure", "case"])
    print(markdown(table))


if __name__ == "__main__":
    main()
