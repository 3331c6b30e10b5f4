"""The default method of users' own problems, as a learner of strings."""

import numpy as np

from boa.evaluation.choices import Choices
from boa.evaluation.session import Session
from boa.evaluation.steering import Steering
from boa.learners.base import StringLearner
from boa.model.arrays import Floats, Strings
from boa.model.settings import Settings
from boa.model.space import Space
from boa.network import Guidance, Network

PLANNING_SLACK = 0.2


class PyramidBOA(StringLearner):
    """The default method, with the calls of `BOA`. `boa.Optimiser` is the same in your own values.

    It never asks for a string twice, so `ask` gives fewer once few are left. The arguments are
    those of `BOA`, but it reads no setting. `at_once` is the number of strings that `ask` gives, if
    not as many as suit it.
    """

    STATE = ("best", "session")
    has_generations = False

    def __init__(
        self,
        space: Space,
        settings: Settings | None = None,
        seed: int | np.random.Generator = 0,
        *,
        learning: bool = True,
        guidance: Guidance | None = None,
        at_once: int = 1,
    ) -> None:
        self.space, self.at_once, self._told = space, at_once, 0
        self.choices = Choices.of(space)
        steering = Steering(self.choices, guidance) if guidance is not None else None
        own_seed = int(np.random.default_rng(seed).integers(2**62))
        self.session = Session(self.choices, own_seed, learning, steering, may_repeat=False)

    def ask(self, count: int | None = None) -> Strings:
        if count == 0:
            return np.empty((0, len(self.space.stages)), np.int32)
        usual = self.at_once if self.at_once > 1 else None
        return self.choices.strings_of(self.session.ask(count or usual))

    def _learn(self, strings: Strings, fitness: Floats) -> None:
        self._told += len(strings)
        for point, cost in zip(self.choices.points_of(strings), fitness.tolist(), strict=True):
            self.session.tell(point, ((cost,), 0.0, None))

    def pace(self, progress: float) -> None:
        total = self._told / progress if progress else 0
        if total >= 1 and abs(total - self.session.planned) > PLANNING_SLACK * total:
            self.session.plan(round(min(total, 2**40)))

    @property
    def network(self) -> Network:
        """The one that was last sampled."""
        return self.session.sampled()["build"]

    def networks(self) -> dict[str, Network]:
        return self.session.sampled()

    def restored(self) -> None:
        self._told = self.session.trials.total
