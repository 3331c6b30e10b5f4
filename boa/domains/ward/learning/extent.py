"""Which days of the rosters were planned, and on which of them each person was there."""

from datetime import date, timedelta
from itertools import chain

import numpy as np

from boa.domains.ward.learning.checklist import Checklist, Topic
from boa.domains.ward.learning.past import LEAVE, UNKNOWN
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.period import WEEK, stretches
from boa.model.arrays import Array
from boa.tables import times
from boa.tables.cells import CellError

EMPTY = -3
"""A cell with nothing in it, until it is known to be a day off."""

_LEAST_PLANNED = 1 / 3
"""A day with less than this of its weekday's usual work is a holiday, or not yet planned."""
_DRAFTED = 0.72
"""Last weeks with less than this of the work of those before may be only partly planned."""
_DEVIATIONS, _WRITTEN = 3, 0.9
_NEGLIGIBLE = 0.02
"""Of the work. More is not left out with no question."""
_THIN, _COMPARED = 0.85, 26 * WEEK
"""A day with less than this of the work of these days before it looks unfinished."""
_LONG_BREAK, _USUAL_BREAKS = 10, 4
"""More empty days than this, and than this many of her usual breaks, are no days off."""
_LONG_BLANK = 4
"""The same, in a row where days off are written out."""
_RARE_BREAK = 0.99
_SURELY_GONE = 21
"""Empty days at the end."""


def planned_days(cells: Array, first: date, entries: int, checklist: Checklist) -> Array:
    """An answer holds only while the rosters have these many `entries`, and not once they grow."""
    subject = f"of {entries:,} entries"
    planned = _worked_days(cells)
    end, full = int(np.flatnonzero(planned)[-1]), _last_full_day(cells, planned)
    detail = "" if end == cells.shape[1] - 1 else "hardly any shift is entered after it"
    work = (cells > OFF).sum(axis=0)
    if work[end + 1 :].sum() > _NEGLIGIBLE * work.sum():
        end = int(np.flatnonzero(work)[-1])
    question = (full < end) * (
        f"From {first + timedelta(full + 1)} to {first + timedelta(end)} there is much less work "
        "than before. Up to which day are the rosters fully planned?"
    )
    choices = [str(first + timedelta(day)) for day in dict.fromkeys((full, end))]
    answer = checklist.settle(Topic.LAST_DAY, subject, choices[0], detail, question, choices)
    try:
        last = (times.day(answer) - first).days
    except CellError as error:
        raise checklist.refusal(Topic.LAST_DAY, subject, str(error)) from None
    if last < np.flatnonzero(planned)[0]:
        raise checklist.refusal(Topic.LAST_DAY, subject, f"The rosters begin on {first}.")
    if last < end and answer != choices[0]:
        checklist.notices.append(f"By your answer, the days after {answer} played no part.")
    after = np.flatnonzero(planned)[-1] + 1
    planned[after : last + 1] = (cells[:, after : last + 1] != UNKNOWN).any(axis=0)
    planned[last + 1 :] = False
    return planned


def _last_full_day(cells: Array, planned: Array) -> int:
    """The day after which the work drops most clearly, if it does, and stays low to the end."""
    days = np.flatnonzero(planned)
    work, away = (cells[:, days] > OFF).sum(axis=0), (cells[:, days] == LEAVE).sum(axis=0)
    filled = work + away / 2
    cuts = range(2 * WEEK, len(days) - WEEK + 1)
    usual = {cut: filled[max(0, cut - _COMPARED) : cut].mean() for cut in cuts}
    # The first week of the drop, and all that follows it.
    after = {cut: max(filled[cut : cut + WEEK].mean(), filled[cut:].mean()) for cut in cuts}
    drops = [
        cut
        for cut in cuts
        if after[cut] < _DRAFTED * usual[cut]
        # A small team's numbers drop by chance too.
        and (usual[cut] - after[cut]) ** 2 * (len(days) - cut) > _DEVIATIONS**2 * usual[cut]
    ]
    if not drops:
        return int(days[-1])
    full = max(usual[cut] for cut in drops)

    def clarity(cut: int) -> float:
        return float((_THIN * full - filled[cut:]).sum())

    return int(days[max(cuts, key=clarity) - 1])


def _worked_days(cells: Array) -> Array:
    work, listed_days = (cells > OFF).sum(axis=0), (cells != UNKNOWN).any(axis=0)
    usual = np.zeros(len(work))
    busy = np.flatnonzero(work >= _LEAST_PLANNED * np.quantile(work[work > 0], 0.9))
    for weekday in range(WEEK):
        days = np.arange(weekday, len(work), WEEK)
        within = days[(days >= busy[0]) & (days <= busy[-1]) & listed_days[days]]
        usual[days] = np.median(work[within]) if len(within) else 0
    planned = listed_days & (work >= _LEAST_PLANNED * usual)
    # A last weekend is planned if it is written out as days off.
    written = (cells >= OFF).sum(axis=0) >= _WRITTEN * np.median((cells >= OFF).sum(axis=0)[busy])
    after = np.flatnonzero(planned & (work > 0))[-1] + 1
    if (cells[:, busy] == OFF).sum() > (cells[:, busy] == EMPTY).sum():
        planned[after : after + 2] |= written[after : after + 2]
    # A weekend on which nobody works belongs to the plan only up to the next working day.
    working = np.flatnonzero(planned & (work > 0))
    planned[working[-1] :] = np.logical_and.accumulate(planned[working[-1] :])
    planned[working[0] :: -1] = np.logical_and.accumulate(planned[working[0] :: -1])
    return planned


def settle_blanks(cells: Array) -> None:
    """An empty cell is a day off, except before she joins, after she leaves or in a long break."""
    end = cells.shape[1]
    blanks = [stretches(np.flatnonzero(row == EMPTY).tolist()) for row in cells]
    inner = [[len(days) for days in own if days.start and days.stop < end] for own in blanks]
    long_in_ward = np.quantile([0, *chain(*inner)], _RARE_BREAK)
    for row, own, breaks in zip(cells, blanks, inner, strict=True):
        short = sum(len(days) for days in own if len(days) < _LONG_BLANK)
        if (row == OFF).sum() > 2 * short:
            longest = at_end = float(_LONG_BLANK)
        else:
            usual = float(np.median(breaks)) if len(breaks) > 2 else 0
            longest = max(_LONG_BREAK, _USUAL_BREAKS * usual)
            # Where people have come back from nearly as long a break, she has not left.
            at_end = max(longest, min(1.5 * max([long_in_ward, *breaks]), _SURELY_GONE))
        for days in own:
            is_long = len(days) > (at_end if days.stop == end else longest)
            row[days.start : days.stop] = UNKNOWN if is_long else OFF
