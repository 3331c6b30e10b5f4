"""Shifts that count towards the cover of others, as a long day does for the early and the late."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations

from boa.domains.ward.sheets.parts import Need, Shift
from boa.model.words import listed


def with_long_days(
    shifts: Mapping[int, Shift], needs: Sequence[Need], notices: list[str]
) -> tuple[dict[int, Shift], tuple[Need, ...]]:
    """The shifts with what they count as, and the needs with all the shifts that count."""
    asked = {at: shifts[at] for at in sorted({n.shift for n in needs if not n.is_by_time})}
    found = dict(shifts)
    for at, shift in shifts.items():
        if at not in asked and shift.counts_as is None and shift.role_of is None:
            found[at] = replace(shift, counts_as=_spanned(shift, asked, notices))

    @cache
    def counting(named: frozenset[int]) -> frozenset[int]:
        return named | {at for at, shift in found.items() if named & (shift.counts_as or set())}

    return found, tuple(
        need if need.is_by_time else replace(need, shifts=counting(need.shifts)) for need in needs
    )


def _spanned(shift: Shift, asked: Mapping[int, Shift], notices: list[str]) -> frozenset[int]:
    """The shifts that lie within it, if there are two. One alone may be a study day's twin."""
    shorter = {
        at: other
        for at, other in asked.items()
        if other.is_timed and other.role_of is None and other.paid < shift.paid
    }
    within = {at: s for at, s in shorter.items() if shift.start <= s.start and s.end <= shift.end}
    if _halves(list(within.values())):
        notices.append(
            f"{shift.code} counts towards {listed(other.code for other in within.values())}, as it "
            "spans them. On Shifts, a column 'Counts as' can say so, or say 'none'."
        )
        return frozenset(within)
    if two := _halves([other for other in shorter.values() if shift.overlaps(other)]):
        notices.append(
            f"Cover does not ask for {shift.code}, and {shift.code} does not count towards "
            f"{two[0].code} or {two[1].code}. If it should, use 'Counts as' on Shifts."
        )
    return frozenset()


def _halves(shifts: list[Shift]) -> tuple[Shift, Shift] | None:
    return next(((a, b) for a, b in combinations(shifts, 2) if not a.overlaps(b)), None)
