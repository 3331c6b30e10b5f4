"""What it costs to depart from a published timetable. Changes are weighed by their students."""

from collections import defaultdict
from collections.abc import Iterator

from boa.domains.exam import words
from boa.domains.exam.model import UNPLACED
from boa.domains.exam.policy import STAFF
from boa.domains.exam.timetable import Timetable
from boa.model.findings import Finding, Severity
from boa.model.score import Score

CHANGED_PERIODS, CHANGED_ROOMS = "changed periods", "changed rooms"
GROWTH = "growth of prices"
"""What unmet wishes cost the search, above the prices that are shown."""


def change_costs(timetable: Timetable) -> dict[tuple[str, int], float]:
    """By rule and exam, where there is a cost."""
    session, published = timetable.session, timetable.session.published
    costs: dict[tuple[str, int], float] = defaultdict(float)
    if not published:
        return costs
    for exam, (first, *_) in enumerate(session.sittings_of):
        if published.placements[first].period not in (UNPLACED, timetable.periods[exam]):
            students = max(1, len(session.exams[exam].students))
            costs[CHANGED_PERIODS, exam] = published.period_change * students
    for sitting, was, now in zip(
        session.sittings, published.placements, timetable.placements, strict=True
    ):
        # In another period any room will do, or an exam that moves would push others from theirs.
        if was.rooms and was.period == now.period != UNPLACED:
            told = dict(was.rooms)
            staying = sum(min(seats, told.get(room, 0)) for room, seats in now.rooms)
            if moving := min(was.seats, now.seats) - staying:
                costs[CHANGED_ROOMS, sitting.exam] += published.room_change * moving
    return costs


def set_aside(score: Score) -> Score:
    """Take out of a score's cost the prices that only steer the search."""
    for rule in CHANGED_PERIODS, CHANGED_ROOMS, STAFF, GROWTH:
        score.steering += score.costs.pop(rule, 0)
    return score


def moves(timetable: Timetable) -> Iterator[Finding]:
    """A finding for each of the `change_costs`."""
    session, published = timetable.session, timetable.session.published
    for (rule, exam), cost in change_costs(timetable).items():
        assert published
        places = []
        for placements in published.placements, timetable.placements:
            own = [placements[sitting] for sitting in session.sittings_of[exam]]
            if rule == CHANGED_PERIODS:
                period = own[0].period
                places.append("no period" if period == UNPLACED else session.periods[period].name)
            else:
                rooms = sorted(pair for placement in own for pair in placement.rooms)
                places.append(words.in_full(f"{session.rooms[r].name} ({n})" for r, n in rooms))
        said = f"Exam {session.exams[exam].name} moves from {places[0]} to {places[1]}."
        yield timetable.finding(rule, Severity.CHANGE, [exam], said, cost=cost)
