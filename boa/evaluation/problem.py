"""What a search sees of a problem of which only the cost of a schedule is known."""

import math
from abc import abstractmethod

from boa.evaluation.answers import rank_of
from boa.evaluation.calls import Calls
from boa.evaluation.choices import Choices
from boa.model.arrays import Schedule
from boa.model.findings import Finding, Severity
from boa.model.problem import Problem
from boa.model.score import Score
from boa.model.settings import Settings
from boa.model.space import Space
from boa.network import structure


class OwnProblem(Problem[Settings]):
    """Its schedule is the rule string itself."""

    choices: Choices
    default_runs = 1
    """Each search would spend the whole budget of a cost that may be dear, and learn alone."""

    @abstractmethod
    def calls(self) -> Calls:
        """New ones, for one search."""

    @property
    def space(self) -> Space:
        return self.choices.space

    def score(self, schedule: Schedule) -> Score:
        """It calls the cost. With several objectives, the cost is the first."""
        string = structure.checked_strings(self.space, [schedule])
        calls = self.calls()
        try:
            answers = calls.call(self.choices.points_of(string))
        finally:
            calls.close()
        if not answers or answers[0][2]:
            raise calls.error(self.choices.schedule_of)
        violation, costs = rank_of(answers[0])
        return self.score_of(violation, costs[0])

    def score_of(self, violation: float, cost: float) -> Score:
        score = Score({self.measure: cost})
        if cost == math.inf:
            score.add(Finding(self.measure, Severity.BROKEN, f"The {self.measure} is infinite."))
        elif violation:
            score.add(Finding("violation", Severity.BROKEN, f"The violation is {violation:g}."))
        return score
