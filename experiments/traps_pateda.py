"""pateda's BOA on one trap, set up as ours is. traps.py runs this in pateda's own environment."""

import json
import sys
import time
from typing import Any

import numpy as np
from pateda.core.components import EDAComponents, ReplacementMethod, StopCondition
from pateda.core.eda import EDA
from pateda.learning.boa import LearnBOA
from pateda.sampling.bayesian_network import SampleBayesianNetwork
from pateda.seeding import RandomInit
from pateda.selection.truncation import TruncationSelection


class Trap(StopCondition):
    """Counts evaluations, notes the first optimal one, and says when to stop."""

    def __init__(self, task: dict[str, Any]) -> None:
        self.task, self.blocks = task, np.array(task["blocks"])
        self.began = time.process_time()
        self.outcome = {"shortfall": np.inf, "evaluations": 0, "seconds": 0.0}

    def fitness(self, bits: np.ndarray) -> float:
        size = self.blocks.shape[1]
        shortfall = sum(ones + 1 for ones in bits[self.blocks].sum(1).tolist() if ones < size)
        if self.outcome["shortfall"]:
            self.outcome["shortfall"] = min(self.outcome["shortfall"], shortfall)
            self.outcome["evaluations"] += 1
            self.outcome["seconds"] = time.process_time() - self.began
        return -float(shortfall)

    def should_stop(self, generation: int, *_: Any, **__: Any) -> bool:
        late = time.process_time() - self.began > self.task["seconds"]
        return late or not self.outcome["shortfall"] or generation > self.task["generations"]

    def reset(self) -> None:
        self.began = time.process_time()


class ReplaceWorst(ReplacementMethod):
    """The offspring take the place of the worst. pateda's elitism would shrink the population."""

    def replace(self, old: Any, fitness: Any, new: Any, new_fitness: Any, **_: Any) -> Any:
        kept = fitness.ravel().argsort()[len(new) :]
        return np.vstack([old[kept], new]), np.vstack([fitness[kept], new_fitness])


def main() -> None:
    task = json.loads(sys.argv[1])
    trap, population = Trap(task), task["population"]
    components = EDAComponents(
        seeding=RandomInit(),
        selection=TruncationSelection(ratio=0.5),
        learning=LearnBOA(max_parents=trap.blocks.shape[1] - 1, score_metric=task["score"]),
        sampling=SampleBayesianNetwork(n_samples=population // 2),
        replacement=ReplaceWorst(),
        stop_condition=trap,
    )
    variables = trap.blocks.size
    eda = EDA(population, variables, trap.fitness, [2] * variables, components, task["seed"])
    eda.run(verbose=False)
    print(json.dumps(trap.outcome))


if __name__ == "__main__":
    main()
