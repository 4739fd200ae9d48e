"""Works out a row's platform from its link, and applies that platform's rules for ids, handles and text."""

import re

from storyline.posts.formats import reddit
from storyline.posts.formats.native import OWN_IDS, OwnPost
from storyline.posts.permalinks import parse_permalink
from storyline.posts.platforms import MASTODON, REDDIT, platform_at_host
from storyline.posts.text import find_features, fold_tag, unescape
from storyline.posts.times import time_in_id

_HOST = re.compile(r"https?://(?:www\.)?([\w.-]{1,200})")
_REDDIT_ID = re.compile(r"[0-9a-z]{4,8}")


def apply_permalink(post: OwnPost, address: str, *, is_own: bool = False) -> None:
    """Takes the platform, id and handle from the link, unless it leads to some other post.

    `is_own` says that the column always leads to the row's own post or thread, never to a shared page.
    """
    post_id, author = str(post.id or ""), str(post.author or "")
    shows_id = len(post_id) > 7 and post_id in address
    if (link := parse_permalink(address)) is None:
        if shows_id or is_own:
            _apply_host(post, address, is_own=is_own)
        return
    lacks_handle = not author or " " in author
    agrees = link.author in ("", author) or _local_name(author) == _local_name(link.author)
    if not shows_id and (time_in_id(post_id) or not (agrees or lacks_handle or is_own)):
        return
    may_be_thread = link.platform in (REDDIT, "instagram") and not (is_own and link.id.startswith("t1_"))
    if may_be_thread and len(post_id) > 4 and post_id[-5:] not in address:  # the row is a comment in it
        post.platform = link.platform if is_own else post.platform
        return
    post.id, post.platform = link.id, link.platform
    if link.author and (lacks_handle or (link.platform == MASTODON and agrees and "@" not in author[1:])):
        post.author = link.author


def _local_name(handle: str) -> str:
    return fold_tag(handle).partition("@")[0]


def _apply_host(post: OwnPost, address: str, *, is_own: bool) -> None:
    """Uses the link's host alone. A forum's `ada` becomes `ada@forum.example`, apart from Twitter's."""
    host = match[1].lower() if (match := _HOST.match(address)) else ""
    author = str(post.author or "").lstrip("@")
    if platform := platform_at_host(host):
        post.platform = post.platform or platform
        return
    if str(post.id).isdigit():  # some other site's number, which holds no time
        post.platform = post.platform or OWN_IDS
    if is_own and host and author and " " not in author and "@" not in author:
        post.author = f"{author}@{host}"


def apply_reddit_rules(post: OwnPost, *, has_title: bool) -> None:
    """Gives the row the id, text and mentions that Reddit's JSON for the same post would give."""
    if _REDDIT_ID.fullmatch(str(post.id or "")):
        post.id = f"{'t3' if has_title and not post.parent_id else 't1'}_{post.id}"
    if _REDDIT_ID.fullmatch(str(post.parent_id or "")):
        post.parent_id = f"t1_{post.parent_id}"
    text, mentions, links = reddit.read_markdown(unescape(post.text or ""))
    post.text, post.hashtags = text.replace("&", "&amp;"), ()
    post.mentions, post.links = tuple(mentions), tuple(links)
    if isinstance(post.author, str):
        post.author = post.author.removeprefix("/").removeprefix("u/")


def qualify_mastodon_mentions(post: OwnPost) -> None:
    """Takes a bare `@name` in plain text for an account on the author's server."""
    if post.mentions is None and (host := str(post.author).lstrip("@").partition("@")[2]):
        handles = find_features(post.text or "")[1]
        post.mentions = tuple([handle if "@" in handle else f"{handle}@{host}" for handle in handles])
