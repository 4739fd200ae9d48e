"""Runs one Apache Kafka node (KRaft) on loopback, for trials and tests. Needs Java 17+ and Maven."""

import argparse
import base64
import fcntl
import os
import secrets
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
from typing import NamedTuple

POM = Path(__file__).with_name("pom.xml")
BUILD = Path(__file__).parents[2] / "build"
START_TIMEOUT_S = 120
SCRAM = ("SCRAM-SHA-256", "SCRAM-SHA-512")


class Secured(NamedTuple):
    """Two more listeners, both with TLS. One certificate is the authority, the broker's and a client's."""

    sasl_port: int  # wants the password
    mutual_port: int  # wants the certificate
    certificate: Path
    key: Path
    username: str
    password: str


def missing_tools() -> list[str]:
    return [tool for tool in ("java", "mvn") if shutil.which(tool) is None]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def secured(folder: Path) -> Secured:
    """With a new password, and a new certificate for 127.0.0.1 in `folder`. Needs openssl."""
    certificate, key = folder.resolve() / "certificate.pem", folder.resolve() / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 7 -subj /CN=storyline"
    uses = "-addext subjectAltName=IP:127.0.0.1 -addext keyUsage=digitalSignature,keyCertSign"
    command = ["openssl", *request.split(), *uses.split(), "-out", str(certificate), "-keyout", str(key)]
    subprocess.run(command, check=True, capture_output=True)
    return Secured(free_port(), free_port(), certificate, key, "storyline", secrets.token_hex())


def classpath() -> str:
    """The broker's jars, which Maven fetches the first time."""
    listing = BUILD / "kafka.classpath"
    with POM.open() as pom:
        fcntl.flock(pom, fcntl.LOCK_EX)  # several test workers may ask at once
        if not listing.exists() or listing.stat().st_mtime < POM.stat().st_mtime:
            BUILD.mkdir(exist_ok=True)
            listing.unlink(missing_ok=True)
            goal = ["dependency:build-classpath", f"-Dmdep.outputFile={listing}"]
            subprocess.run(["mvn", "--batch-mode", "--quiet", "--file", POM, *goal], check=True)
        return listing.read_text()


@contextmanager
def broker(folder: Path, port: int, tls: Secured | None = None) -> Iterator[subprocess.Popen[bytes]]:
    """A running broker that keeps its topics, and its own log, in `folder`.

    With `tls` it enforces ACLs, on any SCRAM user that is added later. Every other client may do anything.
    """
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
    users = []
    if tls:
        properties |= _secure_properties(folder, tls, str(properties["listeners"]))
        users = [f"--add-scram={each}=[name={tls.username},password={tls.password}]" for each in SCRAM]
    config = folder / "server.properties"
    config.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
    java = ["java", "-Xmx1g", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", classpath()]
    with (folder / "kafka.log").open("ab") as log:
        if not (folder / "topics").exists():
            cluster = base64.urlsafe_b64encode(b"\0" + uuid.uuid4().bytes[1:]).decode().rstrip("=")
            prepare = [*java, "kafka.tools.StorageTool", "format", "-t", cluster, "-c", str(config)]
            subprocess.run(prepare + users, check=True, stdout=log, stderr=log)
        with subprocess.Popen([*java, "kafka.Kafka", config], stdout=log, stderr=log) as process:
            try:
                for each in (port, tls.sasl_port, tls.mutual_port) if tls else (port,):
                    _await_port(process, each, log.name)
                yield process
            finally:
                process.terminate()


def _secure_properties(folder: Path, tls: Secured, listeners: str) -> dict[str, str]:
    store = folder.resolve() / "keystore.pem"
    store.write_text(tls.key.read_text() + tls.certificate.read_text())
    protocols = "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL"
    package = "org.apache.kafka.common.security"
    plain = f'{package}.plain.PlainLoginModule required user_{tls.username}="{tls.password}";'
    logins = {"PLAIN": plain} | dict.fromkeys(SCRAM, f"{package}.scram.ScramLoginModule required;")
    return {
        "listeners": f"{listeners},SASL_SSL://127.0.0.1:{tls.sasl_port},SSL://127.0.0.1:{tls.mutual_port}",
        "listener.security.protocol.map": protocols,
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": store.as_posix(),
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": tls.certificate.as_posix(),
        "listener.name.ssl.ssl.client.auth": "required",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": f"User:ANONYMOUS;User:{tls.username};User:CN=storyline",
        "sasl.enabled.mechanisms": ",".join(logins),
    } | {f"listener.name.sasl_ssl.{name.lower()}.sasl.jaas.config": login for name, login in logins.items()}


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
