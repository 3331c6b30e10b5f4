"""Time and memory of `boa solve` at the usual size and at ten times that, from a workbook.

    python experiments/scale.py FOLDER [--time 10 60]

Each synthetic problem is solved twice by the command, which writes a workbook: once to its time
limit, and once until a Ctrl-C soon after the first schedule. It needs POSIX.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pandas as pd
from instances import RESULTS
from large_session import write_session
from large_ward import write_ward
from records import record

from boa.study import markdown

PROBLEMS: dict[str, Callable[[Path], object]] = {
    "102 staff": lambda path: write_ward(path, path.with_stem("planted"), teams=17),
    "1,002 staff": lambda path: write_ward(path, path.with_stem("planted"), teams=167),
    "1,000 exams": lambda path: write_session(path, 0, exams=1000),
    "10,000 exams": lambda path: write_session(path, 0, exams=10_000),
}


def solve(path: Path, seconds: float, interrupts: bool) -> dict[str, Any]:
    """The command's JSON, with the wall time to its first schedule and to its end."""
    output, facts = path.with_stem("schedule"), path.with_suffix(".json")
    command = [
        sys.executable,
        "-m",
        "boa",
        "solve",
        str(path),
        f"--time={seconds}",
        f"--output={output}",
    ]
    began = time.perf_counter()
    with facts.open("w") as said:
        process = subprocess.Popen([*command, "--json"], stdout=said, stderr=subprocess.PIPE)
    assert process.stderr
    next(line for line in process.stderr if b"best cost" in line)
    first = time.perf_counter() - began
    if interrupts:
        process.send_signal(signal.SIGINT)
    process.stderr.read()
    usage = os.wait4(process.pid, 0)[2]
    measured = {"first": first, "wall": time.perf_counter() - began, "kB": usage.ru_maxrss}
    return json.loads(facts.read_text()) | measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--time", type=float, nargs=2, default=(10, 60), help="usual, tenfold")
    parser.add_argument("--name", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--results", type=Path, default=RESULTS)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    rows = []
    limits = dict(zip(PROBLEMS, cycle(given.time)))
    for name in given.name:
        write, limit = PROBLEMS[name], limits[name]
        path = given.folder / f"{name.replace(',', '').replace(' ', '-')}.xlsx"
        if not path.exists():
            # Apart, since a command's peak memory counts from that of the process that starts it.
            writer = get_context("fork").Process(target=write, args=(path,))
            writer.start()
            writer.join()
        stopped, whole = (solve(path, limit, interrupts) for interrupts in (True, False))
        rows.append(
            {
                "problem": name,
                "limit_seconds": limit,
                "seconds": whole["wall"],
                "first_schedule_seconds": whole["first"],
                "after_ctrl_c_seconds": stopped["wall"] - stopped["first"],
                "MB": round(whole["kB"] * 1024 / 1e6),
                "broken": len(whole["hard"]),
                "gaps": sum(line.startswith("Gap") for line in whole["notices"]),
                "cost": whole["cost"],
            }
        )
    table = pd.DataFrame(rows).round(1)
    record(given.results / "scale.csv", table, ["problem"])
    print(markdown(table))


if __name__ == "__main__":
    main()
