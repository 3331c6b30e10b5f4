"""The default method against the best peer of each family, at equal evaluations."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd
from instances import run_script
from joblib import Parallel, delayed
from peers.black_box import PEERS
from records import KEYS, record

from boa.study import markdown
from yardstick import families
from yardstick.runs import HALF_ANNEALER, chosen, family_named, one_run, shared_parser

PRECISION = 6


def run_peers(names: list[str], given: Namespace, path: Path) -> None:
    done = set(pd.read_csv(path).set_index(KEYS).index) if path.exists() else set()
    for method in given.peers or [HALF_ANNEALER, *PEERS]:
        for name in names:
            seeds = [seed for seed in range(given.seeds) if (name, method, seed) not in done]
            if seeds and (method == HALF_ANNEALER or PEERS[method].suits(family_named(name))):
                runs = Parallel(given.jobs)(delayed(one_run)(name, method, s) for s in seeds)
                record(path, pd.DataFrame(runs), KEYS)


def verdict(name: str, own: pd.DataFrame, peers: pd.DataFrame) -> dict[str, Any]:
    """By medians over the seeds. The best peer is chosen afterwards, and any lead counts."""
    cost, halfway = own[["cost", "50%"]].median().round(PRECISION)
    theirs = peers[peers["problem"] == name].groupby("method")["cost"].median().round(PRECISION)
    annealer = theirs.pop(HALF_ANNEALER) if HALF_ANNEALER in theirs else float("nan")
    best, family = theirs.min(), family_named(name)
    standing = "ahead" if cost < best else "level" if cost == best else "behind"
    return {
        "family": name,
        "kind": family.kind,
        "budget": family.budget,
        "boa": f"{cost:.6g}",
        "boa, halfway": f"{halfway:.6g}",
        "best peer": theirs.idxmin() if len(theirs) else "none",
        "its cost": f"{best:.6g}",
        HALF_ANNEALER: f"{annealer:.6g}",
        "boa is": standing if len(theirs) else "alone",
        "in half": "yes" if halfway <= best else "no",
        "floor": "below" if cost > annealer else "held",
        "seconds": round(own["seconds"].median(), 1),
    }


def totals(table: pd.DataFrame) -> str:
    ahead, level = ((table["boa is"] == standing).sum() for standing in ("ahead", "level"))
    return (
        f"Of {len(table)} families, boa is level with or ahead of the best peer on {ahead + level} "
        f"(ahead on {ahead}). It reaches that peer's final cost in half the budget on "
        f"{(table['in half'] == 'yes').sum()}. It is worse than the annealer with half the budget "
        f"on {(table['floor'] == 'below').sum()}."
    )


def compare(names: list[str], given: Namespace, peers: pd.DataFrame, path: Path) -> None:
    method, options = given.path, {"learning": False} if given.no_learning else {}
    tasks = (delayed(one_run)(n, method, s, **options) for n in names for s in range(given.seeds))
    runs, rows = Parallel(given.jobs, return_as="generator")(tasks), []
    widths = 12, 13, 6, 10, 12, 17, 10, 21, 6, 7, 5, 7
    for name in names:
        if given.show:
            own = pd.read_csv(path).query("problem == @name")
        else:
            own = pd.DataFrame([next(runs) for _ in range(given.seeds)])
        if given.record:
            record(path, own, KEYS)
        rows.append(row := verdict(name, own, peers))
        for cells in [row.keys()] * (len(rows) == 1) + [row.values()]:
            print(*(f"{c!s:{width}}" for c, width in zip(cells, widths, strict=True)), flush=True)
    table = pd.DataFrame(rows)
    print(totals(table))
    if given.markdown:
        given.markdown.write_text(f"{markdown(table)}\n\n{totals(table)}\n", "utf-8")


def main() -> None:
    parser = shared_parser(__doc__)
    add = parser.add_argument
    add("--sealed", action="store_true", help="the sealed families instead of the open ones")
    add("--no-learning", action="store_true")
    add("--record", action="store_true", help="keep boa's runs in the results")
    add("--show", action="store_true", help="run nothing, and use the runs that were kept")
    add("--markdown", type=Path, help="write the table to this file")
    add("--peers", nargs="*", choices=[HALF_ANNEALER, *PEERS], help="make the peers' missing runs")
    given = parser.parse_args()
    known = list(families.unseal() if given.sealed else families.OPEN)
    names, stem = chosen(given.names, known), f"yardstick-{'sealed' if given.sealed else 'open'}"
    peers_path = given.results / f"{stem}-peers.csv"
    if given.peers is not None:
        run_peers(names, given, peers_path)
    else:
        given.seeds *= not given.show
        compare(names, given, pd.read_csv(peers_path), given.results / f"{stem}.csv")


if __name__ == "__main__":
    run_script(main)
