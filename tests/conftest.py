import os
import signal
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would every node that a test starts and interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public corpora in ../shared/data")
    return SHARED_DATA


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("STORYLINE_TESTS_MUST_RUN"):
        report.outcome = "failed"
        report.longrepr = f"may not be skipped here: {report.longrepr[2]}"
    return report
