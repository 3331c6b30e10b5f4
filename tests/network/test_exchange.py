from types import SimpleNamespace as Box

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.parameter_estimator import DiscreteBayesianEstimator, DiscreteMLE
from pgmpy.readwrite import BIFWriter, XMLBIFReader, XMLBIFWriter

import boa
from boa import Context, InputError, Network, Space, fit_network
from boa.network.boltzmann import network_of
from boa.network.plain import from_plain, to_plain
from tests.network.samples import filled, networks

RULES = ["Cheap", "Cover", "Unseen"]
EDGES = [("a", "c"), ("b", "c"), ("c", "d")]
STRINGS = pd.DataFrame(np.random.default_rng(0).choice(RULES[:2], (60, 4)), columns=list("abcd"))
AWKWARD = Space(
    ("Anna Nowak", "Anna_Nowak", "anna nowak", "王芳", "table1", "a, (b) | {c}; // d\n\x07"),
    ("Best Cover", "Żółć", "1", "default 2", '<b>"x"</b> & =1+1'),
    (Context("the phase", ("very early", "late"), (0, 3)),),
    ("grade 1, 5 shifts", "", "", "资深", "", ""),
)


def assert_same(one, other):
    assert (one.space, one.parents) == (other.space, other.parents)
    for table, copy in zip(one.tables(), other.tables(), strict=True):
        np.testing.assert_allclose(table, copy, rtol=1e-12)


@pytest.mark.parametrize("smoothing", [0, 0.3])
def test_tables_equal_those_that_pgmpy_fits(smoothing):
    names = dict.fromkeys(STRINGS, RULES)
    smoothed = DiscreteBayesianEstimator(names, "dirichlet", pseudo_counts=smoothing)
    estimator = smoothed if smoothing else DiscreteMLE(state_names=names)
    theirs = DiscreteBayesianNetwork(EDGES).fit(STRINGS, estimator=estimator)
    ours = fit_network(STRINGS, rules=RULES, structure=EDGES, smoothing=smoothing).to_pgmpy()
    assert ours.check_model()
    for stage in STRINGS:
        assert ours.get_cpds(stage).variables == theirs.get_cpds(stage).variables
        np.testing.assert_allclose(ours.get_cpds(stage).values, theirs.get_cpds(stage).values)


@settings(max_examples=15)
@given(networks())
def test_a_network_comes_back_from_pgmpy(network):
    assert_same(network, Network.from_pgmpy(network.to_pgmpy()))


@pytest.mark.parametrize("suffix", [".bif", ".xmlbif"])
def test_any_name_survives_a_file(tmp_path, suffix):
    network, path = filled(AWKWARD), tmp_path / f"network{suffix}"
    network.export(path)
    assert_same(network, Network.read(path))
    assert "王芳" in path.read_text(encoding="utf-8")


def test_edges_for_sampling_stay_apart_from_interactions(tmp_path):
    space = Space(tuple("abc"), tuple("XYZ"), alphabets=(("Z", "X"), ("Y",), ("X", "Y", "Z")))
    parents = [(), (0,), (0, 1)]
    tables = filled(space, parents).tables()
    network = network_of(space, Box(parents=parents, tables=tables, interactions={(2, 0), (1, 2)}))
    network.export(tmp_path / "a.bif")
    copies = Network.read(tmp_path / "a.bif"), Network.from_pgmpy(network.to_pgmpy())
    for copy in (network, from_plain(to_plain(network)), *copies):
        assert (copy.edges, copy.sampling_edges) == ([("a", "c"), ("b", "c")], [("a", "b")])
        assert_same(network, copy)
        np.testing.assert_allclose(copy.tables()[2], tables[2])
    nothing = from_plain(to_plain(network_of(space, None)))
    assert nothing.edges == nothing.interactions == [] and "No model" in nothing.origin


def test_tables_that_were_saved_over_the_rules_of_all_stages_open():
    pooled = filled(Space(("a", "b"), tuple("XYZ")))
    plain = to_plain(pooled)
    del plain["own_states"]
    plain["space"]["alphabets"] = [["Z", "X"], ["Y", "X"]]
    expected = pooled.counts[1:][np.ix_([2, 0], [1, 0])]
    np.testing.assert_allclose(from_plain(plain).counts[1:], expected)


def test_pgmpy_reads_the_true_names_from_xmlbif(tmp_path):
    filled(AWKWARD).export(tmp_path / "network.xml")
    model = XMLBIFReader(str(tmp_path / "network.xml")).get_model()
    assert model.check_model()
    assert model.get_cpds("Anna Nowak").state_names["Anna Nowak"] == list(AWKWARD.rules)


@pytest.mark.parametrize(("suffix", "writer"), [(".bif", BIFWriter), (".xml", XMLBIFWriter)])
def test_files_of_other_tools_open(tmp_path, suffix, writer):
    """Here pgmpy has dropped a rule that one stage never took."""
    strings = STRINGS.assign(b="Cover", size=["small", "large"] * 30)
    model = DiscreteBayesianNetwork([*EDGES, ("size", "d")]).fit(strings)
    writer(model).write(tmp_path / f"theirs{suffix}")
    network = Network.read(tmp_path / f"theirs{suffix}")
    assert [seen.name for seen in network.space.context] == ["size"]
    assert network.query("b").to_dict() == {"Cover": 1}
    assert network.marginals().loc["a", "Cheap"] == pytest.approx((strings["a"] == "Cheap").mean())


@pytest.mark.parametrize("suffix", [".bif", ".xml"])
@settings(max_examples=3)  # Each use of pgmpy's BIF grammar takes a second.
@given(start=st.floats(0, 1), length=st.sampled_from([1, 30, 10_000]))
def test_a_damaged_file_gives_a_message_or_a_network(tmp_path_factory, suffix, start, length):
    path = tmp_path_factory.mktemp("damaged") / f"network{suffix}"
    filled(Space(("a", "b"), ("X", "Y"))).export(path)
    text = path.read_text()
    cut = int(start * len(text))
    path.write_text(text[:cut] + text[cut + length :])
    try:
        np.testing.assert_allclose(Network.read(path).probabilities().sum(axis=1), 1)
    except InputError as error:
        assert str(path) in str(error)


def test_bif_is_read_whatever_its_layout_and_with_a_default_row(tmp_path):
    (tmp_path / "a.bif").write_text(
        'network "a b" { property author = x; } \n// A comment { \n'
        "variable A { type discrete[2] { x, y }; } variable B {\n type discrete [ 2 ] {x y};\n} \n"
        "probability ( A ) { table 0.25, 0.75; } \t\n"
        "probability ( B | A ) { (y) 0.9, 0.1; /* the rest */ default 0.4, 0.6; } "
    )
    network = boa.Network.read(tmp_path / "a.bif")
    assert network.table("B").to_numpy().tolist() == [[0.4, 0.6], [0.9, 0.1]]
    assert network.likelihood(["y", "x"]) == pytest.approx(0.675)
