"""Building rosters by rule strings, a few people at a time."""

import sys

import numpy as np

from boa.domains.ward.kernels.arrays import Packed
from boa.domains.ward.kernels.build import PERSON, TURN, WHOLE_DAYS, Job, build
from boa.domains.ward.kernels.cell_prices import PLAN
from boa.domains.ward.kernels.pricing import BREACH_FACTOR
from boa.domains.ward.model import Ward
from boa.domains.ward.settings import WardSettings
from boa.domains.ward.shares import busiest_pace, kept_for_later
from boa.domains.ward.urgency import Urgency
from boa.domains.ward.workspace import as_found, compile_rules, new_pricer, new_roster, set_roster
from boa.jit import splitmix
from boa.model.arrays import Array
from boa.model.batches import BATCH_WORK
from boa.model.errors import InputError
from boa.model.rules import Alphabet
from boa.model.space import Space
from boa.model.state import require
from boa.model.steps import Builder, Decoded, Found


class WardBuilder(Builder):
    STATE = ("roster", "cursor", "later", "work", "urgency")
    opening = "Balance"

    def __init__(self, ward: Ward, packed: Packed, rules: Alphabet, settings: WardSettings) -> None:
        self.packed = packed
        self.rules = compile_rules(rules, packed)
        if (self.rules.moves != PLAN).any():
            raise InputError(f"{rules.source}: a build rule can only plan.")
        self.roster = new_roster(packed)
        self.pricer = new_pricer(packed, settings, len(ward.days))
        self.cursor = np.zeros(2, np.int64)
        """How far the string in hand has come."""
        self.later = np.empty((0, 0))
        self.urgencies, self.urgency = Urgency(packed), 0.0
        self.work = self.pricer.table.work
        self.from_nothing = ward.published is None
        self.in_pieces = self.from_nothing and len(ward.days) > WHOLE_DAYS
        """Whether each row must keep some of its totals for days that are not yet planned."""
        self.paces = busiest_pace(ward) if self.in_pieces else np.empty(0)
        self.blank = np.array(ward.published or packed.cells.allowed.argmax(axis=2), np.int8)
        names, kinds = zip(*((person.name, person.kind) for person in ward.people), strict=True)
        self.space = Space(names, rules.names, kinds=kinds if all(kinds) else ())

    def restored(self) -> None:
        person, turn = self.cursor.tolist()
        require(0 <= person <= len(self.blank), turn >= 0, 0 <= self.urgency <= self.urgencies.most)
        require(self.in_pieces or self.later.shape == (0, 0), 0 <= self.work[0] < 2**53)
        if turn and self.in_pieces:
            sums = np.diff(self.packed.sums.first)[person % len(self.blank)]
            require(self.later.shape == (sums, self.blank.shape[1] + 1), self.later.dtype == float)
        set_roster(self.packed, self.roster, self.roster.choice)

    def work_ahead(self, string: Array, rng: np.random.Generator) -> Found | None:
        self._build(string, int(self.work[0] + 1000 * BATCH_WORK), rng)
        return as_found(self.roster) if self.cursor[PERSON] < len(string) else None

    def decode(self, strings: Array, rng: np.random.Generator) -> Decoded:
        rosters = np.empty((len(strings), *self.blank.shape), np.int8)
        violation, cost, shortfall = np.empty((3, len(strings)))
        for at, string in enumerate(strings):
            self._build(string, sys.maxsize, rng)
            violation[at], cost[at], rosters[at], shortfall[at] = as_found(self.roster)
            self.cursor[:] = 0
            if shortfall[at]:
                self.urgency = float(self.urgencies.draw(1, rng)[0])
        work, self.work[0] = self.work[0] / 1000, 0
        gap_price = self.urgencies.most
        breach_price = self.packed.broken_price + BREACH_FACTOR * gap_price
        fitness = cost + gap_price * shortfall + breach_price * violation
        return Decoded(violation, cost, fitness, rosters, work, shortfall)

    def _build(self, string: Array, most_work: int, rng: np.random.Generator) -> None:
        packed, roster, cursor = self.packed, self.roster, self.cursor
        if not cursor.any():
            set_roster(packed, roster, self.blank)
        while (person := int(cursor[PERSON])) < len(string) and self.work[0] < most_work:
            self.rules.waiting[:person], self.rules.waiting[person:] = False, self.from_nothing
            if self.in_pieces and not cursor[TURN]:
                self.later = kept_for_later(packed, roster, person, self.paces[person])
            end = person + 1 if self.in_pieces else len(string)
            job = Job(string, cursor, end, most_work, self.later, self.urgency)
            build(packed, roster, self.pricer, self.rules, job, splitmix.seeded(rng))
