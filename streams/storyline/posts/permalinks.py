"""Converts between a post's id and the link to its original on the web."""

import re
from functools import lru_cache
from typing import NamedTuple

from storyline.posts.links import linked_tweet
from storyline.posts.platforms import BLUESKY, MASTODON, REDDIT, TELEGRAM, TIKTOK, TWITTER, shorten_handle

_HOST = r"(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]+"
_NAME = r"\w[\w.-]*"
_TWITTER_HANDLE = re.compile(r"\w{1,15}", re.ASCII)
_BLUESKY = re.compile(rf"at://(did:[a-z]+:[\w.:-]+|{_HOST})/app\.bsky\.feed\.post/(\w[\w~-]*)", re.ASCII)
_MASTODON = re.compile(rf"https://{_HOST}/(?:(?:ap/)?users/{_NAME}/statuses|@{_NAME})/\w+", re.ASCII)
_EARLY_MASTODON = re.compile(rf"tag:({_HOST}),[\d-]+:objectId=(\d+):objectType=Status", re.ASCII)
_TWEET = r"(?:https?://(?:\w+\.)?(?:twitter|x)\.com)?/(?:i/web|i|(\w+))/status(?:es)?/(\d+)"
_STATUS = rf"/(?:@|users/)({_NAME})/(?:posts/|statuses/)?(\d+)/?$"
_THREAD = r"(?:https://(?:\w+\.)?reddit\.com)?/r/\w+/comments/"
_AT_URI = "at://{0}/app.bsky.feed.post/{1}"
# For each kind of address: its platform, its pattern, and the post's id and handle from the pattern's groups.
_ADDRESSES = [
    (platform, re.compile(pattern, re.ASCII), post_id, author)
    for platform, pattern, post_id, author in (
        (TWITTER, _TWEET, "{1}", "{0}"),
        (BLUESKY, r"at://([^/\s]+)/app\.bsky\.feed\.post/([\w~.:-]+)", _AT_URI, ""),
        (BLUESKY, r"https://bsky\.app/profile/(did:[^/\s]+)/post/(\w+)", _AT_URI, ""),
        (BLUESKY, rf"https://bsky\.app/profile/({_HOST})/post/(\w+)", _AT_URI, "{0}"),
        (REDDIT, _THREAD + r"\w+/[^/]*/(\w+)", "t1_{0}", ""),
        (REDDIT, _THREAD + r"(\w+)", "t3_{0}", ""),
        (TELEGRAM, r"https://t\.me/c/(\d+/\d+)", "{0}", ""),
        (TELEGRAM, r"https://t\.me/(?:s/)?(\w+)/(\d+)", "{0}/{1}", "{0}"),
        (TIKTOK, rf"https://(?:www\.)?tiktok\.com/@({_NAME})/(?:video|photo)/(\d+)", "{1}", "{0}"),
        ("instagram", r"https://(?:www\.)?instagram\.com/(?:p|reel)/([\w-]+)/?$", "{0}", ""),
        ("truthsocial", rf"https://truthsocial\.com{_STATUS}", "https://truthsocial.com/@{0}/{1}", "{0}"),
        (MASTODON, rf"https://({_HOST}){_STATUS}", "https://{0}/users/{1}/statuses/{2}", "{1}@{0}"),
    )
]
# For each platform whose ids are not addresses: the shape of an id, and the link made of its groups.
_LINKS = (
    (REDDIT, r"t3_(\w+)", "https://www.reddit.com/comments/{0}"),
    (
        REDDIT,
        r"(t1_\w+)",
        "https://old.reddit.com/api/info?id={0}",
    ),  # a comment's own page needs its thread's id
    (TELEGRAM, r"(\d+/\d+)", "https://t.me/c/{0}"),
    (TIKTOK, r"(\d+)", "https://www.tiktok.com/@{handle}/video/{0}"),
)


class Permalink(NamedTuple):
    """The platform, post id and author that a link to a post gives."""

    platform: str
    id: str
    author: str  # empty if the address doesn't tell


@lru_cache(maxsize=4)  # a row's link gives its id, and then its platform and author
def parse_permalink(address: str) -> Permalink | None:
    """Returns the platform, id and author that a link to a post gives, or None for any other link."""
    for platform, pattern, post_id, author in _ADDRESSES:
        if match := pattern.match(address):
            groups = match.groups("")
            return Permalink(platform, post_id.format(*groups), author.format(*groups))
    return None


def permalink(id: str, author: str | None, platform: str | None) -> str | None:
    """Returns an https link to the post, if its id is an address or its platform is known."""
    author = author or ""
    if tweet := id if platform == TWITTER and id.isascii() and id.isdigit() else linked_tweet(id):
        return f"https://x.com/{author if _TWITTER_HANDLE.fullmatch(author) else 'i'}/status/{tweet}"
    for issuer, shape, link in _LINKS:
        if platform == issuer and (parts := re.fullmatch(shape, id, re.ASCII)):
            handle = shorten_handle(author, platform)
            return link.format(
                *parts.groups(), handle=handle if re.fullmatch(_NAME, handle, re.ASCII) else ""
            )
    if address := _BLUESKY.fullmatch(id):
        return f"https://bsky.app/profile/{address[1]}/post/{address[2]}"
    if (tag := _EARLY_MASTODON.fullmatch(id)) and re.fullmatch(_NAME, user := author.split("@")[0], re.ASCII):
        return f"https://{tag[1]}/@{user}/{tag[2]}"
    return id if _MASTODON.fullmatch(id) else None
