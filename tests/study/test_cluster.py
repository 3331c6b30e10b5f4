import os
import signal
import socket
from functools import partial

import pytest

from boa import InputError
from boa.domains.formats import write_example
from boa.study import run_study
from tests.study.toy import QUICK, Toy, crash, outcomes

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(request):
    import dask

    workers, allowed_failures = request.param
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": allowed_failures}),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=50,
        ) as cluster,
    ):
        yield cluster


def die_once(marker):
    if not marker.exists():
        marker.write_text(str(os.getpid()))
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


@pytest.mark.parametrize("cluster", [(2, 3)], indirect=True)
def test_a_cluster_needs_no_shared_disk_and_survives_a_killed_worker(cluster, tmp_path):
    week, marker = tmp_path / "week.json", tmp_path / "killed"
    write_example("weekly", week)
    here = run_study({"toy": Toy(), "week": week}, {"boa": QUICK}, 6, jobs=1)
    there = run_study(
        {"toy": Toy(before=partial(die_once, marker)), "week": week},
        {"boa": QUICK},
        6,
        scheduler=cluster.scheduler_address,
        folder=tmp_path / "kept",
        progress=lambda *_: week.unlink(missing_ok=True),
    )
    assert int(marker.read_text()) != os.getpid()
    assert there.runs["error"].eq("").all()
    assert outcomes(there) == outcomes(here)
    assert len(list((tmp_path / "kept").iterdir())) == 12


@pytest.mark.parametrize("cluster", [(1, 0)], indirect=True)
def test_a_run_that_kills_every_worker_fails_alone(cluster):
    problems = {"fatal": Toy(before=crash), "sound": Toy()}
    study = run_study(problems, {"boa": QUICK}, 1, scheduler=cluster.scheduler_address)
    assert list(study.runs["feasible"]) == [False, True]
    assert "died" in study.runs["error"][0]


def test_a_silent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("boa.study.cluster.PATIENCE", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            run_study({"toy": Toy()}, {"boa": QUICK}, 1, scheduler=address)
