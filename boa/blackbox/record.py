"""Every evaluation that has been paid for."""

import math

import numpy as np

from boa.blackbox.kernels import memo
from boa.blackbox.kernels.memo import Memo
from boa.blackbox.variables import Variables
from boa.model.arrays import Array, Floats, Strings

MOST_ROWS, MOST_BYTES = 1_000_000, 200_000_000
INFEASIBLE = 1e100
_FIRST_ROWS = 256


def fitness_of(answers: Floats) -> Floats:
    """One number that ranks rows of cost and violation: by the violation, and then by the cost."""
    violations = answers[:, 1]
    return np.where(violations > 0, INFEASIBLE * (1 + violations), answers[:, 0])


def fitness_of_one(cost: float, violation: float) -> float:
    return INFEASIBLE * (1 + violation) if violation > 0 else cost


class Record:
    """It keeps up to a million evaluations, or 200 MB of points.

    When it is full, the best tenth stays, with the latest two fifths. A point that it has dropped
    may be asked for again.
    """

    def __init__(self, variables: Variables) -> None:
        self.proposer_names: tuple[str, ...] = ()
        self.total = self.failures = self.rows = self.distinct = 0
        self.is_whole = True
        self.repeats, self._squares, self.noise = 0, 0.0, 0.0
        """The noise is the deviation between calls on one point, or 0 if none was seen."""
        kind = np.min_scalar_type(max(*variables.sizes, variables.items, 1))
        self._most = min(MOST_ROWS, MOST_BYTES // (max(variables.width, 1) * kind.itemsize))
        self._points = np.empty((_FIRST_ROWS, variables.width), kind)
        self._notes = np.empty((_FIRST_ROWS, 4))  # The cost, violation, proposer and number.
        codes = np.random.default_rng(0).integers(2**64, size=variables.width, dtype=np.uint64)
        self.memo = _empty_memo(codes | np.uint64(1), _FIRST_ROWS)

    @property
    def points(self) -> Array:
        return self._points[: self.rows]

    @property
    def costs(self) -> Floats:
        """NaN where the call failed."""
        return self._notes[: self.rows, 0]

    @property
    def violations(self) -> Floats:
        return self._notes[: self.rows, 1]

    @property
    def proposers(self) -> Array:
        return self._notes[: self.rows, 2].astype(np.int64)

    @property
    def numbers(self) -> Array:
        """Of each call, from 0."""
        return self._notes[: self.rows, 3].astype(np.int64)

    def answers(self, rows: Array | slice = slice(None)) -> Floats:
        return usable(self._notes[: self.rows, :2][rows])

    def finite_rows(self) -> Array:
        return np.flatnonzero(np.isfinite(self.costs))

    def look_up(self, points: Strings) -> tuple[Array, Floats]:
        """Each point's key, and its cost and violation, which are NaN if it is new."""
        return memo.look_up(*self.memo, points)

    def remember(self, points: Strings, answers: Floats) -> list[int]:
        """Let these `usable` answers be looked up, and return their keys. `add` must follow."""
        if self.rows + len(points) > len(self._notes):
            self._make_room(len(points))
        keys, new, repeats, squares = memo.store(*self.memo, points, answers)
        self.distinct += new
        if repeats:
            self.repeats, self._squares = self.repeats + repeats, self._squares + squares
            self.noise = math.sqrt(self._squares / self.repeats)
        return keys.tolist()

    def add(self, points: Strings, given: Floats, proposers: list[int]) -> None:
        """`given` has the costs and violations as they were told."""
        count = len(points)
        rows = slice(self.rows, self.rows + count)
        self._points[rows], self._notes[rows, :2] = points, given
        if count == 1:
            self._notes[self.rows, 2], self._notes[self.rows, 3] = proposers[0], self.total
        else:
            self._notes[rows, 2], self._notes[rows, 3] = proposers, self.total + np.arange(count)
        self.failures += sum(map(math.isnan, given[:, 0].tolist()))
        self.rows, self.total = self.rows + count, self.total + count

    def _make_room(self, count: int) -> None:
        is_full = self.rows >= self._most
        kept = np.arange(self.rows)
        if is_full:
            best = np.argsort(fitness_of(self.answers()), kind="stable")[: self._most // 10]
            kept = np.union1d(best, kept[-(2 * self._most // 5) :])
        size = max(min(2 * len(self._notes), self._most), len(kept) + count)
        points = np.empty((size, self._points.shape[1]), self._points.dtype)
        notes, old = np.empty((size, 4)), self.memo
        self._points[: self.rows].take(kept, axis=0, out=points[: len(kept)], mode="clip")
        notes[: len(kept)] = self._notes[kept]
        self._points, self._notes, self.rows = points, notes, len(kept)
        self.memo = _empty_memo(old.codes, size)
        if not is_full:
            memo.move_over(old.keys, old.answers, self.memo.keys, self.memo.answers)
            return
        self.is_whole = False
        for rows in np.array_split(np.arange(self.rows), 100):
            memo.store(*self.memo, self.points[rows].astype(np.int32), self.answers(rows))


def usable(given: Floats) -> Floats:
    """A failed call, and a cost of infinity, are as bad as can be."""
    return np.where(np.isfinite(given).all(axis=1, keepdims=True), given, math.inf)


def _empty_memo(codes: Array, rows: int) -> Memo:
    slots = 2 ** (2 * rows - 1).bit_length()
    return Memo(codes, np.zeros(slots, np.uint64), np.zeros((slots, 3)))
