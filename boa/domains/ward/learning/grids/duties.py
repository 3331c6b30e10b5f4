"""Rosters with a line for each duty, and people's names in the cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from boa.domains.ward.learning.codes import Meaning, worded_meaning
from boa.domains.ward.learning.grids.side_columns import is_name_heading
from boa.domains.ward.learning.grids.staff_rows import StaffRow
from boa.tables.calendar_words import folded

DUTY = "duty"
"""The code for work, where a list says only who has it."""

_HANDLE, _BRACKETS = re.compile(r"(?<!\w)@\w+"), re.compile(r"\([^()]*\)")
_BETWEEN_NAMES = re.compile(r" ?[,;/&+、，] ?| (?:and|und|et) ")
_SPACED_NAMES = re.compile(r"([\u4e00-\u9fff가-힣]{2,4}(?: |$)){3,}")
"""Chinese and Korean names have no space in them. Two such words may be one Japanese name."""
_MOST_SHIFTS = 0.1
"""Of the cells. If more have words such as "night", they all hold duties."""
_SPAN = re.compile(r"\d\d?:\d\d ?[-–] ?\d\d?:\d\d")
_LEAST_NAMES = 0.8
"""Of the words in the cells."""
_MOST_REPEATS = 0.35
"""Of a day's words. Few people have two duties in a day, but many have one code."""
_LONGEST_NAME = 5

_Duty = tuple[str, str, str]
"""A folded name, the name, and her code."""


def split_names(cells: Iterable[str]) -> dict[str, list[str]]:
    """The names in each cell. "Smith, Ann" is one, and "Ann Bea", from two lines, is two."""
    parts = {cell: list(filter(None, _BETWEEN_NAMES.split(cell))) for cell in set(cells)}
    if 2 * sum(bool(_SPACED_NAMES.fullmatch(cell)) for cell in parts) > len(parts):
        return {cell: cell.split() for cell in parts}
    with_comma = [cell.partition(",")[::2] for cell in parts if "," in cell]
    if len(with_comma) > _LEAST_NAMES * sum(map(_is_name, parts)):
        firsts, seconds = (
            {half.strip() for half in side} for side in zip(*with_comma, strict=True)
        )
        if len(firsts & seconds) <= len(firsts) / 10 and not any(
            p.count(",") > 1 and "/" not in p for p in parts
        ):
            return {cell: re.split(r" ?[;/] ?", cell) for cell in parts}
    names = sorted({name for own in parts.values() for name in own}, key=len)
    simple: set[str] = set()
    split = {}
    for name in names:
        split[name] = _segments(name.split(), simple) or [name]
        simple.update(split[name])
    return {cell: [name for part in own for name in split[part]] for cell, own in parts.items()}


def _segments(words: list[str], names: set[str]) -> list[str]:
    for size in range(1, min(len(words), _LONGEST_NAME) + 1):
        if (first := " ".join(words[:size])) in names:
            if size == len(words):
                return [first]
            if len(words) < _LONGEST_NAME**2 and (rest := _segments(words[size:], names)):
                return [first, *rest]
    return []


def _without_tags(names: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """ "Ann (Sales) @ann1" is Ann, unless the tags tell two Anns apart."""
    written = {name for own in names.values() for name in own}
    bare = {n: " ".join(_BRACKETS.sub(" ", _HANDLE.sub(" ", n)).split()) or n for n in written}
    handles, brackets = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for name in written:
        handles[bare[name]].update(_HANDLE.findall(name))
        brackets[bare[name]].update(_BRACKETS.findall(name))
    kept = {n: b if len(handles[b] or brackets[b]) <= 1 else n for n, b in bare.items()}
    return {cell: [kept[name] for name in own] for cell, own in names.items()}


def people_in_cells(duties: Sequence[StaffRow], known: Container[str] = ()) -> list[StaffRow]:
    """A row for each person, with her duties as codes. None if the cells do not hold names.

    A short list is known by its names, if they are among those `known` from longer ones.
    """
    written = Counter(cell for duty in duties for cell in duty.entries if folded(cell))
    cells = {cell: _SPAN.sub("", cell).strip() for cell in written}
    if (
        sum(count for cell, count in written.items() if _is_name(cells[cell][:20]))
        <= written.total() / 2
    ):
        return []
    shifts = (n for cell, n in written.items() if worded_meaning(cells[cell]) is Meaning.WORK)
    if sum(shifts) > _MOST_SHIFTS * written.total():
        return []
    whole = {cell: [cell] for cell in cells.values() if folded(cell) in known}
    names = _without_tags(split_names(cells.values()) | whole)
    codes = {duty.name: DUTY if is_name_heading(duty.name) else duty.name for duty in duties}
    days = [
        [
            (folded(name), name, " ".join([codes[duty.name], *_SPAN.findall(duty.entries[at])[:1]]))
            for duty in duties
            if duty.entries[at] in cells
            for name in names[cells[duty.entries[at]]]
        ]
        for at in range(len(duties[0].entries))
    ]
    days = _with_notes_as_codes(days)
    words = [name for day in days for _, name, _ in day if len(name) > 1]
    days = [[each for each in day if _is_name(each[1])] for day in days]
    uses = Counter(key for day in days for key, _, _ in day)
    repeats = uses.total() - sum(len({key for key, _, _ in day}) for day in days)
    regulars = sum(count > 1 for count in uses.values())
    are_known = 2 * sum(count for key, count in uses.items() if key in known) > len(words)
    if not are_known and (
        uses.total() < _LEAST_NAMES * len(words)
        or repeats > _MOST_REPEATS * uses.total()
        or regulars <= len({duty.name for duty in duties})
    ):
        return []
    people: dict[str, StaffRow] = {}
    for at, day in enumerate(days):
        for key, name, duty in dict.fromkeys(day):
            entries = people.setdefault(
                key, StaffRow(duties[-1].row, name, [""] * len(days))
            ).entries
            entries[at] = f"{entries[at]}+{duty}".removeprefix("+")
    return list(people.values())


def _with_notes_as_codes(days: list[list[_Duty]]) -> list[list[_Duty]]:
    """In "Ann-lieu" and "Bea-lieu", a word that follows several names says what they do instead."""
    names = {name for day in days for _, name, _ in day}
    parts = {name: [part.strip() for part in name.split("-", 1)] for name in names}
    noted = {name: own for name, own in parts.items() if len(own) > 1 and own[0] in names}
    uses = Counter(note for _, note in noted.values())
    meant = {
        name: (folded(who), who, note) for name, (who, note) in noted.items() if uses[note] > 1
    }
    return [[meant.get(duty[1], duty) for duty in day] for day in days]


def _is_name(words: str) -> bool:
    is_short_code = words.isascii() and len(words) < 2
    is_plain = not re.search(r"\d", _HANDLE.sub("", words)) and len(words.split()) <= _LONGEST_NAME
    return is_plain and not is_short_code and bool(folded(words)) and not worded_meaning(words)
