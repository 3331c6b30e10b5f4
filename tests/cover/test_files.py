import contextlib
import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boa
from boa.domains.cover.files import read_cover
from boa.domains.formats import write_example
from tests.proofs import impossibilities

COVERS = [[1, 1, 0], [0, 1, 1], [1, 0, 0], [0, 0, 1]]
LAYOUTS = {
    "scp": "3 4\n7 8 9 6\n2 1 3\n2 1 2\n2 2 4\n",
    "rail": "3 4\n7 2 1 2\n8 2 2 3\n9 1 1\n6 1 3\n",
    "bus": "3 4 13\n7 2 0 1\n8 2 1 2\n9 1 0\n6 1 2\n",
}
DUTIES = 'duty,cost,pieces\nA,7,"p, q"\nB,8,"q, r"\nC,9,p\nD,6,r\n'


def load(folder, text, name="problem.txt", **options):
    (folder / name).write_bytes(text.encode())
    return boa.load(folder / name, **options)


def assert_is_the_sample(problem):
    assert problem.costs.tolist() == [7, 8, 9, 6]
    assert problem.covers.toarray().tolist() == COVERS


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n\r\n", " "])
def test_a_layout_is_recognised_from_its_content(tmp_path, layout, line_end):
    text = "\ufeff" + LAYOUTS[layout].replace("\n", line_end)
    assert_is_the_sample(load(tmp_path, text))
    assert_is_the_sample(load(tmp_path, text, format=layout))


@pytest.mark.parametrize(
    ("text", "format", "message"),
    [
        ("3 4\n7 2 1 2\n8 2 2", "rail", "line 3: the file ends in column 2 of 4"),
        ("3 4\n7 8", "scp", "line 2: the file ends in row 1 of 3"),
        ("3 4\n7 2 1 2\n8 2 2 5\n9 1 1\n6 1 3", None, "As rail: .*line 3: there is no row 5"),
        (LAYOUTS["rail"] + "1\n", "rail", "line 6: numbers go on"),
        ("3 4\n7 x", None, "line 2: expected whole numbers"),
        ("999999999 999999999\n1", None, "The limits are"),
        ("1 1\n5 1 1", None, "reads as scp and as rail. Say which"),
    ],
)
def test_a_fault_has_its_line_and_cause(tmp_path, text, format, message):
    with pytest.raises(boa.InputError, match=message):
        load(tmp_path, text, format=format)


@given(st.sampled_from(list(LAYOUTS.values())), st.data())
def test_a_damaged_file_is_refused_or_solved(tmp_path_factory, text, data):
    words = text.split()
    at = data.draw(st.integers(0, len(words)))
    junk = st.sampled_from(["0", "1", "2", "3", "4", "-1", "99999", "9" * 12, "9" * 30, "1.5", "٣"])
    words[at : at + data.draw(st.integers(0, 20))] = data.draw(st.lists(junk, max_size=2))
    path = tmp_path_factory.mktemp("fuzz") / "problem.txt"
    path.write_text(" ".join(words), "utf-8")
    with contextlib.suppress(boa.InputError):
        problem = read_cover(path)
        assert boa.solve(problem, generations=2, runs=1).feasible == problem.coverable.all()


def test_solutions_are_column_numbers_from_1(tmp_path):
    problem, path = load(tmp_path, LAYOUTS["bus"]), tmp_path / "columns.txt"
    problem.write(np.array([1, 0, 0, 1]), path)
    assert path.read_text() == "1\n4\n"
    assert problem.score(problem.read(path)).cost == 13
    path.write_text("1\n0\n")
    with pytest.raises(boa.InputError, match="line 2: expected a column number from 1 to 4"):
        problem.read(path)


def test_every_public_file_is_read_in_its_own_layout(data):
    rows = csv.DictReader((data / "instances.csv").read_text().splitlines())
    for row in (row for row in rows if row["kind"] in LAYOUTS):
        recognised, named = (boa.load(data / row["file"], kind) for kind in (None, row["kind"]))
        assert (recognised.covers != named.covers).nnz == 0
        assert recognised.coverable.all()


@pytest.mark.parametrize(
    "text",
    [
        DUTIES,
        DUTIES.replace('"', ""),
        DUTIES.replace("q, r", "Q; r; r;"),
        "My depot\n\nPieces;Duty;Cost\np, q;A;7,0\nq, r;B;8,0\n\np;C;9,0\nr;D;6,0\n",
    ],
)
def test_a_table_of_duties_reads_as_people_type_it(tmp_path, text):
    problem = load(tmp_path, text, "depot.csv")
    assert_is_the_sample(problem)
    assert (problem.duties, problem.pieces) == (list("ABCD"), list("pqr"))


def test_pieces_with_only_spaces_between_them_are_queried(tmp_path):
    with pytest.raises(boa.InputError, match="cell C2: Is 'p q' one piece or several"):
        load(tmp_path, DUTIES.replace(", ", " "), "duties.csv")


def test_a_remark_without_a_heading_does_not_become_a_piece(tmp_path):
    with pytest.raises(boa.InputError, match="cell C4: Is 'new', to the right, a piece"):
        load(tmp_path, DUTIES.replace("C,9,p", "C,9,p,new"), "duties.csv")


@pytest.mark.parametrize(
    ("usual", "copies", "typed", "words"),
    [
        ("last bus", 2, "lats bus", "Did you mean 'last bus'"),
        ("P10", 5, "P1O", "Check its spelling"),
    ],
)
def test_a_misspelt_piece_does_not_force_its_duty(tmp_path, usual, copies, typed, words):
    rows = "".join(f"D{n},1,{name}\n" for n, name in enumerate([*[usual] * copies, typed]))
    text = "duty,cost,pieces\n" + rows.replace("\n", ",P2\n")
    with pytest.raises(boa.InputError, match=f"cell C{copies + 2}: No other duty .*{words}"):
        load(tmp_path, text, "duties.csv")
    (tmp_path / "confirmed.csv").write_text(f"piece {typed} is in one duty only")
    assert typed in load(tmp_path, text, "duties.csv").pieces


def test_a_list_of_pieces_names_typos_and_uncovered_work(tmp_path):
    (tmp_path / "pieces.csv").write_text("piece\np\nq\nr\nlast bus\n")
    (tmp_path / "duties.csv").write_text(DUTIES)
    assert "last bus" in impossibilities(boa.load(tmp_path))[0]
    (tmp_path / "duties.csv").write_text(DUTIES + "E,-1,last buss\n")
    with pytest.raises(boa.InputError, match=r"(?s)B6: -1 is too small.*Did you mean 'last bus'"):
        boa.load(tmp_path)


@given(st.text(',;"\n pqA1.-=', max_size=12), st.integers(0, len(DUTIES)))
def test_a_damaged_table_is_refused_or_read(tmp_path_factory, junk, at):
    folder = tmp_path_factory.mktemp("fuzz")
    with contextlib.suppress(boa.InputError):
        problem = load(folder, DUTIES[:at] + junk + DUTIES[at + 3 :], "duties.csv")
        assert problem.score(np.ones(len(problem.duties))).feasible


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_chosen_duties_are_read_back_whatever_their_names(tmp_path, suffix):
    problem = load(tmp_path, DUTIES.replace("A,", "'=1+1,").replace("D,", "007,"), "duties.csv")
    problem.write(np.array([1, 0, 0, 1]), tmp_path / f"out{suffix}")
    assert problem.present(problem.read(tmp_path / f"out{suffix}")) == ["=1+1", "007"]


@pytest.mark.parametrize("method", ["auto", "boa", "ga"])
def test_the_example_is_solved(tmp_path, method):
    write_example("drivers", tmp_path / "drivers.xlsx")
    problem = boa.load(tmp_path / "drivers.xlsx")
    result = boa.solve(problem, method=method, evaluations=300, runs=1)
    assert result.feasible
    assert not result.score.notices
    assert (problem.covers != boa.load(boa.example_path("drivers")).covers).nnz == 0
