"""Apache Kafka for a benchmark, and what a node takes of the machine."""

import io
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from deploy.kafka import local


@contextmanager
def scratch_folder():
    with TemporaryDirectory(prefix="storyline-bench-") as scratch:
        yield Path(scratch)


@contextmanager
def kafka_in(folder):
    port = local.free_port()
    with local.broker(folder / "kafka", port):
        yield f"127.0.0.1:{port}"


@contextmanager
def quietly():
    """Keeps the nodes' logs back, unless something fails."""
    logs = io.StringIO()
    try:
        with redirect_stdout(logs):
            yield
    except BaseException:
        print(logs.getvalue())
        raise


def memory_of(pid):
    """Resident bytes of a process and all below it. Pages that several share count for each."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (top := psutil.Process(pid), *top.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total


def disk_of(folder):
    """Files that are linked twice count once."""
    sizes = {}
    with suppress(OSError):
        for path in folder.rglob("*"):
            with suppress(OSError):
                found = path.stat()
                sizes[found.st_ino] = found.st_blocks * 512
    return sum(sizes.values())


def metric_of(text, name):
    """The sum of the series that start with this name."""
    return sum(float(line.rpartition(" ")[2]) for line in text.splitlines() if line.startswith(name))
