import os
import signal
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
SLOW_FOLDERS = ("services", "explorer")  # their tests start nodes, brokers and browsers


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would every node that a test starts and interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # A broker that lives for minutes is cheaper without Java's optimising compiler.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers already fill the cores


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks slow tests, and puts the slow folders first, so that the workers end together."""
    for item in items:
        if item.path.parent.name in SLOW_FOLDERS or "shared_data" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)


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
