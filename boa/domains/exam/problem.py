"""An exam session as a problem for the engine. Each file format adds its `read` and `write`."""

from pathlib import Path

from boa.core.arrays import Schedule
from boa.core.grid import Grid
from boa.core.problem import Problem
from boa.core.rules import Alphabet
from boa.core.score import Score
from boa.core.settings import Settings
from boa.core.steps import Builder
from boa.domains.exam import scorer
from boa.domains.exam.model import Session


class ExamProblem(Problem[Settings]):
    domain = "exam"
    settings_type = Settings

    def __init__(
        self, session: Session, name: str = "exams", inputs: tuple[Path, ...] = ()
    ) -> None:
        self.session = session
        self.name = name
        self.inputs = inputs

    def score(self, schedule: Schedule) -> Score:
        return scorer.score(self.session, schedule)

    def grid(self, schedule: Schedule) -> Grid:
        raise NotImplementedError

    def builder(self, rules: Alphabet, settings: Settings) -> Builder:
        raise NotImplementedError
