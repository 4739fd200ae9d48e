"""What each role's process runs."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from ctypes import c_int
from functools import partial
from pathlib import Path
from typing import NamedTuple

from storyline.errors import StorylineError
from storyline.kafka.connection import Cluster
from storyline.logs import start_logs
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.node.gc_tuning import tune_gc

EXIT_FATAL = 3  # the exit code of a role that has said why it can't go on
_SWITCH_S = 0.001  # a request changes threads several times, and waits this long for a busy one each time
_NICENESS = {"extract": 15, "count": 15, "build": 19, "fetch": 19}  # requests come first


class Assignment(NamedTuple):
    """All that a role's process is started with: its role, the settings and shared state."""

    role: str
    rank: int
    settings: Settings
    cluster: Cluster
    build_mode: c_int
    fetched: c_int  # the last revision whose links have all been tried
    listener: socket.socket | None
    scratch: Path


def run_worker(assignment: Assignment) -> None:
    """Runs a role until SIGTERM, or until the supervisor is gone."""
    stop = threading.Event()
    if assignment.role not in (
        "build",
        "fetch",
    ):  # which have nothing to lose, and may be minutes from looking at `stop`
        signal.signal(signal.SIGTERM, lambda *_: stop.set())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    tune_gc()
    threading.Thread(target=_follow_supervisor, daemon=True).start()
    start_logs(assignment.role, assignment.settings.log_format)
    os.nice(_NICENESS.get(assignment.role, 0))
    log = logging.getLogger(f"storyline.{assignment.role}")
    try:
        _run(assignment, stop)
    except (StorylineError, OSError) as error:
        log.error("%s", error)
        sys.exit(EXIT_FATAL)
    except Exception:
        log.exception("The role failed.")
        sys.exit(1)


def _run(assignment: Assignment, stop: threading.Event) -> None:
    # Each process imports only its own role.
    settings, cluster = assignment.settings, assignment.cluster
    if assignment.role == "extract":
        from storyline.processors.extract import extract

        extract(settings, cluster, stop, rank=assignment.rank)
    elif assignment.role == "count":
        from storyline.processors.count import count

        count(settings, cluster, stop, lambda: assignment.build_mode.value)
    elif assignment.role == "build":
        from storyline.processors.build import build

        build(settings, stop, lambda: assignment.build_mode.value)
    elif assignment.role == "fetch":
        from storyline.processors.fetch import fetch
        from storyline.processors.publish import Publisher
        from storyline.sources.web.fetcher import Fetcher

        # One bundle at a time fits in what the other publishers leave of an embedded partition.
        folder = DataDir(settings.data)
        publisher = Publisher(cluster, folder, lambda: None, window_bytes=0, retry_forever=True)
        fetch(folder, Fetcher(), publisher.send, stop, partial(setattr, assignment.fetched, "value"))
    elif assignment.listener:
        from storyline_services.serve.app import serve

        sys.setswitchinterval(_SWITCH_S)
        serve(settings, cluster, stop, assignment.listener, assignment.scratch)


def _follow_supervisor() -> None:
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os._exit(1)
