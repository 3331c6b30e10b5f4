"""A front of trade-offs, drawn over the points that it beats."""

from itertools import combinations
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

if TYPE_CHECKING:
    import pandas as pd

FRONT_COLOUR, OTHERS_COLOUR = "#0b5cad", "#b9bec5"
MOST_OTHERS = 5_000
MARGIN = 0.5
"""How far the axes reach past the front to show other points, as a share of its span."""


def plot_front(front: "pd.DataFrame", others: "pd.DataFrame | None" = None) -> Figure:
    """Both have a column for each objective. Each pair of objectives gets a panel."""
    names, side = list(front.columns), len(front.columns) - 1
    size = (6.4, 4.8) if side == 1 else (3.2 * side, 2.8 * side)
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(side, side, squeeze=False, sharex="col", sharey="row")
    if others is not None and len(front) > 1:
        # The first, random points are so far off that the front would shrink to a dot.
        reach = MARGIN * (front.max() - front.min()).replace(0, float("inf"))
        is_near = others[names].ge(front.min() - reach) & others[names].le(front.max() + reach)
        others = others[is_near.all(axis=1)]
    for across, down in combinations(range(len(names)), 2):
        axes, x, y = panels[down - 1, across], names[across], names[down]
        if others is not None:
            shown = others.iloc[:: 1 + len(others) // MOST_OTHERS]
            axes.scatter(shown[x], shown[y], s=6, c=OTHERS_COLOUR, lw=0, label="Others nearby")
        axes.scatter(
            front[x], front[y], s=18, c=FRONT_COLOUR, lw=0, label=f"The front of {len(front):,}"
        )
        axes.set_xlabel(str(x), parse_math=False)
        axes.set_ylabel(str(y), parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        axes.label_outer()
    for row, column in combinations(range(side), 2):
        panels[row, column].remove()
    handles, labels = panels[0, 0].get_legend_handles_labels()
    figure.legend(handles[::-1], labels[::-1], loc="outside upper center", ncols=2, frameon=False)
    return figure
