"""A learned ward, with its network and its workbook."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from boa.domains.ward.learning.checklist import Checklist
from boa.domains.ward.learning.learned import Learned
from boa.domains.ward.learning.network import Forecast, forecast, network_of
from boa.domains.ward.learning.trial import SelfTest, can_be_tested, self_test
from boa.domains.ward.learning.workbook import problem_of, workbook_pages
from boa.domains.ward.sheets.problem import SheetWard
from boa.model.files import check_writable
from boa.model.words import counted
from boa.network import Network
from boa.tables.pages import Page
from boa.tables.writing import write_book

_TWO_ROSTERS = 56
"""One roster of this many days is cut in two, to test what was learned."""


@dataclass(frozen=True, repr=False)
class LearnedWard(Learned):
    """What `boa.learn` returns. Every row has its `evidence` in words."""

    inputs: tuple[Path, ...]
    checklist: Checklist
    """All that was read, with the answers."""

    @cached_property
    def self_test(self) -> SelfTest | None:
        """The last four weeks, made from the earlier ones. None if there are under eight in all."""
        return self_test(self.past) if can_be_tested(self.past) else None

    @cached_property
    def network(self) -> Network:
        """The style, as the tables that steer the next roster."""
        return network_of(self.past, self.past_style)[0]

    @cached_property
    def forecast(self) -> Forecast | None:
        """How well the earlier rosters predict the last. None if there is only one, and short."""
        days = len(self.past.dates)
        return forecast(self.sample, self.last_roster or days // 2 * (days >= _TWO_ROSTERS))

    @cached_property
    def pages(self) -> list[Page]:
        """The sheets of the next roster's workbook."""
        return workbook_pages(self)

    def write(self, path: str | Path) -> None:
        """Write the workbook to an .xlsx file or, with no suffix, to a folder of CSV files."""
        if not Path(path).is_dir():
            check_writable(Path(path), self.inputs)
        write_book(Path(path), self.pages)

    def problem(self) -> SheetWard:
        """The next roster, ready for `boa.solve`, just as `boa.load` gives for the workbook."""
        return problem_of(self.pages)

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
                for part in ("staff", "cover", "rules", "habits", "style")
            },
            "forecast": self.forecast and asdict(self.forecast),
            "notices": list(self.notices),
        }

    def __repr__(self) -> str:
        return f"<LearnedWard: {counted(len(self.rules), 'rule')} from {self.describe()}>"
