"""From files of rosters to dated grids, and the key to their codes."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import combinations
from pathlib import Path

from boa.domains.ward.learning.checklist import PERSON, Checklist, Topic
from boa.domains.ward.learning.codes import times_in
from boa.domains.ward.learning.grids.blocks import Block
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.checks import REMARK, odd_name
from boa.domains.ward.learning.grids.colours import with_colours
from boa.domains.ward.learning.grids.dating import Dates, Start, date_blocks
from boa.domains.ward.learning.grids.keys import read_key
from boa.domains.ward.learning.grids.lines import MAX_DAYS, Grid, fill, grid_of, letters
from boa.domains.ward.learning.grids.sheets import read_sheets
from boa.domains.ward.learning.grids.staff_rows import StaffRow, is_number, is_total
from boa.domains.ward.learning.grids.strays import is_roster, without_odd_rows
from boa.domains.ward.learning.grids.timelines import with_timelines_as_lines
from boa.domains.ward.learning.grids.titles import ward_name
from boa.domains.ward.sheets.period import WEEK
from boa.model.errors import InputError, suggestion
from boa.model.words import counted, listed
from boa.tables.cells import key, quoted
from boa.tables.sources import TEXT_FILES, WORKBOOKS, Source, sources

_MOST_DIFFERENCES = 0.02
"""Two copies of a month that differ in more of their cells need the user to choose."""
_MOST_CLASHES = 0.2
"""Two grids of one sheet that seldom give a person different codes for a day belong together."""
_MARGIN = 14
"""A grid may show this many days of its neighbours."""
_FEWEST_KNOWN, _FEWEST_WORDS, _FEWEST_TURNS = 3, 5, 8
_USE_OR_SKIP = ("use", "skip")


@dataclass(frozen=True)
class Rosters:
    grids: list[Grid]
    """In order of time."""
    blocks: list[Block]
    """All that were found, in the order of the files."""
    canvases: list[Canvas]
    colours: dict[str, str]
    """A cell that has it, for each code that is only a colour."""

    def key(self, codes: Collection[str]) -> dict[str, str]:
        """What the sheets say of these codes, anywhere but in people's rows."""
        return read_key(self.canvases, self.blocks, codes)

    @property
    def title(self) -> str:
        """The ward's name, if the title of the last grid has one."""
        block = self.blocks[-1]
        rows = block.canvas.rows[: min(block.days.rows, default=0)]
        return next(filter(None, (ward_name(cell) for row in rows for cell in row)), "")


def read_rosters(
    paths: Sequence[Path],
    named: Collection[str],
    starts: Sequence[Start],
    sheets: Sequence[str],
    checklist: Checklist,
) -> Rosters:
    """Read the files.

    Args:
        paths: Workbooks, CSV files or folders of them.
        named: Codes that the user has named.
        starts: The months of the grids that do not give their own.
        sheets: The only sheets to read, if any are named.
        checklist: Is told of each grid, and of the rows that may be people's.
    """
    canvases, chosen = _canvases(paths, sheets)
    found = read_sheets(chosen, named, checklist)
    names, blocks = Counter[str](), {}
    for block in found:
        names[name := block.name] += 1
        name += f" ({names[name]})" * (names[name] > 1)
        if checklist.told(Topic.GRID, name).casefold() == "skip":
            checklist.settle(Topic.GRID, name, "use", "", "", _USE_OR_SKIP)
        else:
            blocks[name] = block
    dated = date_blocks(blocks, starts, checklist)
    if not dated:
        checklist.check()
        raise InputError("Everything is empty or skipped, so there is no roster to learn from.")
    staff = {letters(row.name) for name in dated for row in blocks[name].people}
    grids, colours = [], dict[str, str]()
    for name, dates in dated.items():
        rows = sorted(_people(blocks[name], staff, checklist), key=lambda row: row.row)
        rows = list(with_colours(blocks[name], rows, colours))
        if blocks[name].layout.manner == "rolling":
            rows, dates = _rolled(rows, dates, blocks[name].layout.last)
        grid = grid_of(name, rows, dates, checklist.notices)
        grids.append(replace(grid, is_list=blocks[name].is_list))
        detail = f"{len(grid.lines)} people, {grid.first} to {grid.last}"
        if not checklist.asked(Topic.GRID, name):
            checklist.settle(Topic.GRID, name, "use", detail, "", _USE_OR_SKIP)
    if not (grids := [grid for grid in grids if grid.lines]):
        checklist.check()
        raise InputError("Every row is skipped, so there is nobody to learn from.")
    places = {name: block.canvas.source.place for name, block in blocks.items()}
    grids = [grid for grid in grids if is_roster(grid, grids, places, checklist)]
    grids = _one_version(_with_sections(grids, blocks), blocks, checklist)
    kept = (blocks[grid.name] for grid in grids)
    rows_kept = {row.name for b in kept for row in (*b.people, *b.doubtful, *b.passed_over)}
    checklist.keep_only(Topic.ROW, rows_kept)
    grids = without_odd_rows(grids, checklist)
    return Rosters(grids, found, canvases, colours)


def sheets_of(paths: Sequence[Path]) -> dict[str, tuple[Path, Source]]:
    """By the name that an answer about each has, with the path that it came by."""
    found, names = {}, Counter[str]()
    for path in dict.fromkeys(paths):
        for source in _sources(path):
            file = source.file or path
            names[name := source.place.replace(str(file), file.name, 1)] += 1
            found[name + f" ({names[name]})" * (names[name] > 1)] = path, source
    return found


def canvas_of(source: Source, name: str) -> Canvas:
    """The sheet to which ranges refer."""
    return with_timelines_as_lines(Canvas.of(source, name))


def _canvases(paths: Sequence[Path], sheets: Sequence[str]) -> tuple[list[Canvas], list[Canvas]]:
    """All the sheets, since any may have the key, and those that are to be read."""
    found = sheets_of(paths)
    titles = [source.title for _, source in found.values()]
    for sheet in sheets:
        if key(sheet) not in map(key, titles):
            raise InputError(f"There is no sheet {quoted(sheet)}. {suggestion(sheet, titles)}")
    canvases: list[Canvas] = []
    chosen: list[Canvas] = []
    for path in dict.fromkeys(paths):
        own = [canvas_of(source, name) for name, (way, source) in found.items() if way == path]
        if not any(canvas.width for canvas in own):
            raise InputError(f"{path} has no roster in it. Give a workbook or a CSV file of one.")
        canvases += own
        chosen += [c for c in own if key(c.source.title) in map(key, sheets)] or own
    return canvases, chosen


def _sources(path: Path) -> list[Source]:
    if not path.is_dir():
        if path.exists() and path.suffix.lower() not in (*WORKBOOKS, *TEXT_FILES):
            raise InputError(f"{path} is not a workbook or a CSV file. Save the roster as one.")
        return sources(path)
    books = (file for file in sorted(path.iterdir()) if file.suffix.lower() in WORKBOOKS)
    visible = (file for file in books if not file.name.startswith((".", "~$")))
    found = [*sources(path), *(source for file in visible for source in sources(file))]
    return [source for source in found if not key(source.title).endswith("answers")]


def _people(block: Block, staff: set[str], checklist: Checklist) -> Iterator[StaffRow]:
    """A row whose codes nobody else has is a person's if her name is elsewhere. Else boa asks."""
    listed_here = {letters(row.name) for row in block.people}
    codes = {entry for row in block.people for entry in row.entries}
    groups = {group for row in block.people for group in row.groups}
    lines = [row.row for row in block.people]
    among = range(min(lines, default=0), max(lines, default=0))
    choices = (PERSON, "skip")
    for row in block.people:
        if checklist.told(Topic.ROW, row.name).casefold() == "skip":
            checklist.settle(Topic.ROW, row.name, "staff", "", "", choices)
        else:
            yield row
    for row in (*block.doubtful, *block.passed_over):
        filled = list(filter(None, row.entries))
        is_doubtful, odd = row in block.doubtful, odd_name(row.name, codes)
        if letters(row.name) in staff and not odd:
            # Beside her own row, one that is empty or holds other names is not hers.
            if is_doubtful or letters(row.name) not in listed_here:
                listed_here.add(letters(row.name))
                yield row
            continue
        known = sum(bool(e in codes or times_in(e)) for e in filled)
        is_likely = is_doubtful and known and len(filled) < len(row.entries) and not odd
        # Only a heading, a total, a duty or a line of the key is passed over with no question.
        is_explained = odd not in ("", REMARK) or is_total(row.name) or row.name in (codes | groups)
        has_words = known >= max(_FEWEST_KNOWN, 0.9 * len(filled)) or (
            sum(not is_number(entry) for entry in filled) >= _FEWEST_WORDS
        )
        is_asked = is_doubtful or block.has_names_in_cells or has_words or row.row in among
        question = "Is this a person?" * (is_asked and not is_explained)
        if block.is_list and any(len(n) > 1 and n in letters(row.name) for n in staff):
            question = "It has someone's name in it. If she worked, answer 'same as' and her name."
        if filled or question:
            such = listed(map(quoted, dict.fromkeys(filled)), 3)
            detail = f"{counted(len(filled), 'cell')}, such as {such}" if filled else "an empty row"
            guess = PERSON if is_likely else "skip"
            said = checklist.settle(
                Topic.ROW, row.name, guess, detail, question, choices, len(filled)
            )
            yield from [row] * (said != "skip")


def _rolled(rows: list[StaffRow], dates: Dates, last: str) -> tuple[list[StaffRow], Dates]:
    """Each week everyone takes the line below, and the last takes the first."""
    first = min(filter(None, dates))
    step = WEEK * -(-((max(filter(None, dates)) - first).days + 1) // WEEK)
    end = Start.parse(last)
    turns = (end.when - first).days // step + 1 if end else max(len(rows), _FEWEST_TURNS)
    turns = max(1, min(turns, MAX_DAYS // step))
    every = [when and when + timedelta(step * turn) for turn in range(turns) for when in dates]
    rolled = [
        StaffRow(
            row.row, row.name, [e for t in range(turns) for e in rows[(at + t) % len(rows)].entries]
        )
        for at, row in enumerate(rows)
    ]
    return rolled, tuple(w if w and (not end or w <= max(first, end.when)) else None for w in every)


def _with_sections(grids: list[Grid], blocks: dict[str, Block]) -> list[Grid]:
    """Where the same days head several lists of people, the words in their corners are grades."""
    for grid in grids:
        corners = {blocks[other.name].corner for other in grids if other.first == grid.first}
        if (corner := blocks[grid.name].corner) and len(corners - {""}) > 1:
            for line in grid.lines.values():
                line.groups = line.groups or [corner]
    return grids


def _one_version(grids: list[Grid], blocks: dict[str, Block], checklist: Checklist) -> list[Grid]:
    """The grids in order, with one version of each person's days."""
    order = {grid.name: at for at, grid in enumerate(grids)}
    grids, lesser = sorted(grids, key=lambda grid: grid.first), set[str]()
    for earlier, later in combinations(grids, 2):
        shared = (min(earlier.last, later.last) - later.first).days + 1
        both = earlier.lines.keys() & later.lines.keys()
        if shared <= 0 or not both or lesser & {earlier.name, later.name}:
            continue
        days = [later.first + timedelta(day) for day in range(shared)]
        cells = [
            (earlier.lines[n].entries[d], later.lines[n].entries[d]) for n in both for d in days
        ]
        differences = sum(one != other for one, other in cells)
        clashes = sum(bool(one and other) for one, other in cells if one != other)
        slight = (
            f"{earlier.name} and {later.name} differ in {counted(clashes, 'cell')}. "
            "The second was believed."
        )
        if differences <= _MOST_DIFFERENCES * len(cells):
            checklist.notices += [slight] * bool(clashes)
            continue
        in_earlier, in_later = (sum(map(bool, side)) for side in zip(*cells, strict=True))
        is_margin = shared <= _MARGIN and earlier.first != later.first and earlier.last < later.last
        is_other_team = 2 * len(both) < min(len(earlier.lines), len(later.lines))
        is_one_sheet = blocks[earlier.name].canvas.source is blocks[later.name].canvas.source
        is_other_team |= is_one_sheet and clashes <= _MOST_CLASHES * min(in_earlier, in_later)
        # Versions have codes in common. A list of further duties has its own.
        ours, theirs = (set(filter(None, side)) for side in zip(*cells, strict=True))
        is_further = ours.isdisjoint(theirs) or blocks[later.name].has_names_in_cells
        is_other_team |= is_one_sheet and is_further
        if is_other_team or (is_margin and 2 * in_later < in_earlier):
            for name in both:
                own = {day: earlier.lines[name].entries[day] for day in days}
                fill(later.lines[name], replace(earlier.lines[name], entries=own), may_add=True)
        elif is_margin:
            checklist.notices += [slight] * bool(clashes)
        else:
            is_plain = 2 * min(in_earlier, in_later) < max(in_earlier, in_later)
            worse, better = sorted(
                (earlier, later),
                key=lambda grid: (
                    (in_earlier if grid is earlier else in_later) * is_plain,
                    (grid.last - grid.first) * len(grid.lines),
                    -order[grid.name],
                ),
            )
            if is_plain and 2 * len(both) < len(worse.lines):  # It has a team of its own too.
                for name in both:
                    worse.lines[name].entries |= {d: better.lines[name].entries[d] for d in days}
                continue
            if _verdict(worse, better, len(days), checklist) == "skip":
                lesser.add(worse.name)
            else:
                for name in both:
                    better.lines[name].entries |= {d: worse.lines[name].entries[d] for d in days}
    return [grid for grid in grids if grid.name not in lesser]


def _verdict(grid: Grid, other: Grid, days: int, checklist: Checklist) -> str:
    """Only the user can choose between two versions."""
    detail = f"{other.name} has {counted(days, 'day')} of it too"
    question = f"{detail}, and they differ. Was this one worked ('use'), or the other ('skip')?"
    answer = checklist.settle(Topic.GRID, grid.name, "skip", detail, question, _USE_OR_SKIP)
    if answer.casefold() != "skip":
        return "use"
    checklist.notices.append(f"Where grids differ on the same days, {other.name} was believed.")
    return "skip"
