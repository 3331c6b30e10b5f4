"""Now and then, fit a model to all the evaluations, and sample its network if it predicts."""

from boa.blackbox.board import Board
from boa.blackbox.model.regression import QUICK, fit_model
from boa.blackbox.model.sampling import Sampler
from boa.blackbox.strategies.base import Job, Strategy
from boa.blackbox.strategies.probing import Probing
from boa.model.arrays import Array

FIRST_FIT = 40
SOON, LATER = 1.3, 2.2
"""The record grows by one of these before the next fit, by whether this one found a new best."""
LEAST_EXPLAINED = 0.1
SAMPLES = 4
ANNEALING_STEPS, MOST_STEPS = 300, 1_000_000
"""On the model: for each evaluation so far, and in all."""


class Modelling(Strategy):
    name = "model"
    is_racing = False
    must_finish = True

    def __init__(self, board: Board, probing: Probing | None) -> None:
        super().__init__(board)
        self.probing, self.fitted_at, self.growth = probing, 0, SOON
        self.latest: Array | None = None

    @property
    def is_urgent(self) -> bool:
        if self.board.record.total < max(FIRST_FIT, self.growth * self.fitted_at):
            return False
        is_probed = self.probing and (self.probing.is_exact or self.probing.is_urgent)
        return not (is_probed and self.probing and self.probing.spent)

    def champion(self) -> Array | None:
        return self.latest

    def job(self) -> Job:
        board, record = self.board, self.board.record
        self.fitted_at, self.growth = record.total, SOON if record.noise else LATER
        seed, before = int(self.rng.integers(2**32)), board.best_fitness
        cost = fit_model(board.variables, record.points, record.costs, seed, QUICK)
        violation, is_broken = None, record.violations > 0
        if is_broken.any():  # Where no hard rule is broken, nothing shows how nearly one is.
            broken = record.points[is_broken], record.violations[is_broken]
            violation = fit_model(board.variables, *broken, seed, QUICK)
        if max(cost.explained, violation.explained if violation else 0) < LEAST_EXPLAINED:
            return
        sampler = Sampler(cost, violation, board.layout, board.best_point())
        points = sampler.draw(SAMPLES, min(ANNEALING_STEPS * record.total, MOST_STEPS), self.rng)
        board.network, self.latest = sampler.network, points[cost.predict(points).argmin()]
        yield points
        if board.best_fitness < before:
            self.growth = SOON
