"""The published methods' decoders of a problem of which only the cost of a string is known."""

import math
from abc import abstractmethod
from dataclasses import replace

import numpy as np

from boa.evaluation.calls import Calls
from boa.evaluation.choices import Choices
from boa.evaluation.memo import MAX_STRINGS, Memo
from boa.evaluation.reading import Start
from boa.model.arrays import Array, Floats, Strings
from boa.model.steps import INFEASIBLE, Builder, Decoded, Decoder, OrderDecoder
from boa.network import structure

STRINGS_A_WORKER = 4
"""So that one slow string does not leave the other workers idle for long."""
CHANGES = 2
"""The stages that are drawn again in a neighbour of a start, on average."""


class Paying(Decoder):
    """Calls the cost only for strings that are new to this search.

    Args:
        choices: Of the problem.
        calls: This search's own.
        work: Of one call.
    """

    STATE = ("memo",)

    def __init__(self, choices: Choices, calls: Calls, work: float) -> None:
        self.choices, self.calls, self.work, self.memo = choices, calls, work, Memo(choices, calls)
        self.proposer = ""
        self.holds_gil = not calls.cost.compiled
        workers = calls.workers
        self.at_once = calls.cost.batch or (workers > 1) * STRINGS_A_WORKER * workers or 1
        self.offered = choices.space.offered()
        sizes = self.offered.sum(axis=1)
        is_small = np.log(sizes).sum() <= math.log(MAX_STRINGS)
        self._strings = int(sizes.prod()) if is_small else None

    @property
    def is_exhausted(self) -> bool:
        return self.memo.is_stale or len(self.memo) == self._strings

    @property
    def bound(self) -> float:
        return self.memo.least_cost() if len(self.memo) == self._strings else -math.inf

    def first_generation(self, start: Start, size: int, rng: np.random.Generator) -> Array:
        """The best past evaluations and the starts, filled up with neighbours of the first."""
        self.memo.take_past(start.past, start.answers)
        past = self.memo.trials
        leaders = past.points[past.best_first()[: max(size - len(start.untried), 1)]]
        strings = self.choices.strings_of(np.vstack([leaders[:1], start.untried, leaders[1:]]))
        shape = max(size - len(strings), 0), strings.shape[1]
        sizes, rules = self.offered.sum(axis=1), (~self.offered).argsort(axis=1, kind="stable")
        drawn = rules[np.arange(shape[1]), rng.integers(sizes, size=shape)]
        neighbours = np.where(rng.random(shape) < CHANGES / shape[1], drawn, strings[0])
        return self._rows_of(np.vstack([strings, neighbours]))

    @abstractmethod
    def _rows_of(self, strings: Array) -> Array:
        """As its learner has them."""

    def _decoded(self, strings: Strings) -> Decoded:
        ranks, calls = self.memo.of_each(strings, self.proposer)
        violation, cost = ranks.T
        fitness = np.where((violation > 0) & (cost < math.inf), INFEASIBLE * (1 + violation), cost)
        work = self.work * len(cost)  # As if all were new, since the next may be.
        return Decoded(violation, cost, fitness, strings[: len(cost)], work, calls=calls)


class StringBuilder(Paying, Builder):
    """`rules` may leave some of the problem's rules out."""

    def __init__(self, choices: Choices, calls: Calls, work: float, rules: tuple[str, ...]) -> None:
        super().__init__(choices, calls, work)
        self.space = whole = choices.space
        self.numbers = np.arange(len(rules), dtype=np.int32)
        if rules != whole.rules:
            self.numbers[:] = [structure.place(rule, whole.rules, "choice") for rule in rules]
            alphabets = tuple(tuple(r for r in own if r in rules) for own in whole.alphabets)
            self.space = replace(whole, rules=rules, alphabets=alphabets)

    def decode(self, strings: Strings, rng: np.random.Generator) -> Decoded:
        return self._decoded(self.numbers[strings])

    def _rows_of(self, strings: Array) -> Strings:
        own = np.full(self.offered.shape[1], -1, np.int32)
        own[self.numbers] = np.arange(len(self.numbers))
        return own[strings][(own[strings] >= 0).all(axis=1)]


class StringGenes(Paying, OrderDecoder):
    """For the GA, whose weights stand for the rules, one for each stage."""

    items = 1

    def __init__(self, choices: Choices, calls: Calls, work: float) -> None:
        super().__init__(choices, calls, work)
        self.rules = (~self.offered).argsort(axis=1, kind="stable").astype(np.int32)
        sizes = zip(choices.space.stages, self.offered.sum(axis=1).tolist(), strict=True)
        self.weight_ranges = {stage: (0.0, size - 1e-9) for stage, size in sizes}

    def decode(self, strings: Floats, rng: np.random.Generator) -> Decoded:
        genes = strings[:, self.items :].astype(np.int64)
        return self._decoded(self.rules[np.arange(genes.shape[1]), genes])

    def _rows_of(self, strings: Array) -> Floats:
        genes = self.offered.cumsum(axis=1)[np.arange(strings.shape[1]), strings] - 0.5
        return np.hstack([np.zeros((len(genes), self.items)), genes])
