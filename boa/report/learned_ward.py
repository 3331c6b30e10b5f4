"""The page about what a ward's past rosters showed."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from boa.model.files import check_writable, replacing
from boa.model.words import listed
from boa.report.templates import template
from boa.tables.times import long_date

if TYPE_CHECKING:  # Other reports should not wait for the ward domain to load.
    from boa.domains.ward.learning.ward import LearnedWard

_MOST_CODES = 14
"""In the table of what follows what, which is square."""


class _Succession(NamedTuple):
    share: float
    times: int
    by_chance: float


def write_learning_report(ward: "LearnedWard", path: str | Path, self_test: bool = False) -> None:
    """Write the page about a learned ward.

    Args:
        ward: What `boa.learn` returned.
        path: The HTML file. One that is there is kept, unless it is an earlier try at this report.
        self_test: Whether to show `ward.self_test`, which takes a solve.
    """
    path = Path(path)
    check_writable(path, ward.inputs)
    page = render_learning_report(ward, self_test)
    with replacing(path, f"learning of {ward.name} for {ward.dates[0]}") as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def render_learning_report(ward: "LearnedWard", self_test: bool = False) -> str:
    """The page about a learned `ward`, as text. It shows no past roster, and no sickness."""
    sample, shown = ward.sample, range(min(len(ward.sample.codes), _MOST_CODES))
    seen, by_chance = sample.successions, sample.successions_by_chance
    successions = {
        sample.codes[a]: [
            _Succession(seen[a, b] / max(1, seen[a].sum()), int(seen[a, b]), by_chance[a, b])
            for b in shown
        ]
        for a in shown
    }
    return template("learned_ward.html").render(
        name=ward.name,
        description=ward.describe(),
        period=f"{long_date(ward.dates[0])} to {long_date(ward.dates[-1])}",
        rules=ward.rules,
        cover=ward.cover,
        habits=ward.habits,
        style=ward.style,
        staff=ward.staff,
        notices=ward.notices,
        test=ward.self_test if self_test else None,
        forecast=ward.forecast,
        causes=listed(f"“{cause}”" for cause in ward.causes),
        successions=successions,
    )
