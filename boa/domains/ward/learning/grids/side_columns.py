"""The columns beside a grid: which holds the names, and which the grades."""

import re
from collections.abc import Sequence
from itertools import pairwise

from boa.domains.ward.learning.grids.canvas import Canvas
from boa.domains.ward.learning.grids.day_rows import DayRow
from boa.tables.calendar_words import folded

_NAME_HEADINGS = re.compile(
    r"name|nom|naam|namn|navn|nimi|nazwisko|imie|jmeno|prijmeni|apellido|фио|фамилия|имя|ονομα"
    r"|氏名|名前|姓名|^[姓名]$|이름|성명|اسم|שם|ชื่อ|नाम|hoten|soyad"
)
_PEOPLE = re.compile(
    r"employee|staff|nurse|person|worker|who|mitarbeiter|empleado|agent|doctor|driver|fahrer"
    r"|medico|medecin|arzt|colaborador|funcionario|dipendente|pracownik|сотрудник|人员|人員|职员|员工"
)
_DUTIES = re.compile(
    r"shift|duty|(?<![a-z])(turn[oi]?s?|poste?|task|servi[cz]\w+)\b|\bcode|dienst|schicht|zmiana|vardiya|смена"
    r"|班|勤|근무"
)
_GRADE_HEADINGS = ("band", "grade", "level")
_GRADE = re.compile(r"grade|band|role|position|skill|rank|pgy")
_LEAST_FILLED = 0.8
"""A grade is given for nearly everyone. A column with a few remarks may be private."""
_LEAST_DISTINCT = 0.7
_MOST_CORNER_DATES = 3


def is_name_heading(words: str) -> bool:
    return bool(_NAME_HEADINGS.search(folded(words)))


def heads_people(words: str) -> bool:
    return is_name_heading(words) or bool(_PEOPLE.search(folded(words)))


def heads_duties(words: str) -> bool:
    """So does "Shift name", but not "Employee code"."""
    return bool(_DUTIES.search(words.casefold())) and not _PEOPLE.search(folded(words))


def beside(canvas: Canvas, days: DayRow, names: range) -> range:
    """The columns between the days and the edge, or an earlier table's days, that hold `names`."""
    if names and names.start >= days.extent.stop:
        return range(days.extent.stop, canvas.width)
    numbered = (
        at
        for at in range(names.start)
        if any(re.search(r"\d", canvas.text(row, at)) for row in days.rows)
    )
    earlier = list(numbered)
    return range(earlier[-1] + 1 if len(earlier) > _MOST_CORNER_DATES else 0, days.extent.start)


def has_names(canvas: Canvas, rows: Sequence[int], columns: range) -> bool:
    for column in columns:
        cells = [cell for row in rows if (cell := canvas.text(row, column))]
        if len(set(filter(_is_worded, cells))) > max(1, len(cells) // 2):
            return True
    return False


def name_columns(
    canvas: Canvas, rows: Sequence[int], side: Sequence[int], headings: range
) -> list[int]:
    """The column of names or, where first and last names are apart, the two.

    Args:
        canvas: The sheet.
        rows: Those with entries.
        side: The columns to choose from.
        headings: The rows that may head them.
    """
    cells = {at: [cell for row in rows if (cell := canvas.text(row, at))] for at in side}
    headed = {at for at in side if is_name_heading(_heading(canvas, headings, at))}

    def promise(at: int) -> float:
        """Names are better than staff numbers, and those than 1, 2, 3. Grades repeat."""
        distinct = set(cells[at])
        words = sum(1 + (not re.search(r"\d", c)) for c in distinct if _is_worded(c))
        is_serial = distinct <= set(map(str, range(len(rows) + 2)))
        merit = (words + len(distinct) / (4 if is_serial else 2)) * (1.5 if at in headed else 1)
        return merit * len(distinct) / max(1, len(cells[at]))

    if not any(cells.values()):
        return []
    best = max(side, key=promise)

    def is_half_of_name(at: int) -> bool:
        plain = {cell for cell in cells[at] if _is_worded(cell) and not re.search(r"\d", cell)}
        single = sum(" " not in cell for cell in cells[at]) >= _LEAST_DISTINCT * len(cells[at])
        varied = len(plain) > max(5, _LEAST_DISTINCT * len(cells[best]))
        is_login = 2 * sum(map(str.islower, cells[at])) > len(cells[at])
        return at in headed or (not headed and single and varied and not is_login)

    for pair in pairwise(side):
        if best in pair and pair[1] == pair[0] + 1 and all(map(is_half_of_name, pair)):
            return list(pair)
    return [best]


def grades(
    canvas: Canvas, rows: Sequence[int], columns: Sequence[int], headings: range
) -> list[list[str]]:
    """For each person's row, its words in the columns that sort the staff into a few kinds."""
    shown = {
        (row, left): canvas.text(top, left)
        for (top, left), (bottom, _) in canvas.cells.merged
        if left in columns
        for row in rows
        if top <= row <= bottom
    }
    found: list[list[str]] = [[] for _ in rows]
    for at in columns:
        cells = [shown.get((row, at)) or canvas.text(row, at) for row in rows]
        heading = _heading(canvas, headings, at)
        if folded(heading) in _GRADE_HEADINGS:
            cells = [f"{heading} {cell}" if cell.isdigit() else cell for cell in cells]
        worded = [cell for cell in cells if re.match(r"[^\W\d]", cell)]
        if len(worded) >= _LEAST_FILLED * len(rows) and 1 < len(set(worded)) <= len(rows) / 2:
            for own, cell in zip(found, cells, strict=True):
                own += [cell] * (cell in worded)
    return found


def grades_in_list(canvas: Canvas, names: range, columns: range) -> dict[str, list[str]]:
    """By name, what an export has under a heading such as "Grade", if it stays with the person."""
    found: dict[str, list[str]] = {}
    who = [" ".join(filter(None, (canvas.text(row, at) for row in names))) for at in columns]
    for row in range(len(canvas.rows)):
        cells = canvas.texts(row, columns)
        if _GRADE.search(folded(heading_in_list(canvas, row, columns))) and follows(cells, who):
            for name, grade in dict(zip(who, cells, strict=True)).items():
                found.setdefault(name, []).extend(filter(None, [grade]))
    return found


def heading_in_list(canvas: Canvas, row: int, lines: range) -> str:
    """Of one of an export's columns. An empty line may stand under its headings."""
    above = (at for at in reversed(range(lines.start)) if canvas.turned.rows[at])
    return canvas.text(row, next(above, -1))


def follows(cells: Sequence[str], keys: Sequence[object]) -> bool:
    """Whether nearly every key has only one value."""
    return 0.9 * len(set(zip(keys, cells, strict=True))) <= len(set(keys))


def _heading(canvas: Canvas, rows: range, column: int) -> str:
    return next((cell for row in reversed(rows) if (cell := canvas.text(row, column))), "")


def _is_worded(cell: str) -> bool:
    return any(map(str.isalpha, cell))
