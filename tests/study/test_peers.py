"""The CP-SAT models have the optimum of our scorers."""

from itertools import product

import numpy as np
import pytest

import boa

cp_model = pytest.importorskip("ortools.sat.python.cp_model")

ITC2007 = """[Exams:4]
120, 1, 2, 3
60, 1, 4
90, 2, 4, 5
60, 6
[Periods:4]
01:06:2030, 09:00:00, 120, 0
01:06:2030, 12:00:00, 120, 0
01:06:2030, 15:00:00, 90, 3
02:06:2030, 09:00:00, 90, 11
[Rooms:2]
4, 0
2, 2
[PeriodHardConstraints]
3, EXAM_COINCIDENCE, 2
1, AFTER, 0
[RoomHardConstraints]
0, ROOM_EXCLUSIVE
[InstitutionalWeightings]
TWOINAROW, 7
TWOINADAY, 5
PERIODSPREAD, 2
NONMIXEDDURATIONS, 1
FRONTLOAD, 2, 2, 4
"""

CURTOIS = """SECTION_HORIZON
7
SECTION_SHIFTS
E,480,
L,480,E
SECTION_STAFF
A,E=7|L=2,2400,1440,3,2,2,0
SECTION_DAYS_OFF
A,0
SECTION_SHIFT_ON_REQUESTS
A,2,L,30
SECTION_SHIFT_OFF_REQUESTS
A,3,L,4
SECTION_COVER
""" + "".join(f"{day},E,1,{10 + day},1\n{day},L,0,5,2\n" for day in range(7))


def assert_same_optimum(peer, problem, schedules):
    peer.model.minimize(peer.cost())
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    assert solver.solve(peer.model) == cp_model.OPTIMAL
    found = problem.score(peer.schedule(solver.value))
    least = min(score.cost for score in map(problem.score, schedules) if score.feasible)
    assert found.feasible
    assert found.cost == least == pytest.approx(solver.objective_value / peer.divisor)


def test_itc2007(tmp_path):
    from experiments.peers.cpsat_exam import ExamModel

    (tmp_path / "tiny.exam").write_text(ITC2007)
    problem = boa.load(tmp_path / "tiny.exam")
    rows = [list(product(range(4), range(2), [size])) for size in (3, 2, 3, 1)]
    tied = (np.array(each) for each in product(*rows) if each[2][0] == each[3][0])
    assert_same_optimum(ExamModel(problem.session), problem, tied)


def test_toronto(tmp_path):
    from experiments.peers.cpsat_exam import ExamModel

    (tmp_path / "tiny.stu").write_text("1 2\n1 2 3\n2 3\n2 3\n")
    (tmp_path / "tiny.crs").write_text("1\n2\n3\n")
    problem = boa.load(tmp_path / "tiny.stu", periods=8)
    schedules = (np.array(periods)[:, None] for periods in product(range(8), repeat=3))
    assert_same_optimum(ExamModel(problem.session), problem, schedules)


def test_curtois(tmp_path):
    from experiments.peers.cpsat_ward import WardModel

    (tmp_path / "tiny.txt").write_text(CURTOIS)
    problem = boa.load(tmp_path / "tiny.txt")
    schedules = (np.array([row]) for row in product(range(3), repeat=7))
    assert_same_optimum(WardModel(problem.ward), problem, schedules)
