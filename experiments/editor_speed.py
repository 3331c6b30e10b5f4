"""How long the editor takes to answer an edit, on a large ward and a large session (synthetic).

    python experiments/editor_speed.py [--months 26] [--edits 15]

The ward has 102 staff and months of six weeks, each with its roster and leave, and each published:
26 of them are three years. The session has 1,000 exams, and is published too. The time runs from
the page's request to the JSON of its new view, findings included. Drawing the page is not counted.
"""

import argparse
import gc
import json
import random
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import large_ward
from large_session import write_session

import boa
from boa.editor.editor import Editor
from boa.office.facts import Changes, cells_of
from boa.office.months import ABSENCES, MONTHS, SHIFTS
from boa.office.record import Record
from boa.office.ward_actions import Ward

DAYS, TEAMS = 42, 17
Edit = Callable[[], tuple[str, dict[str, Any]]]


def with_history(path: Path, months: int) -> None:
    """Each earlier month has the planted roster, its leave and its publication over again."""
    large_ward.DAYS = DAYS
    large_ward.write_ward(path, planted := path.with_name("planted.xlsx"), teams=TEAMS)
    with Record(path) as record:
        record.do("read_published", path=planted)
        store, (first, last) = record.store, record.plan.span
        parts = [store.part(store.publications[0], name) for name in ("told", "diaries")]
        cells = list(cells_of({sheet: store.facts.get(sheet, {}) for sheet in (SHIFTS, ABSENCES)}))
        changes: Changes = {}
        for back in (timedelta(DAYS * month) for month in range(1, months + 1)):
            changes[MONTHS, str(first - back), "last"] = last - back
            for (sheet, person, day), value in cells:
                if day >= str(first):
                    changes[sheet, person, str(date.fromisoformat(day) - back)] = value
            store.publish(datetime.now(), (first - back, last - back), (parts[0], parts[1], []))
        record.keep("", changes | dict(cells))
        assert isinstance(record.plan, Ward)
        record.plan.month.opening()  # As turning from month to month would have done.


def measure(path: Path, count: int, edits: Callable[[dict[str, Any]], dict[str, Edit]]) -> None:
    with closing(Editor(path.parent)) as editor:
        began = time.perf_counter()
        editor.open(path.name)
        plan = editor.view()["workspace"]["plan"]
        print(f"{plan['size']}: opened in {time.perf_counter() - began:.1f} s")
        for name, edit in edits(plan).items():
            times = []
            for action, arguments in (edit() for _ in range(count)):
                began, used = time.perf_counter(), time.process_time()
                editor.act(action, 1, arguments)
                json.dumps(editor.view())
                times.append((time.perf_counter() - began, time.process_time() - used))
            wall, cpu = ([1000 * own for own in column] for column in zip(*times, strict=True))
            middle = f"{statistics.median(wall):.0f} ms (CPU {statistics.median(cpu):.0f})"
            print(f"  {name:10} median {middle}, longest {max(wall):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--months", type=int, default=26)
    parser.add_argument("--edits", type=int, default=15)
    gc.set_threshold(200_000, 20, 100)  # As the command does.
    arguments, pick = parser.parse_args(), random.Random(0).choice

    def on_a_ward(plan: dict[str, Any]) -> dict[str, Edit]:
        def typing(*words: str) -> Edit:
            names, days = plan["names"], [day["date"] for day in plan["days"]]
            return lambda: ("type", {"who": pick(names), "days": pick(days), "words": pick(words)})

        codes = [shift["code"] for shift in plan["shifts"]]
        return {"shift": typing(*codes), "wish": typing("like off"), "sickness": typing("sick")}

    def on_a_session(plan: dict[str, Any]) -> dict[str, Edit]:
        names = [exam["name"] for exam in plan["exams"]]
        return {"move": lambda: ("move", {"exam": pick(names), "period": pick(plan["periods"])})}

    with TemporaryDirectory() as folder:
        with_history(ward := Path(folder, "ward.xlsx"), arguments.months)
        measure(ward, arguments.edits, on_a_ward)
        write_session(session := Path(folder, "exams.xlsx"), seed=0, exams=1000)
        with Record(session) as record:
            record.adopt(record.plan, boa.solve(record.problem, evaluations=2, jobs=1))
            record.remember(record.plan.scored)
        measure(session, arguments.edits, on_a_session)


if __name__ == "__main__":
    main()
