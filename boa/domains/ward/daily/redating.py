"""Moving the sheet Requests on to later dates, in the layout that its owner gave it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date

from boa.domains.ward.sheets.grids import StaffGrid
from boa.tables import times
from boa.tables.cells import Value, text
from boa.tables.day_headings import weekdays_in
from boa.tables.editing import SheetDraft
from boa.tables.sheet import Sheet

_MONTH_AND_YEAR = re.compile(
    rf"\b({'|'.join(f'{m[:3]}(?:{m[3:]})?' for m in times.MONTHS)})\b( \d{{4}})?", re.IGNORECASE
)


def redate(grid: StaffGrid, draft: SheetDraft, period: Sequence[date]) -> list[str]:
    """Give the grid these dates and any later ones that it has, with their entries.

    Returns:
        Notices of what the owner should check.
    """
    sheet = grid.table.sheet
    assert sheet is not None
    dates = sorted({*period, *(when for when in grid.dates if when >= period[0])})
    columns, notices = sorted(grid.dates.values()), []
    headings = _heading_rows(sheet, grid)
    rows = sorted(grid.rows.values())
    kept = {
        (row, when): (sheet.value(row, column), draft.look(row, column))
        for when, column in grid.dates.items()
        for row in (*headings, *rows)
        if when >= period[0]
    }
    if any(draft.is_formula(row, column) for row in rows for column in columns):
        notices.append(f"Formulas under the dates of '{sheet.title}' were replaced by values.")
    usual = {row: _usual_looks(sheet, draft, grid, row, row in rows) for row in (*headings, *rows)}
    _rename_months(sheet, draft, grid, min(headings, default=0), dates)
    if (lacking := len(dates) - len(columns)) > 0:
        draft.add_columns(columns[-1], lacking)
        columns += range(columns[-1] + 1, columns[-1] + 1 + lacking)
    for column, when in zip(columns, dates, strict=False):
        for row, looks in usual.items():
            value, look = kept.get((row, when), ("", None))
            draft.give_look(row, column, look or looks[when.weekday()], with_comment=bool(look))
            draft.put(row, column, headings[row](when) if row in headings else value)
    for column in columns[len(dates) :]:
        for row in range(min(headings, default=0), len(sheet.rows)):
            draft.give_look(row, column, (None, None))
            draft.put(row, column, None)
    return notices


def _heading_rows(sheet: Sheet, grid: StaffGrid) -> dict[int, Callable[[date], Value]]:
    """Each row of dates or of weekdays, with how it would head a date."""
    header, found = grid.table.header, dict[int, Callable[[date], Value]]()
    for row in range(max(0, header - 1), min(header + 2, len(sheet.rows))):
        cells = {when: sheet.value(row, column) for when, column in grid.dates.items()}
        if row in grid.rows.values() or "" in cells.values():
            continue
        if all(
            re.search(rf"(?<!\d)0?{w.day}(?!\d)|^\d{{5,8}}$", text(v)) for w, v in cells.items()
        ):
            found[row] = lambda when: when
        elif words := _weekday_words(cells):
            found[row] = lambda when, words=words: words[when.weekday()]  # type: ignore[misc]
    return found or {header: lambda when: when}


def _weekday_words(cells: dict[date, Value]) -> list[Value]:
    """The row's own word for each weekday, in whatever language, if it is a row of weekdays."""
    words = {when.weekday(): value for when, value in cells.items()}
    repeats = all(words[when.weekday()] == value for when, value in cells.items())
    in_english = all(day in weekdays_in(word) for day, word in words.items())
    if not (repeats and (in_english or len(set(words.values())) > 2)):
        return []
    return [words.get(day, name[:3]) for day, name in enumerate(times.WEEKDAYS)]


def _usual_looks(
    sheet: Sheet, draft: SheetDraft, grid: StaffGrid, row: int, is_person: bool
) -> list[object]:
    """By weekday, so that shaded weekends move along and the colours of past leave do not."""
    plain = {w: c for w, c in grid.dates.items() if not is_person or sheet.value(row, c) == ""}

    def commonest(columns: list[int]) -> object:
        looks = [draft.look(row, column) for column in columns]
        styles = Counter(tuple(look[0] or ()) for look in looks)
        return max(looks, key=lambda look: styles[tuple(look[0] or ())], default=(None, None))

    return [
        commonest([c for when, c in plain.items() if when.weekday() == day] or [*plain.values()])
        for day in range(7)
    ]


def _rename_months(
    sheet: Sheet, draft: SheetDraft, grid: StaffGrid, top: int, dates: Sequence[date]
) -> None:
    """In the titles above the grid."""
    columns = sorted(grid.dates.values())
    months = {times.MONTHS[when.month - 1][:3] for when in grid.dates}
    for row, cells in enumerate(sheet.rows[:top]):
        for column, cell in enumerate(cells):
            found = list(_MONTH_AND_YEAR.finditer(cell)) if isinstance(cell, str) else []
            if len(found) != 1 or found[0][1][:3].title() not in months or found[0][1] == "may":
                continue
            when = dates[min(sum(at < column for at in columns), len(dates) - 1)]
            name = times.MONTHS[when.month - 1] + f" {when.year}" * bool(found[0][2])
            if not draft.is_formula(row, column):
                draft.retype(row, column, _MONTH_AND_YEAR.sub(name, text(cell)))
