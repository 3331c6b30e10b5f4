"""The strategies' jobs: known points are answered at once, and new ones wait to be asked for."""

import math
from collections import deque
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from boa.blackbox.board import Board
from boa.blackbox.strategies.base import Job, Strategy
from boa.blackbox.threads import one_thread
from boa.model.arrays import Array, Floats, Strings

MOST_AWAITED = 100_000
"""Past this many points that were asked for and never told, the oldest are forgotten."""
MOST_IDLE_JOBS = 3
"""A strategy loses its turn when so many of its jobs in a row ask for nothing new."""


@dataclass(slots=True)
class _Waiting:
    job: Job
    strategy: Strategy
    answers: Floats
    missing: int


class Jobs:
    def __init__(self, board: Board, strategies: Sequence[Strategy]) -> None:
        self.board, self.record = board, board.record
        self.queues: dict[Strategy, deque[tuple[int, Array]]] = {s: deque() for s in strategies}
        self.answered: dict[Strategy, deque[_Waiting]] = {s: deque() for s in strategies}
        self.waiting: dict[int, list[tuple[_Waiting, int]]] = {}
        """By a point's key: the jobs that need it, each with its row."""
        self.awaited: dict[int, Strategy] = {}
        """Who proposed each point that is out."""
        self.has_bars = not board.layout.odds.all()

    def has_work(self, strategy: Strategy) -> bool:
        return bool(self.queues[strategy] or self.answered[strategy])

    def take(self, strategy: Strategy, most: int) -> list[Array]:
        """Up to so many new points of one job, which are then awaited."""
        queue, answered, idle = self.queues[strategy], self.answered[strategy], 0
        taken: list[Array] = []
        while len(taken) < most:
            if queue:
                key, point = queue.popleft()
                may_repeat = strategy.repeats or self.record.noise
                if key in self.waiting and (may_repeat or key not in self.awaited):
                    self.awaited[key] = strategy
                    taken.append(point)
            elif taken:
                break
            elif answered:
                waiting = answered.popleft()
                self._advance(waiting.job, strategy, waiting.answers)
            elif idle < MOST_IDLE_JOBS and (strategy.is_racing or strategy.is_urgent):
                idle += 1
                self._advance(strategy.job(), strategy, None)
            else:
                break
        while len(self.awaited) > MOST_AWAITED:
            oldest = next(iter(self.awaited))
            del self.awaited[oldest]
            self.waiting.pop(oldest, None)
        return taken

    def _advance(self, job: Job, strategy: Strategy, answers: Floats | None) -> None:
        """Run a job until it needs a point that is not known."""
        may_repeat = strategy.repeats or self.record.noise
        with one_thread() if strategy.uses_algebra else nullcontext():
            while True:
                try:
                    points = job.send(answers)  # type: ignore[arg-type]
                except StopIteration:
                    return
                if self.has_bars:
                    self._obey_bars(points)
                keys, answers = self.record.look_up(points)
                costs = answers[:, 0].tolist()
                rows = [row for row, cost in enumerate(costs) if may_repeat or math.isnan(cost)]
                if rows:
                    break
        waiting, own_keys, queue = (
            _Waiting(job, strategy, answers, len(rows)),
            keys.tolist(),
            self.queues[strategy],
        )
        for row in rows:
            self.waiting.setdefault(own_keys[row], []).append((waiting, row))
            queue.append((own_keys[row], points[row]))

    def _obey_bars(self, points: Strings) -> None:
        layout = self.board.layout
        stages = points[:, : len(layout.first) - 1]
        if (is_barred := layout.odds[layout.first[:-1] + stages] == 0).any():
            drawn = self.board.random_points(len(points))[:, : stages.shape[1]]
            stages[is_barred] = drawn[is_barred]

    def hear(self, key: int, answer: list[float]) -> Strategy | None:
        """Pass an answer to the jobs that need it. Return who proposed it, if any did."""
        proposer, needing = self.awaited.pop(key, None), self.waiting.pop(key, [])
        if len(needing) > 1 and self.record.noise:  # Each gets a call of its own.
            needing, self.waiting[key] = needing[:1], needing[1:]
            proposer = needing[0][0].strategy
        for waiting, row in needing:
            waiting.answers[row] = answer
            waiting.missing -= 1
            if not waiting.missing:
                self.answered[waiting.strategy].append(waiting)
        return proposer
