"""From files of rosters to dated grids, and the key to their codes."""

from collections import Counter
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import combinations
from pathlib import Path

from boa.domains.ward.learning.checklist import Checklist, Topic
from boa.domains.ward.learning.codes import times_in
from boa.domains.ward.learning.grids.blocks import Block, find_blocks
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.dating import Start, date_blocks
from boa.domains.ward.learning.grids.keys import read_key
from boa.domains.ward.learning.grids.lines import Grid, fill, grid_of, letters
from boa.domains.ward.learning.grids.lists import list_block
from boa.domains.ward.learning.grids.staff_rows import StaffRow, is_number
from boa.domains.ward.learning.grids.strays import without_strays
from boa.domains.ward.learning.grids.titles import ward_name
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
_USE_OR_SKIP = ("use", "skip")


@dataclass(frozen=True)
class Rosters:
    grids: list[Grid]
    """In order of time."""
    blocks: list[Block]
    """All that were found, in the order of the files."""
    canvases: list[Canvas]

    def key(self, codes: Collection[str]) -> dict[str, str]:
        """What the sheets say of these codes, anywhere but in people's rows."""
        return read_key(self.canvases, self.blocks, codes)

    @property
    def title(self) -> str:
        """The ward's name, if the title of the last grid has one."""
        block = self.blocks[-1]
        rows = block.canvas.rows[: min(block.days.rows)]
        return next(filter(None, (ward_name(cell) for row in rows for cell in row)), "")


def read_rosters(
    paths: Sequence[Path],
    named: Container[str],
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
    canvases, found = _blocks(paths, named, sheets, checklist.notices)
    names = Counter[str]()
    blocks = {}
    for block in found:
        names[name := block.short_place] += 1
        name += f" ({names[name]})" * (names[name] > 1)
        if checklist.told(Topic.GRID, name).casefold() == "skip":
            checklist.settle(Topic.GRID, name, "use", "", "", _USE_OR_SKIP)
        else:
            blocks[name] = block
    dated = date_blocks(blocks, starts, checklist)
    if not dated:
        checklist.check()
        raise InputError("Every grid is skipped. Answer 'use' for at least one.")
    staff = {letters(row.name) for name in dated for row in blocks[name].people}
    grids = []
    for name, dates in dated.items():
        rows = sorted(_people(blocks[name], staff, checklist), key=lambda row: row.row)
        grids.append(grid := grid_of(name, rows, dates, checklist.notices))
        detail = f"{len(grid.lines)} people, {grid.first} to {grid.last}"
        if not checklist.asked(Topic.GRID, name):
            checklist.settle(Topic.GRID, name, "use", detail, "", _USE_OR_SKIP)
    places = {name: block.canvas.source.place for name, block in blocks.items()}
    grids = without_strays(grids, places, checklist)
    grids = _one_version(_with_sections(grids, blocks), blocks, checklist)
    return Rosters(grids, found, canvases)


def _blocks(
    paths: Sequence[Path], named: Container[str], sheets: Sequence[str], notices: list[str]
) -> tuple[list[Canvas], list[Block]]:
    found = {path: _sources(path) for path in dict.fromkeys(paths)}
    titles = [source.title for own in found.values() for source in own]
    for sheet in sheets:
        if key(sheet) not in map(key, titles):
            raise InputError(f"There is no sheet {quoted(sheet)}. {suggestion(sheet, titles)}")
    canvases: list[Canvas] = []
    blocks: list[Block] = []
    for path, own in found.items():
        chosen = [source for source in own if key(source.title) in map(key, sheets)] or own
        in_file: list[Block] = []
        for source in own:
            canvases.append(canvas := Canvas(source, source.load()))
            if source in chosen:
                listed_shifts = list_block(canvas)
                in_file += [listed_shifts] if listed_shifts else find_blocks(canvas, named)
        if not in_file:
            raise InputError(
                f"{path} has no roster that can be read. A roster has its days along the top or "
                "down the side, or a line for each shift with a date and a name."
            )
        blocks += in_file
    # A grid of bare numbers beside grids of codes holds hours or totals.
    blocks = [block for block in blocks if not _is_all_numbers(block)] or blocks
    read = {block.canvas.source.place for block in blocks}
    unread = [s.title for own in found.values() for s in own if s.place not in read]
    if unread and not sheets:
        notices.append(
            f"No roster was found on the sheet {listed(map(quoted, dict.fromkeys(unread)))}."
        )
    return canvases, blocks


def _sources(path: Path) -> list[Source]:
    if not path.is_dir():
        if path.exists() and path.suffix.lower() not in (*WORKBOOKS, *TEXT_FILES):
            raise InputError(f"{path} is not a workbook or a CSV file. Save the roster as one.")
        return sources(path)
    books = (file for file in sorted(path.iterdir()) if file.suffix.lower() in WORKBOOKS)
    visible = (file for file in books if not file.name.startswith((".", "~$")))
    found = [*sources(path), *(source for file in visible for source in sources(file))]
    return [source for source in found if not key(source.title).endswith("answers")]


def _is_all_numbers(block: Block) -> bool:
    return all(
        is_number(entry)
        for row in (block.people or block.doubtful)
        for entry in row.entries
        if entry
    )


def _people(block: Block, staff: set[str], checklist: Checklist) -> Iterator[StaffRow]:
    """A row whose codes nobody else has is a person's if her name is elsewhere. Else boa asks."""
    yield from block.people
    listed_here = {letters(row.name) for row in block.people}
    codes = {entry for row in block.people for entry in row.entries}
    for row in (*block.doubtful, *block.passed_over):
        filled = list(filter(None, row.entries))
        is_doubtful = row in block.doubtful
        if letters(row.name) in staff:
            # Beside her own row, one that is empty or holds other names is not hers.
            if is_doubtful or letters(row.name) not in listed_here:
                listed_here.add(letters(row.name))
                yield row
        elif filled:
            has_days_off = len(filled) < len(row.entries)
            is_likely = (
                is_doubtful and has_days_off and any(e in codes or times_in(e) for e in filled)
            )
            detail = f"its cells are such as {listed(map(quoted, dict.fromkeys(filled)), 3)}"
            question = f"Is this a person's row? {detail[0].upper()}{detail[1:]}." * is_doubtful
            guess, choices = "staff" if is_likely else "skip", ("staff", "skip")
            if checklist.settle(Topic.ROW, row.name, guess, detail, question, choices) != "skip":
                yield row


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
    verdicts: dict[str, str] = {}
    for earlier, later in combinations(grids, 2):
        shared = (min(earlier.last, later.last) - later.first).days + 1
        both = earlier.lines.keys() & later.lines.keys()
        if shared <= 0 or not both or lesser & {earlier.name, later.name}:
            continue
        days = [later.first + timedelta(day) for day in range(shared)]
        cells = [
            (earlier.lines[n].entries[d], later.lines[n].entries[d]) for n in both for d in days
        ]
        if sum(one != other for one, other in cells) <= _MOST_DIFFERENCES * len(cells):
            continue
        in_earlier, in_later = (sum(map(bool, side)) for side in zip(*cells, strict=True))
        is_margin = shared <= _MARGIN and earlier.first != later.first and earlier.last < later.last
        is_other_team = 2 * len(both) < min(len(earlier.lines), len(later.lines))
        is_one_sheet = blocks[earlier.name].canvas is blocks[later.name].canvas
        clashes = sum(bool(one and other) for one, other in cells if one != other)
        is_other_team |= is_one_sheet and clashes <= _MOST_CLASHES * min(in_earlier, in_later)
        # Versions have codes in common. A list of further duties has its own.
        ours, theirs = (set(filter(None, side)) for side in zip(*cells, strict=True))
        is_other_team |= is_one_sheet and ours.isdisjoint(theirs)
        if is_other_team or (is_margin and 2 * in_later < in_earlier):
            for name in both:
                own = {day: earlier.lines[name].entries[day] for day in days}
                fill(later.lines[name], replace(earlier.lines[name], entries=own), may_add=True)
        elif not is_margin:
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
            guess = "skip" if is_plain else verdicts.get(better.name, "")
            verdict = _verdict(worse, better, guess, len(days), checklist)
            verdicts |= {} if is_plain else {better.name: verdict}
            if verdict == "skip":
                lesser.add(worse.name)
            else:
                for name in both:
                    better.lines[name].entries |= {d: worse.lines[name].entries[d] for d in days}
    return [grid for grid in grids if grid.name not in lesser]


def _verdict(grid: Grid, other: Grid, guess: str, days: int, checklist: Checklist) -> str:
    """Only the user can choose between two versions. Her first answer is the `guess` for the rest.

    A sheet with far less in it is one of wishes, and so comes with a guess too.
    """
    detail = f"{other.name} has {counted(days, 'day')} of it too"
    question = f"{detail}, and they differ. Was this one worked ('use'), or the other ('skip')?"
    answer = checklist.settle(
        Topic.GRID, grid.name, guess or "skip", detail, question * (not guess), _USE_OR_SKIP
    )
    if answer.casefold() != "skip":
        return "use"
    checklist.notices.append(f"Where grids differ on the same days, {other.name} was believed.")
    return "skip"
