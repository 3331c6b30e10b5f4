"""What was read, point by point, with boa's questions and the user's answers."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from boa.model.errors import InputError, suggestion
from boa.model.words import listed
from boa.tables.cells import quoted

_MOST_ASKED = 30
"""In one message. The file and the page have them all."""
_FEWEST_GROUPED = 3
PERSON = "person"
"""The answer for a row that is somebody's. Her shifts then show whether she has left."""


class Topic(StrEnum):
    SHEET = "sheet"
    UNREAD = "unread cells"
    GRID = "grid"
    LAST_DAY = "last day"
    CODE = "code"
    REMARK = "code under a row"
    ROW = "row"


_TOGETHER = {
    (Topic.CODE, "work"): "Are these codes all work?",
    (Topic.CODE, "off"): "Are these codes all days off?",
    (Topic.CODE, "leave"): "Are these codes all leave?",
    (Topic.CODE, "skip"): "These codes are rare. May boa learn nothing from their days?",
    (Topic.ROW, PERSON): "Are these all people, and each a different one?",
    (Topic.ROW, "skip"): "May these be passed over, since none is a person?",
    (Topic.ROW, "same"): "Is each of these the same person as the one beside it?",
    (Topic.REMARK, "skip"): "These stand in spare rows. May they be passed over as remarks?",
    (Topic.SHEET, "use"): "Are these sheets all read rightly?",
    (Topic.SHEET, "skip"): "May these sheets be passed over?",
    (Topic.UNREAD, "skip"): "May these cells be left unread?",
    (Topic.GRID, "use"): "Are these rosters all dated rightly?",
    (Topic.GRID, "skip"): "May these rosters be passed over?",
}
"""By topic and guess. A yes confirms each guess."""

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
    cells: int = 0
    """How many days of people's rows hang on it."""

    @property
    def is_open(self) -> bool:
        return bool(self.question) and not self.answer


@dataclass(frozen=True)
class Question:
    """About one point, or about a group that has the same guess."""

    words: str
    points: Sequence[Point]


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

    @property
    def grouped(self) -> list[Question]:
        """What is open. Places come first, as the rest follows from them, then the weightiest."""
        alike: dict[str, list[Point]] = {}
        for point in sorted(self.questions, key=lambda point: -point.cells):
            words = _TOGETHER.get((point.topic, point.guess.partition(" ")[0]), "")
            alike.setdefault(words, []).append(point)
        found = []
        for words, points in alike.items():
            is_group = words and len(points) >= _FEWEST_GROUPED
            alone = [Question(point.question, [point]) for point in points]
            found += [Question(words, points)] if is_group else alone

        def place(question: Question) -> tuple[int, int]:
            stage = min(list(Topic).index(t) for t in (question.points[0].topic, Topic.CODE))
            return stage, -sum(point.cells for point in question.points)

        return sorted(found, key=place)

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
        cells: int = 0,
    ) -> str:
        """Note a point, in place of any earlier note of it. Return the answer, or the guess."""
        answer = self.told(topic, subject) or guess * bool(question and self.accepts_guesses)
        point = Point(topic, subject, guess, detail, question, tuple(choices), answer, cells)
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
        cells: int = 0,
    ) -> str:
        """As `settle`, where the answer must be one of the choices."""
        answer = self.settle(topic, subject, guess, detail, question, choices, cells).casefold()
        if answer not in choices:
            raise self.refusal(topic, subject, suggestion(answer, choices))
        return answer

    def keep_only(self, topic: Topic, subjects: Container[str]) -> None:
        """Drop the points about what has turned out to play no part."""
        points = self._points.items()
        self._points = {at: p for at, p in points if p.topic is not topic or p.subject in subjects}

    def refusal(self, topic: Topic, subject: str, mend: str) -> InputError:
        answer = quoted(self.told(topic, subject))
        return Unfitting(f"The answer {answer} does not fit the {topic} '{subject}'. {mend}")

    def doubt_sheets(self, error: InputError) -> None:
        """What went wrong later may come of how the sheets were read, so the user is asked."""
        read = [p for p in self.points if p.topic is Topic.SHEET and p.guess == "use"]
        if isinstance(error, Unfitting | Unanswered) or not read or any(p.answer for p in read):
            return
        question = f"{error} If boa has misread the sheet, where are its names, days and duties?"
        self._points[Topic.SHEET, read[0].subject] = replace(read[0], guess="", question=question)
        self.check()

    def check(self) -> None:
        if self.questions:
            raise Unanswered(self)


class Unfitting(InputError):
    """An answer cannot be right."""


class Unanswered(InputError):
    """The rosters leave something open. `checklist` has all that was read so far."""

    def __init__(self, checklist: Checklist) -> None:
        questions = []
        for question in checklist.grouped:
            first, *others = question.points
            subjects = listed((f"'{point.subject}'" for point in question.points), _MOST_ASKED)
            guess = f" boa's guess: {'yes' if others else first.guess}." * bool(first.guess)
            questions.append(f"{first.topic.capitalize()} {subjects}: {question.words}{guess}")
        hidden = len(questions) - _MOST_ASKED
        super().__init__(*questions[:_MOST_ASKED], *[f"... and {hidden} more."] * (hidden > 0))
        self.checklist = checklist
