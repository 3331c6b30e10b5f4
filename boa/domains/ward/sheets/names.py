"""The words by which one sheet refers to the people, skills and shifts of another."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.kinds import Priority
from boa.domains.ward.sheets.parts import Request, RequestKind, Shift
from boa.model.errors import suggestion
from boa.tables import cells, times
from boa.tables.cells import CellError, Reader, Value
from boa.tables.times import MINUTES_IN_DAY

EVERYONE = ("everyone", "everybody", "all", "anyone", "any")
DAY_OFF = ("off", "day off", "do", "rest", "-", "–", "—", "x", "unavailable")
SICKNESS = ("sick", "sick leave", "off sick", "sickness")
LEAVE = ("leave", "annual leave", "al", "a/l", "holiday", *SICKNESS)

MAX_PATTERN = 14
_DAWN, _NOON = 7 * 60, 12 * 60
_PART_LEAVE = "leave for part of the day"

_THEN = re.compile(r" then |-?>|→", re.IGNORECASE)
_ANY_DAY = ("anything", "any day", "?", "*")
_PRIORITY = re.compile(rf"(.+?) ?(?:\(({'|'.join(Priority)})\)|, ({'|'.join(Priority)}))", re.I)
_CLOCK = r"\d{1,2}(?:[:.]?\d\d)? ?(?:[ap]\.?m\.?)?"
_TIMED = re.compile(rf"(.+?) (?:from |between )?({_CLOCK}) ?(?:[-–]|to|and) ?({_CLOCK})", re.I)
_OPENINGS = {
    r"(?:would |i'd )?(?:rather|prefer) not|avoid": RequestKind.DISLIKE,
    r"(?:would |i'd )?(?:like|prefer|rather)s?|wants?": RequestKind.LIKE,
    r"unavailable(?: for)?|not|no": RequestKind.UNAVAILABLE,
    r"pin(?:ned)?|only|must": RequestKind.PINNED,
}


def any_of(
    sets: Mapping[str, frozenset[int]], what: str, separators: str = ",;|"
) -> Reader[frozenset[int]]:
    """Reads one name or several, as all that they stand for."""
    one = cells.choice(sets, what)
    several = cells.listing(one, separators)

    def read(value: Value) -> frozenset[int]:
        if cells.text(value) in sets:
            return one(value)
        if not (named := several(value)):
            raise CellError(f"{cells.quoted(value)} is not {what}. Name one, or empty the cell.")
        return frozenset().union(*named)

    return read


def time_of_day(value: Value) -> range:
    """The minutes after midnight of such as "22:00-06:00"."""
    start, end = times.clock_range(value)
    if end is None:
        raise CellError(f"{cells.quoted(value)} has no end. Write it like 07:00-13:00.")
    start %= MINUTES_IN_DAY
    return range(start, start + ((end - start) % MINUTES_IN_DAY or MINUTES_IN_DAY))


def with_priority(words: str) -> tuple[str, Priority | None]:
    """The two parts of such as "off (high)"."""
    found = _PRIORITY.fullmatch(words)
    return (found[1], Priority((found[2] or found[3]).lower())) if found else (words, None)


def preferring(
    own: Mapping[str, frozenset[int]], general: Mapping[str, frozenset[int]]
) -> dict[str, frozenset[int]]:
    """Both sets of words. A ward's own word outranks a general one, in any case."""
    taken = {word.casefold() for word in own}
    return {**own, **{word: s for word, s in general.items() if word.casefold() not in taken}}


@dataclass(frozen=True)
class Entry:
    """A cell of a roster."""

    shift: int
    absence: Request | None = None
    """If it says that she cannot work, and not just that she does not."""


class ShiftWords:
    def __init__(
        self, shifts: Mapping[int, Shift], absences: Mapping[str, Request] | None = None
    ) -> None:
        absences = absences or {}
        self._shifts, self.every = shifts, frozenset(shifts)
        self.nights = frozenset(at for at in self.every if shifts[at].night)
        names = {
            shift.name: frozenset(at for at in self.every if shifts[at].name == shift.name)
            for shift in shifts.values()
        }
        own = preferring({shift.code: frozenset([at]) for at, shift in shifts.items()}, names)
        kinds = dict.fromkeys(("any", "all", "work"), self.every)
        if self.nights:
            kinds |= {"nights": self.nights, "night": self.nights}
        self.exact_shifts = any_of(preferring(own, kinds), "a shift", ",;|/")
        """For Cover, where a shift's code does not stand for its roles too."""
        with_roles = {
            word: named | {at for at, shift in shifts.items() if shift.role_of in named}
            for word, named in own.items()
        }
        self.shifts = any_of(preferring(with_roles, kinds), "a shift", ",;|/")
        off = dict.fromkeys(DAY_OFF, frozenset([OFF]))
        self.choices = any_of(preferring(with_roles, kinds | off), "a shift", ",;|/")
        self._codes = {shift.code for shift in shifts.values()}
        self._absences = {code.casefold(): request for code, request in absences.items()}
        self._absences |= absences
        self._own = {word.casefold() for word in own}
        self._examples = [*own, *absences, "leave", "unavailable", "off"]
        for opening in ("would like", "rather not", "not"):
            self._examples += [
                f"{opening} {word}" for word in ("off", *(s.code for s in shifts.values()))
            ]
        entries = {word: Entry(min(at)) for word, at in own.items() if len(at) == 1}
        entries |= {code: Entry(OFF, request) for code, request in absences.items()}
        away = {word: Request.absence(RequestKind.LEAVE, word in SICKNESS) for word in LEAVE}
        away["unavailable"] = Request.absence(RequestKind.UNAVAILABLE)
        for word in (*DAY_OFF, *LEAVE):
            if word not in self._own and word not in self._absences:
                entries[word] = Entry(OFF, away.get(word))
        self.entry: Reader[Entry] = cells.choice(entries, "a shift, 'off' or 'leave'")

    def pattern(self, value: Value) -> tuple[frozenset[int], ...]:
        """The choices that fit on successive days, as in "N then off then E, L"."""
        words = cells.text(value)
        steps = [words] if words in self._codes else _THEN.split(words)
        if len(steps) > MAX_PATTERN:
            raise CellError(f"A pattern has at most {MAX_PATTERN} days. Shorten it.")
        return tuple(self._step(step.strip().rstrip(",")) for step in steps)

    def _step(self, words: str) -> frozenset[int]:
        folded, everything = words.casefold(), self.every | {OFF}
        if folded not in self._own and folded in _ANY_DAY:
            return everything
        if folded not in self._own and folded.startswith("not "):
            return everything - self.choices(words[4:])
        return self.choices(words)

    def requests(self, value: Value) -> tuple[Request, ...]:
        """The requests in a cell, such as "not N; would like E"."""
        words = cells.text(value)
        parts = [words] if words.casefold() in self._own else words.split(";")
        requests = tuple(self._request(part.strip()) for part in parts if part.strip())
        if any(r.kind is RequestKind.PINNED and OFF not in r.choices for r in requests):
            requests = tuple(self._beside_a_shift(request) for request in requests)
        firm = [r.choices for r in requests if r.firm]
        if firm and not frozenset.intersection(*firm):
            mend = "For either shift, write E/L."
            if any(r.kind is RequestKind.LEAVE or r.span for r in requests):
                mend = "For part of a day, give times outside the shift: leave 08:00-12:00."
            raise CellError(f"{cells.quoted(value)} leaves no choice. {mend}")
        return requests

    def _beside_a_shift(self, request: Request) -> Request:
        """Leave whose code gives its hours may take up only a part of the day."""
        if request.kind is not RequestKind.LEAVE or request.minutes is None:
            return request
        part = Request(RequestKind.UNAVAILABLE, self.every | {OFF}, _PART_LEAVE, is_part_leave=True)
        return replace(part, minutes=request.minutes, own_code=request.own_code)

    def _timed_request(self, words: str) -> Request | None:
        """Such as "off 15:00-18:00". A shift whose code looks like times keeps its meaning."""
        found = _TIMED.fullmatch(words)
        if not found or words[found.start(2) :].casefold() in self._own:
            return None
        whole, span = self._plain_request(found[1]), time_of_day(f"{found[2]}-{found[3]}")
        if whole.choices != {OFF}:
            raise CellError("Times are for when she is away, as in 'off 15:00-18:00'. Change this.")
        if untimed := [shift.code for shift in self._shifts.values() if not shift.is_timed]:
            raise CellError(f"The shift {untimed[0]} has no times. Give them on Shifts.")
        clock = f"{times.clock_text(span.start)}-{times.clock_text(span.stop)}"
        is_plain = found[2].startswith("0") or "m" in words[found.start(2) :].casefold()
        if not is_plain and (span.start < _DAWN or span.start <= _NOON < span.stop - _NOON):
            raise CellError(f"Does this mean {clock}? Use the 24-hour clock, with two digits.")
        met = {at for at, shift in self._shifts.items() if shift.meets(span)}
        kind = RequestKind.UNAVAILABLE if whole.firm else RequestKind.LIKE
        own_code = f"{found[1]} {clock}" * whole.firm
        request = Request(
            kind, (self.every | {OFF}) - met, f"off {clock}", own_code=own_code, span=span
        )
        if whole.kind is not RequestKind.LEAVE:
            return request if whole.firm else replace(request, words=f"like off {clock}")
        minutes = len(span) if whole.minutes is None else whole.minutes
        return replace(request, minutes=minutes, is_part_leave=True)

    def _request(self, words: str) -> Request:
        """With a priority, as in "off (high)", it is a wish, and with "(must)" it is firm."""
        is_code = words.casefold() in self._own or words.casefold() in self._absences
        plain, priority = with_priority(words)
        if is_code or not priority:
            return self._plain_request(words)
        request = self._plain_request(plain)
        against = request.kind in (RequestKind.DISLIKE, RequestKind.UNAVAILABLE)
        if priority is Priority.MUST:
            kind = RequestKind.UNAVAILABLE if against else RequestKind.PINNED
            return request if request.firm else replace(request, kind=kind, words=words)
        if request.kind is RequestKind.LEAVE or request.is_part_leave:
            raise CellError("Leave is always granted. For a wish, write 'like off (high)'.")
        if request.span:
            wish = f"{request.words} ({priority})"
            return replace(
                request, kind=RequestKind.LIKE, words=wish, priority=priority, own_code=""
            )
        if request.is_absence:
            return Request(RequestKind.LIKE, request.choices, f"off ({priority})", False, priority)
        kind = RequestKind.DISLIKE if against else RequestKind.LIKE
        return Request(kind, request.choices, words, priority=priority)

    def _plain_request(self, words: str) -> Request:
        folded, free = words.casefold(), frozenset([OFF])
        if words in self._absences and words not in self._codes:
            return self._absences[words]
        if folded not in self._own:
            if folded in self._absences:
                return self._absences[folded]
            self._check_slash(words)
            if timed := self._timed_request(words):
                return timed
            if folded in LEAVE:
                return Request.absence(RequestKind.LEAVE, folded in SICKNESS)
            if folded in DAY_OFF:
                return Request.absence(RequestKind.UNAVAILABLE)
            for opening, kind in _OPENINGS.items():
                if found := re.fullmatch(f"(?:{opening})(?:[ :]+(.+))?", words, re.IGNORECASE):
                    named = self.choices(found[1]) if found[1] else self.every
                    against = kind in (RequestKind.DISLIKE, RequestKind.UNAVAILABLE)
                    return Request(kind, (self.every | free) - named if against else named, words)
        try:
            return Request(RequestKind.PINNED, self.choices(words), words)
        except CellError:
            mend = suggestion(words[:60], self._examples)
            raise CellError(
                f"{cells.quoted(words)} is not a shift or a request. {mend} "
                "A code of your own for an absence goes on a sheet 'Absence codes'."
            ) from None

    def _check_slash(self, words: str) -> None:
        """Two abbreviations look like a choice of shifts."""
        folded = words.casefold()
        if folded == "n/a":
            raise CellError(
                f"Does {cells.quoted(words)} mean not available? If so, write 'off'. If there is "
                "no request, empty the cell." + " For either shift, write A/N." * ("a" in self._own)
            )
        if folded == "a/l" and {"a", "l"} <= self._own:
            raise CellError(
                f"Is {cells.quoted(words)} annual leave, or either shift? Write 'leave' or L/A."
            )
