"""The default method's engine, with its record, in a form that can be saved."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from boa.blackbox import Engine
from boa.evaluation.answers import WORST, Answer, Rank, rank_of
from boa.evaluation.choices import Choices
from boa.evaluation.journal import UNASKED, Asked, Journal, Planned, checksum
from boa.evaluation.steering import Steered, Steering
from boa.evaluation.trials import GIVEN, Trials
from boa.model.arrays import Strings
from boa.model.errors import MALFORMED
from boa.model.state import Stateful, require
from boa.network import Network, structure
from boa.network.boltzmann import network_of
from boa.pareto import ParetoEngine

ROWS_AT_ONCE = 1_024
"""Answers reach the record in bulk, which is far quicker than one by one."""
LEADERS = 0.1
OPENING = "opening"
"""The proposer of a point from a prior, or from before the number of objectives was known."""


class Session(Stateful):
    """A restored session replays its journal when the engine is first needed.

    If the engine then asks for other points, as that of another release may, a new one is told the
    record instead. It turns to several objectives when a cost first gives them.
    """

    STATE = ("journal", "trials", "seed", "may_repeat")

    def __init__(
        self,
        choices: Choices,
        seed: int,
        learning: bool = True,
        steering: Steering | None = None,
        may_repeat: bool = True,
    ) -> None:
        self.choices, self.seed, self.learning, self.steering = choices, seed, learning, steering
        self.may_repeat = may_repeat
        self.journal, self._trials = Journal(), Trials(choices)
        self._forget()

    def _forget(self) -> None:
        self._engine: Any = None
        self._shown: tuple[Any, Network] | None = None
        self._objectives, self._plan, self._asked = 1, 0, 0
        self._awaited: dict[bytes, list[int]] = {}
        """The serials of each point that was asked for and has no answer."""
        self.leader: tuple[Strings, Rank] | None = None
        """The point with the best single answer."""
        self._inherited: set[bytes] = set()
        """Those that an earlier engine asked for, which this one must not give out again."""
        self._points: list[Strings] = []
        self._answers: list[Answer] = []
        self._names: list[str] = []
        self._sources: list[int] = []
        """The engine's own number for each of these rows that it has heard."""

    def ask(self, count: int | None = None) -> Strings:
        points = self._ask(count)
        self.journal.asked(count, points)
        return points

    def tell(self, point: Strings, answer: Answer, proposer: str = GIVEN) -> None:
        """`proposer` is for a point that was not asked for."""
        if self._engine is None:
            self._replay()
        serial = self._hear(point, answer, proposer)
        self.journal.told(serial, point, answer)
        if len(self._points) >= ROWS_AT_ONCE:
            self._record()

    def plan(self, evaluations: int) -> None:
        self._plan_for(evaluations)
        self.journal.planned(evaluations)

    @property
    def engine(self) -> Any:
        """Once it has heard every answer."""
        if self._engine is None:
            self._replay()
        if len(self._sources) < len(self._points):
            self._pass_on()
        return self._engine

    @property
    def trials(self) -> Trials:
        self._record()
        return self._trials

    @trials.setter
    def trials(self, trials: Trials) -> None:
        self._trials = trials

    @property
    def awaited(self) -> list[Strings]:
        """In the order that they were asked for."""
        if self._engine is None:
            self._replay()
        keys = [(serial, key) for key, serials in self._awaited.items() for serial in serials]
        return [np.frombuffer(key, np.int32) for _, key in sorted(keys, key=lambda own: own[0])]

    def expect(self, points: Strings) -> None:
        """Await these too. An engine that could not replay its journal has forgotten them."""
        known = {point.tobytes() for point in self.awaited}
        forgotten = [key for point in points if (key := point.tobytes()) not in known]
        self._awaited |= {key: [UNASKED] for key in forgotten}
        self._inherited.update(forgotten)

    @property
    def planned(self) -> int:
        if self._engine is None:
            self._replay()
        return self._plan

    @property
    def noise(self) -> float:
        engine = self.engine
        return engine.noise if self._objectives == 1 else 0.0

    def best(self) -> tuple[Strings, Rank] | None:
        """With noise, the point and the cost are those that are expected to be best."""
        if self.noise and (best := self.engine.best):
            point, cost, violation = best
            return point, rank_of(((float(cost),), float(violation), None))
        return self.leader

    @property
    def has_proof(self) -> bool:
        """Whether every point has its one true cost, so that none can beat the best."""
        is_partial = self.noise or self._objectives > 1 or (self.steering and self.steering.narrows)
        return not is_partial and self.engine.is_complete and not self.trials.rows.errors.any()

    @property
    def network(self) -> Any:
        """The Boltzmann network that was last sampled, if any was."""
        engine = self.engine
        return engine.network if self._objectives == 1 else None

    def model(self) -> Any:
        """Of the cost. With several objectives, of the first."""
        engine = self.engine
        return engine.model() if self._objectives == 1 else self.trials.model()

    def sampled(self) -> dict[str, Network]:
        if (space := self.choices.stage_space) is None:
            return {}
        if self._shown is None or self._shown[0] is not self.network:
            shown = network_of(space, self.network)
            self._shown = self.network, self.steering.marking(shown) if self.steering else shown
        return {"build": self._shown[1]}

    def networks(self) -> dict[str, Network]:
        """The one that was sampled, and the rules' shares among the best evaluations."""
        space, trials = self.choices.stage_space, self.trials
        if space is None:
            return {}
        shares = Network(space, structure.chain(space, memory=0), smoothing=0)
        leaders = trials.rows.points[trials.best_first()[: math.ceil(LEADERS * len(trials))]]
        shares.fit(self.choices.strings_of(leaders)[:, : len(space.stages)])
        return self.sampled() | {"rebuild": shares}

    def _ask(self, count: int | None) -> Strings:
        points = self.engine.ask(count)
        while self._inherited and (old := self._inherited & {row.tobytes() for row in points}):
            self._inherited -= old
            new = [row for row in points if row.tobytes() not in old]
            points = np.vstack([*new, self.engine.ask(len(old))])
        for at in range(len(points)):
            self._awaited.setdefault(points[at].tobytes(), []).append(self._asked + at)
        self._asked += len(points)
        return points

    def _plan_for(self, evaluations: int) -> None:
        self.engine.plan(evaluations)
        self._plan = evaluations

    def _hear(self, point: Strings, answer: Answer, proposer: str) -> int:
        if len(answer[0]) > self._objectives:
            self._begin_again(len(answer[0]), self.trials)
            self._inherited = set(self._awaited)
        serials = self._awaited.pop(key := point.tobytes(), None)
        if serials and len(serials) > 1:
            self._awaited[key] = serials[1:]
        if (rank := rank_of(answer)) < (self.leader[1] if self.leader else WORST):
            self.leader = point, rank
        self._points.append(point)
        self._answers.append(answer)
        self._names.append("" if serials else proposer)
        return serials[0] if serials else UNASKED

    def _pass_on(self) -> None:
        heard = len(self._sources)
        points, answers = self._points[heard:], self._answers[heard:]
        self._sources += self._tell_engine(points, answers)

    def _tell_engine(self, points: Sequence[Strings], answers: Sequence[Answer]) -> list[int]:
        """Return the engine's number for each."""
        if (width := self._objectives) == 1:
            costs = np.array([answer[0][0] for answer in answers])
        else:
            costs = np.array([own * width if failure else own for own, _, failure in answers])
        rows = points[0][None] if len(points) == 1 else np.array(points)
        self._engine.tell(rows, costs, np.array([answer[1] for answer in answers]))
        total = self._engine.record.total
        return list(range(total - len(points), total))

    def _record(self) -> None:
        if not self._points:
            return
        record = self.engine.record
        rows = np.searchsorted(record.numbers, self._sources).clip(max=len(record.numbers) - 1)
        known = [OPENING if name == GIVEN else name for name in record.proposer_names]
        own = (known[code] for code in record.proposers[rows].tolist())
        names = [given or name for given, name in zip(self._names, own, strict=True)]
        self._trials.add(np.array(self._points), self._answers, names)
        self._points, self._answers, self._sources, self._names = [], [], [], []

    def _begin(self, objectives: int) -> None:
        steering, variables = self.steering, self.choices.variables
        options = (
            self.seed,
            self._plan or None,
            self.learning,
            steering.prior() if steering else None,
        )
        if objectives == 1:
            self._engine = Engine(variables, *options, self.may_repeat)
        else:
            self._engine = ParetoEngine(variables, objectives, *options)
        if steering and (steering.mends or steering.start):
            self._engine = Steered(self._engine, steering, self.seed)
        self._objectives = objectives

    def _begin_again(self, objectives: int, past: Trials) -> None:
        self._begin(objectives)
        if len(past):
            self._tell_engine(list(past.points), past.answers())

    def _replay(self) -> None:
        kept, self._trials = self._trials, Trials(self.choices)
        try:
            self._begin(len(self.choices.measures))
            self._follow_journal()
            require(self.trials.total == kept.total, kept.known_objectives in (0, self._objectives))
        except MALFORMED:
            self._start_afresh(kept)
        finally:
            self._trials = kept

    def _start_afresh(self, past: Trials) -> None:
        """A new journal can stand for the old one only if the record has dropped nothing."""
        plan, self.journal = self._plan, Journal()
        self._forget()
        self._begin_again(max(past.objectives, len(self.choices.measures)), past)
        self.leader = past.best()
        if len(past) < past.total:
            self.journal.give_up()
        for point, answer in zip(past.points, past.answers(), strict=True):
            self.journal.told(UNASKED, point, answer)
        if plan:
            self.plan(plan)

    def _follow_journal(self) -> None:
        asked: dict[int, Strings] = {}
        for call in self.journal.calls(self.choices.variables.width):
            if isinstance(call, Asked):
                first, points = self._asked, self._ask(call.wanted)
                require(checksum(points) == call.checksum)
                asked.update(enumerate(points, first))
            elif isinstance(call, Planned):
                self._plan_for(call.evaluations)
            else:
                if call.serial == UNASKED:
                    require(np.all(abs(call.point) < 2**31))
                    asked[UNASKED] = call.point.astype(np.int32)
                    require(self.choices.are_points(asked[UNASKED][None]))
                require(call.answer[2] or len(call.answer[0]) >= self._objectives)
                self._hear(asked.pop(call.serial), call.answer, GIVEN)
                if len(self._points) >= ROWS_AT_ONCE:
                    self._record()

    def restored(self) -> None:
        require(self.seed >= 0)
        self._forget()

    def __getstate__(self) -> dict[str, Any]:
        self._record()
        return vars(self) | {"_engine": None, "_shown": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()
