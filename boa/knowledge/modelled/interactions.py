"""What stages do together, beyond what each does alone."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from boa.blackbox import Effect
from boa.knowledge.modelled.wording import SLIGHT, SURE, Wording, share_fitted
from boa.knowledge.pattern import Pattern
from boa.model.arrays import Array, Floats
from boa.model.words import listed

PLAIN = 0.95
"""A simple form stands for a table if it gives this share of the table's variance."""
MOST_COMPARED = 12
WORTH_NAMING = 0.3
"""Of the strongest part of a table."""


def interaction_patterns(
    effects: Sequence[Effect], alone: Mapping[int, Floats], words: Wording
) -> Iterator[Pattern]:
    """`alone` has the table of each stage's main effect."""
    for stages, parts in _by_largest_group(effects).items():
        if len(stages) > 2:
            yield _of_group(stages, parts, alone, words)
        else:
            yield _of_agreement(parts[0], words) or _of_pair(parts[0], alone, words)


def _by_largest_group(effects: Sequence[Effect]) -> dict[tuple[int, ...], list[Effect]]:
    """Five stages that act together have 26 terms, which are one finding."""
    groups: dict[tuple[int, ...], list[Effect]] = {}
    groups_at: dict[int, list[tuple[int, ...]]] = {}
    for effect in sorted(effects, key=lambda effect: -len(effect.variables)):
        own = effect.variables
        home = next((g for g in groups_at.get(own[0], ()) if set(g).issuperset(own)), own)
        for stage in own if home == own else ():
            groups_at.setdefault(stage, []).append(own)
        groups.setdefault(home, []).append(effect)
    return groups


def _of_group(
    stages: tuple[int, ...], parts: Sequence[Effect], alone: Mapping[int, Floats], words: Wording
) -> Pattern:
    table = np.zeros(parts[0].table.shape)
    terms = [(part.variables, part.table) for part in parts]
    for own, term in terms + [((stage,), alone[stage]) for stage in stages if stage in alone]:
        table += np.expand_dims(term, [at for at, stage in enumerate(stages) if stage not in own])
    is_known = np.full(table.shape, not any(part.error for part in parts))
    is_known[tuple(words.observed.points[:, stages].T)] = True  # Elsewhere a fit only guesses.
    best = tuple(
        map(int, np.unravel_index(np.where(is_known, table, np.inf).argmin(), table.shape))
    )
    choices = ", ".join(map(words.choice, stages, best))
    return words.pattern(
        f"{listed(map(words.name, stages), 12)} act together. Against an average combination, "
        f"the best one ({choices}) {words.moves(table[best])}.",
        words.size(Effect("stages", stages, table, float(table.std()), 0)),
        -table[best],
        stages=[words.space.stages[stage] for stage in stages],
    )


def _of_agreement(effect: Effect, words: Wording) -> Pattern | None:
    one, other = effect.variables
    if words.space.states(one) != words.space.states(other) or words.observed.binned & {one, other}:
        return None
    rules = len(effect.table)
    harm, share = share_fitted(effect.table, np.eye(rules) - 1 / rules)
    if share < PLAIN:
        return None
    verb, key = ("agree", "agrees") if harm < 0 else ("differ", "differs")
    error = effect.error * rules / (rules - 1)
    names = words.space.stages[one], words.space.stages[other]
    return words.pattern(
        f"{words.name(one)} and {words.name(other)} do better when they {verb}, which "
        f"{words.moves(-abs(harm), error)}.",
        words.size(effect),
        abs(harm),
        error,
        stages=names,
        **{"stage": names[0], key: names[1]},
    )


def _of_pair(effect: Effect, alone: Mapping[int, Floats], words: Wording) -> Pattern:
    """By the change at one stage whose result depends most on the other."""
    (one, other), table = effect.variables, effect.table
    unseen = next(
        (tie.unseen for tie in words.ties if tie.stages == effect.variables),
        np.zeros(table.shape, bool),
    )
    if words.observed.numbers(one) is None and words.observed.numbers(other) is not None:
        one, other, table, unseen = other, one, table.T, unseen.T
    known = np.where(unseen, np.nan, table)
    contrast, (old, new), cases = _largest_contrast(
        known, _worth_comparing(one, words), _worth_comparing(other, words)
    )
    if contrast < WORTH_NAMING * np.ptp(table):  # It lies in the extremes.
        contrast, (old, new), cases = _largest_contrast(known, *map(np.arange, table.shape))
    names = [words.space.stages[stage] for stage in effect.variables]
    if contrast <= SLIGHT * np.ptp(table):
        says = (
            f"{words.name(one)} and {words.name(other)} seem to interact, but they vary together."
        )
        return words.pattern(says, words.size(effect), 0, stages=names)
    own = alone.get(one, np.zeros(len(table)))
    harms = [own[new] - own[old] + table[new, case] - table[old, case] for case in cases]
    least = max(SURE * math.sqrt(2) * effect.error, SLIGHT * abs(harms[0] - harms[1]))
    least = min(least, abs(harms[0] - harms[1]) / 3)
    first, second = (
        words.moves(harm, subject=subject) if abs(harm) > least else f"hardly moves {subject}"
        for harm, subject in zip(harms, (f"the {words.measure}", "it"), strict=True)
    )
    link = "and" if first.split()[0] == second.split()[0] else "but"
    return words.pattern(
        f"{words.name(one)} and {words.name(other)} interact. Changing {words.name(one)} from "
        f"{words.choice(one, old)} to {words.choice(one, new)} {first} where {words.name(other)} "
        f"is {words.choice(other, cases[0])}, {link} {second} where that is "
        f"{words.choice(other, cases[1])}.",
        words.size(effect),
        abs(harms[0] - harms[1]),
        2 * effect.error,
        stages=names,
    )


def _largest_contrast(table: Floats, rows: Array, columns: Array) -> tuple[float, Array, Array]:
    """The two rows whose difference differs most between two columns. NaN cells are not used."""
    part = abs(np.nan_to_num(table[np.ix_(rows, columns)]))
    rows, columns = (
        np.union1d(own[np.linspace(0, len(own) - 1, MOST_COMPARED).astype(int)], own[strongest])
        for own, strongest in zip(
            (rows, columns), np.unravel_index(part.argmax(), part.shape), strict=True
        )
    )
    part = table[np.ix_(rows, columns)]
    changes = part[:, None] - part
    contrasts = np.nan_to_num(abs(changes[..., None] - changes[:, :, None]))
    at = np.array(np.unravel_index(contrasts.argmax(), contrasts.shape))
    return float(contrasts.max()), np.sort(rows[at[:2]]), np.sort(columns[at[2:]])


def _worth_comparing(stage: int, words: Wording) -> Array:
    """The choices that were tried. Of a table's numbers, not the extremes, where few rows are."""
    uses = words.uses(stage)
    if words.observed.numbers(stage) is None:
        usual = np.flatnonzero(uses > 0)
    elif words.observed.is_table:
        low, high = uses.cumsum().searchsorted([0.1 * uses.sum(), 0.9 * uses.sum()])
        usual = np.arange(low, high + 1)
    else:
        usual = np.arange(len(uses))[words.known_range([stage])]
    return usual if len(usual) > 1 else np.arange(len(uses))
