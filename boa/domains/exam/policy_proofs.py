"""Proofs that an office's own hard rules cannot hold. They yield None between their steps."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from boa.domains.exam import words
from boa.domains.exam.model import Session
from boa.domains.exam.policy import MUST, Limit, Spacing
from boa.domains.exam.room_layout import shared_rooms
from boa.model.arrays import Array
from boa.model.findings import Finding


def crowded_students(session: Session, permitted: Array) -> Iterator[Finding | None]:
    """Students with more exams than one of their rules lets the periods hold.

    `permitted` is exam by period, and false throughout for a frozen exam.
    """
    movable = permitted.sum(axis=1) > 0
    taken = session.exams_taken @ movable.astype(int)
    rules: tuple[Spacing | Limit, ...] = (*session.policy.spacings, *session.policy.limits)
    for rule in rules:
        if rule.cost < MUST:
            continue
        alike = defaultdict(list)
        for student in np.flatnonzero(taken > 1).tolist():
            if rule.students is None or student in rule.students:
                yield None
                alike[tuple(e for e in session.exams_of(student) if movable[e])].append(student)
        known: dict[tuple[bytes, int], int] = {}
        for exams, students in alike.items():
            yield None
            periods = np.flatnonzero(permitted[list(exams)].any(axis=0))
            shortest = min(session.exams[exam].minutes for exam in exams)
            if (key := (periods.tobytes(), shortest)) not in known:
                known[key] = _most_exams(session, rule, periods.tolist(), shortest)
            if known[key] < len(exams) <= len(periods):
                but = f"under the rule '{rule.rule}' the periods allow only {known[key]}"
                yield words.too_many_exams(session, rule.rule, students, exams, but)


def roomless_ties(session: Session, group_of: Array) -> Iterator[Finding | None]:
    yield None
    for rows, fitting in shared_rooms(session, group_of):
        if not fitting.any():
            exams = [session.sittings[row].exam for row in rows]
            names = words.exams(session, exams)
            said = f"Exams {names} must be in one room, but none that they may use is large enough."
            yield words.proof(session, "same room", exams, said)


def _most_exams(session: Session, rule: Spacing | Limit, periods: list[int], length: int) -> int:
    """No student can sit more exams of this length in these periods.

    A limit's windows are runs of periods, so taking each period that still fits is the best.
    """
    clock = session.clock
    if isinstance(rule, Limit):
        windows = clock.windows(rule)
        chosen: list[int] = []
        for period in periods:
            own = (window for window in windows if period in window)
            if all(sum(p in window for p in chosen) < rule.most for window in own):
                chosen.append(period)
        return len(chosen)
    apart = ~clock.back_to_back if rule.minutes is None else clock.gaps >= length + rule.minutes
    longest = np.zeros(len(session.periods), int)
    for period in periods:
        longest[period] = 1 + longest[:period][apart[period, :period]].max(initial=0)
    return int(longest.max())
