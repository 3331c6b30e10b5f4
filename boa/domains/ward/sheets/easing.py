"""Rules that ask more than someone can work, because of her absences, her own rules or the past.

They are eased to what she can do, and a notice says so. A contradiction that would stand on a
clear calendar is left for a proof to name.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from boa.domains.ward.constraints import Avoid, Limit, Run, Succession
from boa.domains.ward.model import HARD, OFF, Breach, Constraint, Rows, Ward
from boa.domains.ward.musts import Musts, Tally
from boa.domains.ward.reach import Reach, quickly
from boa.domains.ward.rolling import Window
from boa.domains.ward.sheets.kinds import MINIMUMS, SHARES, Kind
from boa.domains.ward.sheets.names import MAX_PATTERN
from boa.domains.ward.terms import Either, SumTerm, Term, WeekendTerm

_FLOORS = {*MINIMUMS, Kind.MOST_OFF, Kind.UNDER, Kind.TARGET_OFF}

Eased = dict[int, Constraint | None]
"""What takes the place of a rule, if anything, by the rule's `id`."""


def is_floor(rule: Constraint) -> bool:
    return rule.label in _FLOORS or rule.label in SHARES


def firm_reach(ward: Ward) -> Reach:
    return Reach(ward, (rule for rule in ward.rules if rule.weight is HARD and not is_floor(rule)))


def eased(ward: Ward, afresh: Callable[[bool], Ward]) -> Ward:
    """`afresh` makes the same ward with no past, and with its requests or without them."""
    notices: list[str] = []
    without_past = cache(lambda with_requests: firm_reach(afresh(with_requests)))
    easing = None
    for step in (_Easing.obligations, _Easing.floors):
        easing = easing or _Easing(ward, without_past, notices)
        if changes := dict(step(easing)):
            rules = (changes.get(id(rule), rule) for rule in ward.rules)
            ward, easing = replace(ward, rules=tuple(filter(None, rules))), None
    return replace(ward, notices=tuple(dict.fromkeys(notices))) if notices else ward


def forgiving_the_past(ward: Ward) -> Ward:
    """The ward with every day open, for costs. What its past broke is still no breach."""
    plain, rows = replace(ward, published=None, first_open=0), ward.published or ()
    bare = replace(ward, rules=(), cover=())

    def forgiving(rule: Constraint) -> Constraint:
        if rule.weight is not HARD or isinstance(rule, Avoid):
            return rule
        if list(rule.breaches(plain, rows)) == list(rule.breaches(ward, rows)):
            return rule
        return _Since(
            rule.person, rule, bare, label=rule.label, words=rule.words, redacted=rule.redacted
        )

    return replace(plain, rules=tuple(map(forgiving, ward.rules)))


@dataclass(frozen=True)
class _Since(Constraint):
    """A hard rule, as a ward with a fixed past sees it."""

    rule: Constraint
    with_past: Ward

    @property
    def people(self) -> tuple[int, ...]:
        return self.rule.people

    def breaches(self, ward: Ward, roster: Rows) -> Iterator[Breach]:
        return self.rule.breaches(self.with_past, roster)

    def terms(self, ward: Ward) -> Iterator[Term]:
        return self.rule.terms(self.with_past)


class _Easing:
    def __init__(
        self, ward: Ward, without_past: Callable[[bool], Reach], notices: list[str]
    ) -> None:
        self.ward, self.without_past, self.notices = ward, without_past, notices
        self.reach = firm_reach(ward)

    def obligations(self) -> Iterator[tuple[int, Constraint | None]]:
        """Work that the past has left no way to do, such as the rest of a run of nights."""
        ward, now = self.ward, self.ward.first_open
        rest = (OFF,) * (len(ward.days) - now)
        idle = [(*row[:now], *rest) for row in ward.published or [()] * len(ward.people)]
        for person, rules in list(self.reach.own.items()):
            owed = [rule for rule in rules if self._asks_for_work(rule, idle)]
            if not owed or self._has_row(person, rules):
                continue
            if not self.reach.nearest(self.without_past(True).musts(person)):
                continue
            for day in range(self.ward.first_open + 1, self.ward.first_open + MAX_PATTERN + 1):
                changes = {id(rule): _from_day(self.ward, rule, day) for rule in owed}
                if self._has_row(person, rules, changes):
                    yield from self._fewest(person, rules, changes).items()
                    break

    def _asks_for_work(self, rule: Constraint, idle: Rows) -> bool:
        """Whether the past and then days off would soon break it."""
        ward, now = self.ward, self.ward.first_open
        if not (now or ward.people[rule.person].history):
            return False
        if isinstance(rule, Avoid):
            return rule.label == Kind.ALWAYS and now <= rule.day < now + MAX_PATTERN
        if not (isinstance(rule, Run) or (isinstance(rule, Succession) and OFF in rule.steps[-1])):
            return False
        days = (min(breach.cells, default=(0, -1))[1] for breach in rule.breaches(ward, idle))
        return min(days, default=now + 1) <= now

    def _has_row(self, person: int, rules: list[Constraint], changes: Eased | None = None) -> bool:
        kept = filter(None, ((changes or {}).get(id(rule), rule) for rule in rules))
        return bool(self.reach.nearest(Musts(self.ward, person, kept)))

    def _fewest(self, person: int, rules: list[Constraint], changes: Eased) -> Eased:
        for rule in (rule for rule in rules if id(rule) in changes):
            fewer = {key: own for key, own in changes.items() if key != id(rule)}
            if changes[id(rule)] is rule or self._has_row(person, rules, fewer):
                changes = fewer
        name = self.ward.people[person].name
        for words in dict.fromkeys(r.shared_wording for r in rules if id(r) in changes):
            self.notices.append(
                f"After the days already worked, {name} cannot keep '{words}' at first."
            )
        return changes

    def floors(self) -> Iterator[tuple[int, Constraint]]:
        """Her musts are met together, and each softer minimum by itself."""
        groups = defaultdict(list)
        for rule in filter(is_floor, self.ward.rules):
            if rule.weight is HARD or (rule.label not in SHARES and not self.reach.is_large):
                groups[rule.person, rule.weight and id(rule)].append(rule)
        lowered, within_reach = [], set[str]()
        for rules in groups.values():
            if (found := _lowered(self.reach, rules)) is not None:
                lowered += [(rule, found[id(rule)]) for rule in rules if id(rule) in found]
                within_reach.update(rule.words for rule in rules if id(rule) not in found)
        for rule, lower in lowered:
            if rule.label in SHARES:
                yield id(rule), lower
            elif rule.words in within_reach or self._is_within_reach_afresh(rule):
                self.notices.append(_notice(self.ward, rule, lower))
                yield id(rule), lower

    def _is_within_reach_afresh(self, floor: Constraint) -> bool:
        clear = self.without_past(False)
        own = (rule for rule in clear.ward.rules if rule.person == floor.person and is_floor(rule))
        alike = [r for r in own if r.words == floor.words or r.weight is floor.weight is HARD]
        return _lowered(clear, alike) == {}


def _from_day(ward: Ward, rule: Constraint, first: int) -> Constraint | None:
    """The rule, without the breaches that are found before this day."""
    if isinstance(rule, Run):
        later = frozenset(range(first, len(ward.days)))
        return replace(rule, only_on=later if rule.only_on is None else later & rule.only_on)
    if isinstance(rule, Succession):
        start = min(first - len(rule.steps) + 1, ward.first_open + 1)
        later = frozenset(range(start, len(ward.days)))
        return replace(rule, starts=later if rule.starts is None else later & rule.starts)
    return rule if isinstance(rule, Avoid) and rule.day >= first else None


def _lowered(reach: Reach, rules: Sequence[Constraint]) -> Mapping[int, Constraint] | None:
    """Those of one person's minimums that she cannot reach, lowered. None if she has no row."""
    floors = [_as_floor(reach.ward, rule) for rule in rules]
    if _is_plainly_within_reach(reach, floors):
        return {}
    goals = [_goals(reach.ward, floor) for floor in floors]
    if not (any(goals) or any(rule.label in SHARES for rule in rules)):
        return {}
    every_goal = [goal for own in goals for goal in own]
    if not (row := reach.nearest(reach.musts(rules[0].person), every_goal)):
        return None
    row, found = _within_shares(reach, rules, every_goal, row)
    for rule, floor, own in zip(rules, floors, goals, strict=True):
        if (miss := max((goal.least - goal.total(row) for goal in own), default=0)) > 0:
            if isinstance(floor, Window):
                found[id(rule)] = floor.eased_to(reach.ward, row)
            else:
                limit = found.get(id(rule), floor)
                assert isinstance(limit, Limit)
                found[id(rule)] = replace(limit, least=floor.least - miss)
    return found


def _is_plainly_within_reach(reach: Reach, floors: Sequence[Limit | Window]) -> bool:
    """A floor with a machine needs no goal for each of its windows, so that is tried first."""
    ward, machines, others = reach.ward, [], []
    for floor in floors:
        if isinstance(term := next(floor.terms(ward), None), Either):
            machines.append(term.machine)
        else:
            others.append(floor)
    if not machines:
        return False
    goals = [goal for floor in others for goal in _goals(ward, floor)]
    shares = [replace(floor, least=0) for floor in others if floor.label in SHARES]
    musts = reach.musts(floors[0].person).keeping(machines, shares)
    row = quickly(musts, goals)
    return row is not None and all(goal.total(row) >= goal.least for goal in goals)


def _within_shares(
    reach: Reach, rules: Sequence[Constraint], goals: list[Tally], row: list[int]
) -> tuple[list[int], dict[int, Constraint]]:
    """A row as good, and the fair shares with maximums raised as little as that needs."""
    ward, person = reach.ward, rules[0].person
    shares = [rule for rule in rules if isinstance(rule, Limit) and rule.label in SHARES]
    over = [sum(share.contributions(ward, row).values()) - (share.most or 0) for share in shares]
    if max(over, default=0) <= 0:
        return row, {}
    steps = max(math.ceil(amount / share.unit) for share, amount in zip(shares, over, strict=True))

    def raised(step: int) -> list[Limit]:
        rises = (min(max(0, amount), step * s.unit) for s, amount in zip(shares, over, strict=True))
        return [replace(s, most=(s.most or 0) + n) for s, n in zip(shares, rises, strict=True)]

    @cache
    def as_good(step: int) -> list[int] | None:
        ceilings = (replace(share, least=0) for share in raised(step))
        other = reach.nearest(reach.musts(person).keeping((), ceilings), goals)
        is_good = other and all(g.total(other) >= min(g.least, g.total(row)) for g in goals)
        return other if is_good else None

    if other := as_good(0):
        return other, {}
    step = bisect_left(range(steps), True, key=lambda step: bool(as_good(step)))
    changes = zip(map(id, shares), raised(step), strict=True)
    return as_good(step) or row, dict(changes)


def _as_floor(ward: Ward, rule: Constraint) -> Limit | Window:
    """A longest run of days off is a shift in every window of one day more."""
    if isinstance(rule, Limit | Window):
        return rule
    assert isinstance(rule, Run)
    amounts = tuple(int(choice != OFF) for choice in sorted(ward.choices))
    window = Window(rule.person, amounts, (rule.most or 0) + 1, least=1, label=rule.label)
    return replace(window, words=rule.words, weight=rule.weight, tier=rule.tier)


def _goals(ward: Ward, floor: Limit | Window) -> list[Tally]:
    terms = floor.sums(ward) if isinstance(floor, Window) else floor.terms(ward)
    sums = (term for term in terms if isinstance(term, SumTerm | WeekendTerm))
    return [replace(Tally.of(ward, term), most=None) for term in sums if term.bounds.least]


def _notice(ward: Ward, rule: Constraint, lower: Constraint) -> str:
    fact = f"{ward.people[rule.person].name} cannot work enough for '{rule.shared_wording}'"
    if isinstance(lower, Limit):
        return f"{fact}, so it asks for {round(lower.least / lower.unit, 2):g} {lower.noun}."
    return f"{fact} on some days, so it asks for less there."
