"""Pareto local search and recombination, with a surrogate that chooses which children to pay for.

Where nothing predicts, greed is a trap. So a population also evolves apart, with no surrogate, and
feeds the front. The two share the budget by how often each advances.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product

import numpy as np

from boa.blackbox.threads import one_thread
from boa.blackbox.variables import Variables, allowed_choices, random_points
from boa.model.arrays import Array, Floats, Strings
from boa.pareto.breeding import Breeder
from boa.pareto.elite import Elite
from boa.pareto.record import Record
from boa.pareto.screening import Screen

PROPOSERS = ("given", "random", "local search", "recombination", "population")
GIVEN, RANDOM, LOCAL, RECOMBINED, POPULATION = range(len(PROPOSERS))
FIRST_POINTS, USUAL_BATCH = 20, 32
CANDIDATES = 20
"""For each child that is paid for."""
MEMORY, LEAST_SHARE = 1_000, 0.05
FIRST_ADVANCES = 1, 3
"""Supposed in ten tries: by the population, and by the children of the front."""
POPULATION_WORTH = 0.3
"""Of an advance of the population's own front, which may lie behind the true one."""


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
        self._budget, self._screen = budget, Screen(variables, self.record) if learning else None
        self._rng, self._layout = np.random.default_rng(seed), variables.layout(prior)
        self._breeder = Breeder(self._layout, self._rng)
        self._codes = np.random.default_rng(0).integers(2**63, size=variables.width) | 1
        self._told: set[int] = set()
        self._awaited: dict[int, int] = {}
        self._queue: deque[tuple[Array, int, int]] = deque()
        self._elites: tuple[Elite, Elite] | None = None
        self._digested = 0
        self._tried, self._advanced = np.zeros((2, 2))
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
        if self._elites and self._breeder.moves.any():
            (elite, population), own = self._elites, self._rng.binomial(count, self._front_share())
            with one_thread():
                self._breed_front(elite, own)
            self._enqueue(self._breeder.from_population(population, count - own), POPULATION)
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
        if not len(points):
            return
        if self._elites is None:
            self._elites = Elite(points, outcomes), Elite(points, outcomes)
            return
        (elite, population), of_front = self._elites, np.isin(proposers, (LOCAL, RECOMBINED))
        ahead = np.where(of_front, elite.are_ahead(outcomes), population.are_ahead(outcomes))
        fading = (1 - 1 / MEMORY) ** fresh
        self._tried = fading * self._tried + np.bincount(of_front, None, 2)
        self._advanced = fading * self._advanced + np.bincount(of_front, ahead, 2)
        elite.admit(points, outcomes)
        if not of_front.all():
            population.admit(points[~of_front], outcomes[~of_front])

    def _front_share(self) -> float:
        """The odds are the squared ratio of the chances of an advance."""
        population, front = (self._advanced + FIRST_ADVANCES) / (self._tried + 10)
        odds = (front / (POPULATION_WORTH * population)) ** 2
        return float(np.clip(odds / (1 + odds), LEAST_SHARE, 1 - LEAST_SHARE))

    def _breed_front(self, elite: Elite, count: int) -> None:
        focus = 1 - self.record.total / self._budget if self._budget else 0.5
        wanted = count * (CANDIDATES if self._screen else 2)
        children, parents, crossed = self._breeder.from_front(elite, wanted, focus)
        rows = self._new_rows(children)
        if self._screen and len(rows) > count:
            rows = rows[self._screen.best(elite, parents[rows], children[rows], count)]
        self._enqueue(children[rows[:count]], np.where(crossed[rows[:count]], RECOMBINED, LOCAL))

    def _list_the_rest(self, count: int) -> None:
        """When even random points are old, the space is small enough to go through."""
        if self._unlisted is None:
            strings, items = product(*allowed_choices(self._layout)), range(self.variables.items)
            self._unlisted = (string + order for string in strings for order in permutations(items))
        points = list(islice(self._unlisted, count))
        self._enqueue(np.array(points, np.int32).reshape(-1, self.variables.width), RANDOM)
        self._is_listed = not points
