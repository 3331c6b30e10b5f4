"""Why exams have no period: the students whose clashes stand in the way."""

from collections.abc import Iterator

import numpy as np

from boa.domains.exam import events, words
from boa.domains.exam.model import UNPLACED
from boa.domains.exam.timetable import Timetable
from boa.model.arrays import Array
from boa.model.findings import Finding, Severity

_MOST_EXPLAINED = 100
"""With more exams left out than this, the cause is no handful of students."""
_TABU_STEPS = 300
"""A few for each exam left out, and still some hundredths of a second in all."""
_MOST_SEARCHED = 5000
"""Exams. With more, those steps would keep whoever pressed Ctrl-C waiting."""
_TABU_TENURE = 10
"""An exam may not return to a period for up to this many steps. It varies, to break cycles."""


def near_misses(timetable: Timetable) -> Iterator[Finding]:
    """For each unplaced exam that clashes wherever it goes, the period that is least bad.

    Then, if moving other exams as well would leave fewer students in a clash, those students.
    """
    session, at = timetable.session, timetable.periods
    unplaced = np.flatnonzero(at == UNPLACED)
    if not 0 < len(unplaced) <= min(len(at) - 1, _MOST_EXPLAINED):
        return
    shared, permitted = session.shared + session.shared.T, events.permitted_periods(session)
    named = 0
    for exam in unplaced.tolist():
        common = shared[[exam]].toarray()[0]
        clashing = np.bincount(at + 1, common, len(session.periods) + 1)[1:]
        periods = np.flatnonzero(permitted[exam])
        if len(periods) and clashing[periods].all():
            period = periods[clashing[periods].argmin()]
            others = np.flatnonzero((at == period) & (common > 0)).tolist()
            named += clashing[period]
            said = words.fill(
                "Exam {exam} would clash least in {period}: with {others}, for {students}.",
                exam=session.exams[exam].name,
                period=session.periods[period].name,
                others=words.exams(session, others),
                students=words.students_in_common(session, exam, *others),
            )
            yield timetable.finding("clashes", Severity.NOTICE, [exam, *others], *said)
    if named > 1 and len(at) <= _MOST_SEARCHED:
        yield from _fewest_clashes(timetable, named)


def _fewest_clashes(timetable: Timetable, named: int) -> Iterator[Finding]:
    session = timetable.session
    at = least_clashing_periods(timetable)
    pairs = session.shared.tocoo()
    first, second = pairs.coords
    clashing = (at[first] == at[second]) & (at[first] != UNPLACED)
    if pairs.data[clashing].sum() >= named:
        return
    for pair in zip(first[clashing].tolist(), second[clashing].tolist(), strict=True):
        said = words.fill(
            "With other exams moved too, the fewest clashes found include {exams}, for {students}.",
            exams=words.exams(session, pair),
            students=words.students_in_common(session, *pair),
        )
        yield timetable.finding("clashes", Severity.NOTICE, pair, *said)


def least_clashing_periods(timetable: Timetable) -> Array:
    """A period for each movable exam, with few students in a clash. Rooms and ties play no part.

    It is TabuCol (Hertz and de Werra, 1987), with each edge weighed by its students.
    """
    session, start = timetable.session, timetable.periods
    permitted = events.permitted_periods(session)
    group_of = events.group_numbers(session, events.same_time_groups(session))
    merge = events.membership(group_of)
    shared = merge @ (session.shared + session.shared.T) @ merge.T
    if shared.diagonal().any():  # Setting it is slow.
        shared.setdiag(0)
    barred = merge @ ~permitted > 0
    groups, periods = barred.shape
    # The last column holds the groups that have no period, so -1 is its index.
    at, placed = np.full(groups, UNPLACED), (start != UNPLACED) & (group_of >= 0)
    at[group_of[placed]] = start[placed]
    load = shared @ np.eye(periods + 1, dtype=np.int32)[at]

    def move(group: int, period: int) -> None:
        edges = slice(shared.indptr[group], shared.indptr[group + 1])
        load[shared.indices[edges], at[group]] -= shared.data[edges]
        load[shared.indices[edges], period] += shared.data[edges]
        at[group] = period

    for group in np.flatnonzero((at == UNPLACED) & ~barred.all(axis=1)).tolist():
        move(group, int(np.where(barred[group], np.inf, load[group, :-1]).argmin()))
    rng, tabu_until = np.random.default_rng(0), np.zeros(barred.shape, np.int32)
    best, fewest = at.copy(), np.inf
    for step in range(_TABU_STEPS):
        own = np.where(at == UNPLACED, 0, load[np.arange(groups), at])
        if own.sum() < fewest:
            best, fewest = at.copy(), own.sum()
        if not fewest:
            break
        clashing = np.flatnonzero(own)[:_MOST_EXPLAINED]
        change = load[clashing, :-1] - own[clashing, None] + rng.random((len(clashing), periods))
        change[barred[clashing] | (tabu_until[clashing] > step)] = np.inf
        change[np.arange(len(clashing)), at[clashing]] = np.inf
        row, period = divmod(int(change.argmin()), periods)
        if np.isfinite(change[row, period]):
            group = clashing[row]
            tabu_until[group, at[group]] = step + 2 + rng.integers(_TABU_TENURE)
            move(group, period)
    return np.where(group_of >= 0, best[group_of], UNPLACED)
