"""Strict tiers: no number of points in a lower tier makes up for one point in a higher.

The kernels minimise one whole number, and price rows in single precision. So a constraint's weight
is its points times its tier's **factor**, which only steers: a factor that no sum could outweigh
would drown the low costs. The scorer divides the factors out, and ranks tier by tier. Where the two
orders could differ, `boa.search.tiers` searches one tier at a time, `holding` those above it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

from boa.domains.ward.constraints import Limit, Total
from boa.domains.ward.model import HARD, Constraint, Cover, Part, Ward, altered
from boa.domains.ward.prices import Prices
from boa.domains.ward.rolling import Window
from boa.model.score import Score

HIGH = "high"
TIERS = (*(f"tier {number}" for number in range(1, 10)), HIGH)
"""From the highest down. Ordinary points, whose tier is "", come after them all."""
TOP = "top"
"""Stands for the highest tier in use, or for none if there are no tiers."""

_MARGIN = 8.0
"""How many of the dearest steps below it a tier's cheapest step outweighs, if there is room."""
_USUAL_FACTOR = 100
_MOST_COST = 1 << 38
"""Of any roster. It must stay below the penalty of one broken hard rule."""

_Factors: TypeAlias = Callable[[float], Iterator[tuple[str, int]]]
_Steps: TypeAlias = dict[str, set[float]]


def steered(ward: Ward, by_label: Mapping[str, str]) -> Ward:
    """A ward whose weights are points, with the factors that a search should start from.

    Args:
        ward: With the tiers of its rules and wishes.
        by_label: The tier of each constraint that has none, and has one of these labels.
    """
    tiers = [(part, part.tier or by_label.get(part.label, "")) for part in _parts(ward)]
    used = {tier for _, tier in tiers}
    if not (names := [tier for tier in TIERS if tier in used]):
        return ward
    tiers = [(part, names[0] if tier == TOP else tier) for part, tier in tiers]
    steps = _steps(ward, tiers)

    def factors(room: float) -> Iterator[tuple[str, int]]:
        factor, dearest = max(1, int(room * _USUAL_FACTOR)), max(steps[""], default=0)
        for name in reversed(names):
            factor = max(factor, math.ceil(room * _MARGIN * dearest / min(steps[name])))
            dearest = max(dearest, factor * max(steps[name]))
            yield name, factor

    found = _fitting(ward, steps, factors)
    weighed = {id(part): _scaled(part, 1, found[tier], tier) for part, tier in tiers if tier}

    def placed(part: Part) -> Part:
        return weighed.get(id(part)) or (altered(part, tier="") if part.tier else part)  # type: ignore[return-value]

    rules, cover = tuple(map(placed, ward.rules)), tuple(map(placed, ward.cover))
    return replace(ward, rules=rules, cover=cover, tiers=tuple((n, found[n]) for n in names))


def holding(ward: Ward, score: Score, lowest: str) -> Ward:
    """With no tiers, and nothing below the `lowest`, which is "" for the ordinary points.

    If there is room for such weights, no roster cheaper than the one scored is worse in a tier.
    """
    names = [*dict(ward.tiers), ""]
    *above, _ = names[: names.index(lowest) + 1]
    kept, points = {*above, lowest}, score.tiers | {"": score.ordinary_points}
    rules = tuple(rule for rule in ward.rules if rule.weight is HARD or rule.tier in kept)
    cover = tuple(c for c in ward.cover if c.is_minimum or c.over is HARD or c.tier in kept)
    ward = replace(ward, rules=rules, cover=cover)
    grains: dict[str, int] = defaultdict(int)
    for part in _parts(ward):
        is_whole = not isinstance(part, Limit | Window) or part.unit == 1
        each = _points(part) // ward.factor(part.tier) if is_whole else 1
        grains[part.tier] = math.gcd(grains[part.tier], each)

    def factors(room: float) -> Iterator[tuple[str, int]]:
        yield lowest, 1
        below, factor = points[lowest], 1
        for name in reversed(above):
            factor = max(factor, int(room * below / (grains[name] or 1)) + 1)
            below += factor * points[name]
            yield name, factor

    found = _fitting(ward, _steps(ward, ((part, part.tier) for part in _parts(ward))), factors)

    def untiered(part: Part) -> Part:
        was = ward.factor(part.tier)
        return _scaled(part, was, found.get(part.tier, was), "") if part.tier else part

    rules, cover = tuple(map(untiered, ward.rules)), tuple(map(untiered, ward.cover))
    return replace(ward, rules=rules, cover=cover, tiers=())


def _fitting(ward: Ward, steps: _Steps, factors: _Factors) -> dict[str, int]:
    """The `factors` for the most room up to 1 that overflows no cost."""
    places = max(len(ward.people) * len(ward.days), sum(c.least for c in ward.cover))
    room = 1.0
    while True:
        found = dict(factors(room))
        dearest = max(factor * max(steps[name], default=0) for name, factor in found.items())
        if dearest * places <= _MOST_COST or room < 1e-12:
            return found
        room *= 0.8


def _scaled(part: Part, was: int, factor: int, tier: str) -> Part:
    """In this tier, with a factor in place of the one that its weights had."""
    names = ("under", "over") if isinstance(part, Cover) else ("weight",)
    weights = {name: own // was * factor for name in names if (own := getattr(part, name))}
    return altered(part, tier=tier, **weights)


def _parts(ward: Ward) -> list[Constraint | Cover]:
    parts: list[Constraint | Cover] = [*ward.rules, *ward.cover]
    return [part for part in parts if _points(part)]


def _points(part: Constraint | Cover) -> int:
    return max(part.under, part.over or 0) if isinstance(part, Cover) else part.weight or 0


def _steps(ward: Ward, tiers: Iterable[tuple[Constraint | Cover, str]]) -> _Steps:
    """By tier, the points that one shift more or fewer may cost under each constraint."""
    steps: _Steps = defaultdict(set)
    for part, tier in tiers:
        times: float = 1
        if isinstance(part, Prices):
            times = max((price.points for price in part.prices), default=0)
        elif isinstance(part, (Total, Window)):
            times = (max(part.amounts) / part.unit) ** (1 + part.squared)
        steps[tier].add(_points(part) / ward.factor(tier) * (times or 1))
    return steps
