"""Normalises shared links, so that each has one spelling."""

import re
from collections.abc import Iterable

_CLEAN = re.compile(  # most links: nothing to drop, and nothing to lower
    r"https?://(?:t\.co/[a-zA-Z0-9]{6,}|(?!t\.co?\b)[a-z0-9-]++(?:\.[a-z0-9-]++)++(?:/[^?#\s…]*+)?)"
)
_PARTS = re.compile(r"(https?://[^/?#\s]+)([^?#]*)(?:\?([^#]*))?(#.*)?", re.IGNORECASE | re.DOTALL)
_TRACKING = ("utm_", "fbclid=", "gclid=", "igshid=", "mc_cid=", "mc_eid=", "ref_src=", "ref_url=")
_TWEET = re.compile(r"https?://(?:\w+\.)?(?:twitter|x)\.com/(?:\w+|i/web)/status(?:es)?/(\d+)", re.IGNORECASE)


def clean_link(link: str) -> str | None:
    """Returns the link without tracking parameters, or None if it is cut off or no web address."""
    if _CLEAN.fullmatch(link):
        return link
    link = link.strip()
    parts = _PARTS.fullmatch(link if "://" in link else f"http://{link}")
    if parts is None or "…" in link:
        return None
    site, path, query, fragment = parts.groups("")
    site = site.lower()
    if "." not in site.rstrip(".") or site.endswith(("//t.c", "//t.co")):
        return None
    if query:
        query = "&".join([pair for pair in query.split("&") if not pair.lower().startswith(_TRACKING)])
    return f"{site}{path}{'?' if query else ''}{query}{fragment}"


def without_tweets(links: Iterable[str], *ids: str | None) -> list[str]:
    """Returns the links that don't lead to the tweets with these ids."""
    return [link for link in links if "/status" not in link or (linked_tweet(link) or "") not in ids]


def linked_tweet(link: str) -> str | None:
    """Returns the id of the tweet whose page, photo or video the link leads to."""
    match = _TWEET.match(link)
    return match[1] if match else None
