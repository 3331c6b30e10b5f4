"""Trials as a DataFrame, in the user's own values and measures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from boa.evaluation.choices import Choices
from boa.evaluation.trials import Trials
from boa.model.arrays import Array
from boa.model.errors import InputError
from boa.pareto import front_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

NOTES = "violation", "proposed by", "error"


def joined_frame(records: Sequence[Trials], only_front: bool = False) -> "pd.DataFrame":
    """The index has the number of each evaluation and, if there are several, of its search."""
    import pandas as pd

    rows = [trials.front() if only_front else np.arange(len(trials)) for trials in records]
    has_violations = any(trials.violations.any() for trials in records)
    frames = [_frame(*each, has_violations) for each in zip(records, rows, strict=True)]
    if len(frames) == 1:
        return frames[0]
    frame = pd.concat(frames, keys=range(len(frames)), names=["search"])
    if not only_front:
        return frame
    costs = [each.rows.costs[own] for each, own in zip(records, rows, strict=True) if len(own)]
    return frame.iloc[front_of(np.vstack(costs))] if costs else frame


def front_plot(records: Sequence[Trials]) -> "Figure":
    from boa.pareto.plot import plot_front

    objectives, choices = max(trials.objectives for trials in records), records[0].choices
    if objectives < 2:
        raise InputError("A front needs several objectives, and the cost gives one.")
    *measures, violation, _, _ = column_names(choices, objectives)[choices.variables.width :]
    others = joined_frame(records)
    others = others[others[violation] == 0] if violation in others else others
    return plot_front(joined_frame(records, True)[measures], others[measures].dropna())


def _frame(trials: Trials, rows: Array, has_violations: bool) -> "pd.DataFrame":
    import pandas as pd

    choices, kept = trials.choices, trials.rows.taken(rows)
    menus = [_column(menu.labels) for menu in choices.menus] + [_column(choices.items)]
    sources = [*choices.menu_of, *[-1] * len(choices.items)]
    columns = [menus[menu][cells] for menu, cells in zip(sources, kept.points.T, strict=True)]
    columns += [*(kept.costs * choices.signs + 0.0).T, kept.violations]
    columns += [np.array(trials.proposer_names, object)[kept.proposers]]
    columns += [np.array(trials.messages, object)[kept.errors]]
    names = column_names(choices, trials.objectives)
    index = pd.Index(kept.numbers, name="evaluation")
    return pd.DataFrame(
        {
            name: pd.Series(cells, index, cells.dtype)  # Or None beside text would become NaN.
            for name, cells in zip(names, columns, strict=True)
            if has_violations or name != names[-len(NOTES)]
        }
    )


def column_names(choices: Choices, objectives: int) -> list[str]:
    """The stages, the places, the measures and the `NOTES`. A stage always keeps its name."""
    names = dict.fromkeys(choices.stages)
    for name in (*choices.places, *choices.measures_of(objectives), *NOTES):
        while name in names:
            name += "_"
        names[name] = None
    return list(names)


def _column(labels: Sequence[object]) -> Array:
    """Of one type if they allow it, and otherwise as they are, so that None stays None."""
    kinds = {type(each.item() if isinstance(each, np.generic) else each) for each in labels}
    if kinds == {bool} or kinds <= {int, float}:
        return np.array(labels)
    return np.fromiter(labels, object, len(labels))
