"""A model of a table, tested on every row."""

import numpy as np

from boa.blackbox import CostModel, Variables, fit_model
from boa.model.arrays import Floats, Strings

FOLDS = 5
MOST_ROWS, MOST_CELLS = 2_000, 300_000
"""In a larger table, the fifth that `fit_model` holds out is test enough."""


def cross_validated(variables: Variables, points: Strings, costs: Floats) -> CostModel:
    """Each fifth of the rows is predicted by a model of the others.

    In a small table, one fifth alone would make the share that is explained a matter of luck.
    """
    if len(costs) > MOST_ROWS or len(costs) * sum(variables.sizes) > MOST_CELLS:
        return fit_model(variables, points, costs)
    fold_of, guesses = np.arange(len(costs)) % FOLDS, np.empty(len(costs))
    for fold in range(FOLDS):
        is_held = fold_of == fold
        model = first_that_predicts(variables, points[~is_held], costs[~is_held])
        guesses[is_held] = model.predict(points[is_held])
    model = first_that_predicts(variables, points, costs)
    explained = max(0.0, 1 - float(((costs - guesses) ** 2).mean() / costs.var()))
    model.explained, model.tested_on = explained * (model.explained > 0), len(costs)
    return model


def first_that_predicts(variables: Variables, points: Strings, costs: Floats) -> CostModel:
    """`fit_model` gives nothing if the few rows that it held out happen to be odd ones."""
    for seed in range(3):
        if (model := fit_model(variables, points, costs, seed)).explained:
            break
    return model
