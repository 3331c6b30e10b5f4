"""The sheets Style and Precedents, and what it costs to depart from the template that they give."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from boa.domains.ward.model import OFF, Ward
from boa.domains.ward.prices import Price, Prices
from boa.domains.ward.sheets.parts import Shift
from boa.domains.ward.sheets.period import WEEK
from boa.domains.ward.sheets.spec import WardSpec
from boa.domains.ward.style.precedents import AWAY, REACH, Style, Trait
from boa.domains.ward.style.template import Setting, template
from boa.model.arrays import Array, Floats
from boa.model.words import listed
from boa.tables import cells, times
from boa.tables.book import Book
from boa.tables.table import Column

MAX_WEEKS, MAX_ROWS = 53, 30_000
MOST_WEIGHT = 20
OTHER_FAMILY, OTHER_CODE = (15, 20, 30, 38), (3, 5, 12, 12)
"""The points for a cell that differs from the template, by the odds. All are below a wish's."""
_ODDS = 2, 12, 100
"""Against the cell, from which each further step is paid."""
NOT_KNOWN = "not known"

_STYLE = (
    Column(
        "same",
        cells.choice({trait.value: at for at, trait in enumerate(Trait)}, "a row of Style"),
        unique=True,
        about="What a past week may have in common with the week that is planned: "
        + ", ".join(f"`{trait}`" for trait in Trait)
        + ". `shift` is the family of a code, and `work` is whether she worked at all.",
    ),
    Column(
        "weight",
        cells.number(0, MOST_WEIGHT),
        about="With 1, each day in common makes the past week 2.7 times as likely to be taken. "
        "For `time`, so does being four weeks later. Raise `person` to keep everyone nearer to "
        "her own past.",
    ),
)
_PRECEDENTS = (
    Column("name", about="Someone on Staff, or someone who has left."),
    Column("week", times.day, about="The date of its Monday."),
    *(
        Column(
            weekday.lower(),
            required=False,
            default="",
            about=f"A shift's code, nothing for a day off, or `{NOT_KNOWN}` if she was away.",
        )
        for weekday in times.WEEKDAYS
    ),
)


def read_style(
    book: Book, names: Sequence[str], shifts: Mapping[int, Shift], notices: list[str]
) -> Style | None:
    """Nothing is drawn unless both sheets have rows."""
    about = "What decides which of the weeks on Precedents each person gets next."
    traits = book.table("style", _STYLE, required=False, about=about)
    about = "The past weeks that the [style](../ward-learning.md#style) is counted from."
    weeks = book.table("precedents", _PRECEDENTS, required=False, about=about)
    weights = np.zeros(len(Trait))
    for row in traits:
        weights[row["same"]] = row["weight"]
    if len(weeks.rows) > MAX_ROWS:
        weeks.rows[MAX_ROWS].fault("week", f"The limit is {MAX_ROWS:,} rows. Drop the oldest.")
        return None
    if not (mondays := [row["week"].toordinal() for row in weeks]):
        return None
    first = max(min(mondays), max(mondays) - WEEK * (MAX_WEEKS - 1))
    people = {name.casefold(): at for at, name in enumerate(names)}
    numbers = [people.setdefault(row["name"].casefold(), len(people)) for row in weeks]
    codes = {"": OFF, "off": OFF, NOT_KNOWN: AWAY} | {s.code: at for at, s in shifts.items()}
    codes = {code.casefold(): at for code, at in codes.items()} | codes
    rows, strange = np.full((len(people), max(mondays) + WEEK - first), AWAY), dict[str, None]()
    for row, person, monday in zip(weeks, numbers, mondays, strict=True):
        if row["week"].weekday():
            row.fault("week", "This is not a Monday. Give the Monday of the week.")
        elif monday < first:
            row.fault("week", f"The sheet may span {MAX_WEEKS} weeks. Drop the oldest.")
        else:
            typed = (row[column.name] for column in _PRECEDENTS[2:])
            week = [c.casefold() if c not in codes and c.casefold() in codes else c for c in typed]
            rows[person, monday - first :][:WEEK] = [codes.get(code, AWAY) for code in week]
            strange |= dict.fromkeys(code for code in week if code not in codes)
    if new := [name for name, row in zip(names, rows, strict=False) if (row == AWAY).all()]:
        notices.append(f"Not on the sheet Precedents, so planned like others: {listed(new, 20)}.")
    if strange:
        notices.append(f"On the sheet Precedents but not on Shifts: {listed(strange, 20)}.")
    return Style(rows, first, weights).trimmed() if traits.rows and (rows > OFF).any() else None


def with_template(spec: WardSpec, style: Style, ward: Ward) -> WardSpec:
    """It is drawn once, so that trying a swap or a hire does not draw another."""
    people, first = range(len(spec.staff)), spec.dates[0].toordinal()
    worth = np.array([spec.worth(person) for person in people], float)
    usual = np.maximum(np.median(worth[:, OFF + 1 :], axis=1), 1)
    due = [spec.target_minutes(at) if spec.staff[at].contract else np.nan for at in people]
    known = range(-REACH, len(spec.dates))
    rows = np.full((len(people), len(known)), OFF)
    for person, previous in enumerate(spec.previous):
        rows[person, :REACH] = [*[AWAY] * REACH, *previous][-REACH:]
        away = [day for day in spec.away[person] | spec.not_employed[person] if day in known]
        rows[person, REACH + np.array(away, int)] = AWAY
    # Previous shows the days before someone joined as days off.
    for day in range(REACH):
        if 0 <= (at := first - REACH + day - style.first_day) < style.rows.shape[1]:
            rows[(rows[:, day] == OFF) & (style.rows[people, at] == AWAY), day] = AWAY
    family = np.array([spec.base(choice) for choice in sorted(spec.choices)])
    setting = Setting(family, first, rows, worth / usual[:, None], np.array(due) / usual)
    choices, chances = template(style, ward, setting)
    departures = tuple(_departures(*own, family) for own in zip(choices, chances, strict=True))
    return replace(spec, template=tuple(map(tuple, choices.tolist())), departures=departures)


def _departures(row: Array, chances: Floats, family: Array) -> tuple[Price, ...]:
    """Another choice costs more the less likely the network makes it, beside the template's."""
    of_family = chances @ (family[:, None] == family)
    is_kin = family == family[row, None]
    chances = np.where(is_kin, chances, of_family)
    ours = np.where(is_kin, *(own[np.arange(len(row)), row, None] for own in (chances, of_family)))
    steps = np.digitize(ours / chances, _ODDS)
    points = np.where(is_kin, np.take(OTHER_CODE, steps), np.take(OTHER_FAMILY, steps))
    points[np.arange(len(row)), row] = 0
    days = defaultdict(set)
    for day, own in enumerate(points):
        for each in set(own.tolist()) - {0}:
            days[frozenset(np.flatnonzero(own == each).tolist()), each].add(day)
    return tuple(Price(*price, frozenset(own)) for price, own in days.items())


def departures(spec: WardSpec) -> Iterator[Prices]:
    return (Prices(person, own, label="habits") for person, own in enumerate(spec.departures))
