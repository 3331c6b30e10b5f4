from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boa
from boa.knowledge import Pattern, load_advice, read_patterns, write_patterns
from boa.network.guidance import Succession, count_strings, obey

RULES = ("Cheapest", "Cover", "Random")
KINDS = ("senior", "junior") * 3


def tried(advice, method="boa"):
    """Every string that a search decodes, and its result."""
    strings = []
    problem = boa.CustomProblem(
        6, RULES, lambda s: strings.append(s) or s.count("Cover"), kinds=KINDS
    )
    options = {
        "method": method,
        "generations": 3 if method != "auto" else 20,
        "runs": 1,
        "settings": {"population": 30},
    }
    result = boa.solve(problem, advice=advice, **options)
    return np.array(strings), result


@pytest.mark.parametrize("method", ["auto", "boa", "lcs", "boa-lcs"])
def test_fixed_rules_are_never_left_and_the_narrower_pattern_wins(method):
    advice = load_advice(
        [
            Pattern(stage="stage 1", takes="Random"),
            Pattern(kind="senior", takes="Cover"),
            Pattern(avoids="Random"),
            Pattern(kind="junior", takes="Cover", fix=False),
            Pattern(kind="student", takes="Cover"),
        ]
    )
    strings, result = tried(advice, method)
    free = {"Cheapest", "Cover"}
    assert list(map(set, strings.T)) == [{"Random"}, free, {"Cover"}, free, {"Cover"}, free]
    shrinkage, unused = advice.effects(result.networks)
    assert "from 729 strings to 8, with 3 of 6 stages fixed" in shrinkage
    assert unused.startswith("Not used") and "'student'" in unused


@pytest.mark.parametrize("method", ["auto", "boa", "lcs", "boa-lcs"])
def test_a_fixed_sequence_is_followed(method):
    strings, _ = tried(load_advice([Pattern(after="Cheapest", times=2, takes="Cover")]), method)
    words = ["".join("abc"[RULES.index(rule)] for rule in string) for string in strings]
    assert any("aab" in word for word in words)
    assert not any(
        "a" in word.replace("aab", "").removesuffix("a").removesuffix("a") for word in words
    )


@given(st.lists(st.sets(st.integers(0, 2), min_size=1), min_size=1, max_size=5), st.integers(1, 3))
def test_the_count_of_strings_is_that_of_the_mended_ones(choices, most):
    allowed = np.array([[rule in own for rule in range(3)] for own in choices])
    successions = [Succession(0, min(2, most), most, 1), Succession(1, 1, 2, 2)]
    strings = np.array(list(product(*choices)))
    obey(strings, allowed, successions)
    assert allowed[np.arange(len(choices)), strings].all()
    assert count_strings(allowed, successions) == len(np.unique(strings, axis=0))


def test_a_rebuild_pattern_holds_in_its_context_only():
    pattern = Pattern(network="rebuild", context="kind", state="senior", takes="Cover")
    space = boa.Space(("move",), RULES, (boa.Context("kind", KINDS[:2], (0,)),))
    guidance = load_advice([pattern]).guidance(space, "rebuild")
    shares = boa.Network(space, **guidance._asdict()).by_context("kind")["Cover"]
    assert shares.tolist() == pytest.approx([1, 1 / 3])


@pytest.mark.parametrize("method", ["auto", "boa", "lcs", "boa-lcs"])
def test_a_rule_with_odds_starts_rare_and_the_search_can_overrule_that(method):
    advice = load_advice([Pattern(avoids="Random", odds=0.1)])
    problem = boa.CustomProblem(
        6, RULES, lambda s: -(s[0] == s[1] == "Random") - s[:2].count("Random")
    )
    result = boa.solve(problem, method=method, evaluations=500, runs=1, advice=advice)
    assert (result.searches[0].trials.strings[: 6 if method == "auto" else 40] == 2).mean() < 0.2
    assert result.cost == -3
    assert advice.effects(result.networks) == ["Knowledge made Random less likely in building."]


def test_odds_fade_as_the_boa_is_told_more():
    space = boa.Space(tuple("abcdef"), RULES)
    guidance = load_advice([Pattern(avoids="Random", odds=0.04)]).guidance(space, "build")
    learner = boa.BOA(space, guidance=guidance)
    learner.tell(learner.ask(3000), np.zeros(3000))
    assert learner.network.odds[0] == pytest.approx([1, 1, 0.2])
    assert guidance.odds[0, 2] == 0.04


def test_a_file_about_the_rebuild_rules_of_0_1_0_opens_and_is_not_used(tmp_path):
    (tmp_path / "old.toml").write_text(
        '[[pattern]]\nnetwork = "rebuild"\ncontext = "kind"\nstate = "senior"\n'
        'takes = ["(keep)"]\nfix = true\nsupport = 0.9\nagreeing = 3\nsearches = 4\n'
    )
    advice = load_advice(tmp_path / "old.toml")
    strings, result = tried(advice, "auto")
    assert np.array_equal(strings, tried(None, "auto")[0])
    nothing, unused = advice.effects(result.networks)
    assert "fixes no choice" in nothing
    assert unused.startswith("Not used") and "(keep)" in unused


@pytest.mark.parametrize("method", ["auto", "boa", "lcs", "boa-lcs"])
def test_fixed_pairs_are_never_broken(method):
    pairs = [
        Pattern(after="Cheapest", avoids="Cover"),
        Pattern(stage="stage 3", agrees="stage 1"),
        Pattern(stage="stage 4", differs="stage 6"),
        Pattern(stage="stage 4", differs="stage 60"),
    ]
    strings, result = tried(load_advice(pairs), method)
    assert not ((strings[:, :-1] == "Cheapest") & (strings[:, 1:] == "Cover")).any()
    assert (strings[:, 3] != strings[:, 5]).all()
    gave_way = (strings[:, 0] == "Cover") & (strings[:, 1] == "Cheapest")
    assert ((strings[:, 0] == strings[:, 2]) | gave_way).all()
    assert len(np.unique(strings, axis=0)) > 15
    fixed, unused = load_advice(pairs).effects(result.networks)
    assert fixed == "Knowledge fixed 3 pairs in building."
    assert "stages 'stage 4' and 'stage 60' never agree" in unused


@pytest.mark.parametrize("learner", [boa.BOA, boa.PyramidBOA])
def test_a_prior_draws_the_first_strings_with_its_dependence(tmp_path, learner):
    pathways = [[0, 0, 0, 1, 1, 1], [2, 2, 2, 2, 2, 2]]
    boa.fit_network(pathways, choices=RULES, smoothing=0).export(tmp_path / "prior.xmlbif")
    advice = load_advice(prior=tmp_path / "prior.xmlbif")
    strings, result = tried(advice, "auto" if learner is boa.PyramidBOA else "boa")
    guidance = advice.guidance(result.networks["build"].space, "build")
    first = learner(result.networks["build"].space, guidance=guidance).ask(
        30 if learner is boa.BOA else 2
    )
    assert np.unique(first, axis=0).tolist() == pathways
    assert len(np.unique(strings, axis=0)) > 2


def test_a_name_matches_however_its_accents_are_stored():
    space = boa.Space(("Ann", "Zo\u00eb B"), RULES)
    assert Pattern(stage="Zoe\u0308\u00a0B", takes="Cover").stages_in(space) == [1]


def test_advice_for_other_rules_is_refused():
    with pytest.raises(boa.InputError, match="Did you mean 'Cover'"):
        tried(load_advice([Pattern(takes="cover")]))
    with pytest.raises(boa.InputError, match="leaves no choice"):
        tried(load_advice([Pattern(avoids=RULES)]))
    with pytest.raises(boa.InputError, match="same ones"):
        tried(load_advice(prior=boa.fit_network(["ab"])))


def test_patterns_come_back_from_their_file(tmp_path):
    patterns = [
        Pattern(stage='王芳 "A"\n[[pattern]]', takes=["Żółć", "Cover"], support=0.9, searches=4),
        Pattern(stage="A", agrees="B", effect=-1.5, interval=(-2, -1), measure="rent", trials=90),
        Pattern(network="rebuild", after="Cheapest", times=[2, 3], takes="Cover", fix=False),
    ]
    write_patterns(patterns, tmp_path / "known.toml")
    assert read_patterns(tmp_path / "known.toml") == patterns


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[[pattern]]\ntake = "Cover"', "pattern 1: there is no key 'take'. Did you mean 'takes'"),
        ('[[patterns]]\ntakes = "Cover"', "Did you mean 'pattern'"),
        ('[[pattern]]\nkind = "senior"', "pattern 1: give either `takes` or `avoids`"),
        ('[[pattern]]\ntakes = "Cover"\ntenth = 11', "pattern 1, tenth"),
        ('[[pattern]]\nagrees = "stage 2"', "goes with another `stage`"),
        ("[[pattern]]\ntakes = Cover", "line 2"),
    ],
)
def test_a_slip_in_editing_is_explained(tmp_path, text, words):
    (tmp_path / "known.toml").write_text(text)
    with pytest.raises(boa.InputError, match=words):
        read_patterns(tmp_path / "known.toml")


_LINES = ["[[pattern]]", "[pattern]", "pattern = [1]", "takes = 'Cover'", "takes = [[1]]"]
_LINES += ["after = 'Random'", "times = 2", "times = [0]", "support = nan", "context = 'x'", "="]


@given(st.lists(st.sampled_from(_LINES), max_size=5))
def test_any_file_gives_patterns_or_a_message(tmp_path_factory, lines):
    path = tmp_path_factory.mktemp("known") / "known.toml"
    path.write_text("\n".join(lines))
    try:
        assert all(pattern.sentence.endswith(".") for pattern in read_patterns(path))
    except boa.InputError as error:
        assert str(path) in str(error)
