"""Starts the roles as processes, watches them, and stops them."""

import multiprocessing
import os
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from ctypes import c_int
from multiprocessing.process import BaseProcess
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

from confluent_kafka import TopicPartition

from storyline.errors import StorylineError
from storyline.graph.features import parse_weights
from storyline.kafka.cluster import TIMEOUT_S, Cluster, open_cluster
from storyline.processors.pace import Pace
from storyline.settings import ROLES, USUAL_PORT, Settings
from storyline.store.folder import Folder, Running
from storyline_services.roles import Assignment, take_up

_WATCH_S = 0.02
_STOP_S = 15


class Node:
    """A running system."""

    def __init__(self, settings: Settings, cluster: Cluster, roles: list[str]) -> None:
        self.settings, self.cluster, self.roles, self.folder = settings, cluster, roles, Folder(settings.data)
        self.url: str | None = None
        self._spawn = multiprocessing.get_context("spawn")  # numba and librdkafka don't survive a fork
        self._pace: c_int = self._spawn.RawValue(c_int, Pace.HOLD)
        self._fetched: c_int = self._spawn.RawValue(c_int, 0)
        self._processes: list[BaseProcess] = []

    def check(self) -> None:
        """Raises if a role has died."""
        for process in self._processes:
            if (code := process.exitcode) is not None:
                how = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with {code}"
                raise StorylineError(f"The {process.name} role {how}.")

    def wait(self, done: Callable[[], object]) -> None:
        while not done():
            self.check()
            time.sleep(_WATCH_S)
        self.check()

    def set_pace(self, pace: Pace) -> None:
        self._pace.value = pace

    def await_counted(self) -> None:
        """Until count has everything that is on the topics now."""
        cluster = self.cluster
        with closing(cluster.consumer("idle")) as consumer:

            def last(topic: str, partition: int) -> int:
                return consumer.get_watermark_offsets(TopicPartition(topic, partition), TIMEOUT_S)[1] - 1

            for partition in range(cluster.partitions):
                source, offset = cluster.source(partition), last(cluster.topics.tweets, partition)
                self.wait(lambda: self.folder.progress().sources.get(source, -1) >= offset)  # noqa: B023
            offset = last(cluster.topics.observations, 0)
        self.wait(lambda: self.folder.progress().logs.get(cluster.log_id, -2) >= offset)

    def await_built(self) -> None:
        """Until a snapshot has everything that count has now."""
        revision, recipe = self.folder.progress().revision, self.settings.recipe

        def built() -> bool:
            newest = self.folder.newest()
            return newest is not None and newest.is_current(max(revision, newest.revision), recipe)

        self.set_pace(Pace.HURRY)
        self.wait(lambda: not revision or built())
        self.set_pace(Pace.USUAL)

    def await_fetched(self) -> None:
        """Until every link of the newest snapshot has been tried, and the pages are counted."""
        revision = built.revision if (built := self.folder.newest()) else 0
        self.set_pace(Pace.HOLD)
        self.wait(lambda: self._fetched.value >= revision)

    def start(self, listener: socket.socket | None, scratch: Path) -> None:
        # Ctrl-C reaches the whole process group. The roles inherit ignoring it, and wait to be told.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            for role in self.roles:
                for rank in range(self.settings.extractors if role == "extract" else 1):
                    own = listener if role == "serve" else None
                    assignment = Assignment(
                        role, rank, self.settings, self.cluster, self._pace, self._fetched, own, scratch
                    )
                    process = self._spawn.Process(target=take_up, args=(assignment,), name=role)
                    process.start()
                    self._processes.append(process)
        finally:
            signal.signal(signal.SIGINT, handler)

    def stop(self) -> None:
        for process in self._processes:
            process.terminate()
        deadline = time.monotonic() + _STOP_S
        with suppress(KeyboardInterrupt):  # a second Ctrl-C ends the wait
            for process in self._processes:
                process.join(max(deadline - time.monotonic(), 0))
        for process in self._processes:
            process.kill()
            process.join()


@contextmanager
def running_node(settings: Settings, *, until_idle: bool) -> Iterator[Node]:
    """Builds are held until `set_pace` or `await_built`. A node that will exit when idle doesn't serve."""
    roles, folder = _roles(settings, until_idle), Folder(settings.data)
    try:
        parse_weights(settings.weights)
    except ValueError as error:
        raise StorylineError(f"Bad setting: {error}.") from None
    if settings.host != "127.0.0.1" and not settings.token:
        raise StorylineError(f"To listen on {settings.host}, set STORYLINE_TOKEN.")
    with ExitStack() as stack:
        stateful = roles != ["extract"]
        if stateful:
            stack.enter_context(folder.locked())
            rmtree(folder.checkpoint, ignore_errors=True)  # count makes a newer one if one is needed
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="storyline-")))
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(scratch)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        listener = _listen(settings.host, settings.port) if "serve" in roles else None
        node = Node(
            settings, stack.enter_context(open_cluster(settings.brokers, settings.topic_prefix)), roles
        )
        stack.callback(node.stop)
        with listener or ExitStack():
            node.start(listener, scratch)
            if listener:
                node.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            elif settings.port is not None:
                _serve_metrics(settings.port)
        if stateful:
            folder.announce(
                Running(
                    os.getpid(),
                    node.url,
                    node.cluster.brokers,
                    node.cluster.log_id if "count" in roles else None,
                )
            )
        yield node


def _roles(settings: Settings, until_idle: bool) -> list[str]:
    usual = ROLES[:-1] if until_idle else ROLES
    wanted = {role.strip() for role in settings.roles.split(",")} if settings.roles else set(usual)
    if unknown := wanted - set(ROLES):
        raise StorylineError(f"Unknown role {min(unknown)!r}; the roles are {', '.join(ROLES)}.")
    if not settings.brokers and not wanted >= set(ROLES[:-1]):
        raise StorylineError(
            "The embedded broker needs extract, count and build together. Give --brokers to part them."
        )
    if until_idle and not wanted >= {"count", "build"}:
        raise StorylineError("--until-idle waits for a snapshot, so it needs the count and build roles.")
    if settings.fetch and not wanted >= {"count", "build"}:
        raise StorylineError("--fetch takes its links from snapshots, so it needs the count and build roles.")
    return [role for role in ROLES if role in wanted] + ["fetch"] * settings.fetch


def _listen(host: str, port: int | None) -> socket.socket:
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        raise StorylineError(f"Can't listen on port {port}: {os.strerror(error.errno or 0)}.") from None


def _serve_metrics(port: int) -> None:
    from prometheus_client import start_http_server

    from storyline import metrics

    _listen("127.0.0.1", port).close()  # for its message, if the port is taken
    start_http_server(port, "127.0.0.1", metrics.registry())
