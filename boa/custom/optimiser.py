"""The default method for a loop of the user's own: ask for schedules, and tell it their costs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boa.custom import declaring
from boa.evaluation.answers import Answer, Failure, answer_of, failed
from boa.evaluation.choices import Choices, is_plain
from boa.evaluation.frames import front_plot, joined_frame
from boa.evaluation.reading import Reader
from boa.evaluation.session import Session
from boa.model.arrays import Strings
from boa.model.errors import MALFORMED, InputError
from boa.model.files import check_writable
from boa.model.state import require, restore, snapshot
from boa.runs.archive import read_archive, write_archive

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

FORMAT = 1
MOST_AT_ONCE = 100_000
_NOT_GIVEN: Any = object()


class Best(NamedTuple):
    schedule: Any
    value: Any
    """As it was told, or with noise, as it is expected. Several objectives give a tuple."""
    feasible: bool


class Optimiser:
    """The default method, for a loop of your own: `ask` for a schedule, and `tell` its cost.

    Answers may come late, out of order or never, and from any thread. Unless it is `noisy`, it
    never asks for a schedule that it was told or is waiting for.

    Args:
        stages: As for `CustomProblem`, like `choices`, `order`, `kinds`, `measure` and `maximise`.
        evaluations: Roughly how many there will be in all, if that is known. It plans by this.
        noisy: Let it ask for a schedule again, to see how far the cost varies.
        seed: With the same calls in the same order, it fixes what is asked.
    """

    def __init__(
        self,
        stages: declaring.Stages,
        choices: declaring.Offered = None,
        *,
        order: int | Iterable[Any] = (),
        kinds: Iterable[str] = (),
        measure: str | Sequence[str] = "cost",
        maximise: bool | Sequence[bool] = False,
        evaluations: int | None = None,
        noisy: bool = False,
        seed: int = 0,
    ) -> None:
        if seed < 0 or (evaluations is not None and not 1 <= evaluations < 2**62):
            raise InputError("The seed must be 0 or more, and `evaluations` 1 or more.")
        declared = declaring.declared(stages, choices, order, kinds, measure, maximise)
        self._take(Session(declared, int(seed), may_repeat=noisy))
        if evaluations:
            self.search.plan(int(evaluations))

    def _take(self, session: Session) -> None:
        self.search = session
        """The engine and its record, in numbers."""
        self._reader, self._lock = Reader(session.choices), RLock()
        self._objectives = session.trials.known_objectives

    def ask(self, count: int | None = None) -> Any:
        """One new schedule, or a list of `count`. If none is left: None, or a shorter list."""
        if count is not None and not 0 <= count <= MOST_AT_ONCE:
            raise InputError(f"Ask for 0 to {MOST_AT_ONCE:,} schedules at once, not {count:,}.")
        with self._lock:
            points = list(self.search.ask(int(count or 1))) if count != 0 else []
        schedules = [self.search.choices.schedule_of(point) for point in points]
        return schedules if count is not None else next(iter(schedules), None)

    def tell(self, schedule: Any, cost: Any = _NOT_GIVEN, violation: Any = 0.0) -> None:
        """Learn from a schedule, asked for or not. A call that is refused changes nothing.

        Args:
            schedule: Or a list of them, with a list of costs. Or a DataFrame with a column for each
                stage and one for the cost, such as `trials` gives.
            cost: A tuple for several objectives. None, NaN or an exception means that it failed.
            violation: By how much constraints are broken.
        """
        points, answers = self._read(schedule, cost, violation)
        with self._lock:
            counts = {len(costs) for costs, _, failure in answers if not failure}
            if len(counts := counts | {self._objectives} - {0}) > 1:
                raise InputError(f"Every cost needs as many objectives, not {sorted(counts)}.")
            self._objectives = max(counts, default=0)
            for point, answer in zip(points, answers, strict=True):
                self.search.tell(point, answer)

    def _read(
        self, given: Any, cost: Any, violation: Any
    ) -> tuple[Iterable[Strings], list[Answer]]:
        if hasattr(given, "columns"):
            if cost is not _NOT_GIVEN:
                measure = self.search.choices.measures[0]
                raise InputError(f"Give a table alone, with its costs in a column '{measure}'.")
            return self._reader.past_of(given, needs_costs=True)[1:]
        if cost is _NOT_GIVEN:
            raise InputError("Give the schedule's cost too, or None if it failed.")
        try:
            point = self._reader.point_of(given)
        except InputError:
            if not _are_several(given, cost):
                raise
            if len(cost) != len(given):
                raise InputError(
                    f"There are {len(given)} schedules but {len(cost)} costs."
                ) from None
            violations = np.broadcast_to(violation, len(given))
            answers = list(map(self._answer, cost, violations))
            return list(map(self._reader.point_of, given)), answers
        return [point], [self._answer(cost, violation)]

    def _answer(self, cost: Any, violation: Any) -> Answer:
        if isinstance(cost, BaseException):
            return failed(Failure(Failure.of(cost).message))
        answer = answer_of(np.nan if cost is None else cost, violation, self.search.choices.signs)
        if (failure := answer[2]) and not failure.is_nan and cost is not None:
            raise InputError(f"The cost cannot be used: {failure.message}.")
        return answer

    @property
    def best(self) -> Best | None:
        """The best `schedule`, its `value` and whether it is `feasible`.

        It is None until a cost was told. With several objectives, it goes by the first.
        """
        with self._lock:
            best, choices = self.search.best(), self.search.choices
        if best is None:
            return None
        point, (violation, costs) = best
        values = tuple((np.array(costs) * choices.signs + 0.0).tolist())
        return Best(choices.schedule_of(point), values if values[1:] else values[0], not violation)

    @property
    def pending(self) -> list[Any]:
        """The schedules that were asked for, and have not been told."""
        with self._lock:
            return list(map(self.search.choices.schedule_of, self.search.awaited))

    def trials(self) -> "pd.DataFrame":
        """All that it was told, with the part that proposed each."""
        with self._lock:
            return joined_frame([self.search.trials])

    def front(self) -> "pd.DataFrame":
        """The feasible trials that no other beats on every objective."""
        with self._lock:
            return joined_frame([self.search.trials], only_front=True)

    def plot_front(self) -> "Figure":
        """The front among the other feasible trials, as a Matplotlib figure."""
        with self._lock:
            return front_plot([self.search.trials])

    def save(self, path: str | Path) -> None:
        """Write it to a file of plain data. Choices such as functions need names, in a dict."""
        choices = self.search.choices
        named = *zip(choices.stages, choices.labels, strict=True), ("the order", choices.items)
        for name, labels in named:
            if not all(map(is_plain, labels)):
                raise InputError(
                    f"The choices of '{name}' cannot be saved as data. Name them in a dict, and "
                    "tell a new optimiser this one's `trials()`."
                )
        check_writable(Path(path), ())
        with self._lock:
            content = {"state": snapshot(self.search), "pending": np.array(self.search.awaited)}
        write_archive({"optimiser": FORMAT, "choices": choices.to_plain(), **content}, Path(path))

    @classmethod
    def load(cls, path: str | Path) -> "Optimiser":
        """It goes on as the saved one would have, and still takes answers to what is `pending`."""
        content, optimiser = read_archive(Path(path)), cls.__new__(cls)
        if not isinstance(content, dict) or not isinstance(content.get("optimiser"), int):
            raise InputError(f"{path} is no saved optimiser. `boa.load_run` opens a saved run.")
        if content["optimiser"] > FORMAT:
            raise InputError(f"{path} was saved by a later release. Upgrade boa.")
        try:
            session = Session(Choices.from_plain(content["choices"]), 0)
            optimiser._take(restore(session, content["state"]))
            if len(pending := content["pending"]):
                require(pending.dtype == np.int32, session.choices.are_points(pending))
                session.expect(pending)
        except MALFORMED:
            raise InputError(f"{path} is damaged: a part of it is missing or wrong.") from None
        return optimiser

    def __getstate__(self) -> Session:
        return self.search

    __setstate__ = _take


def _are_several(schedules: Any, costs: Any) -> bool:
    kinds = list | tuple | dict | np.ndarray
    is_list = isinstance(schedules, list | np.ndarray) and hasattr(costs, "__len__")
    return is_list and all(isinstance(each, kinds) for each in schedules)
