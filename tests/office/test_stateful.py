"""Random lives of a record, against a plain model in which people and exams are numbers."""

import os
import random
import shutil
import tempfile
from collections import defaultdict
from copy import deepcopy
from datetime import timedelta
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings, stateful
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant

import boa
from boa.office.record import Record
from tests.office.offices import Clock, Phone, day, save, small_session, small_ward

LIVES = int(os.environ.get("BOA_LIVES", 1))
THREE, WEEKDAY, AHEAD, EITHER = range(3), range(7), range(21), (False, True)
ROWS = [[code.strip(".") for code in row] for row in ("DD.NN..", "D.D.D.N", "...DDDD", "N..D...")]


def rule(**choices):
    """For Hypothesis, and for `test_a_long_life`."""

    def marked(method):
        method.choices = choices
        return stateful.rule(**{n: st.sampled_from(own) for n, own in choices.items()})(method)

    return marked


class Life(RuleBasedStateMachine):
    """`self.model` is all that Undo takes back."""

    CHECKS = ("one_truth", "publications_are_only_added", "the_page_shows_each_fact")

    def begin(self, workbook, model):
        self.path, self.model, self.clock = workbook, model, Clock()
        self.record = Record(workbook, clock=self.clock)
        self.done, self.undone, self.serial, self.publications = [], [], 0, []
        self.phones = defaultdict(Phone)

    def teardown(self):
        self.record.close()
        shutil.rmtree(self.path.parent)

    def step(self, act, change):
        facts, before = self.record.store.facts, deepcopy(self.model)
        act()
        change(self.model)
        assert not self.record.blocked
        if self.record.store.facts != facts:
            self.done.append(before)
            self.undone.clear()
        else:
            assert self.model == before

    def do(self, action, change, **arguments):
        self.step(lambda: self.record.do(action, **arguments), change)

    def saved(self, change, likes):
        """The workbook was saved. Of each question's choices, take one with the words `likes`."""

        def answer():
            self.record.refresh()
            while self.record.blocked:
                asked = self.record.blocked.questions
                chosen = [
                    next(c for c in own.choices if any(w in c for w in likes)) for own in asked
                ]
                self.record.do("answer", choices=chosen)

        self.step(answer, change)

    def new_name(self):
        self.serial += 1
        return "Zoë" + "".join("abcdefghij"[int(digit)] for digit in str(self.serial))

    def published(self):
        before = self.figures()
        self.record.do("publish")
        assert self.figures() == before, "Publishing alters no figure."
        self.publications.append(self.record.do("changes", number=len(self.publications) + 1))
        return self.publications[-1]["changes"]

    def calendar(self, name):
        return self.path.with_name(f"{self.path.name} published") / "calendars" / f"{name}.ics"

    @rule(back=EITHER)
    def undo_or_redo(self, back):
        self.record.do("undo" if back else "redo")
        source, other = (self.done, self.undone) if back else (self.undone, self.done)
        if source:
            other.append(self.model)
            self.model = source.pop()

    @rule()
    def restart(self):
        self.record.close()
        self.record = Record(self.path, clock=self.clock)
        page = self.record.schedule
        assert boa.load(self.path).score(page.solution).cost == page.score.cost

    @rule(hours=[9, 24, 100, 240])
    def time_passes(self, hours):
        cost = self.record.schedule.score.cost
        self.clock.now += timedelta(hours=hours)
        assert self.record.schedule.score.cost == cost

    @invariant()
    def one_truth(self):
        page = self.record.schedule
        with Record(self.path, keep=False, clock=self.clock) as other:
            score = other.problem.score(page.solution)
        assert (score.cost, score.findings) == (page.score.cost, page.score.findings)

    @invariant()
    def publications_are_only_added(self):
        assert len(self.record.plan.publications) == len(self.publications)
        for number, changes in enumerate(self.publications, 1):
            assert self.record.do("changes", number=number) == changes


class WardLife(Life):
    CHECKS = (*Life.CHECKS, "history_and_balances_follow_what_was_worked")

    def __init__(self):
        super().__init__()
        self.book = {"names": ["Ada", "Bea", "Cy"], "order": [0, 1, 2], "requests": {}}
        workbook = small_ward(Path(tempfile.mkdtemp()))
        facts = {fact: {} for fact in ("shift", "pin", "absence", "wish")}
        self.write(workbook)
        self.begin(
            workbook, facts | {"names": ["Ada", "Bea", "Cy"], "week": 0, "weeks": {0}, "hours": {}}
        )
        self.told = {}

    def write(self, workbook):
        names, asked = self.book["names"], self.book["requests"]
        save(
            workbook,
            staff=[["Name", "Hours a week"], *([names[p], 24] for p in self.book["order"])],
            rules=[["Rule", "Who", "Value"], ["most in a row", names[0], 2]],
            requests=[["Name", *map(day, range(21))]]
            + [[names[p], *(asked.get((p, d), "") for d in range(21))] for p in range(3)],
        )

    def at(self, person, weekday):
        number = 7 * self.model["week"] + weekday
        return (person, number), {"who": self.model["names"][person], "days": day(number)}

    def worked(self, cell):
        return "" if cell in self.model["absence"] else self.model["shift"].get(cell, "")

    def figures(self):
        view = self.record.plan.view()
        return view["cost"], view["totals"], self.record.plan.spec.balances

    @rule(person=THREE, row=ROWS)
    def plan_a_week(self, person, row):
        typed = {(p, d): row[(d + p + person) % 7] for p in range(3) for d in range(7)}
        cells = [(*self.at(*cell)[1].values(), words) for cell, words in typed.items()]

        def change(model):
            for cell, words in ((self.at(*cell)[0], words) for cell, words in typed.items()):
                if cell not in model["absence"]:
                    model["shift"][cell] = model["pin"][cell] = words

        self.do("paste", change, cells=cells)

    @rule(person=THREE, weekday=WEEKDAY, words=["D", "N", "", "sick", "like D"])
    def type(self, person, weekday, words):
        cell, place = self.at(person, weekday)

        def change(model):
            if words in ("sick", "like D"):
                model["absence" if words == "sick" else "wish"][cell] = words
            elif cell not in model["absence"]:
                model["shift"][cell] = model["pin"][cell] = words

        self.do("type", change, words=words, **place)

    @rule(
        person=THREE,
        number=AHEAD,
        words=["leave", "sick", "not N", ""],
        clear=EITHER,
    )
    def ask_ahead(self, person, number, words, clear):
        fact = "wish" if words == "not N" or (not words and clear) else "absence"

        def change(model):
            model[fact].pop((person, number), None)
            model[fact] |= {(person, number): words} if words else {}

        place = {"who": self.model["names"][person], "days": day(number)}
        self.do("request" if fact == "wish" else "absence", change, words=words, **place)

    @rule(person=THREE, weekday=WEEKDAY, pinned=EITHER)
    def pin(self, person, weekday, pinned):
        cell, place = self.at(person, weekday)

        def change(model):
            if not pinned:
                model["pin"].pop(cell, None)
            elif cell not in model["absence"]:
                model["pin"][cell] = model["shift"].get(cell, "")

        self.do("pin", change, pinned=pinned, **place)

    @rule(
        person=THREE,
        number=AHEAD,
        words=["leave", "like N", ""],
        take=EITHER,
    )
    def edit_the_workbook(self, person, number, words, take):
        cell, before = (person, number), self.book["requests"].get((person, number), "")
        self.book["requests"][cell] = words
        self.write(self.path)

        def change(model):
            for fact, own in (("absence", "leave"), ("wish", "like N")):
                was, now = (own * (typed == own) for typed in (before, words))
                if was != now and (take or model[fact].get(cell, "") == was):
                    model[fact].pop(cell, None)
                    model[fact] |= {cell: now} if now else {}

        self.saved(change, [": take" if take else ": keep"])

    @rule(person=THREE, in_workbook=EITHER, order=[*permutations(THREE)])
    def rename(self, person, in_workbook, order):
        name = self.new_name()

        def change(model):
            model["names"][person] = name

        if in_workbook:
            self.book["names"][person], self.book["order"] = name, order
            self.write(self.path)
            self.saved(change, ["is now", ": take"])
        else:
            self.do("change", change, sheet="staff", row=self.model["names"][person], name=name)

    @rule(person=THREE, hours=[16, 32])
    def change_a_contract(self, person, hours):
        def change(model):
            if model["hours"].get((person, model["week"]), 24) != hours:
                model["hours"] |= {(person, week): hours for week in range(model["week"], 3)}

        self.do(
            "change",
            change,
            sheet="staff",
            row=self.model["names"][person],
            hours_a_week=str(hours),
        )

    @rule(week=THREE)
    def turn(self, week):
        week = min(week, max(self.model["weeks"]) + 1)

        def change(model):
            model["week"] = week
            model["weeks"].add(week)

        self.do("open_month", change, first=day(7 * week), last=day(7 * week + 6))

    @rule()
    def publish(self):
        if self.record.plan.is_empty:
            return
        names, away = self.model["names"], self.model["absence"]
        cells = [self.at(person, weekday)[0] for person in range(3) for weekday in range(7)]
        now = {cell: "Leave" if cell in away else self.worked(cell) for cell in cells}
        differing = [cell for cell in cells if self.told.get(cell, now[cell]) != now[cell]]
        assert sorted(who for who, *_ in self.published()) == sorted(names[p] for p, _ in differing)
        self.told |= now
        for person, name in enumerate(names):
            if self.calendar(name).exists():
                self.phones[person].take(self.calendar(name))
            told = [(day(d), what) for (p, d), what in self.told.items() if p == person and what]
            assert self.phones[person].diary == sorted(told)

    @invariant()
    def the_page_shows_each_fact(self):
        view, model = self.record.plan.view(), self.model
        assert sorted(view["names"]) == sorted(model["names"])
        for person, weekday in ((p, d) for p in range(3) for d in range(7)):
            cell = self.at(person, weekday)[0]
            shown = view["cells"][view["names"].index(model["names"][person])][weekday]
            pin, told = model["pin"].get(cell), self.told.get(cell, self.worked(cell))
            told = "" if told == "Leave" else told
            assert [
                shown.get(fact) for fact in ("text", "absence", "request", "pinned", "was")
            ] == [
                model["absence"].get(cell) or self.worked(cell),
                model["absence"].get(cell),
                model["wish"].get(cell),
                pin if pin is None else pin or "off",
                told or "off" if told != self.worked(cell) else None,
            ]
        assert self.record.plan.spec.rules[0].people == (view["names"].index(model["names"][0]),)

    @invariant()
    def history_and_balances_follow_what_was_worked(self):
        spec, model = self.record.plan.spec, self.model
        for at, own in enumerate(spec.staff):
            person, first = model["names"].index(own.name), 7 * model["week"]
            assert own.contract == 60 * model["hours"].get((person, model["week"]), 24)
            history = ["", "D", "N"]
            known = range(first - len(spec.previous[at]), first)
            assert [history[s] for s in spec.previous[at]] == [
                self.worked((person, d)) for d in known
            ]
            cells = [(person, number) for number in range(first)]
            if all(
                cell in model["shift"] and cell not in model["absence"] for cell in cells
            ) and all((p, d) in model["shift"] for p in range(3) for d in range(first)):
                due = sum(model["hours"].get((person, week), 24) for week in range(model["week"]))
                hours = 8 * sum(bool(self.worked(cell)) for cell in cells) - due
                assert (len(known), spec.opening(at).minutes) == (first, 60 * hours)


class ExamLife(Life):
    SITTERS = (["s1"], ["s1", "s2"], ["s3"])

    def __init__(self):
        super().__init__()
        self.book = {"exams": ["ART", "BIO", "CHE"], "rooms": ["Hall", "Gym"]}
        model = deepcopy(self.book) | {"placed": {}, "pins": set()}
        self.begin(small_session(Path(tempfile.mkdtemp())), model)
        self.told = None

    def figures(self):
        return self.record.schedule.score.cost

    @rule(exam=THREE, period=range(4), room=range(2))
    def move(self, exam, period, room):
        view = self.record.plan.view()
        if min(period, self.model["placed"].get(exam, [period])[0]) < view["past"]:
            return

        def change(model):
            model["placed"][exam] = period, room
            model["pins"].add(exam)

        names = {"exam": self.model["exams"][exam], "room": self.model["rooms"][room]}
        self.do("move", change, period=view["periods"][period], **names)

    @rule(exam=THREE)
    def unpin(self, exam):
        self.do(
            "pin",
            lambda model: model["pins"].discard(exam),
            exam=self.model["exams"][exam],
            pinned=False,
        )

    @rule(sheet=["exams", "rooms"], at=range(2), in_workbook=EITHER)
    def rename(self, sheet, at, in_workbook):
        name = self.new_name()

        def change(model):
            model[sheet][at] = name

        if not in_workbook:
            self.do("change", change, sheet=sheet, row=self.model[sheet][at], **{sheet[:-1]: name})
            return
        self.book[sheet][at] = name
        exams = self.book["exams"]
        save(
            self.path,
            exams=[["Exam", "Minutes"], *([own, 60] for own in exams)],
            enrolments=[
                ["Student", "Exam"],
                *([s, exams[e]] for e in range(3) for s in self.SITTERS[e]),
            ],
            rooms=[["Room", "Seats"], *([own, 10] for own in self.book["rooms"])],
        )
        self.saved(change, ["is now", ": take"])

    @rule()
    def publish(self):
        if len(self.model["placed"]) < 3 or not self.record.schedule.score.feasible:
            return
        model = self.model
        now = {
            e: (model["exams"][e], p, model["rooms"][r]) for e, (p, r) in model["placed"].items()
        }
        changed = [s for e in now if self.told and self.told[e] != now[e] for s in self.SITTERS[e]]
        assert sorted(who for who, *_ in self.published()) == sorted(changed)
        self.told = now
        own = sorted((day(period), name) for name, period, _ in (now[0], now[1]))
        assert self.phones["s1"].take(self.calendar("s1")).diary == own

    @rule()
    def place_them_all(self):
        for exam in range(3):
            self.move(exam, exam + 1, 0)

    @invariant()
    def the_page_shows_each_fact(self):
        shown, model = {own["name"]: own for own in self.record.plan.view()["exams"]}, self.model
        for exam, name in enumerate(model["exams"]):
            period, room = model["placed"].get(exam, (-1, None))
            rooms = ["" if room is None else model["rooms"][room]]
            own = shown[name]
            assert (own["period"], list(own["rooms"]), own["pinned"]) == (
                period,
                rooms,
                exam in model["pins"],
            )


@pytest.mark.parametrize("seed", range(LIVES))
@pytest.mark.parametrize(("kind", "steps"), [(WardLife, 160), (ExamLife, 80)])
def test_a_long_life(kind, steps, seed):
    """Hypothesis leaves most rules out of its first few lives. Here all take turns."""
    life, chance = kind(), random.Random(seed)
    rules = [getattr(life, name) for name in dir(kind) if hasattr(getattr(kind, name), "choices")]
    try:
        for act in chance.choices(rules, k=steps):
            act(**{name: chance.choice(own) for name, own in act.choices.items()})
            for check in kind.CHECKS:
                getattr(life, check)()
    finally:
        life.teardown()


TestWard, TestExams = WardLife.TestCase, ExamLife.TestCase
TestWard.settings = TestExams.settings = settings(
    max_examples=2 * LIVES,
    stateful_step_count=40,
    deadline=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
)
