"""How soon synthetic workbooks are solved, with all their staff and with too few.

    python experiments/planted_wards.py planted FOLDER...
    python experiments/planted_wards.py short FOLDER... [--cpsat SECONDS]
    python experiments/planted_wards.py stopped FOLDER...

Each folder is a ward's CSV sheets. `planted` is for wards that have a roster of cost 0, and times
each run until it finds one. The others first send some of the staff on leave for the whole roster.
`short` compares runs of 10 s with the best of all its runs, one of which is long. `stopped`
compares runs of 60 s that are stopped after 6 s with runs of 6 s. Times include reading.
"""

import argparse
import math
import random
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from instances import RESULTS
from records import record

import boa
from boa.model.score import Score
from boa.study import markdown

PLANTED_SECONDS, SHORT_SECONDS, STOPPED_SECONDS, UNSTOPPED_SECONDS = 5, 10, 6, 60
CLOSE = 1.02

Row = dict[str, Any]


def solve(folder: Path, seconds: float, seed: int, **watchers: Any) -> Any:
    began = time.perf_counter()
    problem = boa.load(folder)
    spent = time.perf_counter() - began
    return boa.solve(problem, time=seconds, seed=seed, spent=spent, **watchers)


def planted(folder: Path, given: argparse.Namespace) -> list[Row]:
    results = (solve(folder, PLANTED_SECONDS, seed) for seed in range(given.seeds))
    return [
        {"seed": seed, "cost": result.cost, "seconds": round(result.history[-1].seconds, 2)}
        for seed, result in enumerate(results)
    ]


@contextmanager
def short_staffed(folder: Path, share: float) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        ward = Path(shutil.copytree(folder, Path(scratch, folder.name)))
        requests = pd.read_csv(ward / "requests.csv", index_col=0, dtype=str)
        away = random.Random(0).sample(list(requests.index), round(share * len(requests)))
        requests.loc[away] = "leave"
        requests.to_csv(ward / "requests.csv")
        yield ward


def scores_over_time(folder: Path, seconds: float, seed: int) -> list[tuple[float, Score]]:
    """About twice a second. They are scored afterwards, which takes no time from the run."""
    seen: list[Any] = []
    result = solve(folder, seconds, seed, progress=seen.append)
    rosters = [(now.seconds, now.solution) for now in seen if now.solution is not None]
    scores = [(when, result.problem.score(roster)) for when, roster in rosters]
    return [*scores, (result.seconds, result.score)]


def is_close(score: Score, best: Score) -> bool:
    """As good in gaps and in every strict tier, and nearly as cheap."""
    return score.rank <= (*best.rank[:-1], CLOSE * best.cost)


def described(score: Score, prefix: str = "") -> Row:
    numbers = {"gaps": score.shortfall, "high": sum(score.tiers.values()), "cost": score.cost}
    return {prefix + name: number for name, number in numbers.items()}


def short(folder: Path, given: argparse.Namespace) -> list[Row]:
    with short_staffed(folder, given.away) as ward:
        runs = [scores_over_time(ward, SHORT_SECONDS, seed) for seed in range(given.seeds)]
        long = solve(ward, given.long, given.seeds).score
        peer = cpsat(ward, given.cpsat) if given.cpsat else None
    best = min((*(run[-1][1] for run in runs), long), key=lambda score: score.rank)
    facts = described(best, "best ") | {"long run": long.cost, "CP-SAT seconds": given.cpsat}
    facts |= described(peer, "CP-SAT ") if peer else {}
    times = [next((when for when, score in run if is_close(score, best)), math.nan) for run in runs]
    return [
        {"seed": seed, **described(run[-1][1]), "seconds to 2%": round(when, 1), **facts}
        for seed, (run, when) in enumerate(zip(runs, times, strict=True))
    ]


def stopped(folder: Path, given: argparse.Namespace) -> list[Row]:
    def is_late(status: Any) -> bool:
        return bool(status.seconds >= STOPPED_SECONDS)

    with short_staffed(folder, given.away) as ward:
        return [
            {
                "seed": seed,
                **described(solve(ward, STOPPED_SECONDS, seed).score),
                **described(solve(ward, UNSTOPPED_SECONDS, seed, stop=is_late).score, "stopped "),
            }
            for seed in range(given.seeds)
        ]


def cpsat(folder: Path, seconds: float) -> Score | None:
    """Its best roster, if it finds one. Its time leaves out reading and modelling."""
    from ortools.sat.python import cp_model
    from peers.cpsat_workbook import WorkbookModel

    problem: Any = boa.load(folder)
    peer, solver = WorkbookModel(problem.ward), cp_model.CpSolver()
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, 8
    if solver.solve(peer.model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None
    score: Score = problem.score(peer.schedule(solver.value))
    if score.hard or score.cost + score.steering > solver.objective_value:
        raise RuntimeError("The model allows what the scorer does not.")
    return score


def main() -> None:
    measures = {"planted": planted, "short": short, "stopped": stopped}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=measures)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--away", type=float, default=0.12, help="the share of staff on leave")
    parser.add_argument("--long", type=float, default=60, help="the seconds of the long run")
    parser.add_argument("--cpsat", type=float, default=0, help="seconds for CP-SAT, if any")
    parser.add_argument("--results", type=Path, default=RESULTS)
    given = parser.parse_args()
    measure = measures[given.kind]
    for folder in given.folders:
        name = f"{folder.parent.name}/{folder.name}"
        table = pd.DataFrame([{"problem": name, **row} for row in measure(folder, given)])
        record(given.results / f"{given.kind}-wards.csv", table, ["problem", "seed"])
        print(markdown(table), flush=True)


if __name__ == "__main__":
    main()
