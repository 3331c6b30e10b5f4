"""The LP over all days with every sum relaxed: teams of people who answer one field of prices."""

import math

import numpy as np

from boa.domains.ward.kernels.arrays import BROKEN, Packed
from boa.domains.ward.kernels.field import Field, ascend, least_for_sums
from boa.domains.ward.kernels.smoothing import BARRED, Room, Step, Team, respond
from boa.domains.ward.relaxation import lagrangian_bound
from boa.jit.simd import LANES
from boa.model.arrays import Array, Schedule
from boa.model.state import Stateful, are_indices, require

_PACE = 0.4  # A team moves at once, so a whole step would overshoot.
_SLOPE, _STRIDE = 0.1, 0.3
"""The steps of duals and of multipliers, per unit of smoothing. A bias steepens the duals' too."""
_MOMENTUM = 0.9  # Duals and multipliers offset each other, so the LP would otherwise creep.
_FASTER, _SLOWER, _GAINS = 1.15, 0.7, (0.1, 60.0)
"""A multiplier's stride grows while it keeps its direction, and shrinks on a turn, as in Rprop."""
_NOISE = 0.1  # In cost scales, so that equal people come to differ.
_UNSMOOTHED = 1e-3


class SmoothedLP(Stateful):
    STATE = ("shares", "field", "former", "gain", "last_move", "queue", "seed")

    def __init__(self, ward: Packed) -> None:
        self.ward, sums = ward, ward.sums
        _, self.days, self.choices = ward.cells.penalty.shape
        self.members = _teams_of(ward)
        self.teams: list[Team] = []
        teams = len(self.members)
        self.shares = _blocks(teams * self.days * self.choices).reshape(teams, -1)
        rows, count = len(ward.demand.least), len(sums.scale)
        self.field = Field(*np.zeros((3, rows)), *np.zeros((2, count)))
        self.former = np.zeros(rows + count)
        """The duals and the multipliers after the last step, without its momentum."""
        self.gain, self.last_move = np.ones(count), np.zeros(count)
        self.queue = np.empty(0, np.int64)
        """The teams that this sweep has still to visit."""
        self.seed = -1
        """Of the noise in the teams' costs, once they are made."""
        largest, counted = sums.amounts.max(axis=1).clip(1), sums.counted.sum(axis=1)[sums.calendar]
        self.reach, self.variance = largest * counted, largest**2 * counted.clip(1)
        states, kinds = np.diff(ward.sequences.first_state).max(), ward.sequences.target.shape[2]
        self.room = Room(
            price=_blocks(self.days * self.choices),
            to_go=_blocks((self.days + 1) * states),
            of_kind=_blocks(kinds),
            choice_gate=_blocks(self.choices),
            edge_gate=_blocks(states * kinds),
            flow=_blocks(2 * states),
            by_calendar=_blocks(len(sums.counted) * self.choices),
            weekends=_blocks(1),
        )

    def restored(self) -> None:
        require(self.queue.ndim == 1, are_indices(self.queue, len(self.members)))
        numbers = self.shares, *self.field, self.former, self.gain, self.last_move
        require(*((abs(each) < 1e18).all() for each in numbers))
        self.teams = []

    def visit_next(
        self, smoothing: float, bias: float, rng: np.random.Generator
    ) -> tuple[float, bool]:
        """Let one team respond. Return the work, and whether that ended a sweep."""
        if not self.teams:
            self.seed = self.seed if self.seed >= 0 else int(rng.integers(2**62))
            noise = np.random.default_rng(self.seed)
            self.teams = [self._team(number, noise) for number in range(len(self.members))]
        if not len(self.queue):
            self.queue = rng.permutation(len(self.teams))
            self.field.slope[:] = _SLOPE * smoothing + bias
        team, self.queue = self.teams[self.queue[0]], self.queue[1:]
        self._respond(team, Step(smoothing, bias, _PACE))
        if not len(self.queue):
            self._ascend(_STRIDE * smoothing, 0 if bias else _MOMENTUM)
        sequences = self.ward.sequences
        first, end, _ = sequences.bundle_range[sequences.automaton[team.people[0]], 0]
        return 30 + self.days * (0.04 * (end - first) + 0.08 * self.choices), not len(self.queue)

    def bound(self) -> float:
        """No legal roster is cheaper, whatever the prices are."""
        plain = map(self._team, range(len(self.members)))
        rows = [self._respond(team, Step(_UNSMOOTHED, 0.0, 0.0)) for team in plain]
        if max(rows) > BARRED / 2:  # Someone has no legal row.
            return -math.inf
        sums = least_for_sums(self.ward.sums, self.field.multiplier, self.reach)
        return lagrangian_bound(self.ward.demand, np.append(rows, sums), self.field.dual, self.days)

    def wholeness(self) -> float:
        """It is 1 if every share is 0 or 1, and less the more they are spread."""
        squares = np.einsum("ij,ij->i", self.shares, self.shares).sum()
        return float(squares) / (len(self.ward.cells.penalty) * self.days)

    def rounded(self) -> Schedule:
        """Everyone takes the legal sequence that is nearest to her shares."""
        schedule = np.empty(self.ward.cells.penalty.shape[:2], np.int8)
        for team in self.teams:
            # Each day's heaviest choice alone could break a rule on successive days.
            self._respond(team, Step(_UNSMOOTHED, 10 * self.field.slope.max(initial=1), 1.0))
            rows = team.share.reshape(self.days, self.choices, LANES).argmax(axis=1).T
            schedule[team.people] = rows[: len(team.people)]
        return schedule

    def _respond(self, team: Team, step: Step) -> float:
        ward = self.ward
        return respond(ward.sequences, ward.sums, ward.demand, team, self.field, self.room, step)

    def _ascend(self, stride: float, momentum: float) -> None:
        ward, duals, multipliers = self.ward, self.field.dual, self.field.multiplier
        before, strides = multipliers.copy(), stride * self.gain / self.variance
        ascend(ward.demand, ward.sums, self.field, strides, ward.broken_price)
        move = multipliers - before
        turn = np.sign(move * self.last_move).astype(int)
        self.gain[:] = (self.gain * np.choose(turn + 1, (_SLOWER, 1, _FASTER))).clip(*_GAINS)
        self.last_move[:] = move
        now = np.concatenate([duals, multipliers])
        ahead = now + momentum * (now - self.former)
        ahead[ahead * now <= 0] = 0
        duals[:] = ahead[: len(duals)].clip(-ward.demand.over, ward.demand.under)
        multipliers[:], self.former[:] = ahead[len(duals) :], now

    def _team(self, number: int, noise: np.random.Generator | None = None) -> Team:
        people, cells = self.members[number], self.ward.cells
        own = (cells.penalty[people] & (BROKEN - 1)).astype(np.float32)
        if noise:
            own += _NOISE * self.ward.cost_scale * noise.random(own.shape, np.float32)
        own[~cells.allowed[people]] = BARRED
        cost = _blocks(own[0].size)
        cost.reshape(-1, LANES)[:, : len(people)] = own.reshape(len(people), -1).T
        in_group = self.ward.demand.member[:, people] @ (1 << np.arange(len(people)))
        return Team(people, in_group.astype(np.uint16), cost, self.shares[number])


def fills_teams(ward: Packed) -> bool:
    """Whether enough people share an automaton. Each empty lane takes time and memory."""
    if ward.sums.uneven.any() or (ward.demand.over == BROKEN).any():
        return False  # The mean field knows neither changes of the clocks nor hard maxima.
    return len(_teams_of(ward)) * LANES <= 4 * len(ward.cells.penalty)


def _teams_of(ward: Packed) -> list[Array]:
    automata, teams = ward.sequences.automaton, []
    for automaton in np.unique(automata):
        people = np.flatnonzero(automata == automaton)
        teams += np.array_split(people, math.ceil(len(people) / LANES))
    return teams


def _blocks(count: int) -> Array:
    """Zeros that start on a cache line, since a block across two lines is slower."""
    room = np.zeros((count + 1) * LANES, np.float32)
    first = -room.ctypes.data % (LANES * room.itemsize) // room.itemsize
    return room[first : first + count * LANES]
