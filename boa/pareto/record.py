"""Every evaluation of several objectives that has been paid for."""

import numpy as np

from boa.blackbox.record import MOST_BYTES, MOST_ROWS
from boa.blackbox.variables import Variables
from boa.model.arrays import Array, Floats, Strings
from boa.pareto.front import front_of


class Record:
    """Bounded like that of one objective. When full, it keeps the front and the latest half."""

    def __init__(
        self, variables: Variables, objectives: int, proposer_names: tuple[str, ...]
    ) -> None:
        self.proposer_names, self.total, self.failures = proposer_names, 0, 0
        kind = np.min_scalar_type(max(*variables.sizes, variables.items, 1))
        point, outcome = ("point", kind, (variables.width,)), ("outcome", float, (objectives + 1,))
        self._room = np.empty(256, [outcome, ("number", int), ("proposer", np.int8), point])
        self._rows = self._room[:0]
        self._most = min(MOST_ROWS, MOST_BYTES // self._room.itemsize)

    @property
    def points(self) -> Array:
        return self._rows["point"]

    @property
    def costs(self) -> Floats:
        """A column for each objective. NaN where the call failed."""
        return self._rows["outcome"][:, :-1]

    @property
    def violations(self) -> Floats:
        return self._rows["outcome"][:, -1]

    @property
    def proposers(self) -> Array:
        return self._rows["proposer"]

    @property
    def numbers(self) -> Array:
        """Of each call, from 0."""
        return self._rows["number"]

    def front(self) -> Array:
        """The feasible rows that no other dominates."""
        feasible = np.flatnonzero(self.violations == 0)
        return feasible[front_of(self.costs[feasible])]

    def latest(self, count: int) -> tuple[Strings, Floats, Array]:
        """Of the last rows, those with finite costs: their points, outcomes and proposers."""
        rows = self._rows[max(len(self._rows) - count, 0) :]
        rows = rows[np.isfinite(rows["outcome"]).all(axis=1)]
        return rows["point"].astype(np.int32), rows["outcome"].copy(), rows["proposer"]

    def add(self, points: Strings, outcomes: Floats, proposers: list[int]) -> None:
        kept, count = len(self._rows), len(points)
        if kept + count > len(self._room):
            self._room = np.resize(self._room, max(min(2 * kept, self._most), kept + count))
        new = self._room[kept : kept + count]
        new["point"], new["outcome"], new["proposer"] = points, outcomes, proposers
        new["number"], self._rows = self.total + np.arange(count), self._room[: kept + count]
        self.total += count
        self.failures += int(np.isnan(outcomes).any(axis=1).sum())

    def trim(self) -> bool:
        """Whether it had to."""
        if len(self._rows) <= self._most:
            return False
        latest = np.arange(len(self._rows) - self._most // 2, len(self._rows))
        self._room = self._rows = self._rows[np.union1d(self.front(), latest)]
        self._most = max(
            self._most, 4 * len(self._rows) // 3
        )  # No point of the front is ever lost.
        return True
