"""Storyline's stream processing, from posts to snapshots. `storyline.open` queries a data folder."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from storyline.local.client import LocalClient


def open(data_dir: str | PathLike[str] | None = None) -> "LocalClient":
    """Returns a client for a data folder, running or not; by default, the command line's folder.

    >>> storyline.open("storyline-data").tell("Helena Marsh", "Corvane Holdings")
    """
    from storyline.local.client import LocalClient

    return LocalClient(data_dir)
