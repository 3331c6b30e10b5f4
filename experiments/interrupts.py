"""Ctrl-C at several moments: how soon boa ends, what it wrote, and what it left running.

    python experiments/interrupts.py

Solve each example once beforehand, so that its kernels are compiled. It needs Linux.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from instances import RESULTS

from boa.study import markdown

MOMENTS = 0.4, 1.6, 2.5, 5.0
"""In seconds: while importing, reading, building and improving."""
_BOA, _LONG = ("-m", "boa"), ("--time", "60", "--output", "out.xlsx")
_JOB_SHOP = """
import boa, boa.problems.jobshop as shop
boa.save_run(boa.solve(shop.problem, time=60, jobs=2), "out.run")
"""
COMMANDS = {
    "ward": (*_BOA, "solve", "example:ward", *_LONG),
    "exams": (*_BOA, "solve", "example:exams", *_LONG),
    "mall": (*_BOA, "solve", "example:mall", "--method", "boa", *_LONG),
    "drivers": (*_BOA, "solve", "example:drivers", "--method", "boa", *_LONG),
    "study, two processes": (*_BOA, "study", "example:ward", "--time", "60", "--jobs", "2"),
    "Python cost, two processes": ("-c", _JOB_SHOP),
}


def interrupt(arguments: tuple[str, ...], moment: float) -> dict[str, Any]:
    """As a terminal does it: the signal goes to the whole process group."""
    with tempfile.TemporaryDirectory() as folder:
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [sys.executable, *arguments]
        process = subprocess.Popen(command, cwd=folder, start_new_session=True, **quiet)
        time.sleep(moment)
        os.killpg(process.pid, signal.SIGINT)
        began = time.perf_counter()
        status = process.wait()
        seconds = time.perf_counter() - began
        while (left := _running_in(process.pid)) and time.perf_counter() < began + 2:
            time.sleep(0.02)
        files = " ".join(sorted(path.name for path in Path(folder).iterdir()))
    return {"seconds": round(seconds, 2), "status": status, "files": files, "processes": left}


def _running_in(group: int) -> int:
    count = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, own_group = path.read_text().rpartition(")")[2].split()[:3]
            count += state != "Z" and int(own_group) == group
    return count


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    table = pd.DataFrame(
        {"run": name, "moment": moment, **interrupt(COMMANDS[name], moment)}
        for name, moment in product(COMMANDS, MOMENTS)
    )
    table.to_csv(RESULTS / "interrupts.csv", index=False)
    print(markdown(table))


if __name__ == "__main__":
    main()
