"""A list may give each date in parts: its year, month and day, or its week and weekday."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date

from boa.domains.ward.learning.grids.canvas import Canvas
from boa.tables.calendar_words import folded, in_english, months_named
from boa.tables.day_headings import weekdays_in

_HEADINGS = {
    "year": r"year|jahr|annee|an+o|jaar|rok|год|年|년",
    "month": r"month|monat|mois|mese?|maand|miesiac|месяц|月|월",
    "week": r"(week|woche|semaine|semana|settimana|tydzien|неделя|週|周)(no|nr|number)?|kw|wk",
    "day": r"(week)?day|tag|jour|dia|giorno|dag|dzien|день|日|일",
}
_TOP = 10
"""The rows among which the headings are."""


def with_whole_dates(sheet: Canvas) -> tuple[Canvas, bool]:
    """With the dates in the column of days, and whether their year had to be guessed."""
    for row in range(min(_TOP, len(sheet.rows))):
        words = list(map(folded, sheet.texts(row, range(len(sheet.rows[row])))))
        columns = {
            part: at
            for part, form in _HEADINGS.items()
            for at, word in enumerate(words)
            if re.fullmatch(form, word)
        }
        if "day" in columns and columns.keys() & {"month", "week"}:
            lines = range(row + 1, len(sheet.rows))
            cells = {part: sheet.turned.texts(at, lines) for part, at in columns.items()}
            dates = _dates(cells)
            if 2 * sum(map(bool, dates)) > len(lines):
                rows = [list(own) for own in sheet.rows]
                for line, when in zip(lines, dates, strict=True):
                    for part, at in columns.items() if when else ():
                        rows[line][at : at + 1] = [when if when and part == "day" else ""]
                return replace(sheet, cells=replace(sheet.cells, rows=rows)), "year" not in cells
    return sheet, False


def _dates(cells: dict[str, list[str]]) -> list[date | None]:
    dates: list[date | None] = [None] * len(cells["day"])
    for at, day in enumerate(cells["day"]):
        said = {part: own[at] for part, own in cells.items()}
        with suppress(ValueError, KeyError, OverflowError):
            year = int(said.get("year", date.today().year - 1))
            if "week" in said and not day.isdigit():
                week = int(re.sub(r"\D", "", said["week"]))
                dates[at] = date.fromisocalendar(
                    year, week, min(weekdays_in(next(iter(in_english(day)), day))) + 1
                )
            else:
                month = min(months_named(said["month"]) or [int(said["month"])])
                dates[at] = date(year, month, int(day))
    return dates
