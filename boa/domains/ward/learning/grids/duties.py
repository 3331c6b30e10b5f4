"""Tables with people's names in the cells: lists of duties, calendars and exports."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, takewhile

from boa.domains.ward.learning.codes import Meaning, times_in, worded_meaning
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.day_rows import CLOCK, DayRow
from boa.domains.ward.learning.grids.layout import Area
from boa.domains.ward.learning.grids.side_columns import is_name_heading
from boa.domains.ward.learning.grids.staff_rows import (
    StaffRow,
    is_note,
    names_weekdays,
    parts_of_days,
)
from boa.tables.calendar_words import folded
from boa.tables.times import MINUTES_IN_DAY

DUTY = "duty"
"""The code for work, where a list says only who has it."""

_HANDLE, _BRACKETS = re.compile(r"(?<!\w)@\w+"), re.compile(r"\([^()]*\)")
_BETWEEN_NAMES = re.compile(r" ?[,;/&+、，] ?| (?:and|und|et) ")
_SPACED_NAMES = re.compile(r"([\u4e00-\u9fff가-힣]{2,4}(?: |$)){3,}")
"""Chinese and Korean names have no space in them. Two such words may be one Japanese name."""
_POST = re.compile(r"([^\W\d]\w{0,11}) ?[:：]")
_SENTENCE = re.compile(r"[。！？]|[\u3040-\u9fff]{9}")
_SPAN = re.compile(r"\d\d?:\d\d ?[-–] ?\d\d?:\d\d")
_LEAST_NAMES = 0.8
"""Of the words in the cells."""
_LONGEST_NAME = 5
_MOST_CAPTIONS = 3

_Duty = tuple[str, str, str]
"""A folded name, the name, and her code."""


def split_names(cells: Iterable[str]) -> dict[str, list[str]]:
    """The names in each cell. "Smith, Ann" is one, and "Ann Bea", from two lines, is two."""
    parts = {cell: list(filter(None, _BETWEEN_NAMES.split(cell))) for cell in set(cells)}
    if 2 * sum(bool(_SPACED_NAMES.fullmatch(cell)) for cell in parts) > len(parts):
        return {cell: cell.split() for cell in parts}
    if are_initials(parts):
        return {cell: " ".join(own).split() for cell, own in parts.items()}
    with_comma = [cell.partition(",")[::2] for cell in parts if "," in cell]
    if len(with_comma) > _LEAST_NAMES * sum(map(is_name, parts)):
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


def are_initials(cells: Iterable[str]) -> bool:
    """Whether they are as "AB CD/EF" is, where each may be met beside any other."""
    each = [re.findall(r"\w+", cell) for cell in set(cells)]
    words = Counter(word for own in each for word in own)
    short = sum(
        n for word, n in words.items() if re.fullmatch(r"[^\W\d]{2,3}", word) and word[:2].isupper()
    )
    return short > _LEAST_NAMES * words.total() > 2 * len(words)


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


class NamesInCells:
    """A row for each person, with her duties as codes."""

    def __init__(
        self,
        canvas: Canvas,
        days: DayRow,
        names: Area,
        duties: Sequence[Area],
        known: Container[str],
    ) -> None:
        """A cell with a `known` name is not split."""
        self._known = known
        self._canvas, self._days = canvas, days
        self._side = [
            at for area in duties if area.columns[0] not in days.extent for at in area.columns
        ]
        lines = [row for area in duties if area.columns[0] in days.extent for row in area.rows]
        self.is_export = bool(lines) and len(names.rows) <= 2 and not self._side
        self._codes = _codes_by_column(canvas, lines, days.extent) or parts_of_days(canvas, days)
        rows = [row for row in names.rows if row not in lines]
        rows = rows[bool(self._codes) and not lines and names.rows[0] == max(days.rows) + 1 :]
        self.cells = list(self._cells(rows))
        """Each with its row, its day, its words and its duty."""
        self.rows = {row for row, *_ in self.cells}
        self.repeats = 0.0
        """The share of the names that have come before on their day."""
        self.passed_over: list[StaffRow] = []
        self.people = self._find_people()

    def _cells(self, rows: list[int]) -> Iterator[tuple[int, int, str, str]]:
        canvas, extent = self._canvas, self._days.extent
        halves = self.is_export and len(rows) == 2 and _are_halves(canvas, rows, extent)
        for row, label in self._labels(rows[:1] if halves else rows):
            own = [self._shown(row, at) for at in extent]
            if names_weekdays(own):
                continue
            if halves:
                own = [canvas.turned.label(at, rows) for at in extent]
            if self.is_export and len(set(own)) > sum(map(bool, own)) < len(own) / 3:
                for at in range(1, len(own)):  # A name stands once, over all her lines.
                    own[at] = own[at] or own[at - 1]
            for day, span in enumerate(self._days.spans):
                for at, post, words in ((a, *p) for a in span for p in _posts(own[a - extent[0]])):
                    if folded(words) and (self.is_export or any(map(str.isalpha, words))):
                        duty = (self._codes.get(at, ""), label, post, *_SPAN.findall(words)[:1])
                        yield row, day, _SPAN.sub("", words).strip(), " ".join(filter(None, duty))

    def _shown(self, row: int, column: int) -> str:
        """A name may be merged over her days. A long text that is merged is a remark."""
        words, width = self._canvas.shown(row, column, self._days.extent)
        is_remark = width > 2 * self._days.width and not is_name(_BETWEEN_NAMES.split(words)[0])
        return "" if is_remark else words

    def _labels(self, rows: list[int]) -> Iterator[tuple[int, str]]:
        """A duty holds for the lines below it. After an empty line, it may stand halfway down."""
        canvas, labels = self._canvas, list[str]()
        captions, caption = self._captions(rows), ""
        names = {cell for row in rows for cell in canvas.texts(row, self._days.extent)}
        for row in rows:
            group = [row] if canvas.rows[row - 1] and any(labels) else range(row, rows[-1] + 1)
            lines = (canvas.texts(r, self._side) for r in takewhile(canvas.rows.__getitem__, group))
            said = next(filter(any, lines), None)
            if row in captions:
                caption = captions[row]
            # The name of whoever leads a post may stand under it.
            elif said and not (labels and " ".join(said) in names):
                kept = next(at for at, words in enumerate(said) if words)
                labels, caption = [*(labels or said)[:kept], *said[kept:]], ""
            own = list(filter(None, (*labels, caption)))
            if any(map(is_name_heading, own)):
                yield row, ""
            elif not any(map(is_note, (" ".join(own), *own[-1:]))):
                yield row, " ".join(own)

    def _captions(self, rows: list[int]) -> dict[int, str]:
        """Labels that come again under several posts, and so only add to the post above them.

        One that begins with a name on the sheet says who leads the post, and adds nothing.
        """
        canvas, heads = self._canvas, defaultdict[str, set[str]](set)
        labels = {row: canvas.label(row, self._side) for row in rows if len(self._side) == 1}
        under = {}
        for is_labelled, run in groupby(labels, lambda row: bool(labels[row])):
            first, *rest = run
            # In a long list with no empty lines, each label is a post of its own.
            for row in rest if is_labelled and len(rest) <= _MOST_CAPTIONS else ():
                under[row] = _first_word(labels[row])
                heads[under[row]].add(labels[first])
        captions = {row: word for row, word in under.items() if len(heads[word]) > 1}
        everywhere = range(len(canvas.rows) if captions else 0)
        cells = {cell for row in everywhere for cell in canvas.texts(row, self._days.extent)}
        leaders = set(map(_first_word, filter(is_name, cells)))
        return {row: labels[row] * (word not in leaders) for row, word in captions.items()}

    def _find_people(self) -> list[StaffRow]:
        written = {words for _, _, words, _ in self.cells}
        whole = {words: [words] for words in written if words in self._known}
        names = _without_tags(split_names(written) | whole)
        has_codes = self.is_export and any(duty for *_, duty in self.cells)
        days: list[list[_Duty]] = [[] for _ in self._days.spans]
        for _, day, words, duty in self.cells:
            code = duty or DUTY * (not has_codes)
            days[day] += [
                (folded(name), name, code)
                for name in names[words]
                if any(map(str.isalnum if self.is_export else str.isalpha, name))
            ]
        days = _with_notes_as_codes(days)
        uses = Counter(name for day in days for _, name, _ in day)
        once = sum(len({key for key, _, _ in day}) for day in days)
        self.repeats = 1 - once / max(1, uses.total())
        people: dict[str, StaffRow] = {}
        last = max(self.rows, default=0)
        spelt = {folded(name): name for name, _ in reversed(uses.most_common())}
        for at, duties in enumerate(days):
            for key, duty in dict.fromkeys((key, duty) for key, _, duty in duties):
                entries = people.setdefault(
                    key, StaffRow(last, spelt[key], [""] * len(days))
                ).entries
                parts = [*filter(None, (entries[at], duty))]
                entries[at] = "+".join(sorted(parts) if self.is_export else parts)
        # Where most names are plain words, others are remarks.
        plain = sum(n for name, n in uses.items() if is_name(name))
        total = sum(n for name, n in uses.items() if worded_meaning(name) is not Meaning.OFF)
        are_plain = plain > (0.5 if self.is_export else _LEAST_NAMES) * total
        for key, person in list(people.items()):
            is_odd = not is_name(re.sub(r"\d", "", person.name))
            is_odd &= are_plain or (len(person.name) > _LONGEST_NAME and not self.is_export)
            if is_odd or worded_meaning(person.name) is Meaning.OFF:
                self.passed_over.append(people.pop(key))
        return list(people.values())


def _first_word(words: str) -> str:
    return re.split(r"\W", words.casefold())[0] or words


@lru_cache(4096)
def _posts(cell: str) -> list[tuple[str, str]]:
    """The posts and names in "First: Ann, Second: Bea"."""
    first, *rest = _POST.split(cell)
    pairs = zip(["", *rest[::2]], [first, *rest[1::2]], strict=True)
    return [(post, words.strip(" /,;") if rest else words) for post, words in pairs]


def _are_halves(canvas: Canvas, rows: list[int], columns: range) -> bool:
    """Whether two lines have first and last names, and not two people."""
    first, second = (canvas.texts(row, columns) for row in rows)
    is_apart = len(set(first) & set(second) - {""}) <= len(set(first)) / 5
    pairs = set(zip(first, second, strict=True))
    return is_apart and len(pairs) < 1.5 * max(len(set(first)), len(set(second)))


def _codes_by_column(canvas: Canvas, rows: list[int], columns: range) -> dict[int, str]:
    """A code with its times, so that both are read."""
    lines = [canvas.texts(row, columns) for row in rows]
    clocks = [list(map(clock_in, line)) for line in lines if has_clocks(line)][:2]
    worded = [line for line in lines if not has_clocks(line)]
    if len(clocks) == 2:
        # The end may stand before the start.
        spans = [
            [f"{a}-{b}" * bool(a and b) for a, b in zip(*ends, strict=True)]
            for ends in (clocks, clocks[::-1])
        ]
        worded.append(spans[_length(spans[1]) < _LEAST_NAMES * _length(spans[0])])
    each = zip(columns, *(worded or clocks), strict=True) if lines else ()
    return {at: " ".join(filter(None, words)) for at, *words in each}


def _length(spans: list[str]) -> int:
    found = ((times_in(span), count) for span, count in Counter(spans).items())
    return sum(count * (own[1] - own[0] if own else MINUTES_IN_DAY) for own, count in found)


def has_clocks(cells: Sequence[str]) -> bool:
    filled = set(cells) - {""}
    clocks = [CLOCK.search(cell) for cell in filled if cell.count("-") > 1 or not times_in(cell)]
    return sum(bool(found and found[1] != "00:00") for found in clocks) > len(filled) / 2.5


def clock_in(cell: str) -> str:
    """A spreadsheet gives the date alone for its midnight."""
    found = CLOCK.search(cell)
    return (
        found[1] + (found[2] or "")
        if found
        else "00:00" * bool(re.fullmatch(r"\d{4}(-\d\d){2}", cell))
    )


def _with_notes_as_codes(days: list[list[_Duty]]) -> list[list[_Duty]]:
    """Words after a name may say what she does instead.

    They do if they name time off, as in "Ann on leave", or follow several names after a dash.
    """
    names = {key: name for day in days for key, name, _ in day}
    noted = {
        name: (folded(name[: gap.start()]), name[gap.end() :], "-" in gap[0])
        for name in {name for day in days for _, name, _ in day}
        for gap in re.finditer(r"[ -]+", name)
        if folded(name[: gap.start()]) in names
    }
    uses = Counter(note for _, note, has_dash in noted.values() if has_dash)
    meant = {
        name: (key, names[key], note)
        for name, (key, note, _) in noted.items()
        if uses[note] > 1 or worded_meaning(note) not in (None, Meaning.WORK)
    }
    return [[meant.get(duty[1], duty) for duty in day] for day in days]


@lru_cache(4096)
def is_name(words: str) -> bool:
    is_short_code = words.isascii() and len(words) < 2
    is_plain = not re.search(r"\d", _HANDLE.sub("", words)) and len(words.split()) <= _LONGEST_NAME
    return (
        is_plain
        and not _SENTENCE.search(words)
        and not is_short_code
        and bool(folded(words))
        and not worded_meaning(words)
    )
