"""Tracing a miss of the model to a few stages, and measuring their table."""

import math
from itertools import combinations, product

import numpy as np

from boa.blackbox.model.boltzmann import Scope
from boa.blackbox.probing.monomials import WIDEST, Monomials
from boa.blackbox.probing.structure import Structure
from boa.blackbox.strategies.base import Job, Step
from boa.model.arrays import Array, Floats, Strings

MOST_CELLS = 2_500
"""In one table."""
WORTH_COPYING = 7


class FailedCallError(Exception):
    """A probe failed, or its cost was infinite."""


def answers_to(points: Strings) -> Step[Floats]:
    answers = yield points
    if math.inf in answers[:, 0].tolist():
        raise FailedCallError
    return answers


class Tracing:
    """`guess_point` differs from the model's base at every stage."""

    def __init__(
        self, model: Monomials, structure: Structure, guess_point: Array, rng: np.random.Generator
    ) -> None:
        self.model, self.structure, self.guess_point, self.rng = model, structure, guess_point, rng
        self.measured: set[Scope] = set()
        self.copied: set[Scope] = set()
        self.owed = 0
        """The cells that are being measured."""
        self._pair_tables: dict[Scope, Floats] = {}
        """The last that was measured, by the alphabets of its two stages."""

    def misses(self, source: Array, stages: list[int]) -> Step[bool]:
        """Whether the model is wrong about the base with these stages from `source`."""
        points = self.model.base[None].copy()
        points[0, stages] = source[stages]
        return self.model.residuals(points, (yield from answers_to(points)))[1]

    def explain(self, point: Array, changed: list[int], likely: int) -> Step[bool]:
        """Learn from a miss, and return whether that worked. The first `likely` changes are new."""
        count = self.model.count
        yield from self._measure((yield from self._culprits(point, changed, likely)), point)
        while guess := self.structure.next_guess():
            kind, scope = guess
            if scope not in self.measured and scope not in self.copied:
                self.structure.guessed[kind] += 1
                if (yield from self.misses(self.guess_point, list(scope))):
                    self.structure.guessed_right[kind] += 1
                    yield from self._measure(scope, self.guess_point)
        return self.model.count > count

    def _culprits(self, point: Array, suspects: list[int], likely: int) -> Step[Scope]:
        """A few of the changes that miss by themselves, or none if another job was quicker."""
        culprits: list[int] = []
        count = self.model.count
        while suspects and len(culprits) <= WIDEST:
            low, high = 0, len(suspects)  # With the culprits, the first `high` miss.
            while high - low > 1:
                if count != self.model.count:
                    count = self.model.count
                    if not (yield from self.misses(point, culprits + suspects[:high])):
                        return ()
                middle = likely if low < likely < high else (low + high) // 2
                if (yield from self.misses(point, culprits + suspects[:middle])):
                    high = middle
                else:
                    low = middle
            culprits.append(suspects[low])
            if (yield from self.misses(point, culprits)):
                return tuple(sorted(culprits))
            near = self.structure.neighbours[suspects[low]] if len(culprits) > 1 else set()
            first, rest = suspects[: min(likely, low)], suspects[min(likely, low) : low]
            first += [stage for stage in rest if stage in near]
            suspects, likely = first + [stage for stage in rest if stage not in near], len(first)
        return ()

    def _measure(self, scope: Scope, missed: Array) -> Job:
        """The table of these stages, after those of each subset."""
        cells = math.prod(len(self.structure.allowed[stage]) for stage in scope)
        if not 0 < len(scope) <= WIDEST or cells > MOST_CELLS:
            return
        is_new_pair = len(scope) == 2 and scope not in self.measured and cells >= WORTH_COPYING
        if is_new_pair and scope not in self.copied and (yield from self._copy(scope, missed)):
            return
        self.structure.unfinished.add(scope)
        try:
            for width in range(1, len(scope) + 1):
                yield from self.fill(
                    [s for s in combinations(scope, width) if s not in self.measured]
                )
        finally:
            self.structure.unfinished.discard(scope)
        if is_new_pair:
            self._pair_tables[self._alphabets(scope)] = self.model.pair_table(scope)

    def fill(self, scopes: list[Scope]) -> Job:
        """The cells in which all the stages of a scope are changed."""
        if not scopes:
            return
        base, allowed = self.model.base, self.structure.allowed
        others = {s: allowed[s][allowed[s] != base[s]].tolist() for s in set().union(*scopes)}
        cells = [(own, cell) for own in scopes for cell in product(*(others[s] for s in own))]
        points = np.tile(base, (len(cells), 1))
        for point, (scope, cell) in zip(points, cells, strict=True):
            point[list(scope)] = cell
        self.owed += len(cells)
        try:
            residuals, _ = self.model.residuals(points, (yield from answers_to(points)))
        finally:
            self.owed -= len(cells)
        self.measured.update(scopes)
        for row in np.flatnonzero(residuals.any(axis=1)).tolist():
            scope = cells[row][0]
            self.structure.add(scope, self.structure.cells(scope))
            self.model.add(scope, points[row], residuals[row])

    def _alphabets(self, scope: Scope) -> Scope:
        return tuple(self.model.variables.alphabet_of[list(scope)].tolist())

    def _copy(self, pair: Scope, missed: Array) -> Step[bool]:
        """Many pairs may share one table, up to a factor. Two cells show whether this pair does.

        If they mislead, a later miss is traced to the pair, which is then measured in full.
        """
        table, base, stages = (
            self._pair_tables.get(self._alphabets(pair)),
            self.model.base,
            list(pair),
        )
        if table is None or table.shape != tuple(len(self.structure.allowed[s]) for s in pair):
            return False
        row, column = base[stages]
        table = table - table[row] - table[:, [column]] + table[row, column]
        cells = np.argwhere(np.abs(table) > 1e-9 * np.abs(table).max())
        is_missed = (cells == missed[stages]).all(axis=1)
        if len(cells) < 2 or not is_missed.any():
            return False
        points = np.tile(base, (len(cells), 1))
        points[:, stages] = cells
        checked = np.argsort(self.rng.random(len(cells)) - is_missed)[:2]
        answers = yield from answers_to(points[checked])
        residuals, _ = self.model.residuals(points[checked], answers)
        guesses = table[tuple(cells.T)][:, None]
        guesses = guesses * residuals[0] / guesses[checked[0]]
        if not residuals.any() or not np.allclose(guesses[checked], residuals, 1e-9, 0):
            return False
        self.structure.add(pair, len(checked))
        self.copied.add(pair)
        for point, guess in zip(points, guesses, strict=True):
            self.model.add(pair, point, guess)
        return True
