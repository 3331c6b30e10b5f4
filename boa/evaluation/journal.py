"""The calls that an engine was given. It has no state to save, but it repeats itself exactly."""

import math
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from boa.evaluation.answers import Answer, Failure, failed
from boa.model.arrays import Floats, Strings
from boa.model.state import Stateful, require

MOST_NUMBERS = 12_500_000
"""100 MB, which is over a million evaluations. Past it, nothing is kept."""
MOST_ASKED = 1_000_000
UNASKED = -1
_ASK, _PLAN, _TELL = range(3)


class Asked(NamedTuple):
    wanted: int | None
    checksum: int


class Planned(NamedTuple):
    evaluations: int


class Told(NamedTuple):
    serial: int
    """Of the point among all that were asked for, or `UNASKED`."""
    point: Floats
    """Empty unless it was not asked for."""
    answer: Answer


class Journal(Stateful):
    """One stream of numbers. A point that was asked for is left out, since it comes again."""

    STATE = ("numbers", "is_whole")

    def __init__(self) -> None:
        self._stream = array("d")
        self.is_whole = True

    def asked(self, wanted: int | None, points: Strings) -> None:
        self._write((_ASK, wanted or 0, checksum(points)))

    def planned(self, evaluations: int) -> None:
        self._write((_PLAN, evaluations))

    def told(self, serial: int, point: Strings, answer: Answer) -> None:
        costs, violation, _ = answer
        self._write((_TELL, serial, len(costs), violation, *costs))
        if serial == UNASKED:
            self._write(point.tolist())

    def _write(self, numbers: Sequence[float]) -> None:
        if len(self._stream) > MOST_NUMBERS:
            self.give_up()
        if self.is_whole:
            self._stream.extend(numbers)

    def give_up(self) -> None:
        self._stream, self.is_whole = array("d"), False

    def calls(self, width: int) -> Iterator[Asked | Planned | Told]:
        """Raises one of `MALFORMED` if the stream, which may come from any file, makes no sense."""
        require(self.is_whole)
        stream, at = self._stream, 0
        while at < len(stream):
            kind, number = stream[at], int(stream[at + 1])
            if kind == _ASK:
                require(0 <= number <= MOST_ASKED)
                yield Asked(number or None, int(stream[at + 2]))
                at += 3
            elif kind == _PLAN:
                require(0 < number < 2**62)
                yield Planned(number)
                at += 2
            else:
                end = at + 4 + int(stream[at + 2])
                violation, *costs = stream[at + 3 : end]
                require(kind == _TELL, costs, 0 <= violation < math.inf, -math.inf not in costs)
                answer: Answer = tuple(costs), violation, None
                at = end + width * (number == UNASKED)
                point = np.array(stream[end:at])
                yield Told(number, point, failed(Failure("")) if math.isnan(sum(costs)) else answer)

    @property
    def numbers(self) -> list[Floats]:
        return [np.array(self._stream)]

    @numbers.setter
    def numbers(self, numbers: list[Floats]) -> None:
        self._stream = array("d", numbers[0].astype(float).tobytes())


def checksum(points: Strings) -> int:
    return crc32(points.tobytes())
