import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

# No deadline, since the first example of a kernel compiles it.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _heed_signals():
    """A background job, `nohup` or an earlier `boa solve` in this process may have ignored them."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmarks, which is not part of the project."""
    folder = Path(os.environ.get("BOA_DATA", ""))
    if not (folder / "instances.csv").is_file():
        pytest.skip("BOA_DATA does not name the folder of public benchmarks")
    return folder.resolve()
