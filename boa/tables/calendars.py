"""A folder with a calendar for each person, revised so that importing again updates in place.

The folder is its own memory: each event's last revision is read from the file that holds it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from pathlib import Path
from typing import TypeAlias
from uuid import NAMESPACE_OID, uuid5
from zoneinfo import ZoneInfo, available_timezones

from boa.model.dated import Event, Origin
from boa.model.errors import InputError, is_slip, suggestion
from boa.model.files import overwriting
from boa.tables import ical
from boa.tables.cells import key

Diaries: TypeAlias = Mapping[str, Sequence[Event]]
_Files: TypeAlias = dict[str, tuple[Path, ical.Calendar]]
"""By owner."""

_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(?=\.|$)", re.I)
"""Windows takes a name that starts so for a device, whatever follows the dot."""
_EPOCH = datetime(2025, 1, 1, tzinfo=UTC)
_SAME_SESSION = timedelta(14)


def time_zone(name: str) -> ZoneInfo:
    """The zone of this name, such as Europe/London or just London, in any case."""
    zones = sorted(available_timezones(), key=lambda zone: (zone.count("/") != 1, zone))
    found = [zone for zone in zones if zone.casefold() == name.casefold()]
    found += [zone for zone in zones if key(zone.rpartition("/")[2]) == key(name) != ""]
    if not found:
        known = zones if "/" in name else [zone.rpartition("/")[2] for zone in zones]
        meant = [zone for zone in known if is_slip(name, zone)]
        mend = suggestion(name, meant) if meant else "Give a large city in it, such as London."
        raise InputError(f"'{name}' is not a time zone. {mend}")
    return ZoneInfo(found[0])


def write_calendars(
    folder: Path,
    diaries: Diaries,
    date_range: tuple[date, date],
    origin: Origin,
    *,
    zone: ZoneInfo | None = None,
    since: date | None = None,
    published: Diaries | None = None,
) -> None:
    """Write a file for each person who has events, and revise those of an earlier version.

    Args:
        folder: Is made if need be. Files that boa did not write, or wrote for other people's
            schedule, are left alone.
        diaries: Each person's events, by name.
        date_range: The days that the schedule covers. An earlier event on one of them that is no
            longer in the diary is cancelled.
        origin: Whose events they are.
        zone: The zone of the events' times. By default that of the earlier files, or none.
        since: When re-planning, the moment before which nothing is cancelled.
        published: When re-planning, the events that people may have imported from another folder.
    """
    folder.mkdir(exist_ok=True)
    names = {origin.people.get(name, name): name for name in (*(published or ()), *diaries)}
    diaries = _by_owner(diaries, origin)
    first, last = _local(date_range[0]), datetime.combine(date_range[1], time.max)
    tag, earlier = _earlier_calendars(folder, origin, diaries, first, last)
    if zone is None and (named := next((c.zone for _, c in earlier.values() if c.zone), "")):
        zone = time_zone(named)
    now = datetime.now(UTC)
    # With no record of the sequences that went out, the clock gives one above them all.
    sequence = int((now - _EPOCH).total_seconds()) if published is not None and not earlier else 0
    opens = max(first, _local(since or first))
    revision = _Revision(origin, tag, first, opens, last, zone, f"{now:%Y%m%dT%H%M%SZ}", sequence)
    unrecorded = {} if earlier else _by_owner(published or {}, origin)
    taken = {path.stem.casefold() for path in folder.iterdir() if path.suffix.lower() == ".ics"}
    for owner in dict.fromkeys([*diaries, *earlier, *unrecorded]):
        path, before = earlier.get(owner, (None, None))
        known = before.entries if before else revision.entries(owner, unrecorded.get(owner, ()), {})
        entries = revision.revised(known, revision.entries(owner, diaries.get(owner, ()), known))
        name = names.get(owner) or (before.name if before else owner)
        calendar = ical.Calendar(owner, tag, zone.key if zone else "", entries, name, origin.title)
        is_renamed = bool(before and before.name != name)
        if entries and calendar != before:
            target = path if path and not is_renamed else folder / _free_name(name, taken)
            with overwriting(target) as draft:
                draft.write_bytes(calendar.to_text().encode())
        if path and (is_renamed or not entries):  # The standard allows no empty calendar.
            path.unlink()


@dataclass(frozen=True)
class _Revision:
    origin: Origin
    tag: str
    first: datetime
    opens: datetime
    closes: datetime
    """An event that has gone is cancelled if it starts between these two local times."""
    zone: ZoneInfo | None
    stamp: str
    first_sequence: int

    def entries(
        self, owner: str, events: Iterable[Event], known: Mapping[str, ical.Entry]
    ) -> dict[str, ical.Entry]:
        return {
            self._uid(owner, event, known): ical.Entry(
                ical.details_of(event, self.zone), self.first_sequence, self.stamp
            )
            for event in events
        }

    def revised(
        self, known: Mapping[str, ical.Entry], planned: Mapping[str, ical.Entry]
    ) -> dict[str, ical.Entry]:
        entries = {**planned, **known}
        for uid, entry in known.items():
            if uid in planned:
                details = planned[uid].details
            elif self.opens <= self._start(entry) <= self.closes and not entry.is_cancelled:
                details = ical.cancelled(entry.details)
            else:
                continue
            if details != entry.details:
                entries[uid] = ical.Entry(details, entry.sequence + 1, self.stamp)
        return entries

    def _uid(self, owner: str, event: Event, known: Mapping[str, ical.Entry]) -> str:
        """An event that went out before release 0.3.0 keeps its UID, which names no schedule."""
        own = f"{owner}\n{self.origin.events.get(event.identity, event.identity)}"
        uid = str(uuid5(NAMESPACE_OID, f"{self.tag}\n{self.origin.edition}\n{own}"))
        if not known or uid in known:
            return uid
        old, margin = str(uuid5(NAMESPACE_OID, own)), _SAME_SESSION
        is_ours = (
            old in known and self.first - margin <= self._start(known[old]) <= self.closes + margin
        )
        return old if is_ours else uid

    def _start(self, entry: ical.Entry) -> datetime:
        return _local(ical.start_of(entry.details), self.zone)


def _earlier_calendars(
    folder: Path, origin: Origin, diaries: Diaries, first: datetime, last: datetime
) -> tuple[str, _Files]:
    """The tag of this schedule, and its files. Two wards may share a folder, and some staff."""
    by_tag: dict[str, _Files] = defaultdict(dict)
    # The shortest name first, so that "Ann - Copy.ics" does not stand in for "Ann.ics".
    for path in sorted(folder.glob("*.ics"), key=lambda path: (len(path.name), path.name)):
        is_draft = path.name.startswith(".")
        if path.is_file() and not is_draft and (calendar := ical.parse(path.read_bytes())):
            by_tag[calendar.schedule].setdefault(calendar.owner, (path, calendar))
    own = uuid5(NAMESPACE_OID, f"{origin.home}\n{origin.title}").hex[:16]
    if own in by_tag:
        return own, by_tag[own]
    for tag, files in sorted(by_tag.items(), key=lambda pair: -len(pair[1].keys() & diaries)):
        if _are_ours([calendar for _, calendar in files.values()], origin, diaries, first, last):
            return tag or own, files
    return own, {}


def _are_ours(
    calendars: Collection[ical.Calendar],
    origin: Origin,
    diaries: Diaries,
    first: datetime,
    last: datetime,
) -> bool:
    """A workbook may be moved or renamed. It is then known by its people and their events."""
    shared = [calendar for calendar in calendars if calendar.owner in diaries]
    titles = {calendar.title for calendar in calendars} - {""}
    places = (ical.location_of(e.details) for own in shared for e in own.entries.values())
    are_most = 2 * len(shared) > min(len(calendars), len(diaries))
    if shared and (are_most or origin.is_named) and origin.title in (titles or places):
        return True
    if not are_most:
        return False
    told = {
        (own.owner, start)
        for own in shared
        for entry in own.entries.values()
        if not entry.is_cancelled
        and first <= (start := _local(ical.start_of(entry.details), _zone_of(own))) <= last
    }
    planned = {(owner, _local(event.start)) for owner, own in diaries.items() for event in own}
    may_be_renamed = not origin.is_named and not (told and titles)
    return may_be_renamed or 2 * len(told & planned) > len(told)


def _by_owner(diaries: Diaries, origin: Origin) -> Diaries:
    return {origin.people.get(name, name): events for name, events in diaries.items()}


def _zone_of(calendar: ical.Calendar) -> ZoneInfo | None:
    return ZoneInfo(calendar.zone) if calendar.zone else None


def _free_name(owner: str, taken: set[str]) -> str:
    """A name that every system accepts, and that is new even where case does not count."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", owner)[:60].strip(". ") or "_"
    if device := _DEVICE.match(stem):
        stem = f"{device[1]}_{stem[device.end() + 1 :]}"
    stem = os.fsdecode(stem.encode())  # Names go to the disk as UTF-8, whatever the locale.
    names = (f"{stem} ({copy})" if copy > 1 else stem for copy in count(1))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return f"{name}.ics"


def _local(moment: date, zone: ZoneInfo | None = None) -> datetime:
    """The time on the wall clock. A whole day starts at midnight."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time())
    return moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment
