"""Phrases and findings that several rules share. No list of names is cut short."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from boa.model.findings import Finding, Severity
from boa.model.words import counted, listed

if TYPE_CHECKING:
    from boa.domains.exam.model import Session

WITHHELD = "This one is private. The office's workbook has it, on the sheet Findings."


class Phrase(NamedTuple):
    """Words for the office, and the same with students counted and not named."""

    private: str
    shared: str


class Withheld(Finding):
    """A finding of which others learn only its rule. Even its exams and rooms could tell."""

    def shareable(self) -> Finding:
        if not self.redacted:
            return self
        return Finding(self.rule, self.severity, self.redacted, self.cost)


def finding(
    session: "Session",
    rule: str,
    severity: Severity,
    said: str | Phrase,
    about: Iterable[int] = (),
    cost: float = 0,
    cells: Iterable[tuple[int, int]] = (),
    public: bool = False,
) -> Finding:
    """Every finding about a timetable is made here, and is private unless it is said to be public.

    Much can be read from a sentence that names nobody: an exam that keeps its room late has a
    student with extra time. So only a session with no arrangement at all shares the others.
    """
    sentence, shared = said if isinstance(said, Phrase) else (said, "")
    names = tuple(session.exams[exam].name for exam in dict.fromkeys(about))
    kind, shared = Finding, "" if shared == sentence else shared
    if session.has_arrangements and not public:
        kind, shared = Withheld, WITHHELD
    return kind(rule, severity, sentence, cost, names, tuple(cells), shared)


def proof(session: "Session", rule: str, about: Iterable[int], said: str | Phrase) -> Finding:
    """That a rule cannot hold for these exams."""
    return finding(session, rule, Severity.IMPOSSIBLE, said, about)


def fill(template: str, **parts: object) -> Phrase:
    """Both forms of a sentence. Names go in `parts`, since a name may hold braces."""
    phrases = {
        key: part if isinstance(part, Phrase) else Phrase(str(part), str(part))
        for key, part in parts.items()
    }
    return Phrase(
        template.format_map({key: phrase.private for key, phrase in phrases.items()}),
        template.format_map({key: phrase.shared for key, phrase in phrases.items()}),
    )


def in_full(names: Iterable[str]) -> str:
    names = list(names)
    return listed(names, most=len(names))


def exams(session: "Session", numbers: Iterable[int]) -> str:
    return in_full(session.exams[exam].name for exam in numbers)


def periods(session: "Session", numbers: Iterable[int]) -> str:
    return in_full(session.periods[period].name for period in dict.fromkeys(numbers))


def rooms(session: "Session", numbers: Iterable[int]) -> str:
    return in_full(session.rooms[room].name for room in numbers)


def sittings(session: "Session", rows: Iterable[int]) -> str:
    return in_full(session.label(session.sittings[row]) for row in rows)


def students(names: Iterable[str]) -> Phrase:
    names = list(names)
    plural = "" if len(names) == 1 else "s"
    return Phrase(f"student{plural} {in_full(names)}", counted(len(names), "student"))


def sitters(session: "Session", numbers: Iterable[int]) -> Phrase:
    return students(session.students[student].name for student in sorted(numbers))


def students_in_common(session: "Session", exam: int, *others: int) -> Phrase:
    theirs = sum((session.exams[other].students for other in others), ())
    fewer, more = sorted((theirs, session.exams[exam].students), key=len)
    return sitters(session, set(fewer).intersection(more))


def too_many_exams(
    session: "Session", rule: str, own: Sequence[int], numbers: Sequence[int], but: str
) -> Finding:
    who, names = sitters(session, own), exams(session, numbers)
    have = f"{'has' if len(own) == 1 else 'have'} {counted(len(numbers), 'exam')}"
    said = f"S{who.private[1:]} {have} ({names}), and {but}."
    shared = f"Exams {names} have too few periods, for {who.shared}."
    return proof(session, rule, numbers, Phrase(said, shared))


def length(minutes: int) -> str:
    hours, rest = divmod(int(minutes), 60)
    parts = [counted(hours, "hour")] * bool(hours) + [counted(rest, "minute")] * bool(rest)
    return " ".join(parts) or "0 minutes"
