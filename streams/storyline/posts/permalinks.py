"""Where a post's original is on the web."""

import re

from storyline.posts.links import linked_tweet
from storyline.posts.platforms import TWITTER

_HOST = r"(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]+"
_NAME = r"\w[\w.-]*"
_TWITTER_HANDLE = re.compile(r"\w{1,15}", re.ASCII)
_BLUESKY = re.compile(rf"at://(did:[a-z]+:[\w.:-]+|{_HOST})/app\.bsky\.feed\.post/(\w[\w~-]*)", re.ASCII)
_MASTODON = re.compile(rf"https://{_HOST}/(?:(?:ap/)?users/{_NAME}/statuses|@{_NAME})/\w+", re.ASCII)
_EARLY_MASTODON = re.compile(rf"tag:({_HOST}),[\d-]+:objectId=(\d+):objectType=Status", re.ASCII)


def permalink(id: str, author: str | None, platform: str | None) -> str | None:
    """An https link, if the id is an address, or a number that is known to be a tweet's."""
    author = author or ""
    if tweet := id if platform == TWITTER and id.isascii() and id.isdigit() else linked_tweet(id):
        return f"https://x.com/{author if _TWITTER_HANDLE.fullmatch(author) else 'i'}/status/{tweet}"
    if address := _BLUESKY.fullmatch(id):
        return f"https://bsky.app/profile/{address[1]}/post/{address[2]}"
    if (tag := _EARLY_MASTODON.fullmatch(id)) and re.fullmatch(_NAME, user := author.split("@")[0], re.ASCII):
        return f"https://{tag[1]}/@{user}/{tag[2]}"
    return id if _MASTODON.fullmatch(id) else None
