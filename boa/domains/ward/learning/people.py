"""What holds for single people: their usual load, the shifts they never work, their fixed days."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from boa.domains.ward.learning.behaviour import run_lengths
from boa.domains.ward.learning.evidence import NO_TALLY, Judge, Tally
from boa.domains.ward.learning.past import LEAVE, Past
from boa.domains.ward.learning.rows import LearnedPerson, LearnedRule, days_in_words, either
from boa.domains.ward.learning.sample import FREE, Sample, Step
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.kinds import Kind, Priority
from boa.domains.ward.sheets.parts import NOMINAL_SHIFT
from boa.domains.ward.sheets.period import WEEK
from boa.model.arrays import Array
from boa.model.words import counted

_FEWEST_WHOLE_WEEKS = 3
_LATEST_DAYS = 12 * WEEK
_LONGEST_LEAVE_DAY = 13
_FEWEST_FIXED = 6
"""Weeks. In fewer, a rotation of nearly whole weeks looks like a fixed shift."""
_MOST_ODD = 0.05
_LEAST_BLOCKS = 7
"""Shifts come in blocks. Chance must have given her this many, for their lack to be a must."""
_BAN_LEVEL = 5e-3
"""Bans are common, so they need less to be believed than other rules do."""
_SURE = 1e-5
"""The luck below which a day that she never worked is a must, though it comes only once a week."""


def usual_loads(sample: Sample, fixed: Collection[str]) -> list[LearnedPerson]:
    """Weeks with any absence are left out, since leave may or may not be entered on days off.

    So are the odd weeks of those with a `fixed` week, which mostly had a public holiday.
    """
    past = sample.past
    # Where a family's codes differ in length, hours would have the search trade one for another.
    odd = [at for at, s in enumerate(past.shifts, 1) if s.times != past.shifts[s.family - 1].times]
    is_even = np.isin(past.cells, odd).sum() < _MOST_ODD * np.count_nonzero(past.cells > OFF)
    is_timed = is_even and all(shift.times for shift in past.shifts)
    lengths = [0.0, *((s.times[1] - s.times[0]) / 60 if s.times else 0 for s in past.shifts)]
    week_of = (np.arange(len(past.dates)) + past.weekdays[0]) // WEEK
    # Loads change when a shift is given up.
    there = (past.cells >= OFF) & (
        np.arange(len(past.dates)) > max(past.ended.values(), default=-1)
    )
    rates = {}
    for person in past.staying:
        is_whole = np.bincount(week_of, there[person])[week_of] == WEEK
        if past.names[person] in fixed and is_whole.any():
            shifts_in_week = np.bincount(week_of, past.cells[person] > OFF)[week_of]
            is_usual = is_whole & (shifts_in_week == np.median(shifts_in_week[is_whole]))
            is_whole = is_usual if 3 * is_usual.sum() >= 2 * is_whole.sum() else is_whole
        days = is_whole if is_whole.sum() >= _FEWEST_WHOLE_WEEKS * WEEK else there[person]
        if days.sum() >= min(WEEK, len(past.dates)):
            row = past.cells[person, days][-_LATEST_DAYS:]
            rates[person] = (row > OFF).sum(), np.take(lengths, row).sum(), len(row)
    typical = np.median(
        [np.divide(rate, rate[2]) for rate in rates.values()] or [[0, 0, 1]], axis=0
    )
    people, part = [], _leave_day(past)
    for person in past.staying:
        shifts, hours, length = rates.get(person, typical)
        evidence = f"{counted(int(shifts), 'shift')} in {counted(int(length), 'day')}"
        leave_day = float(
            part * WEEK * (hours if is_timed else shifts * NOMINAL_SHIFT / 60) / length
        )
        people.append(
            LearnedPerson(
                past.names[person],
                past.groups[person],
                round(float(WEEK * shifts / length), 2),
                round(float(WEEK * hours / length), 1) if is_timed else None,
                evidence if person in rates else "too few days to tell: this is the ward's median",
                round(leave_day, 2) if 1 <= leave_day <= _LONGEST_LEAVE_DAY else None,
            )
        )
    return people


def _leave_day(past: Past) -> float:
    """The part of a week that a day of leave is worth, if not the usual fifth.

    It is a seventh where leave is often written on days off too.
    """
    runs = run_lengths(past.cells == LEAVE)
    return (3 * runs[runs >= WEEK].sum() > runs.sum()) / WEEK


def bans(sample: Sample, judge: Judge) -> Iterator[LearnedRule]:
    """Who never works what. People with the same bans share a row."""
    found: dict[tuple[tuple[int, ...], Priority], list[int]] = defaultdict(list)
    tallies = {}
    for shift in sample.shifts if len(sample.shifts) > 1 else ():
        tallies[shift] = shares_of(sample, judge, shift)
        by_priority: dict[Priority, list[int]] = defaultdict(list)
        with_another = (sample.on(shift) & (sample.cells != shift)).any(axis=1)
        for person, priority in sorted(_banned(sample, judge, shift, tallies[shift]).items()):
            if person in sample.past.staying and not with_another[person]:
                by_priority[priority].append(person)
        for priority, own in by_priority.items():
            found[tuple(own), priority].append(shift)
    for (people, priority), shifts in found.items():
        if people:
            codes = tuple(sample.codes[shift] for shift in shifts)
            tally = Tally.of_any(sum((tallies[s][p] for p in people), NO_TALLY) for s in shifts)
            evidence = f"shifts that were {either(codes)}: {tally.broken()}"
            who = tuple(sample.past.names[person] for person in people)
            yield LearnedRule(Kind.NEVER, priority, evidence, codes, who=who)


def shares_of(sample: Sample, judge: Judge, shift: int) -> list[Tally]:
    """Each person's record of a shift, against that of the people who do work it."""
    worked, own = sample.counts[:, :, 1:].sum(axis=2), sample.counts[:, :, shift]
    slips = sample.known.sum(axis=1) * sample.slip_into(frozenset([shift]))
    does = ~np.array(list(map(judge.excuses, own.sum(axis=1), slips)))
    does = does if does.any() else own.sum(axis=1) > 0
    share = own[does].sum(axis=0) / np.maximum(worked[does].sum(axis=0), 1)
    rows = zip(worked, own, slips, strict=True)
    return [
        Tally(int(days.sum()), int(hers.sum()), days @ share, slip) for days, hers, slip in rows
    ]


def _banned(sample: Sample, judge: Judge, shift: int, tallies: list[Tally]) -> dict[int, Priority]:
    """A whole grade's record speaks for a member who has too few shifts to show it herself."""
    judge = replace(judge, level=_BAN_LEVEL)
    banned: dict[int, Priority] = {}
    for people in (*([person] for person in range(len(tallies))), *sample.groups.values()):
        tally = sum((tallies[person] for person in people), NO_TALLY)
        each = all(judge.excuses(tallies[p].breaches, tallies[p].by_slips) for p in people)
        if (each or len(people) == 1) and judge.priority(tally):
            is_firm = not tally.breaches and tally.by_chance >= _LEAST_BLOCKS * max(
                2, sample.run_length(shift)
            )
            if is_firm:
                banned |= dict.fromkeys(people, Priority.MUST)
            else:
                banned = dict.fromkeys(people, Priority.HIGH) | banned
    return banned


def fixed_days(sample: Sample, judge: Judge) -> Iterator[LearnedRule]:
    """The weekdays on which someone is always off, or always at work."""
    found: dict[tuple[Step, tuple[int, ...], Priority], list[tuple[int, Tally]]] = defaultdict(list)
    steps = [FREE, *(frozenset([shift]) for shift in sample.shifts), sample.work]
    tallies = {step: by_weekday(sample, step) for step in steps}
    for person in sample.past.staying:
        settled: set[int] = set()
        for step in tallies:
            own = tallies[step][person]
            # Most people work on most days, so a weekday with no day off often comes by luck.
            strict = replace(judge, level=judge.level / 20) if step == sample.work else judge
            days = {day for day in range(WEEK) if strict.priority(own[day])}
            days = {day for day in days if step == FREE or own[day].occasions >= _FEWEST_FIXED}
            days |= _as_a_whole(sample, judge, step, own)
            if days := days - settled:
                tally = sum((own[day] for day in days), NO_TALLY)
                is_firm = step == FREE and all(
                    not own[d].breaches and own[d].luck < _SURE for d in days
                )
                # A fixed shift gives way to the rest that is due after the day before.
                wish = Priority.HIGH if step == FREE else Priority.MEDIUM
                priority = Priority.MUST if is_firm else wish
                found[step, tuple(sorted(days)), priority].append((person, tally))
                settled |= days
    for (step, weekdays, priority), people in found.items():
        who = tuple(sample.past.names[person] for person, _ in people)
        kept = sum((tally for _, tally in people), NO_TALLY).kept()
        codes = () if step in (FREE, sample.work) else (sample.codes[min(step)],)
        what = "off" if step == FREE else either(codes or ["at work"])
        evidence = f"{what} on {days_in_words(weekdays)}: {kept}"
        kind = Kind.NEVER if step == FREE else Kind.ALWAYS
        yield LearnedRule(kind, priority, evidence, codes, who=who, days=weekdays)


def _as_a_whole(sample: Sample, judge: Judge, step: Step, own: list[Tally]) -> set[int]:
    """The weekend, if she is always off then, or the working week, if she always works it.

    Their days go together, so they count for less than as many apart would.
    """
    days = set(sample.weekend) if step == FREE else set(range(WEEK)) - set(sample.weekend)
    whole = sum((own[day] for day in days), NO_TALLY)
    is_even = all(judge.excuses(own[day].breaches, whole.by_slips / 2) for day in days)
    return days if is_even and replace(judge, level=judge.level / 10).priority(whole) else set()


def by_weekday(sample: Sample, step: Step) -> dict[int, list[Tally]]:
    """For each person who is staying, the record of "always this" on each weekday.

    Chance gives her the odds that she has on other days, as this weekday changes the ward's.
    """
    days, hits = sample.counts.sum(axis=2), sample.counts[:, :, list(step)].sum(axis=2)

    def odds(hits: Array, days: Array) -> Array:
        return (hits + 0.5) / (days - hits + 0.5)

    def elsewhere(counts: Array) -> Array:
        return counts.sum(axis=-1, keepdims=True) - counts

    ward_hits, ward_days = hits.sum(axis=0), days.sum(axis=0)
    hers = odds(elsewhere(hits), elsewhere(days)) * odds(ward_hits, ward_days)
    hers /= odds(elsewhere(ward_hits), elsewhere(ward_days))
    slips = hits * sample.slip_into(sample.others(step))
    fields = np.stack([days, days - hits, days / (1 + hers), slips], axis=-1).tolist()
    return {
        person: [Tally(int(n), int(missed), *rest) for n, missed, *rest in fields[person]]
        for person in sample.past.staying
    }
