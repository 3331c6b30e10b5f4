import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boa import InputError, fit_network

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
    by_number = fit_network(numbers, rules=["Cheap", "Cover", "NA"], stages=ROWS[0])
    for network in map(fit_network, [tmp_path / "strings.csv", FRAME]):
        assert network.space == by_number.space
        assert (network.counts == by_number.counts).all()


def test_a_parent_state_that_no_string_shows_has_a_full_row():
    table = fit_network(FRAME, rules=["Cheap", "Cover", "NA", "Unseen"], smoothing=0).table("王芳")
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
            "row 0, column '王芳'.*Did you mean 'Covers'",
        ),
        (FRAME, {"stages": ["Ana"]}, "Did you mean 'Anna'"),
        (FRAME, {"structure": [("Anna", "NA"), ("NA", "Anna")]}, "cycle"),
        (FRAME, {"weights": [1, -1, 1]}, "0 or more"),
        ([[0, 1], [0]], {}, "row 1, column 'stage 2': the cell is empty"),
        ([[0, 2]], {"rules": ["X", "Y"]}, "no rule '2'"),
        ([0, 1], {}, "a row for each string"),
        ([], {}, "no strings"),
    ],
)
def test_faults_name_their_place(table, keywords, words):
    with pytest.raises(InputError, match=words):
        fit_network(table, **keywords)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("Cover", "COVER", 1), "'COVER' and 'Cover'"),
        (CLEAN.replace("\n", ",seen\n"), "column 'seen' shares no rule"),
    ],
)
def test_a_slip_or_a_remark_does_not_become_a_rule(tmp_path, text, words):
    (tmp_path / "strings.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=words):
        fit_network(tmp_path / "strings.csv")


@given(st.text('ab1,;"\n ', max_size=30))
def test_any_file_gives_a_network_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("strings") / "strings.csv"
    path.write_text(text)
    try:
        np.testing.assert_allclose(fit_network(path).marginals().sum(axis=1), 1)
    except InputError as error:
        assert str(error).endswith((".", "?"))
