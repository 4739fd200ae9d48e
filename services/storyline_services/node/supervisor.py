"""Keeps each role's process running."""

import logging
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from storyline import metrics
from storyline.errors import StorylineError
from storyline_services.node.forkserver import FORKS, prepare_forks
from storyline_services.node.worker import EXIT_FATAL, Assignment, run_worker

_STOP_S = 15
_MAX_DEATHS = 10
_DEATHS_COUNT_FOR_S = 600
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.1, 10.0
_SOUND_LIFE_S = 10  # a role that lived this long is started again at once

_log = logging.getLogger("storyline.node")


@dataclass
class _Worker:
    assignment: Assignment
    process: BaseProcess
    deaths: list[tuple[float, object]] = field(default_factory=list)  # when, and at what progress
    started: float = field(default_factory=time.monotonic)
    pause_s: float = 0.0  # between its next death and its restart
    restart_at: float | None = None  # while it is dead


class Supervisor:
    """Runs the roles' processes, and restarts those that die.

    It gives up on a role that said why it can't go on, or that keeps dying without progress.

    The pause before a restart doubles for as long as the role dies young.
    """

    def __init__(self, progress: Callable[[str], object]) -> None:
        self._progress = progress
        self._workers: list[_Worker] = []

    def start(self, assignment: Assignment) -> None:
        """Starts a process for a role."""
        self._workers.append(_Worker(assignment, _started(assignment)))
        metrics.RESTARTS.labels(assignment.role)

    def pids(self) -> dict[str, list[int]]:
        """Returns the process ids of each role."""
        pids: dict[str, list[int]] = {}
        for worker in self._workers:
            pids.setdefault(worker.assignment.role, []).append(worker.process.pid or 0)
        return pids

    def check(self) -> bool:
        """Restarts dead roles that are due, and returns whether there were any. Raises if it gives up."""
        ended = wait([worker.process.sentinel for worker in self._workers], 0)
        for worker in self._workers:
            if worker.restart_at is None and worker.process.sentinel in ended:
                self._schedule_restart(worker)
        now = time.monotonic()
        due = [each for each in self._workers if each.restart_at is not None and each.restart_at <= now]
        for worker in due:
            worker.process, worker.started, worker.restart_at = _started(worker.assignment), now, None
        return bool(due)

    def stop(self) -> None:
        """Sends every role SIGTERM, and kills those that have not ended in time."""
        processes = [worker.process for worker in self._workers]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + _STOP_S
        with suppress(KeyboardInterrupt):  # a second Ctrl-C ends the wait
            for process in processes:
                process.join(max(deadline - time.monotonic(), 0))
        for process in processes:
            process.kill()
            process.join()

    def _schedule_restart(self, worker: _Worker) -> None:
        role, code = worker.assignment.role, worker.process.exitcode or 0
        if code == EXIT_FATAL:
            raise StorylineError(f"Stopped, because the {role} role can't go on.")
        how = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with {code}"
        now, progress = time.monotonic(), self._progress(role)
        recent = [(when, at) for when, at in worker.deaths if at == progress]
        worker.deaths = [each for each in recent if now - each[0] < _DEATHS_COUNT_FOR_S] + [(now, progress)]
        if len(worker.deaths) >= _MAX_DEATHS:
            raise StorylineError(f"The {role} role {how}. It has died {_MAX_DEATHS} times without progress.")
        pause_s = worker.pause_s if now - worker.started < _SOUND_LIFE_S else 0
        worker.restart_at = now + pause_s
        worker.pause_s = min(max(2 * pause_s, _FIRST_PAUSE_S), _LONGEST_PAUSE_S)
        when = f" in {pause_s:g} s" if pause_s else ""
        _log.warning("The %s role %s, and is started again%s.", role, how, when)
        metrics.RESTARTS.labels(role).inc()
        metrics.forget_process(worker.process.pid or 0)


def _started(assignment: Assignment) -> BaseProcess:
    prepare_forks()
    process = FORKS.Process(target=run_worker, args=(assignment,), name=assignment.role)
    process.start()
    return process
