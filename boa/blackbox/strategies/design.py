"""With noise, probing cannot measure tables. Random points let the regression find them instead.

A search's own points are too alike to tell one interaction from another.
"""

from boa.blackbox.strategies.base import Job, Strategy

SHARE, UNTIL = 0.5, 0.45
"""It takes this share of the race, for this part of the budget."""
LEAST_POINTS, MOST_POINTS = 8, 40
"""For each choice: fewer would find no interaction, and more are not needed."""
POINTS_A_JOB = 20


class Design(Strategy):
    name = "random design"
    favour = 0.01

    @property
    def is_racing(self) -> bool:
        board, until = self.board, UNTIL * self.board.horizon
        choices = board.variables.first[-1] - board.variables.stages
        is_useful = SHARE * until >= LEAST_POINTS * choices and self.spent < MOST_POINTS * choices
        return bool(board.record.noise and is_useful and board.record.total < until)

    @property
    def least_share(self) -> float:
        return SHARE

    def champion(self) -> None:
        return None

    def job(self) -> Job:
        yield self.board.random_points(POINTS_A_JOB)
