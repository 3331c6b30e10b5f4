"""`explain` on tables of past runs. The tables are synthetic, with planted effects."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boa
from boa.knowledge import read_patterns, write_patterns
from boa.report import render_report


def past_runs(count=300, seed=0):
    rng = np.random.default_rng(seed)
    runs = pd.DataFrame(
        {
            "rule": rng.choice(["FIFO", "SPT", "EDD"], count),
            "overtime": rng.random(count) < 0.5,
            "buffer": rng.integers(1, 16, count),
            "speed": rng.uniform(1, 2, count).round(4),
            "colour": rng.choice(["red", "blue"], count),
        }
    )
    delay = runs.rule.map({"FIFO": 12, "SPT": 0, "EDD": 4}) + 0.2 * (runs.buffer - 9) ** 2
    delay += 6 * (runs.overtime & (runs.rule == "SPT")) - 10 * runs.speed
    return runs.assign(delay=(50 + delay + 0.5 * rng.normal(size=count)).round(4))


@pytest.fixture(scope="module")
def found():
    return boa.explain(past_runs(), "delay")


def said(found, *stages):
    (pattern,) = (each for each in found.patterns if each.stages == stages)
    return pattern


def figures(pattern):
    return [float(word) for word in re.findall(r"(?<!± )(?<![\d.])\d+\.?\d*", str(pattern))]


def test_each_planted_effect_is_said_with_its_size_and_no_other(found):
    planted = {("rule",), ("overtime",), ("buffer",), ("speed",), ("rule", "overtime")}
    assert {pattern.stages for pattern in found.patterns} == planted
    assert found.explained > 0.97
    assert figures(said(found, "speed"))[:2] == pytest.approx([0.1, 1], rel=0.05)
    assert figures(said(found, "buffer")) == pytest.approx([9, 12.8, 1, 7.2, 15], rel=0.05)
    assert said(found, "rule").avoids[0] == "FIFO"
    assert said(found, "rule", "overtime").effect == pytest.approx(6, abs=0.4)
    assert np.ptp(found.effect("rule")) == pytest.approx(9, abs=0.3)
    assert found.effect("overtime", "rule")["True", "SPT"] == pytest.approx(2, abs=0.2)
    assert set(map(frozenset, found.network.edges)) == {frozenset(["rule", "overtime"])}


def test_suggestions_are_untried_different_and_in_the_users_own_values(found):
    tips = found.suggest(4)
    assert tips.iloc[0][["rule", "overtime", "buffer"]].tolist() == ["SPT", False, 9]
    assert tips["overtime"].dtype == bool and tips["speed"].iloc[0] > 1.97
    assert tips["expected delay"].is_monotonic_increasing and tips["expected delay"].is_unique
    assert tips["expected delay"].iloc[0] == pytest.approx(50 - 10 * tips["speed"].iloc[0], abs=0.4)
    assert tips.merge(past_runs()).empty


def test_maximising_mirrors_minimising(found):
    runs = past_runs()
    mirrored = boa.explain(runs.assign(delay=-runs.delay), "delay", maximise=True)
    assert [p.effect for p in mirrored.patterns] == [-p.effect for p in found.patterns]
    assert "highest where 'buffer' is 9" in str(mirrored)
    assert mirrored.suggest(1)["expected delay"][0] == -found.suggest(1)["expected delay"][0]


def test_order_labels_dates_and_the_way_a_file_is_saved_change_nothing(found, tmp_path):
    runs = past_runs().sort_values("delay")
    runs = runs.assign(id=range(300), name=[f"r{n}" for n in range(300)], site="A")
    runs = runs.assign(day=pd.date_range("2026-01-01", periods=300), gain=-runs.delay)
    runs.to_csv(tmp_path / "runs.csv", sep=";", decimal=",")
    for table in (runs, tmp_path / "runs.csv"):
        again = boa.explain(table, "delay")
        assert again.suggest().equals(found.suggest())
        assert list(map(str, again.patterns)) == list(map(str, found.patterns))
        assert all(f"'{name}'" in again.notes[0] for name in ("id", "name", "site", "day", "gain"))


def test_failed_runs_and_hard_rules_are_explained_apart_and_avoided():
    runs = past_runs(400)
    runs["late"] = 3.0 * (runs.buffer > 6)
    runs["delay"] = runs["delay"].astype(object).mask(runs.rule == "SPT", "timeout")
    runs["speed"] = runs["speed"].mask(runs.index % 15 == 0)
    found = boa.explain(runs, "delay", violation="late")
    assert [account.patterns[0].stages for account in found.accounts[1:]] == [
        ("buffer",),
        ("rule",),
    ]
    assert found.accounts[2].patterns[0].effect == pytest.approx(100)
    assert not any(pattern.fix for account in found.accounts[1:] for pattern in account.patterns)
    tips = found.suggest(3)
    assert list(tips)[:-1] == list(runs)[:5] and tips["speed"].notna().all()
    assert (tips["rule"] == "EDD").all() and (tips["buffer"] <= 6).all()


def test_noise_gives_no_pattern_no_edge_and_no_expectation():
    for seed in range(3):
        runs = past_runs(150, seed).assign(
            delay=np.random.default_rng(seed + 9).lognormal(size=150)
        )
        found = boa.explain(runs, "delay")
        assert (found.explained, found.patterns, found.network.edges) == (0, [], [])
        assert list(found.suggest()) == list(runs)[:5]
    assert "No model predicted" in str(found) and "<img" not in render_report(found)


def test_a_few_extreme_costs_do_not_hide_the_rest():
    runs = past_runs()
    runs.loc[::40, "delay"] = 1e9
    found = boa.explain(runs, "delay")
    assert said(found, "rule").measure == "percentile of the delay"


def test_suggestions_keep_to_combinations_that_exist():
    runs = past_runs()
    runs["speed"] = np.where(runs.rule == "SPT", 1, 2) + runs.speed / 10
    runs["delay"] = 30 * (runs.rule != "SPT") - 20 * runs.speed + runs.buffer / 5
    tips = boa.explain(runs, "delay").suggest()
    assert ((tips["rule"] == "SPT") == (tips["speed"] < 2)).all()


def test_a_setting_that_the_best_method_lacks_is_left_empty():
    runs = past_runs()
    runs["colour"] = runs["colour"].mask(runs.rule == "SPT")
    tip = boa.explain(runs, "delay").suggest(1).iloc[0]
    assert tip["rule"] == "SPT" and pd.isna(tip["colour"])


def test_patterns_go_to_a_file_and_steer_a_search(found, tmp_path):
    write_patterns(found.patterns, tmp_path / "known.toml")
    assert read_patterns(tmp_path / "known.toml") == found.patterns
    rules = [["FIFO", "SPT", "EDD"], [False, True], range(1, 16)]
    problem = boa.CustomProblem(["rule", "overtime", "buffer"], rules, lambda string: 0)
    odds = boa.load_advice(tmp_path / "known.toml").guidance(problem.space, "build").odds
    odds = pd.DataFrame(odds, problem.space.stages, problem.space.rules)
    assert odds.loc["rule", ["FIFO", "SPT"]].tolist() == [0.02, 1]
    assert odds.loc["buffer", ["1", "9"]].tolist() == [0.02, 1]


def test_names_stay_text_on_the_page():
    found = boa.explain(past_runs(100).rename(columns={"rule": "<b>$x^$"}), "delay")
    for page in (render_report(found), found._repr_html_()):
        assert "&lt;b&gt;$x^$" in page and "<b>" not in page


@pytest.mark.parametrize(
    ("change", "keywords", "words"),
    [
        ({}, {"cost": None}, "Name the column to explain"),
        ({}, {"cost": "dealy"}, "Did you mean 'delay'"),
        ({}, {"cost": "rule"}, "row 0, column 'rule'.* is not a number"),
        ({}, {"choices": ["rule", "delay"]}, "column 'delay': it cannot be both"),
        ({"delay": np.nan}, {}, "column 'delay': it has 0 numbers"),
        ({"delay": ["3 h", *range(49)]}, {}, "row 0, column 'delay': '3 h' is not a number"),
        ({"delay": [*range(49), -np.inf]}, {}, "row 49, column 'delay': nothing can be"),
        ({"speed": [*np.arange(49) / 7, "fast"]}, {}, "row 49, column 'speed': 'fast' is not"),
        ({"rule": "SPT"}, {"choices": ["rule"]}, "no column of choices.*'rule'"),
    ],
)
def test_faults_name_their_column(change, keywords, words):
    with pytest.raises(boa.InputError, match=words):
        boa.explain(past_runs(50).assign(**change), **{"cost": "delay", **keywords})


CELLS = st.sampled_from(
    [None, "", "a", "B", "1", "1,5", 0, 1, 2.5, -7, 1e300, np.inf, True, (1, 2)]
)


@settings(max_examples=20)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=3, max_size=8), st.integers(0, 9))
def test_any_table_gives_an_explanation_or_a_message(kinds, seed):
    rng = np.random.default_rng(seed)
    picks = rng.integers(len(kinds), size=(40, 2))
    rows = [{"x": kinds[x][0], "y": kinds[y][1], "cost": x * y + x} for x, y in picks]
    try:
        found = boa.explain(rows)
    except boa.InputError as error:
        assert "column" in str(error)
    else:
        assert 0 <= found.explained <= 1 and str(found) and len(found.suggest(2)) <= 2
        np.testing.assert_allclose(found.network.marginals().sum(axis=1), 1)


def with_rows(runs, *rows):
    return pd.concat([runs, pd.DataFrame(rows)], ignore_index=True)


SUMMARIES = {
    "in the index": lambda runs: pd.concat([runs, runs.sum().to_frame("Total").T]),
    "in a cell": lambda runs: with_rows(runs, {"rule": "Total", "delay": runs.delay.sum()}),
    "unlabelled": lambda runs: with_rows(runs, runs.sum(numeric_only=True)),
    "in German": lambda runs: with_rows(runs, {"rule": "Summe", "delay": runs.delay.sum()}),
    "on top": lambda runs: with_rows(runs, {"delay": runs.delay.mean()})[::-1],
    "several": lambda runs: with_rows(
        runs, *({"rule": how, "delay": runs.delay.agg(how)} for how in ("mean", "std", "max"))
    ),
    "subtotals": lambda runs: with_rows(
        runs, *({"rule": "Subtotal", "delay": part} for part in runs.groupby("rule").delay.sum())
    ),
}


@pytest.mark.parametrize("form", SUMMARIES)
def test_rows_that_sum_up_the_others_are_no_runs(form, tmp_path):
    runs = past_runs(60)
    table = SUMMARIES[form](runs)
    table.to_csv(tmp_path / "runs.csv", index=form == "in the index")
    for source in (table, tmp_path / "runs.csv"):
        found = boa.explain(source, "delay")
        assert sorted(found.observed.costs[0].values) == sorted(runs.delay)
        assert found.effect("rule").idxmin() == "SPT"
        assert "totals or averages" in str(found)


def test_a_choice_that_is_named_like_a_summary_is_a_choice():
    runs = past_runs(60).replace({"FIFO": "mean", "SPT": "total"})
    runs.loc[59, "rule"] = "max"
    assert len(boa.explain(runs, "delay").observed.points) == 60


def test_the_best_combination_of_a_fitted_group_is_one_that_was_tried():
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(rng.choice(list("xyz"), (900, 3)), columns=list("abc"))
    runs = runs[(runs != "x").any(axis=1)]  # Every trend points to this corner.
    is_x = runs == "x"
    runs["cost"] = rng.normal(9 * (runs == "z").all(axis=1) - 6 * is_x.sum(axis=1))
    (group,) = (str(own) for own in boa.explain(runs).patterns if "act together" in str(own))
    assert "(x, x, x)" not in group


def test_a_saved_run_is_explained_by_its_files_name(tmp_path):
    problem = boa.CustomProblem(4, "ab", lambda string: string.count("a"))
    boa.save_run(boa.solve(problem, evaluations=12), path := tmp_path / "a.run")
    assert str(boa.explain(path)) == str(boa.explain(boa.load_run(path)))
