"""Reddit's comments and submissions: the dumps of Pushshift and Arctic Shift, and the API's listings.

A post's id is its full name: `t1_…` for a comment and `t3_…` for a submission.
"""

from __future__ import annotations

import re

from msgspec import Struct

from storyline.posts.leniency import lenient_decoder, optional_time
from storyline.posts.limits import MAX_TEXT_CHARS, too_large
from storyline.posts.normalise import Count, make_engagement, make_post
from storyline.posts.platforms import REDDIT
from storyline.posts.records import Notice, Record
from storyline.posts.text import find_features, unescape
from storyline.posts.times import parse_time


class _Thing(Struct, gc=False):
    """A comment or submission, or the `kind` and `data` that the API wraps around one or around a listing."""

    id: str = ""
    author: str | None = None
    created_utc: str | float | None = None
    edited: bool | float | None = None
    body: str | None = None
    title: str | None = None
    selftext: str | None = None
    url: str | None = None
    is_self: bool | None = None
    parent_id: str | None = None
    crosspost_parent: str | None = None
    score: Count = None
    num_comments: Count = None
    num_crossposts: Count = None
    kind: str | None = None
    data: _Thing | None = None
    children: tuple[_Thing | str, ...] = ()
    replies: _Thing | str | list[str] | None = None


_decode = lenient_decoder(_Thing)
GONE = ("", "[deleted]", "[removed]", "[ Removed by Reddit ]")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]*+)\]\((https?://(?:[^\s()]|\([^\s()]*+\))++)[^()]*+\)")
_MARKDOWN_ESCAPE = re.compile(r"\\([_*~#\[\]()>.-])")
_USER = re.compile(r"u/(?<![\w.]u/)(?<![\w.]/u/)([\w-]{2,20})", re.ASCII)
_OWN_MEDIA = re.compile(r"/|https?://(?:[iv]\.redd\.it/|www\.reddit\.com/gallery/)")


def read_thing(raw: bytes) -> list[Record]:
    """Parses a Reddit comment, submission or listing into posts."""
    return _records(_decode(raw)) or [Notice("empty_page")]


def _records(thing: _Thing | str | list[str] | None) -> list[Record]:
    if not isinstance(thing, _Thing):
        return []
    if thing.kind == "t4":
        return [Notice("private")]
    if thing.data:
        return _records(thing.data) if thing.kind in ("Listing", "t1", "t3") else [Notice("activity")]
    if thing.body is None and thing.title is None:
        return [record for child in thing.children for record in _records(child)]
    return [_to_post(thing), *_records(thing.replies)]


def read_markdown(text: str) -> tuple[str, list[str], list[str]]:
    """Returns the text without link markup or escapes, the users that it mentions, and its links."""
    if len(text) > MAX_TEXT_CHARS:
        raise too_large("the text", MAX_TEXT_CHARS, "characters")
    links = []
    if "\\" in text:
        text = _MARKDOWN_ESCAPE.sub(r"\1", text)
    if "://" in text:
        links = [link for _, link in _MARKDOWN_LINK.findall(text)]
        text = _MARKDOWN_LINK.sub(r"\1", text) if links else text
        links += find_features(text)[2]
    return text, _USER.findall(text) if "u/" in text else [], links


def _to_post(thing: _Thing) -> Record:
    parts = (thing.title, thing.selftext) if thing.body is None else (thing.body,)
    text = unescape("\n\n".join([part for part in parts if part and part not in GONE]))
    if not text:
        return Notice("removed")
    text, mentions, links = read_markdown(text)
    if thing.url and not (thing.is_self or thing.crosspost_parent or _OWN_MEDIA.match(thing.url)):
        links.insert(0, unescape(thing.url))
    likes = max(thing.score, 0) if isinstance(thing.score, int) else thing.score  # a score may be negative
    return make_post(
        text,
        id=thing.id and ("t3_" if thing.body is None else "t1_") + thing.id.rpartition("_")[2],
        time_ms=parse_time(thing.created_utc),
        author=None if thing.author in GONE else thing.author,
        hashtags=(),  # a `#` opens a heading
        mentions=mentions,
        links=links,
        edited_ms=0 if isinstance(thing.edited, bool) else optional_time(thing.edited) or 0,
        platform=REDDIT,
        parent_id=thing.parent_id,
        quoted_id=thing.crosspost_parent,
        engagement=make_engagement(likes, thing.num_crossposts, thing.num_comments),
    )
