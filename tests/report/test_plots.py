import io
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import boa
from boa import report
from boa.search.records import Moment
from tests.report.results import NAMES, Awkward, rent, solved

SHIFT = boa.Context("shift", ("day", "night"), (0,))


@pytest.mark.filterwarnings("ignore:Glyph")
def test_each_plot_draws_users_text_literally_on_the_given_axis():
    result = solved(Awkward())
    network = result.networks["build"]
    for plot, subject in [
        (report.plot_schedule, result),
        (report.plot_costs, result),
        (report.plot_stages, network),
        (report.plot_pathways, network),
        (report.plot_timeline, result.searches[0].timelines["build"]),
    ]:
        ax = Figure().subplots()
        assert plot(subject, ax) is ax
        ax.figure.savefig(io.BytesIO(), format="svg")  # It would raise on the broken formula.
        assert set(NAMES[1:6]) <= {text.get_text() for text in ax.findobj(Text)}


def test_stages_and_pathways_have_the_networks_probabilities():
    space = boa.Space(("first", "second"), ("a", "b"), kinds=("senior", "senior"))
    network = boa.Network(space, smoothing=0).fit([[0, 1], [0, 1], [0, 1], [1, 0]])
    assert list(report.plot_stages(network).patches[0].get_data().values) == [0.75, 0.25]
    assert [bar.get_width() for bar in report.plot_kinds(network).patches] == [0.5, 0.5]
    ribbons = [path.vertices for path in report.plot_pathways(network).collections[0].get_paths()]
    ends = [[ribbon[ribbon[:, 0] == x, 1] for x in (0, 1)] for ribbon in ribbons]
    assert [[round(ys.mean()) for ys in ribbon] for ribbon in ends] == [[0, 1], [1, 0]]
    assert np.ptp(ends[0][0]) == pytest.approx(3 * np.ptp(ends[1][0]))


def test_context_and_timeline_follow_what_was_observed():
    space = boa.Space(("only",), ("a", "b"), (SHIFT,))
    early = boa.Network(space, smoothing=0).fit([[0]], [[0]])
    late = boa.Network(space, smoothing=0).fit([[0], [1]], [[0], [1]])
    assert [bar.get_width() for bar in report.plot_context(late, "shift").patches] == [1, 0, 0, 1]
    band = report.plot_timeline([Moment(0, early), Moment(9, late)]).collections[0]
    corners = band.get_paths()[0].vertices
    assert [corners[corners[:, 0] == x, 1].max() for x in (0, 9)] == [1, 0]


def test_rent_rises():
    result = rent()
    heights = report.plot_convergence(result).lines[0].get_ydata()
    assert list(heights) == sorted(heights)
    assert heights[-1] == -result.history[-1].cost > 0


def test_pyplot_is_never_imported():
    code = "import sys, boa.report; sys.exit('matplotlib.pyplot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
