"""The iCalendar files (RFC 5545) that boa writes, and reads again to revise them.

A session has hundreds of thousands of events, of which only hundreds differ in their details. So
the `icalendar` library renders and parses each set of details once, and the lines that tell one
copy from another are joined to them here.
"""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import icalendar

from boa.model.dated import Event

_PRODUCT = "-//boa-scheduler//EN"
_CANCELLED = "STATUS:CANCELLED\r\n"
_EVENT = re.compile(r"^BEGIN:VEVENT\r\n(.*?)^END:VEVENT\r\n", re.MULTILINE | re.DOTALL)
_BOOKKEEPING = re.compile(r"^(UID|DTSTAMP|SEQUENCE):(.*)\r\n", re.MULTILINE)
_CACHED_DETAILS = 20_000


class Entry(NamedTuple):
    """One revision of an event."""

    details: str
    """The lines that say what, when and where."""
    sequence: int
    stamp: str

    @property
    def is_cancelled(self) -> bool:
        return f"\n{_CANCELLED}" in self.details


@dataclass
class Calendar:
    owner: str
    schedule: str
    """A tag that is common to the calendars of one ward or session."""
    zone: str
    entries: dict[str, Entry] = field(default_factory=dict)
    """By UID."""
    name: str = ""
    """What the owner is called now."""
    title: str = ""
    """Of the ward or session. Files from before release 0.3.0 have none."""

    def to_text(self) -> str:
        head = icalendar.Calendar()
        head.add("version", "2.0")
        head.add("prodid", _PRODUCT)
        head.add("x-wr-calname", icalendar.vText(self.name))
        # Releases of the library differ in how they unescape a property that is not standard.
        head.add("x-boa-owner", self.owner.encode().hex())
        head.add("x-boa-schedule", self.schedule)
        head.add("x-boa-names", f"{self.name}\n{self.title}".encode().hex())
        if self.zone:
            head.add("x-wr-timezone", self.zone)
        events = "".join(
            f"BEGIN:VEVENT\r\nUID:{uid}\r\nDTSTAMP:{entry.stamp}\r\nSEQUENCE:{entry.sequence}\r\n"
            f"{entry.details}END:VEVENT\r\n"
            for uid, entry in self.entries.items()
        )
        return f"BEGIN:VCALENDAR\r\n{_inner_lines(head)}{events}END:VCALENDAR\r\n"


def parse(content: bytes) -> Calendar | None:
    """The calendar, or None unless it is whole and in the form that boa writes."""
    try:
        text = content.decode()
        if f"\nPRODID:{_PRODUCT}\r\n" not in text or not text.endswith("END:VCALENDAR\r\n"):
            return None
        head = icalendar.Calendar.from_ical(_EVENT.sub("", text))
        owner, shown_name, schedule, zone, names = (
            str(head.get(name, ""))
            for name in (
                "x-boa-owner",
                "x-wr-calname",
                "x-boa-schedule",
                "x-wr-timezone",
                "x-boa-names",
            )
        )
        # The files of release 0.1.0 have only the name that is shown.
        owner = bytes.fromhex(owner).decode() or re.sub(r"\\([,;])", r"\1", shown_name)
        name, _, title = bytes.fromhex(names).decode().rpartition("\n")
        calendar = Calendar(owner, schedule, zone, {}, name or owner, title)
        for lines in _EVENT.findall(text):
            fields, details = dict(_BOOKKEEPING.findall(lines)), _BOOKKEEPING.sub("", lines)
            start_of(details)
            entry = Entry(details, int(fields.get("SEQUENCE", 0)), fields["DTSTAMP"])
            calendar.entries[fields["UID"]] = entry
    except (ValueError, KeyError):
        return None
    return None if head.subcomponents else calendar


def details_of(event: Event, zone: ZoneInfo | None) -> str:
    """With a zone, times are written in UTC, which needs no definition of the zone in the file."""
    return _rendered(event.summary, event.start, event.end, event.location, zone)


@lru_cache(_CACHED_DETAILS)
def cancelled(details: str) -> str:
    """The title says so too, since some programs show a cancelled event like any other."""
    event = _parsed(details)
    event["summary"] = icalendar.vText(f"Cancelled: {event.get('summary', '')}")
    event.pop("status", None)
    return _inner_lines(event) + _CANCELLED


@lru_cache(_CACHED_DETAILS)
def start_of(details: str) -> date:
    start: date = _parsed(details).decoded("dtstart")
    return start


@lru_cache(_CACHED_DETAILS)
def location_of(details: str) -> str:
    return str(_parsed(details).get("location", ""))


@lru_cache(_CACHED_DETAILS)
def _rendered(summary: str, start: date, end: date, location: str, zone: ZoneInfo | None) -> str:
    event = icalendar.Event()
    event.add("summary", summary)
    # An exam of unknown length has no end: the standard forbids one that equals the start.
    for name, moment in [("dtstart", start), ("dtend", end)][: 1 + (end > start)]:
        if zone and isinstance(moment, datetime):
            moment = moment.replace(tzinfo=zone).astimezone(UTC)
        event.add(name, moment)
    if location:
        event.add("location", location)
    return _inner_lines(event)


def _parsed(details: str) -> icalendar.Component:
    return icalendar.Event.from_ical(f"BEGIN:VEVENT\r\n{details}END:VEVENT\r\n")


def _inner_lines(component: icalendar.Component) -> str:
    """Without BEGIN and END."""
    return "".join(f"{line}\r\n" for line in component.to_ical().decode().split("\r\n")[1:-2])
