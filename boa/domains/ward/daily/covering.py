"""Who can cover this shift?"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from boa.domains.ward.daily.answers import Answer, indented, price
from boa.domains.ward.daily.effects import Effect
from boa.domains.ward.daily.trials import Trials
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets.parts import Need
from boa.domains.ward.sheets.roster import Roster, in_hours
from boa.model.findings import Severity
from boa.model.words import counted, listed


@dataclass(frozen=True)
class Gap:
    day: date
    shift: str
    """The code of the usual shift for it. Others may count too, such as a long day."""
    name: str
    """That of the shift, or the time of day."""
    skill: str
    """Empty if anyone will do."""
    missing: int


@dataclass(frozen=True)
class Candidate:
    name: str
    grade: str
    now: str
    """The code of what she works on that day, or "off"."""
    hours: float | None
    shifts: int
    """In the whole roster, if she took the shift. Shifts with no times may have no hours."""
    pay: float | None
    """For this shift, if Staff gives her cost."""
    lacks: list[str]
    """The skills that the shift is short of, and that she does not have."""
    effect: Effect
    sentence: str
    reasons: list[str]
    """Why she cannot or, if she can, what is not ideal about it."""


@dataclass(frozen=True)
class Covering(Answer):
    day: date
    shift: str
    can: list[Candidate]
    """Best first."""
    cannot: list[Candidate]
    on_duty: list[str]

    def details(self) -> Iterator[str]:
        for place, candidate in enumerate(self.can, 1):
            yield f"  {place}. {candidate.sentence}"
            yield from indented(candidate.reasons, 3)
        if self.cannot:
            yield "These cannot:"
        yield from indented(candidate.sentence for candidate in self.cannot)
        if self.on_duty:
            yield f"Already on this shift: {', '.join(self.on_duty)}."


def gaps(trials: Trials) -> list[Gap]:
    spec = trials.spec
    return [
        Gap(spec.dates[need.day], spec.shifts[need.shift].code, need.name, need.skill, missing)
        for need, missing in _unmet(trials)
    ]


def _unmet(trials: Trials) -> Iterator[tuple[Need, int]]:
    roster = Roster(trials.spec, trials.rows)
    for need in trials.spec.needs:
        missing = need.minimum - roster.present(need)
        if missing > 0 and need.day >= trials.first_open:
            yield need, missing


def who_can_cover(
    trials: Trials, day: int, shift: int, skill: str = "", absent: int | None = None
) -> Covering:
    """Try everyone on the shift, but the person who is `absent`."""
    spec, people = trials.spec, range(len(trials.rows))
    on_duty = [person for person in people if trials.rows[person][day] == shift]
    when, code = spec.dates[day], spec.shifts[shift].code
    unmet = (need for need, _ in _unmet(trials) if need.day == day and shift in need.shifts)
    short = list(dict.fromkeys(need.skill for need in unmet))
    tried = [
        _candidate(trials, person, day, shift, skill, short)
        for person in people
        if person not in on_duty and person != absent
    ]
    can = sorted((one for able, one in tried if able), key=lambda c: (c.effect.rank, c.shifts))
    cannot = [one for able, one in tried if not able]
    who = {0: "Nobody", 1: "1 person"}.get(len(can), f"{len(can)} people")
    slot = spec.shifts[shift].name + f" ({skill})" * bool(skill)
    sentence = f"{who} can cover {slot} on {trials.ward.days[day]}."
    if can and all(one.lacks for one in can):
        sentence = f"{sentence[:-1]}, but it would still lack a skill that it needs."
    if all(one.lacks for one in can):
        sentence += " Re-planning may find a way that moves several people."
    return Covering(sentence, when, code, can, cannot, [trials.names[at] for at in on_duty])


def _candidate(
    trials: Trials, person: int, day: int, shift: int, skill: str, short: list[str]
) -> tuple[bool, Candidate]:
    spec, edit = trials.spec, {(person, day): shift}
    her, now, effect = spec.staff[person], trials.rows[person][day], trials.effect(edit)
    row = trials.edited(edit)[person].tolist()
    hours = in_hours(spec.minutes_of(row)) if spec.has_hours else None
    shifts, pay = len(row) - row.count(OFF), None
    if her.hourly_cost and spec.has_hours:
        pay = round(her.hourly_cost * (spec.minutes[shift] - spec.minutes[now]) / 60, 2)
    code = trials.ward.choice_name(now)
    who = f"{her.name} ({her.grade})" if her.grade else her.name
    lacks = [wanted for wanted in short if wanted and wanted not in her.skills]
    obstacles = _obstacles(trials, person, day, effect, skill, short)
    if obstacles:
        more = f" And {len(obstacles) - 1} more." * (len(obstacles) > 1)
        sentence, reasons = f"{who}: {obstacles[0]}{more}", obstacles
    else:
        state = "is off" if now == OFF else f"moves from {code}"
        load = counted(shifts, "shift") if her.in_shifts or hours is None else f"{hours:g} hours"
        sentence = f"{who} {state}, and would have {load}. It {price(effect)}."
        sentence += f" The pay is {pay:,.2f}." if pay else ""
        sentence += f" The gap for {listed(lacks)} stays." * bool(lacks)
        unwelcome = (Severity.WISH, Severity.DRAWBACK, Severity.NOTICE)
        reasons = [
            finding.sentence
            for finding in effect.added
            if finding.severity in unwelcome and effect.costs.get(finding.rule, 0) > 0
        ]
    facts = her.name, her.grade, code, hours, shifts, pay, lacks, effect, sentence, reasons
    return not obstacles, Candidate(*facts)


def _obstacles(
    trials: Trials, person: int, day: int, effect: Effect, skill: str, short: list[str]
) -> list[str]:
    """The plainest first."""
    spec, her, found = trials.spec, trials.spec.staff[person], []
    if not her.is_employed(spec.dates[day]):
        return ["Not employed on that day."]
    if spec.is_away(person, day):
        return ["On leave." if spec.on_leave(person, day) else "Unavailable."]
    if (pin := trials.pins.get((person, day))) == trials.rows[person][day] and pin is not None:
        return [f"Is pinned to {trials.ward.choice_name(pin)}."]
    wanted = [skill] if skill else short
    if her.is_supernumerary and not any(person in spec.holders.get(s, ()) for s in wanted):
        return ["Is supernumerary, so does not count."]
    if wanted and her.skills.isdisjoint(wanted) and "" not in wanted:
        found.append(f"Does not count as {' or '.join(wanted)}.")
    if not effect.legal:
        found += [f"If so, {broken}" for broken in effect.adds(Severity.BROKEN)]
    if (own := trials.rows[person][day]) != OFF and _opens_gap(trials, person, day, effect):
        found.append(f"Is needed on {spec.shifts[own].name}.")
    return found


def _opens_gap(trials: Trials, person: int, day: int, effect: Effect) -> bool:
    """Whether her own shift would be short. One that is only less short has a new finding too."""
    if not effect.adds(Severity.GAP):
        return False
    return effect.shortfall >= 0 or trials.effect({(person, day): OFF}).shortfall > 0
