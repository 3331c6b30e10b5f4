"""Proofs that a session's hard rules cannot all hold. Each is a count that a reader can check.

Every generator here yields None between its steps, so that the time limit can cut it short.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

import numpy as np

from boa.domains.exam import events, words
from boa.domains.exam.model import Session, Sitting
from boa.domains.exam.policy import MUST
from boa.domains.exam.policy_proofs import crowded_students, roomless_ties
from boa.domains.exam.words import Phrase, fill
from boa.model.arrays import Array
from boa.model.findings import Finding
from boa.model.words import counted

Proofs = Iterator[Finding | None]

_MOST_OF_A_KIND = 500
"""More than this have one cause, which the first ones show."""
_PERIOD_SETS = 100
"""How many sets of periods are checked for seats, from those that most exams are confined to."""
_CLIQUE_STARTS = 30
"""The greedy search for a clique starts from this many exams, from the greatest degree."""
_ONE_PAPER = " If they are codes for one exam, use the rule 'one paper'."


def impossibilities(session: Session) -> Proofs:
    groups = events.same_time_groups(session)
    yield None
    prover = _Prover(session, groups)
    yield None
    proved = False
    for kind in prover.kinds():
        count = 0
        for proof in kind:
            yield proof
            count += proof is not None
            if count == _MOST_OF_A_KIND:
                break
        proved |= count > 0
    if not proved:
        yield from prover.large_clique()


class _Prover:
    def __init__(self, session: Session, groups: list[list[int]]) -> None:
        self.session, self.groups = session, groups
        self.group_of = events.group_numbers(session, groups)
        self.permitted = events.permitted_periods(session)
        """Exam by period."""
        self.common = events.membership(self.group_of) @ ~self.permitted == 0
        """Group by period: those that suit all its exams."""
        self.seats = np.tile([room.seats for room in session.rooms], (len(session.periods), 1))
        """Period by room. -1 where it is closed."""
        for number, room in enumerate(session.rooms):
            self.seats[list(room.closed), number] = -1

    def kinds(self) -> Iterator[Proofs]:
        """In order: counting seats takes periods away, and the later proofs build on that."""
        yield self._exams_without_a_period()
        yield self._groups_without_a_period()
        if self.session.rooms:
            yield self._too_few_seats()
            yield self._overfull_periods()
        yield self._overloaded_students()
        yield self._contradictions()
        yield crowded_students(self.session, self.permitted & (self.group_of >= 0)[:, None])
        yield roomless_ties(self.session, self.group_of)
        yield self._impossible_orders()
        yield self._impossible_ties()

    def _exams_without_a_period(self) -> Proofs:
        session = self.session
        longest = max((p.minutes for p in session.periods[session.first_open :]), default=None)
        within = events.minutes_within_period(session)
        absent: dict[int, dict[int, str]] = defaultdict(dict)
        for absence, student, number, met in session.clock.missed:
            if absence.cost == MUST and met.any():
                absent[number][student] = session.students[student].name
        for number in np.flatnonzero(~self.permitted.any(axis=1)).tolist():
            exam, needed = session.exams[number], within[number]
            if number in session.frozen:
                continue
            if longest is None:
                said = f"Exam {exam.name} has no period, and none may change any more."
                yield words.proof(session, "the past", [number], said)
                continue
            if exam.periods is not None and max(exam.periods, default=-1) < session.first_open:
                said = f"Exam {exam.name} has a rule that allows it none of the open periods."
                yield words.proof(session, "allowed periods", [number], said)
                continue
            extra = redacted = ""
            if needed > exam.minutes:
                sitters = (session.students[student] for student in exam.students)
                enough = min(max(longest, exam.minutes), needed - 1)
                slow = words.students(
                    s.name for s in sitters if s.minutes_for(exam.minutes) > enough
                )
                extra = f" with the extra time of {slow.private}"
                redacted = f"Exam {exam.name} has no open period that is long enough."
            takes = f"Exam {exam.name} takes {needed} minutes{extra}"
            if needed > longest:
                rule, said = "period length", f"{takes}, and the longest period has {longest}."
            elif number in absent:
                rule = "student unavailable"
                said, redacted = fill(
                    "No period that exam {exam} may take suits {who}.",
                    exam=exam.name,
                    who=words.students(absent[number].values()),
                )
            else:
                rule = "allowed periods"
                said = f"{takes}, and its rules leave it no open period that is long enough."
            yield words.proof(session, rule, [number], said, redacted)

    def _groups_without_a_period(self) -> Proofs:
        for number in np.flatnonzero(~self.common.any(axis=1)).tolist():
            yield None
            if self.permitted[group := self.groups[number]].any(axis=1).all():
                names = words.exams(self.session, group)
                said = f"Exams {names} must be at the same time, but no period suits them all."
                yield words.proof(self.session, "same time", group, said)

    def _too_few_seats(self) -> Proofs:
        """It also takes from each group the periods in which too few of its rooms are open."""
        session = self.session
        offers: dict[bytes, tuple[Array, ...]] = {}
        in_zone = np.array(session.zones)[:, None] == np.arange(max(session.zones) + 1)

        def offer(usable: Array) -> tuple[Array, ...]:
            """In each period, of these rooms: how many are open, their seats, the seats of the
            largest, and the most seats that go together.
            """
            if (key := usable.tobytes()) not in offers:
                seats = self.seats[:, usable]
                largest = seats.max(axis=1, initial=-1)
                together = (seats.clip(0) @ in_zone[usable]).max(axis=1)
                offers[key] = (seats >= 0).sum(axis=1), seats.clip(0).sum(axis=1), largest, together
            return offers[key]

        for group, periods in zip(self.groups, self.common, strict=True):
            yield None
            if not periods.any():
                continue
            rows = [row for exam in group for row in session.sittings_of[exam]]
            for some in [[row] for row in rows] + [rows] * (len(rows) > 1):
                sittings = [session.sittings[row] for row in some]
                usable = np.logical_or.reduce(session.usable_rooms[some])
                rooms, seats, largest, together = offer(usable)
                if len(some) == 1:
                    seats = together if session.splits else largest
                students = sum(len(sitting.students) for sitting in sittings)
                enough = periods & (rooms >= self._rooms_needed(sittings)) & (seats >= students)
                if not enough.any():
                    most = int(rooms[periods].max()), int(seats[periods].max())
                    yield words.proof(
                        session, "rooms", group, *self._shortage(sittings, usable, *most)
                    )
                    break
                periods &= enough
                self.permitted[group] &= enough

    def _rooms_needed(self, sittings: list[Sitting]) -> int:
        sharing = {sitting.kind for sitting in sittings if not self.session.is_alone(sitting)}
        return len(sharing) + sum(map(self.session.is_alone, sittings))

    def _shortage(self, sittings: list[Sitting], usable: Array, rooms: int, seats: int) -> Phrase:
        session, needed = self.session, self._rooms_needed(sittings)
        students = sum(len(sitting.students) for sitting in sittings)
        exams = dict.fromkeys(sitting.exam for sitting in sittings)
        if not rooms:
            said = "Exam {names} has no open room that it may use."
        elif needed > rooms:
            said = "{who} {needed} rooms at once, and can have only {rooms}, among {allowed}.{why}"
        elif students <= seats:
            said = "{who} {needed} rooms and {students} seats at once, and no period has both."
        elif len(sittings) > 1:
            said = "{who} {students} seats at once, and there are {seats}."
        elif session.splits:
            said = "Exam {names} has {students} students, and the rooms that it may use have "
            said += "{seats} seats" + " in one group" * (max(session.zones) > 0) + "."
        else:
            said = "Exam {names} has {students} students, and its largest room has {seats} seats."
        apart = [s for sitting in sittings if sitting.kind != "shared" for s in sitting.students]
        why = ""
        if apart:
            who = words.students(session.students[student].name for student in apart).private
            why = f" That is because {who} must sit apart. Allow another room"
            why += "." if usable.all() else ", as the rule 'apart in rooms' does."
        if needs := sorted(set().union(*map(session.needs_of, sittings))):
            why += f" The exam or its students need {words.in_full(needs)}."
        names = words.exams(session, exams)
        return fill(
            said if "{why}" in said or not needs else said + "{why}",
            names=words.sittings(session, *sittings),
            who=f"Exam {names} needs" if len(exams) == 1 else f"Exams {names} need",
            needed=needed,
            rooms=rooms,
            allowed=words.in_full(session.rooms[room].name for room in np.flatnonzero(usable)),
            students=f"{students:,}",
            seats=f"{seats:,}",
            why=Phrase(why, ""),
        )

    def _overfull_periods(self) -> Proofs:
        """The exams that are confined to some periods must fit into the seats of those periods."""
        session, common = self.session, self.common
        seats = self.seats.clip(0).sum(axis=1)
        sizes = events.membership(self.group_of) @ session.sizes
        usual = Counter(row.tobytes() for row in common).most_common(_PERIOD_SETS)
        for key in dict.fromkeys([*dict(usual), np.any(common, axis=0).tobytes()]):
            yield None
            periods = np.frombuffer(key, bool)
            confined = np.flatnonzero(common.any(axis=1) & ~(common & ~periods).any(axis=1))
            if len(confined) > 1 and sizes[confined].sum() > seats[periods].sum():
                exams = [exam for group in confined for exam in self.groups[group]]
                names = words.in_full(session.periods[p].name for p in np.flatnonzero(periods))
                yield words.proof(
                    session,
                    "room capacity",
                    exams,
                    f"Exams {words.exams(session, exams)} need {sizes[confined].sum():,} seats in "
                    f"all, and the periods that they may take ({names}) have "
                    f"{seats[periods].sum():,}.",
                )

    def _overloaded_students(self) -> Proofs:
        """A student's exams need a period each, and no more on one day than the limit."""
        session = self.session
        movable = np.flatnonzero(self.permitted.any(axis=1) & (self.group_of >= 0))
        by_student = session.enrolments[movable].T.tocsr()
        sat_today = session.enrolments[session.sat_on_first_open_day].sum(axis=0).tolist()
        alike: dict[tuple[bytes, int | None, int], list[int]] = defaultdict(list)
        # Whoever has as many days to choose from as exams can sit one a day.
        on_day = session.days[:, None] == np.arange(session.days.max() + 1)
        days = (self.permitted[movable].astype(np.float32) @ on_day > 0).sum(axis=1)
        sure = np.zeros(len(session.students), int)
        np.maximum.at(sure, by_student.tocoo().row, days[by_student.indices])
        sure[[student for student, limit in session.daily_limits.items() if not limit]] = 0
        for student in np.flatnonzero(np.diff(by_student.indptr) + sat_today > sure).tolist():
            yield None
            own = by_student.indices[by_student.indptr[student] : by_student.indptr[student + 1]]
            alike[own.tobytes(), session.daily_limits.get(student), sat_today[student]].append(
                student
            )
        for (key, limit, sat), students in alike.items():
            yield None
            exams = movable[np.frombuffer(key, by_student.indices.dtype)]
            periods = self.permitted[exams].any(axis=0)
            if len(exams) > (count := periods.sum()):
                rule, but = "clashes", f"they have only {counted(count, 'period')} to go in"
            elif limit is None or not len(exams):
                continue
            else:
                per_day = np.bincount(session.days, periods).astype(int)
                allowed = np.full(len(per_day), limit)
                allowed[session.days[session.first_open]] = max(0, limit - sat)
                if len(exams) <= (most := np.minimum(per_day, allowed).sum()):
                    continue
                rule, but = "most exams a day", f"at {limit} a day the periods allow only {most}"
            yield words.too_many_exams(session, rule, students, exams.tolist(), but)

    def _contradictions(self) -> Proofs:
        """Exams that must be apart, but are held together by same-time rules or by one period."""
        session, group_of = self.session, self.group_of
        # Two exams are held together if they have the same slot: a period, or else their group.
        fixed = self.common.sum(axis=1) == 1
        by_group = np.where(fixed, self.common.argmax(axis=1), -2 - np.arange(len(self.groups)))
        slots = np.append(by_group, -1)[group_of]

        def together(first: int, second: int) -> str:
            if group_of[first] == group_of[second]:
                names = words.exams(session, self.groups[group_of[first]])
                return f"{names} must be at the same time"
            return f"both can only be in {session.periods[slots[first]].name}"

        first, second = session.shared.tocoo().coords
        held = (slots[first] == slots[second]) & (slots[first] != -1)
        for pair in zip(first[held], second[held], strict=True):
            said = fill(
                "Exams {exams} share {students}, but {together}.{hint}",
                hint=_ONE_PAPER
                * bool(session.policy.allows_clashes and group_of[pair[0]] == group_of[pair[1]]),
                exams=words.exams(session, pair),
                students=words.students_in_common(session, *pair),
                together=together(*pair),
            )
            yield words.proof(session, "clashes", pair, *said)
        for tie in session.hard_ties:
            yield None
            if tie.kind != "same" and slots[tie.first] == slots[tie.second] != -1:
                fault = f"Exam {words.tie(session, tie)}, but {together(tie.first, tie.second)}."
                yield words.proof(session, tie.rule, (tie.first, tie.second), fault)

    def _impossible_ties(self) -> Proofs:
        """Ties that ask for more than another period, or an earlier one."""
        session = self.session
        for tie in session.hard_ties:
            first, second = (
                np.flatnonzero(self.permitted[exam]) for exam in (tie.first, tie.second)
            )
            movable = min(self.group_of[tie.first], self.group_of[tie.second]) >= 0
            if tie.kind in ("next", "gap") and movable and len(first) and len(second):
                yield None
                if not session.clock.keeps(tie, first[:, None], second).any():
                    said = f"Exam {words.tie(session, tie)}, but no two of their periods are."
                    yield words.proof(session, tie.rule, (tie.first, tie.second), said)

    def _impossible_orders(self) -> Proofs:
        before = events.predecessors(self.session, self.group_of)

        def proof(opening: str, path: list[int]) -> Finding:
            order = " before ".join(words.exams(self.session, self.groups[g]) for g in path)
            exams = (exam for group in path for exam in self.groups[group])
            return words.proof(self.session, "before", exams, f"{opening} {order}.")

        yield None
        try:
            order = list(TopologicalSorter(before).static_order())
        except CycleError as error:
            if len(cycle := error.args[1]) > 2:
                yield proof("The rules of order go round in a circle:", cycle)
            return
        earliest: dict[int, tuple[int, list[int]]] = {}
        for group in order:
            yield None
            known = (earliest[earlier] for earlier in before.get(group, ()) if earlier in earliest)
            after, path = max(known, default=(-1, []))
            later = np.flatnonzero(self.common[group, after + 1 :])
            if len(later):
                earliest[group] = after + 1 + int(later[0]), [*path, group]
            elif self.common[group].any():
                yield proof("The periods that they may take cannot hold", [*path, group])

    def large_clique(self) -> Proofs:
        """Look greedily for more exams than periods, of which every two share a student."""
        session = self.session
        links = (session.shared + session.shared.T).tocsr()
        degree, periods = np.diff(links.indptr), int(self.permitted.any(axis=0).sum())

        def neighbours(exam: int) -> Array:
            return links.indices[links.indptr[exam] : links.indptr[exam + 1]]

        movable = np.flatnonzero((degree >= periods) & (self.group_of >= 0))
        for start in movable[np.argsort(-degree[movable], kind="stable")[:_CLIQUE_STARTS]]:
            clique, candidates = [start], np.intersect1d(neighbours(start), movable)
            while len(candidates) and len(clique) <= periods:
                yield None
                clique.append(candidates[degree[candidates].argmax()])
                candidates = np.intersect1d(candidates, neighbours(clique[-1]))
            if len(clique) > periods:
                clique.sort()
                common = links[clique][:, clique].toarray()
                weakest = min(combinations(range(len(clique)), 2), key=common.__getitem__)
                pair = [clique[place] for place in weakest]
                said = fill(
                    "Every two of the {count} exams {exams} share a student, and there are only "
                    "{periods}. {pair} share the fewest: {students}.",
                    count=len(clique),
                    exams=words.exams(session, clique),
                    periods=counted(periods, "period"),
                    pair=words.exams(session, pair),
                    students=words.students_in_common(session, *pair),
                )
                yield words.proof(session, "clashes", clique, *said)
                return
