"""What a code says of itself: words for time off, the times of a shift, and a task."""

import re
import unicodedata
from collections.abc import Container
from enum import StrEnum
from functools import lru_cache

from boa.domains.ward.sheets.names import DAY_OFF, LEAVE
from boa.tables import times
from boa.tables.cells import CellError
from boa.tables.times import MINUTES_IN_DAY, clock_text

Times = tuple[int, int]
"""A start and an end, in minutes after the start's midnight."""


BUT_ALSO = "', but also '"
"""Between two lines of a key that contradict each other."""


class Meaning(StrEnum):
    WORK = "work"
    OFF = "off"
    LEAVE = "leave"
    SICK = "sick"


# Only words that mean nothing else. Single letters differ from ward to ward.
_WHOLE = {
    **dict.fromkeys((*DAY_OFF, "0", ".", "/", "--", "×", "d/o", "休", "公", "휴"), Meaning.OFF),
    **dict.fromkeys((*LEAVE, "vac", "hol", "baja"), Meaning.LEAVE),
    **dict.fromkeys(("fri", "zero", "free", "//", "(/)", "dnw", "nwd"), Meaning.OFF),
    "s/l": Meaning.SICK,
}
_WITHIN = {
    Meaning.SICK: r"\b(sick\w*|illness|krank\w*|ziek\w*|maladie|malattia|enferm[oa]|enfermedad"
    r"|incapacidad|atestado|chorobowe|больничный|sakit)\b|病休|病假|병가",
    Meaning.LEAVE: r"\b(leave|holidays?|vacation|pto|sabbatical"
    r"|\w{2,}/l|maternity|paternity|bereavement|\w*urlaub"
    r"|verlof|vakantie|congés?|congedo|ferie|aspettativa|permesso|vacaciones|licencia|permiso"
    r"|férias|licença|urlop|dovolená|[iİ]zin|отпуск|cuti)\b"
    r"|有休|有給|年休|産休|育休|年假|事假|假期|特休|婚假|产假|연차|휴가",
    Meaning.OFF: r"\b(off|rest|rdo|zero (day|hour)s?|non.working|frei|vrij|ledig|repos|riposo"
    r"|smonto|libre|descanso|folga|wolne|volno|выходной|libur)\b|休み|公休|週休|休息|休假|휴무|오프",
    Meaning.WORK: r"\b(early|late|nights?|day|morning|afternoon|evening|twilight|shift|duty"
    r"|training|on.call|\w*dienst|früh|spät|nacht|matin|soir|nuit|mattin[ao]|pomeriggio|notte"
    r"|mañana|tarde|noche|manhã|noite"
    r"|turno|zmiana|vardiya\w*|смена|работа|рабочий|משמרת)\b|[日夜]勤|[早中晚夜白]班|[早遅]番",
}
_NIGHT = re.compile(
    r"^(n|nd|ln|夜|深|야간)$|\b(nights?|nacht\w*|nuit|notte|noche|noite|noc|לילה)\b|夜[勤班]"
)
_CLOCK = r"\d{1,2}(?:[:.h]?\d\d)?(?::00)?(?: ?[ap]\.?m\b\.?|h\b)?"
_RANGE = re.compile(rf"(?<![\d:.])({_CLOCK}) ?(?:[-–—~〜]|to) ?({_CLOCK})(?![\d:])", re.IGNORECASE)
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_DECIMAL = re.compile(r"(?<=\d)(?:[.,]5|,[27]5)(?![\d:.])")
_SHORTEST_SHIFT, _LONGEST_SHIFT = 2 * 60, 16 * 60
_LONGEST_STEM = 2
_NOON, _DAWN = 12 * 60, 5 * 60


def plain(code: str) -> str:
    return unicodedata.normalize("NFKC", code).casefold()


@lru_cache(4096)
def worded_meaning(words: str) -> Meaning | None:
    """That of a code such as "Urlaub", or of a key's "Annual leave"."""
    words = plain(words)
    within = (meaning for meaning, form in _WITHIN.items() if re.search(form, words))
    meaning = next(within, None)
    return meaning if meaning is Meaning.SICK else _WHOLE.get(words, meaning)


def names_night(words: str) -> bool:
    return bool(_NIGHT.search(plain(words)))


def times_in(words: str, by_24_hours: bool = True) -> Times | None:
    """The times in "0800-1730 Resus". A duty in two parts lasts from the first to the last.

    Args:
        words: A code, or what a key says of one.
        by_24_hours: If not, "11-7" ends in the evening, and "3-11" starts in the afternoon.
    """
    ranges = _RANGE.finditer(_with_minutes(words))
    spans = [_span(found[1], found[2], by_24_hours) for found in ranges]
    if not spans or spans[0] is None:
        return None
    (start, end), last = spans[0], spans[-1] or spans[0]
    return start, last[1] if end < last[1] <= start + MINUTES_IN_DAY else end


def _with_minutes(words: str) -> str:
    """Without dates, and with 7,5 as 7:30."""
    words = _DATE.sub("", plain(words))
    return _DECIMAL.sub(lambda part: f":{int(60 * float('.' + part[0][1:]))}", words)


def _span(first: str, last: str, by_24_hours: bool) -> Times | None:
    try:
        start, end = times.clock_range(f"{first}-{last}")
    except CellError:
        return None
    assert end is not None
    is_plain = bool(re.search(r"[ap]|^0|\d{4}", first)) or max(start, end) >= _NOON + 60
    if not is_plain and not by_24_hours:
        start += _NOON * (start < _DAWN)
        end = start + (end - start) % _NOON
    elif not is_plain and start < _DAWN and ":" not in first:
        return None
    start %= MINUTES_IN_DAY
    length = (end - start) % MINUTES_IN_DAY or MINUTES_IN_DAY * is_plain * bool(start)
    fits = _SHORTEST_SHIFT <= length <= _LONGEST_SHIFT or length == MINUTES_IN_DAY
    return (start, start + length) if fits else None


def shows_24_hours(code: str) -> bool:
    found = _RANGE.search(_with_minutes(code))
    hours = (re.match(r"\d\d?(?=(\d\d)?(?!\d))", end) for end in (found.groups() if found else ()))
    return any(hour and int(hour[0]) > 12 for hour in hours)


def without_times(code: str) -> str:
    return _RANGE.sub(" ", _with_minutes(code)).strip(" -/()")


def times_text(span: Times) -> str:
    return "-".join(clock_text(end % MINUTES_IN_DAY) for end in span)


def stem(code: str, codes: Container[str]) -> str:
    """The shift in a code that adds a task or a mark to it: "2" in "2 - phones", "N" in "N*".

    It is short, or else one of the `codes` itself: "Ward days" and "Ward nights" have none.
    Nor has "De Bron", whose first word is only a word.
    """
    starts = (code[: mark.start()] for mark in re.finditer(r"(?<=\w)[\s/+\-_(,.:!*?#]", code))
    longest = 0 if re.match(r"[A-Z][a-z] [^\W\d]", code) else _LONGEST_STEM
    return next((start for start in starts if len(start) <= longest or start in codes), code)
