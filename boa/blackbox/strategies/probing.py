"""Measuring a cost exactly, if it is a sum of small tables and has no noise.

1. Take one point as the base. Bring in the stages a few at a time, and measure each single change.
2. Predict a random point that differs from the base only in those stages.
3. On a miss, bisect its changes down to the few that the miss needs, and measure their table.
4. Try the tables that overlap that one, for as long as such guesses pay.
5. With all the stages in, sample the model's network. Go on testing, and sample again.

The first few stages show how many tables there will be. If that is beyond the budget, it waits.
"""

import math

import numpy as np

from boa.blackbox.board import Board
from boa.blackbox.model.cost_model import CostModel
from boa.blackbox.model.sampling import Sampler
from boa.blackbox.probing.monomials import Monomials
from boa.blackbox.probing.structure import Structure
from boa.blackbox.probing.tracing import FailedCallError, Tracing, answers_to
from boa.blackbox.strategies.base import Job, Step, Strategy
from boa.blackbox.variables import allowed_choices, random_points
from boa.model.arrays import Array

LEAST_ROOM = 3
"""It begins only if the budget is so many times the number of single changes."""
AFFORDABLE = 0.7
"""The share of the budget that the model may take."""
EXPLORING, DOUBT = 0.02, 1.5
"""Within this share of the budget, the forecast gets the benefit of so many standard errors."""
SURPRISE, SPARE, NEARLY_THERE = 2.5, 0.22, 0.4
"""Some terms show only once most stages are in. It waits if it has spent this many times what it
foresaw halfway, and this share of the budget, unless it predicts this share of its tests."""
CLEAN_TESTS, CHECKING_SHARE = 3, 0.25
"""Tests that it must predict in a row: so many to sample, and this share of its calls to rest."""
MOST_SETBACKS, EVALUATIONS_A_SETBACK = 6, 500
TANGLED, IDLE = 4, 4
"""Stages in a table, and the stages for each one that has any effect."""
RESAMPLING_GROWTH = 1.15
ANNEALING_STEPS, MOST_STEPS = 700, 14_000_000
"""On a model that is too wide to sample exactly: for each new evaluation, and at one time."""


class Probing(Strategy):
    name = "probing"

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.structure = Structure(allowed := allowed_choices(board.layout))
        self.singles = sum(map(len, allowed)) - len(allowed)
        self.stages = self.rng.permutation(board.layout.free)
        self.active, self.stride = 0, 1
        """How many of `stages` are in, and how many come in next."""
        self.tracing: Tracing
        self.has_base = False
        self.clean, self.clean_share = 0, 0.0
        """Of the tests that it predicted: how many in a row, and their share of late."""
        self.setbacks = 0
        """Failed calls, and misses that were too wide to measure."""
        self.foreseen = math.inf
        self.running, self.most_running = 0, 1
        self.sampler: Sampler | None = None
        self.sampled_count = self.sampled_at = 0
        self.is_right_at_best = False

    @property
    def is_whole(self) -> bool:
        return self.active == len(self.stages)

    @property
    def is_exact(self) -> bool:
        """Whether the model has predicted every test of late."""
        return self.is_whole and self.clean >= CLEAN_TESTS and not self._has_given_up

    @property
    def has_wide_blocks(self) -> bool:
        return self.structure.has_wide_blocks(self.active)

    @property
    def is_racing(self) -> bool:
        return self.is_exact

    @property
    def is_urgent(self) -> bool:
        if self._has_given_up or not self.board.best:
            return False
        if self.is_whole and self._is_time_to_sample():
            return True
        # Wide tables are rarely hit and dear to measure, and they hint at wider ones.
        if self.sampler and (self.clean >= CHECKING_SHARE * self.spent or self.has_wide_blocks):
            return False
        return self._is_affordable()

    @property
    def _has_given_up(self) -> bool:
        is_set_back = self.setbacks > MOST_SETBACKS + self.spent // EVALUATIONS_A_SETBACK
        return bool(
            is_set_back or self.structure.is_too_wide or self._is_plateau or self.board.record.noise
        )

    @property
    def _is_plateau(self) -> bool:
        """Whether most stages seem idle and the others tangled, as when each waits on others."""
        is_tangled = max(self.structure.tables_of, default=0) >= TANGLED
        return is_tangled and IDLE * len(self.tracing.model.stages) < self.active

    def _is_affordable(self) -> bool:
        horizon, stages = self.board.horizon, len(self.stages)
        if not self.has_base:
            return LEAST_ROOM * self.singles <= horizon
        spent = self.spent + self.tracing.owed
        total = spent + (self.singles / stages + 0.2) * (stages - self.active)
        total += self.structure.forecast(
            self.active, stages, DOUBT * (spent <= EXPLORING * horizon)
        )
        if 2 * self.active <= stages:
            self.foreseen = total
        waste = 1 + math.log2(self.most_running) / 3  # Jobs side by side trace the same misses.
        is_as_foreseen = spent <= waste * max(SURPRISE * self.foreseen, SPARE * horizon)
        room = min(AFFORDABLE * horizon, self.spent + horizon - self.board.record.total)
        return (is_as_foreseen or self.clean_share > NEARLY_THERE) and total <= room

    def model(self) -> CostModel:
        return self.tracing.model.model(0)

    def job(self) -> Job:
        self.running += 1
        self.most_running = max(self.most_running, self.running)
        try:
            if not self.has_base:
                yield from self._take_base()
            elif not self.is_whole:
                yield from self._bring_in_stages()
            elif self._is_time_to_sample():
                yield from self._sample()
            else:
                yield from self._test(self._random_point(), 0)
        except FailedCallError:
            self.setbacks += 1
        self.running -= 1

    def _take_base(self) -> Job:
        points = self.board.best_point()[None]
        (answer,) = yield from answers_to(points)
        if not self.has_base:
            model = Monomials(self.board.variables, points[0], answer)
            others = self._other_choices(points[0], self.stages)
            self.tracing, self.has_base = Tracing(model, self.structure, others, self.rng), True

    def _bring_in_stages(self) -> Job:
        new, model = self.stages[self.active : self.active + self.stride], self.tracing.model
        self.active += len(new)
        yield from self.tracing.fill([(stage,) for stage in new.tolist()])
        point, clean, found = self._random_point(), 0, model.count
        is_binary = len(self.structure.allowed[new[0]]) == 2
        while clean < 2 and self.active > 1 and not self._has_given_up:
            # Each point differs from the last everywhere. Of bits, two such try every pair.
            point = self._other_choices(point, self.stages[: self.active])
            point[new] = self._other_choices(model.base, new)[new]
            clean = clean + 1 if (yield from self._test(point, len(new))) or is_binary else 0
        self.stride, self.clean = 2 * self.stride if model.count == found else 1, 0

    def _random_point(self) -> Array:
        return random_points(self.board.layout, 1, self.rng, np.ceil(self.board.layout.odds))[0]

    def _other_choices(self, point: Array, stages: Array) -> Array:
        other = point.copy()
        other[stages] = self.board.other_choices(point, evenly=True)[stages]
        return other

    def _test(self, point: Array, new: int) -> Step[bool]:
        """Learn until the model is right about the point. Return whether it was at once."""
        active = self.stages[: self.active][::-1]  # The latest first, as the likeliest culprits.
        changed, is_clean = active[point[active] != self.tracing.model.base[active]].tolist(), True
        while (yield from self.tracing.misses(point, changed)):
            is_clean, self.clean, self.clean_share = False, 0, 0.9 * self.clean_share
            if not (yield from self.tracing.explain(point, changed, new)):
                self.setbacks += 1
                break
        self.clean += is_clean
        self.clean_share += is_clean * (1 - self.clean_share) / 10
        return is_clean

    def _is_time_to_sample(self) -> bool:
        total = self.board.record.total
        if self.sampled_count != self.tracing.model.count:
            return self.clean >= CLEAN_TESTS and total > 1.03 * self.sampled_at
        is_rough = self.is_right_at_best and self.sampler and not self.sampler.is_exact
        return bool(is_rough and total > RESAMPLING_GROWTH * self.sampled_at)

    def _sample(self) -> Job:
        board, model, total = self.board, self.tracing.model, self.board.record.total
        if self.sampled_count != model.count or not self.sampler:
            violation = model.model(1) if model.coefficients[:, 1].any() else None
            self.sampler = Sampler(self.model(), violation, board.layout, board.best_point())
        steps = min(ANNEALING_STEPS * min(total - self.sampled_at, total // 3), MOST_STEPS)
        self.sampled_count, self.sampled_at, board.network = (
            model.count,
            total,
            self.sampler.network,
        )
        points = self.sampler.draw(2, steps, self.rng)
        # A miss here is not traced. Terms that only the best points have are mostly too wide.
        self.is_right_at_best = not model.residuals(points, (yield points))[1]
