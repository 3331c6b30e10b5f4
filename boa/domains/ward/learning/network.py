"""The network of a learned ward, and how well it foretells a roster that it has not seen."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from boa.domains.ward.learning.past import Past
from boa.domains.ward.learning.sample import Sample
from boa.domains.ward.learning.style import family_of, planned_cells, style_of
from boa.domains.ward.style.network import Chances, Days, style_network
from boa.domains.ward.style.precedents import AWAY, REACH, WEEK, Precedents, Style
from boa.network import Network


@dataclass(frozen=True)
class Forecast:
    """How often the likeliest code was the right one, in a roster that was held back."""

    first: date
    last: date
    cells: int
    by_network: float
    by_commonest: float
    """The share that were the commonest code of the earlier days."""
    by_yesterday: float
    """The share that were the same as the day before."""

    def __str__(self) -> str:
        return (
            f"From the earlier rosters, the network predicts {self.by_network:.0%} of the last "
            f"one's cells. The commonest code gives {self.by_commonest:.0%}."
        )


def network_of(past: Past, style: Style) -> tuple[Network, Precedents]:
    precedents = Precedents(style, family_of(past), len(past.staying))
    names = [past.names[person] for person in past.staying]
    return style_network(style, precedents, names, past.codes), precedents


def forecast(sample: Sample, first: int) -> Forecast | None:
    """Learn from the days before `first`, and foretell each later cell from the days before it."""
    past, cells = sample.past, planned_cells(sample)
    if first < WEEK or (cells[:, :first] == AWAY).all():
        return None
    network, precedents = network_of(past, style_of(sample, first))
    tables, family = Chances(network), precedents.family
    rows = np.pad(cells[list(past.staying)], ((0, 0), (REACH, 0)), constant_values=AWAY)
    weeks = (
        (past.dates[d].toordinal(), rows[:, d:][:, :REACH])
        for d in range(first, len(cells.T), WEEK)
    )
    clear = np.hstack([precedents.clear(precedents.like(*week)) for week in weeks])
    days = Days.ending(family[rows], len(cells.T) - first)
    chances = tables.of_days(past.dates[first].toordinal(), clear[:, : days.today.shape[1]])
    if not (is_known := (days.today != AWAY) & (days.before != AWAY)).any():
        return None
    earlier = family[cells[:, :first]]
    commonest = np.bincount(earlier[earlier != AWAY]).argmax()
    guesses = tables.after(chances, days).argmax(axis=-1), commonest, days.before
    hits = (float((days.today == guess)[is_known].mean()) for guess in guesses)
    return Forecast(past.dates[first], past.dates[-1], int(is_known.sum()), *hits)
