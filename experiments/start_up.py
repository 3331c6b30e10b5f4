"""The time around the search: the first compilation, and a large ward in a second (synthetic).

    python experiments/start_up.py [--only cold warm]

Cold runs have an empty kernel cache of their own. Each begins with `boa new`, or with the editor's
example. Warm runs use the example ward, and one of 102 staff and six weeks. Their re-plan follows
one sickness in a published roster, which counts as one change. Each figure is from a new process,
and Python's and the page's leave out their imports.
"""

import argparse
import gc
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

BOA = [sys.executable, "-m", "boa"]
SECONDS, REPLAN_SECONDS = 1.0, 0.3
_IMPORTS = "import boa.cli.main, boa.editor.editor, boa.office.exams, boa.office.ward"


def timed_command(*arguments: str) -> tuple[float, float, dict[str, Any]]:
    """The seconds to its first schedule and to its end, and its JSON."""
    began, first, pipe = time.perf_counter(), 0.0, subprocess.PIPE
    with Path("facts.json").open("w") as facts:
        process = subprocess.Popen([*BOA, *arguments, "--json"], stdout=facts, stderr=pipe)
    for line in process.stderr or ():
        if b"best cost" in line and not first:
            first = time.perf_counter() - began
    process.wait()
    return first, time.perf_counter() - began, json.loads(Path("facts.json").read_text())


def apart(function: Callable[..., None], *arguments: str) -> None:
    subprocess.run([sys.executable, __file__, "--call", function.__name__, *arguments], check=True)


def cold(kind: str) -> None:
    began = time.perf_counter()
    subprocess.run(
        [*BOA, "new", kind, path := f"cold-{kind}.xlsx"], capture_output=True, check=True
    )
    made = time.perf_counter() - began
    first, whole, facts = timed_command("solve", path, "--time=2", f"--output=out-{path}")
    print(
        f"Cold, {kind}, command: first schedule at {made + first:.1f} s. With --time 2, written at "
        f"{made + whole:.1f} s, of which {facts['compile_seconds']:.1f} s compiling."
    )


def cold_page() -> None:
    began = time.perf_counter()
    from boa.editor.editor import Editor

    with closing(Editor(Path.cwd())) as editor:
        editor.example("ward")
        editor.view()
        editor.solve()
        while editor.solving and not editor.solving.has_schedule:
            time.sleep(0.02)
        print(f"Cold, ward, page: first schedule at {time.perf_counter() - began:.1f} s.")
        editor.finish_solving()


def prepare() -> None:
    """Each ward, its published roster, and a record in which someone is sick on its tenth day."""
    import large_ward

    import boa

    large_ward.DAYS = 42
    large_ward.write_ward(Path("large.xlsx"), Path("large-out.xlsx"), teams=17)
    subprocess.run([*BOA, "new", "ward", "small.xlsx"], capture_output=True, check=True)
    boa.solve(boa.load("small.xlsx"), time=2).write("small-out.xlsx")
    for name in ("small", "large"):
        with boa.open_record(shutil.copy(f"{name}.xlsx", f"{name}-sick.xlsx")) as record:
            record.do("read_published", path=f"{name}-out.xlsx")
            view, rows = record.plan.view(), record.plan.scored.solution
            day, who = view["days"][9]["date"], view["names"][rows[:, 9].argmax()]
            record.do("change_from", since=f"{day}T00:00")
            record.do("type", who=who, days=day, words="sick")


def by_command(path: str, limit: str) -> None:
    first, whole, facts = timed_command("solve", path, f"--time={limit}", f"--output=out-{path}")
    gaps = sum(line.startswith("Gap") for line in facts["notices"])
    print(f"  command: first at {first:.2f} s, written at {whole:.2f} s.", end=" ")
    changes = sum(line.startswith("Changed") for line in facts["notices"])
    print(f"Broken: {len(facts['hard'])}. Gaps: {gaps}. Changes: {changes}.")


def by_python(path: str, limit: str) -> None:
    import boa.domains.ward.sheets.reader
    import boa.office.record
    import boa.office.ward_actions

    solve, began, cpu = boa.solve, time.perf_counter(), time.process_time()
    problem = boa.load(path)
    read, cpu = time.perf_counter() - began, time.process_time() - cpu
    result = solve(problem, time=float(limit), spent=read)
    print(f"  Python: read in {read:.2f} s (CPU {cpu:.2f}), first at", end=" ")
    print(
        f"{result.history[0].seconds:.2f} s, ended at {time.perf_counter() - began:.2f} s.", end=" "
    )
    score, changes = result.score, sum(f.severity == "change" for f in result.score.findings)
    print(f"Broken: {len(score.hard)}. Gaps: {score.shortfall}. Changes: {changes}.")


def by_page(path: str, limit: str) -> None:
    from boa.editor.editor import Editor

    gc.set_threshold(200_000, 20, 100)  # As the command does.
    with TemporaryDirectory(dir=".") as folder, closing(Editor(Path(folder))) as editor:
        for file in Path().glob(f"{path}*"):
            shutil.copy2(file, folder)
        editor.open(path)
        editor.view()
        began = time.perf_counter()
        editor.solve(float(limit))
        while editor.solving:
            time.sleep(0.01)
        groups = editor.view()["workspace"]["plan"]["groups"]
        counts = {group["severity"].name: group["count"] for group in groups}
        print(f"  page: shown {time.perf_counter() - began:.2f} s after Solve.", end=" ")
        print(f"Broken: {counts.get('BROKEN', 0)}. Gaps: {counts.get('GAP', 0)}.", end=" ")
        print(f"Changes: {counts.get('CHANGE', 0)}.")


def warm() -> None:
    apart(prepare)
    for name in ("small", "large"):
        for path, limit in ((f"{name}.xlsx", SECONDS), (f"{name}-sick.xlsx", REPLAN_SECONDS)):
            print(f"Warm, {path}, {limit:g} s", flush=True)
            for face in (by_command, by_python, by_page):
                apart(face, path, str(limit))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=["cold", "warm"], default=["cold", "warm"])
    parser.add_argument("--call", nargs="+", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.call:
        globals()[given.call[0]](*given.call[1:])
        return
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installation has its bytecode.
    with TemporaryDirectory() as folder, chdir(folder):
        subprocess.run([sys.executable, "-c", _IMPORTS], check=True)
        if "warm" in given.only:
            warm()
        if "cold" in given.only:
            trials: list[tuple[Any, ...]] = [(cold, "ward"), (cold, "exams"), (cold_page,)]
            for number, trial in enumerate(trials):
                os.environ["NUMBA_CACHE_DIR"] = str(Path(folder, f"cache {number}"))
                apart(*trial)


if __name__ == "__main__":
    main()
