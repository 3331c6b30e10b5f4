"""The sheet Style, and what it costs to depart from the draft that is drawn from it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from boa.domains.ward.model import OFF, Ward
from boa.domains.ward.prices import Price, Prices
from boa.domains.ward.sheets.days import days_column
from boa.domains.ward.sheets.parts import Shift
from boa.domains.ward.sheets.spec import WardSpec
from boa.domains.ward.sheets.staff import Staff
from boa.domains.ward.style.draft import Setting, draft
from boa.domains.ward.style.odds import SAME, Cue, Odds, Parent, Style
from boa.model.words import listed
from boa.tables import cells
from boa.tables.book import Book
from boa.tables.cells import CellError, Reader, Value
from boa.tables.table import Column

MAX_ROWS = 50_000
LEAST_ODDS, MOST_ODDS = 0.0001, 10_000
OTHER_FAMILY, OTHER_CODE = 20, 4
"""The points for a cell that differs from the draft."""
_FORMS = {
    parent: re.compile(
        re.sub(r"\{(\w+)\}", r"(?P<\1>.+)", parent.value.replace("{number}", r"(?P<number>\d\d?)"))
        .replace("days", "days?")
        .replace("shifts", "shifts?")
    )
    for parent in Parent
}


def read_style(book: Book, staff: Staff, shifts: Mapping[int, Shift], notices: list[str]) -> Style:
    """A row about someone who is no longer on Staff is passed over."""
    codes = {"off": OFF} | {shift.code: at for at, shift in shifts.items()}
    columns = [
        Column("who", required=False, default=""),
        days_column(()),
        Column("after", required=False),
        Column("shift", cells.choice({"same": SAME} | codes, "a shift, 'off' or 'same'")),
        Column("odds", cells.number(LEAST_ODDS, MOST_ODDS), required=False, default=1),
        Column("share", cells.number(0, 1), required=False),
    ]
    table = book.table("style", columns, required=False)
    if len(table.rows) > MAX_ROWS:
        table.rows[MAX_ROWS].fault("shift", f"The limit is {MAX_ROWS:,} rows. Drop some.")
        return []
    teams = {name.casefold(): sorted(team) for name, team in staff.teams.items()}
    read_cue = cache(
        _cue_reader(codes, {p.name.casefold(): at for at, p in enumerate(staff.people)})
    )
    odds, strangers = [], dict[str, None]()
    for row in table:
        cue, weekdays = row.read("after", read_cue) if row["after"] else Cue(), row["days"].weekdays
        if not weekdays:
            row.fault("days", "A style holds on weekdays, and not on dates. Write such as Mon-Fri.")
        if row["who"] and row["who"].casefold() not in teams:
            strangers[row["who"]] = None
        elif cue is not None and cue.name >= 0:
            if (cue.parent is Parent.ROTATION) != (row["shift"] == SAME):
                row.fault("shift", "'same' goes with such as: the shift of Ada, 7 days before")
            people = teams[row["who"].casefold()] if row["who"] else [None]
            for person in people:
                days = [None] if len(weekdays) == 7 else sorted(weekdays)
                odds += [
                    Odds(person, d, cue, row["shift"], row["odds"], row["share"]) for d in days
                ]
    if strangers:
        notices.append(f"On the sheet Style but not on the staff: {listed(strangers, 20)}.")
    return odds


def _cue_reader(codes: Mapping[str, int], people: Mapping[str, int]) -> Reader[Cue]:
    def read(value: Value) -> Cue:
        for parent, form in _FORMS.items():
            if found := form.fullmatch(cells.text(value)):
                said = found.groupdict()
                shift, then = (codes.get(said.get(part, "off")) for part in ("shift", "then"))
                number = int(said.get("number", 0))
                is_timely = number or parent not in (Parent.EARLIER, Parent.ROTATION)
                if shift is not None and then is not None and is_timely:
                    name = people.get(said["name"].casefold(), -1) if "name" in said else 0
                    return Cue(parent, shift, number, then, name)
        raise CellError(
            f"{cells.quoted(value)} is not understood. Write a shift's code, or such as "
            "'E then off' or '3 days of work'."
        )

    return read


def with_draft(spec: WardSpec, style: Style, ward: Ward) -> WardSpec:
    """It is drawn once, so that trying a swap or a hire does not draw another."""
    people = range(len(spec.staff))
    worth = np.array([spec.worth(person) for person in people], float)
    usual = np.maximum(np.median(worth[:, OFF + 1 :], axis=1), 1)
    due = [spec.target_minutes(at) if spec.staff[at].contract else np.nan for at in people]
    setting = Setting(
        [spec.base(choice) for choice in sorted(spec.choices)],
        spec.weekday(0),
        [spec.away[person] | spec.not_employed[person] for person in people],
        worth / usual[:, None],
        np.array(due) / usual,
    )
    return replace(spec, draft=tuple(map(tuple, draft(style, ward, setting).tolist())))


def departures(spec: WardSpec) -> Iterator[Prices]:
    for person, row in enumerate(spec.draft):
        prices = []
        for choice in sorted(set(row)):
            days = frozenset(day for day, own in enumerate(row) if own == choice)
            family = frozenset(c for c in spec.choices if spec.base(c) == spec.base(choice))
            prices.append(Price(spec.choices - family, OTHER_FAMILY, days))
            prices += [Price(family - {choice}, OTHER_CODE, days)] * (len(family) > 1)
        yield Prices(person, tuple(prices), label="habits")
