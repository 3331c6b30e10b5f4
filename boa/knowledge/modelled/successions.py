"""One choice straight after another, where that does the same all along the string."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from boa.blackbox import Effect
from boa.knowledge.modelled.interactions import PLAIN, WORTH_NAMING
from boa.knowledge.modelled.pooling import LEAST_STAGES, MOST, shared_table
from boa.knowledge.modelled.wording import SURE, Wording, share_fitted
from boa.knowledge.pattern import Pattern
from boa.model.arrays import Floats

MOST_SUCCESSIONS = 3


def successions(effects: Sequence[Effect], words: Wording) -> tuple[list[Pattern], list[Effect]]:
    """The patterns, and the effects that are left once those are taken out."""
    by_stages = {effect.variables: effect for effect in effects if effect.variables}
    links = list(pairwise(range(words.observed.variables.stages)))
    present = [by_stages[link] for link in links if link in by_stages]
    if len(present) < max(LEAST_STAGES, MOST * len(links)) or words.space.alphabets:
        return [], list(effects)
    rows = np.array([by_stages[n].table if n in by_stages else 0 * present[0].table for n in links])
    error = float(np.median([effect.error for effect in present]))
    if (shared := shared_table(rows, error)) is None or shared[1].mean() < MOST:
        return [], list(effects)
    table, is_alike = shared
    size = math.sqrt(is_alike.sum() * (table**2).mean())
    patterns, whole = _in_words(table, error, size, words)
    # "B after A costs 3" makes A and B dearer on average, which need not be said again.
    said = {link for link, alike in zip(links, is_alike, strict=True) if alike and patterns}
    for link in said:
        by_stages.pop(link, None)
        for stage, means in zip(link, (whole.mean(axis=1), whole.mean(axis=0)), strict=True):
            own = by_stages.get((stage,), Effect("stages", (stage,), 0 * means, 0, error))
            rest = own.table - (means - means.mean())
            by_stages[stage,] = own._replace(table=rest, size=float(rest.std()))
    left = [own for own in by_stages.values() if not said or own.size > max(own.error, 1e-9 * size)]
    return patterns, left + [effect for effect in effects if not effect.variables]


def _in_words(
    table: Floats, error: float, size: float, words: Wording
) -> tuple[list[Pattern], Floats]:
    """The patterns, if a few give the table, and what they add for each rule and its follower."""
    rules = words.space.rules
    centred, whole = np.eye(len(rules)) - 1 / len(rules), np.zeros(table.shape)
    harm, share = share_fitted(table, centred)
    if share > PLAIN:
        says = f"A stage that repeats the choice before it {words.moves(harm, error)}."
        return [words.pattern(says, size, abs(harm), error)], whole
    cells: list[tuple[int, int]] = []
    left = table
    while (left**2).sum() > (1 - PLAIN) * (table**2).sum():
        if len(cells) == MOST_SUCCESSIONS:
            return [_of_any_table(table, size, words)], whole
        cells.append(divmod(int(abs(left).argmax()), len(rules)))
        shapes = np.array([np.outer(centred[one], centred[other]).ravel() for one, other in cells])
        harms = np.linalg.lstsq(shapes.T, table.ravel())[0]
        left = table - (harms @ shapes).reshape(table.shape)
    patterns, spread = [], error / centred.max() ** 2
    best = [] if words.best is None else words.best[: len(words.space.stages)].tolist()
    for (before, after), harm in zip(cells, harms, strict=True):
        if abs(harm) > min(WORTH_NAMING * abs(harms).max(), SURE * spread):
            whole[before, after] = harm
            patterns.append(
                words.pattern(
                    f"{rules[after]} does {'worse' if harm > 0 else 'better'} straight after "
                    f"{rules[before]}. Each time, that {words.moves(harm, spread)}.",
                    size,
                    abs(harm),
                    spread,
                    after=rules[before],
                    fix=bool(harm > 0 and best and (before, after) not in pairwise(best)),
                    **{"avoids" if harm > 0 else "takes": rules[after]},
                )
            )
    return patterns, whole


def _of_any_table(table: Floats, size: float, words: Wording) -> Pattern:
    rules = words.space.rules
    best, worst = (
        "{1} after {0}".format(*(rules[rule] for rule in divmod(int(at), len(rules))))
        for at in (table.argmin(), table.argmax())
    )
    says = (
        f"What a choice does depends on the one before it. Beyond their own effects, {best} "
        f"{words.moves(table.min())}, and {worst} {words.moves(table.max(), subject='it')}."
    )
    return words.pattern(says, size, float(np.ptp(table)))
