import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

# No deadline, since the first example of a kernel compiles it.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _heed_ctrl_c():
    """A background job is started with SIGINT ignored, and its children would ignore it too."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmarks, which is not part of the project."""
    folder = Path(os.environ.get("BOA_DATA", ""))
    if not (folder / "instances.csv").is_file():
        pytest.skip("BOA_DATA does not name the folder of public benchmarks")
    return folder.resolve()
