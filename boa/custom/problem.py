"""A user's own problem: stages, named rules and a cost. Its schedule is the rule string itself."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from boa.custom import declaring
from boa.custom.builders import StringBuilder, StringGenes
from boa.custom.cost import UserCost
from boa.learners.orders import order_of
from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.model.findings import Finding, Severity
from boa.model.grid import Grid
from boa.model.problem import Problem
from boa.model.rules import Alphabet, Rule, RuleSet
from boa.model.score import Score
from boa.model.settings import Settings
from boa.model.state import are_indices
from boa.network import structure

if TYPE_CHECKING:
    import pandas as pd

USUAL_BATCH = 64
LEAST_SMOOTHING = 0.01


class CustomProblem(Problem[Settings]):
    """Find the rule for each stage that gives the least `cost(string, *data)`.

    Args:
        stages: Their number, or their names.
        rules: Names, or a mapping from names to anything, such as functions. A list of those gives
            each stage its own rules.
        cost: A plain Python function gets a list with each stage's name or value. One compiled
            with Numba gets an array of the rules' numbers. A string must always cost the same, and
            infinity means that it is not feasible (with `maximise`, minus infinity).
        data: More arguments for `cost` and `table`.
        order: Items to put in order, or their number. The cost is then
            `cost(string, order, *data)`, and there may be no stages.
        constrained: The cost returns a pair: the cost, and by how much hard rules are broken.
        batch: The cost takes this many strings at once, as rows of rule numbers, and returns an
            array. True means 64.
        workers: The number of joblib's workers that share each batch of one search.
        name: For reports.
        kinds: The kind of item at each stage. Evidence is pooled within a kind.
        table: Takes the arguments of the cost for one string, and lays it out as a DataFrame.
        measure: What the cost is called.
        maximise: Whether higher is better.
        bound: A value that cannot be beaten. A search stops when it gets there.
        microseconds: Roughly how long one cost takes.
    """

    domain = "custom"
    settings_type = Settings

    def __init__(
        self,
        stages: int | Iterable[str],
        rules: declaring.Alphabet | Iterable[declaring.Alphabet],
        cost: Callable[..., Any],
        *,
        data: Sequence[Any] = (),
        order: int | Iterable[Any] = (),
        constrained: bool = False,
        batch: int | bool = False,
        workers: int = 1,
        name: str = "custom problem",
        kinds: Iterable[str] = (),
        table: "Callable[..., pd.DataFrame] | None" = None,
        measure: str = "cost",
        maximise: bool = False,
        bound: float | None = None,
        microseconds: float | None = None,
    ) -> None:
        items = range(order) if isinstance(order, int | np.integer) else list(order)
        self.space, values = declaring.declared_space(stages, rules, kinds, items)
        self.name, self.measure, self.maximises = name, measure, maximise
        self.bound = -math.inf if bound is None else self.shown(bound)
        self.default_runs = 1 if workers > 1 else None
        self.cost = UserCost(
            self.space,
            values,
            items,
            cost,
            tuple(data),
            maximise,
            constrained,
            USUAL_BATCH if batch is True else int(batch),
            workers,
            microseconds,
        )
        self._table = table

    def score(self, schedule: Schedule) -> Score:
        string = structure.checked_strings(self.space, [schedule])
        ((violation, cost),) = self.cost.of_each(string).tolist()
        score = Score({self.measure: cost})
        if cost == math.inf:
            score.add(Finding(self.measure, Severity.BROKEN, f"The {self.measure} is infinite."))
        elif violation:
            score.add(Finding("violation", Severity.BROKEN, f"The violation is {violation:g}."))
        return score

    def accepts(self, schedule: Schedule) -> bool:
        offered = self.space.offered()
        fits = schedule.shape == (len(offered),) and are_indices(schedule, offered.shape[1])
        return fits and bool(offered[np.arange(len(offered)), schedule].all())

    def grid(self, schedule: Schedule) -> Grid:
        if self._table is None:
            rules, order = self._rules_and_order(schedule)
            places = [f"place {place + 1}" for place in range(len(order))]
            cells = [[str(each)] for each in (*rules, *order)]
            return Grid("Stage", [*self.space.stages[: len(rules)], *places], ["Rule"], cells)
        frame = self._table(*self.cost.arguments(schedule))
        cells = frame.astype(object).where(frame.notna(), "").map(str).to_numpy().tolist()
        rows, columns = (list(map(str, labels)) for labels in frame.axes)
        return Grid(str(frame.index.name or ""), rows, columns, cells)

    def present(self, schedule: Schedule) -> Any:
        """The rules' names or, with an order, a pair of those and the items."""
        rules, order = self._rules_and_order(schedule)
        return (rules, order) if order else rules

    def _rules_and_order(self, schedule: Schedule) -> tuple[list[str], list[Any]]:
        rules, priorities = np.split(schedule, [len(self.cost.values)])
        return self.space.spell(rules), [self.cost.items[item] for item in order_of(priorities)]

    def describe(self) -> str:
        stages, items = len(self.cost.values), len(self.cost.items)
        sizes = [f"{stages} stages, {len(self.space.rules) - items} rules"] * bool(stages)
        return ", ".join(sizes + [f"an order of {items} items"] * bool(items))

    def rules(self, choice: str | Path | None = None) -> RuleSet:
        if choice is not None:
            raise InputError(f"The rules of '{self.name}' are in its code, so it reads no others.")
        own = Alphabet(self.name, tuple(Rule(name=name) for name in self.space.rules))
        return RuleSet(own, own)

    def settings(self, values: Mapping[str, Any]) -> Settings:
        """In a large chain, the usual smoothing would redraw many stages of each string."""
        usual, cells = Settings(), (self.space.offered().sum(axis=1) ** 2).sum()
        smoothing = np.clip(usual.population / cells, LEAST_SMOOTHING, usual.smoothing)
        return super().settings({"smoothing": round(float(smoothing), 3), **values})

    def builder(self, rules: Alphabet, settings: Settings) -> StringBuilder:
        return StringBuilder(self.cost, rules.names)

    def order_decoder(self, settings: Settings) -> StringGenes:
        return StringGenes(self.cost)
