"""Chooses which files of a folder or archive to read."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import TypeVar

from storyline.sources.twitter_archive import ACCOUNT_FILE, ITEM_FILES

P = TypeVar("P", bound=PurePath)

_NOT_DATA = re.compile(
    r"(?:readme|licen[sc]e|copying|changelog)\b"
    r"|.*\.(?:md|pdf|docx?|html?|xml|ya?ml|toml|py|ipynb|r|sh|png|jpe?g|gif|svg|webp|mp4)$",
    re.IGNORECASE,
)
_HIDDEN = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


def is_hidden(path: PurePath) -> bool:
    """Whether the file, or any folder above it, is hidden."""
    return any(part.startswith(_HIDDEN) for part in path.parts)


def is_data(path: PurePath) -> bool:
    """Whether a file may hold records. `path` is relative to the folder or archive that was named."""
    return not _NOT_DATA.match(path.name) and not is_hidden(path)


def data_files(paths: Iterable[P]) -> list[P]:
    """Returns the files to read. Of a personal archive, only the tweets, account and follows."""
    files = sorted(filter(is_data, paths))
    folders = {path.parent for path in files if path.name == ACCOUNT_FILE}
    roots = {folder.parent if folder.name == "data" else folder for folder in folders}
    return [
        path
        for path in files
        if roots.isdisjoint(path.parents)
        or (path.parent in folders and (path.name == ACCOUNT_FILE or ITEM_FILES.fullmatch(path.name)))
    ]
