"""A ward's plan as the model that the search and the scorer work on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from boa.domains.ward import model
from boa.domains.ward.model import HARD, OFF, Avoid, Cover, Total, Ward
from boa.domains.ward.sheets import weights
from boa.domains.ward.sheets.fairness import fair_hours
from boa.domains.ward.sheets.plan import Kind, Person, Plan, Priority, Rule, Wish
from boa.domains.ward.sheets.rosters import Published
from boa.domains.ward.sheets.translation import Rules, translated
from boa.tables.times import short_date

UNASKED = "shifts not asked for"
_FULL_TIME = 30 * 60


def ward_of(plan: Plan, published: Published | None = None, first_open: int = 0) -> Ward:
    rules = [*_requests(plan), *_contracts(plan), *_unwritten_rules(plan)]
    rules += [part for rule in plan.rules for part in translated(plan, rule)]
    year = len({(when.month, when.day) for when in plan.dates}) < len(plan.dates)
    ward = Ward(
        tuple(
            model.Person(person.name, history, _kind(person))
            for person, history in zip(plan.staff, plan.previous, strict=True)
        ),
        tuple(short_date(when) + f" {when.year}" * year for when in plan.dates),
        tuple(shift.code for shift in plan.shifts.values()),
        tuple(rules),
        (*_needs(plan, published), *_surplus(plan, published)),
        tuple(range(days[0], days[-1] + 1) for days in plan.weekends(plan.days)),
    )
    if published is None:
        return ward
    rows = tuple(map(tuple, published.shifts.tolist()))
    keeping = [
        Avoid(
            person,
            day,
            ward.choices - {row[day]},
            label="changes",
            weight=weights.CHANGE,
            is_listed=False,
        )
        for person, row in enumerate(rows)
        for day in sorted(published.days)
        if day >= first_open and person in published.people
    ]
    return replace(ward, rules=(*rules, *keeping), published=rows, first_open=first_open)


def _kind(person: Person) -> str:
    if not person.contract:
        return "no contract"
    return "full-time" if person.contract > _FULL_TIME else "part-time"


def _requests(plan: Plan) -> Rules:
    choices = frozenset({OFF, *plan.shifts})
    for (person, day), requests in plan.requests.items():
        for request in requests:
            wish = request.wish.value
            yield Avoid(
                person,
                day,
                choices - request.choices,
                label=wish if request.firm else "wishes",
                words=wish if request.words == wish else f"{wish}: '{request.words}'",
                weight=HARD if request.firm else weights.WISH,
            )


def _contracts(plan: Plan) -> Rules:
    """Whole shifts seldom add up to a contract, so half a shift either way is free."""
    margin = plan.longest_shift // 2
    for at, person in enumerate(plan.staff):
        if person.contract:
            due = plan.due_minutes(at, plan.days)
            yield Total(
                at,
                plan.minutes,
                noun="hours",
                least=max(0, due - margin),
                most=due + margin,
                unit=60,
                label="contract hours",
                words=f"contract hours: {round(due / 60, 1):g} are due",
                weight=weights.CONTRACT_HOUR,
            )


def _unwritten_rules(plan: Plan) -> Rules:
    def unless_written(kind: Kind, priority: Priority, words: str) -> Rule:
        written = [rule for rule in plan.rules if rule.kind is kind]
        firm = priority is Priority.MUST
        ruled = {
            p for rule in written if rule.priority is priority or not firm for p in rule.people
        }
        people = tuple(p for p in range(len(plan.staff)) if p not in ruled)
        return Rule(kind, people, frozenset(plan.shifts), priority, words)

    yield from translated(plan, unless_written(Kind.REST, Priority.MUST, "shifts overlap"))
    fair = unless_written(Kind.FAIR_HOURS, Priority.LOW, "fair hours")
    yield from fair_hours(plan, fair, by_default=True)


def _needs(plan: Plan, published: Published | None) -> Iterator[Cover]:
    gap = weights.REPLANNED_GAP if published else weights.GAP
    for need in plan.needs:
        people = plan.holders[need.skill] if need.skill else None
        cover = Cover(need.day, frozenset([need.shift]), 0, 0, people=people, who=need.skill)
        if need.minimum:
            yield replace(cover, least=need.minimum, under=gap, label="gaps", is_minimum=True)
        if need.ideal > need.minimum:
            yield replace(cover, least=need.ideal, under=weights.BELOW_IDEAL, label="below ideal")


def _surplus(plan: Plan, published: Published | None) -> Iterator[Cover]:
    """A shift that Cover does not ask for is only for those who are put on it, or want it."""
    placed = Counter(
        (day, shift)
        for (_, day), requests in plan.requests.items()
        for shift in {
            s
            for r in requests
            if r.wish in (Wish.PINNED, Wish.LIKE) and len(r.choices) == 1
            for s in r.choices
        }
    )
    if published:
        placed |= Counter(slot for row in published.shifts.tolist() for slot in enumerate(row))
    for day in plan.days:
        for shift in plan.shifts:
            if heads := plan.heads.get((day, shift)):
                most, over, label = heads, weights.ABOVE_IDEAL, "above ideal"
            else:
                most, label = placed[day, shift], UNASKED
                over = weights.REPLANNED_GAP if published else weights.UNASKED_SHIFT
            yield Cover(day, frozenset([shift]), 0, 0, most, over, label=label)
