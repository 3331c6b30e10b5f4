"""Knowledge in the default method: the odds of each choice, and what odds cannot say."""

from collections.abc import Collection
from typing import Any

import numpy as np

from boa.evaluation.choices import Choices
from boa.model.arrays import Floats, Strings
from boa.model.errors import InputError
from boa.network import Guidance, Network, structure

OPENING = 20
"""So many strings come first from a prior's network, since odds lose its dependences."""
PATIENCE = 10_000
"""After so many points in a row that were known once mended, nothing new is left."""
MOST_KNOWN = 200_000


class Steering:
    """`guidance` is for the choices' `stage_space`. Rules that are not among `rules` are barred."""

    def __init__(self, choices: Choices, guidance: Guidance, rules: Collection[str] = ()) -> None:
        assert choices.stage_space is not None
        self.choices, space = choices, choices.stage_space
        allowed = space.offered() if guidance.allowed is None else guidance.allowed
        allowed = allowed & np.isin(space.rules, list(rules or space.rules))
        if not (has_rule := allowed.any(axis=1)).all():
            raise InputError(f"No choice is left for stage '{space.stages[has_rule.argmin()]}'.")
        self.start = guidance.start
        keywords = guidance._replace(allowed=allowed, start=None)._asdict()
        self.network = Network(space, structure.chain(space, memory=0), **keywords)
        self.mends = bool(guidance.successions or guidance.pairs)
        self.narrows = self.mends or bool((allowed != space.offered()).any())

    def prior(self) -> list[Floats]:
        odds, sizes = self.network.probabilities(), self.choices.variables.sizes
        return [row[:size] for row, size in zip(odds, sizes, strict=True)]

    def marking(self, network: Network) -> Network:
        """The same tables, in a network that also shows what was fixed."""
        space, fixed = network.space, self.network.guidance._replace(prior=None)
        marked = Network(space, structure.chain(space, memory=0), smoothing=0, **fixed._asdict())
        return marked.recalling(network.learned())

    def mended(self, points: Strings) -> Strings:
        if not self.mends:
            return points
        strings = self.choices.strings_of(points)
        self.network.obeying(strings[:, : len(self.choices.stages)])
        return self.choices.points_of(strings)

    def opening(self, seed: int) -> Strings:
        choices, rng = self.choices, np.random.default_rng(seed)
        if self.start is None:
            return np.empty((0, choices.variables.width), np.int32)
        strings = self.start.sample(OPENING, rng)
        strings = strings[self.network.allowed[np.arange(strings.shape[1]), strings].all(axis=1)]
        priorities = rng.random((len(strings), len(choices.items))).argsort(axis=1)
        points = choices.points_of(np.hstack([strings, priorities]))
        return points[np.sort(np.unique(points, axis=0, return_index=True)[1])]


class Steered:
    """An engine whose points are mended to obey. Each of its own gets the mended one's cost."""

    def __init__(self, engine: Any, steering: Steering, seed: int) -> None:
        self._engine, self._mended = engine, steering.mended
        self._opening = list(steering.opening(seed))
        self._awaited: dict[bytes, list[Strings]] = {}
        self._known: dict[bytes, tuple[bytes, Floats, Floats]] = {}
        self._fruitless = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    @property
    def best(self) -> tuple[Strings, float, float]:
        point, cost, violation = self._engine.best
        return self._mended(point[None])[0], cost, violation

    def ask(self, count: int | None = None) -> Strings:
        new: list[Strings] = []
        while len(new) < (count or 1) and self._fruitless < PATIENCE:
            if is_opening := bool(self._opening):
                asked = self._opening.pop(0)[None]
            elif not len(asked := self._engine.ask(count and count - len(new))):
                break
            for own, point in zip(asked, self._mended(asked), strict=True):
                if self._is_wanted(own, key := point.tobytes(), is_opening):
                    self._awaited.setdefault(key, []).append(own)
                    new.append(point)
        return np.array(new, np.int32).reshape(len(new), self._engine.variables.width)

    def _is_wanted(self, own: Strings, key: bytes, is_opening: bool) -> bool:
        """A point comes twice only if the engine itself wants it twice, to measure noise."""
        source, costs, violations = self._known.get(key, (None, None, None))
        is_repeat = source == own.tobytes() and not is_opening
        if is_repeat or (source is None and key not in self._awaited):
            self._fruitless = 0
            return True
        self._fruitless += 1
        if source is None:
            self._awaited[key].append(own)
        elif not is_opening:
            self._engine.tell(own[None], costs, violations)
        return False

    def tell(self, points: Strings, costs: Floats, violations: Floats) -> None:
        """The rows that were paid for go last, so that they are the end of the engine's record."""
        if len(self._known) > MOST_KNOWN:
            self._known.clear()
        sources = []
        for at, point in enumerate(points):
            first, *others = self._awaited.pop(point.tobytes(), [point])
            answer = costs[at : at + 1], violations[at : at + 1]
            self._known.setdefault(point.tobytes(), (first.tobytes(), *answer))
            sources.append(first)
            for own in others:
                if not np.array_equal(own, first):
                    self._engine.tell(own[None], *answer)
        self._engine.tell(np.array(sources), costs, violations)
