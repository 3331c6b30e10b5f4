import itertools
import os
import signal
from dataclasses import replace

import pytest

import boa
from boa.domains.weekly.generator import generate
from boa.domains.weekly.problem import WeeklyProblem
from boa.model.files import replacing
from boa.model.rules import built_in_rules
from boa.search import clock

WEEK = generate(2)
NO_LP = {"relax_share": 0}


@pytest.mark.parametrize("method", ["auto", "pyramid", "boa", "lcs", "boa-lcs", "ga"])
def test_counted_limits_are_exact(method):
    options = {"method": method, "runs": 2, "jobs": 1, "settings": NO_LP}
    by_evaluations = boa.solve(WEEK, evaluations=333, **options)
    by_generations = boa.solve(WEEK, generations=7, **options)
    assert (by_evaluations.stopped, by_evaluations.evaluations) == ("evaluations", 666)
    assert (by_generations.stopped, by_generations.generations) == ("generations", 7)
    assert by_generations.history[-1].cost == by_generations.cost


def test_the_time_limit_follows_the_clock(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(clock.Clock, "seconds", lambda _: next(ticks) / 10)
    result = boa.solve(WEEK, method="boa", time=5, runs=3, jobs=1)
    assert result.stopped == "time"
    assert 5 <= result.seconds < 7


def test_a_limit_that_reading_has_spent_is_overrun_until_no_rule_is_broken(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(clock.Clock, "seconds", lambda _: 2 + next(ticks) / 10_000)
    result = boa.solve(WEEK, time=1, spent=2, jobs=1, settings=NO_LP)
    assert (result.stopped, result.options.budget.time) == ("time", 1)
    *earlier, last = result.history
    assert result.feasible
    assert earlier
    assert all(status.violation for status in earlier)
    assert last.evaluations == result.evaluations


def test_overtime_is_short_even_if_a_rule_stays_broken(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(clock.Clock, "seconds", lambda _: 2 + next(ticks) / 100)
    hopeless = WeeklyProblem(replace(WEEK.week, nurses=WEEK.week.nurses[:12]))
    result = boa.solve(hopeless, time=1, spent=2, jobs=1, settings=NO_LP)
    assert not result.feasible
    assert result.evaluations > 1
    assert result.seconds < 3


def test_a_proved_optimum_ends_the_search():
    result = boa.solve(generate(2, tightness=0.3), generations=10_000, jobs=1)
    assert (result.stopped, result.optimal, result.cost) == ("optimal", True, result.bound)
    assert result.generations < 10_000


def test_exchanges_do_not_depend_on_jobs():
    settings = {**NO_LP, "exchanges": 19}
    one, two = (boa.solve(WEEK, generations=40, runs=3, jobs=n, settings=settings) for n in (1, 2))
    assert one.schedule == two.schedule
    assert (one.networks["rebuild"].counts == two.networks["rebuild"].counts).all()


def test_ctrl_c_returns_the_best_so_far_and_restores_the_handler():
    turns = itertools.count()

    def interrupt(status):
        if status.step != "compiling" and next(turns) == 0:
            os.kill(os.getpid(), signal.SIGINT)

    result = boa.solve(WEEK, method="boa", generations=10**5, jobs=2, progress=interrupt)
    assert result.stopped == "interrupted"
    assert len(result.schedule) == 25
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "bao"}, "Did you mean 'boa'"),
        ({"settings": {"smothing": 1}}, "Did you mean 'smoothing'"),
        ({"settings": {"smoothing": "nan"}}, "smoothing"),
        ({"settings": {"population": 10, "elite": 10}}, "below population"),
        ({"time": float("nan")}, "time"),
        ({"generations": 0}, "generations"),
        ({"jobs": 0}, "jobs"),
        ({"seed": -1}, "seed"),
        ({"rules": "defualt"}, "Did you mean 'default'"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(boa.InputError, match=words):
        boa.solve(WEEK, **options)


def test_an_edited_alphabet_is_used_and_checked(tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text('domain = "weekly"\n[[build]]\nname = "Thrift"\nweights = { cost = 1 }\n')
    result = boa.solve(WEEK, method="boa", evaluations=1, rules=path)
    assert (result.networks["build"].space.rules, result.cost) == (("Thrift",), WEEK.bound)
    path.write_text(path.read_text().replace("cost", "cots"))
    with pytest.raises(boa.InputError, match=r"rule 'Thrift'.*Did you mean 'cost'"):
        boa.solve(WEEK, rules=path)
    with pytest.raises(boa.InputError, match="holds ward rules"):
        boa.solve(WEEK, rules=built_in_rules("ward")["default"])


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "roster.csv"
    path.write_text("earlier")
    with pytest.raises(boa.InputError, match="No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
