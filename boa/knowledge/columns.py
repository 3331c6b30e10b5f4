"""Each column of a table as a few states of its own: its words, its numbers, or bins of those."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self
from unicodedata import normalize

import numpy as np
import pandas as pd

from boa.knowledge.frames import fault
from boa.model.arrays import Array, Floats
from boa.model.errors import suggestion
from boa.model.space import Context, Space
from boa.tables import cells

MISSING = -1
MAX_STATES = 1_000
MOST_WHOLE, MOST_FRACTIONAL = 32, 12
"""A column with more different numbers than this is cut into bins."""
_NO_NUMBER = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "."}
"""Among numbers, these are missing. Among words, only an empty cell is."""
_DECIMAL_COMMA = re.compile(r"(\d,(\d\d?|\d{4,})|^-?0,\d+)([eE][-+]?\d+)?$")
_CODE = re.compile(r"0\d+$")
_ANY_NUMBER = cells.number(-math.inf, math.inf)


@dataclass(frozen=True)
class Column:
    name: str
    states: tuple[str, ...]
    codes: Array
    """Each row's state, by its place, or `MISSING`."""
    values: Sequence[Any]
    """What each state stands for. A bin stands for its middle row."""
    numbers: tuple[float, ...] | None = None
    """The same, if they are numbers."""
    tops: Floats | None = None
    """If it is cut into bins, the largest number in each."""
    is_as_named: Any = True
    """By row: whether it has just the value that its state stands for."""

    def with_states(self, names: Sequence[Any], source: pd.Series) -> Self:
        """With these states. Unless one of them is a number, a cell may give its number from 0."""
        states = tuple(map(word_for, names))
        place = {state: at for at, state in enumerate(states)}
        if not any(state.isdecimal() for state in states):
            place = {str(at): at for at in range(len(states))} | place
        for code, state in enumerate(self.states):
            if state not in place and (self.codes == code).any():
                cause = f"there is no choice '{state}'. {suggestion(state, states)}"
                raise fault(source, int((self.codes == code).argmax()), cause)
        codes = np.array([*(place.get(state, MISSING) for state in self.states), MISSING])[
            self.codes
        ]
        return replace(self, states=states, codes=codes, values=list(names), numbers=None)


def column_of(series: pd.Series, bins: int) -> Column:
    if (numbers := numbers_in(series)) is None:
        return words_of(series)
    numbers = without_stand_ins(numbers)
    if np.isinf(numbers).any() and _are_few(numbers):
        return words_of(pd.Series(numbers, name=series.name))
    if np.isinf(numbers).any():
        cause = "the number is infinite. Give a large one, or leave the cell empty."
        raise fault(series, int(np.isinf(numbers).argmax()), cause)
    known = ~np.isnan(numbers)
    distinct, places, counts = np.unique(numbers[known], return_inverse=True, return_counts=True)
    codes = np.full(len(numbers), MISSING)
    is_whole = not (distinct % 1).any() and abs(distinct).max() < 2**53
    if len(distinct) <= max(bins, MOST_WHOLE if is_whole else MOST_FRACTIONAL):
        codes[known], middles, tops, figures = places, distinct, None, _figures_needed(distinct, 15)
        states = [_rounded(number, figures) for number in distinct]
    else:
        shares = (counts.cumsum() - counts / 2) / counts.sum()
        # No bin spans a wide jump between two clusters.
        is_jump = np.diff(distinct, prepend=distinct[0]) > np.ptp(distinct) / 4
        clusters = (is_jump & (abs(shares - 0.5) < 0.4)).cumsum()
        _, firsts, bin_of = np.unique((shares * bins).astype(int) + clusters, True, True)
        codes[known], tops = bin_of[places], distinct[np.r_[firsts[1:], 0] - 1]
        middles = np.array(
            [np.quantile(numbers[codes == code], 0.5, method="lower") for code in range(len(tops))]
        )
        states = _ranges(distinct[firsts], tops)
        figures = _figures_needed(middles, 4)
        middles = np.array([float(_rounded(middle, figures)) for middle in middles])
    values = middles.astype(int).tolist() if is_whole else middles.tolist()
    return Column(
        str(series.name),
        tuple(states),
        codes,
        values,
        tuple(middles.tolist()),
        tops,
        middles[codes] == numbers,
    )


def space_of(columns: Sequence[Column], context: Sequence[Column] = ()) -> Space:
    """Every stage has the whole context for parents."""
    alphabets = tuple(column.states for column in columns)
    rules = sorted({state for own in alphabets for state in own}, key=_in_order)
    if len(set(alphabets)) == 1:
        rules, alphabets = list(alphabets[0]), ()
    everywhere = tuple(range(len(columns)))
    return Space(
        tuple(column.name for column in columns),
        tuple(rules),
        tuple(Context(seen.name, seen.states, everywhere) for seen in context),
        alphabets=alphabets,
    )


def check_states(column: Column, series: pd.Series, mend: str) -> None:
    if not (column.codes != MISSING).any():
        raise fault(series, None, f"every cell is empty. {mend}")
    if len(column.states) > MAX_STATES:
        raise fault(series, None, f"there are over {MAX_STATES:,} different values. {mend}")
    spellings: dict[str, str] = {}
    for state in column.states if "file" in series.attrs else ():
        # In a typed file, a slip would otherwise become a state.
        other = spellings.setdefault(normalize("NFKC", state).casefold().rstrip("."), state)
        if other != state and len(state) > 1:
            raise fault(series, None, f"it has both '{other}' and '{state}'. Use one spelling.")


def numbers_in(series: pd.Series) -> Floats | None:
    """The column's numbers, with NaN for missing ones, or None if it holds words."""
    if series.dtype.kind in "iuf":
        numbers = series.to_numpy(float, na_value=np.nan)
        return None if np.isnan(numbers).all() else numbers
    if series.dtype.kind != "O" or isinstance(series.dtype, pd.CategoricalDtype):
        return None
    numbers, is_word = read_numbers(series)
    # "auto" may be a setting beside a few numbers, but then it is used about as often as they are.
    is_stray = is_word.sum() == 1 and len(np.unique(numbers)) > 6
    if is_word.any() and is_word.mean() < 0.1 and (is_stray or not _are_few(numbers)):
        cause = f"{cells.quoted(str(series.iloc[is_word.argmax()]))} is not a number, as most are."
        raise fault(series, int(is_word.argmax()), f"{cause} Mend it, or leave the cell empty.")
    return None if is_word.any() or np.isnan(numbers).all() else numbers


def read_numbers(series: pd.Series) -> tuple[Floats, Array]:
    """Each cell's number or NaN, and whether it is a word."""
    codes, words = pd.factorize(series.astype(object).map(word_for))
    has_commas = any(map(_DECIMAL_COMMA.search, words))
    has_points = any("." in word for word in words)
    numbers, is_word = np.full(len(words), np.nan), np.zeros(len(words), bool)
    for code, word in enumerate(words):
        try:
            numbers[code] = _number(word)
        except cells.Ambiguous as doubt:
            if not has_commas and not has_points:
                raise fault(series, int((codes == code).argmax()), str(doubt)) from None
            numbers[code] = doubt.meanings["decimal comma" if has_commas else "decimal point"]
        except cells.CellError:
            is_word[code] = True
    return numbers[codes], is_word[codes]


def without_stand_ins(numbers: Floats) -> Floats:
    """Programs write the largest float where they mean infinity, and its square would overflow."""
    return np.where(abs(numbers) > 1e100, np.copysign(np.inf, numbers), numbers)


def word_for(value: Any) -> str:
    """The name of a state. A missing value has none."""
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return ""
    return (
        str(int(value))
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e18
        else str(value)
    )


def _number(word: str) -> float:
    if (plain := word.strip().casefold()) in _NO_NUMBER:
        return math.nan
    if plain.lstrip("+-") in ("inf", "infinity") or re.fullmatch(r"-?[\d.]+e[-+]?\d{3}", plain):
        return float(plain)
    if _CODE.match(word):
        raise cells.CellError
    return _ANY_NUMBER(word.strip())


def _are_few(numbers: Floats) -> bool:
    return len(np.unique(numbers[~np.isnan(numbers)])) <= MOST_WHOLE


def words_of(series: pd.Series) -> Column:
    values = series.astype(object).tolist()
    words = [word_for(value) for value in values]
    if isinstance(series.dtype, pd.CategoricalDtype):
        value_of = {word_for(value): value for value in series.cat.categories.tolist()}
    else:
        value_of = dict(sorted(dict(zip(words, values, strict=True)).items(), key=_by_word))
    value_of.pop("", None)
    place = {word: at for at, word in enumerate(value_of)}
    codes = np.array([place.get(word, MISSING) for word in words])
    return Column(str(series.name), tuple(value_of), codes, list(value_of.values()))


def _by_word(item: tuple[str, Any]) -> tuple[int, str]:
    return _in_order(item[0])


def _in_order(word: str) -> tuple[int, str]:
    return word.isdecimal() and len(word), word


def _rounded(number: float, figures: int) -> str:
    """A whole number keeps all its figures."""
    return word_for(
        float(
            f"{number:.{figures}g}" if abs(number) < 10**figures and number % 1 else round(number)
        )
    )


def _figures_needed(numbers: Floats, least: int) -> int:
    """To keep these different numbers apart."""
    enough = (n for n in range(least, 17) if len({_rounded(x, n) for x in numbers}) == len(numbers))
    return next(enough, 17)


def _ranges(lows: Floats, tops: Floats) -> list[str]:
    """With as few figures as keep the ranges apart."""
    figures = _figures_needed(lows, 3)
    ends = ([_rounded(end, figures) for end in pair] for pair in zip(lows, tops, strict=True))
    return [low if low == top else f"{low} to {top}" for low, top in ends]
