"""A synthetic exam session, as a workbook that explains itself."""

import random
from datetime import date, time, timedelta
from pathlib import Path

from boa.domains.exam.invigilation.example import example_pages
from boa.domains.exam.sheets.rules import FORMS
from boa.domains.exam.sheets.weights import DEFAULTS
from boa.tables.pages import Cell, Page
from boa.tables.writing import write_book

DATES = [date(2027, 5, 10) + timedelta(day) for day in range(12) if day % 7 < 5]

# Each subject has three exams in the first year, and three in the second.
_SUBJECTS = {
    "BIO": "Cells, Genetics, Ecology, Physiology, Microbiology, Evolution",
    "CHE": "Atoms and bonds, Organic chemistry, Analysis, Kinetics, Spectroscopy, Synthesis",
    "COM": "Programming, Logic, Computer systems, Algorithms, Databases, Networks",
    "ECO": "Microeconomics, Macroeconomics, Accounting, Econometrics, Trade, Public finance",
    "HIS": "The ancient world, The Middle Ages, Sources, Empires, Revolutions, Modern Asia",
    "MAT": "Calculus, Linear algebra, Probability, Real analysis, Groups, Optimisation",
}
_COMMON_EXAM = "STA100"
_STUDENTS_IN_YEAR = 180
_ROOMS: list[list[Cell]] = [
    ["Great Hall", 140, "no", "access", "", "", ""],
    ["Sports Hall", 90, "no", "", "", "", ""],
    ["Computer Lab", 70, "no", "access, computers", "", "", ""],
    ["Seminar Room", 30, "no", "access", "", "", ""],
    ["Quiet Room", 8, "yes", "access", "", "", ""],
    ["Office", 1, "yes", "", "", "", ""],
]
_NEEDS: list[list[Cell]] = [
    ["S1007", "25%", "", "", "", ""],
    ["S1033", "25%", "separate", "", "", ""],
    ["S1090", "", "separate", "", "10 min an hour", ""],
    ["S1142", "30 min", "own", 1, "", ""],
    ["S2015", "25%", "", 1, "", ""],
    ["S2064", "15 min", "separate", "", "", ""],
    ["S2120", "", "", "", "", "access"],
]
_RULE_HEADINGS = ["Rule", "Exams", "Date", "Start", "Rooms", "Value", "Students", "Priority"]


def _rule(kind: str, exams: str = "", notes: str = "", **others: Cell) -> list[Cell]:
    typed = {"rule": kind, "exams": exams, **others}
    return [*(typed.get(heading.lower(), "") for heading in _RULE_HEADINGS), notes]


_RULES = [
    _rule("most exams a day", value=2),
    _rule("most exams", value="2 in 24 hours"),
    _rule("never back to back", priority="medium"),
    _rule("same time", "HIS103, HIS203", "They have questions in common"),
    _rule("different time", "BIO101, BIO201", "One examiner attends both"),
    _rule("before", "MAT101", value="MAT102, MAT103"),
    _rule("only in periods", _COMMON_EXAM, "Early, for the marking", date=DATES[1], start=time(9)),
    _rule("only in periods", "CHE202", "The second week", date=f"{DATES[5]} to {DATES[9]}"),
    _rule("not in periods", "all", "No Friday afternoons", date="Fri", start=time(14)),
    _rule("early", "HIS202", "Essays take long to mark", priority="low"),
    _rule("only in rooms", "COM102, COM202", rooms="Computer Lab"),
    _rule("apart in rooms", "COM102, COM202", "On laptops", rooms="Quiet Room, Office"),
    _rule("not in rooms", "ECO103", "It needs large desks", rooms="Sports Hall"),
    _rule("room to itself", "HIS101", "A recording is played"),
    _rule("room closed", notes="A concert", date=DATES[7], rooms="Great Hall"),
    _rule("student unavailable", date=DATES[3], students="S2101"),
]
_STEPS = [
    ["1. Fill in", "Go through the sheets, and put your session in place of this synthetic one."],
    ["2. Solve", "boa solve exams.xlsx --output timetable.xlsx"],
    ["3. Check your edits", "boa check exams.xlsx timetable.xlsx"],
    [
        "4. Re-plan",
        "boa solve exams.xlsx --published timetable.xlsx --from 2027-05-17 --output new.xlsx",
    ],
    ["5. Print for exam day", "boa exam-day exams.xlsx timetable.xlsx --output papers"],
    ["Needed", "Enrolments and Periods. Delete any other sheet that you have no use for."],
]


def write_example(path: Path, seed: int = 0) -> None:
    """The seed chooses the enrolments and the lengths of the exams."""
    chance = random.Random(seed)
    guide = Page(
        "Read me",
        ["Step or rule", "What to do, or what it means"],
        [*_STEPS, *([f"Rule: {kind}", form.about] for kind, form in FORMS.items())],
        title="From this workbook to an exam timetable",
    )
    write_book(
        path,
        [
            guide,
            _enrolments(chance),
            _exams(chance),
            *_places(),
            *_demands(),
            *example_pages(DATES),
        ],
    )


def _enrolments(chance: random.Random) -> Page:
    rows: list[list[Cell]] = []
    for year in 1, 2:
        for number in range(1, _STUDENTS_IN_YEAR + 1):
            major = list(_SUBJECTS)[number % len(_SUBJECTS)]
            minor = chance.choice([subject for subject in _SUBJECTS if subject != major])
            exams = [f"{major}{year}0{paper}" for paper in (1, 2, 3)]
            exams += [f"{minor}{year}01", *[_COMMON_EXAM] * (year == 1)]
            rows += [[f"S{year}{number:03}", exam] for exam in exams]
    return Page(
        "Enrolments",
        ["Student", "Exam"],
        rows,
        title="Who sits what",
        notes=["A row for each student and exam. Paste your own export over these."],
        text_columns=(0, 1),
    )


def _exams(chance: random.Random) -> Page:
    rows: list[list[Cell]] = [
        [
            f"{subject}{1 + at // 3}0{1 + at % 3}",
            chance.choice([90, 120, 120, 180]),
            title,
            "computers" * (title == "Databases"),
        ]
        for subject, titles in _SUBJECTS.items()
        for at, title in enumerate(titles.split(", "))
    ]
    return Page(
        "Exams",
        ["Exam", "Minutes", "Title", "Needs"],
        [*rows, [_COMMON_EXAM, 120, "Statistics for all", ""]],
        title="How long each exam is",
        notes=["Without this sheet, every exam takes a whole period."],
    )


def _places() -> list[Page]:
    daily = (time(9), 225), (time(14), 150)
    return [
        Page(
            "Periods",
            ["Date", "Start", "Minutes"],
            [[day, start, minutes] for day in DATES for start, minutes in daily],
            title="When exams may be held",
            notes=[
                "Extra time may run past the end. Add a column Cost to have some periods avoided."
            ],
            text_columns=(),
        ),
        Page(
            "Rooms",
            ["Room", "Seats", "Reserved", "Features", "Group", "Campus", "Cost"],
            _ROOMS,
            title="Where exams may be held",
            notes=[
                "Exams share rooms, and one is split over several when it has to be.",
                "A reserved room is kept for students who need a separate room or their own.",
                "Features meet the Needs of exams and students. A split exam stays in one group.",
            ],
            choices={2: ["yes", "no"]},
        ),
    ]


def _demands() -> list[Page]:
    return [
        Page(
            "Students",
            ["Student", "Extra time", "Room", "Most exams a day", "Rest breaks", "Needs"],
            _NEEDS,
            title="Students with special arrangements",
            notes=[
                "List only these students. Write extra time like 25% or 30 min.",
                "Room: 'separate' is shared with others who need one, and 'own' with nobody.",
            ],
            choices={2: ["shared", "separate", "own"]},
            text_columns=(0, 1),
        ),
        Page(
            "Rules",
            [*_RULE_HEADINGS, "Notes"],
            _RULES,
            title="The rules",
            notes=[
                "The sheet 'Read me' says what each rule means.",
                "Every row is kept, unless its Priority makes it a wish: high, medium or low.",
                "Put commas between several exams, dates, starts, rooms or students.",
            ],
            choices={0: list(FORMS)},
            text_columns=(1, 4, 6),
        ),
        Page(
            "Weights",
            ["Weight", "Cost", "For"],
            [[weight, cost, meaning] for weight, (cost, meaning) in DEFAULTS.items()],
            title="What matters most",
            notes=["boa looks for the lowest sum. Raise a cost to get less of that thing."],
        ),
    ]
