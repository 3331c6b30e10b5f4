"""What a cell means. Each reader takes a cell's value, and raises CellError with the mend."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any, TypeAlias, TypeVar

from boa.model.errors import suggestion

T = TypeVar("T")
Value: TypeAlias = str | float | bool | date | time | timedelta
"""The content of a cell. An empty cell is ""."""
Reader: TypeAlias = Callable[[Value], T]

LARGEST = 10**9
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_YES = {"yes", "y", "true", "t", "1", "x", "✓", "✔"}
_NO = {"no", "n", "false", "f", "0", "-"}


class CellError(ValueError):
    """Why a value will not do, and the mend. The sheet adds the place."""


class Ambiguous(CellError):
    """A value with a meaning for each habit of writing. The rest of its sheet may settle it."""

    def __init__(self, message: str, meanings: Mapping[str, Any]) -> None:
        super().__init__(message)
        self.meanings = meanings


class Uncomputed(str):
    """What a failed formula shows, such as #REF!. No reader takes it for a name."""


UNSAVED = Uncomputed("=...")
"""A formula that was never worked out, as in a workbook that a program wrote."""


def tidy(words: str) -> str:
    """The same words without stray spaces and invisible marks."""
    if not (words.isascii() and words.isprintable()):
        words = unicodedata.normalize("NFC", _INVISIBLE.sub("", words))
    return " ".join(words.split())


def key(value: Value) -> str:
    """A heading or keyword, without its case and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", text(value).casefold()))


def quoted(value: Value) -> str:
    words = text(value)
    return f"'{words[:60]}{'...' * (len(words) > 60)}'"


def text(value: Value) -> str:
    """A name or any other text, as typed: 0123 is not 123, and NA is a name."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes")
    if isinstance(value, time):
        return value.isoformat("minutes")
    if isinstance(value, timedelta):
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    return value.isoformat()


def is_prose(value: Value) -> bool:
    """Whether it reads as a remark. A name, even "Maria de los Angeles Garcia", does not."""
    words = value.split() if isinstance(value, str) else []
    plain = sum(
        word.islower() or not word.replace("-", "").replace("'", "").isalpha() for word in words
    )
    return len(words) > 2 and 2 * plain >= len(words)


def number(low: float = 0, high: float = LARGEST) -> Reader[float]:
    def read(value: Value) -> float:
        try:
            return _within(_amount(value), low, high)
        except Ambiguous as doubt:
            for amount in doubt.meanings.values():
                if not low <= amount <= high:
                    doubt.meanings = {h: a for h, a in doubt.meanings.items() if a != amount}
            raise

    return read


def whole(low: int = 0, high: int = LARGEST) -> Reader[int]:
    def read(value: Value) -> int:
        try:
            amount = _amount(value)
        except Ambiguous as doubt:
            fitting = {h: int(a) for h, a in doubt.meanings.items() if a % 1 == 0}
            if len(fitting) > 1:
                doubt.meanings = {h: a for h, a in fitting.items() if low <= a <= high}
                raise
            amount = max(fitting.values(), default=0.5)
        if amount % 1:
            raise CellError(f"{quoted(value)} is not a whole number. Round it.")
        return int(_within(amount, low, high))

    return read


def yes_no(value: Value) -> bool:
    word = text(value).casefold()
    if word not in _YES | _NO:
        raise CellError(f"{quoted(value)} is neither yes nor no. Write one of them.")
    return word in _YES


def choice(valid: Iterable[str] | Mapping[str, Any], what: str) -> Reader[Any]:
    """One of the valid names, in any case; from a mapping, its value. `what` is like "a shift"."""
    exact = dict(valid) if isinstance(valid, Mapping) else {name: name for name in valid}
    folded: dict[str, list[str]] = {}
    for name in exact:
        folded.setdefault(name.casefold(), []).append(name)

    @cache
    def mend(word: str) -> str:
        if mend.cache_info().currsize >= 50:  # Searching is slow, and few faults are shown.
            return ""
        if word.isdecimal() and (meant := [name for name in exact if name.lstrip("0") == word]):
            return f"If a spreadsheet has dropped the zeros of '{meant[0]}', type it as text."
        return suggestion(word[:60], exact)

    def read(value: Value) -> Any:
        word = text(value)
        if word in exact:
            return exact[word]
        if len(alike := folded.get(word.casefold(), [])) == 1:
            return exact[alike[0]]
        raise CellError(f"{quoted(word)} is not {what}. {mend(word)}")

    return read


def listing(read: Reader[T], separators: str = ",;|", most_parts: int = 2) -> Reader[tuple[T, ...]]:
    """Several values in one cell. A valid one with commas in it, of `most_parts`, is kept whole."""
    between = re.compile(f"[{re.escape(separators)}]")

    def read_all(value: Value) -> tuple[T, ...]:
        if not isinstance(value, str):
            return (read(value),)
        items: list[T] = []
        faults = []
        marks = [-1, *(mark.start() for mark in between.finditer(value)), len(value)]
        first = 0
        while first < len(marks) - 1:
            longest = 1 if read is text else min(most_parts, len(marks) - 1 - first)
            for parts in range(longest, 0, -1):
                if words := value[marks[first] + 1 : marks[first + parts]].strip():
                    try:
                        items.append(read(words))
                        break
                    except CellError as error:
                        faults += [str(error)] * (parts == 1)
            first += parts
        if faults:
            raise CellError(" ".join(faults[:5]))
        return tuple(dict.fromkeys(items))

    return read_all


def _amount(value: Value) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    digits = re.sub("[！-～]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text(value))
    digits = re.sub(r"^[£$€¥] ?| ?[£$€¥]$", "", digits).replace("−", "-")
    digits = re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", digits)
    meanings = {}
    for habit, point, group in (("decimal point", ".", ","), ("decimal comma", ",", ".")):
        units = rf"([1-9]\d{{0,2}}([{group}]\d{{3}})+|\d+|(?=[{point}]\d))"
        if len(digits) < 40 and re.fullmatch(
            rf"[-+]?{units}([{point}]\d*)?([eE][-+]?\d\d?)?", digits
        ):
            meanings[habit] = float(digits.replace(group, "").replace(point, "."))
    amounts = sorted(set(meanings.values()))
    if not amounts:
        raise CellError(f"{quoted(value)} is not a number. Write it in digits, such as 12.")
    if len(amounts) > 1:
        message = f"Is {quoted(value)} {amounts[1]:.0f}, or about {amounts[0]:.1f}? "
        raise Ambiguous(
            message + "Write it without a mark for thousands, or with more or fewer decimals.",
            meanings,
        )
    return amounts[0]


def _within(amount: float, low: float, high: float) -> float:
    if amount < low:
        raise CellError(f"{text(amount)} is too small. Write {text(low)} or more.")
    if amount > high:
        raise CellError(f"{text(amount)} is too large. Write {text(high)} or less.")
    return amount
