"""The parameters of wards."""

from typing import Annotated

from pydantic import Field

from boa.model.settings import Count, CountFromZero, Positive, Settings, Share

FOR_MEAN_FIELD = {"mean_field_share": 1, "relax_share": 0.75, "start_temperature": 0.3}
"""Rebuilding only polishes the mean field's roster."""


class WardSettings(Settings):
    population: Count = 40
    elite: CountFromZero = 10
    build_share: Share = 0.01
    relax_share: Share = 0.92
    rebuild_people: Annotated[int, Field(ge=1, le=12)] = 4
    """The people whom one rebuild string plans again."""
    beam: Annotated[int, Field(ge=2, le=256)] = 8
    """The part-rows that the search for one person's row keeps on each day."""
    table_cells: Annotated[int, Field(ge=1, le=100_000_000)] = 20_000_000
    """The most floats in the exact table of prices. Past that, the envelope serves."""
    pool_rows: Annotated[int, Field(ge=2, le=1000)] = 64
    """The columns that the restricted master LP holds for one person."""
    penalty_slope: Annotated[float, Field(gt=0, le=100)] = 0.12
    """The augmented Lagrangian's penalty: how much a price rises for each missing person, as a
    share of the duals."""
    steepest: Positive = 3.0
    """While the duals are below this many cost scales, the slope is a share of this instead."""
    dual_step: Share = 0.5
    """How far each dual moves towards its price, after everyone has been visited."""
    round_sweeps: Count = 5
    """The visits to each person in a round. The first prices a new row, and the others only move
    weight."""
    first_bias: Positive = 0.02
    """The bias at the start of the first dive, in slopes. Later dives learn theirs."""
    bias_rise: Annotated[float, Field(ge=1, le=1000)] = 25.0
    """How many times greater the bias is at the end of a dive."""
    weekend_multiplier: Share = 0.2
    """Under a hard limit on weekends, the price of working one in a window. It is a share of the
    dearest weekend cover that is short outside the window."""
    least_rounds: Count = 40
    """The rounds of the first dive. A window is tried only if the budget allows it this many."""
    dive_rounds: Count = 150
    """Each dive has twice the rounds of the last, up to this many. Then they grow more slowly."""
    mending_sweeps: CountFromZero = 3
    """Mending a dive's roster ends when parts that add up to this many rosters have gained
    nothing. Slower dives get more. 0 turns it off."""
    mean_field_share: Share = 0.0
    """The mean field's part of `relax_share`. It is 1 on a long roster of a large ward."""
