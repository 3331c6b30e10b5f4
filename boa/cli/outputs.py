"""The files that `boa solve` and `boa check` write."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

from boa.cli.terminal import warn
from boa.model.dated import Dated, with_dates
from boa.model.errors import InputError
from boa.model.files import WriteError, check_writable
from boa.model.findings import Severity
from boa.model.problem import Presentable, Problem
from boa.model.schedule_files import with_files
from boa.model.scored import Scored
from boa.search.result import Result

Outcome: TypeAlias = Result | Scored
Writer: TypeAlias = Callable[[Any, Path], None]


@dataclass(frozen=True)
class Calendars:
    """What `--calendars` was asked to write."""

    folder: Path
    zone: ZoneInfo | None = None
    since: date | None = None

    def check(self, problem: Problem[Any]) -> None:
        with_dates(problem)
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file. --calendars takes a folder.")
        check_writable(self.folder / "calendar.ics" if self.folder.exists() else self.folder)

    def write(self, result: Outcome, folder: Path) -> None:
        from boa.tables.calendars import write_calendars

        if result.score.of(Severity.UNFINISHED):
            warn(f"The schedule is unfinished, so {folder} was left as it is.")
            return
        dated = with_dates(result.problem)
        write_calendars(
            folder,
            dated.calendars(result.solution),
            dated.date_range,
            dated.origin,
            zone=self.zone,
            since=self.since,
            published=dated.published_calendars(),
        )
        warn(f"Wrote {folder}.")


def calendars_asked(
    problem: Presentable,
    folder: Path | None,
    zone: str | None,
    since: date | None,
) -> Calendars | None:
    own = problem.zone if isinstance(problem, Dated) else None
    if folder is None:
        if zone and not own:
            raise InputError(
                "--time-zone is the zone of the calendars. Give --calendars FOLDER too."
            )
        return None
    from boa.tables.calendars import time_zone

    return Calendars(folder, time_zone(zone) if zone else own, since)


@dataclass(frozen=True)
class Outputs:
    schedule: Path | None
    run: Path | None
    report: Path | None
    calendars: Calendars | None

    def check(self, problem: Problem[Any], inputs: Iterable[Path], resumed: Path | None) -> None:
        """Find out before the search what could not be written after it."""
        files = [path for path in (self.schedule, self.run, self.report) if path]
        everything = [*files, self.calendars.folder] if self.calendars else files
        if len({path.resolve() for path in everything}) < len(everything):
            raise InputError("Two outputs have the same name. Give each its own.")
        protected = [*problem.inputs, *inputs]
        for path in files:
            # A resumed run may be saved over itself, since it only goes on.
            spared = [*protected, resumed] if resumed and path != self.run else protected
            check = with_files(problem).check_output if path == self.schedule else check_writable
            check(path, spared)
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{self.report}: the report is a web page, so end its name in .html.")
        if self.calendars:
            self.calendars.check(problem)

    def checkpoint(self, result: Outcome) -> None:
        """Save as a long run goes. A failure is told, but is no reason to lose the search."""
        for path, write in self._essential_writers():
            _attempt(write, result, path)

    def write(self, result: Outcome) -> bool:
        """Write all that can be written, the schedule first. Return whether all went as asked."""
        done = [_write_somewhere(write, result, path) for path, write in self._essential_writers()]
        if self.report:
            done.append(_write_somewhere(_write_report, result, self.report))
        if calendars := self.calendars:
            done.append(not _attempt(calendars.write, result, calendars.folder))
        return all(done)

    def _essential_writers(self) -> Iterator[tuple[Path, Writer]]:
        if self.schedule:
            yield self.schedule, lambda result, path: result.write(path)
        if self.run:
            from boa.runs.saved import save_run

            yield self.run, save_run


def _write_report(result: Outcome, path: Path) -> None:
    from boa.report import write_report

    write_report(result, path)


def _write_somewhere(write: Writer, result: Outcome, path: Path) -> bool:
    """Write to `path` or, if the system refuses, elsewhere. Return whether it went to `path`."""
    for place in _places_for(path):
        error = _attempt(write, result, place, quietly=place != path)
        if error is None:
            warn(f"Wrote {place}." if place == path else f"Wrote {place} instead.")
        if not isinstance(error, WriteError):
            return error is None and place == path
    return False


def _places_for(path: Path) -> Iterator[Path]:
    """The name asked for; another name, in case it is open; another disk, in case that has gone."""
    yield path
    yield path.with_stem(f"{path.stem} (new)")
    try:
        folder = Path(tempfile.mkdtemp(prefix="boa-"))
    except OSError:
        return
    try:
        yield folder / path.name
    finally:
        if not any(folder.iterdir()):
            folder.rmdir()


def _attempt(write: Writer, result: Outcome, path: Path, quietly: bool = False) -> Exception | None:
    """Whatever goes wrong with one output, the others and the summary must still follow."""
    try:
        write(result, path)
    except Exception as error:
        if not quietly:
            unforeseen = f"{path} could not be written. {type(error).__name__}: {error}"
            warn(str(error) if isinstance(error, InputError) else unforeseen, "red")
        return error
    return None
