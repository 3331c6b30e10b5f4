"""A workbook, or a folder of CSV files, read so that all its faults come at once."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self
from zipfile import ZipFile

from boa.model.errors import InputError
from boa.model.words import listed
from boa.tables.cells import key, quoted
from boa.tables.limits import check_unpacked
from boa.tables.markings import review_markings
from boa.tables.markup import xlsx_contents
from boa.tables.questions import CONFIRMED, Confirmations
from boa.tables.sheet import Sheet
from boa.tables.sources import TEXT_FILES, WORKBOOKS, Source, sources
from boa.tables.table import Column, Table
from boa.tables.unread import could_be_sheet, review

MAX_FAULTS_SHOWN = 50
_MOST_SHEETS_COMPARED = 30
_MOST_HIDDEN_NAMED = 20
_FOR_PEOPLE = ("read me", "notes")


def sheet_names(path: Path) -> list[str]:
    """An xlsx file lists them, which spares a look through all its sheets."""
    titles: Iterable[str] = ()
    if path.suffix.lower() == ".xlsx" and path.is_file():
        with suppress(Exception), ZipFile(path) as archive:  # `sources` says what is wrong.
            check_unpacked(path, archive)
            titles = xlsx_contents(archive)[0].values()
    return [key(title) for title in titles or (source.title for source in sources(path))]


class Book:
    """Read its tables, note further faults on their rows, and then call `check`."""

    def __init__(self, path: Path) -> None:
        found = sources(path)
        if path.is_dir():
            home = f"a file {CONFIRMED}.csv in this folder"
        elif path.suffix.lower() in WORKBOOKS:
            home = f"a sheet named {CONFIRMED.capitalize()}"
        else:
            home = f"a file {CONFIRMED}.csv beside this one"
            beside = path.with_name(f"{CONFIRMED}.csv")
            found += sources(beside) if beside.is_file() and beside != path else []
        self._open(found, path.resolve().stem, path, home)

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], name: str = "tables") -> Self:
        """A book of tables in memory, which is checked just as a workbook is.

        Args:
            tables: Each sheet's table, by the sheet's name. A table is a DataFrame, whose index
                counts as a column unless it only numbers the rows; a list of dicts, dataclasses
                or named tuples; a dict of lists, one for each column; or a dict of settings.
                None, NaN, NaT and NA are empty cells, and a list in a cell is its items with
                commas between them. A table that is None is left out. The table "confirmed"
                is a list of the lines that answer questions.
            name: Stands in for the name of the file.
        """
        from boa.tables.frames import sources_in_memory  # pandas is slow to import.

        return cls.from_sources(sources_in_memory(tables), name, f"the list '{CONFIRMED}'")

    @classmethod
    def from_sources(cls, found: list[Source], name: str, home: str) -> Self:
        """`home` says where the lines go that answer questions."""
        book = cls.__new__(cls)
        book._open(found, name, None, home)
        return book

    def _open(self, found: list[Source], name: str, path: Path | None, home: str) -> None:
        self.name = name
        self.path = path
        self.faults: list[str] = []
        self.span: tuple[date, date] | None = None
        """The first and last day of the schedule, once a reader knows them."""
        confirmed = next((source for source in found if key(source.title) == CONFIRMED), None)
        if len(found) == 1:
            confirmed = None  # A schedule may well be saved under that name.
        self._confirmations = Confirmations(confirmed, home)
        self._sources = [source for source in found if source is not confirmed]
        self._tables: dict[str, Table] = {}
        self._titles: dict[str, Sequence[str]] = {}
        self._unreviewed: list[tuple[Table, Mapping[str, str]]] = []
        self._unread = list(self._sources)
        self._absent: list[str] = []
        self._passed_over: list[str] = []
        self.files = tuple(dict.fromkeys(source.file for source in found if source.file))

    def sheet(
        self,
        name: str,
        *,
        aliases: Sequence[str] = (),
        required: bool = True,
        or_only: bool = False,
    ) -> Sheet | None:
        """The sheet of this name. With `or_only`, the only sheet will do, whatever its name."""
        source = self._find([name, *aliases], or_only)
        if source is None:
            self._absent.append(name)
            if required:
                self.faults.append(self._lack_of(name, or_only))
            return None
        self._unread = [other for other in self._unread if other is not source]
        try:
            sheet = Sheet(source, self.faults, self._confirmations)
        except InputError as error:
            self.faults += error.faults
            return None
        if required or any(cell != "" for row in sheet.rows for cell in row):
            return sheet
        # A failed export must not drop its rules.
        if source.file and source.file.suffix.lower() in TEXT_FILES:
            self.faults.append(f"{source.place} is empty. Export it again, or delete the file.")
        return None

    def table(
        self,
        name: str,
        columns: Sequence[Column],
        *,
        about: str = "",
        aliases: Sequence[str] = (),
        required: bool = True,
        or_only: bool = False,
        grid: bool = False,
        related: Sequence[str] = (),
        misplaced: Mapping[str, str] | None = None,
    ) -> Table:
        """A sheet's table. If the sheet is missing, the table has no rows.

        Args:
            name: Of the sheet, in any case.
            columns: Those to read. Others are asked about if they could be data.
            about: What the sheet holds, in Markdown, for the manual's reference.
            aliases: Other names for the sheet.
            required: Whether it is a fault if the sheet is missing.
            or_only: Whether a book's only sheet will do, whatever its name.
            grid: Whether the other headings are data. The caller reads those columns, and adds
                them to `Table.accounted`.
            related: Names of sheets that are not read, but whose content belongs on this one.
            misplaced: Headings that people add here in vain, each with the mend.
        """
        sheet = self.sheet(name, aliases=aliases, required=required, or_only=or_only)
        table = self._tables[name] = Table(sheet, columns, grid)
        self._titles[name] = (name, *aliases, *related)
        self._unreviewed.append((table, misplaced or {}))
        return table

    @property
    def tables(self) -> Mapping[str, Table]:
        """Those read so far, by name."""
        return self._tables

    @property
    def claims(self) -> list[str]:
        """The lines that would answer the questions so far."""
        return list(self._confirmations.asked)

    @property
    def confirmed(self) -> list[str]:
        return sorted(filter(None, self._confirmations.claims))

    @property
    def unread_titles(self) -> list[str]:
        return [source.title for source in self._unread]

    def unread(self) -> list[str]:
        """Notices of what played no part, and of the hidden rows that did."""
        self._review_tables()
        titles = [source.title for source in self._unread]
        if self._confirmations.is_idle:
            titles.append(CONFIRMED)
        parts = [f"sheet {quoted(title)}" for title in titles if key(title) not in _FOR_PEOPLE]
        parts += self._passed_over
        notices = [f"Not read: {', '.join(parts)}."] if parts else []
        return notices + list(filter(None, map(_hidden_rows, self._tables.values())))

    def check(self) -> None:
        """Raise every fault and question so far, with those about what has been left unread."""
        self._review_tables()
        self._review_sheets()
        if faults := list(dict.fromkeys(self.faults)):
            hidden = len(faults) - MAX_FAULTS_SHOWN
            more = [f"... and {hidden:,} more."] if hidden > 0 else []
            raise InputError(*faults[:MAX_FAULTS_SHOWN], *more)

    def _review_tables(self) -> None:
        while self._unreviewed:
            table, misplaced = self._unreviewed.pop(0)
            self._passed_over += review(table, misplaced, self.span) + review_markings(table)

    def _review_sheets(self) -> None:
        """A sheet that is misnamed, or that carries on from another, must not lose its rows."""
        # After a fault, reading may have stopped before a sheet had its turn.
        compared = [] if self.faults else self._unread[:_MOST_SHEETS_COMPARED]
        for source in self._unread:
            if close := get_close_matches(key(source.title), self._absent, n=1, cutoff=0.8):
                doubt = f"there is no such sheet. Did you mean '{close[0]}'?"
            elif source in compared and (name := self._table_like(source)):
                doubt = f"this sheet is not read, yet it looks like '{name}'. Put its data there."
            else:
                continue
            claim = f"sheet {source.title} is not needed"
            if question := self._confirmations.question(doubt, claim):
                self.faults.append(f"{source.place}: {question}")

    def _table_like(self, source: Source) -> str | None:
        if not self._tables or key(source.title) in _FOR_PEOPLE:
            return None
        try:
            sheet = Sheet(source, [], self._confirmations)
        except InputError:
            return None
        alike = (
            name
            for name, table in self._tables.items()
            if could_be_sheet(sheet, self._titles[name], table)
        )
        return next(alike, None)

    def _lack_of(self, name: str, or_only: bool) -> str:
        if self.path is None:
            return f"There is no table '{name}'. Add it."
        what = f"file {name}.csv" if self.path.is_dir() else f"sheet '{name}'"
        if or_only:
            return f"{self.path} has no {what}. Is it the right file?"
        mend = "Add it" if len(self._sources) != 1 else "Give a workbook or folder with it"
        return f"{self.path} has no {what}. {mend}: `boa new` shows how."

    def _find(self, names: Sequence[str], or_only: bool) -> Source | None:
        for name in names:
            if found := [source for source in self._sources if key(source.title) == key(name)]:
                for twin in found[1:]:
                    self.faults.append(f"{twin.place} repeats {found[0].place}. Remove one.")
                return found[0]
        return self._sources[0] if or_only and len(self._sources) == 1 else None


def _hidden_rows(table: Table) -> str:
    hidden = set(table.sheet.hidden_rows()) if table.sheet else set()
    rows = [row for row in table.rows if row.index in hidden]
    if not rows:
        return ""
    naming = [column.name for column in table.columns if column.unique and not column.private]
    places = (f"{row.place} ({row.typed(naming[0])})" if naming else row.place for row in rows)
    names = listed(dict.fromkeys(places), most=_MOST_HIDDEN_NAMED)
    return f"Hidden rows of '{key(rows[0].sheet.title)}' count like the others: {names}."
