"""A cost as a sum of small tables. The tables are also the explanation."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from boa.blackbox.kernels import order_cells
from boa.blackbox.model.boltzmann import Boltzmann, Scope, eliminate
from boa.blackbox.variables import Variables
from boa.model.arrays import Array, Floats

COLD = 1e-4
"""Of a typical table's deviation: a temperature at which only the best points are drawn."""
_NOTHING = 1e-9


class Effect(NamedTuple):
    kind: str
    """"stages", or for the order, "neighbours", "precedence" or "place"."""
    variables: tuple[int, ...]
    """Its stages: one for a main effect, and more for an interaction."""
    table: Floats
    """What it adds to the cost. Over stages, it has an axis for each, and is centred on each."""
    size: float
    """Its deviation over random points, in the units of the cost."""
    error: float
    """The standard error of a cell, or 0 if it was measured exactly."""


class OrderTable(NamedTuple):
    family: int
    """One of those in `kernels/order_cells.py`."""
    table: Floats
    error: float = 0.0

    def predict(self, orders: Array) -> Floats:
        orders = np.ascontiguousarray(orders, np.int32)
        parts = np.array_split(orders, 1 + len(orders) // 500)
        return np.concatenate(
            [self.table.ravel()[order_cells.cells_of(self.family, p)].sum(axis=1) for p in parts]
        )

    def effect(self) -> Effect:
        items = len(self.table) - 1
        orders = np.random.default_rng(0).random((300, items)).argsort(axis=1)
        table = self.table + self.table.T if self.family <= order_cells.PATH else self.table
        kinds = {order_cells.PRECEDENCE: "precedence", order_cells.PLACE: "place"}
        size = float(self.predict(orders).std())
        return Effect(kinds.get(self.family, "neighbours"), (), table[:-1, :-1], size, self.error)


@dataclass
class CostModel:
    variables: Variables
    constant: float = 0.0
    tables: dict[Scope, Floats] = field(default_factory=dict)
    """By their stages, in ascending order."""
    order: OrderTable | None = None
    errors: dict[Scope, float] = field(default_factory=dict)
    explained: float = 0.0
    """The share of the variance of the cost that it explains, on points it was not fitted to."""
    tested_on: int = 0

    def predict(self, points: Array) -> Floats:
        points = np.asarray(points)
        costs = np.full(len(points), self.constant)
        for scope, table in self.tables.items():
            costs += table[tuple(points[:, stage] for stage in scope)]
        if self.order:
            costs += self.order.predict(points[:, self.variables.stages :])
        return costs

    def test(self, points: Array, costs: Floats) -> None:
        """Say how much it explains of points that it was not fitted to."""
        misses, spread = ((costs - self.predict(points)) ** 2).sum(), costs.var() * len(costs)
        self.explained = max(0.0, float(1 - misses / spread)) if spread else 0.0
        self.tested_on = len(costs)

    def effects(self) -> list[Effect]:
        """Largest first. Those of the stages are the terms of an analysis of variance."""
        parts: dict[Scope, Floats] = defaultdict(lambda: np.zeros(()))
        for scope, table in self.tables.items():
            for own, part in _variance_parts(scope, table):
                parts[own] = parts[own] + part
        effects = [
            Effect("stages", scope, table, math.sqrt((table**2).mean()), self.errors.get(scope, 0))
            for scope, table in parts.items()
            if scope
        ]
        effects += [self.order.effect()] if self.order else []
        effects.sort(key=lambda effect: -effect.size)
        return [effect for effect in effects if effect.size > _NOTHING * effects[0].size]

    def interactions(self) -> set[tuple[int, int]]:
        return {pair for scope in self.tables for pair in combinations(scope, 2)}

    def network(self, near: Array | None = None, temperature: float = COLD) -> Boltzmann:
        """The distribution in which cheap points are the likeliest, as a Bayesian network.

        Where a table would be too large, some of its stages are held as they are in `near`.
        """
        sizes = [float(table.std()) for table in self.tables.values()]
        typical = float(np.median(sizes or [0])) or max(sizes, default=0) or 1.0
        near = np.zeros(self.variables.stages, np.int32) if near is None else near
        return eliminate(self.variables.sizes, self.tables, temperature * typical, near)


def _variance_parts(scope: Scope, table: Floats) -> list[tuple[Scope, Floats]]:
    """For each subset of the stages, the part of the table that needs just those."""
    parts: list[tuple[Scope, Floats]] = [((), table)]
    for stage in scope:
        split = []
        for kept, part in parts:
            mean = part.mean(axis=len(kept), keepdims=True)
            split += [(kept, mean.squeeze(len(kept))), ((*kept, stage), part - mean)]
        parts = split
    return parts
