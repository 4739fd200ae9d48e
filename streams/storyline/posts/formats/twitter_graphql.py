"""The GraphQL responses of X's web client, whole or as Zeeschuimer saves their tweets."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import Struct, field

from storyline.posts.formats import twitter_v1 as v1
from storyline.posts.leniency import lenient_decoder
from storyline.posts.limits import MAX_PAGE_ITEMS, InvalidRecord, too_large
from storyline.posts.normalise import Count
from storyline.posts.records import Notice, Record


class _Location(Struct, gc=False):
    location: str | None = None


class _User(Struct, gc=False):
    """A GraphQL user. Since 2025, its fields have been moving out of `legacy`."""

    rest_id: str | None = None
    legacy: v1.User | None = None
    core: v1.User | None = None
    profile_bio: v1.User | None = None
    verification: v1.User | None = None
    location: _Location | None = None


class _UserResult(Struct, gc=False):
    result: _User | None = None


class _Core(Struct, gc=False):
    user_results: _UserResult | None = None


class _Value(Struct, gc=False):
    string_value: str | None = None


class _Binding(Struct, gc=False):
    key: str
    value: _Value | None = None


class LinkCard(Struct, gc=False):
    """The preview of a link in a GraphQL tweet."""

    legacy: LinkCard | None = None
    url: str | None = None
    binding_values: list[_Binding] | dict[str, _Value] = []


class _Note(Struct, gc=False):
    note_tweet_results: _Note | None = None
    result: v1.Extended | None = None


class _Views(Struct, gc=False):
    count: Count = None


class _Legacy(v1.Tweet, gc=False):
    user_id_str: str | None = None
    retweeted_status_result: _Result | None = None


class _Result(Struct, gc=False):
    """A tweet, or what wraps one in `result` or, if its visibility is limited, in `tweet`."""

    kind: str | None = field(default=None, name="__typename")
    result: _Result | None = None
    tweet: _Result | None = None
    rest_id: str | None = None
    legacy: _Legacy | None = None
    core: _Core | None = None
    user: v1.User | None = None  # in captures of the search that came before GraphQL
    note_tweet: _Note | None = None
    quoted_status_result: _Result | None = None
    edit_control: v1.EditHistory | None = None
    card: LinkCard | None = None
    views: _Views | None = None


_decode_result = lenient_decoder(_Result)
_decode_user = lenient_decoder(_User)
_NO_USER = v1.User()


def read_response(raw: bytes) -> list[Record]:
    """Reads every tweet and user in a response, by search: each query nests them differently."""
    records: list[Record] = []
    pending: list[Any] = [msgspec.json.decode(raw)]
    while pending:
        node = pending.pop()
        if type(node) is list:
            pending += reversed(node)
        elif type(node) is not dict:
            continue
        elif "timeline" in node or "timeline_v2" in node or node.keys().isdisjoint(("legacy", "core")):
            pending += reversed(node.values())
        else:
            records += _read_found(node)
            if len(records) > MAX_PAGE_ITEMS:
                raise too_large("the page", MAX_PAGE_ITEMS, "items")
    return records or [Notice("empty_page")]


def read_item(raw: bytes) -> list[Record]:
    """Reads one GraphQL tweet or user."""
    result = _decode_result(raw)
    if result.kind == "User":
        return [*v1.to_profiles([_to_user(_decode_user(raw))], None)] or [Notice("account")]
    return v1.to_posts(_to_tweet(result) or v1.Tweet())


def _read_found(item: dict[str, Any]) -> list[Record]:
    try:
        return read_item(msgspec.json.encode(item))
    except (InvalidRecord, msgspec.ValidationError) as error:
        refused = error if isinstance(error, InvalidRecord) else InvalidRecord("bad_field", str(error))
        return [refused.rejection(f"the item with id {item.get('rest_id')} in a page")]


def _to_tweet(result: _Result | None) -> v1.Tweet | None:
    while result and result.legacy is None:
        result = result.result or result.tweet
    if result is None or (tweet := result.legacy) is None:  # it is deleted or withheld
        return None
    author = result.core and result.core.user_results and result.core.user_results.result
    tweet.id_str = tweet.id_str or result.rest_id
    tweet.user = _to_user(author) if author else result.user or v1.User(tweet.user_id_str)
    tweet.retweeted_status = _to_tweet(tweet.retweeted_status_result)
    tweet.quoted_status = _to_tweet(result.quoted_status_result)
    tweet.edit_history = result.edit_control
    if result.views:
        tweet.view_count = result.views.count
    if result.note_tweet and result.note_tweet.note_tweet_results:
        tweet.note_tweet = result.note_tweet.note_tweet_results.result
    if result.card:
        attach_card(tweet, result.card)
    return tweet


def _to_user(user: _User) -> v1.User:
    old, core = user.legacy or _NO_USER, user.core or _NO_USER
    return v1.User(
        id_str=user.rest_id,
        screen_name=core.screen_name or old.screen_name,
        name=core.name or old.name,
        description=(user.profile_bio or old).description,
        location=(user.location or old).location,
        verified=(user.verification or old).verified,
    )


def attach_card(tweet: v1.Tweet, card: LinkCard) -> None:
    """Gives the card's title and description to the tweet's link that it is about."""
    card = card.legacy or card
    bound = card.binding_values
    values = bound if isinstance(bound, dict) else {item.key: item.value for item in bound if item.value}
    title, description = (values[k].string_value if k in values else None for k in ("title", "description"))
    for entities in (tweet.entities, tweet.note_tweet and tweet.note_tweet.entity_set):
        for url in (entities.urls or ()) if isinstance(entities, v1.Entities) else ():
            if url.url == card.url:
                url.unwound = v1.Card(None, title, description)
