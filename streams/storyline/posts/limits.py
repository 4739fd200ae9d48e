"""Size limits for input records, and the error by which a reader refuses a record."""

import re
from itertools import accumulate
from typing import Literal

import msgspec

from storyline.posts.records import Post, Record, Rejection
from storyline.posts.unparsed_ids import find_ids

MAX_RECORD_BYTES = 16_000_000  # as read, after decompression
MAX_VALUES = 1_000_000  # JSON values in one record
MAX_PAGE_ITEMS = 20_000  # posts in one record
MAX_NESTING = 200  # JSON lists and objects inside one another
MAX_WRAPPING = 4  # lists and envelopes around a post
MAX_ROW_CHARS = 2_000_000
MAX_ROW_LINES = 1_000
MAX_MESSAGE_BYTES = 900_000  # as sent to Kafka
MAX_STORED_BYTES = 200_000  # as parsed
MAX_TEXT_CHARS = 100_000
MAX_ITEMS = 500  # of each of names, hashtags, mentions and links
MAX_NAME_CHARS = 500  # also of ids, handles and hashtags
MAX_LINK_CHARS = 8_000
MAX_CARD_CHARS = 1_000  # kept of a card's text
MAX_LINKED_CHARS = 20_000  # kept of a linked page's text
MAX_HTML_TAGS = 5_000
EXCERPT_CHARS = 300

Code = Literal["malformed", "encoding", "unknown_format", "bad_field", "bad_time", "empty", "too_large"]

NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8, or name its encoding, as in --encoding cp1252"

# Mastodon's direct and followers-only posts, and the narrower audiences of servers with its API.
PRIVATE_AUDIENCES = ("direct", "private", "limited", "list", "local", "self")
# Telegram's chats between two people, and notes to oneself.
PRIVATE_CHATS = ("personal_chat", "bot_chat", "saved_messages", "replies", "verification_codes")

_PRIVATE_CHAT = re.compile(
    rb'"(?:peer_id|to_id)":\s*\{\s*"_":\s*"PeerUser"|"type":\s*"(?:%b)"' % "|".join(PRIVATE_CHATS).encode()
)
_SEARCHED_CHARS = 20_000  # of a rejected record, for its ids
_PRIVATE = re.compile(rb'visibility\\*"\s*:\s*\\*"(?:%b)\\*"' % "|".join(PRIVATE_AUDIENCES).encode())
_pack = msgspec.msgpack.Encoder().encode
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_ESCAPE = re.compile(rb'\\[\\"]')


class InvalidRecord(Exception):
    """The record being read can't be used."""

    def __init__(self, code: Code, reason: str) -> None:
        super().__init__(reason)
        self.code = code

    def rejection(self, record: bytes | str) -> Rejection:
        """Returns this error as a `Rejection`, with an excerpt of the record unless that is private."""
        if isinstance(record, bytes) and holds_private_post(record):
            return Rejection(self.code, _excerpt(str(self)))
        ids = find_ids(_excerpt(record, _SEARCHED_CHARS)) if len(record) > EXCERPT_CHARS else ()
        return Rejection(self.code, _excerpt(str(self)), _excerpt(record), tuple(ids))


def holds_private_post(raw: bytes) -> bool:
    """Whether the JSON, even if malformed, contains a private post whose text must not be stored."""
    start = raw[:1000]  # Telegram names the chat before the text
    if (b"PeerUser" in start or b'"messages"' in start) and _PRIVATE_CHAT.search(start):
        return True
    return b"visibility" in raw and _PRIVATE.search(raw) is not None


def _excerpt(record: bytes | str, chars: int = EXCERPT_CHARS) -> str:
    start = record[:chars]
    data = start.encode(errors="replace") if isinstance(start, str) else start
    return data.decode(errors="replace").strip()


def too_large(what: str, limit: int, unit: str) -> InvalidRecord:
    """Returns the error for a part of a record that is over its limit."""
    return InvalidRecord("too_large", f"{what} is over the limit of {limit:,} {unit}")


def too_deep() -> InvalidRecord:
    """Returns the error for JSON that is nested past the limit."""
    return too_large("the record's nesting", MAX_NESTING, "levels")


def check_nesting(raw: bytes) -> None:
    """Raise `InvalidRecord` if the JSON is nested past the limit. Brackets in strings don't count."""
    # Twice as fast as `count`, since `replace` skips ahead with memchr.
    if len(raw) - len(raw.replace(b"{", b"").replace(b"[", b"")) > MAX_NESTING:
        structure = _ESCAPE.sub(b"", raw).translate(None, _NOT_STRUCTURE).replace(b'""', b"")
        brackets = re.sub(rb'"[^"]*"?', b"", structure)
        if any(depth > MAX_NESTING for depth in accumulate(1 if b in b"[{" else -1 for b in brackets)):
            raise too_deep()


def check_limits(record: Record) -> None:
    """Raise `InvalidRecord` if the record or any part of it is past its limit."""
    size = len(_pack(record))
    if size > MAX_STORED_BYTES:
        raise too_large("the parsed record", MAX_STORED_BYTES, "bytes")
    if size <= MAX_NAME_CHARS or not isinstance(record, Post):
        return
    lists = (record.names or (), record.hashtags, record.mentions, record.links)
    words = (record.id or "", record.author or "", record.reposted_by or "", *lists[0], *lists[1], *lists[2])
    if len(" ".join(words + record.links)) <= min(MAX_NAME_CHARS, MAX_ITEMS):  # nearly always
        return
    if max(map(len, lists)) > MAX_ITEMS:
        raise too_large("a list of names, hashtags, mentions or links", MAX_ITEMS, "items")
    if max(map(len, words)) > MAX_NAME_CHARS:
        raise too_large("an id, name, handle or hashtag", MAX_NAME_CHARS, "characters")
    if any(len(link) > MAX_LINK_CHARS for link in record.links):
        raise too_large("a link", MAX_LINK_CHARS, "characters")
