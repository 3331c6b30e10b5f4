"""A cost as what each set of changes to a base point adds: its Mobius transform."""

import numpy as np

from boa.blackbox.kernels.monomials import residuals
from boa.blackbox.model.boltzmann import Scope
from boa.blackbox.model.cost_model import CostModel
from boa.blackbox.variables import Variables
from boa.model.arrays import Array, Floats, Strings

WIDEST = 8
"""Stages in one table."""


class Monomials:
    """Of the cost and the violation together."""

    def __init__(self, variables: Variables, base: Array, answer: Floats) -> None:
        self.variables, self.base = variables, base
        self.latest = np.zeros(variables.first[-1], np.int32)
        self.rows = np.full((64, 2 * WIDEST + 2), -1, np.int32)
        self.coefficients = np.zeros((64, 2))
        self.coefficients[0], self.count = answer, 1
        self.stages: set[int] = set()
        """Those that have any effect."""
        self.scopes: dict[Scope, list[int]] = {}
        """The rows of each set of stages that has any."""

    def residuals(self, points: Strings, answers: Floats) -> tuple[Floats, bool]:
        first = self.variables.first
        return residuals(first, self.latest, self.rows, self.coefficients, points, answers)

    def add(self, scope: Scope, point: Array, coefficients: Floats) -> None:
        """What the changes of `point` at these stages add, beyond what any fewer of them do."""
        if self.count == len(self.rows):
            self.rows = np.vstack([self.rows, np.full_like(self.rows, -1)])
            self.coefficients = np.vstack([self.coefficients, np.zeros_like(self.coefficients)])
        change = self.variables.first[scope[-1]] + point[scope[-1]]
        pairs = [each for stage in scope[:-1] for each in (stage, point[stage])]
        self.rows[self.count, : 1 + len(pairs)] = self.latest[change], *pairs
        self.rows[self.count, 2 + len(pairs)] = point[scope[-1]]  # Past the -1, for `model`.
        self.latest[change], self.coefficients[self.count] = self.count, coefficients
        self.stages.update(scope)
        self.scopes.setdefault(scope, []).append(self.count)
        self.count += 1

    def pair_table(self, pair: Scope) -> Floats:
        """What the two add together: to the cost or, if that is nothing, to the violation."""
        table = np.zeros((2, *(self.variables.sizes[stage] for stage in pair)))
        for row in self.scopes.get(pair, ()):
            table[:, self.rows[row, 2], self.rows[row, 4]] += self.coefficients[row]
        return table[0] if table[0].any() else table[1]

    def model(self, part: int) -> CostModel:
        """Of the cost if `part` is 0, and otherwise of the violation."""
        model = CostModel(self.variables, float(self.coefficients[0, part]))
        hosts: list[list[Scope]] = [[] for _ in self.variables.sizes]
        coefficients, rows = self.coefficients[:, part].tolist(), self.rows[: self.count].tolist()
        for scope in sorted(self.scopes, key=len, reverse=True):
            if not any(coefficients[row] for row in self.scopes[scope]):
                continue
            own = set(scope)
            host = next((each for each in hosts[scope[0]] if own.issubset(each)), None)
            if host is None:
                host = scope
                model.tables[host] = np.zeros([self.variables.sizes[stage] for stage in host])
                for stage in host:
                    hosts[stage].append(host)
            for row in self.scopes[scope]:
                choices = dict(zip(scope, rows[row][2::2], strict=False))
                model.tables[host][tuple(choices.get(s, slice(None)) for s in host)] += (
                    coefficients[row]
                )
        return model
