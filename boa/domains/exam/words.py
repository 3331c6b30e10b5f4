"""Phrases and proofs that several findings share. No list of names is cut short."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from boa.domains.exam.model import Session, Sitting
from boa.domains.exam.policy import MUST, Tie
from boa.model.findings import Finding, Severity
from boa.model.words import counted, listed

_TIES = {
    "same": "at the same time as",
    "different": "at another time than",
    "before": "before",
    "next": "immediately before",
    "same room": "in one room, the same as",
}


class Phrase(NamedTuple):
    """Words for the office, and the same without any student or arrangement."""

    private: str
    shared: str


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


def exams(session: Session, numbers: Iterable[int]) -> str:
    return in_full(session.exams[exam].name for exam in numbers)


def sittings(session: Session, *own: Sitting) -> Phrase:
    distinct = dict.fromkeys(sitting.exam for sitting in own)
    return Phrase(in_full(map(session.label, own)), exams(session, distinct))


def students(names: Iterable[str]) -> Phrase:
    names = list(names)
    plural = "" if len(names) == 1 else "s"
    return Phrase(f"student{plural} {in_full(names)}", counted(len(names), "student"))


def students_in_common(
    session: Session, exam: int, *others: int, among: frozenset[int] | None = None
) -> Phrase:
    theirs = set().union(*(session.exams[other].students for other in others))
    both = sorted(theirs.intersection(session.exams[exam].students))
    return students(
        session.students[student].name for student in both if among is None or student in among
    )


def tie(session: Session, rule: Tie) -> str:
    first, second = session.exams[rule.first].name, session.exams[rule.second].name
    relation = f"at least {length(rule.minutes)} from" if rule.kind == "gap" else _TIES[rule.kind]
    return f"{first} {'must' if rule.cost == MUST else 'should'} be {relation} {second}"


def proof(
    session: Session, rule: str, about: Iterable[int], sentence: str, shared: str = ""
) -> Finding:
    """That a rule cannot hold for these exams."""
    names = tuple(session.exams[exam].name for exam in dict.fromkeys(about))
    redacted = "" if shared == sentence else shared
    return Finding(rule, Severity.IMPOSSIBLE, sentence, subjects=names, redacted=redacted)


def too_many_exams(
    session: Session, rule: str, sitters: Sequence[int], own: Sequence[int], but: str
) -> Finding:
    who, names = students(session.students[s].name for s in sitters), exams(session, own)
    have = f"{'has' if len(sitters) == 1 else 'have'} {counted(len(own), 'exam')}"
    said = f"S{who.private[1:]} {have} ({names}), and {but}."
    return proof(session, rule, own, said, f"Exams {names} have too few periods, for {who.shared}.")


def length(minutes: int) -> str:
    hours, rest = divmod(int(minutes), 60)
    parts = [counted(hours, "hour")] * bool(hours) + [counted(rest, "minute")] * bool(rest)
    return " ".join(parts) or "0 minutes"
