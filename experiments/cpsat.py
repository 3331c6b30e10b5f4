"""Run CP-SAT on wards and exam sessions, into the same files as benchmark.py."""

import time
from argparse import Namespace
from itertools import product
from typing import Any

from instances import Instance, chosen_instances, instance_parser, run_script
from joblib import cpu_count
from ortools.sat.python import cp_model
from peers.cpsat_exam import ExamModel
from peers.cpsat_ward import WardModel
from records import add_judge_option, check_and_record, tell
from scoreboard import scoreboard

from boa import InputError
from boa.study import Run, Study

KINDS = ("curtois", "toronto", "itc2007")


class Attempt(cp_model.CpSolverSolutionCallback):
    """First any legal schedule, which a large model with costs may never find. Then the best."""

    def __init__(self, instance: Instance, seed: int, arguments: Namespace) -> None:
        super().__init__()
        self.started = time.perf_counter()
        self.limit = arguments.time
        problem: Any = instance.file.load()
        self.problem = problem
        self.peer: WardModel | ExamModel = (
            WardModel(problem.ward) if instance.kind == "curtois" else ExamModel(problem.session)
        )
        self.solver = cp_model.CpSolver()
        self.solver.parameters.random_seed = seed
        self.solver.parameters.num_workers = arguments.workers
        self.history: list[dict[str, Any]] = []
        self.outcome: dict[str, Any] = {"stopped": "time", "found_by": "CP-SAT"}

    def run(self) -> dict[str, Any]:
        """The fields of a `Run`."""
        model = self.peer.model
        if self._solve(None):
            for index, value in enumerate(self.solver.response_proto.solution):
                model.add_hint(model.get_int_var_from_proto_index(index), value)
            model.minimize(self.peer.cost())
            if self._solve(self):
                bound = self.solver.best_objective_bound
                optimal = self.solver.objective_value <= bound
                stopped = "optimal" if optimal else "time"
                self.outcome.update(
                    bound=bound / self.peer.divisor, optimal=optimal, stopped=stopped
                )
        return {**self.outcome, "seconds": self._seconds(), "history": self.history}

    def on_solution_callback(self) -> None:
        self._note(self.objective_value / self.peer.divisor)

    def _solve(self, callback: "Attempt | None") -> bool:
        self.solver.parameters.max_time_in_seconds = max(0, self.limit - self._seconds())
        if self.solver.solve(self.peer.model, callback) not in (
            cp_model.OPTIMAL,
            cp_model.FEASIBLE,
        ):
            return False
        schedule = self.peer.schedule(self.solver.value)
        score = self.problem.score(schedule)
        if score.hard:
            raise RuntimeError(f"The model allows what the scorer does not: {score.hard[0]}")
        if not self.outcome.get("solution") or score.cost < self.outcome["cost"]:
            self.outcome.update(feasible=True, cost=score.cost, solution=schedule.tolist())
            self._note(score.cost)
        return True

    def _note(self, cost: float) -> None:
        if not self.history or cost < self.history[-1]["cost"]:
            step = {"seconds": self._seconds(), "feasible": True, "cost": cost, "step": "CP-SAT"}
            self.history.append(step)

    def _seconds(self) -> float:
        return time.perf_counter() - self.started


def main() -> None:
    parser = instance_parser(__doc__)
    add_judge_option(parser)
    parser.add_argument("--time", type=float, default=60, help="reading and modelling included")
    parser.add_argument("--seeds", type=int, default=1, help="how many, from 0")
    parser.add_argument("--workers", type=int, default=max(8, cpu_count()), help="of CP-SAT")
    arguments = parser.parse_args()
    instances = [each for each in chosen_instances(arguments) if each.kind in KINDS]
    if not instances:
        raise InputError(f"There are CP-SAT models for {', '.join(KINDS)} only.")
    label = f"CP-SAT, {arguments.time:g} s, {arguments.workers} workers"
    runs: list[Run] = []
    for instance, seed in product(instances, range(arguments.seeds)):
        runs.append(Run(instance.name, label, seed, **Attempt(instance, seed, arguments).run()))
        tell(runs[-1], len(runs), len(instances) * arguments.seeds)
        check_and_record(instance, runs[-1], arguments)
    print(f"{label}\n\n{scoreboard(instances, Study.of(runs).runs)}")


if __name__ == "__main__":
    run_script(main)
