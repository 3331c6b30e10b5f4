"""Next month's workbook: this month's, with dates, history and balances carried on."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from boa.domains.ward.daily.answers import Answer, indented
from boa.domains.ward.daily.redating import redate
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.balances import closing_balances
from boa.domains.ward.sheets.days import days_column
from boa.domains.ward.sheets.grids import NAME, read_grid
from boa.domains.ward.sheets.period import MAX_DAYS, WEEK
from boa.domains.ward.sheets.problem import EditedWard
from boa.domains.ward.sheets.reader import read_ward
from boa.domains.ward.sheets.roster import Roster, shift_colour
from boa.domains.ward.sheets.spec import WardSpec
from boa.model.arrays import Schedule
from boa.model.errors import InputError
from boa.model.words import counted, listed
from boa.tables import cells, times
from boa.tables.book import Book
from boa.tables.editing import Draft
from boa.tables.pages import GREY, Cell, Styled
from boa.tables.sources import TEXT_FILES
from boa.tables.table import Column

_HISTORY_DAYS = 17 * WEEK
"""The period over which the Working Time Regulations average hours."""
_BALANCES = ("Hours", "Nights", "Weekends")
_SHORTEST_MONTH = 28


@dataclass(frozen=True)
class NextPeriod(Answer):
    path: Path
    first_day: date
    last_day: date
    notices: list[str]

    def details(self) -> Iterator[str]:
        yield from indented(self.notices)


def write_next(
    problem: EditedWard, schedule: Schedule, output: Path, last_day: date | None = None
) -> NextPeriod:
    """Write a copy of the ward's workbook for the days that follow this roster."""
    spec, source = problem.spec, _source(problem)
    period = _next_dates(spec, last_day)
    staff = range(len(problem.original.spec.staff))
    if output.exists() and any(output.samefile(given) for given in problem.inputs):
        raise InputError(f"{output} is an input. Choose another name for the output.")
    book, draft = Book(source), Draft(source)
    draft.check_output(output)
    _move_dates(book, draft, period)
    notices = [*_move_requests(book, draft, spec, period), *_drop_past_rows(book, draft, spec)]
    roster = Roster(spec, schedule.tolist())
    draft.replace_sheet(("Previous", "previous roster", "history"), *_history(roster, staff))
    _carry_balances(book, draft, roster, staff)
    notices += draft.save(output, f"workbook of {spec.name} from {period[0]}")
    notices += _remarks(problem, output)
    span = f"{times.short_date(period[0])} to {times.short_date(period[-1])} {period[-1].year}"
    sentence = f"Wrote {output}, for {span} ({counted(len(period), 'day')})."
    return NextPeriod(sentence, output, period[0], period[-1], notices)


def _source(problem: EditedWard) -> Path:
    if not (files := problem.original.inputs):
        raise InputError("This ward was not read from a workbook, so there is none to copy.")
    return files[0].parent if files[0].suffix.lower() in TEXT_FILES else files[0]


def _next_dates(spec: WardSpec, last_day: date | None) -> list[date]:
    """As many months again or, if the roster is not of whole months, as many days."""
    first, length = spec.dates[-1] + timedelta(1), len(spec.dates)
    # Four weeks from a Monday may happen to be a February. Previous then tells which is meant.
    history = max(map(len, spec.previous))
    by_weeks = length % WEEK == spec.weekday(0) == 0 and history in range(WEEK, _HISTORY_DAYS, WEEK)
    if last_day:
        length = (last_day - first).days + 1
    elif spec.dates[0].day == first.day <= _SHORTEST_MONTH and not by_weeks:
        months = sum(when.day == first.day for when in spec.dates)
        years, month = divmod(first.month - 1 + months, 12)
        length = (first.replace(first.year + years, month + 1) - first).days
    if not 1 <= length <= MAX_DAYS:
        raise InputError(f"Give a last day from {first} to {first + timedelta(MAX_DAYS - 1)}.")
    return [first + timedelta(day) for day in range(length)]


def _move_dates(book: Book, draft: Draft, period: list[date]) -> None:
    columns = [Column("setting"), Column("value", lambda value: value, required=False)]
    ends = {"first day": period[0], "last day": period[-1]}
    for row in book.table("ward", columns, aliases=("settings",)):
        if when := ends.get(cells.key(row["setting"])):
            draft.sheet(row.sheet.title).put(row.index, row.positions["value"], when)


def _move_requests(book: Book, draft: Draft, spec: WardSpec, period: list[date]) -> list[str]:
    table = book.table("requests", [NAME], required=False, grid=True)
    grid = read_grid(book, table, [person.name for person in spec.staff], spec.dates)
    if table.sheet is None or not grid.dates:
        return []
    return redate(grid, draft.sheet(table.sheet.title), period)


def _drop_past_rows(book: Book, draft: Draft, spec: WardSpec) -> Iterator[str]:
    """The rows are emptied and not deleted, so that formulas still point where they did."""
    days = days_column([*map(spec.date_of, spec.holidays)], aliases=("day", "date", "when"))
    for name, anchor in (("cover", "shift"), ("rules", "rule")):
        table = book.table(name, [days, Column(anchor, required=False)], required=False)
        past = [row for row in table if row["days"].ends_by(spec.dates[-1])]
        for row in past:
            for column in (*row.positions.values(), *table.others):
                draft.sheet(row.sheet.title).put(row.index, column, None)
        if past:
            dates = listed(dict.fromkeys(row.typed("days") for row in past))
            yield f"Dropped from {past[0].sheet.title}, as they are past: the rows for {dates}."


def _history(roster: Roster, staff: range) -> tuple[list[Cell], list[list[Cell]]]:
    """The roster as it was worked, after as much of the earlier history as rules may need."""
    spec = roster.spec
    needed = max([_HISTORY_DAYS, *(rule.window or 0 for rule in spec.rules)])
    earlier = min(max(map(len, spec.previous)), max(0, needed - len(spec.dates)))
    days = range(-earlier, len(spec.dates))

    def cell(person: int, day: int) -> Cell:
        if day >= 0:
            return Styled(roster.entry(person, day), roster.colour(person, day))
        shift = spec.previous[person][day] if day in spec.past_days(person) else OFF
        if shift != OFF:
            return Styled(spec.shifts[shift].code, shift_colour(shift))
        entry = spec.absence_entry(person, day)
        return Styled(entry, GREY) if entry else None

    header: list[Cell] = ["Name", *(spec.dates[0] + timedelta(day) for day in days)]
    return header, [[spec.staff[at].name, *(cell(at, day) for day in days)] for at in staff]


def _carry_balances(book: Book, draft: Draft, roster: Roster, staff: range) -> None:
    """Into the user's own rows where they are all there, so that her notes stay beside them."""
    spec, count = roster.spec, len(staff)
    own = replace(spec, staff=spec.staff[:count], previous=spec.previous[:count])
    closing = closing_balances(own, roster.shifts[:count])
    rows = {
        person.name: [round(balance.minutes / 60, 2) + 0, balance.nights, balance.weekends]
        for person, balance in zip(own.staff, closing, strict=True)
    }
    columns = [Column(heading.lower(), required=False) for heading in _BALANCES]
    table = book.table("balances", [NAME, *columns], required=False)
    if table.sheet is None or len(table.positions) <= len(columns) or table.footer:
        draft.replace_sheet(["Balances"], ["Name", *_BALANCES], [[n, *r] for n, r in rows.items()])
        return
    sheet, new_rows = draft.sheet(table.sheet.title), itertools.count(table.end)
    places = {row["name"].casefold(): row.index for row in table.rows if row["name"]}
    for name, amounts in rows.items():
        if (at := places.get(name.casefold())) is None:
            sheet.put(at := next(new_rows), table.positions["name"], name)
        for column, amount in zip(columns, amounts, strict=True):
            sheet.put(at, table.positions[column.name], amount)


def _remarks(problem: EditedWard, output: Path) -> Iterator[str]:
    spec = problem.spec
    if problem.added:
        names = listed(person.name for person in problem.added)
        yield f"Not carried on, as they are not on Staff: {names}."
    try:
        following = read_ward(output).spec
    except InputError as error:
        yield "Before you solve it, open it, mend what is still wrong below, and save it."
        yield from error.faults
        return
    for at, person in enumerate(following.staff):
        if spec.days[-1] in spec.not_employed[at] and not following.is_away(at, 0):
            yield f"{person.name} was unavailable up to the last day. If that goes on, say so."
