import pytest

from tests.exam_sheets.sessions import checked, enrolled, faults, periods, session, solved

EXAMS = enrolled(A="a x", B="b", C="c x")
ROOMS = "Hall,10\nLab,10\nQuiet,5,yes"
TIMETABLE = "A,2027-05-10,09:00,Hall,2\nB,2027-05-10,09:00,Hall,1\nC,2027-05-10,14:00,Lab,2"


@pytest.mark.parametrize(
    ("kept", "broken", "words"),
    [
        ("same time,A; B", "same time,B; C", "B must be at the same time as C"),
        ("different time,B; C", "different time,A; B; C", "A must be at another time than B"),
        ("before,A; B,,,,C", "before,C,,,,B", "C must be before B"),
        ("before,A,,,,C", "before,A,,,,all", "A must be before B"),
        ("only in periods,A,2027-05-10,9:00", "only in periods,A,,2pm", "A may not be in Mon"),
        ("only in periods,A,Mon; Tue", "only in periods,A,11 May 2027", "A may not be in Mon"),
        (
            "only in periods,all,2027-05-09 to 2027-05-10",
            "only in periods,C,2027-05-11 to 2027-05-20",
            "C may not be in Mon 10 May 14:00",
        ),
        ("not in periods,all,Tue", "not in periods,all,Mon,14:00", "C may not be in Mon"),
        ("only in rooms,A,,,hall; Lab", "only in rooms,A,,,Quiet", "A may not be in room Hall"),
        ("not in rooms,A,,,Lab", "not in rooms,C,,,Lab", "C may not be in room Lab"),
        ("room to itself,C", "room to itself,B", "B needs a room to itself"),
        ("room closed,,Mon,09:00,Lab", "room closed,,Mon,,Lab", "is closed but holds C"),
        ("most exams a day,,,,,2", "most exams a day,,,,,1", "Student x has 2 exams on Mon 10 May"),
    ],
)
def test_each_rule_is_checked(tmp_path, kept, broken, words):
    def hard(rule):
        return checked(session(tmp_path, EXAMS, rooms=ROOMS, rules=rule), tmp_path, TIMETABLE).hard

    assert hard(kept) == []
    (fault,) = hard(broken)
    assert words in fault


def test_a_students_own_limit_replaces_the_general_one(tmp_path):
    problem = session(
        tmp_path, EXAMS, rooms=ROOMS, rules="most exams a day,,,,,1", students="x,,,2"
    )
    assert checked(problem, tmp_path, TIMETABLE).feasible


def test_barring_one_room_does_not_open_a_reserved_one(tmp_path):
    problem = session(tmp_path, EXAMS, rooms=ROOMS, rules="not in rooms,C,,,Hall")
    assert problem.session.usable_rooms[2].tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("rule", "cell", "words"),
    [
        ("same tiem,A; B", "A2", "Did you mean 'same time'?"),
        ("same time,A", "B2", "two or more"),
        ("before,A", "F2", "needs something"),
        ("before,A,,,,A", "F2", "before itself"),
        ("only in periods,A", "C2", "needs a date"),
        ("only in periods,A,2027-06-01", "C2", "No period is on"),
        ("only in periods,A,10/05/2027", "C2", "10 May 2027 or 5 October 2027"),
        ("not in periods,A,,10:00", "D2", "No period starts at 10:00"),
        ("only in rooms,A,,,Hal", "E2", "Did you mean 'Hall'?"),
        ("room to itself,A,Mon", "C2", "takes no 'date'"),
        ("only in periods,A,Mon\nonly in periods,A,Tue", "A3", "alternatives in one cell"),
    ],
)
def test_a_faulty_rule_is_named(tmp_path, rule, cell, words):
    (fault,) = faults(session, tmp_path, EXAMS, rooms=ROOMS, rules=rule)
    assert f"rules.csv, cell {cell}" in fault
    assert words in fault


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        ("Monday, May 10, 2027", {0}),
        ("Monday, 10 May 2027 to Tuesday, 11 May 2027", {0, 1}),
        ("Monday, May 10, 2027 to Tuesday, May 11, 2027, Thu", {0, 1, 3}),
        ("Mon, Wed-Thu", {0, 2, 3, 7}),
    ],
)
def test_rules_and_invigilators_read_days_alike(tmp_path, typed, days):
    sheets = {"rules": f'only in periods,A,"{typed}"', "invigilators": f'Pat,"{typed}"'}
    dated = session(tmp_path, EXAMS, periods=periods(8, ("09:00",)), **sheets).dated
    assert dated.session.exams[0].periods == days
    assert dated.invigilation.people[0].unavailable.periods == days


@pytest.mark.parametrize(
    ("must", "room", "cost"),
    [
        ("", "Lab", 0),
        ("room closed,,Mon; Tue,,Lab", "Quiet", 7),
        ("only in rooms,A,,,Hall; Quiet", "Quiet", 7),
    ],
)
def test_apart_in_rooms_as_a_wish_yields_to_every_must(tmp_path, must, room, cost):
    rules = f"apart in rooms,A,,,Lab,,,7\nnot in rooms,A,,,Hall,,,1\n{must}"
    rooms = "Hall,10\nLab,10,yes\nQuiet,1,yes"
    problem = session(tmp_path, enrolled(A="a b c"), rooms=rooms, students="a,,own", rules=rules)
    result, rows = solved(problem, tmp_path)
    assert {row["room"]: row["students"] for row in rows} == {"Hall": "2", room: "1"}
    assert result.feasible and result.score.costs.get("apart in rooms", 0) == cost
    assert not any("apart" in sentence for sentence in result.score.shareable().soft)
