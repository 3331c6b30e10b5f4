"""What the page shows of a model of the cost."""

from functools import partial
from typing import NamedTuple

from boa.knowledge.explanation import Explanation
from boa.model.words import counted
from boa.network import Network
from boa.report.effect_plots import plot_effect
from boa.report.lessons import Chart
from boa.report.network_plots import STAGES_IN_ROWS, plot_edges, plot_stages

MOST_CHARTS = 6


class Explained(NamedTuple):
    explanation: Explanation
    effects: list[Chart]
    about_network: str
    network: list[Chart]


def explained(explanation: Explanation) -> Explained:
    if (space := explanation.observed.space) is None:
        return Explained(explanation, [], "", [])
    charts: list[Chart] = []
    for pattern in explanation.accounts[0].patterns:
        # The sentence says all there is to say of two choices, or of agreeing.
        is_rich = any(len(space.states(space.stages.index(stage))) > 2 for stage in pattern.stages)
        if (
            is_rich
            and not pattern.partner
            and len(pattern.stages) <= 2
            and len(charts) < MOST_CHARTS
        ):
            caption = ("Against the average.", "Beyond what each does alone.")[
                len(pattern.stages) - 1
            ]
            draw = partial(plot_effect, explanation, pattern.stages)
            charts.append(Chart(" with ".join(pattern.stages), caption, draw))
    network = explanation.network
    drawn = _of_network(network) if network.counts.any() else []
    return Explained(explanation, charts, network.origin, drawn)


def _of_network(network: Network) -> list[Chart]:
    stages = len(network.space.stages)
    in_rows = network.space.alphabets and stages <= STAGES_IN_ROWS
    height = 0.5 + 0.3 * stages if in_rows else 2.6
    caption = "How likely each choice is at each stage."
    charts = [Chart("Choices", caption, partial(plot_stages, network), height, True, True)]
    if network.interactions:
        pairs = len(network.interactions)
        caption = f"Solid arcs join the stages that interact: {counted(pairs, 'pair')}."
        if extra := len(network.sampling_edges):
            caption += f" Dashed ones are only there for exact sampling: {counted(extra, 'edge')}."
        charts.insert(
            0,
            Chart("Edges", caption, partial(plot_edges, network), 1.8 if pairs < 8 else 3.2, True),
        )
    return charts
