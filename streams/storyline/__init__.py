"""Posts in, snapshot out. `storyline.open` asks a data folder from Python."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from storyline.local.client import LocalClient


def open(data_dir: str | PathLike[str] | None = None) -> "LocalClient":
    """Opens a data folder, running or not; by default, the one that the command line would use.

    >>> storyline.open("storyline-data").tell("Helena Marsh", "Corvane Holdings")
    """
    from storyline.local.client import LocalClient

    return LocalClient(data_dir)
