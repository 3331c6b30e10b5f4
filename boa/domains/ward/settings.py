"""The parameters of wards."""

from typing import Annotated

from pydantic import Field

from boa.core.settings import Count, CountFromZero, Settings, Share


class WardSettings(Settings):
    population: Count = 40
    elite: CountFromZero = 10
    build_share: Share = 0.01
    relax_share: Share = 0.85
    rebuild_people: Annotated[int, Field(ge=1, le=12)] = 4
    beam: Annotated[int, Field(ge=2, le=256)] = 8
    table_cells: Annotated[int, Field(ge=1, le=100_000_000)] = 1_500_000
    whole_days: Count = 84
    window_days: Count = 28
    pool_rows: Annotated[int, Field(ge=2, le=1000)] = 64
    stiffness: Annotated[float, Field(gt=0, le=100)] = 0.1
    pace: Share = 0.7
    pull: float = 0.1
    pull_rise: float = 30
    idle: int = 2
    dive_rounds: Count = 150
    growth: float = 1.1
    polish: int = 0
    stride: float = 0.75
    passes: float = 2
