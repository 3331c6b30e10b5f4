"""What was read, point by point, with boa's questions and the user's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from boa.model.errors import InputError, suggestion
from boa.tables.cells import quoted

_MOST_ASKED = 30
"""In one message. The file and the page have them all."""


class Topic(StrEnum):
    GRID = "grid"
    LAST_DAY = "last day"
    CODE = "code"
    REMARK = "code under a row"
    ROW = "row"


Answers = Mapping[tuple[Topic, str], str]
"""By topic and subject."""


@dataclass(frozen=True)
class Point:
    """One thing that was read, such as a code or a row."""

    topic: Topic
    subject: str
    guess: str
    """How boa reads it, in the words of an answer. Empty if it cannot tell."""
    detail: str
    question: str
    """Empty if boa is sure enough to go on."""
    choices: tuple[str, ...]
    answer: str

    @property
    def is_open(self) -> bool:
        return bool(self.question) and not self.answer

    def __str__(self) -> str:
        guess = f" boa's guess: {self.guess}." * bool(self.guess)
        return f"{self.topic.capitalize()} '{self.subject}': {self.question}{guess}"


@dataclass
class Checklist:
    """Reading goes on with each guess, so that all the questions come at once."""

    answers: Answers = field(default_factory=dict)
    accepts_guesses: bool = False
    notices: list[str] = field(default_factory=list)
    _points: dict[tuple[Topic, str], Point] = field(default_factory=dict)

    @property
    def points(self) -> list[Point]:
        return sorted(self._points.values(), key=lambda point: list(Topic).index(point.topic))

    @property
    def questions(self) -> list[Point]:
        return [point for point in self.points if point.is_open]

    def told(self, topic: Topic, subject: str) -> str:
        return self.answers.get((topic, subject), "")

    def asked(self, topic: Topic, subject: str) -> str:
        point = self._points.get((topic, subject))
        return point.question if point else ""

    def settle(
        self,
        topic: Topic,
        subject: str,
        guess: str,
        detail: str,
        question: str = "",
        choices: Sequence[str] = (),
    ) -> str:
        """Note a point, in place of any earlier note of it. Return the answer, or the guess."""
        answer = self.told(topic, subject) or guess * bool(question and self.accepts_guesses)
        point = Point(topic, subject, guess, detail, question, tuple(choices), answer)
        self._points[topic, subject] = point
        return answer or guess

    def choose(
        self,
        topic: Topic,
        subject: str,
        guess: str,
        detail: str,
        question: str,
        choices: Sequence[str],
    ) -> str:
        """As `settle`, where the answer must be one of the choices."""
        answer = self.settle(topic, subject, guess, detail, question, choices).casefold()
        if answer not in choices:
            raise self.refusal(topic, subject, suggestion(answer, choices))
        return answer

    def refusal(self, topic: Topic, subject: str, mend: str) -> InputError:
        answer = quoted(self.told(topic, subject))
        return InputError(f"The answer {answer} does not fit the {topic} '{subject}'. {mend}")

    def check(self) -> None:
        if self.questions:
            raise Unanswered(self)


class Unanswered(InputError):
    """The rosters leave something open. `checklist` has all that was read so far."""

    def __init__(self, checklist: Checklist) -> None:
        questions = list(map(str, checklist.questions))
        hidden = len(questions) - _MOST_ASKED
        super().__init__(*questions[:_MOST_ASKED], *[f"... and {hidden} more."] * (hidden > 0))
        self.checklist = checklist
