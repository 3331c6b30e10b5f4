"""A roster in the planner's style, put together week by week from weeks that she has planned.

Days that are drawn one by one drift into runs that she never makes, and cannot see the cover of the
next day coming. So like past weeks are the options, and the network chooses among them. The search
then mends the template, and pays for each cell that it changes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from boa.domains.ward.model import OFF, Cover, Ward
from boa.domains.ward.style.dues import OwnDues, TeamDues
from boa.domains.ward.style.network import Chances, Days, style_network
from boa.domains.ward.style.outlook import Outlook, doubt
from boa.domains.ward.style.precedents import AWAY, REACH, WEEK, Precedents, Style
from boa.model.arrays import Array, Floats

_TEMPERATURE = 0.35
"""Below 1, since much of what looked like chance in the past was a wish, and wishes are given."""
_OPTIONS = 600
_UNKNOWN_DAY, _MOST_UNKNOWN = 6, 2
"""The doubt about a past week for each day of it that is not known, and so taken as a day off.
Only so many count, since a long break that a rota gives looks just like leave."""
_LIKENESS = 0.5
"""Beside a week's log-likelihood by the network, what it counts that it came in a like case."""
_LEAST_CHANCE = 1e-3
_LOAD = 0.5
"""The doubt about being one shift off her load. It grows with the square."""
_PULLS, _BID = (0, *(2 * 1.25 ** np.arange(12))), 0.3
"""Round by round, the gain for each person whom a need lacks, and the part of it that stays."""


@dataclass(frozen=True)
class Setting:
    """What a template needs to know beside the ward."""

    family: Array
    """Of each choice."""
    first_day: int
    """As an ordinal date."""
    rows: Array
    """By person, the `REACH` days before the roster and then its own: `AWAY` on days of absence."""
    worth: Floats
    """By person and choice, in her usual shifts."""
    due: Floats
    """By person, in the same. NaN if she has no contract."""


@dataclass
class _Options:
    """One person's possible weeks."""

    weeks: Array
    merits: Floats
    """Of each, the logarithm of its weight."""
    marks: Array
    """Of each, for `TeamDues`."""
    breaches: Callable[[Array], float]
    checked: set[int] = field(default_factory=set)

    def best(self, gains: Floats) -> int:
        """With a gain for each week. Rules are slow, so only winners are checked."""
        while (at := int((self.merits + gains).argmax())) not in self.checked:
            self.checked.add(at)
            self.merits[at] -= self.breaches(self.weeks[at])
        return at


class Template(NamedTuple):
    choices: Array
    """By person and day."""
    chances: Floats
    """By person, day and choice, given the day's precedent."""


def template(style: Style, ward: Ward, setting: Setting) -> Template:
    """The same ward always gives the same template."""
    draft, days = _Draft(style, ward, setting), len(ward.days)
    chances = [draft.add_week(first) for first in range(0, days, WEEK)]
    return Template(np.maximum(draft.made, OFF), np.hstack(chances))


class _Draft:
    def __init__(self, style: Style, ward: Ward, setting: Setting) -> None:
        self._ward, self._setting, self._rows = ward, setting, setting.rows.copy()
        self._precedents = Precedents(style, setting.family, len(ward.people))
        names = [person.name for person in ward.people]
        self._tables = Chances(style_network(style, self._precedents, names, ward.shifts))
        self._own, self._team = OwnDues(self._tables), TeamDues(self._tables)
        self._outlook, self._chance = Outlook(ward), np.random.default_rng(0)
        self.made = self._rows[:, REACH:]
        there = (self.made != AWAY).cumsum(axis=1)
        self._loads = setting.due[:, None] * there / np.maximum(there[:, -1:], 1)

    def add_week(self, first: int) -> Floats:
        """It returns the chances of the week's choices."""
        week, when = self.made[:, first : first + WEEK], self._setting.first_day + first
        there, length, options = week != AWAY, week.shape[1], []
        matches = self._precedents.like(when, self._rows[:, first : first + REACH])
        chances = self._tables.of_days(when, self._precedents.clear(matches)[:, :length])
        for dues in (self._own, self._team):
            dues.expect(chances * there[..., None])
        for people, past, likeness in matches:
            unknown = there[people].astype(np.float32) @ (past[:, :length] == AWAY).T
            likeness -= _UNKNOWN_DAY * np.minimum(unknown, _MOST_UNKNOWN)
            for person, own in zip(people.tolist(), likeness, strict=True):
                weeks, merits = _drawn(past[:, :length], own, there[person], self._chance)
                options.append(self._options(person, first, weeks, merits, chances[person]))
        cover = [need for need in self._ward.cover if first <= need.day < first + WEEK]
        chosen = _covering(options, self._team, cover, first, len(self._ward.choices))
        week[there] = chosen[there]
        self._outlook.advance(first, chosen)
        family = self._precedents.family
        self._own.count(Days.ending(family[self._rows[:, : REACH + first + length]], length))
        return chances @ self._tables.code[: len(week)]

    def _options(
        self, person: int, first: int, weeks: Array, likeness: Floats, chances: Floats
    ) -> _Options:
        family, (count, length) = self._precedents.family, weeks.shape
        rows = np.tile(self._rows[person, first : REACH + first + length], (count, 1))
        there = rows[0, REACH:] != AWAY
        rows[:, REACH:][:, there] = weeks[:, there]
        days = Days.ending(family[rows], length)
        chances = self._tables.after(chances, days, person)
        likelihood = np.take_along_axis(chances, family[weeks, None], axis=2)[:, there, 0]
        worth = self._setting.worth[person]
        load = worth[np.maximum(self.made[person, :first], OFF)].sum() + worth[weeks].sum(axis=1)
        merits = (
            _LIKENESS * likeness
            + np.log(likelihood + _LEAST_CHANCE).sum(axis=1)
            - _LOAD * np.nan_to_num(load - self._loads[person, first + length - 1]) ** 2
            - self._own.doubts(person, weeks, days)
            - self._outlook.of_cells(person, first, weeks)
        )
        breaches = partial(self._outlook.of_week, person, first)
        return _Options(weeks, merits, self._team.marks(days), breaches)


def _drawn(
    past: Array, likeness: Floats, there: Array, chance: np.random.Generator
) -> tuple[Array, Floats]:
    """The likeliest past weeks, less her absences and each only once, with their merits."""
    merits = likeness + chance.gumbel(scale=_TEMPERATURE, size=len(likeness))
    best = np.argpartition(-merits, min(_OPTIONS, len(merits) - 1))[:_OPTIONS]
    best = best[np.argsort(-merits[best])]
    weeks = np.where(there, np.maximum(past[best], OFF), OFF)
    firsts = np.unique(weeks @ (weeks.max() + 1) ** np.arange(len(there)), return_index=True)[1]
    return weeks[firsts], merits[best[firsts]]


def _covering(
    options: Sequence[_Options], dues: TeamDues, cover: Sequence[Cover], first: int, size: int
) -> Array:
    """Each person in turn takes her best week, while each need bids more for what it lacks."""
    days = options[0].weeks.shape[1]
    counts, who = np.zeros((days, size, len(cover))), np.ones((len(options), len(cover)))
    for at, need in enumerate(cover):
        counts[need.day - first, list(need.shifts), at] = 1
        if need.people is not None:
            who[:, at] = np.isin(np.arange(len(options)), list(need.people))
    least = np.array([need.least for need in cover])
    most = np.array([np.inf if need.most is None else need.most for need in cover])
    under, over = (np.array([doubt(getattr(n, side)) for n in cover]) for side in ("under", "over"))
    picks, fills, bids = [0] * len(options), np.zeros(who.shape), np.zeros(len(cover))
    for own in options:
        dues.count(own.marks[0], 1)
    heads, best = fills.sum(axis=0), (np.inf, picks)
    for pull in _PULLS:
        for person, own in enumerate(options):
            heads -= fills[person]
            wanted = np.clip(heads + 0.5, least, most) - heads - 0.5
            gains = np.clip(bids + pull * wanted, -over, under) * who[person]
            dues.count(own.marks[picks[person]], -1)
            for_cover = (counts @ gains)[np.arange(days), own.weeks].sum(axis=1)
            picks[person] = own.best(for_cover + bool(pull) * dues.gains(own.marks))
            dues.count(own.marks[picks[person]], 1)
            fills[person] = counts[np.arange(days), own.weeks[picks[person]]].sum(0) * who[person]
            heads += fills[person]
        lacking = np.clip(heads, least, most) - heads
        merit = sum(own.merits[at] for own, at in zip(options, picks, strict=True)) - dues.doubt()
        best = min(best, (np.maximum(lacking * under, -lacking * over).sum() - merit, list(picks)))
        if pull and not lacking.any():
            break
        bids = np.clip(bids + _BID * pull * lacking, -over, under)
    for own, last, at in zip(options, picks, best[1], strict=True):
        dues.count(own.marks[last], -1)
        dues.count(own.marks[at], 1)
    return np.array([own.weeks[at] for own, at in zip(options, best[1], strict=True)])
