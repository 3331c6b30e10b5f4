"""The definition of a timetable's cost. The kernels are tested against it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from boa.domains.exam import words
from boa.domains.exam.changes import CHANGED_PERIODS, GROWTH, change_costs
from boa.domains.exam.entities import FAR_SPLIT_COST
from boa.domains.exam.hard_rules import broken_rules
from boa.domains.exam.model import UNPLACED, Session, Shown
from boa.domains.exam.policy import MUST, STAFF
from boa.domains.exam.terms import Breach, Term
from boa.domains.exam.timetable import Timetable
from boa.model.findings import Finding, Severity
from boa.model.score import Score
from boa.model.words import counted

HIGH = "high"
"""The tier in which each unmet high wish is one point."""
MOST_WISHES_LISTED = 2000
"""Of one rule. A wish about all students, in a large session, may be unmet far more often."""


def score(timetable: Timetable) -> Score:
    """With every cost, and a finding for each broken rule. `unmet_wishes` puts wishes in words.

    What lies wholly in the past still has its cost, but breaks no hard rule.
    """
    session, at = timetable.session, timetable.periods.tolist()
    result, broken = Score(), broken_rules(timetable)

    if any(price.high for price in session.shown_prices.values()):
        result.tiers[HIGH] = 0

    def shown(cost: float, price: float | None = None) -> float:
        points, high = _as_shown(session, cost, price or cost)
        if points != cost:
            result.charge(GROWTH, cost - points)
        if high:
            result.tiers[HIGH] += high
        return points

    for term in session.terms:
        for breach in term.breaches(timetable):
            if breach.cost < MUST:
                result.charge(term.rule, shown(breach.cost, breach.price or term.cost))
            elif max(at[exam] for exam in breach.exams) >= session.first_open:
                broken.append(_finding(timetable, term, breach))
    for costs in _period_costs(timetable), _room_costs(timetable), _change_costs(timetable):
        for rule, cost in costs:
            result.charge(rule, cost)
    result.costs = {rule: cost / session.divisor for rule, cost in result.costs.items()}
    result.findings += dict.fromkeys(broken)
    result.add(*_splits(timetable, shown), *_company(timetable, shown))
    return result


def unmet_wishes(timetable: Timetable) -> Iterator[Finding]:
    """Rule by rule, from the dearest."""
    session = timetable.session
    by_rule: dict[str, list[tuple[Term, Breach]]] = defaultdict(list)
    for term in session.terms:
        if (term.cost < MUST and term.rule != STAFF) or term is session.travel:
            by_rule[term.rule] += [(term, b) for b in term.breaches(timetable) if 0 < b.cost < MUST]
    for rule, unmet in by_rule.items():
        unmet.sort(key=lambda own: -own[1].cost)
        yield from (_finding(timetable, *own) for own in unmet[:MOST_WISHES_LISTED])
        if rest := unmet[MOST_WISHES_LISTED:]:
            said = f"The wish '{rule}' is unmet {counted(len(rest), 'more time')}."
            cost = sum(_as_shown(session, b.cost, b.price or term.cost).points for term, b in rest)
            yield timetable.finding(rule, Severity.WISH, (), said, cost=cost, public=True)


def _as_shown(session: Session, cost: float, price: float) -> Shown:
    if not (price and (each := session.shown_prices.get(price))):
        return Shown(cost)
    return Shown(cost / price * each.points, round(cost / price * each.high))


def _finding(timetable: Timetable, term: Term, breach: Breach) -> Finding:
    cost = _as_shown(timetable.session, breach.cost, breach.price or term.cost).points
    severity, cost = (Severity.BROKEN, 0) if cost == MUST else (term.severity, cost)
    return timetable.finding(term.rule, severity, breach.exams, breach.say(), "", cost, term.public)


def _period_costs(timetable: Timetable) -> Iterator[tuple[str, float]]:
    session, at = timetable.session, timetable.periods
    pairs = session.shared.tocoo()
    first, second = (at[exams] for exams in pairs.coords)
    apart = (first != second) & (first != UNPLACED) & (second != UNPLACED)
    for name, costs in session.spread.items():
        yield name, float((pairs.data * costs[first, second])[apart].sum())
    if any(period.penalty for period in session.periods):
        yield "period penalty", sum(session.periods[p].penalty for p in at if p != UNPLACED)
    if session.weights.front_load:
        first_late = max(0, len(session.periods) - session.weights.last_periods)
        late = sum(bool(at[exam] >= first_late) for exam in session.large_exams)
        yield "front load", session.weights.front_load * late
    if cost := session.weights.unplaced * int(session.sizes[at == UNPLACED].sum()):
        yield "unplaced exams", cost


def _room_costs(timetable: Timetable) -> Iterator[tuple[str, float]]:
    session = timetable.session
    weights, penalised = session.weights, any(room.penalty for room in session.rooms)
    for (_, room), held in timetable.occupants.items():
        if penalised:
            yield "room penalty", session.rooms[room].penalty * len(held)
        if cost := session.rooms[room].opening_cost:
            yield "rooms opened", cost
        if weights.mixed_durations:
            durations = {session.exams[session.sittings[sitting].exam].minutes for sitting in held}
            yield "mixed durations", weights.mixed_durations * (len(durations) - 1)


def _change_costs(timetable: Timetable) -> Iterator[tuple[str, float]]:
    if timetable.session.published:
        yield CHANGED_PERIODS, 0
        for (rule, _), cost in change_costs(timetable).items():
            yield rule, cost


def _splits(timetable: Timetable, shown: Callable[[float], float]) -> Iterator[Finding]:
    session = timetable.session
    for row, sitting in enumerate(session.sittings):
        if len(rooms := timetable.rooms_of(row)) < 2:
            continue
        split = f"Exam {session.label(sitting)} is split over"
        note = partial(timetable.finding, exams=[sitting.exam], public=sitting.kind == "shared")
        if cost := session.weights.split * (len(rooms) - 1):
            said = f"{split} {len(rooms)} rooms."
            yield note("split exams", Severity.DRAWBACK, said=said, cost=cost)
        if reach := session.reach(rooms):
            costs = session.exams[sitting.exam].group_cost, FAR_SPLIT_COST
            needless = costs[session.least_reaches[row] : reach]
            area = "campus" if reach == 2 else "group"
            why = "" if needless else f" No one {area} has enough seats that it may use."
            said = f"{split} {words.rooms(session, rooms)}, which are not of one {area}.{why}"
            is_wish = needless and max(needless) < FAR_SPLIT_COST
            severity = Severity.WISH if is_wish else Severity.NOTICE
            yield note("room groups", severity, said=said, cost=sum(map(shown, needless)))


def _company(timetable: Timetable, shown: Callable[[float], float]) -> Iterator[Finding]:
    session = timetable.session
    for (_, room), held in timetable.occupants.items():
        exams = [session.sittings[row].exam for row in held]
        if len(held) > 1 and (cost := sum(shown(session.exams[e].sharing_cost) for e in exams)):
            name, sittings = session.rooms[room].name, words.sittings(session, held)
            said = f"Room {name} holds {sittings}, against the wish 'room to itself'."
            yield timetable.finding("room to itself", Severity.WISH, exams, said, cost=cost)
