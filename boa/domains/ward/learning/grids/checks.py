"""Independent signs that a sheet was misread. Each becomes a question."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from boa.domains.ward.learning.codes import Meaning, times_in, worded_meaning
from boa.domains.ward.learning.grids.blocks import Block
from boa.domains.ward.learning.grids.side_columns import heading_in_list, heads_people
from boa.domains.ward.learning.grids.staff_rows import is_note, is_number, is_total
from boa.tables.cells import Uncomputed, is_prose, quoted
from boa.tables.day_headings import weekdays_in

_FEW = 3
_VACANCY = re.compile(
    r"\b(vacan\w*|vago|vakant|tb[acd]|gaps?|locums?|unassigned|unfilled|open shifts?|n\.n)\b|^\?+$",
    re.IGNORECASE,
)
_LEAST_WRONG = 0.5
"""Of the days, for a total to show more than a slip of the planner's."""
_MOST_RARE, _LONG_BREAK = 0.5, 25
REMARK = "a remark"
ONCE = "Most of the names come only once, or look like remarks."


def odd_name(name: str, codes: Collection[str]) -> str:
    """Why a row may be nobody's, by its name."""
    if _VACANCY.search(name) and len(name.split()) <= 2:
        return "a post that nobody holds"
    if (name in codes and len(name) < 5 and not name.isdigit()) or times_in(name):
        return "a duty"
    words, meaning = name.split(), worded_meaning(name)
    is_worded = all(map(worded_meaning, words)) or meaning not in (None, Meaning.WORK)
    if is_worded and len(words) <= 2 < len(name):
        return "a duty"
    is_weekday = len(name) > 5 and weekdays_in(name)
    is_heading = (is_total(name) and len(words) == 1) or is_note(name) or is_weekday
    return "a heading" if is_heading else REMARK * (is_prose(name) and len(words) > 5)


def doubts(blocks: Sequence[Block]) -> Iterator[str]:
    """About one sheet's tables, in a sentence each."""
    rows = [row for block in blocks for row in block.people]
    entries = Counter(entry for row in rows for entry in row.entries if entry)
    failed = (
        block.canvas.cell(row.row, at)
        for block in blocks
        for row in block.people
        for at, entry in zip(block.days.columns, row.entries, strict=True)
        if isinstance(entry, Uncomputed)
    )
    if place := next(failed, ""):
        yield (
            f"The formula in {place} has failed or has no saved value, so that day is not known. "
            "To have it read, recalculate the file and save it."
        )
    for dates in (block.days.dates for block in blocks):
        for at, (earlier, later) in enumerate(pairwise(dates), 1):
            if (later - earlier).days > _LONG_BREAK and min(at, len(dates) - at) <= len(dates) / 10:
                yield f"There is no date between {earlier} and {later}, so one may be mistyped."
    names = {row.name for row in rows}
    # An export's headings may have been taken for its people.
    if 0 < len(names) < _FEW and any(len(s) > 1 for b in blocks for s in b.days.spans):
        yield "It has only one or two people."
    if sum(odd_name(name, entries) not in ("", REMARK) for name in names) > len(names) / 2:
        yield "Most of the names look like duties or headings."
    uses = Counter(
        r.name for b in blocks if b.has_names_in_cells for r in b.people for e in r.entries if e
    )
    if sum(count == 1 or is_prose(name) for name, count in uses.items()) > _MOST_RARE * len(uses):
        yield ONCE
    rare = sum(count == 1 and not times_in(entry) for entry, count in entries.items())
    if rare > _MOST_RARE * entries.total():
        yield "Hardly any duty comes twice."
    if (
        sum(n for entry, n in entries.items() if is_number(entry) and not times_in(entry))
        > (entries.total() / 2)
        and sum(map(is_number, entries)) > 8
    ):
        yield "The cells are mostly numbers, which may be hours or totals."
    yield from list(filter(None, map(_wrong_total, blocks)))[:1]
    yield from list(filter(None, map(_lack_of_evidence, blocks)))[:1]
    for one, other in pairwise(blocks):
        is_beside = one.days.rows == other.days.rows and one.days.marks != other.days.marks
        if is_beside and _names(one).isdisjoint(_names(other)) and not one.has_names_in_cells:
            yield "Its later days seem to have other people."
            break


def _names(block: Block) -> set[str]:
    return {row.name for row in block.people}


def _lack_of_evidence(block: Block) -> str:
    """A reading goes unconfirmed only if the table itself bears it out."""
    canvas, days = block.canvas, block.days
    if not block.has_names_in_cells:
        # People share their codes, but a post has other people than the next.
        columns = zip(*(row.entries for row in block.people), strict=True)
        each = [Counter(filter(None, day)) for day in columns]
        plain = sum(n for day in each for code, n in day.items() if n > 1 or _is_plain(code))
        if 2 * plain < sum(day.total() for day in each):
            return "Hardly anyone shares a code on any day."
        is_serial = "1" in _names(block) and all(map(str.isdigit, _names(block)))
        return "Its people are only numbered." * is_serial
    if block.is_export:
        rows = (block.layout.turned() if canvas.is_turned else block.layout).names
        heading = heading_in_list(canvas, rows.rows[0], days.extent) if rows else ""
        return "No heading says where its names are." * (not heads_people(heading))
    return "It seems to have names in its cells."  # Nothing in such a list can bear that out.


def _is_plain(code: str) -> bool:
    return len(code) == 1 or bool(times_in(code) or worded_meaning(code))


def _wrong_total(block: Block) -> str:
    """A row that counts a code shows whether everyone was found."""
    days = [Counter(day) for day in zip(*(row.entries for row in block.people), strict=True)]
    for row in block.passed_over:
        totals = zip(row.entries, days, strict=False)
        pairs = [(int(total), day[row.name]) for total, day in totals if total.isdecimal()]
        short = [(total, found) for total, found in pairs if total > found > 0]
        if len(short) > max(_FEW, _LEAST_WRONG * len(pairs)):
            place = block.canvas.cell(row.row, block.days.columns[0])
            return (
                f"The totals from {place} count more people on {quoted(row.name)} than boa found, "
                "such as {} against {}.".format(*short[0])
            )
    return ""
