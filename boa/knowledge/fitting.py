"""Fitting a network to a table, outside any search."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from boa.knowledge.columns import MISSING, Column, check_states, column_of, space_of, words_of
from boa.knowledge.frames import fault, frame_of
from boa.model.arrays import Array, Floats
from boa.model.errors import InputError
from boa.model.space import Space
from boa.network import Network
from boa.network.learning import SCORES, learn_structure
from boa.network.missing import fit_with_missing
from boa.network.structure import chain, from_edges, place

EDGE_ROUNDS, ROUGH_ROUNDS = 5, 5
"""With missing values, edges are learned this often, each time as the last network fills them."""


def fit_network(
    table: "ArrayLike | pd.DataFrame | str | Path",
    *,
    choices: Sequence[Any] | Mapping[str, Sequence[Any]] | None = None,
    stages: Sequence[str] | None = None,
    context: Sequence[str] = (),
    weights: ArrayLike | str = 1.0,
    structure: str | Iterable[tuple[str, str]] = "chain",
    max_parents: int | None = None,
    smoothing: float = 0.3,
    bins: int = 5,
    rules: Sequence[Any] | Mapping[str, Sequence[Any]] | None = None,
) -> Network:
    """Fit a network with a node for each column, whose states are the values of that column.

    Args:
        table: An array, a DataFrame, or a CSV file or workbook. A column may have up to 1,000
            different values. Missing values are filled by expectation-maximisation, which assumes
            that they are missing at random. Rows of totals or averages are left out.
        choices: Those of all stages, or of some columns by name. Give them to keep those that no
            row has, or to name those that the cells give by number from 0.
        stages: The columns to use, or names for those of an array.
        context: Columns that are observed. They are parents of every stage.
        weights: One for each row, or the name of their column.
        structure: "chain", "independent", "bic", "k2" or (parent, child) pairs.
        max_parents: How far a chain looks back (1), or the most parents that are learned (2).
        smoothing: Added to every count. With 0, the tables are the maximum-likelihood ones, and a
            row that nothing shows is uniform.
        bins: A column with over 12 different fractions, or 32 whole numbers, is cut into about this
            many ranges, of about equal counts.
        rules: The former name of `choices`.
    """
    choices = rules if choices is None else choices
    if bins < 2:
        raise InputError(f"Give at least 2 bins, not {bins}.")
    frame = frame_of(table, stages)
    context = [context] if isinstance(context, str) else list(map(str, context))
    others = [*context, *([weights] if isinstance(weights, str) else [])]
    names = (
        [name for name in frame if name not in others] if stages is None else [*map(str, stages)]
    )
    given = {} if choices is None else dict.fromkeys(names, choices)
    if isinstance(choices, Mapping):
        given = {str(name): states for name, states in choices.items()}
    for name in (*names, *others, *given):
        place(name, list(frame), "column")
    columns = [_column(frame[name], given.get(name), bins) for name in (*names, *context)]
    space = space_of(columns[: len(names)], columns[len(names) :])
    states = np.column_stack([column.codes for column in columns])
    each = _weights(frame[weights] if isinstance(weights, str) else weights, len(frame))
    if isinstance(structure, str):
        place(structure, ("chain", "independent", *SCORES), "structure")
        memory = 0 if structure != "chain" else 1 if max_parents is None else max_parents
        parents = chain(space, memory)
    else:
        parents = from_edges(space, structure)
    network = Network(space, parents, smoothing=smoothing)
    if isinstance(structure, str) and structure in SCORES:
        if np.ptp(each):
            raise InputError("Edges are learned from rows without weights. Repeat rows instead.")
        most = 2 if max_parents is None else max_parents
        for _ in range(EDGE_ROUNDS if (states == MISSING).any() else 1):
            strings, seen = _apart(space, fit_with_missing(network, states, each, ROUGH_ROUNDS))
            network.rewire(learn_structure(space, strings, structure, most, seen))
    fit_with_missing(network, states, each)
    return network


def _column(series: pd.Series, states: Any, bins: int) -> Column:
    if states is not None:
        return words_of(series).with_states(list(states), series)
    column = column_of(series, bins)
    check_states(column, series, "Leave the column out of the `stages`.")
    return column


def _apart(space: Space, states: Array) -> tuple[Array, Array | None]:
    """The strings, and the context."""
    points, context = np.hsplit(states, [len(space.stages)])
    return space.from_own(points), context if space.context else None


def _weights(weights: Any, count: int) -> Floats:
    try:
        each = np.broadcast_to(np.asarray(weights, float), count)
    except (TypeError, ValueError):
        each = np.array([np.nan])
    if not (np.isfinite(each) & (each >= 0)).all():
        cause = f"each of the {count} rows needs a weight: a number, 0 or more."
        if isinstance(weights, pd.Series) and weights.name:
            raise fault(weights, None, cause)
        raise InputError(cause.capitalize())
    return each
