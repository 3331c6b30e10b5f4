"""Who is on a rota: a row whose fortnights keep coming back, in it or in the rows of others."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d

from boa.domains.ward.learning.evidence import Judge, weakest
from boa.domains.ward.learning.past import UNKNOWN
from boa.domains.ward.learning.rows import LearnedRule
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.learning.sequences import sequence_rules
from boa.domains.ward.sheets.kinds import Priority
from boa.domains.ward.sheets.period import WEEK

_FORTNIGHT, _LATEST = 2 * WEEK, 6 * WEEK
_FIXED, _TURNING = 0.8, 0.15
"""The share of days that repeat the week before, and of fortnights that copy an earlier one."""


@dataclass(frozen=True)
class Rotas:
    fixed: set[str]
    """The people with much the same week every week."""
    turning: set[str]
    """The others on a rota."""
    repeated: Sample
    """The days of the fortnights that came back."""

    @classmethod
    def of(cls, sample: Sample) -> "Rotas":
        fixed, turning = set[str](), set[str]()
        padded = np.pad(sample.cells, ((0, 0), (0, _FORTNIGHT - 1)), constant_values=UNKNOWN)
        windows = sliding_window_view(padded, _FORTNIGHT, axis=1)
        known, first = (windows != UNKNOWN).all(axis=2), dict[bytes, int]()
        is_copy = np.zeros(known.shape, bool)
        for day, person in np.argwhere(known.T).tolist():
            is_copy[person, day] = first.setdefault(windows[person, day].tobytes(), day) < day
        for person in sample.past.staying:
            if len(days := np.flatnonzero(known[person])[-_LATEST:]) >= WEEK:
                own = windows[person, days]
                if np.mean(own[:, :WEEK] == own[:, WEEK:]) > _FIXED:
                    fixed.add(sample.names[person])
                elif is_copy[person, days].mean() > _TURNING:
                    turning.add(sample.names[person])
        within = maximum_filter1d(is_copy, _FORTNIGHT, mode="constant", origin=WEEK - 1)
        return cls(fixed, turning, replace(sample, cells=np.where(within, sample.cells, UNKNOWN)))

    @property
    def rule_the_ward(self) -> bool:
        return 2 * len(self.turning) >= len(self.repeated.past.staying)

    def reconciled(self, rules: list[LearnedRule]) -> list[LearnedRule]:
        """Rules of sequence that let the rota go on. An exception that comes back is no slip."""
        kept = {str(rule): rule for rule in sequence_rules(self.repeated, Judge(0, rare=0))}
        own = [
            rule
            if kept.pop(str(rule), None) or rule.priority is Priority.MUST
            else replace(rule, priority=Priority.LOW)
            for rule in rules
        ]
        lowered = [rule for rule, new in zip(rules, own, strict=True) if new != rule]
        # Only in place of a wider one. The days off the rota may break all else that it keeps.
        narrower = (
            replace(
                rule,
                priority=weakest([rule.priority, Priority.HIGH]),
                evidence=f"on the rota's own days, {rule.evidence}",
            )
            for rule in kept.values()
            if any(r.kind is rule.kind and set(rule.shifts) <= set(r.shifts) for r in lowered)
        )
        return [*own, *narrower]
