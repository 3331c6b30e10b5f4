"""Small sessions that timetablers get wrong."""

import pytest

import boa
from tests.exam_sheets.sessions import enrolled, periods, session, solved
from tests.proofs import impossibilities


def test_six_exams_of_one_student_go_one_a_day(tmp_path):
    days = periods(6, ("09:00", "12:00", "15:00"))
    problem = session(tmp_path, enrolled(**dict.fromkeys("ABCDEF", "s")), periods=days)
    _, rows = solved(problem, tmp_path)
    assert len({row["date"] for row in rows}) == 6


def test_spread_follows_the_calendar(tmp_path):
    thursday_friday_monday = periods((3, 4, 7), ("09:00",))
    rules = "only in periods,A,Fri"
    problem = session(tmp_path, enrolled(A="s", B="s"), periods=thursday_friday_monday, rules=rules)
    result, rows = solved(problem, tmp_path)
    assert [row["date"] for row in rows] == ["2027-05-14", "2027-05-17"]
    assert result.cost == 0


def test_an_exam_that_fits_no_room_is_split_in_one_period(tmp_path):
    result, rows = solved(session(tmp_path, enrolled(A=70), rooms="R37,37\nR40,40"), tmp_path)
    seats = {row["room"]: int(row["students"]) for row in rows}
    assert result.feasible
    assert len({(row["date"], row["start"]) for row in rows}) == 1
    assert sum(seats.values()) == 70 and seats["R37"] <= 37 and seats["R40"] <= 40


def test_rooms_are_shared_and_nothing_is_split_without_need(tmp_path):
    one = periods(1, ("09:00",))
    problem = session(tmp_path, enrolled(A=20, B=20, C=30), periods=one, rooms="R,40\nS,30")
    _, rows = solved(problem, tmp_path)
    assert [(row["exam"], row["room"]) for row in rows] == [("A", "R"), ("B", "R"), ("C", "S")]


def test_a_student_with_more_exams_than_periods_is_named(tmp_path):
    problem = session(tmp_path, enrolled(**dict.fromkeys("ABCDE", "s17")))
    result, rows = solved(problem, tmp_path)
    assert not result.feasible
    assert "s17 has 5 exams (A, B, C, D and E)" in impossibilities(problem)[0]
    assert all(row["date"] for row in rows) and len(result.score.hard) == 1
    assert "Offer student s17 another sitting" in result.score.notices[0]
    assert "under supervision" in result.score.notices[0]


def test_an_exam_longer_than_every_period_is_named(tmp_path):
    problem = session(tmp_path, enrolled(LONG=2, B=2), exams="LONG,180\nB,120")
    assert not solved(problem, tmp_path)[0].feasible
    (proof,) = impossibilities(problem)
    assert "LONG takes 180 minutes" in proof


def test_extra_time_prefers_a_longer_period(tmp_path):
    days = "2027-05-10,09:00,120\n2027-05-11,09:00,150\n2027-05-12,09:00,120"
    problem = session(tmp_path, enrolled(A="s t"), periods=days, exams="A,120", students="s,25%")
    assert [row["date"] for row in solved(problem, tmp_path)[1]] == ["2027-05-11"]


def test_students_who_sit_apart_get_rooms_apart(tmp_path):
    problem = session(
        tmp_path,
        enrolled(A="a b c d e"),
        rooms="Hall,50\nQuiet,2,yes\nOffice,1,yes",
        students="a,,separate\nb,,separate\nc,,own",
    )
    result, _ = solved(problem, tmp_path)
    seats = problem.dated_timetable(result.solution).seats
    rooms = sorted((student, seat.room) for seat in seats for student in seat.students)
    assert [room for _, room in rooms] == ["Quiet", "Quiet", "Office", "Hall", "Hall"]


def test_the_example_solves_as_it_is(tmp_path):
    problem = boa.load(boa.example_path("exams"))
    result, _ = solved(problem, tmp_path, generations=30)
    assert result.feasible
    assert not result.score.notices


def test_the_contract_holds(tmp_path):
    exams = enrolled(A="a b c", B="a d", C="b d e")
    boa.check_contract(session(tmp_path, exams, rooms="R,2\nS,2\nT,1", students="a,,separate"))


COMPUTER_EXAM = {
    "enrolments": enrolled(A="Ada Ben"),
    "rooms": "Hall,50\nPC Lab,30,yes\nQuiet,5,yes\nBooth,9,yes",
    "students": "Ada,,separate",
}


def test_a_room_rule_that_leaves_no_room_apart_is_named(tmp_path):
    problem = session(tmp_path, **COMPUTER_EXAM, rules="only in rooms,A,,,PC Lab")
    assert not solved(problem, tmp_path)[0].feasible
    (proof,) = impossibilities(problem)
    assert all(words in proof for words in ("PC Lab", "student Ada", "'apart in rooms'"))


@pytest.mark.parametrize(
    ("rules", "ada", "ben"),
    [
        ("only in rooms,A,,,PC Lab\napart in rooms,A,,,Booth", "Booth", "PC Lab"),
        ("not in rooms,A,,,Quiet", "Booth", "Hall"),
    ],
)
def test_room_rules_bind_those_who_sit_apart(tmp_path, rules, ada, ben):
    problem = session(tmp_path, **COMPUTER_EXAM, rules=rules)
    events = problem.calendars(solved(problem, tmp_path)[0].solution)
    assert (events["Ada"][0].location, events["Ben"][0].location) == (ada, ben)


def chain_of_exams(*sizes):
    """Each exam shares so many students with the next, and Zed sits the first and the last."""
    rows = [
        f"s{at}-{n},E{at + step}"
        for at, size in enumerate(sizes)
        for n in range(size)
        for step in (0, 1)
    ]
    return "\n".join([*rows, "Zed,E0", f"Zed,E{len(sizes)}"])


def test_every_exam_is_placed_and_the_one_student_in_a_clash_gets_another_sitting(tmp_path):
    problem = session(tmp_path, chain_of_exams(40, 30), periods=periods(2, ("09:00",)))
    result, rows = solved(problem, tmp_path)
    dates = {row["exam"]: row["date"] for row in rows}
    assert dates["E0"] == dates["E2"] != dates["E1"]
    ((clash,), (offer,)) = result.score.hard, result.score.notices
    assert clash.startswith("Exams E0 and E2 clash") and clash.endswith("for student Zed.")
    assert offer.startswith("Offer student Zed another sitting of E2, in ")
    assert f"{dates['E1'][-2:]} May" in offer
    assert result.impossibilities[0].endswith("E0 and E2 share the fewest: student Zed.")


def test_other_exams_move_so_that_the_fewest_have_a_clash(tmp_path):
    problem = session(tmp_path, chain_of_exams(40, 5, 5, 40), periods=periods(2, ("09:00",)))
    (clash,) = solved(problem, tmp_path)[0].score.hard
    assert clash.startswith("Exams E0 and E4 clash") and clash.endswith("for student Zed.")


def test_the_smallest_exam_is_left_out_where_seats_are_lacking(tmp_path):
    one = periods(1, ("09:00",))
    problem = session(tmp_path, enrolled(A=9, B=4, C=6), periods=one, rooms="Hall,16")
    assert solved(problem, tmp_path)[0].score.hard == ["Exam B has no room."]
