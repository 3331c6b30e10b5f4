"""The weekly problem as the engine sees it. A schedule is a bit mask of slots for each nurse."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from boa.core.arrays import Schedule
from boa.core.grid import Grid
from boa.core.problem import Problem
from boa.core.rules import Alphabet
from boa.core.score import Score
from boa.core.state import are_indices
from boa.domains.weekly import model, steps
from boa.domains.weekly.model import DAYS, GRADES, SLOTS, Nurse, Week
from boa.domains.weekly.relaxation import PatternLP
from boa.domains.weekly.settings import WeeklySettings
from boa.tables import cells
from boa.tables.named_rows import read_named_rows
from boa.tables.pages import write_csv


class WeeklyProblem(Problem[WeeklySettings]):
    domain = "weekly"
    settings_type = WeeklySettings
    default_seconds = 3.0
    suffixes = (".csv",)

    def __init__(self, week: Week, name: str = "week", inputs: tuple[Path, ...] = ()) -> None:
        self.week, self.name, self.inputs = week, name, inputs
        self.staff = steps.pack(week)
        self.bound = sum(min(nurse.patterns.values()) for nurse in week.nurses)

    def score(self, schedule: Schedule) -> Score:
        return model.score(self.week, list(self.present(schedule).values()))

    def accepts(self, schedule: Schedule) -> bool:
        return schedule.shape == (len(self.week.nurses),) and are_indices(schedule, 2 ** len(SLOTS))

    def present(self, schedule: Schedule) -> dict[str, str]:
        """Each nurse's pattern, by name."""
        roster = zip(self.week.nurses, schedule.tolist(), strict=True)
        return {nurse.name: steps.pattern_of(mask) for nurse, mask in roster}

    def grid(self, schedule: Schedule) -> Grid:
        roster = self.present(schedule)
        shifts = [
            ["D" * int(own[day]) + "N" * int(own[day + len(DAYS)]) for day in range(len(DAYS))]
            for own in roster.values()
        ]
        return Grid("Nurse", list(roster), list(DAYS), shifts)

    def describe(self) -> str:
        return f"{len(self.week.nurses)} nurses, {self.staff.choices.sum():,} patterns"

    def impossibilities(self) -> list[str]:
        return model.impossibilities(self.week)

    def builder(self, rules: Alphabet, settings: WeeklySettings) -> steps.WeeklyBuilder:
        return steps.WeeklyBuilder(self.week, self.staff, rules, settings)

    def order_decoder(self, settings: WeeklySettings) -> steps.WeeklyOrderDecoder:
        return steps.WeeklyOrderDecoder(self.staff, settings)

    def relaxation(self, settings: WeeklySettings) -> PatternLP:
        return PatternLP(self.staff)

    def rebuilder(
        self, rules: Alphabet, settings: WeeklySettings, relaxation: Any = None
    ) -> steps.WeeklyRebuilder:
        return steps.WeeklyRebuilder(self.staff, rules, settings, relaxation)

    def miniature(self) -> "WeeklyProblem":
        nurse = Nurse("A", 1, {"0" * len(SLOTS): 0})
        return WeeklyProblem(Week((nurse,), ((0,) * len(SLOTS),) * GRADES))

    def read(self, path: Path) -> Schedule:
        rows = read_named_rows(path, [nurse.name for nurse in self.week.nurses], [_read_mask])
        return np.array(rows, np.int32).ravel()

    def write(self, schedule: Schedule, path: Path) -> None:
        write_csv(path, ["nurse", "pattern"], self.present(schedule).items())


def _read_mask(value: cells.Value) -> int:
    # A spreadsheet takes a pattern for a number, and drops its leading zeros.
    pattern = cells.text(value).zfill(len(SLOTS))
    if not re.fullmatch(f"[01]{{{len(SLOTS)}}}", pattern):
        raise cells.CellError(f"{cells.quoted(value)} is not {len(SLOTS)} digits, each 0 or 1.")
    return steps.mask_of(pattern)
