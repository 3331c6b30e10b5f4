"""Tiny random wards with every kind of rule."""

from dataclasses import replace
from itertools import product

import numpy as np

from boa.domains.ward import scorer
from boa.domains.ward.constraints import Avoid, Pair, Run, Succession, Total, Weekends
from boa.domains.ward.model import HARD, Cover, Person, Ward


def draws(rng):
    """Two functions: a number between two others, and some of the numbers below a count."""

    def number(low, high):
        return int(rng.integers(low, high + 1))

    def some(count, first=0):
        return frozenset(rng.choice(np.arange(first, count), number(1, count - first)).tolist())

    return number, some


def random_ward(seed, people=3, days=10, shifts=2, hard=0.3, replanned=False, dearest=0):
    """With `dearest`, half the cover is a minimum, and rules may weigh up to that much."""
    rng = np.random.default_rng(seed)
    number, some = draws(rng)

    def told():
        weight = number(1, max(9, dearest * number(0, 1)))
        return {"label": "rule", "weight": HARD if rng.random() < hard else weight}

    def limits(most, unit=1):
        least = number(0, most // 2) * number(0, 1)
        bounds = {"least": least, "most": number(least, most) if number(0, 3) else None}
        return {**bounds, "unit": unit, "squared": bool(number(0, 1)), **told()}

    choices, rules = shifts + 1, []
    minutes = (0, *(30 * number(2, 5) for _ in range(shifts)))
    for person in range(people):
        least = number(0, 3)
        steps = tuple(some(choices) for _ in range(number(2, 3)))
        rules += [
            Avoid(person, number(0, days - 1), some(choices), **told()),
            Run(person, some(choices), least, number(max(least, 1), 5), **told()),
            Run(person, some(choices), number(2, 3), starts_afresh=bool(number(0, 1)), **told()),
            Succession(person, steps, some(days, -2) if number(0, 1) else None, **told()),
            Succession(person, steps, **told()),
            Total(person, minutes, **limits(120 * days, 60)),
            Total(person, (0, 1) + (0,) * (shifts - 1), some(days), **limits(days // 2)),
            Weekends(person, **limits(2)),
        ]
    if people > 1:
        barred = frozenset((number(0, shifts), number(1, shifts)) for _ in range(2))
        rules.append(Pair(0, 1, barred, number(-2, 2), **told()))
    cover = [
        Cover(day, some(choices, 1), number(0, 2), number(1, 20), 2, number(0, 3), group)
        for day in range(days)
        for group in (None, some(people))
    ]
    if dearest:
        cover = [replace(row, is_minimum=bool(number(0, 1))) for row in cover]
    saturdays = range(number(-1, 4), days, 7)
    published = tuple(map(tuple, rng.integers(choices, size=(people, days)).tolist()))
    return Ward(
        tuple(
            Person(f"P{n}", tuple(rng.integers(choices, size=number(0, 3)).tolist()))
            for n in range(people)
        ),
        tuple(f"day {day}" for day in range(days)),
        tuple("DEN"[:shifts]),
        tuple(rule for rule in rules if number(0, 3)),
        tuple(cover),
        tuple(range(max(0, day), min(days, day + 2)) for day in saturdays),
        published=published if replanned else None,
        first_open=number(0, days - 1) if replanned else 0,
    )


def legal_ranks(ward):
    """The shortfall and cost of every legal roster, by enumeration."""
    rows = list(product(sorted(ward.choices), repeat=len(ward.days)))
    scores = (scorer.score(ward, roster) for roster in product(rows, repeat=len(ward.people)))
    return [(score.shortfall, score.cost) for score in scores if score.feasible]


def least_cost(ward):
    """None if no roster is legal."""
    return min((cost for _, cost in legal_ranks(ward)), default=None)


def plain_ward(people, days, rules=(), cover=(), shifts="D", **more):
    staff = tuple(Person(p) if isinstance(p, str) else p for p in people)
    names = tuple(f"day {day}" for day in range(days))
    return Ward(staff, names, tuple(shifts), tuple(rules), tuple(cover), **more)
