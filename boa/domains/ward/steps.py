"""Building and rebuilding wards, as the steps that the engine takes."""

import numpy as np

from boa.core import chance
from boa.core.arrays import Array, Schedule, Strings
from boa.core.errors import InputError
from boa.core.groups import draw_groups
from boa.core.rules import Alphabet
from boa.core.space import Context, Space
from boa.core.steps import Builder, Decoded, Found, Outcomes, Rebuilder
from boa.domains.ward.dives import Dives
from boa.domains.ward.kernels import build, rebuild
from boa.domains.ward.kernels.arrays import BROKEN, Packed
from boa.domains.ward.kernels.offers import FEATURES, MOVES, PLAN, Rules
from boa.domains.ward.kernels.swaps import LONGEST_BLOCK
from boa.domains.ward.model import Ward
from boa.domains.ward.packing import as_found, new_planner, new_roster, set_roster
from boa.domains.ward.settings import WardSettings

WINDOWS = {"up to a week": (3, 7), "up to two weeks": (8, 14), "up to four weeks": (15, 28)}
_WINDOW_SHARES = (0.45, 0.4, 0.15)
_LONGEST_WINDOW = max(longest for _, longest in WINDOWS.values())


def _compile(alphabet: Alphabet, packed: Packed) -> Rules:
    prices, waiting = np.zeros(len(packed.demand.least)), np.zeros(len(packed.cells.charge), bool)
    return Rules(alphabet.moves(MOVES), alphabet.weights(FEATURES), prices, waiting)


class WardBuilder(Builder):
    opening = "Balance"

    def __init__(self, ward: Ward, packed: Packed, rules: Alphabet, settings: WardSettings) -> None:
        self.packed = packed
        self.rules = _compile(rules, packed)
        if (self.rules.moves != PLAN).any():
            raise InputError(f"{rules.source}: a build rule can only plan.")
        self.roster = new_roster(packed)
        self.planner = new_planner(packed, settings, len(ward.days))
        self.from_nothing = ward.published is None
        self.blank = np.array(ward.published or packed.cells.allowed.argmax(axis=2), np.int8)
        names, kinds = zip(*((person.name, person.kind) for person in ward.people), strict=True)
        self.space = Space(names, rules.names, kinds=kinds if all(kinds) else ())

    def decode(self, strings: Array, rng: np.random.Generator) -> Decoded:
        rosters = np.empty((len(strings), *self.blank.shape), np.int8)
        charges = np.empty(len(strings), np.int64)
        held = self.packed, self.roster, self.planner, self.rules
        self.planner.table.work[0] = 0
        for number, string in enumerate(strings):
            set_roster(self.packed, self.roster, self.blank)
            self.rules.waiting[:] = self.from_nothing
            build.build(*held, string, self.from_nothing, chance.seeded(rng))
            rosters[number], charges[number] = self.roster.choice, self.roster.charge[0]
        violation, cost = (part.astype(float) for part in np.divmod(charges, BROKEN))
        fitness = cost + self.packed.broken_price * violation
        return Decoded(violation, cost, fitness, rosters, self.planner.table.work[0] / 1000)


class WardRebuilder(Rebuilder):
    STATE = ("roster", "kept", "rules")

    def __init__(
        self,
        ward: Ward,
        packed: Packed,
        rules: Alphabet,
        settings: WardSettings,
        dives: Dives | None,
    ) -> None:
        self.packed, self.dives = packed, dives
        self.first_day = min(ward.first_open, len(ward.days) - 1)
        self.day_of_row = np.array([c.day for c in ward.cover if c.day >= ward.first_open], int)
        self.rules = _compile(rules, packed)
        self.roster = new_roster(packed)
        self.planner = new_planner(packed, settings, _LONGEST_WINDOW)
        size = min(settings.rebuild_people, len(ward.people))
        former = np.zeros((max(2, size), max(_LONGEST_WINDOW, LONGEST_BLOCK)), np.int8)
        self.kept = rebuild.Best(self.roster.choice.copy(), self.roster.charge.copy(), former)
        kinds, self.kind_of = np.unique(
            [p.kind or "staff" for p in ward.people], return_inverse=True
        )
        stages = tuple(f"person {number + 1}" for number in range(size))
        context = [Context("window", tuple(WINDOWS), tuple(range(size)))]
        context += [
            Context(f"kind of {name}", tuple(kinds.tolist()), (stage,))
            for stage, name in enumerate(stages)
        ]
        self.space = Space(stages, rules.names, tuple(context))

    def start(self, schedule: Schedule, rng: np.random.Generator) -> None:
        set_roster(self.packed, self.roster, schedule)
        self.kept.choice[...], self.kept.charge[...] = schedule, self.roster.charge
        if self.dives:
            self.rules.prices[:] = self.dives.prices

    def temperatures(self) -> tuple[float, float]:
        return 0.7 * self.packed.grain, 0.1 * self.packed.grain

    def propose(self, count: int, rng: np.random.Generator) -> Strings:
        days = self.roster.choice.shape[1]
        window = rng.choice(len(WINDOWS), count, p=_WINDOW_SHARES)
        shortest, longest = np.array(list(WINDOWS.values()))[window].T
        length = np.minimum(rng.integers(shortest, longest + 1), days - self.first_day)
        # Drawn past both ends and pushed back in, so that the first and last days get their turn.
        start = rng.integers(self.first_day - length // 2, days - length // 2 + 1)
        gaps = self.day_of_row[self.roster.staffed < self.packed.demand.least]
        at_gap = (rng.random(count) < 0.5) & (len(gaps) > 0)
        start[at_gap] = rng.choice(gaps, at_gap.sum()) - rng.integers(length[at_gap])
        start = start.clip(self.first_day, days - length)
        people = self._draw_people(count, rng)
        outcome = np.empty((2, *people.shape))
        self.parts = rebuild.Parts(people, start, start + length, *outcome)
        return np.column_stack([window, self.kind_of[people]]).astype(np.int32)

    def _draw_people(self, count: int, rng: np.random.Generator) -> Array:
        """Distinct people for each part. Those bound to each other often come together."""
        staff, size, pairs = len(self.kind_of), len(self.space.stages), self.packed.pairs
        people = draw_groups(staff, size, count, rng)
        if size > 1 and len(pairs.other):
            first, end = pairs.first[people[:, 0]], pairs.first[people[:, 0] + 1]
            pair = (first + rng.random(count) * (end - first)).astype(int)
            partner = pairs.other.take(pair, mode="clip")
            joins = (end > first) & (people != partner[:, None]).all(axis=1)
            people[joins, 1] = partner[joins]
        return people

    def apply(self, strings: Strings, temperature: float, rng: np.random.Generator) -> Outcomes:
        held = self.packed, self.roster, self.planner, self.rules, self.kept
        rebuild.rebuild(*held, self.parts, strings, temperature, chance.seeded(rng))
        return Outcomes(self.parts.reward, self.parts.work)

    def current(self) -> Found:
        return as_found(self.roster.charge, self.roster.choice)

    def best(self) -> Found:
        return as_found(self.kept.charge, self.kept.choice)
