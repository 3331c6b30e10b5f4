"""Whether workbooks get the benchmarks' solver, and how good a run is that is stopped early.

    python experiments/exam_speed.py DATA [--sets 1 5 7] [--seeds 2] [--time 6] [--cpu]
        [--parts workbook stopped office ctrl-c]

Each ITC2007 set is solved from its file, and from a workbook with the same costs. A run of ten
times the time is stopped after that time. With an office's rules, it is solved with and without
relaxing. Last, Ctrl-C stops the command on 10,000 synthetic exams, which needs POSIX.
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import pandas as pd
from exam_workbooks import with_office_rules, with_same_costs
from large_session import write_session
from records import add_judge_option

import boa
from boa.study import markdown

PAIRS = ("workbook", "file"), ("stopped", "file"), ("office", "office, legal only")
PARTS = [first for first, _ in PAIRS] + ["ctrl-c"]


def compare(path: Path, given: argparse.Namespace, folder: Path) -> list[dict[str, Any]]:
    file: Any = boa.load(path)
    same = boa.exams(**with_same_costs(file.session)) if "workbook" in given.parts else None
    office = boa.exams(**with_office_rules(file.session)) if "office" in given.parts else None
    stopping = {"time": 10 * given.time, "stop": lambda status: status.seconds >= given.time}
    runs: dict[str, tuple[Any, dict[str, Any]]] = {
        "file": (file, {}),
        "workbook": (same, {}),
        "stopped": (file, stopping),
        "office": (office, {}),
        "office, legal only": (office, {"settings": {"relaxed": False}}),
    }
    rows = []
    for seed in range(given.seeds):
        row: dict[str, Any] = {"set": path.stem, "seed": seed}
        for name in dict.fromkeys(own for pair in PAIRS if pair[0] in given.parts for own in pair):
            problem, options = runs[name]
            jobs = 1 if given.cpu else None
            result = boa.solve(problem, seed=seed, jobs=jobs, **{"time": given.time} | options)
            if not result.feasible:
                raise SystemExit(f"The run '{name}' of {path.stem} broke a hard rule.")
            row[name] = result.cost
            if problem is not office:
                check(file, result, folder / "timetable.sln", given.judge)
        print(row, file=sys.stderr)
        rows.append(row)
    return rows


def check(file: Any, result: boa.Result, path: Path, judge: Path | None) -> None:
    """Score it afresh as a solution of the ITC2007 file."""
    if len(result.solution) < len(file.session.exams):
        print("Not checked: a workbook leaves out exams without students.", file=sys.stderr)
        return
    file.write(result.solution, path)
    score = file.score(file.read(path))
    verdicts = [(score.hard, score.cost)]
    if judge:
        command: list[Any] = [sys.executable, judge, "itc2007", file.inputs[0], path]
        said = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        verdicts.append((said["hard"], said["cost"]))
    if any(hard or cost != result.cost for hard, cost in verdicts):
        raise SystemExit(f"SCORES DIFFER: {result.cost} and {verdicts}.")


def seconds_after_ctrl_c(path: Path, wait: float) -> float:
    """It comes this long after the first timetable."""
    output = path.with_stem(f"timetable after {wait}")
    command = [sys.executable, "-m", "boa", "solve", str(path), "--time=600", f"--output={output}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        next(line for line in process.stderr if b"best cost" in line)
        time.sleep(wait)
        began = time.perf_counter()
        process.send_signal(signal.SIGINT)
        process.stderr.read()
    if not output.exists():
        raise SystemExit("Ctrl-C left no timetable.")
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", type=int, nargs="+", default=[1, 5, 7])
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--time", type=float, default=6)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cpu", action="store_true", help="one search, on a clock of CPU time")
    add_judge_option(parser)
    given = parser.parse_args()
    clock = SimpleNamespace(monotonic=time.process_time) if given.cpu else time
    with tempfile.TemporaryDirectory() as name, patch("boa.search.clock.time", clock):
        folder = Path(name)
        if pairs := [pair for pair in PAIRS if pair[0] in given.parts]:
            paths = (given.data / f"itc2007/exam_comp_set{own}.exam" for own in given.sets)
            table = pd.DataFrame([row for path in paths for row in compare(path, given, folder)])
            print(markdown(table))
            for one, other in pairs:
                excess = table[one] / table[other] - 1
                print(f"{one} against {other}: {excess.mean():+.1%} ± {excess.sem():.1%}")
        if "ctrl-c" in given.parts:
            signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
            write_session(folder / "large.xlsx", 0, exams=10_000)
            for wait in 0, 8:
                seconds = seconds_after_ctrl_c(folder / "large.xlsx", wait)
                print(f"Ctrl-C {wait} s after the first timetable: {seconds:.2f} s")


if __name__ == "__main__":
    main()
