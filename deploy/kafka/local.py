"""Runs one Apache Kafka node (KRaft) on loopback, for trials and tests. Needs Java 17+ and Maven."""

import argparse
import base64
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
BUILD = Path(__file__).parents[2] / "build"
START_TIMEOUT_S = 120


def missing_tools() -> list[str]:
    return [tool for tool in ("java", "mvn") if shutil.which(tool) is None]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def classpath() -> str:
    """The broker's jars, which Maven fetches the first time."""
    listing = BUILD / "kafka.classpath"
    if not listing.exists() or listing.stat().st_mtime < POM.stat().st_mtime:
        BUILD.mkdir(exist_ok=True)
        listing.unlink(missing_ok=True)
        goal = ["dependency:build-classpath", f"-Dmdep.outputFile={listing}"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", "--file", POM, *goal], check=True)
    return listing.read_text()


@contextmanager
def broker(folder: Path, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """A running broker that keeps its topics, and its own log, in `folder`."""
    socket.create_server(("127.0.0.1", port)).close()  # raises if something else listens there
    folder.mkdir(parents=True, exist_ok=True)
    controller = f"127.0.0.1:{free_port()}"
    properties = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@{controller}",
        "controller.listener.names": "CONTROLLER",
        "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://{controller}",
        "log.dirs": (folder / "topics").resolve().as_posix(),
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "transaction.state.log.num.partitions": 1,
        "group.initial.rebalance.delay.ms": 0,
    }
    config = folder / "server.properties"
    config.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
    java = ["java", "-Xmx1g", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", classpath()]
    with (folder / "kafka.log").open("ab") as log:
        if not (folder / "topics").exists():
            cluster = base64.urlsafe_b64encode(b"\0" + uuid.uuid4().bytes[1:]).decode().rstrip("=")
            prepare = [*java, "kafka.tools.StorageTool", "format", "-t", cluster, "-c", str(config)]
            subprocess.run(prepare, check=True, stdout=log, stderr=log)
        with subprocess.Popen([*java, "kafka.Kafka", config], stdout=log, stderr=log) as process:
            try:
                _await_port(process, port, log.name)
                yield process
            finally:
                process.terminate()


def _await_port(process: subprocess.Popen[bytes], port: int, log: str) -> None:
    deadline = time.monotonic() + START_TIMEOUT_S
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return
        time.sleep(0.1)
    raise RuntimeError(f"Kafka did not start: see {log}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9092)
    parser.add_argument("--folder", type=Path, default=BUILD / "kafka")
    arguments = parser.parse_args()
    if missing := missing_tools():
        sys.exit(f"Install {' and '.join(missing)} first.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with broker(arguments.folder, arguments.port) as process:
            print(f"Kafka is on 127.0.0.1:{arguments.port}. Ctrl-C stops it.", flush=True)
            sys.exit(process.wait())
    except KeyboardInterrupt:
        pass
    except OSError as error:
        sys.exit(f"Can't start Kafka on port {arguments.port}: {os.strerror(error.errno or 0)}.")


if __name__ == "__main__":
    main()
