"""A user's own problem: stages, their choices and a cost."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from boa.custom import declaring
from boa.evaluation.builders import StringBuilder, StringGenes
from boa.evaluation.calls import Calls
from boa.evaluation.cost import UserCost
from boa.evaluation.problem import OwnProblem
from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.model.grid import Grid
from boa.model.rules import Alphabet, BuildingRule, RuleSet
from boa.model.settings import Settings
from boa.model.state import are_indices

if TYPE_CHECKING:
    import pandas as pd

USUAL_BATCH = 64
LEAST_SMOOTHING = 0.01
PYTHON_MICROSECONDS, COMPILED_MICROSECONDS_A_STAGE = 1000.0, 0.2
"""Guesses, from which the published methods size their batches."""


class CustomProblem(OwnProblem):
    """Find the choice for each stage that gives the least `cost(schedule, *data)`.

    It may have up to 100,000 stages, and 100,000 choices a stage. The stages times all the
    different choices may be up to 20 million.

    Args:
        stages: A dict from each stage's name to its choices, and then the cost gets a dict too. Or
            the number of the stages, or their names, and then the cost gets a list.
        choices (Iterable | Mapping): Unless `stages` has them: a list, or a dict that names them. A
            list of those, or a dict by stage, gives each stage its own. `result.schedule` gives the
            choices that a dict names by their names.
        cost: Gives a number, or a tuple with one for each objective. Infinity means not feasible
            (with `maximise`, minus infinity). An exception or NaN is a failed call. A cost that is
            compiled with Numba gets an array of the choices' numbers. They count from 0, in the
            order that they are first declared, over all the stages.
        data: More arguments for `cost` and `table`.
        order: Up to 1,000 items to put in order, or their number. The cost is then `cost(schedule,
            order, *data)`, and there may be no stages.
        constrained: The cost returns a pair: the cost, and by how much constraints are broken.
        batch: The cost takes this many strings at once, as rows of the choices' numbers, and
            returns an array. True means 64. If it raises, all those strings have failed.
        workers: The number of calls that run at once, in joblib's processes. They run in threads if
            the cost is compiled, or cannot be pickled.
        timeout: Seconds after which a call counts as failed. Calls then run in a process of their
            own, which is killed, so they cannot change your program's variables. On Dask, or if the
            cost cannot be pickled, they run in a thread, which is only left behind.
        name: For reports.
        kinds: The kind of item at each stage. Evidence is pooled within a kind, and knowledge
            carries over to other problems by it.
        table: Takes the arguments of the cost for one string, and lays it out as a DataFrame.
        measure: What the cost is called, or each objective.
        maximise: Whether higher is better, for all objectives or for each. `result.cost` is then
            the negative of the measure.
        bound: A value that cannot be beaten. A search stops when it gets there.
        microseconds: Roughly how long one call takes. The published methods size batches by it.
            Time limits hold without it.
        rules: The former name of `choices`.
    """

    domain = "custom"
    settings_type = Settings

    def __init__(
        self,
        stages: declaring.Stages,
        choices: declaring.Offered | Callable[..., Any] = None,
        cost: Callable[..., Any] | None = None,
        *,
        data: Sequence[Any] = (),
        order: int | Iterable[Any] = (),
        constrained: bool = False,
        batch: int | bool = False,
        workers: int = 1,
        timeout: float | None = None,
        name: str = "custom problem",
        kinds: Iterable[str] = (),
        table: "Callable[..., pd.DataFrame] | None" = None,
        measure: str | Sequence[str] = "cost",
        maximise: bool | Sequence[bool] = False,
        bound: float | None = None,
        microseconds: float | None = None,
        rules: declaring.Offered = None,
    ) -> None:
        given: Any = rules if choices is None else choices
        if cost is None and callable(given):
            given, cost = None, given
        if callable(stages):
            raise InputError("Give the choices first, and then the cost.")
        if not callable(cost):
            raise InputError(f"The cost must be a function, and not {cost!r}.")
        for word, number in (("microseconds", microseconds), ("timeout", timeout)):
            if number is not None and not 0 < number < math.inf:
                raise InputError(f"`{word}` must be above 0, not {number}.")
        if batch < 0 or workers < 1:
            raise InputError("`batch` must be 0 or more, and `workers` 1 or more.")
        self.choices = own = declaring.declared(stages, given, order, kinds, measure, maximise)
        self.name, self.measure, self.maximises = name, own.measures[0], own.maximises[0]
        self.bound = -math.inf if bound is None else self.shown(bound)
        size = USUAL_BATCH if batch is True else int(batch)
        self.cost = UserCost(own, cost, tuple(data), constrained, size)
        usual = COMPILED_MICROSECONDS_A_STAGE * len(self.space.stages)
        # What is private stays out of the digest, so a run may be resumed with other workers.
        self._work = microseconds or (usual if self.cost.compiled else PYTHON_MICROSECONDS)
        self._workers, self._timeout, self._table = int(workers), timeout, table

    def calls(self) -> Calls:
        return Calls(self.cost, self._workers, self._timeout)

    def accepts(self, schedule: Schedule) -> bool:
        offered = self.space.offered()
        fits = schedule.shape == (len(offered),) and are_indices(schedule, offered.shape[1])
        return fits and bool(offered[np.arange(len(offered)), schedule].all())

    def grid(self, schedule: Schedule) -> Grid:
        choices, point = self.choices, self.choices.points_of(np.asarray(schedule))
        if self._table is None:
            stages = len(choices.stages)
            order = [str(choices.items[item]) for item in point[stages:]]
            cells = [[each] for each in (*self.space.spell(schedule[:stages]), *order)]
            return Grid("Stage", [*choices.stages, *choices.places], ["Choice"], cells)
        frame = self._table(*self.cost.arguments(point))
        cells = frame.astype(object).where(frame.notna(), "").map(str).to_numpy().tolist()
        rows, columns = (list(map(str, labels)) for labels in frame.axes)
        return Grid(str(frame.index.name or ""), rows, columns, cells)

    def present(self, schedule: Schedule) -> Any:
        """The choices as they were declared. Those that a dict names are given by name."""
        return self.choices.schedule_of(self.choices.points_of(np.asarray(schedule)))

    def describe(self) -> str:
        stages, items = len(self.choices.stages), len(self.choices.items)
        sizes = [f"{stages} stages, {len(self.space.rules) - items} choices"] * bool(stages)
        return ", ".join(sizes + [f"an order of {items} items"] * bool(items))

    def rules(self, choice: str | Path | None = None) -> RuleSet:
        if choice is not None:
            raise InputError(
                f"The choices of '{self.name}' are in its code, so it reads no others."
            )
        own = Alphabet(self.name, tuple(BuildingRule(name=name) for name in self.space.rules))
        return RuleSet(own, own)

    def settings(self, values: Mapping[str, Any]) -> Settings:
        """In a large chain, the usual smoothing would redraw many stages of each string."""
        usual, cells = Settings(), (self.space.offered().sum(axis=1) ** 2).sum()
        smoothing = np.clip(usual.population / cells, LEAST_SMOOTHING, usual.smoothing)
        return super().settings({"smoothing": round(float(smoothing), 3), **values})

    def builder(self, rules: Alphabet, settings: Settings) -> StringBuilder:
        return StringBuilder(self.choices, self.calls(), self._work, rules.names)

    def order_decoder(self, settings: Settings) -> StringGenes:
        return StringGenes(self.choices, self.calls(), self._work)
