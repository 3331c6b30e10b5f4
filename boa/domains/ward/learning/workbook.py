"""A learned ward as the sheets of next month's workbook."""

import re
from collections.abc import Sequence
from datetime import time

from boa.domains.ward.learning.codes import Meaning, shift_times
from boa.domains.ward.learning.learned import Learned
from boa.domains.ward.learning.past import LEAVE
from boa.domains.ward.learning.rows import EVERY_DAY, LearnedRule, days_in_words
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets import names as usual
from boa.domains.ward.sheets.kinds import Kind, Priority
from boa.model.words import counted
from boa.tables.pages import Cell, Page

_MOST_NAMES = 4
"""A rule for more people names a group, which the sheet Staff gives to each of them."""
_WEIGHTS = {
    "high rule": 500,
    "medium rule": 150,
    "hour of overtime": 10,
    "hour short": 4,
    "above ideal": 40,
}
"""A strong wish outweighs a few shifts too many or too few. Past loads were worked beside leave, so
they would overfill a month that has none yet: a shift short costs less than one above the ideal."""
_STEPS = [
    [
        "1. Check",
        "Read Rules and Cover. Each row gives its evidence. Change or delete what is wrong.",
    ],
    ["2. Fill in", "Write next month's leave and wishes in Requests."],
    ["3. Solve", "boa solve ward.xlsx --output roster.xlsx"],
]


class WorkbookLayout:
    def __init__(self, ward: Learned) -> None:
        self._ward, self._past = ward, ward.past
        self._skills: dict[str, tuple[str, ...]] = {}
        for person in ward.staff:
            for skill in person.skills:
                self._skills[skill] = (*self._skills.get(skill, ()), person.name)
        self._groups: dict[str, tuple[str, ...]] = {}

    def pages(self) -> list[Page]:
        rules, habits = self._rules(), self._habits()  # They name the groups that Staff lists.
        return [
            self._read_me(),
            self._settings(),
            self._staff(),
            self._shifts(),
            self._cover(),
            rules,
            habits,
            self._weights(),
            *self._absence_codes(),
            self._requests(),
            self._previous(),
        ]

    def _read_me(self) -> Page:
        return Page(
            "Read me",
            ["Step", "What to do"],
            [*_STEPS, *(["Note", notice] for notice in self._ward.notices)],
            title=f"Learned from {self._ward.describe()}",
        )

    def _settings(self) -> Page:
        ward = self._ward
        settings: list[list[Cell]] = [
            ["name", ward.name],
            ["first day", ward.dates[0]],
            ["last day", ward.dates[-1]],
            ["weekend", days_in_words(ward.sample.weekend)],
            ["habits", "yes"],
        ]
        return Page("Ward", ["Setting", "Value"], settings, title="The ward and its dates")

    def _staff(self) -> Page:
        in_hours = self._ward.staff[0].hours_a_week is not None
        rows: list[list[Cell]] = [
            [
                person.name,
                ", ".join(person.skills),
                person.hours_a_week if in_hours else person.shifts_a_week,
                ", ".join(group for group, who in self._groups.items() if person.name in who),
                person.evidence,
            ]
            for person in self._ward.staff
        ]
        load = "Hours a week" if in_hours else "Shifts a week"
        return Page(
            "Staff",
            ["Name", "Skills", load, "Groups", "Evidence"],
            rows,
            title="Who works here",
            notes=[f"{load} is what each usually worked, which may not be her contract."],
        )

    def _shifts(self) -> Page:
        rows: list[list[Cell]] = []
        for at, code in enumerate(self._past.codes, 1):
            ends: list[Cell] = [time(*divmod(end, 60)) for end in shift_times(code) or ()]
            evidence = f"worked {counted(int((self._past.cells == at).sum()), 'time')}"
            rows.append([code, "", *(ends or ["", ""]), "", "", evidence])
        return Page(
            "Shifts",
            ["Code", "Name", "Start", "End", "Paid hours", "Night", "Evidence"],
            rows,
            title="The shifts",
            notes=["Times may stay empty. Give them for calendars, and for rules about hours."],
            choices={5: ["yes", "no"]},
        )

    def _cover(self) -> Page:
        return Page(
            "Cover",
            ["Days", "Shift", "Skill", "Minimum", "Ideal", "Evidence"],
            [
                [row.when, row.shift, row.skill, row.minimum, row.ideal, row.evidence]
                for row in self._ward.cover
            ],
            title="How many people each shift needs",
            notes=["A row with a skill says how many of the shift's people must have it."],
            text_columns=(1,),
        )

    def _rules(self) -> Page:
        reason = "not learned: it keeps everyone's share of the work in line with her usual load"
        even_loads = LearnedRule(
            Kind.FAIR_SHIFTS, Priority.LOW, reason, self._ward.sample.codes[1:]
        )
        rows: list[list[Cell]] = [
            [
                rule.kind.value,
                self._who(rule.who, _group_name(rule)),
                ", ".join(rule.shifts),
                _value(rule),
                _days(rule.days),
                rule.priority.value,
                rule.evidence,
            ]
            for rule in (*self._ward.rules, even_loads)
        ]
        return Page(
            "Rules",
            ["Rule", "Who", "Shifts", "Value", "Days", "Priority", "Evidence"],
            rows,
            title="The rules",
            notes=[
                "A 'must' was never broken. A 'high' rule had rare exceptions, or less evidence."
            ],
            choices={0: list(Kind), 5: list(Priority)},
            text_columns=(1, 2),
        )

    def _habits(self) -> Page:
        return Page(
            "Habits",
            ["Who", "Days", "After", "Shift", "Points", "Evidence"],
            [
                [
                    self._who(habit.who),
                    _days(habit.days),
                    ", ".join(habit.after),
                    ", ".join(habit.shifts),
                    habit.points,
                    habit.evidence,
                ]
                for habit in self._ward.habits
            ],
            title="What this ward does seldom",
            notes=["Each costs a few points. To do without them all, set 'habits' to no on Ward."],
            text_columns=(0, 2, 3),
        )

    def _weights(self) -> Page:
        return Page(
            "Weights",
            ["What", "Points"],
            list(_WEIGHTS.items()),
            title="What each shortcoming costs",
            notes=[
                "Loads were learned, so they give way to rules and to the usual cover.",
                "Once Staff has the true contracts, delete this sheet.",
            ],
        )

    def _absence_codes(self) -> list[Page]:
        """Any code for leave may be one for sickness, so all of them are private."""
        taken = {word.casefold() for word in (*self._past.codes, *usual.DAY_OFF, *usual.LEAVE)}
        rows: list[list[Cell]] = []
        for code, meaning in self._past.absences.items():
            if code.casefold() not in taken:
                rows.append([code, meaning.value, "yes" if meaning is Meaning.LEAVE else "no"])
                taken.add(code.casefold())
        header = ["Code", "Counts as", "Private"]
        page = Page("Absence codes", header, rows, title="Your own codes for time off")
        return [page] if rows else []

    def _requests(self) -> Page:
        past, dates = self._past, self._ward.dates
        return Page(
            "Requests",
            ["Name", *dates],
            [
                [past.names[person], *("leave" * ((person, d) in past.leave_ahead) for d in dates)]
                for person in past.staying
            ],
            title="Leave, requests and fixed shifts",
            notes=[
                "Always kept:   leave (paid)   |   off (unavailable, unpaid)   |   a shift's code "
                "(pinned to it)",
                "Kept if possible:   like off   |   'like' or 'avoid' and a shift's code",
            ],
            grid=True,
        )

    def _previous(self) -> Page:
        past, first = self._past, self._ward.last_roster
        words = dict(enumerate(past.codes, OFF + 1)) | {LEAVE: "leave"}
        return Page(
            "Previous",
            ["Name", *past.dates[first:]],
            [
                [past.names[person], *(words.get(cell, "") for cell in past.cells[person, first:])]
                for person in past.staying
            ],
            title="The previous roster",
            notes=["Runs, rest and fairness carry on from it."],
            grid=True,
        )

    def _who(self, names: tuple[str, ...], group: str = "") -> str:
        for word, members in (self._skills | self._groups).items():
            if members == names:
                return word
        if len(names) > _MOST_NAMES and group:
            taken = {w.casefold() for w in (*self._skills, *self._groups, *self._past.names)}
            while group.casefold() in taken:
                group = f"also {group}"
            self._groups[group] = names
            return group
        return ("; " if any("," in name for name in names) else ", ").join(names) or "everyone"


def _value(rule: LearnedRule) -> Cell:
    if isinstance(rule.value, tuple):
        return "off then " * rule.days_off_between + ", ".join(rule.value)
    return rule.value


def _days(days: Sequence[int]) -> str:
    return "" if days == EVERY_DAY else days_in_words(days)


def _group_name(rule: LearnedRule) -> str:
    """Such as "never N", "hardly ever N" or "off Sat Sun"."""
    shifts = " or ".join(rule.shifts)
    if rule.kind is Kind.ALWAYS:
        words = f"{shifts or 'works'} {_days(rule.days)}"
    elif rule.kind is not Kind.NEVER:
        words = f"shares {shifts or 'weekends'}"
    elif rule.days != EVERY_DAY:
        words = f"{'' if rule.priority is Priority.MUST else 'mostly'} off {_days(rule.days)}"
    else:
        words = f"{'never' if rule.priority is Priority.MUST else 'hardly ever'} {shifts}"
    return re.sub(r"[,;| ]+", " ", words).strip()
