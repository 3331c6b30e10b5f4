"""What can be done to an exam office's record, and asked of it."""

from boa.domains.exam import given
from boa.domains.exam.invigilation.duties import Duties, Staffed
from boa.domains.exam.invigilation.model import Duty
from boa.domains.exam.model import UNPLACED
from boa.domains.exam.questions.moves import move_exam, where_else
from boa.domains.exam.sheets.dated_session import period_name
from boa.domains.exam.sheets.marks import CLASHES
from boa.model.errors import InputError
from boa.model.findings import Severity
from boa.office.exams import ACCEPTED, DUTIES, PINS, ExamPlan
from boa.office.facts import SETTINGS, Changes, cells_of
from boa.office.plan import Json, Step, action
from boa.office.table_actions import matches


class Exams(ExamPlan):
    """A period is such as "Tue 11 May 09:00"."""

    @action
    def move(self, exam: str, period: str, room: str = "") -> Step:
        """Move an exam, even if that breaks a rule, and pin it there."""
        number, at = given.exam_number(self.exams, exam), given.period_number(self.exams, period)
        if any(
            UNPLACED < own < self.exams.session.first_open for own in (self.periods[number], at)
        ):
            raise InputError("What has begun may not change. To correct it, set 'May change from'.")
        move = move_exam(self.exams, self.scored.solution, exam, period, room or None)
        moved = [self.dated.exam_numbers[name] for name in move.exams]
        changes = self.holding(move.solution, moved).changes
        pins = ((PINS, code, "start") for own in moved for code in self.codes[own])
        return Step(
            f"Move {exam} to {move.period}", changes | dict.fromkeys(pins, self.dated.starts[at])
        )

    @action
    def pin(self, exam: str, pinned: bool = True) -> Step:
        """Hold an exam in its period. A solve may still change its rooms."""
        number = given.exam_number(self.exams, exam)
        if pinned and self.periods[number] == UNPLACED:
            raise InputError(f"{exam} has no period yet. Move it to one, which pins it.")
        start = self.dated.starts[self.periods[number]] if pinned else ""
        changes: Changes = {(PINS, code, "start"): start for code in self.codes[number]}
        return Step(f"{'Pin' if pinned else 'Unpin'} {exam}", changes)

    @action
    def accept(self, exam: str, accepted: bool = True) -> Step:
        """Accept an exam's clashes: its students take the other sittings that are offered."""
        number, numbers = given.exam_number(self.exams, exam), self.dated.exam_numbers
        own, name = self.codes[number][0], self.dated.session.exams[number].name
        if not accepted:
            pairs = cells_of({ACCEPTED: self.facts.get(ACCEPTED, {})})
            return Step(f"Refuse the clashes of {exam}", {at: "" for at, _ in pairs if own in at})
        clashes = (f for f in self.scored.score.of(Severity.BROKEN) if f.rule == CLASHES)
        others = {numbers[n] for f in clashes if name in f.subjects for n in f.subjects} - {number}
        if not others:
            raise InputError(f"{exam} has no clash to accept.")
        starts = {at: self.dated.starts[self.periods[at]] for at in (number, *others)}
        changes: Changes = {(ACCEPTED, own, self.codes[at][0]): starts[number] for at in others}
        # Or the next solve would move one of them.
        changes |= {(PINS, code, "start"): starts[at] for at in starts for code in self.codes[at]}
        after = self.with_changes(changes).scored.score.of(Severity.BROKEN)
        if any(finding.rule == CLASHES and name in finding.subjects for finding in after):
            raise InputError("Some of these students have no other sitting with a room. Move one.")
        return Step(f"Accept the clashes of {exam}", changes)

    @action
    def duty(self, period: str, leaves: str, takes: str) -> Step:
        """Give one invigilator's duty to another. If both are on duty then, they swap rooms."""
        people = [person.name for person in self.dated.invigilation.people]
        leaves, takes = (
            people[given.number_of(n, people, "an invigilator")] for n in (leaves, takes)
        )
        swapped = {leaves: takes, takes: leaves}
        duties = [
            Duty(
                swapped.get(name, name) if period_name(post.start) == period else name,
                post.start,
                post.room,
            )
            for post, names, _ in self._staffed
            for name in names
        ]
        if not any(own.invigilator == takes and period_name(own.start) == period for own in duties):
            raise InputError(f"{leaves} has no duty on {period}.")
        roles = {person.name: person.roles for person in self.dated.invigilation.people}
        for post, names, _ in self._staffed:
            for name in swapped.keys() & names if period_name(post.start) == period else ():
                after = [roles[swapped.get(own, own)] for own in names if own in roles]
                role = self._duties.role_of(name, post) if self._duties else ""
                if sum(role in own for own in after) < post.roles.count(role):
                    raise InputError(f"{name} is there as {role}, and {swapped[name]} is not one.")
        kept = Duties(self.exams.dated_timetable(self.scored.solution), duties).staffed
        if lost := set(duties) - {Duty(n, p.start, p.room) for p, names, _ in kept for n in names}:
            raise InputError(f"That would break a limit or an absence of {min(lost).invigilator}.")
        changes: Changes = {at: "" for at, _ in cells_of({DUTIES: self.facts.get(DUTIES, {})})}
        for name, start, room in duties:
            changes[DUTIES, self.id("invigilators", name), str(start)] = (
                self.id("rooms", room) or ":"
            )
        changes[SETTINGS, DUTIES, "publications"] = len(self.publications)
        return Step(f"Give the duty of {leaves} to {takes}", changes)

    @action
    def duties(self, exam: str = "") -> Json:
        """List who invigilates an exam, or every exam."""
        posts = [
            {
                "period": period_name(post.start),
                "room": post.room,
                "names": [name for name, _ in places if name],
                "roles": {name: role for name, role in places if name and role},
                "lacking": [role or "invigilator" for name, role in places if not name],
            }
            for post, places in (self._duties.places() if self._duties else ())
            if not exam or exam in post.exams
        ]
        return {"duties": posts}

    @action
    def where(self, exam: str, room: str = "") -> Json:
        """Say what holding an exam in each period would mean."""
        moves = [
            {
                "period": move.period,
                "current": move.current,
                "clashes": move.clashes,
                "backToBacks": move.back_to_backs,
                "change": move.change,
                "highWishes": move.high_wishes,
                "rooms": list(move.rooms),
                "shortOfStaff": move.short_of_staff,
                "broken": [finding.sentence for finding in move.broken],
            }
            for move in where_else(self.exams, self.scored.solution, exam, room or None)
        ]
        return {"moves": moves}

    @action
    def find(self, words: str, most: int = 50) -> Json:
        """Find exams by code or title, and students by number or name. An exact match is first."""
        session, names = self.dated.session, self.dated.student_names
        titled = zip(session.exams, self.dated.titles, strict=True)
        exams = [exam.name for exam, title in titled if matches(words, f"{exam.name} {title}")]
        found = sorted(
            (own.name.casefold() != words.strip().casefold(), at, full)
            for at, own in enumerate(session.students)
            if matches(words, full := f"{own.name} {names.get(own.name, '')}".strip())
        )
        sat = session.enrolments[:, [at for _, at, _ in found[:most]]].T.tolil().rows
        students = [
            {"name": name, "exams": [session.exams[exam].name for exam in own]}
            for (_, _, name), own in zip(found, sat, strict=False)
        ]
        return {"exams": exams, "students": students, "count": len(found)}

    @property
    def _duties(self) -> Duties | None:
        return self.exams.duties(self.scored.solution)

    @property
    def _staffed(self) -> list[Staffed]:
        return self._duties.staffed if self._duties else []
