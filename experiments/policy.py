"""Learn a dispatching policy on small job shops. Does it beat single rules on larger ones?"""

from argparse import ArgumentParser
from pathlib import Path

import numba
import numpy as np
from black_boxes import (
    DISPATCHING_RULES,
    DONE,
    START,
    Shop,
    dispatch,
    empty_floor,
    next_queue,
    pick,
    read_shop,
)

import boa
from boa.model.arrays import Array

STATES = {
    "the queue": ["up to two jobs", "longer"],
    "the progress": ["early", "midway", "late"],
    "the wait for the longest job": ["none", "short", "long"],
    "the longest job's lead": ["small", "medium", "large"],
    "the wait for the shortest step": ["none", "short", "long"],
}
"""The longest job is the one in the queue with the most work left. The machine stands idle while it
waits for a job, and a lead is in work left, over the job that could start first."""
TRAINING_SIZES, TRAINING_SHOPS = ((10, 10), (12, 8)), 150
"""Jobs and machines, and the number of shops of each size."""
UNSEEN_SIZES, UNSEEN_SHOPS = ((15, 15), (20, 15), (20, 20), (30, 20), (50, 20)), 40
SPT, MWKR, EARLIEST = map(DISPATCHING_RULES.index, ("SPT", "MWKR", "Earliest"))


@numba.njit
def makespan(policy: Array, shop: Shop) -> float:
    """An active schedule, in which the state of each conflict picks its rule."""
    _, minutes, work_left = shop
    floor, free, room = empty_floor(shop)
    done, starts, usual = floor[DONE], floor[START], minutes.mean()
    for stage in range(minutes.size):
        queue = next_queue(shop, floor, free, room)
        shortest, longest = pick(SPT, queue, shop, floor), pick(MWKR, queue, shop, floor)
        first = pick(EARLIEST, queue, shop, floor)
        lead = work_left[longest, done[longest]] - work_left[first, done[first]]
        rule = policy[
            int(len(queue) > 2),
            3 * stage // minutes.size,
            _level(starts[longest] - starts[first], 0, usual / 3),
            _level(lead, usual, 3 * usual),
            _level(starts[shortest] - starts[first], 0, usual / 3),
        ]
        dispatch(pick(rule, queue, shop, floor), shop, floor, free)
    return free.max()


@numba.njit(cache=True)
def _level(value: float, low: float, high: float) -> int:
    return int(value > low) + int(value > high)


def synthetic_shops(size: tuple[int, int], count: int, seed: int) -> list[Shop]:
    """As Taillard drew his: random routes, and times from 1 to 99."""
    rng, shops = np.random.default_rng([seed, *size]), []
    for _ in range(count):
        machines = rng.permuted(np.tile(np.arange(size[1]), (size[0], 1)), axis=1)
        minutes = rng.integers(1, 100, size)
        shops.append((machines, minutes, minutes[:, ::-1].cumsum(axis=1)[:, ::-1].copy()))
    return shops


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds jobshop/")
    parser.add_argument("--seed", type=int, default=0, help="of the training shops and the search")
    parser.add_argument("--unseen-seed", type=int, default=2_000)
    arguments = parser.parse_args()
    training = [
        shop
        for size in TRAINING_SIZES
        for shop in synthetic_shops(size, TRAINING_SHOPS, arguments.seed)
    ]
    policy = boa.learn_policy(
        STATES, DISPATCHING_RULES, makespan, training, seed=arguments.seed, measure="makespan"
    )
    print(policy, "\n\nMean makespan in training:", sep="")
    print(*(f"  {name}: {value:.0f}" for name, value in policy.training.items()), sep="\n")

    public = map(read_shop, sorted((arguments.data / "jobshop").glob("*.txt")))
    largest = max(shop[0].size for shop in training)
    groups = {"Public": [shop for shop in public if shop[0].size > largest]}
    for size in UNSEEN_SIZES:
        shops = synthetic_shops(size, UNSEEN_SHOPS, arguments.unseen_seed)
        groups["Synthetic, {} × {}".format(*size)] = shops
    groups["All"] = [shop for shops in groups.values() for shop in shops]
    compare(policy, groups)


def compare(policy: boa.Policy, groups: dict[str, list[Shop]]) -> None:
    """The rivals are chosen in hindsight, on the unseen shops themselves. A tie is no win."""
    alone = [np.full_like(policy.numbers, rule) for rule in range(len(DISPATCHING_RULES))]
    print("\n| Shops | Best rule | Wins | Shorter by | Wins on each shop's best | Shorter by |")
    print("|---|---|--:|--:|--:|--:|")
    for name, shops in groups.items():
        own = np.array([makespan(policy.numbers, shop) for shop in shops])
        rules = np.array([[makespan(table, shop) for shop in shops] for table in alone])
        best = (rules / own).mean(axis=1).argmin()
        cells = (
            f"{(own < rival).sum()} of {len(shops)} | {(1 - own / rival).mean():.1%}"
            for rival in (rules[best], rules.min(axis=0))
        )
        print(f"| {name} | {DISPATCHING_RULES[best]} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
