import pickle

import pytest

optuna = pytest.importorskip("optuna")

from boa.optuna import BoaSampler  # noqa: E402

optuna.logging.set_verbosity(optuna.logging.ERROR)


def small(trial):
    kind = trial.suggest_categorical("kind", ["a", None, 3])
    size = trial.suggest_int("size", 10, 50, step=10)
    if (kind, size) == ("a", 10):
        raise ValueError("too small")
    if (kind, size) == ("a", 20):
        raise optuna.TrialPruned
    return (kind is None) - abs(size - 40) + trial.suggest_int("fixed", 1, 1)


def test_it_tries_everything_once_and_then_goes_on():
    study = optuna.create_study(sampler=BoaSampler(seed=1), direction="maximize")
    study.enqueue_trial({"kind": 3, "size": 50})
    study.optimize(small, n_trials=7, catch=ValueError)
    study.sampler = pickle.loads(pickle.dumps(study.sampler))
    study.optimize(small, n_trials=5, catch=ValueError)
    study.sampler = BoaSampler(seed=2)  # As when a stored study is opened again.
    study.optimize(small, n_trials=5, catch=ValueError)
    assert len({str(trial.params) for trial in study.trials[:15]}) == 15
    assert study.best_params == {"kind": None, "size": 40, "fixed": 1}


def test_it_follows_the_direction_on_any_scale_beside_conditional_parameters():
    def objective(trial):
        rate = trial.suggest_float("rate", 1e-6, 1, log=True)
        count = trial.suggest_int("count", 1, 10**9, log=True)
        if trial.suggest_float("share", 0, 1, step=0.1) > 0.55:
            trial.suggest_categorical("extra", [1, 2])
        return -abs(len(str(count)) - 4) - abs(len(f"{1 / rate:.0f}") - 3)

    study = optuna.create_study(sampler=BoaSampler(seed=0, n_trials=40), direction="maximize")
    study.optimize(objective, n_trials=40)
    assert study.best_value == 0
    assert sum(trial.value for trial in study.trials[-10:]) > sum(
        t.value for t in study.trials[:10]
    )


def test_it_takes_several_objectives_in_threads():
    def objective(trial):
        string = [trial.suggest_int(name, 0, 3) for name in "abc"]
        return sum(string), 2 * sum(string) - string[0]

    study = optuna.create_study(sampler=BoaSampler(seed=0), directions=["minimize", "maximize"])
    study.optimize(objective, n_trials=70, n_jobs=2)
    assert len({tuple(trial.values) for trial in study.best_trials}) == 10
