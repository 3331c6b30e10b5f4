"""How a re-planned roster differs from the published one."""

from collections.abc import Iterator
from dataclasses import dataclass

from boa.domains.ward.model import OFF, Ward
from boa.domains.ward.sheets.modelling import CHANGES
from boa.domains.ward.sheets.replanning import Replan
from boa.domains.ward.sheets.roster import Roster
from boa.model.findings import Finding, Severity


@dataclass(frozen=True)
class Change:
    name: str
    day: int
    before: str
    after: str
    person: int | None = None
    """Her row, unless she has left."""

    def finding(self, ward: Ward) -> Finding:
        return Finding(
            CHANGES,
            Severity.CHANGE,
            f"Changed: {self.name}, {ward.days[self.day]}, from {self.before} to {self.after}.",
            subjects=(self.name,),
            cells=() if self.person is None else ((self.person, self.day),),
        )


def changes(roster: Roster, replan: Replan) -> list[Change]:
    spec, published = roster.spec, replan.told or replan.published
    codes = ["off", *(shift.code for shift in spec.shifts.values())]
    found = [
        Change(
            spec.staff[person].name,
            day,
            codes[shift],
            roster.entry(person, day) or "off",
            person,
        )
        for person, row in enumerate(published.shifts.tolist())
        for day, shift in enumerate(row)
        if day in published.days and shift != roster.shifts[person][day]
    ]
    found += [
        Change(leaver, day, codes[shift], "no longer on the staff")
        for leaver, shifts in published.leavers.items()
        for day, shift in shifts.items()
        if shift != OFF and not replan.is_past(day, shift)
    ]
    return sorted(found, key=lambda change: change.day)


def changes_to_the_past(ward: Ward, rows: list[list[int]], replan: Replan) -> Iterator[Finding]:
    """A record has the past as it was worked, and so may be corrected. A published file has not."""
    for person, published in enumerate(() if replan.told else replan.published.shifts.tolist()):
        name, row = ward.people[person].name, rows[person]
        for day, was in enumerate(published[: replan.first_open]):
            if row[day] != was:
                words = f"{name} {ward.doing(row[day])} on {ward.days[day]}, which may not change."
                yield Finding("past", Severity.BROKEN, words, 0, (name,), ((person, day),))
