"""Roster a synthetic ward of 40 that uses every kind of rule, for three months running.

    python experiments/three_months.py FOLDER [--time 30 | --evaluations N] [--seed 0]

Each month's workbook is written by `boa next` from the roster before it. The ward starts with
uneven balances. The exit code is 1 if a month has a gap or a broken must, or they do not shrink.
"""

import argparse
import random
import sys
import time
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import boa
from boa.domains.ward.sheets.balances import closing_balances
from boa.domains.ward.sheets.kinds import Kind
from boa.domains.ward.sheets.reader import read_ward
from boa.domains.ward.sheets.spec import Balance
from boa.study import markdown
from boa.tables.pages import Cell, Page
from boa.tables.writing import write_book

FIRST_DAY, LAST_DAY = date(2027, 3, 1), date(2027, 3, 31)
MONTHS = 3
DATES = [FIRST_DAY + timedelta(day) for day in range(92)]
GRADES = {"Senior": 8, "Nurse": 15, "Assistant": 10, "Student": 2, "Bank": 3, "Agency": 2}
NAMES = [f"{grade} {n}" for grade, count in GRADES.items() for n in range(1, count + 1)]

SHEETS = {
    "Shifts": """Code|Name|Start|End|Paid hours|Counts as|Role of
        E|Early|07:00|14:30|7||
        L|Late|13:00|20:30|7||
        LD|Long day|07:00|20:30|12|E, L|
        N|Night|20:00|07:30|11||
        IC|Early, in charge|||||E
        M|Management|09:00|16:30|7||""",
    "Skills": """Skill|Stands in for
        Senior|Nurse""",
    "Cover": """Days|Shift|Between|Skill|Minimum|Ideal|Maximum
        Mon-Fri|E|||5|6|8
        Mon-Fri|L|||5|6|8
        Sat, Sun, holidays|E, L|||4|4|6
        every day|N|||3|4|4
        every day|IC||Senior|1||
        every day|E, L, N||Nurse|2||
        every day|E, L||Student|0|0|1
        Mon-Fri|E, L, LD, IC|10:00-18:00|Senior|1||""",
    "Rules": """Rule|Who|Shifts|Value|Priority|Days
        hours of rest|||10|must|
        hours of rest||N|20|low|Sun
        hours of unbroken rest|||35|must|
        most in a row|||5|must|
        most in a row||N|4|must|
        most in a row||LD|2|must|
        fewest in a row||N|2|high|
        most days off in a row|Senior, Assistant||6|low|
        fewest days off in a row|Assistant||2|low|
        days off after||N|2|must|
        days between runs||N|5|medium|
        never followed by||L|IC|medium|
        always followed by||N|N, off|must|
        never the pattern|||LD then LD then L|medium|
        prefer the pattern|Assistant 1||N then N then N|low|
        always works|Senior 1|M||must|Tue
        never works|Nurse 1|||must|Wed
        never works|Days only, Student|N||must|
        never works|Student|LD||must|
        no night before absence|||yes|must|
        most hours in any 7 days|||48|must|
        most shifts in any 14 days|||10|high|
        most shifts|Nurse 2|LD|2|high|
        fewest shifts|Senior|IC|1|medium|
        most hours|Bank||80|must|
        fewest hours|Student||70|high|
        most average hours in any 17 weeks|||42|must|
        most shifts in a week|Student||4|must|
        most hours in a week|Nurse 3||36|must|
        fewest shifts in a week|Student||1|low|
        fewest hours in a week|Nurse 3||8|low|
        most hours over contract|||24|must|
        most hours under contract|||30|high|
        target shifts|Assistant 5|N|3|low|
        target hours|Bank 1||40|low|
        target days off|Assistant 6||4|low|Sat, Sun
        most weekends|Nurse 4||2|high|
        most weekends in a row|||3|high|
        whole weekends||||low|
        works with|Student 1||Nurse 5, Nurse 6, Nurse 7|must|
        works with|Student 2||Nurse 8, Nurse 9|must|
        never works with|Assistant 2||Assistant 3|high|Sat, Sun
        fair nights||||high|
        fair weekends||||high|
        fair shifts||||medium|holidays
        fair hours||||low|""",
    "Public holidays": """Date|Name|Hours
        2027-03-26|Good Friday|7.5
        2027-03-29|Easter Monday|7.5
        2027-05-03|Early May|7.5
        2027-05-31|Spring|7.5""",
    "Absence codes": """Code|Name|Counts as|Hours|Private
        VAC|Vacation|leave||
        SD|Study day|leave|6|
        CL|Carer's leave|leave||yes
        RDO|Rostered day off|off||""",
    "Habits": """Who|Days|After|Shift|Points
        everyone||L|E|3
        Senior|Sat, Sun||LD|2""",
    "Weights": """What|Points
        below ideal|60""",
}
WISHES = ["like off", "off (high)", "avoid L", "like E (low)", "RDO", "SD", "not N", "CL"]


def staff_row(name: str, chance: random.Random) -> list[Cell]:
    grade, number = name.split()
    if grade in ("Bank", "Agency"):
        order = 1 + (grade == "Agency")
        return [name, "Nurse", None, f"{grade}, Temporary", None, None, None, 30 * order, order]
    if grade == "Student":
        return [name, grade, 22.5, None, None, None, "yes", None, None]
    hours = 37.5 if name == "Senior 1" else chance.choice([37.5, 37.5, 30, 22.5])
    first = date(2027, 3, 15) if name == "Nurse 15" else None
    last = date(2027, 5, 14) if name == "Assistant 10" else None
    return [name, grade, hours, "Days only" * (number == "4"), first, last, None, None, None]


def requests_row(name: str, chance: random.Random) -> list[Cell]:
    """Over the three months, a week of leave and nine other requests."""
    row: list[Cell] = [""] * len(DATES)
    for day in chance.sample(range(len(DATES)), 9):
        row[day] = chance.choice(WISHES)
    start = NAMES.index(name) * 5 % 13 * 7
    row[start : start + 7] = ["VAC"] * 5 + ["off"] * 2
    return [name, *row]


def write_ward(path: Path, seed: int) -> None:
    chance = random.Random(seed)
    staff = [staff_row(name, chance) for name in NAMES]
    regular = NAMES[: -GRADES["Student"] - GRADES["Bank"] - GRADES["Agency"]]
    opening = np.random.default_rng(seed).normal(0, [14, 2, 1], (len(regular), 3))
    opening[[name.endswith(" 4") for name in regular], 1] = 0
    balances = (opening - opening.mean(axis=0) * (opening != 0)).round(1).tolist()
    settings: list[list[Cell]] = [
        ["name", "Synthetic ward of 40"],
        ["first day", FIRST_DAY],
        ["last day", LAST_DAY],
        ["night before the weekend", "yes"],
    ]
    heading = "Name|Skills|Hours a week|Groups|First day|Last day|Supernumerary|Hourly cost"
    pages = [
        Page("Ward", ["Setting", "Value"], settings),
        Page("Staff", [*heading.split("|"), "Order of use"], staff),
        Page("Requests", ["Name", *DATES], [requests_row(name, chance) for name in regular]),
        Page(
            "Balances",
            ["Name", "Hours", "Nights", "Weekends"],
            [[name, *row] for name, row in zip(regular, balances, strict=True)],
        ),
    ]
    for title, text in SHEETS.items():
        header, *rows = (line.strip().split("|") for line in text.splitlines())
        pages.append(Page(title, header, rows))
    write_book(path, pages)


def spread(balances: list[Balance]) -> dict[str, float]:
    """The mean size of the balances, among those with a contract."""
    minutes, nights, weekends = np.abs(balances).mean(axis=0)
    return {"hours": minutes / 60, "nights": nights, "weekends": weekends}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="A new one, for the workbooks and rosters.")
    parser.add_argument("--time", type=float, default=30, help="Seconds for each month.")
    parser.add_argument("--evaluations", type=int, help="A counted budget, in place of --time.")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seed", type=int, default=0, help="Of the ward and of the search.")
    given = parser.parse_args()
    limit: dict[str, Any] = {"evaluations": given.evaluations, "jobs": given.jobs}
    limit["time"] = None if given.evaluations else given.time
    given.folder.mkdir(parents=True, exist_ok=True)
    write_ward(given.folder / "ward-1.xlsx", given.seed)
    spec = read_ward(given.folder / "ward-1.xlsx").spec
    assert {rule.kind for rule in spec.rules} == set(Kind), "A kind of rule is not used."
    contracted = [at for at, person in enumerate(spec.staff) if person.contract]
    rows: list[dict[str, Any]] = [{"month": "before", **spread([*map(spec.opening, contracted)])}]
    for month in range(1, MONTHS + 1):
        workbook, roster = (given.folder / f"{kind}-{month}.xlsx" for kind in ("ward", "roster"))
        problem, started = read_ward(workbook), time.process_time()
        result = boa.solve(problem, seed=given.seed, **limit)
        closing = closing_balances(problem.spec, result.solution.tolist())
        rows.append(
            {
                "month": f"{problem.spec.dates[0]:%B}",
                **spread([closing[at] for at in contracted]),
                "broken": len(result.score.hard),
                "gaps": result.score.shortfall,
                "cost": result.cost,
                "evaluations": result.evaluations,
                "CPU seconds": time.process_time() - started,
            }
        )
        result.write(roster)
        if month < MONTHS:
            boa.open_roster(problem, roster).write_next(given.folder / f"ward-{month + 1}.xlsx")
    table = pd.DataFrame(rows)
    print(markdown(table.round(2)))
    sizes = table[["hours", "nights", "weekends"]]
    is_sound = not table[["broken", "gaps"]].any(axis=None)
    sys.exit(0 if is_sound and (sizes.iloc[-1] < sizes.iloc[0]).all() else 1)


if __name__ == "__main__":
    main()
