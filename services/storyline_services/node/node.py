"""Starts and stops a node's roles, and waits for them to count and build."""

import ipaddress
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import c_int
from pathlib import Path
from tempfile import TemporaryDirectory

from storyline.corpus.weights import parse_weights
from storyline.errors import StorylineError
from storyline.kafka.connection import Cluster, open_cluster
from storyline.logs import start_logs
from storyline.processors.build_mode import BuildMode
from storyline.processors.ticker import Ticker
from storyline.settings import ROLES, USUAL_PORT, Settings
from storyline.store.data_dir import DataDir, RunningNode
from storyline_services.node.forkserver import FORKS, prepare_forks
from storyline_services.node.worker import Assignment

_WATCH_S = 0.02


class Node:
    """One `storyline run`: its supervised role processes, its data folder and its address.

    Metrics are imported only once their folder is set.
    """

    def __init__(self, settings: Settings, cluster: Cluster, roles: list[str]) -> None:
        from storyline_services.node.monitor import Monitor
        from storyline_services.node.supervisor import Supervisor

        self.settings, self.cluster, self.roles, self.folder = (
            settings,
            cluster,
            roles,
            DataDir(settings.data),
        )
        self.url: str | None = None
        self._build_mode: c_int = FORKS.RawValue(c_int, BuildMode.HOLD)
        self._fetched: c_int = FORKS.RawValue(c_int, 0)
        self._supervisor = Supervisor(self._role_progress)
        self._monitor = Monitor(cluster, self.folder if "count" in roles else None, self._supervisor.pids)
        self._ticker = Ticker(cluster, self.folder)
        self._stopping = threading.Event()

    def start(self, listener: socket.socket | None, scratch: Path) -> None:
        """Starts a process for each role, and records the node's address in its data folder."""
        for role in self.roles:
            for rank in range(self.settings.extractors if role == "extract" else 1):
                own = listener if role == "serve" else None
                self._supervisor.start(
                    Assignment(
                        role, rank, self.settings, self.cluster, self._build_mode, self._fetched, own, scratch
                    )
                )
        threading.Thread(target=self._monitor.run, args=(self._stopping,), daemon=True).start()
        if listener and "serve" in self.roles:
            self.url = _local_url(listener)
        elif listener:
            from storyline_services.serve.health import serve_health

            serve_health(listener, lambda: self._monitor.trouble)
        self._announce()

    def stop(self) -> None:
        """Stops the monitor and every role's process."""
        self._stopping.set()
        self._supervisor.stop()

    def check(self) -> None:
        """Restarts dead roles, and raises if the node can't go on."""
        if reason := self._monitor.fatal:
            raise StorylineError(reason)
        if self._supervisor.check():
            self._announce()
        if "count" in self.roles:
            self._ticker.poll()

    def wait(self, done: Callable[[], object]) -> None:
        """Blocks until `done()` is true, supervising the roles meanwhile."""
        while not done():
            self.check()
            time.sleep(_WATCH_S)
        self.check()

    def set_build_mode(self, build_mode: BuildMode) -> None:
        """Tells the roles whether to hold builds, build at the usual interval, or build at once."""
        self._build_mode.value = build_mode

    def await_counted(self) -> None:
        """Blocks until count has stored everything that is on the topics now."""
        cluster, admin = self.cluster, self.cluster.admin()
        for partition, offset in enumerate(cluster.last_offsets(admin)[0]):
            source = cluster.source(partition)
            self.wait(lambda: self.folder.progress().sources.get(source, -1) >= offset)  # noqa: B023
        self._await_offset(cluster.last_offsets(admin)[1])
        if self.settings.window:
            self._ticker.flush()
            self._await_offset(cluster.last_offsets(admin)[1])

    def await_built(self) -> None:
        """Blocks until a snapshot has all that is counted, and deleted posts are off the disk."""
        self.set_build_mode(BuildMode.HURRY)
        self.wait(lambda: not self.folder.progress().needs_purge)
        revision = self.folder.progress().revision
        self.wait(lambda: self.folder.has_built(revision, self.settings.recipe, enrichment_current=True))
        self.set_build_mode(BuildMode.USUAL)

    def await_fetched(self) -> None:
        """Blocks until every link of the newest snapshot has been tried, and the pages are counted."""
        revision = built.revision if (built := self.folder.newest()) else 0
        self.set_build_mode(BuildMode.HOLD)
        self.wait(lambda: self._fetched.value >= revision)

    def _await_offset(self, offset: int) -> None:
        log_id, window = self.cluster.log_id, self.settings.window
        self.wait(lambda: self.folder.progress().has_counted(log_id, offset, window))

    def _role_progress(self, role: str) -> object:
        return self.folder.snapshot_ids()[-1:] if role == "build" else self.folder.progress().offset

    def _announce(self) -> None:
        if self.roles != ["extract"]:
            counting = self.cluster.log_id if "count" in self.roles else None
            roles, token = self._supervisor.pids(), self.settings.token
            self.folder.announce(
                RunningNode(os.getpid(), self.url, self.cluster.brokers, counting, roles, token)
            )


@contextmanager
def running_node(settings: Settings, *, until_idle: bool) -> Iterator[Node]:
    """Starts a node's roles, yields the node, and stops them when the block ends.

    Builds are held until `set_build_mode` or `await_built`. A node that will exit when idle doesn't serve.
    """
    roles, folder = _roles(settings, until_idle), DataDir(settings.data)
    try:
        parse_weights(settings.weights)
    except ValueError as error:
        raise StorylineError(f"Bad setting: {error}.") from None
    start_logs("node", settings.log_format)
    with ExitStack() as stack:
        if roles != ["extract"]:
            stack.enter_context(folder.locked())
            if "count" in roles:
                settings = _with_remembered(settings, folder)
            folder.clear_leftovers()
            stack.callback(folder.clear_leftovers)
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="storyline-")))
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(scratch)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        prepare_forks()
        listener = None
        if "serve" in roles or (settings.port is not None and not until_idle):
            listener = stack.enter_context(listen(settings.host, settings.port))
        if listener and "serve" in roles and not settings.token and not _bound_address(listener).is_loopback:
            raise StorylineError(f"Others could reach {settings.host}. Set STORYLINE_TOKEN to listen there.")
        node = Node(settings, stack.enter_context(open_cluster(settings, roles)), roles)
        stack.callback(node.stop)
        node.start(listener, scratch)
        yield node


def _with_remembered(settings: Settings, folder: DataDir) -> Settings:
    """Returns the settings with those that the store remembers filled in.

    It asks the store itself, since a power cut can leave progress.json behind it.
    """
    from storyline.store.database import peek_progress

    return settings.remembering(folder.recipe(peek_progress(folder.state)))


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
    if wanted >= {"count", "serve"} and "build" not in wanted:
        raise StorylineError("A node that counts and serves needs the build role too.")
    if settings.fetch and not wanted >= {"count", "build"}:
        raise StorylineError("--fetch takes its links from snapshots, so it needs the count and build roles.")
    return [role for role in ROLES if role in wanted] + ["fetch"] * settings.fetch


def listen(host: str, port: int | None) -> socket.socket:
    """Opens the HTTP server's socket. Without a port, it takes the usual one or else any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return listen(host, 0)
        reason = (error.strerror or "").partition(" (")[0]
        raise StorylineError(f"Can't listen on port {port} of {host}: {reason}.") from None
    # Connections inherit it. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _bound_address(listener: socket.socket) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    return ipaddress.ip_address(listener.getsockname()[0])


def _local_url(listener: socket.socket) -> str:
    """Returns the URL by which this machine's programs reach the listener."""
    address = _bound_address(listener)
    host = ("127.0.0.1" if address.version == 4 else "::1") if address.is_unspecified else str(address)
    return f"http://{f'[{host}]' if address.version == 6 else host}:{listener.getsockname()[1]}"
