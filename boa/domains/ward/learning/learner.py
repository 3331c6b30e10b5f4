"""From files of past rosters to a learned ward."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from boa.domains.ward.learning.ceilings import ceilings
from boa.domains.ward.learning.codes import named_codes, shift_times
from boa.domains.ward.learning.cover import cover_rows
from boa.domains.ward.learning.evidence import Judge
from boa.domains.ward.learning.fairness import fair_shares
from boa.domains.ward.learning.grids.dating import Start
from boa.domains.ward.learning.grids.reader import read_grids
from boa.domains.ward.learning.habits import habits
from boa.domains.ward.learning.pairs import pair_rules
from boa.domains.ward.learning.past import Past, gather
from boa.domains.ward.learning.people import bans, fixed_days, usual_loads
from boa.domains.ward.learning.rows import LearnedRule
from boa.domains.ward.learning.sample import Sample, odd_ones
from boa.domains.ward.learning.sequences import sequence_rules, slip_rate
from boa.domains.ward.learning.ward import LearnedWard
from boa.domains.ward.sheets.period import WEEK
from boa.model.arrays import Array
from boa.model.errors import InputError
from boa.model.words import listed

_USUAL_LENGTH = 4 * WEEK
_LENGTHS_IN_WEEKS = range(2 * WEEK, 8 * WEEK + 1, WEEK)
_ENOUGH_DAYS = 8 * WEEK


def learn(
    rosters: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    off: str | Iterable[str] = (),
    leave: str | Iterable[str] = (),
    work: str | Iterable[str] = (),
    start: str | date | Iterable[str | date] = (),
    sheets: str | Iterable[str] = (),
    name: str = "ward",
) -> LearnedWard:
    """Learn a ward's cover, rules and habits from its past rosters.

    Args:
        rosters: Workbooks, CSV files or folders of them, with a row for each person and a column
            for each day.
        off: The codes for a day off. An empty cell always is one.
        leave: The codes for leave, sickness and other absence. Nothing is learned from them.
        work: Codes that are shifts, though they look like a day off or leave, as `X` does.
        start: The month ("2027-01") or first day of each roster that does not give it, in order.
            If there are more such rosters, they follow on from the last.
        sheets: The only sheets to read, in a workbook that has any of them.
        name: Of the ward, for titles and calendars.

    Raises:
        InputError: If a file has no roster, or does not tell something that must be known.
    """
    paths = tuple(map(Path, _several(rosters)))
    if not paths:
        raise InputError("Give at least one past roster.")
    named, notices = named_codes(_several(off), _several(leave), _several(work)), list[str]()
    grids = read_grids(paths, named, list(map(_start, _several(start))), _several(sheets), notices)
    sample = Sample.of(gather(grids, named, notices))
    if not sample.shifts or not sample.past.staying:
        raise InputError(
            "No shift is worked regularly in these rosters, so there is no cover to learn. "
            f"Their codes are {listed(sample.past.codes, 30)}."
        )
    dates, roster_of = _periods(sample.past)
    judge = Judge(slip_rate(sample))
    rules = sequence_rules(sample, judge)
    if not sample.rotation:  # Its counts and shares only follow from its order.
        rules += [*ceilings(sample, judge, roster_of, rules), *fair_shares(sample)]
    rules += [*bans(sample, judge), *fixed_days(sample, judge), *pair_rules(sample, judge)]
    return LearnedWard(
        name,
        dates,
        tuple(usual_loads(sample)),
        tuple(cover_rows(sample, judge)),
        tuple(_without_leavers(sample.past, rules)),
        tuple(habits(sample, judge, rules)),
        tuple(dict.fromkeys([*notices, *_doubts(sample)])),
        paths,
        sample,
        last_roster=int(np.flatnonzero(roster_of == roster_of[-1])[0]),
    )


def _several(given: Any) -> list[Any]:
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def _start(given: str | date) -> Start:
    if found := re.fullmatch(r"(20\d\d)-(\d\d?)(?:-(\d\d?))?( .*)?", str(given).strip()):
        with suppress(ValueError):
            return Start(date(int(found[1]), int(found[2]), int(found[3] or 1)), not found[3])
    raise InputError(f"'{given}' is neither a month such as 2027-01 nor a day such as 2027-01-04.")


def _periods(past: Past) -> tuple[tuple[date, ...], Array]:
    """The dates of the next roster, and the number of the roster that each past day was in.

    A ward plans by calendar months, or else in periods as long as its latest grid.
    """
    first = past.dates[-1] + timedelta(1)
    latest, month = (first - past.last_start).days, monthrange(first.year, first.month)[1]
    in_weeks = latest in _LENGTHS_IN_WEEKS and (past.last_start.day, first.day) != (1, 1)
    if not in_weeks and (first.day == 1 or first.day == past.last_start.day):
        months = (12 * d.year + d.month - (d.day < first.day) for d in past.dates)
        length, roster_of = month, np.fromiter(months, int)
    else:
        length = latest if in_weeks else _USUAL_LENGTH
        roster_of = np.arange(-len(past.dates), 0) // length
    return tuple(first + timedelta(day) for day in range(length)), roster_of


def _without_leavers(past: Past, rules: list[LearnedRule]) -> Iterator[LearnedRule]:
    staying = {past.names[person] for person in past.staying}
    for rule in rules:
        if (who := tuple(name for name in rule.who if name in staying)) or not rule.who:
            yield replace(rule, who=who)


def _doubts(sample: Sample) -> Iterator[str]:
    past = sample.past
    for shift in odd_ones(past, [past.codes.index(code) + 1 for code in sample.codes[1:]]):
        yield (
            f"'{past.codes[shift - 1]}' is taken as a shift, but it comes and goes as leave does. "
            "If it is leave or sickness, give it with --leave."
        )
    if rare := [code for code in past.codes if code not in sample.codes[1:]]:
        yield (
            f"Worked too seldom or too unevenly to get cover or rules: {listed(rare, 20)}. Pin "
            "people to them in Requests. If one is time off, give it with --off or --leave."
        )
    if sample.rotation:
        yield (
            f"Everyone's shifts repeat after {sample.rotation} days, and the rules hold people to "
            "that. To let them step out of turn to cover leave, change those musts to 'high'."
        )
    if past.planned.sum() < _ENOUGH_DAYS:
        yield f"{past.planned.sum()} days show only the plainest rules. Three months show most."
    if not all(map(shift_times, past.codes)):
        yield "For rules about hours and rest, fill in the empty times on the sheet Shifts."
