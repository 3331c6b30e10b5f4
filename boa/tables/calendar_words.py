"""The names of months and weekdays in many languages, from Unicode's CLDR through Babel."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from boa.tables.times import MONTHS, WEEKDAYS

# Loading all of Babel's thousand locales would take many seconds.
LANGUAGES = (
    *("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "fi", "is", "pl", "cs", "sk"),
    *("sl", "hr", "sr", "sr_Latn", "hu", "ro", "bg", "ru", "uk", "el", "tr", "et", "lv", "lt"),
    *("ca", "ga", "cy", "af", "sw", "id", "ms", "fil", "vi", "th", "hi", "bn", "ta", "ur", "fa"),
    *("ar", "ar_SY", "he", "ja", "ko", "zh", "zh_Hant"),
)
_SHORTEST_MONTH = 3
_MOST_SLIPS = 0.25
"""The share of a row of weekdays that may be out of step, as at a holiday or a month's end."""
_OTHER_WEEKDAYS = {
    "en": {"r": 3, "u": 6, "weds": 2},
    "pl": {"pn": 0, "sb": 5, "nd": 6, "ndz": 6},
    "pt": {"2a": 0, "3a": 1, "4a": 2, "5a": 3, "6a": 4},
}
"""Short forms that rosters use and CLDR lacks."""

Names = Mapping[str, frozenset[int]]


class _Language(NamedTuple):
    weekdays: Names
    """By every beginning of every name. Monday is 0."""
    months: Names
    """Likewise, from three letters on. January is 1."""
    whole_months: Names


def folded(words: str) -> str:
    """Without case, punctuation, spaces or the accents of Latin and Greek letters."""
    letters = unicodedata.normalize("NFKD", words.casefold().replace("ı", "i").replace("إ", "ا"))
    kept = (c for c in letters if unicodedata.category(c)[0] in "LMN" and not "\u0300" <= c < "Ͱ")
    return unicodedata.normalize("NFC", "".join(kept))


def words_in(cell: str) -> list[str]:
    """The runs of letters. A vowel sign belongs to its word, and so does a dot inside Thai."""
    cell = re.sub(r"(?<=[ก-๛])\.", "", cell)
    runs = groupby(cell, lambda letter: unicodedata.category(letter)[0] in "LM")
    return ["".join(letters) for is_word, letters in runs if is_word]


@lru_cache(4096)
def months_named(word: str, whole: bool = False) -> frozenset[int]:
    """The months that a word could name, from 1. "Listopad" is October in Croatian alone.

    Args:
        word: Such as "Mrz" or "марта". A word that is an English month is nothing else.
        whole: Whether abbreviations are left out, other than English ones.
    """
    word = folded(word)
    for month, name in enumerate(MONTHS, 1):
        if word in (name.lower(), name[:3].lower()) or (word, month) == ("sept", 9):
            return frozenset([month])
    if word == "mrz":  # The German of Excel.
        return frozenset([3])
    if len(word) < 2:
        return frozenset()
    exact = frozenset().union(*(each.whole_months.get(word, ()) for each in _languages()))
    if exact or whole:
        return exact
    return frozenset().union(*(each.months.get(word, ()) for each in _languages()))


@lru_cache(4096)
def may_be_weekday(word: str) -> bool:
    word = folded(word)
    return any(word in language.weekdays for language in _languages())


def weekday_readings(row: Sequence[str]) -> list[list[frozenset[int]]]:
    """The weekdays that each cell could name, for each language in which the row runs in order.

    One letter says little: M is Monday, martedì or Mittwoch. A whole row is unmistakable.
    """
    words = [folded(cell) for cell in row]
    if len(set(words) - {""}) < 3:
        return []
    readings = []
    for language in _languages():
        reading = [language.weekdays.get(word, frozenset()) for word in words]
        in_step = sum(any((day + 1) % 7 in b for day in a) for a, b in pairwise(reading))
        if in_step >= (1 - _MOST_SLIPS) * (len(words) - 1) and reading not in readings:
            readings.append(reading)
            if language is _language("en"):
                break
    return readings


def in_english(heading: str) -> list[str]:
    """Each way to put a day's heading into English: "Mo 1 Mrz" gives "Monday 1 March"."""
    heading = re.sub(r"(?<=\d)[年月日년월일]", " ", heading)
    parts = [p for piece in re.split(r"(\d+)", heading) for p in words_in(piece) or [piece]]
    parts = [part for part in map(folded, parts) if part and part not in ("de", "den")]
    if all(map(str.isdigit, parts)) or len(parts) > 4:
        return [" ".join(parts)]
    found = []
    for language in _languages():
        versions = [""]
        for part in parts:
            months = {3} if part == "mrz" else language.months.get(part, ())
            meanings = [part] if part.isdigit() else [MONTHS[month - 1] for month in months]
            meanings += [WEEKDAYS[day] for day in language.weekdays.get(part, ()) if part.isalpha()]
            versions = [f"{start} {meaning}" for start in versions for meaning in meanings]
        found += [version.strip() for version in versions]
    return list(dict.fromkeys(found))


def _languages() -> Iterator[_Language]:
    return map(_language, LANGUAGES)


@cache
def _language(code: str) -> _Language:
    from babel import Locale

    locale = Locale.parse(code)
    days = list(_OTHER_WEEKDAYS.get(code, {}).items())
    months, whole = [], []
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated", "short", "narrow"):
            names = locale.days[context][width]
            days += [(folded(name), day) for day, name in names.items()]
            # People leave out a first word that only says "day", as in Hebrew.
            if all(
                name.split()[1:] and name.split()[0] == names[0].split()[0]
                for name in names.values()
            ):
                days += [(folded(name.partition(" ")[2]), day) for day, name in names.items()]
        for width in ("wide", "abbreviated"):
            named = [(folded(name), at) for at, name in locale.months[context][width].items()]
            months += named
            whole += named if width == "wide" else []
    return _Language(_beginnings(days, 1), _beginnings(months, _SHORTEST_MONTH), _beginnings(whole))


def _beginnings(names: Sequence[tuple[str, int]], shortest: int | None = None) -> Names:
    """A month that is named by its number, as in Chinese, is left to those who read numbers."""
    found: dict[str, set[int]] = {}
    for name, number in names:
        if shortest == 1 or not any(map(str.isdigit, name)):
            for length in range(min(shortest or len(name), len(name)), len(name) + 1):
                found.setdefault(name[:length], set()).add(number)
    return {word: frozenset(numbers) for word, numbers in found.items() if not word.isdigit()}
