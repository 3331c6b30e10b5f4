"""Recognising a problem's file. A domain is imported only once its format is chosen."""

import re
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from boa.model.errors import InputError, suggestion
from boa.model.files import read_text
from boa.model.problem import Problem

READERS = {
    "weekly": "weekly.files:read_weekly",
    "curtois": "ward.curtois:read_curtois",
    "inrc2": "ward.inrc2.reader:read_inrc2",
    "ward": "ward.sheets.reader:read_ward",
    "toronto": "exam.toronto:read_toronto",
    "itc2007": "exam.itc2007:read_itc2007",
    "exams": "exam.sheets.reader:read_exams",
    "mall": "mall.sheets.reader:read_mall",
    "cover": "cover.files:read_cover",
    "scp": "cover.files:read_scp",
    "rail": "cover.files:read_rail",
    "bus": "cover.files:read_bus",
    "drivers": "cover.sheets.reader:read_drivers",
}

EXAMPLES = {
    "ward": "ward.sheets.example:write_example",
    "exams": "exam.sheets.example:write_example",
    "mall": "mall.sheets.example:write_example",
    "drivers": "cover.sheets.example:write_example",
    "weekly": "weekly.generator:write_example",
}

_TELLING_SHEETS = {
    "ward": {"staff", "shifts", "cover"},
    "exams": {"enrolments", "enrollments", "periods", "exams"},
    "mall": {"areas", "types"},
    "drivers": {"duties", "drivers"},
}

_TELLING_TEXT = {
    "weekly": r"\A\s*\{",
    "curtois": r"(?mi)^[ \t]*SECTION_[A-Z]+",
    "inrc2": r"\A\s*SCENARIO\s*=",
    "itc2007": r"(?mi)^[ \t]*\[Exams",
    "drivers": r"(?mi)^(?=.{0,200}\bduty\b)(?=.{0,200}\bcost\b).{0,200}\bpieces\b",
    "cover": r"\A\s*\d+\s+\d+(\s|\Z)",
}


_OPTIONS = {"toronto": ("Toronto", "periods"), "inrc2": ("INRC-II", "history", "weeks")}
"""The title of each format whose files leave something unsaid, and the options that say it."""


class UnknownSheets(InputError):
    pass


def load(
    path: str | Path,
    format: str | None = None,
    periods: int | None = None,
    *,
    history: int | None = None,
    weeks: str | Sequence[int] | None = None,
) -> Problem[Any]:
    """Read a problem.

    Args:
        path: A file, a folder of CSV files, or the folder of an INRC-II scenario.
        format: The name of its format, if that is not recognised.
        periods: For Toronto, the number of periods.
        history: For INRC-II, the number of the history to start from.
        weeks: For INRC-II, the numbers of the weeks in order: "6-2-9-1", or [6, 2, 9, 1].
    """
    path = Path(path)
    format = format or recognise(path)
    read = _function(READERS, format, "format")
    given = {"periods": periods, "history": history, "weeks": weeks}
    for owner, (title, *names) in _OPTIONS.items():
        if owner != format and (odd := [name for name in names if given[name] is not None]):
            raise InputError(
                f"--{odd[0]} is for {title} files only, and {path} is in {format} format."
            )
    if format in ("ward", "exams") and Path(f"{path.resolve()}.boa").exists():
        read = resolve_name("boa.office.record:load")  # The workbook is one view of that record.
    return read(path, *(given[name] for name in _OPTIONS.get(format, ())[1:]))


def example_path(name: str) -> Path:
    """The path of a synthetic problem that comes with boa."""
    shipped = {
        path.name: path
        for path in sorted(Path(str(files("boa.problems"))).iterdir())
        if not path.name.startswith("_")
    }
    if name not in shipped:
        raise InputError(f"No problem '{name}' comes with boa. {suggestion(name, shipped)}")
    return shipped[name]


def write_example(kind: str, path: Path, seed: int = 0) -> None:
    _function(EXAMPLES, kind, "kind of example")(path, seed)


def recognise(path: Path) -> str:
    if any(path.glob("Sc-*.txt")):
        return "inrc2"
    if path.is_dir() or path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        return _recognise_sheets(path)
    if path.suffix.lower() in (".stu", ".crs"):
        return "toronto"
    text = read_text(path)[:100_000]
    for format, pattern in _TELLING_TEXT.items():
        if re.search(pattern, text):
            return format
    if path.suffix.lower() == ".csv":
        return _recognise_sheets(path)
    cause = "is in no format that boa knows" if text.strip() else "is empty"
    raise InputError(f"{path} {cause}. The formats, for --format: {', '.join(READERS)}.")


def _recognise_sheets(path: Path) -> str:
    from boa.tables.book import sheet_names

    names = set(sheet_names(path))
    format = max(_TELLING_SHEETS, key=lambda format: len(names & _TELLING_SHEETS[format]))
    if not names & _TELLING_SHEETS[format]:
        raise UnknownSheets(
            f"{path} has none of the sheets that boa knows, such as staff, enrolments, areas or "
            "duties. `boa new` writes an example of each kind. For CSV files, give their folder."
        )
    return format


def _function(places: dict[str, str], name: str, what: str) -> Callable[..., Any]:
    if name not in places:
        raise InputError(f"There is no {what} '{name}'. {suggestion(name, places)}")
    return resolve_name(f"boa.domains.{places[name]}")
