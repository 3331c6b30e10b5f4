import math
import pickle
import random

import pytest

import boa
from boa.runs import archive

GRID = {"size": range(10, 60, 10), "mode": ["fast", "safe", None], "pair": [(1, 2), (2, 1)]}


def cost(choice):
    return abs(choice["size"] - 30) + (choice["mode"] is not None) + choice["pair"][0]


def test_answers_come_late_and_out_of_order_and_nothing_is_repeated():
    optimiser, shuffler, told = boa.Optimiser(GRID), random.Random(0), []
    optimiser.tell(known := {"size": 50, "mode": None, "pair": (2, 1)}, cost(known))
    waiting = optimiser.ask(6)
    while waiting:
        assert sorted(map(str, optimiser.pending)) == sorted(map(str, waiting))
        told.append(waiting.pop(shuffler.randrange(len(waiting))))
        optimiser.tell(told[-1], cost(told[-1]))
        waiting += optimiser.ask(1)
    assert len(set(map(str, [known, *told]))) == len(optimiser.trials()) == 30
    assert optimiser.best == ({"size": 30, "mode": None, "pair": (1, 2)}, 1, True)
    assert optimiser.ask() is None


def test_a_saved_optimiser_goes_on_as_it_would_have(tmp_path):
    optimiser = boa.Optimiser(12, range(5), order="abc", maximise=True, evaluations=5000)
    for _ in range(20):
        batch = optimiser.ask(4)
        optimiser.tell(batch[1:], [sum(rules) + order.index("a") for rules, order in batch[1:]])
    optimiser.save(tmp_path / "a.boa")
    for twin in (boa.Optimiser.load(tmp_path / "a.boa"), pickle.loads(pickle.dumps(optimiser))):
        assert (twin.best, twin.pending) == (optimiser.best, optimiser.pending)
        assert twin.trials().equals(optimiser.trials())
    assert boa.Optimiser.load(tmp_path / "a.boa").ask(9) == optimiser.ask(9)


def test_a_journal_that_no_longer_fits_gives_way_to_the_record(tmp_path):
    optimiser = boa.Optimiser(GRID)
    optimiser.tell(first := optimiser.ask(20), list(map(cost, first)))
    optimiser.save(path := tmp_path / "a.boa")
    content = archive.read_archive(path)
    content["state"]["seed"] = 1
    archive.write_archive(content, path)
    second = (optimiser := boa.Optimiser.load(path)).ask(5)
    optimiser.save(path)
    optimiser = boa.Optimiser.load(path)
    assert optimiser.pending == second
    assert len(set(map(str, first + second + optimiser.ask(5)))) == 30


def test_failures_and_violations_are_kept_and_never_best():
    optimiser = boa.Optimiser(GRID)
    for outcome in (None, math.nan, OSError("disk")):
        optimiser.tell(optimiser.ask(), outcome)
    assert optimiser.best is None
    optimiser.tell(optimiser.ask(), 1, violation=2)
    optimiser.tell(optimiser.ask(), 9)
    assert optimiser.best[1:] == (9, True)
    assert optimiser.trials()["error"][2] == "OSError: disk"
    (other := boa.Optimiser(GRID)).tell(optimiser.trials())
    assert (
        other.trials()
        .drop(columns="proposed by")
        .equals(optimiser.trials().drop(columns="proposed by"))
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (({"size": 10, "mode": "fsat", "pair": (1, 2)}, 1), "'mode'.*Did you mean 'fast'"),
        (({"size": 10, "mode": "fast"}, 1), "no key 'pair'"),
        (([10, "fast", (1, 2)], "cheap"), "'cheap', not a number"),
        (([10, "fast", (1, 2)], 1, -1), "violation below 0"),
        (([10, "fast", (1, 2)],), "cost too"),
        (([[10, "fast", (1, 2)], [15, "fast", (1, 2)]], [1, 2]), "'size' has no choice 15"),
        (([[10, "fast", (1, 2)]] * 2, [1]), "2 schedules but 1 cost"),
    ],
)
def test_a_refused_tell_names_the_stage_and_changes_nothing(arguments, words):
    optimiser = boa.Optimiser(GRID)
    with pytest.raises(boa.InputError, match=words):
        optimiser.tell(*arguments)
    assert optimiser.trials().empty


def test_only_data_is_saved_or_loaded(tmp_path):
    with pytest.raises(boa.InputError, match="'rule' cannot be saved"):
        boa.Optimiser({"rule": [min, max]}).save(tmp_path / "a.boa")
    boa.Optimiser({"rule": {"min": min, "max": max}}).save(tmp_path / "a.boa")
    assert boa.Optimiser.load(tmp_path / "a.boa").ask()["rule"] in ("min", "max")
    with pytest.raises(boa.InputError, match="damaged"):
        boa.load_run(tmp_path / "a.boa")
