"""Breaches that nobody planned: sickness cut a run short, or split a weekend."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from boa.domains.ward.constraints import Avoid
from boa.domains.ward.model import HARD, OFF, Breach, Constraint, Rows, Ward
from boa.domains.ward.sheets.replanning import Cell
from boa.domains.ward.terms import Term


@dataclass(frozen=True)
class _Excused(Constraint):
    """A constraint, apart from some of its breaches."""

    rule: Constraint
    excused: frozenset[Breach]

    def breaches(self, ward: Ward, roster: Rows) -> Iterator[Breach]:
        return (breach for breach in self.rule.breaches(ward, roster) if breach not in self.excused)

    def terms(self, ward: Ward) -> Iterator[Term]:
        return self.rule.terms(ward)


def excusing(
    ward: Ward,
    roster: list[list[int]],
    unplanned: set[Cell],
    sick: set[Cell],
    missed: Mapping[Cell, int],
) -> tuple[Ward, list[str]]:
    """The ward without the breaches of this roster that an absence caused, and a notice of each.

    Args:
        ward: With all its rules.
        roster: As it was worked.
        unplanned: Absences that Requests does not have.
        sick: Sickness. A search may have planned round it at a cost, so it excuses only musts.
        missed: What the absent were to have worked, where that is known.
    """
    rules, notices, absences = list(ward.rules), [], unplanned | sick
    absent = {person for person, _ in absences}
    if not absent:
        return ward, []
    planned = _as_planned(roster, absences, missed)
    for at, rule in enumerate(rules):
        has_findings = rule.weight is HARD or rule.severity
        if rule.person not in absent or len(rule.people) > 1 or not has_findings:
            continue
        away = absences if rule.weight is HARD else unplanned
        caused = list(rule.breaches(ward, roster))
        if caused and (rule.weight is not HARD or any(rule.breaches(ward, planned))):
            caused = [b for b in caused if _is_caused(ward, rule, b, roster, away)]
        if caused:
            rules[at] = _Excused(
                rule.person,
                rule,
                frozenset(caused),
                label=rule.label,
                weight=rule.weight,
                words=rule.wording,
                redacted=rule.shared_wording,
                severity=rule.severity,
            )
            notices += [
                f"{ward.people[rule.person].name} {breach.fact} ({rule.shared_wording}). "
                "An absence caused this, so it does not count."
                for breach in caused
            ]
    return replace(ward, rules=tuple(rules)), notices


def holding_excused(
    ward: Ward,
    roster: list[list[int]],
    excused: Callable[[Ward, list[list[int]]], tuple[Ward, list[str]]],
) -> Ward:
    """For a search, which knows no excuses: whoever needs one, and no more, keeps her row."""
    musts = [rule for rule in excused(ward, roster)[0].rules if rule.weight is HARD]
    spared = [rule.rule for rule in musts if isinstance(rule, _Excused)]
    people = {rule.person for rule in spared}
    people -= {
        person
        for rule in musts
        if not people.isdisjoint(rule.people) and any(rule.breaches(ward, roster))
        for person in rule.people
    }
    dropped = {id(rule) for rule in spared if rule.person in people}
    held = (
        Avoid(person, day, ward.choices - {roster[person][day]}, label="as it stands")
        for person in sorted(people)
        for day in range(ward.first_open, len(ward.days))
    )
    return replace(ward, rules=(*(r for r in ward.rules if id(r) not in dropped), *held))


def _as_planned(
    roster: list[list[int]], absences: set[Cell], missed: Mapping[Cell, int]
) -> list[list[int]]:
    """Where nothing tells, an absence between two like shifts was one of those."""
    planned = [list(row) for row in roster]
    for person, day in absences:
        row = [own for at, own in enumerate(roster[person]) if (person, at) not in absences]
        at = sum((person, earlier) not in absences for earlier in range(day))
        between = row[at] if 0 < at < len(row) and row[at - 1] == row[at] else OFF
        planned[person][day] = roster[person][day] or missed.get((person, day), between)
    return planned


def _is_caused(
    ward: Ward, rule: Constraint, breach: Breach, roster: list[list[int]], away: set[Cell]
) -> bool:
    """Whether a shift on a day of absence, at either end of the breach, would have lessened it.

    An absence in the middle excuses nothing: it does not lengthen the rest between two shifts.
    """
    person, cells, days = rule.person, set(breach.cells), [day for _, day in breach.cells]

    def extent(rows: Sequence[Sequence[int]]) -> int:
        near = (b for b in rule.breaches(ward, rows) if cells.intersection(b.cells))
        return sum(b.times for b in near)

    for day in {min(days) - 1, min(days), max(days), max(days) + 1} if cells else ():
        if (person, day) in away and roster[person][day] == OFF:
            for shift in ward.choices - {OFF}:
                row = [*roster[person][:day], shift, *roster[person][day + 1 :]]
                if extent([*roster[:person], row, *roster[person + 1 :]]) < extent(roster):
                    return True
    return False
