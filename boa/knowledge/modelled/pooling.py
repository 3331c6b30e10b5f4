"""Saying once what holds for all stages, or for all of a kind, a tenth or a policy's state."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from boa.blackbox import Effect
from boa.knowledge.modelled.main_effects import MainEffect
from boa.knowledge.modelled.wording import Wording
from boa.model.arrays import Array, Floats
from boa.model.space import Space
from boa.search.fixes import Fix, tenths_of

Scope: TypeAlias = tuple[tuple[str, Any], ...]
LEAST_STAGES = 3
LEAST_STAGES_FOR_TENTHS = 20
MOST = 0.75
"""The share of a scope's stages that must have the same effect."""
ALIKE, ERRORS = 0.15, 3.0
"""Two tables are the same within this part of their size, or this many standard errors."""
CLOSER = 0.7
"""Narrower scopes are preferred if they leave less than this part of what the broader leave."""


def pooled(effects: Sequence[Effect], words: Wording) -> list[MainEffect]:
    """Shared effects, and those of single stages that the shared ones do not already give."""
    space, own = words.space, {effect.variables[0]: effect for effect in effects}
    stages = range(len(space.stages))
    tables = [own[s].table if s in own else np.zeros(len(space.states(s))) for s in stages]
    error = float(np.median([effect.error for effect in effects]))
    found, said = [], set()
    for scope, members in _best_division(space, tables).items():
        rows = np.array([tables[stage] for stage in members])
        if (shared := shared_table(rows, error)) is None:
            continue
        table, is_alike = shared
        is_average = is_alike.mean() < MOST
        others = [] if is_average else np.compress(~is_alike, members).tolist()
        said |= set() if is_average else set(members) - set(others)
        spread = rows.std(axis=0).mean() if is_average else error
        # A table that the model itself shares has the error of the whole already.
        is_one_table = bool((rows[is_alike] == rows[is_alike][:1]).all()) and not is_average
        found.append(
            MainEffect(
                [stage for stage in members if stage not in others],
                table,
                error if is_one_table else spread / math.sqrt(len(members)),
                math.sqrt((len(members) - len(others)) * (table**2).mean()),
                dict(scope),
                _where(dict(scope), [words.name(stage) for stage in others]),
                rows if is_average else None,
            )
        )
    return found + [
        MainEffect([s], effect.table, effect.error, words.size(effect), {"stage": space.stages[s]})
        for s, effect in own.items()
        if s not in said
    ]


def shared_table(rows: Floats, error: float) -> tuple[Floats, Array] | None:
    """The table that most rows have or else their clear average, and which rows are like it."""
    middle = np.median(rows, axis=0)
    is_alike = _sizes(rows - middle) <= max(ALIKE * _sizes(middle[None])[0], ERRORS * error)
    if middle.any() and is_alike.mean() >= MOST:
        return rows[is_alike].mean(axis=0), is_alike
    mean = rows.mean(axis=0)
    share = (mean**2).mean() / ((rows**2).mean() or 1)
    # By chance, the mean of n rows would give one part in n of their variance.
    is_clear = share > max(0.5, min(0.9, 6 / len(rows)))
    return (mean, np.zeros(len(rows), bool)) if is_clear else None


def _sizes(rows: Floats) -> Floats:
    return np.sqrt((rows.reshape(len(rows), -1) ** 2).mean(axis=1))


def _best_division(space: Space, tables: Sequence[Floats]) -> dict[Scope, list[int]]:
    best: dict[Scope, list[int]] = {}
    least = math.inf
    for scopes in _divisions(space):
        groups: dict[Scope, list[int]] = defaultdict(list)
        for stage, scope in enumerate(scopes):
            groups[scope].append(stage)
        left, usable = 0.0, {}
        for scope, members in groups.items():
            if len(members) >= LEAST_STAGES and len(set(map(space.states, members))) == 1:
                usable[scope], rows = members, np.array([tables[stage] for stage in members])
                freedom = len(members) / (len(members) - 1)
                left += freedom * _sizes(rows - np.median(rows, axis=0)).sum()
            else:
                left += sum(_sizes(tables[stage][None])[0] for stage in members)
        if usable and left + 1e-9 * sum(map(np.ptp, tables)) < CLOSER * least:
            best, least = usable, left
    return best


def _divisions(space: Space) -> Iterator[list[Scope]]:
    """Each stage's scope, in each way to divide the stages. The broadest is first."""
    yield [()] * len(space.stages)
    if space.kinds:
        yield [(("kind", kind),) for kind in space.kinds]
    for situations in zip(*space.situations, strict=True):
        yield [(("context", context), ("state", state)) for context, state in situations]
    if len(space.stages) >= LEAST_STAGES_FOR_TENTHS and not space.situations:
        yield [(("tenth", tenth),) for tenth in tenths_of(space)]


def _where(scope: Mapping[str, Any], exceptions: Sequence[str]) -> str:
    if "context" in scope:
        where = f"stages where {scope['context']} is '{scope['state']}'"
    else:
        where = Fix.model_construct(**scope).subject if scope else "every stage"
    if len(exceptions) > 3:
        return f"{where}, except for {len(exceptions)} of them"
    return f"{where}, except for {' and '.join(exceptions)}" if exceptions else where
