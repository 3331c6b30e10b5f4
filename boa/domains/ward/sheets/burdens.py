"""Nights, weekends and other work that people share, in proportion to what each may work.

Her share is less by what she has done above it before: her balance or, with no sheet of those,
what the previous roster shows.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from boa.domains.ward.constraints import Limit, Total, Weekends
from boa.domains.ward.model import HARD, OFF, Ward
from boa.domains.ward.musts import Tally
from boa.domains.ward.reach import Reach
from boa.domains.ward.rolling import WeekendWindow, Window
from boa.domains.ward.sheets.easing import is_floor
from boa.domains.ward.sheets.kinds import Kind, Priority, RuleRow
from boa.domains.ward.sheets.openings import Openings, bits
from boa.domains.ward.sheets.period import WEEK, stretches
from boa.domains.ward.sheets.priorities import MEDIUM, MUST, Importance
from boa.domains.ward.sheets.spec import Places, WardSpec
from boa.domains.ward.sheets.translation import standing_days
from boa.domains.ward.sheets.workload import Split, Team, split
from boa.domains.ward.terms import SumTerm, WeekendTerm
from boa.model.arrays import Array

_MOST_OF_TEAM = 2 / 3
"""If so many may work a shift, even shares fit it, and it need not be split by itself."""
_FEW_DAYS = 1 / 4
"""Of those that she usually may work. What she misses on so few, she makes up on the others."""
ROUNDS = 6
"""Of capping the shares that are out of reach, and giving the rest to others."""
_LAST_RESORT = 1e-3
"""The part of her share that someone who is far ahead keeps, for work that only she can do."""


Spread = Callable[[Array, float], Split]
"""Splits so many times the work in these proportions, as far as people can do it."""


class Abilities:
    """What people may work, as a share of this priority sees it. None is below every wish."""

    def __init__(self, spec: WardSpec, ward: Ward, importance: Importance | None) -> None:
        """`ward` has the rules other than shares."""
        self.spec, self.ward, self._importance = spec, ward, importance
        self._reaches: dict[bool, Reach] = {}

    def seen_by(self, importance: Importance | None) -> "Abilities":
        """It shares what is known of each person's rows."""
        other = Abilities(self.spec, self.ward, importance)
        other._reaches = self._reaches
        return other

    @cached_property
    def openings(self) -> Openings:
        """A pin is no bar, so that pinned nights earn a balance. But a must has to allow for it."""
        spec = self.spec
        openings = deepcopy(spec.openings, {id(spec): spec})
        openings.heed_rules(rule for rule in spec.rules if rule.priority is not Priority.MUST)
        openings.heed_cells(
            (cell, rule.shifts)
            for rule in spec.rules
            if rule.kind is Kind.ALWAYS and self._gives_way_to(rule.importance)
            for cell in standing_days(spec, rule)
        )
        openings.heed_cells(
            (cell, request.choices)
            for cell, requests in spec.requests.items()
            for request in requests
            if (
                self._importance == MUST
                if request.firm
                else OFF in request.choices and self._gives_way_to(request.importance)
            )
        )
        return openings

    def counted(self, shifts: Collection[int], days: Iterable[int]) -> Openings:
        """The openings that a share of these shifts goes by. A few days off do not shrink it."""
        spec, openings, days = self.spec, copy(self.openings), list(days)
        usual = np.zeros(openings.usual.shape, bool)
        usual[:, days] = (openings.usual[:, days] & bits(spec.holding(*shifts))) != 0
        for person, row in enumerate(usual):
            row[list((spec.leave[person] | spec.not_employed[person]).intersection(days))] = False
        closed = usual & ~openings.to(shifts)
        are_few = closed.sum(axis=1) <= _FEW_DAYS * usual.sum(axis=1)
        openings.dated = np.where(usual & are_few[:, None], -1, openings.dated)
        return openings

    def _gives_way_to(self, other: Importance) -> bool:
        return other == MUST or not self._importance or other.order < self._importance.order

    @property
    def reach(self) -> Reach:
        """Under her musts and, unless the share is one too, the ceilings that are marked high."""
        if (is_must := self._importance == MUST) not in self._reaches:
            high = {r.words for r in self.spec.rules if r.priority is Priority.HIGH and not is_must}
            ceilings = Limit, Window, WeekendWindow
            binding = (
                rule
                for rule in self.ward.rules
                if rule.weight is HARD or (rule.words in high and isinstance(rule, ceilings))
                if not is_floor(rule)
            )
            self._reaches[is_must] = Reach(self.ward, binding)
        return self._reaches[is_must]

    @cached_property
    def floors(self) -> list[Total]:
        """Contracts among them."""
        return [rule for rule in self.ward.rules if isinstance(rule, Total) and rule.least]

    def most(self, limit: Limit) -> int:
        """As much of its minimum as she can work."""
        terms = [t for t in limit.terms(self.ward) if isinstance(t, SumTerm | WeekendTerm)]
        goal = Tally.of(self.ward, terms[0])
        musts = self.reach.musts(limit.person)
        if self.reach.is_large and self._importance != MUST:
            return min(limit.least, musts.upper_bound(goal))
        row = self.reach.nearest(musts, [goal])
        return min(limit.least, goal.total(row)) if row else limit.least

    def fewest(self, counted: Mapping[int, int], units: Sequence[Sequence[int]]) -> Array:
        """By person, how many units she cannot avoid. `counted` has their choices, by day."""
        cells = (self.openings.usual & self.openings.dated)[:, : len(self.spec.dates)]
        masks = np.array([counted.get(day, 0) for day in self.spec.days], cells.dtype)
        others = cells & ~masks & bits(self.spec.choices)
        bound = (others == 0) & ((cells & masks) != 0)
        fewest = sum((bound[:, days].any(axis=1) for days in units), np.zeros(len(cells)))
        for floor in self.floors:
            rows = np.array([cells[floor.person], others[floor.person]], cells.dtype)
            is_open = (rows[..., None] >> np.arange(len(floor.amounts)) & 1).astype(int)
            counts = [floor.days is None or day in floor.days for day in self.spec.days]
            best, without = (is_open * floor.amounts).max(axis=2) * counts
            if (left := min(floor.least, best.sum()) - without.sum()) > 0:
                each = max((best - without)[list(days)].sum() for days in units)
                fewest[floor.person] = max(fewest[floor.person], math.ceil(left / each))
        return fewest


class Work:
    """What each team must do. A team is those with the skill who may work on that day."""

    def __init__(self, sizes: Array) -> None:
        self.sizes, self.by_team, self.each = sizes, Counter[Team](), Counter[Team]()
        self.open = np.zeros(len(sizes))
        """By person, the work that she may do, whatever her skills."""
        self._teams: dict[tuple[Team, int, bytes], Team] = {}

    def add(self, places: Mapping[Team, int], may: Array, amount: int) -> None:
        self.open += may * (amount * sum(places.values()))
        who = may.tobytes()
        for whole, number in places.items():
            if (key := (whole, number, who)) not in self._teams:
                self._teams[key] = self._able(whole, number, may)
            team = self._teams[key]
            self.by_team[team] += number * amount
            self.each[team] += amount

    def _able(self, team: Team, number: int, may: Array) -> Team:
        members = _members(team)
        able = members[may[members]]
        if len(able) == len(members) or (
            len(able) > 2 * number
            and self.sizes[able].sum() >= _MOST_OF_TEAM * self.sizes[members].sum()
        ):
            return team
        return frozenset(able.tolist())


@lru_cache(maxsize=256)
def _members(team: Team) -> Array:
    return np.array(sorted(team), int)


def shift_work(places: Places, openings: Openings, amounts: Sequence[int], sizes: Array) -> Work:
    work = Work(sizes)
    may = {shift: openings.to([shift]) for shift, amount in enumerate(amounts) if amount}
    for (day, shift), by_team in places.items():
        if shift in may:
            work.add(by_team, may[shift][:, day], amounts[shift])
    return work


@dataclass(frozen=True)
class Burden:
    spec: WardSpec
    capacity: Callable[[int, range], float]
    """What a person's part is in proportion to, over some days."""
    borne: Callable[[Sequence[int], int], float]
    """How much of it a row holds, given the row's first day."""
    even: Split
    """This roster's work, as if there were no past."""
    balances: Sequence[float] | None = None
    """By person, if they replace the previous roster."""
    spread: Spread | None = None

    def shares(self, people: Collection[int]) -> dict[int, float]:
        """The even loads of these people, with the past made good within each pool."""
        even = np.array(self.even.loads)
        loads = even.copy()
        for pool in self.even.pools:
            now = {p: even[p] for p in sorted(pool) if p in people and even[p]}
            owed = {p: max(0, now[p] - ahead) for p, ahead in self._opening(now).items()}
            if owing := sum(owed.values()):
                loads[list(owed)] = np.array(list(owed.values())) * sum(now.values()) / owing
        if self.spread and not np.allclose(loads, even):
            loads = np.array(self.spread(np.maximum(loads, _LAST_RESORT * even), 1).loads).round(2)
        return {person: float(loads[person]) for person in sorted(people)}

    def closing(self, roster: Sequence[Sequence[int]]) -> list[float]:
        """Each person's balance after this roster. What a pool has worked is shared out in it."""
        closing = list(self.balances or [0.0] * len(self.spec.staff))
        even, worked = self.even, [self.borne(row, 0) for row in roster]
        done = sum(amount for amount, load in zip(worked, even.loads, strict=False) if load)
        if self.spread and done:  # Nobody owes a part of extra work that she could not have done.
            even = self.spread(np.array(even.loads), done / sum(even.loads))
        for pool in even.pools:
            loads = {p: even.loads[p] for p in sorted(pool) if even.loads[p]}
            borne = {person: worked[person] for person in loads}
            rate = sum(borne.values()) / (sum(loads.values()) or 1)
            for person, ahead in self._opening(loads).items():
                closing[person] = round(float(ahead + borne[person] - rate * loads[person]), 2) + 0
        return closing

    def _opening(self, loads: Mapping[int, float]) -> dict[int, float]:
        if self.balances is not None:
            return {person: self.balances[person] for person in loads}
        rows = self.spec.previous
        sizes = {person: load * self._past_size(person) for person, load in loads.items()}
        borne = {person: self.borne(rows[person], -len(rows[person])) for person in loads}
        rate = sum(borne.values()) / (sum(sizes.values()) or 1)
        return {person: borne[person] - rate * sizes[person] for person in loads}

    def _past_size(self, person: int) -> float:
        """Her capacity in the previous roster, as a multiple of that in this one."""
        past = self.capacity(person, self.spec.past_days(person))
        return past * _presence(self.spec, person) / (self.capacity(person, self.spec.days) or 1)


def _spreading(
    abilities: Abilities, work: Work, fewest: Array, limit: Callable[[int, int], Limit]
) -> Spread:
    """`limit` says that a person works at least so much."""
    caps, reached = np.full(len(fewest), np.inf), fewest.copy()

    def spread(sizes: Array, times: float) -> Split:
        sizes = sizes / (sizes.max() or 1)
        amounts = {team: times * amount for team, amount in work.by_team.items()}
        for _ in range(ROUNDS):
            found = split(
                amounts, lambda at: np.minimum(np.maximum(at * sizes, fewest), caps), work.each
            )
            wanted = np.minimum(np.ceil(np.round(found.loads, 3)), caps)
            for person in np.flatnonzero(wanted > reached).tolist():
                reached[person] = abilities.most(limit(person, int(wanted[person])))
                if reached[person] < wanted[person]:
                    caps[person] = reached[person]
            if (np.round(found.loads, 3) <= caps).all():
                break
        return Split(np.minimum(found.loads, caps).tolist(), found.pools)

    return spread


def balanced_nights(spec: WardSpec) -> RuleRow:
    """The nights that a balance counts: those of the first rule `fair nights` for all days."""
    written = (r.shifts for r in spec.rules if r.kind is Kind.FAIR_NIGHTS and r.days is None)
    everyone = tuple(range(len(spec.staff)))
    return RuleRow(Kind.FAIR_NIGHTS, everyone, next(written, spec.nights), MEDIUM, "")


def _doubled_up(abilities: Abilities, amounts: Sequence[int]) -> Places:
    """The ideal places. Two are one, if the same person may fill both and it counts only once."""
    spec, places = abilities.spec, dict(abilities.spec.ideal_places)
    pairs = (sorted(own) for own in spec.duties_of if len(own) == 2)
    for first, second in pairs:
        both = spec.choice_of[frozenset([first, second])]
        if amounts[both] >= amounts[first] + amounts[second]:
            continue
        may = abilities.openings.to([both])
        for day in spec.days:
            left = [Counter(places.get((day, own), {})) for own in (first, second)]
            for one, other in product(*left):
                able = sum(may[person, day] for person in one & other)
                number = min(left[0][one], left[1][other], able)
                # The place of the wider team goes, as whoever fills both is in the narrower.
                side, team = (0, one) if len(one) > len(other) else (1, other)
                left[side][team] -= number
            places[day, first], places[day, second] = +left[0], +left[1]
    return places


def shift_burden(abilities: Abilities, rule: RuleRow) -> Burden:
    spec = abilities.spec
    sizes, amounts = _contract_sizes(spec, rule.people), spec.counting(rule.shifts)
    places = _doubled_up(abilities, amounts)
    places = {slot: teams for slot, teams in places.items() if rule.holds_on(slot[0])}
    openings = abilities.counted(rule.shifts, {day for day, at in places if amounts[at]})
    may = openings.to(rule.shifts)

    def capacity(person: int, days: range) -> float:
        open_days = (day for day in days if rule.holds_on(day) and may[person, day])
        return sizes[person] * spec.days_at_work(person, open_days)

    def borne(row: Sequence[int], first: int) -> int:
        return sum(amounts[s] for day, s in enumerate(row, first) if rule.holds_on(day))

    def limit(person: int, least: int) -> Limit:
        return Total(person, amounts, spec.scope(rule), least=least, label="")

    work = shift_work(places, abilities.openings, amounts, sizes)
    counted = dict.fromkeys(filter(rule.holds_on, spec.days), bits(rule.shifts))
    fewest = abilities.fewest(counted, [[day] for day in counted]) * (sizes > 0)
    spread = _spreading(abilities, work, fewest, limit)
    are_nights = rule.days is None and rule.shifts == balanced_nights(spec).shifts
    balances = [spec.opening(person).nights for person in range(len(sizes))]
    even = spread(sizes * shift_work(places, openings, amounts, sizes).open, 1)
    return Burden(
        spec, capacity, borne, even, balances if spec.balances and are_nights else None, spread
    )


def weekend_burden(abilities: Abilities, people: Iterable[int]) -> Burden:
    spec, openings = abilities.spec, abilities.openings
    sizes = (_contract_sizes(spec, people) > 0).astype(float)
    weekend_days = (day for own in spec.weekends(spec.days) for day in own)
    counted_openings = abilities.counted(spec.shifts, weekend_days)
    may = counted_openings.to(spec.shifts)

    def capacity(person: int, days: range) -> float:
        weekends = ([day for day in own if may[person, day]] for own in spec.weekends(days))
        return sizes[person] and sum(bool(spec.days_at_work(person, own)) for own in weekends)

    def duties(day: int) -> Collection[int]:
        return spec.shifts if spec.weekday(day) in spec.weekend else spec.nights

    work, spans = Work(sizes), spec.weekend_spans(spec.days)
    to = {shift: openings.to([shift]) for shift in spec.shifts}
    counted_to = {shift: counted_openings.to([shift]) for shift in spec.shifts}
    open_days, whole = np.zeros((2, len(sizes)))
    places = _doubled_up(abilities, (0, *[1] * len(spec.shifts)))
    for days in spans:
        slots = {(d, s): own for d in days for s in duties(d) if (own := places.get((d, s)))}
        busiest = max(
            days, key=lambda day: sum(own.total() for (d, _), own in slots.items() if d == day)
        )
        busy = {day for day, _ in slots if spec.weekday(day) in spec.weekend} or {busiest}
        by_day = [
            np.any([counted_to[s][:, day] for d, s in slots if d == day], axis=0) for day in busy
        ]
        open_days += np.mean(by_day, axis=0)
        for shift in (shift for day, shift in slots if day == busiest):
            able = np.any([to[shift][:, day] for day, s in slots if s == shift], axis=0)
            work.add(slots[busiest, shift], able, 1)
        whole += np.any(by_day, axis=0)
    counted = {day: bits(duties(day)) for days in spans for day in days}
    fewest = abilities.fewest(counted, spans) * sizes
    spread = _spreading(abilities, work, fewest, lambda p, n: Weekends(p, least=n, label=""))
    proportions = sizes * whole * (work.open > 0)
    even = spread(proportions, 1)
    # A weekend that someone may work only in part needs another person for the rest of it.
    parts = np.divide(open_days, whole, np.ones(len(sizes)), where=whole > 0)
    if (done := parts @ even.loads) and (more := sum(even.loads) / done) > 1:
        work.by_team = Counter({team: more * amount for team, amount in work.by_team.items()})
        even = spread(proportions, 1)
    balances = [spec.opening(person).weekends for person in range(len(sizes))]
    return Burden(
        spec, capacity, spec.weekends_worked, even, balances if spec.balances else None, spread
    )


def _presence(spec: WardSpec, person: int) -> float:
    """The part of the previous roster for which she was employed.

    An empty week or more means that she was not, unless she worked her hours all the same.
    """
    row, days = spec.previous[person], spec.past_days(person)
    empty = stretches(day for day in days if row[day] == OFF and not spec.on_leave(person, day))
    by_days = 1 - sum(len(stretch) for stretch in empty if len(stretch) >= WEEK) / (len(days) or 1)
    due = spec.due_minutes(person, days)
    by_hours = spec.worth_of(person, row, -len(row)) / due if due else 0
    return min(1, max(by_days, by_hours))


def _contract_sizes(spec: WardSpec, people: Iterable[int]) -> Array:
    """Students owe no share. Nor do bank staff, unless the rule is for them alone."""
    by_contract = any(spec.staff[person].contract for person in people)
    sizes = ((person.contract or 0) if by_contract else 1 for person in spec.staff)
    has_share = [not (person.is_supernumerary or person.is_agency) for person in spec.staff]
    return np.fromiter(sizes, float) * has_share
