"""Plots of a model of the cost. Each draws on the given axis, or a new one, and returns it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm

from boa.knowledge.explanation import Explanation
from boa.model.errors import InputError
from boa.report.axes import label, literal, name_columns, name_rows, prepared
from boa.report.colours import ACCENT, ALARM, LINE, SOFT

LEAST_FOR_A_CURVE = 5


def plot_effect(
    explanation: Explanation, stages: str | Sequence[str], ax: Axes | None = None
) -> Axes:
    """What each choice at a stage adds to the cost, or what two stages add by interacting.

    Args:
        explanation: What `boa.explain` returned.
        stages: The name of one stage, or of two.
        ax: Where to draw. By default, on a new figure.
    """
    names = [stages] if isinstance(stages, str) else list(stages)
    if len(names) > 2:
        raise InputError("A plot shows one stage, or the interaction of two.")
    effect, observed, ax = explanation.effect(*names), explanation.observed, prepared(ax)
    assert observed.space
    places = list(map(observed.space.stages.index, names))
    maximises, what = observed.costs[0].maximises, label(f"Adds to the {effect.name}")
    if len(names) == 2:
        rows, columns = (
            [*map(_short, observed.values[stage], observed.space.states(stage))] for stage in places
        )
        table = effect.to_numpy().reshape(len(rows), -1)
        colours = "RdBu" if maximises else "RdBu_r"
        image = ax.imshow(table, colours, CenteredNorm(), aspect="auto", interpolation="nearest")
        ax.figure.colorbar(image, ax=ax).set_label(what, **literal(color=SOFT))
        name_rows(ax, rows, most=8)
        name_columns(ax, columns, most=8)
        ax.set_ylabel(label(names[0]), **literal(color=SOFT))
        ax.set_xlabel(label(names[1]), **literal(color=SOFT))
    elif (numbers := observed.numbers(places[0])) is not None and len(numbers) >= LEAST_FOR_A_CURVE:
        ax.axhline(0, color=LINE)
        ax.plot(numbers, effect.to_numpy(), color=ACCENT, marker="." * (len(numbers) < 50))
        if numbers[0] > 0 and numbers[-1] > 10 * np.median(numbers) > 100 * numbers[0]:
            ax.set_xscale("log")
        ax.set_xlabel(label(names[0]), **literal(color=SOFT))
        ax.set_ylabel(what, **literal(color=SOFT))
    else:
        is_good = (effect > 0) == maximises
        ax.barh(range(len(effect)), effect, 0.7, color=np.where(is_good, ACCENT, ALARM))
        ax.axvline(0, color=SOFT, linewidth=0.8)
        name_rows(ax, list(effect.index), most=12)
        ax.set_xlabel(what, **literal(color=SOFT))
    return ax


def _short(value: object, state: str) -> str:
    """A range by its middle."""
    return f"{value:.4g}" if isinstance(value, int | float) and " to " in state else state
