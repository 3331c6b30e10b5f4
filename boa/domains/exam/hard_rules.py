"""The definition of the rules that are always hard. Each function yields its findings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from boa.domains.exam import events, words
from boa.domains.exam.breaches import are_placed, spare_minutes
from boa.domains.exam.model import UNPLACED
from boa.domains.exam.timetable import Timetable
from boa.domains.exam.words import Phrase, fill
from boa.model.findings import Finding, Severity
from boa.model.words import counted


def broken_rules(timetable: Timetable) -> list[Finding]:
    return [finding for check in _CHECKS for finding in check(timetable)]


def _broken(
    timetable: Timetable, rule: str, exams: Iterable[int], sentence: str, redacted: str = ""
) -> Finding:
    return timetable.finding(rule, Severity.BROKEN, exams, sentence, redacted)


def _periods(timetable: Timetable) -> Iterator[Finding]:
    session = timetable.session
    within = events.minutes_within_period(session)
    for number, (exam, at) in enumerate(
        zip(session.exams, timetable.periods.tolist(), strict=True)
    ):
        if number in session.frozen:
            continue
        if at == UNPLACED:
            yield _broken(timetable, "unplaced exams", [number], f"Exam {exam.name} has no period.")
            continue
        period, needed = session.periods[at], within[number]
        if any(timetable.placements[own].period != at for own in session.sittings_of[number]):
            said = f"The students of exam {exam.name} do not all sit it in {period.name}."
            yield _broken(timetable, "one period", [number], said)
        if at < session.first_open:
            said = f"Exam {exam.name} is added to {period.name}, which may no longer change."
            yield _broken(timetable, "the past", [number], said)
        if exam.periods is not None and at not in exam.periods:
            said = f"Exam {exam.name} may not be in {period.name}."
            yield _broken(timetable, "allowed periods", [number], said)
        if needed > period.minutes:
            extra = " with extra time" if exam.minutes <= period.minutes else ""
            yield _broken(
                timetable,
                "period length",
                [number],
                f"Exam {exam.name} takes {needed} minutes{extra}, "
                f"but {period.name} has {period.minutes}.",
                f"Exam {exam.name} needs a longer period than {period.name}.",
            )


def clashes(timetable: Timetable, past_too: bool = False) -> dict[tuple[int, int], set[int]]:
    """By pair of exams: the students who would have to be in both at once."""
    session, at = timetable.session, timetable.periods
    found: dict[tuple[int, int], set[int]] = defaultdict(set)
    for pairs in session.clock.pairs():
        one, other = at[pairs.first], at[pairs.second]
        meeting = (one == other) | (spare_minutes(session, pairs, at) < 0)
        to_come = np.maximum(one, other) >= (0 if past_too else session.first_open)
        for a, b, _ in pairs.where(meeting & to_come & are_placed(pairs, at)):
            both = set(session.exams[a].students).intersection(session.exams[b].students)
            found[a, b] |= both & pairs.students
    return found


def _clashes(timetable: Timetable) -> Iterator[Finding]:
    session = timetable.session
    for pair, students in sorted(clashes(timetable).items()):
        periods = sorted({timetable.periods[exam] for exam in pair})
        said = fill(
            "Exams {exams} clash in {periods}, for {students}.",
            exams=words.exams(session, pair),
            periods=words.in_full(session.periods[period].name for period in periods),
            students=words.students(session.students[s].name for s in sorted(students)),
        )
        yield _broken(timetable, "clashes", pair, *said)


def _seating(timetable: Timetable) -> Iterator[Finding]:
    session = timetable.session
    if not session.rooms:
        return
    for row, (sitting, placement) in enumerate(
        zip(session.sittings, timetable.placements, strict=True)
    ):
        if placement.period < session.first_open:
            continue
        faults: list[tuple[str, Phrase | str]] = []
        if not placement.rooms:
            faults.append(("seats for all", "has no room"))
        elif placement.seats != len(sitting.students):
            students = counted(len(sitting.students), "student")
            listed = f"has {students}, but its rooms list {placement.seats:,}"
            faults.append(("seats for all", listed))
        if len(placement.rooms) > 1 and not session.splits:
            faults.append(("one room", f"is split over {len(placement.rooms)} rooms"))
        if len({session.zones[room] for room, _ in placement.rooms}) > 1:
            names = words.in_full(session.rooms[room].name for room, _ in placement.rooms)
            faults.append(("room groups", f"is split over {names}, which do not go together"))
        for room, _ in placement.rooms:
            if not session.usable_rooms[row, room]:
                barred = f"may not be in room {session.rooms[room].name}"
                lacking = sorted(session.needs_of(sitting) - session.rooms[room].features)
                why = f", which lacks {words.in_full(lacking)}" if lacking else ""
                faults.append(("allowed rooms", Phrase(barred + why, barred)))
        for rule, fault in faults:
            said = fill("Exam {exam} {fault}.", exam=words.sittings(session, sitting), fault=fault)
            yield _broken(timetable, rule, [sitting.exam], *said)


def _rooms(timetable: Timetable) -> Iterator[Finding]:
    session, still_running = timetable.session, _still_running(timetable)
    lengths = session.clock.sitting_lengths
    for (period, number), held in timetable.occupants.items():
        if period < session.first_open:
            continue
        room, sittings = session.rooms[number], [session.sittings[sitting] for sitting in held]
        faults: list[tuple[str, str, Phrase | str]] = []
        if period in room.closed:
            faults.append(("room closed", "is closed but holds", ""))
        elif max(lengths[row] for row in held) > session.clock.room_time[period, number]:
            faults.append(("room closed", "is closed for part of the time of", ""))
        if running := still_running.get((period, number)):
            earlier = f", but {words.exams(session, running)} may not have ended there"
            faults.append(("room in use", "holds", earlier))
        if (seated := sum(held.values())) > room.seats:
            overfull = f"has {room.seats:,} seats for the {seated:,} students of"
            faults.append(("room capacity", overfull, ""))
        unshared = ", but it may not be shared in this way"
        if len(held) > 1 and (alone := list(filter(session.is_alone, sittings))):
            why = f", but {session.label(alone[0])} needs a room to itself"
            faults.append(("room sharing", "holds", Phrase(why, unshared)))
        elif len({sitting.kind for sitting in sittings}) > 1:
            why = ", so it is no separate room"
            faults.append(("room sharing", "holds", Phrase(why, unshared)))
        for rule, fault, reason in faults:
            said = fill(
                "Room {room}, in {period}, {fault} {exams}{reason}.",
                room=room.name,
                period=session.periods[period].name,
                fault=fault,
                exams=words.sittings(session, *sittings),
                reason=reason,
            )
            finding = _broken(timetable, rule, (sitting.exam for sitting in sittings), *said)
            yield replace(finding, cells=((period, number),))


def _still_running(timetable: Timetable) -> dict[tuple[int, int], list[int]]:
    """By period and room: the exams of earlier periods that have not ended there by its start."""
    session, clock = timetable.session, timetable.session.clock
    found = defaultdict(list)
    for row, (period, rooms) in enumerate(timetable.placements):
        later = period + 1
        while (
            0 < later < len(session.periods)
            and clock.gaps[period, later] < clock.sitting_lengths[row]
        ):
            for room, _ in rooms:
                found[later, room].append(session.sittings[row].exam)
            later += 1
    return found


def _the_past(timetable: Timetable) -> Iterator[Finding]:
    session = timetable.session
    for exam, period in session.frozen.items():
        assert session.published
        pairs = (
            (session.published.placements[own], timetable.placements[own])
            for own in session.sittings_of[exam]
        )
        if any(a.period != b.period or sorted(a.rooms) != sorted(b.rooms) for a, b in pairs):
            said = (
                f"Exam {session.exams[exam].name} was published in "
                f"{session.periods[period].name} and may no longer change."
            )
            yield _broken(timetable, "the past", [exam], said)


_CHECKS: tuple[Callable[[Timetable], Iterator[Finding]], ...] = (
    _periods,
    _clashes,
    _seating,
    _rooms,
    _the_past,
)
