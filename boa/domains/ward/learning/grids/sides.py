"""Whether a table's cells hold people and its margin duties, or the other way round."""

import re
from collections import Counter
from collections.abc import Container

from boa.domains.ward.learning.codes import Meaning, times_in, worded_meaning
from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.day_rows import DayRow
from boa.domains.ward.learning.grids.duties import NamesInCells, are_initials, is_name
from boa.domains.ward.learning.grids.layout import Area
from boa.domains.ward.learning.grids.side_columns import heads_duties, heads_people
from boa.domains.ward.learning.grids.staff_rows import is_number

_MOST_REPEATS = 0.35
"""Of a day's words. Few people have two duties in a day, but many have one code."""
_MOST_SHIFTS = 0.1
"""Of the cells. If more have words such as "night", they all hold duties."""
_WORD = re.compile(r"[^\W\d]{3}|[^\W\d\x00-\u2e7f]{2}")


def has_people_in_cells(
    canvas: Canvas, days: DayRow, body: Area, margin: Area | None, known: Container[str]
) -> tuple[bool, bool]:
    """Whether it has, and whether that is sure. `known` names stand in earlier tables' cells."""
    columns = margin.columns if margin else ()
    filled = Counter(cell for row in body.rows for cell in canvas.texts(row, body.columns))
    cells = Counter({cell: n for cell, n in filled.items() if any(map(str.isalpha, cell))})
    used = [row for row in body.rows if canvas.label(row, body.columns)]
    rows = range(body.rows.start, max(used, default=0) + 1)  # A key may stand below.
    labels = {canvas.label(row, columns) for row in rows} - {""}
    are_duties = not labels or 3 * sum(map(_names_duty, labels)) > len(labels)
    timed = {cell for cell in cells if times_in(cell) and not is_name(re.split(r" ?\d", cell)[0])}
    wordy = set(filter(_WORD.search, cells)) - timed
    is_wordy = 2 * sum(cells[cell] for cell in wordy) > cells.total()
    figures = sum(
        n
        for cell, n in filled.items()
        if cell in timed or (cell not in cells and (is_number(cell) or times_in(cell)))
    )
    shifts = sum(n for cell, n in cells.items() if worded_meaning(cell) is Meaning.WORK)
    codes = sum(cells[cell] for cell in (*timed, *filter(worded_meaning, wordy)))
    few = _MOST_SHIFTS * cells.total()
    if (
        not cells
        or figures > sum(cells[cell] for cell in cells if cell not in timed)
        or shifts > few
    ):
        return False, True
    if are_initials(cells) and len({word for c in cells for word in c.split()}) > len(labels):
        return True, False
    if not are_duties and (codes > few or not is_wordy):
        return False, True

    found = NamesInCells(canvas, days, body, [margin] if margin else [], known)
    uses = Counter({person.name: sum(map(bool, person.entries)) for person in found.people})
    remarks = sum(sum(map(bool, row.entries)) for row in found.passed_over)
    are_plain = sum(n for name, n in uses.items() if is_name(name)) > 0.8 * uses.total()
    are_many = are_plain and sum(count > 1 for count in uses.values()) > len(labels)
    are_known = 2 * sum(n for name, n in uses.items() if name in known) > uses.total()
    if are_known or (are_many and 2 * sum("," in cell for cell in cells) > len(cells)):
        return True, True
    if found.repeats > _MOST_REPEATS or remarks > uses.total() / 4:
        return not labels and is_wordy, not (are_duties and is_wordy)
    if not labels or (are_duties and is_wordy):
        are_headed = len({row for row, *_ in found.cells}) > 1
        # Beside a line headed "Name", the others may be her department or her telephone.
        return is_wordy, is_wordy and (len(set(map(heads_people, labels))) < 2 or not are_headed)
    corner = " ".join(canvas.label(row, columns) for row in days.rows)
    has_posts = sum(worded_meaning(label) is Meaning.WORK for label in labels) > 2
    if (
        are_plain
        and not are_many
        and not heads_people(corner)
        and (has_posts or len(uses) > 3 * len(labels))
    ):
        return True, False
    if heads_people(corner) or (len(labels) > len(uses) and not are_duties):
        return False, True
    if heads_duties(corner) or are_duties:
        return True, are_many
    return are_many, are_many and len(uses) > 4 * len(labels)


def _names_duty(label: str) -> bool:
    is_heading = (heads_people(label) or heads_duties(label)) and not re.search(r"\d", label)
    is_letter = len(label) == 1 and label.isascii() and label.isalpha()
    is_worded = (is_heading or worded_meaning(label)) and len(label.split()) <= 3
    return bool(is_worded or is_letter or times_in(label))
