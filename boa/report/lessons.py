"""What the page shows of each network."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from boa.network import Network
from boa.network.inference import marginals
from boa.report import network_plots as plots
from boa.report.colours import rule_colours
from boa.search.records import Moment
from boa.search.result import Result

_ABOUT = {
    "build": (
        "Building a schedule",
        "A schedule is built stage by stage, and at each stage one choice is made.",
    ),
    "rebuild": (
        "Improving it",
        "Small parts of the schedule are taken out and put back by building rules.",
    ),
}
_NARROW_STAGES = 6
"""With more stages than this, a chart takes the whole width of the page."""
_MEASURES = {"build": "probability", "rebuild": "share of the time"}


class Chart(NamedTuple):
    title: str
    caption: str
    draw: Callable[[Axes], Axes]
    height: float = 2.4
    wide: bool = False
    keyed: bool = False
    """Otherwise the table of rules is its key."""


class RuleRow(NamedTuple):
    name: str
    about: str
    colour: str
    share: float


class Lesson(NamedTuple):
    step: str
    title: str
    about: str
    measure: str
    """What the rules' shares are shares of."""
    rules: list[RuleRow]
    charts: list[Chart]


def lesson(result: Result, step: str) -> Lesson:
    """For a network that learned something."""
    search = result.searches[result.best_search]
    # A quick rebuild rule is drawn often whatever it earns, so its merit shows only in its time.
    network = (search.time_shares if step == "rebuild" else None) or search.networks[step]
    names = network.space.rules
    about = {rule.name: rule.about for rule in getattr(result.options.rules, step).rules}
    rows = zip(names, rule_colours(len(names)), marginals(network).mean(axis=0), strict=True)
    rules = [RuleRow(name, about.get(name, ""), colour, share) for name, colour, share in rows]
    heading, measure = _ABOUT[step], _MEASURES[step]
    charts = _breakdowns(network, measure)
    if step == "build":
        charts = [*_over_time(search.timelines[step]), *charts, *_pathways(network)]
    narrow = [place for place, chart in enumerate(charts) if not chart.wide]
    if len(narrow) % 2:  # The others stand in pairs.
        charts[narrow[0]] = charts[narrow[0]]._replace(wide=True)
    return Lesson(step, *heading, measure, rules, charts)


def _over_time(timeline: Sequence[Moment]) -> list[Chart]:
    caption = "Each choice's probability, averaged over the stages."
    draw = partial(plots.plot_timeline, timeline)
    return [Chart("Over time", caption, draw)] if len(timeline) > 1 else []


def _breakdowns(network: Network, measure: str) -> list[Chart]:
    space, charts = network.space, []
    if (kinds := len(set(space.kinds))) > 1:
        caption = f"Each choice's {measure}, averaged over the stages of each kind."
        charts.append(Chart("By kind", caption, partial(plots.plot_kinds, network), _height(kinds)))
    for context, counts in zip(space.context, network.context_counts, strict=True):
        if context.informs and (arisen := np.count_nonzero(counts)) > 1:
            draw = partial(plots.plot_context, network, context.name)
            caption = f"Each choice's {measure} in each situation that arose."
            charts.append(Chart(f"By {context.name}", caption, draw, _height(int(arisen))))
    if len(space.stages) > 1:
        caption = f"Each choice's {measure} at each stage."
        draw = partial(plots.plot_stages, network)
        charts.append(Chart("By stage", caption, draw, wide=len(space.stages) > _NARROW_STAGES))
    return charts


def _pathways(network: Network) -> list[Chart]:
    stages = len(network.space.stages)
    caption = "Which choice follows which. A thicker ribbon is likelier; rare ones are left out."
    if stages > plots.PATHWAY_STAGES:
        caption += f" These are the first {plots.PATHWAY_STAGES} stages."
    draw, height = partial(plots.plot_pathways, network), 0.6 + _height(len(network.space.rules))
    return [Chart("Pathways", caption, draw, height, stages > _NARROW_STAGES)] if stages > 1 else []


def _height(rows: int) -> float:
    """In inches."""
    return max(2.2, 0.5 + 0.24 * min(rows, 40))
