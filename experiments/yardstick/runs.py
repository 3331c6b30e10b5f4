"""One run of a method on a family, as a row of results."""

import fnmatch
import time
from argparse import ArgumentParser
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from instances import RESULTS
from peers.black_box import PEERS

from boa import InputError
from boa.model.errors import suggestion
from yardstick import families
from yardstick.family import Family, Meter, Spent, make
from yardstick.own import through_engine, through_solve

HALF_ANNEALER = "annealer, half budget"
OWN = {"solve": through_solve, "engine": through_engine}
CURVE = {"5%": 0.05, "10%": 0.1, "25%": 0.25, "50%": 0.5, "75%": 0.75}


def shared_parser(description: str | None, seeds: int = 5) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    add = parser.add_argument
    add("names", nargs="*", help="only these problems")
    add("--seeds", type=int, default=seeds)
    add("--jobs", type=int, default=1)
    engine: dict[str, Any] = {"action": "store_const", "const": "engine", "default": "solve"}
    add("--engine", dest="path", help="call boa.blackbox.Engine instead of boa.solve", **engine)
    add("--results", type=Path, default=RESULTS, help="the folder for CSV files")
    return parser


def chosen(names: list[str], known: list[str]) -> list[str]:
    """A name may be a pattern, such as 'NK*'."""
    for name in names:
        if not fnmatch.filter(known, name):
            raise InputError(f"There is no problem '{name}'. {suggestion(name, known)}")
    return [each for each in known if any(fnmatch.fnmatch(each, n) for n in names or ["*"])]


@cache
def family_named(name: str) -> Family:
    family = make(families.OPEN.get(name) or families.unseal()[name])
    family.cost(family.random_point(np.random.default_rng(0)))  # Compiles off the clock.
    return family


def metered(family: Family, method: str, budget: int, seed: int, **options: Any) -> Meter:
    meter = Meter(family, budget, seed)
    if method in OWN:
        OWN[method](meter, seed, **options)
    else:
        with suppress(Spent):
            PEERS[method].search(meter, np.random.default_rng(seed))
    return meter


def one_run(name: str, method: str, seed: int, **options: Any) -> dict[str, Any]:
    """Its seconds are the CPU's, so that other work on the machine matters little."""
    family, began = family_named(name), time.process_time()
    if method == HALF_ANNEALER:
        meter = metered(family, "annealer", family.budget // 2, seed)
    else:
        meter = metered(family, method, family.budget, seed, **options)
    row = {"problem": name, "method": method, "seed": seed, "cost": meter.final()}
    row |= {"evaluations": meter.charged, "seconds": round(time.process_time() - began, 2)}
    if not family.noisy:
        row |= {label: meter.best_after(share * meter.budget) for label, share in CURVE.items()}
    elif method in OWN:
        # The best that was seen says little under noise, so a shorter run recommends its own.
        row["50%"] = metered(family, method, family.budget // 2, seed, **options).final()
    return row
