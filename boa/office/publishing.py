"""What goes out: files for everyone, private files, calendars, and each person's changes."""

from collections.abc import Iterator
from dataclasses import astuple
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

from boa.model.dated import Event, with_dates
from boa.model.scored import Scored
from boa.office.plan import Json, Plan
from boa.search.result import Result
from boa.tables.times import short_date
from boa.tables.writing import write_csv

EVERYONE, PRIVATE, CALENDARS = "for everyone", "PRIVATE", "calendars"
CHANGES = ("Who", "Was", "Now")
Diaries: TypeAlias = dict[str, tuple[str, dict[str, Event]]]
"""By a person's ID: her name, and her events by their lasting identities."""


def diaries_of(plan: Plan, scored: Scored) -> Diaries:
    lasting = plan.origin.events
    return {
        person: (name, {lasting.get(event.identity, event.identity): event for event in events})
        for person, name, events in plan.diaries(scored)
    }


def packed(diaries: Diaries) -> Json:
    """Hundreds of students share each event."""
    numbers: dict[tuple[str, Event], int] = {}
    people = {
        person: [name, [numbers.setdefault(pair, len(numbers)) for pair in events.items()]]
        for person, (name, events) in diaries.items()
    }
    return {"people": people, "events": [[own, *astuple(event)] for own, event in numbers]}


def last_told(plan: Plan) -> Diaries:
    told: Diaries = {}
    for publication in plan.published:
        part = plan.home.store.part(publication, "diaries")
        events = [(identity, Event(*fields)) for identity, *fields in part["events"]]
        current = [plan.was_told(publication, _day(event.start)) for _, event in events]
        for person, (name, numbers) in part["people"].items():
            told.setdefault(person, (name, {}))[1].update(
                events[at] for at in numbers if current[at]
            )
    return told


def changes(told: Diaries, now: Diaries) -> Iterator[list[str]]:
    """For each person, against what she was last told. The first publication changes nothing."""
    for person, (name, _) in (told | now).items() if told else ():
        was, new = (diaries.get(person, ("", {}))[1] for diaries in (told, now))
        for identity in sorted(was | new, key=lambda own: str((was | new)[own].start)):
            before, after = was.get(identity), new.get(identity)
            if before != after:
                yield [name, _in_words(before), _in_words(after)]


def write_files(plan: Plan, folder: Path, result: Result | None, listed: list[Any]) -> list[Path]:
    """A file is private unless its kind of schedule says that it is for everyone."""
    from boa.report import write_report  # Matplotlib is slow to import.
    from boa.runs.saved import save_run

    everyone, private = folder / EVERYONE, folder / PRIVATE
    everyone.mkdir(parents=True, exist_ok=True)
    private.mkdir(0o700, exist_ok=True)
    files = plan.write(everyone, private)
    report, run, news = (private / name for name in ("report.html", "search.run", "changes.csv"))
    write_report(result or plan.scored, report)
    save_run(result, run) if result else run.unlink(missing_ok=True)
    write_csv(news, CHANGES, listed) if listed else news.unlink(missing_ok=True)
    files += [own for own in (report, run, news) if own.exists()]
    return sorted(files, key=lambda file: file.parent != everyone)


def revise_calendars(plan: Plan, folder: Path, told: Diaries, zone: ZoneInfo | None) -> None:
    """The past is revised too, as when someone turns out to have been sick."""
    from boa.tables.calendars import write_calendars  # Slow to import.

    dated = with_dates(plan.scored.problem)
    known = {
        plan.names.of.get(f"staff:{own}", name): [*events.values()]
        for own, (name, events) in told.items()
        if not own.startswith("invigilators:")
    }
    days = [*dated.date_range, *(_day(event.start) for own in known.values() for event in own)]
    write_calendars(
        folder,
        dated.calendars(plan.scored.solution),
        (min(days), max(days)),
        dated.origin,
        zone=zone or dated.zone,
        published=known or None,
    )


def _day(start: date) -> date:
    return start.date() if isinstance(start, datetime) else start


def _in_words(event: Event | None) -> str:
    if event is None:
        return "nothing"
    words = f"{event.summary}, {short_date(event.start)}"
    if isinstance(event.start, datetime):
        words += f" {event.start:%H:%M}" + f"–{event.end:%H:%M}" * (
            event.end - event.start > timedelta()
        )
    return words + f", {event.location}" * bool(event.location)
