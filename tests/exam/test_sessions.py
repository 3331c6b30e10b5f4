"""What exam offices need of the search, the scorer and the proofs."""

from dataclasses import replace

import pytest

from boa.domains.exam.generator import planted_session
from boa.domains.exam.model import Exam, Placement, Published, Room, Student, Tie, Weights
from boa.domains.exam.problem import ExamProblem
from boa.domains.exam.timetable import pack, unpack
from boa.model.errors import InputError
from tests.exam.sessions import session, solve
from tests.proofs import impossibilities

SPLITTING = {"splits": True, "weights": Weights(split=1000)}


def exam(*students, **rest):
    return Exam("", students, **{"minutes": 60, **rest})


def only(*periods):
    return frozenset(periods)


def test_six_exams_of_one_student_go_one_a_day():
    result = solve(session([[0]] * 6, days=6, a_day=3))
    assert sorted(result.solution[:, 0] // 3) == [0, 1, 2, 3, 4, 5]
    assert result.optimal


def test_an_exam_that_fits_no_room_is_split():
    (placement,) = unpack(solve(session([range(70)], seats=(37, 40), **SPLITTING)).solution)
    assert dict(placement.rooms) == {1: 40, 0: 30}


def test_an_exam_that_fits_a_room_is_split_only_if_none_is_free_enough():
    exams = [range(30), range(30, 60), range(60, 80)]
    for periods, splits in ((1, 1), (2, 0)):
        result = solve(session(exams, days=periods, a_day=1, seats=(40, 40), **SPLITTING))
        assert result.feasible
        assert result.cost == 1000 * splits


def test_extra_time_and_separate_rooms():
    needs = {0: Student("S0", extra_percent=25, room="separate"), 1: Student("S1", room="own")}
    made = session([exam(*range(9), minutes=120)], seats=(20, 2, 2), students=needs)
    periods = *made.periods[:3], made.periods[3]._replace(minutes=150)
    result = solve(replace(made, periods=periods))
    placements = unpack(result.solution)
    assert result.feasible
    assert {placement.period for placement in placements} == {3}
    assert sorted(placement.rooms[0][0] for placement in placements) == [0, 1, 2]


def test_the_daily_limit_holds_though_it_costs():
    made = session([[0]] * 4, days=2, a_day=4, daily_limit=2, spread={})
    dear = tuple(period._replace(penalty=5 * period.day) for period in made.periods)
    assert solve(replace(made, periods=dear)).cost == 10


def test_a_tight_session_that_no_construction_fills_is_solved():
    tight = planted_session(exams=150, students=1200, days=6, rooms=4, slack=1.0)
    assert not solve(tight, generations=2, method="boa").feasible
    assert solve(tight, generations=60).feasible


def test_one_hopeless_exam_leaves_the_rest_timetabled():
    made = planted_session(exams=60, students=200, days=8, rooms=3)
    exams = made.exams[0]._replace(minutes=500), *made.exams[1:]
    result = solve(replace(made, exams=exams, ties=()), generations=20)
    assert result.score.hard == ["Exam EX0001 has no period."]


def test_replanning_moves_only_what_it_must_and_nothing_in_the_past():
    made = planted_session(exams=80, students=300, days=10, rooms=4, slack=1.5)
    published = unpack(solve(made, generations=15).solution)
    unchanged = solve(replace(made, published=Published(tuple(published), first_open=6)))
    assert unpack(unchanged.solution) == published

    tied = {number for tie in made.ties for number in (tie.first, tie.second)}
    late = [e for e, placement in enumerate(published) if placement.period >= 6 and e not in tied]
    barred = min(late, key=lambda e: len(made.exams[e].students))
    exams = list(made.exams)
    exams[barred] = exams[barred]._replace(periods=only(*range(20)) - {published[barred].period})
    result = solve(replace(unchanged.problem.session, exams=tuple(exams)), generations=15)
    assert result.feasible
    assert [e for e, now in enumerate(unpack(result.solution)) if now != published[e]] == [barred]
    assert result.solution[barred, 0] >= 6
    assert f"Exam {exams[barred].name} moves from" in result.score.notices[0]


def test_a_late_enrolment_keeps_the_published_rooms():
    published = Published((Placement(1, ((0, 37), (1, 33))),))
    made = session([range(72)], seats=(37, 40, 100), published=published, **SPLITTING)
    assert unpack(solve(made).solution) == [Placement(1, ((0, 37), (1, 35)))]


def test_a_session_wholly_in_the_past_comes_back_as_it_was():
    published = Published((Placement(0), Placement(1)), first_open=4)
    result = solve(session([[0], [0]], published=published))
    assert (result.solution[:, 0].tolist(), result.cost, result.feasible) == ([0, 1], 10, True)


def test_a_hand_edited_timetable_has_each_fault_named():
    exams = [exam(0, 1, 2, alone=True), exam(2, 3, minutes=180), exam(4, rooms=only(0)), exam(2)]
    made = session(exams, seats=(4, 9), ties=(Tie(2, "before", 0),), daily_limit=1)
    placements = Placement(0, ((0, 3),)), Placement(0, ((0, 2),)), Placement(3, ((1, 2),))
    assert set(ExamProblem(made).score(pack([*placements, Placement()])).hard) == {
        "Exam B takes 180 minutes, but P0 has 120.",
        "Exam D has no period.",
        "Exams A and B clash in P0, for student S2.",
        "Exam C has 1 student, but its rooms list 2.",
        "Exam C may not be in room R1.",
        "Room R0, in P0, has 4 seats for the 5 students of A and B.",
        "Room R0, in P0, holds A and B, but A needs a room to itself.",
        "Exam C must be before A, but they are in P3 and P0.",
        "Student S2 has 2 exams on D0 (A and B), and the limit is 1.",
    }


def test_an_unplaced_exam_is_told_what_stands_in_its_way():
    made = session([[0, 1, 2], [0, 1], [2]], days=1)
    score = ExamProblem(made).score(pack([Placement(), Placement(0), Placement(1)]))
    assert score.notices == ["Exam A would clash least in P1: with C, for student S2."]


@pytest.mark.parametrize(
    ("made", "proof"),
    [
        (session([[0]] * 5), "Student S0 has 5 exams (A, B, C, D and E), and they have only 4"),
        (session([[0]] * 3, daily_limit=1), "at 1 a day the periods allow only 2"),
        (
            session([exam(0, minutes=180)]),
            "Exam A takes 180 minutes, and the longest period has 120",
        ),
        (
            session([exam(0, minutes=120)], students={0: Student("S0", extra_minutes=10)}),
            "130 minutes with the extra time of student S0",
        ),
        (
            session([range(70)], seats=(37, 40)),
            "Exam A has 70 students, and its largest room has 40",
        ),
        (session([range(80)], seats=(37, 40), splits=True), "may use have 77 seats"),
        (session([[0]], seats=[Room("R", 9, reserved=True)]), "A has no open room"),
        (session([range(e, e + 9) for e in (0, 9, 18)], days=1, seats=[10]), "27 seats in all"),
        (session([[0], [0]], ties=(Tie(0, "same", 1),)), "share student S0, but A and B must be"),
        (
            session(
                [exam(0, 1, periods=only(1)), exam(2, periods=only(1))],
                ties=(Tie(0, "different", 1),),
            ),
            "kept to or kept from; 'different time'",
        ),
        (
            session(
                [exam(0, periods=only(0)), exam(1, periods=only(1))], ties=(Tie(0, "same", 1),)
            ),
            "kept to or kept from; 'same time'",
        ),
        (session([[0], [1]], ties=(Tie(0, "before", 1), Tie(1, "before", 0))), "in a circle"),
        (
            session([[0], [1], [2]], days=1, ties=(Tie(0, "before", 1), Tie(1, "before", 2))),
            "cannot hold A before B before C",
        ),
        (session([[0, 1], [1, 2], [2, 0]], days=1), "Every two of the 3 exams"),
    ],
)
def test_an_impossible_session_has_its_cause_named(made, proof):
    result = solve(made, generations=3)
    assert not result.feasible
    assert proof in " ".join(impossibilities(result.problem))


def test_a_ring_of_five_exams_is_named_though_no_count_shows_it():
    ring = session([*([e, (e + 1) % 5] for e in range(5)), [9], [7]], days=1)
    (proof,) = impossibilities(ExamProblem(ring))
    assert "exams A, B, C, D and E under" in proof


@pytest.mark.parametrize(
    "wrong",
    [
        {"exams": (Exam("A", (7,)),)},
        {"exams": (Exam("A", (0, 0)),)},
        {"exams": (Exam("A", (0,), rooms=only(0)),)},
        {"ties": (Tie(0, "same", -1),)},
        {"published": Published((Placement(9),))},
        {"daily_limit": -1},
    ],
)
def test_a_session_is_checked_before_any_kernel_sees_it(wrong):
    with pytest.raises(InputError):
        ExamProblem(replace(session([[0]]), **wrong))
