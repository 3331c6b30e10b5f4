"""The sheet Rules. `FORMS` has every kind of row: its cells, its meaning, and how it is read."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, pairwise, product
from types import MappingProxyType
from typing import NamedTuple, TypeVar

import numpy as np

from boa.domains.exam.entities import FAR_SPLIT_COST
from boa.domains.exam.model import Exam, Room
from boa.domains.exam.policy import (
    MUST,
    NEIGHBOURS,
    Absence,
    Closure,
    Limit,
    Neighbours,
    PeriodWish,
    Regulations,
    RoomWish,
    Rule,
    Spacing,
    Tie,
    TieKind,
    Travel,
)
from boa.domains.exam.sheets.basics import START_HEADINGS, as_typed, length
from boa.domains.exam.sheets.cross_listing import ONE_PAPER, ONE_SITTING
from boa.domains.exam.sheets.people import DAILY_LIMIT
from boa.domains.exam.sheets.rule_cells import RuleCells, limit
from boa.domains.exam.sheets.weights import Weight
from boa.domains.exam.words import in_full
from boa.model.arrays import Array
from boa.tables import cells
from boa.tables.book import Book
from boa.tables.cells import quoted
from boa.tables.table import Column, Row

MAX_RULES = 20_000
MAX_TIES = 200_000
MAX_GENERAL_RULES = 20
"""Of the rules about every student's exams, each of which costs as much work as clashes do."""
_LONGEST_LEAD_IN = 4 * 60
_NO_ROOM, _LEAD_IN, _ONE_GROUP = "no room", "lead-in", "keep to a group"
_BETWEEN_PAPERS = "before", "immediately after", "least gap"
_LOW_BY_DEFAULT = "early", _ONE_GROUP

_Kind = TypeVar("_Kind")


class RulesSheet:
    """What the rows ask of the exams, students, periods and rooms that `read` knows.

    Every row must hold, unless its priority makes it a wish.
    """

    def __init__(self, rows: Sequence[Row], read: RuleCells) -> None:
        self.read = read
        self.ties: list[Tie] = []
        self.daily_limit: int | None = None
        self.overrun: float = read.costs[Weight.OVERRUN]
        exams, periods, rooms = len(read.papers), len(read.periods), len(read.rooms)
        self._may_sit = np.ones((exams, periods), bool)
        self._may_use, self._may_use_apart = np.ones((2, exams, rooms), bool)
        self._barred, self._opened = np.zeros((2, exams, rooms), bool)
        self._has_fixed_rooms, self._has_apart_rooms = np.zeros((2, exams), bool)
        self._sharing_costs = np.zeros(exams)
        self._closed = np.zeros((rooms, periods), bool)
        self._rules: list[Rule] = []
        self._travel: dict[tuple[str, str], tuple[Travel, Row]] = {}
        self._general_rules = 0
        self._group_costs = np.full(exams, FAR_SPLIT_COST)
        self._lead_ins = np.zeros(exams, int)
        self.venues: dict[int, str] = {}
        """By exam that takes no room: where its students go, if the row says."""
        self.lead_in_venues: dict[int, str] = {}
        self._rows: dict[tuple[str, int], Row] = {}
        for row in rows if exams else ():
            if row.sound:
                self.row, self.cost = row, read.cost_of(row)
                self.exams = [] if row["rule"] in (ONE_PAPER, ONE_SITTING) else read.exams_in(row)
                if self._suits_its_sittings():
                    FORMS[row["rule"]].read(self)
        for row in rows if self.venues else ():
            if row["rule"] in ("only in rooms", "apart in rooms", "same room"):
                for exam in sorted(read.exams_named(row) & self.venues.keys())[:1]:
                    name, place = read.papers[exam].name, self._rows[_NO_ROOM, exam].place
                    row.fault("exams", f"{quoted(name)} takes no room, by {place}. Keep one rule.")

    @property
    def policy(self) -> Regulations:
        def of(kind: type[_Kind]) -> tuple[_Kind, ...]:
            return tuple(rule for rule in self._rules if isinstance(rule, kind))

        travel = tuple(travel for travel, _ in self._travel.values())
        rules = of(Spacing), of(Limit), of(Absence), of(Closure), travel
        return Regulations(
            *rules, of(PeriodWish), of(RoomWish), allows_clashes=True, neighbours=of(Neighbours)
        )

    def applied_to_exam(self, number: int, exam: Exam) -> Exam:
        periods, rooms, apart = (
            table[number] for table in (self._may_sit, self._may_use, self._may_use_apart)
        )
        sharing_cost = float(self._sharing_costs[number])
        return exam._replace(
            periods=None if periods.all() else _members(periods),
            rooms=_members(rooms) if self._has_fixed_rooms[number] else None,
            barred_rooms=_members(self._barred[number]),
            apart_rooms=_members(apart) if self._has_apart_rooms[number] else None,
            opened_rooms=_members(self._opened[number]),
            alone=sharing_cost == MUST,
            sharing_cost=0 if sharing_cost == MUST else sharing_cost,
            group_cost=float(self._group_costs[number]),
            roomless=number in self.venues,
            lead_in=int(self._lead_ins[number]),
        )

    def applied_to_room(self, number: int, room: Room) -> Room:
        return room._replace(
            closed=_members(self._closed[number]),
            opening_cost=room.opening_cost + self.read.costs[Weight.OPENED],
        )

    def tie(self, kind: TieKind, minutes: int = 0) -> None:
        row, exams = self.row, self.exams
        if len(exams) < 2 and row.sound and self.read.names_one_exam(row):
            row.fault("exams", "Name two or more exams, with commas between them.")
        # If each is like the next then all are alike. But a wish is paid for by the pair.
        chained = kind in ("same", "same room") and self.cost == MUST
        if self._has_space(len(exams) * (1 if chained else len(exams))):
            pairs = pairwise(exams) if chained else combinations(exams, 2)
            self.ties += [Tie(a, kind, b, self.cost, minutes) for a, b in pairs]

    def order(self, kind: TieKind) -> None:
        others = self.read.exams_in(self.row, "value")
        if others and others == self.exams:
            self.row.fault("value", "An exam cannot come before itself. Name other exams here.")
        if self._has_space(len(self.exams) * len(others)):
            pairs = product(self.exams, others) if kind == "before" else product(others, self.exams)
            self.ties += [Tie(a, kind, b, self.cost) for a, b in pairs if a != b]

    def state_fact(self) -> None:
        """For exams that are one, this is all: `find_papers` has joined them already."""
        if self.cost != MUST:
            said = f"'{self.row['rule']}' is a fact, so it cannot be a wish. Empty this cell."
            self.row.fault("priority", said)

    def take_no_room(self) -> None:
        self.venues |= self._venue()

    def lead_in(self) -> None:
        """The exams of one row share their lead-in. Those of another wait for its place."""
        place = self.row.typed("rooms").casefold()
        others = [exam for exam, own in self.lead_in_venues.items() if own.casefold() == place]
        self.lead_in_venues |= self._venue()
        if self._has_space(len(others) * len(self.exams)):
            self.ties += [Tie(a, "lead-in", b) for a, b in product(others, self.exams)]
        self._lead_ins[self.exams] = minutes = self.row.read("value", length) or 0
        if self.row.sound and not 0 < minutes <= _LONGEST_LEAD_IN:
            self.row.fault("value", "A lead-in takes from 1 minute to 4 hours. Correct this.")

    def keep_to_a_group(self) -> None:
        row = self.row
        if (cost := self.read.cost_of(row, self.read.costs[Weight.LOW])) == MUST:
            said = "Without this row, a split across groups is the last resort"
            row.fault("priority", f"'{_ONE_GROUP}' is a wish. {said}, so delete it.")
        elif len({room.group for room in self.read.rooms}) < 2:
            row.fault("rule", "It takes two groups of rooms. See 'group' on the rooms sheet.")
        else:
            self._group_costs[self.exams if row["exams"] else slice(None)] = cost

    def mix_papers(self) -> None:
        if not self.read.rooms:
            self.row.fault("rule", "It takes rooms with seats. Add a sheet 'rooms'.")
        every = np.array([not room.reserved for room in self.read.rooms])
        rooms = self.read.rooms_in(self.row) if self.row["rooms"] else every
        self._rules.append(Neighbours(_members(rooms), self.cost))

    def keep_to_periods(self, inside: bool) -> None:
        kept = self.read.periods_in(self.row) == inside
        if self.cost == MUST:
            self._narrow(self._may_sit, kept, "period")
        else:
            self._wish_for_periods(self.cost, ~kept)

    def hold_early(self) -> None:
        if (cost := self.read.cost_of(self.row, self.read.costs[Weight.LOW])) == MUST:
            self.row.fault("priority", "'early' is a wish. For a last date, use 'only in periods'.")
        else:
            days = np.unique([period.day for period in self.read.periods], return_inverse=True)[1]
            self._wish_for_periods(cost, days)

    def keep_to_rooms(self, apart: bool | None) -> None:
        """Those who sit `apart`, or the others. With None, everybody keeps out of the rooms."""
        exams, rooms = self.exams, self.read.rooms_in(self.row)
        kept = ~rooms if apart is None else rooms
        if self.cost < MUST:
            wish = RoomWish(self.row["rule"], tuple(exams), _members(~kept), self.cost, apart)
            self._rules.append(wish)
            self._opened[exams] |= rooms & (apart is False)
        elif apart:
            self._has_apart_rooms[exams] = True
            self._narrow(self._may_use_apart, kept, "room apart")
        else:
            self._has_fixed_rooms[exams] |= apart is False
            self._barred[exams] |= rooms & (apart is None)
            self._narrow(self._may_use, kept, "room")

    def keep_alone(self) -> None:
        for exam in self.exams:
            self._sharing_costs[exam] = self.read.sum_of(self._sharing_costs[exam], self.cost)

    def close(self) -> None:
        rooms, spans = self.read.rooms_in(self.row), self.read.spans_in(self.row)
        self._rules.append(Closure(_members(rooms), spans, self.cost))
        for number, period in enumerate(self.read.periods if self.cost == MUST else ()):
            begins = period.start or 0
            if any(start <= begins and begins + period.minutes <= end for start, end in spans):
                self._closed[rooms, number] = True

    def allow_travel(self) -> None:
        """A row that names campuses replaces, for those, one that names none."""
        row, campuses = self.row, sorted({room.campus for room in self.read.rooms} - {""})
        named = row.read("rooms", cells.listing(cells.choice(campuses, "a campus")))
        if row.sound and len(named or campuses) < 2:
            said = "It takes two campuses. See 'campus' on the rooms sheet."
            row.fault("rooms" if named else "rule", said)
        minutes = row.read("value", length)
        for pair in combinations(sorted(named or campuses), 2) if row.sound else ():
            _, earlier = self._travel.get(pair, (None, None))
            if earlier and (earlier["rooms"] is None) == (named is None):
                time = f"The time between {quoted(pair[0])} and {quoted(pair[1])}"
                row.fault("rule", f"{time} is in {earlier.place} too. Keep one.")
                return
            if named or not earlier:
                self._travel[pair] = Travel(pair, minutes, self.cost), row

    def limit_days(self) -> None:
        students, most = self._students(), self.row.read("value", DAILY_LIMIT)
        if most and students is None and self.cost == MUST:
            self.daily_limit = min(most, self.daily_limit or most)
        elif most:
            self._rules.append(Limit(most, students=students, cost=self.cost))

    def limit(self) -> None:
        students = self._students()
        if typed := self.row.read("value", limit):
            self._rules.append(Limit._make((*typed, students, self.cost)))

    def space(self, minutes: int | None = None) -> None:
        students = self._students()
        if minutes != 0:
            self._rules.append(Spacing(minutes, students, self.cost))

    def leave_gap(self) -> None:
        row, minutes = self.row, self.row.read("value", length) or 0
        if row["exams"] is None:
            self.space(minutes)
        elif row["students"] is None:
            self.tie("gap", minutes)
        else:
            row.fault("students", "'least gap' takes exams or students, but not both. Empty one.")

    def excuse_students(self) -> None:
        if (students := self.read.students_in(self.row)) is None:
            self.row.fault("students", "For all students, use the rule 'not in periods'.")
        spans = self.read.spans_in(self.row)
        self._rules.append(Absence(students or frozenset(), spans, self.cost))

    def end_within_period(self) -> None:
        self.overrun = self.read.sum_of(self.overrun, self.cost)

    def _suits_its_sittings(self) -> bool:
        """The papers of a sitting are one exam, so no rule can be for just them, or part them."""
        row, rule = self.row, self.row["rule"]
        for sitting, named in self.read.parts_named(row):
            said = f"{in_full(quoted(part.name) for part in sitting.parts)} are in one sitting"
            if rule in _BETWEEN_PAPERS and len(named) > 1 and len(self.exams) == 1:
                mend = "Delete one of the two rows."
                row.fault("exams", f"{said}, whose row gives their order and break. {mend}")
                return False
            if rule in (_NO_ROOM, _LEAD_IN) and len(named) < len(sitting.parts):
                row.fault("exams", f"{said}, so '{rule}' holds for all or none. Name them all.")
                return False
        return True

    def _venue(self) -> dict[int, str]:
        """By exam: the place under Rooms, which is none of the rooms that boa books."""
        row, venue = self.row, self.row.typed("rooms")
        self.state_fact()
        if any(venue.casefold() == room.name.casefold() for room in self.read.rooms):
            said = f"{quoted(venue)} is on the rooms sheet, but '{row['rule']}' books no room"
            row.fault("rooms", f"{said}. Name another place, or take it off that sheet.")
        for exam in self.exams:
            if (earlier := self._rows.setdefault((row["rule"], exam), row)) is not row:
                name = quoted(self.read.papers[exam].name)
                row.fault("exams", f"{earlier.place.capitalize()} is for {name} too. Keep one.")
                break
        return dict.fromkeys(self.exams, venue)

    def _students(self) -> frozenset[int] | None:
        students = self.read.students_in(self.row)
        self._general_rules += students is None
        if students is None and self._general_rules > MAX_GENERAL_RULES:
            self.row.fault("rule", f"The limit is {MAX_GENERAL_RULES} such rules for all students.")
        return students

    def _has_space(self, pairs: int) -> bool:
        if len(self.ties) + pairs > MAX_TIES:
            self.row.fault("exams", f"The limit is {MAX_TIES:,} pairs of exams in all. Name fewer.")
        return self.row.sound

    def _wish_for_periods(self, price: float, times: Array) -> None:
        costs = tuple(times.astype(float).tolist())
        self._rules.append(PeriodWish(self.row["rule"], tuple(self.exams), costs, price))

    def _narrow(self, allowed: Array, kept: Array, what: str) -> None:
        if not self.row.sound:
            return
        before = allowed[self.exams]
        allowed[self.exams] = after = before & kept
        for place in np.flatnonzero(before.any(axis=1) & ~after.any(axis=1))[:1]:
            name = self.read.papers[self.exams[place]].name
            self.row.fault(
                "rule",
                f"With the rows above, this leaves {quoted(name)} no {what}. "
                "Every row must hold, so put alternatives in one cell, with commas between them.",
            )


class RuleForm(NamedTuple):
    needs: tuple[str, ...]
    read: Callable[[RulesSheet], None]
    about: str
    takes: tuple[str, ...] = ()
    """The cells that it may have as well. If they are `_WHEN`, it needs one of them."""
    example: Mapping[str, str] = MappingProxyType({})
    detail: str = ""


_EXAMS, _VALUE, _ROOMS, _WHO = ("exams",), ("value",), ("rooms",), ("students",)
_WHEN = ("date", "start")
# fmt: off
FORMS = {
    "same time": RuleForm(_EXAMS, lambda sheet: sheet.tie("same"),
        "The exams are all in one period.", example={"exams": "HIS103, HIS203"},
        detail="As a wish, it is paid for each pair of exams, like every rule between exams."),
    "different time": RuleForm(_EXAMS, lambda sheet: sheet.tie("different"),
        "No two of the exams are at one time.", example={"exams": "BIO101, BIO201"}),
    "before": RuleForm(_EXAMS + _VALUE, lambda sheet: sheet.order("before"),
        "The exams come before those under Value.",
        example={"exams": "MAT101", "value": "MAT102, MAT103"}),
    "immediately after": RuleForm(_EXAMS + _VALUE, lambda sheet: sheet.order("next"),
        "The exams are in the period after the exam under Value, on its day.",
        example={"exams": "FRE2", "value": "FRE1"},
        detail="`never back to back` and `least gap` for all students do not apply between them. "
        "A row that names a student still does."),
    ONE_PAPER: RuleForm(_EXAMS, RulesSheet.state_fact,
        "The codes are cross-listed: they are one exam.", example={"exams": "MAT301, PHY305"},
        detail="It is named like `MAT301/PHY305`, and a rule or a timetable may use any of its "
        "codes. They must have the same minutes. A student with two of the codes sits it once."),
    ONE_SITTING: RuleForm(_EXAMS, RulesSheet.state_fact,
        "The papers follow each other in one period and in the same seats. A Value is the break.",
        _VALUE, {"exams": "LAW1, LAW2", "value": "15 min"},
        "They are sat in the order that you write them. For the rules they are one exam, named "
        "like `LAW1+LAW2`, which keeps all its students for its whole length. Each student is "
        "told the times of their own papers. Extra time in one delays that student's next."),
    _LEAD_IN: RuleForm(_EXAMS + _VALUE + _ROOMS, RulesSheet.lead_in,
        "The students spend so long before the period in another place, as for a film.",
        example={"exams": "FIL200", "value": "45 min", "rooms": "Cinema"},
        detail="That time counts for clashes, gaps and absences, and is in calendars and papers. "
        "The place is not on the sheet Rooms, and gets invigilators as a room does by default. "
        "Exams of one row may be there together, but those of two rows never overlap."),
    "only in periods": RuleForm(_EXAMS, lambda sheet: sheet.keep_to_periods(inside=True),
        "The exams are on such a date, at such a start.", _WHEN,
        {"exams": "STA100", "date": "2027-05-11", "start": "09:00"},
        "A range such as `08:00-12:00` means the periods that start within it."),
    "not in periods": RuleForm(_EXAMS, lambda sheet: sheet.keep_to_periods(inside=False),
        "The exams avoid such a date and start.", _WHEN,
        {"exams": "all", "date": "Fri", "start": "14:00"}),
    "early": RuleForm(_EXAMS, RulesSheet.hold_early,
        "A wish: the sooner the exams are held, the better.", example={"exams": "20 largest"},
        detail="It is `low` unless you say otherwise. An exam pays nothing on the first day of "
        "exams, once on the second, and twice on the third."),
    "only in rooms": RuleForm(_EXAMS + _ROOMS, lambda sheet: sheet.keep_to_rooms(apart=False),
        "Nobody sits the exams in another room.", example={"exams": "COM102", "rooms": "Lab"},
        detail="As a wish, it is paid for each other room, and leaves out those who sit apart."),
    "not in rooms": RuleForm(_EXAMS + _ROOMS, lambda sheet: sheet.keep_to_rooms(apart=None),
        "The exams never use these rooms.", example={"exams": "ECO103", "rooms": "Sports Hall"}),
    "apart in rooms": RuleForm(_EXAMS + _ROOMS, lambda sheet: sheet.keep_to_rooms(apart=True),
        "Students who sit the exams apart use these rooms, and no others.",
        example={"exams": "COM102", "rooms": "Quiet Room"},
        detail="As a must, it overrules `only in rooms` and the exam's needs for those students. "
        "As a wish, it only chooses among the rooms that the musts allow."),
    _NO_ROOM: RuleForm(_EXAMS, RulesSheet.take_no_room,
        "The exams take no room and no invigilator. Under Rooms, you may say where they are.",
        _ROOMS, {"exams": "STA100", "rooms": "Online"},
        "Use it for an online exam, or one in a department's own room. The place is only printed. "
        "Rules and needs of rooms do not concern these exams, and nobody sits them apart."),
    "same room": RuleForm(_EXAMS, lambda sheet: sheet.tie("same room"),
        "The exams all use one room, whenever they are.", example={"exams": "ART1, ART2"},
        detail="It does not bind students who sit apart."),
    "room to itself": RuleForm(_EXAMS, RulesSheet.keep_alone,
        "Each of the exams shares its rooms with no other.", example={"exams": "HIS101"},
        detail="Exams that have both `same time` and `same room` share with each other."),
    _ONE_GROUP: RuleForm((), RulesSheet.keep_to_a_group,
        "A wish: a split exam stays in one group of rooms. Without it, that is nearly a must.",
        _EXAMS, {"priority": "low"},
        "It is `low` unless you say otherwise, and is paid once for each exam that is split across "
        "groups. It concerns all exams, or those named. Of two such rows, the later holds."),
    NEIGHBOURS: RuleForm((), RulesSheet.mix_papers,
        "Students who sit side by side have different exams.", _ROOMS, {"rooms": "Great Hall"},
        "No exam then takes more than half of a room's seats, rounded up. It concerns the rooms "
        "named, or all that are not reserved. As a wish, it is paid for each student past half."),
    "room closed": RuleForm(_ROOMS, RulesSheet.close,
        "The rooms cannot be used on such a date and start.", _WHEN,
        {"rooms": "Great Hall", "date": "2027-05-19", "start": "12:00-14:00"},
        "Without a start, it is the whole day. As a wish, it is paid for each room and period."),
    "travel time": RuleForm(_VALUE, RulesSheet.allow_travel,
        "Everybody has this long to change campus. Under Rooms, you may name the campuses.",
        _ROOMS, {"value": "45 min", "rooms": "North, City"},
        "It holds for students and invigilators, from each one's own end. A row without campuses "
        "is for all the others. Students of a split exam get the time to reach any of its rooms."),
    "most exams a day": RuleForm(_VALUE, RulesSheet.limit_days,
        "No student has more exams in a day than the Value.", _WHO, {"value": "2"},
        "As a wish, it is paid for each exam too many."),
    "most exams": RuleForm(_VALUE, RulesSheet.limit,
        "No student has more than the Value, such as '2 in 24 hours'.", _WHO,
        {"value": "3 in 2 days"},
        "It counts starts, so Monday 09:00 and Tuesday 09:00 are not within 24 hours. Days are "
        "calendar days. As a wish, it is paid for each exam too many in each such stretch."),
    "never back to back": RuleForm((), RulesSheet.space,
        "No student sits two periods running on a day.", _WHO, {"priority": "high"},
        "As a wish, it is paid for each student and pair of exams."),
    "least gap": RuleForm(_VALUE, RulesSheet.leave_gap,
        "So long lies between a student's exams or, if you name exams, between those.",
        _EXAMS + _WHO, {"value": "3 hours"},
        "It runs from the end of one to the start of the next, and a day is 24 hours. As a wish "
        "about students, it is paid for each student and pair of exams."),
    "student unavailable": RuleForm(_WHO, RulesSheet.excuse_students,
        "The students sit no exam on such a date and start.", _WHEN,
        {"students": "S2101", "date": "Fri", "start": "12:00-15:00"},
        "Without a start, it is the whole day. As a wish, it is paid for each student and exam."),
    "within the period": RuleForm((), RulesSheet.end_within_period,
        "Extra time and rest breaks end within the period."),
}
# fmt: on
_KINDS = {name: name for name in FORMS} | {"cross-listed": ONE_PAPER, "cross listed": ONE_PAPER}
_KINDS |= {"lead in": _LEAD_IN, "neighbors differ": NEIGHBOURS}
_CELLS = {
    "exams": ("exam",),
    "date": ("dates", "day"),
    "start": START_HEADINGS,
    "rooms": ("room",),
    "value": (),
    "students": ("student",),
}
"""With the other headings that each may have."""
_ABOUT = {
    "exams": "Codes, or `all`, `20 largest`, or `over 200` for those with over 200 students.",
    "date": "A date, a weekday such as `Fri`, or a range such as `Mon-Wed`.",
    "start": "`14:00` for the period that starts then, or a range such as `12:00-15:00`.",
    "rooms": "Rooms, campuses or a place, as the rule says.",
    "value": "A number, a length of time or other exams, as the rule says.",
    "students": "Those whom the rule concerns. Empty is everybody.",
    "priority": "Empty for a must. `high`, `medium`, `low` or a cost makes it a wish.",
}


def read_rule_rows(book: Book) -> list[Row]:
    """Each has the cells that its rule needs, as they were typed, and no others."""
    columns = [
        Column(
            "rule",
            cells.choice(_KINDS, "a rule"),
            aliases=("constraint",),
            about="One of [the rules](exam-rules.md).",
        )
    ] + [
        Column(
            name,
            as_typed,
            aliases=aliases,
            required=False,
            private=name == "students",
            about=_ABOUT[name],
        )
        for name, aliases in (_CELLS | {"priority": ()}).items()
    ]
    table = book.table(
        "rules",
        columns,
        aliases=("constraints",),
        required=False,
        about="A row for each rule. Put commas between several things in one cell.",
    )
    if len(table.rows) > MAX_RULES:
        table.rows[MAX_RULES].fault("rule", f"The limit is {MAX_RULES:,} rules. Join some.")
        return []
    rows = list(table)
    for row in rows:
        _check_form(row)
    return rows


def is_low(row: Row) -> bool:
    return cells.key(row.typed("priority") or "low" * (row["rule"] in _LOW_BY_DEFAULT)) == "low"


def _check_form(row: Row) -> None:
    kind, form = row["rule"], FORMS[row["rule"]]
    for column in _CELLS:
        if row[column] is None and column in form.needs:
            row.fault(column, f"'{kind}' needs something under '{column}'. {form.about}")
        elif row[column] is not None and column not in form.needs + form.takes:
            row.fault(column, f"'{kind}' takes no '{column}'. Empty this cell. {form.about}")
    if form.takes == _WHEN and row["date"] is None and row["start"] is None:
        row.fault("date", f"'{kind}' needs a date, a start or both. Fill one in.")


def _members(chosen: Array) -> frozenset[int]:
    return frozenset(np.flatnonzero(chosen).tolist())
