"""All that boa reads in a folder of stored files, as plain data. Its own wording is left out."""

import json
import shutil
from contextlib import chdir
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import boa
from boa.domains.ward.learning.answers import read_answers
from boa.knowledge import read_patterns
from boa.model.rules import load_rules
from boa.office.record import Record
from boa.tables import ical

PARTS = "research", "ward", "exams", "learning"
OVEN = {"oven": range(150, 260, 10), "flux": ["A", "B", None]}


def bakery():
    def waste(choices, trays):
        if choices["flux"] is None:
            raise ValueError("no flux")
        return abs(choices["oven"] - 220) + 7 * trays.index("rye"), float(trays[0] == "bun")

    return boa.CustomProblem(OVEN, waste, order=["bun", "rye", "pie"], constrained=True)


def front():
    def price_and_speed(string):
        return sum(string), string[0] * string[1] + string[2]

    objectives = {"measure": ("price", "speed"), "maximise": (False, True)}
    return boa.CustomProblem(4, range(4), price_and_speed, **objectives)


def opened(workbook):
    return Record(Path(workbook), clock=lambda: datetime(2027, 3, 1, 9))


def working_copy(folder, into):
    """With the files under the names that boa gave them."""
    shutil.copytree(folder, into, dirs_exist_ok=True)
    if (into / "record").exists():
        (into / "record").rename(into / f"{folder.name}.xlsx.boa")
        (into / "to-edit.xlsx").rename(into / f"{folder.name} (to edit).xlsx")
    return into / f"{folder.name}.xlsx"


def of(folder):
    with chdir(folder):
        found = dict(globals()[f"_{folder.name}"](folder))
    return json.loads(json.dumps(found, default=_plain), parse_float=lambda n: round(float(n), 6))


def _plain(value):
    if hasattr(value, "to_json"):
        return json.loads(value.to_json(orient="split"))
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _research(_):
    for name in ("own", "front", "checkpoint", "published"):
        run = boa.load_run(f"{name}.run")
        yield name, _run(run) | {"trials": run.trials().tail(40)}
    optimiser = boa.Optimiser.load("oven.optimiser")
    yield "optimiser", [optimiser.best, optimiser.pending, optimiser.trials()]
    yield (
        "knowledge",
        [own.model_dump(exclude_defaults=True) for own in read_patterns("known.toml")],
    )
    for name in ("prior.xmlbif", "fitted.bif"):
        yield name, _network(boa.Network.read(name))
    yield "policy", boa.load_policy("policy.toml").numbers
    yield "building rules", load_rules("ward", "building-rules.toml").to_dict()


def _ward(folder):
    return _office(folder, "roster")


def _exams(folder):
    return _office(folder, "timetable")


def _office(folder, schedule):
    problem = boa.load(f"{folder.name}.xlsx")
    for name in (f"{schedule}.xlsx", f"{schedule}.csv"):
        yield name, _schedule(problem, problem.read(Path(name)))
    yield "run", _run(boa.load_run(f"{folder.name}.run"))
    yield "to edit", boa.load("to-edit.xlsx").describe()
    for path in sorted(Path("calendars").iterdir()):
        yield path.name, vars(ical.parse(path.read_bytes()))
    with TemporaryDirectory() as into, opened(working_copy(folder, Path(into))) as record:
        yield "notes", record.notes
        yield from _tables(record)
        for own in record.plan.publications:
            yield f"publication {own.number}", [own, record.do("changes", number=own.number)]
        record.do("redo")
        for step in range(100):
            scored, label = record.schedule, record.store.labels()["undo"]
            yield f"{step} steps back", [label, _schedule(scored.problem, scored.solution)]
            if not label:
                break
            record.do("undo")


def _learning(_):
    yield (
        "answers",
        sorted([*key, own] for key, own in read_answers(Path("learned.answers.xlsx")).items()),
    )
    problem = boa.load("learned.xlsx")
    roster = _schedule(problem, problem.read(Path("roster.csv")))
    del roster["rank"], roster["costs"]["habits"]  # They follow the template, which is a search's.
    yield "roster", roster
    with Record(Path("learned.xlsx"), keep=False) as record:
        yield from _tables(record)


def _tables(record):
    for sheet in record.plan.sheets:
        rows = (own["cells"] for own in record.do("table", sheet=sheet)["rows"])
        yield sheet, [{column: cell for column, cell in row.items() if cell} for row in rows]
    if "absences" in record.actions():
        yield "absences", record.do("absences")


def _schedule(problem, solution):
    score, grid = problem.score(solution), problem.grid(solution)
    return {
        "cells": dict(zip(grid.rows, map("|".join, grid.cells), strict=True)),
        "costs": {rule: cost for rule, cost in score.costs.items() if cost},
        "rank": score.rank,
        "unread": [own.sentence for own in score.findings if "not read" in own.sentence],
    }


def _run(run):
    return {
        "outcome": [run.cost, run.feasible, run.evaluations, run.stopped, run.solution],
        "costs": run.score.costs,
        "findings": len(run.score.findings),
        "history": [status.cost for status in run.history],
        "networks": {name: _network(own) for name, own in run.networks.items()},
    }


def _network(network):
    return [network.edges, network.marginals()]
