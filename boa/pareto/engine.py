"""Pareto local search and recombination, with a surrogate that chooses which children to pay for.

Children of the front are screened by the surrogate. Children of a wider population are not, which
serves where nothing predicts. The two share the budget by how often each advances the front.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product

import numpy as np

from boa.blackbox.kernels.moves import mutate
from boa.blackbox.threads import one_thread
from boa.blackbox.variables import Variables, allowed_choices, random_points, usual_moves
from boa.jit import splitmix
from boa.model.arrays import Array, Floats, Strings
from boa.pareto.elite import Elite
from boa.pareto.kernels.dominance import leads, most_ahead
from boa.pareto.metrics import metrics_of
from boa.pareto.recombination import recombine
from boa.pareto.record import Record
from boa.pareto.surrogate import Covariance, hoped_changes, likeliest

PROPOSERS = ("given", "random", "local search", "recombination", "population")
GIVEN, RANDOM, LOCAL, RECOMBINED, POPULATION = range(len(PROPOSERS))
FIRST_POINTS, USUAL_BATCH = 20, 32
CANDIDATES = 20
"""For each child that is paid for."""
LATEST, MOST_PARENTS = 400, 150
"""The surrogate is fitted to these."""
MEMORY, LEAST_SHARE = 1_000, 0.05


class ParetoEngine:
    """It has the calls of `boa.blackbox.Engine`, and takes every cost to be free of noise."""

    def __init__(
        self,
        variables: Variables,
        objectives: int,
        seed: int | Sequence[int] | np.random.Generator = 0,
        budget: int | None = None,
        learning: bool = True,
        prior: Sequence[Floats] | None = None,
    ) -> None:
        self.variables, self.record = variables, Record(variables, objectives, PROPOSERS)
        self._budget, self._learning = budget, learning
        self._rng, self._layout = np.random.default_rng(seed), variables.layout(prior)
        self._moves = usual_moves(self._layout)
        self._codes = np.random.default_rng(0).integers(2**63, size=variables.width) | 1
        self._told: set[int] = set()
        self._awaited: dict[int, int] = {}
        self._queue: deque[tuple[Array, int, int]] = deque()
        self._elite: Elite | None = None
        self._covariance: Covariance | None = None
        self._digested = self._next_choice = 0
        self._tried, self._advanced = np.zeros((2, len(PROPOSERS)))
        self._unlisted: Iterator[tuple[int, ...]] | None = None
        self._is_listed = False

    @property
    def is_exhausted(self) -> bool:
        return self._is_listed and not self._queue and not self._awaited

    @property
    def is_complete(self) -> bool:
        """Whether every point has been costed, so that the front is proved."""
        return self.is_exhausted and not self.record.failures

    def plan(self, evaluations: int) -> None:
        self._budget = evaluations

    def front(self) -> tuple[Array, Floats]:
        rows = self.record.front()
        return self.record.points[rows], self.record.costs[rows]

    def ask(self, count: int | None = None) -> Strings:
        points: list[Array] = []
        while len(points) < (1 if count is None else count) or (count is None and self._queue):
            if not self._queue and not self._refill():
                break
            point, key, proposer = self._queue.popleft()
            if self._is_new(key):
                self._awaited[key] = proposer
                points.append(point)
        return np.array(points, np.int32).reshape(len(points), self.variables.width)

    def tell(self, points: Strings, costs: Floats, violations: Floats | None = None) -> None:
        points = np.asarray(points, np.int32).reshape(-1, self.variables.width)
        keys = self._keys(points)
        broken = np.zeros(len(points)) if violations is None else violations
        proposers = [self._awaited.pop(key, GIVEN) for key in keys]
        if keys:
            self.record.add(points, np.column_stack([costs, broken]), proposers)
        self._told.update(keys)

    def _keys(self, points: Array) -> list[int]:
        return np.einsum("ij,j", points, self._codes).tolist()

    def _is_new(self, key: int) -> bool:
        return key not in self._told and key not in self._awaited

    def _new_rows(self, points: Strings) -> Array:
        rows = {key: row for row, key in enumerate(self._keys(points)) if self._is_new(key)}
        return np.array(list(rows.values()), np.int64)

    def _refill(self) -> bool:
        self._digest()
        count = min(4 + self.record.total // 20, max(USUAL_BATCH, self.variables.width // 8))
        if self._elite and self._moves.any() and self.record.total >= FIRST_POINTS:
            screened = self._rng.binomial(count, self._screened_share())
            with one_thread():
                self._breed_front(self._elite, screened)
            self._breed_population(self._elite, count - screened)
        if not self._queue:
            self._enqueue(random_points(self._layout, count, self._rng), RANDOM)
        while not self._queue and not self._is_listed:
            self._list_the_rest(count)
        return bool(self._queue)

    def _enqueue(self, points: Strings, proposers: int | Array) -> None:
        rows, each = self._new_rows(points), np.broadcast_to(proposers, len(points))
        self._queue.extend(zip(points[rows], self._keys(points[rows]), each[rows], strict=True))

    def _digest(self) -> None:
        """Answers wait until the next batch is made, so it is all one how they were told."""
        if self.record.total < FIRST_POINTS:
            return
        fresh, self._digested = self.record.total - self._digested, self.record.total
        points, outcomes, proposers = self.record.latest(fresh)
        if self.record.trim():
            self._told = set(self._keys(self.record.points))
        if len(points) and self._elite:
            fading, ahead = (1 - 1 / MEMORY) ** fresh, self._elite.are_ahead(outcomes)
            self._tried = fading * self._tried + np.bincount(proposers, None, len(PROPOSERS))
            self._advanced = fading * self._advanced + np.bincount(proposers, ahead, len(PROPOSERS))
            self._elite.admit(points, outcomes)
        elif len(points):
            self._elite = Elite(points, outcomes)

    def _screened_share(self) -> float:
        screened = [LOCAL, RECOMBINED]
        own = (self._advanced[screened].sum() + 3) / (self._tried[screened].sum() + 10)
        other = (self._advanced[POPULATION] + 1) / (self._tried[POPULATION] + 10)
        return float(np.clip(own**2 / (own**2 + other**2), LEAST_SHARE, 1 - LEAST_SHARE))

    def _breed_front(self, elite: Elite, count: int) -> None:
        if not count:
            return
        rng, wanted = self._rng, count * (CANDIDATES if self._learning else 2)
        focus = 1 - self.record.total / self._budget if self._budget else 0.5
        parents = rng.choice(elite.on_front(MOST_PARENTS, focus, rng), wanted)
        donors, crossed = (
            elite.near(parents, np.arange(len(elite.front)), rng),
            rng.random(wanted) < 0.3,
        )
        children = self._children(elite.points[parents], elite.points[donors], crossed, 0.3)
        rows = self._new_rows(children)
        if self._learning and len(rows) > count:
            rows = rows[self._most_promising(elite, parents[rows], children[rows], count)]
        self._enqueue(children[rows[:count]], np.where(crossed[rows[:count]], RECOMBINED, LOCAL))

    def _breed_population(self, elite: Elite, count: int) -> None:
        """By tournaments of two, which the earlier row wins."""
        parents, donors = elite.points[
            self._rng.integers(len(elite.points), size=(2, 2, count)).min(axis=0)
        ]
        self._enqueue(
            self._children(parents, donors, self._rng.random(count) < 0.8, 0.5), POPULATION
        )

    def _children(
        self, parents: Strings, donors: Strings, crossed: Array, moving: float
    ) -> Strings:
        """Those that are not `crossed` make a move, and so does the share `moving` of the rest."""
        children, rng = parents.copy(), self._rng
        children[crossed] = recombine(parents[crossed], donors[crossed], self.variables.stages, rng)
        moves = (children == parents).all(axis=1) | (rng.random(len(children)) < moving)
        moved = children[moves]
        mutate(self._layout, self._moves, moved, 1, splitmix.seeded(rng))
        children[moves] = moved
        return children

    def _most_promising(self, elite: Elite, parents: Array, children: Strings, count: int) -> Array:
        used, parents = np.unique(parents, return_inverse=True)
        points, outcomes, _ = self.record.latest(LATEST)
        points, outcomes = (
            np.vstack([elite.points[used], points]),
            np.vstack([elite.outcomes[used], outcomes]),
        )
        excess = (outcomes[:, -1] - elite.violation) / (outcomes[:, -1].std() or 1)
        scaled = np.column_stack([elite.scaled(outcomes), excess])
        if self._covariance is None or self.record.total >= self._next_choice:
            self._next_choice = self.record.total + min(self.record.total // 2, 2 * LATEST)
            latest = slice(max(len(used), len(points) - LATEST // 2), None)
            self._covariance = likeliest(
                metrics_of(self.variables), points[latest], scaled[latest, :-1]
            )
        hoped = scaled[parents] + hoped_changes(self._covariance, points, scaled, parents, children)
        costs = hoped[:, :-1].copy()
        return most_ahead(costs, leads(costs, elite.front) - hoped[:, -1].clip(0), count)

    def _list_the_rest(self, count: int) -> None:
        """When even random points are old, the space is small enough to go through."""
        if self._unlisted is None:
            strings, items = product(*allowed_choices(self._layout)), range(self.variables.items)
            self._unlisted = (string + order for string in strings for order in permutations(items))
        points = list(islice(self._unlisted, count))
        self._enqueue(np.array(points, np.int32).reshape(-1, self.variables.width), RANDOM)
        self._is_listed = not points
