"""Drives the real `storyline` command, as a user would."""

import inspect
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
from confluent_kafka import Consumer, Producer, TopicPartition

STORYLINE = Path(sys.executable).with_name("storyline")
PATIENCE_S = 180  # a first run compiles


def eventually(check, what=None, *, seen=None):
    """Returns the first true result of `check`.

    A wait that times out names `what` it was for, or else quotes `check`, and adds what `seen` then gives.
    """
    deadline = time.monotonic() + PATIENCE_S
    while not (result := check()):
        if time.monotonic() > deadline:
            what = what or f"this to hold: {inspect.getsource(check).strip()}"
            raise TimeoutError(f"Waited {PATIENCE_S} s for {what}\nLast seen: {seen() if seen else result}")
        time.sleep(0.05)
    return result


def write_lines(path, records):
    lines = (record if isinstance(record, bytes) else json.dumps(record).encode() for record in records)
    path.write_bytes(b"\n".join(lines) + b"\n")
    return path


def files_holding(folder, *texts):
    """The files that have any of these bytes. A running node may remove some meanwhile."""
    held = []
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with suppress(OSError):
                held += [path] * any(text in path.read_bytes() for text in texts)
    return held


class System:
    """A data folder, and topics of its own."""

    def __init__(self, folder, brokers=None, prefix="", *, program=STORYLINE):
        self._program = program
        self.data, self.brokers, self.prefix = folder / "data", brokers, prefix
        folder.mkdir(parents=True, exist_ok=True)
        settings = {"DATA": str(self.data), "BROKERS": brokers or "", "TOPIC_PREFIX": prefix, "PORT": "0"}
        self._how = {
            "cwd": folder,
            "env": os.environ | {f"STORYLINE_{key}": value for key, value in settings.items()},
        }

    def command(self, *arguments, code=0, stdin="", timeout=None):
        done = subprocess.run(
            [self._program, *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            timeout=timeout,
            **self._how,
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, code=0):
        return json.loads(self.command(*arguments, "--json", code=code).stdout)

    @contextmanager
    def running(self, *arguments, command="run"):
        log, announced = self.data.with_name("run.log"), self.data / "run.json"
        announced.unlink(missing_ok=True)
        with log.open("w") as output:
            process = subprocess.Popen(
                [self._program, command, *arguments],
                stdout=output,
                stderr=output,
                start_new_session=True,
                **self._how,
            )
        try:
            if "extract" in arguments:  # such a node has no folder
                yield None
                return
            eventually(lambda: announced.exists() or process.poll() is not None, "the node to start")
            assert process.poll() is None, log.read_text()
            with closing(Service(process, announced, self.prefix, log)) as service:
                yield service
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            print(log.read_text())


class Service:
    def __init__(self, process, announced, prefix, log):
        self._announced, announced = announced, json.loads(announced.read_text())
        self.process, self.brokers, self.prefix, self.log = process, announced["brokers"], prefix, log
        self.http = httpx.Client(base_url=announced["url"] or "", timeout=PATIENCE_S, trust_env=False)

    def close(self):
        self.http.close()

    def interrupt(self):
        """Ctrl-C."""
        os.killpg(self.process.pid, signal.SIGINT)
        return self.await_exit()

    def await_exit(self):
        """Returns the exit status."""
        eventually(lambda: self.process.poll() is not None, "the node to stop", seen=self.roles)
        return self.process.returncode

    def roles(self):
        """Their process ids, by role; None once the node has stopped."""
        with suppress(FileNotFoundError):
            return json.loads(self._announced.read_text())["roles"]

    def is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return self.http.get("/readyz").status_code == 200

    def status(self):
        assert self.process.poll() is None, self.log.read_text()
        return self.http.get("/api/status").json()

    def await_snapshot(self, posts):
        eventually(
            lambda: (status := self.status())["current"] and (status["snapshot"] or {}).get("posts") == posts,
            f"a current snapshot of {posts} posts",
            seen=self.status,
        )

    def produce(self, topic, value, codec="none", **fields):
        producer = Producer({"bootstrap.servers": self.brokers, "log_level": 0, "compression.type": codec})
        encoded = json.dumps(value).encode() if isinstance(value, dict) else value
        producer.produce(self.prefix + topic, encoded, **fields)
        assert producer.flush(PATIENCE_S) == 0, f"Waited {PATIENCE_S} s for Kafka to take a message"

    def consume(self, topic, count):
        """The topic's first messages."""
        settings = {"bootstrap.servers": self.brokers, "group.id": "test", "fetch.wait.max.ms": 20}
        with closing(Consumer(settings)) as consumer:
            topic, messages = self.prefix + topic, []
            consumer.assign(
                [
                    TopicPartition(topic, each, 0)
                    for each in consumer.list_topics(topic).topics[topic].partitions
                ]
            )
            eventually(
                lambda: messages.extend(consumer.consume(count, 0.1)) or len(messages) >= count,
                f"{count} messages on {topic}",
                seen=lambda: len(messages),
            )
            return messages
