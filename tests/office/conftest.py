import pytest

import boa.report


@pytest.fixture(autouse=True, scope="module")
def no_plots():
    """A report takes longer to draw than all else here, and has its own tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(boa.report, "write_report", lambda _, path: path.write_text("report"))
        yield
