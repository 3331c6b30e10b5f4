"""Write this release's stored files, all synthetic: `python -m tests.stored.make [PART...]`.

Each part is a folder, with what boa reads in it as `contents.json`. A release's are never made
again once it is out.
"""

import json
import shutil
import sys
import tomllib
from contextlib import chdir
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from unittest.mock import patch

import boa
from boa.domains.ward.learning.answers import write_answers
from boa.knowledge import merge_networks, write_patterns
from boa.model.dated import Origin
from boa.model.rules import built_in_rules
from boa.runs.saved import this_release
from boa.tables.pages import Page
from boa.tables.writing import write_book
from tests.stored import contents
from tests.stored.contents import bakery, front, opened
from tests.stored.test_release_0_1_0 import seniors

HERE = Path(__file__).resolve().parent
QUICK = {"runs": 1, "jobs": 1}
WARD = {
    "Ward": """Setting|Value
        name|Stored ward (synthetic)
        first day|2027-03-22
        last day|2027-04-04
        time zone|Europe/London""",
    "Shifts": """Code|Name|Start|End|Off between|Paid hours|Working hours|On call|Same day as
        AM|Morning|08:00|12:00|||||PM
        PM|Afternoon|13:00|17:00
        SP|Split|07:00|20:00|11:00-16:00
        N|Night|21:00|07:00
        OC|On call|17:00|08:00||3|5|yes""",
    "Staff": """Name|Skills|Hours a week|Groups|First day|Last day|Hourly cost|Agency row
        Alder|Senior|37.5
        Birch|Senior|30
        Cedar|Nurse|37.5|||2027-03-28
        Cedar|Nurse|20||2027-03-29
        Elm|Nurse|30|Days only
        Fir|Nurse|30
        Åsa|Nurse|24
        Agency 1|Nurse|||||45|yes""",
    "Skills": "Skill|Stands in for\nSenior|Nurse",
    "Cover": """Days|Shift|Skill|Minimum|Ideal|Maximum
        every day|AM, PM|Nurse|1|2
        Mon-Fri|SP|Nurse|0|1
        every day|N|Nurse|1||1 (high)
        Sat, Sun|OC|Senior|1""",
    "Absence codes": "Code|Name|Counts as|Hours|Private\nSTU|Study|leave|6|no",
    "Public holidays": "Date|Name|Hours\n2027-03-29|Easter Monday|7.5",
    "Rules": """Rule|Who|Shifts|Value|Priority|Days
        hours of rest|||11
        never works|Days only|N
        most in a row|||3|tier 1
        fewest hours in a week|Senior||30|high
        target days off|||2||Sat, Sun
        most shifts||N|2|low, squared
        never followed by||SP|AM|75
        fair nights""",
    "Requests": """Name|2027-03-23|2027-03-24|2027-03-26|2027-03-27|2027-03-30
        Alder|leave|leave||like off (tier 2)
        Birch|off 15:00-18:00|||like off (tier 2)|STU
        Elm||leave 08:00-12:00|AM+PM
        Fir|avoid N (75 points)||||like SP
        Agency 1|||N""",
    "Previous": "Name|2027-03-20|2027-03-21\nAlder|AM+OC|OC\nFir|N|N",
    "Habits": "Who|After|Shift|Points\neveryone|off|N|3",
    "Balances": "Name|Hours|Nights|Weekends\nAlder|4|1|0\nFir|-6|-1|1",
    "Weights": "What|Points\nwish|60",
}
EXAMS = {
    "Enrolments": "Student|Exam 1|Exam 2|Exam 3\n"
    + "\n".join(
        f"S{n:03}|{('ALG', 'BIO')[n % 2]}|{('LAW1', 'FILM', 'STAT')[n % 3]}|{('LAW2', 'CHEM', 'CHEM')[n % 3]}"  # noqa: E501
        for n in range(12)
    ),
    "Periods": "Date|Start|Minutes\n"
    + "\n".join(f"2027-05-{day}|{start}|180" for day in (10, 11) for start in ("09:00", "14:00")),
    "Exams": """Exam|Title|Minutes|Needs
        ALG|Algebra|120
        BIO|Biology|90
        LAW1|Contract|60
        LAW2|Tort|60
        FILM|Film|90
        STAT|Statistics|60
        CHEM|Chemistry|120|benches""",
    "Rooms": """Room|Seats|Reserved|Features|Group|Rows|Columns
        Hall|12|||North|3|4
        Lab|6||benches|South
        Annex|4||benches|North
        Quiet|2|yes|benches""",
    "Students": "Student|Extra time|Room|Rest breaks\nS001|25%|separate\nS002|||10 min",
    "Rules": """Rule|Exams|Rooms|Value|Priority
        one sitting|LAW1, LAW2||15 min
        no room|STAT|Online
        lead-in|FILM|Cinema|45 min
        keep to a group||||low
        neighbours differ||Hall||medium
        never back to back||||high""",
    "Weights": "Weight|Cost\nrooms opened|3",
    "Invigilators": """Invigilator|Role|Unavailable|Own exams|At own exams
        Ash|chief
        Bay||2027-05-11 pm|ALG|always
        Yew|chief
        Oak""",
    "Invigilation": "Rooms|At least|Needs\nHall|1|chief",
}


def workbook(path, sheets):
    pages = []
    for name, text in sheets.items():
        header, *rows = (line.strip().split("|") for line in text.splitlines())
        pages.append(Page(name, header, [row + [""] * (len(header) - len(row)) for row in rows]))
    write_book(Path(path), pages)


def research():
    boa.save_run(result := boa.solve(bakery(), evaluations=40), "own.run")
    result.trials().to_csv("trials.csv")
    boa.save_run(boa.solve(front(), evaluations=40), "front.run")
    saved = []
    with (
        patch("boa.search.solve.CHECKPOINT_SECONDS", 0),
        patch("boa.search.portfolio.ROUND_SECONDS", 0),
    ):
        boa.solve(seniors(), evaluations=300, checkpoint=saved.append)
    boa.save_run(saved[len(saved) // 2], "checkpoint.run")

    optimiser = boa.Optimiser(contents.OVEN, evaluations=20)
    for trial in optimiser.ask(8)[:6]:
        optimiser.tell(trial, None if trial["flux"] is None else abs(trial["oven"] - 220))
    optimiser.save("oven.optimiser")

    runs = [boa.solve(seniors(), method="boa", generations=8, seed=n, **QUICK) for n in range(3)]
    boa.save_run(runs[0], "published.run")
    write_patterns([*boa.find_patterns(runs), *boa.explain(result).patterns], "known.toml")
    merge_networks(runs).export("prior.xmlbif")
    boa.fit_network(result.trials()[["oven", "flux"]].astype(str)).export("fitted.bif")

    def waiting(policy, queue):
        return float(policy[queue,] != {"short": "Wait", "long": "Rush"}[queue])

    states = {"the queue": ["short", "long"]}
    boa.learn_policy(states, ["Wait", "Rush"], waiting, ["short", "long"] * 4).save("policy.toml")
    shutil.copy(built_in_rules("ward")["default"], "building-rules.toml")


def ward():
    workbook("ward.xlsx", WARD)
    files_of("ward", "roster")
    with opened("ward.xlsx") as record:
        record.do("read_published", path="roster.xlsx")
        record.do("change", sheet="staff", row="Åsa", name="Åse")
        record.do("absence", who="Fir", days="31 Mar to 1 Apr", words="sick")
        record.do("absence", who="Elm", days="2027-06-07", words="leave")
        record.do("request", who="Birch", days="2 Apr", words="like off (high)")
        record.do("solve", evaluations=60)
        record.do("book_agency", day="3 Apr", shift="AM", grade="Nurse")
        record.do("publish")
        record.do("next_month")
        record.do("solve", evaluations=60)
        record.do("workbook")
        record.do("type", who="Alder", days="6 Apr", words="AM+PM")
        record.do("undo")
    keep_record("ward")


def exams():
    workbook("exams.xlsx", EXAMS)
    files_of("exams", "timetable")
    with opened("exams.xlsx") as record:
        record.do("read_published", path="timetable.xlsx")
        record.do("pin", exam="ALG")
        record.do("add", sheet="rules", rule="room closed", rooms="Hall", date="2027-05-11")
        record.do("add", sheet="enrolments", student="S099", exam="BIO")
        record.do("solve", evaluations=60)
        record.do("publish")
        record.do("workbook")
        record.do("change", sheet="rooms", row="Lab", seats=8)
        record.do("undo")
    keep_record("exams")


def files_of(name, schedule):
    result = boa.solve(boa.load(f"{name}.xlsx"), evaluations=100, **QUICK)
    result.write(f"{schedule}.xlsx")
    result.write(f"{schedule}.csv")
    boa.save_run(result, f"{name}.run")


def keep_record(name):
    """Under a name that no command takes for the workbook's record, or would write to."""
    Path(f"{name}.xlsx.boa").rename("record")
    Path(f"{name}.xlsx.boa-copy").unlink()
    Path(f"{name} (to edit).xlsx").rename("to-edit.xlsx")
    Path("calendars").mkdir()
    for calendar in sorted(Path(f"{name} published/calendars").glob("*.ics"))[:3]:
        calendar.rename(Path("calendars", calendar.name))
    shutil.rmtree(f"{name} published")


def learning():
    rota, days = "EEELL--NN---EL-QQ---", [date(2027, 1, 4) + timedelta(n) for n in range(63)]
    names = "Alder Birch Cedar Elm Fir Hazel Larch Maple Oak Pine".split()  # noqa: SIM905
    rows = [[name, *(rota[(2 * n + d) % 20] for d in range(63))] for n, name in enumerate(names)]
    rows[3][10:14] = "HHHH"
    lines = [["Name", *map(str, days)], *rows]
    Path("past.csv").write_text("".join(",".join(row) + "\n" for row in lines), encoding="utf-8")
    answers = {("code", "H"): "leave", ("code", "Q"): "work 09:00-17:00", ("row", "Pine"): "left"}
    learned = boa.learn("past.csv", answers=answers, accept_guesses=True)
    learned.write("learned.xlsx")
    write_answers(Path("learned.answers.xlsx"), learned.checklist)
    boa.solve(boa.load("learned.xlsx"), evaluations=60, **QUICK).write("roster.csv")


def origin_elsewhere(name, inputs, of=Origin.of):
    """A record keeps the path of its first folder, which would be this machine's."""
    return replace(of(name, inputs), home="/stored")


def main(parts):
    project = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
    if (release := project["project"]["version"]) != this_release():
        sys.exit(f"Release {this_release()} is installed, and not {release}. Install boa again.")
    for part in parts or contents.PARTS:
        shutil.rmtree(folder := HERE / release / part, ignore_errors=True)
        folder.mkdir(parents=True)
        with chdir(folder), patch.object(Origin, "of", origin_elsewhere):
            globals()[part]()
        lines = (
            f"{json.dumps(name)}: {json.dumps(own, ensure_ascii=False)}"
            for name, own in contents.of(folder).items()
        )
        (folder / "contents.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
