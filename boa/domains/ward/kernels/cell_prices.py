"""How a rule prices one person's cells."""

from typing import NamedTuple

from boa.domains.ward.kernels.arrays import BROKEN, HOURS, Packed, Roster, Sums
from boa.domains.ward.kernels.penalties import (
    as_price,
    breaches,
    cover_penalty,
    is_barred,
    missing,
    pair_days,
    sum_penalty,
)
from boa.domains.ward.kernels.pricing import Pricer, Window, breach_price
from boa.jit.compiled import helper
from boa.jit.splitmix import RandomState, uniform
from boa.model.arrays import Array

MOVES = ("plan", "keep", "swap", "transfer")
PLAN, KEEP, SWAP, TRANSFER = range(4)

FEATURES = ("wishes", "cover", "shortfall", "price", "noise", "tries")
WISHES, COVER, SHORTFALL, PRICE, NOISE, TRIES = range(6)


class RuleTable(NamedTuple):
    moves: Array
    weights: Array
    prices: Array  # By cover row: the worth of one more person, from the LP.
    waiting: Array  # By person: whether her row is still to be planned, so that pairs ignore it.


@helper
def price_cells(
    ward: Packed,
    roster: Roster,
    pricer: Pricer,
    window: Window,
    rules: RuleTable,
    rule: int,
    rng: RandomState,
) -> None:
    demand, person, weights = ward.demand, window.person, rules.weights[rule]
    noise, choices = weights[NOISE] * ward.cost_scale, pricer.cell_price.shape[1]
    broken = breach_price(ward, window)
    for day in range(window.start, window.end):
        for choice in range(choices):
            if not ward.cells.allowed[person, day, choice]:
                continue
            price = weights[WISHES] * (ward.cells.penalty[person, day, choice] % BROKEN)
            for place in range(demand.first[day, choice], demand.first[day, choice + 1]):
                row = demand.rows[place]
                if demand.member[demand.group[row], person]:
                    staffed = roster.staffed[row]
                    saved = cover_penalty(demand, row, staffed)
                    saved -= cover_penalty(demand, row, staffed + 1)
                    gain = as_price(saved, broken) + window.urgency * (
                        missing(demand, row, staffed) > 0
                    )
                    shortfall = max(0, demand.least[row] - staffed) * demand.under[row]
                    price -= weights[COVER] * gain + weights[SHORTFALL] * shortfall
                    price -= weights[PRICE] * rules.prices[row]
            pricer.cell_price[day - window.start, choice] = price + noise * uniform(rng)
    pricer.table.work[0] += 10 * choices * (window.end - window.start)
    _price_pairs(ward, roster, pricer, window, rules.waiting)
    _set_multipliers(ward.sums, roster, pricer, window, ward.cost_scale)


@helper
def _price_pairs(
    ward: Packed, roster: Roster, pricer: Pricer, window: Window, waiting: Array
) -> None:
    pairs, choices = ward.pairs, pricer.cell_price.shape[1]
    for pair in range(pairs.first[window.person], pairs.first[window.person + 1]):
        other = pairs.other[pair]
        price = as_price(pairs.penalty[pair], breach_price(ward, window))
        first, last = pair_days(pairs, pair, window.start, window.end, roster.choice.shape[1])
        for day in range(first, last):
            then = day + pairs.offset[pair]
            if waiting[other] and (window.open_ended or window.start <= then < window.end):
                continue
            others = roster.choice[other, then]
            for choice in range(choices):
                barred = is_barred(pairs, roster, pair, day, choice, others)
                pricer.cell_price[day - window.start, choice] += price * barred
        pricer.table.work[0] += 2 * choices * (window.end - window.start)


@helper
def _set_multipliers(
    sums: Sums, roster: Roster, pricer: Pricer, window: Window, cost_scale: float
) -> None:
    """Steer a side sum that is off its limits towards them, by what the next step would gain."""
    for which in range(sums.first[window.person] + HOURS, sums.first[window.person + 1]):
        total, multiplier = roster.total[which], 0.0
        now = 0 if window.open_ended else sum_penalty(sums, which, total, False)
        for step in (-1, 1):
            gain = now - sum_penalty(sums, which, total + step, False) if now else 0
            if gain > 0:
                multiplier = -step * (cost_scale if breaches(gain) else float(gain))
        pricer.sides.multiplier[which] = multiplier
