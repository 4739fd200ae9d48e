"""Completes the items of a personal Twitter archive from the files beside them.

`account.js` has their owner. `note-tweet.js` has the whole text of long posts, but not their tweets' ids.
"""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import count
from typing import IO, Any

import msgspec
from msgspec import Struct

from storyline.posts.formats.native import encode_json
from storyline.posts.formats.twitter_archive import decode_item
from storyline.posts.limits import InvalidRecord
from storyline.posts.text import unescape
from storyline.posts.times import parse_time
from storyline.sources.encode import rejection_message
from storyline.sources.options import Messages, ReadOptions, UnreadableFile
from storyline.sources.sniff import read_text

ACCOUNT_FILE = "account.js"
ITEM_FILES = re.compile(r"(?:tweets?|community-tweet|follower|following)(?:-part\d+)?\.js")

OpenSibling = Callable[[str], IO[bytes] | None]  # opens the file of that name, if there is one

_ITEM = re.compile(rb'\{\s*"(?:tweet|follower|following)"')
_ADDRESSEES = re.compile(r"(?:@\w+\s+)*")
_NOT_COMPARED = re.compile(r"https?://\S*|[\s…]+")
_NOTES_NEAR = """
    SELECT core FROM notes WHERE time_ms BETWEEN :at - 2000 AND :at + 2000
    ORDER BY abs(time_ms - :at) LIMIT 100
"""
_BROKEN = (msgspec.DecodeError, UnicodeError, RecursionError, InvalidRecord)


class _Link(Struct, rename="camel"):
    expanded_url: str | None = None


class _Core(Struct):
    text: str
    urls: list[_Link] = []


class _Note(Struct, rename="camel"):
    created_at: str
    core: _Core


class _NoteItem(Struct, rename="camel"):
    note_tweet: _Note


def complete_archive_items(messages: Messages, name: str, beside: OpenSibling) -> Messages:
    """Adds the owner and long texts to a personal archive's items. Other files pass unchanged."""
    if not ITEM_FILES.fullmatch(name):
        return messages
    if "tweet" in name:
        messages = _with_notes(_wrap_bare_tweets(messages), beside)
    return _with_owner(messages, beside)


def _wrap_bare_tweets(messages: Messages) -> Messages:
    """Wraps the bare tweets of older archives as newer ones do."""
    for line, raw in messages:
        yield line, b'{"tweet":%b}' % raw if b'"full_text"' in raw and not _ITEM.match(raw) else raw


def _with_owner(messages: Messages, beside: OpenSibling) -> Messages:
    """Add the archive's account, without its e-mail address, to each item."""
    opening = b"{"
    if account_file := beside(ACCOUNT_FILE):
        with account_file, suppress(*_BROKEN):  # account.js is rejected when its own turn comes
            script = account_file.read(100_000)
            owner = decode_item(script[script.find(b"{") : script.rfind(b"}") + 1]).account
            opening = b'{"account":%b,' % encode_json(owner)
    for line, raw in messages:
        yield line, opening + raw[1:] if _ITEM.match(raw) else raw


def _with_notes(messages: Messages, beside: OpenSibling) -> Messages:
    with closing(sqlite3.connect("", check_same_thread=False)) as notes:  # "" is a temporary file
        notes.executescript("CREATE TABLE notes (time_ms, core); CREATE INDEX by_time ON notes (time_ms)")
        for part in count():
            name = f"note-tweet-part{part}.js" if part else "note-tweet.js"
            if (file := beside(name)) is None:
                break
            with file:
                yield from _load_notes(notes, file, name)
        for line, raw in messages:
            if notes.total_changes:
                with suppress(*_BROKEN, LookupError, TypeError, AttributeError):  # the parser will say why
                    raw = _with_full_text(raw, notes)
            yield line, raw


def _load_notes(notes: sqlite3.Connection, file: IO[bytes], name: str) -> Messages:
    """Loads a file of long posts into the database. Yields a rejection for each unreadable one."""
    try:
        for line, raw in read_text(file, b"", name, ReadOptions()):
            try:
                note = msgspec.json.decode(raw, type=_NoteItem).note_tweet
                notes.execute(
                    "INSERT INTO notes VALUES (?, ?)", (parse_time(note.created_at), encode_json(note.core))
                )
            except _BROKEN as error:
                if not raw.startswith(b'{"notice"'):  # as an empty list gives
                    reason = f"{name}, line {line}: a long post stays shortened ({error})"
                    yield 0, rejection_message(InvalidRecord("bad_field", reason), raw)
    except UnreadableFile as error:
        yield 0, rejection_message(InvalidRecord("malformed", f"{name}: long posts stay shortened ({error})"))


def _with_full_text(raw: bytes, notes: sqlite3.Connection) -> bytes:
    """Returns the item with the whole text from the note of the same time and opening words."""
    item = msgspec.json.decode(raw, type=dict[str, Any])
    tweet = item["tweet"]
    time_ms, short = parse_time(tweet["created_at"]) or 0, tweet["full_text"]
    for (stored,) in notes.execute(_NOTES_NEAR, {"at": time_ms}):
        core = msgspec.json.decode(stored, type=_Core)
        (handles, opening), (repeated, whole) = _split(short), _split(core.text)
        if _letters(opening) and _letters(whole).startswith(_letters(opening)):
            links = [{"expanded_url": link.expanded_url} for link in core.urls]
            links += tweet.get("entities", {}).get("urls", [])
            text = (handles or repeated) + whole  # a reply's note leaves out whom it addresses
            tweet["note_tweet"] = {"text": text, "entities": {"urls": links}}
            return encode_json(item)
    return raw


def _split(text: str) -> tuple[str, str]:
    """Splits a text into the handles that open it and the rest."""
    rest = _ADDRESSEES.sub("", text, count=1)
    return text[: len(text) - len(rest)], rest


def _letters(text: str) -> str:
    return _NOT_COMPARED.sub("", unescape(text))
