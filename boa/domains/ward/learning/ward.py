"""A learned ward, with its network and its workbook."""

import tempfile
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from boa.domains.ward.learning.learned import Learned
from boa.domains.ward.learning.network import STAGES, Forecast, fit_network, forecast
from boa.domains.ward.learning.workbook import WorkbookLayout
from boa.domains.ward.sheets.problem import SheetWard
from boa.domains.ward.sheets.reader import read_spec
from boa.model.errors import InputError
from boa.model.files import check_writable
from boa.model.words import counted
from boa.network import Network
from boa.tables.book import Book
from boa.tables.pages import Page
from boa.tables.workbook import workbook_bytes
from boa.tables.writing import write_book

_TWO_ROSTERS = 56
"""One roster of this many days is cut in two, to test what was learned."""


class LearnedWard(Learned):
    """What `boa.learn` returns. Every row has its `evidence` in words."""

    @cached_property
    def network(self) -> Network:
        """Today's code, given the days before it, the weekday and the kind of person."""
        return fit_network(self.sample)

    @property
    def causes(self) -> list[str]:
        """The nodes of the network that help to predict today's code."""
        return [parent for parent, child in self.network.edges if child == STAGES[-1]]

    @cached_property
    def forecast(self) -> Forecast | None:
        """How well the earlier rosters predict the last. None if there is only one, and short."""
        days = len(self.past.dates)
        return forecast(self.sample, self.last_roster or days // 2 * (days >= _TWO_ROSTERS))

    @cached_property
    def pages(self) -> list[Page]:
        """The sheets of the next roster's workbook.

        The rosters have shown that each name is a person's and each code a shift, so whatever the
        workbook would be asked is answered on its sheet Confirmed.
        """
        pages = WorkbookLayout(self).pages()
        with tempfile.TemporaryDirectory() as folder:
            book = self._book(pages, Path(folder))
            try:
                read_spec(book)
            except InputError:
                if not book.claims:
                    raise
                pages.append(
                    Page("Confirmed", ["As in the past rosters"], [[c] for c in book.claims])
                )
        return pages

    def write(self, path: str | Path) -> None:
        """Write the workbook to an .xlsx file or, with no suffix, to a folder of CSV files."""
        if not Path(path).is_dir():
            check_writable(Path(path), self.inputs)
        write_book(Path(path), self.pages)

    def problem(self) -> SheetWard:
        """The next roster, ready for `boa.solve`, just as `boa.load` gives for the workbook."""
        with tempfile.TemporaryDirectory() as folder:
            return SheetWard(read_spec(self._book(self.pages, Path(folder))))

    def to_dict(self) -> dict[str, Any]:
        """All that was learned, as plain data with dates. It holds no past roster."""
        past = self.past
        return {
            "read": {
                "first_day": past.dates[0],
                "last_day": past.dates[-1],
                "people": list(past.names),
                "shifts": list(past.codes),
            },
            "first_day": self.dates[0],
            "last_day": self.dates[-1],
            **{
                part: [asdict(row) for row in getattr(self, part)]
                for part in ("staff", "cover", "rules", "habits")
            },
            "today_depends_on": self.causes,
            "forecast": self.forecast and asdict(self.forecast),
            "notices": list(self.notices),
        }

    def __repr__(self) -> str:
        return f"<LearnedWard: {counted(len(self.rules), 'rule')} from {self.describe()}>"

    @staticmethod
    def _book(pages: list[Page], folder: Path) -> Book:
        path = folder / "learned.xlsx"
        path.write_bytes(workbook_bytes(pages))
        return Book(path)
