"""A learned ward as the sheets of next month's workbook."""

import re
from collections.abc import Sequence
from datetime import time, timedelta

import numpy as np

from boa.domains.ward.learning.codes import Meaning
from boa.domains.ward.learning.cover import give, steadiness
from boa.domains.ward.learning.learned import Learned
from boa.domains.ward.learning.past import LEAVE
from boa.domains.ward.learning.rows import EVERY_DAY, LearnedRule, days_in_words
from boa.domains.ward.learning.style import kept_days
from boa.domains.ward.model import OFF
from boa.domains.ward.sheets import names as usual
from boa.domains.ward.sheets.kinds import Kind, Priority
from boa.domains.ward.sheets.period import WEEK
from boa.domains.ward.sheets.problem import SheetWard
from boa.domains.ward.sheets.reader import read_spec
from boa.domains.ward.sheets.style import NOT_KNOWN, OTHER_FAMILY
from boa.domains.ward.style.precedents import AWAY, REACH
from boa.model.errors import InputError
from boa.model.words import counted
from boa.tables.book import Book
from boa.tables.pages import Cell, Page, plain
from boa.tables.times import MINUTES_IN_DAY, WEEKDAYS

_MOST_NAMES = 4
"""A rule for more people names a group, which the sheet Staff gives to each of them."""
_WEIGHTS = {"high rule": 500, "medium rule": 40, "hour of overtime": 10, "hour short": 4}
"""A strong wish outweighs a few shifts too many or too few."""
_LEAST_PULL = 3
"""The points for a place off the ideal, on a ward whose numbers are never the same."""
_STEPS = [
    [
        "1. Check",
        "Read Rules and Cover. Each row gives its evidence. Change or delete what is wrong.",
    ],
    ["2. Fill in", "Write next month's leave and wishes in Requests."],
    ["3. Solve", "boa solve ward.xlsx --output roster.xlsx"],
]


def workbook_pages(ward: Learned) -> list[Page]:
    """The rosters have shown that each name is a person's and each code a shift. So whatever the
    workbook would be asked is answered on its sheet Confirmed.
    """
    pages = _Layout(ward).pages()
    book = _book([page for page in pages if page.name not in ("Style", "Precedents")])
    try:
        read_spec(book)
    except InputError:
        if not book.claims:
            raise
        pages.append(Page("Confirmed", ["As in the past rosters"], [[c] for c in book.claims]))
    return pages


def problem_of(pages: Sequence[Page]) -> SheetWard:
    return SheetWard(read_spec(_book(pages)))


def _book(pages: Sequence[Page]) -> Book:
    tables: dict[str, object] = {
        page.name: {
            plain(name): [plain(row[at]) for row in page.rows]
            for at, name in enumerate(page.header)
        }
        for page in pages
        if page.rows
    }
    confirmed = [plain(row[0]) for page in pages if page.name == "Confirmed" for row in page.rows]
    return Book.from_tables(tables | {"Confirmed": confirmed or None})


class _Layout:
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
            self._style(),
            self._weights(),
            *self._absence_codes(),
            self._requests(),
            self._previous(),
            self._precedents(),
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
                person.leave_day_hours,
                ", ".join(group for group, who in self._groups.items() if person.name in who),
                person.evidence,
            ]
            for person in self._ward.staff
        ]
        load = "Hours a week" if in_hours else "Shifts a week"
        return Page(
            "Staff",
            ["Name", "Skills", load, "Leave day hours", "Groups", "Evidence"],
            rows,
            title="Who works here",
            notes=[f"{load} is what each usually worked, which may not be her contract."],
        )

    def _shifts(self) -> Page:
        rows: list[list[Cell]] = []
        for at, shift in enumerate(self._past.shifts, 1):
            ends: list[Cell] = [
                time(*divmod(end % MINUTES_IN_DAY, 60)) for end in shift.times or ()
            ]
            night = "yes" * (shift.is_night and not shift.times)
            family = self._past.codes[shift.family - 1] * (shift.family != at)
            held = ", ".join(
                self._past.codes[own - 1] for own in self._past.held[at - 1] if own != at
            )
            evidence = f"worked {counted(int((self._past.cells == at).sum()), 'time')}"
            rows.append(
                [shift.code, "", *(ends or ["", ""]), "", night, family, held or "none", evidence]
            )
        return Page(
            "Shifts",
            [
                "Code",
                "Name",
                "Start",
                "End",
                "Paid hours",
                "Night",
                "Role of",
                "Counts as",
                "Evidence",
            ],
            rows,
            title="The shifts",
            notes=["Times may stay empty. Give them for calendars, and for rules about hours."],
            choices={5: ["yes", "no"]},
        )

    def _cover(self) -> Page:
        return Page(
            "Cover",
            ["Days", "Shift", "Skill", "Minimum", "Ideal", "Maximum", "Evidence"],
            [
                [row.when, row.shift, row.skill, row.minimum, row.ideal, row.maximum, row.evidence]
                for row in self._ward.cover
            ],
            title="How many people each shift needs",
            notes=["A row with a skill says how many of the shift's people must have it."],
            text_columns=(1,),
        )

    def _rules(self) -> Page:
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
            for rule in self._ward.rules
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

    def _style(self) -> Page:
        return Page(
            "Style",
            ["Same", "Weight"],
            [[row.same, row.weight] for row in self._ward.style],
            title="What this ward's planner goes by",
            notes=[
                "Her options are the weeks on Precedents that followed on from days like her own.",
                "The higher a weight, the more that kind of likeness counts.",
            ],
        )

    def _precedents(self) -> Page:
        past, (people, cells) = self._past, kept_days(self._ward.sample)
        first = past.dates[-cells.shape[1]]
        ends = first.weekday(), WEEK - 1 - past.dates[-1].weekday()
        weeks = np.pad(cells, ((0, 0), ends), constant_values=AWAY).reshape(len(people), -1, WEEK)
        words = np.array(["", *past.codes, NOT_KNOWN], object)
        return Page(
            "Precedents",
            ["Name", "Week", *WEEKDAYS],
            [
                [past.names[person], first + timedelta(WEEK * at - ends[0]), *words[week]]
                for person, own in zip(people, weeks, strict=True)
                for at, week in enumerate(own)
                if (week != AWAY).any()
            ],
            title="The weeks that the style is counted from",
            notes=["Correct or delete any week that should not come back."],
            text_columns=(0, *range(2, 2 + WEEK)),
        )

    def _weights(self) -> Page:
        """The steadier cover has been, whoever was away, the more it counts against the style."""
        steady = steadiness(self._ward.sample, list(self._ward.cover))
        pull = round(_LEAST_PULL + 2 * OTHER_FAMILY[1] * steady**6 * (1 - give(self._ward.sample)))
        weights = _WEIGHTS | {"below ideal": pull, "above ideal": pull}
        if self._ward.is_on_rota:
            weights |= {"hour of overtime": 1, "hour short": 1}  # A rota evens them out in time.
        return Page(
            "Weights",
            ["What", "Points"],
            list(weights.items()),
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
                rows.append([code, meaning.value, "no" if meaning is Meaning.OFF else "yes"])
                taken.add(code.casefold())
        header = ["Code", "Counts as", "Private"]
        page = Page("Absence codes", header, rows, title="Your own codes for time off")
        return [page] if rows else []

    def _requests(self) -> Page:
        past, dates = self._past, self._ward.dates
        dates = tuple(sorted({*dates, *(when for _, when in past.leave_ahead)}))
        ahead = dict.fromkeys(past.away_ahead, "off") | dict.fromkeys(past.leave_ahead, "leave")
        return Page(
            "Requests",
            ["Name", *dates],
            [
                [past.names[person], *(ahead.get((person, when), "") for when in dates)]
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
        """It reaches as far back as the style looks."""
        past = self._past
        first = max(0, min(self._ward.last_roster, len(past.dates) - REACH))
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
    if rule.kind is Kind.BARRED_PATTERN and isinstance(rule.value, tuple):
        return " then ".join(rule.value)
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
