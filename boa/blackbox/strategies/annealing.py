"""Local search: annealing, with moves that suit the variables and a screen that skips bad ones.

It cools several times, each time for longer and from the best point, so there is a good answer at
any moment. The last cooling ends with the budget.
"""

import math

import numpy as np

from boa.blackbox.board import Best, Board
from boa.blackbox.kernels import order_cells, screen, walk
from boa.blackbox.kernels.screen import Screen
from boa.blackbox.kernels.walk import Walk
from boa.blackbox.model.order_tables import families_for
from boa.blackbox.strategies.base import Job, Strategy
from boa.blackbox.tune import T
from boa.jit import splitmix
from boa.model.arrays import Array

HOT, COLD = T("HOT", 0.3), T("COLD", 0.02)
"""A cooling begins at this share of the mean rise, and ends accepting this share of the rises."""
LAST_SHARE = T("LAST", 0.06)
"""In this last part of the budget, it goes on from the best point of any strategy."""
EARLIER = T("EARLIER", 0.27)
"""Each cooling ends at this share of the evaluations at which the next does."""
PATIENCE = T("APAT", 3.0)
"""Evaluations for each stage or item. It is not heated while it finds a new best this often."""
LOST = T("LOST", 0.6)
"""If it falls back this share of the way to a random point, it returns to the best, half as hot."""
CANDIDATES = T("CANDIDATES", 16)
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
        self.state["optimism"], self.state["adaptation"] = T("OPT", 1.2), T("ADAPT", 0.02)
        self.state["floor"] = T("FLOOR", 0.04)
        self.state["hot"], self.state["uphill_share"], self.state["boost"] = HOT, COLD, 1
        self.state["blind"] = T("BLIND", 0.1)
        self.cooling = 0, 1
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
        is_ending = total >= (1 - LAST_SHARE) * board.horizon
        best, fitness = (
            (board.best, board.best_fitness) if is_ending else (board.shared, board.shared_fitness)
        )
        patience = min(PATIENCE * board.variables.width, board.horizon // 12)
        is_gaining = self.spent - self.improved_at < patience and not board.record.noise
        is_due = (total >= self.cooling[1] and not is_gaining) or self.cooling[1] > board.horizon
        if is_due:
            end, shortest = float(board.horizon), total + 2 * board.variables.width
            while end * EARLIER > max(shortest, 1.3 * total):
                end *= EARLIER
            self.cooling = total, max(int(end), total + 1)
        is_news = fitness < min(self.started_from, self.best_fitness)
        is_lost = self.state["cost"] - fitness > LOST * (board.usual_fitness - fitness) > 0
        if is_lost and self.state["heat"]:
            self.state["hot"] /= 2
        if not self.spent or ((is_due or is_news or is_lost) and not board.record.noise):
            self._go_to(best or Best(board.best_point(), math.inf, 0))
            self.started_from = fitness
        began, end = self.cooling
        heat = min(1.0, (end - began) / (T("HOTLEN", 20) * board.variables.width))
        self.state["heat"] = heat * max(0, end - total) / (end - began)
        self.state["noise"] = board.record.noise

    def _go_to(self, best: Best) -> None:
        self.state["moved"] += np.count_nonzero(best.point != self.walk.point)
        self.walk.point[:], self.state["calls"] = best.point, 1
        self.state["cost"], self.state["violation"] = best.cost, best.violation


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
