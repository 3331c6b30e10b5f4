"""Rules that pull against each other: one gives way for a stated reason, or both are named."""

from datetime import datetime
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import boa
from boa.cli.main import app
from boa.domains.exam.compiled import rank_of
from boa.domains.exam.conflicts import conflicts
from boa.domains.exam.model import Placement
from boa.domains.exam.other_sittings import Refusal, planned
from boa.domains.exam.problem import ExamProblem
from boa.domains.exam.timetable import Timetable, pack
from boa.model.findings import Severity
from tests.exam.sessions import random_session_with_policy
from tests.exam_sheets.sessions import enrolled, periods, session, solved, typed, write_session

BOTH = enrolled(A="s t", B="s t")
NEXT = "\nimmediately after,B,,,,A"
CAMPUSES = "Hall,9,,,,North\nLab,9,,,,City"
APART = "travel time,,,,,60 min\nonly in rooms,A,,,Hall\nonly in rooms,B,,,Lab"
GROUPS = "Hall,30,,,North\nAnnex,20,,,North\nGym,30,,,South"


def said_by_the_command(folder, **sheets):
    arguments = ["solve", str(write_session(folder, **sheets)), "--evaluations=150", "--jobs=1"]
    ran = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return ran.exit_code, " ".join(ran.output.split())


@pytest.mark.parametrize(
    "sheets",
    [
        {"enrolments": BOTH, "rules": "never back to back" + NEXT},
        {"enrolments": BOTH, "rules": "least gap,,,,,24 hours" + NEXT},
        {
            "enrolments": enrolled(A="s", B="s", C="s"),
            "periods": periods(1, ("09:00", "12:00", "15:00")),
            "rules": "least gap,,,,,12 hours\nimmediately after,C,,,,B" + NEXT,
        },
        {
            "enrolments": enrolled(A=3, B=3),
            "rooms": "Hall,9",
            "rules": "same time,A; B\nsame room,A; B\nroom to itself,all",
        },
    ],
)
def test_the_specific_rule_excuses_the_general_one(tmp_path, sheets):
    assert said_by_the_command(tmp_path, **sheets)[0] == 0


def test_an_excuse_goes_no_further_than_its_exams(tmp_path):
    rules = "never back to back\nsame time,D; E\nsame room,D; E\nroom to itself,D" + NEXT
    problem = session(
        tmp_path,
        enrolled(A="s", B="s", C="s", D=1, E=1, F=1),
        periods=periods(2, ("09:00", "12:00", "15:00")),
        rooms="Hall,9",
        rules=rules,
    )
    starts = "10,09", "10,12", "10,15", "11,09", "11,09", "11,09"
    rows = "\n".join(f"{e},2027-05-{at}:00,Hall" for e, at in zip("ABCDEF", starts, strict=True))
    faults = problem.score(problem.read(typed(tmp_path, rows))).of(Severity.BROKEN)
    assert {f.rule: "".join(f.subjects) for f in faults} == {
        "never back to back": "BC",
        "room sharing": "DEF",
    }


@pytest.mark.parametrize(
    ("named", "sheets"),
    [
        ("'immediately after'; 'most exams a day'", {"rules": "most exams a day,,,,,1" + NEXT}),
        (
            "'immediately after'; 'never back to back'",
            {"rules": "never back to back,,,,,,s" + NEXT},
        ),
        (
            "'least gap'; 'student unavailable'",
            {"rules": "least gap,A; B,,,,20 hours\nstudent unavailable,,Tue,,,,s\nbefore,A,,,,B"},
        ),
        (
            "may use; 'immediately after'; 'travel time'",
            {"rules": APART + NEXT, "rooms": CAMPUSES, "periods": periods(2, ("09:00", "11:30"))},
        ),
        (
            "kept from; 'same room'; 'room closed'",
            {
                "rules": "same room,A; B\nonly in periods,A,Mon\nonly in periods,B,Tue\n"
                "room closed,,Mon,,Hall\nroom closed,,Tue,,Lab",
                "rooms": CAMPUSES,
            },
        ),
        (
            "'immediately after'. That is with the extra time of student s.",
            {"enrolments": enrolled(A="s", B="t"), "students": "s,25%", "rules": NEXT}
            | {"periods": periods(2, ("09:00", "11:00"))},
        ),
        (
            "'room to itself' holds for A",
            {"enrolments": enrolled(A=1, B=1), "rules": "same time,A; B\nroom to itself,A"}
            | {"rooms": "Hall,9"},
        ),
    ],
)
def test_any_other_conflict_is_named(tmp_path, named, sheets):
    status, said = said_by_the_command(tmp_path, **{"enrolments": BOTH} | sheets)
    assert status == 1 and named in said and "--time" not in said


def test_a_conflict_is_found_among_many_exams_and_names_only_its_own(tmp_path):
    others = {f"E{n}": f"s{n} s{n + 1} t{n % 7}" for n in range(40)}
    problem = session(
        tmp_path,
        enrolled(A="s3 s20", B="s3 s30", **others),
        periods=periods(12),
        rooms="Hall,9\nLab,9",
        rules="most exams a day,,,,,1\nbefore,E1,,,,A\nnot in rooms,B,,,Lab" + NEXT,
    )
    (proof,) = solved(problem, tmp_path, generations=3)[0].proofs
    assert proof.subjects == ("A", "B")
    assert (
        "rules: 'immediately after'; 'most exams a day'. They share student s3." in proof.sentence
    )


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_a_conflict_is_named_just_where_enumeration_finds_no_timetable(seed):
    made = (random_session_with_policy(s, most_exams=3, most_periods=3) for s in range(seed, 2**33))
    tiny = next(
        own
        for own in made
        if len(own.sittings) == len(own.exams) > 1
        and len(own.rooms) < 3
        and not (own.published or own.splits)
    )
    problem = ExamProblem(tiny)
    places = (
        [
            Placement(period, rooms)
            for period in range(len(tiny.periods))
            for rooms in [((room, size),) for room in range(len(tiny.rooms))] or [()]
        ]
        for size in tiny.sizes.tolist()
    )
    can_be = any(problem.score(pack(own)).feasible for own in product(*places))
    assert any(conflicts(tiny, pack([Placement()] * len(tiny.exams)), set())) != can_be


@pytest.mark.parametrize(
    ("sheets", "rooms"),
    [
        ({"enrolments": enrolled(A=60)}, {"Hall", "Gym"}),
        ({"enrolments": enrolled(A=45), "rules": "room closed,,Mon-Tue,,Annex"}, {"Hall", "Gym"}),
        ({"enrolments": enrolled(A=40, B=36), "rules": "same time,A; B"}, {"Hall", "Annex", "Gym"}),
        ({"enrolments": enrolled(A=15), "rooms": CAMPUSES}, {"Hall", "Lab"}),
        (
            {"enrolments": enrolled(A=60), "rooms": "N,40,,,a,North\nM,30,,,b,North\nC,50,,,,City"},
            {"N", "M"},
        ),
    ],
)
def test_a_split_over_groups_is_the_last_resort_and_is_said(tmp_path, sheets, rooms):
    problem = session(tmp_path, **{"rooms": GROUPS} | sheets)
    result, rows = solved(problem, tmp_path)
    assert result.feasible and {row["room"] for row in rows} == rooms
    assert sum("which are not of one" in said for said in result.score.notices) == 1
    result.write(tmp_path / "out.xlsx")
    assert solved(problem.replanning(tmp_path / "out.xlsx"), tmp_path)[1] == rows


def test_an_exam_that_just_fills_a_group_stays_in_it(tmp_path):
    _, rows = solved(session(tmp_path, enrolled(A=50), rooms=GROUPS + "\nDome,40,,,East"), tmp_path)
    assert {row["room"] for row in rows} == {"Hall", "Annex"}


def test_no_wish_pays_for_a_split_over_groups(tmp_path):
    rules = "only in periods,A; B,Mon,09:00,,,,high"
    result, _ = solved(session(tmp_path, enrolled(A=40, B=36), rooms=GROUPS, rules=rules), tmp_path)
    assert result.feasible and not result.score.notices


@pytest.mark.parametrize(
    ("students", "priority", "others"),
    [(300, "high", ""), (30, "medium", ""), (300, "high", "\nleast gap,,,,,3 days,,low")],
)
def test_costs_that_nobody_asked_for_do_not_add_up_to_a_wish(tmp_path, students, priority, others):
    everyone = " ".join(f"s{number}" for number in range(students))
    rules = f"immediately after,B,,,,A,,{priority}{others}"
    sheets = {"periods": periods(5), "weights": "same day,20\nback to back,40" * bool(others)}
    problem = session(tmp_path, enrolled(A=everyone, B=everyone), rules=rules, **sheets)
    assert "immediately after" not in solved(problem, tmp_path)[0].score.costs


def test_an_office_that_prices_its_wishes_gets_that_price(tmp_path):
    everyone = " ".join(f"s{number}" for number in range(30))
    problem = session(
        tmp_path,
        enrolled(A=everyone, B=everyone),
        periods=periods(5),
        rules="immediately after,B,,,,A,,high",
        weights="high wish,900",
    )
    assert solved(problem, tmp_path)[0].cost == 900


def test_a_dear_wish_of_every_student_costs_the_kernels_what_it_costs_the_scorer(tmp_path):
    rules = "least gap,,,,,2 hours,,999999\nnever back to back,,,,,,,777777"
    sheets = {"periods": periods(1, ("09:00", "12:00")), "exams": "A,120\nB,30", "rules": rules}
    problem = session(
        tmp_path, enrolled(A=" ".join("abcdefghijk"), B=" ".join("abcdefghijk")), **sheets
    )
    for first, second in (0, 1), (1, 0):
        schedule = pack([Placement(first), Placement(second)])
        found = problem.compiled.found_in(problem.compiled.new_state(schedule))
        assert found.cost == problem.score(schedule).cost


CLASH = "A,2027-05-10,09:00,Hall\nB,2027-05-10,09:00,Lab"


@pytest.mark.parametrize(
    ("rules", "start"),
    [
        (APART, "12:00"),
        ("least gap,,,,,2 hours", "13:00"),
        ("room closed,,,11:00-14:00,Hall; Lab", "14:00"),
    ],
)
def test_a_sitting_under_supervision_waits_for_every_rule(tmp_path, rules, start):
    one = periods(1, ("09:00",))
    problem = session(tmp_path, BOTH, rooms=CAMPUSES, periods=one, rules=rules, invigilators="a\nb")
    day = boa.exam_day(problem, typed(tmp_path, CLASH), accept_clashes=True)
    assert {f"{row.start:%H:%M}" for row in day.students if row.note} == {start}
    assert not day.score.shortcomings


def test_a_clash_that_no_sitting_can_mend_is_not_accepted(tmp_path):
    sheets = {"periods": periods(1, ("09:00",)), "rules": "student unavailable,,,11:00-23:59,,,s"}
    problem = session(tmp_path, BOTH, rooms=CAMPUSES, **sheets)
    refusal, offer = planned(Timetable(problem.session, problem.read(typed(tmp_path, CLASH))))
    assert refusal == Refusal(0, 1, ("student unavailable",)) and offer.delay
    assert not boa.exam_day(problem, typed(tmp_path, CLASH), accept_clashes=True).score.feasible


TWO_CAMPUSES = {
    "enrolments": enrolled(A=1, B=1, C=1, D=1),
    "rooms": CAMPUSES,
    "periods": periods(1, ("09:00", "11:00")),
}
FOUR_POSTS = CLASH + "\nC,2027-05-10,11:00,Lab\nD,2027-05-10,11:00,Hall"


@pytest.mark.parametrize("priority", ["", "low"])
def test_invigilators_stay_on_their_campuses(tmp_path, priority):
    rules, people = f"travel time,,,,,60 min,,{priority}", "Ann,,,A; C\nBo"
    problem = session(tmp_path, **TWO_CAMPUSES, rules=rules, invigilators=people + "\nCy,,,,,,1")
    day = boa.exam_day(problem, typed(tmp_path, FOUR_POSTS))
    assert len(day.duties) == 4 and len({(row.invigilator, row.room) for row in day.duties}) == 3
    short = session(tmp_path, **TWO_CAMPUSES, rules=rules, invigilators=people)
    score = boa.exam_day(short, typed(tmp_path, FOUR_POSTS)).score
    assert (len(score.of(Severity.GAP)), len(score.of(Severity.WISH))) == ((1, 0), (0, 2))[
        priority > ""
    ]


def test_a_duty_that_has_begun_still_keeps_its_invigilator_from_another_campus(tmp_path):
    sheets = TWO_CAMPUSES | {"enrolments": enrolled(A=1, C=1), "invigilators": "Ann"}
    before = session(tmp_path, **sheets)
    rows = typed(tmp_path, "A,2027-05-10,09:00,Hall\nC,2027-05-10,11:00,Lab")
    before.write(before.read(rows), tmp_path / "old.xlsx")
    problem = session(tmp_path, **sheets, rules="travel time,,,,,60 min")
    day = boa.exam_day(problem, tmp_path / "old.xlsx", datetime(2027, 5, 10, 10))
    assert [row.room for row in day.duties] == ["Hall, North"]


@pytest.mark.parametrize(("priority", "price"), [("high", 1), ("medium", 500)])
@pytest.mark.parametrize(
    ("rule", "times"),
    [
        ("never back to back,,,,,,", 30),
        ("not in periods,A,,09:00,,,", 1),
        ("not in rooms,A,,,Hall,,", 1),
        ("room to itself,A,,,,,", 1),
    ],
)
def test_a_wish_is_shown_at_a_small_price_however_much_it_steers(
    tmp_path, rule, times, priority, price
):
    everyone = " ".join(f"s{number}" for number in range(30))
    problem = session(
        tmp_path,
        enrolled(A=everyone, B=everyone, C="t0"),
        periods=periods(1),
        rooms="Hall,400",
        weights="rooms opened,9000\nsplit exams,10",
        rules=f"{rule},{priority}",
    )
    rows = "A,2027-05-10,09:00,Hall\nC,2027-05-10,09:00,Hall\nB,2027-05-10,14:00,Hall"
    schedule = problem.read(typed(tmp_path, rows))
    score, name = problem.score(schedule), rule.partition(",")[0]
    assert (
        score.costs[name] == sum(f.cost for f in score.findings if f.rule == name) == times * price
    )
    assert score.steering >= times * price
    assert score.tiers == ({"high": times} if priority == "high" else {})
    if name == "not in periods":
        now, later = boa.where_else(problem, schedule, "A")
        assert (now.high_wishes, later.high_wishes) == (0, -(priority == "high"))
    assert rank_of(problem.compiled.new_state(schedule)) == (0, score.cost + score.steering)


@pytest.mark.parametrize("days", ["10 May", "Mon 10 May", "May 10", "9 May to 10 May"])
def test_a_date_with_no_year_is_in_the_sessions(tmp_path, days):
    problem = session(tmp_path, enrolled(A=1), rules=f"not in periods,A,{days}")
    assert problem.session.exams[0].periods == {2, 3}
