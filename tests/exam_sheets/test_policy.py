"""Each rule of an office's policy, as a must and as a wish, against enumeration.

The rules are written out afresh here, from the manual. Three exams go in five periods, of which two
overlap, and in three rooms on two campuses.
"""

import math
import random
from collections import Counter
from datetime import datetime, timedelta
from itertools import combinations, product

import pytest

import boa
from boa.domains.exam.model import Placement
from boa.domains.exam.timetable import pack
from boa.model.findings import Severity

MONDAY, HOUR = datetime(2027, 5, 10), timedelta(hours=1)
STARTS = [MONDAY + hours * HOUR for hours in (9, 11, 12, 15, 33)]
PERIOD = 2 * HOUR
CAMPUS = {"Hall": "North", "Lab": "North", "Annex": "South"}
WISH = 37


class Office:
    """Random enrolments and weights. A timetable is the start and the room of each exam."""

    def __init__(self, name, priority):
        chance, self.priority = random.Random(name + priority), priority
        self.sitters = {
            "A": "adx",
            "B": chance.choice(["ab", "bx", "b"]),
            "C": chance.choice(["c", "cx", "ac"]),
        }
        self.minutes = {exam: chance.choice([60, 90, 120]) for exam in "ABC"}
        self.seats = {room: chance.randint(3, 5) for room in CAMPUS}
        self.period_costs = {start: chance.choice([0, 0, 6]) for start in STARTS}
        self.room_costs = {room: chance.choice([0, 3]) for room in CAMPUS}
        names = "same day", "back to back", "next day", "mixed durations", "rooms opened"
        self.weights = {name: chance.randint(0, 9) for name in (*names, "past the period")}
        self.on_computers = chance.choice(["B", "", ""])

    def problem(self, rule):
        weights = self.weights | {"medium wish": WISH, "split exams": 10_000}
        features = {"Hall": "access", "Lab": "computers, access", "Annex": "computers, access"}
        return boa.exams(
            [{"student": s, "exam": exam} for exam, who in self.sitters.items() for s in who],
            [
                {"date": t.date(), "start": t.time(), "minutes": 120, "cost": cost}
                for t, cost in self.period_costs.items()
            ],
            exams=[
                {"exam": exam, "minutes": m, "needs": "computers" * (exam == self.on_computers)}
                for exam, m in self.minutes.items()
            ],
            rooms=[
                {"room": room, "seats": seats, "campus": CAMPUS[room]}
                | {"cost": self.room_costs[room], "features": features[room]}
                for room, seats in self.seats.items()
            ],
            students=[
                {"student": "x", "extra_time": "25%"},
                {"student": "b", "rest_breaks": "10 min an hour", "needs": "access"},
            ],
            rules=[rule],
            weights=[{"weight": name, "cost": cost} for name, cost in weights.items()],
        )

    def end(self, at, exam, students=None):
        minutes = self.minutes[exam]
        more = {"x": math.ceil(minutes / 4), "b": math.ceil(minutes / 6)}
        longest = max(more.get(student, 0) for student in students or self.sitters[exam])
        return at[exam] + timedelta(minutes=minutes + longest)

    def gap(self, at, one, other, student=None):
        first, second = sorted((one, other), key=at.get)
        return at[second] - self.end(at, first, student)

    def pairs(self):
        for one, other in combinations("ABC", 2):
            for student in set(self.sitters[one]) & set(self.sitters[other]):
                yield one, other, student

    def starts_of(self, at):
        for student in "abcdx":
            yield [at[exam] for exam in "ABC" if student in self.sitters[exam]]

    def cost(self, at, room):
        """Without the rule under test. Infinite if the timetable is not legal."""
        weights, held = self.weights, {}
        for exam in "ABC":
            held.setdefault((at[exam], room[exam]), []).append(exam)
        if (
            any(self.gap(at, *pair) < timedelta() for pair in self.pairs())
            or room.get(self.on_computers) == "Hall"
            or any(
                sum(len(self.sitters[e]) for e in own) > self.seats[r]
                for (_, r), own in held.items()
            )
            or any(
                room[a] == room[b] and at[a] != at[b] and self.gap(at, a, b) < timedelta()
                for a, b in combinations("ABC", 2)
            )
        ):
            return math.inf
        cost = sum(self.period_costs[start] for start in at.values())
        cost += weights["past the period"] * self.overruns(at)
        for one, other, _ in self.pairs():
            cost += weights["same day" if at[one].day == at[other].day else "next day"]
            cost += weights["back to back"] * back_to_back(at[one], at[other])
        for (_, name), own in held.items():
            cost += weights["rooms opened"] + self.room_costs[name]
            cost += weights["mixed durations"] * (len({self.minutes[exam] for exam in own}) - 1)
        return cost

    def overruns(self, at):
        return sum(self.end(at, exam) > at[exam] + PERIOD for exam in "ABC")


def back_to_back(one, other):
    first, second = sorted((one, other))
    between = any(first + PERIOD <= start <= second - PERIOD for start in STARTS)
    return first != second and first.day == second.day and not between


def too_many(office, at, most, windows):
    counts = (sum(t in w for t in own) for own in office.starts_of(at) for w in windows)
    return sum(max(0, count - most) for count in counts)


def journeys(office, at, room):
    apart = (pair for pair in office.pairs() if CAMPUS[room[pair[0]]] != CAMPUS[room[pair[1]]])
    return sum(office.gap(at, *pair) < 3 * HOUR for pair in apart)


def meets(start, end, first_hour, last_hour):
    return start < MONDAY + last_hour * HOUR and MONDAY + first_hour * HOUR < end


def booked_rooms(office, at, room):
    """A must goes by each exam's end, and a wish by its period's."""
    ends = {e: office.end(at, e) if office.priority == "must" else at[e] + PERIOD for e in "ABC"}
    booked = (e for e in "ABC" if room[e] != "Annex" and meets(at[e], ends[e], 10.5, 12))
    return len({(at[e], room[e]) for e in booked})


# Each row, and how often a timetable breaches it.
RULES = {
    "same time": ({"exams": "B, C"}, lambda o, at, room: at["B"] != at["C"]),
    "different time": ({"exams": "B, C"}, lambda o, at, room: o.gap(at, "B", "C") < timedelta()),
    "before": ({"exams": "C", "value": "B"}, lambda o, at, room: o.end(at, "C") > at["B"]),
    "immediately after": (
        {"exams": "B", "value": "C"},
        lambda o, at, room: not (back_to_back(at["B"], at["C"]) and o.end(at, "C") <= at["B"]),
    ),
    "only in periods": (
        {"exams": "2 largest", "date": "Mon"},
        lambda o, at, room: sum(
            at[exam].day != 10 for exam in sorted("ABC", key=lambda e: -len(o.sitters[e]))[:2]
        ),
    ),
    "not in periods": (
        {"exams": "over 2", "start": "08:00-12:00"},
        lambda o, at, room: at["A"].hour < 12,
    ),
    "only in rooms": ({"exams": "A", "rooms": "Annex"}, lambda o, at, room: room["A"] != "Annex"),
    "not in rooms": (
        {"exams": "all", "rooms": "Lab"},
        lambda o, at, room: Counter(room.values())["Lab"],
    ),
    "same room": ({"exams": "A, B"}, lambda o, at, room: room["A"] != room["B"]),
    "room to itself": (
        {"exams": "C"},
        lambda o, at, room: any((at[e], room[e]) == (at["C"], room["C"]) for e in "AB"),
    ),
    "travel time": ({"value": "3 hours"}, journeys),
    "most exams a day": ({"value": 1}, lambda o, at, room: too_many(o, at, 1, [STARTS[:4]])),
    "most exams: hours": (
        {"value": "1 in 22 hours"},
        lambda o, at, room: too_many(o, at, 1, [STARTS[:4], STARTS[2:]]),
    ),
    "most exams: days": (
        {"value": "2 in 2 days"},
        lambda o, at, room: too_many(o, at, 2, [STARTS]),
    ),
    "never back to back": (
        {},
        lambda o, at, room: sum(back_to_back(at[a], at[b]) for a, b, _ in o.pairs()),
    ),
    "never back to back: some": (
        {"students": "x"},
        lambda o, at, room: sum(back_to_back(at[a], at[b]) for a, b, s in o.pairs() if s == "x"),
    ),
    "least gap: students": (
        {"value": "2 hours"},
        lambda o, at, room: sum(o.gap(at, *pair) < 2 * HOUR for pair in o.pairs()),
    ),
    "least gap: exams": (
        {"exams": "B, C", "value": "4h"},
        lambda o, at, room: o.gap(at, "B", "C") < 4 * HOUR,
    ),
    "student unavailable": (
        {"students": "x", "date": "Mon", "start": "10:10-14:10"},
        lambda o, at, room: sum(
            meets(at[e], o.end(at, e, "x"), 10 + 1 / 6, 14 + 1 / 6)
            for e in "ABC"
            if "x" in o.sitters[e]
        ),
    ),
    "room closed": ({"rooms": "Hall, Lab", "date": "Mon", "start": "10:30-12:00"}, booked_rooms),
    "within the period": ({}, lambda o, at, room: o.overruns(at)),
    "early": ({"exams": "A, B"}, lambda o, at, room: sum(at[e].day - 10 for e in "AB")),
}


@pytest.mark.parametrize(
    ("name", "priority"),
    [pair for pair in product(RULES, ("must", "medium")) if pair != ("early", "must")],
)
def test_the_score_and_the_optimum_are_those_of_enumeration(name, priority):
    cells, count = RULES[name]
    office, chance = Office(name, priority), random.Random(0)
    problem = office.problem({"rule": name.split(":")[0], "priority": priority, **cells})
    costs = {}
    for starts, rooms in product(product(STARTS, repeat=3), product(CAMPUS, repeat=3)):
        at, room = dict(zip("ABC", starts, strict=True)), dict(zip("ABC", rooms, strict=True))
        cost = office.cost(at, room)
        if cost < math.inf and (breaches := count(office, at, room)):
            cost += math.inf if priority == "must" else WISH * breaches
        costs[starts, rooms] = cost

    for starts, rooms in chance.sample(list(costs), 60):
        placements = (
            Placement(STARTS.index(start), ((list(CAMPUS).index(room), len(who)),))
            for start, room, who in zip(starts, rooms, office.sitters.values(), strict=True)
        )
        score = problem.score(pack(list(placements)))
        assert (score.cost if score.feasible else math.inf) == costs[starts, rooms]
        if score.feasible and name != "within the period":
            at, room = dict(zip("ABC", starts, strict=True)), dict(zip("ABC", rooms, strict=True))
            wishes = sum(finding.cost for finding in score.of(Severity.WISH))
            assert wishes == WISH * count(office, at, room)

    result = boa.solve(problem, generations=8, jobs=1, settings={"population": 8, "burst": 50})
    assert (result.cost if result.feasible else math.inf) == min(costs.values())


@pytest.mark.parametrize("seed", range(8))
def test_as_few_students_clash_as_enumeration_allows(seed):
    chance = random.Random(seed)
    starts = STARTS[1:4]  # The first two overlap.
    taken = {f"s{number}": chance.sample("ABCDEF", 2) for number in range(25)}
    problem = boa.exams(
        [{"student": s, "exam": exam} for s, exams in taken.items() for exam in exams],
        [{"date": t.date(), "start": t.time(), "minutes": 120} for t in starts],
    )

    def in_a_clash(at):
        return {s for s, (one, other) in taken.items() if abs(at[one] - at[other]) < PERIOD}

    every = (dict(zip("ABCDEF", own, strict=True)) for own in product(starts, repeat=6))
    result = boa.solve(problem, generations=12, jobs=1, settings={"population": 8, "burst": 50})
    at = {
        e.name: starts[p] for e, p in zip(problem.session.exams, result.solution[:, 0], strict=True)
    }
    assert result.solution.min() >= 0
    assert len(in_a_clash(at)) == min(len(in_a_clash(other)) for other in every) > 0
    offers = [f.sentence for f in result.score.findings if f.rule == "other sittings"]
    for said in result.score.hard, offers:
        assert set(taken).intersection(
            " ".join(said).replace(",", "").replace(".", "").split()
        ) == in_a_clash(at)


@pytest.mark.parametrize("seed", range(10))
def test_a_split_takes_the_fewest_rooms_that_go_together(seed):
    chance = random.Random(seed)
    rooms = {f"R{n}": (chance.randint(2, 9), chance.choice(["East", "West", ""])) for n in range(6)}
    size = chance.randint(10, 16)
    problem = boa.exams(
        [{"student": f"s{number}", "exam": "A"} for number in range(size)],
        [{"date": MONDAY.date(), "start": "09:00", "minutes": 120}],
        rooms=[
            {"room": room, "seats": seats, "group": group} for room, (seats, group) in rooms.items()
        ],
    )
    fitting = [
        set(some)
        for count in range(1, 7)
        for some in combinations(rooms, count)
        if sum(rooms[room][0] for room in some) >= size and len({rooms[r][1] for r in some}) == 1
    ]
    result = boa.solve(problem, generations=3, jobs=1)
    assert result.feasible == (sum(seats for seats, _ in rooms.values()) >= size)
    assert any(f.rule == "room groups" for f in result.score.findings) == (not fitting)
    if fitting:
        assert set(result.schedule["room"]) in fitting
        assert len(result.schedule) == len(fitting[0])
