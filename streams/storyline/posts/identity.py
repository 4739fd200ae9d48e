"""Decides when two records are the same post, and which copy of it to keep."""

import re

from xxhash import xxh3_128_hexdigest

from storyline.posts.records import Post
from storyline.posts.times import time_in_id

# `RT @name: ` and a closing `… link` leave at least this much of a 140-character tweet.
_RETWEETED_CHARS = 90

# Tweets' ids outgrew seven digits in March 2007.
_ROW_NUMBER = re.compile(r"(?:[A-Za-z]{1,8}[ _-]?|#)?[0-9]{1,7}")
_ROW = "row:"

_TWITTER_LAUNCH_S = 1_142_899_200
_EDIT_BITS, _LENGTH_BITS, _TIME_BITS = 31, 12, 20
_TIME_STEP_S = 900  # 2**20 quarters of an hour reach 2036


def is_row_number(table_id: str) -> bool:
    """Whether the id, such as `7` or `post-7`, is so short that another table may give it to another post."""
    return _ROW_NUMBER.fullmatch(table_id) is not None


def row_id(number: str) -> str:
    """Marks an id as only a row's number, which another table may give to another post."""
    return _ROW + number


def row_number(post_id: str | None) -> str | None:
    """Returns the number that `row_id` wrapped, or None for any other id."""
    return post_id.removeprefix(_ROW) or None if post_id and post_id.startswith(_ROW) else None


def post_key(post: Post) -> str:
    """Returns the id by which replies show the post: its own, or `~` and a hash of its content.

    A retweet's time is not the original's, so it is left out. One that names its author does so in a
    prefix that may have pushed the end off the text, so only the start of that text counts.
    A row's number counts together with what saving the table again leaves alone: not seconds or line ends.
    """
    if post.id is not None:
        if not post.id.startswith(_ROW):
            return post.id
        minute = post.time_ms and post.time_ms // 60_000
        identity = f"{post.id}\0{post.author or ''}\0{minute}\0{' '.join(post.text.split())}"
    elif post.repost:
        text = retweetable_text(post.text) if post.author else _plain_text(post.text)
        identity = f"{post.author or ''}\0repost\0{text}"
    else:
        identity = f"{post.author or ''}\0{post.time_ms}\0{post.text}"
    if post.names is not None:
        identity = "\0".join((identity, *post.names))
    return "~" + xxh3_128_hexdigest(identity.encode())


def retweetable_text(text: str) -> str:
    """Returns the part of a text that is the same in every `RT @name:` copy of it."""
    return _plain_text(text)[:_RETWEETED_CHARS]


def _plain_text(text: str) -> str:
    return " ".join(text.replace("@", "").split()).casefold()


def own_identity(post: Post) -> str | None:
    """Returns the key shared by all versions of a post: its id with the author, or else the minute.

    None if `post_key` says it all.
    """
    if post.id is None or post.id.startswith(_ROW):
        return None
    if post.author:
        return f"{post.id}\0{post.author}"
    dated = post.time_ms is not None and post.time_ms != time_in_id(post.id)
    return f"{post.id}\0\0{(post.time_ms or 0) // 60_000 if dated else ''}"


def wording(post: Post) -> str:
    """Returns the text that tells apart two unedited, authorless posts with the same id and minute."""
    return retweetable_text(post.text) or "\0".join(post.names or ())


def copy_rank(post: Post) -> int:
    """Ranks a copy of a post: the later edit wins, then the longer text, then the earlier time.

    Edits are told apart to the second, lengths up to 4,095 characters and times to a quarter of an hour.
    """
    edit = _clamp(post.edited_ms // 1000 - _TWITTER_LAUNCH_S, _EDIT_BITS)
    length = _clamp(len(post.text), _LENGTH_BITS)
    earliness = 0
    if post.time_ms is not None:
        step = (post.time_ms // 1000 - _TWITTER_LAUNCH_S) // _TIME_STEP_S
        earliness = _clamp((1 << _TIME_BITS) - 1 - step, _TIME_BITS)
    return (edit << _LENGTH_BITS | length) << _TIME_BITS | earliness


def _clamp(value: int, bits: int) -> int:
    return 0 if value < 0 else value if value >> bits == 0 else (1 << bits) - 1
