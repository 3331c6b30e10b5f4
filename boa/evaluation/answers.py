"""What one call of a cost gives, once it has been checked."""

import math
import traceback
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

LONGEST_MESSAGE = 300
GAVE_NAN = "it gave NaN"


class Failure:
    """Why a call gave no cost. Between processes, the exception travels as the text of it."""

    def __init__(self, message: str, error: BaseException | None = None, trace: str = "") -> None:
        self.message, self.error, self._trace = message[:LONGEST_MESSAGE], error, trace

    @staticmethod
    def of(error: BaseException) -> "Failure":
        return Failure(f"{type(error).__name__}: {error}", error)

    @property
    def is_nan(self) -> bool:
        return self.message == GAVE_NAN

    @property
    def trace(self) -> str:
        return "".join(traceback.format_exception(self.error)) if self.error else self._trace

    def __reduce__(self) -> tuple[Any, ...]:
        return Failure, (self.message, None, self.trace)


Answer: TypeAlias = tuple[tuple[float, ...], float, Failure | None]
"""A cost for each objective, with the lower always the better; the violation; and any failure."""
Rank: TypeAlias = tuple[float, tuple[float, ...]]
WORST: Rank = math.inf, (math.inf,)


def failed(failure: Failure) -> Answer:
    return (math.nan,), 0.0, failure


def answer_of(value: Any, violation: Any, signs: Sequence[int]) -> Answer:
    """`signs` has -1 for a measure to maximise. A single one holds for any number of measures."""
    try:
        violation = float(violation)
        if isinstance(value, float | int | np.number):
            costs: tuple[float, ...] = (signs[0] * float(value),)
        else:
            values = [float(each) for each in np.ravel(value)]
            each_sign = list(signs) * len(values) if len(signs) == 1 else signs
            costs = tuple(sign * each for sign, each in zip(each_sign, values, strict=True))
    except (TypeError, ValueError, OverflowError):
        costs = ()
    if len(costs) < len(signs):
        wanted = "a number" if len(signs) == 1 else f"{len(signs)} numbers"
        return failed(Failure(f"it gave the {type(value).__name__} {value!r}, not {wanted}"))
    if sum(costs) > -math.inf and 0 <= violation < math.inf:
        return costs, violation, None
    if math.isnan(sum(map(abs, costs)) + violation):
        return failed(Failure(GAVE_NAN))
    return failed(
        Failure("it gave an infinity better than any number, or a violation below 0 or infinite")
    )


def rank_of(answer: Answer) -> Rank:
    """Lower is better. An infinite cost counts as one more violation."""
    costs, violation, failure = answer
    return WORST if failure else (violation + (math.inf in costs), costs)
