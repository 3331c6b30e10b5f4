"""Annealing a draft, in which hard rules may be broken for a fine.

An exam can seldom move without a clash, so a search that stays legal is soon stuck. A draft passes
through clashes and overfull rooms, and its fines rise until none is left.
"""

import math
from typing import NamedTuple

import numpy as np

from boa.domains.exam.compiled import Compiled
from boa.domains.exam.cooling import TAIL, Cooling
from boa.domains.exam.kernels import drafting, drafts, tables
from boa.domains.exam.kernels.drafting import Tariff
from boa.domains.exam.kernels.drafts import Draft
from boa.domains.exam.kernels.rebuilding import Batch
from boa.domains.exam.timetable import NO_ROOM
from boa.jit import splitmix
from boa.jit.simd_rows import padded
from boa.model.arrays import Array, Schedule
from boa.model.state import Stateful, are_indices, require
from boa.model.steps import Found

_CLASH_FINE, _STUDENT_FINE, _LINK_FINE = 1, 4, 8
"""The least fines, as multiples of the temperature."""
_ROOM_FINE = 50
"""The same, for as many students too many as an average room has seats."""
_PROHIBITIVE_FINE, _TIGHT_ROOM_FINE = 100, 25
"""In a tight session, a draft with clashes settles where no legal timetable is near. So only its
rooms may overflow."""
_RISE, _SEAT_RISE, _FALL = 1.2, 1.1, 0.99
"""Of a fine at each revision. Quicker changes would stir the draft as much as heat does."""
_TAIL_RISE, _LAST_SCALE = 2.0, 16
"""In the tail no fine falls, and all of them grow to this many times their size."""
_REVISIONS, _URGENT_REVISIONS = 250, 1000
"""In a round. The second rate holds in the tail, while a rule is broken."""
_STIFFEST, _LOOSEST = 30, 0.1
"""Bounds on an event's share of the moves, which is its deviation of cost over the temperature."""
_LOTS_EACH = 8
_TOLERANCES = 4096
_REVISION_WORK = 20
"""Nanoseconds of annealing for each neighbour, at the least, between revisions of the fines."""


class _Changing(NamedTuple):
    """The tables of a draft that cannot be worked out from the others."""

    periods: Array
    rooms: Array
    costs: Array
    clash_fines: Array
    link_fines: Array
    seat_fines: Array
    clash_factors: Array
    link_factors: Array
    seat_factors: Array


def can_draft(compiled: Compiled, cooling: Cooling) -> bool:
    """Whether a draft can express every rule and cost other than splits, and has any to relax."""
    session, layout = compiled.session, compiled.layout
    first = layout.first
    return bool(
        compiled.events
        and layout.no_period > 1
        and (session.rooms or not cooling.is_tight)
        and not (session.published or layout.room_policy or len(layout.students))
        and not layout.own_clashes.any()
        and (first["overlap"][:-1] == first["bar"][1:]).all()
        and not any(room.closed for room in session.rooms)
        and np.isin(layout.sittings["sharing_class"], (0, tables.ALONE)).all()
    )


class Drafter(Stateful):
    """Carries out the rounds of a `Cooling`. Each ends with a legal timetable if it can."""

    STATE = ("changing", "is_active", "broken", "legal_at", "revised_at", "work")

    def __init__(self, compiled: Compiled, cooling: Cooling, rules: Array) -> None:
        self.compiled = compiled
        self.draft = _new_draft(compiled)
        self.changing = _Changing(*self.draft[: len(_Changing._fields)])
        self.cooling = cooling
        self.rules = rules
        self.is_active = False
        self.revised_at = 0.0
        """The progress at the last revision of the fines."""
        self.broken = 0
        """The rules that were broken then."""
        self.work = 0.0
        """In nanoseconds, since then."""
        self.legal_at = 1.0
        """The progress at which the round's tail was first legal."""
        self._load_kernels()

    def restored(self) -> None:
        draft, layout = self.draft, self.compiled.layout
        require(are_indices(draft.periods, layout.no_period))
        require(are_indices(draft.rooms, max(len(layout.rooms), 1)))
        require((draft.costs[:, layout.no_period :] == math.inf).all())
        require(all(((fines >= 0) & (fines < math.inf)).all() for fines in self.changing[3:]))
        require(0 <= self.revised_at <= 1, 0 <= self.legal_at <= 1, 0 <= self.work < math.inf)

    def can_begin(self, found: Found) -> bool:
        """A draft splits no sitting, so it needs proof that the session can do without."""
        return not found.violation and bool((found.schedule[:, 3::2] == NO_ROOM).all())

    def begin(self, schedule: Schedule, number: int) -> None:
        """Start this round."""
        draft, layout = self.draft, self.compiled.layout
        rows = schedule[layout.sittings["row"]]
        draft.periods[:] = rows[layout.first["sitting"][:-1], 0]
        if len(layout.rooms):
            draft.rooms[:] = np.argsort(layout.rooms["number"])[rows[:, 1]]
        for factors in (draft.clash_factors, draft.link_factors, draft.seat_factors):
            factors[...] = 1
        self.is_active, self.legal_at = True, 1.0
        self._revise(number, 0.0)

    def advance(
        self, batch: Batch, number: int, progress: float, rng: np.random.Generator
    ) -> Schedule | None:
        """Anneal on to this share of the cooling. Return the last timetable seen to be legal."""
        layout, legal = self.compiled.layout, None
        rate = _URGENT_REVISIONS if progress > TAIL and self.broken else _REVISIONS
        due = int((progress - self.revised_at) * rate)
        steps = max(1, min(due, len(batch.strings)))
        shares = np.linspace(self.revised_at, progress, steps + 1)[1:].tolist()
        lots = self._lots(self._temperature(number, progress))
        for step, share in enumerate(shares):
            part = slice(*(len(batch.strings) * at // steps for at in (step, step + 1)))
            own = batch._replace(
                strings=batch.strings[part],
                temperature=self._temperature(number, share),
                reward=batch.reward[part],
                work=batch.work[part],
            )
            self._redraft(own, lots, splitmix.seeded(rng))
            self.work += 1000 * float(own.work.sum())
            if due > 0 and self.work >= _REVISION_WORK * len(layout.neighbours):
                self._revise(number, share)
                if share > TAIL and not self.broken:
                    legal, self.legal_at = self._schedule(), min(self.legal_at, share)
        return legal

    def finish(self) -> Schedule:
        """The timetable as it stands, which may still break a rule."""
        self.is_active = False
        return self._schedule()

    def _load_kernels(self) -> None:
        """Call each once, so that no search stops to compile them in its first round."""
        self._revise(0, 0.0)
        strings, starts = np.zeros((0, 2), np.int32), np.zeros((0, 2), int)
        nothing = Batch(strings, starts, 0, 1.0, True, np.zeros((0, 2)), np.zeros((0, 2)))
        self._redraft(nothing, self._lots(1.0), np.zeros(1, np.uint64))

    def _redraft(self, batch: Batch, lots: Array, rng: splitmix.RandomState) -> None:
        self._clear_index()
        drafting.redraft(self.compiled.layout, self.draft, self.rules, batch, lots, rng)

    def _schedule(self) -> Schedule:
        draft, layout = self.draft, self.compiled.layout
        rows, sizes = layout.sittings["row"], layout.sittings["size"]
        schedule = np.zeros((len(rows), 3), np.int32)
        schedule[rows, 0] = np.repeat(draft.periods, np.diff(layout.first["sitting"]))
        schedule[:, 1] = NO_ROOM
        if len(layout.rooms):
            schedule[rows, 1], schedule[rows, 2] = layout.rooms["number"][draft.rooms], sizes
        return schedule

    def _lots(self, temperature: float) -> Array:
        """Each event, and more often the harder it is to move."""
        stiffness = (self.compiled.layout.cost_deviation / temperature).clip(_LOOSEST, _STIFFEST)
        counts = np.ceil(_LOTS_EACH * stiffness / stiffness.mean()).astype(int)
        return np.repeat(np.arange(len(counts), dtype=np.int32), counts)

    def _temperature(self, number: int, progress: float) -> float:
        """The tail's fall waits until the draft is legal, since a cold one could not get there."""
        if progress > TAIL:
            fallen = max(progress - self.legal_at, 0) / max(1 - self.legal_at, 1e-9)
            progress = TAIL + (1 - TAIL) * fallen
        return self.cooling.temperature(number, progress)

    def _revise(self, number: int, progress: float) -> None:
        self.revised_at, self.work = progress, 0.0
        self._clear_index()
        tariff = self._tariff(number, progress)
        self.broken = drafting.revise_fines(self.compiled.layout, self.draft, tariff)

    def _tariff(self, number: int, progress: float) -> Tariff:
        """Fines follow the temperature, so that a breach is about as likely throughout."""
        layout, (_, hot, cool, _) = self.compiled.layout, self.cooling.heats.tolist()
        heat = min(max(self.cooling.temperature(number, progress), cool), hot)
        student = min(2 * float(layout.spread.max()), _STUDENT_FINE * cool)
        clash, link, room = _CLASH_FINE * heat, _LINK_FINE * heat, _ROOM_FINE * heat
        if self.cooling.is_tight:
            clash = link = _PROHIBITIVE_FINE * heat
            room = _TIGHT_ROOM_FINE * math.sqrt(heat * hot)
        seats = max(layout.rooms["seats"].sum() / max(len(layout.rooms), 1), 1)
        fines = np.array([student, clash, link, room / seats])
        if progress <= TAIL:
            return Tariff._make([*fines.tolist(), _RISE, _SEAT_RISE, _FALL])
        fines *= _LAST_SCALE ** ((progress - TAIL) / (1 - TAIL))
        return Tariff._make([*fines.tolist(), _TAIL_RISE, _TAIL_RISE, 1.0])

    def _clear_index(self) -> None:
        for table in (self.draft.counts, self.draft.inside, self.draft.held, self.draft.durations):
            table[...] = 0


def _new_draft(compiled: Compiled) -> Draft:
    layout, events = compiled.layout, compiled.events
    periods, sittings = layout.no_period, layout.sittings
    cells, words = (periods, len(layout.rooms)), -(-events // 64)
    costs, identity = padded(events, periods, np.float32), padded(periods, periods, np.float32)
    costs[:, periods:] = math.inf
    np.fill_diagonal(identity, 1)
    seats, sizes = layout.rooms["seats"], sittings["size"][:, None]
    offers = np.zeros((len(sittings), len(seats)), drafts.OFFER)
    room_costs = layout.room_costs[np.ix_(sittings["row"], layout.rooms["number"])]
    offers["cost"] = np.where(sizes <= seats, room_costs, math.inf)
    # Even an exam with no students must count as company.
    is_alone = sittings["sharing_class"][:, None] == tables.ALONE
    offers["seats"] = np.where(is_alone, seats, sizes).clip(1)
    chances = (np.arange(_TOLERANCES) + 0.5) / _TOLERANCES
    return Draft(
        periods=np.zeros(events, np.int32),
        rooms=np.zeros(len(sittings), np.int32),
        costs=costs,
        clash_fines=np.zeros(len(layout.neighbours), np.float32),
        link_fines=np.zeros(len(layout.links), np.float32),
        seat_fines=np.zeros(cells, np.float32),
        clash_factors=np.ones(len(layout.neighbours), np.float32),
        link_factors=np.ones(len(layout.links), np.float32),
        seat_factors=np.ones(cells, np.float32),
        offers=offers,
        first_room=np.searchsorted(seats[:-1], sittings["size"]).astype(np.int32),
        identity=identity,
        tolerances=np.random.default_rng(0).permutation(-np.log(chances)).astype(np.float32),
        members=np.zeros((periods, events), np.int32),
        counts=np.zeros(periods, np.int32),
        places=np.zeros(events, np.int32),
        inside=np.zeros((periods, words), np.uint64),
        free=np.zeros(cells, np.int32),
        held=np.zeros(cells, np.int32),
        durations=np.zeros((*cells, sittings["duration"].max() + 1), np.int16),
        tally=np.zeros(1, drafts.TALLY),
        choices=np.zeros(costs.shape[1], np.int32),
        group=np.zeros(events + 1, np.int32),
        ungrouped=np.zeros(words, np.uint64),
        new_rooms=np.zeros(len(sittings), np.int32),
    )
