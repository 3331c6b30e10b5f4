"""Calling a user's cost: in plain Python, compiled, or on a batch.

This is all that goes to a worker process, so it imports little.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from boa.evaluation.answers import Answer, Failure, answer_of, failed
from boa.model.arrays import Array, Strings
from boa.model.errors import DecodeError

if TYPE_CHECKING:
    from boa.evaluation.choices import Choices


class UserCost:
    """An exception of the user's function is a failed call, and is never raised here."""

    def __init__(
        self,
        choices: "Choices",
        function: Callable[..., Any],
        data: tuple[Any, ...],
        constrained: bool,
        batch: int,
    ) -> None:
        from numba.extending import is_jitted

        self.function, self.data, self.constrained = function, data, constrained
        self._batch = batch
        self.compiled = bool(is_jitted(function))
        self._signs, self._items, self._offsets = choices.signs, choices.items, choices.offsets
        self._keys = choices.stages if choices.is_keyed else None
        self._takes_numbers = bool(self.compiled or batch)
        values = [value for menu in choices.menus for value in menu.values]
        self._values = (
            choices.rule_numbers
            if self._takes_numbers
            else np.fromiter(values, object, len(values))
        )

    @property
    def batch(self) -> int:
        return self._batch

    @property
    def encoding(self) -> tuple[Array, Array, int]:
        """The rules' numbers, where each stage's begin, and -1 if the cost is to be maximised."""
        return self._values, self._offsets, int(self._signs[0])

    def arguments(self, points: Array) -> tuple[Any, ...]:
        """One point, or a batch, as the user's functions take it. They may change their copy."""
        if not self._items:
            return (self._rules(points), *self.data)
        stages = len(self._offsets)
        order: Any = points[..., stages:].astype(np.int64)
        if not self._takes_numbers:
            order = [self._items[item] for item in order.tolist()]
        return (self._rules(points[..., :stages]), order, *self.data)

    def _rules(self, points: Array) -> Any:
        rules = self._values.take(points + self._offsets)
        if self._takes_numbers:
            return rules
        return dict(zip(self._keys, rules.tolist(), strict=True)) if self._keys else rules.tolist()

    def __call__(self, points: Strings) -> list[Answer]:
        if self._batch:
            return self._of_batch(points)
        if self.compiled:
            return self._of_compiled(points)
        return [self._of_one(points[at]) for at in range(len(points))]

    def _of_one(self, point: Strings) -> Answer:
        try:
            given = self.function(*self.arguments(point))
        except Exception as error:
            return failed(Failure.of(error))
        return self._answer(given)

    def _of_batch(self, points: Strings) -> list[Answer]:
        try:
            given = self.function(*self.arguments(points))
            parts = [
                _by_row(part, len(points)) for part in (given if self.constrained else [given])
            ]
            rows = list(zip(*parts, strict=True)) if self.constrained else parts[0]
        except Exception as error:
            return self._one_by_one(points, error)
        return list(map(self._answer, rows))

    def _of_compiled(self, points: Strings) -> list[Answer]:
        from numba.core.errors import NumbaError

        rules, *rest = self.arguments(points)
        try:
            given = _compiled_loop(self.function, bool(self._items))(rules, *rest)
        except NumbaError as error:
            raise DecodeError(
                "Numba cannot compile the cost for an array of choice numbers and the `data`. "
                "Numba's message is above."
            ) from error
        except Exception as error:
            return self._one_by_one(points, error)
        return list(map(self._answer, given))

    def _one_by_one(self, points: Strings, error: Exception) -> list[Answer]:
        """Only a compiled cost is quick enough to be called again, to find the string at fault."""
        if self._batch or len(points) < 2:
            return [failed(Failure.of(error))] * len(points)
        return [answer for point in points for answer in self(point[None])]

    def _answer(self, given: Any) -> Answer:
        if not self.constrained:
            return answer_of(given, 0.0, self._signs)
        try:
            value, violation = given
        except (TypeError, ValueError):
            return failed(Failure(f"it gave {given!r}, not a pair of a cost and a violation"))
        return answer_of(value, violation, self._signs)

    def warm_up(self) -> None:
        """Compile it, so that no call's time limit has to allow for that."""
        if self.compiled and not self._batch:
            self(np.empty((0, len(self._offsets) + len(self._items)), np.int32))


def _by_row(given: Any, count: int) -> list[Any]:
    """A tuple has an array for each objective, and an array has a row for each string."""
    values = np.array(given, float).T if isinstance(given, tuple) else np.array(given, float)
    if values.shape[:1] != (count,) and values.size != count:
        raise ValueError(f"it gave an array of shape {values.shape} for {count} strings")
    return (values.ravel() if values.size == count else values).tolist()


@lru_cache(maxsize=64)
def _compiled_loop(cost: Callable[..., Any], has_order: bool) -> Callable[..., list[Any]]:
    """Not cached on disk: the user's function is part of the compiled code."""
    import numba

    def of_rules(rules: Strings, *data: Any) -> list[Any]:
        return [cost(rules[at], *data) for at in range(len(rules))]

    def of_both(rules: Strings, orders: Array, *data: Any) -> list[Any]:
        return [cost(rules[at], orders[at], *data) for at in range(len(rules))]

    return numba.njit(of_both if has_order else of_rules, nogil=True)
