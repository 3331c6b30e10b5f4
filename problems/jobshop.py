"""A problem of your own: dispatching rules for a job shop. Run it with `python jobshop.py`.

Each job visits every machine in its own order. At each stage a rule picks, of the jobs that could
start soonest, the one whose next operation goes on its machine. The shop is synthetic.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

import boa

JOBS, MACHINES = 10, 5
rng = np.random.default_rng(0)
ROUTES = [rng.permutation(MACHINES).tolist() for _ in range(JOBS)]
MINUTES = rng.integers(5, 100, (JOBS, MACHINES)).tolist()

Rule = Callable[[list[int]], float]  # Rates the minutes of a job's remaining operations; low wins.
RULES: dict[str, Rule] = {
    "Shortest": lambda left: left[0],
    "Longest": lambda left: -left[0],
    "Most work left": lambda left: -sum(left),
    "Least work left": sum,
}


def dispatch(string: list[Rule]) -> list[tuple[int, int, int, int]]:
    """The job, machine, start and end of each operation."""
    done, ready, free, plan = [0] * JOBS, [0] * JOBS, [0] * MACHINES, []
    for rule in string:
        waiting = [job for job in range(JOBS) if done[job] < MACHINES]
        starts = {job: max(ready[job], free[ROUTES[job][done[job]]]) for job in waiting}
        job = min(waiting, key=lambda job: (starts[job], rule(MINUTES[job][done[job] :])))
        machine, end = ROUTES[job][done[job]], starts[job] + MINUTES[job][done[job]]
        done[job], ready[job], free[machine] = done[job] + 1, end, end
        plan.append((job, machine, starts[job], end))
    return plan


def makespan(string: list[Rule]) -> int:
    return max(end for *_, end in dispatch(string))


def table(string: list[Rule]) -> pd.DataFrame:
    queues: dict[str, list[str]] = {f"Machine {machine + 1}": [] for machine in range(MACHINES)}
    for job, machine, _, _ in dispatch(string):
        queues[f"Machine {machine + 1}"].append(f"Job {job + 1}")
    return pd.DataFrame(queues, index=range(1, JOBS + 1)).T


problem = boa.CustomProblem(
    JOBS * MACHINES, RULES, makespan, name="job shop", measure="makespan", table=table
)

if __name__ == "__main__":
    boa.check_contract(problem)
    for name, rule in RULES.items():
        print(f"{name} alone: {makespan([rule] * JOBS * MACHINES)}")
    result = boa.solve(problem, evaluations=5000, runs=1)
    print(f"Learned string: {result.cost:.0f}\n{result.table().to_string()}")
