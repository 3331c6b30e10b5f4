"""The HTML report, and its plots as functions that draw on a Matplotlib axis."""

from boa.report.effect_plots import plot_effect
from boa.report.learned_ward import render_learning_report, write_learning_report
from boa.report.network_plots import (
    plot_context,
    plot_edges,
    plot_kinds,
    plot_pathways,
    plot_stages,
    plot_timeline,
)
from boa.report.page import render_report, write_report
from boa.report.result_plots import plot_convergence, plot_costs, plot_schedule

__all__ = [
    "plot_context",
    "plot_convergence",
    "plot_costs",
    "plot_edges",
    "plot_effect",
    "plot_kinds",
    "plot_pathways",
    "plot_schedule",
    "plot_stages",
    "plot_timeline",
    "render_learning_report",
    "render_report",
    "write_learning_report",
    "write_report",
]
