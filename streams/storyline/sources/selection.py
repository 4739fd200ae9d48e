"""Which files of a folder or archive to read, and who owns a personal Twitter archive."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import IO, TypeVar

import msgspec

from storyline.posts.archive import decode_item
from storyline.posts.own import encode_json
from storyline.sources.options import Messages

ACCOUNT_FILE = "account.js"

P = TypeVar("P", bound=PurePath)

_NOT_DATA = re.compile(
    r"(?:readme|licen[sc]e|copying|changelog)\b"
    r"|.*\.(?:md|pdf|docx?|html?|xml|ya?ml|toml|py|ipynb|r|sh|png|jpe?g|gif|svg|webp|mp4)$",
    re.IGNORECASE,
)
_HIDDEN = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
_ARCHIVE_DATA = re.compile(r"(?:tweets?|community-tweet|account|follower|following)(?:-part\d+)?\.js")


def is_data(path: PurePath) -> bool:
    """`path` is relative to the folder or archive that the user named."""
    return not _NOT_DATA.match(path.name) and not any(part.startswith(_HIDDEN) for part in path.parts)


def data_files(paths: Iterable[P]) -> list[P]:
    """Of a personal archive, only the tweets, account and follows: it also holds private messages."""
    files = sorted(filter(is_data, paths))
    folders = {path.parent for path in files if path.name == ACCOUNT_FILE}
    roots = {folder.parent if folder.name == "data" else folder for folder in folders}
    return [
        path
        for path in files
        if roots.isdisjoint(path.parents) or (path.parent in folders and _ARCHIVE_DATA.fullmatch(path.name))
    ]


def needs_owner(path: PurePath) -> bool:
    return path.name != ACCOUNT_FILE and bool(_ARCHIVE_DATA.fullmatch(path.name))


def with_owner(messages: Messages, account_file: IO[bytes]) -> Messages:
    """Add the archive's account, without its e-mail address, to each item."""
    script = account_file.read(100_000)
    try:
        owner = decode_item(script[script.find(b"{") : script.rfind(b"}") + 1]).account
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        yield from messages  # account.js is rejected when its own turn comes
        return
    opening = b'{"account":%b,' % encode_json(owner)
    for line, raw in messages:
        is_item = re.match(rb'\{\s*"(?:tweet|follower|following)"', raw)
        yield line, opening + raw[1:] if is_item else raw
