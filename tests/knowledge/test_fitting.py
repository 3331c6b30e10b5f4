from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boa import InputError, Network, Space, fit_network, load_advice
from tests.network.samples import enumerated

CLEAN = "Anna,王芳,NA\nCheap,Cover,NA\nCheap,Cheap,Cover\nCover,Cover,Cover\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


@pytest.mark.parametrize(
    "text",
    [CLEAN, "\ufeffStrings of May\r\n\r\n" + CLEAN.replace(",", " ;").replace("\n", "\r\n;;\r\n")],
)
def test_a_file_a_frame_and_an_array_give_the_same_network(tmp_path, text):
    (tmp_path / "strings.csv").write_bytes(text.encode())
    numbers = np.array([[0, 1, 2], [0, 0, 1], [1, 1, 1]])
    by_number = fit_network(numbers, choices=["Cheap", "Cover", "NA"], stages=ROWS[0])
    for table in (tmp_path / "strings.csv", FRAME):
        network = fit_network(table, choices=by_number.space.rules)
        assert network.space == by_number.space
        assert (network.counts == by_number.counts).all()


def test_a_parent_state_that_no_string_shows_has_a_full_row():
    table = fit_network(FRAME, choices=["Cheap", "Cover", "NA", "Unseen"], smoothing=0).table(
        "王芳"
    )
    assert table.loc["Cheap"].to_dict() == {"Cheap": 0.5, "Cover": 0.5, "NA": 0, "Unseen": 0}
    assert table.loc["Unseen"].tolist() == [0.25] * 4


def test_columns_may_hold_context_and_weights():
    frame = pd.DataFrame({"rule": list("XYY"), "size": ["big", "big", "small"], "n": [3, 1, 2]})
    network = fit_network(frame, context=["size"], weights="n", smoothing=0)
    assert network.by_context("size")["X"].to_dict() == {"big": 0.75, "small": 0}


@pytest.mark.parametrize(
    ("table", "keywords", "words"),
    [
        (
            FRAME,
            {"rules": ["Cheap", "Covers", "NA"]},
            "row 2, column 'Anna'.*Did you mean 'Covers'",
        ),
        (FRAME, {"stages": ["Ana"]}, "Did you mean 'Anna'"),
        (FRAME, {"structure": [("Anna", "NA"), ("NA", "Anna")]}, "cycle"),
        (FRAME, {"weights": [1, -1, 1]}, "0 or more"),
        ([[0, 1], [0]], {}, "Rows 0 and 1 differ in length"),
        (FRAME.assign(note=None), {}, "column 'note': every cell is empty"),
        ({"id": [f"r{n}" for n in range(1001)]}, {}, "column 'id': there are over 1,000"),
        ({"x": [*map(str, range(50)), "1O"]}, {}, "row 50, column 'x': '1O' is not a number"),
        (FRAME.assign(n="many"), {"weights": "n"}, "column 'n': each of the 3 rows needs"),
        ([[0, 2]], {"rules": ["X", "Y"]}, "no choice '2'"),
        ([0, 1], {}, "a row for each string"),
        ([], {}, "no rows"),
    ],
)
def test_faults_name_their_place(table, keywords, words):
    with pytest.raises(InputError, match=words):
        fit_network(table, **keywords)


def test_a_slip_in_a_file_does_not_become_a_state(tmp_path):
    (tmp_path / "strings.csv").write_text(CLEAN.replace("Cover", "COVER", 1), encoding="utf-8")
    with pytest.raises(InputError, match="column '王芳': it has both 'COVER' and 'Cover'"):
        fit_network(tmp_path / "strings.csv")


def people(count=300):
    rng = np.random.default_rng(0)
    age = rng.choice(["young", "mid", "old"], count)
    smokes = rng.random(count) < np.where(age == "young", 0.7, 0.2)
    risk = np.where(rng.random(count) < 0.1 + 0.4 * smokes + 0.4 * (age == "old"), "high", "low")
    return pd.DataFrame({"age": age, "smokes": smokes, "risk": risk})


def test_columns_keep_their_own_states(tmp_path):
    frame = people(30).assign(weight=np.linspace(50, 99.3, 30))
    frame["age"] = pd.Categorical(frame["age"], ["young", "mid", "old", "ancient"])
    network = fit_network(frame, bins=2)
    own = [["young", "mid", "old", "ancient"], ["False", "True"], ["high", "low"]]
    own.append(["50 to 73.8", "75.5 to 99.3"])
    drawn = np.array(network.space.rules)[network.sample(3000, np.random.default_rng(0))]
    assert list(map(set, drawn.T)) == list(map(set, own))
    assert [list(axis) for axis in network.table("smokes").axes] == own[:2]
    assert list(network.query("risk", {"smokes": True}).index) == own[2]
    assert network.to_pgmpy().states == dict(zip(frame, own, strict=True))
    assert network.likelihood(["old", "old", "low", "50 to 73.8"]) == 0
    for name in ("a.bif", "a.xml"):
        network.export(tmp_path / name)
        assert Network.read(tmp_path / name).space == network.space


@pytest.mark.parametrize("structure", ["chain", [("age", "risk"), ("smokes", "risk")]])
def test_missing_values_give_the_tables_that_a_round_of_exact_em_leaves_alone(structure):
    frame = people().mask(np.random.default_rng(1).random((300, 3)) < 0.3)
    network = fit_network(frame, structure=structure, smoothing=0)
    joint, expected = enumerated(network), 0
    for row in frame.itertuples(index=False):
        states = map(network.space.states, range(3))
        fits = [
            [pd.isna(v) or s == str(v) for s in own] for v, own in zip(row, states, strict=True)
        ]
        chances = np.einsum("abc,a,b,c->abc", joint, *map(np.array, fits))
        expected += chances / chances.sum()
    for node, own in enumerate(network.parents):
        counts = np.einsum(expected, [0, 1, 2], [*own, node])
        np.testing.assert_allclose(network.part_of(network.counts, node), counts, atol=0.01)


def test_edges_are_learned_in_spite_of_missing():
    frame = people(1000).assign(noise=np.random.default_rng(2).integers(3, size=1000))
    incomplete = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.2)
    edges = set(map(frozenset, fit_network(incomplete, structure="bic").edges))
    assert edges == set(map(frozenset, combinations(["age", "smokes", "risk"], 2)))


def test_a_network_with_fewer_states_keeps_its_edges_as_a_prior():
    prior = fit_network(["abc", "bca", "bca"], smoothing=0)
    start = (
        load_advice(prior=prior).guidance(Space(prior.space.stages, tuple("abc")), "build").start
    )
    assert start.likelihood("bca") == pytest.approx(2 / 3)


@given(st.text('ab1,;"\n ', max_size=30))
def test_any_file_gives_a_network_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("strings") / "strings.csv"
    path.write_text(text)
    try:
        np.testing.assert_allclose(fit_network(path).marginals().sum(axis=1), 1)
    except InputError as error:
        assert str(error).endswith((".", "?"))


def test_columns_with_their_own_states_are_listed_with_those_alone():
    frame = pd.DataFrame({"smokes": ["yes", "no"] * 20, "risk": ["high", "low", "low", "low"] * 10})
    shares = fit_network(frame).shares()
    assert len(shares) == 4
    assert shares["risk"].to_dict() == pytest.approx({"high": 0.25, "low": 0.75}, abs=0.03)
