"""Which stages have been found to share a table, and what that suggests about the others."""

import math
from collections import Counter, defaultdict
from typing import TypeAlias

from boa.blackbox.model.boltzmann import Scope
from boa.blackbox.probing.monomials import WIDEST
from boa.model.arrays import Array

GuessKind: TypeAlias = tuple[int, bool]
"""The number of stages, and whether each two of them are known to interact."""
GUESS_ODDS = 8
"""A kind of guess is made while one in so many finds a table. Bisecting costs about as much."""
CELLS_A_GUESS = 200
"""Any kind gets one more try for each so many cells that are found, in case it begins to pay."""


class Structure:
    def __init__(self, allowed: list[Array]) -> None:
        self.allowed = allowed
        self.scopes: set[Scope] = set()
        self.neighbours: dict[int, set[int]] = defaultdict(set)
        self.tables_of: Counter[int] = Counter()
        self.cells_of: Counter[int] = Counter()
        """By the number of stages in a table: the cells that were paid for."""
        self.unfinished: set[Scope] = set()
        """Those that are being measured."""
        self.is_too_wide = False
        """Whether two of the widest tables overlap, as the pieces of a wider one would."""
        self.guessed: Counter[GuessKind] = Counter()
        self.guessed_right: Counter[GuessKind] = Counter()
        self._guesses: dict[GuessKind, dict[Scope, None]] = defaultdict(dict)
        self._in_widest: set[int] = set()
        self._spare_guesses = 0.0

    def cells(self, scope: Scope) -> int:
        """Those in which every stage differs from the base."""
        return math.prod(len(self.allowed[stage]) - 1 for stage in scope)

    def add(self, scope: Scope, cells: int) -> None:
        if scope in self.scopes or len(scope) < 2:
            return
        self.scopes.add(scope)
        self.tables_of[len(scope)] += 1
        self.cells_of[len(scope)] += cells
        self._spare_guesses += cells / CELLS_A_GUESS
        if len(scope) == WIDEST:
            self.is_too_wide |= not self._in_widest.isdisjoint(scope)
            self._in_widest.update(scope)
        for stage in scope:
            self.neighbours[stage].update(scope)
        self._guess_around(scope)

    def _guess_around(self, scope: Scope) -> None:
        around = [self.neighbours[stage] for stage in scope]
        common, wider = set.intersection(*around), len(scope) + 1
        near = set.union(*around) - common
        for is_clique, stages in (True, common.difference(scope)), (False, near):
            if wider <= WIDEST and self._pays((wider, is_clique)):
                tables = (tuple(sorted((*scope, stage))) for stage in sorted(stages))
                self._guesses[wider, is_clique].update(dict.fromkeys(tables))
        if len(scope) == 2 and self._pays((2, False)):
            pairs = ((own, other) for other in sorted(near) for own in scope)
            self._guesses[2, False].update(dict.fromkeys((min(p), max(p)) for p in pairs))

    def _pays(self, kind: GuessKind) -> bool:
        return (
            GUESS_ODDS * (self.guessed_right[kind] + 1) + self._spare_guesses > self.guessed[kind]
        )

    def next_guess(self) -> tuple[GuessKind, Scope] | None:
        """Of the kind that has most often been right."""
        if not (kinds := [kind for kind, own in self._guesses.items() if own and self._pays(kind)]):
            return None
        kind = max(kinds, key=lambda k: (self.guessed_right[k] + 1) / (self.guessed[k] + 2))
        return kind, self._guesses[kind].popitem()[0]

    def forecast(self, active: int, stages: int, doubt: float) -> float:
        """The evaluations that the tables of the stages to come will take.

        The `active` stages are a random sample. Counts are taken less `doubt` standard errors.
        """
        # A table that is being measured counts too, or a large one would be paid for first.
        tables_of, cells_of, total = self.tables_of.copy(), self.cells_of.copy(), 0.0
        for scope in self.unfinished - self.scopes:
            tables_of[len(scope)] += 1
            cells_of[len(scope)] += self.cells(scope)
        for width, tables in tables_of.items():
            seen, possible = math.comb(active, width), math.comb(stages, width)
            # One wide table among a few stages may be luck, and so may be all its subsets.
            sure = max(0.0, tables - doubt * math.sqrt(tables) - (width > 2))
            bisecting = math.log2(max(1, seen / tables)) + 1 if width == 2 else 0.3
            total += sure * (possible / seen - 1) * (cells_of[width] / tables + bisecting)
        return total

    def has_wide_blocks(self, active: int) -> bool:
        """Whether the cost is of many blocks that are too wide to measure, and not just dense."""
        if max(self.tables_of, default=0) < WIDEST - 1:
            return False
        linked = [len(near) for near in self.neighbours.values() if near]
        return 2 * len(linked) > active > 4 * sum(linked) / len(linked)

    def unsettled_stages(self) -> list[int]:
        """All but the blocks that lie in one table, and share no stage with any other block."""
        blocks = {stage: tuple(sorted(near)) for stage, near in self.neighbours.items() if near}
        return [
            stage
            for stage, block in blocks.items()
            if block not in self.scopes or any(blocks[other] != block for other in block)
        ]
