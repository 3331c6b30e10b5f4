"""The build phase: a learner asks for strings, a decoder builds them, and the learner is told."""

import numpy as np

from boa.evaluation.answers import WORST
from boa.evaluation.builders import CHANGES, Paying
from boa.evaluation.reading import Start
from boa.learners.base import ShowsNetworks
from boa.learners.classifier import LCS
from boa.model.arrays import Array, Floats
from boa.model.batches import BATCH_WORK, MAX_BATCH, next_batch
from boa.model.errors import DecodeError
from boa.model.state import require
from boa.model.steps import Builder, Decoded, Decoder, Found, Learner
from boa.network import Network
from boa.search.phases import Batch, Phase
from boa.search.random_strings import MAX_RANDOM, RandomStrings

WORK_OF_ASKING = 100.0


class Build(Phase):
    """Decodes what is asked for in parts, since all of it can take longer than the time left.

    If the learner has no generations of its own, each `population` strings count as one.
    """

    name = "build"
    STATE = (
        "learner",
        "decoder",
        "pending",
        "fitness",
        "batch",
        "has_built",
        "told",
        "first_and_last",
        "random_strings",
        "is_started",
    )

    def __init__(
        self, learner: Learner, decoder: Decoder, population: int, opening: int | None = None
    ) -> None:
        self.learner = learner
        self.decoder = decoder
        self.population = population
        self.pending: Array = np.empty((0, 0))
        self.fitness: Floats = np.empty(0)
        self.batch = 1
        self.told = 0
        self.opening = opening
        """A rule that the very first string takes at every stage."""
        self.has_built = False
        self.first_and_last: list[Floats] = [np.empty(0), np.empty(0)]
        """The fitness of the random strings and of the latest chosen ones, which shows learning."""
        self.random_strings = RandomStrings()
        self.is_started = False
        """Whether its first generation came from a start, so that it has no random strings."""
        self.calls = decoder.calls if isinstance(decoder, Paying) else None
        self.unfinished: Found | None = None
        """The schedule of a string that takes many batches, as far as it has come."""

    def start_from(self, start: Start, rng: np.random.Generator) -> Found | None:
        """Return the best past evaluation."""
        assert isinstance(self.decoder, Paying)
        if not len(start.untried) + len(start.past):
            return None
        self.pending = self.decoder.first_generation(start, self.population, rng)
        self.is_started = True
        if isinstance(learner := self.learner, LCS) and learner.learning and len(self.pending):
            # One reward is lost among the first strengths. This many draw the start's neighbours.
            counts = learner.network.counts
            weight = counts.sum() / CHANGES
            counts += learner.network.tally(self.pending[:1], weights=weight)
        past = self.decoder.memo.trials
        point, (violation, costs) = past.best() or (None, WORST)
        return None if point is None else Found(violation, costs[0], past.choices.strings_of(point))

    def advance(self, best: Found, progress: float, most: int, rng: np.random.Generator) -> Batch:
        evaluations, work = 0, 0.0
        while True:
            if not len(self.pending):
                self.learner.pace(progress)
                self.pending = self.learner.ask()
            if not len(self.pending) or most <= 0:
                self.done = True
                return Batch(None, evaluations, 0)
            decoded = self._decode_some(most - evaluations, rng)
            if decoded is None:
                return Batch(None, evaluations, 0)
            generations = self._tell() if len(self.fitness) == len(self.pending) else 0
            evaluations += len(decoded.cost) if decoded.calls is None else decoded.calls
            work += decoded.work + WORK_OF_ASKING
            found = decoded.best()
            is_full = generations or evaluations >= most or work >= BATCH_WORK
            if is_full or found.rank < best.rank or self.learner.has_generations:
                self._ask_decoder()
                has_failed = self.calls and found.violation == np.inf
                return Batch(None if has_failed else found, evaluations, generations)

    def _decode_some(self, most: int, rng: np.random.Generator) -> Decoded | None:
        decoder = self.decoder
        if self.opening is not None and not self.has_built:
            self.pending[0] = self.opening
        strings = self.pending[len(self.fitness) :][: min(max(self.batch, decoder.at_once), most)]
        self.unfinished = decoder.work_ahead(strings[0], rng)
        if self.unfinished:
            return None
        decoded = decoder.decode(strings, rng)
        if not len(strings := strings[: len(decoded.cost)]):
            return None
        if (undefined := np.isnan(decoded.fitness)).any():
            string = strings[undefined.argmax()]
            words = decoder.space.spell(string) if isinstance(decoder, Builder) else string.tolist()
            raise DecodeError(f"The cost is NaN for the string {words}.")
        self._record(strings, decoded)
        self.fitness = np.concatenate([self.fitness, decoded.fitness])
        self.batch = next_batch(self.batch, decoded.work * self.batch / len(strings))
        self.has_built = True
        return decoded

    def _record(self, strings: Array, decoded: Decoded) -> None:
        if self.is_started or (drawn := self.learner.drawn_at_random()) is None:
            return
        is_random = drawn[len(self.fitness) :][: len(strings)]
        is_random[0] &= self.opening is None or self.has_built
        if isinstance(self.decoder, Builder):
            self.random_strings.hear(strings, decoded.cost, decoded.fitness, is_random)
        chosen = decoded.fitness[~is_random]
        first, last = self.first_and_last
        self.first_and_last = [
            np.concatenate([first, decoded.fitness[is_random]])[:MAX_RANDOM],
            np.concatenate([last, chosen])[-self.population :],
        ]

    def _tell(self) -> int:
        """Return the number of generations that this ends."""
        self.learner.tell(self.pending, self.fitness)
        generations, self.told = divmod(self.told + len(self.pending), self.population)
        self.pending, self.fitness = np.empty((0, 0)), np.empty(0)
        return 1 if self.learner.has_generations else min(generations, 1)

    def _ask_decoder(self) -> None:
        self.done, self.bound = self.decoder.is_exhausted, self.decoder.bound

    def networks(self) -> dict[str, Network]:
        return self.learner.networks() if isinstance(self.learner, ShowsNetworks) else {}

    def restored(self) -> None:
        held = self.pending, self.learner.held()
        require(*(self.decoder.accepts(rows) for rows in held if len(rows)))
        require(self.fitness.ndim == 1, len(self.fitness) < max(1, len(self.pending)))
        require(*(isinstance(each, np.ndarray) and each.ndim == 1 for each in self.first_and_last))
        require(len(self.first_and_last) == 2)
        require(1 <= self.batch <= MAX_BATCH, 0 <= self.told < self.population)
        if isinstance(self.decoder, Builder):
            self.random_strings.check(len(self.decoder.space.stages), len(self.decoder.space.rules))
        self._ask_decoder()
