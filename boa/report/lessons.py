"""What the page shows of each network."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes

from boa.network.inference import marginals
from boa.report import network_plots as plots
from boa.report.colours import rule_colours
from boa.search.result import Result

_ABOUT = {
    "build": (
        "Building a schedule",
        "A schedule is built stage by stage, and at each stage one rule makes the move. Rules "
        "that led to good schedules became more likely.",
    ),
    "rebuild": (
        "Improving it",
        "Small parts are taken out and put back, rule by rule. Rules that paid for their work "
        "were given more of the time, so a quick rule is drawn more often than a slow one of "
        "equal merit.",
    ),
}


class Chart(NamedTuple):
    title: str
    caption: str
    draw: Callable[[Axes], Axes]
    height: float = 2.4
    wide: bool = False


class RuleRow(NamedTuple):
    name: str
    about: str
    colour: str
    share: float


class Lesson(NamedTuple):
    step: str
    title: str
    about: str
    rules: list[RuleRow]
    charts: list[Chart]


def lesson(result: Result, step: str) -> Lesson:
    network = result.networks[step]
    names = network.space.rules
    about = {rule.name: rule.about for rule in getattr(result.options.rules, step).rules}
    rows = zip(names, rule_colours(len(names)), marginals(network).mean(axis=0), strict=True)
    rules = [RuleRow(name, about.get(name, ""), colour, share) for name, colour, share in rows]
    return Lesson(step, *_ABOUT[step], rules, _charts(result, step))


def _charts(result: Result, step: str) -> list[Chart]:
    network = result.networks[step]
    space, charts = network.space, []
    timeline = result.searches[result.best_search].timelines[step]
    if len(timeline) > 1:
        caption = "Each rule's probability, averaged over the stages."
        charts.append(Chart("Over time", caption, partial(plots.plot_timeline, timeline)))
    if (kinds := len(set(space.kinds))) > 1:
        draw = partial(plots.plot_kinds, network)
        caption = "Each rule's probability, averaged over the stages of each kind."
        charts.append(Chart("By kind", caption, draw, _height(kinds)))
    for context in space.context:
        draw = partial(plots.plot_context, network, context.name)
        caption = "Each rule's probability in each situation."
        charts.append(Chart(f"By {context.name}", caption, draw, _height(len(context.states))))
    if len(space.stages) > 1:
        wide = len(space.stages) > 6
        caption = "Each rule's probability at each stage, at the end of the search."
        charts.append(Chart("By stage", caption, partial(plots.plot_stages, network), wide=wide))
        caption = "Which rule follows which. A thicker ribbon is likelier; rare ones are left out."
        if len(space.stages) > plots.PATHWAY_STAGES:
            caption += f" These are the first {plots.PATHWAY_STAGES} stages."
        draw = partial(plots.plot_pathways, network)
        charts.append(Chart("Pathways", caption, draw, 0.6 + _height(len(space.rules)), wide))
    if sum(not chart.wide for chart in charts) % 2:  # The others stand in pairs.
        charts[0] = charts[0]._replace(wide=True)
    return charts


def _height(rows: int) -> float:
    """In inches."""
    return max(2.2, 0.5 + 0.24 * min(rows, 40))
