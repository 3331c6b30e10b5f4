"""What the choice at one stage does: a ranking of named choices, a slope, or an optimum."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from boa.knowledge.modelled.observed import EMPTY, RARE
from boa.knowledge.modelled.wording import (
    SLIGHT,
    SURE,
    Wording,
    error_of,
    figure,
    share_fitted,
)
from boa.knowledge.pattern import ODDS, Pattern
from boa.model.arrays import Floats
from boa.model.words import listed

STRAIGHT = 0.97
"""A curve is called a slope if a line gives this share of its variance."""
MOST_RANKED = 6
"""Numbers are ranked as names are, up to this many."""
MOST_NAMED = 4
USUALLY = 0.75
"""An average is worth saying if this share of its stages lean the same way."""
NEAR_BEST, FLAT = 0.05, 0.02
"""Of a curve's span."""


class MainEffect(NamedTuple):
    stages: Sequence[int]
    """One, or several that share it."""
    table: Floats
    error: float
    size: float
    scope: dict[str, Any]
    """The keys by which a pattern names the stages."""
    where: str = ""
    """If it is shared, the same in words."""
    rows: Floats | None = None
    """If it is only their average, the table of each stage."""


def patterns_of(effect: MainEffect, words: Wording) -> list[Pattern]:
    numbers = words.observed.numbers(effect.stages[0])
    if numbers is not None:
        known = words.known_range(effect.stages)
        table, values = effect.table[known], numbers[known]
        slope, share = share_fitted(table - table.mean(), values - values.mean())
        if len(numbers) > MOST_RANKED or (share > STRAIGHT and not effect.where):
            own = slope if share > STRAIGHT else None
            return [_of_numbers(effect, numbers, known, own, words)] if np.ptp(table) else []
    if marked := words.observed.missing_markers.get(effect.stages[0]):
        return [_of_missing(effect, marked, words)]
    ranking = _Ranking(effect, words)
    if not ranking.worse:
        return []
    return list(ranking.by_rule()) if effect.where else [ranking.as_one()]


class _Ranking:
    def __init__(self, effect: MainEffect, words: Wording) -> None:
        self.effect, self.words, self.stage = effect, words, effect.stages[0]
        self.rules = words.space.states(self.stage)
        uses = np.sum([words.uses(stage) for stage in effect.stages], axis=0)
        # A rule that was seldom tried is less well known, and one that never was is not ranked.
        variances = effect.error**2 * uses.mean() / uses.clip(1)
        can_lead = uses > 0
        can_lead[[c for stage, c in words.observed.unwanted if stage == self.stage]] = False
        self.best = int(np.where(can_lead, effect.table + np.sqrt(variances), np.inf).argmin())
        self.harms = effect.table - effect.table[self.best]
        self.errors = np.maximum(
            np.sqrt(variances + variances[self.best]),
            error_of(self.harms, effect.table, effect.error),
        )
        least = np.maximum(SURE * self.errors, SLIGHT * np.ptp(effect.table))
        differs = (abs(self.harms) > least) & (uses > 0)
        self.worse = [int(rule) for rule in np.argsort(-self.harms, kind="stable") if differs[rule]]
        self.level = [int(rule) for rule in np.flatnonzero(can_lead & ~differs)]

    def as_one(self) -> Pattern:
        words, worst = self.words, self.worse[0]
        leaders = [self.rules[rule] for rule in sorted(self.level, key=self.harms.__getitem__)]
        says = f"For {words.name(self.stage)}, the {words.measure} is {self._losses()} than with "
        says += "any other."
        if len(leaders) <= MOST_NAMED or len(self.worse) > 1:
            says = f"For {words.name(self.stage)}, {listed(leaders, MOST_NAMED)} "
            says += (
                f"{'are' if leaders[1:] else 'is'} best. The {words.measure} is {self._losses()}."
            )
        avoided = [rule for rule in self.worse if self.harms[rule] > 0]
        is_followed = words.best is not None and words.best[self.stage] not in avoided
        return words.pattern(
            says + words.dissent(not is_followed),
            self.effect.size,
            self.harms[worst],
            self.errors[worst],
            stages=(words.space.stages[self.stage],),
            **(self._advice(avoided, is_followed) if avoided else {}),
        )

    def _losses(self) -> str:
        words, harms, tiers = self.words, self.harms, list[list[int]]()
        for rule in self.worse:
            if not tiers or harms[tiers[-1][0]] - harms[rule] > SLIGHT * np.ptp(harms):
                tiers.append([])
            tiers[-1].append(rule)
        parts, last = [], ""
        for tier in tiers if len(tiers) <= MOST_NAMED else tiers[: MOST_NAMED - 1]:
            names = " or ".join(self.rules[rule] for rule in tier[:MOST_NAMED])
            names += f" or {len(tier) - MOST_NAMED} more" * (len(tier) > MOST_NAMED)
            names = "any other" if len(tier) > 2 and tier == self.worse else names
            way = words.compared(harms[tier[0]])
            amount = words.amount(harms[tier[0]], self.errors[tier[0]])
            link = "when it is" if names[0].isdigit() else "with"
            parts.append(f"{f'{way} ' * (way != last)}by {amount} {link} {names}")
            last = way
        parts += ["by less with others"] * (len(parts) < len(tiers))
        return ", and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))

    def by_rule(self) -> Iterator[Pattern]:
        effect, words, left = self.effect, self.words, len(self.rules)
        for rule in self.worse:
            rows = effect.table[None] if effect.rows is None else effect.rows
            if (rows[:, rule] > rows[:, self.best]).mean() < USUALLY:
                continue
            taken = np.nan if words.best is None else (words.best[effect.stages] == rule).mean()
            share = taken * len(self.rules)
            # Leaving a search one rule takes more than leaving it a choice.
            is_followed = share < 0.2 or (share < 1 and effect.table[rule] > 0 and left > 2)
            left -= int(is_followed)
            is_overruled = words.best is not None and taken > np.mean(
                words.best[effect.stages] == self.best
            )
            yield words.pattern(
                f"{self.rules[rule]} is worse than {self.rules[self.best]} at {effect.where}. "
                f"{'On average, each' if effect.rows is not None else 'Each'} use "
                f"{words.moves(self.harms[rule], self.errors[rule])}."
                + words.dissent(is_overruled),
                effect.size,
                self.harms[rule],
                self.errors[rule],
                **self._advice([rule], is_followed),
            )

    def _advice(self, avoided: Sequence[int], is_followed: bool) -> dict[str, Any]:
        return self.effect.scope | {
            "avoids": tuple(self.rules[rule] for rule in avoided),
            "than": self.rules[self.best],
            "odds": ODDS,
            "fix": bool(is_followed) and self.stage not in _unnamed(self.words),
        }


def _of_missing(effect: MainEffect, column: str, words: Wording) -> Pattern:
    harm = effect.table[1] - effect.table[0]
    says = f"Against its median, an empty '{column}' {words.moves(harm, 2 * effect.error)}."
    return words.pattern(says, effect.size, harm, 2 * effect.error)


def _unnamed(words: Wording) -> set[int]:
    """The stages of a table with choices that no problem has."""
    stages = range(words.observed.variables.stages if words.observed.is_table else 0)
    made_up = (stage for stage in stages if words.space.states(stage)[-1] in (EMPTY, RARE))
    return {*words.observed.binned, *made_up}


def _of_numbers(
    effect: MainEffect, numbers: Floats, known: slice, slope: float | None, words: Wording
) -> Pattern:
    stage, places = effect.stages[0], np.arange(len(numbers))
    harms = effect.table[places.clip(known.start, known.stop - 1)] - effect.table[known].min()
    subject = f"the choice at {effect.where}" if effect.where else words.name(stage)
    names = [words.choice(stage, at) for at in places[known]]
    is_good = harms <= max(effect.error, NEAR_BEST * harms.max())
    if slope is None:
        says = _of_curve(harms[known], names, effect.error, subject, words)
    else:
        step = _step(numbers[known])
        says = (
            f"Each increase of {figure(step)} in {subject} "
            f"{words.moves(slope * step, effect.error * step / numbers.std())}, "
            f"between {names[0]} and {names[-1]}."
        )
    if words.best is not None:
        says += words.dissent(harms[words.best[effect.stages]].mean() > harms.max() / 3)
    advice = {}
    if stage not in _unnamed(words):
        is_followed = words.best is not None and is_good[words.best[effect.stages]].mean() > 0.8
        takes = np.compress(is_good, words.space.states(stage)).tolist()
        advice = effect.scope | {"takes": takes, "odds": ODDS, "fix": bool(is_followed)}
    error = error_of(harms.max(), harms, effect.error)
    stages = () if effect.where else (words.space.stages[stage],)
    return words.pattern(says, effect.size, harms.max(), error, stages=stages, **advice)


def _of_curve(
    harms: Floats, names: Sequence[str], error: float, subject: str, words: Wording
) -> str:
    """Its optimum or its level stretch, against its ends and its worst."""
    best = int(harms.argmin())
    slight = np.clip(3 * SURE * error, FLAT * harms.max(), harms.max() / 8)
    walls = np.r_[-1, np.flatnonzero(harms > slight), len(harms)]
    first, last = walls[walls < best].max() + 1, walls[walls > best].min() - 1
    is_level = last - first >= len(harms) / 2 or (harms == 0).sum() > 1
    where = f"from {names[first]} to {names[last]}" if is_level and last > first else names[best]
    losses = [
        f"by {words.amount(harms[at], error_of(harms[at], harms, error))} at {names[at]}"
        for at in sorted({0, int(harms.argmax()), len(harms) - 1})
        if harms[at] > slight
    ]
    extreme = "highest" if words.outcome.maximises else "lowest"
    return (
        f"The {words.measure} is {extreme} where {subject} is {where}. "
        f"It is {words.compared(1)} {listed(losses)}."
    )


def _step(numbers: Floats) -> float:
    """A power of ten that is a fair part of the range."""
    step = 10.0 ** math.floor(math.log10(np.ptp(numbers) / 4))
    return step if (numbers % 1).any() else max(step, 1)
