import random
from collections import Counter
from datetime import datetime, timedelta
from itertools import combinations, product

import openpyxl
import pytest

import boa
from boa.domains.exam.invigilation.assignment import assign
from boa.domains.exam.invigilation.model import Duty, Invigilator, Post, Times
from boa.model.findings import Severity
from tests.exam_sheets.sessions import enrolled, faults, rows_of, session, solved, typed

STARTS = [datetime(2027, 5, day, hour) for day in (10, 11) for hour in (9, 14)]
HOUR = timedelta(hours=1)
RULES = (
    *("unavailable", "unavailable by the clock", "available", "never", "always", "most a day"),
    *("most in all", "share", "overrun", "published", "done"),
)


def random_case(rules, seed):
    chance = random.Random(f"{rules} {seed}")

    def has(rule):
        return rule in rules and chance.random() < 0.6

    posts = []
    for period, room in sorted(chance.sample(list(product(range(4), "XY")), 4)):
        late = period % 2 == 0 and has("overrun")
        start, periods = STARTS[period], range(period, period + 1 + late)
        end = start + HOUR * (6 if late else chance.choice([1, 3]))
        posts.append(Post(periods, start, end, room, (f"{room}{period}",), 9, chance.randint(1, 2)))
    people = []
    for name in "abc":
        some = frozenset(chance.sample(range(4), 2))
        own = frozenset(post.exams[0] for post in chance.sample(posts, 2))
        hours = tuple((STARTS[period] + 2 * HOUR, STARTS[period] + 3 * HOUR) for period in some)
        always = has("always")
        people.append(
            Invigilator(
                name,
                chance.choice([0.25, 0.5, 2]) if has("share") else 1,
                1 if has("most a day") else None,
                chance.randint(0, 2) if has("most in all") else None,
                Times(some if has("unavailable") else frozenset(), hours * has(RULES[1])),
                Times(frozenset(chance.sample(range(4), 2))) if has("available") else None,
                never_at=own if has("never") and not always else frozenset(),
                always_at=own if always else frozenset(),
            )
        )
    told = {(chance.choice("abc"), post.start): post.room for post in posts if has("published")}
    done = [(name, Post(range(0), STARTS[0] - HOUR, STARTS[0])) for name in "abc" if has("done")]
    return people, posts, [Duty(*when, room) for when, room in told.items()], done


def rank(names, people, posts, published, done):
    """The manual's aims, in their order. None if a rule is broken."""
    absent = unevenness = 0
    for person in people:
        own = [post for post, here in zip(posts, names, strict=True) if person.name in here]
        days = [p.start.date() for p in own] + [p.start.date() for n, p in done if n == person.name]
        away, free = person.unavailable, person.available
        if own and (
            any(later.start < earlier.end for earlier, later in combinations(own, 2))
            or len(days) > (99 if person.most_in_all is None else person.most_in_all)
            or max(Counter(days).values()) > (person.most_a_day or 99)
            or any(p in away.periods or (free and p not in free.periods) for o in own for p in o[0])
            or any(a < post.end and post.start < b for post in own for a, b in away.spans)
            or any(post.exams[0] in person.never_at for post in own)
        ):
            return None
        absent += len(person.always_at - {post.exams[0] for post in own})
        unevenness += len(days) ** 2 / person.share
    spare = [len(here) - post.needed for post, here in zip(posts, names, strict=True)]
    now = {(name, p.start): p.room for p, here in zip(posts, names, strict=True) for name in here}
    moved = sum((duty[:2] not in now) + (now.get(duty[:2]) != duty.room) for duty in published)
    unfilled, extra = sum(max(0, -n) for n in spare), sum(max(0, n) for n in spare)
    return absent, sum(not here for here in names), unfilled, extra, moved, unevenness


@pytest.mark.parametrize("rules", [(), *zip(RULES), RULES, RULES[4:]], ids=" ".join)
def test_duties_are_the_best_that_enumeration_finds(rules):
    teams = [team for size in range(4) for team in combinations("abc", size)]
    for seed in range(3 if len(rules) < 2 else 12):
        case = random_case(rules, seed)
        best = min(filter(None, (rank(names, *case) for names in product(teams, repeat=4))))
        assert rank(assign(*case), *case) == best


def test_too_few_go_where_most_students_are_and_never_to_their_own_exam():
    end = STARTS[0] + HOUR
    posts = [Post(range(1), STARTS[0], end, e, (e,), n, 1) for e, n in [("A", 6), ("B", 40)]]
    assert assign([Invigilator("a")], posts) == [[], ["a"]]
    examiners = [Invigilator(name, never_at=frozenset("B")) for name in "ab"]
    assert [len(names) for names in assign(examiners, posts)] == [1, 0]


FOUR = {"enrolments": enrolled(A=5, B=2, C=2, D=2), "rooms": "Hall,9\nLab,9"}
ROWS = "\n".join(
    f"{exam},{start:%Y-%m-%d,%H:%M},{room}"
    for exam, start, room in zip("ABCD", STARTS, ["Hall", "Lab", "Hall", "Lab"], strict=True)
)


def day_of(folder, invigilators, **sheets):
    problem = session(folder, **FOUR, invigilators=invigilators, **sheets)
    return boa.exam_day(problem, typed(folder, ROWS))


@pytest.mark.parametrize(
    ("cells", "exams"),
    [
        ("", "ABCD"),
        ("Mon", "CD"),
        ("Mon-Wed", ""),
        ("2027-05-11 pm", "ABC"),
        ("11 May 2027 09:00", "ABD"),
        ('"mornings, Tue"', "B"),
        ("2027-05-08 to 2027-05-10", "CD"),
        ("Mon 10:30-14:00", "BCD"),
        ("2pm", "AC"),
        ("2027-05-15", "ABCD"),
        (",Tue", "CD"),
        (',"Mon 8:00-10:00, Mon 10:00-15:00"', "A"),
        (',,"a, D"', "BC"),
        (",,,,,0", ""),
    ],
)
def test_times_and_limits_as_people_type_them(tmp_path, cells, exams):
    assert "".join(duty.exams for duty in day_of(tmp_path, f"Ann,{cells}").duties) == exams


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("Ann,2026-05-11", "cell B2: '2026-05-11' is months from any period"),
        ("Ann,Mon 2:00", "No period starts at 'Mon 2:00'"),
        ("Ann,Mon 2:00-4:00", "24-hour clock"),
        ("Ann,sometimes", "not a day of the week"),
        ("Ann,,,A,yes", "cell E2"),
        ("Ann,,,,,,,50", "half a load is 0.5"),
        ("Ann\nAnn", "also in row 2"),
    ],
)
def test_what_cannot_be_read(tmp_path, row, words):
    (fault,) = faults(day_of, tmp_path, row)
    assert words in fault


def test_numbers_go_by_room_and_head_count(tmp_path):
    day = day_of(tmp_path, "a\nb\nc\nd", invigilation=",2\nLab,,2")
    assert Counter(duty.exams for duty in day.duties) == {"A": 3, "B": 2, "C": 1, "D": 2}
    assert Counter(duty.invigilator for duty in day.duties) == dict.fromkeys("abcd", 2)


def test_a_lack_of_invigilators_is_said_first_and_names_nobody_in_shared_files(tmp_path):
    problem = session(
        tmp_path, enrolled(A=5), rooms="Hall,9", invigilators="Ann\nDr Bo,all,,A,always",
        invigilation=",2",
    )  # fmt: skip
    result, _ = solved(problem, tmp_path)
    headline = (
        "Invigilators are short: 2 duties cannot be filled and 1 own exam cannot be attended."
    )
    assert result.feasible and result.score.shortcomings == headline
    assert "needs 3 invigilators, and has 1." in result.score.notices[0]
    assert "Dr Bo" in result.score.notices[1] and "Dr Bo" not in str(result.score.shareable())
    result.write(tmp_path / "out.xlsx")
    assert headline in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A1"].value
    names = [row[5] for row in rows_of(tmp_path / "out.xlsx", "Duties")]
    assert names == ["Ann", "UNFILLED", "UNFILLED"]
    boa.save_run(result, tmp_path / "saved.run")
    assert boa.load_run(tmp_path / "saved.run").score.shortcomings == headline


def test_an_exam_goes_where_its_examiner_can_attend(tmp_path):
    problem = session(tmp_path, enrolled(A=2), invigilators='Dr Bo,"Mon, Tue 9:30-10:00",,A,always')
    result, (row,) = solved(problem, tmp_path)
    assert (row["date"], row["start"], result.score.shortcomings) == ("2027-05-11", "14:00", "")


def test_a_replan_keeps_the_past_and_changes_only_what_it_must(tmp_path):
    problem = session(tmp_path, **FOUR, invigilators="a\nb\nc\nd")
    schedule = problem.read(typed(tmp_path, ROWS))
    problem.write(schedule, tmp_path / "old.xlsx")
    first, second, third, fourth = (row[5] for row in rows_of(tmp_path / "old.xlsx", "Duties"))
    later = session(tmp_path, **FOUR, invigilators=f"new\n{second}\n{third},Tue\n{fourth}")
    day = boa.exam_day(later, tmp_path / "old.xlsx", since=STARTS[2])
    now = {duty.exams: duty.invigilator for duty in day.duties}
    assert now == {"A": first, "B": second, "C": "new", "D": fourth}
    assert {finding.sentence for finding in day.score.of(Severity.CHANGE)} == {
        f"Invigilator {third} leaves Hall on Tue 11 May 09:00.",
        "Invigilator new takes Hall on Tue 11 May 09:00.",
    }


def test_tables_in_memory_without_rooms():
    problem = boa.exams(
        [{"student": n, "exam": "A"} for n in range(7)],
        [{"date": "2027-05-10", "start": "09:00", "minutes": 60}],
        invigilators=[{"invigilator": name, "own_exams": ["Gone"]} for name in "abc"],
        invigilation=[{"students_per_invigilator": 4}],
    )
    day = boa.exam_day(problem, boa.solve(problem, evaluations=1, jobs=1))
    assert [(duty.room, duty.students) for duty in day.duties] == [("", 7)] * 2
    assert "nobody sits in this session: Gone" in day.score.notices[0]
    assert "Monday 10 May 2027" in day.attendance()


def test_a_dash_under_available_is_an_empty_cell(tmp_path):
    problem = session(tmp_path, enrolled(A=1), invigilators="Pat,-,-\nQuin,,never")
    day = boa.exam_day(problem, typed(tmp_path, "A,2027-05-10,09:00"))
    assert [duty.invigilator for duty in day.duties] == ["Pat"]
