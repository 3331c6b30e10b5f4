import json
import math
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boa
from boa.domains.weekly.generator import generate
from boa.knowledge import Pattern
from boa.runs import archive
from boa.runs.fingerprint import fingerprint

FORMAT_1 = Path(__file__).parents[1] / "stored" / "format-1.run"
SMALL = {"population": 20, "relax_share": 0, "build_share": 0.3}


def course(result):
    networks = [n for search in result.searches for n in search.networks.values()]
    counts = [(network.parents, network.counts.tolist()) for network in networks]
    return result.solution.tolist(), result.cost, result.evaluations, counts


def rewritten(path, change):
    content = archive.read_archive(FORMAT_1)
    change(content)
    archive.write_archive(content, path)
    return path


@pytest.mark.parametrize(
    "options",
    [
        {"method": "auto"},
        {"method": "auto", "settings": {"population": 20}},
        {"method": "boa", "settings": {"population": 20, "structure": "k2"}},
        {"method": "lcs"},
        {"method": "boa-lcs"},
        {"method": "ga"},
        {"method": "pyramid"},
        {"advice": boa.load_advice([Pattern(avoids="Random")], boa.fit_network([["Cover"]]))},
    ],
)
def test_five_generations_and_five_more_equal_ten(tmp_path, options):
    options = {"settings": SMALL, "generations": 10, "runs": 2, "jobs": 1, **options}
    half = boa.solve(generate(), stop=lambda status: status.generation >= 5, **options)
    assert half.generations < 10
    boa.save_run(half, tmp_path / "half.run")
    resumed = boa.resume(boa.load_run(tmp_path / "half.run"), generate())
    assert course(resumed) == course(boa.solve(generate(), **options))


def test_a_finished_run_goes_on_to_a_higher_limit(tmp_path):
    options = {"method": "boa", "runs": 1, "settings": SMALL}
    boa.save_run(boa.solve(generate(), generations=5, **options), tmp_path / "short.run")
    resumed = boa.resume(tmp_path / "short.run", generate(), generations=10)
    assert course(resumed) == course(boa.solve(generate(), generations=10, **options))


def test_a_saved_run_holds_the_result_and_the_networks_over_time(tmp_path):
    result = boa.solve(generate(), method="boa", generations=100, runs=1, settings=SMALL)
    boa.save_run(result, tmp_path / "a.run")
    run = boa.load_run(tmp_path / "a.run")
    assert (run.score, run.grid) == (result.score, result.problem.grid(result.solution))
    assert run.options.settings["population"] == 20
    assert run.searches[0].history == result.searches[0].history
    kept, live = (each.searches[0].timelines["build"] for each in (run, result))
    assert 16 <= len(kept) <= 32
    for one, other in zip(kept, live, strict=True):
        assert one.generation == other.generation
        assert (one.network.probabilities() == other.network.probabilities()).all()


def test_another_problem_is_refused_and_another_name_is_not(tmp_path):
    boa.save_run(boa.solve(generate(), generations=1, runs=1, settings=SMALL), tmp_path / "a.run")
    with pytest.raises(boa.InputError, match="another problem"):
        boa.resume(tmp_path / "a.run", generate(seed=1))
    renamed = generate()
    renamed.name = "renamed"
    assert boa.resume(tmp_path / "a.run", renamed).problem is renamed


def test_one_changed_cost_is_another_problem():
    changed = generate()
    patterns = changed.week.nurses[-1].patterns
    patterns[next(iter(patterns))] += 1
    assert fingerprint(generate()) == fingerprint(generate()) != fingerprint(changed)


def test_a_changed_cost_function_is_another_problem(tmp_path):
    one, other = (boa.CustomProblem(3, "ab", lambda s, more=more: more) for more in (1, 2))
    boa.save_run(boa.solve(one, generations=1, runs=1), tmp_path / "a.run")
    with pytest.raises(boa.InputError, match="another problem"):
        boa.resume(tmp_path / "a.run", other)


def test_a_run_of_format_1_opens():
    """Never write this file again: it stands for the runs that users have kept."""
    run = boa.load_run(FORMAT_1)
    assert (run.problem.name, run.cost, run.solution.tolist()) == ("format 1", 0, [1, 1, 1])
    assert run.networks["build"].marginals().loc["stage 1", "Cover"] == 1
    assert list(run.networks) == ["build", "rebuild"]
    assert run.advice.fixes[0].takes == ("Cover",)


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(boa.InputError, match=r"format 4.*Upgrade"):
        boa.load_run(rewritten(tmp_path / "a.run", lambda content: content.update(format=4)))


@pytest.mark.parametrize("method", ["auto", "boa"])
@pytest.mark.parametrize("problem", [generate(), boa.CustomProblem(30, range(4), sum)])
def test_a_run_of_another_release_goes_on_from_its_best(tmp_path, problem, method):
    first = boa.solve(problem, method=method, evaluations=60, runs=1, settings=SMALL)
    boa.save_run(first, path := tmp_path / "a.run")
    archive.write_archive(archive.read_archive(path) | {"release": "0.0.1", "state": {}}, path)
    assert boa.resume(path, problem).cost == first.cost
    resumed = boa.resume(path, problem, evaluations=100)
    assert resumed.cost <= first.cost
    assert resumed.evaluations == 100
    assert resumed.history[0] == first.history[0]
    with pytest.raises(boa.InputError, match="another problem"):
        boa.resume(path, boa.CustomProblem(30, range(4), lambda string: 1 + sum(string)))


@given(st.floats(0, 1, exclude_max=True), st.integers(0, 255))
def test_damage_is_refused_or_harmless(tmp_path_factory, where, flip):
    content = bytearray(FORMAT_1.read_bytes())
    at = int(where * len(content))
    content[at] ^= flip
    path = tmp_path_factory.mktemp("damaged") / "a.run"
    path.write_bytes(content if flip else content[:at])
    try:
        run = boa.load_run(path)
    except boa.InputError as error:
        assert "damaged" in str(error)
    else:
        assert run.searches[0].history == boa.load_run(FORMAT_1).searches[0].history


@given(st.randoms(), st.sampled_from([None, -1, 10**12, math.nan, "x", [], {}]))
def test_a_wrong_part_gives_no_traceback(tmp_path_factory, random, wrong):
    def spoil(part):
        key = random.choice(list(part) if isinstance(part, dict) else range(len(part)))
        if isinstance(part[key], dict | list) and part[key] and random.random() < 0.8:
            spoil(part[key])
        else:
            part[key] = wrong

    path = rewritten(tmp_path_factory.mktemp("wrong") / "a.run", spoil)
    try:
        assert boa.load_run(path).searches
    except boa.InputError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize("array", [["<f8", [10**12], 0], ["|O", [1], 0], ["<f8", [1], -8]])
def test_an_array_is_only_numbers_that_the_file_holds(tmp_path, array):
    with ZipFile(tmp_path / "a.run", "w", ZIP_DEFLATED) as file:
        file.writestr("run.json", json.dumps({"$array": array}))
        file.writestr("arrays.bin", bytes(8))
    with pytest.raises(boa.InputError, match="damaged"):
        archive.read_archive(tmp_path / "a.run")


def test_the_limit_holds_for_reading_and_writing(tmp_path, monkeypatch):
    monkeypatch.setitem(archive.LIMITS, "arrays.bin", 100)
    with pytest.raises(boa.InputError):
        boa.load_run(FORMAT_1)
    (tmp_path / "a.run").write_text("earlier")
    with pytest.raises(boa.InputError, match="too large"):
        archive.write_archive(np.zeros(100), tmp_path / "a.run")
    assert (tmp_path / "a.run").read_text() == "earlier"


def test_what_json_lacks_comes_back(tmp_path):
    content = {"$array": (1, -math.inf), "keys": {(1, 2): 2**127}}
    archive.write_archive(content, tmp_path / "a.run")
    assert archive.read_archive(tmp_path / "a.run") == content
