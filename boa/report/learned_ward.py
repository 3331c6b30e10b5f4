"""The page about what a ward's past rosters showed."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from boa.model.files import check_writable, replacing
from boa.report.templates import template
from boa.tables.times import WEEKDAYS, long_date

if TYPE_CHECKING:  # Other reports should not wait for the ward domain to load.
    from boa.domains.ward.learning.ward import LearnedWard

_MOST_CODES = 14
"""In the table of what follows what, which is square."""
_NOTABLE = 0.05
"""Of a person's shifts."""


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
        successions=successions,
        weekdays=[day[:3] for day in WEEKDAYS],
        **_portrait(ward),
    )


def _portrait(ward: "LearnedWard") -> dict[str, object]:
    """The network's tables, summed to what a planner would ask of them."""
    from boa.domains.ward.style.network import TODAY, Chances

    tables, shifts = Chances(ward.network), ward.network.space.states(TODAY)[1:]
    weeks, runs = tables.today[:-1], tables.run[:-1] * tables.ends  # The last row is no person.
    days = weeks.mean(axis=1)
    ended = np.einsum("ps,psr->pr", days, runs).reshape(len(days), 2, -1)
    lengths = ended @ np.arange(1, ended.shape[2] + 1) / ended.sum(axis=2)
    mixes = days[:, 1:] / days[:, 1:].sum(axis=1, keepdims=True)
    precedents = (days.mean(axis=0)[:, None] * tables.precedent)[:, :-1]
    return {
        "weeks": 1 - weeks[..., 0],
        "mixes": [
            ", ".join(
                f"{shifts[at]} {mix[at]:.0%}" for at in np.argsort(-mix) if mix[at] >= _NOTABLE
            )
            for mix in mixes
        ],
        "own_runs": lengths[:, 1],
        "runs": ended.sum(axis=0) / ended.sum(axis=(0, 2))[:, None],
        "clear": precedents.sum(),
        "followed": np.trace(precedents) / precedents.sum(),
    }
