"""The columns that a regression may choose from: contrasts of one stage, and products of those."""

import math
from collections import defaultdict
from functools import cache, reduce
from typing import TypeAlias

import numpy as np

from boa.blackbox.model.boltzmann import Scope
from boa.blackbox.variables import Variables
from boa.model.arrays import Array, Floats

Term: TypeAlias = tuple[int, ...]
"""The contrasts that it multiplies, in ascending order."""
HIGHEST_DEGREE = 4
MOST_STEPS = 24
"""Among a stage's numbers: the places at which the cost may jump."""
MOST_POOLED = 200
WIDEST_TERM = 6


class Columns:
    """A contrast gives each choice of a stage a value, with a mean of 0 and a variance of 1.

    A pooled contrast is the sum of one contrast over all the stages of an alphabet.
    """

    def __init__(self, variables: Variables, points: Array) -> None:
        self.sizes = variables.sizes
        self.stages: list[list[int]] = []
        self.contrasts: list[Floats] = []
        is_plain: list[bool] = []
        pools = defaultdict(list)
        for stage, size in enumerate(variables.sizes):
            numbers = variables.numbers[stage] if variables.numbers else None
            own = _contrasts(size, numbers and tuple(numbers))
            for at, contrast in enumerate(own):
                pools[variables.alphabet_of[stage], numbers, at].append(len(self.contrasts))
                self.stages.append([stage])
                self.contrasts.append(contrast)
                is_plain.append(not numbers or at < 2)
        self.singles = len(self.contrasts)
        pooled = [members for members in pools.values() if len(members) > 2][:MOST_POOLED]
        for members in pooled:
            self.stages.append([self.stages[member][0] for member in members])
            self.contrasts.append(self.contrasts[members[0]])
            is_plain.append(is_plain[members[0]])
        self.is_plain = np.array(is_plain, bool)
        self.is_offered = self.is_plain.copy()
        """At first, numbers have only slopes and curves. Finer contrasts would mimic products."""
        self.values = np.zeros((len(self.contrasts), len(points)))
        """By contrast and point."""
        by_stage = points.T.copy()
        for row, stages, contrast in zip(self.values, self.stages, self.contrasts, strict=True):
            row[:] = contrast[by_stage[stages]].sum(axis=0)

    def of(self, terms: list[Term]) -> Floats:
        """By term and point."""
        columns = np.ones((len(terms), self.values.shape[1]))
        for column, term in zip(columns, terms, strict=True):
            for contrast in term:
                column *= self.values[contrast]
        return columns

    def rivals(self, term: Term) -> float:
        """About how many terms of its kind there are, any of which may stand out by chance."""
        plain = int(self.is_plain.sum())
        factors = (plain if self.is_plain[each] else len(self.contrasts) for each in term)
        return math.prod(factors) / math.factorial(len(term)) + 1

    def promising_products(
        self, chosen: list[Term], residual: Floats, count: int, work: float, most_cells: int
    ) -> list[Term]:
        """A chosen term or a contrast, with one more stage. `residual` is of the first points."""
        known = [t for t in chosen if len(t) < WIDEST_TERM and t[0] < self.singles]
        offered = np.flatnonzero(self.is_offered[: self.singles]).tolist()
        room = max(1, int(work / max(1, len(offered) * len(residual))))
        parents = list(dict.fromkeys([*known, *((each,) for each in offered)]))[:room]
        left = self.of(parents)[:, : len(residual)].astype(np.float32)
        right = self.values[offered, : len(residual)].astype(np.float32)
        # Centring keeps a product from standing in for a factor whose partner hardly varies.
        for side in left, right:
            side -= side.mean(axis=1, keepdims=True)
            side /= side.std(axis=1, keepdims=True) + 1e-3
        scaled = (residual / np.abs(residual).max()).astype(np.float32)
        promise = np.abs((left * scaled) @ right.T).ravel()
        best = np.argpartition(-promise, min(4 * count, len(promise) - 1))[: 4 * count]
        found: dict[Term, None] = {}
        for at in best[np.argsort(-promise[best], kind="stable")].tolist():
            term = tuple(sorted((*parents[at // len(offered)], offered[at % len(offered)])))
            stages = {self.stages[contrast][0] for contrast in term}
            if len(stages) == len(term) and math.prod(self.sizes[s] for s in stages) <= most_cells:
                found[term] = None
        return list(found)[:count]

    def tables(self, term: Term) -> list[tuple[Scope, Floats]]:
        if len(term) == 1:
            return [((stage,), self.contrasts[term[0]]) for stage in self.stages[term[0]]]
        scope = tuple(self.stages[contrast][0] for contrast in term)
        return [(scope, reduce(np.multiply.outer, (self.contrasts[each] for each in term)))]


@cache
def _contrasts(size: int, numbers: tuple[float, ...] | None) -> Floats:
    """For numbers, orthogonal polynomials and steps. For names, each against the rest."""
    rows = np.empty((0, size))
    if numbers and size > 2:
        values, degree = np.array(numbers, float), min(size - 1, HIGHEST_DEGREE)
        if not np.isfinite(values).all() or np.diff(values).max() > 20 * np.diff(values).min():
            values = np.arange(size, dtype=float)  # They were spaced by their ratios.
        powers = np.vander((values - values.mean()) / values.std(), degree + 1, increasing=True)
        rows = np.linalg.qr(powers)[0].T[1:] * math.sqrt(size)
        cuts = np.unique(np.linspace(1, size - 1, MOST_STEPS).round())
        steps = (np.arange(size) >= cuts[:, None]).astype(float)
        steps = (steps - steps.mean(axis=1, keepdims=True)) / steps.std(axis=1, keepdims=True)
        return np.vstack([rows, steps])
    if size > 1:
        rows = (size * np.eye(1 if size == 2 else size, size) - 1) / math.sqrt(size - 1)
    return rows
