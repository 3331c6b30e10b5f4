"""Telling people's rows from headings, totals, legends and the spare rows under them."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from boa.domains.ward.learning.codes import Meaning, times_in, worded_meaning
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.day_rows import DayRow
from boa.domains.ward.learning.grids.layout import Area
from boa.domains.ward.learning.grids.side_columns import beside, grades, is_name_heading
from boa.domains.ward.learning.grids.time_columns import FROM, TimeColumns
from boa.domains.ward.sheets.period import WEEK
from boa.tables.calendar_words import folded
from boa.tables.cells import Uncomputed, is_prose
from boa.tables.day_headings import weekdays_in

_NUMBER = re.compile(r"[-+]?\d+([.,:/+]\d+)* ?[h%]?")
_TOTAL = re.compile(
    r"(sub|grand)?(total[ei]?s?|sum|summe|summa|suma|somme|gesamt|totaal|razem|celkem|toplam|итого"
    r"|всего|合計|合计|小計|計|합계|계|required|needed|cover|count|date|day|week)"
)
_LABEL = re.compile(
    r"key|legend[ae]?|leyenda|notes?|remarks?|comments?|備考|备注|備註|行事|비고|names?"
)
_KEY_LINE = re.compile(r"[^\s\d]{1,4} ?= ?\w|[A-Z/]{1,4} [-–] [a-z]|(?i:key|legend\w*) ?:")
_DATE = re.compile(r"\d{4}(-\d\d){2}|\d\d?([./])\d\d?\2\d{4}")
_TICKS = ("x", "1", "y", "yes", "true", "✓", "✔", "√", "●", "○", "〇", "*")
_SHORT_NAME = 4
"""The letters by which a name is known, where a cell has room for no more."""
_LEAST_KNOWN = 0.6
"""Of a person's entries, the share that are codes in use. A legend explains each of its codes."""
_MANY = 0.2
"""Of the rows."""
_LEGEND_WIDTH = 4
_TALLEST = 3
"""The rows of one person that have labels."""
_WORKING_DAYS = 5
_FEWEST_REPEATS = 3
"""A word that comes this often is a code or a label, and no remark or name."""


@dataclass
class StaffRow:
    row: int
    name: str
    entries: list[str]
    groups: list[str] = field(default_factory=list)
    """Her section, and her words in the columns of grades."""
    spare: list[list[str]] = field(default_factory=list)
    """The rows under hers that have no name of their own."""
    notes: list[list[str]] = field(default_factory=list)
    """Such rows that hold remarks and not codes."""
    colours: dict[int, str] = field(default_factory=dict)
    """By the place of the day, a code for each empty cell that has a colour of its own."""


def is_number(entry: str) -> bool:
    return bool(_NUMBER.fullmatch(entry))


def is_total(label: str) -> bool:
    return any(_TOTAL.fullmatch(folded(word)) for word in label.split()[:1])


def is_note(label: str) -> bool:
    return bool(_LABEL.fullmatch(folded(label)) or _KEY_LINE.match(label) or _DATE.fullmatch(label))


def names_weekdays(words: Iterable[str]) -> bool:
    return sum(len(word) > 2 and bool(weekdays_in(word)) for word in set(words)) >= _WORKING_DAYS


def parts_of_days(canvas: Canvas, days: DayRow) -> dict[int, str]:
    """By column, if each day has the same words under it, such as Early, Late and Night."""
    row = max(days.rows, default=-2) + 1
    each = Counter(tuple(canvas.texts(row, span)) for span in days.spans)
    usual, count = each.most_common(1)[0]
    if len(set(usual) - {""}) < 2 or count < max(2, len(days.spans) - 1):
        return {}
    return {at: canvas.text(row, at) for at in days.extent}


class Body:
    """What stands under a row of days."""

    def __init__(
        self, canvas: Canvas, days: DayRow, area: Area, named: Container[str], is_marked: bool
    ) -> None:
        """`area` has the names. If the user has marked it, each of its rows is somebody's."""
        self.canvas, self.days, self._named, self._is_marked = canvas, days, named, is_marked
        rows, self._columns = area
        self.doubtful: list[StaffRow] = []
        self.passed_over: list[StaffRow] = []
        self.seen = set[int]()
        """The rows that were read, or knowingly left."""
        self._side = beside(canvas, days, area.columns)
        if times := TimeColumns.under(canvas, days):
            rows = range(max(rows.start, times.heading + 1), rows.stop)
        self._rows, self._times = rows, times
        self._parts = parts_of_days(canvas, days)
        self._entries = self._read_entries()
        self._headings = range(max(0, min(days.rows, default=0) - 1), rows.start)
        self._labels = {row: canvas.label(row, self._columns) for row in rows}
        if is_marked and not any(self._labels.values()):
            lines = {row: f"Line {at}" for at, row in enumerate(self._entries, 1)}
            self._labels |= dict.fromkeys(lines, canvas.source.title) if len(lines) == 1 else lines
        self._gathered = set(self._gather_lines(times)) if times else set()
        self._join_times()
        self._join_codes_and_times()
        self._join_codes_and_hours()
        self.seen.update(row for row in rows if self._labels[row] or row not in self._entries)
        named_rows = [cells for row, cells in self._entries.items() if self._labels[row]]
        self._holders = Counter(code for cells in named_rows for code in set(cells) if code)
        self._uses = Counter(code for cells in named_rows for code in cells if code)
        self._numeric_codes = self._find_numeric_codes(named_rows)
        self.people = self._find_people()
        self._add_groups()

    def _read_entries(self) -> dict[int, list[str]]:
        canvas, days = self.canvas, self.days

        def cell(row: int, column: int) -> str:
            words, _ = canvas.shown(row, column, days.extent)
            return self._parts.get(column, words) if words.casefold() in _TICKS else words

        headings = [canvas.texts(row, days.columns) for row in days.rows]
        found = {}
        for row in self._rows:
            spans = days.spans if canvas.rows[row] else ()
            entries = [_joined([cell(row, at) for at in span]) for span in spans]
            entries = self._times.entries([row]) if self._times else entries
            words = set(filter(None, entries))
            is_banner = len(words) == 1 and _DATE.search(min(words))  # That of the next grid.
            is_heading = entries in headings or names_weekdays(words)
            is_heading |= bool(self._parts) and row == max(days.rows) + 1
            if words and not is_heading and not is_banner:
                found[row] = entries
        return found

    def _gather_lines(self, times: TimeColumns) -> Iterator[int]:
        """Make one row of each person's scattered lines."""
        for first, *others in list(times.scattered(self._labels)):
            self._entries[first] = times.entries([first, *others])
            self._labels[first] = " ".join(filter(None, map(self._labels.get, others)))
            for row in others:
                self._entries.pop(row, None)
                self._labels[row] = ""
            yield first

    @property
    def corner(self) -> str:
        words = " ".join(
            self.canvas.label(r, self._columns) for r in sorted(self.days.rows)
        ).strip()
        above = min(self.days.rows, default=0) - 1
        title = list(filter(None, self.canvas.texts(above, range(self.days.extent.stop))))
        for said in (words, title[0] if len(title) == 1 else ""):
            if said and not (is_name_heading(said) or is_total(said) or re.search(r"\d", said)):
                return said
        return ""

    def _join_times(self) -> None:
        """A person may have a row of starts and a row of ends, and more of hours or signatures."""
        for row in [row for row in self._entries if row + 1 in self._entries]:
            if row not in self._entries:
                continue
            starts, ends = self._entries[row], self._entries[row + 1]
            notes = [folded(self.canvas.text(row, at)) for at in self._side]
            filled = [cell for cell in (*starts, *ends) if is_number(cell)]
            are_clocks = bool(filled) and all(re.fullmatch(r"\d\d?:\d\d", c) for c in filled)
            is_pair = any(map(FROM.fullmatch, notes)) or (are_clocks and self._labels[row])
            if is_pair and self._labels[row + 1] in ("", self._labels[row]):
                self._entries[row] = [_joined([*day]) for day in zip(starts, ends, strict=True)]
                del self._entries[row + 1]
                row += 2
                while row in self._labels and not self._labels[row]:
                    if all(len(cell) < 2 or is_number(cell) for cell in self._entries.get(row, ())):
                        self._entries.pop(row, None)
                    row += 1

    def _join_codes_and_times(self) -> None:
        """Most people may have a row of codes, and under it a row of their times."""
        timed = {
            row: 2 * sum(bool(times_in(cell)) for cell in set(cells)) > len(set(cells) - {""})
            for row, cells in self._entries.items()
        }
        pairs = [
            row for row in timed if self._labels[row] and not timed[row] and timed.get(row + 1)
        ]
        for row in pairs if len(pairs) > max(2, 0.4 * len(timed)) else ():
            both = zip(self._entries[row], self._entries.pop(row + 1), strict=True)
            self._entries[row] = [" ".join(filter(None, day)) for day in both]
            self._labels[row] = f"{self._labels[row]} {self._labels[row + 1]}".strip()
            self._labels[row + 1] = ""

    def _join_codes_and_hours(self) -> None:
        """Under her codes each may have her surname with her hours, and under those her post."""
        figures = {
            row: 2 * sum(map(is_number, cells)) > sum(map(bool, cells))
            for row, cells in self._entries.items()
        }
        firsts = [
            row
            for row, cells in self._entries.items()
            if self._labels[row] and not figures[row] and figures.get(row + 1)
            if self._labels[row + 1] and not is_total(self._labels[row + 1])
            if 2 * sum(map(all, zip(cells, self._entries[row + 1], strict=True)))
            > sum(map(bool, cells))
        ]
        if len({self._labels[row + 1] for row in firsts}) < max(
            _FEWEST_REPEATS, _MANY * len(figures)
        ):
            return
        height = min(_TALLEST, *(later - row for row, later in pairwise(firsts)))
        for row in sorted({*firsts, *range(firsts[0], firsts[-1], height)}):
            # Someone with no shift this month has the same rows.
            if row in firsts or (self._labels[row + 1] and row + 1 not in self._entries):
                self._labels[row] = f"{self._labels[row]} {self._labels[row + 1]}".strip()
                self._entries.pop(row + 1, None)
                self._labels |= dict.fromkeys(
                    range(row + 1, min(row + height, self._rows.stop)), ""
                )

    def _find_numeric_codes(self, rows: list[list[str]]) -> set[str]:
        """Numbers are codes if they stand among other codes, or high up where totals do not."""
        plain = [all(map(is_number, filter(None, cells))) for cells in rows]
        if 2 * sum(plain) > len(rows) and sum(plain[: len(rows) // 2]) > len(rows) // 3:
            rows = rows[: (len(rows) + 1) // 2]
        else:
            rows = [cells for cells, is_plain in zip(rows, plain, strict=True) if not is_plain]
        return {code for cells in rows for code in cells if is_number(code)}

    def _is_tally(self, row: int) -> bool:
        filled = [cell for cell in self._entries[row] if not isinstance(cell, Uncomputed) and cell]
        if not all(is_number(cell) or not any(map(str.isalnum, cell)) for cell in filled):
            return False
        numbers, label = list(filter(is_number, filled)), self._labels[row]
        is_labelled = is_total(label) or (label in self._uses and not label.isdigit())
        known = sum(number in self._numeric_codes for number in numbers)
        is_full = len(numbers) == len(self._entries[row]) > WEEK and self._has_no_day_off(numbers)
        return not filled or (
            bool(numbers) and (is_labelled or is_full or known < 0.9 * len(numbers))
        )

    def _has_no_day_off(self, numbers: list[str]) -> bool:
        return not any(number == "0" or number in self._named for number in numbers)

    def _holds_codes(self, row: int) -> bool:
        filled = list(filter(None, self._entries[row]))
        if any(cell in self._named for cell in filled) and len(set(filled)) == 1:
            return True
        if self._labels[row] and all(map(_is_timed_or_worded, set(filled))):
            return row not in self._gathered
        shared = [cell for cell in filled if self._holders[cell] > bool(self._labels[row])]
        if not shared:  # A manager may have a code of her own, but she has days off too.
            is_full = len(filled) == len(self._entries[row])
            repeats = len(set(filled)) <= max(2, len(filled) / 4) < len(filled)
            return repeats and not is_full and bool(self._labels[row])
        known = sum(cell in shared or self._uses[cell] >= _FEWEST_REPEATS for cell in filled)
        return known >= _LEAST_KNOWN * len(filled) or len(set(shared)) > len(set(filled)) / 2 + 1

    def _find_people(self) -> list[StaffRow]:
        people: list[StaffRow] = []
        spare_labels, last = self._spare_labels(), None
        names = {
            folded(word)[:_SHORT_NAME]
            for row in self._entries
            for word in self._labels[row].split()
        }
        for row, entries in self._entries.items():
            label, is_under = self._labels[row], last == row - 1
            is_spare = not label or label in spare_labels
            line = StaffRow(row, label, entries)
            if is_spare and is_under:
                self._add_spare(people[-1], row)
                self.seen.add(last := row)
            elif is_spare:
                if not self._is_tally(row):
                    self.seen.discard(row)
            elif (
                self._is_tally(row)
                or self._is_nobodys(row, names)
                or (not self._is_marked and people and not is_under and self._is_legend(row))
            ):
                self.passed_over.append(line)
            elif not (self._is_marked or self._holds_codes(row)):
                self.doubtful.append(line)
            else:
                people.append(line)
                last = row
        empty = [""] * len(self.days.columns)
        idle = (row for row, label in self._labels.items() if label and row not in self._entries)
        self.passed_over += [StaffRow(row, self._labels[row], empty) for row in idle]
        return people

    def _is_nobodys(self, row: int, names: set[str]) -> bool:
        """A row of notes, a line of the key, or one that says who is on call."""
        label, filled = self._labels[row], list(filter(None, self._entries[row]))
        long = [folded(cell.split()[0])[:_SHORT_NAME] for cell in filled if len(cell) > 2]
        named = {word for word in long if word in names}
        holds_names = len(named) > 1 and sum(word in named for word in long) > len(filled) / 3
        labels = [self._labels[each] for each in self._entries if self._labels[each]]
        # A table of totals may stand beside the roster, in the same rows.
        is_figure = is_number(label) and not any(map(is_number, labels[:2]))
        first = next(iter(self._entries.values()))
        is_figure &= 2 * sum(cell in first for cell in filled) < len(filled)
        return is_note(label) or (not self._is_marked and (holds_names or is_figure))

    def _add_spare(self, person: StaffRow, row: int) -> None:
        """Without its numbers, which are hours."""
        if not self._is_tally(row):
            cells = self._entries[row]
            worded = [cell * (cell in self._numeric_codes or not is_number(cell)) for cell in cells]
            (person.spare if self._holds_codes(row) else person.notes).append(worded)

    def _spare_labels(self) -> set[str]:
        """Such as "overtime", under many people or with little in it.

        Three "Agency" rows stand together, and three Marias have full rows.
        """
        labels = [self._labels[row] for row in self._entries]
        together = {one for one, other in pairwise(labels) if one == other}
        filled: dict[str, list[int]] = {}
        for label, cells in zip(labels, self._entries.values(), strict=True):
            filled.setdefault(label, []).append(sum(map(bool, cells)))
        usual = median(counts[0] for counts in filled.values()) if filled else 0
        return {
            label
            for label, counts in filled.items()
            if len(counts) >= _FEWEST_REPEATS and label not in together
            if len(counts) >= _MANY * len(labels) or 2 * median(counts) < usual
        }

    def _is_legend(self, row: int) -> bool:
        """A code or two beside their meaning, below the last full row."""
        fuller = (r for r, cells in self._entries.items() if any(cells[_LEGEND_WIDTH:]))
        people = (r for r in fuller if r >= row and not self._is_tally(r) and self._holds_codes(r))
        is_explained = is_prose(self._labels[row]) and sum(map(bool, self._entries[row])) == 1
        return len(self.days.columns) > _LEGEND_WIDTH and (is_explained or not any(people))

    def _add_groups(self) -> None:
        people = sorted([*self.people, *self.doubtful], key=lambda person: person.row)
        rows = [person.row for person in people]
        others = [at for at in self._side if at not in self._columns]
        sections = dict(self._sections()) if self.people else {}
        columns = grades(self.canvas, rows, others, self._headings)
        # Days from before the first date may stand beside the names.
        are_days = any(columns) and all(self._uses[g] > len(people) for own in columns for g in own)
        for person, own in zip(people, columns, strict=True):
            above = [row for row in sections if row < person.row]
            person.groups = [sections[row] for row in above[-1:]] + own * (not are_days)

    def _sections(self) -> Iterator[tuple[int, str]]:
        """Lone words that look like those over the first person. Others are idle people."""
        lone = {}
        for row in range(max(self.days.rows, default=-1) + 1, self.people[-1].row):
            cells = self.canvas.rows[row][: self.days.columns[-1]]
            filled = [at for at, cell in enumerate(cells) if cell != "" and at >= self._side.start]
            words = self.canvas.text(row, filled[0]) if len(filled) == 1 else ""
            if words and words not in self._named and not is_name_heading(words):
                look = filled[0], words.isupper(), words[0].isalnum(), words[-1].isalnum()
                lone[row] = words, look
        if opening := [row for row in lone if row < self.people[0].row]:
            alike = {r: words for r, (words, look) in lone.items() if look == lone[opening[-1]][1]}
            yield from alike.items() if len(set(alike.values())) > 1 else ()


def _is_timed_or_worded(entry: str) -> bool:
    is_short = not is_prose(entry) and not is_number(entry) and len(entry) > 1
    return bool(times_in(entry) or (is_short and worded_meaning(entry)))


def _joined(cells: list[str]) -> str:
    """One day's columns: a start and an end, a code and its hours, or morning and afternoon."""
    if len(cells) == 1:
        return cells[0]
    filled = list(dict.fromkeys(filter(None, cells)))
    worded = [cell for cell in filled if not is_number(cell)]
    worded = [cell for cell in worded if worded_meaning(cell) is not Meaning.OFF] or worded[:1]
    if not worded:
        return "-".join(filled[:2])
    span = "-".join(cell for cell in filled if is_number(cell) and ":" in cell)
    is_timed = times_in(span) and worded_meaning(worded[0]) in (None, Meaning.WORK)
    return "/".join(worded) + f" {span}" * bool(is_timed)
