"""Settling where the tables are on each sheet: as boa proposes, or as the user marks them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from boa.domains.ward.learning.checklist import Checklist, Topic
from boa.domains.ward.learning.grids import checks, ledger
from boa.domains.ward.learning.grids.blocks import Block, read_marked
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.layout import EXAMPLE, Layout, layouts_in
from boa.domains.ward.learning.grids.proposals import ROLLING, SCATTERED, propose
from boa.domains.ward.learning.grids.titles import mentions
from boa.domains.ward.sheets.period import WEEK
from boa.model.words import listed
from boa.tables.cells import CellError, quoted

_MOST_SHOWN, _NEARLY_ALL = 6, 0.8
_WORDS = ("", "use", "swap", "skip")


@dataclass
class _Sheet:
    canvas: Canvas
    answer: str
    blocks: list[Block] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    is_weak: bool = False
    """Whether it is better left out, if other sheets have a roster."""

    leader: "_Sheet | None" = None
    """The sheet whose answer holds for this one too."""

    @property
    def size(self) -> int:
        return sum(cell != "" for row in self.canvas.rows for cell in row)


def read_sheets(
    canvases: Sequence[Canvas], named: Collection[str], checklist: Checklist
) -> list[Block]:
    """The tables of all the sheets. Whatever else looks like a roster is asked about."""
    sheets = [_sheet(canvas, named, checklist) for canvas in canvases if canvas.width]
    _lend_answers(sheets, named)
    sound = [s for s in sheets if s.blocks and not s.is_weak and s.answer != "skip"]
    _weigh(sheets, sound)
    sure = [block for sheet in sound if not sheet.is_weak for block in sheet.blocks]
    words = ledger.vocabulary(sure)
    blocks, asked = list[Block](), set[object]()
    for sheet in sheets:
        own_file = [s for s in sheets if _file(s) == _file(sheet) and s.answer != "skip"]
        is_lacking = not any(s.blocks for s in own_file)
        is_asked = is_lacking and sheet is max(own_file or [sheet], key=lambda s: s.size)
        if _settle(sheet, bool(sound), sure, is_asked, words, checklist) != "skip":
            blocks += sheet.blocks + _further_tables(sheet, words, named, asked, checklist)
    return blocks


def _weigh(sheets: Sequence[_Sheet], sound: Sequence[_Sheet]) -> None:
    """Judge which sheets are weak by the others."""
    if any(not block.days.is_counted for sheet in sound for block in sheet.blocks):
        for sheet in sound:  # Beside dated rosters, an undated one is mostly a template.
            sheet.is_weak = not sheet.answer and all(b.days.is_counted for b in sheet.blocks)
    plain = [b for s in sound if not (s.doubts or s.is_weak or s.leader) for b in s.blocks]
    codes = ledger.vocabulary([block for block in plain if not block.has_names_in_cells])
    for sheet in (sheet for sheet in sheets if codes and sheet.blocks and not sheet.answer):
        entries = [e for block in sheet.blocks for row in block.people for e in row.entries if e]
        known = sum(entry in codes for entry in entries)
        if sheet.doubts and not any(block.has_names_in_cells for block in sheet.blocks):
            sheet.is_weak |= not known
        elif all(block.has_only_numbers and not block.days.is_counted for block in sheet.blocks):
            sheet.is_weak &= known < _NEARLY_ALL * len(entries)  # Its numbers may be codes.


def _file(sheet: _Sheet) -> object:
    return sheet.canvas.source.file


def _sheet(canvas: Canvas, named: Collection[str], checklist: Checklist) -> _Sheet:
    answer = checklist.told(Topic.SHEET, canvas.name)
    if answer.casefold() not in _WORDS:
        return _Sheet(canvas, answer, _marked(canvas, Topic.SHEET, canvas.name, named, checklist))
    proposal = propose(canvas, named, answer.casefold() == "swap")
    sheet = _Sheet(canvas, answer.casefold(), proposal.blocks)
    if sheet.blocks:
        sheet.doubts = [*sorted(proposal.doubts), *checks.doubts(sheet.blocks)]
        is_figures = all(block.has_only_numbers for block in sheet.blocks)
        is_odd = {SCATTERED, ROLLING, checks.ONCE} & set(sheet.doubts)
        sheet.is_weak = not answer and (is_figures or bool(is_odd))
    return sheet


def _marked(
    canvas: Canvas, topic: Topic, subject: str, named: Collection[str], checklist: Checklist
) -> list[Block]:
    try:
        layouts = layouts_in(checklist.told(topic, subject), len(canvas.rows), canvas.width)
        return read_marked(canvas, layouts, named)
    except CellError as error:
        raise checklist.refusal(topic, subject, str(error)) from None


def _lend_answers(sheets: Sequence[_Sheet], named: Collection[str]) -> None:
    """What holds for one sheet holds for the others that then have mostly the same people."""
    leaders = sorted((s for s in sheets if s.blocks), key=lambda s: not s.answer)
    followers = [sheet for sheet in sheets if not sheet.answer]
    for leader in leaders:
        if leader.leader or not (leader.doubts or leader.answer not in ("", "use", "skip")):
            continue
        followers = [sheet for sheet in followers if sheet is not leader and not sheet.leader]
        for sheet in followers:
            blocks = _read_like(sheet, leader, named)
            found = _names(blocks)
            if 2 * len(found & _names(leader.blocks)) > len(found):
                sheet.blocks, sheet.leader, sheet.is_weak = blocks, leader, leader.is_weak
                sheet.doubts = [doubt for doubt in sheet.doubts if doubt.startswith("The formula")]


def _read_like(sheet: _Sheet, leader: _Sheet, named: Collection[str]) -> list[Block]:
    if leader.answer == "swap":
        return propose(sheet.canvas, named, swaps=True).blocks
    if leader.answer in _WORDS:
        return sheet.blocks if sheet.doubts == leader.doubts else []
    if not sheet.doubts and 2 * len(_names(sheet.blocks) & _names(leader.blocks)) > len(
        _names(sheet.blocks)
    ):
        return []
    try:
        layouts = layouts_in(leader.answer, len(sheet.canvas.rows), sheet.canvas.width)
        return read_marked(sheet.canvas, [each.undated() for each in layouts], named)
    except CellError:
        return []


def _names(blocks: Sequence[Block]) -> set[str]:
    return {row.name for block in blocks for row in block.people}


def _settle(
    sheet: _Sheet,
    has_others: bool,
    sure: Sequence[Block],
    is_asked: bool,
    words: set[str],
    checklist: Checklist,
) -> str:
    guess, choices, question = "use", ["use", "swap", "skip"], ""
    if not sheet.blocks:
        guess, choices = "skip" * (has_others or not is_asked), ["skip"]
        if unread := ledger.unexplained(sheet.canvas, [], words):
            question = f"No roster was found, but {unread.area} has {unread.contents}. "
        elif is_asked:
            question = "No roster was found. "
        question += "If it has one, where are its names, days and duties?" * bool(question)
        if not question:
            checklist.notices.append(f"No roster was found on {sheet.canvas.name}.")
    elif sheet.leader and not sheet.doubts:
        is_skipped = sheet.leader.answer == "skip" or (sheet.is_weak and has_others)
        guess = "skip" if is_skipped else "use"
    elif sheet.is_weak and has_others:
        guess = "skip"
        if not all(_is_summary(block, sure, words) for block in sheet.blocks):
            question = f"It is unlike the other sheets. {_in_words(sheet.blocks)} Is it a roster?"
    elif sheet.doubts:
        question = " ".join([*sheet.doubts, _in_words(sheet.blocks), "Is that right?"])
    detail = " | ".join(map(str, _layouts(sheet.blocks))) or f"to mark it, write such as {EXAMPLE}"
    answer = checklist.settle(
        Topic.SHEET, sheet.canvas.name, guess, detail, question, choices, sheet.size
    )
    if not sheet.blocks and sheet.answer in ("use", "swap"):
        mend = f"No roster was found there. Write skip, or such as: {EXAMPLE}"
        raise checklist.refusal(Topic.SHEET, sheet.canvas.name, mend)
    return answer.casefold() if sheet.blocks else "skip"


def _is_summary(block: Block, rosters: Sequence[Block], codes: set[str]) -> bool:
    """Whether it only has figures about the people or the codes of `rosters`, on their days."""
    days = {day for roster in rosters for day in _headings(roster)}
    names = _names([block])
    return (
        block.has_only_numbers
        and _headings(block) <= days
        and 2 * len(names & (codes | _names(rosters))) >= len(names)
    )


def _headings(block: Block) -> set[object]:
    """With all that tells its month from another."""
    marks, months = block.days.marks, mentions(block.canvas.source.title)
    weekdays = next(iter(block.days.weekdays), [frozenset[int]()] * len(marks))
    return {
        (mark.day, mark.months or (weekday, *months))
        for mark, weekday in zip(marks, weekdays, strict=True)
    }


def _layouts(blocks: Sequence[Block]) -> list[Layout]:
    return list(dict.fromkeys(block.layout for block in blocks))


def _in_words(blocks: Sequence[Block]) -> str:
    """One day in full, for the user to hold against the sheet."""
    block = max(blocks, key=lambda block: len(block.people))
    rows = [*block.people, *block.doubtful]
    days = range(min(WEEK, len(block.days.columns)))
    day = max(days, key=lambda day: sum(bool(row.entries[day]) for row in rows))
    read = (
        f"{quoted(row.name)} has {quoted(row.entries[day])}" for row in rows if row.entries[day]
    )
    column, above = block.days.columns[day], sorted(block.days.rows) or [rows[0].row]
    said = " ".join(dict.fromkeys(block.canvas.text(row, column) for row in above)).strip()
    heading = f"{quoted(said)} " * bool(said) + f"at {block.canvas.cell(above[0], column)}"
    return f"For the day {heading}, boa reads that {listed(read, _MOST_SHOWN) or 'nobody works'}."


def _further_tables(
    sheet: _Sheet, words: set[str], named: Collection[str], asked: set[object], checklist: Checklist
) -> list[Block]:
    """The user may mark what was left unread, and is then asked about whatever is still left.

    Once she passes over some columns, she is not asked about the same on the file's other sheets.
    """
    added, subjects = list[Block](), set[str]()
    words = words or ledger.vocabulary(sheet.blocks)
    while found := ledger.unexplained(sheet.canvas, sheet.blocks + added, words):
        area, contents, size = found
        if (subject := f"{sheet.canvas.name}, {area}") in subjects:
            break
        subjects.add(subject)
        question = (
            f"boa did not read {contents}. If they belong to the roster, where are their names, "
            "days and duties?"
        ) * ((_file(sheet), area.columns) not in asked)
        answer = checklist.settle(
            Topic.UNREAD, subject, "skip", contents * (not question), question, ["skip"], size
        )
        if answer.casefold() == "skip":
            asked.add((_file(sheet), area.columns))
            break
        added += _marked(sheet.canvas, Topic.UNREAD, subject, named, checklist)
    return added
