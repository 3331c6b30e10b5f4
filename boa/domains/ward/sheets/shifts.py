"""The sheet Shifts."""

import re
from dataclasses import replace

from boa.domains.ward.sheets.names import LEAVE, any_of
from boa.domains.ward.sheets.parts import NOMINAL_SHIFT, Shift
from boa.tables import cells, times
from boa.tables.book import Book
from boa.tables.oddities import ask_about_early_time, says_half_of_day
from boa.tables.table import Column, Row, Table
from boa.tables.times import MINUTES_IN_DAY

MAX_SHIFTS = 60

_HALF_A_DAY = 12 * 60
_LONGEST_USUAL_SHIFT = 18 * 60
_EARLIEST_USUAL_START = 5 * 60
_DEAD_OF_NIGHT = 3 * 60
_NO_SHIFT = ("none", "no", "-")


def read_shifts(book: Book) -> dict[int, Shift]:
    paid = times.duration("hours", 0, MINUTES_IN_DAY)
    columns = [
        Column("code", aliases=("shift", "shift code"), unique=True),
        Column("name", aliases=("description", "shift name"), required=False, label=True),
        Column("start", times.clock, aliases=("from", "start time"), required=False),
        Column("end", times.clock, aliases=("to", "finish", "end time"), required=False),
        Column(
            "paid hours",
            paid,
            aliases=("hours", "paid", "hours paid"),
            related=("break", "unpaid", "meal break"),
            required=False,
        ),
        Column("night", cells.yes_no, aliases=("night shift",), required=False),
        Column("counts as", aliases=("counts for", "counts towards"), required=False),
        Column("role of", required=False),
    ]
    table = book.table("shifts", columns)
    check_size(book, table, "shifts", MAX_SHIFTS)
    by_24_hours = any((row[end] or 0) >= 13 * 60 for row in table.rows for end in ("start", "end"))
    _check_time_columns(table)
    early = [row for row in table if row["start"] in range(_EARLIEST_USUAL_START)]
    if not (by_24_hours and len(early) > 2):  # Else shifts start right round the clock.
        for row in early:
            ask_about_early_time(row, "start", _EARLIEST_USUAL_START)
    rows = dict(enumerate((row for row in table.rows if row["code"] is not None), 1))
    shifts = {at: _shift(row, by_24_hours) for at, row in rows.items()}
    return {at: _related(at, rows, shifts) for at in rows}


def _check_time_columns(table: Table) -> None:
    """Times under another heading must not leave the shifts without any."""
    absent = [name for name in ("start", "end") if name not in table.positions]
    if table.sheet is None or not table.found or not absent:
        return
    values = (table.sheet.value(row.index, at) for row in table.rows for at in table.others)
    if len(absent) == 1 or any(re.search(r"\d", cells.text(value)) for value in values):
        for name in absent:
            message = f"There is no column '{name}'. Add it, or correct its heading."
            table.sheet.fault(table.header, len(table.sheet.rows[table.header]), message)


def _shift(row: Row, by_24_hours: bool) -> Shift:
    code, paid = row["code"], row["paid hours"]
    name, empty = row["name"] or code, [end for end in ("start", "end") if not row.typed(end)]
    if code.casefold() == "leave":
        row.fault("code", "Leave is not a shift. Delete this row, and write it in Requests.")
    elif len(empty) > 1:
        if code.casefold() in (*LEAVE, "off", "day off"):
            doubt = "Time off is not a shift. Delete this row, and write it in Requests."
            row.ask("code", doubt, f"{code} is a shift")
        nominal = NOMINAL_SHIFT if paid is None else paid
        return Shift(code, name, 0, 0, nominal, bool(row["night"]), has_hours=paid is not None)
    elif empty and empty[0] in row.positions:
        row.fault(empty[0], f"'{empty[0]}' is empty. Fill it in, or delete the row.")
    start = (row["start"] or 0) % MINUTES_IN_DAY
    length = ((row["end"] or 0) - start) % MINUTES_IN_DAY or MINUTES_IN_DAY
    if row.sound and not empty:
        _ask_about_times(row, length, by_24_hours)
    night = (_DEAD_OF_NIGHT - start) % MINUTES_IN_DAY < length
    night = night if row["night"] is None else row["night"]
    return Shift(code, name, start, start + length, length if paid is None else paid, night)


def _related(at: int, rows: dict[int, Row], shifts: dict[int, Shift]) -> Shift:
    """The shift, with what its row says of the others. A role takes the times of its shift."""
    row, shift = rows[at], shifts[at]
    codes = {other.code: number for number, other in shifts.items() if number != at}
    sets = dict.fromkeys(_NO_SHIFT, frozenset[int]()) | {
        c: frozenset([n]) for c, n in codes.items()
    }
    shift = replace(shift, counts_as=row.read("counts as", any_of(sets, "another shift", ",;|/")))
    if (role_of := row.read("role of", cells.choice(codes, "another shift"))) is None:
        return shift
    if rows[role_of]["role of"] is not None:
        row.fault("role of", f"{shifts[role_of].code} is a role itself. Name a plain shift.")
    if not shift.is_timed:
        base, own_pay = shifts[role_of], shift.has_hours
        shift = replace(
            shift,
            start=base.start,
            end=base.end,
            paid=shift.paid if own_pay else base.paid,
            has_hours=own_pay or base.has_hours,
            night=base.night if row["night"] is None else row["night"],
        )
    return replace(shift, role_of=role_of)


def _ask_about_times(row: Row, length: int, by_24_hours: bool) -> None:
    """On the twelve-hour clock, 7:30 to 3:30 is a shift of 8 hours and not of 20."""
    code, paid, hours = row["code"], row["paid hours"], f"{length / 60:.4g} hours"
    if length == MINUTES_IN_DAY:
        doubtful = row["start"] < 60 or (not by_24_hours and row["start"] < 13 * 60)
    else:
        both_early = 60 <= row["end"] < row["start"] < 13 * 60
        doubtful = both_early or length > _LONGEST_USUAL_SHIFT
    paid_as_long = paid is not None and paid > length - _HALF_A_DAY
    if doubtful and not (paid_as_long or says_half_of_day(row, "end")):
        row.ask(
            "end",
            f"From {row.typed('start')} to {row.typed('end')} is {hours}. "
            "Use the 24-hour clock, such as 15:30 for half past three. Time off is not a shift.",
            f"shift {code} lasts {hours}",
        )
    if paid is None:
        return
    typed = row.typed("paid hours")
    if paid > length + 60:  # A night may be paid a little extra.
        doubt = f"The shift lasts {hours}, but is paid for more. Check its times."
    elif clock_like := re.fullmatch(r"(\d+)[.,](15|30?|45)", typed):
        meant = f"{clock_like[1]}:{clock_like[2]:0<2}"
        doubt = f"{cells.quoted(typed)} is read as a decimal. For hours and minutes, write {meant}."
    else:
        return
    row.ask("paid hours", doubt, f"shift {code} is paid {typed} hours")


def check_size(book: Book, table: Table, what: str, limit: int) -> None:
    if table.sheet is not None and table.found and not table.rows:
        table.sheet.fault(table.header + 1, 0, f"There are no {what}. Add a row for each.")
    if len(table.rows) > limit:
        table.rows[limit].fault("", f"The limit is {limit:,} {what}. Split the ward.")
        book.check()
