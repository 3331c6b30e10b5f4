"""Measuring a cost exactly, if it is a sum of small tables and has no noise.

1. Take one point as the base. Bring in the stages a few at a time, and measure each single change.
2. Predict a random point that differs from the base only in those stages.
3. On a miss, bisect its changes down to the few that the miss needs, and measure their table.
4. Try the tables that overlap that one, for as long as such guesses pay.
5. With all the stages in, sample the model's network. Go on testing, and sample again.

The first few stages show how many tables there will be. If that is beyond the budget, it waits.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Generator
from itertools import combinations, product
from typing import TypeAlias, TypeVar

import numpy as np

from boa.blackbox.board import Board
from boa.blackbox.model.boltzmann import Scope
from boa.blackbox.model.cost_model import CostModel
from boa.blackbox.model.monomials import WIDEST, Monomials
from boa.blackbox.model.sampling import Sampler
from boa.blackbox.strategies.base import Job, Strategy
from boa.blackbox.tune import T
from boa.blackbox.variables import allowed_choices, random_points
from boa.model.arrays import Array, Floats, Strings

Outcome = TypeVar("Outcome")
Step: TypeAlias = Generator[Strings, Floats, Outcome]
GuessKind: TypeAlias = tuple[int, bool]
"""The number of stages, and whether each two of them are known to interact."""

MOST_CELLS = 2_500
LEAST_ROOM = 3
"""It begins only if the budget is so many times the number of single changes."""
AFFORDABLE = 0.7
"""The share of the budget that the model may take."""
EXPLORING, DOUBT = 0.02, 1.5
"""Within this share of the budget, the forecast gets the benefit of so many standard errors."""
SURPRISE, SPARE = 2.5, 0.25
"""It waits if it has spent this many times what it foresaw with half the stages in."""
CLEAN_TESTS, CHECKING_SHARE = 3, 0.25
"""Random points that must be predicted in a row: at least so many, and this share of its spending."""
GUESS_ODDS = 8
"""A kind of guess is made while one in so many finds a table. Bisecting costs about as much."""
MOST_SETBACKS = 6
RESAMPLING_GROWTH, MOST_EFFORT = 1.15, 20_000
ANNEALING_STEPS = 700
"""On the model, for each evaluation that it took."""


class _FailedCallError(Exception):
    pass


class Probing(Strategy):
    name = "probing"

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.allowed = allowed_choices(board.layout)
        self.singles = sum(map(len, self.allowed)) - len(self.allowed)
        self.stages = self.rng.permutation(board.layout.free)
        self.monomials: Monomials | None = None
        self.active, self.stride = 0, 1
        """How many of `stages` are in, and how many come in next."""
        self.measured: set[Scope] = set()
        self.noted: set[Scope] = set()
        self.pair_tables: dict[Scope, Floats] = {}
        """The last that was measured, by the alphabets of its two stages."""
        self.copied: set[Scope] = set()
        self.in_widest: set[int] = set()
        self.is_too_wide = False
        """Whether two of the widest tables overlap, as the pieces of a wider one would."""
        self.neighbours: dict[int, set[int]] = defaultdict(set)
        self.guesses: dict[GuessKind, dict[Scope, None]] = defaultdict(dict)
        self.guessed: Counter[GuessKind] = Counter()
        self.guessed_right: Counter[GuessKind] = Counter()
        self.tables_of: Counter[int] = Counter()
        self.cells_of: Counter[int] = Counter()
        """By the number of stages in a table."""
        self.owed = 0
        """The cells of the tables that are being measured."""
        self.clean, self.setbacks, self.sampled_count, self.sampled_at = 0, 0, 0, 0
        """Tests in a row that it predicted. Failed calls, and misses too wide to measure."""
        self.sampler: Sampler | None = None
        self.foreseen, self.is_right_at_best = math.inf, False

    @property
    def is_whole(self) -> bool:
        return self.active == len(self.stages)

    @property
    def is_exact(self) -> bool:
        """Whether the model has predicted every test of late."""
        return self.is_whole and self.clean >= CLEAN_TESTS and not self.board.record.noise

    @property
    def has_wide_tables(self) -> bool:
        """Whether the cost is of blocks that are too wide to measure, rather than just dense."""
        linked = [len(near) for near in self.neighbours.values() if near]
        is_sparse = 2 * len(linked) > self.active > 4 * sum(linked) / (len(linked) or 1)
        return max(self.tables_of, default=0) >= WIDEST - 1 and is_sparse

    @property
    def is_racing(self) -> bool:
        return self.is_exact

    @property
    def is_urgent(self) -> bool:
        record = self.board.record
        if (
            record.noise
            or self.is_too_wide
            or self.setbacks > MOST_SETBACKS + self.spent // 500
            or not self.board.best
        ):
            return False
        if self.is_whole:
            if self._is_time_to_sample():
                return True
            # Wide tables are rarely hit and dear to measure, and they hint at wider ones.
            share = CHECKING_SHARE * (not self.has_wide_tables)
            is_checked = self.clean >= max(CLEAN_TESTS, share * self.spent)
            if self.sampler and (is_checked or not share):
                return False
        horizon, spent = self.board.horizon, self.spent + self.owed
        if not self.spent and LEAST_ROOM * self.singles > horizon:
            return False
        is_exploring = spent <= EXPLORING * horizon
        total = spent + self.forecast(DOUBT if is_exploring else 0)
        if 2 * self.active <= len(self.stages):
            self.foreseen = total
        is_as_foreseen = spent <= max(SURPRISE * self.foreseen, SPARE * horizon)
        room = min(AFFORDABLE * horizon, self.spent + horizon - record.total)
        return is_as_foreseen and total <= room

    def forecast(self, doubt: float) -> float:
        """The evaluations that the stages to come will take, less so many standard errors."""
        stages, active = len(self.stages), self.active
        total = (self.singles / stages + 0.2) * (stages - active)
        for width, tables in self.tables_of.items():
            seen, possible = math.comb(active, width), math.comb(stages, width)
            # One wide table among a few stages may be luck, and so may be all its subsets.
            sure = max(0.0, tables - doubt * math.sqrt(tables) - (width > 2))
            bisecting = math.log2(max(1, seen / tables)) + 1 if width == 2 else 0.3
            total += sure * (possible / seen - 1) * (self.cells_of[width] / tables + bisecting)
        return total

    def model(self, part: int = 0) -> CostModel:
        assert self.monomials
        return self.monomials.model(part)

    def unsettled_stages(self) -> list[int]:
        """All but the blocks that lie in one table, and share no stage with any other block."""
        blocks = {stage: tuple(sorted(near)) for stage, near in self.neighbours.items() if near}
        return [
            stage
            for stage, block in blocks.items()
            if block not in self._model.scopes or any(blocks[other] != block for other in block)
        ]

    def job(self) -> Job:
        try:
            if not self.monomials:
                base = self.board.best_point()
                (answer,) = yield from self._answers(base[None])
                self.monomials = self.monomials or Monomials(self.board.variables, base, answer)
                self._changed = self._other_choices(self.monomials.base, self.stages)
            elif not self.is_whole:
                yield from self._bring_in_stages()
            elif self._is_time_to_sample():
                yield from self._sample()
            else:
                yield from self._test(self._random_point(), [])
        except _FailedCallError:
            self.setbacks += 1

    @property
    def _model(self) -> Monomials:
        assert self.monomials
        return self.monomials

    def _answers(self, points: Strings) -> Step[Floats]:
        answers = yield points
        if answers[:, 0].max() == math.inf:
            raise _FailedCallError
        return answers

    def _misses(self, source: Array, stages: list[int]) -> Step[bool]:
        """Whether the model is wrong about the base with these stages from `source`."""
        points = self._model.base[None].copy()
        points[0, stages] = source[stages]
        answers = yield points
        if answers[0, 0] == math.inf:
            raise _FailedCallError
        return self._model.residuals(points, answers)[1]

    def _random_point(self) -> Array:
        layout = self.board.layout
        return random_points(layout, 1, self.rng, layout.odds > 0)[0]

    def _bring_in_stages(self) -> Job:
        new = self.stages[self.active : self.active + self.stride].tolist()
        self.active += len(new)
        yield from self._fill([(stage,) for stage in new])
        point, clean, found = self._random_point(), 0, self._model.count
        while clean < 2 and self.active > 1 and self.setbacks <= MOST_SETBACKS + self.spent // 500:
            # The second point differs from the first everywhere, so that the two try every pair.
            point = self._other_choices(point, self.stages[: self.active])
            point[new] = self._other_choices(self._model.base, np.array(new))[new]
            is_binary = len(self.allowed[new[0]]) == 2
            clean = clean + 1 if (yield from self._test(point, new)) or is_binary else 0
        self.stride = 2 * self.stride if self._model.count == found else 1
        self.clean = 0

    def _other_choices(self, point: Array, stages: Array) -> Array:
        other, sizes = point.copy(), np.diff(self.board.layout.first)[stages]
        other[stages] = (point[stages] + 1 + self.rng.random(len(stages)) * (sizes - 1)) % sizes
        is_barred = self.board.layout.odds[self.board.layout.first[stages] + other[stages]] == 0
        other[stages[is_barred]] = point[stages[is_barred]]
        return other

    def _test(self, point: Array, new: list[int]) -> Step[bool]:
        """Learn until the model is right about the point. Return whether it was at once."""
        active = self.stages[: self.active][::-1]  # The latest first, as the likeliest culprits.
        changed, is_clean = active[point[active] != self._model.base[active]].tolist(), True
        while (yield from self._misses(point, changed)):
            count, is_clean, self.clean = self._model.count, False, 0
            scope = yield from self._culprits(point, changed, len(new))
            self._note_table(scope)
            yield from self._measure(scope, point)
            if self._model.count == count:
                self.setbacks += 1
                break
            yield from self._follow_guesses()
        self.clean += is_clean
        return is_clean

    def _culprits(self, point: Array, suspects: list[int], likely: int) -> Step[Scope]:
        """A few of the changes that miss by themselves. The first `likely` may well be all."""
        culprits: list[int] = []
        while suspects and len(culprits) <= WIDEST:
            low, high = 0, len(suspects)  # With the culprits, the first `high` miss.
            while high - low > 1:
                middle = likely if low < likely < high else (low + high) // 2
                if (yield from self._misses(point, culprits + suspects[:middle])):
                    high = middle
                else:
                    low = middle
            culprits.append(suspects[low])
            if (yield from self._misses(point, culprits)):
                break
            near = self.neighbours[suspects[low]] if len(culprits) > 1 else ()
            first, rest = suspects[: min(likely, low)], suspects[min(likely, low) : low]
            first += [stage for stage in rest if stage in near]
            suspects, likely = first + [stage for stage in rest if stage not in near], len(first)
        return tuple(sorted(culprits))

    def _measure(self, scope: Scope, missed: Array) -> Job:
        """The table of these stages, after those of each subset."""
        cells = math.prod(len(self.allowed[stage]) for stage in scope)
        if len(scope) > WIDEST or cells > MOST_CELLS:
            return
        is_new_pair = len(scope) == 2 and scope not in self.measured and cells > 6
        if is_new_pair and scope not in self.copied and (yield from self._copy(scope, missed)):
            return
        for width in range(1, len(scope) + 1):
            yield from self._fill([s for s in combinations(scope, width) if s not in self.measured])
        if is_new_pair:
            self.pair_tables[self._alphabets(scope)] = self._model.pair_table(scope)

    def _alphabets(self, scope: Scope) -> Scope:
        return tuple(self.board.variables.alphabet_of[list(scope)].tolist())

    def _copy(self, pair: Scope, missed: Array) -> Step[bool]:
        """Many pairs may share one table, up to a factor. Two more cells show if this pair does."""
        if (table := self.pair_tables.get(self._alphabets(pair))) is None:
            return False
        base, stages = self._model.base, list(pair)
        row, column = base[stages]
        table = table - table[row] - table[:, [column]] + table[row, column]
        cells = np.argwhere(np.abs(table) > 1e-9 * np.abs(table).max())
        if len(cells) < 2 or not table[tuple(missed[stages])] or not self.board.layout.odds.all():
            return False
        points = np.tile(base, (len(cells), 1))
        points[:, stages] = cells
        is_missed = (cells == missed[stages]).all(axis=1)
        checked = np.argsort(self.rng.random(len(cells)) - is_missed)[:2]
        residuals, _ = self._model.residuals(
            points[checked], (yield from self._answers(points[checked]))
        )
        guesses = table[tuple(cells.T)][:, None]
        guesses = guesses * residuals[0] / guesses[checked[0]]
        if not residuals.any() or not np.allclose(guesses[checked], residuals, 1e-9, 0):
            return False
        self._note_table(pair)
        self.copied.add(pair)
        self.cells_of[2] -= (len(table) - 1) * (table.shape[1] - 1) - len(checked)
        for point, guess in zip(points, guesses, strict=True):
            self._model.add(pair, point, guess)
        return True

    def _fill(self, scopes: list[Scope]) -> Job:
        """The cells in which all the stages of a scope are changed."""
        if not scopes:
            return
        base = self._model.base
        others = {
            s: self.allowed[s][self.allowed[s] != base[s]].tolist() for own in scopes for s in own
        }
        cells = [(own, cell) for own in scopes for cell in product(*(others[s] for s in own))]
        points = np.tile(base, (len(cells), 1))
        for point, (scope, cell) in zip(points, cells, strict=True):
            point[list(scope)] = cell
        self.owed += len(cells)
        try:
            answers = yield from self._answers(points)
        finally:
            self.owed -= len(cells)
        residuals, _ = self._model.residuals(points, answers)
        self.measured.update(scopes)
        for row in np.flatnonzero(residuals.any(axis=1)).tolist():
            scope = cells[row][0]
            self._note_table(scope)
            self._model.add(scope, points[row], residuals[row])

    def _note_table(self, scope: Scope) -> None:
        if scope in self.noted or not 1 < len(scope) <= WIDEST:
            return
        self.noted.add(scope)
        cells = math.prod(len(self.allowed[stage]) - 1 for stage in scope)
        self.tables_of[len(scope)] += 1
        if len(scope) == WIDEST:
            self.is_too_wide |= not self.in_widest.isdisjoint(scope)
            self.in_widest.update(scope)
        self.cells_of[len(scope)] += cells
        for stage in scope:
            self.neighbours[stage].update(scope)
        around = [self.neighbours[stage] for stage in scope]
        common, wider = set.intersection(*around), len(scope) + 1
        near = set.union(*around) - common
        for is_clique, stages in (True, common.difference(scope)), (False, near):
            if self._pays((wider, is_clique)):
                tables = (tuple(sorted((*scope, stage))) for stage in sorted(stages))
                self.guesses[wider, is_clique].update(dict.fromkeys(tables))
        if len(scope) == 2 and self._pays((2, False)):
            pairs = ((own, other) for other in sorted(near) for own in scope)
            self.guesses[2, False].update(dict.fromkeys((min(p), max(p)) for p in pairs))

    def _pays(self, kind: GuessKind) -> bool:
        return GUESS_ODDS * (self.guessed_right[kind] + 1) + self.spent / 200 > self.guessed[kind]

    def _follow_guesses(self) -> Job:
        while kinds := [kind for kind, own in self.guesses.items() if own and self._pays(kind)]:
            kind = max(kinds, key=lambda k: (self.guessed_right[k] + 1) / (self.guessed[k] + 2))
            scope, _ = self.guesses[kind].popitem()
            if scope in self.measured or scope in self.copied or len(scope) > WIDEST:
                continue
            self.guessed[kind] += 1
            if (yield from self._misses(self._changed, list(scope))):
                self.guessed_right[kind] += 1
                yield from self._measure(scope, self._changed)

    def _is_time_to_sample(self) -> bool:
        total = self.board.record.total
        if self.sampled_count != self._model.count:
            return self.clean >= CLEAN_TESTS and total > 1.03 * self.sampled_at
        is_rough = self.is_right_at_best and self.sampler and not self.sampler.is_exact
        return bool(is_rough and total > RESAMPLING_GROWTH * self.sampled_at)

    def _sample(self) -> Job:
        total = self.board.record.total
        if self.sampled_count != self._model.count or not self.sampler:
            violation = self.model(1) if self._model.coefficients[:, 1].any() else None
            self.sampler = Sampler(
                self.model(), violation, self.board.layout, self.board.best_point()
            )
        steps = ANNEALING_STEPS * min(total - self.sampled_at, total // 3, MOST_EFFORT)
        self.sampled_count, self.sampled_at = self._model.count, total
        self.board.network = self.sampler.network
        points = self.sampler.draw(2, steps, self.rng)
        # A miss here is not traced. Terms that only the best points have are mostly too wide.
        self.is_right_at_best = not self._model.residuals(points, (yield points))[1]
