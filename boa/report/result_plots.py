"""Plots of a result. Each draws on the given axis, or a new one, and returns it."""

import math
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import FuncFormatter, LogLocator

from boa.model.words import number
from boa.report.axes import add_key, label, literal, name_columns, name_rows, prepared
from boa.report.colours import ACCENT, ALARM, LINE, SOFT, rule_colours
from boa.report.grid_pages import lay_out
from boa.report.words import capitalised, cost_rows, has_bound
from boa.search.records import Status
from boa.search.result import Result

_MOST_LETTERED_CELLS = 1500


def plot_schedule(result: Result, ax: Axes | None = None) -> Axes:
    """The schedule's grid in colour, with the text of its cells where that fits."""
    ax, grid = prepared(ax), result.problem.grid(result.solution)
    laid_out = lay_out(grid)
    if grid.rows and grid.columns:
        palette = ListedColormap(["white", *laid_out.colours])
        tones = np.hstack(
            [[[c.colour for c in row] for _, row in page.rows] for page in laid_out.pages]
        )
        ax.imshow(tones, palette, vmin=-0.5, vmax=palette.N - 0.5, aspect="auto")
        ax.images[-1].set_interpolation("nearest")
        if tones.size <= _MOST_LETTERED_CELLS and not laid_out.wordy:
            for row, column in np.ndindex(tones.shape):
                text = label(grid.cells[row][column])
                ax.text(column, row, text, **literal(fontsize=7, ha="center", va="center"))
    name_columns(ax, grid.columns)
    name_rows(ax, grid.rows)
    if laid_out.key:
        add_key(ax, laid_out.key, laid_out.colours)
    return ax


def plot_costs(result: Result, ax: Axes | None = None) -> Axes:
    """What each constraint adds to the cost, or to the rent."""
    ax, rows = prepared(ax), cost_rows(result)
    bars = ax.barh(range(len(rows)), [value for _, value in rows], 0.7, color=ACCENT)
    ax.bar_label(bars, [number(value) for _, value in rows], padding=4, **literal())
    name_rows(ax, [name for name, _ in rows])
    ax.margins(x=0.12)
    ax.set_xlabel(label(capitalised(result.problem.measure)), **literal(color=SOFT))
    return ax


def plot_convergence(result: Result, ax: Axes | None = None) -> Axes:
    """The best schedule against time, coloured by the step that found it.

    If none met every hard rule, it shows how badly they were broken.
    """
    ax, problem = prepared(ax), result.problem
    legal = [status for status in result.history if status.feasible]
    history = legal or result.history
    end = max(result.seconds, history[-1].seconds)

    def height(status: Status) -> float:
        return problem.shown(status.cost - result.score.steering) if legal else status.violation

    heights = [height(status) for status in history]
    times = [*(status.seconds for status in history), end]
    steps = list(dict.fromkeys(status.step for status in history))
    key = dict(zip(steps, rule_colours(len(steps)), strict=True))
    for step, group in groupby(range(len(history)), lambda place: history[place].step):
        own = list(group)
        ys = [heights[max(own[0] - 1, 0)], *(heights[place] for place in own), heights[own[-1]]]
        xs = [times[own[0]], *times[own[0] : own[-1] + 2]]
        ax.step(xs, ys, where="post", color=key[step], linewidth=2)
    ax.plot(times[-2], heights[-1], "o", color=key[history[-1].step])
    if legal and not result.history[0].feasible:
        key["hard rules broken"] = ALARM + "22"
        ax.axvspan(result.history[0].seconds, times[0], color=key["hard rules broken"], linewidth=0)
    if legal and has_bound(result):
        key["proved bound"] = SOFT
        heights.append(problem.shown(result.bound))
        ax.axhline(heights[-1], color=SOFT, linewidth=1, linestyle="--")

    finite = [value for value in heights if math.isfinite(value)]
    if finite and 0 < 8 * min(finite) < max(finite):
        ax.set_yscale("log")
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.minorticks_off()
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    ax.grid(axis="y", color=LINE, linewidth=0.6)
    ax.set_xlim(0, end * 1.02)
    ax.set_xlabel("Seconds", **literal(color=SOFT))
    what = capitalised(problem.measure) if legal else "Breach of hard rules"
    ax.set_ylabel(label(what), **literal(color=SOFT))
    add_key(ax, list(key), list(key.values()), above=True)
    return ax
