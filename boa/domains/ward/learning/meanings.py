"""What each code stands for: by the user, the roster's key, its wording or its behaviour."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from boa.domains.ward.learning.behaviour import (
    has_long_runs,
    heads_weeks,
    is_like_absence,
    is_like_shift,
    is_overworked,
    is_steady,
    run_lengths,
    work_share,
)
from boa.domains.ward.learning.checklist import Checklist, Topic
from boa.domains.ward.learning.codes import (
    BUT_ALSO,
    Meaning,
    Times,
    names_night,
    plain,
    shows_24_hours,
    stem,
    times_in,
    without_times,
    worded_meaning,
)
from boa.domains.ward.learning.entries import BLANK, Entries
from boa.domains.ward.sheets.period import WEEK
from boa.model.arrays import Array
from boa.model.errors import InputError
from boa.model.words import counted, listed
from boa.tables.cells import tidy

_RARE, _FEWEST_ASKED = 0.005, 4
"""A code with less of the cells shows too little of how it behaves."""
_SELDOM, _MOSTLY_KEYED = 0.015, 0.8
_SLIP_SHARE, _MOST_SLIPS = 0.03, 5
_LEAST_OFF = 1 / 8
"""Of the cells. With fewer days off written out, the blanks must be days off too."""
_LEAST_WORK = 0.4
"""If people work less of their days than this, and days off are written, a blank may be work."""
_MOSTLY_TIMED = 4
"""Times as many cells with times as with unexplained words."""
_MOST_REST_CODES = 3
_OFTEN = {
    **dict.fromkeys(("sl", "cl", "ml", "pl", "el", "ul", "bh", "ph", "h", "v", "u"), Meaning.LEAVE),
    **dict.fromkeys(("o", "r", "wo", "w/o", "rd", "do", "n/a"), Meaning.OFF),
}
"""Codes that are shifts on some wards, and are never taken for one with no question."""
SKIP = "skip"
"""The answer for a code from whose days nothing is to be learned."""
_ANSWER = re.compile(r"(work|off|leave|sick|skip)\b,? ?(.*?)(?:,? ?\blike (.+))?", re.IGNORECASE)
_EITHER = "Is it work, a day off or leave?"
_UNEXPLAINED = f"No key explains it. {_EITHER}"
_SHIFT_SETS = tuple(map(set, ("el", "eln", "dn", "den", "mtn", "mpn", "fsn", "abc", "123")))
_ENDINGS = {"o": Meaning.OFF, "l": Meaning.LEAVE}
_OFF_OR_LEAVE = re.compile(r"(?!e/l)[a-z]{1,2}[/.-]([ol])\.?")
"""Such as N/O and P/L. But E/L is an early and a late."""


@dataclass(frozen=True)
class Code:
    meaning: Meaning
    reason: str = ""
    """Why it means that. Empty if nothing says so, and it is only taken to be work."""
    times: Times | None = None
    like: str = ""
    """The code whose family the user says that it is of."""
    is_night: bool = False
    question: str = ""
    kin: str = ""
    """The code of which it is a slip or a variant."""
    is_aside: bool = False
    """Whether it is a rare shift with words that nothing explains, which may say "went home"."""
    is_skipped: bool = False
    """Whether its days are only treated as leave, so that nothing is learned from them."""


def told_codes(
    named: Mapping[Meaning, Iterable[str]], found: Iterable[str]
) -> tuple[dict[str, Meaning], list[str]]:
    """What the options say of the codes that were `found`, and the codes that no roster has.

    A code is matched in another case, or as several codes, only if no cell has it as it was given.
    """
    found, told, missing = set(found), dict[str, Meaning](), []
    for meaning, codes in named.items():
        for given in (tidy(str(code)) for code in codes):
            parts = [given] if plain(given) in map(plain, found) else _parts(given, found)
            for part in parts:
                if meaning is Meaning.WORK and plain(part) in ("off", "leave"):
                    raise InputError(f"A shift cannot be called '{part}'. Rename it.")
                same = [part] if part in found else [c for c in found if plain(c) == plain(part)]
                same = same or [BLANK] * (plain(part) in ("", "blank"))
                missing += [part] * (not same)
                for code in same:
                    if (other := told.setdefault(code, meaning)) is not meaning:
                        raise InputError(f"'{code}' is given as {other} and as {meaning}.")
    return told, missing


def _parts(given: str, found: set[str]) -> list[str]:
    known = set(map(plain, found))
    phrases = re.split(r" ?[,;] ?", given)
    return [part for p in phrases for part in ([p] if plain(p) in known else p.split() or [p])]


def read_codes(
    entries: Entries,
    key: Mapping[str, str],
    told: Mapping[str, Meaning],
    colours: Mapping[str, str],
    checklist: Checklist,
) -> dict[str, Code]:
    """The guess at each code, with a question wherever a wrong one would matter."""
    by_24_hours = any(map(shows_24_hours, (*entries.counts, *key.values())))
    codes = {c: _as_written(c, entries, key, by_24_hours) for c in entries.counts}
    codes[BLANK] = Code(Meaning.OFF, "an empty cell")
    if not by_24_hours and any(times_in(c, False) != times_in(c) for c in (*codes, *key.values())):
        checklist.notices.append("No time is past 12, so they are read on the twelve-hour clock.")
    for code in entries.counts:
        if code in colours:
            is_away = is_like_absence(entries.where([code]), entries)
            reason = f"empty, but with the colour of {colours[code]}"
            meaning = Meaning.LEAVE if is_away else Meaning.OFF
            codes[code] = Code(meaning, reason, question=f"It is only a colour. {_EITHER}")
        if plain(code) in ("x", "×") and code not in key:
            codes[code] = _cross(code, entries, codes)
    for code in codes:
        if code in told or checklist.told(Topic.CODE, code):
            answer = told.get(code) or checklist.told(Topic.CODE, code)
            codes[code] = answered(code, codes[code], answer, checklist)
    if rest := _leave_for_rest(entries, codes):
        question = f"Nobody would have a day off if this were always leave. {_EITHER}"
        codes[rest] = Code(Meaning.OFF, "guessed", question=question)
    kin = {code: _kin(code, entries, codes) for code in codes if not codes[code].reason}
    unknown = {
        head: entries.where([code for code in kin if kin[code] == head])
        for head in dict.fromkeys(kin.values())
        if head not in codes or not codes[head].reason
    }
    fewest = max(_FEWEST_ASKED, _RARE * entries.counts.total())
    frequent = {head: cells for head, cells in unknown.items() if cells.sum() >= fewest}
    posts = {head for code, head in kin.items() if code in entries.posts and head in unknown}
    rare = {h: unknown[h] for h in unknown if not (h in frequent or h in posts or _is_usual(h))}
    are_many = sum(int(cells.sum()) for cells in rare.values()) >= fewest
    doubts = {head: _too_rare(cells, entries, are_many) for head, cells in rare.items()}
    doubts |= _by_behaviour(entries, codes, unknown, frequent)
    if (
        not set(told.values()) - {Meaning.WORK} and len(entries.counts) > 1
    ):  # Whoever names the codes for time off has said that the others are work.
        heads = {*frequent, *posts}
        worked = (c for c in codes if codes[c].reason and codes[c].meaning is Meaning.WORK)
        shifts = _shift_set({plain(c) for c in (*heads, *worked) if len(c) == 1})
        unsure = (h for h in heads if not _is_usual(h) and plain(h) not in shifts)
        doubts = {head: Code(Meaning.WORK, question=_UNEXPLAINED) for head in unsure} | doubts
    for code, head in kin.items():
        if head not in unknown:
            codes[code] = replace(codes[head], reason=f"like '{head}'", question="", kin=head)
        elif head in doubts:
            # One question settles a whole family.
            first = next(each for each in kin if kin[each] == head)
            asked = head if head in kin else first
            question = doubts[head].question * (code == asked)
            codes[code] = replace(
                codes[code],
                meaning=doubts[head].meaning,
                reason=doubts[head].reason or "guessed",
                is_skipped=doubts[head].is_skipped,
                question=question,
                kin=head,
            )
        else:
            codes[code] = replace(codes[code], kin=head)
    for code, count in entries.counts.items():
        is_explained = code in key or codes[code].reason.startswith("you")
        if count < fewest and not is_explained and without_times(code):
            codes[code] = replace(codes[code], is_aside=True)
    if not codes[BLANK].reason.startswith("you"):
        codes[BLANK] = _blank(entries, codes)
    return codes


def answered(name: str, code: Code, answer: str, checklist: Checklist) -> Code:
    found = _ANSWER.fullmatch(answer)
    if not found or (found[2] and not times_in(found[2])):
        mend = "Write work, off, leave, sick or skip, or such as: work 07:00-15:00 like E"
        raise checklist.refusal(Topic.CODE, name, mend)
    if found[1].lower() == SKIP:
        return Code(Meaning.LEAVE, "you said so", is_skipped=True)
    meaning = Meaning(found[1].lower())
    if (meaning, code.meaning) == (Meaning.LEAVE, Meaning.SICK):
        meaning = Meaning.SICK
    times = times_in(found[2]) or code.times
    return Code(meaning, "you said so", times, found[3] or "", code.is_night)


def _as_written(code: str, entries: Entries, key: Mapping[str, str], by_24_hours: bool) -> Code:
    says = key.get(code, "")
    times = times_in(code, by_24_hours) or times_in(says, by_24_hours)
    by_key, by_word = worded_meaning(says) if says else None, worded_meaning(code)
    if BUT_ALSO in says and not by_word:
        return Code(Meaning.WORK, "guessed", times, question=f"The key says '{says}'. {_EITHER}")
    if by_word is Meaning.OFF and by_key is Meaning.LEAVE and len(code) > 2:
        by_key = None  # As in "OFF = rest or leave": most of those are days off.
    if by_word is Meaning.LEAVE and by_key is Meaning.SICK:
        question = f"It mostly stands for leave, but it is beside '{says}'. {_EITHER}"
        return Code(by_word, "its wording", question=question)
    meaning, is_night = by_key or by_word or Meaning.WORK, names_night(says) or names_night(code)
    reason = f"the key says '{says}'" if says else "its wording"
    if not (times or by_key or by_word):
        return Code(meaning, is_night=is_night)
    if times and meaning is Meaning.OFF:  # As in "0900-1700 off site".
        meaning = Meaning.WORK
    is_absence = meaning in (Meaning.LEAVE, Meaning.SICK)
    if code == "0" and is_absence:
        question = f"It stands beside '{says}', but a formula shows 0 for an empty cell. {_EITHER}"
        return Code(Meaning.OFF, "its wording", question=question)
    parts = {worded_meaning(part) for part in code.split("+")}
    if by_word not in (None, Meaning.WORK) and (len(parts) > 1 or (is_absence and times)):
        question = f"It has both work and time off in it. {_EITHER}"
        return Code(meaning, "its wording", times, question=question)
    if code in entries.posts and meaning is not Meaning.WORK and not by_word:
        question = f"It stands beside '{says}', but it is listed among the duties. {_EITHER}"
        meaning = Meaning.WORK if is_steady(entries.where([code]), entries) else meaning
        return Code(meaning, "guessed", times, is_night=is_night, question=question)
    if (
        by_key
        and is_absence
        and not by_word
        and is_like_shift(_with_variants(code, entries), entries)
    ):
        question = f"The key says '{says}', but as many have it every day as a shift. {_EITHER}"
        return Code(
            Meaning.WORK, "guessed from how it is used", is_night=is_night, question=question
        )
    return Code(meaning, reason, times, is_night=is_night)


def _cross(code: str, entries: Entries, codes: Mapping[str, Code]) -> Code:
    """It is a day off with no question only if nothing else could be."""
    count = entries.counts[code]
    if 2 * (entries.counts.total() - count) < count:
        return Code(Meaning.WORK, "guessed", question=f"Little else is written. {_EITHER}")
    off = (c for c in codes if Meaning.OFF in (codes[c].meaning, _OFTEN.get(plain(c))))
    others = entries.present & entries.where(c for c in off if plain(c) != plain(code))
    question = f"Days off are also shown in other ways, and a cross may mark work. {_EITHER}"
    return replace(codes[code], question=question * bool(2 * others.sum() > count))


def _with_variants(code: str, entries: Entries) -> Array:
    return entries.where(c for c in entries.counts if plain(stem(c, [code])) == plain(code))


def _kin(code: str, entries: Entries, codes: Mapping[str, Code]) -> str:
    """The code that it goes with: "w" for "w!", and "E" for a few "e" among hundreds."""
    count = entries.counts[code]
    for other, times in entries.counts.items():
        is_slip = count <= min(_MOST_SLIPS, _SLIP_SHARE * times)
        if times > count and (is_slip or len(code) > 3) and plain(other) == plain(code):
            return other
    is_own = plain(code) in _OFTEN  # N/A is no night. Nor is N/O, though O is a code.
    is_own |= bool(_OFF_OR_LEAVE.fullmatch(plain(code))) and not (
        code[-1] == "L" and "L" in codes and code[0] in "DEMN"
    )
    first = code.partition("+")[0] if code in entries.posts else code
    head = code if is_own else stem(first, codes)
    if head not in codes:  # What the user said of one of the family holds for all of it.
        said = (c for c in codes if stem(c, codes) == head and codes[c].reason.startswith("you"))
        return next(said, head)
    return head


def _too_rare(cells: Array, entries: Entries, are_many: bool) -> Code:
    """It may be sickness, so it is no shift. A few such cells matter only in the latest days."""
    is_late = cells[:, max(0, np.flatnonzero(entries.busy)[-1] + 1 - WEEK) :].any()
    question = f"It is rare, but the next roster carries on from a day that has it. {_EITHER}"
    question = question if is_late else f"It is rare. {_EITHER}" * are_many
    return Code(Meaning.LEAVE, "too rare to tell", question=question, is_skipped=True)


def _by_behaviour(
    entries: Entries,
    codes: Mapping[str, Code],
    unknown: Mapping[str, Array],
    frequent: Mapping[str, Array],
) -> dict[str, Code]:
    """Only a code that a steady number of people have is taken for a shift with no question."""
    frequent, doubts = dict(frequent), {}
    timed = sum(count for code, count in entries.counts.items() if times_in(code))
    if timed > _MOSTLY_TIMED * sum(cells.sum() for cells in unknown.values()):
        question = f"Shifts are written as their times here, and this is not. {_EITHER}"
        asked = (head for head, cells in unknown.items() if cells.sum() >= _FEWEST_ASKED - 1)
        duties = {
            head
            for head, cells in frequent.items()
            if is_steady(cells, entries) and not heads_weeks(cells, entries)
        }
        return {
            h: Code(Meaning.WORK if h in duties else Meaning.LEAVE, question=question)
            for h in asked
        }
    keyed = sum(n for code, n in entries.counts.items() if codes[code].reason.startswith("the key"))
    has_key = keyed > _MOSTLY_KEYED * entries.counts.total()
    for head, cells in frequent.items():
        ending = _OFF_OR_LEAVE.fullmatch(plain(head))
        if often := _ENDINGS[ending[1]] if ending else _OFTEN.get(plain(head)):
            doubts[head] = Code(often, question=f"It often stands for time off. {_EITHER}")
        elif is_like_absence(cells, entries):
            question = f"It comes and goes as leave does. {_EITHER}"
            doubts[head] = Code(Meaning.LEAVE, question=question)
        elif not (is_steady(cells, entries) or _is_usual(head)):
            # A key lists the shifts, but often not sickness.
            is_seldom = cells.sum() < _SELDOM * entries.counts.total() and has_key
            meaning = Meaning.LEAVE if is_seldom else Meaning.WORK
            doubts[head] = Code(meaning, question=_UNEXPLAINED, is_skipped=bool(is_seldom))
    away = entries.where(c for c in codes if codes[c].meaning in (Meaning.LEAVE, Meaning.SICK))
    works = entries.where(c for c in codes if codes[c].meaning is Meaning.WORK)
    for head in (head for head in doubts if doubts[head].meaning is not Meaning.WORK):
        works &= ~frequent[head]
        away |= frequent.pop(head) & (doubts[head].meaning is Meaning.LEAVE)
    works, there = works & ~away, entries.present & ~away
    if is_overworked(works, there):
        question = f"People would have too few days off if all such codes were shifts. {_EITHER}"
        doubts |= {h: Code(Meaning.WORK, question=question) for h in frequent if not _is_usual(h)}
        # Where days off are plain to see, people may simply work a lot.
        is_free = entries.where(c for c in codes if codes[c].meaning is Meaning.OFF)
        has_days_off = (
            is_free[:, entries.busy].sum()
            > _LEAST_OFF * (entries.cells[:, entries.busy] >= 0).sum()
        )
        for _ in range(_MOST_REST_CODES):
            is_lacking = has_long_runs(works) if has_days_off else is_overworked(works, there)
            if len(frequent) < 2 or not is_lacking:
                break
            likely = [
                h for h in frequent if not re.fullmatch(r"[EMN]|[DELMN]\d+|早", h)
            ] or frequent
            rest = min(likely, key=lambda head: _rest_misfit(frequent[head], works, there))
            doubts[rest] = Code(Meaning.OFF, question=question)
            works &= ~frequent.pop(rest)
    return doubts


def _shift_set(marks: set[str]) -> set[str]:
    """Those that explain each other. Else D may be "descanso", and L "leave"."""
    found = [own for own in _SHIFT_SETS if own == marks or (len(own) > 2 and own < marks)]
    return found[0] if len(found) == 1 else set()


def _is_usual(code: str) -> bool:
    """Whether it is a shift nearly everywhere."""
    return code == "E" or names_night(code) or bool(re.match(r"\d\d?:\d\d", code))


def _rest_misfit(cells: Array, works: Array, there: Array) -> float:
    """A code for rest leaves nobody a long run of work."""
    runs = run_lengths(works & ~cells)
    return float((runs.astype(float) ** 3).sum() / max(1, runs.sum())) / max(
        0.1, work_share(works & ~cells, there)
    )


def _leave_for_rest(entries: Entries, codes: Mapping[str, Code]) -> str:
    """Some teams write "leave" for every day off."""
    off = entries.present & entries.where(c for c in codes if codes[c].meaning is Meaning.OFF)
    least = _LEAST_OFF * entries.present.sum()
    for code, count in entries.counts.items():
        is_worded = codes[code].meaning is Meaning.LEAVE and codes[code].reason == "its wording"
        if is_worded and count > least > 4 * off.sum():
            return code * bool(np.median(run_lengths(entries.where([code]))) <= 2)
    return ""


def _blank(entries: Entries, codes: Mapping[str, Code]) -> Code:
    cells = entries.present & entries.where([BLANK])
    blanks, total = int(cells.sum()), np.count_nonzero(entries.present)
    off, work = (
        sum(
            n
            for code, n in entries.counts.items()
            if codes[code].meaning is meaning
            and not (codes[code].question and meaning is Meaning.OFF)
        )
        for meaning in (Meaning.OFF, Meaning.WORK)
    )
    if off < _LEAST_OFF * total or 2 * blanks < work:
        return codes[BLANK]
    written = listed((c for c in entries.counts if codes[c].meaning is Meaning.OFF), 3)
    question = (
        f"Days off are written as {written}, yet {counted(blanks, 'cell')} are empty. "
        "Is an empty cell work, or a day off?"
    )
    timed = sum(count for code, count in entries.counts.items() if times_in(code))
    meaning = Meaning.WORK if work < _LEAST_WORK * total and 2 * timed <= work else Meaning.OFF
    return Code(meaning, "guessed from how it is used", question=question)
