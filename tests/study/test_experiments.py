"""The scripts in experiments/, on a folder of generated instances."""

import runpy
import sys
from pathlib import Path

import pandas as pd
import pytest

import boa
from boa.domains.formats import write_example

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
HEADER = "kind,file,periods,best_known,peer,peer_cost_60s,published,published_cost"


@pytest.fixture
def script(tmp_path, monkeypatch, capsys):
    for seed in (1, 2):
        write_example("weekly", tmp_path / f"week{seed}.json", seed)
    rows = [HEADER, "weekly,week1.json,,10,a peer,none,,", "weekly,week2.json,,10,,,,"]
    (tmp_path / "instances.csv").write_text("\n".join(rows))
    monkeypatch.syspath_prepend(EXPERIMENTS)
    monkeypatch.chdir(tmp_path)

    def run(name, *options):
        monkeypatch.setattr(sys, "argv", [name, *options, "--results", "results"])
        runpy.run_path(str(EXPERIMENTS / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def benchmark(script, *options):
    budget = ["--generations", "60", "--cores", "1"]
    return script("benchmark.py", ".", "--work", "work", *budget, *options)


def test_a_benchmark_adds_to_earlier_results_and_its_files_have_the_cost(script, tmp_path):
    benchmark(script, "--name", "week1")
    table = benchmark(script, "--name", "week2")
    runs = pd.read_csv("results/benchmark-weekly.csv")
    assert list(runs["problem"]) == ["week1", "week2"]
    problem = boa.load("week2.json")
    [solution] = tmp_path.glob("work/solutions/*/week2-0.csv")
    cost = problem.score(problem.read(solution)).cost
    assert runs["cost"][1] == cost
    assert f" {100 * (cost - 10) / 10:g} |" in table
    assert "none" in benchmark(script, "--show")
    assert pd.read_csv("results/progress-weekly.csv")["cost"].iloc[-1] == cost
    script("plot_progress.py", "weekly", "progress.svg")
    assert "week2" in (tmp_path / "progress.svg").read_text()


def test_a_judge_that_differs_stops_the_benchmark(script, tmp_path):
    (tmp_path / "scorer.py").write_text("""print('{"hard": [], "cost": -1}')""")
    with pytest.raises(SystemExit, match="SCORES DIFFER"):
        benchmark(script, "--judge", "scorer.py")
    assert not (tmp_path / "results").exists()


def test_the_best_fixed_mix_is_picked_on_one_seed_and_judged_on_others(script):
    options = ["--name", "week1", "--generations", "4", "--seeds", "2", "--jobs", "1", "--fresh"]
    printed = script("room.py", ".", *options)
    runs = pd.read_csv("results/room.csv")
    tried, judged = runs[runs["seed"] == 0], runs[runs["seed"] > 0]
    rules = boa.load("week1.json").rules().rebuild.names
    assert {f"only {rule}" for rule in rules} < set(tried["method"])
    (best,) = set(judged["method"]) - {"default", "equal shares"}
    costs = tried["cost"].where(tried["feasible"], float("inf")).set_axis(tried["method"])
    assert costs[best] == costs.min()
    assert best in printed
