"""A row of named cells, to our own JSON."""

from collections.abc import Mapping, Sequence
from operator import itemgetter

from storyline.posts.limits import Refused
from storyline.posts.own import OwnPost
from storyline.posts.text import split_retweet

_CORE = ("text", "id", "time", "author", "author_id", "lang", "repost")


class PostRows:
    def __init__(self, columns: Mapping[str, int]) -> None:
        self._core = itemgetter(*(columns.get(field, -1) for field in _CORE))

    def read(self, row: Sequence[str]) -> OwnPost:
        text, post_id, time, author, author_id, lang, repost = self._core(row)
        if not text:
            raise Refused("empty", "the row has no text")
        if text[0] == "'" and text[1:2] == "@":
            text = text[1:].removesuffix("'")
        if not author:
            author = f"id:{author_id}" if author_id.isdigit() else author_id
        if repost == "R":
            original_author, text = split_retweet(text)
            return OwnPost(None, time, original_author, text, lang, repost=True, reposted_by=author)
        return OwnPost(post_id or None, time, author, text, lang)
