"""Names the platforms, infers which one issued an id, and keeps their handles apart."""

import re

from storyline.posts.times import DAY_MS, time_in_id

TWITTER, BLUESKY, MASTODON = "twitter", "bluesky", "mastodon"
REDDIT, TELEGRAM, TIKTOK = "reddit", "telegram", "tiktok"
# What ends a handle. Twitter's have nothing, Bluesky's are domain names, and Mastodon's name their server.
HANDLE_SUFFIXES: dict[str | None, str] = {
    TELEGRAM: "@t.me",
    **{name: f"@{name}.com" for name in (REDDIT, TIKTOK, "truthsocial", "facebook", "instagram", "youtube")},
}
PLATFORM_NAMES = {  # a platform's place here is stored, so add new ones at the end
    TWITTER: "X (Twitter)",
    BLUESKY: "Bluesky",
    MASTODON: "Mastodon",
    TELEGRAM: "Telegram",
    REDDIT: "Reddit",
    TIKTOK: "TikTok",
    "truthsocial": "Truth Social",
    "facebook": "Facebook",
    "instagram": "Instagram",
    "youtube": "YouTube",
}
PLATFORMS = frozenset(PLATFORM_NAMES)

_HOSTS = {f"{name}.com": name for name in PLATFORMS - {BLUESKY, MASTODON, TELEGRAM}} | {
    "x.com": TWITTER,
    "bsky.app": BLUESKY,
    "t.me": TELEGRAM,
    "youtu.be": "youtube",
    "fb.watch": "facebook",
}
_OTHER_NAMES = {"x": TWITTER, "x(twitter)": TWITTER, "twitter/x": TWITTER, "bsky": BLUESKY}
_DATE_SLACK_MS = 2 * DAY_MS  # a date without a time of day, in any zone
_LATEST_GUESS_MS = 1_956_528_000_000  # 2032: larger ids are Instagram's, TikTok's or random
_ADDRESSES = re.compile(
    r"(?P<bluesky>at://[^/\s]+/app\.bsky\.)"
    r"|(?P<twitter>https?://(?:\w+\.)?(?:twitter|x)\.com/(?:\w+|i/web)/status(?:es)?/\d)"
    r"|(?P<mastodon>https://[^/\s]+/(?:(?:ap/)?users/[^/\s]+/statuses|@[^/\s]+)/\d+$|tag:.*objectType=Status$)"
)


def parse_platform(name: str) -> str:
    """Returns our spelling of a platform's name: `twitter` for `X`, `truthsocial` for `Truth Social`."""
    name = name[:40].lower().replace(" ", "")
    return _OTHER_NAMES.get(name, name)


def platform_at_host(host: str) -> str | None:
    """Returns the platform that serves a web host such as `m.facebook.com`, if it is a known one."""
    return _HOSTS.get(".".join(host.split(".")[-2:]))


def qualify_handle(handle: str, platform: str | None) -> str:
    """Adds the platform's suffix: `ada@reddit.com` for Reddit's `ada`, who is not Twitter's."""
    return handle if "@" in handle else handle + HANDLE_SUFFIXES.get(platform, "")


def shorten_handle(handle: str, platform: str | None) -> str:
    """Removes the suffix that `qualify_handle` added."""
    short = handle.removesuffix(HANDLE_SUFFIXES.get(platform, ""))
    return short if "@" not in short and short == short.rstrip() else handle


def dates_agree(id_ms: int, time_ms: int) -> bool:
    """Whether the time inside an id is close enough to the written one to show that the id is a tweet's."""
    return abs(id_ms - time_ms) <= _DATE_SLACK_MS


def infer_platform(post_id: str | None, time_ms: int | None) -> str | None:
    """Returns the platform that an address shows, or Twitter for an id that holds the post's date."""
    if (id_ms := time_in_id(post_id)) is not None:
        return TWITTER if time_ms is not None and dates_agree(id_ms, time_ms) else None
    address = _ADDRESSES.match(post_id) if post_id and ":" in post_id else None
    return address.lastgroup if address else None


def guess_time(post_id: str | None) -> int | None:
    """Returns the time inside the id of an undated post, if the id is likely to be a tweet's.

    Shorter ids are more often Facebook's or a database's than tweets from before August 2011.
    """
    id_ms = time_in_id(post_id) if post_id and len(post_id) >= 18 else None
    return id_ms if id_ms and id_ms < _LATEST_GUESS_MS else None
