"""How soon the example ward is good, and whether five copies in one ward cost five times as much.

Every solve has the default time and all cores. Five copies share their cover, which can only help.
"""

import argparse
import re
import shutil
from pathlib import Path

import pandas as pd
from instances import RESULTS
from records import record

import boa
from boa.study import markdown

COPIES, EARLY_SECONDS = 5, (1, 2, 5)


def write_copies(folder: Path) -> Path:
    """Alder becomes Alder1 to Alder5, in every row that names her, and cover is five times over."""
    shutil.copytree(boa.example_path("ward"), folder, dirs_exist_ok=True)
    names = "|".join(pd.read_csv(folder / "staff.csv")["Name"])
    for sheet in ("staff", "previous", "requests", "rules"):
        path = folder / f"{sheet}.csv"
        rows = path.read_text("utf-8").splitlines()
        copies = (
            re.sub(rf"\b({names})\b", rf"\g<1>{copy + 1}", row)
            for copy in range(COPIES)
            for row in rows
        )
        path.write_text("\n".join(dict.fromkeys(copies)) + "\n", "utf-8")
    cover = pd.read_csv(folder / "cover.csv", dtype={"Minimum": "Int64", "Ideal": "Int64"})
    cover[["Minimum", "Ideal"]] *= COPIES
    cover.to_csv(folder / "cover.csv", index=False)
    return folder


def measure(name: str, path: Path, seed: int) -> dict[str, object]:
    result = boa.solve(boa.load(path), seed=seed)
    sound = [now for now in result.history if not (now.violation or now.shortfall)]
    early = {
        f"cost at {limit} s": min((n.cost for n in sound if n.seconds <= limit), default=None)
        for limit in EARLY_SECONDS
    }
    return {"problem": name, "seed": seed, **early, "cost": result.cost, "bound": result.bound}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the ward of five copies")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--results", type=Path, default=RESULTS)
    given = parser.parse_args()
    wards = {"example": boa.example_path("ward"), "five copies": write_copies(given.folder)}
    table = pd.DataFrame(
        [measure(name, path, seed) for name, path in wards.items() for seed in range(given.seeds)]
    )
    record(given.results / "example-ward.csv", table, ["problem", "seed"])
    print(markdown(table))


if __name__ == "__main__":
    main()
