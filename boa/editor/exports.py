"""The files that the command line writes, from the schedule on the page."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from boa.editor.history import work_file
from boa.editor.plan import Plan
from boa.model.dated import with_dates
from boa.model.files import check_writable
from boa.search.result import Result

_MOST_WARNINGS = 1000


def export(
    plan: Plan[Any],
    result: Result | None,
    folder: Path,
    zone: ZoneInfo | None,
    since: datetime | None,
) -> list[Path]:
    """Write every file into a folder, and return their paths, that of the workbook first.

    Args:
        plan: The schedule.
        result: The search that gave this very schedule, if one did.
        folder: It is made if need be. A file in it that somebody changed is kept.
        zone: Of the calendars. With none, their times are local.
        since: Earlier events stay in the calendars as they are.
    """
    from boa.report import write_report  # Matplotlib is slow to import.
    from boa.runs.saved import save_run
    from boa.tables.calendars import write_calendars

    scored, dated = plan.scored, with_dates(plan.scored.problem)
    book, table, report, run = (folder / f"{plan.noun}.{s}" for s in ("xlsx", "csv", "html", "run"))
    folder.mkdir(exist_ok=True)
    for path in (book, table, report):  # So that one open in Excel does not leave a mixed set.
        check_writable(path, scored.problem.inputs)
    scored.write(book)
    scored.write(table)
    write_report(result or scored, report)
    calendars, events = folder / "calendars", dated.calendars(scored.solution)
    write_calendars(calendars, events, dated.date_range, dated.origin, zone=zone, since=since)
    if result:
        save_run(result, run)
    return [book, table, report, calendars, *plan.extra_files(folder), *[run] * bool(result)]


@contextmanager
def noting_warnings(notes: list[str]) -> Iterator[None]:
    """Collect what boa logs, such as that an earlier file was kept under another name."""
    handler, logger = BufferingHandler(_MOST_WARNINGS), logging.getLogger("boa")
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        notes += [record.getMessage() for record in handler.buffer]


def free_name(path: Path) -> Path:
    """The path or, if that is taken, one like "ward 2.xlsx". Old work is never adopted."""
    number, free = 1, path
    while free.exists() or work_file(free).exists():
        number += 1
        free = path.with_stem(f"{path.stem} {number}")
    return free
