"""Local search: annealing, with moves that suit the variables and a screen that skips bad ones.

It cools several times, each time for longer and from the best point, so there is a good answer at
any moment. The last cooling ends with the budget.
"""

import math

import numpy as np

from boa.blackbox.board import Board
from boa.blackbox.kernels import order_cells, screen, walk
from boa.blackbox.kernels.screen import Screen
from boa.blackbox.kernels.walk import Walk
from boa.blackbox.model.order_tables import families_for
from boa.blackbox.strategies.base import Job, Strategy
from boa.blackbox.tune import T
from boa.jit import splitmix
from boa.model.arrays import Array

HOT, COLD = T("HOT", 0.12), T("COLD", 0.008)
"""The share of rises that are accepted, when a cooling begins and when it ends."""
EARLIER = T("EARLIER", 0.4)
"""Each cooling ends at this share of the evaluations at which the next does."""
CANDIDATES = T("CANDIDATES", 24)
STAGE_DRIFTS, ORDER_DRIFTS = (0.002, 0.02, 0.2), (0.001, 0.05)
MOST_CELLS = 2**17
STEPS_A_JOB = 20


class Annealing(Strategy):
    name = "annealing"

    def __init__(self, board: Board, is_learning: bool) -> None:
        super().__init__(board)
        width = board.variables.width
        kinds = np.zeros((4, len(board.moves)))
        kinds[walk.ODDS] = kinds[walk.USUAL] = board.moves
        point, changed = np.zeros(width, np.int32), np.zeros(width + 2, np.int64)
        state = np.zeros(1, walk.STATE)
        self.walk = Walk(state, point, point.copy(), changed, kinds, splitmix.seeded(self.rng))
        self.screen, self.state = _new_screen(board), state[0]
        self.state["candidates"] = CANDIDATES if is_learning else 1
        self.state["optimism"], self.state["adaptation"] = T("OPT", 0.7), T("ADAPT", 0.02)
        self.state["floor"] = T("FLOOR", 0.1)
        self.cooling = 0, 0
        """The evaluations, of all strategies together, at which this cooling began and ends."""
        self.started_from = math.inf

    def champion(self) -> Array | None:
        return self.walk.point.copy() if self.spent else None

    def job(self) -> Job:
        self.steer()
        own, layout, record = self.walk, self.board.layout, self.board.record
        for _ in range(STEPS_A_JOB):
            proposal = walk.propose(own, self.screen, layout, record.memo)
            trials = own.trial[None].copy()
            answers = yield trials
            walk.hear(own, self.screen, layout, proposal, trials, answers)

    def steer(self) -> None:
        """Set how hot it is, and begin the next cooling when it is time."""
        board, total = self.board, self.board.record.total
        is_news = board.finder in ("given", "probing", "model", "survey", "evolution")
        if total >= self.cooling[1] or self.cooling[1] > board.horizon:
            end, shortest = float(board.horizon), total + 2 * board.variables.width
            while end * EARLIER > max(shortest, 1.3 * total):
                end *= EARLIER
            self.cooling = total, max(int(end), total + 1)
            self._go_to_best()
        elif board.best_fitness < self.started_from and is_news and not board.record.noise:
            self._go_to_best()
        began, end = self.cooling
        hot = HOT * min(1.0, (end - began) / (T("HOTLEN", 40) * board.variables.width))
        hot = max(hot, COLD)
        self.state["uphill_share"] = hot * (COLD / hot) ** ((total - began) / (end - began))
        self.state["noise"] = board.record.noise

    def _go_to_best(self) -> None:
        board, state = self.board, self.state
        if board.record.noise and self.spent:
            return
        point = board.best_point()
        state["moved"] += np.count_nonzero(point != self.walk.point)
        self.walk.point[:], self.started_from, state["calls"] = point, board.best_fitness, 1
        state["cost"], state["violation"] = board.best[1:] if board.best else (math.inf, 0)
        if state["cost"] == math.inf:
            state["violation"] = 0


def _new_screen(board: Board) -> Screen:
    variables = board.variables
    families = families_for(variables.items)
    kinds = [(screen.STAGES, drift) for drift in STAGE_DRIFTS if variables.stages]
    kinds += [(family, drift) for family in families for drift in ORDER_DRIFTS]
    filters = np.zeros((len(kinds), 6))
    filters[:, :2] = np.reshape(kinds, (-1, 2))
    steps = screen.STEP_CELLS * variables.stages * bool(len(variables.ordered))
    needed = max(int(variables.first[-1]) + steps, (variables.items + 1) ** 2)
    weights = np.zeros((len(kinds), min(2 ** needed.bit_length(), MOST_CELLS), 4))
    weights[..., screen.VARIANCE] = 1
    most = order_cells.most_cells(variables.items, order_cells.PRECEDENCE in families)
    cells = np.zeros(most + 2 * variables.stages, np.int64)
    return Screen(filters, weights, cells, np.zeros(variables.items + 1, np.int64))
