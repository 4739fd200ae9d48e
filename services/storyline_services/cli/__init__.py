"""The `storyline` command. Heavy libraries are imported by the commands that need them."""

import os
import signal
import sys

import typer

from storyline.errors import StorylineError
from storyline_services.cli import (
    backup,
    browse,
    coordination,
    correct,
    corrections,
    export,
    locate,
    mcp,
    publish,
    reread,
    review,
    run,
    similar,
    tell,
    topics,
    trace,
    watch,
)
from storyline_services.node.gc_tuning import tune_gc

app = typer.Typer(
    help="Tells how two people or organisations are connected in a stream of posts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    run,
    publish,
    tell,
    trace,
    browse,
    coordination,
    topics,
    similar,
    locate,
    export,
    correct,
    corrections,
    review,
    reread,
    watch,
    mcp,
    backup,
):
    for command in module.COMMANDS:
        app.command()(command)


def main() -> None:
    """Runs the `storyline` command, and shows a user's error as a message without a traceback."""
    tune_gc()
    # Two thirds of httpx's import is its own command line, which it does without if that can't be imported.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, signal.default_int_handler)
    try:
        app()
    except StorylineError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(
            f"{error.filename}: {os.strerror(error.errno)}." if error.filename and error.errno else str(error)
        )
