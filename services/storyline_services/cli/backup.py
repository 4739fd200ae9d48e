"""`storyline backup` and `storyline restore`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from storyline.settings import Settings
from storyline.store.data_dir import DataDir, write_json
from storyline_services.cli.options import PLACE, with_settings


@with_settings(*PLACE)
def backup(
    settings: Settings,
    target: Annotated[Path, typer.Argument(help="A new .tar file, or a folder of backups.")],
) -> None:
    """Save the store in one file, whether or not the node is running."""
    from storyline.store.backups import back_up
    from storyline_services.cli.output import say

    path, progress = back_up(DataDir(settings.data), target)
    say(f"Saved {progress.posts.stored:,} posts in {path}, with the digest {progress.digest:016x}.")


@with_settings(*PLACE)
def restore(
    settings: Settings,
    source: Annotated[Path, typer.Argument(help="A backup, or a folder of them for the newest.")],
    new_log: Annotated[
        bool, typer.Option("--new-log", help="Go on with another broker than the backup came from.")
    ] = False,
) -> None:
    """Fill a new data folder from a backup. `storyline run` then adds the rest of the log."""
    from storyline.processors.build import SnapshotBuilder
    from storyline.processors.count_processor import list_rejected
    from storyline.store import backups
    from storyline.store.state import StateStore
    from storyline_services.cli.output import say

    folder = DataDir(settings.data)
    with folder.locked():
        recipe = backups.restore(source, folder, new_log=new_log)
        folder.clear_leftovers()
        with closing(StateStore(folder.state)) as state:
            list_rejected(folder, state)
            write_json(folder.watches, state.watches())
            state.checkpoint(folder.checkpoint)
        if folder.progress().revision:
            SnapshotBuilder(msgspec.structs.replace(settings, **recipe)).build(hurry=True)
    progress = folder.progress()
    say(f"Restored {progress.posts.stored:,} posts in {folder.path}, with the digest {progress.digest:016x}.")


COMMANDS = (backup, restore)
