"""How near each person can come to some minimums, under her own hard rules."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache, lru_cache

from boa.domains.ward.constraints import Pair
from boa.domains.ward.exact import Programme
from boa.domains.ward.model import Constraint, Ward
from boa.domains.ward.musts import Musts, Steps, Tally

_MOST_EXACT_DAYS = 4_000
"""In all the rows that are solved exactly for one ward: a few seconds. Then quick rows must do."""
_LARGE = 20_000
"""People times days. Past this a row for everyone takes seconds, which only a must is worth."""


class Reach:
    def __init__(self, ward: Ward, rules: Iterable[Constraint]) -> None:
        """The rules are taken as hard. None of them may be a minimum on a sum."""
        self.ward, self._exact_days = ward, 0
        self.is_large = len(ward.people) * len(ward.days) > _LARGE
        self._steps: dict[int, Steps] = defaultdict(dict)
        self.own: dict[int, list[Constraint]] = defaultdict(list)
        self._pairs: dict[int, list[Pair]] = defaultdict(list)
        for rule in rules:
            if isinstance(rule, Pair):
                self._pairs[rule.person].append(rule)
            else:
                self.own[rule.person].append(rule)
        self._alone = cache(lambda person: Musts(ward, person, self.own[person]))
        self.musts = cache(self._in_company)

    def _in_company(self, person: int) -> Musts:
        """Without the cells that would break a pair, whatever the others did."""
        if not (pairs := [pair for pair in self._pairs[person] if not pair.offset]):
            return self._alone(person)
        musts = Musts(self.ward, person, self.own[person])
        for pair in pairs:
            others = [self._alone(other).open for other in pair.people[1:]]
            for day in filter(pair.holds_on, range(self.ward.first_open, len(self.ward.days))):
                theirs = set[int]().union(*(own[day] for own in others))
                hers = musts.open[day]
                musts.open[day] = {
                    a for a in hers if any((a, b) not in pair.barred for b in theirs)
                }
        return musts

    def nearest(self, musts: Musts, goals: Sequence[Tally] = ()) -> list[int] | None:
        """A legal row that misses the goals' minimums by the least, or None if none is found."""
        if not all(musts.open):
            return None
        rows = _rows_for((musts.key, tuple(goal.key for goal in goals)))
        if "quick" not in rows:
            rows["quick"] = musts.greedy_row(goals, self._steps[musts.ward.first_open])
        row = rows["quick"]
        if row and all((n := g.total(row)) >= g.least or n >= musts.upper_bound(g) for g in goals):
            return row
        self._exact_days += len(self.ward.days)
        if self._exact_days > _MOST_EXACT_DAYS:
            return row
        if "exact" not in rows:
            programme = Programme([musts])
            for goal in goals:
                programme.add_goal(musts.person, goal)
            rows["exact"] = programme.row()
        return rows["exact"] or row


@lru_cache(maxsize=4096)
def _rows_for(question: Hashable) -> dict[str, list[int] | None]:
    """The answers so far. After an edit to one person's month, the others' are asked again."""
    return {}
