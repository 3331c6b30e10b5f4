"""A ward as the engine sees it. A schedule holds a choice for each person and day."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from boa.domains.ward import scorer, tiers
from boa.domains.ward.builder import WardBuilder
from boa.domains.ward.dives import Dives
from boa.domains.ward.kernels.arrays import Packed
from boa.domains.ward.mean_field import MeanField
from boa.domains.ward.model import OFF, Cover, Person, Ward
from boa.domains.ward.packing import pack
from boa.domains.ward.proofs import impossibilities
from boa.domains.ward.rebuilder import WardRebuilder
from boa.domains.ward.relaxation import RootRelaxation
from boa.domains.ward.settings import FOR_MEAN_FIELD, WardSettings
from boa.domains.ward.smoothed_lp import fills_teams
from boa.model.arrays import Schedule
from boa.model.findings import Finding
from boa.model.grid import Grid
from boa.model.problem import Problem
from boa.model.rules import Alphabet
from boa.model.schedule_files import HasFiles
from boa.model.score import Score
from boa.model.state import are_indices
from boa.model.steps import Subsolver
from boa.model.tiered import Tiered
from boa.tables import cells
from boa.tables.named_rows import read_named_rows
from boa.tables.writing import write_csv

_SMALL, _LARGE = 5000, 25_000
"""People times days."""
_LONG = 84
"""Days."""


class WardProblem(Problem[WardSettings], HasFiles, Tiered):
    domain = "ward"
    settings_type = WardSettings
    bound = 0
    suffixes: tuple[str, ...] = (".csv",)
    _last_scored: tuple[list[list[int]], Score] | None = None

    def __init__(self, ward: Ward, name: str = "ward", inputs: tuple[Path, ...] = ()) -> None:
        self.ward, self.name, self.inputs = ward, name, inputs

    @cached_property
    def default_seconds(self) -> float:  # type: ignore[override]
        return 10.0 if len(self.ward.people) * len(self.ward.days) <= _SMALL else 30.0

    @cached_property
    def packed(self) -> Packed:
        return pack(self.ward)

    @cached_property
    def determined(self) -> bool:
        return bool((self.packed.cells.allowed.sum(axis=2) == 1).all())

    def score(self, schedule: Schedule) -> Score:
        return scorer.score(self.ward, schedule.tolist())

    @property
    def has_tiers(self) -> bool:
        return bool(self.ward.tiers)

    def score_as_searched(self, schedule: Schedule) -> Score:
        """The tiers and then the result ask about the same roster."""
        last, rows = self._last_scored, schedule.tolist()
        if last is None or last[0] != rows:
            last = self._last_scored = rows, scorer.score(self.ward, rows)
        return last[1]

    def holding_tiers(self, score: Score, lowest: str) -> "WardProblem":
        return WardProblem(tiers.holding(self.ward, score, lowest))

    def accepts(self, schedule: Schedule) -> bool:
        fits = schedule.shape == (len(self.ward.people), len(self.ward.days))
        return fits and are_indices(schedule, len(self.ward.choices))

    def present(self, schedule: Schedule) -> dict[str, list[str]]:
        """Each person's shifts by day, with "" for a day off."""
        codes = ("", *self.ward.shifts)
        rows = zip(self.ward.people, schedule.tolist(), strict=True)
        return {person.name: [codes[choice] for choice in row] for person, row in rows}

    def grid(self, schedule: Schedule) -> Grid:
        rows = WardProblem.present(self, schedule)
        days = [day.removeprefix("day ") for day in self.ward.days]
        return Grid("Name", list(rows), days, list(rows.values()))

    def describe(self) -> str:
        ward = self.ward
        return f"{len(ward.people)} staff, {len(ward.days)} days, {len(ward.shifts)} shift types"

    def proofs(self, attempt: Schedule) -> Iterator[Finding | None]:
        return impossibilities(self.ward, attempt.tolist())

    def settings(self, values: Mapping[str, Any]) -> WardSettings:
        return super().settings({**(FOR_MEAN_FIELD if self._suits_mean_field else {}), **values})

    @property
    def _suits_mean_field(self) -> bool:
        """No window then sees where hours and weekends are best spent, and the mean field does."""
        ward = self.ward
        is_long = len(ward.days) > _LONG and len(ward.people) * len(ward.days) > _LARGE
        has_minimum = any(cover.is_minimum for cover in ward.cover)
        return is_long and not (has_minimum or ward.published) and fills_teams(self.packed)

    def builder(self, rules: Alphabet, settings: WardSettings) -> WardBuilder:
        return WardBuilder(self.ward, self.packed, rules, settings)

    def subsolvers(self, settings: WardSettings) -> Sequence[Subsolver]:
        root = RootRelaxation(self.packed, settings, self.ward.first_open)
        if settings.mean_field_share and not self.ward.first_open and fills_teams(self.packed):
            return [MeanField(self.packed, settings), root, Dives(root)]
        return [root, Dives(root)]

    def rebuilder(self, rules: Alphabet, settings: WardSettings) -> WardRebuilder:
        return WardRebuilder(self.ward, self.packed, rules, settings)

    def miniature(self) -> "WardProblem":
        cover = Cover(0, frozenset({1}), 1, 1)
        return WardProblem(Ward((Person("A"),), ("day",), ("D",), cover=(cover,)))

    def read(self, path: Path) -> Schedule:
        ward = self.ward
        a_shift = cells.choice({code: n for n, code in enumerate(ward.shifts, 1)}, "a shift")
        names = [person.name for person in ward.people]
        return np.array(read_named_rows(path, names, [a_shift] * len(ward.days), OFF), np.int8)

    def write(self, schedule: Schedule, path: Path, score: Score | None = None) -> None:
        rows = WardProblem.present(self, schedule).items()
        header = ["employee", *map(str, range(len(self.ward.days)))]
        write_csv(path, header, ([name, *shifts] for name, shifts in rows))
