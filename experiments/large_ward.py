"""Write a synthetic ward of 90 staff, 10 shifts and 31 days around a legal roster; solve it.

    python experiments/large_ward.py FOLDER [--seeds 3] [--time 30] [--slack 0.1]

Teams of six follow one six-week line, a week apart, so each weekday has the same cover. The
ideal cover is what that roster gives, and the minimum is lower by the slack, rounded down.
"""

import argparse
import random
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path

import pandas as pd

import boa
from boa.domains.ward.sheets.kinds import Kind
from boa.domains.ward.sheets.reader import read_ward
from boa.domains.ward.sheets.roster import Roster
from boa.tables.pages import Cell, Page
from boa.tables.times import WEEKDAYS
from boa.tables.writing import write_book

FIRST_DAY = date(2027, 7, 1)  # A Thursday.
DAYS = 31
HISTORY = 14
TEAM = 6
CYCLE = 7 * TEAM
SHIFTS = {
    "E1": ("06:30", "14:30", 7.5),
    "E2": ("07:30", "15:30", 7.5),
    "LD": ("07:30", "20:00", 11.5),
    "D": ("09:00", "17:00", 7.5),
    "M": ("11:00", "19:00", 7.5),
    "L1": ("13:00", "21:00", 7.5),
    "L2": ("14:30", "22:30", 7.5),
    "N1": ("19:30", "07:30", 11),
    "N2": ("22:00", "07:00", 8.5),
    "T": ("09:00", "17:00", 7.5),
}
DAYTIME = ["E1", "E2", "LD", "D", "M", "L1", "L2"]  # Any run in this order has 11 hours of rest.
NIGHTS = ["N1", "N2"]
GRADES = ["Senior"] * 4 + ["Nurse"] * 7 + ["Assistant"] * 4


@dataclass
class Nurse:
    name: str
    skills: list[str]
    group: str
    hours: float
    row: dict[int, str]
    """Her planted shifts. The previous roster's days are negative."""
    requests: dict[int, str]

    def covers(self, skill: str) -> bool:
        return skill in ("", *self.skills) or (skill == "Nurse" and "Senior" in self.skills)


def write_ward(
    path: Path, planted: Path, seed: int = 0, slack: float = 0.1, teams: int = len(GRADES)
) -> None:
    chance = random.Random(seed)
    staff = [nurse for team in range(teams) for nurse in _team(team, chance)]
    usual = _counts(staff)
    for nurse in staff:
        _add_requests(nurse, chance)
    settings: list[list[Cell]] = [
        ["name", f"Large synthetic ward {seed}"],
        ["first day", _date(0)],
        ["last day", _date(DAYS - 1)],
    ]
    people: list[list[Cell]] = [[n.name, ", ".join(n.skills), n.hours, n.group] for n in staff]
    shifts: list[list[Cell]] = [[code, *times] for code, times in SHIFTS.items()]
    pages = [
        Page("Ward", ["Setting", "Value"], settings),
        Page("Staff", ["Name", "Skills", "Hours a week", "Groups"], people),
        Page("Skills", ["Skill", "Stands in for"], [["Senior", "Nurse"], ["Nurse", "Assistant"]]),
        Page("Shifts", ["Code", "Start", "End", "Paid hours"], shifts),
        Page("Cover", ["Days", "Shift", "Skill", "Minimum", "Ideal"], _cover(usual, staff, slack)),
        Page("Rules", ["Rule", "Who", "Shifts", "Value", "Priority"], _rules(staff, chance)),
        _grid("Requests", {n.name: n.requests for n in staff}, range(DAYS)),
        _grid("Previous", {n.name: n.row for n in staff}, range(-HISTORY, 0)),
    ]
    write_book(path, pages)
    write_book(planted, [_grid("Roster", {n.name: n.row for n in staff}, range(DAYS))])


def _team(team: int, chance: random.Random) -> list[Nurse]:
    days_only, part_time = team % 5 == 4, team % 3 == 2
    line = _line(chance, nights=not days_only, rest=4 if part_time else 2)
    hours = round(2 * sum(SHIFTS[code][2] for code in line if code) / TEAM) / 2
    start, grade = FIRST_DAY.weekday(), GRADES[team % len(GRADES)]
    return [
        Nurse(
            f"{grade} {TEAM * team + place + 1:02}",
            [grade, *["Ventilation"] * (team % len(GRADES) in (1, 5, 6))],
            "Days only" * days_only,
            hours,
            {day: line[(start + day + 7 * place) % CYCLE] for day in range(-HISTORY, DAYS)},
            {},
        )
        for place in range(TEAM)
    ]


def _line(chance: random.Random, nights: bool, rest: int) -> list[str]:
    """Runs of work and of days off that fill the cycle, with at most 48 hours in any week."""
    while True:
        line: list[str] = []
        while len(line) < CYCLE:
            if nights and chance.random() < 0.3:
                line += [chance.choice(NIGHTS)] * chance.randint(2, 4)
            else:
                kinds = chance.choices(DAYTIME, k=2)
                line += sorted(chance.choices(kinds, k=chance.randint(2, 5)), key=DAYTIME.index)
            line += [""] * chance.randint(2, rest + 1)
        turn = chance.randrange(CYCLE)
        line = line[turn:] + line[:turn]
        weeks = [line[first : first + 7] for first in range(0, CYCLE, 7)]
        longest = max(sum(SHIFTS[code][2] for code in week if code) for week in weeks)
        if len(line) == CYCLE and longest <= 48 and sum(any(week[5:]) for week in weeks) <= 4:
            return line


def _add_requests(nurse: Nurse, chance: random.Random) -> None:
    row = nurse.row
    starts = [day for day in range(2, DAYS - 7) if row[day] and not row[day - 1]]
    if chance.random() < 0.25:
        day = chance.choice(starts)
        while row[day]:
            row[day], nurse.requests[day] = "", "leave"
            day += 1
    elif chance.random() < 0.15 and row[day := chance.choice(starts)] in ("E1", "E2", "D"):
        row[day] = nurse.requests[day] = "T"
        if row[day + 1] == "LD":
            row[day + 1] = "D"
    for day in chance.sample(range(DAYS), 5):
        firm = [row[day], "not nights"] if row[day] in DAYTIME else [row[day] or "off"]
        wishes = ["like off", f"like {chance.choice(DAYTIME)}", "avoid nights"]
        nurse.requests.setdefault(day, chance.choice(firm + wishes))


def _counts(staff: list[Nurse]) -> Counter[tuple[int, str, str]]:
    return Counter(
        (day, nurse.row[day], skill)
        for nurse in staff
        for day in range(DAYS)
        for skill in ("", "Senior", "Nurse", "Ventilation")
        if nurse.row[day] not in ("", "T") and nurse.covers(skill)
    )


def _cover(
    usual: Counter[tuple[int, str, str]], staff: list[Nurse], slack: float
) -> list[list[Cell]]:
    def row(when: Cell, shift: str, skill: str, count: int) -> list[Cell]:
        minimum = count - int(slack * count + 0.5 * bool(slack))
        return [when, shift, skill, minimum, count]

    actual = _counts(staff)
    rows = [
        row(WEEKDAYS[_date(day).weekday()], shift, skill, count)
        for (day, shift, skill), count in sorted(usual.items())
        if day < 7
    ]
    changed = sorted(slot for slot in usual | actual if usual[slot] != actual[slot])
    return rows + [row(_date(slot[0]), *slot[1:], actual[slot]) for slot in changed]


def _rules(staff: list[Nurse], chance: random.Random) -> list[list[Cell]]:
    def shared(pair: tuple[Nurse, Nurse]) -> bool:
        days = [{nurse.row[day] for nurse in pair} for day in range(DAYS)]
        return any(codes <= {*DAYTIME, "T"} or codes <= set(NIGHTS) for codes in days)

    rows: list[list[Cell]] = [
        [Kind.REST, "", "", 11, "must"],
        [Kind.MOST_IN_ROW, "", "", 5, "must"],
        [Kind.FEWEST_IN_ROW, "", "", 2, "must"],
        [Kind.MOST_IN_ROW, "", "nights", 4, "must"],
        [Kind.FEWEST_IN_ROW, "", "nights", 2, "high"],
        [Kind.FEWEST_OFF, "", "", 2, "medium"],
        [Kind.MOST_OFF, "", "", 5, "low"],
        [Kind.OFF_AFTER, "", "nights", 2, "must"],
        [Kind.NIGHT_BEFORE_ABSENCE, "", "", "no", "must"],
        [Kind.BARRED, "", "E1, E2", "nights", "must"],
        [Kind.MOST_SHIFTS, "Days only", "nights", 0, "must"],
        [Kind.MOST_SHIFTS, "", "LD", 8, "medium"],
        [Kind.WEEK_HOURS, "", "", 48, "must"],
        [Kind.WEEKENDS, "", "", 4, "must"],
        [Kind.WHOLE_WEEKENDS, "", "", "", "low"],
        [Kind.OVER, "", "", 40, "must"],
        [Kind.FAIR_NIGHTS, "", "", 2, "medium"],
        [Kind.FAIR_WEEKENDS, "", "", 1, "low"],
        [Kind.FAIR_HOURS, "", "", 8, "low"],
    ]
    strangers = [pair for pair in combinations(staff[:100], 2) if not shared(pair)]
    rows += [[Kind.APART, a.name, "", b.name, "must"] for a, b in chance.sample(strangers, 3)]
    for learner in chance.sample(staff[-TEAM:], 2):
        mentor = max(staff[:-TEAM], key=lambda other: len(_always_with(learner, other)))
        if shifts := _always_with(learner, mentor):
            rows.append([Kind.TOGETHER, learner.name, ", ".join(shifts), mentor.name, "must"])
    return rows


def _always_with(learner: Nurse, mentor: Nurse) -> list[str]:
    worked = {learner.row[day] for day in range(DAYS)}
    alone = {learner.row[day] for day in range(DAYS) if learner.row[day] != mentor.row[day]}
    return sorted(worked - alone - {""})


def _grid(name: str, rows: dict[str, dict[int, str]], days: range) -> Page:
    cells = [[person, *(row.get(day, "") for day in days)] for person, row in rows.items()]
    return Page(name, ["Name", *map(_date, days)], cells, grid=True)


def _date(day: int) -> date:
    return FIRST_DAY + timedelta(day)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--time", type=float, default=30)
    parser.add_argument("--slack", type=float, default=0.1)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for seed in range(given.seeds):
        path, planted = (given.folder / f"{name}-{seed}.xlsx" for name in ("ward", "planted"))
        write_ward(path, planted, seed, given.slack)
        problem = read_ward(path)
        result = boa.solve(problem, time=given.time, jobs=given.jobs)
        for source, roster in (("planted", problem.read(planted)), ("solved", result.solution)):
            score = problem.score(roster)
            gaps = Roster(problem.spec, roster.tolist()).shortfall()
            rows.append([seed, given.slack, given.time, source, len(score.hard), gaps, score.cost])
    header = ["seed", "slack", "seconds", "roster", "broken", "gaps", "cost"]
    table = pd.DataFrame(rows, columns=header)
    table.to_csv(given.folder / "large_ward.csv", index=False)
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
