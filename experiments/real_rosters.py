"""How like the planner's own roster boa's is, on real teams, beside a plain repeat.

Give a folder with a folder of rosters for each team. A file answers.csv beside a team's rosters
answers boa's questions, and its guesses answer the rest. The last four weeks are made from the
earlier ones, with their real absences, starters and leavers.
"""

import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import boa
from boa.domains.ward.learning.past import Past
from boa.domains.ward.learning.trial import EVALUATIONS, can_be_tested, judged, remake
from boa.model.arrays import Array

_MARKS = ".ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz -"
"""A day off, the families from the largest down, a day before or after her time, and leave."""


def measure(team: Path, evaluations: int, shows: bool) -> dict[str, Any]:
    answers, start = team / "answers.csv", time.process_time()
    try:
        ward = boa.learn(team, answers=answers if answers.exists() else None, accept_guesses=True)
    except boa.InputError as error:
        print(f"{team.name} is not read: {error.faults[0]}")
        return {"team": team.name}
    past, points = ward.past, ward.checklist.points
    row = {
        "team": team.name,
        "people": len(ward.staff),
        "days": int(past.planned.sum()),
        "questions": sum(bool(point.question) for point in points),
        "answers given": sum(map(bool, ward.checklist.answers.values())),
        "CPU s to learn": round(time.process_time() - start, 1),
    }
    if not can_be_tested(past):
        return row
    learned, made, broken = remake(past, evaluations)
    test = judged(past, learned, made, broken)
    if shows:
        show(past, made)
    return row | {
        "ratio": round(test.ratio, 2),
        "repeat": round(test.ratio_of_repeat, 2),
        "work": round(test.shifts / test.planners_shifts, 3),
        "gaps": test.gaps,
        "gaps of repeat": test.gaps_of_repeat,
        "broken musts": test.broken_musts,
        "within the past": test.is_within_past,
        "most unlike": test.most_unlike,
    }


def show(past: Past, made: Array) -> None:
    """Each person's weeks before, the planner's last four, and boa's."""
    marks = np.array([_MARKS[0], *(_MARKS[shift.family] for shift in past.shifts), "-", " "])
    days = made.shape[1]
    for row, ours in zip(past.cells, made, strict=True):
        print(
            *("".join(marks[part]) for part in (row[-2 * days : -days], row[-days:], ours)),
            sep=" | ",
        )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="*", help="the teams to run")
    parser.add_argument("--evaluations", type=int, default=EVALUATIONS)
    parser.add_argument("--show", action="store_true", help="print the rosters side by side")
    parser.add_argument("--results", type=Path, help="a CSV file to write")
    arguments = parser.parse_args()
    teams = sorted(team for team in arguments.folder.iterdir() if team.is_dir())
    chosen = [team for team in teams if not arguments.only or team.name in arguments.only]
    rows = [measure(team, arguments.evaluations, arguments.show) for team in chosen]
    table = pd.DataFrame(rows).convert_dtypes()
    print(table.to_string(index=False))
    if arguments.results:
        table.to_csv(arguments.results, index=False)


if __name__ == "__main__":
    main()
