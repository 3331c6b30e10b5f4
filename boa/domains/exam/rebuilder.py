"""Improving a timetable by rebuild strings."""

import numpy as np

from boa.core import chance
from boa.core.arrays import Array, Schedule, Strings
from boa.core.errors import InputError
from boa.core.rules import Alphabet
from boa.core.space import Context, Space
from boa.core.steps import Found, Outcomes, Rebuilder
from boa.domains.exam.compiled import Compiled, rank_of
from boa.domains.exam.kernels import rebuilding
from boa.domains.exam.kernels.rebuilding import FEATURES, MOVES, Batch, Best
from boa.domains.exam.settings import ExamSettings

STAGES = ("first burst", "second burst")
SIZES = {"large": (0.0, 0.15), "medium": (0.15, 0.5), "small": (0.5, 1.0)}
"""Each kind of exam's share of the events, from the largest."""
_ROOM_MOVES = ("room", "repack")
_HOT, _COLD = 1.0, 0.03
_INSISTING = 0.7
"""The share of the cooling in which placing every exam comes before the cost."""


class ExamRebuilder(Rebuilder):
    STATE = ("state", "kept", "insisting")

    def __init__(self, compiled: Compiled, rules: Alphabet, settings: ExamSettings) -> None:
        rules = _usable(rules, has_rooms=bool(compiled.session.rooms))
        size = Context("exam size", tuple(SIZES), tuple(range(len(STAGES))))
        self.space = Space(STAGES, rules.names, (size,))
        self.compiled = compiled
        self.settings = settings
        self.state = compiled.new_state()
        self.kept = Best(np.array(rank_of(self.state)), self.state.schedule.copy())
        self.insisting = True
        self._chains = compiled.new_chains()
        self._rules = _as_records(rules)
        shares = np.array(list(SIZES.values())) * compiled.events
        self._ranges = np.column_stack([np.floor(shares[:, 0]), np.ceil(shares[:, 1])]).astype(int)
        self._sizes = np.empty(0, np.int32)
        self._temperatures = _temperatures(compiled)

    def start(self, schedule: Schedule, rng: np.random.Generator) -> None:
        self.state = self.compiled.new_state(schedule)
        self.kept = Best(np.array(rank_of(self.state)), self.state.schedule.copy())

    def temperatures(self) -> tuple[float, float]:
        hot, cold = self._temperatures
        return hot / self.compiled.session.divisor, cold / self.compiled.session.divisor

    def propose(self, count: int, rng: np.random.Generator) -> Strings:
        self._sizes = rng.integers(len(SIZES), size=count, dtype=np.int32)
        return self._sizes[:, None]

    def apply(self, strings: Strings, temperature: float, rng: np.random.Generator) -> Outcomes:
        compiled = self.compiled
        heat = max(temperature * compiled.session.divisor, 1e-9)
        self._insist_while_hot(heat, rng)
        outcomes = Outcomes(np.zeros(strings.shape), np.ones(strings.shape))
        if compiled.events:
            # Keeping the best schedule takes a copy, which a burst has to be worth.
            burst = max(1000 * self.settings.burst, 2 * self.state.schedule.size)
            starts = self._ranges[self._sizes]
            batch = Batch(strings, starts, burst, heat, self.insisting, *outcomes)
            tables = compiled.layout, self.state, self._chains, self._rules
            rebuilding.rebuild(*tables, batch, self.kept, chance.seeded(rng))
        return outcomes

    def current(self) -> Found:
        return self.compiled.found_in(self.state)

    def best(self) -> Found:
        return self.compiled.found(*self.kept.rank, self.kept.schedule)

    def _insist_while_hot(self, heat: float, rng: np.random.Generator) -> None:
        """If some exams never find a place, the rest of the run goes to the fullest timetable."""
        hot, cold = self._temperatures
        hot, cold = hot * self.settings.heat, cold * self.settings.chill
        insisting = bool(heat >= min(hot, hot ** (1 - _INSISTING) * cold**_INSISTING))
        if self.insisting and not insisting and self.kept.rank[0]:
            self.start(self.kept.schedule, rng)
        self.insisting = insisting


def _usable(rules: Alphabet, has_rooms: bool) -> Alphabet:
    usable = tuple(rule for rule in rules.rules if has_rooms or rule.move not in _ROOM_MOVES)
    if not usable:
        raise InputError(
            f"{rules.source} has only rules that change rooms, but there are no rooms."
        )
    return Alphabet(rules.source, usable)


def _as_records(rules: Alphabet) -> Array:
    records = np.zeros(len(rules.rules), rebuilding.RULE)
    records["move"] = rules.moves(MOVES)
    for feature, weights in zip(FEATURES, rules.weights(FEATURES).T, strict=True):
        records[feature] = weights.clip(0, 1000)
    return records


def _temperatures(compiled: Compiled) -> tuple[float, float]:
    """From how much an event's cost would vary between periods, if the others lay at random."""
    layout, session = compiled.layout, compiled.session
    spread = layout.spread[: layout.nowhere, : layout.nowhere].astype(float)
    owners = np.repeat(np.arange(compiled.events), np.diff(layout.first["neighbour"]))
    squares = np.bincount(owners, layout.neighbours["shared"].astype(float) ** 2)
    variation = np.sqrt(squares[squares > 0]) * spread.std()
    if not variation.any():
        return 1.0, 0.1
    return _HOT * float(variation.mean()), _COLD * float(np.quantile(variation, 0.25))
