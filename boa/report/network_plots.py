"""Plots of what a network learned. Each draws on the given axis, or a new one, and returns it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import MaxNLocator, PercentFormatter

from boa.model.arrays import Floats
from boa.model.errors import InputError
from boa.network import Network
from boa.network.inference import marginals, neighbours
from boa.network.structure import in_blocks
from boa.report.axes import add_key, label, literal, name_columns, name_rows, prepared
from boa.report.colours import ACCENT, SOFT, cell_colours, rule_colours
from boa.search.records import Moment

PATHWAY_STAGES = 40
STAGES_IN_ROWS = 40
_MOST_KEYED = 28
_FAINTEST_PATH = 0.02
_THICKEST_PATH = 0.8
"""Of the distance between two rules."""


def plot_stages(network: Network, ax: Axes | None = None) -> Axes:
    """The probability of each choice at each stage of the `network`, on `ax` or a new axis."""
    ax, space = prepared(ax), network.space
    if space.alphabets and len(space.stages) <= STAGES_IN_ROWS:
        return _own_states(ax, network)
    tops = marginals(network).cumsum(axis=1)
    edges = np.arange(len(tops) + 1) - 0.5
    floor = np.zeros(len(tops))
    for top, colour in zip(tops.T, rule_colours(len(space.rules)), strict=True):
        ax.stairs(top, edges, baseline=floor, fill=True, color=colour, linewidth=0)
        floor = top
    if len(tops) <= 100:
        ax.vlines(edges[1:-1], 0, 1, color="white", linewidth=1)
    ax.set_xlim(edges[0], edges[-1])
    name_columns(ax, space.stages)
    return _as_shares(ax, space.rules)


def plot_edges(network: Network, ax: Axes | None = None) -> Axes:
    """The nodes in a row, with those that are joined together, and an arc for each edge.

    For a model of the cost, its interactions are above, and the `sampling_edges` dashed below.
    """
    ax, space = prepared(ax), network.space
    above = network.edges if network.interactions is None else network.interactions
    earlier: dict[str, list[int]] = {node: [] for node in space.nodes}
    number = {node: at for at, node in enumerate(space.nodes)}
    for pair in above:
        first, second = sorted(pair, key=number.__getitem__)
        earlier[second].append(number[first])
    names = [space.nodes[node] for node in in_blocks(list(earlier.values()))]
    place = {name: at for at, name in enumerate(names)}
    turn = np.linspace(0, np.pi, 25)
    for pairs, side, colour, dashes in (
        (above, 1, ACCENT, "solid"),
        (network.sampling_edges, -0.6, SOFT, "dashed"),
    ):
        ends = np.reshape([[place[one], place[other]] for one, other in pairs], (-1, 2, 1))
        middle, radius = ends.mean(axis=1), abs(ends[:, 0] - ends[:, 1]) / 2
        arcs = np.dstack([middle + radius * np.cos(turn), side * radius**0.5 * np.sin(turn)])
        width = 1.4 if len(pairs) < 60 else 0.6
        ax.add_collection(LineCollection(list(arcs), color=colour, linestyle=dashes, lw=width))
    ax.plot(range(len(names)), np.zeros(len(names)), "o", color=ACCENT, ms=min(6, 400 / len(names)))
    ax.autoscale_view()
    ax.set_xlim(-0.5, len(names) - 0.5)
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    name_columns(ax, names, most=60)
    return ax


def plot_context(network: Network, name: str, ax: Axes | None = None) -> Axes:
    """The probability of each choice in each state of one context.

    Args:
        network: If it has counted contexts, the states that never arose are left out.
        name: The context, such as "phase".
        ax: Where to draw. By default, on a new figure.
    """
    shares = network.by_context(name)
    counts = network.context_counts[[seen.name for seen in network.space.context].index(name)]
    shares = shares[counts > 0] if counts.any() else shares
    return _bars(prepared(ax), list(shares.index), network.space.rules, shares.to_numpy())


def plot_kinds(network: Network, ax: Axes | None = None) -> Axes:
    """The probability of each choice for each kind of item, averaged over that kind's stages."""
    space, shares = network.space, marginals(network)
    if not space.kinds:
        raise InputError("The stages of this network have no kinds.")
    kinds = list(dict.fromkeys(space.kinds))
    means = [shares[np.array(space.kinds) == kind].mean(axis=0) for kind in kinds]
    return _bars(prepared(ax), kinds, space.rules, np.array(means))


def plot_timeline(timeline: Sequence[Moment], ax: Axes | None = None) -> Axes:
    """The probability of each choice, averaged over the stages, as the search went on.

    Args:
        timeline: One of a search's `timelines`, such as `result.searches[0].timelines["build"]`.
        ax: Where to draw. By default, on a new figure.
    """
    if len(timeline) < 2:
        raise InputError("A network needs at least two generations to be plotted over time.")
    ax, rules = prepared(ax), timeline[0].network.space.rules
    generations = [moment.generation for moment in timeline]
    shares = [marginals(network).mean(axis=0) for network in _in_their_own_context(timeline)]
    ax.stackplot(generations, np.transpose(shares), colors=rule_colours(len(rules)), linewidth=0)
    ax.set_xlim(generations[0], generations[-1])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("Generation", **literal(color=SOFT))
    return _as_shares(ax, rules)


def plot_pathways(network: Network, ax: Axes | None = None, first: int = 0) -> Axes:
    """Which choice follows which, over up to 40 stages from `first`.

    A bar is as tall as a choice is likely at that stage, and a ribbon as thick as its two are
    likely together.

    Args:
        network: The network to draw.
        ax: Where to draw. By default, on a new figure.
        first: The position of the first stage to draw, from 0.
    """
    ax, space = prepared(ax), network.space
    if not 0 <= first < len(space.stages):
        raise InputError(f"The first stage must be from 0 to {len(space.stages) - 1}.")
    shares = marginals(network)[first : first + PATHWAY_STAGES]
    joints = neighbours(network)[first : first + len(shares) - 1]
    colours = np.array(rule_colours(len(space.rules)))
    scale = _THICKEST_PATH / shares.max()

    # Ribbons leave and reach a bar side by side, in the order of the rules at their other end.
    bar_tops = np.arange(len(space.rules)) - scale * shares / 2
    leaves = bar_tops[:-1, :, None] + scale * (joints.cumsum(axis=2) - joints)
    reaches = bar_tops[1:, None, :] + scale * (joints.cumsum(axis=1) - joints)
    along = np.linspace(0, 1, 9)
    eased = along**2 * (3 - 2 * along)
    paths = np.argwhere(joints >= _FAINTEST_PATH * shares.max())
    ribbons = []
    for path in map(tuple, paths):
        edge = np.column_stack(
            [path[0] + along, leaves[path] * (1 - eased) + reaches[path] * eased]
        )
        ribbons.append(np.vstack([edge, edge[::-1] + np.array([0, scale * joints[path]])]))
    ax.add_collection(PolyCollection(ribbons, facecolors=colours[paths[:, 1]], alpha=0.4))
    for rule, colour in enumerate(colours):
        tops = bar_tops[:, rule]
        ax.vlines(range(len(tops)), tops, tops + scale * shares[:, rule], colour, linewidth=4)
    ax.set_xlim(-0.3, len(shares) - 0.7)
    name_columns(ax, space.stages[first : first + len(shares)])
    name_rows(ax, space.rules, most=len(space.rules))
    return ax


def _in_their_own_context(timeline: Sequence[Moment]) -> list[Network]:
    """Each network, weighing only the contexts that arose since the one before.

    Otherwise the late phase would be blurred by the tables of the early one.
    """
    networks = [moment.network for moment in timeline]
    recent = networks[:1]
    for before, now in pairwise(networks):
        counts = zip(before.context_counts, now.context_counts, strict=True)
        since = [np.maximum(new - old, 0) for old, new in counts]
        recent.append(now.recalling({**now.learned(), "context_counts": since}))
    return recent


def _as_shares(ax: Axes, rules: Sequence[str]) -> Axes:
    ax.set_ylim(0, 1)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    if len(rules) <= _MOST_KEYED:
        add_key(ax, rules[::-1], rule_colours(len(rules))[::-1])
    return ax


def _own_states(ax: Axes, network: Network) -> Axes:
    """A row for each stage. No key could serve them all, so the bars name their states."""
    space = network.space
    for stage, shares in enumerate(space.by_state(marginals(network))):
        starts, shown = shares.cumsum() - shares, np.flatnonzero(shares > 0.002)
        colours = cell_colours(len(shares))
        ax.barh(stage, shares[shown], 0.8, starts[shown], color=[colours[at] for at in shown])
        for at in shown:
            name = label(space.states(stage)[at])
            if shares[at] > 0.009 * (len(name) + 1):
                style = literal(ha="center", va="center", fontsize=8)
                ax.text(starts[at] + shares[at] / 2, stage, name, **style)
    name_rows(ax, space.stages)
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def _bars(ax: Axes, names: Sequence[str], rules: Sequence[str], shares: Floats) -> Axes:
    colours = rule_colours(len(rules))
    starts = shares.cumsum(axis=1) - shares
    for widths, lefts, colour in zip(shares.T, starts.T, colours, strict=True):
        ax.barh(range(len(names)), widths, 0.75, lefts, color=colour)
    name_rows(ax, names)
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    add_key(ax, rules, colours)
    return ax
