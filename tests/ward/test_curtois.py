import pytest
from hypothesis import given
from hypothesis import strategies as st

import boa
from tests.benchmarks import stated_costs

INSTANCE = """\
# A synthetic week
SECTION_HORIZON
7
SECTION_SHIFTS
E,480,
L,480,E
SECTION_STAFF
A,E=7|L=2,2400,1440,4,2,2,1
E,E=7|L=7,2400,960,5,1,1,0
SECTION_DAYS_OFF
A,3
SECTION_SHIFT_ON_REQUESTS
A,0,L,2
SECTION_SHIFT_OFF_REQUESTS
E,-0,E,3
SECTION_COVER
""" + "".join(f"{day},{shift},1,100,1\n" for day in range(7) for shift in "EL")


def load(folder, text=INSTANCE):
    (folder / "ward.txt").write_text(text, encoding="utf-8")
    return boa.load(folder / "ward.txt")


def scored(folder, text):
    problem = load(folder)
    (folder / "roster.csv").write_text(text, encoding="utf-8")
    return problem.score(problem.read(folder / "roster.csv"))


def test_other_peoples_rosters_cost_what_they_state(data):
    rosters = stated_costs(data, "curtois")
    assert len(rosters) > 20
    for instance, solution, cost in rosters:
        problem = boa.load(instance)
        score = problem.score(problem.read(solution))
        assert (score.hard, score.cost) == ([], cost), solution


def test_each_broken_rule_is_named(tmp_path):
    score = scored(tmp_path, "who,0,1,2,3,4,5,6\nA,L,L,L,E,E,,E\nE,E,,,,,E,\n")
    assert score.hard == [
        "A works 48 hours, and the limit is at most 40 (hours).",
        "A works 5 days in a row from day 0, and the limit is at most 4 (runs of work).",
        "A is off 1 day in a row from day 5, and the limit is at least 2 (runs of days off).",
        "A works 3 L shifts, and the limit is at most 2 (shifts of one type).",
        "A has L then E, ending on day 3 (barred succession).",
        "E works 1 weekend, and the limit is at most 0 (weekends).",
        "A works E on day 3 (day off).",
    ]
    assert score.costs == {"cover": 600, "shift-on requests": 0, "shift-off requests": 3}


@pytest.mark.parametrize(
    "text",
    [
        "who,0,1,2,3,4,5,6\nA,L,L,,,E,E,\nE,,E,E,,,,\n",
        "\ufeffWeek 1\n\nwho;0;1;2;3;4;5;6;note\nE; ;E;E;;;;;new\n\nA;L;L;;;E;E;\n",
        "who,0,1,2,3,4,5,6\nA,L,L,,,E,E\nE,,E,E\n",
        ",who,0,1,2,3,4,5,6\n,A,L,L,,,E,E,\n,E,,E,E,,,,\n",
    ],
)
def test_a_roster_as_people_save_it(tmp_path, text):
    score = scored(tmp_path, text)
    assert (score.hard, score.cost) == ([], 800)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("who,0,1,2,3,4,5,6\nA,L,L,,,X,E,\nE,,E,E,,,,\n", "cell F2"),
        ("who,0,1,2,3,4,5,6\nA,L,L,,,E,E,\n", "no row for 'E'"),
        ("who,0,1,2,3,4,5,6\nA,,,,,,,\nA,,,,,,,\nE,,,,,,,\n", "'A' stands twice"),
        ("who,0,1,2\nA,L,L,\nE,,E,E\n", "3 columns after the name, not 7"),
        ("who,0,1,2,3,4,5,6,7\nA,L,L,,,E,E,,E\nE,,E,E,,,,,\n", "cell I2"),
    ],
)
def test_a_faulty_roster_is_refused_with_its_place(tmp_path, text, words):
    with pytest.raises(boa.InputError, match=words):
        scored(tmp_path, text)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("L,480,E", "L,480,Q", "line 6: there is no shift 'Q'"),
        ("A,3", "A,7", "line 11: '7' is not a whole number from 0 to 6"),
        ("A,0,L,2", "A,0,L", "line 13: there are 3 values"),
        ("\n7\n", "\n999999999\n", "line 3"),
        ("SECTION_STAFF", "SECTION_STUFF", "line 7.*Did you mean 'STAFF'"),
    ],
)
def test_a_fault_has_its_line(tmp_path, old, new, words):
    with pytest.raises(boa.InputError, match=words):
        load(tmp_path, INSTANCE.replace(old, new))


def test_a_file_cut_anywhere_is_refused(tmp_path):
    for length in range(INSTANCE.index("7"), len(INSTANCE) - 1):
        with pytest.raises(boa.InputError, match=r"line \d+"):
            load(tmp_path, INSTANCE[:length])


@given(
    st.integers(0, len(INSTANCE)), st.integers(0, 4), st.text("0123456789,|=-\nEL#é", max_size=5)
)
def test_damage_gives_a_message_or_a_true_cost(tmp_path_factory, at, cut, text):
    try:
        problem = load(tmp_path_factory.mktemp("fuzz"), INSTANCE[:at] + text + INSTANCE[at + cut :])
    except boa.InputError as error:
        assert "ward.txt" in str(error)
    else:
        result = boa.solve(problem, evaluations=2, jobs=1)
        assert result.searches[0].cost == result.cost


def test_a_written_roster_reads_back(tmp_path):
    result = boa.solve(load(tmp_path), generations=10, jobs=1)
    result.write(tmp_path / "roster.csv")
    assert (result.problem.read(tmp_path / "roster.csv") == result.solution).all()
