"""Mastodon's statuses and accounts, and those of servers with the same API.

Numeric ids are local to one server, so a post's id is its `uri` and a handle is `name@server`.
"""

from __future__ import annotations

import re
from unicodedata import normalize

from msgspec import Struct

from storyline.posts.formats.twitter_v1 import Card
from storyline.posts.leniency import lenient_decoder, optional_time
from storyline.posts.limits import (
    MAX_HTML_TAGS,
    MAX_NAME_CHARS,
    MAX_STORED_BYTES,
    PRIVATE_AUDIENCES,
    too_large,
)
from storyline.posts.normalise import Count, as_repost, make_card, make_engagement, make_post, make_profile
from storyline.posts.platforms import MASTODON
from storyline.posts.records import Notice, Post, Profile, Record
from storyline.posts.text import find_features, fold_tag
from storyline.posts.times import parse_time


class _Account(Struct, gc=False):
    acct: str
    id: str | int | None = None
    url: str = ""
    display_name: str = ""
    note: str | None = None


class _Tag(Struct, gc=False):
    name: str


class _Media(Struct, gc=False):
    text_url: str | None = None


class _Status(Struct, gc=False):
    id: str | int | None = None
    uri: str = ""
    visibility: str | None = None
    in_reply_to_id: str | int | None = None
    in_reply_to_account_id: str | int | None = None
    favourites_count: Count = None
    reblogs_count: Count = None
    replies_count: Count = None
    quotes_count: Count = None
    url: str | None = None
    created_at: str | None = None
    edited_at: str | None = None
    account: _Account | None = None
    content: str | None = None
    spoiler_text: str | None = None
    language: str | None = None
    tags: list[_Tag] | None = None
    mentions: tuple[_Account, ...] = ()
    media_attachments: tuple[_Media, ...] = ()
    card: Card | None = None
    reblog: _Status | None = None
    in_reply_to: _Status | None = None  # Truth Social's
    quote: _Status | None = None
    quoted_status: _Status | None = None  # Mastodon puts this inside `quote`; Akkoma's `quote` is the status


_decode_status = lenient_decoder(_Status)
_decode_account = lenient_decoder(_Account)
_PAGE = re.compile(r"https?://(?:www\.)?([^/]+)(?:/(?:@|users/|u/)([^/]*))?")
_REDIRECTS = "https://links.truthsocial.com/"  # the anchor's text has the real address
_ACCENT = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans("øłŀđðıħĸŋŧ", "ollddihknt")  # what Mastodon folds besides accents
_CUSTOM_EMOJI = re.compile(r"\s?:\w{2,}:")


def read_status(raw: bytes) -> list[Record]:
    """Parses a Mastodon status into posts. A private one gives only a notice."""
    status = _decode_status(raw)
    original, seen_ms = status.reblog or status, parse_time(status.created_at)
    if status.visibility in PRIVATE_AUDIENCES or original.visibility in PRIVATE_AUDIENCES:
        return [Notice("private")]
    post, quoted = _to_post(original, seen_ms), _quoted(original)
    if status.reblog and status.account:
        profiles = _profiles(status.account, seen_ms)
        post = as_repost(post, profiles[0].handle, profiles, id=status.uri, time_ms=seen_ms)
    if quoted is None or quoted.account is None:
        return [post]
    return [post, Notice("private") if quoted.visibility in PRIVATE_AUDIENCES else _to_post(quoted, seen_ms)]


def read_account(raw: bytes) -> list[Record]:
    """Parses a Mastodon account into its profile."""
    return [*_profiles(_decode_account(raw), None)]


def _quoted(status: _Status) -> _Status | None:
    return status.quote and (status.quote.quoted_status or status.quote)


def _parent_id(status: _Status) -> str | None:
    """Returns the `uri` of the status answered, which is known only if both are local to one server."""
    if status.in_reply_to:
        return status.in_reply_to.uri
    server, _, path = status.uri.partition("/users/")
    if status.in_reply_to_id and path.endswith(f"/statuses/{status.id}") and not server.endswith("/ap"):
        for account in (status.account, *status.mentions):
            if account and account.id == status.in_reply_to_account_id and "@" not in account.acct:
                return f"{server}/users/{account.acct}/statuses/{status.in_reply_to_id}"
    return None


def _to_post(status: _Status, seen_ms: int | None) -> Post:
    quoted = _quoted(status) or _Status()
    text, links, linked_accounts = read_html(status.content or "", quoting=bool(quoted.uri))
    not_shared = (quoted.url, quoted.uri, *(media.text_url for media in status.media_attachments))
    if status.account and not status.account.url and "@" not in status.account.acct:
        status.account.url = status.uri  # a local account's host is its status's
    profiles = _profiles(status.account, seen_ms) if status.account else ()
    links, card = [link for link in links if link not in not_shared], status.card or Card()
    # A card has the address that its link led to, and a server makes it of the first link.
    carded = card.url if card.url in links or not links else links[0]
    return make_post(
        f"{status.spoiler_text}\n\n{text}" if status.spoiler_text else text,
        id=status.uri,
        time_ms=parse_time(status.created_at),
        author=profiles[0].handle if profiles else None,
        lang=status.language,
        hashtags=None if status.tags is None else _hashtags(text, status.tags),
        mentions=[_handle(mention) for mention in status.mentions] or linked_accounts,
        links=links,
        edited_ms=optional_time(status.edited_at) or 0,
        profiles=profiles,
        cards=[make_card(carded, card.title, card.description)],
        platform=MASTODON,
        parent_id=_parent_id(status),
        quoted_id=quoted.uri,
        engagement=make_engagement(
            status.favourites_count, status.reblogs_count, status.replies_count, status.quotes_count
        ),
    )


def _handle(account: _Account) -> str:
    """Returns `name@host`, by the host of the account's page: its own server omits that from `acct`."""
    name, _, domain = account.acct.partition("@")
    page = _PAGE.match(account.url)
    if page is None or (
        domain and (page[2] or "").lower() != name.lower()
    ):  # such as a bridge's page elsewhere
        return account.acct
    return f"{name}@{page[1]}"


def _profiles(account: _Account, seen_ms: int | None) -> tuple[Profile, ...]:
    """Returns the account's profile, and an alias if its server's domain is not its web host."""
    handle, name = _handle(account), _CUSTOM_EMOJI.sub("", account.display_name)
    description = read_html(account.note)[0] if account.note else None
    if "@" not in account.acct or account.acct == handle or not seen_ms:
        return (make_profile(handle, None, name, seen_ms, description),)
    alias = make_profile(account.acct, account.url, name, seen_ms - 1)
    return make_profile(handle, account.url, name, seen_ms, description), alias


def _hashtags(text: str, listed: list[_Tag]) -> list[str]:
    """Returns the server's tags as the text spells them, since it lists `català` as `catala`."""
    if text.isascii() or not listed:
        return [tag.name for tag in listed]
    written = {_without_accents(tag): tag for tag in find_features(text)[0]}
    return [written.get(_without_accents(tag.name), tag.name) for tag in listed]


def _without_accents(tag: str) -> str:
    return _ACCENT.sub("", normalize("NFD", fold_tag(tag[:MAX_NAME_CHARS]))).translate(_STROKED)


def read_html(markup: str, *, quoting: bool = False) -> tuple[str, list[str], list[str]]:
    """Returns a status's plain text, its shared links, and the accounts that it mentions as `name@host`.

    With `quoting`, it leaves out the line by which servers show a quote to clients that don't know quotes.
    """
    from selectolax.lexbor import LexborHTMLParser

    if len(markup) > MAX_STORED_BYTES or markup.count("<") > MAX_HTML_TAGS:
        raise too_large("the HTML", MAX_HTML_TAGS, f"tags or {MAX_STORED_BYTES:,} characters")
    tree = LexborHTMLParser(markup)
    if quoting and (line := tree.css_first(".quote-inline")):
        line.decompose()
    links, mentions = [], []
    for anchor in tree.css("a[href]"):
        shown, address = anchor.text(), anchor.attributes["href"] or ""
        if not shown.startswith(("@", "#")):
            links.append(shown if address.startswith(_REDIRECTS) and shown.startswith("http") else address)
        elif shown[0] == "@" and (page := _PAGE.match(address)):
            mentions.append(f"{shown[1:].partition('@')[0]}@{page[1]}")
    for node in tree.css(".h-card"):  # Truth Social writes no space after the handle in `RT @name`
        if node.next and node.next.tag == "-text" and node.next.text()[:1].isalnum():
            node.insert_after(" ")
    for node in tree.css("br, li"):
        node.insert_after("\n")
    for node in tree.css("p, blockquote, pre, h1, h2, h3"):
        node.insert_after("\n\n")
    return tree.body.text().strip() if tree.body else "", links, mentions
