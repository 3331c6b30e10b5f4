"""Whether a model of a search's evaluations also holds away from where the search went.

A search spends most evaluations near its best string. There, any one of that string's choices seems
to explain why it beats the random strings. So a rough model is put to a harder test: fitted without
the random strings, it must predict them. Its rival is the mix of rules, fitted to just those.
"""

import numpy as np
from scipy.special import fdtrc

from boa.blackbox import CostModel, Variables, fit_model
from boa.model.arrays import Array, Floats, Strings

TRUSTED = 0.99
LEAST_RANDOM = 30
LEAST_STAGES = 8
"""Of one alphabet, for its mix to mean something."""
CHANCE = 0.01
OF_THE_MIX = "The effects on the cost are measured on the strings that the search drew at random."
LOCAL = (
    "The model of the cost does not predict random strings, so its effects may hold only near the "
    "strings that the search settled on."
)


def most_general(
    model: CostModel, points: Strings, costs: Floats, is_random: Array
) -> tuple[CostModel, str]:
    """The model to go by, and what a reader should know of it."""
    known = np.isfinite(costs)
    drawn, chosen = known & is_random, known & ~is_random
    if model.explained > TRUSTED or drawn.sum() < LEAST_RANDOM or not np.ptp(costs[drawn]):
        return model, ""
    reach = 0.0
    if model.explained:
        blind = fit_model(model.variables, points[chosen], costs[chosen])
        reach = 1 - (costs[drawn] - blind.predict(points[drawn])).var() / costs[drawn].var()
    mix = _of_the_mix(model.variables, points[drawn], costs[drawn])
    if mix and mix.explained > max(reach, 0):
        return mix, OF_THE_MIX
    return model, LOCAL if model.explained and reach <= 0 else ""


def _of_the_mix(variables: Variables, points: Strings, costs: Floats) -> CostModel | None:
    """Least squares on how often each alphabet's rules are used, if that passes an F-test."""
    groups = [np.flatnonzero(variables.alphabet_of == own) for own in set(variables.alphabet_of)]
    groups = [stages for stages in groups if len(stages) >= LEAST_STAGES]
    sizes = [variables.sizes[stages[0]] for stages in groups]
    if not groups or 3 * sum(sizes) > len(costs):
        return None
    uses = np.hstack(
        [
            (points[:, stages, None] == np.arange(size)).sum(axis=1)
            for stages, size in zip(groups, sizes, strict=True)
        ]
    )
    columns, centred = uses - uses.mean(axis=0), costs - costs.mean()
    weights = np.linalg.pinv(columns, rcond=1e-8)
    effects, leverage = weights @ centred, (columns * weights.T).sum(axis=1)
    misses, terms = centred - columns @ effects, round(leverage.sum())
    freedom = len(costs) - terms - 1
    gain = (centred @ centred / (misses @ misses + 1e-300) - 1) * freedom / max(terms, 1)
    if not fdtrc(terms, freedom, gain) < CHANCE:
        return None
    left_out = misses / (1 - leverage - 1 / len(costs)).clip(0.05)  # As if each had been unseen.
    errors = np.sqrt(((weights * left_out) ** 2).sum(axis=1))
    model = CostModel(variables, float(costs.mean() - uses.mean(axis=0) @ effects))
    model.explained, model.tested_on = 1 - float((left_out**2).mean() / costs.var()), len(costs)
    for stages, own in zip(
        groups, np.split(np.arange(len(effects)), np.cumsum(sizes)), strict=False
    ):
        for stage in stages.tolist():
            model.tables[stage,], model.errors[stage,] = effects[own], float(errors[own].mean())
    return model
