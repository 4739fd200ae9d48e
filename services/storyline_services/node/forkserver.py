"""The fork server from which roles start. It has imported what they share, and has run none of it."""

import multiprocessing
import os
import signal
from multiprocessing import forkserver, resource_tracker

FORKS = multiprocessing.get_context("forkserver")  # numba and librdkafka, once running, don't survive a fork
# Not storyline.metrics, which opens files in a folder that is gone if the node fails to start.
_SHARED_MODULES = [
    "storyline_services.cli",
    "storyline_services.node.worker",
    "storyline.store.backups",
    "prometheus_client",
]


def prepare_forks() -> None:
    """Starts the fork server, which imports the roles' modules in the background.

    Roles get the environment as it is now.
    """
    FORKS.set_forkserver_preload(_SHARED_MODULES)
    os.environ["PYTHONSAFEPATH"] = "1"  # or a file in the user's folder could pass for a library
    resource_tracker.ensure_running()  # which would undo the mask
    # These may reach the whole process group. The roles inherit the mask, and wait to be told.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGHUP, signal.SIGTERM))
    try:
        forkserver.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
