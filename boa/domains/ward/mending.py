"""Mending a dive's roster by diving again on parts of it: a large neighbourhood search.

The kinds of part share the time by their results: the next is the kind that has wasted least work.
"""

import math
from typing import NamedTuple

import numpy as np

from boa.domains.ward.windows import Windows
from boa.model.arrays import Array
from boa.model.state import Stateful, require
from boa.model.steps import Found

_GOLDEN = (math.sqrt(5) - 1) / 2
"""Steps of this share of the days spread windows evenly, however many there turn out to be."""
_FEWEST_PEOPLE = 4
_HOLDING = 0.6
"""This share of the parts pay for a broken pair in full from the start, and so keep the pairs."""
_BEHIND = 0.4
"""On the patience, for a roster that is not the best."""
_MOST_WORK = 2.5
"""In dives. Less after the first quick ones, since a slower dive then gains more than mending."""
_REFUND = 4.0
"""A part that gains makes up for this many that did not."""


class Part(NamedTuple):
    days: int
    share_of_people: float
    rounds: int


class Mending(Stateful):
    STATE = ("is_on", "holds_pairs", "kind", "wasted", "places", "searched", "began", "ends")

    def __init__(self, windows: Windows, people: int) -> None:
        self.windows, self.people, lengths = windows, people, windows.lengths
        self.kinds = [Part(length, 1.0, 50) for length in lengths[:-1][:2]]
        self.kinds += [Part(lengths[:2][-1], 0.5, 40), Part(lengths[:3][-1], 0.3, 60)]
        self.is_on = self.holds_pairs = False
        self.kind = 0
        self.wasted, self.places = np.zeros((2, len(self.kinds)))
        """By kind: the work that gained nothing, and where its last window lay, from 0 to 1."""
        self.searched = 0.0
        """The parts since the last gain, added up in whole rosters."""
        self.began = self.ends = 0.0
        """The work before this part or dive, and that at which mending must end."""

    def restored(self) -> None:
        require(0 <= self.kind < len(self.kinds), ((self.places >= 0) & (self.places <= 1)).all())

    def is_worthwhile(self, latest: Found, best: Found) -> bool:
        windows, settings = self.windows, self.windows.settings
        patience = settings.mending_sweeps * windows.rounds / settings.dive_rounds
        patience *= _BEHIND if best.rank < latest.rank else 1
        return self.searched < patience and windows.work < self.ends

    def take_part(self, progress: float, rng: np.random.Generator) -> Array:
        """Set the window to the next part's days, and return its people."""
        self.is_on, self.holds_pairs = True, bool(rng.random() < _HOLDING)
        self.kind, self.began = int(self.wasted.argmin()), self.windows.work
        part = self.kinds[self.kind]
        place = self.places[self.kind] = (self.places[self.kind] + _GOLDEN) % 1
        # Drawn past both ends and pushed back in, so that the first and last days get their turn.
        room, beyond = self.windows.lengths[-1] - part.days, part.days / 3
        start = round(min(max(0, place * (room + 2 * beyond) - beyond), room))
        self.windows.take(start, part.days, part.rounds, progress)
        count = max(_FEWEST_PEOPLE, round(part.share_of_people * self.people))
        return rng.permutation(self.people)[:count]

    def stop(self) -> None:
        self.is_on, self.holds_pairs, self.began = False, False, self.windows.work

    def note_dive(self) -> None:
        """Only a dive over all days is mended. Sweeps of shorter windows mend the best roster."""
        windows = self.windows
        share = _MOST_WORK * min(1, windows.rounds / windows.settings.dive_rounds)
        self.ends = windows.work + share * windows.is_all_days * (windows.work - self.began)
        self.searched = 0.0

    def note_part(self, has_gained: bool) -> None:
        part, work = self.kinds[self.kind], self.windows.work - self.began
        self.searched += part.share_of_people * part.days / self.windows.lengths[-1]
        self.searched *= not has_gained
        self.wasted[self.kind] += -_REFUND * work if has_gained else work
